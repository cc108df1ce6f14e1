//! C and C++ as the few kinds of token that shape a statement.

use super::integers::Integers;
use super::text::{attribute_length, comment_length, line_without_comments, splice, token_length};
use crate::directive::lexer::{is_word_byte, string_length, word_length};
use crate::faults::Faults;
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
    let spliced = splice(source);
    let (found, integers) = Default::default();
    let mut lexer = Lexer { source: &spliced, position: 0, recorder: Recorder::new(), found, integers, faults };
    lexer.run();
    let Lexer { recorder, found, integers, .. } = lexer;
    Scanned { marks: recorder.finish(source.trim_ascii_end().len()), found, integers }
}

fn after_word<'t>(text: &'t str, word: &str) -> Option<&'t str> {
    text.trim_ascii_start().strip_prefix(word).filter(|rest| word_length(rest.as_bytes()) == 0)
}

struct Lexer<'a> {
    source: &'a Joined,
    position: usize,
    recorder: Recorder<Token>,
    found: Vec<Found>,
    integers: Integers,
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
        let (mut is_first, mut previous) = (true, "");
        loop {
            let starts_line = self.skip_trivia() | std::mem::take(&mut is_first);
            let (start, rest) = (self.position, self.rest());
            let (token, length) = match rest {
                [] => return,
                [b'#', ..] | [b'%', b':', ..] if starts_line => {
                    self.preprocessor_line(start + if rest[0] == b'#' { 1 } else { 2 });
                    continue;
                }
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
            if text == "_Pragma" && self.pragma_operator() {
                continue;
            }
            let token = match token {
                // The `struct` of `auto f() -> struct S {` opens no scope.
                Token::Word if previous != "->" => self.word(text),
                other => other,
            };
            self.integers.observe(std::mem::replace(&mut previous, text), text, token == Token::Word);
            if text != "constexpr" {
                self.recorder.push(token, self.source.origin(start));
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
            _ if self.recorder.macros.contains(word) => Token::Macro,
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
        let in_macro = after_word(line.as_str(), "define").and_then(|rest| rest.split_once("_Pragma"));
        let operand = in_macro.map(|(_, rest)| rest.trim_start_matches([' ', '(']));
        if operand.and_then(|operand| after_word(operand.strip_prefix('"')?, "acc")).is_some() {
            self.faults.warning(line.origin(0), "macros are not expanded, so the directive in this one is left out");
        }
        self.recorder.preprocessor_line(line.as_str(), self.source.origin(start - 1), self.faults);
    }

    /// `rest` is the part of `line` after the word `pragma`.
    fn pragma(&mut self, line: &Joined, rest: &str) {
        let Some(directive) = after_word(rest, "acc") else { return };
        let (end, mut text) = (line.as_str().len(), Joined::default());
        text.push_from(line, end - directive.len()..end);
        let mark = self.recorder.push(Token::Directive, line.origin(end - directive.trim_ascii_start().len()));
        self.found.push(Found { mark, text, is_conditional: false });
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.skip_trivia();
        let is_there = self.rest().first() == Some(&byte);
        self.position += usize::from(is_there);
        is_there
    }

    /// Reads the operand of `_Pragma`, if it is a string in parentheses.
    fn pragma_operator(&mut self) -> bool {
        let before = self.position;
        let mut string = || {
            self.eat(b'(').then(|| self.eat(b'L'))?;
            let start = self.eat(b'"').then_some(self.position)?;
            let end = start + string_length(&self.source.as_str().as_bytes()[start - 1..]).ok()? - 2;
            self.position = end + 1;
            self.eat(b')').then_some((start, end))
        };
        let Some((mut piece, end)) = string() else {
            self.position = before;
            return false;
        };
        let (bytes, mut plain, mut position) = (self.source.as_str().as_bytes(), Joined::default(), piece);
        while position < end {
            if matches!(bytes[position..], [b'\\', b'\\' | b'"', ..]) {
                plain.push_from(self.source, piece..position);
                position += 1;
                piece = position;
            }
            position += 1;
        }
        plain.push_from(self.source, piece..end);
        let (line, _) = line_without_comments(&plain, 0);
        self.pragma(&line, line.as_str());
        true
    }
}
