//! Dense and sparse data. The type comes after the numbers, so they are kept as tokens until then.

use chumsky::Parser;
use ir_core::{ApInt, Attr, AttrKind, Dense, Name, Type};

use super::attrs::key;
use super::numbers::{Literal, number};
use super::types::ty;
use super::{ANGLES, Input, PARENS, Parsed, SQUARES, State, T, enclosed, nested, rule};
use crate::frontend::{TokenStream, after, list, separated, token};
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

/// elements = element | "[" elements % "," "]"
pub(super) fn elements(input: &mut Input<'_, '_>) -> Parsed<Elements> {
    let mut found = Elements { start: input.upcoming().start, ..Elements::default() };
    found.shape = level(input, &mut found)?;
    found.shape.reverse();
    Ok(found)
}

/// Gives the shape of what it read, innermost first.
fn level(input: &mut Input<'_, '_>, found: &mut Elements) -> Parsed<Vec<i64>> {
    if !input.at(T::LSquare) {
        return element(input, found).map(|()| Vec::new());
    }
    nested(input, |input| {
        let opener = input.bump();
        let (mut shape, mut count) = (Vec::new(), 0);
        while if count == 0 { !input.at(T::RSquare) } else { input.eat(T::Comma) } {
            let (start, inner) = (input.upcoming().start, level(input, found)?);
            if count > 0 && inner != shape {
                return Err(input.state().error(start, "this item has another shape than the one before it"));
            }
            (shape, count) = (inner, count + 1);
        }
        shape.push(count);
        input.close(T::RSquare, opener).map(|_| shape)
    })
}

/// element = number | string | "(" number "," number ")"
#[inline]
fn element(input: &mut Input<'_, '_>, found: &mut Elements) -> Parsed<()> {
    match input.upcoming().kind {
        T::String => found.literals.push(Literal { token: input.bump(), is_negative: false }),
        T::LParen => {
            let (real, imaginary) =
                input.parse(enclosed(PARENS, rule(number).then_ignore(token(T::Comma)).then(rule(number))))?;
            found.literals.extend([real, imaginary]);
            found.pairs += 1;
        }
        _ => found.literals.push(number(input)?),
    }
    Ok(())
}

/// `":" type`, unless it is `known`.
pub(super) fn shaped_type(input: &mut Input<'_, '_>, known: Option<Type>, needs_static_shape: bool) -> Parsed<Type> {
    let start = input.upcoming().start;
    let shaped = known.map_or_else(|| input.parse(token(T::Colon).ignore_then(rule(ty))), Ok)?;
    input.state().check_shaped(start, shaped, needs_static_shape)
}

/// dense = "dense" "<" elements? ">" ":" type
pub(super) fn dense(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Attr> {
    let body = rule(|input| {
        if input.at(T::Greater) {
            Ok(Elements { start: input.upcoming().start, ..Elements::default() })
        } else {
            elements(input)
        }
    });
    let found = input.parse(token(T::KwDense).ignore_then(enclosed(ANGLES, body)))?;
    let shaped = shaped_type(input, known, true)?;
    input.state().build_dense(&found, shaped)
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
        let (element, shape) = (shaped.element_or_self(), shaped.shape().unwrap_or_default());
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
        Attr::dense_from_bytes(shaped, &bytes)
            .ok_or_else(|| self.error(found.start, format!("{} bytes of data do not fit `{shaped}`", bytes.len())))
    }

    fn number_bytes(&mut self, found: &Elements, element: Type) -> Parsed<Vec<u8>> {
        let wanted_pairs = if element.complex_part().is_some() { found.literals.len() - found.pairs } else { 0 };
        if found.pairs != wanted_pairs {
            return Err(self.error(
                found.start,
                format!("pairs in parentheses are for complex elements, and only those; these are `{element}`"),
            ));
        }
        let mut bytes = Vec::new();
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
        // One-bit elements are packed eight to a byte, and a byte of equal bits is a splat.
        let count = shaped.element_count().map_or(usize::MAX, |count| count as usize);
        match bytes[..] {
            [splat @ (0 | 0xFF)] => Ok(vec![splat & 1]),
            _ if bytes.len() == count.div_ceil(8) => {
                Ok((0..count).map(|index| bytes[index / 8] >> (index % 8) & 1).collect())
            }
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

/// sparse = "sparse" "<" (elements "," elements)? ">" ":" type
pub(super) fn sparse(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Attr> {
    let halves = || rule(elements).then_ignore(token(T::Comma)).then(rule(elements));
    let body = rule(move |input| (!input.at(T::Greater)).then(|| input.parse(halves())).transpose());
    let (keyword, halves) = input.parse(token(T::KwSparse).then(enclosed(ANGLES, body)))?;
    let shaped = shaped_type(input, known, true)?;
    build_sparse(input.state(), keyword.start, halves, shaped)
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
    let (count, (indices, values)) = (i64::from(halves.is_some()), halves.unwrap_or_default());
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
pub(super) fn dense_resource(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Attr> {
    let key = input.parse(token(T::KwDenseResource).ignore_then(enclosed(ANGLES, rule(key))))?;
    Ok(Attr::new(AttrKind::DenseResource { ty: shaped_type(input, known, false)?, key }))
}

/// dense-array = "array" "<" type (":" number % ",")? ">"
pub(super) fn dense_array(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let body = rule(ty).then(after(T::Colon, separated(rule(number), T::Comma)));
    let (keyword, (element, literals)) = input.parse(token(T::KwArray).then(enclosed(ANGLES, body)))?;
    checked_array(input.state(), keyword.start, element, &literals.unwrap_or_default())
}

pub(super) fn checked_array(state: &mut State<'_>, start: u32, element: Type, literals: &[Literal]) -> Parsed<Attr> {
    if !element.width().is_some_and(|width| width == 1 || width % 8 == 0) {
        let message = format!("an `array` holds `i1`, or integers or floats of whole bytes, not `{element}`");
        return Err(state.error(start, message));
    }
    build_array(state, element, literals)
}

/// `"[" number % "," "]"`, as a format spells an `array<element>`.
pub(super) fn dense_array_body(input: &mut Input<'_, '_>, element: Type) -> Parsed<Attr> {
    let literals = input.parse(list(SQUARES, rule(number)))?;
    build_array(input.state(), element, &literals)
}

fn build_array(state: &mut State<'_>, element: Type, literals: &[Literal]) -> Parsed<Attr> {
    let numbers: Vec<ApInt> = literals.iter().map(|&literal| state.bits_of(literal, element)).collect::<Parsed<_>>()?;
    Ok(Attr::dense_array(element, &numbers))
}
