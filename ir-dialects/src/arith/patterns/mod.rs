//! Canonicalization patterns.

mod cast;
mod compare;
mod float;
mod integer;

pub(super) use cast::*;
pub(super) use compare::*;
pub(super) use float::*;
pub(super) use integer::*;
use ir_core::{Ir, Location, LocationKind, Op, OpState, Rewriter, Value};
use smallvec::SmallVec;

/// How many places a merged location passes on. Along a chain of merges the list would otherwise grow
/// by one each time, which takes quadratic memory.
const MOST_MERGED_PLACES: usize = 16;

/// The location of an op that stands for `root` and the ops that define `merged`.
fn merged_location(ir: &Ir, root: Op, merged: &[Value]) -> Location {
    let is_short = |location: &Location| !matches!(location.kind(), LocationKind::Fused { locations, .. } if locations.len() > MOST_MERGED_PLACES);
    let locations: SmallVec<[Location; 4]> = std::iter::once(root.location(ir))
        .chain(merged.iter().map(|value| value.location(ir)).filter(is_short))
        .collect();
    Location::fused(&locations, None)
}

/// Ends a pattern.
fn replace(rewriter: &mut Rewriter<'_>, op: Op, state: OpState) -> Option<()> {
    rewriter.replace_with(op, state);
    Some(())
}
