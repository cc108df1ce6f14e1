//! Computing on constants, whether scalars, splats or dense elements. Scalars take a path that does
//! not allocate, and a splat is never expanded.

use ir_core::{ApFloat, ApInt, Attr, AttrKind, Dense, Folded, Folder, Op, Type};
use smallvec::SmallVec;

use crate::ub::attrs::is_poison;

/// What the elements of a constant can be read as and made from.
pub(crate) trait Number: Clone {
    fn of_scalar(attr: Attr) -> Option<Self>;
    /// `None` if `ty` holds another kind of number.
    fn from_bits(ty: Type, bits: ApInt) -> Option<Self>;
    fn into_bits(self) -> ApInt;
    fn into_scalar(self, ty: Type) -> Attr;
}

impl Number for ApInt {
    #[inline]
    fn of_scalar(attr: Attr) -> Option<Self> {
        attr.as_int().cloned()
    }

    fn from_bits(ty: Type, bits: ApInt) -> Option<Self> {
        ty.is_integer_or_index().then_some(bits)
    }

    fn into_bits(self) -> ApInt {
        self
    }

    #[inline]
    fn into_scalar(self, ty: Type) -> Attr {
        Attr::integer(ty, self)
    }
}

impl Number for ApFloat {
    #[inline]
    fn of_scalar(attr: Attr) -> Option<Self> {
        attr.as_float()
    }

    fn from_bits(ty: Type, bits: ApInt) -> Option<Self> {
        Some(ApFloat::from_int_bits(ty.float_format()?, &bits))
    }

    fn into_bits(self) -> ApInt {
        self.to_int_bits()
    }

    #[inline]
    fn into_scalar(self, _: Type) -> Attr {
        Attr::float(self)
    }
}

/// The value of a scalar, or of each element of a splat.
#[inline]
pub(crate) fn uniform<N: Number>(attr: Attr) -> Option<N> {
    match attr.kind() {
        AttrKind::Dense(dense) if dense.is_splat() => stored(*dense).next()?,
        _ => N::of_scalar(attr),
    }
}

/// [`uniform`], for integers.
#[inline]
pub(crate) fn uniform_int(attr: Attr) -> Option<ApInt> {
    uniform(attr)
}

fn stored<N: Number>(dense: Dense<'static>) -> impl Iterator<Item = Option<N>> {
    let element = dense.ty().element_or_self();
    dense.numbers().map(move |bits| N::from_bits(element, bits))
}

/// The constant of type `ty` whose elements are all `value`. `None` unless its shape is static.
#[inline]
pub(crate) fn filled(ty: Type, value: impl Number) -> Option<Attr> {
    if ty.is_shaped() { pack(ty, &mut [Some(value.into_bits())].into_iter()) } else { Some(value.into_scalar(ty)) }
}

fn pack(ty: Type, numbers: &mut dyn Iterator<Item = Option<ApInt>>) -> Option<Attr> {
    let mut bytes = Vec::new();
    for bits in numbers {
        Dense::push_number(&mut bytes, &bits?);
    }
    // A memref constant is an address, not the elements behind it.
    Attr::dense_from_bytes(ty, &bytes).filter(|_| !ty.is_memref())
}

/// The constant of type `ty` that `compute` makes of each element. Poison stays poison.
#[inline]
pub(crate) fn map<N: Number, R: Number>(input: Attr, ty: Type, compute: impl Fn(N) -> Option<R>) -> Option<Attr> {
    if let Some(scalar) = N::of_scalar(input) {
        return filled(ty, compute(scalar)?);
    }
    if is_poison(input) {
        return Some(input);
    }
    pack(ty, &mut stored(input.as_dense()?).map(|number| Some(compute(number?)?.into_bits())))
}

/// The same for each pair of elements of two constants of one type.
#[inline]
pub(crate) fn zip<N: Number, R: Number>(
    lhs: Attr,
    rhs: Attr,
    ty: Type,
    compute: impl Fn(&N, &N) -> Option<R>,
) -> Option<Attr> {
    if let (Some(lhs), Some(rhs)) = (N::of_scalar(lhs), N::of_scalar(rhs)) {
        return filled(ty, compute(&lhs, &rhs)?);
    }
    zip_elements(lhs, rhs, ty, &|lhs, rhs| Some(compute(lhs, rhs)?.into_bits()))
}

fn zip_elements<N: Number>(lhs: Attr, rhs: Attr, ty: Type, compute: &dyn Fn(&N, &N) -> Option<ApInt>) -> Option<Attr> {
    let lhs = lhs.as_dense()?;
    let rhs = rhs.as_dense()?;
    if lhs.ty() != rhs.ty() {
        return None;
    }
    let count = if lhs.is_splat() { rhs.stored_len() } else { lhs.stored_len() };
    let repeated = |dense| std::iter::repeat_with(move || stored::<N>(dense)).take(count).flatten().take(count);
    pack(ty, &mut repeated(lhs).zip(repeated(rhs)).map(|(lhs, rhs)| compute(&lhs?, &rhs?)))
}

/// Folds an elementwise op whose one operand is constant.
#[inline]
pub(crate) fn fold_unary<N: Number, R: Number>(
    ir: &Folder<'_>,
    op: Op,
    compute: impl Fn(N) -> Option<R>,
) -> Option<Folded> {
    map(ir.constant(0)?, op.result_type(ir, 0), compute).map(Folded::from)
}

/// The constant of type `ty` that `compute` makes of two constant operands, or poison if one is poison.
#[inline]
pub(crate) fn combine_operands<N: Number, R: Number>(
    ir: &Folder<'_>,
    ty: Type,
    compute: impl Fn(&N, &N) -> Option<R>,
) -> Option<Attr> {
    let lhs = ir.constant(0);
    let rhs = ir.constant(1);
    lhs.into_iter().chain(rhs).find(|&attr| is_poison(attr)).or_else(|| zip(lhs?, rhs?, ty, compute))
}

/// Folds an elementwise op with [`combine_operands`].
#[inline]
pub(crate) fn fold_binary<N: Number, R: Number>(
    ir: &Folder<'_>,
    op: Op,
    compute: impl Fn(&N, &N) -> Option<R>,
) -> Option<Folded> {
    combine_operands(ir, op.result_type(ir, 0), compute).map(Folded::from)
}

/// The bytes of the element with a row-major `number`.
pub(crate) fn element_bytes(dense: Dense<'_>, number: usize) -> Option<SmallVec<[u8; 16]>> {
    let size = Dense::element_size(dense.ty().element()?)?;
    let start = if dense.is_splat() { 0 } else { number.checked_mul(size)? };
    dense.bytes().get(start..start + size).map(SmallVec::from_slice)
}

/// The least and the greatest integer of this width.
pub(crate) fn integer_range(width: u32, is_signed: bool) -> (ApInt, ApInt) {
    match is_signed {
        true => (ApInt::signed_min(width), ApInt::signed_max(width)),
        false => (ApInt::zero(width), ApInt::all_ones(width)),
    }
}
