//! Turning affine loops and conditionals into those of `scf`.

use ir_core::{ApFloat, ApInt, Attr, InsertPoint, Op, OpState, Rewriter, Type, Values};

use super::arithmetic::{Emitter, expand_bound, is_defined};
use crate::affine::applied::Side;
use crate::affine::ops::{For, If, Parallel};
use crate::arith::IntPredicate;
use crate::arith::build::{BinaryOp, binary, constant};
use crate::scf::ops as scf;
use crate::shared::regions::{exit_of, with_regions_of};

/// Replaces `old` by the op that `state` describes, which takes its regions. They end in `scf.yield`.
fn replace_keeping_regions(rw: &mut Rewriter<'_>, old: Op, state: OpState) -> Option<()> {
    for index in 0..old.regions(rw).len() {
        if let Some(end) = old.region(rw, index).entry(rw).and_then(|block| block.last_op(rw)) {
            let state = scf::Yield::at(end.location(rw)).operands(end.operands(rw));
            rw.at(InsertPoint::Before(end), |rw| rw.replace_with(end, state));
        }
    }
    let results = Values::from(with_regions_of(rw, state.results(&old.result_types(rw)), old).results(rw));
    rw.replace(old, &results);
    Some(())
}

/// `affine.for %i = max (a, b) to min (c, d)` becomes `scf.for %i = maxsi(a, b) to minsi(c, d)`. Both compare signed,
/// and compute their bounds once.
pub(in crate::affine) fn lower_for(rw: &mut Rewriter<'_>, op: For) -> Option<()> {
    let location = op.location(rw);
    let stride = op.stride(rw);
    let bounds = Some(Side::BOTH.map(|side| (op.bound(rw, side), side)))
        .filter(|both| both.iter().all(|one| is_defined(&one.0)))?;
    let [lower, upper] = bounds.map(|(bound, side)| expand_bound(rw, location, &bound, side));
    let step = Emitter(rw, location).number(stride);
    replace_keeping_regions(rw, *op, scf::For::at(location).operands(&[lower?, upper?, step]).operands(op.initial(rw)))
}

/// `affine.if (a >= 0, b == 0)` becomes `scf.if andi(a >= 0, b == 0)`. No constraint guards another.
pub(in crate::affine) fn lower_if(rw: &mut Rewriter<'_>, op: If) -> Option<()> {
    let applied = Some(op.applied(rw)).filter(is_defined)?;
    let set = op.set(rw);
    let location = op.location(rw);
    let mut emit = Emitter(rw, location);
    let zero = emit.number(0);
    let mut all = None;
    for &(side, is_equality) in set.constraints() {
        let value = emit.expand(&applied, side);
        let holds = emit.compare(if is_equality { IntPredicate::Eq } else { IntPredicate::Sge }, value, zero);
        all = Some(all.map_or(holds, |all| emit.op(BinaryOp::AndI, all, holds)));
    }
    let condition = all.unwrap_or_else(|| rw.value(constant(Attr::bool(true), location)));
    replace_keeping_regions(rw, *op, scf::If::at(location).operand(condition))
}

/// The op that computes the reduction called `name` on values of type `ty`, and the value that it starts from.
fn reduction(name: &str, ty: Type) -> Option<(BinaryOp, Attr)> {
    let float = |value: f64| Some(Attr::float(ApFloat::from_f64(ty.float_format()?, value)));
    let infinity = |negative| {
        let format = ty.float_format()?;
        let value = ApFloat::infinity(ty.float_format()?, negative);
        Some(Attr::float(if value.is_infinite() { value } else { ApFloat::largest(format, negative) }))
    };
    let nan_or_infinity = |negative| match ty.float_format()?.has_nan() {
        true => float(if negative { -f64::NAN } else { f64::NAN }),
        false => infinity(negative),
    };
    let int = |make: fn(u32) -> ApInt| {
        ty.width().filter(|_| ty.is_signless_integer()).map(|width| Attr::integer(ty, make(width)))
    };
    let (op, identity) = match name {
        "addf" => (BinaryOp::AddF, float(0.0)),
        "mulf" => (BinaryOp::MulF, float(1.0)),
        "maximumf" => (BinaryOp::MaximumF, infinity(true)),
        "minimumf" => (BinaryOp::MinimumF, infinity(false)),
        "maxnumf" => (BinaryOp::MaxNumF, nan_or_infinity(true)),
        "minnumf" => (BinaryOp::MinNumF, nan_or_infinity(false)),
        "addi" => (BinaryOp::AddI, int(ApInt::zero)),
        "muli" => (BinaryOp::MulI, int(ApInt::one)),
        "andi" => (BinaryOp::AndI, int(ApInt::all_ones)),
        "ori" => (BinaryOp::OrI, int(ApInt::zero)),
        "xori" => (BinaryOp::XOrI, int(ApInt::zero)),
        "maxs" => (BinaryOp::MaxSI, int(ApInt::signed_min)),
        "mins" => (BinaryOp::MinSI, int(ApInt::signed_max)),
        "maxu" => (BinaryOp::MaxUI, int(ApInt::zero)),
        "minu" => (BinaryOp::MinUI, int(ApInt::all_ones)),
        // `assign` has no identity.
        _ => return None,
    };
    Some((op, identity?))
}

/// `affine.parallel … reduce ("maxs")` becomes `scf.parallel … init (least) { … reduce { maxsi } }`. The initial value
/// is the identity of the reduction, in the signedness that its name gives.
pub(super) fn lower_parallel(rw: &mut Rewriter<'_>, op: Parallel) -> Option<()> {
    let location = op.location(rw);
    let types = op.result_types(rw);
    let strides = op.strides(rw);
    let reductions = op.reduction_names(rw).zip(&types).map(|(name, &ty)| reduction(name, ty));
    let reductions: Vec<(BinaryOp, Attr)> = reductions.collect::<Option<_>>()?;
    let has_steps = !strides.is_empty() && strides.iter().all(|&stride| stride > 0);
    if !has_steps || !Side::BOTH.into_iter().all(|side| is_defined(&op.bounds(rw, side))) {
        return None;
    }
    let mut lower = Values::new();
    let mut upper = Values::new();
    for (least, most) in op.bound_groups(rw, Side::Lower).iter().zip(&op.bound_groups(rw, Side::Upper)) {
        lower.push(expand_bound(rw, location, least, Side::Lower)?);
        upper.push(expand_bound(rw, location, most, Side::Upper)?);
    }
    let steps: Values = strides.into_iter().map(|stride| Emitter(rw, location).number(stride)).collect();
    let initial: Values = reductions.iter().map(|reduction| rw.value(constant(reduction.1, location))).collect();

    let end = exit_of(rw, op.body(rw));
    let mut state = scf::Reduce::at(end.location(rw)).operands(end.operands(rw));
    state.regions = rw.modify(op, |ir| types.iter().map(|_| ir.create_region()).collect());
    let reduce = rw.at(InsertPoint::Before(end), |rw| rw.replace_with(end, state));
    for (index, (combine, _)) in reductions.into_iter().enumerate() {
        let block = rw.create_block(reduce.region(rw, index), None, &[types[index]; 2], reduce.location(rw));
        rw.at(InsertPoint::End(block), |rw| {
            let combined = rw.value(binary(combine, block.argument(rw, 0), block.argument(rw, 1), location));
            rw.insert(scf::ReduceReturn::at(location).operand(combined));
        });
    }
    let state = scf::Parallel::at(location).operands(&lower).operands(&upper).operands(&steps).operands(&initial);
    let results = Values::from(with_regions_of(rw, state.results(&types), *op).results(rw));
    rw.replace(op, &results);
    Some(())
}
