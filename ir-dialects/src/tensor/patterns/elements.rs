//! Patterns that find an element or an extent without the tensor that it belongs to.

use ir_core::{Ir, Mapping, Op, OpState, Rewriter, Value};
use rustc_hash::FxHashSet;

use crate::arith::build::{self, CastOp};
use crate::arith::ops::IndexCast;
use crate::shared::edits::replace;
use crate::shared::queries::{dynamic_dim, replace_dim};
use crate::shared::shapes::{extent_from, shape_of};
use crate::tensor::casts::CASTS;
use crate::tensor::destination::destination_of;
use crate::tensor::ops::{Dim, Empty, Extract, FromElements, Generate, Reshape, Splat};

pub(in crate::tensor) fn extract_of_cast(rw: &mut Rewriter<'_>, extract: Extract) -> Option<()> {
    let source = CASTS.source(rw, extract.tensor(rw))?;
    source.ty(rw).rank().map(|_| rw.set_operand(extract, 0, source))
}

/// Only the element that is needed is converted.
pub(in crate::tensor) fn extract_of_index_cast(rw: &mut Rewriter<'_>, extract: Extract) -> Option<()> {
    let (source, location) = (extract.tensor(rw).producer::<IndexCast>(rw)?.operand(rw, 0), extract.location(rw));
    source.ty(rw).rank()?;
    let element = rw.value(Extract::at(location).operand(source).operands(extract.indices(rw)));
    replace(rw, extract, build::cast(CastOp::IndexCast, element, extract.result_type(rw, 0), location))
}

/// Only the element that is needed is computed. A body that reads memory must run where it stands.
pub(in crate::tensor) fn extract_of_generate(rw: &mut Rewriter<'_>, extract: Extract) -> Option<()> {
    let generate =
        extract.tensor(rw).producer::<Generate>(rw).filter(|op| op.has_no_effects(rw) && !op.contains(rw, *extract))?;
    let body = generate.body(rw).entry(rw)?;
    let mut ops: Vec<Op> = body.ops(rw).collect();
    let yielded = Some(ops.pop()?.operand(rw, 0)).filter(|&value| value != extract.element(rw))?;
    let mut mapping = Mapping::default();
    mapping.insert_all(body.arguments(rw), extract.indices(rw));
    ops.into_iter().for_each(|op| _ = rw.clone_op(op, &mut mapping));
    rw.replace(extract, &[mapping.value(yielded)]);
    Some(())
}

/// A splat or a list of elements is made in the final shape at once.
pub(in crate::tensor) fn reshape_of_elements(rw: &mut Rewriter<'_>, reshape: Op) -> Option<()> {
    let (source, ty) = (reshape.operand(rw, 0), reshape.result_type(rw, 0));
    let maker = source.op(rw).filter(|op| op.is::<Splat>(rw) || op.is::<FromElements>(rw))?;
    (source.ty(rw).element_count()? == ty.element_count()?).then_some(())?;
    replace(rw, reshape, OpState::new(maker.name(rw), reshape.location(rw)).operands(maker.operands(rw)).result(ty))
}

/// The tensor that `tensor` has its shape from: the source of a cast, or the destination of an op.
fn shape_source(ir: &Ir, tensor: Value) -> Option<Value> {
    let source = CASTS.source(ir, tensor).or_else(|| destination_of(ir, tensor))?;
    (source.ty(ir).rank() != Some(0)).then_some(source)
}

/// An extent is asked of the first tensor that has that shape.
pub(in crate::tensor) fn dim_of_same_shape(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    const LONG_CHAIN: usize = 8;
    let (mut first, mut seen) = (shape_source(rw, dim.source(rw))?, FxHashSet::default());
    while let Some(earlier) = shape_source(rw, first) {
        // In a graph region the chain may be a cycle.
        first = seen.insert(earlier).then_some(earlier)?;
    }
    rw.set_operand(dim, 0, first);
    // Walking a long chain once for each question about it would take quadratic time.
    let mut reached = FxHashSet::default();
    let mut pending = if seen.len() < LONG_CHAIN { Vec::new() } else { vec![first] };
    while let Some(tensor) = pending.pop() {
        for user in tensor.users(rw).collect::<Vec<_>>() {
            if user.is::<Dim>(rw) && tensor != first {
                rw.set_operand(user, 0, first);
            }
            let later = user.results(rw).iter().filter(|&&result| shape_source(rw, result) == Some(tensor));
            pending.extend(later.filter(|&&result| reached.insert(result)));
        }
    }
    Some(())
}

pub(in crate::tensor) fn dim_of_reshape(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    let (reshape, location) = (dim.source(rw).producer::<Reshape>(rw)?, dim.location(rw));
    replace_dim(rw, *dim, Extract::at(location).operand(reshape.shape(rw)).operand(dim.index(rw)))
}

pub(in crate::tensor) fn dim_of_empty(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    let (empty, shape) = (dim.source(rw).producer::<Empty>(rw)?, shape_of(rw, dim.source(rw)));
    let index = dynamic_dim(rw, *dim)?;
    let size = extent_from(shape, empty.sizes(rw), index)?.value()?;
    CASTS.replace(rw, *dim, size)
}
