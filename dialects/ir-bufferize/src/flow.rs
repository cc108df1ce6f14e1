//! How values pass into and out of regions and blocks, as *lanes*: one for each value that travels.

use ir_core::interfaces::{Branch, FlowTarget, RegionFlow, flow_operands};
use ir_core::{Block, InsertPoint, Ir, Op, OpState, Rewriter, Value, Values};
use ir_dialects::{affine, scf, vector};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

/// An operand that passes a value on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    pub op: Op,
    pub index: usize,
}

impl Source {
    pub fn value(self, ir: &Ir) -> Value {
        self.op.operand(ir, self.index)
    }
}

/// Block arguments and results that receive from the same operands, and so have one type. In `scf.for` they are a
/// carried argument and its result, and the sources are the initial value and the yielded one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lane {
    pub slots: SmallVec<[Value; 2]>,
    pub sources: SmallVec<[Source; 2]>,
}

impl Lane {
    /// The operand of `op` itself that starts it.
    pub fn entry(&self, op: Op) -> Option<Source> {
        self.sources.iter().copied().find(|source| source.op == op)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FlowKind {
    /// At most one region runs, once.
    Choice,
    Loop,
    /// The trips may run at once, and share the carried tensors.
    Parallel,
}

/// The lanes of an op with regions.
#[derive(Clone, Debug)]
pub(crate) struct Flow {
    pub kind: FlowKind,
    pub lanes: Vec<Lane>,
}

impl Flow {
    /// `None` if the op does not say how values pass through it.
    pub fn of(ir: &Ir, op: Op) -> Option<Flow> {
        if op.regions(ir).is_empty() || op.is::<scf::ops::Parallel>(ir) || op.is::<affine::ops::Parallel>(ir) {
            None
        } else if let Some(forall) = op.cast::<scf::ops::Forall>(ir) {
            Some(Self::of_forall(ir, forall))
        } else if let Some(mask) = op.cast::<vector::ops::Mask>(ir) {
            let exit = mask.body(ir).entry(ir)?.last_op(ir)?;
            let lane =
                |(index, &result)| Lane { slots: smallvec![result], sources: smallvec![Source { op: exit, index }] };
            Some(Flow { kind: FlowKind::Choice, lanes: op.results(ir).iter().enumerate().map(lane).collect() })
        } else {
            Self::by_interface(ir, op, op.interface::<dyn RegionFlow>(ir)?)
        }
    }

    fn of_forall(ir: &Ir, forall: scf::ops::Forall) -> Flow {
        let arguments = forall.body(ir).arguments(ir);
        let count = forall.shared(ir).len();
        let lane = |number: usize| Lane {
            slots: smallvec![arguments[arguments.len() - count + number], forall.result(ir, number)],
            sources: smallvec![Source { op: *forall, index: forall.operands(ir).len() - count + number }],
        };
        Flow { kind: FlowKind::Parallel, lanes: (0..count).map(lane).collect() }
    }

    fn by_interface(ir: &Ir, op: Op, interface: &dyn RegionFlow) -> Option<Flow> {
        let mut edges = Vec::new();
        for target in interface.targets(ir, op, None) {
            edges.push((op, interface.entry_operands(ir, op, target), target));
        }
        let mut kind = FlowKind::Choice;
        for &region in op.regions(ir).iter().filter(|region| !region.is_empty(ir)) {
            let exits = region.blocks(ir).filter_map(|block| block.last_op(ir));
            for exit in exits.filter(|exit| exit.successors(ir).is_empty()) {
                for target in interface.targets(ir, op, Some(region)) {
                    edges.push((exit, flow_operands(ir, exit, target)?, target));
                    if target != FlowTarget::Parent {
                        kind = FlowKind::Loop;
                    }
                }
            }
        }
        if op.interface::<dyn ir_core::interfaces::Loop>(ir).is_some() {
            // An op that knows that it makes no trip, or one, names fewer edges. Its parts are carried all the same.
            kind = FlowKind::Loop;
            if let [body] = *op.regions(ir)
                && let Some(exit) = body.only_block(ir).and_then(|block| block.last_op(ir))
            {
                edges.clear();
                for target in [FlowTarget::Region(body), FlowTarget::Parent] {
                    edges.push((op, interface.entry_operands(ir, op, FlowTarget::Region(body)), target));
                    edges.push((exit, flow_operands(ir, exit, target)?, target));
                }
            }
        }

        let mut lanes: Vec<Lane> = Vec::new();
        let mut lane_of_slot = FxHashMap::default();
        let mut lane_of_source = FxHashMap::default();
        for (from, operands, target) in edges {
            for (index, slot) in operands.zip(interface.inputs(ir, op, target)) {
                let source = Source { op: from, index };
                let known = lane_of_slot.get(&slot).or(lane_of_source.get(&source)).copied();
                let lane = known.unwrap_or_else(|| {
                    lanes.push(Lane::default());
                    lanes.len() - 1
                });
                if lane_of_slot.insert(slot, lane).is_none() {
                    lanes[lane].slots.push(slot);
                }
                if lane_of_source.insert(source, lane).is_none() {
                    lanes[lane].sources.push(source);
                }
            }
        }
        op.results(ir).iter().all(|result| lane_of_slot.contains_key(result)).then_some(Flow { kind, lanes })
    }
}

/// For each edge of a branch, its target and the operands that become the target's arguments. `None` if the op does not
/// say.
pub(crate) fn edges(ir: &Ir, branch: Op) -> Option<Vec<(Block, std::ops::Range<usize>)>> {
    let ranges = branch.interface::<dyn Branch>(ir)?.operand_ranges(ir, branch);
    let edges: Vec<_> = branch.successors(ir).iter().copied().zip(ranges).collect();
    edges.iter().all(|(target, operands)| target.arguments(ir).len() == operands.len()).then_some(edges)
}

/// Erases the blocks inside `root` that nothing leads to. Their values need not be defined before they are used.
pub(crate) fn erase_unreachable_blocks(ir: &mut Ir, root: Op) {
    for op in root.descendants(ir).into_iter().chain([root]) {
        if !op.is_live(ir) || !op.def(ir).is_registered() {
            continue;
        }
        for region in op.regions(ir).to_vec() {
            if region.only_block(ir).is_none() {
                let reached: FxHashSet<Block> = region.forward_order(ir).into_iter().collect();
                let others: Vec<Block> = region.blocks(ir).filter(|block| !reached.contains(block)).collect();
                ir.erase_blocks(&others);
            }
        }
    }
}

/// Lets `edit` change the last operand group of `op`, where loops and terminators keep what they pass on. It also gets
/// the number of that group's first operand.
pub(crate) fn edit_passed(ir: &mut Ir, op: Op, edit: impl FnOnce(&mut Values, usize)) {
    let group = op.def(ir).operands().len() - 1;
    let mut values: Values = op.operand_group(ir, group).into();
    edit(&mut values, op.operand_range(ir, group).start);
    ir.set_operand_group(op, group, &values);
}

/// Takes `lanes`, whose slots are unused, out of `op`. It gives the op, which is a new one if results went.
pub(crate) fn remove_lanes(rw: &mut Rewriter<'_>, op: Op, lanes: &[&Lane]) -> Op {
    if lanes.is_empty() {
        return op;
    }
    let sources: FxHashSet<Source> = lanes.iter().flat_map(|lane| lane.sources.iter().copied()).collect();
    let slots: FxHashSet<Value> = lanes.iter().flat_map(|lane| lane.slots.iter().copied()).collect();
    let mut done = FxHashSet::default();
    for source in lanes.iter().flat_map(|lane| &lane.sources).filter(|source| done.insert(source.op)) {
        rw.modify(source.op, |ir| {
            edit_passed(ir, source.op, |values, first| {
                let kept =
                    (first..).zip(values.iter()).filter(|&(index, _)| !sources.contains(&Source { index, ..*source }));
                *values = kept.map(|(_, &value)| value).collect();
            });
        });
    }
    for entry in op.regions(rw).iter().filter_map(|region| region.entry(rw)).collect::<Vec<_>>() {
        let arguments: Values = entry.arguments(rw).into();
        rw.modify(op, |ir| ir.erase_arguments(entry, |index| slots.contains(&arguments[index])));
    }

    let kept: Values = op.results(rw).iter().copied().filter(|result| !slots.contains(result)).collect();
    if kept.len() == op.results(rw).len() {
        return op;
    }
    let mut state = OpState::like(rw, op);
    state.result_types = rw.types_of(&kept);
    let new = rw.at(InsertPoint::Before(op), |rw| insert_with_regions_of(rw, state, op));
    for (index, &old) in kept.iter().enumerate() {
        rw.replace_uses(old, new.result(rw, index));
    }
    rw.erase(op);
    new
}

/// Makes an op, and moves the blocks of `old` into it.
pub(crate) fn insert_with_regions_of(rw: &mut Rewriter<'_>, mut state: OpState, old: Op) -> Op {
    let count = old.regions(rw).len();
    if count > 0 {
        state.regions = rw.modify(old, |ir| (0..count).map(|_| ir.create_region()).collect());
    }
    let new = rw.insert(state);
    for index in 0..count {
        rw.move_blocks(old.region(rw, index), new.region(rw, index), None);
    }
    new
}
