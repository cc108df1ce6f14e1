//! Numbers the ops of a function in an order in which control only goes back around loops.

use ir_core::{Block, Ir, Op, Region, Value};
use ir_dialects::scf;
use rustc_hash::FxHashMap;

use super::is_unit;
use crate::flow::{Flow, FlowKind};

pub(super) type Time = u32;

#[derive(Default)]
pub(super) struct Timeline {
    pub ops: Vec<Op>,
    /// When each op starts and ends. Its regions lie between.
    spans: FxHashMap<Op, (Time, Time)>,
    block_starts: FxHashMap<Block, Time>,
    region_ends: FxHashMap<Region, Time>,
    /// The stretches that may repeat, by their starts.
    loops: Vec<(Time, Time)>,
    /// `latest_ends[level][first]` is the latest end of the `1 << level` loops from `first` on.
    latest_ends: Vec<Vec<Time>>,
    now: Time,
}

impl Timeline {
    pub fn of(ir: &Ir, unit: Op) -> Self {
        let mut timeline = Self::default();
        for &region in unit.regions(ir) {
            timeline.number_region(ir, region);
        }
        timeline.loops.sort_unstable();
        let mut level: Vec<Time> = timeline.loops.iter().map(|&(_, end)| end).collect();
        let mut width = 1;
        while !level.is_empty() {
            let wider = level.iter().zip(level.iter().skip(width)).map(|(&left, &right)| left.max(right)).collect();
            timeline.latest_ends.push(std::mem::replace(&mut level, wider));
            width *= 2;
        }
        timeline
    }

    fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    fn number_region(&mut self, ir: &Ir, region: Region) {
        for block in region.forward_order(ir) {
            let start = self.tick();
            self.block_starts.insert(block, start);
            for op in block.ops(ir) {
                self.number_op(ir, op);
            }
            let end = self.tick();
            let earlier = block.successors(ir).iter().filter_map(|target| self.block_starts.get(target));
            self.loops.extend(earlier.map(|&header| (header, end)));
        }
        let end = self.tick();
        self.region_ends.insert(region, end);
    }

    fn number_op(&mut self, ir: &Ir, op: Op) {
        self.ops.push(op);
        let start = self.tick();
        if op.regions(ir).is_empty() || is_unit(ir, op) {
            self.spans.insert(op, (start, start));
            return;
        }
        for &region in op.regions(ir) {
            self.number_region(ir, region);
        }
        let end = self.tick();
        self.spans.insert(op, (start, end));
        let runs_once =
            op.is::<scf::ops::InParallel>(ir) || Flow::of(ir, op).is_some_and(|flow| flow.kind == FlowKind::Choice);
        if !runs_once {
            self.loops.push((start + 1, end));
        }
    }

    /// `None` for an op that never runs.
    pub fn try_start(&self, op: Op) -> Option<Time> {
        self.spans.get(&op).map(|span| span.0)
    }

    pub fn start(&self, op: Op) -> Time {
        self.spans[&op].0
    }

    pub fn end(&self, op: Op) -> Time {
        self.spans[&op].1
    }

    pub fn block_start(&self, block: Block) -> Time {
        self.block_starts[&block]
    }

    pub fn region_end(&self, region: Region) -> Time {
        self.region_ends[&region]
    }

    pub fn definition(&self, ir: &Ir, value: Value) -> Time {
        match value.op(ir) {
            Some(op) => self.end(op),
            None => value.argument_of(ir).map_or(0, |block| self.block_start(block)),
        }
    }

    /// Until when what happens at `time` may happen again to something that was made at `made`: the end of the loops that
    /// hold the one but not the other.
    pub fn last_repeat(&self, made: Time, time: Time) -> Time {
        /// Only loops that overlap without nesting take more than two rounds.
        const ROUNDS: usize = 8;
        let first = self.loops.partition_point(|&(start, _)| start <= made);
        let mut until = time;
        for _ in 0..ROUNDS {
            let last = self.loops.partition_point(|&(start, _)| start <= until);
            if last <= first {
                return until;
            }
            let level = (last - first).ilog2() as usize;
            let latest = self.latest_ends[level][first].max(self.latest_ends[level][last - (1 << level)]);
            if latest <= until {
                return until;
            }
            until = latest;
        }
        self.now
    }
}
