//! Types and attributes that are kept as text, and what that text refers to.

use ir_core::internal::methods::*;
use ir_core::{Attr, AttrKind, Item, Mention, Name, Opaque, ParametricDef, Type};

use super::aliases::lookup_alias;
use super::attrs::distinct;
use super::dialect_items::Head;
use super::{Input, Parsed, T, Token, old};
use crate::frontend::{Lexicon, TokenStream, nested};
use crate::lexer;

/// body = "<" (body | "(" ... ")" | "[" ... "]" | "{" ... "}" | string | "->" | any byte)* ">"
pub(super) fn opaque<'s, 'p, O>(
    input: &mut Input<'s, 'p>,
    head: &Head<'s>,
    build: impl FnOnce(&mut Input<'s, 'p>, Opaque<'_>) -> Parsed<O>,
) -> Parsed<O> {
    let name_end = head.token.end as usize;
    let start = head.mnemonic.map_or(name_end + 1, |mnemonic| name_end - mnemonic.len());
    let mut mentions = Vec::new();
    let end = if head.has_body { scan_body(input, name_end, start, &mut mentions)? } else { name_end };
    input.state().skip_comments_in(head.token.start, end);
    input.jump_to(end);
    let body = &input.state().text[start..end - usize::from(head.mnemonic.is_none())];
    let body = old::quoted_body(input.state(), body);
    build(input, Opaque::new(Name::new(head.dialect), &body, &mentions))
}

/// The body of an item whose name the format implies.
pub(super) fn unnamed_opaque<O>(
    input: &mut Input<'_, '_>,
    def: &ParametricDef,
    build: fn(Opaque<'_>) -> O,
) -> Parsed<O> {
    if !input.at(T::Less) {
        return Err(input.expected(&format!("`<`, or a `{}` with its name, as its syntax is not known", def.name())));
    }
    let (dialect, mnemonic) = def.name().split_once('.').unwrap_or_default();
    let start = input.upcoming().start as usize;
    let mut mentions = Vec::new();
    let end = scan_body(input, start, start, &mut mentions)?;
    input.state().skip_comments_in(start as u32, end);
    input.jump_to(end);
    let shift = |at: usize| at + mnemonic.len();
    for mention in &mut mentions {
        *mention = Mention::new(shift(mention.range().start)..shift(mention.range().end), mention.target());
    }
    let body = [mnemonic, &input.state().text[start..end]].concat();
    Ok(build(Opaque::new(Name::new(dialect), &body, &mentions)))
}

/// Gives the offset after the bracket that closes the one at `offset`. Mentions count from `origin`.
pub(super) fn scan_body(
    input: &mut Input<'_, '_>,
    mut offset: usize,
    origin: usize,
    mentions: &mut Vec<Mention>,
) -> Parsed<usize> {
    let text = input.state().text;
    let bytes = text.as_bytes();
    let mut openers: Vec<usize> = Vec::new();
    let closer_of = |opener: usize| match bytes[opener] {
        b'(' => b')',
        bracket => bracket + 2,
    };
    loop {
        let start = offset;
        offset += 1;
        match (bytes.get(start), openers.last().copied()) {
            (Some(b'<' | b'(' | b'[' | b'{'), _) => openers.push(start),
            (Some(&closer), Some(opener)) if closer == closer_of(opener) => _ = openers.pop(),
            (None | Some(b'>' | b')' | b']' | b'}'), Some(opener)) => {
                let message = format!(
                    "this `{}` is not closed by a `{}`",
                    char::from(bytes[opener]),
                    char::from(closer_of(opener))
                );
                return Err(input.state().error(opener as u32, message));
            }
            (Some(b'-'), _) if bytes.get(offset) == Some(&b'>') => offset += 1,
            (Some(b'"' | b'#' | b'!' | b'a'..=b'z' | b'A'..=b'Z' | b'_'), _) => {
                let token = T::lex(text, start);
                if token.kind == T::Error && bytes[start] == b'"' {
                    return Err(input.state().error(token.start, lexer::explain(&text[token.range()])));
                }
                // A name may end in the `-` of an arrow.
                offset = token.end as usize - usize::from(bytes[token.end as usize - 1..].starts_with(b"->"));
                if let Some((target, end)) = mention(input, token)? {
                    mentions.push(Mention::new(start - origin..end - origin, target));
                    offset = end;
                }
            }
            _ => {}
        }
        if openers.is_empty() {
            return Ok(offset);
        }
    }
}

/// What `token` refers to outside the body, and where the reference ends.
pub(super) fn mention(input: &mut Input<'_, '_>, token: Token) -> Parsed<Option<(Item, usize)>> {
    let text = input.state().text;
    let ahead = || lexer::tokens_from(text, token.end as usize);
    let is_followed_by = |kinds: &[T]| ahead().map(|next| next.kind).take(kinds.len()).eq(kinds.iter().copied());
    Ok(match token.kind {
        T::HashIdentifier | T::ExclamationIdentifier if Head::of(text, token).is_alias() => {
            lookup_alias(input, &text[token.range()])?.map(|target| (target, token.end as usize))
        }
        T::KwDistinct if is_followed_by(&[T::LSquare, T::Integer, T::RSquare, T::Less]) => {
            input.jump_to(token.start as usize);
            let (attr, end) = input.parse(nested(1, distinct()))?;
            Some((attr.into(), end as usize))
        }
        T::KwDenseResource => match ahead().take(3).collect::<Vec<_>>()[..] {
            [open, key, close] if (open.kind, close.kind) == (T::Less, T::Greater) => {
                let key = match key.kind {
                    T::String => Name::new(lexer::unescape(&text[key.range()])),
                    kind if kind.is_word() => Name::new(&text[key.range()]),
                    _ => return Ok(None),
                };
                Some((Attr::new(AttrKind::DenseResource { ty: Type::NONE, key }).into(), close.end as usize))
            }
            _ => None,
        },
        _ => None,
    })
}
