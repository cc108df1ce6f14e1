//! Types.

use chumsky::Parser;
use ir_core::{Attr, AttrKind, DYNAMIC, FloatFormat, Signedness, Type, TypeKind, Types};
use smallvec::SmallVec;

use super::attrs::attr;
use super::memory::{remembered, up_to_closer};
use super::{ANGLES, Input, PARENS, Parsed, Rule, T, check_size, dialect_items, enclosed, nested, old, rule};
use crate::frontend::{TokenStream, after, list, token};
use crate::lexer::{skip_digits, skip_trivia};

pub(super) fn starts_type(kind: T) -> bool {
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

/// type = integer-type | float-type | "index" | "none" | compound-type
#[inline]
pub(super) fn ty(input: &mut Input<'_, '_>) -> Parsed<Type> {
    let simple = match input.upcoming().kind {
        T::IntType => return integer_type(input),
        T::KwIndex => Type::INDEX,
        T::KwF32 => Type::F32,
        T::KwTensor | T::KwMemref | T::KwVector => {
            return remembered(input, |memory| &mut memory.types, up_to_closer, other_type);
        }
        _ => return other_type(input),
    };
    input.skip();
    Ok(simple)
}

/// compound-type = function | complex | tuple | vector | tensor | memref | "!" dialect-type
fn other_type(input: &mut Input<'_, '_>) -> Parsed<Type> {
    let first = input.upcoming();
    let ty = nested(input, |input| match first.kind {
        T::LParen => input.parse(signature().map(|(inputs, results)| Type::function(&inputs, &results))),
        T::KwComplex => input.parse(generic(T::KwComplex, rule(complex))),
        T::KwTuple => input.parse(
            token(T::KwTuple).ignore_then(list(ANGLES, rule(ty))).map(|members| Type::new(TypeKind::Tuple(&members))),
        ),
        T::KwVector => input.parse(generic(T::KwVector, rule(vector))),
        T::KwTensor => input.parse(generic(T::KwTensor, rule(tensor))),
        T::KwMemref => input.parse(generic(T::KwMemref, rule(memref))),
        T::KwNone => input.parse(token(T::KwNone).to(Type::NONE)),
        T::ExclamationIdentifier => dialect_items::dialect_type(input),
        kind => match float_format(kind) {
            Some(format) => input.parse(token(kind).to(Type::float(format))),
            None => Err(input.expected("a type")),
        },
    })?;
    check_size(input, first.start, ir_core::Item::Type(ty).summary()).map(|()| ty)
}

/// `keyword "<" body ">"`
fn generic<'s>(keyword: T, body: impl Rule<'s, Type>) -> impl Rule<'s, Type> {
    token(keyword).ignore_then(enclosed(ANGLES, body))
}

/// integer-type = ("i" | "si" | "ui") digits
fn integer_type(input: &mut Input<'_, '_>) -> Parsed<Type> {
    let token = input.bump();
    let (signedness, digits) = match &input.state().text.as_bytes()[token.range()] {
        b"i32" => return Ok(Type::I32),
        b"i64" => return Ok(Type::I64),
        b"i1" => return Ok(Type::I1),
        [b's', _, digits @ ..] => (Signedness::Signed, digits),
        [b'u', _, digits @ ..] => (Signedness::Unsigned, digits),
        other => (Signedness::Signless, &other[1..]),
    };
    match digits.iter().try_fold(0u32, |width, digit| {
        Some(width * 10 + u32::from(digit - b'0')).filter(|&width| width <= Type::MAX_INTEGER_WIDTH)
    }) {
        Some(width) => Ok(Type::new(TypeKind::Integer { width, signedness })),
        None => Err(input
            .state()
            .error(token.start, format!("an integer type has at most {} bits", Type::MAX_INTEGER_WIDTH))),
    }
}

/// function = "(" types ")" "->" ("(" types ")" | type)
#[inline]
pub(super) fn signature<'s>() -> impl Rule<'s, (Types, Types)> {
    let results = rule(|input| {
        if input.at(T::LParen) { input.parse(list(PARENS, rule(ty))) } else { Ok(Types::from_slice(&[ty(input)?])) }
    });
    list(PARENS, rule(ty)).then_ignore(token(T::Arrow)).then(results)
}

/// A type that `container` may hold. One of an unknown dialect might be allowed anywhere.
fn element(input: &mut Input<'_, '_>, container: &str, is_allowed: fn(Type) -> bool) -> Parsed<Type> {
    let (start, element) = (input.upcoming().start, ty(input)?);
    if is_allowed(element) || element.is_dialect_type() {
        return Ok(element);
    }
    Err(input.state().error(start, format!("a {container} cannot have elements of type `{element}`")))
}

fn is_scalar(ty: Type) -> bool {
    ty.storage_width().is_some()
}

/// complex = "complex" "<" type ">"
fn complex(input: &mut Input<'_, '_>) -> Parsed<Type> {
    element(input, "complex type", |part| part.width().is_some()).map(Type::complex)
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
///
/// Read from the bytes, since as tokens `0x4xf32` would be a hex number and a name.
fn shape(input: &mut Input<'_, '_>, is_vector: bool) -> Parsed<Shape> {
    let (text, first) = (input.state().text, input.upcoming().start as usize);
    let bytes = text.as_bytes();
    let mut shape = Shape::default();
    let (mut offset, mut is_in_brackets) = (first, false);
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
fn vector(input: &mut Input<'_, '_>) -> Parsed<Type> {
    let (shape, element) = (shape(input, true)?, element(input, "vector", is_scalar)?);
    Ok(Type::new(TypeKind::Vector { shape: &shape.extents, scalable: &shape.scalable, element }))
}

/// tensor = "tensor" "<" shape type ("," attribute)? ">"
fn tensor(input: &mut Input<'_, '_>) -> Parsed<Type> {
    let shape = shape(input, false)?;
    let element = element(input, "tensor", |ty| is_scalar(ty) || ty.is_vector() || ty.complex_part().is_some())?;
    let (start, encoding) = (input.upcoming().start, input.parse(after(T::Comma, rule(attr)))?);
    if shape.is_unranked && encoding.is_some() {
        return Err(input.state().error(start, "an unranked tensor cannot have an encoding"));
    }
    Ok(Type::new(TypeKind::Tensor { shape: shape.ranked(), element, encoding }))
}

/// memref = "memref" "<" shape type ("," layout)? ("," memory-space)? ">"
fn memref(input: &mut Input<'_, '_>) -> Parsed<Type> {
    let shape = shape(input, false)?;
    let element = element(input, "memref", |ty| {
        is_scalar(ty) || ty.is_vector() || ty.is_memref() || ty.complex_part().is_some()
    })?;
    let (mut layout, mut space) = (None, None);
    while input.eat(T::Comma) {
        let (start, attr) = (input.upcoming().start, attr(input)?);
        // Of two attributes of unknown dialects, the first can only be the layout.
        let is_opaque_layout = matches!(attr.kind(), AttrKind::Opaque { .. }) && input.at(T::Comma) && layout.is_none();
        let problem = match (layout_rank(attr), shape.ranked()) {
            _ if space.is_some() => Some("the memory space must come last in a memref".into()),
            (Some(_), _) if let Some(first) = layout => {
                layout = Some(old::next_layout(input, start, first, attr)?);
                continue;
            }
            (Some(_), None) => Some("an unranked memref cannot have a layout".into()),
            (Some(rank), Some(extents)) if rank != extents.len() => {
                Some(format!("this layout is for rank {rank}, but the memref has rank {}", extents.len()))
            }
            (None, _) if !is_memory_space(attr) => Some(format!("`{attr}` is neither a layout nor a memory space")),
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(input.state().error(start, problem));
        }
        *(if layout_rank(attr).is_some() || is_opaque_layout { &mut layout } else { &mut space }) = Some(attr);
    }
    let layout = layout.and_then(|layout| old::layout(input.state(), layout));
    Ok(Type::new(TypeKind::MemRef { shape: shape.ranked(), element, layout, space }))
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
