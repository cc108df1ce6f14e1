//! Which declaration a name means, among nested scopes. `%r<N>` declares `%r0` to `%r{N-1}`, and takes
//! no more room than one name.

use std::borrow::Cow;

use ir_core::{Attr, Name};
use rustc_hash::FxHashMap;

/// Gives a name that was put together a life as long as any text's.
pub(crate) fn interned(name: &str) -> &'static str {
    str::from_utf8(Name::new(name).as_bytes()).unwrap_or_default()
}

/// The text of a string that is a name or a keyword. Like the name of a symbol, it is never freed.
#[inline]
pub(crate) fn word_of(attr: Attr) -> Option<&'static str> {
    Some(match attr.as_str()? {
        Cow::Borrowed(short) => short,
        Cow::Owned(long) => interned(&long),
    })
}

/// A place in `Names::declared`. Of two that are visible, the greater is the inner one.
type Place = u32;

/// The visible declarations that involve one word.
#[derive(Clone, Copy, Default)]
struct Entry {
    single: Option<Place>,
    range: Option<Place>,
    /// Of the single names that are this word and a number: the lowest in the innermost scope with any.
    numbered: Option<(u32, Place)>,
}

struct Declared<T> {
    meaning: T,
    count: u32,
    /// The range of the same word that this one hides, perhaps only in part.
    outer: Option<Place>,
}

/// The state before a scope was opened.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outer {
    first: Place,
    changes: usize,
}

pub(crate) struct Names<'a, T> {
    entries: FxHashMap<&'a str, Entry>,
    declared: Vec<Declared<T>>,
    /// What to put back when scopes end.
    changes: Vec<(&'a str, Entry)>,
    /// The first declaration of the innermost scope.
    first: Place,
    has_hidden: bool,
}

impl<T> Default for Names<'_, T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), declared: Vec::new(), changes: Vec::new(), first: 0, has_hidden: false }
    }
}

/// `%r12` is `%r` and 12.
#[inline]
fn split_number(name: &str) -> Option<(&str, u32)> {
    const ALWAYS_FIT: usize = 9;
    let (stem, digits) = name.split_at_checked(name.bytes().rposition(|byte| !byte.is_ascii_digit())? + 1)?;
    match digits.len() {
        0 => None,
        1..=ALWAYS_FIT => Some((stem, digits.bytes().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))),
        _ => Some((stem, digits.parse().ok()?)),
    }
}

impl<'a, T: Copy> Names<'a, T> {
    pub fn open_scope(&mut self) -> Outer {
        Outer { first: std::mem::replace(&mut self.first, self.declared.len() as Place), changes: self.changes.len() }
    }

    pub fn close_scope(&mut self, outer: Outer) {
        for (word, entry) in self.changes.drain(outer.changes..).rev() {
            self.entries.insert(word, entry);
        }
        self.declared.truncate(self.first as usize);
        self.first = outer.first;
    }

    /// Whether a declaration may have hidden another.
    #[inline]
    pub fn has_hidden(&self) -> bool {
        self.has_hidden
    }

    /// What `name` means, and which member of a range it is.
    #[inline]
    pub fn lookup(&self, name: &str) -> Option<(T, u32)> {
        self.find(name).map(|(place, member)| (self.declared[place as usize].meaning, member))
    }

    /// Member `number` of the range `stem`.
    pub fn lookup_member(&self, stem: &str, number: u32) -> Option<T> {
        Some(self.declared[self.range_with(self.entries.get(stem)?, number)? as usize].meaning)
    }

    /// The innermost range that `name` would belong to if it were longer: its stem and its length.
    pub fn short_range<'n>(&self, name: &'n str) -> Option<(&'n str, u32)> {
        let (stem, _) = split_number(name)?;
        Some((stem, self.declared[self.entries.get(stem)?.range? as usize].count))
    }

    /// The visible names that are not in ranges.
    pub fn singles(&self) -> impl Iterator<Item = &'a str> {
        self.entries.iter().filter(|entry| entry.1.single.is_some()).map(|entry| *entry.0)
    }

    #[inline]
    fn find(&self, name: &str) -> Option<(Place, u32)> {
        let single = || Some((self.entries.get(name)?.single?, 0));
        let Some((stem, number)) = split_number(name) else { return single() };
        let entry = self.entries.get(stem)?;
        let member = self.range_with(entry, number).map(|place| (place, number));
        if entry.numbered.is_some() { member.max(single()) } else { member }
    }

    #[inline]
    fn range_with(&self, entry: &Entry, number: u32) -> Option<Place> {
        let mut ranges = std::iter::successors(entry.range, |&place| self.declared[place as usize].outer);
        ranges.find(|&place| number < self.declared[place as usize].count)
    }

    /// Declares a name, or with a `count` a range.
    ///
    /// # Errors
    /// The declaration in the same scope that it clashes with.
    pub fn declare(&mut self, name: &'a str, count: Option<u32>, meaning: T) -> Result<(), T> {
        let place = self.declared.len() as Place;
        let first = self.first;
        let entry = self.entries.get(name).copied().unwrap_or_default();
        let rival = match count {
            None => self.find(name).map(|found| found.0),
            Some(count) => {
                self.has_hidden |= entry.numbered.is_some();
                entry.range.max(entry.numbered.filter(|lowest| lowest.0 < count).map(|lowest| lowest.1))
            }
        };
        if let Some(rival) = rival.filter(|&rival| rival >= first) {
            return Err(self.declared[rival as usize].meaning);
        }
        self.has_hidden |= rival.is_some();
        self.declared.push(Declared { meaning, count: count.unwrap_or(0), outer: entry.range });
        if count.is_some() {
            self.change(name).range = Some(place);
            return Ok(());
        }
        self.change(name).single = Some(place);
        if let Some((stem, number)) = split_number(name) {
            let lowest = &mut self.change(stem).numbered;
            *lowest = lowest.filter(|lowest| lowest.1 >= first && lowest.0 < number).or(Some((number, place)));
        }
        Ok(())
    }

    fn change(&mut self, word: &'a str) -> &mut Entry {
        let entry = self.entries.entry(word).or_default();
        self.changes.push((word, *entry));
        entry
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn ranges_and_single_names_hide_and_clash() {
        let mut names = Names::default();
        assert_eq!(names.declare("%r", Some(10), 'a'), Ok(()));
        assert_eq!(names.declare("%r9", None, 'x'), Err('a'));
        assert_eq!(names.declare("%r10", None, 'b'), Ok(()));
        let outer = names.open_scope();
        assert_eq!(names.declare("%r3", None, 'c'), Ok(()));
        assert_eq!(names.declare("%r", Some(4), 'x'), Err('c'));
        assert_eq!(names.declare("%r", Some(2), 'd'), Ok(()));
        let found = ["%r1", "%r2", "%r3", "%r10", "%r11", "%r"].map(|name| names.lookup(name));
        assert_eq!(found, [Some(('d', 1)), Some(('a', 2)), Some(('c', 0)), Some(('b', 0)), None, None]);
        names.close_scope(outer);
        assert_eq!(["%r1", "%r3"].map(|name| names.lookup(name)), [Some(('a', 1)), Some(('a', 3))]);
    }
}
