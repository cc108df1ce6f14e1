//! Patterns that find an element or an extent without the tensor that it belongs to.

use ir_core::{DYNAMIC, Mapping, Op, OpState, Rewriter, Type};

use crate::arith::IndexCast;
use crate::arith::build::{self, CastOp};
use crate::shared::shapes::{extent_from, shape_of};
use crate::tensor::CASTS;
use crate::tensor::destination::destination_of;
use crate::tensor::ops::{Dim, Empty, Extract, FromElements, Generate, Reshape, Splat};

pub(in crate::tensor) fn extract_of_cast(rw: &mut Rewriter<'_>, extract: Extract) -> Option<()> {
    let source = CASTS.source(rw, extract.tensor(rw))?;
    source.ty(rw).rank().map(|_| rw.set_operand(extract, 0, source))
}

/// Only the element that is needed is converted.
pub(in crate::tensor) fn extract_of_index_cast(rw: &mut Rewriter<'_>, extract: Extract) -> Option<()> {
    let (source, at) = (extract.tensor(rw).producer::<IndexCast>(rw)?.operand(rw, 0), extract.location(rw));
    source.ty(rw).rank()?;
    let element = rw.value(Extract::at(at).operand(source).operands(extract.indices(rw)));
    rw.replace_with(extract, build::cast(CastOp::IndexCast, element, extract.result_type(rw, 0), at));
    Some(())
}

/// Only the element that is needed is computed. A body that reads memory must run where it stands.
pub(in crate::tensor) fn extract_of_generate(rw: &mut Rewriter<'_>, extract: Extract) -> Option<()> {
    let generate =
        extract.tensor(rw).producer::<Generate>(rw).filter(|op| op.has_no_effects(rw) && !op.contains(rw, *extract))?;
    let body = generate.body(rw).entry(rw)?;
    let mut ops: Vec<Op> = body.ops(rw).collect();
    let yielded = Some(ops.pop()?.operand(rw, 0)).filter(|&value| value != extract.element(rw))?;
    let mut mapping = Mapping::default();
    mapping.insert_all(body.arguments(rw), extract.indices(rw));
    ops.into_iter().for_each(|op| _ = rw.clone_op(op, &mut mapping));
    rw.replace(extract, &[mapping.value(yielded)]);
    Some(())
}

/// A splat or a list of elements is made in the final shape at once.
pub(in crate::tensor) fn reshape_of_elements(rw: &mut Rewriter<'_>, reshape: Op) -> Option<()> {
    let (source, ty) = (reshape.operand(rw, 0), reshape.result_type(rw, 0));
    let maker = source.op(rw).filter(|op| op.is::<Splat>(rw) || op.is::<FromElements>(rw))?;
    (source.ty(rw).element_count()? == ty.element_count()?).then_some(())?;
    rw.replace_with(
        reshape,
        OpState::new(maker.name(rw), reshape.location(rw)).operands(maker.operands(rw)).result(ty),
    );
    Some(())
}

/// An extent is asked of the source of a cast, or of the destination of an op.
pub(in crate::tensor) fn dim_of_same_shape(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    let tensor = dim.source(rw);
    let earlier = CASTS.source(rw, tensor).or_else(|| destination_of(rw, tensor))?;
    (earlier != tensor && earlier.ty(rw).rank() != Some(0)).then(|| rw.set_operand(dim, 0, earlier))
}

pub(in crate::tensor) fn dim_of_reshape(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    let (reshape, at) = (dim.source(rw).producer::<Reshape>(rw)?, dim.location(rw));
    let mut extent = rw.value(Extract::at(at).operand(reshape.shape(rw)).operand(dim.index(rw)));
    if !extent.ty(rw).is_index() {
        extent = rw.value(build::cast(CastOp::IndexCast, extent, Type::INDEX, at));
    }
    rw.replace(dim, &[extent]);
    Some(())
}

pub(in crate::tensor) fn dim_of_empty(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    let (empty, shape) = (dim.source(rw).producer::<Empty>(rw)?, shape_of(rw, dim.source(rw)));
    let index =
        usize::try_from(dim.index(rw).constant_int(rw)?).ok().filter(|&index| shape.get(index) == Some(&DYNAMIC))?;
    let size = extent_from(shape, empty.sizes(rw), index)?.value()?;
    CASTS.replace(rw, *dim, size)
}
