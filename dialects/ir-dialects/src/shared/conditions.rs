//! Writing in what a branch tells about its condition.

use ir_core::{Attr, Ir, Op, Rewriter, Value};

use crate::arith::build::constant;

/// Up to this many uses of a condition, its use list is shorter than the code that it guards is likely to be.
pub(crate) const FEW_USES: usize = 8;

/// The ops and operand positions at which `user` holds `value`.
pub(crate) fn positions_in(ir: &Ir, user: Op, value: Value) -> impl Iterator<Item = (Op, usize)> {
    user.operands(ir).iter().enumerate().filter(move |entry| *entry.1 == value).map(move |entry| (user, entry.0))
}

/// Puts the constant `holds` in these places, if there are any.
pub(crate) fn set_to_bool(rw: &mut Rewriter<'_>, places: &[(Op, usize)], holds: bool, op: Op) -> bool {
    if !places.is_empty() {
        let known = rw.value(constant(Attr::bool(holds), op.location(rw)));
        for &(user, index) in places {
            rw.set_operand(user, index, known);
        }
    }
    !places.is_empty()
}
