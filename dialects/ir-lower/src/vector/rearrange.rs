//! Ops that only move lanes. Each says where a lane of its result comes from, and shuffles of rows do the rest.

use ir_core::{Attr, Type, Value, Values};
use ir_dialects::vector::ops::{
    Deinterleave, ExtractSlice, InsertSlice, Interleave, ScalableExtract, ScalableInsert, ShapeCast, Shuffle, Transpose,
};
use rustc_hash::FxHashMap;

use super::rows::{Rows, leading_shape, number_of, positions, row_by_row, row_type, shape_of};
use crate::emit::{Emitter, one};

/// A lane of a row.
type Lane = (Value, i64);

fn length(e: &Emitter<'_, '_>, row: Value) -> i64 {
    shape_of(row.ty(e))[0]
}

fn is_run(lanes: &[Lane]) -> bool {
    lanes.windows(2).all(|pair| pair[1] == (pair[0].0, pair[0].1 + 1))
}

/// A row of these lanes. Lanes of more than two rows are first gathered from each half of them, so that `n` rows take
/// `n - 1` shuffles, most of them short.
fn pick(e: &mut Emitter<'_, '_>, lanes: &[Lane]) -> Value {
    let first = lanes[0].0;
    if is_run(lanes) && lanes.len() as i64 == length(e, first) {
        return first;
    }
    let mut order = FxHashMap::default();
    for &(row, _) in lanes {
        let next = order.len();
        order.entry(row).or_insert(next);
    }
    if order.len() <= 2 {
        let second = lanes.iter().map(|lane| lane.0).find(|&row| row != first).unwrap_or(first);
        let skipped = length(e, first);
        let mask: Vec<i64> =
            lanes.iter().map(|&(row, lane)| if row == first { lane } else { skipped + lane }).collect();
        return e.emit(Shuffle::build(first, second).mask(Attr::i64_array(&mask)).at(e.location));
    }
    let half_of = |row: Value| usize::from(order[&row] >= order.len().div_ceil(2));
    let mut halves = [Vec::new(), Vec::new()];
    let mut places = Vec::new();
    for &lane in lanes {
        let half = half_of(lane.0);
        places.push((half, halves[half].len() as i64));
        halves[half].push(lane);
    }
    let gathered = halves.map(|half| pick(e, &half));
    pick(e, &places.into_iter().map(|(half, lane)| (gathered[half], lane)).collect::<Vec<_>>())
}

/// The same where each lane stands for `vscale` of them. Then only aligned runs can be taken out or put together.
fn pick_scalable(e: &mut Emitter<'_, '_>, lanes: &[Lane], ty: Type) -> Option<Value> {
    let (first, start) = lanes[0];
    let position = |number: i64| Attr::int(Type::I64, number);
    if !ty.is_scalable() || !lanes.iter().all(|lane| lane.0.ty(e).is_scalable()) {
        return None;
    }
    if is_run(lanes) && start % lanes.len() as i64 == 0 {
        if first.ty(e) == ty {
            return Some(first);
        }
        return Some(e.emit(ScalableExtract::build(first).result(ty).pos(position(start)).at(e.location)));
    }
    let piece = length(e, first) as usize;
    let mut row = e.filler(ty);
    for (number, run) in lanes.chunks(piece).enumerate() {
        if run.len() != piece || !is_run(run) || run[0].0.ty(e) != first.ty(e) {
            return None;
        }
        row = e.emit(ScalableInsert::build(run[0].0, row).pos(position((number * piece) as i64)).at(e.location));
    }
    Some(row)
}

fn pick_row(e: &mut Emitter<'_, '_>, lanes: &[Lane], ty: Type) -> Option<Value> {
    if ty.is_scalable() || lanes[0].0.ty(e).is_scalable() { pick_scalable(e, lanes, ty) } else { Some(pick(e, lanes)) }
}

/// A vector of type `ty`. For each of its positions, `origin` gives one of `sources` and the number of a lane there.
fn rearrange(
    e: &mut Emitter<'_, '_>,
    ty: Type,
    sources: &[Value],
    origin: &dyn Fn(&[i64]) -> (usize, i64),
) -> Option<Value> {
    let row = row_type(ty);
    let mut source_rows: Vec<Rows> = sources.iter().map(|&source| Rows::of(e, source)).collect::<Option<_>>()?;
    let lengths: Vec<i64> = sources.iter().map(|source| shape_of(row_type(source.ty(e)))[0]).collect();
    let mut rows = Vec::new();
    for mut position in positions(leading_shape(ty)?) {
        let mut lanes = Vec::new();
        for lane in 0..shape_of(row)[0] {
            position.push(lane);
            let (source, number) = origin(&position);
            position.pop();
            lanes.push((source_rows[source].get(e, number / lengths[source]), number % lengths[source]));
        }
        rows.push(pick_row(e, &lanes, row)?);
    }
    e.join_rows(ty, &rows)
}

fn numbers(list: Attr) -> Option<Vec<i64>> {
    list.as_array()?.iter().map(|number| number.as_i64()).collect()
}

pub(super) fn extract_slice(e: &mut Emitter<'_, '_>, op: ExtractSlice) -> Option<Values> {
    let source = op.source(e);
    let shape = shape_of(source.ty(e));
    let mut offsets = numbers(op.offsets(e))?;
    offsets.resize(shape.len(), 0);
    let origin = |position: &[i64]| (0, number_of(position.iter().zip(&offsets).map(|(a, b)| a + b), shape));
    one(rearrange(e, op.result(e).ty(e), &[source], &origin)?)
}

/// Only the rows that the slice touches are made anew.
pub(super) fn insert_slice(e: &mut Emitter<'_, '_>, op: InsertSlice) -> Option<Values> {
    let slice = op.value(e);
    let dest = op.dest(e);
    let row = row_type(dest.ty(e));
    leading_shape(dest.ty(e))?;
    let mut offsets = numbers(op.offsets(e))?;
    let start = offsets.pop()?;
    let mut updates = Vec::new();
    for (position, piece) in positions(leading_shape(slice.ty(e))?).zip(Rows::all(e, slice)?) {
        let mut target = offsets.clone();
        for (index, step) in target.iter_mut().rev().zip(position.iter().rev()) {
            *index += step;
        }
        if piece.ty(e) == row {
            updates.push((target, piece));
            continue;
        }
        let old = if target.is_empty() { dest } else { e.extract(dest, &target) };
        let covered = start..start + length(e, piece);
        let origin = |lane| if covered.contains(&lane) { (piece, lane - start) } else { (old, lane) };
        let lanes: Vec<Lane> = (0..shape_of(row)[0]).map(origin).collect();
        updates.push((target, pick_row(e, &lanes, row)?));
    }
    let mut vector = dest;
    for (target, new) in updates {
        vector = if target.is_empty() { new } else { e.insert_at(new, vector, &target) };
    }
    one(vector)
}

/// Between rank 0 and one lane, the op stays.
pub(super) fn shape_cast(e: &mut Emitter<'_, '_>, op: ShapeCast) -> Option<Values> {
    let source = op.source(e);
    let ty = op.result(e).ty(e);
    if source.ty(e).rank()?.max(ty.rank()?) <= 1 {
        return None;
    }
    one(rearrange(e, ty, &[source], &|position| (0, number_of(position.iter().copied(), shape_of(ty))))?)
}

pub(super) fn transpose(e: &mut Emitter<'_, '_>, op: Transpose) -> Option<Values> {
    let source = op.source(e);
    let order = op.permutation(e).as_int_array()?;
    if order.is_sorted() {
        return one(source);
    }
    leading_shape(source.ty(e))?;
    let shape = shape_of(source.ty(e));
    let steps: Vec<i64> = order.iter().map(|&dim| shape[dim as usize + 1..].iter().product()).collect();
    let origin = |position: &[i64]| (0, position.iter().zip(&steps).map(|(index, step)| index * step).sum());
    one(rearrange(e, op.result(e).ty(e), &[source], &origin)?)
}

/// A shuffle of rows stays. An index of -1 gives poison, so any part will do for it.
pub(super) fn shuffle(e: &mut Emitter<'_, '_>, op: Shuffle) -> Option<Values> {
    let sources = [op.v1(e), op.v2(e)];
    let (&count, inner) = shape_of(sources[0].ty(e)).split_first().filter(|(_, inner)| !inner.is_empty())?;
    let mask = op.mask(e).as_int_array()?;
    let origin = |position: &[i64]| {
        let index = mask[position[0] as usize].max(0);
        let within = number_of(position[1..].iter().copied(), inner);
        let size: i64 = inner.iter().product();
        if index < count { (0, index * size + within) } else { (1, (index - count) * size + within) }
    };
    one(rearrange(e, op.result(e).ty(e), &sources, &origin)?)
}

/// Scalable rows stay, for LLVM's intrinsic.
pub(super) fn interleave(e: &mut Emitter<'_, '_>, op: Interleave) -> Option<Values> {
    let ty = op.result(e).ty(e);
    if ty.is_scalable() {
        return row_by_row(e, *op);
    }
    let origin = |position: &[i64]| {
        let number = number_of(position.iter().copied(), shape_of(ty));
        (number as usize % 2, number / 2)
    };
    one(rearrange(e, ty, &[op.lhs(e), op.rhs(e)], &origin)?)
}

pub(super) fn deinterleave(e: &mut Emitter<'_, '_>, op: Deinterleave) -> Option<Values> {
    let source = op.source(e);
    let ty = op.res1(e).ty(e);
    if ty.is_scalable() {
        return row_by_row(e, *op);
    }
    let every_other = |first: i64| {
        rearrange(e, ty, &[source], &|position| (0, 2 * number_of(position.iter().copied(), shape_of(ty)) + first))
    };
    [0, 1].into_iter().map(every_other).collect()
}
