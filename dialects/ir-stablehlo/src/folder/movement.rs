//! Evaluating the ops that only move elements. These are copied as bytes, whatever their type.

use ir_core::{ApInt, Attr, Dense, OpName, Shared};

use super::scalar::{Scalar, convert};
use super::{Evaluate, Job};
use crate::shared::constants::constant_integer;
use crate::shared::dims::{Numbers, number, numbers};
use crate::stablehlo::ops::*;

pub(super) const EVALUATIONS: [(OpName, Evaluate); 11] = [
    (Reshape::NAME, reshape),
    (BitcastConvert::NAME, bitcast),
    (Broadcast::NAME, broadcast),
    (BroadcastInDim::NAME, broadcast_in_dim),
    (Transpose::NAME, transpose),
    (Reverse::NAME, reverse),
    (Slice::NAME, slice),
    (Concatenate::NAME, concatenate),
    (Pad::NAME, pad),
    (DynamicUpdateSlice::NAME, update),
    (Iota::NAME, iota),
];

/// Visits each index of `shape`, which has `count` of them, in row-major order.
pub(super) fn for_each_index(shape: &[i64], count: usize, mut visit: impl FnMut(&[i64]) -> Option<()>) -> Option<()> {
    let mut index = Numbers::from_elem(0, shape.len());
    for _ in 0..count {
        visit(&index)?;
        for (position, &size) in index.iter_mut().zip(shape).rev() {
            *position += 1;
            if *position < size {
                break;
            }
            *position = 0;
        }
    }
    Some(())
}

/// Where the element at `index` of `shape` is stored, which must have few enough for that to be a number.
pub(super) fn offset_of(shape: &[i64], index: impl Iterator<Item = i64>) -> usize {
    index.zip(shape).fold(0, |offset, (position, size)| offset * size + position) as usize
}

/// A constant operand.
struct Source {
    shape: &'static [i64],
    bytes: Shared<'static>,
    element_size: usize,
}

impl Source {
    fn element(&self, index: &[i64]) -> &[u8] {
        if self.bytes.len() == self.element_size {
            return &self.bytes;
        }
        &self.bytes[offset_of(self.shape, index.iter().copied()) * self.element_size..][..self.element_size]
    }
}

/// The result whose element at an index is one of the operand that `locate` gives the number of. It also fills in
/// the index there. Only the first `data` operands hold elements, and if they are one splat, so is the result.
fn gather(job: &Job<'_>, data: usize, locate: impl Fn(&[Source], &[i64], &mut Numbers) -> usize) -> Option<Attr> {
    let element_size = Dense::element_size(job.ty.element()?)?;
    let source =
        |dense: &Dense<'static>| Some(Source { shape: dense.ty().shape()?, bytes: dense.bytes(), element_size });
    let sources: Vec<Source> = job.operands[..data].iter().map(source).collect::<Option<_>>()?;
    let first = &sources.first()?.bytes[..];
    if first.len() == element_size && sources.iter().all(|source| source.bytes[..] == *first) {
        return Attr::dense_from_bytes(job.ty, first);
    }
    let mut bytes = Vec::new();
    let mut from = Numbers::new();
    for_each_index(job.ty.shape()?, job.affordable(job.ty)?, |index| {
        from.clear();
        let operand = locate(&sources, index, &mut from);
        bytes.extend_from_slice(sources[operand].element(&from));
        Some(())
    })?;
    Attr::dense_from_bytes(job.ty, &bytes)
}

/// The same for an op of one operand, whose shape `locate` gets.
fn rearrange(job: &Job<'_>, locate: impl Fn(&[i64], &[i64], &mut Numbers)) -> Option<Attr> {
    gather(job, 1, |sources, index, from| {
        locate(sources[0].shape, index, from);
        0
    })
}

fn reshape(job: &Job<'_>) -> Option<Attr> {
    let operand = job.operands.first()?;
    if !operand.is_splat() {
        job.affordable(job.ty)?;
    }
    Attr::dense_from_bytes(job.ty, &operand.bytes())
}

/// Between elements of one width. The order of the parts of a wider one is the machine's.
fn bitcast(job: &Job<'_>) -> Option<Attr> {
    if job.operands.first()?.ty().element()?.width()? != job.ty.element()?.width()? {
        return None;
    }
    reshape(job)
}

fn broadcast(job: &Job<'_>) -> Option<Attr> {
    rearrange(job, |shape, index, from| from.extend_from_slice(&index[index.len() - shape.len()..]))
}

fn broadcast_in_dim(job: &Job<'_>) -> Option<Attr> {
    let dims = numbers(job.op.cast::<BroadcastInDim>(job.ir)?.broadcast_dimensions(job.ir));
    rearrange(job, |shape, index, from| {
        from.extend(shape.iter().zip(dims).map(|(&size, &dim)| if size == 1 { 0 } else { index[dim as usize] }));
    })
}

fn transpose(job: &Job<'_>) -> Option<Attr> {
    let permutation = numbers(job.op.cast::<Transpose>(job.ir)?.permutation(job.ir));
    rearrange(job, |_, index, from| {
        from.resize(index.len(), 0);
        for (&dim, &position) in permutation.iter().zip(index) {
            from[dim as usize] = position;
        }
    })
}

fn reverse(job: &Job<'_>) -> Option<Attr> {
    let dims = numbers(job.op.cast::<Reverse>(job.ir)?.dimensions(job.ir));
    rearrange(job, |shape, index, from| {
        from.extend_from_slice(index);
        for dim in dims.iter().map(|&dim| dim as usize) {
            from[dim] = shape[dim] - 1 - index[dim];
        }
    })
}

fn slice(job: &Job<'_>) -> Option<Attr> {
    let op: Slice = job.op.cast(job.ir)?;
    let starts = numbers(op.start_indices(job.ir));
    let strides = numbers(op.strides(job.ir));
    rearrange(job, |_, index, from| from.extend((0..index.len()).map(|dim| starts[dim] + index[dim] * strides[dim])))
}

fn concatenate(job: &Job<'_>) -> Option<Attr> {
    let dim = number(job.op.cast::<Concatenate>(job.ir)?.dimension(job.ir)) as usize;
    let mut starts = vec![0];
    for operand in &job.operands {
        starts.push(starts.last()? + operand.ty().shape()?[dim]);
    }
    gather(job, job.operands.len(), |_, index, from| {
        let operand = starts.partition_point(|&start| start <= index[dim]) - 1;
        from.extend_from_slice(index);
        from[dim] -= starts[operand];
        operand
    })
}

fn pad(job: &Job<'_>) -> Option<Attr> {
    let op: Pad = job.op.cast(job.ir)?;
    let lows = numbers(op.edge_padding_low(job.ir));
    let interiors = numbers(op.interior_padding(job.ir));
    gather(job, 2, |sources, index, from| {
        for (dim, &size) in sources[0].shape.iter().enumerate() {
            let distance = i128::from(index[dim]) - i128::from(lows[dim]);
            let step = i128::from(interiors[dim]) + 1;
            if distance < 0 || distance % step != 0 || distance / step >= size.into() {
                return 1;
            }
            from.push((distance / step) as i64);
        }
        0
    })
}

fn update(job: &Job<'_>) -> Option<Attr> {
    let op: DynamicUpdateSlice = job.op.cast(job.ir)?;
    let sizes = op.update(job.ir).ty(job.ir).shape()?;
    let shape = job.ty.shape()?;
    let start = |dim: usize| constant_integer(job.ir, op.start_indices(job.ir)[dim]);
    let clamped = |dim: usize| Some(start(dim)?.clamp(0, shape[dim] - sizes[dim]));
    let starts: Numbers = (0..shape.len()).map(clamped).collect::<Option<_>>()?;
    gather(job, 2, |_, index, from| {
        let is_inside = (0..index.len()).all(|dim| (0..sizes[dim]).contains(&(index[dim] - starts[dim])));
        from.extend((0..index.len()).map(|dim| index[dim] - if is_inside { starts[dim] } else { 0 }));
        is_inside.into()
    })
}

fn iota(job: &Job<'_>) -> Option<Attr> {
    let dim = number(job.op.cast::<Iota>(job.ir)?.iota_dimension(job.ir)) as usize;
    let element = job.ty.element()?;
    let mut bytes = Vec::new();
    for_each_index(job.ty.shape()?, job.affordable(job.ty)?, |index| {
        convert(&Scalar::Int { bits: ApInt::from_i64(64, index[dim]), is_signed: true }, element)?.push_to(&mut bytes);
        Some(())
    })?;
    Attr::dense_from_bytes(job.ty, &bytes)
}
