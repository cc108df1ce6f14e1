//! The sizes of tensors: what types tell, and the ops that compute the rest.

use ir_core::{AffineExpr, DYNAMIC, Ir, Location, OpState, Rewriter, Type, Value};

use super::destination::shape_source;
use super::ops::{Dim, Empty};
use crate::affine::compose::folded_apply;
use crate::arith::build::index;
use crate::shared::lists::Ints;
use crate::shared::mixed::{Mixed, MixedList, dynamic_half, static_half};
use crate::shared::queries::measured;
use crate::shared::shapes::{extent_from, extents, join_shapes, shape_of};
use crate::shared::strides::plus;

/// Extent number `dim` of a ranked tensor.
pub(crate) fn size_of_dim(rw: &mut Rewriter<'_>, tensor: Value, dim: usize, location: Location) -> Mixed {
    match shape_of(rw, tensor)[dim] {
        DYNAMIC => {
            let dim = rw.value(index(dim as i64, location));
            Mixed::Dynamic(rw.folded_value(Dim::at(location).operand(tensor).operand(dim)))
        }
        extent => Mixed::Static(extent),
    }
}

/// All its extents.
pub(crate) fn sizes_of(rw: &mut Rewriter<'_>, tensor: Value, location: Location) -> MixedList {
    (0..shape_of(rw, tensor).len()).map(|dim| size_of_dim(rw, tensor, dim, location)).collect()
}

/// How many ops an extent is followed back through, so that many questions take linear time.
const MAX_LINKS: usize = 64;

/// Where an extent comes from.
#[derive(PartialEq)]
enum Origin {
    Size(Mixed),
    Dimension(Value, usize),
}

fn extent_origin(ir: &Ir, (mut shaped, mut dim): (Value, usize)) -> Origin {
    for _ in 0..MAX_LINKS {
        let shape = shape_of(ir, shaped);
        let sizes = shaped.producer::<Empty>(ir).map_or(&[][..], |empty| empty.sizes(ir));
        if let Some(size) = extent_from(shape, sizes, dim) {
            match size.value().and_then(|size| measured(ir, size)) {
                Some(earlier) => (shaped, dim) = earlier,
                None => return Origin::Size(size.folded(ir)),
            }
        } else if let Some(earlier) = shape_source(ir, shaped).filter(|earlier| earlier.ty(ir).rank().is_some()) {
            shaped = earlier;
        } else {
            break;
        }
    }
    Origin::Dimension(shaped, dim)
}

/// Whether two dimensions, each given by its tensor and its number, are sure to have one extent. That both
/// are `?` proves nothing.
pub(crate) fn have_same_extent(ir: &Ir, one: (Value, usize), other: (Value, usize)) -> bool {
    extent_origin(ir, one) == extent_origin(ir, other)
}

/// A `tensor.empty` of these sizes.
pub(crate) fn empty_tensor(sizes: &[Mixed], element: Type, location: Location) -> OpState {
    Empty::at(location).operands(&dynamic_half(sizes)).result(Type::tensor(&static_half(sizes), element))
}

/// The sum of some indices.
pub(crate) fn sum_of(rw: &mut Rewriter<'_>, terms: &[Mixed], location: Location) -> Mixed {
    let expr = (0..terms.len() as u32).fold(AffineExpr::constant(0), |sum, term| sum + AffineExpr::dim(term));
    folded_apply(rw, location, expr, terms, &[])
}

/// The shape of `inputs` put together along `dim`, if they agree in the other dimensions.
pub(super) fn concatenated_shape(inputs: &[Type], dim: usize) -> Option<Ints> {
    let mut shape = Ints::from_elem(DYNAMIC, extents(*inputs.first()?).len());
    let mut length = 0;
    for &input in inputs {
        *shape.get_mut(dim)? = DYNAMIC;
        shape = join_shapes(&shape, extents(input))?;
        length = plus(length, shape[dim]);
    }
    shape[dim] = length;
    Some(shape)
}

/// The shape of `source` with these margins.
pub(super) fn padded_shape(source: &[i64], low: &[i64], high: &[i64]) -> Ints {
    source.iter().zip(low).zip(high).map(|((&extent, &low), &high)| plus(plus(extent, low), high)).collect()
}
