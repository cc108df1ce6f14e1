//! The `tensor` dialect: making tensors, and taking them apart and putting them together.

#[cfg_attr(not(feature = "linalg"), allow(dead_code, reason = "a part is for `linalg`"))]
pub(crate) mod build;
#[cfg_attr(not(feature = "linalg"), allow(dead_code, reason = "a part is for `linalg`"))]
pub(crate) mod destination;
pub(crate) mod fold;
pub(crate) mod ops;
mod patterns {
    pub(super) mod casts;
    pub(super) mod elements;
    pub(super) mod pads;
    pub(super) mod slices;
}
mod verify;

use ir_core::{Dialect, Type};

use crate::shared::casts::Casts;
use crate::shared::reshapes::Reshapes;
use crate::shared::shapes::knows_as_much;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("tensor", &[ops::SOURCES, ops::ELEMENTS, ops::SLICES, ops::SHAPES])
    .with_constants(crate::complex::materialize);

pub(crate) const CASTS: Casts = Casts { name: ops::Cast::NAME, only_forgets };
const RESHAPES: Reshapes =
    Reshapes { expand: ops::ExpandShape::NAME, collapse: ops::CollapseShape::NAME, casts: CASTS };

/// Whether two ranked tensor types differ only in extents that `to` leaves open.
pub(crate) fn only_forgets(from: Type, to: Type) -> bool {
    (from.element(), from.encoding()) == (to.element(), to.encoding())
        && from.shape().zip(to.shape()).is_some_and(|(known, other)| knows_as_much(known, other))
}
