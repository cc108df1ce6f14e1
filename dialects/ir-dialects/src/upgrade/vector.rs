//! The old ops and syntax of `vector`.

use ir_core::{
    AffineMap, ApFloat, ApInt, Attr, DYNAMIC, Next, Op, OpParser, OpState, ParseResult, Rewriter, Type, TypeKind,
    Value, Values, Verdict, bail,
};

use super::age::{Age, is_at_most};
use super::edit::{heir, leading_operands, needs, replace, result_type};
use super::extremes::{kind_of, update_vector_kind};
use super::syntax::{parse_operand_and_comma, parse_tail};
use super::{OldOp, today};
use crate::arith::build::constant;
use crate::shared::lists::bool_list;
use crate::shared::permutations::permuted;
use crate::shared::shapes::extents;
use crate::vector::attrs::KIND;

pub(super) const OPS: &[OldOp] = &[
    OldOp { names: "vector_transfer_read", parse: parse_read, translate: read },
    OldOp { names: "vector_transfer_write", parse: parse_write, translate: write },
    OldOp { names: "vector.extractelement", parse: parse_extract_lane, translate: extract_lane },
    OldOp { names: "vector.insertelement", parse: parse_insert_lane, translate: insert_lane },
];

/// read = values attr-dict ":" function
fn parse_read(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let operands = p.operands()?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    state.operands = p.resolve_all(position, &operands, inputs)?;
    state.result_types = results.into();
    Ok(())
}

/// write = values attr-dict ":" types
fn parse_write(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let operands = p.operands()?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let types = p.types()?;
    state.operands = p.resolve_all(position, &operands, &types)?;
    Ok(())
}

/// Without a padding, a read promised nothing about lanes that are out of bounds.
fn read(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let ([base], mut indices) = leading_operands(rw, op)?;
    let given = (Some(indices.len()) == base.ty(rw).rank().map(|rank| rank + 1)).then(|| indices.pop()).flatten();
    let poison = OpState::new(today("ub.poison"), op.location(rw)).result(base.ty(rw).element_or_self());
    let padding = given.unwrap_or_else(|| rw.value(poison));
    replace(rw, op, heir(rw, op, "vector.transfer_read").operand(base).operands(&indices).operand(padding))
}

fn write(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let ([value, base], indices) = leading_operands(rw, op)?;
    replace(rw, op, heir(rw, op, "vector.transfer_write").operand(value).operand(base).operands(&indices))
}

/// lane = value "[" (value ":" type)? "]" attr-dict ":" type
fn parse_lane(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<Type> {
    let vector = p.operand()?;
    p.expect("[")?;
    let position = p.typed_operands()?;
    p.expect("]")?;
    let ty = parse_tail(p, state)?;
    state.operands.push(p.resolve(vector, ty)?);
    state.operands.extend(position);
    Ok(ty)
}

fn parse_extract_lane(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_lane(p, state).map(|ty| state.result_types.push(ty.element_or_self()))
}

/// `value "," lane`
fn parse_insert_lane(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let value = parse_operand_and_comma(p)?;
    let ty = parse_lane(p, state)?;
    state.operands.insert(0, p.resolve(value, ty.element_or_self())?);
    state.result_types.push(ty);
    Ok(())
}

fn extract_lane(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let (vector, position) = leading_operands::<1>(rw, op)?;
    access_lane(rw, op, "vector.extract", &vector, &position)
}

fn insert_lane(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let (values, position) = leading_operands::<2>(rw, op)?;
    access_lane(rw, op, "vector.insert", &values, &position)
}

/// The position could be any integer.
fn access_lane(rw: &mut Rewriter<'_>, op: Op, name: &str, values: &[Value], position: &[Value]) -> Verdict {
    let as_index = |&lane: &Value| {
        let cast = OpState::new(today("arith.index_castui"), op.location(rw)).operand(lane).result(Type::INDEX);
        if lane.ty(rw).is_index() { lane } else { rw.value(cast) }
    };
    let position: Values = position.iter().map(as_index).collect();
    let state = heir(rw, op, name).operands(values).operands(&position);
    replace(rw, op, state.with("static_position", Attr::i64_array(&vec![DYNAMIC; position.len()])))
}

/// extract = value "[" attribute % "," "]" attr-dict ":" type, with no type for the result
pub(super) fn parse_extract(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let source = p.operand()?;
    let at = p.position();
    let position = p.attr()?;
    let position = super::edit::numbers(position, 0).ok_or_else(|| p.error(at, "expected a list of integers"))?;
    let ty = parse_tail(p, state)?;
    state.set("static_position", Attr::i64_array(&position));
    state.operands.push(p.resolve(source, ty)?);
    state.result_types.push(match *ty.kind() {
        TypeKind::Vector { shape, element, .. } if position.len() < shape.len() => {
            let scalable = ty.scalable_dims().get(position.len()..).unwrap_or_default();
            Type::new(TypeKind::Vector { shape: &shape[position.len()..], scalable, element })
        }
        _ => ty.element_or_self(),
    });
    Ok(())
}

/// reduction = string "," value ("," value)? attr-dict ":" type "into" type
pub(super) fn parse_reduction(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    if p.next() != Next::String {
        return Err(p.expected("a kind in quotes"));
    }
    state.set("kind", Attr::enumeration(&KIND, p.enum_value(&KIND)?));
    p.expect(",")?;
    let position = p.position();
    let operands = p.operands()?;
    let source = parse_tail(p, state)?;
    p.expect("into")?;
    let result = p.ty()?;
    state.operands = p.resolve_all(position, &operands, &[source, result][..operands.len().clamp(1, 2)])?;
    state.result_types.push(result);
    Ok(())
}

/// multi-reduction = kind "," value attr-dict dimensions ":" type "to" type, with no accumulator
pub(super) fn parse_multi_reduction(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.set("kind", p.enum_attr(&KIND)?);
    p.expect(",")?;
    let source = p.operand()?;
    p.attr_dict(state)?;
    state.set("reduction_dims", p.dense_array(Type::I64)?);
    let ty = p.colon_type()?;
    p.expect("to")?;
    state.result_types.push(p.ty()?);
    state.operands.push(p.resolve(source, ty)?);
    Ok(())
}

pub(super) fn update(rw: &mut Rewriter<'_>, op: Op, age: Age) -> Verdict {
    match op.name(rw).as_str() {
        "vector.transfer_read" | "vector.transfer_write" => {
            let Some(map) = op.property(rw, "permutation_map").and_then(Attr::as_affine_map) else { return Ok(()) };
            if op.property(rw, "in_bounds").is_none() {
                rw.set_attribute(op, "in_bounds", bool_list(map.results().iter().map(|_| false)));
            }
            reorder_mask(rw, op, map, age)?;
        }
        "vector.multi_reduction" if op.operands(rw).len() == 1 => {
            update_vector_kind(rw, op, age)?;
            let ty = result_type(rw, op)?;
            let source = op.operand(rw, 0);
            let kind = kind_of(rw, op).ok_or_else(|| needs("a `kind`"))?;
            let Some(start) = neutral(kind, ty.element_or_self()).and_then(|start| start.spread_over(ty)) else {
                bail!("cannot reduce to `{ty}` with `{kind}`")
            };
            let start = rw.value(constant(start, op.location(rw)));
            rw.modify(op, |ir| ir.set_operands(op, &[source, start]));
        }
        _ => update_vector_kind(rw, op, age)?,
    }
    Ok(())
}

/// Up to LLVM 15, a mask had the dimensions of the vector that are not broadcast, in the vector's order.
pub(super) fn former_mask_type(vector: Type, map: AffineMap) -> Type {
    let kept = extents(vector).iter().zip(map.results()).filter(|(_, result)| result.as_dim().is_some());
    Type::vector(&kept.map(|(&extent, _)| extent).collect::<Vec<_>>(), Type::I1)
}

/// Today its dimensions are in the order of the memory. A mask of the same shape in both orders does
/// not show which is meant.
fn reorder_mask(rw: &mut Rewriter<'_>, op: Op, map: AffineMap, age: Age) -> Verdict {
    let places = op.operand_range(rw, 3);
    let is_read = op.name(rw).as_str() == "vector.transfer_read";
    let vector = if is_read { op.results(rw) } else { op.operands(rw) }.first().map(|vector| vector.ty(rw));
    let (Some(vector), 1) = (vector, places.len()) else { return Ok(()) };
    let mask = op.operand(rw, places.start);
    let dims: Vec<u32> = map.results().iter().filter_map(|result| result.as_dim()).collect();
    let shape = extents(mask.ty(rw));
    if dims.is_sorted() || dims.len() != shape.len() || mask.ty(rw) != former_mask_type(vector, map) {
        return Ok(());
    }
    let mut order: Vec<i64> = (0..dims.len() as i64).collect();
    order.sort_by_key(|&position| dims[position as usize]);
    let ty = Type::vector(&permuted(shape, &order), Type::I1);
    if ty == mask.ty(rw) {
        let is_splat = mask.constant(rw).and_then(Attr::as_dense).is_some_and(|lanes| lanes.is_splat());
        // Dimensions of extent 1 may change places without moving a lane.
        let moved = order.iter().filter(|&&dim| shape[dim as usize] != 1);
        if is_splat || moved.is_sorted() || !is_at_most(age, 15, "had its mask in the order of the vector")? {
            return Ok(());
        }
    }
    let state = OpState::new(today("vector.transpose"), op.location(rw)).operand(mask).result(ty);
    let transposed = rw.value(state.with("permutation", Attr::i64_array(&order)));
    rw.set_operand(op, places.start, transposed);
    Ok(())
}

/// The value that leaves any other as it is when `kind` combines them.
fn neutral(kind: &str, ty: Type) -> Option<Attr> {
    if let Some(format) = ty.float_format() {
        let value = match kind {
            "add" => -0.0,
            "mul" => 1.0,
            "minnumf" | "maxnumf" => f64::NAN,
            "minimumf" => f64::INFINITY,
            "maximumf" => f64::NEG_INFINITY,
            _ => return None,
        };
        return Some(Attr::float(ApFloat::from_f64(format, value)));
    }
    let width = ty.storage_width()?;
    let make = match kind {
        "add" | "or" | "xor" | "maxui" => ApInt::zero,
        "mul" => ApInt::one,
        "and" | "minui" => ApInt::all_ones,
        "maxsi" => ApInt::signed_min,
        "minsi" => ApInt::signed_max,
        _ => return None,
    };
    Some(Attr::integer(ty, make(width)))
}
