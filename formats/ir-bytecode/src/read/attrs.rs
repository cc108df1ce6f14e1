//! The encodings of `builtin`'s attributes and locations.

use ir_core::internal::methods::*;
use ir_core::{ApInt, Attr, AttrKind, Dense, Diagnostic, Location, LocationKind, Name, Payload, Type};
use ir_core::{bail, ensure};
use ir_parse::stored::{self, mismatch};

use super::{Decoder, Read};
use crate::format::attr_code::*;

pub(super) fn read(decoder: &mut Decoder<'_, '_>, code: u64) -> Read<Option<Attr>> {
    Ok(Some(match code {
        UNIT => Attr::UNIT,
        ARRAY => Attr::array(&decoder.list(Decoder::attr)?),
        DICTIONARY => dictionary(decoder)?,
        STRING => decoder.string()?,
        TYPED_STRING => {
            let bytes = decoder.tables.string(&mut decoder.data)?;
            let ty = Some(decoder.ty()?).filter(|&ty| ty != Type::NONE);
            Attr::new(AttrKind::String { bytes: Payload::new(bytes), ty })
        }
        FLAT_SYMBOL => Attr::symbol_ref(decoder.name()?),
        SYMBOL => Attr::new(AttrKind::SymbolRef { root: decoder.name()?, nested: &decoder.list(flat_symbol)? }),
        TYPE => decoder.ty()?.into(),
        INTEGER => {
            let ty = decoder.ty()?;
            let width = ty.storage_width().filter(|_| ty.is_integer_or_index());
            let Some(width) = width else { bail!("an integer cannot have the type `{ty}`") };
            Attr::integer(ty, decoder.integer(width)?)
        }
        FLOAT => {
            let ty = decoder.ty()?;
            let Some(format) = ty.float_format() else { bail!("a float cannot have the type `{ty}`") };
            Attr::float(decoder.float(format)?)
        }
        DENSE => dense(decoder)?,
        DENSE_ARRAY => dense_array(decoder)?,
        DENSE_STRINGS => dense_strings(decoder)?,
        DENSE_RESOURCE => dense_resource(decoder)?,
        SPARSE => sparse(decoder)?,
        DISTINCT => Attr::distinct(decoder.attr()?),
        _ => return Ok(location(decoder, code)?.map(Attr::from)),
    }))
}

fn flat_symbol(decoder: &mut Decoder<'_, '_>) -> Read<Name> {
    let symbol = decoder.attr()?.as_flat_symbol_ref();
    symbol.ok_or_else(|| Diagnostic::error("a nested symbol must be a reference of one name"))
}

fn dictionary(decoder: &mut Decoder<'_, '_>) -> Read<Attr> {
    let mut entries = decoder.list(|decoder| Ok((decoder.name()?, decoder.attr()?)))?;
    entries.sort_by_key(|entry| entry.0);
    ensure!(entries.first().is_none_or(|first| first.0 != ""), "an attribute's name cannot be empty");
    if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        bail!("`{}` is given twice", pair[0].0);
    }
    Ok(Attr::dictionary(&entries))
}

fn dense(decoder: &mut Decoder<'_, '_>) -> Read<Attr> {
    let ty = decoder.ty()?;
    let in_file = decoder.blob()?;
    let lifted = decoder.tables.blobs.get(&(decoder.data.offset() - in_file.len()));
    let bytes = lifted.map_or(in_file, |bytes| bytes);
    let count = ty.element_count().map(i64::unsigned_abs);
    let made = match (ty.element().and_then(Type::width), bytes, count) {
        (Some(0), [], Some(1..)) => Attr::dense_from_bytes(ty, &[0]),
        // One byte of equal bits is a splat of booleans. Others are packed eight to a byte.
        (Some(1), [0 | 0xFF], _) => Attr::dense_from_bytes(ty, bytes),
        (Some(1), _, Some(count)) if count.div_ceil(8) == bytes.len() as u64 => {
            let unpacked: Vec<u8> = (0..count as usize).map(|bit| bytes[bit / 8] >> (bit % 8) & 1).collect();
            Attr::dense_from_bytes(ty, &unpacked)
        }
        _ if let Some(bytes) = lifted => Attr::dense_from_counted(ty, bytes.clone()),
        _ => Attr::dense_from_bytes(ty, bytes),
    };
    made.ok_or_else(|| mismatch(ty))
}

fn dense_array(decoder: &mut Decoder<'_, '_>) -> Read<Attr> {
    let element = decoder.ty()?;
    let count = decoder.unsigned()?;
    let bytes = decoder.blob()?;
    let width = element.storage_width().filter(|&width| width == 1 || width % 8 == 0 && width > 0);
    let Some(width) = width.filter(|_| element.is_integer() || element.is_float()) else {
        bail!("a dense array cannot hold `{element}`")
    };
    let size = width.div_ceil(8);
    ensure!(
        count.checked_mul(size.into()) == Some(bytes.len() as u64),
        "{} bytes are not {count} numbers of the type `{element}`",
        bytes.len()
    );
    let numbers: Vec<ApInt> = bytes.chunks(size as usize).map(|number| ApInt::from_le_bytes(width, number)).collect();
    Ok(Attr::dense_array(element, &numbers))
}

fn dense_strings(decoder: &mut Decoder<'_, '_>) -> Read<Attr> {
    let ty = decoder.ty()?;
    let is_splat = decoder.unsigned()? != 0;
    let holds_strings =
        ty.has_static_shape() && ty.element().is_some_and(|element| Dense::element_size(element).is_none());
    let count = ty.element_count().filter(|_| holds_strings).ok_or_else(|| mismatch(ty))?;
    let mut values = Vec::new();
    for _ in 0..if is_splat { 1 } else { count } {
        values.extend(Name::from_attr(decoder.string()?));
    }
    if values.iter().all(|value| *value == values[0]) {
        values.truncate(1);
    }
    Ok(Attr::new(AttrKind::DenseStrings { ty, values: &values }))
}

fn dense_resource(decoder: &mut Decoder<'_, '_>) -> Read<Attr> {
    let ty = decoder.ty()?;
    ensure!(ty.is_shaped(), "a dense resource cannot have the type `{ty}`");
    let keys = &decoder.tables.resource_keys;
    let Some(key) = keys[decoder.data.index(keys.len(), "resource")?] else {
        bail!("a dense resource must be one of the dialect `builtin`")
    };
    Ok(Attr::new(AttrKind::DenseResource { ty, key }))
}

fn sparse(decoder: &mut Decoder<'_, '_>) -> Read<Attr> {
    let ty = decoder.ty()?;
    let indices = decoder.attr()?;
    let values = decoder.attr()?;
    stored::sparse(decoder.tables.context, ty, indices, values)
}

fn line_or_column(decoder: &mut Decoder<'_, '_>) -> Read<u32> {
    let number = decoder.unsigned()?;
    u32::try_from(number).map_err(|_| Diagnostic::error(format!("{number} is too large for a line or a column")))
}

#[inline]
pub(super) fn file_position(decoder: &mut Decoder<'_, '_>) -> Read<Location> {
    Ok(Location::file(decoder.name()?, line_or_column(decoder)?, line_or_column(decoder)?))
}

fn location(decoder: &mut Decoder<'_, '_>, code: u64) -> Read<Option<Location>> {
    let parts;
    Ok(Some(Location::new(match code {
        UNKNOWN_LOCATION => LocationKind::Unknown,
        FILE_POSITION => return file_position(decoder).map(Some),
        FILE_RANGE => {
            let file = decoder.name()?;
            match decoder.list(line_or_column)?[..] {
                [] => LocationKind::File { file, line: 0, column: 0 },
                [line] => LocationKind::File { file, line, column: 0 },
                [line, column] => LocationKind::File { file, line, column },
                [line, column, end_column] => {
                    LocationKind::FileRange { file, line, column, end_line: line, end_column }
                }
                [line, column, end_line, end_column] => {
                    LocationKind::FileRange { file, line, column, end_line, end_column }
                }
                _ => bail!("a range in a file has at most four numbers"),
            }
        }
        NAMED_LOCATION => LocationKind::Named { name: decoder.name()?, child: decoder.location()? },
        CALL_SITE => LocationKind::CallSite { callee: decoder.location()?, caller: decoder.location()? },
        FUSED | FUSED_WITH_METADATA => {
            parts = decoder.list(Decoder::location)?;
            let metadata = (code == FUSED_WITH_METADATA).then(|| decoder.attr()).transpose()?;
            LocationKind::Fused { metadata, locations: &parts }
        }
        _ => return Ok(None),
    })))
}
