//! Where the statements of C and C++ end.

use std::collections::HashSet;

use super::lexer::Token;
use crate::faults::Offset;
use crate::host::loops::{Statement, Statements};
use crate::host::marks::Marks;
use crate::host::{Branches, HORIZON};

/// What lies ahead of a mark.
#[derive(Clone, Copy)]
struct Ahead {
    /// The first closing bracket that is not opened from here on.
    closer: u32,
    /// The last mark, if an expression statement went on here.
    expression: u32,
    /// The last mark, if a statement started here.
    statement: u32,
}

pub(super) struct Outline<'a> {
    pub marks: &'a Marks<Token>,
    ahead: Vec<Ahead>,
    /// The directives that are the whole body of an `if`, an `else` or a loop.
    pub bodies: HashSet<usize>,
}

impl<'a> Outline<'a> {
    pub fn new(marks: &'a Marks<Token>, standalone: &HashSet<usize>) -> Self {
        let end = marks.end() as u32;
        let ahead = vec![Ahead { closer: end, expression: end, statement: end }; marks.kinds.len()];
        let mut outline = Self { marks, ahead, bodies: HashSet::new() };
        for mark in (0..marks.end()).rev() {
            let through = outline.through(mark);
            let kind = outline.kind(mark);
            let after = marks.next(through);
            outline.ahead[mark].closer = if kind == Token::Close { mark as u32 } else { outline.ahead[after].closer };
            // A macro may stand for a statement with its semicolon.
            let stops = matches!(outline.kind(after), Token::Close | Token::Directive | Token::For | Token::Else);
            outline.ahead[mark].expression =
                if kind == Token::Semicolon || stops { through as u32 } else { outline.ahead[after].expression };
            outline.ahead[mark].statement =
                if standalone.contains(&mark) { mark } else { outline.statement(mark) } as u32;
        }
        outline
    }

    pub fn kind(&self, mark: usize) -> Token {
        self.marks.kinds[mark]
    }

    pub fn last(&self, statement: usize) -> usize {
        self.ahead[statement].statement as usize
    }

    /// The partner of an opening bracket, or any other mark itself.
    fn through(&self, mark: usize) -> usize {
        let opens = matches!(self.kind(mark), Token::Paren | Token::Square | Token::Brace);
        if opens { self.ahead[self.marks.next(mark)].closer as usize } else { mark }
    }

    /// What follows a word and its parentheses, if it has any.
    fn after_header(&self, word: usize) -> usize {
        let next = self.marks.next(word);
        if self.kind(next) == Token::Paren { self.marks.next(self.through(next)) } else { next }
    }

    /// Whether a name is a macro that governs the statement after it, as in `FOR_EACH(i) { … }`.
    fn is_macro_header(&self, word: usize) -> bool {
        let body = self.after_header(word);
        match self.kind(body) {
            Token::Brace | Token::For | Token::If | Token::While | Token::Do | Token::Directive => true,
            Token::Word | Token::Macro => body != self.marks.next(word),
            _ => false,
        }
    }

    /// The last mark of what starts at `head` and has its body at `body`.
    fn governed(&self, head: usize, body: usize) -> usize {
        if self.kind(body) == Token::Close { (body - 1).max(head) } else { self.last(body) }
    }

    fn statement(&mut self, mark: usize) -> usize {
        let kind = self.kind(mark);
        let next = self.marks.next(mark);
        match kind {
            Token::Brace => self.through(mark),
            Token::Close | Token::Include => mark,
            Token::Directive => self.governed(mark, next),
            Token::For | Token::While | Token::If | Token::Else | Token::Do | Token::Try | Token::Catch => {
                let body = if matches!(kind, Token::Else | Token::Do) { next } else { self.after_header(mark) };
                if self.kind(body) == Token::Directive && self.marks.branches.implies(mark, body) {
                    self.bodies.insert(body);
                }
                let last = self.governed(mark, body);
                let sequel = self.marks.next(last);
                match (kind, self.kind(sequel)) {
                    (Token::If, Token::Else) | (Token::Do, Token::While) => self.last(sequel),
                    (Token::Try | Token::Catch, Token::Catch) => self.last(sequel),
                    _ => last,
                }
            }
            Token::Word | Token::Macro if self.kind(next) == Token::Colon => self.governed(next, self.marks.next(next)),
            Token::Word | Token::Macro if self.is_macro_header(mark) => self.last(self.after_header(mark)),
            _ => self.ahead[mark].expression as usize,
        }
    }

    /// The marks from `first` to `last` that are in no brackets.
    pub fn top_level(&self, first: usize, last: usize) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(first), |&mark| Some(self.marks.next(self.through(mark))));
        all.take_while(move |&mark| mark <= last && mark < self.marks.end())
    }

    /// The first marks of the statements in a pair of braces, apart from empty ones.
    pub fn block(&self, brace: usize) -> Vec<usize> {
        let starts =
            std::iter::successors(Some(self.marks.next(brace)), |&mark| Some(self.marks.next(self.last(mark))));
        let inside = starts.take_while(|&mark| !matches!(self.kind(mark), Token::Close | Token::End));
        inside.filter(|&mark| self.kind(mark) != Token::Semicolon).take(HORIZON).collect()
    }

    /// Macros and `#if` may hide either brace of a function, so one of the two is enough to be inside it.
    pub fn directives_at_file_scope(&self) -> HashSet<usize> {
        let mut global = HashSet::new();
        let mut scope_ends = HashSet::new();
        let mut open = Vec::new();
        let mut starts_scope = false;
        for (mark, &kind) in self.marks.kinds.iter().enumerate() {
            match kind {
                Token::Scope => starts_scope = true,
                Token::Semicolon | Token::Assign => starts_scope = false,
                Token::Close => (_, starts_scope) = (open.pop(), false),
                Token::Paren | Token::Square | Token::Brace => {
                    let is_scope = std::mem::take(&mut starts_scope) && kind == Token::Brace;
                    open.push(is_scope && open.last() != Some(&false));
                    scope_ends.extend(is_scope.then(|| self.through(mark)));
                }
                Token::Directive if open.last() != Some(&false) => {
                    let closer = self.ahead[mark].closer as usize;
                    global.extend((closer == self.marks.end() || scope_ends.contains(&closer)).then_some(mark));
                }
                _ => {}
            }
        }
        global
    }
}

impl Statements for Outline<'_> {
    fn classify(&self, mark: usize) -> Statement {
        let is_alone = || matches!(self.kind(self.after_header(mark)), Token::Semicolon | Token::Close);
        match self.kind(mark) {
            Token::For => Statement::Loop(1),
            Token::Directive => Statement::Directive,
            Token::Include => Statement::Unknown,
            Token::Macro if is_alone() => Statement::Unknown,
            Token::Word | Token::Macro if self.is_macro_header(mark) => Statement::Unknown,
            _ => Statement::Other,
        }
    }

    fn body(&self, mark: usize) -> Vec<usize> {
        let mut body = vec![self.after_header(mark)];
        while let [only] = body[..]
            && self.kind(only) == Token::Brace
        {
            body = self.block(only);
        }
        // The loop under a directive is shown too, since it would complete the nest.
        let directive = body.iter().find(|&&statement| self.kind(statement) == Token::Directive);
        body.extend(directive.map(|&it| self.marks.next(it)).filter(|next| !body.contains(next)));
        body
    }

    fn offset(&self, mark: usize) -> Offset {
        self.marks.offset(mark)
    }

    fn branches(&self) -> &Branches {
        &self.marks.branches
    }
}
