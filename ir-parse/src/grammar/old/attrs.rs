//! Old spellings of attributes and types.

use std::borrow::Cow;

use chumsky::Parser;
use ir_core::internal::Era;
use ir_core::{AffineMap, Attr, AttrKind, Item, MAX_NESTING, Name, Resource, ResourceSection, Type};

use super::kinds_from;
use crate::frontend::{Lexicon, Session, TokenStream, after, list, separated, token};
use crate::grammar::attrs::{self, extent, string};
use crate::grammar::elements::{self, Elements, elements, shaped_type};
use crate::grammar::numbers::number;
use crate::grammar::types::{starts_type, ty};
use crate::grammar::{ANGLES, Input, PARENS, Parsed, SQUARES, State, T, affine, check_size, enclosed, nested, rule};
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

/// old-attribute = splat | opaque | strides | "[" ":" type number % "," "]" | map sizes? | set
#[cold]
pub(in crate::grammar) fn attr(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Attr> {
    match input.upcoming().kind {
        T::KwSplat => input.parse(token(T::KwSplat).ignore_then(enclosed(ANGLES, rule(typed_elements)))),
        T::KwOpaque => opaque(input, known),
        T::KwOffset => strides(input),
        T::LSquare => input.parse(enclosed(SQUARES, rule(dense_array))),
        _ => map_or_set(input),
    }
}

/// `":" value`, where today a dictionary has `"=" attribute`.
#[cold]
pub(in crate::grammar) fn entry_value(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    input.expect(T::Colon)?;
    value(input)
}

/// value = symbol (":" type)? | "[" value % "," "]" | attribute
fn value(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    match input.upcoming().kind {
        // The function itself says what its type is.
        T::AtIdentifier => input.parse(rule(attrs::attr).then_ignore(after(T::Colon, rule(ty)))),
        T::LSquare => nested(input, |input| input.parse(list(SQUARES, rule(value))).map(|items| Attr::array(&items))),
        _ => attrs::attr(input),
    }
}

/// sizes = "size" "(" (sum | "min" "(" sum % "," ")") % "," ")"
fn map_or_set(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let header = affine::header(input)?;
    if input.at(T::Colon) {
        return affine::constraints(input, &header).map(Attr::from);
    }
    let map = input.parse(token(T::Arrow).ignore_then(rule(|input| affine::results(input, &header))))?;
    if input.at(T::KwSize) {
        let size = rule(|input| {
            let bounds = if input.eat(T::KwMin) { affine::results } else { affine::only_result };
            bounds(input, &header).map(Attr::from)
        });
        let (keyword, sizes) = input.parse(token(T::KwSize).then(list(PARENS, size)))?;
        let state = input.state();
        if sizes.len() != map.results().len() {
            return Err(state.error(keyword.start, "a map needs as many sizes as it has results"));
        }
        state.needs_whole_file(keyword.start)?;
        state.map_sizes.push((map.into(), Attr::array(&sizes)));
    }
    Ok(map.into())
}

/// strides = "offset" ":" extent "," "strides" ":" "[" extent % "," "]"
fn strides(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let offset = input.parse(token(T::KwOffset).then(token(T::Colon)).ignore_then(rule(extent)))?;
    input.expect(T::Comma)?;
    let word = input.upcoming();
    if input.text_of(word) != "strides" {
        return Err(input.expected("`strides`"));
    }
    input.skip();
    let strides = input.parse(token(T::Colon).ignore_then(list(SQUARES, rule(extent))))?;
    Ok(Attr::new(AttrKind::Strided { strides: &strides, offset }))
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
pub(in crate::grammar) fn next_layout(
    input: &mut Input<'_, '_>,
    start: u32,
    first: Attr,
    second: Attr,
) -> Parsed<Attr> {
    let maps = first.as_affine_map().zip(second.as_affine_map()).filter(|_| input.state().upgrades());
    let Some((first, second)) = maps else { return Err(input.state().error(start, "a memref has at most one layout")) };
    let (given, taken) = (first.results().len(), second.num_dims() as usize);
    if given != taken {
        let message = format!("this layout is for rank {taken}, but the one before it gives rank {given}");
        return Err(input.state().error(start, message));
    }
    let depth = |map: AffineMap| map.results().iter().map(|result| result.depth() as usize).max().unwrap_or(0);
    if depth(first) + depth(second) > MAX_NESTING {
        return Err(input.state().too_deep(start));
    }
    let size = |map: AffineMap| map.results().iter().fold(0u32, |sum, result| sum.saturating_add(result.size()));
    let mut summary = Item::Attr(first.into()).summary();
    summary.size = size(first).saturating_mul(size(second));
    check_size(input, start, summary)?;
    // An allocation gives the symbols of the first map first.
    let symbols = first.num_symbols();
    let results = second.results().iter().map(|result| result.shift_symbols(0, symbols).replace(first.results(), &[]));
    Ok(AffineMap::new(first.num_dims(), symbols + second.num_symbols(), &results.collect::<Vec<_>>()).into())
}

/// `":" type number % ","`
fn dense_array(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let (colon, element) = input.parse(token(T::Colon).then(rule(ty)))?;
    let literals =
        if input.at(T::RSquare) { Default::default() } else { input.parse(separated(rule(number), T::Comma))? };
    elements::checked_array(input.state(), colon.start, element, &literals)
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
fn leading_type(input: &mut Input<'_, '_>) -> Parsed<Type> {
    let (start, shaped) = (input.upcoming().start, input.parse(rule(ty).then_ignore(token(T::Comma)))?);
    input.state().check_shaped(start, shaped, true)
}

/// `type "," elements`
fn typed_elements(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let (shaped, found) = (leading_type(input)?, elements(input)?);
    input.state().build_dense(&found, shaped)
}

/// dense = "dense" "<" type "," elements ">"
#[cold]
pub(in crate::grammar) fn dense(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    input.parse(token(T::KwDense).ignore_then(enclosed(ANGLES, rule(typed_elements))))
}

/// sparse = "sparse" "<" type "," elements "," elements ">"
#[cold]
pub(in crate::grammar) fn sparse(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let body = rule(leading_type).then(rule(elements).then_ignore(token(T::Comma)).then(rule(elements)));
    let (keyword, (shaped, halves)) = input.parse(token(T::KwSparse).then(enclosed(ANGLES, body)))?;
    let halves = Some(halves).filter(|halves: &(Elements, Elements)| halves.0.shape != [0] || halves.1.shape != [0]);
    elements::build_sparse(input.state(), keyword.start, halves, shaped)
}

/// opaque = "opaque" "<" (string ",")? (type ",")? string ">" (":" type)?
///
/// The first string names the dialect that can decode the bytes. They become a resource.
fn opaque(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Attr> {
    const ELIDED: &str = "\"0xDEADBEEF\"";
    let (keyword, opener) = input.parse(token(T::KwOpaque).then(token(T::Less)))?;
    let dialect = input.at(T::String).then(|| input.parse(rule(string).then_ignore(token(T::Comma)))).transpose()?;
    let shaped = (!input.at(T::String)).then(|| leading_type(input)).transpose()?;
    let data = input.expect(T::String)?;
    input.close(T::Greater, opener)?;
    let ty = shaped_type(input, shaped.or(known), true)?;
    if input.text_of(data) == ELIDED && dialect.is_some_and(|name| name == "_" || name == "elided_large_const") {
        return Ok(Attr::new(AttrKind::DenseResource { ty, key: Name::new("__elided__") }));
    }
    let state = input.state();
    state.needs_whole_file(keyword.start)?;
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
