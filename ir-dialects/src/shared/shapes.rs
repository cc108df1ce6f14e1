//! Comparing shapes, and checks that ops on memrefs and on tensors share.

use ir_core::constraints::TypeConstraint;
use ir_core::{DYNAMIC, Ir, Op, Type, Value, Verdict, counted, ensure};
use smallvec::SmallVec;

use super::mixed::{Ints, Mixed, count_dynamic};

/// One flag per dimension.
pub(crate) type Mask = SmallVec<[bool; 8]>;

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

/// What two compatible shapes tell together.
pub(crate) fn join_shapes(left: &[i64], right: &[i64]) -> Option<Ints> {
    // `DYNAMIC` is the least number.
    ir_core::compatible_shapes(left, right).then(|| left.iter().zip(right).map(|(&a, &b)| a.max(b)).collect())
}

/// The items that `dropped` does not flag.
pub(crate) fn without<'a, T: Copy>(items: &'a [T], dropped: &'a [bool]) -> impl Iterator<Item = T> + 'a {
    items.iter().zip(dropped).filter(|entry| !entry.1).map(|entry| *entry.0)
}

/// `items[positions[0]], items[positions[1]], ...`
pub(crate) fn permuted<T: Copy>(items: &[T], positions: &[i64]) -> SmallVec<[T; 6]> {
    positions.iter().map(|&position| items[position as usize]).collect()
}

/// Flags `positions` among `rank` dimensions, unless one is out of range or repeated.
pub(crate) fn position_mask(positions: &[i64], rank: usize) -> Option<Mask> {
    let mut mask = Mask::from_elem(false, rank);
    let mut claim = |position| Some(!std::mem::replace(mask.get_mut(usize::try_from(position).ok()?)?, true));
    positions.iter().all(|&position| claim(position) == Some(true)).then_some(mask)
}

/// Whether each of `0..len` occurs once.
pub(crate) fn is_permutation(positions: &[i64]) -> bool {
    position_mask(positions, positions.len()).is_some()
}

/// The permutation that undoes `positions`.
pub(crate) fn inverted(positions: &[i64]) -> Ints {
    let mut inverse = Ints::from_elem(0, positions.len());
    (0..).zip(positions).for_each(|(index, &position)| inverse[position as usize] = index);
    inverse
}

/// Whether the positions are `0, 1, 2, ...`.
pub(crate) fn is_identity(positions: &[i64]) -> bool {
    positions.iter().copied().eq(0..positions.len() as i64)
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

/// Whether a `dim` op is sure to name a dimension that exists.
pub(crate) fn is_dim_in_range(ir: &Ir, dim: Op) -> bool {
    let rank = shape_of(ir, dim.operand(ir, 0)).len() as i64;
    dim.operand(ir, 1).constant_int(ir).is_some_and(|index| (0..rank).contains(&index))
}

/// Checks that there is one index per dimension of `container`.
pub(crate) fn verify_indices(ir: &Ir, container: Value, indices: &[Value]) -> Verdict {
    let (ty, found) = (container.ty(ir), indices.len());
    let rank = extents(ty).len();
    ensure!(rank == found, "needs one index per dimension of `{ty}`, which makes {rank}, but has {found}");
    Ok(())
}

/// Checks that there is one size per dynamic extent of `ty`.
pub(crate) fn verify_dynamic_sizes(ty: Type, sizes: &[Value]) -> Verdict {
    let (wanted, found) = (count_dynamic(extents(ty)), sizes.len());
    ensure!(wanted == found, "needs {} for `{ty}`, but has {found}", counted(wanted, "dynamic size"));
    Ok(())
}

/// Checks that two types have one element type.
pub(crate) fn verify_same_element(left: Type, right: Type) -> Verdict {
    ensure!(left.element_or_self() == right.element_or_self(), "needs one element type in `{left}` and `{right}`");
    Ok(())
}

/// Checks that a 1-D `shape` operand has as many entries as `result` has dimensions.
pub(crate) fn verify_shape_operand(shape: Type, result: Type) -> Verdict {
    let Some(rank) = result.rank() else { return Ok(()) };
    ensure!(extents(shape) == [rank as i64], "needs a shape of length {rank} for `{result}`, but has `{shape}`");
    Ok(())
}

/// `[2, ?, 4]`, for messages.
pub(crate) fn spell(numbers: &[i64]) -> String {
    let each: Vec<_> = numbers.iter().map(|&n| if n == DYNAMIC { "?".into() } else { n.to_string() }).collect();
    format!("[{}]", each.join(", "))
}
