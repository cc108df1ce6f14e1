//! The passes that serve any dialect.

mod canonicalize;
mod casts;
mod cse;
mod equivalence;

pub use canonicalize::Canonicalize;
pub use casts::ReconcileUnrealizedCasts;
pub(crate) use casts::reconcile_casts;
pub use cse::Cse;

use crate::PassInfo;

pub(crate) const ALL: &[PassInfo] = &[canonicalize::INFO, casts::INFO, cse::INFO];
