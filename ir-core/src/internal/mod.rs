//! What the parser, the printer, the passes and the macros need of this crate. It may change in any release.

pub mod methods;

pub use crate::annotations::{Annotations, OpAnnotation};
pub use crate::carried::{DeclaredName, Hole, Piece, RegionHead, Template};
pub use crate::def::{Derivation, Hooks, Part, group_range, with_row_attributes};
pub use crate::format::{Argument, Clause, Element, Format, OptionalGroup, TypeList};
pub use crate::graph::{Draft, Handle, LackedItems, SideTable};
pub use crate::item::{Holds, Summary, alias_names};
pub use crate::large::OwnerGuard;
pub use crate::repeats::Repeats;
pub use crate::syntax::{ParserBackend, PrinterBackend};
pub use crate::text::{
    AliasReach, ElementLimits, FileContext, TypeSuffix, unescape, write_hex, write_name, write_string,
};
pub use crate::threads::{has_spare_thread, map_in_parallel, map_runs_in_parallel, runs_of, stream_in_parallel};
