//! The passes that serve any dialect.

mod canonicalize;
mod casts;
mod cse;
mod equivalence;
mod graphviz;
mod inline;
mod inspect;
mod licm;
mod mem2reg;
mod sccp;
mod symbols;

pub use canonicalize::Canonicalize;
pub use casts::ReconcileUnrealizedCasts;
pub(crate) use casts::reconcile_casts;
pub use cse::Cse;
pub use inline::Inline;
pub use inspect::{PrintOpStats, StripDebugInfo};
pub use licm::LoopInvariantCodeMotion;
pub use mem2reg::Mem2Reg;
pub use sccp::Sccp;
pub use symbols::{SymbolDce, SymbolPrivatize};

use crate::PassInfo;

pub(crate) const ALL: &[PassInfo] = &[
    canonicalize::INFO,
    casts::INFO,
    cse::INFO,
    graphviz::INFO,
    inline::INFO,
    inspect::STATS,
    inspect::STRIP,
    licm::INFO,
    mem2reg::INFO,
    sccp::INFO,
    symbols::DCE,
    symbols::PRIVATIZE,
];
