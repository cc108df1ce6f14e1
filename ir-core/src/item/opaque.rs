//! Types and attributes that are kept as text.

use std::ops::Range;

use super::Summary;
use crate::intern::keep;
use crate::text::leading_literal;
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
    pub(crate) fn new(dialect: Name, body: &'a str, mentions: &'a [Mention]) -> Self {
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
        Summary::of_text(self.body, !self.mentions.is_empty())
    }
}

/// What looks like the use of an alias in text of an unknown syntax: each `#name` or `!name`, with its offset.
pub fn alias_names(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_$.-".contains(byte);
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            let start = done + memchr::memchr3(b'#', b'!', b'"', &text.as_bytes()[done..])?;
            if text[start..].starts_with('"') {
                done = start + leading_literal(&text[start..])?.len();
                continue;
            }
            done = start + 1 + text.as_bytes()[start + 1..].iter().take_while(is_in_name).count();
            // A name may run into the `-` of an arrow.
            let name = &text[start..done - usize::from(text[done - 1..].starts_with("->"))];
            if name.len() > 1 && !name.contains('.') && !text[done..].starts_with('<') {
                return Some((start, name));
            }
        }
    })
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
    pub(crate) fn new(range: Range<usize>, target: Item) -> Self {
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
