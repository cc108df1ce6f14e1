//! Each view becomes `extract_strided_metadata`, arithmetic on what that gives, and `reinterpret_cast`.

use ir_core::{DYNAMIC, Type, TypeKind, Value, Values};
use ir_dialects::arith::IntPredicate;
use ir_dialects::arith::build::CastOp;
use ir_dialects::memref::ops::{
    Cast, CollapseShape, ExpandShape, ExtractMetadata, Load, ReinterpretCast, Reshape, SubView, Transpose,
};
use ir_dialects::shapes::{Mixed, MixedList, Slice, StoredList, Strided, groups_of, has_identity_layout};

use crate::emit::{Emitter, one};

/// Where the elements of a memref lie in its buffer.
struct Layout {
    buffer: Value,
    offset: Mixed,
    sizes: MixedList,
    strides: MixedList,
}

/// Each of `numbers` that is static, and else what `list` has.
fn sharpened(list: impl IntoIterator<Item = Mixed>, numbers: &[i64]) -> MixedList {
    list.into_iter()
        .zip(numbers)
        .map(|(entry, &number)| if number == DYNAMIC { entry } else { Mixed::Static(number) })
        .collect()
}

impl Layout {
    fn of(e: &mut Emitter<'_, '_>, memref: Value) -> Option<Self> {
        let ty = memref.ty(e);
        let known = Strided::of(ty)?;
        let state = ExtractMetadata::build(memref).at(e.location);
        let metadata: ExtractMetadata = e.insert(state).cast(e)?;
        let merge = |values: &[Value], numbers: &[i64]| sharpened(values.iter().copied().map(Mixed::Dynamic), numbers);
        Some(Self {
            buffer: metadata.base_buffer(e),
            offset: merge(&[metadata.offset(e)], &[known.offset])[0],
            sizes: merge(metadata.sizes(e), ty.shape()?),
            strides: merge(metadata.strides(e), &known.strides),
        })
    }

    fn into_memref(self, e: &mut Emitter<'_, '_>, ty: Type) -> Option<Value> {
        let known = Strided::of(ty)?;
        let slice = Slice {
            offsets: sharpened([self.offset], &[known.offset]),
            sizes: sharpened(self.sizes, ty.shape()?),
            strides: sharpened(self.strides, &known.strides),
        };
        Some(e.emit(slice.add_to(ReinterpretCast::at(e.location).operand(self.buffer)).result(ty)))
    }
}

/// The strides of `sizes` in row-major order, where the last one is `innermost`.
fn dense_strides(e: &mut Emitter<'_, '_>, sizes: &[Mixed], innermost: Mixed) -> MixedList {
    let mut strides = MixedList::from_elem(innermost, sizes.len());
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = e.times(strides[dim], sizes[dim]);
    }
    strides
}

/// The offset grows by `offsets[d] * stride[d]`, and each stride is multiplied by its step.
pub(super) fn subview(e: &mut Emitter<'_, '_>, op: SubView) -> Option<Values> {
    let slice = Slice::of(e, *op);
    let dropped = op.dropped_dims(e)?;
    let mut layout = Layout::of(e, op.source(e))?;
    layout.sizes.clear();
    for (dim, stride) in std::mem::take(&mut layout.strides).into_iter().enumerate() {
        let skipped = e.times(slice.offsets[dim], stride);
        layout.offset = e.plus(layout.offset, skipped);
        if !dropped[dim] {
            layout.sizes.push(slice.sizes[dim]);
            layout.strides.push(e.times(stride, slice.strides[dim]));
        }
    }
    one(layout.into_memref(e, op.result(e).ty(e))?)
}

/// The last dimension of each group keeps the stride, and the others are dense around it.
pub(super) fn expand_shape(e: &mut Emitter<'_, '_>, op: ExpandShape) -> Option<Values> {
    let sizes = StoredList { numbers: "static_output_shape", values: "output_shape" }.of(e, *op);
    let source = Layout::of(e, op.src(e))?;
    let mut strides = MixedList::new();
    for (group, &stride) in groups_of(op.reassociation(e)).into_iter().zip(&source.strides) {
        strides.extend(dense_strides(e, &sizes[group], stride));
    }
    // A memref of rank 0 has no groups.
    strides.resize(sizes.len(), Mixed::Static(1));
    one(Layout { sizes, strides, ..source }.into_memref(e, op.result(e).ty(e))?)
}

/// The stride of merged dimensions: that of the last one whose extent is not 1. The stride of the others means nothing.
fn merged_stride(e: &mut Emitter<'_, '_>, sizes: &[Mixed], strides: &[Mixed]) -> Mixed {
    let mut merged = None;
    for (&size, &stride) in sizes.iter().zip(strides) {
        merged = match (size, merged) {
            (Mixed::Static(1), _) => merged,
            (Mixed::Dynamic(_), Some(outer)) => {
                let is_unit = e.compare(IntPredicate::Eq, size, Mixed::Static(1));
                let outer = e.index_value(outer);
                let own = e.index_value(stride);
                Some(Mixed::Dynamic(e.select(is_unit, outer, own)))
            }
            _ => Some(stride),
        };
    }
    merged.or(strides.last().copied()).unwrap_or(Mixed::Static(1))
}

/// The extents of each group are multiplied. The op promises that there are no gaps within a group.
pub(super) fn collapse_shape(e: &mut Emitter<'_, '_>, op: CollapseShape) -> Option<Values> {
    let ty = op.result(e).ty(e);
    let known = Strided::of(ty)?;
    let is_dense = has_identity_layout(op.src(e).ty(e));
    let source = Layout::of(e, op.src(e))?;
    let mut sizes = MixedList::new();
    let mut strides = MixedList::new();
    for (group, stride) in groups_of(op.reassociation(e)).into_iter().zip(known.strides) {
        sizes.push(source.sizes[group.clone()].iter().fold(Mixed::Static(1), |product, &size| e.times(product, size)));
        strides.push(match stride {
            DYNAMIC if is_dense => source.strides[group.end - 1],
            DYNAMIC => merged_stride(e, &source.sizes[group.clone()], &source.strides[group]),
            known => Mixed::Static(known),
        });
    }
    one(Layout { sizes, strides, ..source }.into_memref(e, ty)?)
}

/// Sizes and strides change places.
pub(super) fn transpose(e: &mut Emitter<'_, '_>, op: Transpose) -> Option<Values> {
    let order = op.permutation(e).as_affine_map()?.results();
    let source = Layout::of(e, op.source(e))?;
    let permuted =
        |list: &[Mixed]| -> Option<MixedList> { order.iter().map(|dim| Some(list[dim.as_dim()? as usize])).collect() };
    let layout = Layout { sizes: permuted(&source.sizes)?, strides: permuted(&source.strides)?, ..source };
    one(layout.into_memref(e, op.result(e).ty(e))?)
}

/// `reshape %m(%shape)` becomes loads of the extents and a dense `reinterpret_cast`. Only if the rank is known.
pub(super) fn reshape(e: &mut Emitter<'_, '_>, op: Reshape) -> Option<Values> {
    let shape = op.shape(e);
    let ty = op.result(e).ty(e);
    let element = shape.ty(e).element_or_self();
    let rank = shape.ty(e).element_count().filter(|&rank| ty.rank().is_some() || rank <= 64)? as usize;
    let extents = ty.shape().map_or(vec![DYNAMIC; rank], <[i64]>::to_vec);
    let mut sizes = MixedList::new();
    for (dim, &extent) in extents.iter().enumerate() {
        if extent != DYNAMIC {
            sizes.push(Mixed::Static(extent));
            continue;
        }
        let index = e.index(dim as i64);
        let size = e.emit(Load::build(shape, &[index]).at(e.location));
        sizes.push(Mixed::Dynamic(if element.is_index() {
            size
        } else {
            e.cast(CastOp::IndexCast, size, Type::INDEX)
        }));
    }
    let strides = dense_strides(e, &sizes, Mixed::Static(1));
    let layout = Layout { buffer: op.source(e), offset: Mixed::Static(0), sizes, strides };
    if ty.rank().is_some() {
        return one(layout.into_memref(e, ty)?);
    }
    let element = ty.element_or_self();
    let ranked = Type::new(TypeKind::MemRef { shape: Some(&extents), element, layout: None, space: ty.memory_space() });
    let reshaped = layout.into_memref(e, ranked)?;
    one(e.emit(Cast::build(reshaped).dest(ty).at(e.location)))
}
