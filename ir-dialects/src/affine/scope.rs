//! Which values may be the dimensions and symbols of an affine map.
//!
//! A symbol stays the same throughout its affine scope, such as a function's body. A dimension may also
//! depend on the induction variables of affine loops.

use ir_core::{Definition, Ir, Op, Traits, Value};

use super::ops::{Apply, Delinearize, For, Linearize, Parallel};
use crate::memref::ops::{Alloc, Cast, SubView, View};
use crate::shared::mixed::Mixed;
use crate::shared::shapes::{extent_from, shape_of};

/// How many values one question may look at. It keeps the cost per op constant on long chains.
const BUDGET: u32 = 200;

/// The strongest role that a value may play. One computed from others has the last of their roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Symbol,
    Dimension,
    /// It depends on an unregistered op, or on too many others. The verifier allows it any role, and
    /// rewrites leave it in the one that it has.
    Unknown,
    Neither,
}

struct Search<'a> {
    ir: &'a Ir,
    budget: u32,
    /// Whatever is defined outside this op is a symbol.
    scope: Option<Op>,
}

impl Role {
    /// The role of `value` in the scope that defines it.
    pub(super) fn of(ir: &Ir, value: Value) -> Role {
        Search { ir, budget: BUDGET, scope: None }.role(value)
    }

    /// The role of `value` in the scope around `user`, which may lie deeper.
    pub(super) fn seen_from(ir: &Ir, user: Op, value: Value) -> Role {
        let scope = user.ancestors(ir).find(|op| op.might_have(ir, Traits::AFFINE_SCOPE));
        Search { ir, budget: BUDGET, scope }.role(value)
    }
}

/// The `affine.for` that counts with `value`.
pub(super) fn counting_loop(ir: &Ir, value: Value) -> Option<For> {
    value.argument_of(ir).filter(|_| value.index(ir) == 0)?.parent(ir)?.cast(ir)
}

impl Search<'_> {
    /// The role that `value` has through where it is defined alone.
    fn role_by_place(&self, value: Value) -> Role {
        let ir = self.ir;
        let Some(owner) = value.region(ir).and_then(|home| home.op(ir)) else { return Role::Unknown };
        if owner.has(ir, Traits::AFFINE_SCOPE) || self.scope.is_some_and(|scope| !scope.contains(ir, owner)) {
            Role::Symbol
        } else if owner.def(ir).is_registered() {
            Role::Neither
        } else {
            Role::Unknown
        }
    }

    fn role(&mut self, value: Value) -> Role {
        if !value.ty(self.ir).is_index() {
            return Role::Neither;
        }
        match self.role_by_place(value) {
            Role::Symbol => Role::Symbol,
            by_place => by_place.min(self.role_by_definition(value)),
        }
    }

    fn role_by_definition(&mut self, value: Value) -> Role {
        let ir = self.ir;
        let op = match value.definition(ir) {
            Definition::Result(op, _) => op,
            Definition::Argument(block, _) => {
                let is_parallel = block.parent(ir).is_some_and(|owner| owner.is::<Parallel>(ir));
                return if is_parallel || counting_loop(ir, value).is_some() { Role::Dimension } else { Role::Neither };
            }
        };
        if op.has(ir, Traits::CONSTANT) {
            return Role::Symbol;
        }
        if self.budget == 0 || !op.def(ir).is_registered() {
            return Role::Unknown;
        }
        self.budget -= 1;
        if let ("memref.dim" | "tensor.dim", &[source, index]) = (op.name(ir).as_str(), op.operands(ir)) {
            return self.role_of_extent(source, index).unwrap_or(Role::Neither);
        }
        let is_affine = op.is::<Apply>(ir) || op.is::<Delinearize>(ir) || op.is::<Linearize>(ir);
        match op.operands(ir).iter().map(|&operand| self.role(operand)).max().unwrap_or(Role::Symbol) {
            role if is_affine => role,
            role @ (Role::Symbol | Role::Unknown) if op.is_speculatable(ir) && op.has_no_effects(ir) => role,
            _ => Role::Neither,
        }
    }

    /// The ops that it looks at may not be verified yet.
    fn role_of_extent(&mut self, mut source: Value, index: Value) -> Option<Role> {
        let ir = self.ir;
        if let role @ (Role::Symbol | Role::Unknown) = self.role_by_place(source) {
            return Some(role);
        }
        let dim = usize::try_from(index.constant_int(ir)?).ok()?;
        while let Some(cast) = source.producer::<Cast>(ir) {
            self.budget = self.budget.checked_sub(1)?;
            source = *cast.operands(ir).first().filter(|source| source.ty(ir).rank().is_some())?;
        }
        let (maker, shape) = (source.op(ir)?, shape_of(ir, source));
        let extent = if let Some(view) = maker.cast::<View>(ir) {
            extent_from(shape, view.sizes(ir), dim)?
        } else if let Some(subview) = maker.cast::<SubView>(ir) {
            // Dropped dimensions are static, so the dynamic extents are the dynamic sizes, in order.
            extent_from(shape, subview.sizes(ir), dim)?
        } else {
            extent_from(shape, maker.cast::<Alloc>(ir)?.sizes(ir), dim)?
        };
        match extent {
            Mixed::Static(_) => Some(Role::Symbol),
            Mixed::Dynamic(size) => Some(self.role(size)).filter(|&role| role != Role::Dimension),
        }
    }
}
