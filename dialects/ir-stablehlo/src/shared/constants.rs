//! What a constant can hold, and reading small ones of integers.

use ir_core::{Attr, Ir, Type, Value};

use super::constraints::STATIC;
use super::dims::Numbers;
use super::tensor::is_unsigned;
use crate::stablehlo::ops::BroadcastInDim;

/// The most numbers that a splat is spelled out to, which is far more than any shape needs.
const LONGEST_SPLAT: u64 = 1 << 12;

/// Whether the `constant` of `stablehlo` or `chlo` can give `value` as a `ty`.
pub(crate) fn can_be_constant(value: Attr, ty: Type) -> bool {
    value.is_elements() && value.ty() == Some(ty) && STATIC.accepts(ty)
}

/// The elements of a dense attribute of integers. An unsigned one that is too large becomes `i64::MAX`.
pub(crate) fn integers(attr: Attr) -> Option<Numbers> {
    let dense = attr.as_dense()?;
    let element = dense.ty().element()?;
    if !element.is_integer_or_index() {
        return None;
    }
    let read = |bits: ir_core::ApInt| match is_unsigned(element) || element == Type::I1 {
        true => Some(bits.to_u64()?.try_into().unwrap_or(i64::MAX)),
        false => bits.to_i64(),
    };
    let stored: Numbers = dense.numbers().map(read).collect::<Option<_>>()?;
    match stored[..] {
        [only] => (dense.len() <= LONGEST_SPLAT).then(|| Numbers::from_elem(only, dense.len() as usize)),
        _ => Some(stored),
    }
}

/// The elements of a value that is a constant of integers.
pub(crate) fn constant_integers(ir: &Ir, value: Value) -> Option<Numbers> {
    integers(value.constant(ir)?)
}

/// The one element of a value that is such a constant.
pub(crate) fn constant_integer(ir: &Ir, value: Value) -> Option<i64> {
    match constant_integers(ir, value)?[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// What each element of a value is, if it is a constant with only one, or a broadcast of such.
pub(crate) fn constant_splat(ir: &Ir, value: Value) -> Option<Attr> {
    let source = value.producer::<BroadcastInDim>(ir).map_or(value, |broadcast| broadcast.operand(ir));
    let dense = source.constant(ir)?.as_dense()?;
    (dense.is_splat() && dense.ty().element() == value.ty(ir).element()).then(|| dense.element(0))
}

pub(crate) fn i64_attr(value: i64) -> Attr {
    Attr::int(Type::I64, value)
}
