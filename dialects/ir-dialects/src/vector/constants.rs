//! Rearranging the elements of constants.

use ir_core::{Attr, Dense, Ir, Type, Value};

use super::dims::{box_elements, fixed_len};
use crate::shared::constants::element_bytes;
use crate::shared::shapes::extents;
use crate::ub::attrs::is_poison;

/// An insertion copies a constant that has other users only up to this many elements.
const MOST_COPIED: usize = 256;
/// The same for its only user. Constants are never freed, so each link of a chain would keep a copy.
const MOST_REPLACED: usize = 2048;

/// The vector of type `ty` that holds the given elements, each named by its constant and its number.
pub(super) fn collect(ty: Type, elements: impl Iterator<Item = Option<(Dense<'static>, usize)>>) -> Option<Attr> {
    let mut bytes = Vec::new();
    for element in elements {
        let (dense, number) = element?;
        bytes.extend_from_slice(&element_bytes(dense, number)?);
    }
    Attr::dense_from_bytes(ty, &bytes)
}

/// The constant of type `ty` that repeats a scalar or a splat, or is poison like `constant`.
pub(super) fn respread(constant: Attr, ty: Type) -> Option<Attr> {
    if is_poison(constant) { Some(constant) } else { constant.splat_or_self()?.spread_over(ty) }
}

/// The box of type `part` at `offsets` in a dense constant. `part` may be a scalar.
pub(super) fn slice(whole: Dense<'static>, part: Type, offsets: &[i64]) -> Option<Attr> {
    let mut numbers = box_elements(extents(whole.ty()), part, offsets)?;
    if part.is_vector() {
        collect(part, numbers.map(|number| Some((whole, number?))))
    } else {
        Some(whole.element(numbers.next()??))
    }
}

/// The constant `whole` of `dest`, with the box at `offsets` replaced by the constant `part`.
pub(super) fn overwrite(ir: &Ir, dest: Value, whole: Attr, part: Attr, offsets: &[i64]) -> Option<Attr> {
    let whole = whole.as_dense()?;
    let ty = dest.ty(ir);
    let part_type = part.ty()?;
    let count = fixed_len(ty)?;
    if count > if dest.has_one_use(ir) { MOST_REPLACED } else { MOST_COPIED } {
        return None;
    }
    let part = part.as_dense().or_else(|| Attr::dense(Type::vector(&[1], ty.element()?), &[part])?.as_dense())?;
    let mut bytes = whole.bytes().repeat(count / whole.stored_len());
    for (number, target) in box_elements(extents(ty), part_type, offsets)?.enumerate() {
        let element = element_bytes(part, number)?;
        bytes.get_mut(target? * element.len()..)?.get_mut(..element.len())?.copy_from_slice(&element);
    }
    Attr::dense_from_bytes(ty, &bytes)
}
