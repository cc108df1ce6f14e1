//! The two ops that have a region.

use ir_core::{Attr, DYNAMIC, Ir, SymbolTables, Type, Verdict, counted, ensure};
use rustc_hash::FxHashSet;

use super::values::{bound_axes, check_shardings};
use crate::sdy::attrs::parts;
use crate::sdy::axes::{Mesh, Span, total_size};
use crate::sdy::ops::{ManualComputation, NamedComputation};
use crate::sdy::shardings::Sharding;
use crate::shared::dims::Numbers;
use crate::shared::inference::{Inferred, Parts};
use crate::shared::regions::{Signature, ends_in_carried_op};

pub(crate) fn named(op: &Parts<'_>) -> Inferred {
    let Some(body) = op.signature(0) else { return Ok(Default::default()) };
    body.takes("body", &op.types())?;
    Ok(body.returned)
}

pub(crate) fn named_shardings(ir: &Ir, op: NamedComputation, tables: &mut SymbolTables) -> Verdict {
    for (shardings, noun, types) in
        [(op.in_shardings(ir), "operand", op.operand_types(ir)), (op.out_shardings(ir), "result", op.result_types(ir))]
    {
        if let Some(shardings) = shardings {
            check_shardings(ir, *op, shardings, (noun, &types), tables)?;
        }
    }
    Ok(())
}

pub(crate) fn manual(ir: &Ir, op: ManualComputation, tables: &mut SymbolTables) -> Verdict {
    let mut manual_axes = FxHashSet::default();
    for &name in parts(op.manual_axes(ir)) {
        ensure!(manual_axes.insert(name), "has the manual axis {name} twice");
    }
    for name in bound_axes(ir, *op) {
        ensure!(
            !manual_axes.contains(&name),
            "binds the axis {name}, though a manual computation around it has bound that"
        );
    }
    let Some(body) = Signature::of(ir, op.body(ir)) else { return Ok(()) };
    let mut common: Option<Mesh> = None;
    for (noun, shardings, outer, inner) in [
        ("operand", op.in_shardings(ir), op.operand_types(ir), Some(&body.arguments)),
        (
            "result",
            op.out_shardings(ir),
            op.result_types(ir),
            Some(&body.returned).filter(|_| !ends_in_carried_op(ir, *op)),
        ),
    ] {
        let shardings = check_shardings(ir, *op, shardings, (noun, &outer), tables)?;
        let Some(inner) = inner else { continue };
        ensure!(inner.len() == outer.len(), "has {}, but its body has {}", counted(outer.len(), noun), inner.len());
        for (index, sharding) in shardings.iter().enumerate() {
            let Some(sharding) = sharding else { continue };
            if !sharding.mesh.is_empty() {
                ensure!(*common.get_or_insert(sharding.mesh) == sharding.mesh, "needs one mesh for all its shardings");
            }
            check_local_type(sharding, &manual_axes, outer[index], inner[index])
                .map_err(|error| error.with_prefix(&format!("for {noun} #{index} ")))?;
        }
    }
    match common {
        Some(mesh) => parts(op.manual_axes(ir)).iter().try_for_each(|&name| mesh.axis(name).map(drop)),
        None => Ok(()),
    }
}

/// Checks that `local` is one device's part of `global`, along the manual axes.
fn check_local_type(sharding: &Sharding, manual_axes: &FxHashSet<Attr>, global: Type, local: Type) -> Verdict {
    let is_manual = |span: &Span| manual_axes.contains(&sharding.mesh.name(span.axis));
    let mut shape = Numbers::from_slice(global.shape().unwrap_or_default());
    for (dim, (spans, size)) in sharding.dims.iter().zip(&mut shape).enumerate() {
        ensure!(
            spans.is_sorted_by_key(|span| !is_manual(span)),
            "has a manual axis after a free one in dimension {dim}"
        );
        let count = total_size(spans.iter().filter(|span| is_manual(span)));
        if *size != DYNAMIC {
            ensure!(*size % count == 0, "cannot cut the {size} of dimension {dim} into {count} equal parts");
            *size /= count;
        }
    }
    let is_part = if global.shape().is_some() {
        (local.shape(), local.element()) == (Some(&shape), global.element())
    } else {
        local == global
    };
    ensure!(is_part, "gives each device the shape {shape:?} of `{global}`, but its body has `{local}`");
    Ok(())
}
