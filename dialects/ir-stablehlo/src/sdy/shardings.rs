//! What a sharding says, and where that of a value is kept.

use ir_core::interfaces::Callable;
use ir_core::{Attr, Diagnostic, Ir, Op, SymbolTables, Value};

use super::attrs::{SHARDING, SHARDING_PER_VALUE, items, parts};
use super::axes::{Mesh, Span, Spans};
use super::ops::{DataFlowEdge, ManualComputation, NamedComputation};
use crate::stablehlo::ops::While;

/// The name under which ops, and the arguments and results of functions, have their shardings.
pub(super) const SHARDING_KEY: &str = "sdy.sharding";

/// A sharding whose axes have been found in its mesh.
#[derive(Clone)]
pub(super) struct Sharding {
    pub mesh: Mesh,
    pub dims: Vec<Spans>,
    pub replicated: Spans,
    pub unreduced: Spans,
}

impl Sharding {
    /// `None` if its mesh is not known.
    pub fn read(ir: &Ir, user: Op, attr: Attr, tables: &mut SymbolTables) -> Result<Option<Self>, Diagnostic> {
        let Some(&[mesh, dims, replicated, unreduced]) = SHARDING.parameters_of(attr) else { return Ok(None) };
        let Some(mesh) = Mesh::resolve(ir, user, mesh, tables)? else { return Ok(None) };
        Ok(Some(Self {
            mesh,
            dims: items(dims).iter().map(|&dim| mesh.spans(items(parts(dim)[0]))).collect::<Result<_, _>>()?,
            replicated: mesh.spans(items(replicated))?,
            unreduced: mesh.spans(items(unreduced))?,
        }))
    }

    /// The one that cuts nothing, on the same mesh.
    pub fn whole(&self) -> Self {
        Self {
            mesh: self.mesh,
            dims: vec![Spans::new(); self.dims.len()],
            replicated: Spans::new(),
            unreduced: Spans::new(),
        }
    }

    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        self.dims.iter().flatten().chain(&self.replicated).chain(&self.unreduced)
    }

    /// Leaves out the axes called `names`.
    pub fn remove_axes(&mut self, names: &[Attr]) {
        let mesh = self.mesh;
        for spans in self.dims.iter_mut().chain([&mut self.replicated, &mut self.unreduced]) {
            spans.retain(|span| !names.contains(&mesh.name(span.axis)));
        }
    }
}

fn nth(shardings: Option<Attr>, index: usize) -> Option<Attr> {
    SHARDING_PER_VALUE.parameters_of(shardings?)?.get(index).copied()
}

/// The sharding that is written for `value`. The op that holds it may not have been verified yet.
pub(super) fn written_for(ir: &Ir, value: Value) -> Option<Attr> {
    let index = value.index(ir);
    let found = match value.op(ir) {
        Some(op) => of_result(ir, op, index),
        None => {
            let parent = value.argument_of(ir).filter(|block| block.is_entry(ir))?.parent(ir)?;
            if parent.interface::<dyn Callable>(ir).is_some() {
                parent.property(ir, "arg_attrs")?.as_array()?.get(index)?.get(SHARDING_KEY)
            } else if parent.is::<While>(ir) {
                of_loop_value(ir, parent, index)
            } else {
                nth(parent.property(ir, "in_shardings"), index)
            }
        }
    };
    found.filter(|&attr| SHARDING.describes(attr))
}

fn of_result(ir: &Ir, op: Op, index: usize) -> Option<Attr> {
    if op.is::<ManualComputation>(ir) || op.is::<NamedComputation>(ir) {
        return nth(op.property(ir, "out_shardings"), index);
    }
    let own = ["sharding", "out_sharding"].into_iter().find_map(|name| op.property(ir, name));
    own.or_else(|| nth(op.attribute(ir, SHARDING_KEY), index))
}

/// The arguments of a loop share the sharding of its results, which an edge holds if there is one.
fn of_loop_value(ir: &Ir, op: Op, index: usize) -> Option<Attr> {
    let edge = op.results(ir).get(index)?.users(ir).next().filter(|user| user.is::<DataFlowEdge>(ir));
    edge.map_or_else(|| of_result(ir, op, index), |edge| of_result(ir, edge, 0))
}

/// The sharding of `value` as `user` sees it. In a manual computation, the manual axes are gone.
pub(super) fn sharding_of(
    ir: &Ir,
    user: Op,
    value: Value,
    tables: &mut SymbolTables,
) -> Result<Option<Sharding>, Diagnostic> {
    let Some(attr) = written_for(ir, value) else { return Ok(None) };
    let mut sharding = Sharding::read(ir, user, attr, tables)?;
    let manual = value.argument_of(ir).and_then(|block| block.parent(ir)?.cast::<ManualComputation>(ir));
    if let (Some(sharding), Some(manual)) = (&mut sharding, manual) {
        sharding.remove_axes(parts(manual.manual_axes(ir)));
    }
    Ok(sharding)
}
