//! The layouts and types that views of a memref have.

use std::ops::Range;

use ir_core::{AffineMap, DYNAMIC, Ir, Type, Types};

use super::ops::{CollapseShape, ExtractMetadata, SubView};
use crate::shared::lists::Ints;
use crate::shared::mixed::{Mixed, count_dynamic, fold_mixed, learn_extents};
use crate::shared::permutations::{Mask, permuted, without};
use crate::shared::reassociation::collapsed_shape;
use crate::shared::shapes::{extents, may_equal, rank_reduction};
use crate::shared::slice::Slice;
use crate::shared::strides::{Strided, has_identity_layout, memref_like, plus, times};

impl SubView {
    /// For each dimension of its source, whether its result leaves it out. `None` if the types do not tell.
    pub fn dropped_dims(self, ir: &Ir) -> Option<Vec<bool>> {
        let slice = Slice::of(ir, *self);
        let result = self.result(ir).ty(ir);
        let by_shape = || rank_reduction(&slice.shape(), extents(result));
        Some(dropped_dims(self.source(ir).ty(ir), &slice, result).or_else(by_shape)?.to_vec())
    }
}

/// The layout of `slice` within `source`, with all its dimensions.
fn subview_layout(source: Type, slice: &Slice) -> Option<Strided> {
    let Strided { strides, offset } = Strided::of(source)?;
    let scaled = |list: &[Mixed]| -> Ints {
        list.iter().zip(&strides).map(|(entry, &stride)| times(entry.stored(), stride)).collect()
    };
    Some(Strided { strides: scaled(&slice.strides), offset: scaled(&slice.offsets).into_iter().fold(offset, plus) })
}

/// The type of `slice` within `source`, without the `dropped` dimensions.
pub fn subview_type(source: Type, slice: &Slice, dropped: &[bool]) -> Option<Type> {
    let Strided { strides, offset } = subview_layout(source, slice)?;
    let shape: Ints = without(&slice.shape(), dropped).collect();
    Some(Strided { strides: without(&strides, dropped).collect(), offset }.memref(&shape, source))
}

/// Which dimensions of `slice` the type `result` leaves out. Where more sizes are 1 than are left
/// out, the strides tell them apart.
pub(super) fn dropped_dims(source: Type, slice: &Slice, result: Type) -> Option<Mask> {
    let mut surplus = slice.sizes.len().checked_sub(extents(result).len())?;
    if surplus == 0 {
        return Some(Mask::from_elem(false, slice.sizes.len()));
    }
    let full = subview_layout(source, slice)?;
    let reduced = Strided::of(result)?;
    // Matching from the end leaves out the first of several dimensions that are alike.
    let mut rest = extents(result).iter().zip(&reduced.strides).rev().peekable();
    let mut mask = Mask::new();
    for (size, &stride) in slice.sizes.iter().zip(&full.strides).rev() {
        let is_dropped = rest.next_if(|&(&extent, &kept)| extent == size.stored() && kept == stride).is_none();
        if is_dropped {
            surplus = surplus.checked_sub(1).filter(|_| *size == Mixed::Static(1))?;
        }
        mask.push(is_dropped);
    }
    mask.reverse();
    Some(mask)
}

/// The type of `source` with its dimensions split into `groups` of the extents in `shape`.
pub fn expanded_type(source: Type, shape: &[i64], groups: &[Range<usize>]) -> Option<Type> {
    if has_identity_layout(source) {
        return Some(memref_like(source, shape, None));
    }
    let layout = Strided::of(source)?;
    let mut strides = Ints::from_elem(1, shape.len());
    for (group, &innermost) in groups.iter().zip(&layout.strides) {
        let mut stride = innermost;
        for dim in group.clone().rev() {
            strides[dim] = stride;
            stride = times(stride, shape[dim]);
        }
    }
    Some(Strided { strides, ..layout }.memref(shape, source))
}

/// The type of `source` with each of `groups` merged, unless one is known to have gaps.
pub fn collapsed_type(source: Type, groups: &[Range<usize>]) -> Option<Type> {
    let shape = extents(source);
    let merged = collapsed_shape(extents(source), groups);
    if has_identity_layout(source) {
        return Some(memref_like(source, &merged, None));
    }
    let layout = Strided::of(source)?;
    let group_stride = |group: &Range<usize>| {
        // The stride of a dimension of extent 1 means nothing, and a dynamic extent may be 1.
        let inner = group.clone().rfind(|&dim| shape[dim] != 1).unwrap_or(group.start);
        let stride = if shape[inner] == DYNAMIC && inner > group.start { DYNAMIC } else { layout.strides[inner] };
        let mut dense = stride;
        let mut is_dense = |dim: usize| {
            dense = times(dense, shape[dim + 1]);
            shape[dim] == 1 || may_equal(dense, layout.strides[dim])
        };
        (group.start..group.end - 1).rev().all(&mut is_dense).then_some(stride)
    };
    let strides = groups.iter().map(group_stride).collect::<Option<_>>()?;
    Some(Strided { strides, offset: layout.offset }.memref(&merged, source))
}

/// Whether the type of its source proves that `collapse` merges only dimensions with no gaps between them.
pub(super) fn merges_without_gaps(ir: &Ir, collapse: CollapseShape) -> bool {
    let source = collapse.src(ir).ty(ir);
    let is_static = |layout: Strided| source.has_static_shape() && count_dynamic(&layout.strides) == 0;
    has_identity_layout(source) || Strided::of(source).is_some_and(is_static)
}

/// The type of `source` with its dimensions permuted.
pub(super) fn transposed_type(source: Type, permutation: AffineMap) -> Option<Type> {
    let order: Ints = permutation.results().iter().filter_map(|result| result.as_dim()).map(i64::from).collect();
    let Strided { strides, offset } = Strided::of(source)?;
    Some(Strided { strides: permuted(&strides, &order), offset }.memref(&permuted(extents(source), &order), source))
}

/// The results of `memref.extract_strided_metadata`.
pub(super) fn metadata_types(source: Type) -> Types {
    let mut types = Types::from_elem(Type::INDEX, 2 + 2 * extents(source).len());
    types[0] = memref_like(source, &[], None);
    types
}

/// The offset, sizes and strides of a memref of type `ty`, with numbers wherever the type or a
/// constant gives one.
pub(super) fn sharpened(ir: &Ir, mut slice: Slice, ty: Type) -> Option<Slice> {
    let layout = Strided::of(ty)?;
    let lists = [
        (&mut slice.offsets, &[layout.offset][..], 0),
        (&mut slice.sizes, extents(ty), 0),
        (&mut slice.strides, &layout.strides, DYNAMIC),
    ];
    for (list, in_type, least) in lists {
        fold_mixed(ir, list, |number| number >= least);
        learn_extents(list, in_type);
    }
    Some(slice)
}

/// What `memref.extract_strided_metadata` gives.
pub(super) fn metadata_of(ir: &Ir, metadata: ExtractMetadata) -> Option<Slice> {
    let [offsets, sizes, strides] = [&[metadata.offset(ir)], metadata.sizes(ir), metadata.strides(ir)]
        .map(|values| values.iter().copied().map(Mixed::Dynamic).collect());
    sharpened(ir, Slice { offsets, sizes, strides }, metadata.source(ir).ty(ir))
}
