//! The syntax of the ops that compute indices.

use ir_core::{Attr, Ir, OpParser, OpPrinter, OpState, ParseResult, Type};

use super::{parse_inputs, print_inputs};
use crate::affine::ops::{Apply, Delinearize, Linearize, MapUser};
use crate::shared::lists::ints;
use crate::shared::mixed::{join_mixed, parse_mixed, print_mixed};

/// computation = map inputs dictionary?
pub(in crate::affine) fn parse_computation(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let attr = p.attr()?;
    let map =
        attr.as_affine_map().ok_or_else(|| p.error(position, format!("expected an affine map, found `{attr}`")))?;
    state.set("map", attr);
    // `affine.min` and `affine.max` take their inputs in either list.
    state.operands = parse_inputs(p, (state.name == Apply::NAME).then(|| (map.num_dims(), map.num_symbols())))?;
    state.result_types.push(Type::INDEX);
    p.attr_dict(state)
}

pub(in crate::affine) fn print_computation(p: &mut OpPrinter<'_>, ir: &Ir, op: MapUser) {
    let applied = op.applied(ir);
    print_inputs(p.text(" ").attr(applied.map.into()), &applied);
    p.attr_dict(*op, &["map"]);
}

/// basis = "(" list ")" dictionary? ":" types
fn parse_basis(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let (numbers, operands) = parse_mixed(p, "(", ")")?;
    state.set("static_basis", numbers);
    state.add_operands(&p.resolve_each(&operands, Type::INDEX)?);
    p.attr_dict(state)?;
    p.expect(":")?;
    if p.at_type() {
        state.result_types = p.types()?;
    }
    Ok(())
}

/// delinearize = value "into" basis
pub(in crate::affine) fn parse_delinearize(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let index = p.operand()?;
    state.add_operands(&[p.resolve(index, Type::INDEX)?]);
    p.expect("into")?;
    parse_basis(p, state)
}

pub(in crate::affine) fn print_delinearize(p: &mut OpPrinter<'_>, ir: &Ir, op: Delinearize) {
    let basis = join_mixed(ints(op.static_basis(ir)), op.dynamic_basis(ir));
    print_mixed(p.text(" ").value(op.index(ir)), " into (", ")", &basis);
    p.attr_dict(*op, &["static_basis"]).text(" : ").types_of(op.results(ir));
}

/// linearize = "disjoint"? "[" values? "]" "by" basis
pub(in crate::affine) fn parse_linearize(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    if p.eat("disjoint") {
        state.set("disjoint", Attr::UNIT);
    }
    let digits = p.list("[", "]", OpParser::operand)?;
    state.add_operands(&p.resolve_each(&digits, Type::INDEX)?);
    p.expect("by")?;
    parse_basis(p, state)
}

pub(in crate::affine) fn print_linearize(p: &mut OpPrinter<'_>, ir: &Ir, op: Linearize) {
    p.text(if op.is_disjoint(ir) { " disjoint [" } else { " [" }).values(op.digits(ir));
    print_mixed(p, "] by (", ")", &join_mixed(ints(op.static_basis(ir)), op.dynamic_basis(ir)));
    p.attr_dict(*op, &["static_basis", "disjoint"]).text(" : ").types_of(op.results(ir));
}
