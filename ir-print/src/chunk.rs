//! Printed text whose file-wide parts are still open.

use ir_core::internal::TypeSuffix;
use ir_core::{Attr, Item, Location, Op, Type};

#[derive(Default)]
pub(crate) struct Chunk {
    pub text: String,
    /// Each with its offset in `text`.
    pub holes: Vec<(usize, Hole)>,
    /// In the order in which MLIR looks for aliases, which is not always that of the text.
    pub visits: Vec<Visit>,
    /// The pieces of its long blocks. Their visits are in `visits`.
    pub parts: Vec<Chunk>,
}

/// How much a chunk held at some time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    pub text: usize,
    holes: usize,
    visits: usize,
}

/// What lies between two marks of a chunk.
#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    pub chunk: &'a Chunk,
    pub start: Mark,
    pub end: Mark,
}

impl Chunk {
    pub fn end(&self) -> Mark {
        Mark { text: self.text.len(), holes: self.holes.len(), visits: self.visits.len() }
    }

    pub fn whole(&self) -> Section<'_> {
        Section { chunk: self, start: Mark::default(), end: self.end() }
    }
}

impl<'a> Section<'a> {
    pub fn holes(self) -> &'a [(usize, Hole)] {
        &self.chunk.holes[self.start.holes..self.end.holes]
    }

    /// Takes away all up to the next [`Hole::Function`], and gives what was before that.
    pub fn take_until_function(&mut self) -> Self {
        let is_function = |entry: &(usize, Hole)| entry.1 == Hole::Function;
        let number = self.holes().iter().position(is_function).expect("each job has left a hole");
        let end = Mark { text: self.holes()[number].0, holes: self.start.holes + number, ..self.start };
        let before = Self { end, ..*self };
        self.start = Mark { holes: end.holes + 1, ..end };
        before
    }

    pub fn visits(self) -> &'a [Visit] {
        &self.chunk.visits[self.start.visits..self.end.visits]
    }
}

/// Functions that follow each other in one chunk, which spares many small allocations.
pub(crate) struct Run {
    pub chunk: Chunk,
    /// Where each function starts, and where the last ends.
    pub marks: Vec<Mark>,
}

impl Run {
    pub fn functions(&self) -> impl Iterator<Item = Section<'_>> + Clone {
        self.marks.array_windows().map(|&[start, end]| Section { chunk: &self.chunk, start, end })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Hole {
    Type(Type),
    Attr(Attr, TypeSuffix),
    /// An op's `loc(...)`.
    OpLocation(Location),
    /// An argument's `loc(...)`, which may hold aliases but not be one.
    ArgumentLocation(Location),
    /// What the text of a carried op mentions: the attribute that holds the text, and the number of the hole.
    Mention(Attr, u32),
    /// The text of the next [`Job`].
    Function,
    /// A place in [`Chunk::parts`].
    Part(usize),
    /// The hex digits of large dense data, which go straight to the output.
    Hex(Attr),
}

#[derive(Clone, Copy)]
pub(crate) enum Visit {
    Item(Item),
    /// An op's location, whose alias may be defined after the ops.
    Trailing(Location),
    /// MLIR makes no aliases for this, but what unknown bodies in it mention is still needed.
    MentionsOnly(Attr),
    /// The visits of the next [`Job`].
    Function,
}

/// A function that is printed by itself.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub op: Op,
    pub indent: usize,
    pub default_dialect: &'static str,
}
