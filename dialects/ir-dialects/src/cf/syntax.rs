//! The custom syntax of `cf` ops.

use ir_core::{ApInt, Ir, Next, OpParser, OpPrinter, OpState, ParseResult, Type, Values};

use super::ops::Switch;
use super::switch::Edge;

/// switch = value ":" type "," "[" "default" ":" edge ("," integer ":" edge)* "]" dictionary?
pub(super) fn parse_switch(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let flag = p.operand()?;
    let ty = p.colon_type()?;
    let Some(width) = ty.width().filter(|_| ty.is_integer()) else {
        return Err(p.error(position, format!("a switch needs an integer, but `{ty}` is not an integer type")));
    };
    let flag = p.resolve(flag, ty)?;
    [",", "[", "default"].into_iter().try_for_each(|token| p.expect(token))?;
    let default = parse_edge(p)?;
    let mut cases = Vec::new();
    while p.eat(",") {
        cases.push((parse_case_value(p, width)?, parse_edge(p)?));
    }
    p.expect("]")?;
    *state = Switch::describe(state.location, flag, ty, &default, &cases);
    p.attr_dict(state)
}

/// Takes the signed and the unsigned spelling of a value, whatever the signedness of the flag.
fn parse_case_value(p: &mut OpParser<'_>, width: u32) -> ParseResult<ApInt> {
    let is_integer = p.next() == Next::Integer || p.at("-") || p.at("true") || p.at("false");
    let value = if is_integer { p.attr_of_type(Type::integer(width))?.as_int() } else { None };
    value.map(|value| value.zext(width)).ok_or_else(|| p.expected("the integer value of a case"))
}

/// edge = ":" block ("(" (values ":" types)? ")")?
fn parse_edge(p: &mut OpParser<'_>) -> ParseResult<Edge> {
    p.expect(":")?;
    let target = p.successor()?;
    if !p.eat("(") {
        return Ok(Edge { target, arguments: Values::new() });
    }
    let arguments = p.typed_operands()?;
    p.expect(")").map(|()| Edge { target, arguments })
}

fn print_edge(p: &mut OpPrinter<'_>, edge: &Edge) {
    p.text(": ").successor(edge.target);
    if !edge.arguments.is_empty() {
        p.text("(").typed_values(&edge.arguments).text(")");
    }
}

pub(super) fn print_switch(p: &mut OpPrinter<'_>, ir: &Ir, switch: Switch) {
    p.text(" ").typed_values(&[switch.flag(ir)]).text(", [").newline().text("  default");
    print_edge(p, &switch.default_edge(ir));
    let cases = switch.cases(ir);
    for (value, edge) in &cases {
        // `mlir-opt` prints values as unsigned, but reads them as `i64`, so large ones need their sign.
        let mut text = String::new();
        value.write_decimal(value.to_u64().is_none_or(|unsigned| i64::try_from(unsigned).is_err()), &mut text);
        print_edge(p.text(",").newline().text("  ").text(&text), edge);
    }
    if !cases.is_empty() {
        p.newline();
    }
    p.text("]").attr_dict(*switch, &["case_values", "case_operand_segments"]);
}
