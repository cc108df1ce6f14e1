//! How often loops run.

use ir_core::{ApInt, Ir, Value};

use crate::arith::attrs::{NO_SIGNED_WRAP, NO_UNSIGNED_WRAP};
use crate::arith::operands::flags;
use crate::arith::ops::AddI;
use crate::shared::mixed::Mixed;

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
    let add = sum.op(ir).filter(|add| add.is::<AddI>(ir) && add.operand(ir, 0) == base)?;
    let promise = if signed { NO_SIGNED_WRAP } else { NO_UNSIGNED_WRAP };
    if flags(ir, add) & promise == 0 {
        return None;
    }
    add.operand(ir, 1).constant(ir)?.as_int()
}
