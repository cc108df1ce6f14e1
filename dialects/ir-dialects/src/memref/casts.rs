//! What `memref.cast` can do, for the folds and patterns that look through it or make one.

use ir_core::{Ir, Type, Value, compatible_shapes};

use super::ops::{Cast, CollapseShape, ExpandShape};
use crate::shared::casts::Casts;
use crate::shared::reshapes::Reshapes;
use crate::shared::shapes::{claims_no_extent, extents, knows_as_much, may_equal};
use crate::shared::strides::{Strided, has_identity_layout};

pub(crate) const CASTS: Casts = Casts { name: Cast::NAME, only_forgets };
pub(super) const RESHAPES: Reshapes =
    Reshapes { expand: ExpandShape::NAME, collapse: CollapseShape::NAME, casts: CASTS };

/// Whether `memref.cast` can turn one type into the other.
pub fn can_cast(from: Type, to: Type) -> bool {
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

/// Whether a buffer of type `from` is sure to have the layout of `to`, given that it has the extents.
pub fn claims_no_layout(from: Type, to: Type) -> bool {
    if to.rank().is_none() || from.rank().is_some() && from.layout() == to.layout() {
        return true;
    }
    let (Some(known), Some(claimed)) = (Strided::of(from), Strided::of(to)) else { return false };
    // In the identity layout a stride of `?` is not just any: it leaves no gaps.
    let claims_no_gaps = has_identity_layout(to) && claimed.count_dynamic() > 0;
    if claims_no_gaps { has_identity_layout(from) } else { known.knows_as_much(&claimed) }
}

/// Whether a cast holds for every buffer, so that it may run anywhere.
pub(super) fn always_holds(ir: &Ir, cast: Cast) -> bool {
    let from = cast.source(ir).ty(ir);
    let to = cast.result_type(ir, 0);
    claims_no_extent(from, to) && claims_no_layout(from, to)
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
