//! The ops, in one table per topic.

mod compute;
mod memory;
mod values;

pub(super) use compute::*;
use ir_core::constraints::TypeConstraint;
use ir_core::{OpDefBuilder, Traits, Type};
pub(super) use memory::*;
pub(super) use values::*;

use super::dims::rank;

fn has_dims(ty: Type) -> bool {
    ty.is_vector() && rank(ty) > 0
}

fn is_mask(ty: Type) -> bool {
    ty.is_vector() && ty.element() == Some(Type::I1)
}

const LANES: TypeConstraint = TypeConstraint::new("a vector of rank 1 or more", &has_dims);
const FIXED: TypeConstraint =
    TypeConstraint::new("a vector that is not scalable", &|ty| ty.is_vector() && !ty.is_scalable());
const ROW: TypeConstraint = TypeConstraint::new("a vector of rank 1", &|ty| ty.is_vector() && rank(ty) == 1);
const SCALABLE_ROW: TypeConstraint =
    TypeConstraint::new("a scalable vector of rank 1", &|ty| ty.scalable_dims() == [true]);
const INDEX_ROW: TypeConstraint =
    TypeConstraint::new("a vector of `index` of rank 1", &|ty| ROW.accepts(ty) && ty.element() == Some(Type::INDEX));
const FLOATS: TypeConstraint =
    TypeConstraint::new("a vector of floats", &|ty| ty.is_vector() && ty.element_or_self().is_float());
const OFFSETS: TypeConstraint = TypeConstraint::new("a vector of integers or `index` of rank 1 or more", &|ty| {
    has_dims(ty) && ty.element_or_self().is_integer_or_index()
});
const ANY_MASK: TypeConstraint = TypeConstraint::new("a vector of `i1`", &is_mask);
const MASK: TypeConstraint =
    TypeConstraint::new("a vector of `i1` of rank 1 or more", &|ty| is_mask(ty) && has_dims(ty));
const FIXED_MASK: TypeConstraint =
    TypeConstraint::new("a vector of `i1` of rank 1 or more that is not scalable", &|ty| {
        MASK.accepts(ty) && !ty.is_scalable()
    });

fn pure(op: OpDefBuilder, format: &str) -> OpDefBuilder {
    op.traits(Traits::PURE).format(format)
}
