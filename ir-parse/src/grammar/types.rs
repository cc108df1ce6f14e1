//! Types.

use chumsky::Parser;
use ir_core::internal::methods::*;
use ir_core::{Attr, AttrKind, DYNAMIC, FloatFormat, Item, Signedness, Type, TypeKind, Types};
use smallvec::SmallVec;

use super::attrs::attr;
use super::memory::{remembered, up_to_closer};
use super::{ANGLES, Input, PARENS, Parsed, Rule, State, T, Token, bounded, dialect_items, old, rule};
use crate::frontend::{Rule as _, TokenStream, after, any, at, dispatch, enclosed, expected, list, peek, token};
use crate::lexer::{skip_digits, skip_trivia};

pub(crate) fn starts_type(kind: T) -> bool {
    use T::*;
    matches!(
        kind,
        IntType
            | KwIndex
            | KwNone
            | LParen
            | KwComplex
            | KwTuple
            | KwVector
            | KwTensor
            | KwMemref
            | ExclamationIdentifier
    ) || float_format(kind).is_some()
}

fn float_format(kind: T) -> Option<FloatFormat> {
    FloatFormat::from_name(kind.spelling()?)
}

/// type = integer-type | "index" | "f32" | other-type
#[inline]
pub(super) fn ty<'s>() -> impl Rule<'s, Type> {
    dispatch! {
        T::IntType => any().try_build(integer_type),
        T::KwIndex => any().to(Type::INDEX),
        T::KwF32 => any().to(Type::F32),
        T::KwTensor | T::KwMemref | T::KwVector => remembered(|memory| &mut memory.types, up_to_closer, other_type()),
        _ => other_type(),
    }
}

/// other-type = function | complex | tuple | vector | tensor | memref | "none" | dialect-type | float-type
fn other_type<'s>() -> impl Rule<'s, Type> {
    let alternatives = dispatch! {
        T::LParen => signature().map(|(inputs, results)| Type::function(&inputs, &results)),
        T::KwComplex => complex(),
        T::KwTuple => tuple(),
        T::KwVector => vector(),
        T::KwTensor => tensor(),
        T::KwMemref => memref(),
        T::KwNone => any().to(Type::NONE),
        T::ExclamationIdentifier => rule(dialect_items::dialect_type),
        _ => float_type(),
    };
    bounded(alternatives, |ty| Item::Type(ty).summary())
}

/// float-type = "f16" | "bf16" | ...
fn float_type<'s>() -> impl Rule<'s, Type> {
    dispatch! { |input| by float_format(input.upcoming().kind);
        Some(format) => any().to(Type::float(format)),
        None => expected("a type"),
    }
}

/// `keyword "<" body ">"`
pub(super) fn angled<'s, O>(keyword: T, body: impl Rule<'s, O>) -> impl Rule<'s, O> {
    token(keyword).ignore_then(enclosed(ANGLES, body))
}

/// integer-type = ("i" | "si" | "ui") digits
#[inline]
fn integer_type(state: &mut State<'_>, token: Token) -> Parsed<Type> {
    let (signedness, digits) = match &state.text.as_bytes()[token.range()] {
        b"i32" => return Ok(Type::I32),
        b"i64" => return Ok(Type::I64),
        b"i16" => return Ok(Type::I16),
        b"i8" => return Ok(Type::I8),
        b"i1" => return Ok(Type::I1),
        [b's', _, digits @ ..] => (Signedness::Signed, digits),
        [b'u', _, digits @ ..] => (Signedness::Unsigned, digits),
        other => (Signedness::Signless, &other[1..]),
    };
    match digits.iter().try_fold(0u32, |width, digit| {
        Some(width * 10 + u32::from(digit - b'0')).filter(|&width| width <= Type::MAX_INTEGER_WIDTH)
    }) {
        Some(width) => Ok(Type::new(TypeKind::Integer { width, signedness })),
        None => Err(state.error(token.start, format!("an integer type has at most {} bits", Type::MAX_INTEGER_WIDTH))),
    }
}

/// function = "(" type % "," ")" "->" ("(" type % "," ")" | type)
#[inline]
pub(super) fn signature<'s>() -> impl Rule<'s, (Types, Types)> {
    let results = dispatch! {
        T::LParen => list(PARENS, ty()),
        _ => ty().map(|only| Types::from_slice(&[only])),
    };
    list(PARENS, ty()).then_ignore(token(T::Arrow)).then(results)
}

/// A type that `container` may hold. One of an unknown dialect might be allowed anywhere.
fn element<'s>(container: &'static str, is_allowed: fn(Type) -> bool) -> impl Rule<'s, Type> {
    ty().located().try_build(move |state, (start, element)| {
        if is_allowed(element) || element.is_dialect_type() {
            return Ok(element);
        }
        Err(state.error(start, format!("a {container} cannot have elements of type `{element}`")))
    })
}

fn is_scalar(ty: Type) -> bool {
    ty.storage_width().is_some()
}

fn is_tensor_element(ty: Type) -> bool {
    is_scalar(ty) || ty.is_vector() || ty.complex_part().is_some()
}

/// complex = "complex" "<" type ">"
fn complex<'s>() -> impl Rule<'s, Type> {
    angled(T::KwComplex, element("complex type", |part| part.width().is_some())).map(Type::complex)
}

/// tuple = "tuple" "<" type % "," ">"
fn tuple<'s>() -> impl Rule<'s, Type> {
    token(T::KwTuple).ignore_then(list(ANGLES, ty())).map(|members| Type::new(TypeKind::Tuple(&members)))
}

#[derive(Default)]
struct Shape {
    extents: SmallVec<[i64; 8]>,
    scalable: SmallVec<[bool; 8]>,
    is_unranked: bool,
}

impl Shape {
    fn ranked(&self) -> Option<&[i64]> {
        (!self.is_unranked).then_some(&self.extents)
    }
}

/// shape = "*" "x" | ((digits | "?" | "[" digits "]") "x")*
fn shape<'s>(is_vector: bool) -> impl Rule<'s, Shape> {
    rule(move |input| scan_shape(input, is_vector))
}

/// Reads the bytes, since as tokens `0x4xf32` would be a hex number and a name.
fn scan_shape(input: &mut Input<'_, '_>, is_vector: bool) -> Parsed<Shape> {
    let text = input.state().text;
    let first = input.upcoming().start as usize;
    let bytes = text.as_bytes();
    let mut shape = Shape::default();
    let mut offset = first;
    let mut is_in_brackets = false;
    while !shape.is_unranked {
        let start = offset;
        let is_scalable = is_in_brackets || is_vector && bytes.get(offset) == Some(&b'[');
        if is_scalable && !is_in_brackets {
            offset = skip_trivia(bytes, offset + 1);
        }
        let end = skip_digits(bytes, offset);
        let extent = match bytes.get(offset) {
            Some(b'0'..=b'9') => text[offset..end].parse().map_err(|_| "this extent does not fit in 64 bits"),
            Some(b'?' | b'*') if is_vector => Err("a vector's extents must be numbers"),
            Some(b'?') => Ok(DYNAMIC),
            Some(b'*') if offset == first => {
                shape.is_unranked = true;
                Ok(DYNAMIC)
            }
            _ if is_scalable => Err("expected a number in this scalable extent"),
            _ => break,
        };
        let extent = extent.and_then(|extent| {
            if is_vector && extent == 0 { Err("a vector's extents must be positive") } else { Ok(extent) }
        });
        shape.extents.push(extent.map_err(|problem| input.state().error(start as u32, problem))?);
        shape.scalable.push(is_scalable);
        offset = end.max(offset + 1);
        is_in_brackets = is_scalable && old::continues_scalable(input.state(), offset);
        for &wanted in if is_scalable && !is_in_brackets { &b"]x"[..] } else { b"x" } {
            offset = skip_trivia(bytes, offset);
            if bytes.get(offset) != Some(&wanted) {
                input.jump_to(offset);
                return Err(input.expected(&format!("`{}` after the extent", char::from(wanted))));
            }
            offset += 1;
        }
        offset = skip_trivia(bytes, offset);
    }
    if offset != first {
        input.jump_to(offset);
    }
    Ok(shape)
}

/// vector = "vector" "<" shape type ">"
fn vector<'s>() -> impl Rule<'s, Type> {
    angled(T::KwVector, shape(true).then(element("vector", is_scalar))).map(|(shape, element)| {
        Type::new(TypeKind::Vector { shape: &shape.extents, scalable: &shape.scalable, element })
    })
}

/// tensor = "tensor" "<" shape type ("," attribute)? ">"
fn tensor<'s>() -> impl Rule<'s, Type> {
    let body = shape(false).then(element("tensor", is_tensor_element)).then(after(T::Comma, attr()).located());
    let checked = body.try_build(|state, ((shape, element), (comma, encoding))| {
        if shape.is_unranked && encoding.is_some() {
            return Err(state.error(comma, "an unranked tensor cannot have an encoding"));
        }
        if let Some((def, parameters)) = encoding.and_then(|encoding| ir_core::Item::Attr(encoding).as_parametric())
            && let Err(error) = def.check_encoding(parameters, shape.ranked().unwrap_or_default())
        {
            return Err(state.error(comma, format!("this encoding does not fit the tensor: {}", error.message())));
        }
        Ok(Type::new(TypeKind::Tensor { shape: shape.ranked(), element, encoding }))
    });
    angled(T::KwTensor, checked)
}

/// memref = "memref" "<" shape type ("," layout)? ("," memory-space)? ">"
fn memref<'s>() -> impl Rule<'s, Type> {
    let body = shape(false)
        .then(element("memref", |ty| is_tensor_element(ty) || ty.is_memref()))
        .map(|(shape, element)| MemRef { shape, element, layout: None, space: None })
        .fold_while(at([T::Comma]), any().ignore_then(attr().located()).then(peek()), add_layout_or_space);
    angled(T::KwMemref, body).build(|state, MemRef { shape, element, layout, space }| {
        let layout = layout.and_then(|layout| old::layout(state, layout));
        Type::new(TypeKind::MemRef { shape: shape.ranked(), element, layout, space })
    })
}

struct MemRef {
    shape: Shape,
    element: Type,
    layout: Option<Attr>,
    space: Option<Attr>,
}

/// Gives `memref` the attribute at `start`, which the token `next` follows.
fn add_layout_or_space(
    state: &mut State<'_>,
    memref: MemRef,
    ((start, attr), next): ((u32, Attr), Token),
) -> Parsed<MemRef> {
    // Of two attributes of unknown dialects, the first can only be the layout.
    let is_opaque_layout =
        matches!(attr.kind(), AttrKind::Opaque { .. }) && next.kind == T::Comma && memref.layout.is_none();
    let problem = match (layout_rank(attr), memref.shape.ranked()) {
        _ if memref.space.is_some() => "the memory space must come last in a memref".into(),
        (Some(_), _) if let Some(first) = memref.layout => {
            return Ok(MemRef { layout: Some(old::next_layout(state, start, first, attr)?), ..memref });
        }
        (Some(_), None) => "an unranked memref cannot have a layout".into(),
        (Some(rank), Some(extents)) if rank != extents.len() => {
            format!("this layout is for rank {rank}, but the memref has rank {}", extents.len())
        }
        (None, _) if !is_memory_space(attr) => format!("`{attr}` is neither a layout nor a memory space"),
        (None, _) if !is_opaque_layout => return Ok(MemRef { space: Some(attr), ..memref }),
        _ => return Ok(MemRef { layout: Some(attr), ..memref }),
    };
    Err(state.error(start, problem))
}

fn layout_rank(attr: Attr) -> Option<usize> {
    match attr.kind() {
        AttrKind::AffineMap(map) => Some(map.num_dims() as usize),
        AttrKind::Strided { strides, .. } => Some(strides.len()),
        _ => None,
    }
}

fn is_memory_space(attr: Attr) -> bool {
    use AttrKind::*;
    matches!(attr.kind(), Integer { .. } | String { .. } | Dictionary(_) | Enum { .. } | Dialect { .. } | Opaque { .. })
}
