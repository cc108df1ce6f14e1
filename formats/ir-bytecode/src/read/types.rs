//! The encodings of `builtin`'s types.

use std::fmt::Write;

use ir_core::{Attr, DYNAMIC, Item, Signedness, Type, TypeKind, bail, ensure};

use super::{Decoder, Read};
use crate::format::float_of_code;
use crate::format::type_code::*;

const UNRANKED: &str = "*x";

pub(super) fn read(decoder: &mut Decoder<'_, '_>, code: u64) -> Read<Option<Type>> {
    Ok(Some(match code {
        INTEGER => integer(decoder.unsigned()?)?,
        INDEX => Type::INDEX,
        NONE => Type::NONE,
        FUNCTION => Type::function(&decoder.list(Decoder::ty)?, &decoder.list(Decoder::ty)?),
        TUPLE => Type::new(TypeKind::Tuple(&decoder.list(Decoder::ty)?)),
        COMPLEX => {
            let part = decoder.ty()?;
            container(decoder, "complex", "", part, &[])?
        }
        VECTOR | SCALABLE_VECTOR => {
            let scalable = if code == VECTOR { Vec::new() } else { decoder.list(Decoder::bool)? };
            let shape = shape(decoder, &scalable)?;
            let element = decoder.ty()?;
            container(decoder, "vector", &shape, element, &[])?
        }
        TENSOR | ENCODED_TENSOR | UNRANKED_TENSOR => {
            let encoding = (code == ENCODED_TENSOR).then(|| decoder.attr()).transpose()?;
            let shape = if code == UNRANKED_TENSOR { UNRANKED.into() } else { shape(decoder, &[])? };
            let element = decoder.ty()?;
            container(decoder, "tensor", &shape, element, &[encoding])?
        }
        MEMREF | MEMREF_IN_SPACE => {
            let space = (code == MEMREF_IN_SPACE).then(|| decoder.attr()).transpose()?;
            let shape = shape(decoder, &[])?;
            let element = decoder.ty()?;
            let layout = decoder.attr()?;
            container(decoder, "memref", &shape, element, &[Some(layout), space])?
        }
        UNRANKED_MEMREF | UNRANKED_MEMREF_IN_SPACE => {
            let space = (code == UNRANKED_MEMREF_IN_SPACE).then(|| decoder.attr()).transpose()?;
            let element = decoder.ty()?;
            container(decoder, "memref", UNRANKED, element, &[space])?
        }
        _ => return Ok(float_of_code(code).map(Type::float)),
    }))
}

/// The signedness is in the two lowest bits, and the width above them.
fn integer(both: u64) -> Read<Type> {
    let signedness = match both & 3 {
        0 => Signedness::Signless,
        1 => Signedness::Signed,
        2 => Signedness::Unsigned,
        _ => bail!("an integer type cannot be both signed and unsigned"),
    };
    let width = both >> 2;
    ensure!(width <= Type::MAX_INTEGER_WIDTH.into(), "an integer type has at most {} bits", Type::MAX_INTEGER_WIDTH);
    Ok(Type::new(TypeKind::Integer { width: width as u32, signedness }))
}

/// Reads a shape, and spells it as in `4x[8]x?x`.
fn shape(decoder: &mut Decoder<'_, '_>, scalable: &[bool]) -> Read<String> {
    let extents = decoder.list(Decoder::signed)?;
    ensure!(scalable.is_empty() || scalable.len() == extents.len(), "a vector needs one flag for each extent");
    let mut text = String::new();
    for (position, extent) in extents.into_iter().enumerate() {
        _ = match (extent, scalable.get(position)) {
            (DYNAMIC, _) => write!(text, "?x"),
            (..0, _) => bail!("an extent cannot be {extent}"),
            (_, Some(true)) => write!(text, "[{extent}]x"),
            _ => write!(text, "{extent}x"),
        };
    }
    Ok(text)
}

/// The grammar knows what a container may hold, so it is asked, with aliases for the parts.
fn container(
    decoder: &Decoder<'_, '_>,
    keyword: &str,
    shape: &str,
    element: Type,
    attrs: &[Option<Attr>],
) -> Read<Type> {
    let mut text = format!("{keyword}<{shape}!element");
    let mut aliases = vec![("!element", Item::Type(element))];
    for (name, &attr) in ["#first", "#second"].into_iter().zip(attrs.iter().flatten()) {
        aliases.push((name, attr.into()));
        text.extend([", ", name]);
    }
    text.push('>');
    Ok(decoder.tables.parse(&text, &aliases, &[])?.as_type().expect("the text starts with the keyword of a type"))
}
