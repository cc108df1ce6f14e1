//! Simplifications that make no op.

use ir_core::{Attr, Folded, Folder, Item, Rounding, Type};

use super::ops::ConstantLike;

/// `constant_like(%x) {value = 2.0}` is `dense<2.0>`, if the shape is static.
pub(super) fn constant_like(ir: &mut Folder<'_>, op: ConstantLike) -> Option<Folded> {
    let ty = op.result(ir).ty(ir);
    let value = op.value(ir);
    if !ty.has_static_shape() || value.ty() != ty.element() {
        return None;
    }
    Attr::dense(ty, &[as_element(value)?]).map(Folded::from)
}

/// A number as dense elements hold it.
pub(crate) fn as_element(value: Attr) -> Option<Attr> {
    let element = match Item::Attr(value).as_parametric() {
        Some((def, [real, imaginary, ..])) if def.name() == "complex.number" => {
            let part = value.ty()?.complex_part()?.float_format()?;
            let convert = |number: &Attr| Some(Attr::float(number.as_float()?.convert(part, Rounding::NearestEven).0));
            Attr::array(&[convert(real)?, convert(imaginary)?])
        }
        _ => value,
    };
    Attr::dense(Type::tensor(&[], value.ty()?), &[element]).map(|_| element)
}
