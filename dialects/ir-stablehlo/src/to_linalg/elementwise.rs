//! The ops that work element by element, on scalars. StableHLO defines all that `arith` leaves open.

use ir_core::{ApInt, Attr, Type};

use super::Node;
use super::convert::{bits_of, convert, is_signed, reduce_precision, resize_float, widen, width_of};
use crate::emit::{Term, Terms};
use crate::stablehlo::attrs::case_name;

/// The ops that are one op on a float, and on a complex number if that is given.
const FUNCTIONS: &[(&str, &str, &str)] = &[
    ("add", "arith.addf", "complex.add"),
    ("subtract", "arith.subf", "complex.sub"),
    ("multiply", "arith.mulf", "complex.mul"),
    ("divide", "arith.divf", "complex.div"),
    ("remainder", "arith.remf", ""),
    ("negate", "arith.negf", "complex.neg"),
    ("maximum", "arith.maximumf", ""),
    ("minimum", "arith.minimumf", ""),
    ("abs", "math.absf", ""),
    ("power", "math.powf", ""),
    ("atan2", "math.atan2", "complex.atan2"),
    ("ceil", "math.ceil", ""),
    ("floor", "math.floor", ""),
    ("round_nearest_afz", "math.round", ""),
    ("round_nearest_even", "math.roundeven", ""),
    ("sqrt", "math.sqrt", "complex.sqrt"),
    ("cbrt", "math.cbrt", ""),
    ("exponential", "math.exp", "complex.exp"),
    ("exponential_minus_one", "math.expm1", "complex.expm1"),
    ("log", "math.log", "complex.log"),
    ("log_plus_one", "math.log1p", "complex.log1p"),
    ("sine", "math.sin", "complex.sin"),
    ("cosine", "math.cos", "complex.cos"),
    ("tan", "math.tan", "complex.tan"),
    ("tanh", "math.tanh", "complex.tanh"),
];

const OTHERS: &[&str] = &[
    "and",
    "clamp",
    "compare",
    "complex",
    "convert",
    "count_leading_zeros",
    "imag",
    "is_finite",
    "logistic",
    "not",
    "or",
    "popcnt",
    "real",
    "reduce_precision",
    "rsqrt",
    "select",
    "shift_left",
    "shift_right_arithmetic",
    "shift_right_logical",
    "sign",
    "xor",
];

pub(super) fn is_elementwise(name: &str) -> bool {
    OTHERS.contains(&name) || FUNCTIONS.iter().any(|row| row.0 == name)
}

pub(super) fn element<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let operands: Terms<'b> = (0..node.operands.len()).map(|operand| node.at(operand, index)).collect();
    let element = node.element(0);
    match (node.name, &operands[..]) {
        ("convert", &[value]) => convert(value, element, node.result_element()),
        ("select", &[pred, on_true, on_false]) => pred.select(on_true, on_false),
        ("clamp", &[min, value, max]) => apply("minimum", element, &[apply("maximum", element, &[value, min]), max]),
        ("complex", &[real, imaginary]) => real.with_imaginary(imaginary),
        ("real", &[value]) => value.real(),
        ("imag", &[value]) => value.imaginary(),
        ("is_finite", &[value]) => widen(value).abs().lt(f64::INFINITY),
        ("reduce_precision", &[value]) => reduce_precision(node, value),
        ("compare", &[lhs, rhs]) => {
            let order = node.optional("compare_type").map_or("NOTYPE", case_name);
            let is_signed = order == "SIGNED" || order != "UNSIGNED" && is_signed(element);
            compare(case_name(node.property("comparison_direction")), order == "TOTALORDER", is_signed, lhs, rhs)
        }
        (name, _) => apply(name, element, &operands),
    }
}

/// The op `name` on scalars that stand for the type `element`.
pub(super) fn apply<'b>(name: &str, element: Type, operands: &[Term<'b>]) -> Term<'b> {
    let first = operands[0];
    let last = operands[operands.len() - 1];
    if element.is_integer() {
        return integer(name, is_signed(element), first, last);
    }
    if first.is_complex() {
        return complex(name, operands);
    }
    let wide: Terms<'b> = operands.iter().copied().map(widen).collect();
    let result = match FUNCTIONS.iter().find(|row| row.0 == name) {
        Some(row) => first.builder.op(row.1, &wide, wide[0].ty),
        None if name == "sign" => {
            (wide[0].eq(0.0) | wide[0].is_nan()).select(wide[0], wide[0].same(1.0).binary("math.copysign", wide[0]))
        }
        None => composed(name, wide[0]),
    };
    resize_float(result, element)
}

/// What is the same formula for floats and complex numbers.
fn composed<'b>(name: &str, value: Term<'b>) -> Term<'b> {
    match name {
        "rsqrt" => value.same(1.0) / value.sqrt(),
        _ => value.same(1.0) / ((-value).exp() + 1.0),
    }
}

fn complex<'b>(name: &str, operands: &[Term<'b>]) -> Term<'b> {
    let ty = operands[0].ty;
    match (name, operands) {
        ("maximum", &[lhs, rhs]) => return compare("GE", false, true, lhs, rhs).select(lhs, rhs),
        ("minimum", &[lhs, rhs]) => return compare("LE", false, true, lhs, rhs).select(lhs, rhs),
        ("multiply", &[lhs, rhs]) => return product(lhs, rhs),
        ("add", &[lhs, rhs]) => return lhs + rhs,
        ("subtract", &[lhs, rhs]) => return lhs - rhs,
        ("negate", &[value]) => return -value,
        _ => {}
    }
    // The formulas lose a few digits, which twice the precision makes up for.
    let wide: Terms<'b> = operands.iter().map(|&operand| resize_float(operand, Type::complex(Type::F64))).collect();
    let first = wide[0];
    let last = wide[wide.len() - 1];
    let is_zero = |value: Term<'b>| value.real().eq(0.0) & value.imaginary().eq(0.0);
    let result = match name {
        "abs" => return resize_float(first.abs(), ty.complex_part().unwrap_or(ty)),
        "sign" => {
            let size = first.abs();
            is_zero(first).select(first, (first.real() / size).with_imaginary(first.imaginary() / size))
        }
        "power" => {
            let general = (is_zero(first) & last.real().gt(0.0)).select(0.0, product(last, first.ln()).exp());
            is_zero(last).select(1.0, general)
        }
        "cbrt" => is_zero(first).select(first, (first.ln() / 3.0).exp()),
        "remainder" => {
            let quotient = first / last;
            first
                - product(
                    quotient.real().unary("math.trunc").with_imaginary(quotient.imaginary().unary("math.trunc")),
                    last,
                )
        }
        _ => match FUNCTIONS.iter().find(|row| row.0 == name) {
            Some(row) => first.builder.op(row.2, &wide, first.ty),
            None => composed(name, first),
        },
    };
    resize_float(result, ty)
}

/// The plain product of two floats or complex numbers, as XLA has it.
pub(super) fn product<'b>(lhs: Term<'b>, rhs: Term<'b>) -> Term<'b> {
    if !lhs.is_complex() {
        return lhs * rhs;
    }
    let [a, b, c, d] = [lhs.real(), lhs.imaginary(), rhs.real(), rhs.imaginary()];
    (a * c - b * d).with_imaginary(a * d + b * c)
}

/// An op of one operand gets it twice.
fn integer<'b>(name: &str, is_signed: bool, x: Term<'b>, y: Term<'b>) -> Term<'b> {
    let width = width_of(x.ty);
    let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
    // The width itself may not fit the type, but one less does.
    let last_bit = || x.same(i64::from(width) - 1);
    let shifted = |name| {
        y.compare("LE", last_bit(), false).select(x.binary(name, y.binary("arith.minui", last_bit())), x.same(0))
    };
    match name {
        "add" if width == 1 => x | y,
        "add" => x + y,
        "subtract" => x - y,
        "multiply" => x * y,
        "negate" => -x,
        "and" => x & y,
        "or" => x | y,
        "xor" => x ^ y,
        "not" => !x,
        "maximum" => x.binary(by_sign("arith.maxsi", "arith.maxui"), y),
        "minimum" => x.binary(by_sign("arith.minsi", "arith.minui"), y),
        "abs" => x.max(-x),
        "sign" => x.min(1).max(-1),
        "popcnt" => x.unary("math.ctpop"),
        "count_leading_zeros" => x.unary("math.ctlz"),
        "shift_left" => shifted("arith.shli"),
        "shift_right_logical" => shifted("arith.shrui"),
        "shift_right_arithmetic" => x.binary("arith.shrsi", y.binary("arith.minui", last_bit())),
        "power" => power(is_signed, x, y),
        _ => {
            // By zero, the quotient has all bits set and the remainder is `x`. One that overflows divides by 1.
            let mut is_undefined = y.eq(0);
            if is_signed {
                let least = x.builder.constant(Attr::integer(x.ty, ApInt::signed_min(width)));
                is_undefined = is_undefined | x.eq(least) & y.eq(-1);
            }
            let divisor = is_undefined.select(1, y);
            match name {
                "divide" => y.eq(0).select(-1, x.binary(by_sign("arith.divsi", "arith.divui"), divisor)),
                _ => y.eq(0).select(x, x.binary(by_sign("arith.remsi", "arith.remui"), divisor)),
            }
        }
    }
}

/// By squaring. A negative exponent gives 0, unless the base is 1 or -1.
fn power<'b>(is_signed: bool, base: Term<'b>, exponent: Term<'b>) -> Term<'b> {
    let b = base.builder;
    let result = b.fold(&[width_of(base.ty).into()], &[base.same(1), base, exponent], &mut |_, carried| {
        let [result, square, rest] = [carried[0], carried[1], carried[2]];
        Terms::from_slice(&[
            (rest & 1).eq(0).select(result, result * square),
            square * square,
            rest.binary("arith.shrui", 1),
        ])
    })[0];
    if is_signed { (exponent.lt(0) & base.ne(1) & base.ne(-1)).select(0, result) } else { result }
}

pub(super) fn compare<'b>(direction: &str, is_total: bool, is_signed: bool, lhs: Term<'b>, rhs: Term<'b>) -> Term<'b> {
    if lhs.is_complex() {
        let [real, imaginary] = [Term::real, Term::imaginary].map(|part| part(lhs).compare(direction, part(rhs), true));
        return lhs.real().eq(rhs.real()).select(imaginary, real);
    }
    if is_total && lhs.ty.is_float() {
        return total_rank(lhs).compare(direction, total_rank(rhs), true);
    }
    widen(lhs).compare(direction, widen(rhs), is_signed)
}

/// A signed integer whose order is the total order of floats.
fn total_rank(value: Term<'_>) -> Term<'_> {
    let bits = bits_of(value);
    let magnitude = value.builder.constant(Attr::integer(bits.ty, ApInt::signed_max(width_of(bits.ty))));
    bits.lt(0).select(bits ^ magnitude, bits)
}
