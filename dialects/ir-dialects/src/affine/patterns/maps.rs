//! The patterns of the ops that have a map or a set.

use ir_core::{AffineExpr, Ir, Op, OpState, OpView, Rewriter, Values};

use crate::affine::applied::{Applied, Exprs};
use crate::affine::bounds::Coefficients;
use crate::affine::ops::{Apply, If, MapUser};
use crate::shared::edits::replace;
use crate::shared::ops::last_group;
use crate::shared::regions::replace_by_region;

/// Merging stops at this many candidates, or a chain of `affine.min` would grow with its length squared.
const MAX_CANDIDATES: usize = 64;

/// Replaces `op` by one like it with another map.
fn rebuild(rw: &mut Rewriter<'_>, op: MapUser, applied: &Applied) -> Option<()> {
    let mut state = OpState::new(op.name(rw), op.location(rw)).with_all(&op.properties(rw).collect::<Vec<_>>());
    state.set("map", applied.map);
    let others = op.operand_range(rw, last_group(rw, *op)).start;
    let state = state.operands(&op.operands(rw)[..others]).operands(&applied.inputs);
    replace(rw, op, state.results(&op.result_types(rw)))
}

/// `load %m[apply (d0 + 1)(%i) mod 8]`, where `%i` counts from 0 to 4, becomes `load %m[%i + 1]`. As everywhere in
/// `affine`, sums and products are assumed not to overflow, and divisors to be positive.
pub(in crate::affine) fn simplify_map(rw: &mut Rewriter<'_>, op: MapUser) -> Option<()> {
    let old = op.applied(rw);
    let new = old.composed(rw).canonical(rw).narrowed(rw);
    (new != old).then(|| rebuild(rw, op, &new))?
}

/// `min (x)` becomes `apply (x)`. Only if no symbol varies with a loop.
pub(in crate::affine) fn extremum_of_one(rw: &mut Rewriter<'_>, op: MapUser) -> Option<()> {
    let applied = Some(op.applied(rw)).filter(|applied| applied.map.results().len() == 1)?;
    // `affine.apply` is stricter about what may be a symbol.
    let applied = Some(applied.canonical(rw)).filter(|applied| !applied.has_dimension_as_symbol(rw))?;
    replace(rw, op, Apply::at(op.location(rw)).with("map", applied.map).operands(&applied.inputs))
}

/// `min(x, y, x)` becomes `min(x, y)`.
pub(in crate::affine) fn drop_repeated_candidates(rw: &mut Rewriter<'_>, op: MapUser) -> Option<()> {
    let old = op.applied(rw);
    let new = old.without_repeats();
    (new.map != old.map).then(|| rebuild(rw, op, &new))?
}

/// `min(min(x, y), z)` becomes `min(z, x, y)`. Only where the inner op is of the same kind and a whole candidate: under
/// a negative factor, a minimum is a maximum.
pub(in crate::affine) fn merge_nested_extrema(rw: &mut Rewriter<'_>, op: MapUser) -> Option<()> {
    let outer = op.applied(rw);
    let nested = |candidate: AffineExpr| {
        outer
            .value_of(candidate)?
            .op(rw)
            .filter(|&inner| inner.name(rw) == op.name(rw) && follows_its_inputs(rw, inner))
    };
    outer.map.results().iter().find_map(|&candidate| nested(candidate))?;
    let mut candidates: Exprs =
        outer.map.results().iter().copied().filter(|&candidate| nested(candidate).is_none()).collect();
    let mut dims = Values::from(outer.split().0);
    let mut symbols = Values::from(outer.split().1);
    for inner in outer.map.results().iter().filter_map(|&candidate| nested(candidate)) {
        let inner = MapUser::wrap(inner).applied(rw);
        let shift =
            |result: &AffineExpr| result.shift_dims(0, dims.len() as u32).shift_symbols(0, symbols.len() as u32);
        candidates.extend(inner.map.results().iter().map(shift));
        dims.extend_from_slice(inner.split().0);
        symbols.extend_from_slice(inner.split().1);
        if candidates.len() > MAX_CANDIDATES {
            return None;
        }
    }
    rebuild(rw, op, &Applied::from_parts(&candidates, &dims, &symbols))
}

/// Whether `op` uses nothing that its block defines later. In a graph region it may be part of a cycle.
fn follows_its_inputs(ir: &Ir, op: Op) -> bool {
    let mut makers = op.operands(ir).iter().filter_map(|input| input.op(ir));
    makers.all(|maker| maker.block(ir) != op.block(ir) || maker.is_before(ir, op))
}

/// `min (d0 + 1, 4)` becomes `min (4, d0 + 1)`: linear candidates are ordered by their coefficients, which changes no
/// value.
pub(in crate::affine) fn sort_candidates(rw: &mut Rewriter<'_>, op: MapUser) -> Option<()> {
    let old = op.applied(rw);
    let keyed = old.map.results().iter().map(|&result| Some((old.coefficients(result)?, result)));
    let mut keyed: Vec<(Coefficients, AffineExpr)> = keyed.collect::<Option<_>>()?;
    if keyed.is_sorted_by(|a, b| a.0 <= b.0) {
        return None;
    }
    keyed.sort_by(|a, b| a.0.cmp(&b.0));
    rebuild(rw, op, &old.with_results(&keyed.iter().map(|entry| entry.1).collect::<Exprs>()))
}

/// `if (0 == 0) { a } else { b }` becomes `a`, and with `1 == 0` it becomes `b`. Only if no op needs the conditional as
/// its parent.
pub(in crate::affine) fn take_known_branch(rw: &mut Rewriter<'_>, op: If) -> Option<()> {
    let &[(side, true)] = op.set(rw).constraints() else { return None };
    let region = op.region(rw, side.as_constant().filter(|number| matches!(number, 0 | 1))? as usize);
    replace_by_region(rw, *op, region, &[])
}
