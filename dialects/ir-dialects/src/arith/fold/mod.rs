//! The folds of `arith` ops. Each tries its identities before it computes on constants, so `sNaN - 0` stays
//! signaling.
//!
//! Constants are computed exactly in the op's own type, and an `index` is taken to have 64 bits. Where an op would give
//! poison or be undefined, a fold may give any value.

pub(super) mod cast;
pub(super) mod compare;
pub(super) mod float;
pub(super) mod integer;

use ir_core::{ApInt, Folder};

use super::operands::is_int;

#[inline]
fn rhs_is(ir: &Folder<'_>, test: impl FnOnce(&ApInt) -> bool) -> bool {
    is_int(ir.constant(1), test)
}
