//! The rules of `arith` ops.

use ir_core::{Attr, AttrKind, Ir, Op, Type, Verdict, ensure};

use super::ops::{Constant, Select, bool_like};
use crate::shared::verify::end_types;

pub(super) fn constant(ir: &Ir, constant: Constant) -> Verdict {
    check_constant(constant.value(ir), constant.result_type(ir, 0))
}

#[inline]
pub(super) fn check_constant(value: Attr, ty: Type) -> Verdict {
    ensure!(!ty.is_integer() || ty.is_signless_integer(), "needs a signless integer type, not `{ty}`");
    if matches!(value.kind(), AttrKind::Integer { .. } | AttrKind::Float(_)) {
        return Ok(());
    }
    // An attribute of an unknown dialect may well hold elements.
    let may_hold_elements = ty.is_shaped() && matches!(value.kind(), AttrKind::Opaque { .. });
    ensure!(value.is_elements() || may_hold_elements, "needs an integer, a float or elements as its value");
    ensure!(
        !ty.is_scalable() || value.as_dense().is_some_and(|dense| dense.is_splat()),
        "needs a splat for `{ty}`, whose length is not known"
    );
    Ok(())
}

pub(super) fn select(ir: &Ir, select: Select) -> Verdict {
    let condition = select.operand(ir, 0).ty(ir);
    let result = select.result_type(ir, 0);
    ensure!(
        condition == Type::I1 || condition == bool_like(result),
        "needs a condition that is `i1` or has the shape of `{result}`, not `{condition}`"
    );
    Ok(())
}

/// A conversion changes only the elements, so even a `?` must stay one.
pub(super) fn same_container(ir: &Ir, cast: Op) -> Verdict {
    let (from, to) = end_types(ir, cast);
    ensure!(
        from.is_tensor() == to.is_tensor()
            && (!from.is_tensor() || from.shape() == to.shape())
            && from.encoding() == to.encoding(),
        "can change only the element type, not `{from}` to `{to}`"
    );
    Ok(())
}

fn element_types(ir: &Ir, cast: Op) -> (Type, Type) {
    let (from, to) = end_types(ir, cast);
    (from.element_or_self(), to.element_or_self())
}

pub(super) fn widens(ir: &Ir, cast: Op) -> Verdict {
    let (from, to) = element_types(ir, cast);
    ensure!(from.width() < to.width(), "must widen its operand, but `{to}` is no wider than `{from}`");
    Ok(())
}

pub(super) fn narrows(ir: &Ir, cast: Op) -> Verdict {
    let (from, to) = element_types(ir, cast);
    ensure!(from.width() > to.width(), "must narrow its operand, but `{to}` is no narrower than `{from}`");
    Ok(())
}

pub(crate) fn index_cast(ir: &Ir, cast: Op) -> Verdict {
    let (from, to) = element_types(ir, cast);
    ensure!(from.is_index() != to.is_index(), "converts between `index` and an integer, not from `{from}` to `{to}`");
    Ok(())
}

pub(super) fn bitcast(ir: &Ir, cast: Op) -> Verdict {
    let (from, to) = element_types(ir, cast);
    ensure!(from.width() == to.width(), "needs types of one width, not `{from}` and `{to}`");
    Ok(())
}
