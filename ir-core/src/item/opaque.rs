//! Types and attributes that are kept as text.

use std::ops::Range;

use super::Summary;
use crate::intern::keep;
use crate::{Item, Name};

/// The text of a type or attribute whose dialect is not registered: `dialect<body>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque<'a> {
    dialect: Name,
    body: &'a str,
    mentions: &'a [Mention],
}

impl<'a> Opaque<'a> {
    /// `mentions` are in the order of `body` and do not overlap.
    #[doc(hidden)]
    pub fn new(dialect: Name, body: &'a str, mentions: &'a [Mention]) -> Self {
        Self { dialect, body, mentions }
    }

    /// The dialect's name.
    pub fn dialect(&self) -> Name {
        self.dialect
    }

    /// What follows the dialect's name: `ptr<1>` in `!llvm.ptr<1>`.
    pub fn body(&self) -> &'a str {
        self.body
    }

    /// The name that the body starts with: `ptr` in `!llvm.ptr<1>`.
    pub fn mnemonic(&self) -> &'a str {
        let end = self.body.find(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_');
        &self.body[..end.unwrap_or(self.body.len())]
    }

    /// The parts of the body that refer to something outside it.
    pub fn mentions(&self) -> &'a [Mention] {
        self.mentions
    }

    pub(crate) fn keep(&self) -> Opaque<'static> {
        Opaque { dialect: self.dialect, body: Box::leak(self.body.into()), mentions: keep(self.mentions) }
    }

    pub(crate) fn summary(&self) -> Summary {
        if self.mentions.is_empty() { Summary::LEAF } else { Summary::NOTABLE }
    }
}

/// A part of an opaque body that means something only in its file: an alias, a `distinct`
/// attribute or a resource. Keeping what it stands for lets the printer keep it valid.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mention {
    range: Range<usize>,
    target: Item,
}

impl Mention {
    /// The bytes `range` of a body stand for `target`.
    #[doc(hidden)]
    pub fn new(range: Range<usize>, target: Item) -> Self {
        Self { range, target }
    }

    /// Where it stands in the body.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// What it stands for.
    pub fn target(&self) -> Item {
        self.target
    }
}
