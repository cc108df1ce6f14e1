//! C and C++ as the few kinds of token that shape a statement.

use std::rc::Rc;

use super::integers::Integers;
use super::macros::{self, Defined, Macros, TooLong};
use super::text::{attribute_length, comment_length, destringized, line_without_comments, splice, token_length};
use crate::directive::lexer::{is_word_byte, word_length};
use crate::directive::table::DIRECTIVES;
use crate::faults::{Faults, Offset};
use crate::host::marks::{Mark, Marks, Recorder};
use crate::host::{Found, Joined};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    Directive,
    For,
    /// Or `switch`, which has the same shape.
    While,
    Catch,
    If,
    Else,
    Do,
    Try,
    /// A keyword that starts a declaration.
    Type,
    /// A keyword whose braces hold no statements.
    Scope,
    Word,
    /// A name in capitals, or one that the file defines.
    Macro,
    Paren,
    Square,
    Brace,
    Close,
    Semicolon,
    Colon,
    Assign,
    /// `+=`, `++` and the like.
    Modify,
    Other,
    Include,
    Conditional,
    End,
}

impl Mark for Token {
    const CONDITIONAL: Self = Self::Conditional;
    const UNKNOWN: Self = Self::Include;
    const END: Self = Self::End;
}

pub(super) struct Scanned {
    pub marks: Marks<Token>,
    pub found: Vec<Found>,
    pub integers: Integers,
}

pub(super) fn lex(source: &str, faults: &mut Faults) -> Scanned {
    let mut notes = Notes {
        recorder: Recorder::new(),
        found: Vec::new(),
        integers: Integers::default(),
        macros: Macros::for_file_of(source.len()),
        defined_directives: Vec::new(),
        has_given_up: false,
    };
    Lexer { source: &splice(source), position: 0, is_expanded: false, notes: &mut notes, faults }.run();
    let Notes { recorder, found, integers, macros, defined_directives, .. } = notes;
    for (name, at) in defined_directives.into_iter().filter(|(name, _)| !macros.used.contains(name)) {
        faults.warning(at, format!("this file does not use `{name}`, so the directive in it is left out"));
    }
    Scanned { marks: recorder.finish(source.trim_ascii_end().len()), found, integers }
}

fn after_word<'t>(text: &'t str, word: &str) -> Option<&'t str> {
    text.trim_ascii_start().strip_prefix(word).filter(|rest| word_length(rest.as_bytes()) == 0)
}

/// What the text so far has given.
struct Notes {
    recorder: Recorder<Token>,
    found: Vec<Found>,
    integers: Integers,
    macros: Macros,
    /// The macros whose bodies have a directive.
    defined_directives: Vec<(Rc<str>, Offset)>,
    /// Whether macros took too much work, which has been reported.
    has_given_up: bool,
}

struct Lexer<'a> {
    source: &'a Joined,
    position: usize,
    /// Whether `source` is what a macro gave.
    is_expanded: bool,
    notes: &'a mut Notes,
    faults: &'a mut Faults,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.source.as_str().as_bytes()[self.position..]
    }

    /// Skips blanks, comments and attributes, and tells whether a line ended among them.
    fn skip_trivia(&mut self) -> bool {
        let mut has_break = false;
        loop {
            match (self.rest().first(), comment_length(self.rest()).or_else(|| attribute_length(self.rest()))) {
                (_, Some(length)) => self.position += length,
                (Some(&byte @ ..=b' '), _) => {
                    (has_break, self.position) = (has_break || byte == b'\n', self.position + 1)
                }
                _ => return has_break,
            }
        }
    }

    fn run(&mut self) {
        let mut is_first = !self.is_expanded;
        let mut previous = "";
        loop {
            let starts_line = self.skip_trivia() | std::mem::take(&mut is_first);
            let start = self.position;
            let rest = self.rest();
            let (token, length) = match rest {
                [] => return,
                [b'#', ..] | [b'%', b':', ..] if starts_line => {
                    self.preprocessor_line(start + if rest[0] == b'#' { 1 } else { 2 });
                    continue;
                }
                [b'<', b'%', ..] => (Token::Brace, 2),
                [b'%', b'>', ..] => (Token::Close, 2),
                [b'(', ..] => (Token::Paren, 1),
                [b'[', ..] => (Token::Square, 1),
                [b'{', ..] => (Token::Brace, 1),
                [b')' | b']' | b'}', ..] => (Token::Close, 1),
                [b';', ..] => (Token::Semicolon, 1),
                [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => (Token::Modify, 3),
                [b':', b':', ..] | [b'-', b'>', ..] | [b'=' | b'!' | b'<' | b'>', b'=', ..] => (Token::Other, 2),
                [b'+', b'+', ..] | [b'-', b'-', ..] => (Token::Modify, 2),
                [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => (Token::Modify, 2),
                [b':', ..] => (Token::Colon, 1),
                [b'=', ..] => (Token::Assign, 1),
                &[first, ..] if is_word_byte(first) && !first.is_ascii_digit() => (Token::Word, token_length(rest)),
                _ => (Token::Other, token_length(rest)),
            };
            self.position += length;
            let text = &self.source.as_str()[start..self.position];
            if token == Token::Word && self.gives_pragma(text, start) {
                continue;
            }
            let token = match token {
                // The `struct` of `auto f() -> struct S {` opens no scope.
                Token::Word if previous != "->" => self.word(text),
                other => other,
            };
            self.notes.integers.observe(std::mem::replace(&mut previous, text), text, token == Token::Word);
            if text != "constexpr" {
                self.notes.recorder.push(token, self.source.origin(start));
            }
        }
    }

    fn word(&self, word: &str) -> Token {
        match word {
            "for" => Token::For,
            "while" | "switch" => Token::While,
            "catch" => Token::Catch,
            "if" => Token::If,
            "else" => Token::Else,
            "do" => Token::Do,
            "try" => Token::Try,
            "namespace" | "extern" | "struct" | "class" | "union" => Token::Scope,
            "int" | "long" | "short" | "char" | "float" | "double" | "unsigned" | "const" | "static" => Token::Type,
            _ if self.notes.recorder.macros.contains(word) => Token::Macro,
            _ if word.len() > 2 && !word.bytes().any(|byte| byte.is_ascii_lowercase()) => Token::Macro,
            _ => Token::Word,
        }
    }

    fn preprocessor_line(&mut self, start: usize) {
        let (line, end) = line_without_comments(self.source, start);
        self.position = end;
        if let Some(rest) = after_word(line.as_str(), "pragma") {
            return self.pragma(&line, rest);
        }
        let at = self.source.origin(start - 1);
        if let Some(rest) = after_word(line.as_str(), "undef") {
            self.notes.macros.undefine(rest.trim_ascii());
        }
        match after_word(line.as_str(), "define").map(|rest| self.notes.macros.define(rest)) {
            Some(Defined::Directive(name)) => self.notes.defined_directives.push((name, at)),
            Some(Defined::Rival(name)) => {
                self.faults.warning(at, format!("`{name}` has several directives; from here on only this one is read"));
            }
            _ => {}
        }
        self.notes.recorder.preprocessor_line(line.as_str(), at, self.faults);
    }

    /// `rest` is the part of `line` after the word `pragma`.
    fn pragma(&mut self, line: &Joined, rest: &str) {
        let Some(directive) = after_word(rest, "acc") else { return };
        let end = line.as_str().len();
        let mut text = Joined::default();
        text.push_from(line, end - directive.len()..end);
        let mark = self.notes.recorder.push(Token::Directive, line.origin(end - directive.trim_ascii_start().len()));
        self.notes.found.push(Found::new(mark, text));
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.skip_trivia();
        let is_there = self.rest().first() == Some(&byte);
        self.position += usize::from(is_there);
        is_there
    }

    /// Reads the operand of `_Pragma`, if it is a string in parentheses.
    fn pragma_operand(&mut self) -> Option<Joined> {
        if !self.eat(b'(') {
            return None;
        }
        self.skip_trivia();
        let start = self.position;
        self.position += self.rest().first().map(|_| token_length(self.rest()))?;
        let text = destringized(self.source, start..self.position)?;
        self.eat(b')').then_some(text)
    }

    /// Reads the pragmas that the word `name` at `start` leads to. If there are none, it takes nothing.
    fn gives_pragma(&mut self, name: &str, start: usize) -> bool {
        let after_name = self.position;
        if name == "_Pragma" {
            if let Some(text) = self.pragma_operand() {
                let (line, _) = line_without_comments(&text, 0);
                self.pragma(&line, line.as_str());
                return true;
            }
            self.position = after_name;
        }
        let at = self.source.origin(start);
        if self.notes.macros.makes_pragma(name) && !self.is_expanded && !self.notes.has_given_up {
            match self.expand(start) {
                Ok(true) => return true,
                Ok(false) => {}
                Err(TooLong) => {
                    self.notes.has_given_up = true;
                    self.faults.error(at, format!("expanding `{name}` takes too much work"));
                }
            }
        }
        if name == "_Pragma" || self.takes_directive() {
            let fault = self.faults.warning(at, format!("a directive that `{name}` may give here is left out"));
            fault.help("only the macros that this file defines are expanded");
        }
        false
    }

    /// Whether `(acc parallel` or the like comes next, as after a macro from a header.
    fn takes_directive(&self) -> bool {
        let inside = self.source.as_str()[self.position..].trim_start_matches(' ').strip_prefix('(');
        let Some(rest) = inside.and_then(|inside| after_word(inside, "acc")) else { return false };
        DIRECTIVES.iter().any(|rule| after_word(rest, rule.name).is_some())
    }

    /// Reads what the macro or `_Pragma` at `start` expands to, if that has a pragma.
    fn expand(&mut self, start: usize) -> Result<bool, TooLong> {
        let (invocation, length) = self.notes.macros.invocation(&self.source.as_str()[start..])?;
        // Lines of the preprocessor among the arguments must be read where they stand.
        if invocation.iter().any(|token| &*token.text == "#") {
            self.faults
                .warning(self.source.origin(start), "this macro is not expanded, as its arguments have a `#` line");
            return Ok(false);
        }
        let expansion = self.notes.macros.expand(invocation)?;
        if !expansion.iter().any(|token| &*token.text == "_Pragma") {
            return Ok(false);
        }
        let source = Joined::at_one_place(&macros::spell(&expansion), self.source.origin(start));
        Lexer { source: &source, position: 0, is_expanded: true, notes: self.notes, faults: self.faults }.run();
        self.position = start + length;
        Ok(true)
    }
}
