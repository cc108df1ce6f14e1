//! The types of buffers, and how to allocate, copy and convert them.

use ir_core::{Attr, DYNAMIC, Location, Rewriter, Type, TypeKind, Value, Values};
use ir_dialects::arith::build::{BinaryOp, binary, index};
use ir_dialects::memref::ops::{Alloc, Alloca, Cast, CopyAll, Dim, Rank, ReinterpretCast, Reshape, Store, SubView};
use ir_dialects::scf;
use ir_dialects::shapes::{
    Mixed, MixedList, Slice, Strided, can_cast, claims_no_layout, has_identity_layout, index_value, subview_type,
};

use crate::build::{compute, dynamic_sizes, extents};

/// The layout of a buffer of which nothing else is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Identity,
    /// Any strides and offset.
    Dynamic,
}

/// The buffer type with the shape and element of `shaped`.
pub(crate) fn memref_type(shaped: Type, layout: Option<Attr>, space: Option<Attr>) -> Type {
    let shape = shaped.shape();
    Type::new(TypeKind::MemRef {
        shape,
        element: shaped.element_or_self(),
        layout: layout.filter(|_| shape.is_some()),
        space,
    })
}

impl Layout {
    pub fn memref(self, shaped: Type, space: Option<Attr>) -> Type {
        let any = |rank| Strided { strides: std::iter::repeat_n(DYNAMIC, rank).collect(), offset: DYNAMIC }.attr();
        memref_type(shaped, shaped.rank().filter(|_| self == Self::Dynamic).map(any), space)
    }
}

/// A type for `tensor` to which buffers of all `types` can be cast.
pub(crate) fn common_type(tensor: Type, types: &[Type]) -> Type {
    let space = types.first().and_then(|ty| ty.memory_space());
    match types {
        [first, others @ ..] if others.iter().all(|other| other == first) => *first,
        _ if types.iter().all(|&ty| has_identity_layout(ty)) => Layout::Identity.memref(tensor, space),
        _ => Layout::Dynamic.memref(tensor, space),
    }
}

/// Makes buffers on the heap.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Allocator {
    pub alignment: Option<Attr>,
}

impl Allocator {
    /// A buffer of type `ty`, which has no symbols in its layout, with a value for each `?`.
    pub fn plain(self, rw: &mut Rewriter<'_>, ty: Type, sizes: &[Value], location: Location) -> Value {
        rw.value(Alloc::build(sizes, &[]).memref(ty).alignment(self.alignment).at(location))
    }

    /// A buffer of the ranked type `ty`, whatever its strides.
    pub fn sized(self, rw: &mut Rewriter<'_>, ty: Type, sizes: &[Mixed], location: Location) -> Value {
        let dense = Layout::Identity.memref(ty, ty.memory_space());
        match Strided::of(ty) {
            Some(layout) if !can_cast(dense, ty) || !claims_no_layout(dense, ty) => {
                self.strided(rw, ty, &layout, sizes, location)
            }
            layout => {
                let sizes = dynamic_sizes(rw, ty, sizes, location);
                let buffer = self.plain(rw, if layout.is_some() { dense } else { ty }, &sizes, location);
                cast(rw, buffer, ty, location)
            }
        }
    }

    /// The dimensions with given strides are laid out first. Each other one steps over all that there is so far.
    fn strided(self, rw: &mut Rewriter<'_>, ty: Type, layout: &Strided, sizes: &[Mixed], location: Location) -> Value {
        let one = Mixed::Static(1);
        let mut strides: MixedList = layout.strides.iter().map(|&stride| Mixed::Static(stride)).collect();
        let mut span = one;
        for (&size, &stride) in sizes.iter().zip(&layout.strides).filter(|(_, stride)| **stride != DYNAMIC) {
            // A negative stride reaches back from the offset, which covers that.
            let reach = compute(rw, BinaryOp::MulI, size, Mixed::Static(stride.max(0)), location);
            span = compute(rw, BinaryOp::AddI, span, reach, location);
        }
        for dim in (0..sizes.len()).rev().filter(|&dim| layout.strides[dim] == DYNAMIC) {
            strides[dim] = Mixed::Dynamic(index_value(rw, span, location));
            span = compute(rw, BinaryOp::MulI, span, sizes[dim], location);
        }
        let mut offset = Mixed::Static(layout.offset);
        if layout.offset == DYNAMIC {
            offset = Mixed::Static(0);
            for (&size, &stride) in
                sizes.iter().zip(&layout.strides).filter(|(_, stride)| (DYNAMIC + 1..0).contains(*stride))
            {
                let reach = compute(rw, BinaryOp::MulI, size, Mixed::Static(-stride), location);
                offset = compute(rw, BinaryOp::AddI, offset, reach, location);
            }
            offset = Mixed::Dynamic(index_value(rw, offset, location));
        }
        let length = compute(rw, BinaryOp::AddI, span, offset, location);
        let flat = self.flat(rw, ty, length, location);
        let shape = ty.shape().unwrap_or_default();
        let as_typed = |(&size, &extent): (&Mixed, &i64)| match extent {
            DYNAMIC => Mixed::Dynamic(index_value(rw, size, location)),
            _ => Mixed::Static(extent),
        };
        let sizes = sizes.iter().zip(shape).map(as_typed).collect();
        let view = Slice { offsets: MixedList::from_slice(&[offset]), sizes, strides };
        rw.value(view.add_to(ReinterpretCast::at(location).operand(flat)).result(ty))
    }

    fn flat(self, rw: &mut Rewriter<'_>, like: Type, length: Mixed, location: Location) -> Value {
        let row = Type::tensor(&[length.stored()], like.element_or_self());
        self.plain(rw, Layout::Identity.memref(row, like.memory_space()), length.value().as_slice(), location)
    }

    /// A buffer of type `ty` with the extents of `model`.
    pub fn like(self, rw: &mut Rewriter<'_>, model: Value, ty: Type, location: Location) -> Value {
        let mut model = model;
        while model.ty(rw).rank().is_none()
            && let Some(inner) = model.producer::<Cast>(rw)
        {
            model = inner.source(rw);
        }
        if model.ty(rw).rank().is_none() {
            let buffer = self.unranked_like(rw, model, ty, location);
            return cast(rw, buffer, ty, location);
        }
        let sizes = extents(rw, model, location);
        let ranked = if ty.rank().is_some() { ty } else { Layout::Identity.memref(model.ty(rw), ty.memory_space()) };
        let buffer = self.sized(rw, ranked, &sizes, location);
        cast(rw, buffer, ty, location)
    }

    fn unranked_like(self, rw: &mut Rewriter<'_>, model: Value, ty: Type, location: Location) -> Value {
        let rank = rw.value(Rank::build(model).at(location));
        let shape = rw.value(Alloca::build(&[rank], &[]).memref(Type::memref(&[DYNAMIC], Type::INDEX)).at(location));
        let zero = rw.value(index(0, location));
        let one = rw.value(index(1, location));
        let count = scf::build::for_loop(rw, zero..rank, one, &[one], location, |rw, dim, product| {
            let size = rw.value(Dim::build(model, dim).at(location));
            rw.insert(Store::build(size, shape, &[dim]).at(location));
            Values::from_slice(&[rw.value(binary(BinaryOp::MulI, product[0], size, location))])
        });
        let flat = self.flat(rw, ty, Mixed::Dynamic(count.result(rw, 0)), location);
        rw.value(Reshape::build(flat, shape).result(memref_type(model.ty(rw), None, ty.memory_space())).at(location))
    }

    /// A new buffer of type `ty` with the contents of `source`.
    pub fn clone_as(self, rw: &mut Rewriter<'_>, source: Value, ty: Type, location: Location) -> Value {
        let buffer = self.like(rw, source, ty, location);
        copy(rw, source, buffer, location);
        buffer
    }

    /// `buffer` with the type `ty`: a cast if that is sure to hold, and else a copy.
    pub fn convert(self, rw: &mut Rewriter<'_>, buffer: Value, ty: Type, location: Location) -> Value {
        let from = buffer.ty(rw);
        if from == ty || can_cast(from, ty) && claims_no_layout(from, ty) {
            cast(rw, buffer, ty, location)
        } else {
            self.clone_as(rw, buffer, ty, location)
        }
    }
}

pub(crate) fn cast(rw: &mut Rewriter<'_>, buffer: Value, ty: Type, location: Location) -> Value {
    if buffer.ty(rw) == ty { buffer } else { rw.value(Cast::build(buffer).dest(ty).at(location)) }
}

/// `buffer`, as it was before any casts.
pub(crate) fn uncast(rw: &Rewriter<'_>, buffer: Value) -> Value {
    const LONGEST_CHAIN: usize = 32;
    let casts = std::iter::successors(Some(buffer), |value| Some(value.producer::<Cast>(rw)?.source(rw)));
    casts.take(LONGEST_CHAIN).last().unwrap_or(buffer)
}

/// Copies the elements, unless both are one buffer.
pub(crate) fn copy(rw: &mut Rewriter<'_>, source: Value, target: Value, location: Location) {
    if uncast(rw, source) != uncast(rw, target) {
        rw.insert(CopyAll::build(source, target).at(location));
    }
}

/// The part of `buffer` at `slice`, with the extents in `shape`, which may leave out sizes of 1.
pub(crate) fn subview(rw: &mut Rewriter<'_>, buffer: Value, slice: &Slice, shape: &[i64], location: Location) -> Value {
    let ty = subview_type(buffer.ty(rw), slice, &slice.dropped_dims(shape)).expect("a tensor's buffer is strided");
    rw.value(slice.add_to(SubView::at(location).operand(buffer)).result(ty))
}
