//! `dot` and `dot_general`.

use ir_core::constraints::AttrSyntax;
use ir_core::{Attr, Ir, Op, OpParser, OpPrinter, OpState, ParseResult, Type};

use super::{parse_signature, print_signature};
use crate::shared::fields::{eat_key, expect_key};
use crate::stablehlo::attrs::{DOT_ALGORITHM, PRECISION, case_name};
use crate::stablehlo::dimension_numbers::DOT;
use crate::stablehlo::ops::DotGeneral;

/// dot = operand "," operand ("," dims)? ("," precision)? ("," algorithm)? dictionary? ":" function-type
pub(crate) fn parse(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    let is_general = op.name == DotGeneral::NAME;
    let lhs = p.operand()?;
    p.expect(",")?;
    let rhs = p.operand()?;
    if is_general {
        p.expect(",")?;
        op.set("dot_dimension_numbers", parse_dims(p)?);
    }
    let mut has_more = p.eat(",");
    if has_more && !(is_general && p.at("algorithm")) {
        expect_key(p, "precision")?;
        op.set("precision_config", Attr::array(&p.list("[", "]", |p| p.enum_attr(&PRECISION))?));
        has_more = is_general && p.eat(",");
    }
    if has_more {
        expect_key(p, "algorithm")?;
        op.set("algorithm", p.attr_in(AttrSyntax::Dialect(&DOT_ALGORITHM))?);
    }
    p.attr_dict(op)?;
    parse_signature(p, op, &[lhs, rhs])
}

/// dims = ("batching_dims" "=" pair ",")? "contracting_dims" "=" pair
fn parse_dims(p: &mut OpParser<'_>) -> ParseResult<Attr> {
    let mut batching = [Attr::i64_array(&[]); 2];
    if eat_key(p, "batching_dims")? {
        batching = parse_pair(p)?;
        p.expect(",")?;
    }
    expect_key(p, "contracting_dims")?;
    Ok(DOT.attr([batching, parse_pair(p)?].as_flattened()))
}

/// pair = list "x" list
fn parse_pair(p: &mut OpParser<'_>) -> ParseResult<[Attr; 2]> {
    let lhs = p.dense_array(Type::I64)?;
    p.expect("x")?;
    Ok([lhs, p.dense_array(Type::I64)?])
}

pub(crate) fn print(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    let general = op.cast::<DotGeneral>(ir);
    p.text(" ").values(op.operands(ir));
    if let Some(&[lhs_batching, rhs_batching, lhs_contracting, rhs_contracting]) =
        general.and_then(|dot| DOT.parameters_of(dot.dot_dimension_numbers(ir)))
    {
        if [lhs_batching, rhs_batching].iter().any(|dims| dims.as_int_array() != Some(&[])) {
            p.text(", batching_dims = ").attr_stripped(lhs_batching).text(" x ").attr_stripped(rhs_batching);
        }
        p.text(", contracting_dims = ").attr_stripped(lhs_contracting).text(" x ").attr_stripped(rhs_contracting);
    }
    if let Some(precisions) = op.property(ir, "precision_config").and_then(Attr::as_array) {
        p.text(", precision = [").list(precisions, |p, &precision| p.text(case_name(precision))).text("]");
    }
    if let Some(algorithm) = general.and_then(|dot| dot.algorithm(ir)) {
        p.text(", algorithm = ").attr_stripped(algorithm);
    }
    let spelled = ["precision_config", "dot_dimension_numbers", "algorithm"];
    p.attr_dict(op, if general.is_some() { &spelled } else { &spelled[..1] });
    print_signature(p, ir, op);
}
