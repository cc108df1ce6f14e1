//! The enums and attributes of `ub`.

use ir_core::constraints::{AttrConstraint, AttrSyntax};
use ir_core::{Attr, AttrKind, ParametricDef};

pub(super) static POISON: ParametricDef = ParametricDef::new("ub.poison");

/// Other dialects may define kinds of poison, so an attribute of an unknown one passes.
pub(super) const POISON_KIND: AttrConstraint = AttrConstraint::new("a poison attribute", AttrSyntax::Any)
    .such_that("a poison attribute", &|attr| is_poison(attr) || matches!(attr.kind(), AttrKind::Opaque { .. }))
    .with_default(&poison);

/// `#ub.poison`
pub(crate) fn poison() -> Attr {
    POISON.attr(&[])
}

#[inline]
pub(crate) fn is_poison(attr: Attr) -> bool {
    POISON.parameters_of(attr).is_some()
}
