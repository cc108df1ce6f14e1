//! The custom syntax of `memref` ops.

use ir_core::{
    AffineExpr, AffineMap, Attr, Directive, Ir, OpParser, OpPrinter, OpState, Operand, Operands, ParseResult,
    RegionStyle, Slot, Type, Value,
};
use rustc_hash::FxHashMap;

use super::dma::Place;
use super::ops::{AllocaScope, DmaStart, GenericAtomicRmw, Global, Prefetch, Transpose};
use crate::shared::syntax::{parse_body, print_body, print_result_types};

/// place = value "[" values "]"
fn parse_place(p: &mut OpParser<'_>) -> ParseResult<(Operand, Operands)> {
    Ok((p.operand()?, p.list("[", "]", OpParser::operand)?))
}

fn print_place<'a, 'b>(p: &'a mut OpPrinter<'b>, (memref, indices): Place<'_>) -> &'a mut OpPrinter<'b> {
    p.value(memref).text("[").values(indices).text("]")
}

fn add_place(p: &mut OpParser<'_>, state: &mut OpState, place: &(Operand, Operands), ty: Type) -> ParseResult<()> {
    state.add_operands(&[p.resolve(place.0, ty)?]);
    state.add_operands(&p.resolve_each(&place.1, Type::INDEX)?);
    Ok(())
}

/// scope = ("->" types)? region attr-dict
pub(super) fn parse_scope(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.result_types = p.optional_arrow_types()?;
    parse_body(p, state, &[])?;
    p.attr_dict(state)
}

pub(super) fn print_scope(p: &mut OpPrinter<'_>, ir: &Ir, scope: AllocaScope) {
    print_result_types(p.text(" "), ir, *scope);
    print_body(p, ir, *scope, scope.body(ir));
    p.attr_dict(*scope, &[]);
}

/// contents = type ("=" ("uninitialized" | elements))?
pub(super) const CONTENTS: Directive = Directive::new("Contents", &parse_contents, &print_contents);

fn parse_contents(p: &mut OpParser<'_>, slots: &mut [Slot<Operand>]) -> ParseResult<()> {
    let position = p.position();
    let ty = p.ty()?;
    let Some(shape) = ty.shape().filter(|_| ty.is_memref() && ty.has_static_shape()) else {
        return Err(p.error(position, format!("expected a memref with a static shape, found `{ty}`")));
    };
    slots[0].attr = Some(ty.into());
    if p.eat("=") {
        let tensor = Type::tensor(shape, ty.element_or_self());
        slots[1].attr = Some(if p.eat("uninitialized") { Attr::UNIT } else { p.attr_of_type(tensor)? });
    }
    Ok(())
}

/// The syntax leaves out the type of the initial value, and so its encoding.
pub(super) fn fits_global(ir: &Ir, global: Global) -> bool {
    global.initial_value(ir).and_then(Attr::ty).is_none_or(|ty| ty.encoding().is_none())
}

fn print_contents(p: &mut OpPrinter<'_>, _: &Ir, slots: &[Slot<Value>]) {
    p.types(slots[0].attr.and_then(Attr::as_type).as_slice());
    match slots[1].attr {
        Some(value) if value == Attr::UNIT => p.text(" = uninitialized"),
        Some(value) => p.text(" = ").attr_without_type(value),
        None => p,
    };
}

/// generic-atomic = place ":" type region attr-dict
pub(super) fn parse_generic_atomic(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let place = parse_place(p)?;
    let ty = p.colon_type()?;
    add_place(p, state, &place, ty)?;
    state.result_types.push(ty.element_or_self());
    state.regions.push(p.region(&[])?);
    p.attr_dict(state)
}

pub(super) fn print_generic_atomic(p: &mut OpPrinter<'_>, ir: &Ir, update: GenericAtomicRmw) {
    let memref = update.memref(ir);
    print_place(p.text(" "), (memref, update.indices(ir))).text(" : ").ty(memref.ty(ir)).text(" ");
    p.region(update.body(ir), RegionStyle::FULL).attr_dict(*update, &[]);
}

fn parse_choice(p: &mut OpParser<'_>, yes: &str, no: &str) -> ParseResult<Attr> {
    p.expect(",")?;
    let is_yes = p.eat(yes);
    if is_yes || p.eat(no) { Ok(Attr::bool(is_yes)) } else { Err(p.expected(&format!("`{yes}` or `{no}`"))) }
}

/// hints = "," ("read" | "write") "," "locality" "<" integer ">" "," ("data" | "instr")
pub(crate) fn parse_hints(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.set("isWrite", parse_choice(p, "write", "read")?);
    [",", "locality", "<"].into_iter().try_for_each(|token| p.expect(token))?;
    state.set("localityHint", p.attr_of_type(Type::I32)?);
    p.expect(">")?;
    state.set("isDataCache", parse_choice(p, "data", "instr")?);
    Ok(())
}

pub(crate) fn print_hints(p: &mut OpPrinter<'_>, is_write: Attr, locality: Attr, is_data: Attr) {
    let choose = |flag: Attr, yes, no| if flag.as_bool() == Some(true) { yes } else { no };
    p.text(choose(is_write, ", write", ", read")).text(", locality<").attr_without_type(locality);
    p.text(choose(is_data, ">, data", ">, instr"));
}

/// prefetch = place hints attr-dict ":" type
pub(super) fn parse_prefetch(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let place = parse_place(p)?;
    parse_hints(p, state)?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    add_place(p, state, &place, ty)
}

pub(super) fn print_prefetch(p: &mut OpPrinter<'_>, ir: &Ir, op: Prefetch) {
    print_place(p.text(" "), (op.memref(ir), op.indices(ir)));
    print_hints(p, op.isWrite(ir), op.localityHint(ir), op.isDataCache(ir));
    p.attr_dict(*op, &["isWrite", "localityHint", "isDataCache"]).text(" : ").ty(op.memref(ir).ty(ir));
}

/// dma = place "," place "," value "," place ("," value "," value)? attr-dict ":" type "," type "," type
pub(super) fn parse_dma(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let source = parse_place(p)?;
    let target = p.expect(",").and_then(|()| parse_place(p))?;
    let count = p.expect(",").and_then(|()| p.operand())?;
    let tag = p.expect(",").and_then(|()| parse_place(p))?;
    let striding = if p.eat(",") { p.separated(OpParser::operand)? } else { Operands::new() };
    p.attr_dict(state)?;
    p.expect(":")?;
    let [source_type, target_type, tag_type] = p.types()?[..] else {
        return Err(p.error_at(state.location, "expected three types: of the source, the target and the tag"));
    };
    add_place(p, state, &source, source_type)?;
    add_place(p, state, &target, target_type)?;
    state.add_operands(&[p.resolve(count, Type::INDEX)?]);
    add_place(p, state, &tag, tag_type)?;
    state.add_operands(&p.resolve_each(&striding, Type::INDEX)?);
    Ok(())
}

pub(super) fn print_dma(p: &mut OpPrinter<'_>, ir: &Ir, start: DmaStart) {
    let Some(transfer) = start.transfer(ir) else { return };
    print_place(p.text(" "), transfer.source);
    print_place(p.text(", "), transfer.target).text(", ").value(transfer.count);
    print_place(p.text(", "), transfer.tag);
    for &value in transfer.striding {
        p.text(", ").value(value);
    }
    p.attr_dict(*start, &[]).text(" : ").types_of(&[transfer.source.0, transfer.target.0, transfer.tag.0]);
}

/// transpose = value "(" names ")" "->" "(" names ")" attr-dict ":" type "to" type
pub(super) fn parse_transpose(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let source = p.operand()?;
    let names = p.list("(", ")", OpParser::keyword)?;
    let positions: FxHashMap<_, u32> = names.iter().zip(0..).collect();
    p.expect("->")?;
    let results = p.list("(", ")", |p| {
        let position = p.position();
        let name = p.keyword()?;
        let dim = positions.get(&name).ok_or_else(|| p.error(position, format!("no dimension is called `{name}`")))?;
        Ok(AffineExpr::dim(*dim))
    })?;
    state.set("permutation", AffineMap::new(names.len() as u32, 0, &results));
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.add_operands(&[p.resolve(source, ty)?]);
    p.expect("to")?;
    state.result_types.push(p.ty()?);
    Ok(())
}

pub(super) fn print_transpose(p: &mut OpPrinter<'_>, ir: &Ir, transpose: Transpose) {
    let (source, Some(map)) = (transpose.source(ir), transpose.permutation(ir).as_affine_map()) else { return };
    p.text(" ").value(source).text(" ").display(map).attr_dict(*transpose, &["permutation"]);
    p.text(" : ").ty(source.ty(ir)).text(" to ").ty(transpose.result_type(ir, 0));
}
