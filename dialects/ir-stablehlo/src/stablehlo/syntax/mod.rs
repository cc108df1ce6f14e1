//! What a format cannot say.

pub(crate) mod constant;
pub(super) mod control;
pub(crate) mod convolution;
pub(super) mod dot;
pub(crate) mod reduce;
pub(super) mod types;
pub(super) mod words;

use ir_core::{Ir, Op, OpParser, OpPrinter, OpState, Operand, ParseResult};

/// `":" function-type`, which gives the types of `operands` and of the results.
pub(crate) fn parse_signature(p: &mut OpParser<'_>, op: &mut OpState, operands: &[Operand]) -> ParseResult<()> {
    p.expect(":")?;
    let position = p.position();
    let (inputs, results) = p.function_type()?;
    op.operands = p.resolve_all(position, operands, inputs)?;
    op.result_types.extend_from_slice(results);
    Ok(())
}

pub(crate) fn print_signature(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    p.text(" : ").function_type(&op.operand_types(ir), &op.result_types(ir));
}
