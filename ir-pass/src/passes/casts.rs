//! `reconcile-unrealized-casts`

use ir_core::builtin::UnrealizedCast;
use ir_core::internal::SideTable;
use ir_core::internal::methods::*;
use ir_core::{Diagnostic, Ir, Op, Values};

use crate::{Pass, PassContext, PassInfo, PassOutcome, PassScope};

pub(super) const INFO: PassInfo = PassInfo::new(
    "reconcile-unrealized-casts",
    "Remove conversion casts that undo each other or are unused",
    |_, _| Ok(Box::new(ReconcileUnrealizedCasts)),
);

/// Removes the `unrealized_conversion_cast` ops that lead back to the types they came from, and unused ones.
///
/// `cast(cast(%x : A to B) : B to A)` becomes `%x`. Such a cast only marks a change of type and computes nothing, so
/// the types in between do not matter. Each cast must take all results of the one before, in order.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReconcileUnrealizedCasts;

impl Pass for ReconcileUnrealizedCasts {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let casts: Vec<Op> = context.ops_in(ir, op).into_iter().filter(|op| op.is::<UnrealizedCast>(ir)).collect();
        Ok(reconcile_casts(ir, &casts).into())
    }
}

/// The cast whose results are exactly the operands of `cast`.
fn feeder(ir: &Ir, cast: Op) -> Option<Op> {
    let inner = *cast.operands(ir).first()?.producer::<UnrealizedCast>(ir)?;
    (inner.results(ir) == cast.operands(ir)).then_some(inner)
}

/// Reconciles those of `casts` that still exist, and tells whether anything changed.
pub(crate) fn reconcile_casts(ir: &mut Ir, casts: &[Op]) -> bool {
    /// No conversion leaves longer chains, and a graph region may hold a cycle.
    const LONGEST_CHAIN: usize = 64;
    let casts: Vec<Op> = casts.iter().copied().filter(|cast| cast.is_live(ir)).collect();
    let mut is_listed = SideTable::<Op, bool>::default();
    for &cast in &casts {
        is_listed.set(cast, true);
        let wanted = cast.result_types(ir);
        let mut chain = std::iter::successors(Some(cast), |&link| feeder(ir, link)).take(LONGEST_CHAIN);
        if let Some(origin) =
            chain.find(|link| link.operand_types(ir) == wanted && link.operands(ir) != cast.results(ir))
        {
            let values: Values = origin.operands(ir).into();
            for (index, &value) in values.iter().enumerate() {
                ir.replace_uses(cast.result(ir, index), value);
            }
        }
    }
    // A cast is needed if anything but casts that are not needed uses it.
    let has_real_user =
        |cast: &Op| cast.results(ir).iter().flat_map(|result| result.users(ir)).any(|user| !is_listed.get(user));
    let mut pending: Vec<Op> = casts.iter().copied().filter(has_real_user).collect();
    let mut is_needed = SideTable::<Op, bool>::default();
    while let Some(cast) = pending.pop() {
        if is_listed.get(cast) && !is_needed.set(cast, true) {
            pending.extend(cast.operands(ir).iter().filter_map(|operand| operand.op(ir)));
        }
    }
    let dead: Vec<Op> = casts.into_iter().filter(|&cast| !is_needed.get(cast)).collect();
    for &cast in &dead {
        ir.drop_references(cast);
    }
    for &cast in &dead {
        ir.erase_op(cast);
    }
    !dead.is_empty()
}
