//! Comparing shapes, and positions within them.

use ir_core::constraints::TypeConstraint;
use ir_core::{DYNAMIC, Ir, Type, Value, compatible_shapes};

use super::lists::Ints;
use super::mixed::{Mixed, count_dynamic};
use super::permutations::Mask;

pub(crate) const TENSOR_OR_MEMREF: TypeConstraint =
    TypeConstraint::new("a memref or a ranked tensor", &|ty| !ty.is_vector() && ty.shape().is_some());

/// The extents of a value's type; none unless it is ranked.
pub(crate) fn shape_of(ir: &Ir, value: Value) -> &'static [i64] {
    extents(value.ty(ir))
}

/// The extents of a type; none unless it is ranked.
pub(crate) fn extents(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

/// Whether two numbers could be equal at run time.
pub(crate) fn may_equal(left: i64, right: i64) -> bool {
    left == right || left == DYNAMIC || right == DYNAMIC
}

/// Whether each number that is static in `other` is static in `known` too.
pub(crate) fn knows_as_much(known: &[i64], other: &[i64]) -> bool {
    known.len() == other.len() && known.iter().zip(other).all(|(&known, &other)| known != DYNAMIC || other == DYNAMIC)
}

/// Whether each value of type `from` is sure to have the rank and the static extents of `to`.
pub(crate) fn claims_no_extent(from: Type, to: Type) -> bool {
    to.shape().is_none_or(|claimed| from.shape().is_some_and(|known| knows_as_much(known, claimed)))
}

/// Whether `indices` are constants that name an element of `whole`.
pub(crate) fn is_within(ir: &Ir, whole: Value, indices: &[Value]) -> bool {
    let fits = |(index, &extent): (&Value, &i64)| index.constant_int(ir).is_some_and(|at| (0..extent).contains(&at));
    indices.iter().zip(shape_of(ir, whole)).all(fits)
}

/// What two compatible shapes tell together.
pub(crate) fn join_shapes(left: &[i64], right: &[i64]) -> Option<Ints> {
    // `DYNAMIC` is the least number.
    compatible_shapes(left, right).then(|| left.iter().zip(right).map(|(&a, &b)| a.max(b)).collect())
}

/// Which extents of 1 must be dropped from `full` to leave `reduced`. Later ones go first.
pub(crate) fn rank_reduction(full: &[i64], reduced: &[i64]) -> Option<Mask> {
    match_extents(full, reduced, |full, reduced| full == reduced)
}

/// The same, where `matches` decides whether an extent of `full` is the next of `reduced`.
pub(crate) fn match_extents(full: &[i64], reduced: &[i64], matches: fn(i64, i64) -> bool) -> Option<Mask> {
    let mut rest = reduced.iter().peekable();
    let mut is_dropped = |extent| match rest.next_if(|&&next| matches(extent, next)) {
        Some(_) => Some(false),
        None => (extent == 1).then_some(true),
    };
    let mask = full.iter().map(|&extent| is_dropped(extent)).collect::<Option<Mask>>()?;
    rest.next().is_none().then_some(mask)
}

/// Extent number `dim` of `shape`, where `values` hold those that are dynamic.
pub(crate) fn extent_from(shape: &[i64], values: &[Value], dim: usize) -> Option<Mixed> {
    match *shape.get(dim)? {
        DYNAMIC => values.get(count_dynamic(&shape[..dim])).copied().map(Mixed::Dynamic),
        extent => Some(Mixed::Static(extent)),
    }
}

/// The row-major number of the first element that `position` selects. `None` unless it is in range.
pub(crate) fn element_number(position: &[i64], shape: &[i64]) -> Option<usize> {
    let entries = position.iter().chain(std::iter::repeat(&0));
    let number = shape.iter().zip(entries).try_fold(0i64, |number, (&extent, entry)| {
        if !(0..extent).contains(entry) {
            return None;
        }
        number.checked_mul(extent)?.checked_add(*entry)
    });
    number?.try_into().ok()
}

/// The position of the element with a row-major number.
pub(crate) fn element_position(number: usize, shape: &[i64]) -> Ints {
    let mut rest = number as i64;
    let mut position = Ints::from_slice(shape);
    for entry in position.iter_mut().rev() {
        (*entry, rest) = (rest % *entry, rest / *entry);
    }
    position
}
