//! Joins the lines of Fortran's directives.
//!
//! `#if` may choose among the lines of one directive. The first branch then adds to the directive, and each
//! later one to a variant of it, so that no text has the lines of two alternatives.

use super::form::{LAST_COLUMN, Lexical};
use crate::faults::{Faults, Offset};
use crate::host::marks::Turn;
use crate::host::{Found, Joined, Variant};

/// Each is a copy of the lines before it.
const MOST_VARIANTS: usize = 64;

/// One line of a directive, after its sentinel and any mark of continuation.
pub(super) struct DirectiveLine<'a> {
    pub text: &'a str,
    pub at: Offset,
    /// Whether it has that mark: a leading `&`, or a character in column 6.
    pub is_marked: bool,
    /// In fixed form, how many columns the whole line has.
    pub width: Option<usize>,
}

/// A variant that the next line may continue.
#[derive(Clone)]
struct Open {
    found: usize,
    variant: usize,
    /// How much text it has in this build. An earlier branch may have added more.
    length: usize,
    /// Whether it is as it was before an `#if`, so that a line starts a new variant.
    is_shared: bool,
    lexical: Lexical,
    /// The `&` that ended its last line.
    ampersand: Option<Offset>,
    /// In fixed form, how many columns that line left blank.
    unused_columns: usize,
    /// The last `#if` that gave it a line.
    conditional: Option<usize>,
}

/// An `#if` that is open.
struct Frame {
    number: usize,
    before: Option<Open>,
    /// What its finished branches left open.
    after: Vec<Open>,
}

#[derive(Default)]
pub(super) struct Directives {
    pub found: Vec<Found>,
    open: Vec<Open>,
    frames: Vec<Frame>,
    /// The `#if` that ended after the last line of a directive.
    just_closed: Option<Frame>,
    conditionals: usize,
}

impl Directives {
    pub fn turn(&mut self, turn: Turn) {
        match (turn, self.just_closed.take()) {
            (Turn::Opposite, Some(frame)) => {
                self.frames.push(frame);
                self.turn(Turn::Else);
            }
            (Turn::If | Turn::Opposite, _) => {
                self.conditionals += 1;
                self.frames.push(Frame {
                    number: self.conditionals,
                    before: self.open.first().cloned(),
                    after: Vec::new(),
                });
            }
            (Turn::Else, _) => {
                let Some(frame) = self.frames.last_mut() else { return };
                frame.after.extend(self.open.drain(..).filter(|open| !open.is_shared));
                self.open.extend(frame.before.clone().map(|open| Open { is_shared: true, ..open }));
            }
            (Turn::End, _) => {
                let Some(mut frame) = self.frames.pop() else { return };
                if !frame.after.is_empty() {
                    frame.after.extend(self.open.drain(..).filter(|open| !open.is_shared));
                    self.open = std::mem::take(&mut frame.after);
                    self.open.truncate(MOST_VARIANTS);
                }
                self.just_closed = Some(frame);
            }
        }
    }

    /// Adds `line` to what it continues, and tells whether there was any.
    pub fn continue_with(&mut self, line: &DirectiveLine<'_>, faults: &mut Faults) -> bool {
        let is_fixed = line.width.is_some();
        self.open.retain(|open| open.ampersand.is_some() || is_fixed && line.is_marked);
        let mut all = std::mem::take(&mut self.open);
        all.retain_mut(|open| self.extend(open, line, faults));
        self.open = all;
        self.just_closed = None;
        !self.open.is_empty()
    }

    /// Starts a directive, which is the mark `mark`.
    pub fn start(&mut self, line: &DirectiveLine<'_>, mark: usize) {
        let mut open = Open {
            found: self.found.len(),
            variant: 0,
            length: 0,
            is_shared: false,
            lexical: Lexical::default(),
            ampersand: None,
            unused_columns: 0,
            conditional: None,
        };
        self.found.push(Found::new(mark, Joined::default()));
        self.append(&mut open, line.text, line.at, line.width);
        self.open = vec![open];
    }

    /// Tells whether `open` is still open afterwards.
    fn extend(&mut self, open: &mut Open, line: &DirectiveLine<'_>, faults: &mut Faults) -> bool {
        let is_comment = open.lexical.quote.is_none() && Lexical::default().code(line.text).trim_ascii().is_empty();
        if is_comment && open.ampersand.is_some() {
            return true;
        }
        let variants = &mut self.found[open.found].variants;
        if std::mem::take(&mut open.is_shared) {
            if variants.len() == MOST_VARIANTS {
                faults.error(line.at, format!("`#if` gives this directive more than {MOST_VARIANTS} forms"));
                return false;
            }
            let original = &variants[open.variant];
            let mut text = Joined::default();
            text.push_from(&original.text, 0..open.length);
            variants.push(Variant { text, is_conditional: original.is_conditional });
            open.variant = variants.len() - 1;
        }
        let variant = &mut variants[open.variant];
        if let Some(frame) = self.frames.last() {
            variant.is_conditional |= open.conditional.replace(frame.number).is_some_and(|last| last != frame.number);
        }
        let is_in_string = open.lexical.quote.is_some();
        let (gap, text) = match line.width {
            Some(_) if is_in_string => (open.unused_columns, line.text),
            Some(_) => (open.unused_columns.min(1), line.text),
            None if line.is_marked => (0, line.text),
            // Without its `&`, a line goes on at its first character. Between clauses that is a new word.
            None if is_in_string || open.lexical.depth > 0 => (0, line.text.trim_ascii_start()),
            None => (1, line.text),
        };
        let at = line.at + line.text.len() - text.len();
        variant.text.push(&" ".repeat(gap), at);
        self.append(open, text, at, line.width);
        true
    }

    fn append(&mut self, open: &mut Open, text: &str, at: Offset, width: Option<usize>) {
        let code = open.lexical.code(text).trim_ascii_end();
        let is_literal = width.is_some() && open.lexical.quote.is_some();
        let continued = code.strip_suffix('&').filter(|_| !is_literal);
        open.ampersand = continued.map(|before| at + before.len());
        let added = continued.unwrap_or(code);
        open.unused_columns = width.map_or(0, |width| LAST_COLUMN.saturating_sub(width) + text.len() - added.len());
        let variant = &mut self.found[open.found].variants[open.variant];
        variant.text.push(added, at);
        open.length = variant.text.as_str().len();
    }

    /// A statement comes, which no directive goes on after.
    pub fn interrupt(&mut self, faults: &mut Faults) {
        self.just_closed = None;
        if let Some(at) = self.open.drain(..).find_map(|open| open.ampersand) {
            let fault = faults.error(at, "this `&` continues the directive, but no line of it follows");
            fault.help("start the next line with `!$acc`");
        }
    }
}
