//! The encodings of `stablehlo`.

use ir_bytecode::Decoder;
use ir_core::{Attr, EnumDef, FloatFormat, Parameter, ParametricDef, Type};

use super::{Read, case, checked, flag, number, numbers};
use crate::stablehlo::attrs::*;
use crate::stablehlo::dimension_numbers::{CONV, DOT, GATHER, SCATTER};

type ReadField = fn(&mut Decoder<'_, '_>) -> Read;

static ENUM_CODES: &[(u64, &EnumDef)] = &[
    (2, &COMPARISON_DIRECTION),
    (3, &COMPARISON_TYPE),
    (6, &FFT_TYPE),
    (8, &PRECISION),
    (9, &RNG_ALGORITHM),
    (10, &RNG_DISTRIBUTION),
    (12, &TRANSPOSE),
    (16, &ACCURACY_MODE),
];

/// Each has its code, and a field for each parameter.
static RECORDS: &[(u64, &ParametricDef, &[ReadField])] = &[
    (1, &CHANNEL_HANDLE, &[number, number]),
    (4, &CONV, &[number, number, numbers, number, number, numbers, number, number, numbers]),
    (5, &DOT, &[numbers, numbers, numbers, numbers]),
    (7, &GATHER, &[numbers, numbers, numbers, numbers, numbers, number]),
    (11, &SCATTER, &[numbers, numbers, numbers, numbers, numbers, number]),
    (13, &BOUNDS, &[numbers]),
    (14, &OUTPUT_OPERAND_ALIAS, &[numbers, number, numbers]),
    (15, &DOT_ALGORITHM, &[ty, ty, ty, number, number, number, flag]),
    (17, &RESULT_ACCURACY, &[double, double, number, attr]),
    (18, &REPLICA_GROUP_MESH_AXES, &[attr, attrs]),
    (19, &SUB_AXIS_INFO, &[number, number]),
    (20, &AXIS_REF, &[string, sub_axis]),
    (21, &MESH_AXIS, &[string, number]),
    (22, &MESH, &[attr, attr_if_flagged]),
];

pub(super) fn read_attr(decoder: &mut Decoder<'_, '_>, code: u64) -> Read<Option<Attr>> {
    if let Some(&(_, def)) = ENUM_CODES.iter().find(|row| row.0 == code) {
        return case(decoder, def).map(Some);
    }
    let Some(&(_, def, fields)) = RECORDS.iter().find(|row| row.0 == code) else { return Ok(None) };
    let values: Vec<Attr> = fields.iter().map(|read| read(decoder)).collect::<Read<_>>()?;
    checked(def, &values).map(Some)
}

pub(super) fn read_type(decoder: &mut Decoder<'_, '_>, code: u64) -> Read<Option<Type>> {
    Ok(match code {
        0 => Some(TOKEN_TYPE.ty(&[])),
        1 => {
            let values = [Attr::array(&decoder.list(ty)?)];
            FUTURE_TYPE.check_parameters(&values)?;
            Some(FUTURE_TYPE.ty(&values))
        }
        _ => None,
    })
}

fn ty(decoder: &mut Decoder<'_, '_>) -> Read {
    decoder.ty().map(Attr::from)
}

fn double(decoder: &mut Decoder<'_, '_>) -> Read {
    decoder.float(FloatFormat::F64).map(Attr::float)
}

fn string(decoder: &mut Decoder<'_, '_>) -> Read {
    decoder.string()
}

fn attr(decoder: &mut Decoder<'_, '_>) -> Read {
    decoder.attr()
}

fn attrs(decoder: &mut Decoder<'_, '_>) -> Read {
    Ok(Attr::array(&decoder.list(Decoder::attr)?))
}

fn attr_if_flagged(decoder: &mut Decoder<'_, '_>) -> Read {
    if decoder.bool()? { decoder.attr() } else { Ok(Parameter::absent()) }
}

fn sub_axis(decoder: &mut Decoder<'_, '_>) -> Read {
    let found = attr_if_flagged(decoder)?;
    ir_core::ensure!(found == Parameter::absent() || SUB_AXIS_INFO.describes(found), "this must be a sub-axis");
    Ok(found)
}
