//! The layout of one line of Fortran, and telling free form from fixed.

use super::statements::split_label;
use crate::directive::lexer::{is_word_byte, word_length};
use crate::language::Form;

const SENTINEL_LENGTH: usize = "!$acc".len();
/// In fixed form, how many columns come before the one that marks a continuation.
pub(super) const LABEL_WIDTH: usize = 5;
/// In fixed form, the last column of code.
pub(super) const LAST_COLUMN: usize = 72;
const KEYWORDS_WITH_C: &str =
    "call case character class close common complex contains contiguous continue critical cycle";

/// What follows `$acc`, if that comes after one of `leads`.
pub(super) fn after_sentinel<'t>(line: &'t str, leads: &[char]) -> Option<&'t str> {
    let (sentinel, rest) = line.strip_prefix(leads)?.split_at_checked(SENTINEL_LENGTH - 1)?;
    sentinel.eq_ignore_ascii_case("$acc").then_some(rest)
}

/// The form that the text can only be in, if it shows one.
pub(super) fn evident_form(text: &str) -> Option<Form> {
    let mut is_free = false;
    let mut is_fixed = false;
    let mut is_continued = false;
    for line in text.lines().map(str::trim_ascii_end) {
        let code = without_comment(line).trim_ascii_end();
        let trimmed = line.trim_ascii_start();
        let indent = line.len() - trimmed.len();
        if after_sentinel(line, &['c', 'C', '*']).is_some() {
            return Some(Form::Fixed);
        } else if let Some(rest) = after_sentinel(trimmed, &['!']) {
            let rest = without_comment(rest).trim_ascii_end();
            is_fixed |= indent == 0
                && !is_continued
                && rest.starts_with(|mark: char| mark.is_ascii_punctuation() || mark.is_ascii_digit());
            is_continued = rest.ends_with('&');
        } else if code.is_empty() || trimmed.starts_with('#') || code.ends_with('\\') {
        } else if line.starts_with(['c', 'C', '*']) {
            // A comment of fixed form, unless it reads as a statement.
            let (first, rest) = line.split_at(word_length(line.as_bytes()));
            let is_keyword = KEYWORDS_WITH_C.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(first));
            is_fixed |= !is_continued && !is_keyword && !rest.trim_ascii_start().starts_with(['=', '(', '%', ':']);
            is_continued = (is_continued || is_keyword) && code.ends_with('&');
            is_free |= is_continued;
        } else {
            let (label, statement) = split_label(code);
            let is_tabbed = code[..code.len() - statement.trim_ascii_start().len()].contains('\t');
            is_continued = code.ends_with('&') && code.len() != LABEL_WIDTH + 1;
            is_free |=
                is_continued && code.len() <= LAST_COLUMN || indent < LABEL_WIDTH && label.is_none() && !is_tabbed;
            is_fixed |= indent == LABEL_WIDTH && !trimmed.starts_with(|first: char| first.is_ascii_alphabetic());
        }
    }
    if is_free { Some(Form::Free) } else { is_fixed.then_some(Form::Fixed) }
}

/// What is open at the end of the lines so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Lexical {
    pub quote: Option<char>,
    /// How many parentheses.
    pub depth: usize,
}

impl Lexical {
    /// Goes through `line`, and gives it without its comment.
    pub fn code<'t>(&mut self, line: &'t str) -> &'t str {
        for (index, character) in line.char_indices() {
            match (self.quote, character) {
                (Some(quote), _) if quote == character => self.quote = None,
                (Some(_), _) => {}
                (None, '"' | '\'') => self.quote = Some(character),
                (None, '(') => self.depth += 1,
                (None, ')') => self.depth = self.depth.saturating_sub(1),
                (None, '!') => return &line[..index],
                _ => {}
            }
        }
        line
    }
}

fn without_comment(line: &str) -> &str {
    Lexical::default().code(line)
}

/// In fixed form, the code of a line that continues a statement.
pub(super) fn continued_code(line: &str) -> Option<&str> {
    match line.as_bytes() {
        [b' ', b' ', b' ', b' ', b' ', b'!'..=b'/' | b'1'..=b'~', ..] => Some(&line[LABEL_WIDTH + 1..]),
        [b'\t', b'1'..=b'9', ..] => Some(&line[2..]),
        _ => None,
    }
}

/// In fixed form, what follows column 6 in a line of a directive, and whether that column continues one.
pub(super) fn fixed_directive(line: &str) -> Option<(&str, bool)> {
    let mut characters = after_sentinel(line, &['!', 'c', 'C', '*'])?.chars();
    let is_marked = !matches!(characters.next(), None | Some(' ' | '\t' | '0'));
    Some((characters.as_str(), is_marked))
}

/// In fixed form, whether a line that is no directive has no code.
pub(super) fn is_fixed_comment(line: &str) -> bool {
    let trimmed = line.trim_ascii_start();
    continued_code(line).is_none()
        && (trimmed.is_empty() || trimmed.starts_with('!') || line.starts_with(['c', 'C', '*']))
}

/// A line of fixed form up to the last column, and the rest. A leading tab stands for the first six.
pub(super) fn split_at_last_column(line: &str) -> (&str, &str) {
    let mut end = if line.starts_with('\t') { LAST_COLUMN - LABEL_WIDTH } else { LAST_COLUMN }.min(line.len());
    while !line.is_char_boundary(end) {
        end += 1;
    }
    line.split_at(end)
}

/// Whether the `field` after the last column looks like the number of a card.
pub(super) fn is_sequence_number(code: &str, field: &str) -> bool {
    let is_number = field.ends_with(|last: char| last.is_ascii_digit())
        && field.trim_ascii_start().bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_number && (field.len() == 8 || field.len() < 8 && code.ends_with("  "))
}

/// Whether a text in fixed form is for a compiler that is told to read past the last column: some
/// statement or directive would be cut off in the middle otherwise.
pub(super) fn has_long_lines(text: &str) -> bool {
    let is_code = |line: &&str| fixed_directive(line).is_some() || !is_fixed_comment(line) && !line.starts_with('#');
    let is_continuation =
        |line: &str| fixed_directive(line).map_or(continued_code(line).is_some(), |(_, is_marked)| is_marked);
    let mut lines = text.lines().map(str::trim_ascii_end).filter(is_code).peekable();
    let mut cut = Lexical::default();
    let mut whole = Lexical::default();
    while let Some(line) = lines.next() {
        let (kept, field) = split_at_last_column(line);
        let field = if is_sequence_number(kept, field) { "" } else { field };
        let start = fixed_directive(kept).map(|(text, _)| text).or(continued_code(kept)).unwrap_or(kept);
        let has_comment = cut.code(start).len() < start.len();
        whole.code(&line[kept.len() - start.len()..kept.len() + field.len()]);
        if lines.peek().is_some_and(|next| is_continuation(next)) {
            continue;
        }
        let is_open = |lexical: Lexical| lexical.depth > 0 || lexical.quote.is_some();
        let cuts_word = kept.bytes().last().is_some_and(is_word_byte)
            && field.bytes().next().is_some_and(|first| is_word_byte(first) || first == b'(');
        let lacks_operand = !field.is_empty() && kept.trim_ascii_end().ends_with([',', '=', '+', '-', '*']);
        if is_open(cut) && !is_open(whole) || !has_comment && (cuts_word || lacks_operand) {
            return true;
        }
        cut = Lexical::default();
        whole = Lexical::default();
    }
    false
}
