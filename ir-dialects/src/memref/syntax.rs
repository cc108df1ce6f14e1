//! The syntax of `memref` ops that no format can spell.

use ir_core::{
    AffineMap, Attr, Directive, Ir, OpParser, OpPrinter, OpState, Operand, Operands, ParseResult, RegionStyle, SetName,
    Slot, Type, Value,
};

use super::ops::{
    AllocaScope, AllocaScopeReturn, DmaStart, ExtractMetadata, GenericAtomicRmw, Place, Prefetch, Transpose,
};

/// place = value "[" values "]"
fn parse_place(parser: &mut OpParser<'_>) -> ParseResult<(Operand, Operands)> {
    Ok((parser.operand()?, parser.list("[", "]", OpParser::operand)?))
}

fn print_place<'a, 'b>(printer: &'a mut OpPrinter<'b>, (memref, indices): Place<'_>) -> &'a mut OpPrinter<'b> {
    printer.value(memref).text("[").values(indices).text("]")
}

fn add_place(parser: &mut OpParser<'_>, state: &mut OpState, place: &(Operand, Operands), ty: Type) -> ParseResult<()> {
    state.add_operands(&[parser.resolve(place.0, ty)?]);
    state.add_operands(&parser.resolve_each(&place.1, Type::INDEX)?);
    Ok(())
}

/// scope = ("->" types)? region attr-dict
pub(super) fn parse_scope(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.result_types = parser.optional_arrow_types()?;
    let body = parser.region(&[])?;
    parser.ensure_terminator(body, AllocaScopeReturn::NAME, state.location);
    state.regions.push(body);
    parser.attr_dict(state)
}

pub(super) fn print_scope(printer: &mut OpPrinter<'_>, ir: &Ir, scope: AllocaScope) {
    let types = scope.result_types(ir);
    printer.text(" ");
    if !types.is_empty() {
        printer.text(" -> (").types(&types).text(")");
    }
    printer
        .text(" ")
        .region(scope.body(ir), RegionStyle::BODY.with_terminator(!types.is_empty()))
        .attr_dict(*scope, &[]);
}

/// contents = type ("=" ("uninitialized" | elements))?
pub(super) const CONTENTS: Directive = Directive::new("Contents", &parse_contents, &print_contents);

fn parse_contents(parser: &mut OpParser<'_>, slots: &mut [Slot<Operand>]) -> ParseResult<()> {
    let (position, ty) = (parser.position(), parser.ty()?);
    let Some(shape) = ty.shape().filter(|_| ty.is_memref() && ty.has_static_shape()) else {
        return Err(parser.error(position, format!("expected a memref with a static shape, found `{ty}`")));
    };
    slots[0].attr = Some(ty.into());
    if parser.eat("=") {
        let tensor = Type::tensor(shape, ty.element_or_self());
        slots[1].attr = Some(if parser.eat("uninitialized") { Attr::UNIT } else { parser.attr_of_type(tensor)? });
    }
    Ok(())
}

fn print_contents(printer: &mut OpPrinter<'_>, _: &Ir, slots: &[Slot<Value>]) {
    printer.types(slots[0].attr.and_then(Attr::as_type).as_slice());
    match slots[1].attr {
        Some(value) if value == Attr::UNIT => printer.text(" = uninitialized"),
        Some(value) => printer.text(" = ").attr_without_type(value),
        None => printer,
    };
}

/// generic-atomic = place ":" type region attr-dict
pub(super) fn parse_generic_atomic(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let (place, ty) = (parse_place(parser)?, parser.colon_type()?);
    add_place(parser, state, &place, ty)?;
    state.result_types.push(ty.element_or_self());
    state.regions.push(parser.region(&[])?);
    parser.attr_dict(state)
}

pub(super) fn print_generic_atomic(printer: &mut OpPrinter<'_>, ir: &Ir, update: GenericAtomicRmw) {
    let memref = update.memref(ir);
    print_place(printer.text(" "), (memref, update.indices(ir))).text(" : ").ty(memref.ty(ir)).text(" ");
    printer.region(update.body(ir), RegionStyle::FULL).attr_dict(*update, &[]);
}

pub(crate) fn parse_choice(parser: &mut OpParser<'_>, yes: &str, no: &str) -> ParseResult<Attr> {
    parser.expect(",")?;
    let is_yes = parser.eat(yes);
    if is_yes || parser.eat(no) { Ok(Attr::bool(is_yes)) } else { Err(parser.expected(&format!("`{yes}` or `{no}`"))) }
}

/// prefetch = place "," ("read" | "write") "," "locality" "<" integer ">" "," ("data" | "instr") attr-dict ":" type
pub(super) fn parse_prefetch(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let place = parse_place(parser)?;
    state.set("isWrite", parse_choice(parser, "write", "read")?);
    [",", "locality", "<"].into_iter().try_for_each(|token| parser.expect(token))?;
    state.set("localityHint", parser.attr_of_type(Type::I32)?);
    parser.expect(">")?;
    state.set("isDataCache", parse_choice(parser, "data", "instr")?);
    parser.attr_dict(state)?;
    let ty = parser.colon_type()?;
    add_place(parser, state, &place, ty)
}

pub(super) fn print_prefetch(printer: &mut OpPrinter<'_>, ir: &Ir, prefetch: Prefetch) {
    let choose = |flag: Attr, yes, no| if flag.as_bool() == Some(true) { yes } else { no };
    print_place(printer.text(" "), (prefetch.memref(ir), prefetch.indices(ir)))
        .text(choose(prefetch.isWrite(ir), ", write", ", read"))
        .text(", locality<")
        .attr_without_type(prefetch.localityHint(ir))
        .text(choose(prefetch.isDataCache(ir), ">, data", ">, instr"))
        .attr_dict(*prefetch, &["isWrite", "localityHint", "isDataCache"])
        .text(" : ")
        .ty(prefetch.memref(ir).ty(ir));
}

/// dma = place "," place "," value "," place ("," value "," value)? attr-dict ":" type "," type "," type
pub(super) fn parse_dma(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let source = parse_place(parser)?;
    let target = parser.expect(",").and_then(|()| parse_place(parser))?;
    let count = parser.expect(",").and_then(|()| parser.operand())?;
    let tag = parser.expect(",").and_then(|()| parse_place(parser))?;
    let striding = if parser.eat(",") { parser.separated(OpParser::operand)? } else { Operands::new() };
    parser.attr_dict(state)?;
    parser.expect(":")?;
    let [source_type, target_type, tag_type] = parser.types()?[..] else {
        return Err(parser.error_at(state.location, "expected three types: of the source, the target and the tag"));
    };
    add_place(parser, state, &source, source_type)?;
    add_place(parser, state, &target, target_type)?;
    state.add_operands(&[parser.resolve(count, Type::INDEX)?]);
    add_place(parser, state, &tag, tag_type)?;
    state.add_operands(&parser.resolve_each(&striding, Type::INDEX)?);
    Ok(())
}

pub(super) fn print_dma(printer: &mut OpPrinter<'_>, ir: &Ir, start: DmaStart) {
    let Some(transfer) = start.transfer(ir) else { return };
    print_place(printer.text(" "), transfer.source);
    print_place(printer.text(", "), transfer.target).text(", ").value(transfer.count);
    print_place(printer.text(", "), transfer.tag);
    transfer.striding.iter().for_each(|&value| _ = printer.text(", ").value(value));
    printer.attr_dict(*start, &[]).text(" : ").types_of(&[transfer.source.0, transfer.target.0, transfer.tag.0]);
}

/// transpose = value "(" names ")" "->" "(" names ")" attr-dict ":" type "to" type
pub(super) fn parse_transpose(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let source = parser.operand()?;
    let names = parser.list("(", ")", OpParser::keyword)?;
    let positions: rustc_hash::FxHashMap<_, u32> = names.iter().zip(0..).collect();
    parser.expect("->")?;
    let results = parser.list("(", ")", |parser| {
        let (position, name) = (parser.position(), parser.keyword()?);
        let dim =
            positions.get(&name).ok_or_else(|| parser.error(position, format!("no dimension is called `{name}`")))?;
        Ok(ir_core::AffineExpr::dim(*dim))
    })?;
    state.set("permutation", AffineMap::new(names.len() as u32, 0, &results));
    parser.attr_dict(state)?;
    let ty = parser.colon_type()?;
    state.add_operands(&[parser.resolve(source, ty)?]);
    parser.expect("to")?;
    state.result_types.push(parser.ty()?);
    Ok(())
}

pub(super) fn print_transpose(printer: &mut OpPrinter<'_>, ir: &Ir, transpose: Transpose) {
    let (source, Some(map)) = (transpose.source(ir), transpose.permutation(ir).as_affine_map()) else { return };
    printer.text(" ").value(source).text(" ").display(map).attr_dict(*transpose, &["permutation"]);
    printer.text(" : ").ty(source.ty(ir)).text(" to ").ty(transpose.result_type(ir, 0));
}

pub(super) fn name_metadata(ir: &Ir, metadata: ExtractMetadata, set_name: SetName<'_>) {
    for (group, spec) in metadata.def(ir).results().iter().enumerate() {
        metadata.result_group(ir, group).iter().take(1).for_each(|&first| set_name(first, spec.name()));
    }
}
