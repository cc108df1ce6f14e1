//! Reading the dialects' own encodings in bytecode. They are written as text, which every release reads.

mod sdy;
mod stablehlo;
mod vhlo;

use ir_bytecode::{Decoder, Encoding};
use ir_core::{Attr, Diagnostic, EnumDef, ParametricDef, ensure};

use crate::chlo::attrs::{COMPARISON_DIRECTION, COMPARISON_TYPE};
use crate::shared::constants::i64_attr;

/// How the three dialects are stored in bytecode, and `vhlo`, the dialect of portable artifacts.
pub static ENCODINGS: &[&Encoding] = &[
    &Encoding::new("stablehlo").with_attr_reader(stablehlo::read_attr).with_type_reader(stablehlo::read_type),
    &Encoding::new("chlo").with_attr_reader(read_chlo_attr),
    &Encoding::new("sdy").with_attr_reader(sdy::read_attr),
    &vhlo::ENCODING,
];

type Read<T = Attr> = Result<T, Diagnostic>;

fn read_chlo_attr(decoder: &mut Decoder<'_, '_>, code: u64) -> Read<Option<Attr>> {
    match code {
        0 => case(decoder, &COMPARISON_DIRECTION).map(Some),
        1 => case(decoder, &COMPARISON_TYPE).map(Some),
        _ => Ok(None),
    }
}

fn case(decoder: &mut Decoder<'_, '_>, def: &'static EnumDef) -> Read {
    let value = decoder.unsigned()?;
    ensure!(def.is_valid(value), "`{}` has no case with the number {value}", def.name());
    Ok(Attr::enumeration(def, value))
}

fn number(decoder: &mut Decoder<'_, '_>) -> Read {
    decoder.signed().map(i64_attr)
}

fn numbers(decoder: &mut Decoder<'_, '_>) -> Read {
    Ok(Attr::i64_array(&decoder.list(Decoder::signed)?))
}

fn flag(decoder: &mut Decoder<'_, '_>) -> Read {
    decoder.bool().map(Attr::bool)
}

fn checked(def: &'static ParametricDef, values: &[Attr]) -> Read {
    def.check_parameters(values)
        .map_err(|error| error.with_prefix(&format!("this `#{}` is not valid: ", def.name())))?;
    Ok(def.attr(values))
}
