//! Short spellings of an op's types. Each falls back on a function type.

use ir_core::{
    Directive, Ir, Op, OpParser, OpPrinter, OpState, Operand, ParseResult, Slot, Type, TypeKind, Types, Value, counted,
};

use crate::shared::tensor::tuple_members;

/// elementwise = operands dictionary? ":" (type | function-type)
pub(crate) fn parse_elementwise(p: &mut OpParser<'_>, op: &mut OpState) -> ParseResult<()> {
    let operands = p.separated(OpParser::operand)?;
    p.attr_dict(op)?;
    parse_one_or_all(p, op, &operands)
}

/// `":" (type | function-type)`
pub(super) fn parse_one_or_all(p: &mut OpParser<'_>, op: &mut OpState, operands: &[Operand]) -> ParseResult<()> {
    p.expect(":")?;
    let position = p.position();
    let ty = p.ty()?;
    if let Some((inputs, results)) = ty.as_function() {
        op.operands = p.resolve_all(position, operands, inputs)?;
        op.result_types.extend_from_slice(results);
    } else {
        op.operands = p.resolve_each(operands, ty)?;
        op.result_types.push(ty);
    }
    Ok(())
}

pub(crate) fn print_elementwise(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    let operands = op.operands(ir);
    p.text(" ").values(operands).attr_dict(op, &[]).text(" : ");
    match op.results(ir) {
        [result] if operands.iter().all(|operand| operand.ty(ir) == result.ty(ir)) => p.ty(result.ty(ir)),
        _ => p.function_type(&op.operand_types(ir), &op.result_types(ir)),
    };
}

/// Gives a type for each slot, the result last: from a function type, or else as `expand` makes of the type.
fn parse_short(
    p: &mut OpParser<'_>,
    slots: &mut [Slot<Operand>],
    expand: fn(&mut OpParser<'_>, Type) -> ParseResult<Types>,
) -> ParseResult<()> {
    let position = p.position();
    let ty = p.ty()?;
    let types = match ty.as_function() {
        Some((inputs, &[result])) if inputs.len() + 1 == slots.len() => {
            inputs.iter().copied().chain([result]).collect()
        }
        Some(_) => {
            let inputs = counted(slots.len() - 1, "input");
            return Err(p.error(position, format!("expected a function type with {inputs} and one result")));
        }
        None => expand(p, ty)?,
    };
    if types.is_empty() {
        return Err(p.error(position, format!("`{ty}` cannot be the result of this op")));
    }
    for (slot, ty) in slots.iter_mut().zip(types) {
        slot.types.push(ty);
    }
    Ok(())
}

/// Writes what `shorten` makes of the types, or if that is nothing, a function type.
fn print_short(p: &mut OpPrinter<'_>, slots: &[Slot<Value>], shorten: fn(&[Type]) -> Option<Types>) {
    let types: Types = slots.iter().flat_map(|slot| slot.types.iter().copied()).collect();
    let (inputs, result) = types.split_at(types.len().saturating_sub(1));
    match shorten(&types) {
        Some(short) => p.types(&short),
        None => p.function_type(inputs, result),
    };
}

/// The one type of the operand and the result.
pub(crate) const SAME_TYPE: Directive = Directive::new(
    "SameType",
    &|p, slots| parse_short(p, slots, |_, ty| Ok(Types::from_elem(ty, 2))),
    &|p, _, slots| {
        print_short(p, slots, |types| match *types {
            [operand, result] if operand == result => Some(Types::from_slice(&[result])),
            _ => None,
        });
    },
);

fn part_of(complex: Type) -> Option<Type> {
    let part = complex.element()?.complex_part()?;
    matches!(complex.kind(), TypeKind::Tensor { .. }).then(|| complex.with_element(part))
}

/// The type of the result, which tells that of the parts.
pub(crate) const COMPLEX_TYPE: Directive = Directive::new(
    "ComplexType",
    &|p, slots| {
        parse_short(p, slots, |_, ty| {
            Ok(part_of(ty).map_or_else(Types::new, |part| Types::from_slice(&[part, part, ty])))
        })
    },
    &|p, _, slots| {
        print_short(p, slots, |types| match *types {
            [lhs, rhs, result] if lhs == rhs && part_of(result) == Some(lhs) => Some(Types::from_slice(&[result])),
            _ => None,
        });
    },
);

/// The type of the predicate, and that of all else.
pub(crate) const SELECT_TYPE: Directive = Directive::new(
    "SelectType",
    &|p, slots| {
        parse_short(p, slots, |p, pred| {
            p.expect(",")?;
            let ty = p.ty()?;
            Ok(Types::from_slice(&[pred, ty, ty, ty]))
        })
    },
    &|p, _, slots| {
        print_short(p, slots, |types| match *types {
            [pred, on_true, on_false, result] if on_true == result && on_false == result => {
                Some(Types::from_slice(&[pred, result]))
            }
            _ => None,
        });
    },
);

/// The type of the result, which tells those of the members.
pub(crate) const TUPLE_TYPE: Directive = Directive::new(
    "TupleType",
    &|p, slots| {
        let [members, result] = slots else { unreachable!("the format gives two slots") };
        let position = p.position();
        let ty = p.ty()?;
        let types = tuple_members(ty).ok_or_else(|| p.error(position, format!("expected a tuple, found `{ty}`")))?;
        members.types.extend_from_slice(types);
        result.types.push(ty);
        Ok(())
    },
    &|p, _, slots| _ = p.types(slots.last().map_or(&[], |result| &result.types)),
);
