//! The dimensions of vector types, and positions in them.

use ir_core::{Type, TypeKind};
use smallvec::SmallVec;

use crate::shared::lists::Ints;
use crate::shared::shapes::{element_number, element_position, extents};

/// The position, or the entry of a shuffle, that stands for poison.
pub(super) const POISON_INDEX: i64 = -1;

/// One dimension. A scalable one has `extent` times `vscale` lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dim {
    pub(super) extent: i64,
    pub(super) is_scalable: bool,
}

impl Dim {
    pub(super) const UNIT: Dim = Dim::fixed(1);

    pub(super) const fn fixed(extent: i64) -> Dim {
        Dim { extent, is_scalable: false }
    }
}

pub(super) type Dims = SmallVec<[Dim; 4]>;

/// The dimensions of a vector; none for a scalar.
pub(super) fn dims(ty: Type) -> Dims {
    extents(ty).iter().zip(ty.scalable_dims()).map(|(&extent, &is_scalable)| Dim { extent, is_scalable }).collect()
}

pub(super) fn rank(ty: Type) -> usize {
    extents(ty).len()
}

pub(super) fn vector_of(dims: &[Dim], element: Type) -> Type {
    let (shape, scalable): (Ints, SmallVec<[bool; 8]>) = dims.iter().map(|dim| (dim.extent, dim.is_scalable)).unzip();
    Type::new(TypeKind::Vector { shape: &shape, scalable: &scalable, element })
}

/// A vector, or the element itself if there are no dimensions.
pub(super) fn vector_or_scalar(dims: &[Dim], element: Type) -> Type {
    if dims.is_empty() { element } else { vector_of(dims, element) }
}

/// The type of what a position of `depth` entries selects in a vector.
pub(super) fn part_type(vector: Type, depth: usize) -> Option<Type> {
    Some(vector_or_scalar(dims(vector).get(depth..)?, vector.element()?))
}

/// The vector with its last extent changed.
pub(super) fn with_last_extent(vector: Type, change: fn(i64) -> Option<i64>) -> Option<Type> {
    let mut dims = dims(vector);
    let last = dims.last_mut()?;
    last.extent = change(last.extent)?;
    Some(vector_of(&dims, vector.element()?))
}

/// The number of elements of a vector that is not scalable, or 1 for a scalar.
pub(super) fn fixed_len(ty: Type) -> Option<usize> {
    if ty.is_vector() { ty.element_count().filter(|_| !ty.is_scalable())?.try_into().ok() } else { Some(1) }
}

/// The product of the extents and the power of `vscale` that it is multiplied by.
pub(super) fn volume(dims: &[Dim]) -> Option<(i64, usize)> {
    let product = dims.iter().try_fold(1i64, |product, dim| product.checked_mul(dim.extent))?;
    Some((product, dims.iter().filter(|dim| dim.is_scalable).count()))
}

/// Whether two vectors have equally many elements, whatever `vscale` is.
pub(super) fn same_volume(left: Type, right: Type) -> bool {
    volume(&dims(left)).is_some_and(|left| Some(left) == volume(&dims(right)))
}

/// Whether `vector.broadcast` can make the vector `to` from `from`.
pub(super) fn is_broadcastable(from: Type, to: Type) -> bool {
    let source = dims(from);
    let target = dims(to);
    let element = if from.is_vector() { from.element_or_self() } else { from };
    Some(element) == to.element()
        && source.len() <= target.len()
        && source.iter().rev().zip(target.iter().rev()).all(|(from, to)| from == to || *from == Dim::UNIT)
}

/// Whether permuting the dimensions of `source` leaves its elements in their order.
pub(super) fn keeps_order(source: Type, permutation: &[i64]) -> bool {
    let source = dims(source);
    permutation.iter().filter(|&&dim| source[dim as usize] != Dim::UNIT).is_sorted()
}

/// The numbers in `whole` of the elements of a box at `offsets`, in row-major order. `part` may have
/// fewer dimensions, and `offsets` may leave out trailing zeros.
pub(super) fn box_elements<'a>(
    whole: &'a [i64],
    part: Type,
    offsets: &'a [i64],
) -> Option<impl Iterator<Item = Option<usize>> + 'a> {
    Some((0..fixed_len(part)?).map(move |number| {
        let mut position = Ints::from_slice(offsets);
        position.resize(whole.len(), 0);
        let inner = element_position(number, extents(part));
        for (entry, inner) in position.iter_mut().rev().zip(inner.iter().rev()) {
            *entry += inner;
        }
        element_number(&position, whole)
    }))
}
