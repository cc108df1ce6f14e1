//! The ops that work on the bits of numbers.

use ir_core::{ApInt, Attr, Type};

use crate::emit::Term;

fn width(x: Term<'_>) -> u32 {
    x.element().width().expect("it is a number")
}

pub(super) fn next_after<'b>(from: Term<'b>, toward: Term<'b>) -> Term<'b> {
    let bits = from.bits();
    // Next to a zero lies the least magnitude, with the sign of the goal.
    let sign = bits.filled_with(Attr::integer(bits.element(), ApInt::signed_min(width(from))));
    let least = toward.bits() & sign | 1;
    let is_outward = from.lt(toward) ^ bits.lt(0);
    let next = from.eq(0.0).select(least, is_outward.select(bits + 1, bits - 1));
    let moved = from.eq(toward).select(toward, next.cast("stablehlo.bitcast_convert", from.ty));
    (from.is_nan() | toward.is_nan()).select(from + toward, moved)
}

pub(super) fn high_product<'b>(x: Term<'b>, y: Term<'b>) -> Term<'b> {
    let down = |value: Term<'b>, bits: u32| value.binary("stablehlo.shift_right_logical", i64::from(bits));
    if width(x) <= 32 {
        return down(x.converted(Type::I64) * y.converted(Type::I64), width(x));
    }
    let halves = |value: Term<'b>| [value & 0xFFFF_FFFF_i64, down(value, 32)];
    let [x_low, x_high] = halves(x);
    let [y_low, y_high] = halves(y);
    let [middle, carry] = halves(x_high * y_low + down(x_low * y_low, 32));
    let unsigned = x_high * y_high + carry + down(x_low * y_high + middle, 32);
    // Without its sign, a negative factor is too large by 2^64.
    unsigned - x.lt(0).select(y, x.same(0)) - y.lt(0).select(x, x.same(0))
}
