//! The groups of dimensions that `expand_shape` splits and `collapse_shape` merges.

use std::ops::Range;

use ir_core::constraints::{ARRAY_ATTR, AttrConstraint, I64_LIST};
use ir_core::{Attr, DYNAMIC, Type, Verdict, ensure};
use smallvec::SmallVec;

use super::lists::{Ints, items, number_list};
use super::shapes::extents;
use super::verify::{spell, verify_same_element};

pub(crate) const REASSOCIATION: AttrConstraint = ARRAY_ATTR
    .such_that("an array of arrays of `i64` integers", &|attr| {
        attr.as_array().is_some_and(|groups| groups.iter().all(|&group| I64_LIST.accepts(group)))
    });

/// For each dimension of the collapsed side, its dimensions on the expanded side.
pub type Groups = SmallVec<[Range<usize>; 4]>;

/// Groups of these sizes.
pub(crate) fn groups_of_sizes(sizes: impl IntoIterator<Item = usize>) -> Groups {
    let mut end = 0;
    let next = |size| {
        end += size;
        end - size..end
    };
    sizes.into_iter().map(next).collect()
}

/// The groups in a verified `reassociation`.
pub fn groups_of(reassociation: Attr) -> Groups {
    groups_of_sizes(items(reassociation).iter().map(|&group| items(group).len()))
}

/// The `reassociation` property for `groups`.
pub fn groups_attr(groups: &[Range<usize>]) -> Attr {
    let group = |dims: &Range<usize>| number_list(&dims.clone().map(|dim| dim as i64).collect::<Ints>());
    Attr::array(&groups.iter().map(group).collect::<Vec<_>>())
}

/// The extent that several merge into: dynamic if any is, or if the product does not fit.
pub(crate) fn merged_extent(extents: &[i64]) -> i64 {
    let product = || extents.iter().try_fold(1i64, |product, &extent| product.checked_mul(extent));
    if extents.contains(&DYNAMIC) { DYNAMIC } else { product().unwrap_or(DYNAMIC) }
}

/// The shape that `expanded` collapses to.
pub(crate) fn collapsed_shape(expanded: &[i64], groups: &[Range<usize>]) -> Ints {
    groups.iter().map(|group| merged_extent(&expanded[group.clone()])).collect()
}

/// Checks that `reassociation` relates the shapes of two types.
pub(crate) fn verify_reassociation(reassociation: Attr, collapsed: Type, expanded: Type) -> Verdict {
    ensure!(collapsed.rank().is_some() && expanded.rank().is_some(), "needs ranked types");
    verify_same_element(collapsed, expanded)?;
    let rank = extents(collapsed).len();
    let found = items(reassociation).len();
    ensure!(found == rank, "needs one group per dimension of `{collapsed}`, which makes {rank}, but has {found}");
    let groups = groups_of(reassociation);
    ensure!(!groups.iter().any(Range::is_empty), "has an empty group of dimensions");
    let listed = items(reassociation).iter().flat_map(|&group| items(group)).map(|dim| dim.as_i64());
    ensure!(
        rank == 0 || listed.eq((0..extents(expanded).len() as i64).map(Some)),
        "needs its groups to list each dimension of `{expanded}` once, in order"
    );
    let merged = collapsed_shape(extents(expanded), &groups);
    ensure!(
        *merged == *extents(collapsed),
        "has groups that merge `{expanded}` into the shape {}, which is not that of `{collapsed}`",
        spell(&merged)
    );
    Ok(())
}
