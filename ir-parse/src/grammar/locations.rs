//! Locations.

use chumsky::Parser;
use ir_core::{Attr, AttrKind, Location, LocationKind, Name};

use super::attrs::{attr, string};
use super::numbers::unsigned;
use super::{ANGLES, Input, PARENS, Parsed, Rule, SQUARES, T, Token, check_size, enclosed, nested, rule};
use crate::frontend::{TokenStream, after, list, optional, token};

/// `("loc" "(" location ")")?`
#[inline]
pub(super) fn trailing_location(input: &mut Input<'_, '_>) -> Parsed<Option<Location>> {
    input.parse(optional(T::KwLoc, wrapped_location()))
}

/// `"loc" "(" location ")"`
pub(super) fn wrapped_location<'s>() -> impl Rule<'s, Location> {
    rule(|input| location_with_end(input).map(|(location, _)| location))
}

/// The same, with its `)`.
#[inline]
pub(super) fn location_with_end(input: &mut Input<'_, '_>) -> Parsed<(Location, Token)> {
    let opener = input.parse(token(T::KwLoc).ignore_then(token(T::LParen)))?;
    let outer = std::mem::replace(&mut input.state().in_location, true);
    let parsed = location(input);
    input.state().in_location = outer;
    Ok((parsed?, input.close(T::RParen, opener)?))
}

/// A word that is special only here.
fn word<'s>(wanted: &'static str) -> impl Rule<'s, ()> {
    rule(move |input| {
        let next = input.upcoming();
        if input.text_of(next) != wanted {
            return Err(input.expected(&format!("`{wanted}`")));
        }
        input.skip();
        Ok(())
    })
}

/// location = "unknown" | file-position | named | call-site | fused | alias
fn location(input: &mut Input<'_, '_>) -> Parsed<Location> {
    let first = input.upcoming();
    let location = nested(input, |input| match (first.kind, input.text_of(first)) {
        (T::String, _) => {
            let name = string(input)?;
            if input.eat(T::Colon) { file_position(input, name) } else { input.parse(named(name)) }
        }
        (T::HashIdentifier, _) => {
            let attr = attr(input)?;
            location_of(attr).ok_or_else(|| input.state().error(first.start, format!("`{attr}` is not a location")))
        }
        (_, "unknown") => input.parse(word("unknown").to(Location::UNKNOWN)),
        (_, "callsite") => input.parse(call_site()),
        (_, "fused") => input.parse(fused()),
        _ => Err(input.expected("a location")),
    })?;
    check_size(input, first.start, location.summary()).map(|()| location)
}

/// An attribute of an unknown dialect might be a location; it is kept as a fused location's metadata.
fn location_of(attr: Attr) -> Option<Location> {
    attr.as_location()
        .or_else(|| matches!(attr.kind(), AttrKind::Opaque { .. }).then(|| Location::fused(&[], Some(attr))))
}

/// file-position = string ":" line (":" column ("to" line? ":" column)?)?
fn file_position(input: &mut Input<'_, '_>, file: Name) -> Parsed<Location> {
    let end = after(T::KwTo, optional(T::Integer, rule(unsigned)).then_ignore(token(T::Colon)).then(rule(unsigned)));
    let (line, rest) = input.parse(rule(unsigned).then(after(T::Colon, rule(unsigned).then(end))))?;
    Ok(match rest.unwrap_or_default() {
        (column, None) => Location::file(file, line, column),
        (column, Some((end_line, end_column))) => Location::new(LocationKind::FileRange {
            file,
            line,
            column,
            end_line: end_line.unwrap_or(line),
            end_column,
        }),
    })
}

/// named = string ("(" location ")")?
fn named<'s>(name: Name) -> impl Rule<'s, Location> {
    optional(T::LParen, enclosed(PARENS, rule(location)))
        .map(move |child| Location::new(LocationKind::Named { name, child: child.unwrap_or(Location::UNKNOWN) }))
}

/// call-site = "callsite" "(" location "at" location ")"
fn call_site<'s>() -> impl Rule<'s, Location> {
    word("callsite")
        .ignore_then(enclosed(PARENS, rule(location).then_ignore(word("at")).then(rule(location))))
        .map(|(callee, caller)| Location::new(LocationKind::CallSite { callee, caller }))
}

/// fused = "fused" ("<" attribute ">")? "[" location % "," "]"
fn fused<'s>() -> impl Rule<'s, Location> {
    word("fused")
        .ignore_then(optional(T::Less, enclosed(ANGLES, rule(attr))))
        .then(list(SQUARES, rule(location)))
        .map(|(metadata, parts)| Location::fused(&parts, metadata))
}
