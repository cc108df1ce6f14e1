//! The rules of `affine` ops.

use ir_core::interfaces::{Memo, SharedCheck};
use ir_core::{DYNAMIC, Diagnostic, Ir, Op, OpView, Signedness, Type, Value, Verdict, bail, counted, ensure};

use super::applied::{Applied, Side, dma_parts};
use super::ops::{
    Apply, Delinearize, DmaStart, For, If, Linearize, Load, MapUser, Parallel, Prefetch, Store, Yield, dma_map_names,
};
use super::scope::{Role, Roles};
use crate::shared::lists::ints;
use crate::shared::mixed::verify_mixed;
use crate::shared::verify::{verify_body_arguments, verify_like_results};

/// Checks that there is one value per input. `what` names the map or set.
fn input_count(applied: &Applied, what: &str) -> Verdict {
    let wanted = applied.map.num_inputs() as usize;
    let found = applied.inputs.len();
    ensure!(wanted == found, "has {} for {what}, which takes {wanted}", counted(found, "operand"));
    Ok(())
}

/// Checks that `value` may play the role `wanted` in `user`.
fn role(roles: &mut Roles, ir: &Ir, user: Op, value: Value, wanted: Role) -> Verdict {
    let fits = |role| role <= wanted || role == Role::Unknown;
    if fits(roles.of(ir, value)) || fits(roles.seen_from(ir, user, value)) {
        return Ok(());
    }
    let (noun, help) = match wanted {
        Role::Symbol => ("symbol", "a symbol is an `index` that stays the same throughout the function"),
        _ => {
            ("dimension", "a dimension is a symbol, an affine loop's induction variable, or an `affine.apply` of those")
        }
    };
    let error = Diagnostic::error(format!("uses a value as a {noun} that cannot be one"));
    Err(error.with_note(value.location(ir), "the value is defined here").with_help(help))
}

/// Checks that the inputs of an op's maps are valid dimensions and symbols.
pub(super) struct InputRoles;

impl SharedCheck for InputRoles {
    fn verify(&self, ir: &Ir, op: Op, memo: &mut Memo) -> Verdict {
        let roles: &mut Roles = memo.entry();
        if op.is::<Apply>(ir) {
            // A value with no role at all is allowed, so that the op can be used outside affine loops.
            for &symbol in MapUser::wrap(op).applied(ir).split().1 {
                if roles.of(ir, symbol) == Role::Dimension {
                    role(roles, ir, op, symbol, Role::Symbol)?;
                }
            }
            return Ok(());
        }
        let mut check = |applied: Applied, for_symbols: Role| {
            let (dims, symbols) = applied.split();
            dims.iter().try_for_each(|&dim| role(roles, ir, op, dim, Role::Dimension))?;
            symbols.iter().try_for_each(|&symbol| role(roles, ir, op, symbol, for_symbols))
        };
        // A prefetch or a DMA op takes any dimension as a symbol too.
        if let Some(access) = op.cast::<MapUser>(ir) {
            check(access.applied(ir), if op.is::<Prefetch>(ir) { Role::Dimension } else { Role::Symbol })
        } else if let Some(counted) = op.cast::<For>(ir) {
            Side::BOTH.into_iter().try_for_each(|side| check(counted.bound(ir, side), Role::Symbol))
        } else if let Some(parallel) = op.cast::<Parallel>(ir) {
            Side::BOTH.into_iter().try_for_each(|side| check(parallel.bounds(ir, side), Role::Symbol))
        } else if let Some(conditional) = op.cast::<If>(ir) {
            check(conditional.applied(ir), Role::Symbol)
        } else {
            let mut places = dma_parts(ir, op).into_iter().flat_map(|parts| parts.0);
            places.try_for_each(|(_, subscripts)| check(subscripts, Role::Dimension))
        }
    }
}

pub(super) fn apply(ir: &Ir, op: MapUser) -> Verdict {
    let applied = op.applied(ir);
    input_count(&applied, "its map")?;
    ensure!(applied.map.results().len() == 1, "needs a map with one result, but has {}", applied.map.results().len());
    Ok(())
}

pub(super) fn extremum(ir: &Ir, op: MapUser) -> Verdict {
    let applied = op.applied(ir);
    ensure!(!applied.map.results().is_empty(), "needs a map with at least one result");
    input_count(&applied, "its map")
}

fn basis(digits: usize, numbers: &[i64], values: &[Value]) -> Verdict {
    ensure!(
        digits == numbers.len() || digits == numbers.len() + 1,
        "has a basis of {}, so it needs that many indices or one more, but has {digits}",
        counted(numbers.len(), "bound")
    );
    verify_mixed("bound", numbers.len(), numbers, values)
}

pub(super) fn delinearize(ir: &Ir, op: Delinearize) -> Verdict {
    let numbers = ints(op.static_basis(ir));
    basis(op.digits(ir).len(), numbers, op.dynamic_basis(ir))?;
    match numbers.iter().find(|&&bound| bound <= 0 && bound != DYNAMIC) {
        Some(bound) => bail!("has {bound} in its basis, which must be positive"),
        None => Ok(()),
    }
}

pub(super) fn linearize(ir: &Ir, op: Linearize) -> Verdict {
    basis(op.digits(ir).len(), ints(op.static_basis(ir)), op.dynamic_basis(ir))
}

pub(super) fn counting_loop(ir: &Ir, op: For) -> Verdict {
    verify_body_arguments(ir, op.body(ir), 1, Type::INDEX, op.results(ir).len())?;
    ensure!(op.stride(ir) >= 0, "has the step {}, which cannot be negative", op.stride(ir));
    for side in Side::BOTH {
        let bound = op.bound(ir, side);
        let what = side.pick("its lower bound", "its upper bound");
        input_count(&bound, what)?;
        ensure!(!bound.map.results().is_empty(), "needs at least one result in {what}");
    }
    verify_like_results(ir, op.initial(ir), "initial value", *op)?;
    verify_like_results(ir, &op.body(ir).arguments(ir)[1..], "carried value", *op)
}

pub(super) fn conditional(ir: &Ir, op: If) -> Verdict {
    input_count(&op.applied(ir), "its condition")
}

/// Whether the reduction called `name` can combine values of type `ty`.
fn reduces(name: &str, ty: Type) -> bool {
    match name {
        "assign" => true,
        // The name says how to compare.
        "maxs" | "mins" | "maxu" | "minu" if ty.is_signless_integer() => true,
        "maxs" | "mins" => ty.signedness() == Some(Signedness::Signed),
        "maxu" | "minu" => ty.signedness() == Some(Signedness::Unsigned),
        _ if name.ends_with('f') => ty.is_float(),
        _ => ty.is_integer(),
    }
}

pub(super) fn parallel(ir: &Ir, op: Parallel) -> Verdict {
    let rank = op.strides(ir).len();
    verify_body_arguments(ir, op.body(ir), rank, Type::INDEX, 0)?;
    for side in Side::BOTH {
        let bounds = op.bounds(ir, side);
        let what = side.pick("its lower bounds", "its upper bounds");
        let sizes: Vec<i64> = op.group_sizes(ir, side).take(rank + 1).collect();
        ensure!(sizes.len() == rank, "has {}, and needs as many groups in {what}", counted(rank, "dimension"));
        ensure!(sizes.iter().all(|&size| size > 0), "has an empty group in {what}");
        let wanted = sizes.iter().sum::<i64>();
        let found = bounds.map.results().len();
        ensure!(wanted == found as i64, "has {} in {what}, but groups of {wanted} in all", counted(found, "result"));
        input_count(&bounds, what)?;
    }
    let reductions = op.reduction_names(ir).count();
    let results = op.results(ir).len();
    ensure!(reductions == results, "has {} for {}", counted(reductions, "reduction"), counted(results, "result"));
    for (name, ty) in op.reduction_names(ir).zip(op.result_types(ir)) {
        ensure!(reduces(name, ty), "cannot reduce values of type `{ty}` with `{name}`");
    }
    Ok(())
}

pub(super) fn yielded_values(ir: &Ir, op: Yield) -> Verdict {
    op.parent(ir).map_or(Ok(()), |parent| verify_like_results(ir, op.values(ir), "value", parent))
}

fn subscript_count(memref: Type, subscripts: &Applied) -> Verdict {
    let rank = memref.rank().unwrap_or(0);
    let found = subscripts.map.results().len();
    ensure!(rank == found, "has {} for `{memref}`, which has rank {rank}", counted(found, "subscript"));
    Ok(())
}

pub(super) fn access(ir: &Ir, op: MapUser) -> Verdict {
    let memref = op.operand(ir, op.memref_position(ir)).ty(ir);
    let subscripts = op.applied(ir);
    let value = op.moved_value(ir).ty(ir);
    let element = if op.is::<Load>(ir) || op.is::<Store>(ir) { value } else { value.element_or_self() };
    ensure!(memref.element() == Some(element), "moves `{element}`, which is not the element type of `{memref}`");
    subscript_count(memref, &subscripts)?;
    input_count(&subscripts, "its subscripts")
}

pub(super) fn prefetch(ir: &Ir, op: Op) -> Verdict {
    let subscripts = MapUser::wrap(op).applied(ir);
    subscript_count(op.operand(ir, 0).ty(ir), &subscripts)?;
    input_count(&subscripts, "its subscripts")
}

pub(super) fn dma(ir: &Ir, op: Op) -> Verdict {
    let Some((places, sizes)) = dma_parts(ir, op) else {
        let names = dma_map_names(op.name(ir)).join("`, `");
        bail!("needs an affine map in `{names}`, and for each a memref and the map's inputs")
    };
    for (memref, _) in &places {
        let ty = memref.ty(ir);
        ensure!(ty.is_memref() && ty.rank().is_some(), "has subscripts for `{ty}`, which is not a ranked memref");
    }
    let sizes = &op.operands(ir)[sizes];
    let may_stride = op.is::<DmaStart>(ir);
    ensure!(
        sizes.len() == 1 || may_stride && sizes.len() == 3,
        "has {} after its memrefs, but needs an element count{}",
        counted(sizes.len(), "operand"),
        if may_stride { ", and then either nothing or a stride and a count per stride" } else { "" }
    );
    ensure!(sizes.iter().all(|size| size.ty(ir).is_index()), "needs counts and strides of type `index`");
    Ok(())
}
