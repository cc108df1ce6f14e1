//! Lists of positions that pick or reorder dimensions.

use smallvec::SmallVec;

use super::lists::Ints;

/// One flag per dimension.
pub(crate) type Mask = SmallVec<[bool; 8]>;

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
    for (index, &position) in (0..).zip(positions) {
        inverse[position as usize] = index;
    }
    inverse
}

/// Whether the positions are `0, 1, 2, ...`.
pub(crate) fn is_identity(positions: &[i64]) -> bool {
    positions.iter().copied().eq(0..positions.len() as i64)
}
