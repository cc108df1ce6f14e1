//! The syntax of `bufferization` ops that no format can spell.

use ir_core::{Ir, OpParser, OpPrinter, OpState, ParseResult, Type, Types, Values};

use super::ops::{AllocTensor, Dealloc};

/// alloc-tensor = "(" values ")" ("copy" "(" value ")")? ("size_hint" "=" value)? attr-dict ":" type
pub(super) fn parse_alloc_tensor(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let sizes = parser.list("(", ")", OpParser::operand)?;
    let copy = if parser.eat("copy") { parser.list("(", ")", OpParser::operand)? } else { Default::default() };
    let hint = parser.eat("size_hint").then(|| parser.expect("=").and_then(|()| parser.operand())).transpose()?;
    parser.attr_dict(state)?;
    let ty = parser.colon_type()?;
    for (operands, ty) in [(&sizes[..], Type::INDEX), (&copy, ty), (hint.as_slice(), Type::INDEX)] {
        state.add_operands(&parser.resolve_each(operands, ty)?);
    }
    state.result_types.push(ty);
    Ok(())
}

pub(super) fn print_alloc_tensor(printer: &mut OpPrinter<'_>, ir: &Ir, alloc: AllocTensor) {
    printer.text("(").values(alloc.sizes(ir)).text(")");
    if let Some(copy) = alloc.copy(ir) {
        printer.text(" copy(").value(copy).text(")");
    }
    if let Some(hint) = alloc.size_hint(ir) {
        printer.text(" size_hint=").value(hint);
    }
    printer.attr_dict(*alloc, &[]).text(" : ").ty(alloc.result_type(ir, 0));
}

fn parse_buffers(parser: &mut OpParser<'_>) -> ParseResult<Values> {
    parser.expect("(")?;
    let buffers = parser.typed_operands()?;
    parser.expect(")").map(|()| buffers)
}

/// dealloc = ("(" typed-values ")" "if" "(" values ")")? ("retain" "(" typed-values ")")? attr-dict
pub(super) fn parse_dealloc(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let (mut memrefs, mut conditions) = Default::default();
    if parser.at("(") {
        memrefs = parse_buffers(parser)?;
        parser.expect("if")?;
        conditions = parser.list("(", ")", OpParser::operand)?;
    }
    let retained = if parser.eat("retain") { parse_buffers(parser)? } else { Values::new() };
    state.add_operands(&memrefs);
    state.add_operands(&parser.resolve_each(&conditions, Type::I1)?);
    state.add_operands(&retained);
    state.result_types = Types::from_elem(Type::I1, retained.len());
    parser.attr_dict(state)
}

pub(super) fn print_dealloc(printer: &mut OpPrinter<'_>, ir: &Ir, dealloc: Dealloc) {
    if !dealloc.memrefs(ir).is_empty() {
        printer.text(" (").typed_values(dealloc.memrefs(ir)).text(") if (").values(dealloc.conditions(ir)).text(")");
    }
    if !dealloc.retained(ir).is_empty() {
        printer.text(" retain (").typed_values(dealloc.retained(ir)).text(")");
    }
    printer.attr_dict(*dealloc, &[]);
}
