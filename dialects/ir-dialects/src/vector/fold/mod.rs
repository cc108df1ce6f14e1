//! The folds of `vector` ops.

pub(super) mod extract;
pub(super) mod memory;
pub(super) mod slices;
pub(super) mod values;

use ir_core::{Folded, Folder, Ir, Op, Value};

use super::dims::POISON_INDEX;
use super::sources::{position, stored_position};
use crate::shared::mixed::{Mixed, fold_mixed};
use crate::shared::shapes::extents;
use crate::ub::attrs::poison;
use crate::vector::sources::POSITION;

fn set_position(ir: &mut Ir, op: Op, position: &[Mixed]) {
    POSITION.set(ir, op, position);
}

/// Moves the constants of a position in `vector` into its array, if they are valid there.
fn absorb_constants(ir: &mut Folder<'_>, op: Op, vector: Value) -> Option<Folded> {
    let mut entries = position(ir, op);
    let mut changed = false;
    for (entry, &extent) in entries.iter_mut().zip(extents(vector.ty(ir))) {
        changed |= fold_mixed(ir, std::slice::from_mut(entry), |number| (POISON_INDEX..extent).contains(&number));
    }
    changed.then(|| {
        set_position(ir, op, &entries);
        Folded::InPlace
    })
}

/// An op with -1 in its position becomes poison, as its definition says.
fn poison_position(ir: &Folder<'_>, op: Op) -> Option<Folded> {
    stored_position(ir, op).contains(&POISON_INDEX).then(|| poison().into())
}
