//! The encodings of `builtin`'s attributes and locations.

use ir_core::{Attr, AttrKind, Dense, Location, LocationKind, Type};

use super::{Buffer, Encoder};
use crate::format::attr_code::*;

/// `None` for an attribute that is stored as text.
pub(super) fn write(encoder: &mut Encoder<'_>, attr: Attr) -> Option<()> {
    match *attr.kind() {
        AttrKind::Unit => encoder.unsigned(UNIT),
        AttrKind::Integer { ty, ref value } => {
            encoder.unsigned(INTEGER);
            encoder.ty(ty);
            encoder.integer(value);
        }
        AttrKind::Float(value) => {
            encoder.unsigned(FLOAT);
            encoder.ty(Type::float(value.format()));
            encoder.integer(&value.to_int_bits());
        }
        AttrKind::String { bytes, ty } => {
            encoder.unsigned(if ty.is_some() { TYPED_STRING } else { STRING });
            encoder.string(&bytes.read());
            if let Some(ty) = ty {
                encoder.ty(ty);
            }
        }
        AttrKind::Type(ty) => {
            encoder.unsigned(TYPE);
            encoder.ty(ty);
        }
        AttrKind::Array(items) => {
            encoder.unsigned(ARRAY);
            encoder.list(items, Encoder::attr);
        }
        AttrKind::Dictionary(entries) => {
            encoder.unsigned(DICTIONARY);
            encoder.list(entries, |encoder, (name, value)| {
                encoder.attr(name);
                encoder.attr(value);
            });
        }
        AttrKind::SymbolRef { root, nested: [] } => {
            encoder.unsigned(FLAT_SYMBOL);
            encoder.attr(root);
        }
        AttrKind::SymbolRef { root, nested } => {
            encoder.unsigned(SYMBOL);
            encoder.attr(root);
            encoder.list(nested, |encoder, name| encoder.attr(Attr::symbol_ref(name)));
        }
        AttrKind::DenseArray(array) => {
            let mut bytes = Vec::new();
            for number in array.numbers() {
                Dense::push_number(&mut bytes, &number);
            }
            // Numbers without bits take no bytes in MLIR, so only text tells how many there are.
            if array.element().width() == Some(0) {
                return None;
            }
            encoder.unsigned(DENSE_ARRAY);
            encoder.ty(array.element());
            encoder.out.count(array.numbers().len());
            encoder.out.blob(&bytes);
        }
        AttrKind::Dense(dense) => write_dense(encoder, dense)?,
        AttrKind::DenseStrings { ty, values } => {
            encoder.unsigned(DENSE_STRINGS);
            encoder.ty(ty);
            encoder.unsigned((values.len() == 1).into());
            for value in values {
                encoder.string(value.as_bytes());
            }
        }
        AttrKind::Sparse { ty, indices, values } => {
            encoder.unsigned(SPARSE);
            encoder.ty(ty);
            encoder.attr(indices);
            encoder.attr(values);
        }
        AttrKind::DenseResource { ty, key } => {
            encoder.unsigned(DENSE_RESOURCE);
            encoder.ty(ty);
            encoder.out.count(encoder.tables.resource_keys.number(key));
        }
        AttrKind::Distinct { referenced, .. } => {
            encoder.unsigned(DISTINCT);
            encoder.attr(referenced);
        }
        AttrKind::Location(location) => write_location(encoder, location)?,
        _ => return None,
    }
    Some(())
}

fn write_dense(encoder: &mut Encoder<'_>, dense: Dense<'_>) -> Option<()> {
    let bytes = dense.bytes();
    let element = dense.ty().element_or_self();
    if element.complex_part().unwrap_or(element).width() == Some(0) {
        return None;
    }
    encoder.unsigned(DENSE);
    encoder.ty(dense.ty());
    match (element.width(), &*bytes) {
        (Some(1), &[splat]) => encoder.out.blob(&[if splat == 0 { 0 } else { 0xFF }]),
        (Some(1), bits) => {
            let pack = |eight: &[u8]| eight.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
            encoder.out.blob(&bits.chunks(8).map(pack).collect::<Vec<u8>>());
        }
        (_, bytes) => encoder.out.blob(bytes),
    }
    Some(())
}

pub(super) fn write_position(out: &mut Vec<u8>, file_number: usize, line: u32, column: u32) {
    out.unsigned(FILE_POSITION);
    out.count(file_number);
    out.unsigned(line.into());
    out.unsigned(column.into());
}

fn write_location(encoder: &mut Encoder<'_>, location: Location) -> Option<()> {
    match location.kind() {
        LocationKind::Unknown => encoder.unsigned(UNKNOWN_LOCATION),
        LocationKind::File { file, line, column } => {
            write_position(encoder.out, encoder.tables.attrs.number(file.into()), line, column);
        }
        LocationKind::FileRange { file, line, column, end_line, end_column } => {
            let numbers: &[u32] =
                if line == end_line { &[line, column, end_column] } else { &[line, column, end_line, end_column] };
            encoder.unsigned(FILE_RANGE);
            encoder.attr(file);
            encoder.list(numbers, |encoder, number| encoder.unsigned(number.into()));
        }
        LocationKind::Named { name, child } => {
            encoder.unsigned(NAMED_LOCATION);
            encoder.attr(name);
            encoder.attr(child);
        }
        LocationKind::CallSite { callee, caller } => {
            encoder.unsigned(CALL_SITE);
            encoder.attr(callee);
            encoder.attr(caller);
        }
        LocationKind::Fused { metadata, locations } => {
            encoder.unsigned(if metadata.is_some() { FUSED_WITH_METADATA } else { FUSED });
            encoder.list(locations, Encoder::attr);
            if let Some(metadata) = metadata {
                encoder.attr(metadata);
            }
        }
        _ => return None,
    }
    Some(())
}
