//! `scan`.

use ir_core::{Attr, Ir, OpParser, OpPrinter, OpState, ParseResult, RegionStyle, SetName, Type};

use super::ops::Scan;
use crate::shared::constants::i64_attr;
use crate::shared::dims::number;
use crate::shared::fields::expect_key;
use crate::stablehlo::syntax::{parse_signature, print_signature};

/// scan = "(" operands ")" "inits" "(" operands ")" "dimension" "=" integer ("attributes" dictionary)? region
///        ":" function-type
pub(super) fn parse_scan(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    let inputs = p.list("(", ")", OpParser::operand)?;
    p.expect("inits")?;
    let inits = p.list("(", ")", OpParser::operand)?;
    expect_key(p, "dimension")?;
    op.set("dimension", i64_attr(p.integer()?));
    p.attr_dict_with_keyword(op)?;
    op.regions.push(p.region(&[])?);
    let position = p.position();
    parse_signature(p, op, &[&inputs[..], &inits].concat())?;
    let Some(outputs) = op.result_types.len().checked_sub(inits.len()) else {
        return Err(p.error(position, "this must have a result for each initial value"));
    };
    for (name, first) in [("operandSegmentSizes", inputs.len()), ("resultSegmentSizes", outputs)] {
        op.set(name, Attr::int_array(Type::I32, &[first as i64, inits.len() as i64]));
    }
    Ok(())
}

pub(super) fn print_scan(p: &mut OpPrinter<'_>, ir: &Ir, scan: Scan) {
    p.text("(").values(scan.inputs(ir)).text(") inits (").values(scan.inits(ir));
    p.text(") dimension=").int(number(scan.dimension(ir))).text(" ");
    p.attr_dict_with_keyword(*scan, &["dimension"]).text(" ").region(scan.body(ir), RegionStyle::FULL);
    print_signature(p, ir, *scan);
}

pub(super) fn name_scan_arguments(ir: &Ir, scan: Scan, set: SetName<'_>) {
    for (index, &argument) in scan.body(ir).arguments(ir).iter().enumerate() {
        set(argument, if index < scan.inputs(ir).len() { "input" } else { "carry" });
    }
}
