//! Simplifications of `llvm` ops. They are few, as LLVM makes the rest.

use ir_core::{ApInt, Attr, AttrKind, Folded, Folder, Ir, Location, Op, OpState, Signedness, Traits, Type, Value};

use crate::attrs::parameters::integers;
use crate::attrs::{BLOCK_ADDRESS, IntPredicate, POISON, UNDEF, ZERO};
use crate::ops::{
    AddressOf, Alloca, BlockAddress, Constant, ExtractValue, GetElementPtr, ICmp, Index, InsertValue, Poison,
    ShuffleVector, Undef, Zero,
};
use crate::{types, verify};

/// The op for a value that something folded to.
pub(crate) fn materialize(value: Attr, ty: Type, location: Location) -> Option<OpState> {
    let state = if value.as_flat_symbol_ref().is_some() && types::is_pointer(ty) {
        AddressOf::at(location).with("global_name", value)
    } else if BLOCK_ADDRESS.describes(value) {
        BlockAddress::at(location).with("block_addr", value)
    } else if ZERO.describes(value) {
        Zero::at(location)
    } else if UNDEF.describes(value) {
        Undef::at(location)
    } else if POISON.describes(value) {
        Poison::at(location)
    } else if types::is_llvm_kind(ty) && verify::values::check_value(value, ty).is_ok() {
        Constant::at(location).with("value", value)
    } else {
        return None;
    };
    Some(state.result(ty))
}

/// The value of a constant of integer type. Its attribute may have another width, or be an `index`.
pub(crate) fn integer_of(ir: &Ir, value: Value) -> Option<ApInt> {
    if value.producer::<Zero>(ir).is_some() && value.ty(ir).is_integer() {
        return Some(ApInt::zero(value.ty(ir).width()?));
    }
    let attr = value.producer::<Constant>(ir).map(|constant| constant.value(ir)).or_else(|| value.constant(ir))?;
    let bits = attr.as_int()?;
    let is_signed = bits.width() > 1 && attr.ty()?.signedness() != Some(Signedness::Unsigned);
    Some(bits.resize(value.ty(ir).width()?, is_signed))
}

/// The same for an operand, of which an analysis may know more.
fn integer_at(ir: &Folder<'_>, op: Op, index: usize) -> Option<ApInt> {
    let known = ir.constant(index).and_then(Attr::as_int).cloned();
    known.or_else(|| integer_of(ir, op.operand(ir, index)))
}

fn integer_result(ir: &Ir, op: Op, value: ApInt) -> Option<Folded> {
    let ty = op.result_type(ir, 0);
    ty.is_integer().then(|| Attr::integer(ty, value).into())
}

/// `add %constant, %x` becomes `add %x, %constant`, also where the constant's attribute has another type.
pub(crate) fn constant_last(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let &[lhs, rhs] = op.operands(ir) else { return None };
    let is_constant = |value: Value| value.op(ir).is_some_and(|producer| producer.has(ir, Traits::CONSTANT));
    if !is_constant(lhs) || is_constant(rhs) {
        return None;
    }
    ir.set_operands(op, &[rhs, lhs]);
    Some(Folded::InPlace)
}

/// `or 1, 2` becomes 3. Where `disjoint` does not hold the result is poison, which any value refines.
pub(crate) fn or(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    integer_result(ir, op, &integer_at(ir, op, 0)? | &integer_at(ir, op, 1)?)
}

/// `shl 1, 2` becomes 4, if the amount is below the width.
pub(crate) fn shift_left(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let value = integer_at(ir, op, 0)?;
    let amount = integer_at(ir, op, 1)?.to_u64().filter(|&amount| amount < value.width().into())?;
    integer_result(ir, op, value.shl(amount as u32))
}

/// `zext` of a constant becomes the wider constant.
pub(crate) fn zero_extend(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    integer_result(ir, op, integer_at(ir, op, 0)?.zext(op.result_type(ir, 0).width()?))
}

/// `icmp "eq" %x, %x` becomes true, and an `alloca` is not null. That holds in address space 0, where nothing lives at
/// null.
pub(crate) fn compare(ir: &mut Folder<'_>, compare: ICmp) -> Option<Folded> {
    let is_equality = match IntPredicate::of(compare.predicate(ir))? {
        IntPredicate::Eq => true,
        IntPredicate::Ne => false,
        _ => return None,
    };
    let lhs = compare.lhs(ir);
    let rhs = compare.rhs(ir);
    let is_slot = |value: Value| value.producer::<Alloca>(ir).is_some() && value.ty(ir) == types::pointer(0);
    let is_null = |value: Value| value.producer::<Zero>(ir).is_some();
    let are_equal = if lhs == rhs {
        true
    } else if is_slot(lhs) && is_null(rhs) || is_null(lhs) && is_slot(rhs) {
        false
    } else {
        return None;
    };
    Some(Attr::bool(are_equal == is_equality).spread_over(compare.res(ir).ty(ir))?.into())
}

/// `cast %x : T to T` and `cast (cast %x : T to U) : U to T` become `%x`, and any other two casts of one kind become
/// one. A `bitcast` keeps all bits, and LLVM takes an `addrspacecast` to keep the place.
pub(crate) fn chained_cast(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let input = op.operand(ir, 0);
    let ty = op.result_type(ir, 0);
    if input.ty(ir) == ty {
        return Some(input.into());
    }
    let source = input.op(ir).filter(|&inner| inner != op && inner.name(ir) == op.name(ir))?.operand(ir, 0);
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    ir.set_operand(op, 0, source);
    Some(Folded::InPlace)
}

/// `shufflevector %v, %w [0]` becomes `%v` if that has one element.
pub(crate) fn shuffle(ir: &mut Folder<'_>, shuffle: ShuffleVector) -> Option<Folded> {
    let ty = shuffle.v1(ir).ty(ir);
    match integers(shuffle.mask(ir)) {
        &[lane @ (0 | 1)] if ty.shape() == Some(&[1]) && !ty.is_scalable() => {
            Some(shuffle.operand(ir, lane as usize).into())
        }
        _ => None,
    }
}

/// `getelementptr %p[0]` becomes `%p`, and an index that is a small constant moves into the op. Indices are signed, so
/// the width of one does not matter.
pub(crate) fn address(ir: &mut Folder<'_>, address: GetElementPtr) -> Option<Folded> {
    let mut operands = vec![address.base(ir)];
    let mut raw = Vec::new();
    let mut position = 0;
    for index in address.indices(ir) {
        raw.push(match index {
            Index::Constant(constant) => constant,
            Index::Dynamic(value) => {
                position += 1;
                let known = integer_at(ir, *address, position).and_then(|known| known.to_i64());
                known.filter(|known| (-(1 << 28)..1 << 28).contains(known)).unwrap_or_else(|| {
                    operands.push(value);
                    GetElementPtr::DYNAMIC
                })
            }
        });
    }
    if raw == [0] && operands[0].ty(ir) == address.res(ir).ty(ir) {
        return Some(operands[0].into());
    }
    if operands.len() == address.operands(ir).len() {
        return None;
    }
    ir.set_operands(*address, &operands);
    ir.set_attribute(*address, "rawConstantIndices", Attr::int_array(Type::I32, &raw));
    Some(Folded::InPlace)
}

/// Looks for the member in what made the container:
/// - `extractvalue (extractvalue %c[0])[1]` becomes `extractvalue %c[0, 1]`;
/// - `extractvalue (insertvalue %v, %c[0])[0]` becomes `%v`, and with `[0, 1]` it becomes `extractvalue %v[1]`;
/// - an insertion somewhere else is skipped;
/// - a member of a constant is a constant.
pub(crate) fn extract(ir: &mut Folder<'_>, extract: ExtractValue) -> Option<Folded> {
    /// Many extractions from one long chain would take quadratic time, and code that cannot run may have a cycle.
    const LONGEST_WALK: usize = 1024;
    let mut container = extract.container(ir);
    let mut position = integers(extract.position(ir)).to_vec();
    for step in 0.. {
        if step == LONGEST_WALK {
            return None;
        }
        if let Some(outer) = container.producer::<ExtractValue>(ir) {
            position.splice(..0, integers(outer.position(ir)).iter().copied());
            container = outer.container(ir);
            continue;
        }
        let Some(insert) = container.producer::<InsertValue>(ir) else { break };
        let inserted = integers(insert.position(ir));
        if position == inserted {
            return Some(insert.value(ir).into());
        } else if position.starts_with(inserted) {
            position.drain(..inserted.len());
            container = insert.value(ir);
        } else if inserted.starts_with(&position) {
            break;
        } else {
            container = insert.container(ir);
        }
    }
    if let Some(member) = constant_member(ir, container, &position) {
        return Some(member.into());
    }
    if container == extract.container(ir) {
        return None;
    }
    ir.set_operand(*extract, 0, container);
    ir.set_attribute(*extract, "position", Attr::i64_array(&position));
    Some(Folded::InPlace)
}

fn constant_member(ir: &Ir, container: Value, position: &[i64]) -> Option<Attr> {
    let producer = container.op(ir)?;
    let fills = [(Zero::NAME, &ZERO), (Undef::NAME, &UNDEF), (Poison::NAME, &POISON)];
    if let Some((_, fill)) = fills.into_iter().find(|fill| fill.0 == producer.name(ir)) {
        return Some(fill.attr(&[]));
    }
    let mut member = producer.cast::<Constant>(ir)?.value(ir);
    let mut ty = container.ty(ir);
    for &index in position {
        let length = types::as_array(ty).map(|array| array.1);
        member = match (member.as_array(), member.as_dense()) {
            (Some(members), _) => *members.get(index as usize)?,
            // Only a list of scalars is taken apart: the shape of the elements need not be that of the type.
            (_, Some(dense)) if dense.ty().rank() == Some(1) && Some(dense.len()) == length => {
                dense.element(index as usize)
            }
            _ if let AttrKind::Sparse { ty: shaped, indices, values } = *member.kind()
                && shaped.rank() == Some(1) =>
            {
                let values = values.as_dense()?;
                let entry = indices.as_dense()?.numbers().position(|place| place.to_i64() == Some(index));
                entry.map_or_else(|| Attr::zero(shaped.element()?), |entry| Some(values.element(entry)))?
            }
            _ if [&ZERO, &UNDEF, &POISON].iter().any(|fill| fill.describes(member)) => member,
            _ => return None,
        };
        ty = types::member_at(ty, &[index])?;
    }
    // The elements may be narrower than the type says, and other folds would take them at their word.
    Some(member).filter(|member| member.ty().is_none_or(|own| own == ty))
}
