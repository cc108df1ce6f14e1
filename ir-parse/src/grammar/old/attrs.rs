//! Old spellings of attributes and types.

use ir_core::internal::methods::*;
use std::borrow::Cow;

use chumsky::Parser;
use ir_core::{AffineMap, Attr, AttrKind, Era, Item, MAX_NESTING, Name, Resource, ResourceSection, Type};

use super::kinds_from;
use crate::frontend::{
    Lexicon, Rule as _, Session, TokenStream, after, any, dispatch, enclosed, list, nested, not_at, optional,
    separated, token, when,
};
use crate::grammar::affine::{self, Header};
use crate::grammar::attrs::{self, extent, string};
use crate::grammar::elements::{self, elements, halves, shaped_type};
use crate::grammar::numbers::number;
use crate::grammar::types::{angled, starts_type, ty};
use crate::grammar::{Input, PARENS, Parsed, Rule, SQUARES, State, T, Token, word};
use crate::lexer::unescape;

/// Whether an attribute starts here that today's grammar does not have.
pub(in crate::grammar) fn at_attr(input: &mut Input<'_, '_>) -> bool {
    let first = input.upcoming();
    let mut ahead = kinds_from(input.state().text, first.end);
    match first.kind {
        T::KwSplat | T::KwOpaque | T::KwOffset => true,
        T::LSquare => ahead.next() == Some(T::Colon),
        // A map or a set, unless it is a function type.
        T::LParen => match (ahead.next(), ahead.next()) {
            (Some(T::RParen), Some(T::Arrow)) => {
                matches!(ahead.find(|&kind| kind != T::LParen), Some(T::Integer | T::Minus))
            }
            (Some(T::RParen), next) => matches!(next, Some(T::LSquare | T::Colon)),
            (word, _) => word.is_some_and(|word| word.is_word() && !starts_type(word)),
        },
        _ => false,
    }
}

/// old-attribute = "splat" "<" typed-elements ">" | opaque | strides | dense-array | header (constraints | sized-map)
pub(in crate::grammar) fn attr<'s>(known: Option<Type>) -> impl Rule<'s, Attr> {
    dispatch! {
        T::KwSplat => angled(T::KwSplat, typed_elements()),
        T::KwOpaque => opaque(known),
        T::KwOffset => strides(),
        T::LSquare => dense_array(),
        _ => affine::header().then_with(|header| dispatch! {
            T::Colon => affine::constraints(&header).map(Attr::from),
            _ => sized_map(&header),
        }),
    }
}

/// `":" value`, where today a dictionary has `"=" attribute`.
pub(in crate::grammar) fn entry_value<'s>() -> impl Rule<'s, Attr> {
    token(T::Colon).ignore_then(value())
}

/// value = symbol (":" type)? | "[" value % "," "]" | attribute
fn value<'s>() -> impl Rule<'s, Attr> {
    dispatch! {
        // The function itself says what its type is.
        T::AtIdentifier => attrs::attr().then_ignore(after(T::Colon, ty())),
        T::LSquare => nested(1, list(SQUARES, value())).map(|items| Attr::array(&items)),
        _ => attrs::attr(),
    }
}

/// sized-map = "->" results ("size" "(" ("min" results | sum) % "," ")")?
fn sized_map<'s>(header: &Header<'_>) -> impl Rule<'s, Attr> {
    let size = dispatch! {
        T::KwMin => any().ignore_then(affine::results(header)).map(Attr::from),
        _ => affine::only_result(header).map(Attr::from),
    };
    let sizes = optional(T::KwSize, token(T::KwSize).then(list(PARENS, size)));
    token(T::Arrow).ignore_then(affine::results(header)).then(sizes).try_build(|state, (map, sizes)| {
        if let Some((keyword, sizes)) = sizes {
            if sizes.len() != map.results().len() {
                return Err(state.error(keyword.start, "a map needs as many sizes as it has results"));
            }
            state.needs_whole_file(keyword.start)?;
            state.map_sizes.push((map.into(), Attr::array(&sizes)));
        }
        Ok(map.into())
    })
}

/// strides = "offset" ":" extent "," "strides" ":" "[" extent % "," "]"
fn strides<'s>() -> impl Rule<'s, Attr> {
    let offset = token(T::KwOffset).then(token(T::Colon)).ignore_then(extent());
    let strides = word("strides").then(token(T::Colon)).ignore_then(list(SQUARES, extent()));
    offset
        .then_ignore(token(T::Comma))
        .then(strides)
        .map(|(offset, strides)| Attr::new(AttrKind::Strided { strides: &strides, offset }))
}

/// Where strides are spelled out, they were the same layout as their map, so a file may use both for
/// one type. Each becomes `strided`, or no layout where the map is the identity.
pub(in crate::grammar) fn layout(state: &State<'_>, layout: Attr) -> Option<Attr> {
    let Some(upgrade) = state.shared.upgrade.filter(|upgrade| upgrade.spells_strides) else { return Some(layout) };
    let map = layout.as_affine_map().filter(|map| !map.is_identity());
    let layout = map.and_then(|map| upgrade.ops?.strided_layout(map)).unwrap_or(layout);
    (!matches!(layout.kind(), AttrKind::Strided { strides: [1], offset: 0 })).then_some(layout)
}

/// The one layout for a memref that lists `second` after `first`: each map took the results of the
/// one before it.
#[cold]
pub(in crate::grammar) fn next_layout(state: &mut State<'_>, start: u32, first: Attr, second: Attr) -> Parsed<Attr> {
    let maps = first.as_affine_map().zip(second.as_affine_map()).filter(|_| state.upgrades());
    let Some((first, second)) = maps else { return Err(state.error(start, "a memref has at most one layout")) };
    let given = first.results().len();
    let taken = second.num_dims() as usize;
    if given != taken {
        let message = format!("this layout is for rank {taken}, but the one before it gives rank {given}");
        return Err(state.error(start, message));
    }
    let depth = |map: AffineMap| map.results().iter().map(|result| result.depth() as usize).max().unwrap_or(0);
    if depth(first) + depth(second) > MAX_NESTING {
        return Err(state.too_deep(start));
    }
    let size = |map: AffineMap| map.results().iter().fold(0u32, |sum, result| sum.saturating_add(result.size()));
    let mut summary = Item::Attr(first.into()).summary();
    summary.size = size(first).saturating_mul(size(second));
    state.check_size(start, summary)?;
    // An allocation gives the symbols of the first map first.
    let symbols = first.num_symbols();
    let results = second.results().iter().map(|result| result.shift_symbols(0, symbols).replace(first.results(), &[]));
    Ok(AffineMap::new(first.num_dims(), symbols + second.num_symbols(), &results.collect::<Vec<_>>()).into())
}

/// dense-array = "[" ":" type number % "," "]"
fn dense_array<'s>() -> impl Rule<'s, Attr> {
    let body = token(T::Colon).then(ty()).then(when(not_at([T::RSquare]), separated(number(), T::Comma)));
    let checked = body.try_build(|state, ((colon, element), literals)| {
        elements::checked_array(state, colon.start, element, &literals.unwrap_or_default())
    });
    enclosed(SQUARES, checked)
}

/// Whether the keyword that comes next has a type after its `<`.
#[inline]
pub(in crate::grammar) fn starts_with_type(input: &mut Input<'_, '_>) -> bool {
    let end = input.upcoming().end;
    let state = input.state();
    state.upgrades()
        && matches!(kinds_from(state.text, end).nth(1), Some(T::KwTensor | T::KwVector | T::ExclamationIdentifier))
}

/// `type ","`
fn leading_type<'s>() -> impl Rule<'s, Type> {
    ty().located()
        .then_ignore(token(T::Comma))
        .try_build(|state, (start, shaped)| state.check_shaped(start, shaped, true))
}

/// typed-elements = type "," elements
fn typed_elements<'s>() -> impl Rule<'s, Attr> {
    leading_type().then(elements()).try_build(|state, (shaped, found)| state.build_dense(&found, shaped))
}

/// dense = "dense" "<" typed-elements ">"
pub(in crate::grammar) fn dense<'s>() -> impl Rule<'s, Attr> {
    angled(T::KwDense, typed_elements())
}

/// sparse = "sparse" "<" type "," halves ">"
pub(in crate::grammar) fn sparse<'s>() -> impl Rule<'s, Attr> {
    angled(T::KwSparse, leading_type().then(halves())).located().try_build(|state, (start, (shaped, halves))| {
        let halves = Some(halves).filter(|(indices, values)| indices.shape != [0] || values.shape != [0]);
        elements::build_sparse(state, start, halves, shaped)
    })
}

/// opaque = "opaque" "<" (string ",")? (type ",")? string ">" (":" type)?
///
/// The first string names the dialect that can decode the bytes. They become a resource.
fn opaque<'s>(known: Option<Type>) -> impl Rule<'s, Attr> {
    let dialect = optional(T::String, string().then_ignore(token(T::Comma)));
    let body = dialect.then(when(not_at([T::String]), leading_type())).then(token(T::String));
    angled(T::KwOpaque, body).located().then_with(move |(start, ((dialect, shaped), data))| {
        shaped_type(shaped.or(known), true).try_build(move |state, ty| as_resource(state, start, dialect, data, ty))
    })
}

#[cold]
fn as_resource(state: &mut State<'_>, start: u32, dialect: Option<Name>, data: Token, ty: Type) -> Parsed<Attr> {
    const ELIDED: &str = "\"0xDEADBEEF\"";
    if &state.text[data.range()] == ELIDED && dialect.is_some_and(|name| name == "_" || name == "elided_large_const") {
        return Ok(Attr::new(AttrKind::DenseResource { ty, key: Name::new("__elided__") }));
    }
    state.needs_whole_file(start)?;
    let bytes = state.hex_string(data)?;
    let owner = dialect
        .map_or(String::new(), |name| format!("{}_", name.text().replace(|c: char| !c.is_ascii_alphanumeric(), "_")));
    let key = Name::new(format!("opaque_{owner}{}", state.opaque_count));
    state.opaque_count += 1;
    let alignment = ir_core::Dense::element_size(ty.element_or_self()).unwrap_or(1).next_power_of_two().min(16) as u32;
    let group = state.ir.resources_mut().group_mut(ResourceSection::Dialect, "builtin".into());
    group.insert(key, Resource::Blob { alignment, bytes });
    Ok(Attr::new(AttrKind::DenseResource { ty, key }))
}

/// The body of `!dialect<"text">` is the text: up to LLVM 14, the quotes were not a part of it. They
/// stay where today's reader could not find the end without them.
pub(in crate::grammar) fn quoted_body<'s>(state: &State<'_>, body: &'s str) -> Cow<'s, str> {
    let is_one_string = || {
        let first = T::lex(body, 0);
        first.kind == T::String && first.range() == (0..body.len())
    };
    let text = (state.is_as_old_as(Era::Standard) && is_one_string()).then(|| unescape(body).into_owned());
    text.and_then(|bytes| String::from_utf8(bytes).ok())
        .filter(|text| is_self_contained(text))
        .map_or(body.into(), Cow::Owned)
}

/// Whether `text` is one line, with its brackets matched, and with no string or alias.
fn is_self_contained(text: &str) -> bool {
    let mut closers = Vec::new();
    let is_matched = text.replace("->", "").chars().all(|next| {
        closers.extend("<([{".find(next).map(|index| char::from(b">)]}"[index])));
        !next.is_control() && !"\"#!".contains(next) && (!">)]}".contains(next) || closers.pop() == Some(next))
    });
    is_matched && closers.is_empty() && !text.is_empty() && !text.ends_with('-')
}
