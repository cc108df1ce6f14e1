//! Changing how much a type tells about a memref or a tensor, with a cast to keep the users valid.

use ir_core::{InsertPoint, Ir, Location, Op, OpDefBuilder, OpName, OpState, Rewriter, Traits, Type, Value, Values};

use super::lists::Ints;
use super::mixed::{MixedList, dynamic_half, fold_mixed, join_mixed, static_half};
use super::shapes::{claims_no_extent, extents};

/// The cast op of a dialect: `memref.cast` or `tensor.cast`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Casts {
    pub(crate) name: OpName,
    /// Whether a cast from one type to the other tells nothing new.
    pub(crate) only_forgets: fn(Type, Type) -> bool,
}

impl Casts {
    /// What `value` is a cast of.
    pub(crate) fn source(self, ir: &Ir, value: Value) -> Option<Value> {
        let cast = value.op(ir).filter(|op| op.name(ir) == self.name)?;
        Some(cast.operand(ir, 0)).filter(|&source| source != value)
    }

    /// What `value` is a cast of, if that type tells at least as much.
    pub(crate) fn sharper(self, ir: &Ir, value: Value) -> Option<Value> {
        self.source(ir, value).filter(|source| (self.only_forgets)(source.ty(ir), value.ty(ir)))
    }

    /// `value` as a `ty`, with a cast if it needs one.
    pub(crate) fn to(self, rw: &mut Rewriter<'_>, value: Value, ty: Type, location: Location) -> Value {
        if value.ty(rw) == ty { value } else { rw.value(OpState::new(self.name, location).operand(value).result(ty)) }
    }

    /// Replaces `op`, which has one result, by `value`.
    pub(crate) fn replace(self, rw: &mut Rewriter<'_>, op: Op, value: Value) -> Option<()> {
        // In a graph region an op may be its own source.
        (value.op(rw) != Some(op)).then(|| {
            let cast = self.to(rw, value, op.result_type(rw, 0), op.location(rw));
            rw.replace(op, &[cast]);
        })
    }

    /// Replaces `op`, which has one result, by a new op.
    pub(crate) fn replace_with(self, rw: &mut Rewriter<'_>, op: Op, state: OpState) -> Option<()> {
        let value = rw.value(state.in_place_of(rw, op));
        self.replace(rw, op, value)
    }

    /// Casts operand number `index` of `op` to `ty`.
    pub(crate) fn retype_operand(self, rw: &mut Rewriter<'_>, op: Op, index: usize, ty: Type) {
        let cast = rw.at(InsertPoint::Before(op), |rw| self.to(rw, op.operand(rw, index), ty, op.location(rw)));
        rw.set_operand(op, index, cast);
    }

    /// Gives the results of `op` other types. Their users get casts to the former ones.
    pub(crate) fn retype_results(self, rw: &mut Rewriter<'_>, op: Op, types: &[Type]) {
        let after = InsertPoint::after(rw, op);
        for (index, &ty) in types.iter().enumerate() {
            let result = op.result(rw, index);
            let former = op.result_type(rw, index);
            if ty != former {
                rw.modify(op, |ir| ir.set_type(result, ty));
                let cast = rw.at(after, |rw| self.to(rw, result, former, op.location(rw)));
                rw.replace_uses_if(result, cast, |ir, user| Some(user.op()) != cast.op(ir));
            }
        }
    }
}

/// The type `ty` with those of its dynamic `sizes` that are constant written in, and the other sizes.
/// `None` if there are no such constants.
pub(crate) fn with_constant_sizes(ir: &Ir, ty: Type, sizes: &[Value]) -> Option<(Type, Values)> {
    sizes.iter().find(|size| size.constant(ir).is_some())?;
    let mut list: MixedList = join_mixed(extents(ty), sizes);
    let shape: Ints = fold_mixed(ir, &mut list, |size| size >= 0).then(|| static_half(&list))?;
    Some((ty.with_shape(&shape), dynamic_half(&list)))
}

/// Describes an op that gives its `source` another type as `dest`. If that type claims an extent, the op must
/// not run where the claim may be false.
pub(crate) fn cast_op(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::PURE | Traits::CAST)
        .speculatable_if(|ir, cast: Op| claims_no_extent(cast.operand(ir, 0).ty(ir), cast.result_type(ir, 0)))
        .format("$source attr-dict `:` type($source) `to` type($dest)")
}
