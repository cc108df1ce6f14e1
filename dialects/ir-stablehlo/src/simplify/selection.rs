//! Comparisons, and what picks by them.

use ir_core::{Attr, Ir, Rewriter, Type};

use crate::shared::constants::constant_splat;
use crate::shared::rewriting::{Rules, forward, rebuild, replace_by_splat, source};
use crate::shared::tensor::is_unsigned;
use crate::stablehlo::attrs::{COMPARISON_DIRECTION, case, case_name};
use crate::stablehlo::ops::{Compare, Maximum, Minimum, Not, Select};

pub(super) fn add(rules: &mut Rules) {
    rules.add(Compare::NAME, "compare-with-itself", compare_with_itself);
    rules.add(Compare::NAME, "constant-to-the-right", constant_to_the_right);
    rules.add(Select::NAME, "settled-select", settled_select);
    rules.add(Select::NAME, "select-of-not", select_of_not);
    rules.add(Select::NAME, "select-of-compare", select_of_compare);
}

/// Whether it compares integers in the order that their type has.
pub(crate) fn is_integer_order(ir: &Ir, compare: Compare) -> bool {
    let element = compare.lhs(ir).ty(ir).element_or_self();
    let own = if is_unsigned(element) || element == Type::I1 { "UNSIGNED" } else { "SIGNED" };
    element.is_integer() && compare.compare_type(ir).is_none_or(|order| ["NOTYPE", own].contains(&case_name(order)))
}

/// `compare(LE, x, x)` becomes `true`, and so on. Only for integers: NaN differs from itself.
fn compare_with_itself(rw: &mut Rewriter<'_>, compare: Compare) -> Option<()> {
    let lhs = compare.lhs(rw);
    if lhs != compare.rhs(rw) || !lhs.ty(rw).element()?.is_integer() {
        return None;
    }
    let holds = ["EQ", "GE", "LE"].contains(&case_name(compare.comparison_direction(rw)));
    replace_by_splat(rw, compare, Attr::bool(holds))
}

/// `compare(LT, c, x)` becomes `compare(GT, x, c)` for a constant `c`. That is a mirror, not a negation, so NaN
/// gives the same.
fn constant_to_the_right(rw: &mut Rewriter<'_>, compare: Compare) -> Option<()> {
    let lhs = compare.lhs(rw);
    let rhs = compare.rhs(rw);
    if lhs.constant(rw).is_none() || rhs.constant(rw).is_some() {
        return None;
    }
    let mirrored = match case_name(compare.comparison_direction(rw)) {
        "LT" => "GT",
        "GT" => "LT",
        "LE" => "GE",
        "GE" => "LE",
        symmetric => symmetric,
    };
    rw.modify(compare, |ir| {
        ir.set_operands(*compare, &[rhs, lhs]);
        ir.set_attribute(*compare, "comparison_direction", case(&COMPARISON_DIRECTION, mirrored));
    });
    Some(())
}

/// `select(true, a, b)` becomes `a`, `select(false, a, b)` becomes `b`, and `select(p, a, a)` becomes `a`.
pub(crate) fn settled_select(rw: &mut Rewriter<'_>, select: Select) -> Option<()> {
    let on_true = select.on_true(rw);
    let on_false = select.on_false(rw);
    let is_true = on_true == on_false || constant_splat(rw, select.pred(rw))?.as_bool()?;
    forward(rw, select, &[if is_true { on_true } else { on_false }])
}

/// `select(not(p), a, b)` becomes `select(p, b, a)`.
fn select_of_not(rw: &mut Rewriter<'_>, select: Select) -> Option<()> {
    let pred = source::<Not>(rw, select.pred(rw))?.operand(rw);
    if pred.ty(rw) != select.pred(rw).ty(rw) {
        return None;
    }
    rebuild(rw, select, Select::build(pred, select.on_false(rw), select.on_true(rw)).at(select.location(rw)))
}

/// `select(compare(LT, a, b), a, b)` becomes `minimum(a, b)`, and so on. Only for integers: those ops treat NaN and
/// the two zeros otherwise.
fn select_of_compare(rw: &mut Rewriter<'_>, select: Select) -> Option<()> {
    let compare = source::<Compare>(rw, select.pred(rw)).filter(|&compare| is_integer_order(rw, compare))?;
    let on_true = select.on_true(rw);
    let on_false = select.on_false(rw);
    let compared = [compare.lhs(rw), compare.rhs(rw)];
    let is_swapped = compared == [on_false, on_true];
    if !is_swapped && compared != [on_true, on_false] {
        return None;
    }
    let location = select.location(rw);
    let new = match (case_name(compare.comparison_direction(rw)), is_swapped) {
        ("EQ", _) => return forward(rw, select, &[on_false]),
        ("NE", _) => return forward(rw, select, &[on_true]),
        ("LT" | "LE", false) | ("GT" | "GE", true) => Minimum::build(on_true, on_false).at(location),
        _ => Maximum::build(on_true, on_false).at(location),
    };
    rebuild(rw, select, new)
}
