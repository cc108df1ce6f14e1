//! The marks of a program, with the lines of its preprocessor.
//!
//! Every branch of `#if` is read, but a statement is followed as one build would see it: to the end of the branch
//! that it starts in, and through the first live branch of each later `#if`. So branches may each open the
//! same brace.

use std::collections::HashSet;

use ir_core::MAX_NESTING;

use super::branches::{Branch, Branches};
use crate::directive::lexer::word_length;
use crate::faults::{Faults, Offset};

/// The marks of a language.
pub(super) trait Mark: Copy + PartialEq {
    /// A line of `#if`, which no path stops at.
    const CONDITIONAL: Self;
    /// What `#include` brings, which might be anything.
    const UNKNOWN: Self;
    const END: Self;
}

/// What a line of the preprocessor does to the branches.
#[derive(Clone, Copy)]
pub(super) enum Turn {
    If,
    /// An `#if` whose condition is the opposite of the one that has just ended.
    Opposite,
    Else,
    End,
}

/// Collects marks.
pub(super) struct Recorder<M> {
    pub marks: Vec<M>,
    offsets: Vec<u32>,
    pub macros: HashSet<String>,
    branches: Branches,
    /// The open branches, each with its condition.
    open: Vec<(usize, Condition)>,
    just_closed: Option<(usize, Condition)>,
    is_too_deep: bool,
}

struct Condition {
    /// Without blanks, parentheses and `defined`.
    words: String,
    is_negated: bool,
}

impl Condition {
    fn new(keyword: &str, text: &str) -> Self {
        let text = text.split("//").flat_map(|code| code.split("/*")).next().unwrap_or("");
        let bare = text.replace("defined", "").replace([' ', '\t', '(', ')'], "");
        let is_negated = bare.starts_with('!') != keyword.ends_with("ndef");
        Self { words: bare.trim_start_matches('!').into(), is_negated }
    }
}

impl<M: Mark> Recorder<M> {
    pub fn new() -> Self {
        let (macros, branches) = Default::default();
        let (marks, offsets, open) = Default::default();
        Self { marks, offsets, macros, branches, open, just_closed: None, is_too_deep: false }
    }

    pub fn push(&mut self, mark: M, at: Offset) -> usize {
        self.marks.push(mark);
        self.offsets.push(at as u32);
        self.marks.len() - 1
    }

    /// Takes a line of the preprocessor, without its `#`.
    pub fn preprocessor_line(&mut self, line: &str, at: Offset, faults: &mut Faults) -> Option<Turn> {
        let line = line.trim_ascii_start();
        let (keyword, rest) = line.split_at(word_length(line.as_bytes()));
        match keyword {
            "define" => {
                let rest = rest.trim_ascii_start();
                self.macros.insert(rest[..word_length(rest.as_bytes())].into());
            }
            "include" => _ = self.push(M::UNKNOWN, at),
            "if" | "ifdef" | "ifndef" if self.open.len() < MAX_NESTING => {
                return Some(self.start(Condition::new(keyword, rest), at));
            }
            "if" | "ifdef" | "ifndef" if !std::mem::replace(&mut self.is_too_deep, true) => {
                faults.error(at, format!("this is nested more than {MAX_NESTING} levels deep"));
            }
            "else" | "elif" | "elifdef" | "elifndef" => {
                let (before, _) = self.close_branch()?;
                self.open_branch(self.branches.list[before].conditional, Condition::new(keyword, rest), at);
                return Some(Turn::Else);
            }
            "endif" => {
                self.just_closed = self.close_branch();
                return Some(Turn::End);
            }
            _ => {}
        }
        None
    }

    fn start(&mut self, condition: Condition, at: Offset) -> Turn {
        // `#ifndef X` right after `#ifdef X` … `#endif` is an `#else`.
        let opposite = self.just_closed.take().filter(|(branch, before)| {
            self.branches.list[*branch].marks.end == self.marks.len()
                && before.words == condition.words
                && before.is_negated != condition.is_negated
        });
        let turn = if opposite.is_some() { Turn::Opposite } else { Turn::If };
        let conditional = opposite.map(|(branch, _)| self.branches.list[branch].conditional).unwrap_or_else(|| {
            self.branches.conditionals.push(self.marks.len()..usize::MAX);
            self.branches.conditionals.len() - 1
        });
        self.open_branch(conditional, condition, at);
        turn
    }

    fn open_branch(&mut self, conditional: usize, condition: Condition, at: Offset) {
        let start = self.push(M::CONDITIONAL, at);
        let index = self.branches.list.len();
        let parent = self.open.last().map(|open| open.0);
        let is_dead = condition.words == "0" && !condition.is_negated;
        self.branches.list.push(Branch { marks: start..usize::MAX, conditional, parent, is_dead });
        self.branches.changes.push((start, Some(index)));
        self.open.push((index, condition));
    }

    fn close_branch(&mut self) -> Option<(usize, Condition)> {
        let closed = self.open.pop()?;
        // A mark of its own tells the end of a branch from the end of the one around it.
        let end = self.push(M::CONDITIONAL, 0) + 1;
        let branch = &mut self.branches.list[closed.0];
        (branch.marks.end, self.branches.conditionals[branch.conditional].end) = (end, end);
        self.branches.changes.push((end, branch.parent));
        Some(closed)
    }

    pub fn finish(mut self, end: Offset) -> Marks<M> {
        while self.close_branch().is_some() {}
        let last = self.push(M::END, end);
        let mut landings: Vec<u32> = (0..=last as u32).collect();
        for branch in &self.branches.list {
            let start = branch.marks.start;
            let end = branch.marks.end;
            landings[start] = if branch.is_dead { end } else { start + 1 } as u32;
            landings[end - 1] = self.branches.conditionals[branch.conditional].end as u32;
        }
        for mark in (0..last).rev() {
            landings[mark] = landings[landings[mark] as usize];
        }
        Marks { kinds: self.marks, offsets: self.offsets, landings, macros: self.macros, branches: self.branches }
    }
}

/// All marks of a program. The last is `END`.
pub(super) struct Marks<M> {
    pub kinds: Vec<M>,
    offsets: Vec<u32>,
    /// For each mark, the first from there on that is no conditional.
    landings: Vec<u32>,
    pub macros: HashSet<String>,
    pub branches: Branches,
}

impl<M> Marks<M> {
    pub fn end(&self) -> usize {
        self.kinds.len() - 1
    }

    pub fn next(&self, mark: usize) -> usize {
        self.landings.get(mark + 1).map_or(mark, |&next| next as usize)
    }

    pub fn offset(&self, mark: usize) -> Offset {
        self.offsets[mark] as Offset
    }
}
