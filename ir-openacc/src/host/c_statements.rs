//! Where the statements of C and C++ end, and whether each directive has the one that it needs.

use std::collections::{HashMap, HashSet};

use super::branches::Marks;
use super::c_lexer::{Scanned, Token};
use super::loops::{self, Statement, Statements};
use super::{Branches, HORIZON, Placed, Program, check_at_file_scope};
use crate::Language;
use crate::directive::Directive;
use crate::directive::parse::Line;
use crate::directive::table::{Covers, Shape};
use crate::faults::{Faults, Offset};

pub(super) fn place(Scanned { marks, found, integers }: Scanned, faults: &mut Faults) -> Program {
    let mut directives = Vec::new();
    for found in found {
        if let Line::Directive(directive) = found.parse(Language::C, &marks.macros, faults) {
            directives.push(Placed { directive, mark: found.mark, last: found.mark, has_end: false });
        }
    }
    let standalone = directives.iter().filter(|it| !it.directive.rule.has_region()).map(|it| it.mark).collect();
    let outline = Outline::new(&marks, &standalone);
    let global = outline.directives_at_file_scope();
    for Placed { directive, mark, last, .. } in &mut directives {
        check_constants(directive, &integers, &marks.macros, faults);
        if !global.contains(mark) || check_at_file_scope(directive, faults) {
            *last = outline.last(*mark);
            outline.check(directive, *mark, faults);
        }
    }
    Program { directives, branches: marks.branches }
}

/// Finds the arguments that must be constants, but that the file declares only as variables.
fn check_constants(
    directive: &Directive,
    integers: &HashMap<String, bool>,
    macros: &HashSet<String>,
    faults: &mut Faults,
) {
    for clause in &directive.clauses {
        let is_constant = matches!(clause.rule.shape, Shape::Constants | Shape::Sizes);
        for argument in clause.arguments.iter().filter(|argument| is_constant || argument.label == "dim") {
            if integers.get(&argument.text) == Some(&false) && !macros.contains(&argument.text) {
                let message = format!("`{}` needs a constant, but `{}` is a variable", clause.spelling, argument.text);
                faults.error(argument.at, message);
            }
        }
    }
}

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

struct Outline<'a> {
    marks: &'a Marks<Token>,
    ahead: Vec<Ahead>,
    /// The directives that are the whole body of an `if`, an `else` or a loop.
    bodies: HashSet<usize>,
}

/// The shape of the program.
impl<'a> Outline<'a> {
    fn new(marks: &'a Marks<Token>, standalone: &HashSet<usize>) -> Self {
        let end = marks.end() as u32;
        let ahead = vec![Ahead { closer: end, expression: end, statement: end }; marks.kinds.len()];
        let mut outline = Self { marks, ahead, bodies: HashSet::new() };
        for mark in (0..marks.end()).rev() {
            let (through, kind) = (outline.through(mark), outline.kind(mark));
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

    fn kind(&self, mark: usize) -> Token {
        self.marks.kinds[mark]
    }

    fn last(&self, statement: usize) -> usize {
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
        let (kind, next) = (self.kind(mark), self.marks.next(mark));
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
    fn top_level(&self, first: usize, last: usize) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(first), |&mark| Some(self.marks.next(self.through(mark))));
        all.take_while(move |&mark| mark <= last && mark < self.marks.end())
    }

    /// The first marks of the statements in a pair of braces, apart from empty ones.
    fn block(&self, brace: usize) -> Vec<usize> {
        let starts =
            std::iter::successors(Some(self.marks.next(brace)), |&mark| Some(self.marks.next(self.last(mark))));
        let inside = starts.take_while(|&mark| !matches!(self.kind(mark), Token::Close | Token::End));
        inside.filter(|&mark| self.kind(mark) != Token::Semicolon).take(HORIZON).collect()
    }

    /// Macros and `#if` may hide either brace of a function, so one of the two is enough to be inside it.
    fn directives_at_file_scope(&self) -> HashSet<usize> {
        let (mut global, mut scope_ends, mut open) = (HashSet::new(), HashSet::new(), Vec::new());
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

/// What directives need.
impl Outline<'_> {
    fn check(&self, directive: &Directive, mark: usize, faults: &mut Faults) {
        let (name, first) = (directive.rule.name, self.marks.next(mark));
        let needed = match directive.rule.covers {
            Covers::Loop => return loops::check(self, directive, mark, first, faults),
            Covers::Nothing if name == "update" && self.bodies.contains(&mark) => {
                let fault = faults.error(directive.at, "`update` cannot be the whole body of an `if`, `else` or loop");
                fault.help("put it in braces");
                return;
            }
            _ if !self.marks.branches.implies(mark, first) => return,
            Covers::Block if matches!(self.kind(first), Token::Close | Token::End | Token::Type | Token::Else) => {
                "a statement"
            }
            Covers::Assignment => match self.unmet_by_atomic(directive, first) {
                Some(needed) => needed,
                None => return,
            },
            Covers::Declaration
                if name == "routine" && directive.arguments.is_empty() && !self.may_be_function(first) =>
            {
                "a function, unless it names one"
            }
            _ => return,
        };
        let fault = faults.error(directive.at, format!("`{name}` must be followed by {needed}"));
        fault.note(self.offset(first), "this comes next");
    }

    fn may_be_function(&self, first: usize) -> bool {
        let is_decisive =
            |kind: &Token| matches!(kind, Token::Paren | Token::Macro | Token::Include | Token::Directive);
        let mut head = self.top_level(first, self.marks.end()).map(|mark| self.kind(mark)).take(HORIZON);
        let decisive = head.find(|kind| is_decisive(kind) || matches!(kind, Token::Semicolon | Token::Brace));
        decisive.is_some_and(|kind| kind != Token::Semicolon)
    }

    /// What the statement of `atomic` should have been, if it plainly is something else.
    fn unmet_by_atomic(&self, directive: &Directive, first: usize) -> Option<&'static str> {
        let has = |name| directive.clause(name).is_some();
        let is_expression = matches!(self.kind(first), Token::Word | Token::Other | Token::Modify);
        if is_expression && self.last(first) - first > HORIZON {
            return None;
        }
        let count = |kind| match is_expression {
            true => self.top_level(first, self.last(first)).filter(|&mark| self.kind(mark) == kind).count(),
            false => 0,
        };
        // Parentheses may hold the update, as in `v = (x += 1)`.
        let hidden = if has("capture") { count(Token::Paren) } else { 0 };
        let (assignments, changes) = (count(Token::Assign), count(Token::Modify) + hidden);
        let (is_met, needed) = match self.kind(first) {
            Token::Macro | Token::Include | Token::Paren => return None,
            Token::Brace if has("capture") => (self.block(first).len() == 2, "a block of exactly two statements"),
            _ if has("capture") => (assignments > 0 && assignments + changes > 1, "an update whose value is assigned"),
            _ if has("read") || has("write") => (assignments > 0, "an assignment with `=`"),
            _ => (assignments + changes > 0, "an expression that updates a variable"),
        };
        (!is_met).then_some(needed)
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
