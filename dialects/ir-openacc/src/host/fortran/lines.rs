//! Joins the lines of Fortran, in free or fixed form, to statements and directives.

use std::collections::HashMap;

use super::blanks::respace;
use super::directives::{DirectiveLine, Directives};
use super::form::{
    LABEL_WIDTH, LAST_COLUMN, Lexical, after_sentinel, continued_code, fixed_directive, has_long_lines,
    is_fixed_comment, is_sequence_number, split_at_last_column,
};
use super::statements::{Kind, classify, split_label};
use crate::directive::lexer::word_length;
use crate::faults::{Faults, Offset};
use crate::host::Found;
use crate::host::marks::{Marks, Recorder};
use crate::language::Form;

pub(super) struct Scanned {
    pub marks: Marks<Kind>,
    pub found: Vec<Found>,
    /// The labels of the marks that have one.
    pub labels: HashMap<usize, u32>,
}

pub(super) fn join(text: &str, form: Form, faults: &mut Faults) -> Scanned {
    let is_fixed = form == Form::Fixed;
    let mut joiner = Joiner {
        has_long_lines: is_fixed && has_long_lines(text),
        recorder: Recorder::new(),
        directives: Directives::default(),
        labels: HashMap::new(),
        statement: Pending::default(),
        faults,
    };
    let mut at = 0;
    for line in text.split('\n') {
        let code = line.trim_ascii_end();
        let trimmed = line.trim_ascii();
        let is_mark = is_fixed && code.len() - trimmed.len() == LABEL_WIDTH;
        match trimmed.strip_prefix('#').filter(|_| !is_mark) {
            Some(rest) => joiner.preprocessor_line(rest, at),
            None if is_fixed => joiner.fixed_line(code, at),
            None => joiner.free_line(code, at),
        }
        at += line.len() + 1;
    }
    joiner.directives.interrupt(joiner.faults);
    joiner.end_statement();
    let mut found = joiner.directives.found;
    if is_fixed {
        for variant in found.iter_mut().flat_map(|found| &mut found.variants) {
            variant.text = respace(&variant.text);
        }
    }
    Scanned { marks: joiner.recorder.finish(text.trim_ascii_end().len()), found, labels: joiner.labels }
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
    /// Whether fixed form goes on after its last column.
    has_long_lines: bool,
    recorder: Recorder<Kind>,
    directives: Directives,
    labels: HashMap<usize, u32>,
    statement: Pending,
    faults: &'a mut Faults,
}

impl Joiner<'_> {
    fn preprocessor_line(&mut self, line: &str, at: Offset) {
        if !self.statement.is_continued {
            self.end_statement();
        }
        if let Some(turn) = self.recorder.preprocessor_line(line, at, self.faults) {
            self.directives.turn(turn);
        }
    }

    fn free_line(&mut self, line: &str, at: Offset) {
        let trimmed = line.trim_ascii_start();
        let end = at + line.len();
        match after_sentinel(trimmed, &['!']) {
            Some(rest) if word_length(rest.as_bytes()) > 0 => {
                self.faults.warning(end - rest.len(), "no blank follows `!$acc`, so this line is a comment");
            }
            Some(rest) => {
                let continued = rest.trim_ascii_start().strip_prefix('&');
                let text = continued.unwrap_or(rest);
                self.directive_line(&DirectiveLine {
                    text,
                    at: end - text.len(),
                    is_marked: continued.is_some(),
                    width: None,
                });
            }
            None if trimmed.is_empty() || trimmed.starts_with('!') => {}
            None => self.code(trimmed.strip_prefix('&').unwrap_or(trimmed), end, self.statement.is_continued),
        }
    }

    fn fixed_line(&mut self, whole: &str, at: Offset) {
        let (kept, field) = split_at_last_column(whole);
        let is_numbered = is_sequence_number(kept, field);
        let line = if self.has_long_lines && !is_numbered { whole } else { kept };
        let end = at + line.len();
        let trimmed = line.trim_ascii_start();
        if let Some((text, is_marked)) = fixed_directive(line) {
            let rest = &whole[line.len() - text.len()..];
            let unread = Lexical::default().code(rest).get(text.len()..).unwrap_or_default().trim_ascii();
            if !is_numbered && !matches!(unread, "" | "&") {
                self.faults.warning(end, format!("fixed form ends at column {LAST_COLUMN}, so `{unread}` is left out"));
            }
            self.directive_line(&DirectiveLine { text, at: end - text.len(), is_marked, width: Some(line.len()) });
        } else if let Some(code) = continued_code(line) {
            self.code(code, end, true);
        } else if after_sentinel(trimmed, &['!']).is_some() {
            let fault = self.faults.warning(end - trimmed.len(), "in fixed form, this line is a comment");
            fault.help("a directive starts in column 1");
        } else if !is_fixed_comment(line) {
            self.code(trimmed, end, self.statement.is_continued);
        }
    }

    fn directive_line(&mut self, line: &DirectiveLine<'_>) {
        if self.directives.continue_with(line, self.faults) {
            return;
        }
        if line.is_marked {
            let fault =
                self.faults.error(line.at - 1, "this line continues a directive, but none is left open before it");
            fault.help(if line.width.is_some() { "leave column 6 blank" } else { "end the line before it with `&`" });
        } else if line.text.trim_ascii().is_empty() && line.width.is_none() {
            self.faults.warning(line.at, "nothing follows `!$acc`, so this line is a comment");
        } else {
            if !self.statement.is_continued {
                self.end_statement();
            }
            let name = line.at + line.text.len() - line.text.trim_ascii_start().len();
            self.directives.start(line, self.recorder.push(Kind::Directive, name));
        }
    }

    fn code(&mut self, code: &str, end: Offset, is_continuation: bool) {
        self.directives.interrupt(self.faults);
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
