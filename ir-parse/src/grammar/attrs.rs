//! Attributes.

use chumsky::Parser;
use ir_core::{ApFloat, Attr, AttrKind, DYNAMIC, Item, Name, Type};
use rustc_hash::FxHashSet;

use super::memory::{remembered, up_to_closer};
use super::numbers::{number, signed};
use super::types::{starts_type, ty};
use super::{
    ANGLES, BRACES, Input, Parsed, Rule, SQUARES, T, Token, affine, check_size, dialect_items, elements, enclosed,
    locations, nested, old, rule,
};
use crate::frontend::{Items, Lexicon, TokenStream, after, list, token};
use crate::lexer::unescape;

pub(super) fn starts_attr(kind: T) -> bool {
    use T::*;
    matches!(
        kind,
        Integer
            | FloatLiteral
            | Minus
            | KwTrue
            | KwFalse
            | String
            | KwUnit
            | LSquare
            | LBrace
            | AtIdentifier
            | HashIdentifier
    ) || matches!(
        kind,
        KwAffineMap | KwAffineSet | KwStrided | KwLoc | KwDistinct | KwArray | KwDense | KwSparse | KwDenseResource
    ) || starts_type(kind)
}

pub(super) fn attr(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    attr_of_type(input, None)
}

/// attribute = number | string | "unit" | array | dictionary | symbol-ref | type | ...
///
/// With a `known` type, the `":" type` that some take is left out.
pub(super) fn attr_of_type(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Attr> {
    let first = input.upcoming();
    if matches!(first.kind, T::Integer | T::FloatLiteral | T::Minus) {
        return number_attr(input, known);
    }
    let attr = nested(input, |input| match first.kind {
        _ if input.state().upgrades() && old::at_attr(input) => old::attr(input, known),
        T::KwTrue | T::KwFalse => input.parse(token(first.kind).to(Attr::bool(first.kind == T::KwTrue))),
        T::KwUnit => input.parse(token(T::KwUnit).to(Attr::UNIT)),
        T::String => string_attr(input, known),
        T::LSquare => input.parse(list(SQUARES, rule(attr)).map(|items| Attr::array(&items))),
        T::LBrace => dictionary(input).map(|entries| Attr::dictionary(&entries)),
        T::AtIdentifier => symbol_ref(input),
        T::HashIdentifier => dialect_items::dialect_attr(input, known),
        T::KwAffineMap => remembered(
            input,
            |memory| &mut memory.maps,
            up_to_closer,
            |input| input.parse(token(T::KwAffineMap).ignore_then(enclosed(ANGLES, rule(affine::map))).map(Attr::from)),
        ),
        T::KwAffineSet => {
            input.parse(token(T::KwAffineSet).ignore_then(enclosed(ANGLES, rule(affine::set))).map(Attr::from))
        }
        T::KwStrided => input.parse(strided()),
        T::KwLoc => input.parse(locations::wrapped_location().map(Attr::from)),
        T::KwDistinct => distinct(input),
        T::KwArray => elements::dense_array(input),
        T::KwDense if old::starts_with_type(input) => old::dense(input),
        T::KwSparse if old::starts_with_type(input) => old::sparse(input),
        T::KwDense => elements::dense(input, known),
        T::KwSparse => elements::sparse(input, known),
        T::KwDenseResource => elements::dense_resource(input, known),
        kind if starts_type(kind) => ty(input).map(Attr::from),
        _ => Err(input.expected("an attribute")),
    })?;
    check_size(input, first.start, Item::Attr(attr).summary()).map(|()| attr)
}

/// `(":" type)?`, unless the type is `known`.
#[inline]
fn type_suffix(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Option<Type>> {
    if known.is_some() { Ok(known) } else { input.parse(after(T::Colon, rule(ty))) }
}

/// number-attribute = number (":" type)?
fn number_attr(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Attr> {
    let literal = number(input)?;
    let ty = type_suffix(input, known)?.unwrap_or(if literal.token.kind == T::Integer { Type::I64 } else { Type::F64 });
    let bits = input.state().bits_of(literal, ty)?;
    Ok(match ty.float_format() {
        Some(format) => Attr::float(ApFloat::from_int_bits(format, &bits)),
        None => Attr::integer(ty, bits),
    })
}

/// string-attribute = string (":" type)?
fn string_attr(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Attr> {
    let literal = input.bump();
    let ty = type_suffix(input, known)?.filter(|&ty| ty != Type::NONE);
    Ok(Attr::new(AttrKind::String { bytes: &unescape(input.text_of(literal)), ty }))
}

pub(super) fn string(input: &mut Input<'_, '_>) -> Parsed<Name> {
    let literal = input.expect(T::String)?;
    Ok(Name::new(unescape(input.text_of(literal))))
}

/// key = word | string
pub(super) fn key(input: &mut Input<'_, '_>) -> Parsed<Name> {
    match input.upcoming() {
        Token { kind: T::String, .. } => string(input),
        word if word.kind.is_word() => {
            input.skip();
            Ok(Name::new(input.text_of(word)))
        }
        _ => Err(input.expected("a name")),
    }
}

/// dictionary = "{" (key ("=" attribute)?) % "," "}"
pub(super) fn dictionary(input: &mut Input<'_, '_>) -> Parsed<Items<(Name, Attr)>> {
    let start = rule(|input| Ok(input.upcoming().start));
    let value = rule(|input| match input.upcoming().kind {
        T::Colon if input.state().upgrades() => old::entry_value(input).map(Some),
        _ => input.parse(after(T::Equal, rule(attr))),
    });
    let entries = input.parse(list(BRACES, start.then(rule(key)).then(value)))?;
    // Printed dictionaries are sorted, which shows at once that no key repeats.
    let mut seen = (!entries.is_sorted_by(|left, right| left.0.1 < right.0.1)).then(FxHashSet::default);
    for &((start, name), _) in &entries {
        if name.as_bytes().is_empty() {
            return Err(input.state().error(start, "a key cannot be empty"));
        }
        if seen.as_mut().is_some_and(|seen| !seen.insert(name)) {
            return Err(input.state().error(start, format!("the key `{name}` stands twice in this dictionary")));
        }
    }
    Ok(entries.iter().map(|&((_, name), value)| (name, value.unwrap_or(Attr::UNIT))).collect())
}

/// symbol = "@" (word | string)
pub(super) fn symbol_name(input: &mut Input<'_, '_>) -> Parsed<Name> {
    let symbol = input.expect(T::AtIdentifier)?;
    let text = &input.text_of(symbol)[1..];
    Ok(if text.starts_with('"') { Name::new(unescape(text)) } else { Name::new(text) })
}

/// symbol-ref = symbol (":" ":" symbol)*
fn symbol_ref(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let root = symbol_name(input)?;
    let mut nested = Vec::new();
    // One colon starts a type, so this looks two tokens ahead.
    while input.at(T::Colon) && T::lex(input.state().text, input.upcoming().end as usize).kind == T::Colon {
        nested.push(input.parse(token(T::Colon).then(token(T::Colon)).ignore_then(rule(symbol_name)))?);
    }
    Ok(Attr::new(AttrKind::SymbolRef { root, nested: &nested }))
}

/// extent = "?" | signed
pub(super) fn extent(input: &mut Input<'_, '_>) -> Parsed<i64> {
    match (input.upcoming().start, input.eat(T::Question)) {
        (_, true) => Ok(DYNAMIC),
        (start, false) => match signed(input)? {
            DYNAMIC => Err(input.state().error(start, "this integer is too small for a stride or an offset")),
            extent => Ok(extent),
        },
    }
}

/// strided = "strided" "<" "[" extent % "," "]" ("," "offset" ":" extent)? ">"
fn strided<'s>() -> impl Rule<'s, Attr> {
    let offset = after(T::Comma, token(T::KwOffset).then(token(T::Colon)).ignore_then(rule(extent)));
    token(T::KwStrided)
        .ignore_then(enclosed(ANGLES, list(SQUARES, rule(extent)).then(offset)))
        .map(|(strides, offset)| Attr::new(AttrKind::Strided { strides: &strides, offset: offset.unwrap_or(0) }))
}

/// distinct = "distinct" "[" integer "]" "<" attribute? ">"
fn distinct(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    distinct_with_end(input).map(|(attr, _)| attr)
}

/// Also gives the offset after the `>`.
pub(super) fn distinct_with_end(input: &mut Input<'_, '_>) -> Parsed<(Attr, u32)> {
    let ((keyword, number), opener) =
        input.parse(token(T::KwDistinct).then(enclosed(SQUARES, rule(signed))).then(token(T::Less)))?;
    let referenced = if input.at(T::Greater) { Attr::UNIT } else { attr(input)? };
    let end = input.close(T::Greater, opener)?.end;
    let state = input.state();
    if state.shared.is_piece {
        return Err(state.error(keyword.start, "distinct numbers hold for the whole file"));
    }
    let attr = *state.distinct.entry(number).or_insert_with(|| Attr::distinct(referenced));
    match *attr.kind() {
        AttrKind::Distinct { referenced: earlier, .. } if earlier != referenced => {
            Err(state.error(keyword.start, format!("`distinct[{number}]` already refers to `{earlier}`")))
        }
        _ => Ok((attr, end)),
    }
}
