//! The passes that serve any dialect.

mod canonicalize;
mod cse;
mod equivalence;

pub use canonicalize::Canonicalize;
pub use cse::Cse;

use crate::PassInfo;

pub(crate) const ALL: &[PassInfo] = &[canonicalize::INFO, cse::INFO];
