//! The layout of one line of Fortran, and telling free form from fixed.

use super::statements::split_label;
use crate::directive::lexer::word_length;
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
    let (mut is_free, mut is_fixed, mut is_continued) = (false, false, false);
    for line in text.lines().map(str::trim_ascii_end) {
        let (code, trimmed) = (without_comment(line).trim_ascii_end(), line.trim_ascii_start());
        let indent = line.len() - trimmed.len();
        if after_sentinel(line, &['c', 'C', '*']).is_some() {
            return Some(Form::Fixed);
        } else if let Some(rest) = after_sentinel(trimmed, &['!']) {
            let rest = without_comment(rest).trim_ascii_end();
            is_fixed |= indent == 0 && !is_continued && rest.starts_with(|mark| "&+*$123456789".contains(mark));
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

pub(super) fn without_comment(line: &str) -> &str {
    let mut quote = None;
    let starts_comment = |character| {
        if quote.take_if(|quote| *quote == character).is_none() && matches!(character, '"' | '\'') {
            quote = quote.or(Some(character));
        }
        character == '!' && quote.is_none()
    };
    line.find(starts_comment).map_or(line, |end| &line[..end])
}

/// Compilers can be told to read past column 72, so only what looks like a card's number is cut off.
pub(super) fn without_sequence_number(line: &str) -> &str {
    let Some((code, field)) = line.split_at_checked(LAST_COLUMN) else { return line };
    let is_number = field.ends_with(|last: char| last.is_ascii_digit())
        && field.trim_ascii_start().bytes().all(|byte| byte.is_ascii_alphanumeric());
    if is_number && (field.len() == 8 || field.len() < 8 && code.ends_with("  ")) { code } else { line }
}
