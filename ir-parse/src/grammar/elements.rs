//! Dense and sparse data. The type comes after the numbers, so they are kept as tokens until then.

use std::cell::RefCell;
use std::sync::Arc;

use chumsky::Parser;
use chumsky::primitive::empty;
use ir_core::internal::methods::*;
use ir_core::{ApInt, Attr, AttrKind, Dense, Name, Type};

use super::attrs::key;
use super::numbers::{Literal, number};
use super::types::{angled, ty};
use super::{PARENS, Parsed, Rule, SQUARES, State, T, rule};
use crate::frontend::{
    Rule as _, after, any, at, dispatch, enclosed, list, nested, not_at, peek, separated, token, when,
};
use crate::lexer::unescape;

/// The text of a `dense<...>`, or of half a `sparse<...>`.
#[derive(Default)]
pub(super) struct Elements {
    start: u32,
    literals: Vec<Literal>,
    /// How many elements are pairs in parentheses.
    pairs: usize,
    /// The lengths of the nested lists; empty for a lone element.
    pub shape: Vec<i64>,
}

/// elements = level
pub(super) fn elements<'s>() -> impl Rule<'s, Elements> {
    rule(|input| {
        let found = RefCell::default();
        let (start, mut shape) = input.parse(level(&found).located())?;
        shape.reverse();
        Ok(Elements { start, shape, ..found.into_inner() })
    })
}

/// level = "[" level % "," "]" | element
///
/// Adds the literals to `found`, and gives their shape, innermost first.
fn level<'s>(found: &RefCell<Elements>) -> impl Rule<'s, Vec<i64>> {
    dispatch! {
        T::LSquare => nested(1, enclosed(SQUARES, when(not_at([T::RSquare]), levels(found)))).map(|levels| {
            let (mut shape, count) = levels.unwrap_or_default();
            shape.push(count);
            shape
        }),
        _ => element(found).map(|()| Vec::new()),
    }
}

/// `level ("," level)*`: the shape that they share, and their number.
fn levels<'s>(found: &RefCell<Elements>) -> impl Rule<'s, (Vec<i64>, i64)> {
    let next = any().ignore_then(level(found).located());
    level(found).map(|shape| (shape, 1)).fold_while(at([T::Comma]), next, |state, (shape, count), (start, inner)| {
        if inner != shape {
            return Err(state.error(start, "this item has another shape than the one before it"));
        }
        Ok((shape, count + 1))
    })
}

/// element = string | "(" number "," number ")" | number
#[inline]
fn element<'s>(found: &RefCell<Elements>) -> impl Rule<'s, ()> {
    dispatch! {
        T::String => any().build(|_, token| found.borrow_mut().literals.push(Literal { token, is_negative: false })),
        T::LParen => pair().build(|_, (real, imaginary)| {
            let mut found = found.borrow_mut();
            found.literals.extend([real, imaginary]);
            found.pairs += 1;
        }),
        _ => number().build(|_, literal| found.borrow_mut().literals.push(literal)),
    }
}

/// `"(" number "," number ")"`
fn pair<'s>() -> impl Rule<'s, (Literal, Literal)> {
    enclosed(PARENS, number().then_ignore(token(T::Comma)).then(number()))
}

/// `":" type`, unless it is `known`.
pub(super) fn shaped_type<'s>(known: Option<Type>, needs_static_shape: bool) -> impl Rule<'s, Type> {
    let shaped = dispatch! { |input| by known;
        Some(known) => empty().to(known),
        None => token(T::Colon).ignore_then(ty()),
    };
    shaped
        .located()
        .try_build(move |state: &mut State<'s>, (start, shaped)| state.check_shaped(start, shaped, needs_static_shape))
}

/// dense = "dense" "<" elements? ">" ":" type
pub(super) fn dense<'s>(known: Option<Type>) -> impl Rule<'s, Attr> {
    let body = dispatch! {
        T::Greater => peek().map(|closer| Elements { start: closer.start, ..Elements::default() }),
        _ => elements(),
    };
    angled(T::KwDense, body)
        .then(shaped_type(known, true))
        .try_build(|state, (found, shaped)| state.build_dense(&found, shaped))
}

impl State<'_> {
    pub fn check_shaped(&mut self, start: u32, shaped: Type, needs_static_shape: bool) -> Parsed<Type> {
        if !shaped.is_shaped() || needs_static_shape && !shaped.has_static_shape() {
            return Err(
                self.error(start, format!("elements need a tensor or vector type with a static shape, not `{shaped}`"))
            );
        }
        Ok(shaped)
    }

    pub fn build_dense(&mut self, found: &Elements, shaped: Type) -> Parsed<Attr> {
        let element = shaped.element_or_self();
        let shape = shaped.shape().unwrap_or_default();
        if !found.shape.is_empty() && found.shape != shape {
            return Err(self.error(
                found.start,
                format!("these elements have the shape {:?}, but their type is `{shaped}`", found.shape),
            ));
        }
        if found.literals.is_empty() && shaped.element_count() != Some(0) {
            return Err(self.error(found.start, format!("there are no elements here, but the type is `{shaped}`")));
        }
        if Dense::element_size(element).is_none() {
            return self.build_strings(found, shaped);
        }
        let bytes = match found.literals[..] {
            [only] if only.token.kind == T::String && found.shape.is_empty() => self.hex_bytes(only, shaped)?,
            _ => self.number_bytes(found, element)?,
        };
        let length = bytes.len();
        Attr::dense_from_counted(shaped, Arc::new(bytes.into()))
            .ok_or_else(|| self.error(found.start, format!("{length} bytes of data do not fit `{shaped}`")))
    }

    fn number_bytes(&mut self, found: &Elements, element: Type) -> Parsed<Vec<u8>> {
        let wanted_pairs = if element.complex_part().is_some() { found.literals.len() - found.pairs } else { 0 };
        if found.pairs != wanted_pairs {
            return Err(self.error(
                found.start,
                format!("pairs in parentheses are for complex elements, and only those; these are `{element}`"),
            ));
        }
        let size = Dense::element_size(element.complex_part().unwrap_or(element)).unwrap_or_default();
        let mut bytes = Vec::with_capacity(found.literals.len() * size.min(size_of::<u64>()));
        for &literal in &found.literals {
            Dense::push_number(&mut bytes, &self.bits_of(literal, element.complex_part().unwrap_or(element))?);
        }
        Ok(bytes)
    }

    /// The bytes of a string such as `"0x01AB"`.
    pub fn hex_string(&mut self, token: super::Token) -> Parsed<Vec<u8>> {
        let text = &self.text[token.range()];
        let digits = text[1..text.len() - 1].strip_prefix("0x").filter(|digits| !digits.starts_with("0x"));
        digits
            .and_then(|digits| const_hex::decode(digits).ok())
            .ok_or_else(|| self.error(token.start, "expected `0x` and pairs of hex digits in this string"))
    }

    fn hex_bytes(&mut self, literal: Literal, shaped: Type) -> Parsed<Vec<u8>> {
        let bytes = self.hex_string(literal.token)?;
        if shaped.element_or_self().width() != Some(1) {
            return Ok(bytes);
        }
        // One-bit elements are packed eight to a byte, and a byte of equal bits is a splat. The releases after
        // MLIR 22 give each a byte.
        let count = shaped.element_count().map_or(usize::MAX, |count| count as usize);
        match bytes[..] {
            [splat @ (0 | 0xFF)] => Ok(vec![splat & 1]),
            _ if bytes.len() == count.div_ceil(8) => {
                Ok((0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect())
            }
            _ if [1, count].contains(&bytes.len()) && bytes.iter().all(|&byte| byte <= 1) => Ok(bytes),
            _ => {
                Err(self
                    .error(literal.token.start, format!("{} bytes of packed bits do not fit `{shaped}`", bytes.len())))
            }
        }
    }

    fn build_strings(&mut self, found: &Elements, shaped: Type) -> Parsed<Attr> {
        let mut values = Vec::with_capacity(found.literals.len());
        for literal in &found.literals {
            if literal.token.kind != T::String {
                return Err(self.error(literal.token.start, format!("the elements of `{shaped}` can only be strings")));
            }
            values.push(Name::new(unescape(&self.text[literal.token.range()])));
        }
        if values.windows(2).all(|pair| pair[0] == pair[1]) {
            values.truncate(1);
        }
        Ok(Attr::new(AttrKind::DenseStrings { ty: shaped, values: &values }))
    }
}

/// sparse = "sparse" "<" halves? ">" ":" type
pub(super) fn sparse<'s>(known: Option<Type>) -> impl Rule<'s, Attr> {
    angled(T::KwSparse, when(not_at([T::Greater]), halves()))
        .located()
        .then(shaped_type(known, true))
        .try_build(|state, ((start, halves), shaped)| build_sparse(state, start, halves, shaped))
}

/// halves = elements "," elements
pub(super) fn halves<'s>() -> impl Rule<'s, (Elements, Elements)> {
    elements().then_ignore(token(T::Comma)).then(elements())
}

/// `halves` are the indices and the values, unless there are none.
pub(super) fn build_sparse(
    state: &mut State<'_>,
    start: u32,
    halves: Option<(Elements, Elements)>,
    shaped: Type,
) -> Parsed<Attr> {
    let extents = shaped.shape().unwrap_or_default();
    let rank = extents.len() as i64;
    let count = i64::from(halves.is_some());
    let (indices, values) = halves.unwrap_or_default();
    let index_shape = if indices.shape.is_empty() { vec![count, rank] } else { indices.shape.clone() };
    let value_shape = if values.shape.is_empty() { vec![index_shape[0]] } else { values.shape.clone() };
    if !(index_shape[1..] == [rank] || index_shape.len() == 1 && rank == 1) || value_shape != index_shape[..1] {
        let message = format!(
            "indices of shape {index_shape:?} and values of shape {value_shape:?} do not describe a `{shaped}`"
        );
        return Err(state.error(start, message));
    }
    let indices = state.build_dense(&indices, Type::tensor(&index_shape, Type::I64))?;
    let values = state.build_dense(&values, Type::tensor(&value_shape, shaped.element_or_self()))?;
    let coordinates: Vec<i64> =
        indices.as_dense().into_iter().flat_map(Dense::numbers).filter_map(|bits| bits.to_i64()).collect();
    let checked = if coordinates.len() == 1 { extents.len() } else { coordinates.len() };
    if !coordinates
        .iter()
        .cycle()
        .zip(extents.iter().cycle())
        .take(checked)
        .all(|(coordinate, &extent)| (0..extent).contains(coordinate))
    {
        return Err(state.error(start, format!("an index of these sparse elements lies outside `{shaped}`")));
    }
    Ok(Attr::new(AttrKind::Sparse { ty: shaped, indices, values }))
}

/// dense-resource = "dense_resource" "<" key ">" ":" type
pub(super) fn dense_resource<'s>(known: Option<Type>) -> impl Rule<'s, Attr> {
    angled(T::KwDenseResource, key())
        .then(shaped_type(known, false))
        .map(|(key, ty)| Attr::new(AttrKind::DenseResource { ty, key }))
}

/// dense-array = "array" "<" type (":" number % ",")? ">"
pub(super) fn dense_array<'s>() -> impl Rule<'s, Attr> {
    angled(T::KwArray, ty().then(after(T::Colon, separated(number(), T::Comma)))).located().try_build(
        |state, (start, (element, literals))| checked_array(state, start, element, &literals.unwrap_or_default()),
    )
}

pub(super) fn checked_array(state: &mut State<'_>, start: u32, element: Type, literals: &[Literal]) -> Parsed<Attr> {
    if !element.width().is_some_and(|width| width == 1 || width % 8 == 0) {
        let message = format!("an `array` holds `i1`, or integers or floats of whole bytes, not `{element}`");
        return Err(state.error(start, message));
    }
    build_array(state, element, literals)
}

/// `"[" number % "," "]"`, as a format spells an `array<element>`.
pub(super) fn dense_array_body<'s>(element: Type) -> impl Rule<'s, Attr> {
    list(SQUARES, number()).try_build(move |state, literals| build_array(state, element, &literals))
}

fn build_array(state: &mut State<'_>, element: Type, literals: &[Literal]) -> Parsed<Attr> {
    let numbers: Vec<ApInt> = literals.iter().map(|&literal| state.bits_of(literal, element)).collect::<Parsed<_>>()?;
    Ok(Attr::dense_array(element, &numbers))
}
