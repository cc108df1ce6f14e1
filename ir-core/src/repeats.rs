//! Not doing the same work twice. Apart from the values that they use, most ops of a large program are one of a few
//! thousand, so the parser, the verifier and the printer each keep what they have made of those.

use hashbrown::HashTable;

/// More would leave the processor's cache.
const MOST_ENTRIES: usize = 8192;

/// A small job ends before a table is worth its memory.
const MISSES_BEFORE_KEEPING: usize = 64;

/// The answers for some recent keys. A key is a list of words, and is put together in place.
pub struct Repeats<V> {
    key: Vec<u64>,
    hash: u64,
    misses: usize,
    /// Places in `entries`.
    places: HashTable<u32>,
    entries: Vec<Entry<V>>,
    /// The keys of all entries.
    words: Vec<u64>,
}

struct Entry<V> {
    hash: u64,
    start: u32,
    end: u32,
    answer: V,
}

impl<V> Default for Repeats<V> {
    fn default() -> Self {
        Self { key: Vec::new(), hash: 0, misses: 0, places: HashTable::new(), entries: Vec::new(), words: Vec::new() }
    }
}

impl<V> Repeats<V> {
    /// Starts a new key.
    #[inline]
    pub fn begin_key(&mut self) {
        self.key.clear();
        self.hash = 0;
    }

    /// Makes the key longer.
    #[inline]
    pub fn push(&mut self, word: u64) {
        self.key.push(word);
        self.hash = (self.hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
    }

    /// Adds what tells `text` from other texts that never end.
    #[inline]
    pub fn push_static(&mut self, text: &'static str) {
        self.push(text.as_ptr().addr() as u64);
        self.push(text.len() as u64);
    }

    /// The answer for the key.
    #[inline]
    pub fn find(&mut self) -> Option<&mut V> {
        let is_same = |&place: &u32| {
            let entry = &self.entries[place as usize];
            let words = &self.words[entry.start as usize..entry.end as usize];
            // Keys are so short that a loop beats a call to `memcmp`.
            words.len() == self.key.len() && words.iter().zip(&self.key).all(|(known, new)| known == new)
        };
        let place = *self.places.find(self.hash, is_same)?;
        Some(&mut self.entries[place as usize].answer)
    }

    /// May keep an answer for the key, which has none.
    pub fn keep(&mut self, answer: impl FnOnce() -> V) {
        self.misses += 1;
        if self.misses <= MISSES_BEFORE_KEEPING {
            return;
        }
        if self.entries.len() == MOST_ENTRIES {
            self.places.clear();
            self.entries.clear();
            self.words.clear();
        }
        let start = self.words.len() as u32;
        self.words.extend_from_slice(&self.key);
        let entries = &mut self.entries;
        self.places.insert_unique(self.hash, entries.len() as u32, |&place| entries[place as usize].hash);
        entries.push(Entry { hash: self.hash, start, end: self.words.len() as u32, answer: answer() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_that_of_its_own_key() {
        let mut repeats = Repeats::default();
        let mut hits = 0;
        for number in (0..3 * MOST_ENTRIES as u64).flat_map(|number| [number, number / 2, number]) {
            repeats.begin_key();
            for _ in 0..=number % 3 {
                repeats.push(number / 3);
            }
            match repeats.find() {
                Some(&mut answer) => {
                    assert_eq!(answer, number);
                    hits += 1;
                }
                None => repeats.keep(|| number),
            }
        }
        assert!(hits > 2 * MOST_ENTRIES);
        assert!(repeats.entries.len() <= MOST_ENTRIES);
    }
}
