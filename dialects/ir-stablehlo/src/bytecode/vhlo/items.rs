//! The encodings of types and attributes. Many are those of `builtin` or `stablehlo` under another code.

use std::fmt::Write;

use ir_bytecode::Decoder;
use ir_core::{Attr, FloatFormat, Parameter, Type, bail, ensure};

use super::properties::as_symbol;
use crate::bytecode::{Read, checked, number, stablehlo};
use crate::stablehlo::attrs::{AXIS_REF, MESH, MESH_AXIS, REPLICA_GROUP_MESH_AXES, SUB_AXIS_INFO};

/// Arrays, dictionaries, floats, integers, strings, dense elements and types: each with its code here and there.
pub(super) const BUILTIN_ATTRS: &[(u64, u64)] = &[(1, 0), (6, 1), (8, 9), (9, 8), (14, 2), (15, 18), (17, 6)];
/// The enums, and then aliases, bounds, accuracies and sub-axes.
const STABLEHLO_ATTRS: &[(u64, u64)] =
    &[(3, 2), (4, 3), (7, 6), (11, 8), (12, 9), (13, 10), (16, 12), (19, 16), (10, 14), (18, 13), (20, 17), (21, 19)];
/// Complex numbers, functions, three kinds of tensors, and tuples.
const BUILTIN_TYPES: &[(u64, u64)] = &[(1, 9), (8, 2), (20, 13), (21, 14), (25, 18), (23, 15)];
/// Tokens and futures.
const STABLEHLO_TYPES: &[(u64, u64)] = &[(22, 0), (42, 1)];
const BUILTIN_TENSOR: u64 = 13;

#[rustfmt::skip]
const PLAIN_TYPES: &[(u64, &str)] = &[
    (0, "i1"), (31, "i2"), (10, "i4"), (11, "i8"), (12, "i16"), (13, "i32"), (14, "i64"),
    (32, "ui2"), (15, "ui4"), (16, "ui8"), (17, "ui16"), (18, "ui32"), (19, "ui64"),
    (2, "bf16"), (3, "f16"), (4, "f32"), (5, "f64"), (34, "tf32"),
    (6, "f8E4M3FN"), (7, "f8E5M2"), (27, "f8E4M3FNUZ"), (28, "f8E5M2FNUZ"), (29, "f8E4M3B11FNUZ"), (35, "f8E4M3"),
    (36, "f8E3M4"), (40, "f8E8M0FNU"), (37, "f4E2M1FN"), (38, "f6E2M3FN"), (39, "f6E3M2FN"),
    (9, "index"), (33, "none"), (26, "!shape.witness"),
];

fn look_up<T: Copy>(table: &[(u64, T)], code: u64) -> Option<T> {
    table.iter().find(|row| row.0 == code).map(|row| row.1)
}

pub(super) fn read_attr(decoder: &mut Decoder<'_, '_>, code: u64) -> Read<Option<Attr>> {
    if let Some(code) = look_up(STABLEHLO_ATTRS, code) {
        return stablehlo::read_attr(decoder, code);
    }
    Ok(Some(match code {
        2 => Attr::bool(boolean(decoder)?),
        5 => {
            let Ok(api_version) = u8::try_from(decoder.unsigned()?) else { bail!("this version of an API is unknown") };
            Attr::int(Type::I32, api_version.into())
        }
        22 => {
            let name = decoder.attr()?;
            let sub_axis = if boolean(decoder)? { decoder.attr()? } else { Parameter::absent() };
            ensure!(sub_axis == Parameter::absent() || SUB_AXIS_INFO.describes(sub_axis), "this must be a sub-axis");
            checked(&AXIS_REF, &[name, sub_axis])?
        }
        23 => checked(&REPLICA_GROUP_MESH_AXES, &[as_symbol(decoder.attr()?), decoder.attr()?])?,
        24 => checked(&MESH_AXIS, &[decoder.attr()?, number(decoder)?])?,
        25 => checked(&MESH, &[decoder.attr()?, decoder.optional_attr()?.unwrap_or_else(Parameter::absent)])?,
        _ => return Ok(None),
    }))
}

fn boolean(decoder: &mut Decoder<'_, '_>) -> Read<bool> {
    let value = decoder.unsigned()?;
    ensure!(value <= 1, "a boolean cannot be {value}");
    Ok(value == 1)
}

pub(super) fn read_type(decoder: &mut Decoder<'_, '_>, code: u64) -> Read<Option<Type>> {
    if let Some(code) = look_up(BUILTIN_TYPES, code) {
        return decoder.builtin_type(code);
    }
    if let Some(code) = look_up(STABLEHLO_TYPES, code) {
        return stablehlo::read_type(decoder, code);
    }
    let text = match code {
        24 => quantized(decoder)?,
        30 => quantized_per_axis(decoder)?,
        // A buffer has the fields of a tensor.
        41 => match decoder.builtin_type(BUILTIN_TENSOR)? {
            Some(tensor) => tensor.to_string().replacen("tensor", "memref", 1),
            None => return Ok(None),
        },
        _ => match look_up(PLAIN_TYPES, code) {
            Some(text) => text.into(),
            None => return Ok(None),
        },
    };
    decoder.type_spelled(&text).map(Some)
}

/// What both kinds of quantized types start with.
struct Storage {
    is_signed: bool,
    width: u32,
    expressed: Type,
}

impl Storage {
    fn read(decoder: &mut Decoder<'_, '_>) -> Read<Self> {
        let is_signed = decoder.unsigned()? & 1 == 1;
        let stored = decoder.ty()?;
        let expressed = decoder.ty()?;
        let width = stored.width().filter(|width| stored.is_integer() && (1..=32).contains(width));
        let Some(width) = width.filter(|_| expressed.is_float()) else {
            bail!("a quantized type must store a float in an integer of at most 32 bits")
        };
        Ok(Self { is_signed, width, expressed })
    }

    /// Reads the range of the stored values, and gives the text up to the expressed type.
    fn spell_with_range(&self, decoder: &mut Decoder<'_, '_>) -> Read<String> {
        let Self { is_signed, width, expressed } = *self;
        let least = decoder.signed()?;
        let most = decoder.signed()?;
        let full_range = if is_signed { (-1 << (width - 1), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) };
        let range = if (least, most) == full_range { String::new() } else { format!("<{least}:{most}>") };
        Ok(format!("!quant.uniform<{}{width}{range}:{expressed}", if is_signed { 'i' } else { 'u' }))
    }
}

fn scale(decoder: &mut Decoder<'_, '_>) -> Read {
    decoder.float(FloatFormat::F64).map(Attr::float)
}

fn spell_scale(scale: Attr, zero_point: i64) -> String {
    let mut text = scale.to_string().trim_end_matches(" : f64").to_owned();
    if zero_point != 0 {
        _ = write!(text, ":{zero_point}");
    }
    text
}

fn quantized(decoder: &mut Decoder<'_, '_>) -> Read<String> {
    let storage = Storage::read(decoder)?;
    let scale = spell_scale(scale(decoder)?, decoder.signed()?);
    Ok(format!("{}, {scale}>", storage.spell_with_range(decoder)?))
}

fn quantized_per_axis(decoder: &mut Decoder<'_, '_>) -> Read<String> {
    let storage = Storage::read(decoder)?;
    let axis = decoder.unsigned()?;
    let start = storage.spell_with_range(decoder)?;
    let scales = decoder.list(scale)?;
    let zero_points = decoder.list(Decoder::signed)?;
    ensure!(scales.len() == zero_points.len(), "a quantized type needs a zero point for each scale");
    let scales: Vec<String> =
        scales.into_iter().zip(zero_points).map(|(scale, zero)| spell_scale(scale, zero)).collect();
    Ok(format!("{start}:{axis}, {{{}}}>", scales.join(",")))
}
