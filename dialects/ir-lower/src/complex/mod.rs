//! The ops of `complex`, as ops on their parts. Only `create`, `re`, `im` and `constant` are left.

mod arithmetic;
mod functions;

use arithmetic::Complex;
use ir_core::{Attr, AttrKind, FloatFormat, Op, OpName, Type, Values};
use ir_dialects::arith::build::CastOp;
use ir_dialects::complex::ops;

use crate::emit::{Emitter, one};
use crate::expansion::{Rules, rules};
use crate::term::Term;

pub(crate) const RULES: Rules = rules! {
    ops::Add | ops::Sub | ops::Mul => exact_binary,
    ops::Neg | ops::Conj => negate,
    ops::Equal | ops::NotEqual => compare,
    ops::Div => divide,
    ops::Pow => |e, op| binary(e, op, functions::power),
    ops::Atan2 => |e, op| binary(e, op, functions::atan2),
    ops::PowI => integer_power,
    ops::Abs => |e, op| real(e, op, |z| z.length()),
    ops::Angle => |e, op| real(e, op, |z| z.angle()),
    ops::Sign => |e, op| unary(e, op, functions::sign),
    ops::Exp => |e, op| unary(e, op, functions::exp),
    ops::ExpM1 => |e, op| unary(e, op, functions::expm1),
    ops::Log => |e, op| unary(e, op, functions::log),
    ops::Log1p => |e, op| unary(e, op, functions::log1p),
    ops::Sqrt => |e, op| unary(e, op, functions::sqrt),
    ops::Rsqrt => |e, op| unary(e, op, functions::rsqrt),
    ops::Sin => |e, op| unary(e, op, functions::sin),
    ops::Cos => |e, op| unary(e, op, functions::cos),
    ops::Tan => |e, op| unary(e, op, functions::tan),
    ops::Tanh => |e, op| unary(e, op, functions::tanh),
    ops::Bitcast => bitcast,
};

const NO_NANS: u64 = 2;
const NO_INFINITIES: u64 = 4;

fn parts(number: Term<'_>) -> Complex<'_> {
    Complex { re: number.apply(ops::Re::NAME, &[]), im: number.apply(ops::Im::NAME, &[]) }
}

/// The parts, with at least 32 bits. The formulas need that range.
fn wide_parts(number: Term<'_>) -> Complex<'_> {
    parts(number).map(Term::widened)
}

fn format_of(number: Term<'_>) -> Option<FloatFormat> {
    number.ty.complex_part()?.float_format()
}

fn create(z: Complex<'_>, format: FloatFormat) -> Option<Values> {
    let Complex { re, im } = z.map(|part| part.to_format(format));
    let ty = Type::complex(re.ty);
    one(re.emit(&|location| ops::Create::build(re.value, im.value).complex(ty).at(location)).value)
}

/// The fast-math flags of a product that also hold for the products of parts. Those may be infinite where their
/// difference is only a NaN.
fn flags_of_products(flags: Attr) -> Attr {
    match *flags.kind() {
        AttrKind::Enum { def, value } if value & NO_NANS == 0 => Attr::enumeration(def, value & !NO_INFINITIES),
        _ => flags,
    }
}

/// Sums and products follow their definitions, and keep their fast-math flags.
fn exact_binary(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let name = op.name(e);
    let flags = op.property(e, "fastmath");
    let formula = e.formula();
    let [lhs, rhs] = formula.operands(op)?;
    let z = parts(lhs);
    let w = parts(rhs);
    formula.set_fast_math(if name == ops::Mul::NAME { flags.map(flags_of_products) } else { flags });
    let result = match name {
        name if name == ops::Add::NAME => Complex { re: z.re + w.re, im: z.im + w.im },
        name if name == ops::Sub::NAME => Complex { re: z.re - w.re, im: z.im - w.im },
        _ => z.times(w),
    };
    create(result, format_of(lhs)?)
}

fn negate(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let keeps_real_part = op.is::<ops::Conj>(e);
    let formula = e.formula();
    let [input] = formula.operands(op)?;
    let z = parts(input);
    create(Complex { re: if keeps_real_part { z.re } else { -z.re }, im: -z.im }, format_of(input)?)
}

fn compare(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let name: OpName = op.name(e);
    let formula = e.formula();
    let [z, w] = formula.operands(op)?.map(parts);
    let holds = if name == ops::Equal::NAME { z.re.eq(w.re) & z.im.eq(w.im) } else { z.re.ne(w.re) | z.im.ne(w.im) };
    one(holds.value)
}

fn divide(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let flags = op.property(e, "fastmath").and_then(Attr::as_enum).unwrap_or(0);
    if e.settings.divides_plainly {
        binary(e, op, |z, w| z.over_plainly(w))
    } else if flags & NO_NANS != 0 && flags & NO_INFINITIES != 0 {
        binary(e, op, |z, w| z.over_finite(w))
    } else {
        binary(e, op, |z, w| z.over(w))
    }
}

/// The formulas take no fast-math flags: on the way they make infinities and NaNs, and test for them.
fn unary(e: &mut Emitter<'_, '_>, op: Op, compute: for<'f> fn(Complex<'f>) -> Complex<'f>) -> Option<Values> {
    let formula = e.formula();
    let [input] = formula.operands(op)?;
    create(compute(wide_parts(input)), format_of(input)?)
}

fn binary(
    e: &mut Emitter<'_, '_>,
    op: Op,
    compute: for<'f> fn(Complex<'f>, Complex<'f>) -> Complex<'f>,
) -> Option<Values> {
    let formula = e.formula();
    let [lhs, rhs] = formula.operands(op)?;
    create(compute(wide_parts(lhs), wide_parts(rhs)), format_of(lhs)?)
}

fn real(e: &mut Emitter<'_, '_>, op: Op, compute: for<'f> fn(Complex<'f>) -> Term<'f>) -> Option<Values> {
    let formula = e.formula();
    let [input] = formula.operands(op)?;
    one(compute(wide_parts(input)).to_format(format_of(input)?).value)
}

/// `powi(z, n)` becomes `pow(z, n + 0i)`.
fn integer_power(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let formula = e.formula();
    let [base, exponent] = formula.operands(op)?;
    let z = wide_parts(base);
    let w = Complex { re: exponent.cast(CastOp::SIToFP, z.re.ty), im: z.re.like(0.0) };
    create(functions::power(z, w), format_of(base)?)
}

/// A complex number has the bits of its real part, with those of its imaginary part above them.
fn bitcast(e: &mut Emitter<'_, '_>, op: ops::Bitcast) -> Option<Values> {
    let ty = op.result(e).ty(e);
    let formula = e.formula();
    let [input] = formula.operands(*op)?;
    if input.ty == ty {
        return one(input.value);
    }
    let bits = match format_of(input) {
        Some(format) => {
            let whole = Type::integer(2 * format.width());
            let z = parts(input).map(|part| part.bits().cast(CastOp::ExtUI, whole));
            z.re | z.im << i128::from(format.width())
        }
        None if input.ty.is_float() => input.bits(),
        None if input.ty.is_signless_integer() => input,
        None => return None,
    };
    match ty.complex_part() {
        Some(part) => {
            let format = part.float_format()?;
            let halves = Complex { re: bits, im: bits >> i128::from(format.width()) };
            let narrow = Type::integer(format.width());
            create(halves.map(|half| half.cast(CastOp::TruncI, narrow).cast(CastOp::Bitcast, part)), format)
        }
        None if ty.is_float() => one(bits.cast(CastOp::Bitcast, ty).value),
        None if ty.is_signless_integer() => one(bits.value),
        None => None,
    }
}
