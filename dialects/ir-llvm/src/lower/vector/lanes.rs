//! Moving and combining the lanes of a row.

use ir_core::{ApFloat, Attr, Op, OpState, Type, Value};
use ir_dialects::arith::build::BinaryOp;
use ir_dialects::shapes::{Mixed, MixedList, StoredList};
use ir_dialects::vector::{combining_op, ops};
use ir_lower::for_llvm::MOST_LANES;

use crate::attrs::enums::{FAST_MATH, number};
use crate::lower::body::Lowerer;
use crate::lower::scalars::fast_math;
use crate::lower::types::is_stored_as_integer;
use crate::lower::values::has_rows;
use crate::lower::{Outcome, Refusal};
use crate::ops::{ExtractElement, intrinsics as intr};
use crate::types::structure;

fn length(row: Type) -> i64 {
    row.shape().and_then(<[i64]>::last).copied().unwrap_or(1)
}

/// Refuses an op that should have been taken apart, as its vectors have several rows or very many lanes.
pub(super) fn expect_rows(l: &Lowerer<'_>, op: Op) -> Outcome {
    let is_row = |ty: Type| !ty.is_vector() || !has_rows(ty) && length(ty) <= MOST_LANES;
    if op.operands(l).iter().chain(op.results(l)).all(|value| is_row(value.ty(l))) {
        Ok(())
    } else {
        Err(l.why_unexpanded(op))
    }
}

/// Where in a vector a part is.
struct Place {
    /// The indices in the nested arrays.
    leading: Vec<i64>,
    rows: std::ops::Range<usize>,
    lane: Option<Value>,
}

impl Place {
    /// `None` for a position that makes the result poison.
    fn of(l: &mut Lowerer<'_>, op: Op, vector: Type, part: Type) -> Result<Option<Self>, Refusal> {
        let mut position: MixedList = StoredList { numbers: "static_position", values: "dynamic_position" }.of(l, op);
        if position.contains(&Mixed::Static(-1)) {
            return Ok(None);
        }
        let shape = vector.shape().unwrap_or_default();
        let is_lane = position.len() == shape.len() && (part != vector || !shape.is_empty());
        let lane = is_lane.then(|| match position.pop().unwrap_or(Mixed::Static(0)) {
            Mixed::Static(lane) => l.index(lane),
            Mixed::Dynamic(lane) => l.value(lane),
        });
        if position.iter().any(|index| index.value().is_some()) {
            return Err(l.why_unexpanded(op));
        }
        let leading: Vec<i64> = position.iter().map(|index| index.stored()).collect();
        let count: i64 = shape[leading.len()..shape.len().saturating_sub(1)].iter().product();
        let first = leading.iter().zip(shape).fold(0, |number, (index, extent)| number * extent + index) * count;
        Ok(Some(Self { leading, rows: first as usize..(first + count) as usize, lane }))
    }

    /// The one row, or the array of rows, that is there.
    fn read(&self, l: &mut Lowerer<'_>, vector: Value) -> Value {
        if self.leading.is_empty() {
            l.value(vector)
        } else if l.has_parts(vector) {
            l.parts(vector)[self.rows.start]
        } else {
            let whole = l.value(vector);
            l.member(whole, &self.leading)
        }
    }
}

fn give_poison(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    let ty = l.type_of(op.result(l, 0));
    let poison = l.poison(ty);
    l.give(op, poison)
}

pub(super) fn extract(l: &mut Lowerer<'_>, op: ops::Extract) -> Outcome {
    let source = op.source(l);
    let result = op.result(l);
    let Some(place) = Place::of(l, *op, source.ty(l), result.ty(l))? else { return give_poison(l, *op) };
    if has_rows(result.ty(l)) && l.has_parts(source) {
        let rows = l.parts(source)[place.rows].to_vec();
        l.define_parts(result, rows);
        return Ok(());
    }
    let mut part = place.read(l, source);
    if let Some(lane) = place.lane {
        part = l.emit(ExtractElement::build(part, lane).at(l.location));
        // A vector of one lane may stand for its scalar.
        if result.ty(l).is_vector() {
            let row = l.type_of(result);
            part = l.splat(part, row);
        }
    }
    l.give(*op, part)
}

pub(super) fn insert(l: &mut Lowerer<'_>, op: ops::Insert) -> Outcome {
    let dest = op.dest(l);
    let value = op.value(l);
    let Some(place) = Place::of(l, *op, dest.ty(l), value.ty(l))? else { return give_poison(l, *op) };
    let new_row = place.lane.map(|lane| {
        let mut scalar = l.value(value);
        if value.ty(l).is_vector() {
            let first = l.index(0);
            scalar = l.emit(ExtractElement::build(scalar, first).at(l.location));
        }
        let row = place.read(l, dest);
        l.with_lane(row, lane, scalar)
    });
    if !place.leading.is_empty() && l.has_parts(dest) {
        let new_rows = new_row.map_or_else(|| l.rows(value), |row| vec![row]);
        let mut rows = l.parts_to_change(dest);
        rows[place.rows].copy_from_slice(&new_rows);
        l.define_rows(op.result(l), rows);
        return Ok(());
    }
    let mut new = new_row.unwrap_or_else(|| l.value(value));
    if !place.leading.is_empty() {
        let whole = l.value(dest);
        new = l.with_member(whole, &place.leading, new);
    }
    l.give(*op, new)
}

pub(super) fn from_elements(l: &mut Lowerer<'_>, op: ops::FromElements) -> Outcome {
    expect_rows(l, *op)?;
    let ty = l.type_of(op.dest(l));
    let mut row = l.poison(ty);
    for (lane, scalar) in (0..).zip(l.operand_values(*op, "elements")) {
        let lane = l.index(lane);
        row = l.with_lane(row, lane, scalar);
    }
    l.give(*op, row)
}

pub(super) fn broadcast(l: &mut Lowerer<'_>, op: ops::Broadcast) -> Outcome {
    expect_rows(l, *op)?;
    if op.source(l).ty(l).is_vector() {
        return Err(l.why_unexpanded(*op));
    }
    let scalar = l.value(op.source(l));
    let ty = l.type_of(op.result(l));
    let row = l.splat(scalar, ty);
    l.give(*op, row)
}

pub(super) fn shape_cast(l: &mut Lowerer<'_>, op: ops::ShapeCast) -> Outcome {
    if l.type_of(op.source(l)) != l.type_of(op.result(l)) {
        return Err(l.why_unexpanded(*op));
    }
    let same = l.value(op.source(l));
    l.give(*op, same)
}

/// LLVM wants two rows of one length, so the shorter one is padded.
pub(super) fn shuffle(l: &mut Lowerer<'_>, op: ops::Shuffle) -> Outcome {
    expect_rows(l, *op)?;
    let rows = [op.v1(l), op.v2(l)].map(|row| l.value(row));
    let lengths = rows.map(|row| length(row.ty(l)));
    let longest = lengths[0].max(lengths[1]);
    let [first, second] = rows.map(|row| match length(row.ty(l)) {
        own if own == longest => row,
        own => l.shuffle(row, row, &(0..longest).map(|lane| if lane < own { lane } else { -1 }).collect::<Vec<_>>()),
    });
    let renumber = |&lane: &i64| if lane < lengths[0] { lane } else { lane - lengths[0] + longest };
    let mask: Vec<i64> = op.mask(l).as_int_array().unwrap_or_default().iter().map(renumber).collect();
    let row = l.shuffle(first, second, &mask);
    l.give(*op, row)
}

/// Gives the new op the type of the old one's result.
fn replace(l: &mut Lowerer<'_>, op: Op, state: OpState) -> Outcome {
    expect_rows(l, op)?;
    let ty = l.type_of(op.result(l, 0));
    let new = l.emit(state.result(ty));
    l.give(op, new)
}

pub(super) fn interleave(l: &mut Lowerer<'_>, op: ops::Interleave) -> Outcome {
    let state = intr::Interleave::build(l.value(op.lhs(l)), l.value(op.rhs(l))).at(l.location);
    replace(l, *op, state)
}

pub(super) fn deinterleave(l: &mut Lowerer<'_>, op: ops::Deinterleave) -> Outcome {
    expect_rows(l, *op)?;
    let half = l.type_of(op.res1(l));
    let state = intr::Deinterleave::build(l.value(op.source(l))).res(structure(&[half; 2]));
    let both = l.emit(state.at(l.location));
    for (index, result) in (0..).zip([op.res1(l), op.res2(l)]) {
        let half = l.member(both, &[index]);
        l.define(result, half);
    }
    Ok(())
}

pub(super) fn scalable_extract(l: &mut Lowerer<'_>, op: ops::ScalableExtract) -> Outcome {
    let state = intr::VectorExtract::build(l.value(op.source(l))).pos(op.pos(l)).at(l.location);
    replace(l, *op, state)
}

pub(super) fn scalable_insert(l: &mut Lowerer<'_>, op: ops::ScalableInsert) -> Outcome {
    let state = intr::VectorInsert::build(l.value(op.dest(l)), l.value(op.value(l))).pos(op.pos(l)).at(l.location);
    replace(l, *op, state)
}

pub(super) fn vscale(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    replace(l, op, intr::VScale::at(l.location))
}

impl Lowerer<'_> {
    /// The indices 0, 1, 2 and so on, in a row as long as `like`.
    pub fn lane_numbers(&mut self, like: Type) -> Value {
        let ty = like.with_element(self.types.index);
        let numbers: Vec<Attr> = (0..length(ty)).map(|lane| self.types.index_attr(lane)).collect();
        match Attr::dense(ty, &numbers).filter(|_| !ty.is_scalable()) {
            Some(numbers) => self.constant(numbers),
            None => self.emit(intr::StepVector::at(self.location).result(ty)),
        }
    }
}

pub(super) fn step(l: &mut Lowerer<'_>, op: ops::Step) -> Outcome {
    expect_rows(l, *op)?;
    let numbers = l.lane_numbers(op.result(l).ty(l));
    l.give(*op, numbers)
}

/// Floats are added and multiplied in order, from the accumulator on, unless the flags allow another.
pub(super) fn reduce(l: &mut Lowerer<'_>, op: ops::Reduction) -> Outcome {
    let element = op.dest(l).ty(l);
    let combine = combining_op(op.kind(l), element).filter(|_| !is_stored_as_integer(element));
    let combine = combine.ok_or_else(|| l.why_unexpanded(*op))?;
    let name = match combine {
        BinaryOp::AddF => intr::ReduceFAdd::NAME,
        BinaryOp::MulF => intr::ReduceFMul::NAME,
        BinaryOp::MinNumF => intr::ReduceFMin::NAME,
        BinaryOp::MaxNumF => intr::ReduceFMax::NAME,
        BinaryOp::MinimumF => intr::ReduceFMinimum::NAME,
        BinaryOp::MaximumF => intr::ReduceFMaximum::NAME,
        BinaryOp::AddI => intr::ReduceAdd::NAME,
        BinaryOp::MulI => intr::ReduceMul::NAME,
        BinaryOp::AndI => intr::ReduceAnd::NAME,
        BinaryOp::OrI => intr::ReduceOr::NAME,
        BinaryOp::MinSI => intr::ReduceSMin::NAME,
        BinaryOp::MaxSI => intr::ReduceSMax::NAME,
        BinaryOp::MinUI => intr::ReduceUMin::NAME,
        BinaryOp::MaxUI => intr::ReduceUMax::NAME,
        _ => intr::ReduceXor::NAME,
    };
    let mut accumulator = op.acc(l).map(|acc| l.value(acc));
    let mut state = OpState::new(name, l.location).result(l.ty(element));
    let mut flags = fast_math(op.fastmath(l)).and_then(number).unwrap_or(0);
    if let (BinaryOp::AddF | BinaryOp::MulF, Some(format)) = (combine, element.float_format()) {
        let neutral = Attr::float(ApFloat::from_f64(format, if combine == BinaryOp::AddF { -0.0 } else { 1.0 }));
        state = state.operand(accumulator.take().unwrap_or_else(|| l.constant(neutral)));
        flags |= FAST_MATH.value_of("reassoc").filter(|_| l.options.reassociates_reductions).unwrap_or(0);
    }
    if element.is_float() {
        state.set("fastmathFlags", Attr::enumeration(&FAST_MATH, flags));
    }
    let state = state.operand(l.value(op.source(l)));
    let mut result = l.emit(state);
    if let Some(accumulator) = accumulator {
        result = l.compute(l.module.pass.counterparts[&combine.name()], &[accumulator, result]);
    }
    l.give(*op, result)
}
