//! The folds of `math` ops. They only compute on constants, as in `sqrt(4.0)` to `2.0`, and use no identity. The
//! dialect promises no accuracy for its inexact functions, so the last digit may differ from the target's library.

use ir_core::{ApFloat, ApInt, FloatFormat, Ir, Op};

use crate::shared::constants::uniform_int;

/// Computes with the host's `f32` or `f64`, as mlir-opt does. Other formats have no library.
pub(super) fn on_host<const N: usize>(
    arguments: [ApFloat; N],
    single: impl FnOnce([f32; N]) -> f32,
    double: impl FnOnce([f64; N]) -> f64,
) -> Option<ApFloat> {
    let format = arguments[0].format();
    let bits = match format {
        FloatFormat::F32 => single(arguments.map(|x| f32::from_bits(x.bits() as u32))).to_bits().into(),
        FloatFormat::F64 => double(arguments.map(|x| f64::from_bits(x.bits() as u64))).to_bits().into(),
        _ => return None,
    };
    Some(ApFloat::from_bits(format, bits))
}

/// At the origin, the signs of the zeros decide, as in IEEE 754.
pub(super) fn angle(y: &ApFloat, x: &ApFloat) -> Option<ApFloat> {
    on_host([*y, *x], |[y, x]| y.atan2(x), |[y, x]| y.atan2(x))
}

pub(super) fn float_power(base: &ApFloat, power: &ApFloat) -> Option<ApFloat> {
    on_host([*base, *power], |[base, power]| base.powf(power), |[base, power]| base.powf(power))
}

/// Beyond this many bits of width times bits of power, squaring takes too long to be worth a fold.
const MOST_POWER_WORK: u64 = 1 << 24;

/// The wrapping power. A negative one is rounded toward zero.
pub(super) fn integer_power(base: &ApInt, power: &ApInt) -> Option<ApInt> {
    let width = base.width();
    let one = ApInt::one(base.width());
    if power.is_negative() {
        return match base {
            _ if base.is_zero() => None,
            _ if base.is_one() || base.is_all_ones() => Some(if power.bit(0) { base.clone() } else { one }),
            _ => Some(ApInt::zero(width)),
        };
    }
    let bits = width - power.leading_zeros();
    (u64::from(width) * u64::from(bits) <= MOST_POWER_WORK).then(|| {
        (0..bits).rev().fold(one, |result, bit| {
            let square = &result * &result;
            if power.bit(bit) { &square * base } else { square }
        })
    })
}

/// Whether an `ipowi` cannot trap. A negative power of zero is a division by zero.
pub(super) fn is_harmless_power(ir: &Ir, op: Op) -> bool {
    let [base, power] = [0, 1].map(|index| op.operand(ir, index).constant(ir).and_then(uniform_int));
    base.is_some_and(|base| !base.is_zero()) || power.is_some_and(|power| !power.is_negative())
}
