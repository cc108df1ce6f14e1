//! The encodings of `builtin`'s types.

use ir_core::{AffineExpr, AffineMap, Attr, AttrKind, Signedness, Type, TypeKind};

use super::Encoder;
use crate::format::code_of_float;
use crate::format::type_code::*;

/// `None` for a type that is stored as text.
pub(super) fn write(encoder: &mut Encoder<'_>, ty: Type) -> Option<()> {
    match *ty.kind() {
        TypeKind::Integer { width, signedness } => {
            let sign = match signedness {
                Signedness::Signless => 0,
                Signedness::Signed => 1,
                Signedness::Unsigned => 2,
            };
            encoder.unsigned(INTEGER);
            encoder.unsigned(u64::from(width) << 2 | sign);
        }
        TypeKind::Index => encoder.unsigned(INDEX),
        TypeKind::None => encoder.unsigned(NONE),
        TypeKind::Float(format) => encoder.unsigned(code_of_float(format)?),
        TypeKind::Complex(part) => {
            encoder.unsigned(COMPLEX);
            encoder.ty(part);
        }
        TypeKind::Tuple(members) => {
            encoder.unsigned(TUPLE);
            encoder.list(members, Encoder::ty);
        }
        TypeKind::Function { inputs, results } => {
            encoder.unsigned(FUNCTION);
            encoder.list(inputs, Encoder::ty);
            encoder.list(results, Encoder::ty);
        }
        TypeKind::Vector { shape, scalable, element } => {
            if ty.is_scalable() {
                encoder.unsigned(SCALABLE_VECTOR);
                encoder.list(scalable, Encoder::bool);
            } else {
                encoder.unsigned(VECTOR);
            }
            encoder.list(shape, Encoder::signed);
            encoder.ty(element);
        }
        TypeKind::Tensor { shape: None, element, .. } => {
            encoder.unsigned(UNRANKED_TENSOR);
            encoder.ty(element);
        }
        TypeKind::Tensor { shape: Some(shape), element, encoding } => {
            code_and_attr(encoder, TENSOR, ENCODED_TENSOR, encoding);
            encoder.list(shape, Encoder::signed);
            encoder.ty(element);
        }
        TypeKind::MemRef { shape: None, element, space, .. } => {
            code_and_attr(encoder, UNRANKED_MEMREF, UNRANKED_MEMREF_IN_SPACE, space);
            encoder.ty(element);
        }
        TypeKind::MemRef { shape: Some(shape), element, layout, space } => {
            code_and_attr(encoder, MEMREF, MEMREF_IN_SPACE, space);
            encoder.list(shape, Encoder::signed);
            encoder.ty(element);
            encoder.attr(layout.unwrap_or_else(|| identity(shape.len() as u32)));
        }
        _ => return None,
    }
    Some(())
}

fn code_and_attr(encoder: &mut Encoder<'_>, code_without: u64, code_with: u64, attr: Option<Attr>) {
    encoder.unsigned(if attr.is_some() { code_with } else { code_without });
    if let Some(attr) = attr {
        encoder.attr(attr);
    }
}

fn identity(rank: u32) -> Attr {
    let dims: Vec<AffineExpr> = (0..rank).map(AffineExpr::dim).collect();
    Attr::new(AttrKind::AffineMap(AffineMap::new(rank, 0, &dims)))
}
