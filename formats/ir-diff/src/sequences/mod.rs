//! Pairing the members of two sequences without changing their order.

mod common;

use std::hash::Hash;
use std::ops::Range;

pub(crate) use self::common::common;
use crate::sides::{Both, Side};

/// The stretches of `whole` before, between and after `pairs`: one more than there are pairs.
pub(crate) fn gaps(whole: Both<Range<usize>>, pairs: &[Both<usize>]) -> impl Iterator<Item = Both<Range<usize>>> {
    (0..=pairs.len()).map(move |number| {
        Both::from_fn(|side| {
            let start = number.checked_sub(1).map_or(whole[side].start, |before| pairs[before][side] + 1);
            start..pairs.get(number).map_or(whole[side].end, |after| after[side])
        })
    })
}

/// Two sequences that are paired in rounds, each by another key and within the gaps that the earlier ones have left.
pub(crate) struct Alignment<'a, T> {
    members: Both<&'a [T]>,
    /// Only those with members on both sides.
    gaps: Vec<Both<Range<usize>>>,
}

impl<'a, T: Copy> Alignment<'a, T> {
    pub fn new(members: Both<&'a [T]>) -> Self {
        let whole = members.map(|members| 0..members.len());
        Self { members, gaps: Some(whole).into_iter().filter(has_two_sides).collect() }
    }

    /// Whether these pairs would leave no member over.
    pub fn is_covered_by(&self, proposed: &[Vec<Both<usize>>]) -> bool {
        self.gaps.iter().zip(proposed).all(|(gap, pairs)| gap.old.len().max(gap.new.len()) == pairs.len())
    }

    /// Gives the new pairs.
    pub fn round<Key: Hash + Eq>(&mut self, key: impl Fn(Side, T) -> Option<Key>) -> Vec<Both<T>> {
        let mut paired = Vec::new();
        self.settle(self.propose(key), |pair| {
            paired.push(pair);
            true
        });
        paired
    }

    /// The first half of a round: for each gap, the positions of members with equal keys.
    pub fn propose<Key: Hash + Eq>(&self, key: impl Fn(Side, T) -> Option<Key>) -> Vec<Vec<Both<usize>>> {
        let key = &key;
        let members = self.members;
        let in_gap = |gap: &Both<Range<usize>>| {
            let keys = Both::from_fn(|side| gap[side].clone().map(move |at| key(side, members[side][at])));
            common(keys).into_iter().map(|pair| Both::from_fn(|side| gap[side].start + pair[side])).collect()
        };
        self.gaps.iter().map(in_gap).collect()
    }

    /// The second half: asks `accept` about each pair, in order.
    pub fn settle(&mut self, proposed: Vec<Vec<Both<usize>>>, mut accept: impl FnMut(Both<T>) -> bool) {
        for (gap, mut pairs) in std::mem::take(&mut self.gaps).into_iter().zip(proposed) {
            pairs.retain(|pair| accept(Both::from_fn(|side| self.members[side][pair[side]])));
            self.gaps.extend(gaps(gap, &pairs).filter(has_two_sides));
        }
    }
}

fn has_two_sides(gap: &Both<Range<usize>>) -> bool {
    !gap.old.is_empty() && !gap.new.is_empty()
}
