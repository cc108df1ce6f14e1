//! The folds of `tensor` ops.

use ir_core::{Attr, AttrKind, Folded, Folder, Ir, Op, Type, Value};

use super::casts::{CASTS, RESHAPES};
use super::ops::{
    Concat, Dim, Extract, ExtractSlice, FromElements, Generate, Insert, InsertSlice, Pad, Reshape, Splat,
};
use crate::shared::edits::bypass;
use crate::shared::lists::Ints;
use crate::shared::mixed::{Mixed, folded_index};
use crate::shared::queries::{fold_dim, measured};
use crate::shared::shapes::{element_number, extent_from, extents, shape_of};
use crate::shared::slice::Slice;

/// The longest list of a sparse constant that is searched, so that many extractions take linear time.
const MAX_SPARSE_ENTRIES: usize = 1024;

/// The elements of a dense constant in the shape of `ty`, if they fit it.
fn reshaped(constant: Attr, ty: Type) -> Option<Folded> {
    let dense = constant.as_dense().filter(|dense| dense.ty().element() == ty.element())?;
    Attr::dense_from_bytes(ty, &dense.bytes()).map(Folded::from)
}

/// `op(dense<7>)` becomes `dense<7>` of the result's type, which must be static. The op must only pick and move the
/// elements of its first operand.
pub(crate) fn splat_source(ir: &mut Folder<'_>, op: Op) -> Option<Folded> {
    let source = ir.constant(0)?;
    source.as_dense()?.is_splat().then(|| reshaped(source, op.result_type(ir, 0)))?
}

/// `from_elements %c1, %c2` becomes `dense<[1, 2]>`, if all elements are constants.
pub(super) fn from_elements(ir: &mut Folder<'_>, op: FromElements) -> Option<Folded> {
    let elements = ir.constants().iter().copied().collect::<Option<Vec<Attr>>>()?;
    Attr::dense(op.result_type(ir, 0), &elements).map(Folded::from)
}

/// `splat %c7` becomes `dense<7>`, if the type is static.
pub(super) fn splat(ir: &mut Folder<'_>, splat: Splat) -> Option<Folded> {
    ir.constant(0)
        .filter(|element| element.as_array().is_none())?
        .spread_over(splat.result_type(ir, 0))
        .map(Folded::from)
}

fn constant_element(constant: Attr, indices: &[i64]) -> Option<Attr> {
    let position = element_number(indices, constant.ty()?.shape()?)?;
    let AttrKind::Sparse { ty, indices: places, values } = *constant.kind() else {
        return Some(constant.as_dense()?.element(position));
    };
    let places = places.as_dense()?;
    let values = values.as_dense()?;
    let is_at = |entry: &usize| {
        indices
            .iter()
            .enumerate()
            .all(|(dim, &index)| places.element(entry * indices.len() + dim).as_i64() == Some(index))
    };
    let entries = if places.is_splat() { 1 } else { places.stored_len() / indices.len().max(1) };
    if entries > MAX_SPARSE_ENTRIES {
        return None;
    }
    (0..entries).find(is_at).map(|entry| values.element(entry)).or_else(|| Attr::zero(ty.element()?))
}

/// `extract %t[%i]` becomes the element, if `%t` is a constant, `from_elements`, or an `insert` at the same place.
/// Unless all elements are equal, the indices must be constants in range.
pub(super) fn extract(ir: &mut Folder<'_>, extract: Extract) -> Option<Folded> {
    if let Some(splat) = ir.constant(0).and_then(Attr::as_dense).filter(|dense| dense.is_splat()) {
        return Some(splat.element(0).into());
    }
    let indices: Ints = ir.constants()[1..].iter().map(|&index| index?.as_i64()).collect::<Option<_>>()?;
    let tensor = extract.tensor(ir);
    if let Some(listed) = tensor.producer::<FromElements>(ir) {
        return Some(listed.operand(ir, element_number(&indices, shape_of(ir, tensor))?).into());
    }
    if let Some(constant) = ir.constant(0) {
        return constant_element(constant, &indices).map(Folded::from);
    }
    let insert: Insert = tensor.producer(ir)?;
    let is_same_place = insert.indices(ir).iter().map(|index| index.constant_int(ir)).eq(indices.into_iter().map(Some));
    is_same_place.then(|| insert.scalar(ir).into())
}

/// `insert %c7 into dense<7>[%i]` becomes `dense<7>`. The constants must have the same bits, so `0.0` is not
/// `-0.0`.
pub(super) fn insert(ir: &mut Folder<'_>, insert: Insert) -> Option<Folded> {
    let dest = ir.constant(1).filter(|dest| dest.as_dense().is_some())?;
    (dest.splat_or_self()? == ir.constant(0)?).then(|| insert.dest(ir).into())
}

/// `extract_slice %t` of all of a static `%t` becomes `%t`.
/// `extract_slice(insert_slice %s)` becomes `%s`, if both have the very same offsets, sizes and strides.
pub(super) fn extract_slice(ir: &mut Folder<'_>, extract: ExtractSlice) -> Option<Folded> {
    splat_source(ir, *extract).or_else(|| {
        let source = extract.source(ir);
        let ty = extract.result_type(ir, 0);
        let slice = Slice::of(ir, *extract);
        if source.ty(ir) == ty && slice.covers(ir, extents(ty)) {
            return Some(source.into());
        }
        let insert: InsertSlice = source.producer(ir)?;
        (Slice::of(ir, *insert) == slice).then(|| insert.source(ir).into())
    })
}

/// `insert_slice %s into %t` becomes `%s` if it covers a static `%t`, and `%t` if it is empty or `%s` was taken
/// from there.
/// `insert_slice %s into (insert_slice %r into %t)` becomes `insert_slice %s into %t`. "There" and "over `%r`" mean
/// the very same offsets, sizes and strides.
pub(super) fn insert_slice(ir: &mut Folder<'_>, insert: InsertSlice) -> Option<Folded> {
    let source = insert.source(ir);
    let dest = insert.dest(ir);
    let slice = Slice::of(ir, *insert);
    if source.ty(ir) == dest.ty(ir) && slice.covers(ir, shape_of(ir, dest)) {
        return Some(source.into());
    }
    let is_overwritten = |earlier: &InsertSlice| {
        earlier.source(ir).ty(ir) == source.ty(ir) && earlier.dest(ir) != dest && Slice::of(ir, **earlier) == slice
    };
    if let Some(original) = dest.producer(ir).filter(is_overwritten).map(|earlier| earlier.dest(ir)) {
        ir.set_operand(*insert, 1, original);
        return Some(Folded::InPlace);
    }
    let is_put_back = |extract: ExtractSlice| extract.source(ir) == dest && Slice::of(ir, *extract) == slice;
    let is_empty = slice.sizes.iter().any(|size| size.constant(ir) == Some(0));
    (is_empty || source.producer(ir).is_some_and(is_put_back)).then(|| dest.into())
}

/// `concat %t` of the same type becomes `%t`. With more inputs, the number of results does not match.
pub(super) fn concat(ir: &mut Folder<'_>, concat: Concat) -> Option<Folded> {
    Some(concat.inputs(ir).into())
}

/// `pad %t` to the static type of `%t` becomes `%t`, unless it is `nofold`. The two margins of a dimension then add
/// up to 0. One must be known to be 0, as margins that cancel out would shift the elements.
pub(super) fn pad(ir: &mut Folder<'_>, pad: Pad) -> Option<Folded> {
    let source = pad.source(ir);
    let (low, high) = pad.margins(ir);
    let is_unshifted =
        low.iter().zip(&high).all(|(low, high)| [low, high].iter().any(|side| side.constant(ir) == Some(0)));
    (source.ty(ir).has_static_shape() && pad.nofold(ir).is_none() && is_unshifted).then(|| source.into())
}

/// A reshape of a constant becomes a constant, whose row-major order is the same. For the rest, see
/// [`Reshapes::unchanged`](crate::shared::reshapes::Reshapes::unchanged).
pub(super) fn reassociate(ir: &mut Folder<'_>, reshape: Op) -> Option<Folded> {
    let constant = ir.constant(0).and_then(|source| reshaped(source, reshape.result_type(ir, 0)));
    constant.or_else(|| RESHAPES.unchanged(ir, reshape).map(Folded::from))
}

/// Whether `size` is known to be extent number `dim` of `tensor`.
fn is_extent_of(ir: &Ir, size: Value, tensor: Value, dim: usize) -> bool {
    measured(ir, size) == Some((tensor, dim))
        || size.constant_int(ir).is_some_and(|size| size >= 0 && size == shape_of(ir, tensor)[dim])
}

/// `reshape(reshape %t)` becomes `reshape %t`: each keeps the row-major order.
/// `reshape %t` to the type of `%t` becomes `%t`, if there is at most one extent, or if the shape lists those of
/// `%t`.
pub(super) fn reshape(ir: &mut Folder<'_>, reshape: Reshape) -> Option<Folded> {
    if let Some(constant) = splat_source(ir, *reshape) {
        return Some(constant);
    }
    let source = reshape.source(ir);
    let ty = reshape.result_type(ir, 0);
    if let Some(earlier) =
        source.producer::<Reshape>(ir).map(|inner| inner.source(ir)).filter(|&earlier| earlier != source)
        && earlier.ty(ir).element_count().zip(ty.element_count()).is_none_or(|(before, after)| before == after)
    {
        ir.set_operand(*reshape, 0, earlier);
        return Some(Folded::InPlace);
    }
    let rank = ty.rank().filter(|_| source.ty(ir) == ty)?;
    let restates = |shape: FromElements| {
        shape.elements(ir).iter().enumerate().all(|(dim, &size)| is_extent_of(ir, size, source, dim))
    };
    (rank <= 1 || reshape.shape(ir).producer(ir).is_some_and(restates)).then(|| source.into())
}

/// Extent number `dim` of `tensor`, from the op that made it.
fn stated_extent(ir: &Ir, tensor: Value, dim: usize) -> Option<Mixed> {
    let shape = shape_of(ir, tensor);
    if let Some(generate) = tensor.producer::<Generate>(ir) {
        return extent_from(shape, generate.sizes(ir), dim);
    }
    let sizes = Slice::of(ir, *tensor.producer::<ExtractSlice>(ir)?).sizes;
    (sizes.len() == shape.len()).then(|| sizes[dim])
}

/// `dim(generate %n), 0` becomes `%n`, and likewise for an `extract_slice` that keeps its rank. `dim(cast %t)`
/// becomes `dim %t`, if the cast only forgets.
pub(super) fn dim(ir: &mut Folder<'_>, dim: Dim) -> Option<Folded> {
    fold_dim(ir, *dim, |ir, index| {
        let stated = stated_extent(ir, dim.source(ir), index).map(folded_index);
        stated.or_else(|| bypass(ir, *dim, 0, |ir, value| CASTS.sharper(ir, value)))
    })
}
