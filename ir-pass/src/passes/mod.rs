//! The passes that serve any dialect.

mod canonicalize;
mod casts;
mod cse;
mod equivalence;
mod graphviz;
mod inline;
mod licm;
mod mem2reg;
mod op_stats;
mod sccp;
mod strip_debuginfo;
mod symbol_dce;
mod symbol_privatize;
mod symbols;

pub use canonicalize::Canonicalize;
pub use casts::ReconcileUnrealizedCasts;
pub(crate) use casts::reconcile_casts;
pub use cse::Cse;
pub use inline::Inline;
pub use licm::LoopInvariantCodeMotion;
pub use mem2reg::Mem2Reg;
pub use op_stats::PrintOpStats;
pub use sccp::Sccp;
pub use strip_debuginfo::StripDebugInfo;
pub use symbol_dce::SymbolDce;
pub use symbol_privatize::SymbolPrivatize;

use crate::PassInfo;

pub(crate) const ALL: &[PassInfo] = &[
    canonicalize::INFO,
    casts::INFO,
    cse::INFO,
    graphviz::INFO,
    inline::INFO,
    licm::INFO,
    mem2reg::INFO,
    op_stats::INFO,
    sccp::INFO,
    strip_debuginfo::INFO,
    symbol_dce::INFO,
    symbol_privatize::INFO,
];
