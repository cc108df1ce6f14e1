//! The canonicalization patterns of `arith`.

pub(super) mod cast;
pub(super) mod compare;
pub(super) mod float;
pub(super) mod integer;

use ir_core::{Ir, Location, LocationKind, Op, Value};
use smallvec::SmallVec;

/// How many places a merged location passes on. Along a chain of merges the list would otherwise grow
/// by one each time, which takes quadratic memory.
const MOST_MERGED_PLACES: usize = 16;

/// The location of an op that stands for `root` and the ops that define `merged`.
fn merged_location(ir: &Ir, root: Op, merged: &[Value]) -> Location {
    let is_short = |location: &Location| match location.kind() {
        LocationKind::Fused { locations, .. } => locations.len() <= MOST_MERGED_PLACES,
        _ => true,
    };
    let locations: SmallVec<[Location; 4]> = std::iter::once(root.location(ir))
        .chain(merged.iter().map(|value| value.location(ir)).filter(is_short))
        .collect();
    Location::fused(&locations, None)
}
