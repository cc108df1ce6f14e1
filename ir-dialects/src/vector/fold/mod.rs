//! Folds.

mod extract;
mod memory;
mod slices;
mod values;

pub(super) use extract::extract;
use ir_core::{Attr, Folded, Folder, Op, Value};
pub(super) use memory::*;
pub(super) use slices::*;
pub(super) use values::*;

use super::dims::POISON_INDEX;
use super::sources::{position, position_group, stored_position};
use crate::shared::mixed::{Mixed, dynamic_half, fold_mixed, static_half};
use crate::shared::shapes::extents;

/// Makes operand number `index` be `source`, unless it is already, as it may be in a graph region.
fn reroute(folder: &mut Folder<'_>, op: Op, index: usize, source: Value) -> Option<Folded> {
    (op.operand(folder, index) != source).then(|| {
        folder.set_operand(op, index, source);
        Folded::InPlace
    })
}

fn set_position(folder: &mut Folder<'_>, op: Op, position: &[Mixed]) {
    let group = position_group(folder, op);
    folder.set_operand_group(op, group, &dynamic_half(position));
    folder.set_property_at(op, 0, Some(Attr::i64_array(&static_half(position))));
}

/// Moves the constants of a position in `vector` into its array, if they are valid there.
fn absorb_constants(folder: &mut Folder<'_>, op: Op, vector: Value) -> Option<Folded> {
    let mut entries = position(folder, op);
    let mut changed = false;
    for (entry, &extent) in entries.iter_mut().zip(extents(vector.ty(folder))) {
        changed |= fold_mixed(folder, std::slice::from_mut(entry), |number| (POISON_INDEX..extent).contains(&number));
    }
    changed.then(|| {
        set_position(folder, op, &entries);
        Folded::InPlace
    })
}

fn poison_position(folder: &Folder<'_>, op: Op) -> Option<Folded> {
    stored_position(folder, op).contains(&POISON_INDEX).then(|| crate::ub::poison().into())
}
