//! When two texts of an unknown syntax are the same: blanks between tokens do not count, and an alias is as good as
//! its definition.

use std::cell::RefCell;

use ir_core::internal::methods::*;
use ir_core::internal::{AliasReach, ElementLimits, FileContext, Hole, Piece, RegionHead, Template, TypeSuffix};
use ir_core::{Attr, AttrKind, Item, Name, Writer};
use rustc_hash::FxHashMap;

use super::Classes;
use crate::sides::{Both, Side};

pub(super) type Spelling = Vec<Token>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Token {
    Character(char),
    /// A string, or text that might be a comment.
    Verbatim(usize),
    /// Brackets with their contents. So a spelling stays short, however often aliases multiply it.
    Group(usize),
    Operand(u32),
    Successor(u32),
    Region(u32),
    /// The number of a name that a carried op declares.
    Declared(u32),
    /// What a declared name stands for: a region, and an argument of that.
    Argument(u32, u32),
}

#[derive(Default)]
pub(super) struct Spellings {
    verbatim: FxHashMap<Box<str>, usize>,
    groups: FxHashMap<Spelling, usize>,
    of_items: Both<FxHashMap<Item, Option<Spelling>>>,
}

/// A spelling that is being made.
#[derive(Default)]
struct Draft {
    tokens: Spelling,
    /// Where the open brackets are in `tokens`.
    openers: Vec<usize>,
    follows_blank: bool,
}

fn is_in_word(token: Token) -> bool {
    matches!(token, Token::Character(character) if character.is_alphanumeric() || "_$.".contains(character))
}

impl Draft {
    fn push(&mut self, token: Token) {
        let parts_words = std::mem::take(&mut self.follows_blank)
            && is_in_word(token)
            && self.tokens.last().copied().is_some_and(is_in_word);
        if parts_words {
            self.tokens.push(Token::Character(' '));
        }
        self.tokens.push(token);
    }
}

/// The length of the string literal that `text` starts with.
fn literal_length(text: &str) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            b'"' => return offset + 1,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    text.len()
}

impl Spellings {
    fn add_verbatim(&mut self, draft: &mut Draft, text: &str) {
        let next = self.verbatim.len();
        draft.push(Token::Verbatim(*self.verbatim.entry(text.into()).or_insert(next)));
    }

    fn add_text(&mut self, draft: &mut Draft, mut text: &str) {
        while let Some(first) = text.chars().next() {
            let mut length = first.len_utf8();
            match first {
                '"' => {
                    length = literal_length(text);
                    self.add_verbatim(draft, &text[..length]);
                }
                '/' if text.starts_with("//") => {
                    length = text.find('\n').unwrap_or(text.len());
                    self.add_verbatim(draft, &text[..length]);
                }
                '-' if text.starts_with("->") => {
                    length = 2;
                    self.add_verbatim(draft, "->");
                }
                '<' | '(' | '[' | '{' => {
                    draft.openers.push(draft.tokens.len());
                    draft.push(Token::Character(first));
                }
                '>' | ')' | ']' | '}' if let Some(start) = draft.openers.pop() => {
                    draft.push(Token::Character(first));
                    let next = self.groups.len();
                    let group = *self.groups.entry(draft.tokens.split_off(start)).or_insert(next);
                    draft.push(Token::Group(group));
                }
                _ if first.is_ascii_whitespace() => draft.follows_blank = true,
                _ => draft.push(Token::Character(first)),
            }
            text = &text[length..];
        }
    }
}

/// Has a writer leave a mark for each alias and each large item, so that no text is spelled out twice.
struct Marks<'a> {
    classes: &'a Classes,
    side: Side,
    /// Each with the name under which unknown text mentions it.
    marked: RefCell<Vec<(Item, Option<String>)>>,
}

const MARK: &str = "\0";

impl FileContext for Marks<'_> {
    fn reach(&self) -> AliasReach {
        AliasReach::All
    }

    fn alias(&self, item: Item) -> Option<&str> {
        // The spelling of a small one may depend on where it stands, as `1` does for `1 : i64`.
        const LARGEST_UNMARKED: u32 = 8;
        if item.summary().size <= LARGEST_UNMARKED {
            return None;
        }
        self.marked.borrow_mut().push((item, None));
        Some(MARK)
    }

    fn mention<'a>(&'a self, written: &'a str, target: Item) -> Option<&'a str> {
        self.marked.borrow_mut().push((target, Some(written.into())));
        Some(MARK)
    }

    fn distinct_number(&mut self, attr: Attr) -> usize {
        self.classes.distinct_number(self.side, attr)
    }

    fn use_resource(&mut self, _: Name) {}
}

impl Classes {
    /// The classes of the items in `item` must be known. Text that holds the mark itself has no spelling.
    pub(super) fn spelling(&mut self, side: Side, item: Item) -> Option<Spelling> {
        let mut draft = Draft::default();
        match item {
            Item::Attr(attr) if let AttrKind::Carried(template) = attr.kind() => {
                self.add_template(&mut draft, side, &template.read())?;
            }
            _ => self.add_written(&mut draft, side, item)?,
        }
        Some(draft.tokens)
    }

    fn add_written(&mut self, draft: &mut Draft, side: Side, item: Item) -> Option<()> {
        let mut text = String::new();
        let mut marks = Marks { classes: self, side, marked: RefCell::default() };
        let mut writer = <Writer as WriterInternals>::new(&mut text, &mut marks, ElementLimits::default());
        match item {
            Item::Type(ty) => writer.type_structure(ty),
            Item::Attr(attr) => writer.attr_structure(attr, TypeSuffix::Always),
        }
        let marked = marks.marked.into_inner();
        if text.matches(MARK).count() != marked.len() {
            return None;
        }
        let mut marked = marked.into_iter();
        for piece in text.split(MARK) {
            self.spellings.add_text(draft, piece);
            if let Some((target, written)) = marked.next() {
                self.add_mention(draft, side, written.as_deref().unwrap_or_default(), target)?;
            }
        }
        Some(())
    }

    fn add_mention(&mut self, draft: &mut Draft, side: Side, written: &str, target: Item) -> Option<()> {
        if written.starts_with(['#', '!']) {
            let class = self.of(side, target);
            self.mentions.push((class, written.into()));
        }
        if !self.spellings.of_items[side].contains_key(&target) {
            let spelling = self.spelling(side, target);
            self.spellings.of_items[side].insert(target, spelling);
        }
        for &token in self.spellings.of_items[side][&target].as_ref()? {
            draft.push(token);
        }
        Some(())
    }

    fn add_template(&mut self, draft: &mut Draft, side: Side, template: &Template) -> Option<()> {
        let mut pieces = Vec::new();
        template.for_each_piece(|piece| pieces.push(piece));
        let mut before = "";
        for piece in pieces {
            match piece {
                Piece::Text(text) => {
                    self.spellings.add_text(draft, text);
                    before = text;
                }
                Piece::Hole(Hole::Mention { target, .. }, written) => self.add_mention(draft, side, written, target)?,
                Piece::Hole(Hole::Operand(index), _) => draft.push(Token::Operand(index)),
                Piece::Hole(Hole::Successor(index), _) => draft.push(Token::Successor(index)),
                Piece::Hole(Hole::Region(index), _) => draft.push(Token::Region(index)),
                Piece::Hole(Hole::Name(number), _) => self.add_declared(draft, template, number, before),
                Piece::Hole(Hole::LineBreak, _) => draft.follows_blank = true,
                Piece::Hole(Hole::ArgumentLocation { .. }, _) => {}
            }
        }
        for (index, head) in (0..).zip(&template.regions) {
            if let RegionHead::Declared(numbers) = head {
                draft.push(Token::Region(index));
                draft.tokens.extend(numbers.iter().map(|&number| Token::Declared(number)));
            }
        }
        Some(())
    }

    fn add_declared(&mut self, draft: &mut Draft, template: &Template, number: u32, before: &str) {
        draft.push(Token::Declared(number));
        let Some(name) = template.names.get(number as usize) else { return };
        draft.tokens.extend(name.home.map(|(region, index)| Token::Argument(region, index)));
        draft.tokens.extend(name.namesake.map(Token::Operand));
        // A port of a hardware module is known by its name.
        let last_word = before.trim_end().rsplit(|character: char| !character.is_alphanumeric()).next();
        let is_port = matches!(last_word, Some("in" | "out" | "inout"));
        if let Some(spelling) = name.spelling.as_deref().filter(|_| is_port) {
            self.spellings.add_verbatim(draft, spelling);
        }
    }
}
