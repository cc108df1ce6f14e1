//! Where an op or a block argument comes from.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::intern::{compare_by_address, interner, keep};
use crate::item::Summary;
use crate::{Attr, Item, Name};

/// A place in a source, or a combination of places.
///
/// Nearly every op has a file location of its own, so the line and column are held here and only
/// the file is interned.
///
/// ```
/// let location = ir_core::Location::file("main.calc", 3, 14);
/// let (file, line, column) = location.position().unwrap();
/// assert_eq!(format!("{}:{line}:{column}", file.text()), "main.calc:3:14");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    shared: Shared,
    line: u32,
    column: u32,
}

/// The structure of a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named as in MLIR's grammar")]
pub enum LocationKind<'a> {
    /// `unknown`
    Unknown,
    /// `"file":line:column`
    File { file: Name, line: u32, column: u32 },
    /// `"file":line:column to end_line:end_column`
    FileRange { file: Name, line: u32, column: u32, end_line: u32, end_column: u32 },
    /// `"name"(child)`
    Named { name: Name, child: Location },
    /// `callsite(callee at caller)`
    CallSite { callee: Location, caller: Location },
    /// `fused<metadata>[locations]`
    Fused { metadata: Option<Attr>, locations: &'a [Location] },
}

#[derive(Clone, Copy)]
struct Shared(&'static SharedData);
compare_by_address!(Shared);

struct SharedData {
    kind: LocationKind<'static>,
    summary: Summary,
}

interner!(static LOCATIONS: SharedData);

impl LocationKind<'_> {
    fn keep(self) -> LocationKind<'static> {
        match self {
            Self::Unknown => LocationKind::Unknown,
            Self::File { file, line, column } => LocationKind::File { file, line, column },
            Self::FileRange { file, line, column, end_line, end_column } => {
                LocationKind::FileRange { file, line, column, end_line, end_column }
            }
            Self::Named { name, child } => LocationKind::Named { name, child },
            Self::CallSite { callee, caller } => LocationKind::CallSite { callee, caller },
            Self::Fused { metadata, locations } => LocationKind::Fused { metadata, locations: keep(locations) },
        }
    }

    fn for_each_location(self, mut visit: impl FnMut(Location)) {
        match self {
            Self::Named { child, .. } if child != Location::UNKNOWN => visit(child),
            Self::CallSite { callee, caller } => {
                visit(callee);
                visit(caller);
            }
            Self::Fused { locations, .. } => {
                for &location in locations {
                    visit(location);
                }
            }
            _ => {}
        }
    }

    fn metadata(self) -> Option<Attr> {
        if let Self::Fused { metadata, .. } = self { metadata } else { None }
    }

    fn summary(self) -> Summary {
        let mut summary = Summary::NOTABLE;
        if let Some(metadata) = self.metadata() {
            summary.include(metadata.into());
        }
        self.for_each_location(|child| summary.include_summary(child.summary()));
        summary
    }
}

impl Location {
    /// `loc(unknown)`
    pub const UNKNOWN: Location = {
        static DATA: SharedData = SharedData { kind: LocationKind::Unknown, summary: Summary::NOTABLE };
        Location { shared: Shared(&DATA), line: 0, column: 0 }
    };

    /// The location with exactly this structure.
    pub fn new(kind: LocationKind<'_>) -> Location {
        let (kind, line, column) = match kind {
            LocationKind::Unknown => return Location::UNKNOWN,
            LocationKind::File { file, line, column } => {
                (LocationKind::File { file, line: 0, column: 0 }, line, column)
            }
            other => (other, 0, 0),
        };
        let create = || SharedData { kind: kind.keep(), summary: kind.summary() };
        Location { shared: Shared(LOCATIONS.intern(&kind, |data| data.kind == kind, create)), line, column }
    }

    /// `"file":line:column`, both counted from 1.
    pub fn file(file: impl Into<Name>, line: u32, column: u32) -> Location {
        Location::new(LocationKind::File { file: file.into(), line, column })
    }

    /// Another place in this location's file, at no cost. Any other kind of location stays as it is.
    #[inline]
    pub fn at(self, line: u32, column: u32) -> Location {
        if let LocationKind::File { .. } = self.shared.0.kind { Location { line, column, ..self } } else { self }
    }

    /// One location for several. Unknown and repeated ones are dropped, and a fused one with the
    /// same metadata is opened up.
    pub fn fused(locations: &[Location], metadata: Option<Attr>) -> Location {
        /// A list this short is searched directly, so the usual case allocates nothing.
        const FEW: usize = 8;
        let mut parts = SmallVec::<[Location; FEW]>::new();
        let mut later_parts = FxHashSet::default();
        let mut add = |part: Location| {
            if !parts.iter().take(FEW).any(|&known| known == part) && (parts.len() < FEW || later_parts.insert(part)) {
                parts.push(part);
            }
        };
        for location in locations {
            match location.kind() {
                LocationKind::Unknown => {}
                LocationKind::Fused { metadata: inner, locations } if inner == metadata => {
                    for &location in locations {
                        add(location);
                    }
                }
                _ => add(*location),
            }
        }
        match (parts.as_slice(), metadata) {
            ([], None) => Location::UNKNOWN,
            ([only], None) => *only,
            ([], _) => Location::new(LocationKind::Fused { metadata, locations: &[Location::UNKNOWN] }),
            (locations, _) => Location::new(LocationKind::Fused { metadata, locations }),
        }
    }

    /// The structure, to match on.
    pub fn kind(self) -> LocationKind<'static> {
        match self.shared.0.kind {
            LocationKind::File { file, .. } => LocationKind::File { file, line: self.line, column: self.column },
            other => other,
        }
    }

    /// The first file, line and column in this location.
    pub fn position(self) -> Option<(Name, u32, u32)> {
        let mut pending = vec![self];
        let mut seen = FxHashSet::default();
        while let Some(location) = pending.pop() {
            match location.kind() {
                LocationKind::File { file, line, column } | LocationKind::FileRange { file, line, column, .. } => {
                    return Some((file, line, column));
                }
                kind if seen.insert(location) => {
                    let first = pending.len();
                    kind.for_each_location(|child| pending.push(child));
                    pending[first..].reverse();
                }
                _ => {}
            }
        }
        None
    }

    /// Facts about the whole tree under this location.
    pub(crate) fn summary(self) -> Summary {
        self.shared.0.summary
    }

    pub(super) fn for_each_child(self, visit: &mut dyn FnMut(Item)) {
        if let Some(metadata) = self.kind().metadata() {
            visit(metadata.into());
        }
        self.kind().for_each_location(|child| visit(Attr::from(child).into()));
    }
}
