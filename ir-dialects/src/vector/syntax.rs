//! The syntax that formats cannot state.

use ir_core::{
    AffineMap, Attr, InsertPoint, Ir, Name, Op, OpParser, OpPrinter, OpState, Operand, ParseResult, Position, Type,
};

use super::attrs::{ITERATOR, bool_list, items};
use super::dims::{dims, rank, vector_of};
use super::ops::{Contract, Mask, OuterProduct, TransferRead, Yield};
use super::transfer::{Transfer, default_map, mask_type};

/// `":" type "," type`, and where it starts.
fn parse_two_types(parser: &mut OpParser<'_>) -> ParseResult<(Position, Type, Type)> {
    let (position, first) = (parser.position(), parser.colon_type()?);
    parser.expect(",")?;
    Ok((position, first, parser.ty()?))
}

fn parse_optional_operand(parser: &mut OpParser<'_>) -> ParseResult<Option<Operand>> {
    parser.eat(",").then(|| parser.operand()).transpose()
}

/// contract = dictionary value "," value "," value attr-dict ":" type "," types "into" type
pub(super) fn parse_contract(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = parser.position();
    let Some(traits) = parser.attr()?.as_dictionary() else {
        return Err(parser.error(position, "expected a dictionary with `indexing_maps` and `iterator_types`"));
    };
    state.set_all(traits);
    let operands = parser.operands()?;
    parser.attr_dict(state)?;
    let (_, lhs, rhs) = parse_two_types(parser)?;
    // Some files list the accumulator's type too. The result's is the one that counts.
    if parser.eat(",") {
        parser.types()?;
    }
    parser.expect("into")?;
    let result = parser.ty()?;
    state.operands = parser.resolve_all(position, &operands, &[lhs, rhs, result])?;
    state.result_types.push(result);

    // Iterators are written as strings. The verifier reports any that stays one.
    if let Some(iterators) = state.get("iterator_types").and_then(Attr::as_array) {
        let named = |iterator: Attr| Some(Attr::enumeration(&ITERATOR, ITERATOR.value_of(iterator.as_str()?)?));
        let iterators: Vec<Attr> = iterators.iter().map(|&iterator| named(iterator).unwrap_or(iterator)).collect();
        state.set("iterator_types", Attr::array(&iterators));
    }
    Ok(())
}

pub(super) fn print_contract(printer: &mut OpPrinter<'_>, ir: &Ir, contraction: Contract) {
    const TRAITS: [&str; 3] = ["indexing_maps", "iterator_types", "kind"];
    let iterators = items(contraction.iterator_types(ir)).iter();
    let names: Vec<Attr> =
        iterators.filter_map(|iterator| ITERATOR.name_of(iterator.as_enum()?)).map(Attr::string).collect();
    let values = [contraction.indexing_maps(ir), Attr::array(&names), contraction.kind(ir)];
    let traits: Vec<(Name, Attr)> = TRAITS.into_iter().map(Name::new).zip(values).collect();
    let operands = contraction.operands(ir);
    printer.optional_dictionary(&traits).text(" ").values(operands).attr_dict(*contraction, &TRAITS);
    printer.text(" : ").types_of(&operands[..2]).text(" into ").ty(contraction.result_type(ir, 0));
}

/// outer-product = value "," value ("," value)? attr-dict ":" type "," type
pub(super) fn parse_outer_product(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let (position, operands) = (parser.position(), parser.operands()?);
    parser.attr_dict(state)?;
    let (_, lhs, rhs) = parse_two_types(parser)?;
    if !(2..=3).contains(&operands.len()) {
        return Err(parser.error(position, "expected two factors, and perhaps an accumulator"));
    }
    let Some(&rows) = dims(lhs).first() else {
        return Err(parser.error(position, format!("the first factor must be a vector of rank 1, not `{lhs}`")));
    };
    let shape: Vec<_> = std::iter::once(rows).chain(dims(rhs).first().copied()).collect();
    let result = vector_of(&shape, lhs.element_or_self());
    state.operands = parser.resolve_all(position, &operands, &[lhs, rhs, result][..operands.len()])?;
    state.result_types.push(result);
    Ok(())
}

pub(super) fn print_outer_product(printer: &mut OpPrinter<'_>, ir: &Ir, product: OuterProduct) {
    let mut entries = printer.unspelled(*product, &[]);
    // With an accumulator even the default kind is shown.
    if product.acc(ir).is_some() && !entries.iter().any(|entry| entry.0 == "kind") {
        entries.push((Name::new("kind"), product.kind(ir)));
        entries.sort_by_key(|entry| entry.0);
    }
    let operands = product.operands(ir);
    printer.text(" ").values(operands).optional_dictionary(&entries).text(" : ").types_of(&operands[..2]);
}

/// The type of a transfer's mask, from that of its vector and its permutation.
type MaskType = fn(Type, AffineMap) -> Type;

pub(super) fn parse_transfer_read(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_masked_read(parser, state, mask_type)
}

pub(super) fn parse_transfer_write(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_masked_write(parser, state, mask_type)
}

/// transfer-read = value "[" values "]" "," value ("," value)? attr-dict ":" base-type "," vector-type
pub(crate) fn parse_masked_read(
    parser: &mut OpParser<'_>,
    state: &mut OpState,
    mask_type: MaskType,
) -> ParseResult<()> {
    let (base, indices) = (parser.operand()?, parser.list("[", "]", OpParser::operand)?);
    parser.expect(",")?;
    let (padding, mask) = (parser.operand()?, parse_optional_operand(parser)?);
    parser.attr_dict(state)?;
    let (position, base_type, vector) = parse_two_types(parser)?;
    let mask_type = mask_type(vector, complete_transfer(parser, state, position, base_type, vector)?);
    state.add_operands(&[parser.resolve(base, base_type)?]);
    state.add_operands(&parser.resolve_each(&indices, Type::INDEX)?);
    state.add_operands(&[parser.resolve(padding, base_type.element_or_self())?]);
    state.add_operands(&parser.resolve_each(mask.as_slice(), mask_type)?);
    state.result_types.push(vector);
    Ok(())
}

/// transfer-write = value "," value "[" values "]" ("," value)? attr-dict ":" vector-type "," base-type
pub(crate) fn parse_masked_write(
    parser: &mut OpParser<'_>,
    state: &mut OpState,
    mask_type: MaskType,
) -> ParseResult<()> {
    let value = parser.operand()?;
    parser.expect(",")?;
    let (base, indices) = (parser.operand()?, parser.list("[", "]", OpParser::operand)?);
    let mask = parse_optional_operand(parser)?;
    parser.attr_dict(state)?;
    let (position, vector, base_type) = parse_two_types(parser)?;
    let mask_type = mask_type(vector, complete_transfer(parser, state, position, base_type, vector)?);
    state.add_operands(&[parser.resolve(value, vector)?]);
    state.add_operands(&[parser.resolve(base, base_type)?]);
    state.add_operands(&parser.resolve_each(&indices, Type::INDEX)?);
    state.add_operands(&parser.resolve_each(mask.as_slice(), mask_type)?);
    state.result_types.extend(base_type.is_tensor().then_some(base_type));
    Ok(())
}

/// Fills in the properties that were left out, and gives the permutation.
fn complete_transfer(
    parser: &mut OpParser<'_>,
    state: &mut OpState,
    position: Position,
    base: Type,
    vector: Type,
) -> ParseResult<AffineMap> {
    if base.is_vector() || base.rank().is_none() || !vector.is_vector() {
        let message = format!("expected a memref or a ranked tensor, and a vector, but found `{base}` and `{vector}`");
        return Err(parser.error(position, message));
    }
    let map = match state.get("permutation_map") {
        Some(map) => map.as_affine_map().ok_or_else(|| format!("`permutation_map` must be an affine map, not {map}")),
        None => default_map(base, vector).ok_or_else(|| {
            format!("a vector of rank {} does not fit `{base}` without a `permutation_map`", rank(vector))
        }),
    };
    let map = map.map_err(|message| parser.error(position, message))?;
    state.set("permutation_map", map);
    if state.get("in_bounds").is_none() {
        state.set("in_bounds", bool_list(map.results().iter().map(|_| false)));
    }
    Ok(map)
}

pub(super) fn print_transfer(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    let transfer = Transfer::of(ir, op).expect("a verified transfer has its parts");
    let read = op.cast::<TransferRead>(ir);
    printer.text(" ");
    if read.is_none() {
        printer.value(transfer.vector).text(", ");
    }
    printer.value(transfer.base).text("[").values(transfer.indices).text("]");
    for operand in read.map(|read| read.padding(ir)).into_iter().chain(transfer.mask) {
        printer.text(", ").value(operand);
    }
    let map = if transfer.map.is_minor_identity() { "permutation_map" } else { "" };
    let in_bounds = if transfer.in_bounds.iter().any(|flag| flag.as_bool() == Some(true)) { "" } else { "in_bounds" };
    let typed = if read.is_some() { [transfer.base, transfer.vector] } else { [transfer.vector, transfer.base] };
    printer.attr_dict(op, &[map, in_bounds]).text(" : ").types_of(&typed);
}

/// mask = value ("," value)? "{" op? "}" attr-dict ":" type ("->" types)?
pub(super) fn parse_mask(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let (mask, passthru) = (parser.operand()?, parse_optional_operand(parser)?);
    let region = parser.region(&[])?;
    let ir = parser.ir();
    if let Some(block) = region.only_block(ir)
        && let Some(masked) = block.only_op(ir).filter(|op| !op.is::<Yield>(ir))
    {
        let exit = Yield::at(state.location).operands(masked.results(ir));
        ir.insert(InsertPoint::End(block), exit);
    }
    parser.ensure_terminator(region, Yield::NAME, state.location);
    state.regions.push(region);
    parser.attr_dict(state)?;
    let mask_type = parser.colon_type()?;
    state.result_types = parser.optional_arrow_types()?;
    state.operands.push(parser.resolve(mask, mask_type)?);
    if let Some(passthru) = passthru {
        let Some(&ty) = state.result_types.first() else {
            return Err(parser.error(passthru.position(), "a value to pass through needs a result to go to"));
        };
        state.operands.push(parser.resolve(passthru, ty)?);
    }
    Ok(())
}

pub(super) fn print_mask(printer: &mut OpPrinter<'_>, ir: &Ir, mask: Mask) {
    printer.text(" ").values(mask.operands(ir)).text(" { ");
    if let Some(first) = mask.body(ir).ops(ir).next() {
        printer.op_without_results(first);
    }
    printer.text(" }").attr_dict(*mask, &[]).text(" : ").ty(mask.mask(ir).ty(ir));
    printer.optional_arrow_types(&mask.result_types(ir));
}
