//! How often loops run, and the patterns of `scf.for`.

use ir_core::{ApInt, InsertPoint, Ir, Rewriter, Value, Values};

use super::tensors::{cast, more_static_source, retype_argument};
use crate::arith::attrs::{NO_SIGNED_WRAP, NO_UNSIGNED_WRAP};
use crate::arith::build::BinaryOp;
use crate::scf::ops::For;
use crate::shared::loops::{block_of, exit_of, replace_acyclic, replace_by_region, yielded};
use crate::shared::mixed::Mixed;
use crate::shared::region_flow::with_result_types;

/// How often a loop runs its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trips {
    Never,
    Once,
    Several,
}

impl Trips {
    /// The trips of a loop with these bounds and step, if they are known. A step that is not positive is
    /// undefined behaviour, and counts as no trip.
    pub(super) fn of(ir: &Ir, [lower, upper, step]: [Mixed; 3], signed: bool) -> Option<Trips> {
        let constant = |entry| match entry {
            Mixed::Static(number) => Some(ApInt::from_i64(64, number)),
            Mixed::Dynamic(value) => value.constant(ir)?.as_int().cloned(),
        };
        let is_positive = |number: &ApInt| !(number.is_zero() || signed && number.is_negative());
        let step = constant(step);
        if lower == upper || step.as_ref().is_some_and(|step| !is_positive(step)) {
            return Some(Trips::Never);
        }
        // The distance is unsigned: between signed bounds it may exceed the greatest signed number.
        let distance = match (constant(lower), constant(upper)) {
            (Some(lower), Some(upper)) => {
                let order = if signed { lower.scmp(&upper) } else { lower.ucmp(&upper) };
                order.is_lt().then(|| &upper - &lower)
            }
            _ => Some(exact_offset(ir, lower.value()?, upper.value()?, signed)?.clone()).filter(is_positive),
        };
        let Some(distance) = distance else { return Some(Trips::Never) };
        Some(if distance.ucmp(&step?).is_le() { Trips::Once } else { Trips::Several })
    }
}

/// The constant that is added to `base` to give `sum`, if the addition promises not to wrap.
fn exact_offset(ir: &Ir, base: Value, sum: Value, signed: bool) -> Option<&'static ApInt> {
    let add = sum.op(ir).filter(|add| add.name(ir) == BinaryOp::AddI.name() && add.operand(ir, 0) == base)?;
    let promise = if signed { NO_SIGNED_WRAP } else { NO_UNSIGNED_WRAP };
    add.property(ir, "overflowFlags")?.as_enum().filter(|flags| flags & promise != 0)?;
    add.operand(ir, 1).constant(ir)?.as_int()
}

/// Removes a loop that runs at most once, or that only yields values from outside.
pub(crate) fn unroll_trivial_loop(rw: &mut Rewriter<'_>, op: For) -> Option<()> {
    let bounds = [0, 1, 2].map(|index| Mixed::Dynamic(op.operand(rw, index)));
    let (trips, body) = (Trips::of(rw, bounds, op.unsignedCmp(rw).is_none())?, op.body(rw));
    let results: Values = match trips {
        Trips::Never => op.initial(rw).into(),
        Trips::Once => {
            let arguments: Values = [op.lower(rw)].iter().chain(op.initial(rw)).copied().collect();
            return replace_by_region(rw, *op, body, &arguments);
        }
        Trips::Several => {
            block_of(rw, body).only_op(rw)?;
            Some(yielded(rw, body)).filter(|values| values.iter().all(|value| value.region(rw) != Some(body)))?.into()
        }
    };
    replace_acyclic(rw, *op, &results)
}

/// Carries the source of a `tensor.cast` that forgets extents, and casts inside the body and after the loop.
pub(crate) fn carry_cast_source(rw: &mut Rewriter<'_>, op: For) -> Option<()> {
    let mut sources = op.initial(rw).iter().map(|&initial| more_static_source(rw, initial)).enumerate();
    let (index, source) = sources.find_map(|(index, source)| {
        source.filter(|_| op.result(rw, index).has_one_use(rw)).map(|source| (index, source))
    })?;
    let (location, body, loose, tight) = (op.location(rw), op.body(rw), op.result_type(rw, index), source.ty(rw));
    let (argument, exit) = (body.arguments(rw)[index + 1], exit_of(rw, body));
    retype_argument(rw, *op, argument, tight);
    let carried = rw.at(InsertPoint::Before(exit), |rw| cast(rw, location, exit.operand(rw, index), tight));
    rw.set_operand(exit, index, carried);
    rw.set_operand(op, op.operand_range(rw, 3).start + index, source);
    let types = rw.types_of(op.initial(rw));
    let mut results = Values::from(with_result_types(rw, *op, &types).results(rw));
    results[index] = cast(rw, location, results[index], loose);
    rw.replace(op, &results);
    Some(())
}
