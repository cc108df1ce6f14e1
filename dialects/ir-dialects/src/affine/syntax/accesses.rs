//! The syntax of the ops that touch memory.

use ir_core::{
    AffineOperands, Attr, Ir, Op, OpParser, OpPrinter, OpState, Operand, Operands, ParseResult, Type, Value, counted,
};
use smallvec::SmallVec;

use super::{print_inline, resolve_inline};
use crate::affine::applied::{Applied, dma_parts, map_in};
use crate::affine::ops::{MapUser, Prefetch, Store, VectorLoad, VectorStore, dma_map_names};
use crate::memref::syntax::{parse_hints, print_hints};

/// place = value "[" (expression ("," expression)*)? "]"
fn parse_place(p: &mut OpParser<'_>) -> ParseResult<(Operand, Applied)> {
    let memref = p.operand()?;
    let mut names = AffineOperands::default();
    let subscripts = p.list("[", "]", |p| p.affine_expr(&mut names))?;
    Ok((memref, resolve_inline(p, &subscripts, &names)?))
}

fn print_place(p: &mut OpPrinter<'_>, memref: Value, subscripts: &Applied) {
    print_inline(p.value(memref).text("["), subscripts);
    p.text("]");
}

/// Adds the memref, which has type `ty`, and then the inputs of its subscripts.
fn add_place(p: &mut OpParser<'_>, state: &mut OpState, place: &(Operand, Applied), ty: Type) -> ParseResult<()> {
    if !ty.is_memref() || ty.rank().is_none() {
        return Err(p.error(place.0.position(), format!("only a ranked memref has subscripts, but this is a `{ty}`")));
    }
    state.operands.push(p.resolve(place.0, ty)?);
    state.operands.extend_from_slice(&place.1.inputs);
    Ok(())
}

/// access = (value ",")? place dictionary? ":" type ("," type)?
pub(in crate::affine) fn parse_access(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let mut stored = None;
    if [Store::NAME, VectorStore::NAME].contains(&state.name) {
        stored = Some(p.operand()?);
        p.expect(",")?;
    }
    let place = parse_place(p)?;
    state.set("map", place.1.map);
    p.attr_dict(state)?;
    let memref = p.colon_type()?;
    let is_vector = [VectorLoad::NAME, VectorStore::NAME].contains(&state.name);
    let value = if is_vector { p.expect(",").and_then(|()| p.ty())? } else { memref.element_or_self() };
    add_place(p, state, &place, memref)?;
    match stored {
        Some(stored) => state.operands.insert(0, p.resolve(stored, value)?),
        None => state.result_types.push(value),
    }
    Ok(())
}

pub(in crate::affine) fn print_access(p: &mut OpPrinter<'_>, ir: &Ir, op: MapUser) {
    let memref = op.operand(ir, op.memref_position(ir));
    let value = op.moved_value(ir);
    if op.results(ir).is_empty() {
        p.text(" ").value(value).text(",");
    }
    print_place(p.text(" "), memref, &op.applied(ir));
    p.attr_dict(*op, &["map"]).text(" : ").ty(memref.ty(ir));
    if op.is::<VectorLoad>(ir) || op.is::<VectorStore>(ir) {
        p.text(", ").ty(value.ty(ir));
    }
}

/// prefetch = place hints dictionary? ":" type
pub(in crate::affine) fn parse_prefetch(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let place = parse_place(p)?;
    state.set("map", place.1.map);
    parse_hints(p, state)?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    add_place(p, state, &place, ty)
}

pub(in crate::affine) fn print_prefetch(p: &mut OpPrinter<'_>, ir: &Ir, op: Prefetch) {
    print_place(p.text(" "), op.memref(ir), &Applied::new(map_in(op.map(ir)), op.inputs(ir)));
    print_hints(p, op.isWrite(ir), op.localityHint(ir), op.isDataCache(ir));
    p.attr_dict(*op, &["map", "isWrite", "localityHint", "isDataCache"]).text(" : ").ty(op.memref(ir).ty(ir));
}

/// dma = (place ",")+ value ("," values?)? dictionary? ":" types
pub(in crate::affine) fn parse_dma(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let mut places: SmallVec<[_; 3]> = SmallVec::new();
    for name in dma_map_names(state.name) {
        let place = parse_place(p)?;
        state.set(name, place.1.map);
        places.push(place);
        p.expect(",")?;
    }
    let mut sizes = Operands::from_slice(&[p.operand()?]);
    if p.eat(",") {
        sizes.extend(p.operands()?);
    }
    let position = p.position();
    let extra = p.optional_dictionary()?.and_then(Attr::as_dictionary).unwrap_or_default();
    if let Some((name, _)) = extra.iter().find(|entry| dma_map_names(state.name).iter().any(|name| entry.0 == *name)) {
        return Err(p.error(position, format!("`{name}` is given twice: here, and in the op's own syntax")));
    }
    state.set_all(extra);
    p.expect(":")?;
    let position = p.position();
    let types = p.types()?;
    if types.len() != places.len() {
        let types = counted(types.len(), "type");
        let memrefs = counted(places.len(), "memref");
        return Err(p.error(position, format!("found {types} for {memrefs}")));
    }
    places.iter().zip(types).try_for_each(|(place, ty)| add_place(p, state, place, ty))?;
    state.operands.extend(p.resolve_each(&sizes, Type::INDEX)?);
    Ok(())
}

pub(in crate::affine) fn print_dma(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    let Some((places, sizes)) = dma_parts(ir, op) else { return };
    for (memref, subscripts) in &places {
        print_place(p.text(" "), *memref, subscripts);
        p.text(",");
    }
    p.text(" ").values(&op.operands(ir)[sizes]).attr_dict(op, dma_map_names(op.name(ir)));
    p.text(" : ").list(&places, |p, place| p.ty(place.0.ty(ir)));
}
