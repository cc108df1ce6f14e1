//! The ops that change a sharding. Each must state the one that its axes make of its operand's.

use ir_core::{Attr, Diagnostic, Ir, Op, SymbolTables, Verdict, bail, ensure};

use super::values::check_sharding;
use crate::sdy::attrs::parts;
use crate::sdy::axes::{Mesh, Span, Spans, append, remove_suffix, total_size, union};
use crate::sdy::ops::{
    AllGather, AllReduce, AllSlice, AllToAll, CollectivePermute, ReduceScatter, ReplicatedToUnreduced,
    ShardedToUnreduced,
};
use crate::sdy::shardings::{Sharding, sharding_of, written_for};
use crate::shared::dims::{DimSet, Numbers, check_length, check_rising, number};

/// The shardings of the operand and the result.
struct Change {
    before: Sharding,
    after: Sharding,
}

impl Change {
    /// `None` if one of the two is not known.
    fn of(ir: &Ir, op: Op, tables: &mut SymbolTables) -> Result<Option<Self>, Diagnostic> {
        let (&[operand], Some(stated)) = (op.operands(ir), op.property(ir, "out_sharding")) else { return Ok(None) };
        let Some(after) = check_sharding(ir, op, stated, operand.ty(ir), tables)? else { return Ok(None) };
        let before = match sharding_of(ir, op, operand, tables)? {
            Some(before) => before,
            None if written_for(ir, operand).is_some() || has_unknown_source(ir, operand) => return Ok(None),
            None if op.is::<AllSlice>(ir) || op.is::<AllReduce>(ir) || op.is::<ReduceScatter>(ir) => after.whole(),
            None => bail!("needs an operand that has a sharding"),
        };
        ensure!(before.dims.len() == after.dims.len(), "needs shardings of one rank for its operand and its result");
        let may_differ = op.is::<CollectivePermute>(ir) || before.mesh.is_empty();
        ensure!(may_differ || before.mesh == after.mesh, "needs the mesh of its operand for its result");
        Ok(Some(Self { before, after }))
    }

    fn mesh(&self) -> Mesh {
        self.after.mesh
    }

    /// The axes that the list `attr` has for each dimension.
    fn per_dim(&self, what: &str, attr: Attr) -> Result<Vec<Spans>, Diagnostic> {
        check_length(what, parts(attr).len(), self.after.dims.len())?;
        let lists: Vec<Spans> =
            parts(attr).iter().map(|&list| self.mesh().spans(parts(list))).collect::<Result<_, _>>()?;
        self.mesh().check_disjoint(lists.iter().flatten())?;
        Ok(lists)
    }

    fn list(&self, attr: Attr) -> Result<Spans, Diagnostic> {
        let spans = self.mesh().spans(parts(attr))?;
        self.mesh().check_disjoint(&spans)?;
        Ok(spans)
    }

    /// Takes `spans` from the end of dimension `dim` of the operand's sharding.
    fn take(&mut self, dim: usize, spans: &[Span]) -> Verdict {
        remove_suffix(&mut self.before.dims[dim], spans).map_err(|missing| {
            let missing = self.after.mesh.show(&[missing]);
            Diagnostic::error(format!(
                "takes {missing} from dimension {dim}, but the operand's sharding does not end so there"
            ))
        })
    }

    /// Checks that the operand's dimensions, as changed so far, are those of the result.
    fn check_dims(&self) -> Verdict {
        for (dim, (made, stated)) in self.before.dims.iter().zip(&self.after.dims).enumerate() {
            let show = |spans| self.mesh().show(spans);
            ensure!(
                made == stated,
                "gives dimension {dim} the axes {}, but `out_sharding` has {}",
                show(made),
                show(stated)
            );
        }
        Ok(())
    }

    fn check_apart<'a>(&self, spans: &[Span], others: impl IntoIterator<Item = &'a Span>, what: &str) -> Verdict {
        match others.into_iter().find(|other| spans.iter().any(|span| span.overlaps(**other))) {
            Some(&other) => bail!("has an axis that overlaps {} in {what}", self.mesh().show(&[other])),
            None => Ok(()),
        }
    }

    fn check_now_unreduced(&self, spans: &[Span]) -> Verdict {
        let made = union(&self.before.unreduced, spans);
        let [made_text, stated] = [&made, &self.after.unreduced].map(|spans| self.mesh().show(spans));
        ensure!(made == self.after.unreduced, "leaves {made_text} unreduced, but `out_sharding` has {stated}");
        Ok(())
    }
}

/// Whether an op that is not known defines `value`, and so may give it a sharding.
fn has_unknown_source(ir: &Ir, value: ir_core::Value) -> bool {
    value.op(ir).or_else(|| value.block(ir)?.parent(ir)).is_some_and(|op| !op.def(ir).is_registered())
}

/// Gives all the axes that were taken.
fn gathered(change: &mut Change, what: &str, axes: Attr) -> Result<Spans, Diagnostic> {
    let lists = change.per_dim(what, axes)?;
    for (dim, spans) in lists.iter().enumerate() {
        change.take(dim, spans)?;
    }
    change.check_dims()?;
    Ok(lists.into_iter().flatten().collect())
}

fn sliced(change: &mut Change, what: &str, axes: Attr) -> Verdict {
    for (spans, dim) in change.per_dim(what, axes)?.iter().zip(&mut change.before.dims) {
        append(dim, spans);
    }
    change.check_dims()
}

pub(crate) fn all_gather(ir: &Ir, op: AllGather, tables: &mut SymbolTables) -> Verdict {
    let Some(mut change) = Change::of(ir, *op, tables)? else { return Ok(()) };
    gathered(&mut change, "gathering_axes", op.gathering_axes(ir)).map(drop)
}

pub(crate) fn all_slice(ir: &Ir, op: AllSlice, tables: &mut SymbolTables) -> Verdict {
    let Some(mut change) = Change::of(ir, *op, tables)? else { return Ok(()) };
    sliced(&mut change, "slicing_axes", op.slicing_axes(ir))
}

pub(crate) fn reduce_scatter(ir: &Ir, op: ReduceScatter, tables: &mut SymbolTables) -> Verdict {
    let Some(mut change) = Change::of(ir, *op, tables)? else { return Ok(()) };
    sliced(&mut change, "reduce_scatter_axes", op.reduce_scatter_axes(ir))
}

pub(crate) fn all_reduce(ir: &Ir, op: AllReduce, tables: &mut SymbolTables) -> Verdict {
    let Some(change) = Change::of(ir, *op, tables)? else { return Ok(()) };
    let spans = change.list(op.reduction_axes(ir))?;
    change.check_dims()?;
    let in_use = change.before.dims.iter().flatten().chain(&change.before.replicated);
    change.check_apart(&spans, in_use, "the sharding of its operand")?;
    change.check_apart(&spans, &change.after.unreduced, "the unreduced axes of its result")
}

pub(crate) fn all_to_all(ir: &Ir, op: AllToAll, tables: &mut SymbolTables) -> Verdict {
    let Some(mut change) = Change::of(ir, *op, tables)? else { return Ok(()) };
    let moves = parts(op.params(ir));
    ensure!(!moves.is_empty(), "needs axes to move");
    let [sources, targets]: [Numbers; 2] = [1, 2].map(|end| moves.iter().map(|&one| number(parts(one)[end])).collect());
    DimSet::new("the tensor", change.after.dims.len()).and("params", &sources)?.and("params", &targets)?;
    check_rising("params", &sources)?;
    let mut moved = Spans::new();
    for ((&one, &source), &target) in moves.iter().zip(&sources).zip(&targets) {
        let spans = change.list(parts(one)[0])?;
        change.take(source as usize, &spans)?;
        append(&mut change.before.dims[target as usize], &spans);
        moved.extend(spans);
    }
    change.mesh().check_disjoint(&moved)?;
    change.check_dims()
}

pub(crate) fn collective_permute(ir: &Ir, op: CollectivePermute, tables: &mut SymbolTables) -> Verdict {
    let Some(Change { before, after }) = Change::of(ir, *op, tables)? else { return Ok(()) };
    ensure!(before.mesh.axes == after.mesh.axes, "needs the axes of its operand's mesh in the mesh of its result");
    let names = [written_for(ir, op.tensor(ir)), Some(op.out_sharding(ir))].map(|attr| attr.map(|attr| parts(attr)[0]));
    ensure!(names[0] == names[1] || before.mesh != after.mesh, "changes to a mesh that differs only in its name");
    for (dim, (before, after)) in before.dims.iter().zip(&after.dims).enumerate() {
        let [before, after] = [before, after].map(total_size);
        ensure!(before == after, "cuts dimension {dim} into {after} parts, but the operand has {before}");
    }
    Ok(())
}

pub(crate) fn sharded_to_unreduced(ir: &Ir, op: ShardedToUnreduced, tables: &mut SymbolTables) -> Verdict {
    let Some(mut change) = Change::of(ir, *op, tables)? else { return Ok(()) };
    let spans = gathered(&mut change, "axes", op.axes(ir))?;
    change.check_now_unreduced(&spans)
}

pub(crate) fn replicated_to_unreduced(ir: &Ir, op: ReplicatedToUnreduced, tables: &mut SymbolTables) -> Verdict {
    let Some(change) = Change::of(ir, *op, tables)? else { return Ok(()) };
    let spans = change.list(op.axes(ir))?;
    ensure!(!spans.is_empty(), "needs at least one axis");
    change.mesh().check_order("its axes", &spans)?;
    change.check_dims()?;
    let in_use = change.before.dims.iter().flatten().chain(&change.before.unreduced);
    change.check_apart(&spans, in_use, "the sharding of its operand")?;
    change.check_now_unreduced(&spans)
}
