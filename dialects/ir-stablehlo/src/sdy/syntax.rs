//! The two ops that have a region.

use ir_core::{Attr, Ir, Op, OpParser, OpPrinter, OpState, Operand, ParseResult, RegionStyle};

use super::attrs::{MANUAL_AXES_ATTR, SHARDING, SHARDING_PER_VALUE, SQUARES, parse_list, parts};
use super::ops::{ManualComputation, NamedComputation};
use crate::shared::fields::{eat_key, expect_key};
use crate::stablehlo::syntax::{parse_signature, print_signature};

const SHARDINGS: [&str; 2] = ["in_shardings", "out_shardings"];

/// shardings = ("in_shardings" "=" list)? ("out_shardings" "=" list)?
fn parse_shardings(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    for name in SHARDINGS {
        if eat_key(p, name)? {
            op.set(name, SHARDING_PER_VALUE.attr(&parse_list(p, SQUARES, &SHARDING)?));
        }
    }
    Ok(())
}

fn print_shardings(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    p.text("(").values(op.operands(ir)).text(")");
    for name in SHARDINGS {
        if let Some(shardings) = op.property(ir, name) {
            p.text(" ").text(name).text("=[").list(parts(shardings), |p, &item: &Attr| p.attr_stripped(item)).text("]");
        }
    }
}

/// body = "(" argument % "," ")" region dictionary? ":" function-type
fn parse_body(p: &mut OpParser<'_>, op: &mut OpState, operands: &[Operand]) -> ParseResult<()> {
    let arguments = p.list("(", ")", OpParser::argument)?;
    op.regions.push(p.region(&arguments)?);
    p.attr_dict(op)?;
    parse_signature(p, op, operands)
}

fn print_body(p: &mut OpPrinter<'_>, ir: &Ir, op: Op, also_spelled: &str) {
    let body = op.region(ir, 0);
    p.text(" (").list(body.arguments(ir), |p, &argument| p.argument(argument, &[])).text(") ");
    p.region(body, RegionStyle::BODY).attr_dict(op, &[SHARDINGS[0], SHARDINGS[1], also_spelled]);
    print_signature(p, ir, op);
}

/// manual = "(" operands ")" shardings "manual_axes" "=" names body
pub(super) fn parse_manual(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    let operands = p.list("(", ")", OpParser::operand)?;
    parse_shardings(p, op)?;
    expect_key(p, "manual_axes")?;
    op.set("manual_axes", p.attr_in(MANUAL_AXES_ATTR.syntax())?);
    parse_body(p, op, &operands)
}

pub(super) fn print_manual(p: &mut OpPrinter<'_>, ir: &Ir, op: ManualComputation) {
    print_shardings(p, ir, *op);
    p.text(" manual_axes=").attr_stripped(op.manual_axes(ir));
    print_body(p, ir, *op, "manual_axes");
}

/// named = "<" string ">" "(" operands ")" shardings body
pub(super) fn parse_named(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    p.expect("<")?;
    op.set("name", p.string()?);
    p.expect(">")?;
    let operands = p.list("(", ")", OpParser::operand)?;
    parse_shardings(p, op)?;
    parse_body(p, op, &operands)
}

pub(super) fn print_named(p: &mut OpPrinter<'_>, ir: &Ir, op: NamedComputation) {
    p.text("<").attr_without_type(op.name(ir)).text(">");
    print_shardings(p, ir, *op);
    print_body(p, ir, *op, "name");
}
