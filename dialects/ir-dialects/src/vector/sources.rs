//! Where a vector comes from.

use ir_core::{Attr, DYNAMIC, Ir, Op, OpState, Type, Value};

use super::dims::{Dim, POISON_INDEX, dims};
use super::ops::{Broadcast, Extract, ShapeCast};
use crate::shared::lists::ints_named;
use crate::shared::mixed::{Mixed, MixedList, StoredList, with_mixed};

/// The position of `vector.extract` and `vector.insert`.
pub(super) const POSITION: StoredList = StoredList { numbers: "static_position", values: "dynamic_position" };

/// How many links of a chain of insertions or writes a search follows. Without a limit, the searches
/// from all readers of a long chain would take quadratic time, and one in a cycle would never end.
pub(super) const SEARCH_LIMIT: usize = 128;

/// The scalar that `vector` is a broadcast of.
pub(super) fn splat_source(ir: &Ir, vector: Value) -> Option<Value> {
    Some(vector.producer::<Broadcast>(ir)?.source(ir)).filter(|source| !source.ty(ir).is_vector())
}

/// The operand of the broadcast that defines `vector`, or of a shape cast that only adds leading units.
pub(super) fn broadcast_source(ir: &Ir, vector: Value) -> Option<Value> {
    if let Some(broadcast) = vector.producer::<Broadcast>(ir) {
        return Some(broadcast.source(ir));
    }
    let source = vector.producer::<ShapeCast>(ir)?.source(ir);
    dims(vector.ty(ir)).strip_suffix(&dims(source.ty(ir))[..])?.iter().all(|&dim| dim == Dim::UNIT).then_some(source)
}

/// The position of a `vector.extract` or `vector.insert` as it is stored, with `DYNAMIC` for each value.
pub(super) fn stored_position(ir: &Ir, op: Op) -> &'static [i64] {
    ints_named(ir, op, POSITION.numbers)
}

/// The same, if each entry is a number in range.
pub(super) fn known_position(ir: &Ir, op: Op) -> Option<&'static [i64]> {
    Some(stored_position(ir, op)).filter(|position| !position.contains(&DYNAMIC) && !position.contains(&POISON_INDEX))
}

pub(super) fn position(ir: &Ir, op: Op) -> MixedList {
    POSITION.of(ir, op)
}

/// Takes the part of type `ty` at a known position of `source`, in place of the op `origin`.
pub(super) fn extract_at(ir: &Ir, origin: Op, source: Value, position: &[i64], ty: Type) -> OpState {
    let position: MixedList = position.iter().map(|&entry| Mixed::Static(entry)).collect();
    with_mixed(Extract::at(origin.location(ir)).operand(source), "static_position", &position).result(ty)
}

/// The constant of the mask type `ty` whose lanes are all `value`.
pub(super) fn uniform_bools(ty: Type, value: bool) -> Option<Attr> {
    Attr::bool(value).spread_over(ty)
}
