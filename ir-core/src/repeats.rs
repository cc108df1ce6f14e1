//! Not doing the same work twice. Apart from the values that they use, most ops of a large program are one of a few
//! thousand, so the parser, the verifier and the printer each keep what they have made of those.

use hashbrown::HashTable;

/// More would leave the processor's cache.
const MOST_ENTRIES: usize = 8192;

/// A key of more words has no answer.
const LONGEST_KEY: usize = 64;

/// A small job ends before a table is worth its memory.
const MISSES_BEFORE_KEEPING: usize = 64;

/// The answers for some recent keys. A key is a list of words, and is put together in place.
pub struct Repeats<V> {
    key: [u64; LONGEST_KEY],
    /// How many words have been pushed.
    length: usize,
    misses: usize,
    entries: HashTable<Entry>,
    answers: Vec<V>,
    /// The keys of all entries.
    words: Vec<u64>,
}

/// It is small so that the table stays in the cache, and leads to the key and the answer at once.
#[derive(Clone, Copy)]
struct Entry {
    /// Where its key starts in `words`.
    start: u32,
    length: u16,
    /// A place in `answers`.
    answer: u16,
}

impl Entry {
    #[inline]
    fn key(self, words: &[u64]) -> &[u64] {
        &words[self.start as usize..][..self.length.into()]
    }
}

impl<V> Default for Repeats<V> {
    fn default() -> Self {
        Self {
            key: [0; LONGEST_KEY],
            length: 0,
            misses: 0,
            entries: HashTable::new(),
            answers: Vec::new(),
            words: Vec::new(),
        }
    }
}

impl<V> Repeats<V> {
    /// Starts a new key.
    #[inline]
    pub fn begin_key(&mut self) {
        self.length = 0;
    }

    /// Makes the key longer.
    #[inline]
    pub fn push(&mut self, word: u64) {
        self.key[self.length % LONGEST_KEY] = word;
        self.length += 1;
    }

    /// Adds what tells a short `text` from others that never end.
    #[inline]
    pub fn push_static(&mut self, text: &'static str) {
        self.push(text.as_ptr().addr() as u64 ^ (text.len() as u64).swap_bytes());
    }

    /// The answer for the key.
    #[inline]
    pub fn find(&mut self) -> Option<&mut V> {
        let key = self.key.get(..self.length)?;
        let is_same = |entry: &Entry| {
            let words = entry.key(&self.words);
            // Keys are so short that a loop beats a call to `memcmp`.
            words.len() == key.len()
                && words.iter().zip(key).fold(0, |changes, (known, new)| changes | known ^ new) == 0
        };
        let entry = *self.entries.find(hash_of(key), is_same)?;
        Some(&mut self.answers[usize::from(entry.answer)])
    }

    /// May keep an answer for the key, which has none.
    pub fn keep(&mut self, answer: impl FnOnce() -> V) {
        self.misses += 1;
        let Some(key) = self.key.get(..self.length).filter(|_| self.misses > MISSES_BEFORE_KEEPING) else { return };
        if self.entries.len() == MOST_ENTRIES {
            self.entries.clear();
            self.answers.clear();
            self.words.clear();
        }
        let entry =
            Entry { start: self.words.len() as u32, length: key.len() as u16, answer: self.answers.len() as u16 };
        self.words.extend_from_slice(key);
        self.entries.insert_unique(hash_of(key), entry, |entry| hash_of(entry.key(&self.words)));
        self.answers.push(answer());
    }
}

/// No product waits for another.
#[inline]
fn hash_of(key: &[u64]) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let mixed = key.iter().fold(0u64, |hash, word| hash.rotate_left(23) ^ word.wrapping_mul(ODD));
    (mixed ^ mixed >> 32).wrapping_mul(ODD).rotate_left(26)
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
