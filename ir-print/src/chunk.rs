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
    /// The chunk of this function, by its place in the list of [`Job`]s.
    Function(usize),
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
    Function(usize),
}

/// A function that is printed by itself.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub op: Op,
    pub indent: usize,
    pub default_dialect: &'static str,
}
