//! The branches of `#if`, and which marks the same build can have.

use std::ops::Range;

pub(super) struct Branch {
    /// It starts with the mark of its own `#if` or `#else`.
    pub marks: Range<usize>,
    pub conditional: usize,
    pub parent: Option<usize>,
    /// Whether it is under `#if 0`.
    pub is_dead: bool,
}

#[derive(Default)]
pub(crate) struct Branches {
    pub(super) list: Vec<Branch>,
    /// The marks from each `#if` to its `#endif`.
    pub(super) conditionals: Vec<Range<usize>>,
    /// From which mark on each branch is the innermost.
    pub(super) changes: Vec<(usize, Option<usize>)>,
}

impl Branches {
    fn innermost(&self, mark: usize) -> Option<usize> {
        self.changes[..self.changes.partition_point(|&(start, _)| start <= mark)].last()?.1
    }

    /// Whether each build that has the mark `given` has the mark `other`.
    pub fn implies(&self, given: usize, other: usize) -> bool {
        self.innermost(other).is_none_or(|branch| self.list[branch].marks.contains(&given))
    }

    /// Whether no build has both marks.
    pub fn are_alternatives(&self, first: usize, second: usize) -> bool {
        let mut around = std::iter::successors(self.innermost(first), |&branch| self.list[branch].parent);
        let shared = around.find(|&branch| self.conditionals[self.list[branch].conditional].contains(&second));
        shared.is_some_and(|branch| !self.list[branch].marks.contains(&second))
    }

    /// Whether no branch starts or ends between two marks.
    pub(super) fn is_straight(&self, first: usize, last: usize) -> bool {
        let changes_before = |mark| self.changes.partition_point(|&(start, _)| start <= mark);
        changes_before(first) == changes_before(last)
    }
}
