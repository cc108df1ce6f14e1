//! What the author wrote that has no meaning: the names of values, blocks and aliases, and comments.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::{Block, Item, Location, Op, Value};

/// Filled in by the parser on request, and used by the printer. Passes need not know of it: what
/// survives keeps its handle, and what replaces an op usually has its location.
#[derive(Clone, Debug, Default)]
pub struct Annotations {
    /// In source order.
    pub ops: Vec<OpAnnotation>,
    /// Each without its `%`.
    pub arguments: FxHashMap<Value, SmolStr>,
    /// Each without its `^`.
    pub blocks: FxHashMap<Block, SmolStr>,
    /// The first name that each was given, with its `#` or `!`.
    pub aliases: FxHashMap<Item, SmolStr>,
    /// The comments of a file that has no op.
    pub lone_comments: Vec<Box<str>>,
}

#[derive(Clone, Debug)]
pub struct OpAnnotation {
    pub op: Op,
    /// The location that it had when it was read.
    pub location: Location,
    pub result_count: usize,
    /// The name of each group of results, with the position of the group's first.
    pub names: Vec<(usize, SmolStr)>,
    /// Whole comments, with their `//`.
    pub above: Vec<Box<str>>,
    pub beside: Option<Box<str>>,
    pub below: Vec<Box<str>>,
}
