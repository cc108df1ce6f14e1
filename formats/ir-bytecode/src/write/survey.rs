//! Numbering all that the ops refer to, ahead of writing them. Then both can be done on threads, function by function,
//! and the numbers still follow the order of the program.

use ir_core::internal::map_runs_in_parallel;
use ir_core::internal::methods::*;
use ir_core::{Ir, Location, LocationKind, Op, Traits, Type};
use rustc_hash::FxHashSet;

use super::heads::{Head, Heads};
use super::{Numbering, Tables, Written};
use crate::Options;

/// What is written by itself: the regions of a function, or else all that is outside those.
pub(super) struct Unit {
    pub op: Op,
    /// Its locations that are a position in a file. Nearly every op has one of its own, so they are not made
    /// attributes, and not shared with other units.
    pub positions: Vec<Location>,
    /// The number of the first of those.
    pub first_position: usize,
}

pub(super) struct Survey<'a> {
    pub outside: Unit,
    pub functions: Vec<Unit>,
    pub heads: Heads<'a>,
}

pub(super) fn is_position(location: Location) -> bool {
    matches!(location.kind(), LocationKind::File { .. })
}

impl<'a> Survey<'a> {
    pub fn of(ir: &'a Ir, options: &'a Options, tables: &mut Tables) -> Written<Self> {
        let root = ir.root();
        let mut functions = root.work_units(ir);
        functions.retain(|op| op.has(ir, Traits::ISOLATED));
        let mut outside = Findings { left_out: functions.iter().copied().collect(), ..Findings::default() };
        outside.op(ir, root);
        outside.end_unit(root);
        let survey_run = |(): &mut (), run: &[Op]| {
            let mut findings = Findings::default();
            for &function in run {
                findings.regions(ir, function);
                findings.end_unit(function);
            }
            findings
        };
        let mut runs = vec![outside];
        runs.extend(map_runs_in_parallel(ir.threads_worth_using(), &functions, || (), survey_run));

        let mut units: Vec<Unit> = runs.iter_mut().flat_map(|run| run.units.drain(..)).collect();
        for unit in &mut units {
            unit.first_position = tables.attrs.first;
            tables.attrs.first += unit.positions.len();
        }
        // One kind after the other, so that it does not matter where the runs end.
        let mut heads = Heads::new(ir, options);
        for &op in runs.iter().flat_map(|run| &run.first_with_head) {
            heads.add(op, tables)?;
        }
        for &location in runs.iter().flat_map(|run| &run.locations.list) {
            tables.attrs.number(location.into());
        }
        for &ty in runs.iter().flat_map(|run| &run.types.list) {
            tables.types.number(ty);
        }
        Ok(Self { outside: units.remove(0), functions: units, heads })
    }

    /// Those of all units, by their numbers.
    pub fn positions(&self) -> impl Iterator<Item = Location> {
        [&self.outside].into_iter().chain(&self.functions).flat_map(|unit| unit.positions.iter().copied())
    }
}

/// What some units refer to, each where it first comes up.
#[derive(Default)]
struct Findings {
    /// The ops whose regions are other units.
    left_out: FxHashSet<Op>,
    units: Vec<Unit>,
    heads: FxHashSet<Head>,
    first_with_head: Vec<Op>,
    types: Numbering<Type>,
    locations: Numbering<Location>,
    /// Those of the unit at hand.
    positions: Numbering<Location>,
}

impl Findings {
    fn end_unit(&mut self, op: Op) {
        self.units.push(Unit { op, positions: std::mem::take(&mut self.positions.list), first_position: 0 });
        // Clearing takes time for the whole table, which one huge function may have left large.
        let last_count = self.positions.numbers.len();
        self.positions.numbers.clear();
        self.positions.numbers.shrink_to(2 * last_count);
    }

    #[inline]
    fn location(&mut self, location: Location) {
        if is_position(location) { &mut self.positions } else { &mut self.locations }.number(location);
    }

    fn op(&mut self, ir: &Ir, op: Op) {
        if self.heads.insert(Head::of(ir, op)) {
            self.first_with_head.push(op);
        }
        self.location(op.location(ir));
        for result in op.results(ir) {
            self.types.number(result.ty(ir));
        }
        if !op.regions(ir).is_empty() && !self.left_out.contains(&op) {
            self.regions(ir, op);
        }
    }

    fn regions(&mut self, ir: &Ir, op: Op) {
        for block in op.blocks(ir) {
            for argument in block.arguments(ir) {
                self.types.number(argument.ty(ir));
                self.location(argument.location(ir));
            }
            for inner in block.ops(ir) {
                inner.prefetch_following(ir);
                self.op(ir, inner);
            }
        }
    }
}
