//! Making the tensor ops that many patterns need.

use ir_core::{AffineExpr, DYNAMIC, Location, OpState, Rewriter, Type, Value};

use super::ops::{Dim, Empty};
use crate::affine::folded_apply;
use crate::arith::build::index;
use crate::shared::mixed::{Mixed, MixedList, dynamic_half, static_half};
use crate::shared::shapes::shape_of;

/// Extent number `dim` of a ranked tensor.
pub(crate) fn size(rw: &mut Rewriter<'_>, tensor: Value, dim: usize, at: Location) -> Mixed {
    match shape_of(rw, tensor)[dim] {
        DYNAMIC => {
            let dim = rw.value(index(dim as i64, at));
            Mixed::Dynamic(rw.folded_value(Dim::at(at).operand(tensor).operand(dim)))
        }
        extent => Mixed::Static(extent),
    }
}

/// All its extents.
pub(crate) fn sizes(rw: &mut Rewriter<'_>, tensor: Value, at: Location) -> MixedList {
    (0..shape_of(rw, tensor).len()).map(|dim| size(rw, tensor, dim, at)).collect()
}

/// A `tensor.empty` of these sizes.
pub(crate) fn empty(sizes: &[Mixed], element: Type, at: Location) -> OpState {
    Empty::at(at).operands(&dynamic_half(sizes)).result(Type::tensor(&static_half(sizes), element))
}

/// The sum of some indices.
pub(crate) fn sum(rw: &mut Rewriter<'_>, terms: &[Mixed], at: Location) -> Mixed {
    let expr = (0..terms.len() as u32).fold(AffineExpr::constant(0), |sum, term| sum + AffineExpr::dim(term));
    folded_apply(rw, at, expr, terms, &[])
}
