//! From MLIR's locations to LLVM's, which need a scope of debug information.

use std::sync::Arc;

use ir_core::{Attr, Location, LocationKind};
use smallvec::{SmallVec, smallvec};

use crate::attrs::debug::{SUBPROGRAM, is_local_scope};
use crate::attrs::parameters::field;

/// A `DILocation`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub line: u32,
    pub column: u32,
    pub scope: Attr,
    pub inlined_at: Option<Arc<Place>>,
}

/// How many parts of a location are looked at. Aliases let locations share their parts to any degree.
const MOST_PARTS: usize = 4096;

/// The first subprogram that a part of `location` is fused with.
pub(crate) fn subprogram_in(location: Location) -> Option<Attr> {
    let mut pending: SmallVec<[Location; 4]> = smallvec![location];
    for _ in 0..MOST_PARTS {
        match pending.pop()?.kind() {
            LocationKind::Fused { metadata: Some(metadata), .. } if SUBPROGRAM.describes(metadata) => {
                return Some(metadata);
            }
            LocationKind::Fused { locations, .. } => pending.extend(locations.iter().take(MOST_PARTS).rev().copied()),
            LocationKind::Named { child, .. } => pending.push(child),
            LocationKind::CallSite { callee, caller } => pending.extend([caller, callee]),
            _ => {}
        }
    }
    None
}

/// Where `location` is in a function with this subprogram.
pub(super) fn place_of(location: Location, subprogram: Option<Attr>) -> Option<Place> {
    Search { parts_left: MOST_PARTS }.place(location, subprogram, None)
}

struct Search {
    parts_left: usize,
}

impl Search {
    fn place(&mut self, location: Location, scope: Option<Attr>, inlined_at: Option<&Arc<Place>>) -> Option<Place> {
        self.parts_left = self.parts_left.checked_sub(1)?;
        match location.kind() {
            LocationKind::File { line, column, .. } | LocationKind::FileRange { line, column, .. } => {
                // LLVM has 16 bits for a column, and 0 for one that is not known.
                let column = if column > u16::MAX.into() { 0 } else { column };
                Some(Place { line, column, scope: scope?, inlined_at: inlined_at.cloned() })
            }
            LocationKind::Named { child, .. } => self.place(child, scope, inlined_at),
            LocationKind::CallSite { callee, caller } => {
                let call = self.place(caller, scope, inlined_at).map(Arc::new).or_else(|| inlined_at.cloned())?;
                // The callee must name its own scope. Otherwise all that is known is the call.
                self.place(callee, None, Some(&call)).or_else(|| Some(Place::clone(&call)))
            }
            LocationKind::Fused { metadata, locations } => {
                let scope = metadata.filter(|&metadata| is_local_scope(metadata)).or(scope);
                let mut places = locations.iter().map(|&inner| self.place(inner, scope, inlined_at));
                let first = places.next()??;
                places.try_fold(first, |merged, next| Some(merge(merged, &next?)))
            }
            _ => None,
        }
    }
}

/// `scope` and the local scopes around it.
fn scopes_around(scope: Attr) -> impl Iterator<Item = Attr> {
    std::iter::successors(Some(scope), |&inner| field(inner, "scope").filter(|_| !SUBPROGRAM.describes(inner)))
}

/// What tells the subprogram around a local scope from others.
pub(super) fn identity_of_function(scope: Attr) -> Option<Attr> {
    let subprogram = scopes_around(scope).last()?;
    field(subprogram, "recId").or_else(|| field(subprogram, "id")).or(Some(subprogram))
}

/// What two places have in common, or the first if they are in different functions.
fn merge(first: Place, second: &Place) -> Place {
    let others: Vec<Attr> = scopes_around(second.scope).collect();
    match scopes_around(first.scope).find(|scope| others.contains(scope)) {
        Some(scope) if first.inlined_at == second.inlined_at => {
            let line = if first.line == second.line { first.line } else { 0 };
            let column = if first.line == second.line && first.column == second.column { first.column } else { 0 };
            Place { line, column, scope, ..first }
        }
        _ => first,
    }
}
