//! Joins the lines of Fortran, in free or fixed form, to statements and directives.

use std::collections::HashMap;

use super::form::{LABEL_WIDTH, LAST_COLUMN, after_sentinel, without_comment, without_sequence_number};
use super::statements::{Kind, classify, split_label};
use crate::directive::lexer::word_length;
use crate::faults::{Faults, Offset};
use crate::host::marks::{Marks, Recorder};
use crate::host::{Found, Joined};
use crate::language::Form;

pub(super) struct Scanned {
    pub marks: Marks<Kind>,
    pub found: Vec<Found>,
    /// The labels of the marks that have one.
    pub labels: HashMap<usize, u32>,
}

pub(super) fn join(text: &str, form: Form, faults: &mut Faults) -> Scanned {
    let mut joiner = Joiner {
        is_fixed: form == Form::Fixed,
        recorder: Recorder::new(),
        found: Vec::new(),
        labels: HashMap::new(),
        statement: Pending::default(),
        ampersand: None,
        may_continue: false,
        was_interrupted: false,
        is_line_full: false,
        faults,
    };
    let (mut at, mut is_in_macro) = (0, false);
    for line in text.split('\n') {
        let (code, trimmed) = (line.trim_ascii_end(), line.trim_ascii());
        let is_mark = joiner.is_fixed && code.len() - trimmed.len() == LABEL_WIDTH;
        let preprocessed = trimmed.strip_prefix('#').filter(|_| !is_mark && !is_in_macro);
        match preprocessed {
            Some(rest) => joiner.preprocessor_line(rest, at),
            None if is_in_macro => {}
            None => joiner.line(code, at),
        }
        is_in_macro = (is_in_macro || preprocessed.is_some()) && code.ends_with('\\');
        at += line.len() + 1;
    }
    joiner.end_directive();
    joiner.end_statement();
    Scanned { marks: joiner.recorder.finish(text.trim_ascii_end().len()), found: joiner.found, labels: joiner.labels }
}

/// A statement so far, without the insides of its strings.
#[derive(Default)]
struct Pending {
    text: String,
    at: Offset,
    quote: Option<char>,
    /// Whether its last line ended with `&`.
    is_continued: bool,
}

struct Joiner<'a> {
    is_fixed: bool,
    recorder: Recorder<Kind>,
    found: Vec<Found>,
    labels: HashMap<usize, u32>,
    statement: Pending,
    /// The `&` that ended the last line of a directive.
    ampersand: Option<Offset>,
    /// Whether no statement has come since the last line of a directive.
    may_continue: bool,
    /// Whether a line of the preprocessor has come since then.
    was_interrupted: bool,
    /// Whether that line reached the last column, so that a word may go on in the next.
    is_line_full: bool,
    faults: &'a mut Faults,
}

impl Joiner<'_> {
    fn preprocessor_line(&mut self, line: &str, at: Offset) {
        if !self.statement.is_continued {
            self.end_statement();
        }
        self.was_interrupted = true;
        self.recorder.preprocessor_line(line, at, self.faults);
    }

    fn line(&mut self, line: &str, at: Offset) {
        let line = if self.is_fixed { without_sequence_number(line) } else { line };
        let (trimmed, end) = (line.trim_ascii_start(), at + line.len());
        if let Some(rest) = after_sentinel(line, &['!', 'c', 'C', '*']).filter(|_| self.is_fixed) {
            let mut characters = rest.chars();
            let is_continuation = !matches!(characters.next(), None | Some(' ' | '\t' | '0'));
            self.directive_line(characters.as_str(), end, is_continuation, self.is_line_full);
            self.is_line_full = line.len() == LAST_COLUMN && !line.ends_with(' ');
        } else if let Some(rest) = after_sentinel(trimmed, &['!']).filter(|rest| word_length(rest.as_bytes()) == 0) {
            let continued = rest.trim_ascii_start().strip_prefix('&');
            self.directive_line(continued.unwrap_or(rest), end, continued.is_some(), continued.is_some());
        } else if self.is_fixed {
            self.fixed_line(line, end);
        } else if !trimmed.is_empty() && !trimmed.starts_with('!') {
            self.code(trimmed.strip_prefix('&').unwrap_or(trimmed), end, self.statement.is_continued);
        }
    }

    fn fixed_line(&mut self, line: &str, end: Offset) {
        let continued = match line.as_bytes() {
            [b' ', b' ', b' ', b' ', b' ', b'!'..=b'/' | b'1'..=b'~', ..] => Some(&line[LABEL_WIDTH + 1..]),
            [b'\t', b'1'..=b'9', ..] => Some(&line[2..]),
            _ => None,
        };
        let trimmed = line.trim_ascii_start();
        if let Some(code) = continued {
            self.code(code, end, true);
        } else if !trimmed.is_empty() && !trimmed.starts_with('!') && !line.starts_with(['c', 'C', '*']) {
            self.code(trimmed, end, self.statement.is_continued);
        }
    }

    /// `rest` follows the sentinel and any mark of continuation, and ends at `end`.
    fn directive_line(&mut self, rest: &str, end: Offset, is_continuation: bool, joins_word: bool) {
        let (at, mut text) = (end - rest.len(), without_comment(rest).trim_ascii_end());
        let follows_ampersand = self.ampersand.is_some();
        if follows_ampersand && text.is_empty() {
            return;
        }
        self.ampersand = text.ends_with('&').then(|| at + text.len() - 1);
        text = text.strip_suffix('&').unwrap_or(text);
        let is_expected = follows_ampersand || is_continuation && (self.is_fixed || self.was_interrupted);
        if let Some(found) = self.found.last_mut().filter(|_| self.may_continue && is_expected) {
            found.text.push(if joins_word && !self.was_interrupted { "" } else { " " }, at);
            found.text.push(text, at);
            found.is_conditional |= self.was_interrupted;
        } else if is_continuation {
            let fault = self.faults.error(at - 1, "this line continues a directive, but none is left open before it");
            fault.help(if self.is_fixed { "leave column 6 blank" } else { "end the line before it with `&`" });
            self.ampersand = None;
            return;
        } else {
            if !self.statement.is_continued {
                self.end_statement();
            }
            let (mark, mut joined) =
                (self.recorder.push(Kind::Directive, end - rest.trim_ascii_start().len()), Joined::default());
            joined.push(text, at);
            self.found.push(Found { mark, text: joined, is_conditional: false });
        }
        (self.may_continue, self.was_interrupted) = (true, false);
    }

    fn end_directive(&mut self) {
        self.may_continue = false;
        if let Some(at) = self.ampersand.take() {
            let fault = self.faults.error(at, "this `&` continues the directive, but no line of it follows");
            fault.help("start the next line with `!$acc`");
        }
    }

    fn code(&mut self, code: &str, end: Offset, is_continuation: bool) {
        self.end_directive();
        if !is_continuation {
            self.end_statement();
            self.statement.at = end - code.len();
        }
        self.statement.is_continued = false;
        for (index, character) in code.char_indices() {
            let statement = &mut self.statement;
            match (character, statement.quote) {
                (_, Some(quote)) => {
                    statement.quote = Some(quote).filter(|_| character != quote);
                    statement.is_continued = character == '&';
                }
                ('!', _) => break,
                (';', _) => {
                    self.end_statement();
                    self.statement.at = end - code.len() + index + 1;
                }
                ('&', _) => statement.is_continued = true,
                _ => {
                    statement.quote = Some(character).filter(|it| matches!(it, '"' | '\''));
                    statement.is_continued &= character.is_ascii_whitespace();
                    statement.text.push(character);
                }
            }
        }
    }

    fn end_statement(&mut self) {
        let Pending { text, at, .. } = std::mem::take(&mut self.statement);
        let (label, text) = split_label(&text);
        if !text.trim_ascii().is_empty() {
            let kind = classify(text, |name| self.recorder.macros.contains(name));
            let mark = self.recorder.push(kind, at);
            self.labels.extend(label.map(|label| (mark, label)));
        }
    }
}
