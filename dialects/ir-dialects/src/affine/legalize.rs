//! Making ops that were read from old text meet today's rules for dimensions and symbols.
//!
//! A loop's variable that is used as a symbol becomes a dimension, if the map stays affine. An op
//! that this does not help is lowered, which in turn lowers the loops inside it that depend on it.

use ir_core::{AffineExpr, AffineKind, AffineOp, Attr, Ir, Op, PropertySpec, Region, Rewriter, Value, Verdict, ensure};

use super::applied::{Applied, Side};
use super::lower::arithmetic::lower_computation;
use super::lower::control::{lower_for, lower_if};
use super::ops::{Apply, For, If, MapUser, Yield};
use super::scope::Role;

pub(crate) fn applies_to(ir: &Ir, op: Op) -> bool {
    op.is::<For>(ir) || op.is::<If>(ir) || op.is::<Apply>(ir)
}

/// Leaves alone an op that is valid, or malformed. If it `is_strict`, a value has only the roles that
/// it is known to have.
pub(crate) fn run(rw: &mut Rewriter<'_>, op: Op, is_strict: bool) -> Verdict {
    let Some(maps) = well_formed_maps(rw, op) else { return Ok(()) };
    let role = |value| match Role::of(rw, value).min(Role::seen_from(rw, op, value)) {
        // An `affine.apply` takes values that have no role.
        _ if op.is::<Apply>(rw) => {
            Some(Role::of(rw, value)).filter(|&role| role == Role::Dimension).unwrap_or(Role::Symbol)
        }
        Role::Unknown if !is_strict => Role::Symbol,
        role => role,
    };
    match maps.iter().map(|applied| with_proper_roles(applied, role)).collect::<Option<Vec<_>>>() {
        Some(proper) if proper == maps => {}
        Some(proper) => rw.modify(op, |ir| set_maps(ir, op, &proper)),
        None => lower(rw, op)?,
    }
    Ok(())
}

/// The maps of `op` with their inputs, if it has all the parts that rewriting it relies on.
fn well_formed_maps(ir: &Ir, op: Op) -> Option<Vec<Applied>> {
    let def = op.def(ir);
    let has_property = |(index, spec): (usize, &PropertySpec)| {
        op.property_at(ir, index).is_some_and(|value| spec.constraint().accepts(value))
    };
    let is_bare_yield = |end: Op| end.is::<Yield>(ir) && end.results(ir).is_empty() && end.regions(ir).is_empty();
    let ends_well = |region: &Region| {
        region.is_empty(ir) || region.only_block(ir).and_then(|block| block.last_op(ir)).is_some_and(is_bare_yield)
    };
    let has_parts = def.properties().iter().enumerate().all(has_property)
        && op.regions(ir).len() == def.regions().len()
        && op.regions(ir).iter().all(ends_well)
        && op.successors(ir).is_empty();
    let maps = match (op.cast::<For>(ir), op.cast::<If>(ir)) {
        _ if !has_parts => return None,
        (Some(counted), _) => {
            let sizes = op.property(ir, "operandSegmentSizes").and_then(Attr::as_int_array)?;
            let covers_all = sizes.len() == 3 && sizes.iter().sum::<i64>() == op.operands(ir).len() as i64;
            covers_all.then(|| Side::BOTH.map(|side| counted.bound(ir, side)).into())?
        }
        (_, Some(conditional)) => vec![conditional.applied(ir)],
        _ => {
            let applied = op.cast::<MapUser>(ir)?.applied(ir);
            (op.results(ir).len() == 1 && applied.map.results().len() == 1).then(|| vec![applied])?
        }
    };
    let fits = |applied: &Applied| {
        applied.map.num_inputs() as usize == applied.inputs.len()
            && !applied.map.results().is_empty()
            && applied.inputs.iter().all(|input| input.ty(ir).is_index())
    };
    maps.iter().all(fits).then_some(maps)
}

/// The same function, with each input in a role that it may play.
fn with_proper_roles(applied: &Applied, role: impl Fn(Value) -> Role) -> Option<Applied> {
    let (dims, old_symbols) = applied.split();
    if dims.iter().any(|&dim| role(dim) > Role::Dimension) {
        return None;
    }
    let mut dims = dims.to_vec();
    let mut symbols = Vec::new();
    let mut leaves = Vec::new();
    for &value in old_symbols {
        let (list, leaf): (_, fn(u32) -> AffineExpr) = match role(value) {
            Role::Symbol => (&mut symbols, AffineExpr::symbol),
            Role::Dimension => (&mut dims, AffineExpr::dim),
            Role::Unknown | Role::Neither => return None,
        };
        leaves.push(leaf(list.len() as u32));
        list.push(value);
    }
    if symbols.len() == old_symbols.len() {
        return Some(applied.clone());
    }
    let results = applied.map.results();
    results.iter().try_for_each(|&result| varies(result, &leaves).map(drop))?;
    let results: Vec<AffineExpr> = results.iter().map(|result| result.replace(&[], &leaves)).collect();
    Some(Applied::from_parts(&results, &dims, &symbols))
}

/// Whether `expr` has a dimension once its symbols are these `leaves`, unless it is then not affine.
fn varies(expr: AffineExpr, leaves: &[AffineExpr]) -> Option<bool> {
    match expr.kind() {
        AffineKind::Binary(op, left, right) => match (op, varies(left, leaves)?, varies(right, leaves)?) {
            (AffineOp::Add, left, right) | (_, left, right @ false) | (AffineOp::Mul, left @ false, right) => {
                Some(left || right)
            }
            _ => None,
        },
        _ => Some(expr.as_symbol().map_or(expr, |symbol| leaves[symbol as usize]).as_dim().is_some()),
    }
}

fn set_maps(ir: &mut Ir, op: Op, maps: &[Applied]) {
    if let Some(counted) = op.cast::<For>(ir) {
        for (side, bound) in Side::BOTH.into_iter().zip(maps) {
            counted.set_bound(ir, side, bound);
        }
    } else if let Some(conditional) = op.cast::<If>(ir) {
        conditional.set_applied(ir, &maps[0]);
    } else {
        ir.set_attribute(op, "map", maps[0].map);
        ir.set_operands(op, &maps[0].inputs);
    }
}

fn lower(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let attributes = op.attributes(rw);
    let block = op.block(rw);
    let next = op.next(rw);
    let previous = op.previous(rw);
    let lowered = match (op.cast(rw), op.cast(rw)) {
        (Some(counted), _) => lower_for(rw, counted),
        (_, Some(conditional)) => lower_if(rw, conditional),
        _ => op.cast(rw).and_then(|apply| lower_computation(rw, apply)),
    };
    ensure!(lowered.is_some(), "breaks today's affine rules, and has a divisor that is not positive");
    let last = next.map_or_else(|| block?.last_op(rw), |next| next.previous(rw));
    if let Some(heir) = last.filter(|_| last != previous) {
        for &(name, value) in attributes {
            rw.set_attribute(heir, &name.text(), value);
        }
    }
    Ok(())
}
