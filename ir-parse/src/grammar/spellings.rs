//! Telling when two unknown types or attributes are one, spelled in two ways. Blanks between tokens do not matter,
//! and an alias is as good as its definition. The spelling that a file has first stands for the others.

use std::fmt::Write;
use std::ops::Range;

use ir_core::{Attr, Item, Type};
use rustc_hash::FxHashMap;

use super::{Shared, T};
use crate::frontend::Lexicon;

#[derive(Default)]
pub(super) struct Spellings {
    /// For each spelling, the one that stands for it.
    chosen: FxHashMap<Item, Item>,
    by_shape: FxHashMap<(String, Option<Type>), Item>,
    /// Those that stand for themselves, in the order of the file.
    pub firsts: Vec<Item>,
    /// A number for what stands in each pair of brackets or quotes. A shape has these in place of the contents, so
    /// it stays short however often aliases multiply them.
    groups: FxHashMap<String, usize>,
    aliases: FxHashMap<Item, String>,
}

impl Spellings {
    /// The item that stands for the opaque `item`.
    #[inline]
    pub fn unify(&mut self, shared: &Shared<'_>, item: Item) -> Item {
        match self.chosen.get(&item) {
            Some(&chosen) => chosen,
            None => self.unify_new(shared, item),
        }
    }

    fn unify_new(&mut self, shared: &Shared<'_>, item: Item) -> Item {
        let shape = self.shape_of_opaque(shared, item);
        let ty = if let Item::Attr(attr) = item { attr.ty() } else { None };
        let chosen = *self.by_shape.entry((shape, ty)).or_insert(item);
        if chosen == item {
            self.firsts.push(item);
        }
        self.chosen.insert(item, chosen);
        chosen
    }

    fn shape_of_opaque(&mut self, shared: &Shared<'_>, item: Item) -> String {
        let Some(opaque) = item.as_opaque() else { return String::new() };
        let sigil = if let Item::Type(_) = item { '!' } else { '#' };
        let body = opaque.body();
        let mut mentions =
            opaque.mentions().iter().filter(|mention| body[mention.range()].starts_with(['#', '!'])).peekable();
        let body = self.shape(shared, body, &mut |range| {
            mentions.next_if(|mention| mention.range().start == range.start).map(|mention| mention.target())
        });
        format!("{sigil}{}.{body}", opaque.dialect())
    }

    /// The shape of the definition of the first alias for `target`.
    fn shape_of_alias(&mut self, shared: &Shared<'_>, target: Item) -> String {
        if let Some(known) = self.aliases.get(&target) {
            return known.clone();
        }
        let is_typed = matches!(target, Item::Attr(attr) if attr.ty().is_some());
        let shape = match shared.alias_texts.get(&target) {
            _ if target.as_opaque().is_some() && !is_typed => self.shape_of_opaque(shared, target),
            Some(definition) => {
                let text = &shared.text[definition.clone()];
                let earlier = |range: Range<usize>| {
                    let alias = shared.aliases.get(&text[range])?;
                    ((alias.defined_at as usize) < definition.start && alias.item != target).then_some(alias.item)
                };
                self.shape(shared, text, &mut { earlier })
            }
            // Locations are many, and their texts are not kept. A mark that no text has sets this one apart.
            None => format!("\u{2}{}\u{2}", self.aliases.len()),
        };
        self.aliases.insert(target, shape.clone());
        shape
    }

    /// `text` without the blanks that part no words, with its aliases spelled out and its groups numbered.
    fn shape(
        &mut self,
        shared: &Shared<'_>,
        text: &str,
        alias_at: &mut dyn FnMut(Range<usize>) -> Option<Item>,
    ) -> String {
        let mut shape = String::new();
        let mut openers = Vec::new();
        let mut offset = 0;
        let mut follows_blank = false;
        while let Some(first) = text[offset..].chars().next() {
            let start = offset;
            offset += first.len_utf8();
            if first.is_ascii_whitespace() {
                follows_blank = true;
                continue;
            }
            let mut alias = None;
            if matches!(first, '"' | '#' | '!') {
                offset = T::lex(text, start).end as usize;
                offset -= usize::from(text.as_bytes()[offset - 1..].starts_with(b"->"));
                alias = alias_at(start..offset).map(|target| self.shape_of_alias(shared, target));
            } else if text[start..].starts_with("->") {
                offset += 1;
            }
            let next = alias.as_deref().unwrap_or(&text[start..offset]);
            if std::mem::take(&mut follows_blank) && needs_blank(&shape, next) {
                shape.push(' ');
            }
            let group = match first {
                '"' => Some(shape.len()),
                '>' | ')' | ']' | '}' => openers.pop(),
                _ => None,
            };
            if matches!(first, '<' | '(' | '[' | '{') {
                openers.push(shape.len());
            }
            shape.push_str(next);
            if let Some(group) = group {
                self.number_group(&mut shape, group);
            }
        }
        shape
    }

    fn number_group(&mut self, shape: &mut String, start: usize) {
        let number = match self.groups.get(&shape[start..]) {
            Some(&known) => known,
            None => {
                self.groups.insert(shape[start..].into(), self.groups.len());
                self.groups.len() - 1
            }
        };
        shape.truncate(start);
        // Writing to a `String` cannot fail.
        _ = write!(shape, "\u{1}{number}\u{1}");
    }
}

/// Whether leaving out the blank would join two words. `4 x f32` is the same shape as `4xf32`.
fn needs_blank(before: &str, after: &str) -> bool {
    let is_in_word = |character: char| character.is_alphanumeric() || "_$.".contains(character);
    let ends_in_extent = |text: &str| {
        let stem = text.trim_end_matches(|last: char| last.is_ascii_digit());
        stem.ends_with(['?', '*', '\u{1}']) && stem.len() == text.len()
            || stem.len() < text.len() && !stem.ends_with(|last: char| is_in_word(last) && last != 'x')
    };
    before.ends_with(is_in_word)
        && after.starts_with(is_in_word)
        && !(after.starts_with('x') && ends_in_extent(before))
        && !before.strip_suffix('x').is_some_and(ends_in_extent)
}

impl super::State<'_> {
    /// The type that stands for the opaque `ty` in this file.
    pub fn unify_type(&mut self, ty: Type) -> Type {
        match self.spellings.unify(&self.shared, ty.into()) {
            Item::Type(chosen) => chosen,
            Item::Attr(_) => ty,
        }
    }

    /// The attribute that stands for the opaque `attr` in this file.
    pub fn unify_attr(&mut self, attr: Attr) -> Attr {
        match self.spellings.unify(&self.shared, attr.into()) {
            Item::Attr(chosen) => chosen,
            Item::Type(_) => attr,
        }
    }
}
