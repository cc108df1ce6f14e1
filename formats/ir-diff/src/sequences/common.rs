//! A long common subsequence, in near linear time.
//!
//! The diff crate gets only short stretches. On long ones it may take quadratic time, and where a program repeats
//! itself layer by layer, its shortcuts slip by whole layers.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, Token};
use rustc_hash::FxHashMap;

use super::gaps;
use crate::sides::{Both, Side};

/// The most tokens of each side that are compared at once.
const WINDOW: usize = 1024;
/// How many tokens make a phrase. One that each side has once anchors the two.
const PHRASE: usize = 4;

type Stretch = Both<Range<usize>>;

/// The positions of many equal keys, rising on both sides. `None` equals nothing.
pub(crate) fn common<Key: Hash + Eq>(keys: Both<impl Iterator<Item = Option<Key>>>) -> Vec<Both<usize>> {
    let mut numbers = FxHashMap::default();
    let mut number_of = |key| {
        let next = numbers.len() as u32;
        *numbers.entry(key).or_insert(next)
    };
    let mut numbered =
        keys.map(|keys| Vec::from_iter(keys.enumerate().filter_map(|(at, key)| Some((at, number_of(key?))))));
    let mut occurs = vec![Both::<bool>::default(); numbers.len()];
    for side in Side::BOTH {
        for &(_, token) in &numbered[side] {
            occurs[token as usize][side] = true;
        }
    }
    for side in Side::BOTH {
        numbered[side].retain(|&(_, token)| occurs[token as usize].are_equal());
    }
    let tokens = numbered.as_ref().map(|numbered| Vec::from_iter(numbered.iter().map(|entry| entry.1)));
    let mut search = Search { tokens: tokens.as_ref().map(Vec::as_slice), pairs: Vec::new() };
    search.between_equal_ends(tokens.as_ref().map(|tokens| 0..tokens.len()), Search::by_anchors);
    search.pairs.into_iter().map(|pair| Both::from_fn(|side| numbered[side][pair[side]].0)).collect()
}

struct Search<'a> {
    tokens: Both<&'a [u32]>,
    /// Found so far, in order.
    pairs: Vec<Both<usize>>,
}

impl<'a> Search<'a> {
    fn tokens_in(&self, stretch: &Stretch) -> Both<&'a [u32]> {
        Both::from_fn(|side| &self.tokens[side][stretch[side].clone()])
    }

    /// Pairs what the two start and end with, and leaves the rest to `middle`.
    fn between_equal_ends(&mut self, stretch: Stretch, middle: fn(&mut Self, Stretch)) {
        let tokens = self.tokens_in(&stretch);
        let front = tokens.zip().take_while(Both::are_equal).count();
        let back = tokens.map(|tokens| tokens[front..].iter().rev()).zip().take_while(Both::are_equal).count();
        let rest = stretch.as_ref().map(|range| range.start + front..range.end - back);
        self.pairs.extend(stretch.as_ref().map(|range| range.start..range.start + front).zip());
        if !rest.old.is_empty() && !rest.new.is_empty() {
            middle(self, rest);
        }
        self.pairs.extend(stretch.map(|range| range.end - back..range.end).zip());
    }

    fn by_anchors(&mut self, stretch: Stretch) {
        if stretch.old.len().max(stretch.new.len()) <= WINDOW {
            return self.by_windows(stretch);
        }
        let anchors = longest_rising(&self.unique_phrases(&stretch));
        for (number, gap) in gaps(stretch, &anchors).enumerate() {
            self.between_equal_ends(gap, Self::by_windows);
            self.pairs.extend(anchors.get(number));
        }
    }

    /// Where those start that each side has once, in the old order.
    fn unique_phrases(&self, stretch: &Stretch) -> Vec<Both<usize>> {
        let tokens = self.tokens_in(stretch);
        // For each side, how often it has the phrase, and where last.
        let mut phrases: FxHashMap<&[u32], Both<(usize, usize)>> = FxHashMap::default();
        for side in Side::BOTH {
            for (at, phrase) in stretch[side].clone().zip(tokens[side].windows(PHRASE)) {
                let found = &mut phrases.entry(phrase).or_default()[side];
                *found = (found.0 + 1, at);
            }
        }
        let in_order = tokens.old.windows(PHRASE).map(|phrase| phrases[phrase]);
        in_order.filter(|found| found.old.0 == 1 && found.new.0 == 1).map(|found| found.map(|(_, at)| at)).collect()
    }

    /// Only the first half of a window is trusted, since its end cuts the two sides at unrelated places.
    fn by_windows(&mut self, mut rest: Stretch) {
        while !rest.old.is_empty() && !rest.new.is_empty() {
            let window = rest.as_ref().map(|range| range.start..range.end.min(range.start + WINDOW));
            let mut found = diff(self.tokens_in(&window));
            let is_last = window == rest;
            let first_late = found.iter().position(|pair| pair.old.max(pair.new) >= WINDOW / 2);
            if let Some(first_late) = first_late.filter(|_| !is_last) {
                found.truncate(first_late + 1);
            }
            self.pairs.extend(found.iter().map(|pair| Both::from_fn(|side| window[side].start + pair[side])));
            if is_last {
                return;
            }
            let mut done = found.last().map_or(Both::default(), |pair| pair.map(|at| at + 1));
            if first_late.is_none() {
                done[if rest.old.len() > rest.new.len() { Side::Old } else { Side::New }] = WINDOW / 2;
            }
            for side in Side::BOTH {
                rest[side].start += done[side];
            }
        }
    }
}

fn diff(tokens: Both<&[u32]>) -> Vec<Both<usize>> {
    // The crate makes tables as long as the largest number.
    let mut numbers = FxHashMap::default();
    let mut renumber = |token: &u32| {
        let next = Token(numbers.len() as u32);
        *numbers.entry(*token).or_insert(next)
    };
    let tokens = tokens.map(|tokens| Vec::from_iter(tokens.iter().map(&mut renumber)));
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &tokens.old, &tokens.new, numbers.len() as u32);
    let kept = (0..tokens.old.len()).filter(|&at| !diff.is_removed(at as u32));
    let found = (0..tokens.new.len()).filter(|&at| !diff.is_added(at as u32));
    kept.zip(found).map(|(old, new)| Both { old, new }).collect()
}

/// The most of `pairs`, which rise on the old side, that rise on the new side too.
fn longest_rising(pairs: &[Both<usize>]) -> Vec<Both<usize>> {
    // For each length, the pair that ends a chain of that length lowest.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (number, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].new < pair.new);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = number,
            None => ends.push(number),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |&number| previous[number]);
    let mut chain = Vec::from_iter(backwards.map(|number| pairs[number]));
    chain.reverse();
    chain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_sequences_lose_only_what_was_edited() {
        let mut state = 1_u64;
        let mut below = |bound: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) % bound
        };
        // With two letters no phrase is unique, and with many, all are.
        for letters in [2, 12, 100_000] {
            let old = Vec::from_iter((0..6 * WINDOW).map(|_| below(letters)));
            let mut new = old.clone();
            for _ in 0..20 {
                new.remove(below(new.len() as u64) as usize);
                new.insert(below(new.len() as u64) as usize, below(letters));
            }
            let pairs = common(Both { old: &old, new: &new }.map(|keys| keys.iter().map(Some)));
            assert!(pairs.iter().all(|pair| old[pair.old] == new[pair.new]));
            assert!(pairs.is_sorted_by(|pair, next| pair.old < next.old && pair.new < next.new));
            assert!(pairs.len() >= old.len() - 22, "{letters}: {}", pairs.len());
        }
    }
}
