//! The syntax of `alloca`, `switch`, `indirectbr` and `landingpad`.

use ir_core::{ApInt, Attr, Ir, Next, OpParser, OpPrinter, OpState, ParseResult, Type, Values};

use super::{parse_edge, parse_flag, print_edge, print_flag, segments};
use crate::attrs::parameters::integers;
use crate::ops::{Alloca, IndirectBr, LandingPad, Switch};
use crate::types::as_array;

/// alloca = "inalloca"? value "x" type dictionary? ":" "(" type ")" "->" type
pub(crate) fn parse_alloca(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_flag(p, state, "inalloca", "inalloca");
    let count = p.operand()?;
    p.expect("x")?;
    state.set("elem_type", p.ty()?);
    p.attr_dict(state)?;
    if state.get("alignment").and_then(Attr::as_i64) == Some(0) {
        let index = state.name.def().properties().iter().position(|property| property.name() == "alignment");
        state.set_property_at(index.expect("an alloca may have an alignment"), None);
    }
    p.expect(":")?;
    let position = p.position();
    let (&[count_type], &[result]) = p.function_type()? else {
        return Err(p.error(position, "an `alloca` takes one count, and gives one pointer"));
    };
    state.add_operands(&[p.resolve(count, count_type)?]);
    state.result_types.push(result);
    Ok(())
}

pub(crate) fn print_alloca(p: &mut OpPrinter<'_>, ir: &Ir, alloca: Alloca) {
    print_flag(p, "inalloca", alloca.inalloca(ir));
    p.text(" ").value(alloca.count(ir)).text(" x ").attr(alloca.elem_type(ir));
    let has_alignment = alloca.alignment(ir).and_then(Attr::as_i64) != Some(0);
    let spelled = ["elem_type", "inalloca", "alignment"];
    p.attr_dict(*alloca, &spelled[..if has_alignment { 2 } else { 3 }]);
    p.text(" : ").function_type(&alloca.operand_types(ir), &alloca.result_types(ir));
}

/// Reads an edge into `state`, `arguments` and `sizes`.
fn parse_listed_edge(
    p: &mut OpParser<'_>,
    state: &mut OpState,
    arguments: &mut Values,
    sizes: &mut Vec<i64>,
) -> ParseResult<()> {
    let (target, passed) = parse_edge(p)?;
    state.successors.push(target);
    sizes.push(passed.len() as i64);
    arguments.extend(passed);
    Ok(())
}

/// switch = value ":" type "," edge "[" (integer ":" edge ("," integer ":" edge)*)? "]" dictionary?
pub(crate) fn parse_switch(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let flag = p.operand()?;
    let ty = p.colon_type()?;
    if !ty.is_signless_integer() {
        return Err(p.error(position, format!("a switch needs a signless integer, not `{ty}`")));
    }
    state.add_operands(&[p.resolve(flag, ty)?]);
    p.expect(",")?;
    let (default, default_arguments) = parse_edge(p)?;
    state.successors.push(default);
    state.add_operands(&default_arguments);
    let mut arguments = Values::new();
    let mut sizes = Vec::new();
    let values = p.list("[", "]", |p| {
        let value = parse_case_value(p, ty)?;
        p.expect(":")?;
        parse_listed_edge(p, state, &mut arguments, &mut sizes)?;
        Ok(value)
    })?;
    state.add_operands(&arguments);
    state.set("case_operand_segments", Attr::int_array(Type::I32, &sizes));
    if !values.is_empty()
        && let Some(values) = Attr::dense_from_numbers(Type::vector(&[values.len() as i64], ty), values)
    {
        state.set("case_values", values);
    }
    p.attr_dict(state)
}

fn parse_case_value(p: &mut OpParser<'_>, ty: Type) -> ParseResult<ApInt> {
    let is_integer = p.next() == Next::Integer || p.at("-");
    let value = if is_integer { p.attr_of_type(ty)?.as_int() } else { None };
    value.cloned().ok_or_else(|| p.expected("the integer value of a case"))
}

pub(crate) fn print_switch(p: &mut OpPrinter<'_>, ir: &Ir, switch: Switch) {
    p.text(" ").typed_values(&[switch.flag(ir)]).text(", ");
    print_edge(p, switch.default_target(ir), switch.default_arguments(ir));
    p.text(" [").newline();
    let targets = switch.case_targets(ir);
    let arguments = segments(switch.case_arguments(ir), integers(switch.case_operand_segments(ir)));
    for (index, ((value, &target), arguments)) in switch.values(ir).zip(targets).zip(arguments).enumerate() {
        let mut digits = String::new();
        value.write_decimal(true, &mut digits);
        print_edge(p.text("  ").text(&digits).text(": "), target, arguments);
        p.text(if index + 1 < targets.len() { "," } else { "" }).newline();
    }
    p.text("]").attr_dict(*switch, &["case_values", "case_operand_segments"]);
}

/// indirectbr = value ":" type "," "[" (edge ("," edge)*)? "]" dictionary?
pub(crate) fn parse_indirect_branch(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let address = p.operand()?;
    let ty = p.colon_type()?;
    state.add_operands(&[p.resolve(address, ty)?]);
    p.expect(",")?;
    let mut arguments = Values::new();
    let mut sizes = Vec::new();
    p.list("[", "]", |p| parse_listed_edge(p, state, &mut arguments, &mut sizes))?;
    state.add_operands(&arguments);
    state.set("indbr_operand_segments", Attr::int_array(Type::I32, &sizes));
    p.attr_dict(state)
}

pub(crate) fn print_indirect_branch(p: &mut OpPrinter<'_>, ir: &Ir, branch: IndirectBr) {
    p.text(" ").typed_values(&[branch.address(ir)]).text(", [");
    let targets = branch.targets(ir);
    let arguments = segments(branch.arguments(ir), integers(branch.indbr_operand_segments(ir)));
    for (index, (&target, arguments)) in targets.iter().zip(arguments).enumerate() {
        print_edge(p.text(if index > 0 { "," } else { "" }).newline(), target, arguments);
    }
    if !targets.is_empty() {
        p.newline();
    }
    p.text("]").attr_dict(*branch, &["indbr_operand_segments"]);
}

/// landingpad = "cleanup"? ("(" ("catch" | "filter") value ":" type ")")* dictionary? ":" type
pub(crate) fn parse_landing_pad(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_flag(p, state, "cleanup", "cleanup");
    let mut clauses = Values::new();
    while p.eat("(") {
        if !p.eat("catch") && !p.eat("filter") {
            return Err(p.expected("`catch` or `filter`"));
        }
        let clause = p.operand()?;
        let ty = p.colon_type()?;
        clauses.push(p.resolve(clause, ty)?);
        p.expect(")")?;
    }
    state.add_operands(&clauses);
    p.attr_dict(state)?;
    state.result_types.push(p.colon_type()?);
    Ok(())
}

pub(crate) fn print_landing_pad(p: &mut OpPrinter<'_>, ir: &Ir, pad: LandingPad) {
    print_flag(p, "cleanup", pad.cleanup(ir));
    p.text(" ");
    for &clause in pad.clauses(ir) {
        p.text(if as_array(clause.ty(ir)).is_some() { "(filter " } else { "(catch " });
        p.typed_values(&[clause]).text(") ");
    }
    p.attr_dict(*pad, &["cleanup"]).text(": ").ty(pad.res(ir).ty(ir));
}
