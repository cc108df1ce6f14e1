//! The folds of `arith` ops. Each tries its identities before it computes on constants, so `sNaN - 0` stays
//! signaling.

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
