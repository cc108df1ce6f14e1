//! Not reading the same text twice. Programs repeat a few types, maps, properties and signatures all
//! over, and looking one up by its text is much quicker than reading and interning it.

use std::rc::Rc;

use ir_core::{Attr, Name, Type, Types};
use rustc_hash::FxHashMap;

use super::{Rule, rule};
use crate::frontend::TokenStream;
use crate::lexer::skip_trivia;

const LONGEST: usize = 160;
/// Constants may all differ, and a larger table would leave the processor's cache.
const MOST_ENTRIES: usize = 4096;

type Known<'s, O> = FxHashMap<&'s [u8], O>;

/// Lists are shared, so that finding one copies nothing.
#[derive(Default)]
pub(super) struct Memory<'s> {
    pub types: Known<'s, Type>,
    pub maps: Known<'s, Attr>,
    pub properties: Known<'s, Rc<[(Name, Attr)]>>,
    pub signatures: Known<'s, Rc<(Types, Types)>>,
}

/// A guess at the length of what ends in `>`.
#[inline]
pub(super) fn up_to_closer(ahead: &[u8]) -> Option<usize> {
    let is_last = |&at: &usize| !ahead[..at].ends_with(b"-") && !matches!(ahead.get(at + 1), Some(b'>' | b'}'));
    memchr::memchr_iter(b'>', ahead).find(is_last).map(|at| at + 1)
}

/// The length of the rest of the line, unless it has a dialect's type, which may go on in the next.
#[inline]
pub(super) fn up_to_line_end(ahead: &[u8]) -> Option<usize> {
    memchr::memchr2(b'\n', b'!', ahead).filter(|&at| ahead[at] == b'\n')
}

/// Runs `production`, unless the text ahead has been read before. A text is remembered only if the
/// production ended where `guess_length` says, so a wrong guess merely costs time.
#[inline]
pub(super) fn remembered<'s, O: Clone>(
    known: impl for<'m> Fn(&'m mut Memory<'s>) -> &'m mut Known<'s, O>,
    guess_length: impl Fn(&[u8]) -> Option<usize>,
    production: impl Rule<'s, O>,
) -> impl Rule<'s, O> {
    rule(move |input| {
        let start = input.upcoming().start as usize;
        let bytes = input.state().text.as_bytes();
        let ahead = &bytes[start..bytes.len().min(start + LONGEST)];
        let text = guess_length(ahead).map(|length| &ahead[..length]);
        if let Some((text, item)) =
            text.and_then(|text| Some((text, known(&mut input.state().memory).get(text)?.clone())))
        {
            input.jump_to(start + text.len());
            return Ok(item);
        }
        let item = input.parse(&production)?;
        let next = input.upcoming().start as usize;
        // Comments, and old spellings, leave more behind than the item.
        if let Some(text) = text.filter(|text| skip_trivia(bytes, start + text.len()) == next && !text.contains(&b'/'))
            && !input.state().upgrades()
        {
            let table = known(&mut input.state().memory);
            if table.len() == MOST_ENTRIES {
                table.clear();
            }
            table.insert(text, item.clone());
        }
        Ok(item)
    })
}
