//! Loads and stores of vectors that have several rows.

use ir_core::{Attr, InsertPoint, Op, OpState, Type, Values};
use ir_dialects::memref::ops as memref;
use ir_dialects::shapes::Mixed;
use ir_dialects::vector::ops::{Load, Store, TypeCast};

use super::rows::{Dim, leading_shape, row_by_row_with, row_type, shape_of, vector_type};
use crate::emit::{Emitter, one};

/// One access for each row, further along in the dimensions before the last. A stated alignment is that of the first
/// row, so the others keep it only where each element has it.
pub(super) fn contiguous(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let base = op.operands_named(e, "base")[0];
    let element = base.ty(e).element_or_self();
    let vector = op.operand_types(e).into_iter().chain(op.result_types(e)).find(|ty| ty.is_vector())?;
    let rank = base.ty(e).rank()?;
    // A masked access may have more dimensions than its memref. That has a meaning only if their extent is 1.
    let surplus = leading_shape(vector)?.len().saturating_sub(rank.saturating_sub(1));
    if element.is_vector() || shape_of(vector)[..surplus].iter().any(|&extent| extent != 1) {
        return None;
    }
    let last_index = op.operands(e).iter().position(|&operand| operand == base)? + rank;
    let alignment = op.def(e).property_index("alignment")?;
    let element_bytes = i64::from(element.width().unwrap_or(32) / 8);
    let holds_for_all = op.property_at(e, alignment).and_then(Attr::as_i64).is_none_or(|bytes| bytes <= element_bytes);
    row_by_row_with(e, op, &|e, state, position| {
        let position = &position[surplus..];
        for (index, &step) in state.operands[last_index - position.len()..].iter_mut().zip(position) {
            *index = e.advanced(*index, Mixed::Static(step));
        }
        if !holds_for_all && position.iter().any(|&step| step != 0) {
            state.set_property_at(alignment, None);
        }
    })
}

/// `expandload` and `compressstore` take the lanes in row-major order, so they become the same op on one long row.
pub(super) fn packed(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let mut state = OpState::like(e, op);
    let [.., mask, lanes] = &mut state.operands[..] else { return None };
    let ty = lanes.ty(e);
    leading_shape(ty).filter(|leading| !leading.is_empty() && mask.ty(e).shape() == ty.shape())?;
    let flat = vector_type(&[Dim::fixed(ty.element_count()?)], ty.element_or_self());
    *mask = e.reshape(*mask, flat.with_element(Type::I1));
    *lanes = e.reshape(*lanes, flat);
    state.result_types.fill(flat);
    let results = Values::from(e.insert(state).results(e));
    Some(results.into_iter().map(|result| e.reshape(result, ty)).collect())
}

/// Whether a `type_cast` would find the lanes elsewhere than they are. LLVM packs the lanes of a row, and pads the row
/// to a power of two.
pub fn moves_lanes_apart(from: Type, to: Type) -> bool {
    let vector = to.element_or_self();
    if from.element_or_self().is_vector() == vector.is_vector() {
        return false;
    }
    let vector = if vector.is_vector() { vector } else { from.element_or_self() };
    let width = vector.element_or_self().storage_width().unwrap_or(64);
    let length = shape_of(row_type(vector))[0];
    let scalars = if from.element_or_self().is_vector() { to } else { from };
    let has_one_row = scalars.element_count() == Some(length);
    width < 8 || !width.is_power_of_two() || !has_one_row && !(length as u64).is_power_of_two()
}

/// Where it does, `memref.load` from the cast becomes `vector.load` from its source, and likewise for stores.
pub(super) fn type_cast(e: &mut Emitter<'_, '_>, op: TypeCast) -> Option<Values> {
    let source = op.source(e);
    let cast = op.result(e);
    let users: Vec<Op> = cast.users(e).collect();
    let is_access = |user: &Op| {
        user.is::<memref::Load>(e) || user.cast::<memref::Store>(e).is_some_and(|store| store.value(e) != cast)
    };
    let ty = cast.ty(e).element_or_self();
    if !moves_lanes_apart(source.ty(e), cast.ty(e)) || !ty.is_vector() || !users.iter().all(is_access) {
        return None;
    }
    let zero = e.index(0);
    for user in users {
        let location = user.location(e);
        let mut indices = user.operands_named(e, "indices").to_vec();
        indices.resize(indices.len() + shape_of(ty).len(), zero);
        let state = match user.cast::<memref::Store>(e) {
            Some(store) => Store::build(store.value(e), source, &indices).at(location),
            None => Load::build(source, &indices).result(ty).at(location),
        };
        e.at(InsertPoint::Before(user), |rewriter| rewriter.replace_with(user, state));
    }
    // Nothing uses the cast any more.
    one(source)
}
