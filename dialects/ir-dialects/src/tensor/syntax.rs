//! The custom syntax of `tensor` ops.

use ir_core::{Ir, OpParser, OpPrinter, OpState, ParseResult};

use super::ops::FromElements;

/// elements = values attr-dict ":" type
///
/// A format would list a type for each element that the type claims, however many that is.
pub(super) fn parse_elements(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let elements = p.operands()?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.add_operands(&p.resolve_each(&elements, ty.element_or_self())?);
    state.result_types.push(ty);
    Ok(())
}

pub(super) fn print_elements(p: &mut OpPrinter<'_>, ir: &Ir, op: FromElements) {
    p.text(" ").values(op.elements(ir)).attr_dict(*op, &[]).text(" : ").ty(op.result_type(ir, 0));
}
