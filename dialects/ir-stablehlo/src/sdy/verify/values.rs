//! The sharding of one value.

use ir_core::interfaces::{Call, Callable};
use ir_core::{Attr, Diagnostic, Ir, Op, SymbolTables, Type, Verdict, bail, counted, ensure};

use crate::sdy::attrs::{items, parts};
use crate::sdy::ops::{DataFlowEdge, FuncDataFlowEdge, ManualComputation, NamedComputation};
use crate::sdy::shardings::Sharding;
use crate::shared::tensor::is_foreign;

/// The axes that the manual computations around `op` have bound.
pub(super) fn bound_axes(ir: &Ir, op: Op) -> impl Iterator<Item = Attr> {
    let around =
        op.ancestors(ir).filter(move |&outer| outer != op).filter_map(|outer| outer.cast::<ManualComputation>(ir));
    around.flat_map(|manual| parts(manual.manual_axes(ir))).copied()
}

/// Checks the sharding `attr`, which `op` gives a value of the type `ty`. `None` if its mesh is not known.
pub(super) fn check_sharding(
    ir: &Ir,
    op: Op,
    attr: Attr,
    ty: Type,
    tables: &mut SymbolTables,
) -> Result<Option<Sharding>, Diagnostic> {
    let Some(sharding) = Sharding::read(ir, op, attr, tables)? else { return Ok(None) };
    let mesh = sharding.mesh;
    mesh.check_disjoint(sharding.spans())?;
    mesh.check_order("its replicated axes", &sharding.replicated)?;
    mesh.check_order("its unreduced axes", &sharding.unreduced)?;
    for (dim, &written) in items(parts(attr)[1]).iter().enumerate() {
        if let &[axes, is_open, _priority] = parts(written) {
            let is_settled = items(axes).is_empty() && is_open == Attr::bool(false);
            ensure!(!is_settled, "gives dimension {dim} a priority, though that is closed and has no axes");
        }
    }
    for name in bound_axes(ir, op) {
        let is_used = sharding.spans().any(|span| mesh.name(span.axis) == name);
        ensure!(!is_used, "uses the axis {name}, though a manual computation around it has bound that");
    }
    check_fit(&sharding, ty)?;
    Ok(Some(sharding))
}

fn check_fit(sharding: &Sharding, ty: Type) -> Verdict {
    let is_blank = sharding.dims.is_empty() && sharding.spans().next().is_none();
    if sharding.mesh.is_maximal() {
        ensure!(is_blank, "puts a value on one device, so it cannot have dimensions or axes");
    } else if ty.is_shaped() {
        let Some(shape) = ty.shape() else { bail!("shards `{ty}`, which has no rank") };
        let count = sharding.dims.len();
        ensure!(count == shape.len(), "shards {}, but `{ty}` has {}", counted(count, "dimension"), shape.len());
    } else {
        ensure!(
            is_blank || is_foreign(ty) || ty == Type::UNKNOWN,
            "shards `{ty}`, so it cannot have dimensions or axes"
        );
    }
    Ok(())
}

/// Checks a sharding for each of `types`, whose values messages call `noun`.
pub(super) fn check_shardings(
    ir: &Ir,
    op: Op,
    shardings: Attr,
    (noun, types): (&str, &[Type]),
    tables: &mut SymbolTables,
) -> Result<Vec<Option<Sharding>>, Diagnostic> {
    let shardings = parts(shardings);
    ensure!(
        shardings.len() == types.len(),
        "has {} for {}",
        counted(shardings.len(), "sharding"),
        counted(types.len(), noun)
    );
    let check = |(index, (&attr, &ty)): (usize, (&Attr, &Type))| {
        check_sharding(ir, op, attr, ty, tables).map_err(|error| error.with_prefix(&format!("for {noun} #{index} ")))
    };
    shardings.iter().zip(types).enumerate().map(check).collect()
}

/// For an op whose property `sharding` is that of its one result.
pub(crate) fn own_sharding(ir: &Ir, op: Op, tables: &mut SymbolTables) -> Verdict {
    match op.property(ir, "sharding") {
        Some(attr) => check_sharding(ir, op, attr, op.result_type(ir, 0), tables).map(drop),
        None => Ok(()),
    }
}

pub(crate) fn data_flow_edge(ir: &Ir, edge: DataFlowEdge) -> Verdict {
    let input = edge.input(ir);
    ensure!(input.has_one_use(ir), "must be the only user of its operand");
    let holds_own_sharding = |op: Op| {
        let is_computation = op.is::<NamedComputation>(ir) || op.is::<ManualComputation>(ir);
        op.def(ir).is_registered() && op.name(ir).dialect() == "sdy" && !is_computation
    };
    ensure!(!input.op(ir).is_some_and(holds_own_sharding), "cannot follow an op of `sdy` other than a computation");
    Ok(())
}

pub(crate) fn func_data_flow_edge(ir: &Ir, edge: FuncDataFlowEdge) -> Verdict {
    let input = edge.input(ir);
    let is_unknown = |op: Op| !op.def(ir).is_registered();
    let is_valid = match input.op(ir) {
        Some(op) => is_unknown(op) || op.interface::<dyn Call>(ir).is_some(),
        None => input
            .block(ir)
            .and_then(|block| block.parent(ir))
            .is_none_or(|op| is_unknown(op) || op.interface::<dyn Callable>(ir).is_some()),
    };
    ensure!(is_valid, "needs an argument of a function, or a result of a call");
    ensure!(input.has_one_use(ir), "must be the only user of its operand");
    Ok(())
}
