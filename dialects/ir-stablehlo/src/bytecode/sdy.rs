//! The encodings of `sdy`. Its definitions do not declare their parameters, so the kind of each is checked here.

use ir_bytecode::Decoder;
use ir_core::{Attr, Diagnostic, ParametricDef, ensure};

use super::{Read, checked, flag, number, numbers};
use crate::sdy::attrs::*;
use crate::sdy::rule_attrs::{DIM_MAPPING, RULE, TENSOR_MAPPING};
use crate::shared::constants::i64_attr;

pub(super) fn read_attr(decoder: &mut Decoder<'_, '_>, code: u64) -> Read<Option<Attr>> {
    let (def, values): (&'static ParametricDef, Vec<Attr>) = match code {
        0 => (&MANUAL_AXES, decoder.list(axis_name)?),
        1 => (&MESH_AXIS, vec![decoder.string()?, number(decoder)?]),
        2 => (&MESH, vec![array_of(decoder, &MESH_AXIS)?, numbers(decoder)?]),
        3 => (&SUB_AXIS_INFO, vec![number(decoder)?, number(decoder)?]),
        4 => (&AXIS_REF, axis_ref(decoder)?),
        5 => (&DIMENSION_SHARDING, dimension(decoder)?),
        6 => (&SHARDING, sharding(decoder, false)?),
        7 | 16 => (&SHARDING_PER_VALUE, list_of(decoder, &SHARDING)?),
        8 => (&DIM_MAPPING, vec![dimension_factors(decoder)?]),
        9 => (&TENSOR_MAPPING, decoder.list(|decoder| Ok(parameters_of(decoder.attr()?, &DIM_MAPPING)?[0]))?),
        10 => (&RULE, rule(decoder)?),
        11 => (&AXIS_REF_LIST, list_of(decoder, &AXIS_REF)?),
        12 => (&AXIS_REF_LISTS, list_of(decoder, &AXIS_REF_LIST)?),
        13 => {
            let axes = checked(&AXIS_REF_LIST, &list_of(decoder, &AXIS_REF)?)?;
            (&ALL_TO_ALL_PARAM, vec![axes, number(decoder)?, number(decoder)?])
        }
        14 => (&ALL_TO_ALL_PARAMS, list_of(decoder, &ALL_TO_ALL_PARAM)?),
        15 => (&SHARDING, sharding(decoder, true)?),
        _ => return Ok(None),
    };
    checked(def, &values).map(Some)
}

fn parameters_of(attr: Attr, def: &ParametricDef) -> Read<&'static [Attr]> {
    def.parameters_of(attr).ok_or_else(|| Diagnostic::error(format!("a part of this must be a `#{}`", def.name())))
}

fn list_of(decoder: &mut Decoder<'_, '_>, def: &ParametricDef) -> Read<Vec<Attr>> {
    decoder.list(|decoder| {
        let item = decoder.attr()?;
        parameters_of(item, def)?;
        Ok(item)
    })
}

fn array_of(decoder: &mut Decoder<'_, '_>, def: &ParametricDef) -> Read {
    Ok(Attr::array(&list_of(decoder, def)?))
}

fn axis_name(decoder: &mut Decoder<'_, '_>) -> Read {
    let name = decoder.attr()?;
    ensure!(name.as_bytes().is_some(), "the name of an axis must be a string");
    Ok(name)
}

fn axis_ref(decoder: &mut Decoder<'_, '_>) -> Read<Vec<Attr>> {
    let mut values = vec![decoder.string()?];
    if let Some(sub_axis) = decoder.optional_attr()? {
        values.extend(parameters_of(sub_axis, &SUB_AXIS_INFO)?);
    }
    Ok(values)
}

fn dimension(decoder: &mut Decoder<'_, '_>) -> Read<Vec<Attr>> {
    let axes = array_of(decoder, &AXIS_REF)?;
    let is_closed = decoder.bool()?;
    let mut values = vec![axes, Attr::bool(!is_closed)];
    // The lowest bit tells whether there is a priority.
    let priority = decoder.unsigned()?;
    if priority & 1 == 1 {
        values.push(i64_attr((priority >> 1).cast_signed()));
    }
    Ok(values)
}

fn sharding(decoder: &mut Decoder<'_, '_>, has_unreduced: bool) -> Read<Vec<Attr>> {
    let mesh = decoder.attr()?;
    ensure!(MESH.describes(mesh) || mesh.as_flat_symbol_ref().is_some(), "a sharding needs a mesh or its name");
    let dimensions = array_of(decoder, &DIMENSION_SHARDING)?;
    let replicated = array_of(decoder, &AXIS_REF)?;
    let unreduced = if has_unreduced { array_of(decoder, &AXIS_REF)? } else { Attr::array(&[]) };
    Ok(vec![mesh, dimensions, replicated, unreduced])
}

fn factors(decoder: &mut Decoder<'_, '_>) -> Read {
    let factors = decoder.list(Decoder::signed)?;
    ensure!(factors.iter().all(|&factor| factor >= 0), "the number of a factor cannot be negative");
    Ok(Attr::i64_array(&factors))
}

fn dimension_factors(decoder: &mut Decoder<'_, '_>) -> Read {
    let found = factors(decoder)?;
    ensure!(found != Attr::i64_array(&[]), "a dimension needs at least one factor");
    Ok(found)
}

fn rule(decoder: &mut Decoder<'_, '_>) -> Read<Vec<Attr>> {
    let sizes = numbers(decoder)?;
    let mut values = vec![array_of(decoder, &TENSOR_MAPPING)?, array_of(decoder, &TENSOR_MAPPING)?, sizes];
    for _ in crate::sdy::rule_attrs::FACTOR_LISTS {
        values.push(factors(decoder)?);
    }
    values.push(flag(decoder)?);
    Ok(values)
}
