//! What `memref.cast` can do, for the folds and patterns that look through it or make one.

use ir_core::{Ir, Type, Value, compatible_shapes};

use super::ops::{Cast, CollapseShape, ExpandShape};
use crate::shared::casts::Casts;
use crate::shared::reshapes::Reshapes;
use crate::shared::shapes::{extents, knows_as_much, may_equal};
use crate::shared::strides::Strided;

pub(crate) const CASTS: Casts = Casts { name: Cast::NAME, only_forgets };
pub(super) const RESHAPES: Reshapes =
    Reshapes { expand: ExpandShape::NAME, collapse: CollapseShape::NAME, casts: CASTS };

/// Whether `memref.cast` can turn one type into the other.
pub(crate) fn can_cast(from: Type, to: Type) -> bool {
    let layouts_agree = || {
        from.layout() == to.layout()
            || Strided::of(from).zip(Strided::of(to)).is_some_and(|(from, to)| {
                may_equal(from.offset, to.offset) && compatible_shapes(&from.strides, &to.strides)
            })
    };
    from.element() == to.element()
        && from.memory_space() == to.memory_space()
        && match (from.shape(), to.shape()) {
            (Some(from), Some(to)) => compatible_shapes(from, to) && layouts_agree(),
            (from, to) => from.is_some() || to.is_some(),
        }
}

/// Whether each extent, stride and offset that is static in `to` is static in `from`.
fn only_forgets(from: Type, to: Type) -> bool {
    Strided::of(from)
        .zip(Strided::of(to))
        .is_some_and(|(known, other)| knows_as_much(extents(from), extents(to)) && known.knows_as_much(&other))
}

/// The ranked memref that `value` is a cast of.
pub(crate) fn ranked_source(ir: &Ir, value: Value) -> Option<Value> {
    CASTS.source(ir, value).filter(|source| source.ty(ir).rank().is_some())
}
