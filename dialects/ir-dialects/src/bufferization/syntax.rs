//! The custom syntax of `bufferization` ops.

use ir_core::{Ir, OpParser, OpPrinter, OpState, ParseResult, Type, Types, Values};

use super::ops::{AllocTensor, Dealloc};

/// alloc-tensor = "(" values ")" ("copy" "(" value ")")? ("size_hint" "=" value)? attr-dict ":" type
pub(super) fn parse_alloc_tensor(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let sizes = p.list("(", ")", OpParser::operand)?;
    let copy = if p.eat("copy") { p.list("(", ")", OpParser::operand)? } else { Default::default() };
    let hint = p.eat("size_hint").then(|| p.expect("=").and_then(|()| p.operand())).transpose()?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    for (operands, ty) in [(&sizes[..], Type::INDEX), (&copy, ty), (hint.as_slice(), Type::INDEX)] {
        state.add_operands(&p.resolve_each(operands, ty)?);
    }
    state.result_types.push(ty);
    Ok(())
}

pub(super) fn print_alloc_tensor(p: &mut OpPrinter<'_>, ir: &Ir, alloc: AllocTensor) {
    p.text("(").values(alloc.sizes(ir)).text(")");
    if let Some(copy) = alloc.copy(ir) {
        p.text(" copy(").value(copy).text(")");
    }
    if let Some(hint) = alloc.size_hint(ir) {
        p.text(" size_hint=").value(hint);
    }
    p.attr_dict(*alloc, &[]).text(" : ").ty(alloc.result_type(ir, 0));
}

fn parse_buffers(p: &mut OpParser<'_>) -> ParseResult<Values> {
    p.expect("(")?;
    let buffers = p.typed_operands()?;
    p.expect(")").map(|()| buffers)
}

/// dealloc = ("(" typed-values ")" "if" "(" values ")")? ("retain" "(" typed-values ")")? attr-dict
pub(super) fn parse_dealloc(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let (mut memrefs, mut conditions) = Default::default();
    if p.at("(") {
        memrefs = parse_buffers(p)?;
        p.expect("if")?;
        conditions = p.list("(", ")", OpParser::operand)?;
    }
    let retained = if p.eat("retain") { parse_buffers(p)? } else { Values::new() };
    state.add_operands(&memrefs);
    state.add_operands(&p.resolve_each(&conditions, Type::I1)?);
    state.add_operands(&retained);
    state.result_types = Types::from_elem(Type::I1, retained.len());
    p.attr_dict(state)
}

pub(super) fn print_dealloc(p: &mut OpPrinter<'_>, ir: &Ir, dealloc: Dealloc) {
    if !dealloc.memrefs(ir).is_empty() {
        p.text(" (").typed_values(dealloc.memrefs(ir)).text(") if (").values(dealloc.conditions(ir)).text(")");
    }
    if !dealloc.retained(ir).is_empty() {
        p.text(" retain (").typed_values(dealloc.retained(ir)).text(")");
    }
    p.attr_dict(*dealloc, &[]);
}
