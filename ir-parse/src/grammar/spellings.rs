//! Telling when two unknown types or attributes are one, spelled in two ways. Blanks between tokens do not matter,
//! and an alias is as good as its definition. The spelling that a file has first stands for the others.

use std::collections::hash_map::Entry;
use std::fmt::Write;
use std::ops::Range;
use std::sync::PoisonError;

use ir_core::internal::alias_names;
use ir_core::{Attr, Item, Name, Type};
use rustc_hash::FxHashMap;

use super::{Shared, T};
use crate::frontend::Lexicon;

/// In a shape, these stand around the number of a group, and of an alias whose text is not known.
const GROUP: char = '\u{1}';
const UNSPELLED: char = '\u{2}';

#[derive(Clone, Default)]
pub(super) struct Spellings {
    /// For each spelling, the one that stands for it.
    chosen: FxHashMap<Item, Item>,
    /// The same in the order of the text, for a piece that is read on a thread.
    pub choices: Vec<(Item, Item)>,
    /// Only items with one checksum can have one shape, so most never need theirs. This has the first item with
    /// each checksum, until a second comes.
    by_checksum: FxHashMap<u64, Option<Item>>,
    by_shape: FxHashMap<(String, Option<Type>), Item>,
    /// A number for what stands in each pair of brackets or quotes. A shape has these in place of the contents, so
    /// it stays short however often aliases multiply them.
    groups: FxHashMap<String, usize>,
    checksums_of_aliases: FxHashMap<Item, u64>,
    shapes_of_aliases: FxHashMap<Item, String>,
}

/// How an item is written.
struct Spelling<'a> {
    /// If `text` is the body of an opaque item, its `#` or `!` and its dialect.
    head: Option<(char, Name)>,
    text: &'a str,
    /// The aliases in `text`, in order.
    aliases: Vec<(Range<usize>, Item)>,
}

impl<'a> Spelling<'a> {
    /// Of an opaque item, without its type.
    fn of_opaque(item: Item) -> Option<Self> {
        let opaque = item.as_opaque()?;
        let text = opaque.body();
        let mentions = opaque.mentions().iter().map(|mention| (mention.range(), mention.target()));
        Some(Self {
            head: Some((if let Item::Type(_) = item { '!' } else { '#' }, opaque.dialect())),
            text,
            aliases: mentions.filter(|(range, _)| text[range.clone()].starts_with(['#', '!'])).collect(),
        })
    }

    /// Of what an alias stands for. Locations are many, and their texts are not kept.
    fn of_alias(shared: &Shared<'a>, target: Item) -> Option<Self> {
        if let Some(opaque) = Self::of_opaque(target).filter(|_| type_of(target).is_none()) {
            return Some(opaque);
        }
        let definition = shared.alias_texts.get(&target)?;
        let text = &shared.text[definition.clone()];
        let earlier = |(start, name): (usize, &str)| {
            let alias = shared.aliases.get(name).filter(|alias| (alias.defined_at as usize) < definition.start)?;
            (alias.item != target).then_some((start..start + name.len(), alias.item))
        };
        Some(Self { head: None, text, aliases: alias_names(text).filter_map(earlier).collect() })
    }
}

fn type_of(item: Item) -> Option<Type> {
    if let Item::Attr(attr) = item { attr.ty() } else { None }
}

/// The same for any order of the bytes, and any blanks among them.
fn checksum_of_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().map(|&byte| u64::from(byte.saturating_sub(b' ')).pow(3)).sum()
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
        let Some(common) = &shared.common_spellings else { return self.choose(shared, item) };
        let chosen = common.lock().unwrap_or_else(PoisonError::into_inner).choose(shared, item);
        self.chosen.insert(item, chosen);
        self.choices.push((item, chosen));
        chosen
    }

    /// Goes through the choices of a piece, and tells whether the text before it leads to the same.
    pub fn adopt(&mut self, shared: &Shared<'_>, choices: &[(Item, Item)]) -> bool {
        choices.iter().all(|&(item, chosen)| self.unify(shared, item) == chosen)
    }

    fn choose(&mut self, shared: &Shared<'_>, item: Item) -> Item {
        if let Some(&chosen) = self.chosen.get(&item) {
            return chosen;
        }
        let checksum = Spelling::of_opaque(item).map_or(0, |spelling| self.checksum(shared, &spelling));
        let chosen = match self.by_checksum.entry(checksum) {
            Entry::Vacant(entry) => entry.insert(Some(item)).unwrap_or(item),
            Entry::Occupied(mut entry) => {
                if let Some(first) = entry.insert(None) {
                    self.first_of_shape(shared, first);
                }
                self.first_of_shape(shared, item)
            }
        };
        self.chosen.insert(item, chosen);
        chosen
    }

    fn checksum(&mut self, shared: &Shared<'_>, spelling: &Spelling<'_>) -> u64 {
        let mut sum = checksum_of_bytes(spelling.text.as_bytes());
        if let Some((sigil, dialect)) = spelling.head {
            sum += checksum_of_bytes(&[sigil as u8, b'.']) + checksum_of_bytes(dialect.as_bytes());
        }
        for (name, target) in &spelling.aliases {
            let spelled_out = match self.checksums_of_aliases.get(target) {
                Some(&known) => known,
                None => Spelling::of_alias(shared, *target).map_or(0, |inner| self.checksum(shared, &inner)),
            };
            self.checksums_of_aliases.insert(*target, spelled_out);
            sum = sum.wrapping_sub(checksum_of_bytes(spelling.text[name.clone()].as_bytes())).wrapping_add(spelled_out);
        }
        sum
    }

    fn first_of_shape(&mut self, shared: &Shared<'_>, item: Item) -> Item {
        let Some(spelling) = Spelling::of_opaque(item) else { return item };
        let shape = self.shape(shared, &spelling);
        *self.by_shape.entry((shape, type_of(item))).or_insert(item)
    }

    fn shape_of_alias(&mut self, shared: &Shared<'_>, target: Item) -> String {
        if let Some(known) = self.shapes_of_aliases.get(&target) {
            return known.clone();
        }
        let shape = match Spelling::of_alias(shared, target) {
            Some(spelling) => self.shape(shared, &spelling),
            None => format!("{UNSPELLED}{}{UNSPELLED}", self.shapes_of_aliases.len()),
        };
        self.shapes_of_aliases.insert(target, shape.clone());
        shape
    }

    /// The text without the blanks that part no words, with its aliases spelled out and its groups numbered.
    fn shape(&mut self, shared: &Shared<'_>, spelling: &Spelling<'_>) -> String {
        let text = spelling.text;
        let mut shape = spelling.head.map(|(sigil, dialect)| format!("{sigil}{dialect}.")).unwrap_or_default();
        let mut aliases = spelling.aliases.iter().peekable();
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
            if let Some((name, target)) = aliases.next_if(|(name, _)| name.start == start) {
                offset = name.end;
                alias = Some(self.shape_of_alias(shared, *target));
            } else if first == '"' {
                offset = T::lex(text, start).end as usize;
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
        _ = write!(shape, "{GROUP}{number}{GROUP}");
    }
}

/// Whether leaving out the blank would join two words. `4 x f32` is the same shape as `4xf32`.
fn needs_blank(before: &str, after: &str) -> bool {
    let is_in_word = |character: char| character.is_alphanumeric() || "_$.".contains(character);
    let ends_in_extent = |text: &str| {
        let stem = text.trim_end_matches(|last: char| last.is_ascii_digit());
        stem.ends_with(['?', '*', GROUP]) && stem.len() == text.len()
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
