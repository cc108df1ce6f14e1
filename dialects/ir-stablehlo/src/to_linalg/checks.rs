//! The custom calls with which StableHLO's test programs check themselves. The first element that differs is
//! printed, and a `cf.assert` fails.

use ir_core::{ApInt, Attr, Ir, Op, Type};
use ir_dialects::vector;

use super::Node;
use super::convert::{bits_of, convert, is_signed, resize_float, resize_integer, width_of};
use crate::emit::{Emit, Term, Terms};

/// The most floats that may lie between two that are close, counting one of them.
const MOST_ULPS: i64 = 3;
/// How far apart two may be that are almost equal.
const TOLERANCE: f64 = 0.001;

pub(super) fn is_check(ir: &Ir, call: Op, target: &str) -> bool {
    matches!(target, "check.expect_eq" | "check.expect_close" | "check.expect_almost_eq")
        && call.results(ir).is_empty()
        && matches!(call.operand_types(ir)[..], [actual, expected] if actual == expected && actual.is_tensor())
}

pub(super) fn expect<'b>(node: &Node<'b>) -> Terms<'b> {
    let b = node.b();
    let target = node.property("call_target_name").as_str().unwrap_or_default();
    b.fold(node.shape(0), &[], &mut |index, _| {
        let [actual, expected] = [0, 1].map(|operand| node.at(operand, index));
        let agrees = agree(&target, actual, expected);
        b.choose(agrees, &[], &mut |holds| {
            if !holds {
                show_difference(node, index, actual, expected);
                let message = Attr::string(format!("`{target}` found an element that differs"));
                b.insert(b.state("cf.assert", &[agrees]).with("msg", message));
            }
            Terms::new()
        })
    })
}

fn agree<'b>(target: &str, actual: Term<'b>, expected: Term<'b>) -> Term<'b> {
    if actual.is_complex() {
        return agree(target, actual.real(), expected.real()) & agree(target, actual.imaginary(), expected.imaginary());
    }
    if !actual.ty.is_float() {
        return actual.eq(expected);
    }
    let [x, y] = [actual, expected].map(|value| resize_float(value, Type::F64));
    let are_same = x.eq(y) | x.is_nan() & y.is_nan();
    let are_finite = x.abs().lt(f64::INFINITY) & y.abs().lt(f64::INFINITY);
    match target {
        "check.expect_close" => {
            let [x, y] = [actual, expected].map(steps_from_zero);
            // The difference may not fit with its sign.
            are_same | are_finite & (x.max(y) - x.min(y)).compare("LE", MOST_ULPS, false)
        }
        "check.expect_almost_eq" => are_same | are_finite & (x - y).abs().le(TOLERANCE),
        _ => are_same,
    }
}

/// How many floats lie between zero and `value`, with its sign.
fn steps_from_zero(value: Term<'_>) -> Term<'_> {
    let bits = bits_of(value);
    let mask = value.builder.constant(Attr::integer(bits.ty, ApInt::signed_max(width_of(bits.ty))));
    let steps = resize_integer(bits & mask, false, Type::I64);
    bits.lt(0).select(-steps, steps)
}

fn show_difference<'b>(node: &Node<'b>, index: &[Term<'b>], actual: Term<'b>, expected: Term<'b>) {
    let b = node.b();
    print_text(b, "at [");
    for (dim, &position) in index.iter().enumerate() {
        if dim > 0 {
            print_text(b, ", ");
        }
        print_number(position);
    }
    for (text, value) in [("] is ", actual), (", but expected ", expected)] {
        print_text(b, text);
        print_element(value, node.element(0));
    }
    b.insert(b.state("vector.print", &[]));
}

fn print_element(value: Term<'_>, element: Type) {
    if let Some(part) = element.complex_part() {
        for (text, value) in [("(", value.real()), (", ", value.imaginary())] {
            print_text(value.builder, text);
            print_element(value, part);
        }
        print_text(value.builder, ")");
    } else if element.is_float() {
        print_number(convert(value, element, Type::F64));
    } else {
        // An `index` is printed without a sign.
        let wide = resize_integer(value, is_signed(element), Type::I64);
        print_number(if is_signed(element) { wide } else { wide.cast("arith.index_cast", Type::INDEX) });
    }
}

fn print_text(b: Emit<'_>, text: &str) {
    b.insert(b.state("vector.print", &[]).with("stringLiteral", Attr::string(text)));
}

fn print_number(value: Term<'_>) {
    let b = value.builder;
    let punctuation = vector::DIALECT.enums().iter().find(|def| def.name() == "vector.punctuation");
    let none = crate::stablehlo::attrs::case(punctuation.expect("`vector` has it"), "no_punctuation");
    b.insert(b.state("vector.print", &[value]).with("punctuation", none));
}
