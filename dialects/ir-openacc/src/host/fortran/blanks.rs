//! In fixed form blanks mean nothing. This puts those of a directive where free form has them.

use std::ops::Range;

use crate::directive::lexer::is_word_byte;
use crate::directive::table::{CLAUSES, DIRECTIVES};
use crate::host::Joined;

/// The lengths of the keywords that `packed` consists of, if it does.
fn keyword_lengths(mut packed: &[u8]) -> Option<Vec<usize>> {
    let names = DIRECTIVES.iter().flat_map(|rule| rule.name.split(' '));
    let keywords = names.chain(CLAUSES.iter().flat_map(|rule| rule.spellings.iter().copied())).chain(["end"]);
    let mut lengths = Vec::new();
    while !packed.is_empty() {
        let starts = |word: &&str| packed.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()));
        let length = keywords.clone().filter(starts).map(str::len).max()?;
        lengths.push(length);
        packed = &packed[length..];
    }
    Some(lengths)
}

/// Adds the words and blanks at `range`, which stand in no parentheses. What is not all keywords, such
/// as a macro or a mistake, stays as it is.
fn push_keywords(spaced: &mut Joined, text: &Joined, range: Range<usize>) {
    let bytes = text.as_str().as_bytes();
    let places: Vec<usize> = range.clone().filter(|&place| !bytes[place].is_ascii_whitespace()).collect();
    let Some(lengths) = keyword_lengths(&places.iter().map(|&place| bytes[place]).collect::<Vec<u8>>()) else {
        return spaced.push_from(text, range);
    };
    let mut places = places.into_iter().peekable();
    for length in lengths {
        spaced.push(" ", places.peek().map_or(0, |&first| text.origin(first)));
        for place in places.by_ref().take(length) {
            spaced.push_from(text, place..place + 1);
        }
    }
}

/// Whether two characters with blanks between them belong to one token. The blanks around an operator
/// such as `.and.` may stay.
fn are_one_token(left: u8, right: u8) -> bool {
    is_word_byte(left) && is_word_byte(right)
        || matches!([left, right], [b'=' | b'/' | b'<' | b'>', b'='] | [b'*', b'*'])
}

pub(super) fn respace(text: &Joined) -> Joined {
    let bytes = text.as_str().as_bytes();
    let mut spaced = Joined::default();
    let mut depth = 0usize;
    let mut start = 0;
    while let Some(&first) = bytes.get(start) {
        let run = |belongs: fn(u8) -> bool| start + bytes[start..].iter().take_while(|&&byte| belongs(byte)).count();
        let end = match first {
            b'"' | b'\'' => memchr::memchr(first, &bytes[start + 1..]).map_or(bytes.len(), |inside| start + inside + 2),
            _ if depth == 0 && is_word_byte(first) => {
                let end = run(|byte| is_word_byte(byte) || byte.is_ascii_whitespace());
                push_keywords(&mut spaced, text, start..end);
                start = end;
                continue;
            }
            _ if is_word_byte(first) => run(is_word_byte),
            _ if first.is_ascii_whitespace() => run(|byte| byte.is_ascii_whitespace()),
            _ => start + 1,
        };
        match first {
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let neighbours = start.checked_sub(1).map(|before| bytes[before]).zip(bytes.get(end).copied());
        if !(first.is_ascii_whitespace() && neighbours.is_some_and(|(left, right)| are_one_token(left, right))) {
            spaced.push_from(text, start..end);
        }
        start = end;
    }
    spaced
}
