//! Keeping the author's names and comments. The lexer skips comments, so they are fetched from the
//! gaps between tokens, at the start and the end of each op.

use ir_core::internal::OpAnnotation;
use ir_core::internal::methods::*;
use ir_core::{Block, Op, Value};

use super::{State, T, Token};
use crate::frontend::Lexicon;

/// The comments that have been passed, but belong to no op yet.
#[derive(Default)]
pub(super) struct Comments {
    /// The text before this offset has been searched.
    searched: usize,
    waiting: Vec<Box<str>>,
}

/// The printer writes these itself.
fn is_predecessor_list(comment: &str) -> bool {
    let rest = comment.trim_start_matches(['/', ' ']).trim_start_matches(|c: char| c.is_ascii_digit());
    rest.starts_with("pred: ^") || rest.starts_with(" preds: ^") || rest == "no predecessors"
}

impl State<'_> {
    /// Adds the comments before `end` to those that wait. Tells whether the last token before `end`
    /// has one on its own line, and if so, its place among them.
    fn gather_comments(&mut self, end: u32) -> Option<usize> {
        let mut beside = None;
        while self.comments.searched < end as usize {
            let token = T::lex(self.text, self.comments.searched);
            beside = None;
            for (number, line) in
                self.text[self.comments.searched..token.start as usize].split(['\n', '\r']).enumerate()
            {
                let Some(line) = line.find("//").map(|start| line[start..].trim_end()) else { continue };
                let is_beside_label = number == 0 && self.text[..self.comments.searched].ends_with(':');
                if !(is_beside_label && is_predecessor_list(line)) {
                    beside = beside.or((number == 0).then_some(self.comments.waiting.len()));
                    self.comments.waiting.push(line.into());
                }
            }
            self.comments.searched = if token.start >= end { token.start } else { token.end } as usize;
        }
        beside
    }

    /// Says that `start..end` is the body of an unknown type or attribute, where `//` starts no comment.
    pub fn skip_comments_in(&mut self, start: u32, end: usize) {
        self.note(|notes| notes.bodies.push(start..end as u32));
        if self.shared.options.keep_comments && self.comments.searched <= start as usize && !self.in_early_alias() {
            self.gather_comments(start);
            self.comments.searched = end;
        }
    }

    /// The comments above the op that starts at `start`.
    pub fn comments_above(&mut self, start: u32) -> Vec<Box<str>> {
        if self.shared.options.keep_comments {
            self.gather_comments(start);
        }
        std::mem::take(&mut self.comments.waiting)
    }

    /// Records what was written about `op`; `next` is the token after it.
    pub fn annotate_op(&mut self, op: Op, groups: &[(Token, Option<u32>)], mut above: Vec<Box<str>>, next: Token) {
        let mut beside = None;
        let mut below = Vec::new();
        if self.shared.options.keep_comments {
            let last_token_end = self.end_of_token_before(next.start);
            self.gather_comments(last_token_end);
            above.append(&mut self.comments.waiting);
            beside = self.gather_comments(next.start).map(|place| self.comments.waiting.remove(place));
            if matches!(next.kind, T::RBrace | T::Eof) {
                below.append(&mut self.comments.waiting);
            }
        }
        let mut first = 0;
        let name = |&(token, count): &(Token, Option<u32>)| {
            first += count.unwrap_or(1) as usize;
            (first - count.unwrap_or(1) as usize, self.text[token.range()][1..].into())
        };
        let names = groups.iter().filter(|_| self.shared.options.keep_names).map(name).collect();
        let location = op.location(&self.ir);
        let result_count = op.results(&self.ir).len();
        self.ir.annotations_mut().ops.push(OpAnnotation { op, location, result_count, names, above, beside, below });
    }

    fn end_of_token_before(&self, offset: u32) -> u32 {
        let earlier =
            crate::lexer::tokens_from(self.text, self.comments.searched).take_while(|token| token.start < offset);
        earlier.last().map_or(0, |token| token.end)
    }

    /// Gives the comments that no op follows to the last one.
    pub fn keep_last_comments(&mut self) {
        let mut rest = self.comments_above(self.text.len() as u32);
        let annotations = self.ir.annotations_mut();
        match annotations.ops.last_mut() {
            Some(last) => last.below.append(&mut rest),
            None => annotations.lone_comments = rest,
        }
    }

    #[inline]
    pub fn annotate_argument(&mut self, argument: Value, name: ir_core::Operand) {
        if self.shared.options.keep_names {
            self.ir
                .annotations_mut()
                .arguments
                .insert(argument, self.text[name.span().start as usize + 1..name.span().end as usize].into());
        }
    }

    pub fn annotate_block(&mut self, block: Block, label: Token) {
        if self.shared.options.keep_names {
            self.ir.annotations_mut().blocks.insert(block, self.text[label.range()][1..].into());
        }
    }

    fn in_early_alias(&self) -> bool {
        self.in_location && self.early_aliases.values().any(Option::is_none)
    }
}
