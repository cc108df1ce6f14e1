//! Conversions of scalars. A scalar is signless, so each comes with the element type that it stands for.

use ir_core::{ApInt, Attr, Type};

use super::Node;
use crate::emit::Term;
use crate::shared::dims::number;
use crate::shared::tensor::{bit_width, is_unsigned};

pub(super) fn signless(element: Type) -> Type {
    if is_unsigned(element) { Type::integer(width_of(element)) } else { element }
}

pub(super) fn is_signed(element: Type) -> bool {
    !is_unsigned(element) && element != Type::I1
}

pub(super) fn width_of(element: Type) -> u32 {
    bit_width(element).unwrap_or(64)
}

/// The type in which arithmetic on `element` is done. A narrow float is rounded after each op.
pub(super) fn working_type(element: Type) -> Type {
    if element.is_float() && width_of(element) < 32 { Type::F32 } else { element }
}

/// A float, or a complex number, in the format of `to`.
pub(super) fn resize_float(value: Term<'_>, to: Type) -> Term<'_> {
    match (to.complex_part(), width_of(value.ty), width_of(to)) {
        _ if value.ty == to => value,
        (Some(part), ..) => resize_float(value.real(), part).with_imaginary(resize_float(value.imaginary(), part)),
        (_, from, wanted) if from < 32 && wanted < 32 => resize_float(resize_float(value, Type::F32), to),
        (_, from, wanted) => value.cast(if from < wanted { "arith.extf" } else { "arith.truncf" }, to),
    }
}

pub(super) fn widen(value: Term<'_>) -> Term<'_> {
    resize_float(value, working_type(value.ty))
}

pub(super) fn resize_integer(value: Term<'_>, is_signed: bool, to: Type) -> Term<'_> {
    match (width_of(value.ty), width_of(to)) {
        (from, wanted) if from == wanted => value,
        (from, wanted) if from > wanted => value.cast("arith.trunci", to),
        _ => value.cast(if is_signed { "arith.extsi" } else { "arith.extui" }, to),
    }
}

/// What `stablehlo.convert` makes of `value`.
pub(super) fn convert(value: Term<'_>, from: Type, to: Type) -> Term<'_> {
    if let Some(part) = to.complex_part() {
        let imaginary =
            if value.is_complex() { resize_float(value.imaginary(), part) } else { value.builder.number(part, 0.0) };
        return convert(value.real(), from.complex_part().unwrap_or(from), part).with_imaginary(imaginary);
    }
    match (from.is_integer(), to.is_integer()) {
        _ if from == to => value,
        _ if value.is_complex() && to == Type::I1 => value.real().ne(0.0) | value.imaginary().ne(0.0),
        _ if to == Type::I1 => widen(value).ne(0.0),
        (true, true) => resize_integer(value, is_signed(from), signless(to)),
        (true, false) => resize_float(
            value.cast(if is_signed(from) { "arith.sitofp" } else { "arith.uitofp" }, working_type(to)),
            to,
        ),
        (false, true) => saturate(widen(value.real()), to),
        (false, false) => resize_float(value.real(), to),
    }
}

/// A float as the integer nearest to it toward zero. NaN gives 0.
fn saturate(value: Term<'_>, to: Type) -> Term<'_> {
    let width = width_of(to);
    let ty = signless(to);
    let (name, least, beyond, greatest) = match is_signed(to) {
        true => ("arith.fptosi", -(2f64.powi(width as i32 - 1)), 2f64.powi(width as i32 - 1), ApInt::signed_max(width)),
        false => ("arith.fptoui", 0.0, 2f64.powi(width as i32), ApInt::all_ones(width)),
    };
    let is_too_large = value.ge(beyond);
    let in_range = (is_too_large | value.is_nan()).select(0.0, value.max(least));
    is_too_large.select(value.builder.constant(Attr::integer(ty, greatest)), in_range.cast(name, ty))
}

/// An integer of the type `from` as an `index`. One that is far outside any tensor is brought nearer, so that adding
/// a position to it cannot overflow.
pub(super) fn to_index(value: Term<'_>, from: Type) -> Term<'_> {
    const FAR: i64 = 1 << 56;
    match (width_of(from), is_signed(from)) {
        _ if from.is_index() => value.min(FAR).max(-FAR),
        (64, true) => value.min(FAR).max(-FAR).cast("arith.index_cast", Type::INDEX),
        (64, false) => value.binary("arith.minui", FAR).cast("arith.index_cast", Type::INDEX),
        (_, true) => value.cast("arith.index_cast", Type::INDEX),
        (_, false) => value.cast("arith.index_castui", Type::INDEX),
    }
}

/// A position as an element of the type `to`.
pub(super) fn from_index(position: Term<'_>, to: Type) -> Term<'_> {
    convert(position.cast("arith.index_cast", Type::I64), Type::I64, to)
}

/// The same bits as a `to` of that width.
pub(super) fn reinterpret(value: Term<'_>, to: Type) -> Term<'_> {
    if value.ty == to { value } else { value.cast("arith.bitcast", to) }
}

pub(super) fn bits_of(value: Term<'_>) -> Term<'_> {
    let ty = Type::integer(width_of(value.ty));
    if !value.is_complex() {
        return reinterpret(value, ty);
    }
    let [low, high] = [value.real(), value.imaginary()].map(|part| resize_integer(bits_of(part), false, ty));
    low | high.binary("arith.shli", i64::from(width_of(ty) / 2))
}

fn from_bits(bits: Term<'_>, to: Type) -> Term<'_> {
    let Some(part) = to.complex_part() else { return reinterpret(bits, to) };
    let high = bits.binary("arith.shrui", i64::from(width_of(part)));
    let [real, imaginary] =
        [bits, high].map(|half| reinterpret(resize_integer(half, false, Type::integer(width_of(part))), part));
    real.with_imaginary(imaginary)
}

/// The parts of a wider element stand lowest first.
pub(super) fn bitcast<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let to = signless(node.result_element());
    let from_width = width_of(node.element(0));
    let to_width = width_of(to);
    let bits_type = Type::integer(to_width);
    let bits = match index.split_last() {
        Some((&part, whole)) if from_width > to_width => {
            let bits = bits_of(node.at(0, whole));
            let shift = (part * i64::from(to_width)).cast("arith.index_castui", bits.ty);
            resize_integer(bits.binary("arith.shrui", shift), false, bits_type)
        }
        _ if from_width < to_width => {
            (0..i64::from(to_width / from_width)).fold(node.b().number(bits_type, 0.0), |bits, part| {
                let piece = bits_of(node.at(0, &[index, &[node.b().index(part)]].concat()));
                bits | resize_integer(piece, false, bits_type).binary("arith.shli", part * i64::from(from_width))
            })
        }
        _ => bits_of(node.at(0, index)),
    };
    from_bits(bits, to)
}

/// Rounds the mantissa to even, then takes what the exponent cannot hold to infinity or zero. NaN stays.
pub(super) fn reduce_precision<'b>(node: &Node<'b>, value: Term<'b>) -> Term<'b> {
    let format = value.ty.float_format().expect("the operand is a float");
    let wide = widen(value);
    let width = i64::from(width_of(wide.ty));
    let mantissa_bits: i64 = if width == 64 { 52 } else { 23 };
    let own_mantissa_bits = i64::from(format.precision()) - 1;
    let own_exponent_bits = i64::from(format.width()) - own_mantissa_bits - 1;
    let wanted_mantissa_bits = number(node.property("mantissa_bits"));
    let wanted_exponent_bits = number(node.property("exponent_bits"));
    let mut bits = bits_of(wide);
    if wanted_mantissa_bits < own_mantissa_bits {
        let dropped = mantissa_bits - wanted_mantissa_bits;
        let is_odd = bits.binary("arith.shrui", dropped) & 1;
        bits = (bits + ((1 << (dropped - 1)) - 1) + is_odd) & (-1 << dropped);
    }
    let mut rounded = reinterpret(bits, wide.ty);
    if wanted_exponent_bits < own_exponent_bits {
        let bias = (1 << (wanted_exponent_bits - 1)) - 1;
        let size = rounded.abs();
        let size = size.lt(2f64.powi(1 - bias)).select(0.0, size.ge(2f64.powi(bias + 1)).select(f64::INFINITY, size));
        rounded = size.binary("math.copysign", wide);
    }
    wide.is_nan().select(value, resize_float(rounded, value.ty))
}
