//! The custom syntax of `vector` ops.

use ir_core::{
    AffineMap, Attr, InsertPoint, Ir, Name, Op, OpParser, OpPrinter, OpState, Operand, ParseResult, Position, Region,
    Type,
};

use super::attrs::ITERATOR;
use super::dims::{dims, rank, vector_of};
use super::ops::{Contract, Mask, OuterProduct, TransferRead, Yield};
use super::transfer::{Transfer, default_map, mask_type};
use crate::shared::lists::{bool_list, items};

/// `":" type "," type`, and where it starts.
fn parse_two_types(p: &mut OpParser<'_>) -> ParseResult<(Position, Type, Type)> {
    let position = p.position();
    let first = p.colon_type()?;
    p.expect(",")?;
    Ok((position, first, p.ty()?))
}

fn parse_optional_operand(p: &mut OpParser<'_>) -> ParseResult<Option<Operand>> {
    p.eat(",").then(|| p.operand()).transpose()
}

/// contract = dictionary value "," value "," value attr-dict ":" type "," types "into" type
pub(super) fn parse_contract(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let Some(traits) = p.attr()?.as_dictionary() else {
        return Err(p.error(position, "expected a dictionary with `indexing_maps` and `iterator_types`"));
    };
    state.set_all(traits);
    let operands = p.operands()?;
    p.attr_dict(state)?;
    let (_, lhs, rhs) = parse_two_types(p)?;
    // Some files list the accumulator's type too. The result's is the one that counts.
    if p.eat(",") {
        p.types()?;
    }
    p.expect("into")?;
    let result = p.ty()?;
    state.operands = p.resolve_all(position, &operands, &[lhs, rhs, result])?;
    state.result_types.push(result);

    // Iterators are written as strings. The verifier reports any that stays one.
    if let Some(iterators) = state.get("iterator_types").and_then(Attr::as_array) {
        let named = |iterator: Attr| Some(Attr::enumeration(&ITERATOR, ITERATOR.value_of(&iterator.as_str()?)?));
        let iterators: Vec<Attr> = iterators.iter().map(|&iterator| named(iterator).unwrap_or(iterator)).collect();
        state.set("iterator_types", Attr::array(&iterators));
    }
    Ok(())
}

pub(super) fn print_contract(p: &mut OpPrinter<'_>, ir: &Ir, contraction: Contract) {
    const TRAITS: [&str; 3] = ["indexing_maps", "iterator_types", "kind"];
    let iterators = items(contraction.iterator_types(ir)).iter();
    let names: Vec<Attr> =
        iterators.filter_map(|iterator| ITERATOR.name_of(iterator.as_enum()?)).map(Attr::string).collect();
    let values = [contraction.indexing_maps(ir), Attr::array(&names), contraction.kind(ir)];
    let traits: Vec<(Name, Attr)> = TRAITS.into_iter().map(Name::new).zip(values).collect();
    let operands = contraction.operands(ir);
    p.optional_dictionary(&traits).text(" ").values(operands).attr_dict(*contraction, &TRAITS);
    p.text(" : ").types_of(&operands[..2]).text(" into ").ty(contraction.result_type(ir, 0));
}

/// outer-product = value "," value ("," value)? attr-dict ":" type "," type
pub(super) fn parse_outer_product(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let operands = p.operands()?;
    p.attr_dict(state)?;
    let (_, lhs, rhs) = parse_two_types(p)?;
    if !(2..=3).contains(&operands.len()) {
        return Err(p.error(position, "expected two factors, and perhaps an accumulator"));
    }
    let Some(&rows) = dims(lhs).first() else {
        return Err(p.error(position, format!("the first factor must be a vector of rank 1, not `{lhs}`")));
    };
    let shape: Vec<_> = std::iter::once(rows).chain(dims(rhs).first().copied()).collect();
    let result = vector_of(&shape, lhs.element_or_self());
    state.operands = p.resolve_all(position, &operands, &[lhs, rhs, result][..operands.len()])?;
    state.result_types.push(result);
    Ok(())
}

/// The syntax gives the result the dimensions of the factors, but it may differ in which are scalable.
pub(super) fn fits_outer_product(ir: &Ir, product: OuterProduct) -> bool {
    let factors = [product.lhs(ir), product.rhs(ir)].into_iter().flat_map(|factor| dims(factor.ty(ir)));
    factors.eq(dims(product.result_type(ir, 0)))
}

pub(super) fn print_outer_product(p: &mut OpPrinter<'_>, ir: &Ir, product: OuterProduct) {
    let mut entries = p.unspelled(*product, &[]);
    // With an accumulator even the default kind is shown.
    if product.acc(ir).is_some() && !entries.iter().any(|entry| entry.0 == "kind") {
        entries.push((Name::new("kind"), product.kind(ir)));
        entries.sort_by_key(|entry| entry.0);
    }
    let operands = product.operands(ir);
    p.text(" ").values(operands).optional_dictionary(&entries).text(" : ").types_of(&operands[..2]);
}

/// The type of a transfer's mask, from that of its vector and its permutation.
type MaskType = fn(Type, AffineMap) -> Type;

pub(super) fn parse_transfer_read(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_masked_read(p, state, mask_type)
}

pub(super) fn parse_transfer_write(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_masked_write(p, state, mask_type)
}

/// transfer-read = value "[" values "]" "," value ("," value)? attr-dict ":" base-type "," vector-type
pub(crate) fn parse_masked_read(p: &mut OpParser<'_>, state: &mut OpState, mask_type: MaskType) -> ParseResult<()> {
    let base = p.operand()?;
    let indices = p.list("[", "]", OpParser::operand)?;
    p.expect(",")?;
    let padding = p.operand()?;
    let mask = parse_optional_operand(p)?;
    p.attr_dict(state)?;
    let (position, base_type, vector) = parse_two_types(p)?;
    let mask_type = mask_type(vector, complete_transfer(p, state, position, base_type, vector)?);
    state.add_operands(&[p.resolve(base, base_type)?]);
    state.add_operands(&p.resolve_each(&indices, Type::INDEX)?);
    state.add_operands(&[p.resolve(padding, base_type.element_or_self())?]);
    state.add_operands(&p.resolve_each(mask.as_slice(), mask_type)?);
    state.result_types.push(vector);
    Ok(())
}

/// transfer-write = value "," value "[" values "]" ("," value)? attr-dict ":" vector-type "," base-type
pub(crate) fn parse_masked_write(p: &mut OpParser<'_>, state: &mut OpState, mask_type: MaskType) -> ParseResult<()> {
    let value = p.operand()?;
    p.expect(",")?;
    let base = p.operand()?;
    let indices = p.list("[", "]", OpParser::operand)?;
    let mask = parse_optional_operand(p)?;
    p.attr_dict(state)?;
    let (position, vector, base_type) = parse_two_types(p)?;
    let mask_type = mask_type(vector, complete_transfer(p, state, position, base_type, vector)?);
    state.add_operands(&[p.resolve(value, vector)?]);
    state.add_operands(&[p.resolve(base, base_type)?]);
    state.add_operands(&p.resolve_each(&indices, Type::INDEX)?);
    state.add_operands(&p.resolve_each(mask.as_slice(), mask_type)?);
    state.result_types.extend(base_type.is_tensor().then_some(base_type));
    Ok(())
}

/// Fills in the properties that were left out, and gives the permutation.
fn complete_transfer(
    p: &mut OpParser<'_>,
    state: &mut OpState,
    position: Position,
    base: Type,
    vector: Type,
) -> ParseResult<AffineMap> {
    if base.is_vector() || base.rank().is_none() || !vector.is_vector() {
        let message = format!("expected a memref or a ranked tensor, and a vector, but found `{base}` and `{vector}`");
        return Err(p.error(position, message));
    }
    let map = match state.get("permutation_map") {
        Some(map) => map.as_affine_map().ok_or_else(|| format!("`permutation_map` must be an affine map, not {map}")),
        None => default_map(base, vector).ok_or_else(|| {
            format!("a vector of rank {} does not fit `{base}` without a `permutation_map`", rank(vector))
        }),
    };
    let map = map.map_err(|message| p.error(position, message))?;
    state.set("permutation_map", map);
    if state.get("in_bounds").is_none() {
        state.set("in_bounds", bool_list(map.results().iter().map(|_| false)));
    }
    Ok(map)
}

pub(super) fn print_transfer(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    let transfer = Transfer::of(ir, op).expect("a verified transfer has its parts");
    let read = op.cast::<TransferRead>(ir);
    p.text(" ");
    if read.is_none() {
        p.value(transfer.vector).text(", ");
    }
    p.value(transfer.base).text("[").values(transfer.indices).text("]");
    for operand in read.map(|read| read.padding(ir)).into_iter().chain(transfer.mask) {
        p.text(", ").value(operand);
    }
    // With no dimensions, the default is not always the identity.
    let is_default = transfer.map.is_minor_identity()
        && (transfer.map.num_dims() > 0
            || default_map(transfer.base.ty(ir), transfer.vector.ty(ir)) == Some(transfer.map));
    let map = if is_default { "permutation_map" } else { "" };
    let in_bounds = if transfer.in_bounds.iter().any(|flag| flag.as_bool() == Some(true)) { "" } else { "in_bounds" };
    let typed = if read.is_some() { [transfer.base, transfer.vector] } else { [transfer.vector, transfer.base] };
    p.attr_dict(op, &[map, in_bounds]).text(" : ").types_of(&typed);
}

/// mask = value ("," value)? "{" op? "}" attr-dict ":" type ("->" types)?
pub(super) fn parse_mask(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let mask = p.operand()?;
    let passthru = parse_optional_operand(p)?;
    let region = p.region(&[])?;
    state.regions.push(region);
    p.attr_dict(state)?;
    let mask_type = p.colon_type()?;
    state.result_types = p.optional_arrow_types()?;
    yield_masked_results(p.ir(), region, state);
    p.ensure_terminator(region, Yield::NAME, state.location);
    state.operands.push(p.resolve(mask, mask_type)?);
    if let Some(passthru) = passthru {
        let Some(&ty) = state.result_types.first() else {
            return Err(p.error(passthru.position(), "a value to pass through needs a result to go to"));
        };
        state.operands.push(p.resolve(passthru, ty)?);
    }
    Ok(())
}

/// Adds the `vector.yield` that the syntax leaves out after a masked op.
fn yield_masked_results(ir: &mut Ir, body: Region, mask: &OpState) {
    let Some(block) = body.only_block(ir) else { return };
    let Some(masked) = block.only_op(ir).filter(|op| !op.is::<Yield>(ir)) else { return };
    // Only the mask tells the results of an op whose syntax is unknown.
    if masked.is_carried(ir) {
        let is_unnamed = masked.results(ir).is_empty();
        for (index, &ty) in mask.result_types.iter().enumerate() {
            match masked.results(ir).get(index) {
                Some(&result) if result.ty(ir) == Type::UNKNOWN => ir.set_type(result, ty),
                None if is_unnamed => ir.add_result(masked, ty),
                _ => {}
            }
        }
    }
    ir.insert(InsertPoint::End(block), Yield::at(mask.location).operands(masked.results(ir)));
}

/// After a masked op, the syntax has no place for the attributes of the terminator.
pub(super) fn fits_mask(ir: &Ir, mask: Mask) -> bool {
    mask.body(ir).ops(ir).nth(1).is_none_or(|exit| exit.attributes(ir).is_empty())
}

pub(super) fn print_mask(p: &mut OpPrinter<'_>, ir: &Ir, mask: Mask) {
    p.text(" ").values(mask.operands(ir)).text(" { ");
    if let Some(first) = mask.body(ir).ops(ir).next() {
        p.op_without_results(first);
    }
    p.text(" }").attr_dict(*mask, &[]).text(" : ").ty(mask.mask(ir).ty(ir));
    p.optional_arrow_types(&mask.result_types(ir));
}
