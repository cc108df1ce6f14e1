//! The `memref` dialect: allocating buffers, viewing parts of them, and reading and writing elements.

#[cfg_attr(not(feature = "linalg"), allow(dead_code, reason = "a part is for `linalg`"))]
pub(crate) mod fold;
pub(crate) mod layout;
pub(crate) mod ops;
mod patterns {
    pub(super) mod memory;
    pub(super) mod views;
}
mod slots;
pub(crate) mod syntax;
mod verify;

use ir_core::Dialect;

use crate::shared::casts::Casts;
use crate::shared::reshapes::Reshapes;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("memref", &[ops::MEMORY, ops::ACCESSES, ops::VIEWS, ops::QUERIES])
    .with_constants(crate::arith::materialize);

pub(crate) const CASTS: Casts = Casts { name: ops::Cast::NAME, only_forgets: layout::only_forgets };
const RESHAPES: Reshapes =
    Reshapes { expand: ops::ExpandShape::NAME, collapse: ops::CollapseShape::NAME, casts: CASTS };
