//! Locations.

use chumsky::Parser;
use ir_core::internal::methods::*;
use ir_core::{Attr, AttrKind, Location, LocationKind, Name};

use super::attrs::{attr, string};
use super::numbers::unsigned;
use super::{ANGLES, Input, PARENS, Parsed, Rule, SQUARES, T, Token, bounded, rule, upcoming_text, word};
use crate::frontend::{
    Rule as _, TokenStream, after, any, closer, dispatch, enclosed, expected, list, optional, token,
};

/// `("loc" "(" location ")")?`
#[inline]
pub(super) fn trailing_location<'s>() -> impl Rule<'s, Option<Location>> {
    optional(T::KwLoc, wrapped_location())
}

/// `"loc" "(" location ")"`
pub(super) fn wrapped_location<'s>() -> impl Rule<'s, Location> {
    rule(|input| location_with_end(input).map(|(location, _)| location))
}

/// The same, with its `)`.
#[inline]
pub(super) fn location_with_end(input: &mut Input<'_, '_>) -> Parsed<(Location, Token)> {
    let opener = token(T::KwLoc).ignore_then(token(T::LParen));
    input.parse(opener.then_with(|opener| with_later_aliases(location()).then(closer(T::RParen, opener))))
}

/// `inner`, in which an alias may come before its definition.
#[inline]
fn with_later_aliases<'s>(inner: impl Rule<'s, Location>) -> impl Rule<'s, Location> {
    rule(move |input| {
        let outer = std::mem::replace(&mut input.state().in_location, true);
        let parsed = input.parse(&inner);
        input.state().in_location = outer;
        parsed
    })
}

/// location = file-position | named | alias | "unknown" | call-site | fused
fn location<'s>() -> impl Rule<'s, Location> {
    let alternatives = dispatch! { |input| by (input.upcoming().kind, upcoming_text(input));
        (T::String, _) => string().then_with(|name| dispatch! { T::Colon => file_position(name), _ => named(name) }),
        (T::HashIdentifier, _) => alias(),
        (_, "unknown") => any().to(Location::UNKNOWN),
        (_, "callsite") => call_site(),
        (_, "fused") => fused(),
        _ => expected("a location"),
    };
    bounded(alternatives, |location: Location| location.summary())
}

/// alias = "#" name, for a location
fn alias<'s>() -> impl Rule<'s, Location> {
    attr().located().try_build(|state, (start, attr)| {
        location_of(attr).ok_or_else(|| state.error(start, format!("`{attr}` is not a location")))
    })
}

/// An attribute of an unknown dialect might be a location; it is kept as a fused location's metadata.
fn location_of(attr: Attr) -> Option<Location> {
    attr.as_location()
        .or_else(|| matches!(attr.kind(), AttrKind::Opaque { .. }).then(|| Location::fused(&[], Some(attr))))
}

/// file-position = string ":" line (":" column ("to" line? ":" column)?)?
fn file_position<'s>(file: Name) -> impl Rule<'s, Location> {
    let end = after(T::KwTo, optional(T::Integer, unsigned()).then_ignore(token(T::Colon)).then(unsigned()));
    let numbers = token(T::Colon).ignore_then(unsigned()).then(after(T::Colon, unsigned().then(end)));
    numbers.map(move |(line, rest)| match rest.unwrap_or_default() {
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
    optional(T::LParen, enclosed(PARENS, location()))
        .map(move |child| Location::new(LocationKind::Named { name, child: child.unwrap_or(Location::UNKNOWN) }))
}

/// call-site = "callsite" "(" location "at" location ")"
fn call_site<'s>() -> impl Rule<'s, Location> {
    word("callsite")
        .ignore_then(enclosed(PARENS, location().then_ignore(word("at")).then(location())))
        .map(|(callee, caller)| Location::new(LocationKind::CallSite { callee, caller }))
}

/// fused = "fused" ("<" attribute ">")? "[" location % "," "]"
fn fused<'s>() -> impl Rule<'s, Location> {
    word("fused")
        .ignore_then(optional(T::Less, enclosed(ANGLES, attr())))
        .then(list(SQUARES, location()))
        .map(|(metadata, parts)| Location::fused(&parts, metadata))
}
