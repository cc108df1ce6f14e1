//! The `ub` dialect: undefined behaviour, deferred or immediate.

use ir_core::constraints::{ANY, AttrConstraint, AttrSyntax};
use ir_core::{Attr, AttrKind, Dialect, Location, OpState, ParametricDef, Traits, Type, ops};

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("ub", &[OPS]).with_attrs(&[&POISON]).with_constants(materialize);

static POISON: ParametricDef = ParametricDef::new("ub.poison");

/// Other dialects may define kinds of poison, so an attribute of an unknown one passes.
const POISON_KIND: AttrConstraint = AttrConstraint::new("a poison attribute", AttrSyntax::Any)
    .such_that("a poison attribute", &|attr| is_poison(attr) || matches!(attr.kind(), AttrKind::Opaque { .. }))
    .with_default(&poison);

ops! {
    const OPS;

    /// A value that makes whatever depends on it undefined.
    pub(crate) Poison = "ub.poison" results(result: ANY) properties(value: POISON_KIND)
        => |op| op.traits(Traits::CONSTANT | Traits::PURE).format("attr-dict (`<` $value^ `>`)? `:` type($result)");

    /// Ends a block that is never run.
    pub(crate) Unreachable = "ub.unreachable" => |op| op.traits(Traits::TERMINATOR).format("attr-dict");
}

/// `#ub.poison`
pub(crate) fn poison() -> Attr {
    POISON.attr(&[])
}

#[inline]
pub(crate) fn is_poison(attr: Attr) -> bool {
    POISON.parameters_of(attr).is_some()
}

pub(crate) fn materialize(value: Attr, ty: Type, location: Location) -> Option<OpState> {
    is_poison(value).then(|| Poison::at(location).with("value", value).result(ty))
}
