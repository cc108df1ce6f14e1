//! The parts of a text that an analysis gives.

use std::borrow::Cow;
use std::ops::Range;

use ir_core::{Op, OpName, Value};

use crate::lexer::unescape;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NameKind {
    /// `%name`
    Value,
    /// `^name`
    Block,
    /// `@name`, or the string of a `sym_name`
    Symbol,
    /// `#name`
    AttrAlias,
    /// `!name`
    TypeAlias,
    /// `dialect.op`, with its quotes in the generic form
    Op,
}

/// One definition or use of a name.
#[derive(Clone, Debug)]
pub struct NameSpan {
    pub(super) kind: NameKind,
    pub(super) range: Range<u32>,
    pub(super) statement: u32,
    pub(super) definition: Option<u32>,
    pub(super) value: Option<Value>,
    pub(super) scope: Range<u32>,
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl NameSpan {
    /// What it stands for.
    pub fn kind(&self) -> NameKind {
        self.kind
    }

    /// Where it stands, with its `%` or other sign, and without the `#1` that picks a result.
    pub fn range(&self) -> Range<usize> {
        widen(&self.range)
    }

    /// The name itself in the analysed `text`: without its sign, quotes and escapes.
    pub fn identifier<'t>(&self, text: &'t str) -> Cow<'t, [u8]> {
        let written = &text[self.range()];
        let bare = written.strip_prefix(['%', '^', '@', '#', '!']).unwrap_or(written);
        if bare.starts_with('"') { unescape(bare) } else { bare.as_bytes().into() }
    }

    /// The innermost of [`Analysis::statements`](super::Analysis::statements) that holds it.
    pub fn statement(&self) -> usize {
        self.statement as usize
    }

    /// The one of [`Analysis::names`](super::Analysis::names) that defines it, which for a definition is itself.
    ///
    /// A name in a carried op that may either be a new one or use a visible one counts as a use. Which symbol a
    /// carried op defines is a guess.
    pub fn definition(&self) -> Option<usize> {
        self.definition.map(|index| index as usize)
    }

    /// The value that it names, if the op that makes that could be read.
    pub fn value(&self) -> Option<Value> {
        self.value
    }

    /// For the definition of a value, the text that follows it in its region, or in the op that declares it. For a
    /// label, its region. Otherwise it is empty.
    pub fn scope(&self) -> Range<usize> {
        widen(&self.scope)
    }
}

/// What a statement is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StatementKind {
    /// An op, or text that stands where one should.
    Op,
    /// The label of a block, with its arguments.
    Label,
    /// The definition of an alias.
    Alias,
    /// `{-# ... #-}`
    Resources,
}

/// An op with its regions, a label, or the definition of an alias.
#[derive(Clone, Debug)]
pub struct Statement {
    pub(super) kind: StatementKind,
    pub(super) range: Range<u32>,
    pub(super) parent: Option<u32>,
    pub(super) op: Option<Op>,
    pub(super) known_op: Option<OpName>,
}

impl Statement {
    /// What it is.
    pub fn kind(&self) -> StatementKind {
        self.kind
    }

    /// From its first token to its last.
    pub fn range(&self) -> Range<usize> {
        widen(&self.range)
    }

    /// The op in whose region it stands, as one of [`Analysis::statements`](super::Analysis::statements).
    pub fn parent(&self) -> Option<usize> {
        self.parent.map(|index| index as usize)
    }

    /// Its op, if the [IR](super::Analysis::ir) has one for it.
    pub fn op(&self) -> Option<Op> {
        self.op
    }

    /// The registered op that it names, even if it is faulty.
    pub fn known_op(&self) -> Option<OpName> {
        self.known_op
    }
}
