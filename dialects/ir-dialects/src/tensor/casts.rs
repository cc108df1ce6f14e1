//! What `tensor.cast` can do, for the folds and patterns that look through it or make one.

use ir_core::Type;

use super::ops::{Cast, CollapseShape, ExpandShape};
use crate::shared::casts::Casts;
use crate::shared::reshapes::Reshapes;
use crate::shared::shapes::knows_as_much;

pub(crate) const CASTS: Casts = Casts { name: Cast::NAME, only_forgets };
pub(super) const RESHAPES: Reshapes =
    Reshapes { expand: ExpandShape::NAME, collapse: CollapseShape::NAME, casts: CASTS };

/// Whether two ranked tensor types differ only in extents that `to` leaves open.
pub(crate) fn only_forgets(from: Type, to: Type) -> bool {
    (from.element(), from.encoding()) == (to.element(), to.encoding())
        && from.shape().zip(to.shape()).is_some_and(|(known, other)| knows_as_much(known, other))
}
