//! What is known of masks.

use ir_core::{ApInt, Ir, Op, OpName, Type, Value};

use super::dims::{Dims, dims, vector_of};
use super::ops::{
    ConstantMask, Contract, CreateMask, Gather, MultiReduction, OuterProduct, Reduction, TransferRead, TransferWrite,
};
use super::transfer::{self, Transfer};
use crate::shared::constants::uniform;
use crate::shared::lists::{ints, items};
use crate::shared::shapes::extents;

/// The value of every lane of `mask`, if all are known to be alike.
pub(super) fn uniform_mask(ir: &Ir, mask: Value) -> Option<bool> {
    if let Some(constant) = mask.constant(ir) {
        return uniform::<ApInt>(constant).map(|bit| !bit.is_zero());
    }
    if let Some(constant) = mask.producer::<ConstantMask>(ir) {
        return uniform_bounds(ints(constant.mask_dim_sizes(ir)), mask.ty(ir));
    }
    let bounds = mask.producer::<CreateMask>(ir)?.operands(ir);
    bounds.iter().any(|bound| bound.constant_int(ir).is_some_and(|bound| bound <= 0)).then_some(false)
}

/// The same for the sizes of a `vector.constant_mask`.
pub(super) fn uniform_bounds(sizes: &[i64], ty: Type) -> Option<bool> {
    if sizes.contains(&0) {
        Some(false)
    } else {
        sizes.iter().zip(extents(ty)).all(|(size, extent)| size == extent).then_some(true)
    }
}

/// The ops that `vector.mask` can hold.
pub(super) const MASKABLE: [OpName; 7] = [
    Contract::NAME,
    Gather::NAME,
    MultiReduction::NAME,
    OuterProduct::NAME,
    Reduction::NAME,
    TransferRead::NAME,
    TransferWrite::NAME,
];

/// The type of mask that `vector.mask` needs for a maskable `op`. `None` if `op` is too malformed to tell.
pub(super) fn expected_mask_type(ir: &Ir, op: Op) -> Option<Type> {
    let shaped_like = if op.is::<Reduction>(ir) || op.is::<MultiReduction>(ir) {
        op.operands(ir).first()?
    } else if op.is::<OuterProduct>(ir) || op.is::<Gather>(ir) {
        op.results(ir).first()?
    } else if let Some(contraction) = op.cast::<Contract>(ir) {
        return Some(vector_of(&iteration_space(ir, contraction)?, Type::I1));
    } else {
        return Transfer::of(ir, op).map(|transfer| transfer::mask_type(transfer.vector.ty(ir), transfer.map));
    };
    Some(shaped_like.ty(ir).with_element(Type::I1))
}

/// The dimension that each iterator runs over, if `lhs` or `rhs` has every one.
pub(super) fn iteration_space(ir: &Ir, contraction: Contract) -> Option<Dims> {
    let mut space = vec![None; items(contraction.property(ir, "iterator_types")?).len()];
    for (map, operand) in items(contraction.property(ir, "indexing_maps")?).iter().zip(contraction.operands(ir)).take(2)
    {
        for (result, dim) in map.as_affine_map()?.results().iter().zip(dims(operand.ty(ir))) {
            *space.get_mut(result.as_dim()? as usize)? = Some(dim);
        }
    }
    space.into_iter().collect()
}
