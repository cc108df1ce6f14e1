//! Finding what cannot be lowered, before anything is changed.

use ir_core::{Diagnostic, Ir, Op, Type, Value, Verdict, bail, ensure};
use rustc_hash::FxHashSet;

use super::way_of;
use crate::shared::constraints::is_token;
use crate::shared::tensor::{is_foreign, tuple_members};

/// The highest rank that is lowered. Each dimension may become a loop inside the last.
const HIGHEST_RANK: usize = 32;

/// Whether it belongs to one of the three dialects.
pub(super) fn is_ours(ir: &Ir, op: Op) -> bool {
    matches!(op.name(ir).dialect(), "stablehlo" | "chlo" | "sdy")
}

/// Whether each process is a group of its own, so that a collective gives its operands.
pub(super) fn is_within_one_device(ir: &Ir, op: Op) -> bool {
    let groups = op.property(ir, "replica_groups").and_then(|groups| groups.ty()?.shape());
    matches!(groups, Some([_, 1] | [0, _])) && op.operand_types(ir) == op.result_types(ir)
}

/// Whether there is anything to lower in `root`.
pub(super) fn check(ir: &Ir, root: Op) -> Result<bool, Diagnostic> {
    let mut seen = FxHashSet::default();
    check_inside(ir, root, false, &mut seen)?;
    Ok(!seen.is_empty())
}

/// `is_copied` says whether the regions of `parent` are lowered into those of a new op.
fn check_inside(ir: &Ir, parent: Op, is_copied: bool, seen: &mut FxHashSet<Op>) -> Verdict {
    for op in parent.children(ir) {
        check_op(ir, op, is_copied, seen)
            .map_err(|error| op.error(ir, format!("cannot be lowered: {}", error.message())))?;
        if !op.regions(ir).is_empty() {
            check_inside(ir, op, is_copied || is_ours(ir, op), seen)?;
        }
        if is_ours(ir, op) {
            seen.insert(op);
        }
    }
    Ok(())
}

fn check_op(ir: &Ir, op: Op, is_copied: bool, seen: &FxHashSet<Op>) -> Verdict {
    let comes_later = |value: &Value| value.op(ir).is_some_and(|source| is_ours(ir, source) && !seen.contains(&source));
    ensure!(!op.operands(ir).iter().any(comes_later), "it stands before the op that defines its operand");
    if !is_ours(ir, op) {
        ensure!(!is_copied || op.regions(ir).is_empty(), "it has regions, and stands in an op of StableHLO");
        return Ok(());
    }
    let arguments: Vec<Value> = op.blocks(ir).flat_map(|block| block.arguments(ir)).copied().collect();
    for value in op.operands(ir).iter().chain(op.results(ir)).chain(&arguments) {
        check_type(value.ty(ir))?;
    }
    match op.name(ir).as_str() {
        "stablehlo.return" | "sdy.return" if op.def(ir).is_registered() => {
            ensure!(op.parent(ir).is_some_and(|parent| is_ours(ir, parent)), "it must end a region of StableHLO");
        }
        "stablehlo.custom_call" if way_of(ir, op).is_none() => {
            bail!("its target {} is not known", op.property(ir, "call_target_name").unwrap_or(ir_core::Attr::UNIT));
        }
        name if name.starts_with("chlo.") => bail!("`--chlo-legalize-to-stablehlo` must come first"),
        _ if way_of(ir, op).is_none() && op.property(ir, "replica_groups").is_some() => bail!("it needs other devices"),
        _ if way_of(ir, op).is_none() => bail!("it has no lowering for one device"),
        "sdy.manual_computation" => {
            let returned = op.children(ir).last().map(|last| last.operand_types(ir));
            let is_whole = arguments.iter().map(|value| value.ty(ir)).eq(op.operand_types(ir))
                && returned == Some(op.result_types(ir));
            ensure!(is_whole, "it needs other devices");
        }
        "stablehlo.reduce" | "stablehlo.reduce_window" => {
            ensure!(arguments.into_iter().all(|value| value.ty(ir).rank() == Some(0)), "its reducer must take scalars");
        }
        "stablehlo.constant" | "sdy.constant" => super::movement::check_constant(ir, op)?,
        "stablehlo.rng_bit_generator" => super::random::check(ir, op)?,
        _ => {}
    }
    Ok(())
}

fn check_type(ty: Type) -> Verdict {
    if let Some(members) = tuple_members(ty) {
        return members.iter().copied().try_for_each(check_type);
    }
    if is_token(ty) {
        return Ok(());
    }
    ensure!(
        ty.is_tensor() && !is_foreign(ty.element_or_self()) && ty.encoding().is_none(),
        "`{ty}` is no plain tensor"
    );
    ensure!(ty.has_static_shape(), "`{ty}` has no static shape");
    ensure!(ty.rank() <= Some(HIGHEST_RANK), "`{ty}` has more than {HIGHEST_RANK} dimensions");
    ensure!(ty.element_count().is_some_and(|count| count < 1 << 48), "`{ty}` is larger than any memory");
    Ok(())
}
