//! Whether a division may run where the program would not have run it: only if its divisor cannot
//! trap, being neither zero nor, if signed, -1.

use ir_core::{ApInt, Ir, Op, Value};

use super::ops::{AndI, OrI};
use crate::shared::constants::uniform_int;

pub(super) fn is_harmless_constant<const SIGNED: bool>(ir: &Ir, division: Op) -> bool {
    is_harmless(known_bits(ir, division.operand(ir, 1), 0), SIGNED)
}

/// mlir-opt takes `remsi`, `remui` and `floordivsi` for harmless whatever their divisor. Looking
/// through masks lets them move as they do there, wherever that is safe.
pub(super) fn is_harmless_when_masked<const SIGNED: bool>(ir: &Ir, division: Op) -> bool {
    const DEPTH: u32 = 3;
    is_harmless(known_bits(ir, division.operand(ir, 1), DEPTH), SIGNED)
}

/// The bits that are surely set, and those that may be.
struct Bits {
    surely: ApInt,
    possibly: ApInt,
}

fn is_harmless(bits: Option<Bits>, is_signed: bool) -> bool {
    bits.is_some_and(|bits| !(bits.surely.is_zero() || is_signed && bits.possibly.is_all_ones()))
}

fn known_bits(ir: &Ir, value: Value, depth: u32) -> Option<Bits> {
    if let Some(constant) = value.constant(ir).and_then(uniform_int) {
        return Some(Bits { surely: constant.clone(), possibly: constant });
    }
    let width = value.ty(ir).element_or_self().storage_width()?;
    let Some(op) = value.op(ir).filter(|op| depth > 0 && (op.is::<AndI>(ir) || op.is::<OrI>(ir))) else {
        return Some(Bits { surely: ApInt::zero(width), possibly: ApInt::all_ones(width) });
    };
    let left = known_bits(ir, op.operand(ir, 0), depth - 1)?;
    let right = known_bits(ir, op.operand(ir, 1), depth - 1)?;
    let combine = |left: &ApInt, right: &ApInt| if op.is::<AndI>(ir) { left & right } else { left | right };
    Some(Bits { surely: combine(&left.surely, &right.surely), possibly: combine(&left.possibly, &right.possibly) })
}
