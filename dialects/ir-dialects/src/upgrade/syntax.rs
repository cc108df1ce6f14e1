//! Old custom syntax that fills in an op of today.

use ir_core::{Attr, OpParser, OpState, Operand, ParseResult, Type, TypeKind, Types};

use super::{Parse, linalg, vector};
use crate::affine::syntax::control::{parse_condition, parse_range};
use crate::func::syntax::{parse_function_body, parse_function_head};
use crate::linalg::attrs::Function;
use crate::shared::syntax::{parse_body, parse_then_and_else};
use crate::vector::syntax::{parse_masked_read, parse_masked_write};

/// An old name, today's, and the syntax that went with the old one.
pub(super) const RESPELLED: &[(&str, &str, Parse)] = &[
    ("func", "func.func", parse_function),
    ("builtin.func", "func.func", parse_function),
    ("for", "affine.for", parse_for),
    ("if", "affine.if", parse_if),
];

/// The syntax to try when today's fails. Of the two, at most one may get as far as a region, or
/// nested ops would be read ever more often.
pub(super) const FORMER: &[(&str, Parse)] = &[
    ("arith.select", parse_select),
    ("scf.reduce", parse_reduce),
    ("scf.execute_region", parse_execute_region),
    ("tensor.extract", parse_element),
    ("tensor.expand_shape", parse_expansion),
    ("memref.expand_shape", parse_expansion),
    ("bufferization.to_tensor", |p, state| parse_unary(p, state, |buffer| (buffer, tensor_like(buffer)))),
    ("bufferization.to_buffer", |p, state| parse_unary(p, state, |buffer| (tensor_like(buffer), buffer))),
    ("vector.extract", vector::parse_extract),
    ("vector.transfer_read", |p, state| parse_masked_read(p, state, vector::former_mask_type)),
    ("vector.transfer_write", |p, state| parse_masked_write(p, state, vector::former_mask_type)),
    ("vector.reduction", vector::parse_reduction),
    ("vector.multi_reduction", vector::parse_multi_reduction),
    ("linalg.fill", linalg::parse_call_style),
    ("linalg.copy", linalg::parse_call_style),
    ("linalg.pooling_nwc_max_unsigned", |p, state| linalg::parse_unsigned_pooling(p, state, Function::MaxUnsigned)),
    ("linalg.pooling_nwc_min_unsigned", |p, state| linalg::parse_unsigned_pooling(p, state, Function::MinUnsigned)),
    ("linalg.pooling_nhwc_max_unsigned", |p, state| linalg::parse_unsigned_pooling(p, state, Function::MaxUnsigned)),
    ("linalg.pooling_nhwc_min_unsigned", |p, state| linalg::parse_unsigned_pooling(p, state, Function::MinUnsigned)),
];

/// At first, a location stood before the op's region.
fn parse_leading_location(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.location = p.optional_location()?.unwrap_or(state.location);
    Ok(())
}

/// function = head location? region?
fn parse_function(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let arguments = parse_function_head(p, state)?;
    parse_leading_location(p, state)?;
    let outer = p.ir().begin_op(state.name);
    let body = parse_function_body(p, state, &arguments);
    p.ir().end_op(outer);
    body?;
    // Before there was visibility, any function could be only declared.
    if state.regions.iter().all(|region| region.is_empty(p.ir())) && state.get("sym_visibility").is_none() {
        state.set("sym_visibility", Attr::string("private"));
    }
    Ok(())
}

/// for = value "=" bound "to" bound ("step" integer)? location? region
fn parse_for(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let variable = parse_range(p, state)?;
    parse_leading_location(p, state)?;
    parse_body(p, state, &[variable])?;
    p.attr_dict(state)
}

/// if = set inputs location? region ("else" (region | "if" if))?
fn parse_if(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_condition(p, state)?;
    parse_leading_location(p, state)?;
    parse_then_and_else(p, state)
}

/// `attr-dict ":" type`
pub(super) fn parse_tail(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<Type> {
    p.attr_dict(state)?;
    p.colon_type()
}

/// `value ","`
pub(super) fn parse_operand_and_comma(p: &mut OpParser<'_>) -> ParseResult<Operand> {
    let operand = p.operand()?;
    p.expect(",").map(|()| operand)
}

/// `value attr-dict ":" type`, from which `types` finds those of the operand and the result.
pub(super) fn parse_unary(
    p: &mut OpParser<'_>,
    state: &mut OpState,
    types: fn(Type) -> (Type, Type),
) -> ParseResult<()> {
    let operand = p.operand()?;
    let (from, to) = types(parse_tail(p, state)?);
    state.operands.push(p.resolve(operand, from)?);
    state.result_types.push(to);
    Ok(())
}

/// The tensor with the shape and the elements of `buffer`.
pub(super) fn tensor_like(buffer: Type) -> Type {
    match *buffer.kind() {
        TypeKind::MemRef { shape, element, .. } if !element.is_memref() => {
            Type::new(TypeKind::Tensor { shape, element, encoding: None })
        }
        _ => buffer,
    }
}

/// select = value "," value "," value attr-dict ":" type, with a condition for each element
fn parse_select(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let operands = p.operands()?;
    let ty = parse_tail(p, state)?;
    state.operands = p.resolve_all(position, &operands, &[ty.with_element(Type::I1), ty, ty])?;
    state.result_types.push(ty);
    Ok(())
}

/// reduce = "(" value ")" ":" type region
fn parse_reduce(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    p.expect("(")?;
    let operand = p.operand()?;
    p.expect(")")?;
    let ty = p.colon_type()?;
    state.operands.push(p.resolve(operand, ty)?);
    state.regions.push(p.region(&[])?);
    Ok(())
}

/// execute-region = "->" type ("," type)+ region attr-dict, as LLVM 13 printed it
fn parse_execute_region(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    p.expect("->")?;
    state.result_types.push(p.ty()?);
    p.expect(",")?;
    state.result_types.extend(p.types()?);
    state.regions.push(p.region(&[])?);
    p.attr_dict(state)
}

/// element = value "[" values "]" attr-dict ":" type, which may be unranked
pub(super) fn parse_element(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let source = p.operand()?;
    let indices = p.list("[", "]", OpParser::operand)?;
    let ty = parse_tail(p, state)?;
    state.operands.push(p.resolve(source, ty)?);
    state.operands.extend(p.resolve_each(&indices, Type::INDEX)?);
    state.result_types.push(ty.element_or_self());
    Ok(())
}

/// expansion = value reassociation attr-dict ":" type "into" type
fn parse_expansion(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let source = p.operand()?;
    state.set("reassociation", p.attr()?);
    let ty = parse_tail(p, state)?;
    p.expect("into")?;
    state.result_types = Types::from_elem(p.ty()?, 1);
    state.operands.push(p.resolve(source, ty)?);
    Ok(())
}
