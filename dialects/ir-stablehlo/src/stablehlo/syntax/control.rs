//! `while`, `composite`, `optimization_barrier` and `after_all`.

use ir_core::{Argument, Ir, Op, OpParser, OpPrinter, OpState, Operands, ParseResult, RegionStyle, Types};

use super::types::parse_one_or_all;
use super::{parse_signature, print_signature};
use crate::stablehlo::ops::{Composite, While};

/// while = "(" (name "=" operand) % "," ")" (":" types)? ("attributes" dictionary)? "cond" region "do" region
pub(crate) fn parse_while(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    let bindings = p.list("(", ")", |p| {
        let name = p.operand()?;
        p.expect("=")?;
        Ok((name, p.operand()?))
    })?;
    let position = p.position();
    if !bindings.is_empty() {
        p.expect(":")?;
        op.result_types = p.types()?;
    }
    let operands: Operands = bindings.iter().map(|binding| binding.1).collect();
    op.operands = p.resolve_all(position, &operands, &op.result_types)?;
    p.attr_dict_with_keyword(op)?;
    let arguments: Vec<Argument> =
        bindings.iter().zip(&op.result_types).map(|((name, _), &ty)| name.typed(ty)).collect();
    for keyword in ["cond", "do"] {
        p.expect(keyword)?;
        op.regions.push(p.region(&arguments)?);
    }
    Ok(())
}

/// The syntax has one list of types for the operands, the arguments and the results.
pub(crate) fn while_fits(ir: &Ir, op: While) -> bool {
    let types = op.operand_types(ir);
    op.result_types(ir) == types && op.regions(ir).iter().all(|region| ir.types_of(region.arguments(ir)) == types)
}

pub(crate) fn print_while(p: &mut OpPrinter<'_>, ir: &Ir, op: While) {
    let operands = op.operand(ir);
    let bindings = op.body(ir).arguments(ir).iter().zip(operands);
    p.text("(").list(bindings, |p, (&name, &operand)| p.value(name).text(" = ").value(operand)).text(")");
    if !operands.is_empty() {
        p.text(" : ").types_of(operands);
    }
    p.attr_dict_with_keyword(*op, &[]);
    p.newline().text("cond ").region(op.cond(ir), RegionStyle::BODY);
    p.text(" do ").region(op.body(ir), RegionStyle::BODY);
}

/// composite = string operands ("(" region % "," ")")? dictionary? ":" function-type
pub(crate) fn parse_composite(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    op.set("name", p.string()?);
    let operands = p.operands()?;
    if p.at("(") {
        op.regions = p.list("(", ")", |p| p.region(&[]))?;
    }
    p.attr_dict(op)?;
    parse_signature(p, op, &operands)
}

pub(crate) fn print_composite(p: &mut OpPrinter<'_>, ir: &Ir, op: Composite) {
    p.text(" ").attr_without_type(op.name(ir)).text(" ").values(op.inputs(ir));
    let regions = op.composite_regions(ir);
    if !regions.is_empty() {
        p.text(" (").list(regions, |p, &region| p.region(region, RegionStyle::GENERIC)).text(")");
    }
    p.attr_dict(*op, &["name"]);
    print_signature(p, ir, *op);
}

/// barrier = dictionary? (operands ":" types | "(" ")")
pub(crate) fn parse_barrier(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    p.attr_dict(op)?;
    if p.eat("(") {
        return p.expect(")");
    }
    op.operands = p.typed_operands()?;
    if op.operands.is_empty() {
        return Err(p.expected("operands, or `()`"));
    }
    op.result_types = op.operands.iter().map(|operand| operand.ty(p.ir())).collect::<Types>();
    Ok(())
}

pub(crate) fn print_barrier(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    p.attr_dict(op, &[]);
    match op.operands(ir) {
        [] => p.text("()"),
        operands => p.text(" ").typed_values(operands),
    };
}

/// after-all = operands? dictionary? ":" (type | function-type)
pub(crate) fn parse_after_all(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    let operands = p.operands()?;
    p.attr_dict(op)?;
    parse_one_or_all(p, op, &operands)
}
