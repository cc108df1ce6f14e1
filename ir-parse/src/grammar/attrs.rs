//! Attributes.

use chumsky::Parser;
use chumsky::primitive::empty;
use ir_core::internal::methods::*;
use ir_core::{ApFloat, Attr, AttrKind, DYNAMIC, Item, Name, Type};
use rustc_hash::FxHashSet;

use super::memory::{remembered, up_to_closer};
use super::numbers::{number, signed};
use super::types::{angled, starts_type, ty};
use super::{
    BRACES, Input, Parsed, Rule, SQUARES, State, T, affine, bounded, dialect_items, elements, locations, old, rule,
    upgrades,
};
use crate::frontend::{
    Items, Rule as _, TokenStream, after, any, closer, dispatch, enclosed, expected, list, many, not_at, spelled,
    token, when,
};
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

#[inline]
pub(super) fn attr<'s>() -> impl Rule<'s, Attr> {
    attr_of_type(None)
}

/// attribute = number-attribute | other-attribute
///
/// With a `known` type, the `":" type` that some take is left out.
#[inline]
pub(super) fn attr_of_type<'s>(known: Option<Type>) -> impl Rule<'s, Attr> {
    dispatch! {
        T::Integer | T::FloatLiteral | T::Minus => number_attr(known),
        _ => bounded(other_attr(known), |attr| Item::Attr(attr).summary()),
    }
}

/// other-attribute = "true" | "false" | "unit" | string-attribute | array | dictionary | symbol-ref | ... | type
fn other_attr<'s>(known: Option<Type>) -> impl Rule<'s, Attr> {
    dispatch! { |input|
        _ if upgrades(input) && old::at_attr(input) => old::attr(known),
        T::KwTrue => any().to(Attr::bool(true)),
        T::KwFalse => any().to(Attr::bool(false)),
        T::KwUnit => any().to(Attr::UNIT),
        T::String => string_attr(known),
        T::LSquare => list(SQUARES, attr()).map(|items| Attr::array(&items)),
        T::LBrace => dictionary().map(|entries| Attr::dictionary(&entries)),
        T::AtIdentifier => symbol_ref(),
        T::HashIdentifier => rule(|input| dialect_items::dialect_attr(input, known)),
        T::KwAffineMap => affine_map(),
        T::KwAffineSet => angled(T::KwAffineSet, affine::set()).map(Attr::from),
        T::KwStrided => strided(),
        T::KwLoc => locations::wrapped_location().map(Attr::from),
        T::KwDistinct => distinct().map(|(attr, _)| attr),
        T::KwArray => elements::dense_array(),
        T::KwDense if old::starts_with_type(input) => old::dense(),
        T::KwSparse if old::starts_with_type(input) => old::sparse(),
        T::KwDense => elements::dense(known),
        T::KwSparse => elements::sparse(known),
        T::KwDenseResource => elements::dense_resource(known),
        kind if starts_type(kind) => ty().map(Attr::from),
        _ => expected("an attribute"),
    }
}

/// affine-map = "affine_map" "<" map ">"
fn affine_map<'s>() -> impl Rule<'s, Attr> {
    remembered(|memory| &mut memory.maps, up_to_closer, angled(T::KwAffineMap, affine::map()).map(Attr::from))
}

/// `(":" type)?`, unless the type is `known`.
#[inline]
fn type_suffix<'s>(known: Option<Type>) -> impl Rule<'s, Option<Type>> {
    dispatch! {
        T::Colon if known.is_none() => any().ignore_then(ty()).map(Some),
        _ => empty().to(known),
    }
}

/// number-attribute = number (":" type)?
fn number_attr<'s>(known: Option<Type>) -> impl Rule<'s, Attr> {
    number().then(type_suffix(known)).try_build(|state, (literal, ty)| {
        let ty = ty.unwrap_or(if literal.token.kind == T::Integer { Type::I64 } else { Type::F64 });
        let bits = state.bits_of(literal, ty)?;
        Ok(match ty.float_format() {
            Some(format) => Attr::float(ApFloat::from_int_bits(format, &bits)),
            None => Attr::integer(ty, bits),
        })
    })
}

/// string-attribute = string (":" type)?
fn string_attr<'s>(known: Option<Type>) -> impl Rule<'s, Attr> {
    spelled(T::String).then(type_suffix(known)).map(|((quoted, _), ty)| {
        Attr::new(AttrKind::String {
            bytes: ir_core::Payload::new(&unescape(quoted)),
            ty: ty.filter(|&ty| ty != Type::NONE),
        })
    })
}

pub(super) fn string<'s>() -> impl Rule<'s, Name> {
    spelled(T::String).map(|(quoted, _)| Name::new(unescape(quoted)))
}

/// key = word | string
pub(super) fn key<'s>() -> impl Rule<'s, Name> {
    dispatch! {
        T::String => string(),
        kind if kind.is_word() => spelled(kind).map(|(word, _)| Name::new(word)),
        _ => expected("a name"),
    }
}

/// dictionary = "{" (key ("=" attribute)?) % "," "}"
pub(super) fn dictionary<'s>() -> impl Rule<'s, Items<(Name, Attr)>> {
    let value = dispatch! { |input|
        T::Equal => any().ignore_then(attr()),
        T::Colon if upgrades(input) => old::entry_value(),
        _ => empty().to(Attr::UNIT),
    };
    list(BRACES, key().located().then(value)).try_build(|state, entries| checked_entries(state, &entries))
}

/// Each of the `entries` has the offset of its key.
fn checked_entries(state: &mut State<'_>, entries: &[((u32, Name), Attr)]) -> Parsed<Items<(Name, Attr)>> {
    // Printed dictionaries are sorted, which shows at once that no key repeats.
    let mut seen = (!entries.is_sorted_by(|left, right| left.0.1 < right.0.1)).then(FxHashSet::default);
    for &((start, name), _) in entries {
        if name.as_bytes().is_empty() {
            return Err(state.error(start, "a key cannot be empty"));
        }
        if seen.as_mut().is_some_and(|seen| !seen.insert(name)) {
            return Err(state.error(start, format!("the key `{name}` stands twice in this dictionary")));
        }
    }
    Ok(entries.iter().map(|&((_, name), value)| (name, value)).collect())
}

/// symbol = "@" (word | string)
pub(super) fn symbol_name<'s>() -> impl Rule<'s, Name> {
    spelled(T::AtIdentifier).map(|(symbol, _)| {
        let text = &symbol[1..];
        if text.starts_with('"') { Name::new(unescape(text)) } else { Name::new(text) }
    })
}

/// symbol-ref = symbol (":" ":" symbol)*
fn symbol_ref<'s>() -> impl Rule<'s, Attr> {
    // One colon starts a type, so this looks two tokens ahead.
    let at_two_colons = |input: &mut Input<'s, '_>| input.at(T::Colon) && input.second().kind == T::Colon;
    symbol_name()
        .then(many(at_two_colons, token(T::Colon).then(token(T::Colon)).ignore_then(symbol_name())))
        .map(|(root, nested)| Attr::new(AttrKind::SymbolRef { root, nested: &nested }))
}

/// extent = "?" | signed
pub(super) fn extent<'s>() -> impl Rule<'s, i64> {
    dispatch! {
        T::Question => any().to(DYNAMIC),
        _ => signed().located().try_build(|state, (start, extent)| match extent {
            DYNAMIC => Err(state.error(start, "this integer is too small for a stride or an offset")),
            extent => Ok(extent),
        }),
    }
}

/// strided = "strided" "<" "[" extent % "," "]" ("," "offset" ":" extent)? ">"
fn strided<'s>() -> impl Rule<'s, Attr> {
    let offset = after(T::Comma, token(T::KwOffset).then(token(T::Colon)).ignore_then(extent()));
    angled(T::KwStrided, list(SQUARES, extent()).then(offset))
        .map(|(strides, offset)| Attr::new(AttrKind::Strided { strides: &strides, offset: offset.unwrap_or(0) }))
}

/// distinct = "distinct" "[" integer "]" "<" attribute? ">"
///
/// Also gives the offset after the `>`.
pub(super) fn distinct<'s>() -> impl Rule<'s, (Attr, u32)> {
    let body = token(T::Less).then_with(|opener| when(not_at([T::Greater]), attr()).then(closer(T::Greater, opener)));
    token(T::KwDistinct).then(enclosed(SQUARES, signed())).then(body).try_build(
        |state, ((keyword, number), (referenced, last))| {
            Ok((distinct_attr(state, keyword.start, number, referenced.unwrap_or(Attr::UNIT))?, last.end))
        },
    )
}

fn distinct_attr(state: &mut State<'_>, start: u32, number: i64, referenced: Attr) -> Parsed<Attr> {
    if state.shared.is_piece {
        return Err(state.error(start, "distinct numbers hold for the whole file"));
    }
    let has_notes = state.notes.is_some();
    let attr = *state.distinct.entry(number).or_insert_with(|| State::new_distinct(has_notes, number, referenced));
    match *attr.kind() {
        AttrKind::Distinct { referenced: earlier, .. } if earlier != referenced => {
            Err(state.error(start, format!("`distinct[{number}]` already refers to `{earlier}`")))
        }
        _ => Ok(attr),
    }
}
