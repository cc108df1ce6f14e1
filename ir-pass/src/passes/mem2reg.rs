//! `mem2reg`

use ir_core::interfaces::{Branch, SlotAccess, SlotAllocation, SlotUse};
use ir_core::{Block, Diagnostic, DominatorTree, InsertPoint, Ir, Op, Region, Type, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Pass, PassContext, PassInfo, PassOutcome, PassScope};

pub(super) const INFO: PassInfo =
    PassInfo::new("mem2reg", "Turn memory that holds one value into SSA values", |_, _| Ok(Box::new(Mem2Reg)));

/// Replaces memory that holds one value, and is only loaded and stored in its own region, by that
/// value, adding block arguments where paths meet.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Mem2Reg;

impl Pass for Mem2Reg {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut waiting: Vec<Op> =
            context.ops_in(ir, op).into_iter().filter(|op| op.interface::<dyn SlotAllocation>(ir).is_some()).collect();
        let (total, mut flows, mut passed) = (waiting.len(), FxHashMap::default(), PassedValues::default());
        // A slot whose address was stored in another may be free once that one is gone.
        loop {
            let before = waiting.len();
            waiting.retain(|&allocation| promote(ir, allocation, &mut flows, &mut passed).is_none());
            passed.flush(ir);
            if waiting.len() == before || waiting.is_empty() {
                break;
            }
        }
        context.count("slots promoted", (total - waiting.len()) as u64);
        Ok((waiting.len() < total).into())
    }
}

/// The control flow of a region, which promotion does not change.
struct Flow {
    tree: DominatorTree,
    /// For each block, those where its dominance ends.
    frontiers: FxHashMap<Block, Vec<Block>>,
}

impl Flow {
    fn new(ir: &Ir, region: Region) -> Self {
        let tree = DominatorTree::new(ir, region);
        let mut frontiers: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
        for meeting in region.blocks(ir) {
            let dominator = tree.immediate_dominator(meeting);
            for predecessor in meeting.predecessors(ir).filter(|&block| tree.is_reachable(block)) {
                let way_up = std::iter::successors(Some(predecessor), |&block| tree.immediate_dominator(block));
                for block in way_up.take_while(|&block| Some(block) != dominator) {
                    let frontier = frontiers.entry(block).or_default();
                    if frontier.last() == Some(&meeting) {
                        break;
                    }
                    frontier.push(meeting);
                }
            }
        }
        Self { tree, frontiers }
    }
}

/// Values that branches must pass in addition, gathered so that each branch is rewritten once however
/// many slots there are. A holder op keeps each among the uses, as it may yet be replaced.
#[derive(Default)]
struct PassedValues {
    edges: Vec<((Op, usize), Vec<Op>)>,
    numbers: FxHashMap<(Op, usize), usize>,
}

impl PassedValues {
    fn add(&mut self, ir: &mut Ir, branch: Op, successor: usize, value: Value) {
        let number = *self.numbers.entry((branch, successor)).or_insert(self.edges.len());
        if number == self.edges.len() {
            self.edges.push(((branch, successor), Vec::new()));
        }
        let holder = ir_core::builtin::UnrealizedCast::at(branch.location(ir)).operand(value);
        self.edges[number].1.push(ir.insert(InsertPoint::Before(branch), holder));
    }

    fn flush(&mut self, ir: &mut Ir) {
        for ((op, successor), holders) in std::mem::take(self).edges {
            let Some(branch) = op.interface::<dyn Branch>(ir) else { continue };
            let old = op.operands(ir)[branch.successor_operands(ir, op, successor)].iter().copied();
            let values: Values = old.chain(holders.iter().map(|holder| holder.operand(ir, 0))).collect();
            branch.set_successor_operands(ir, op, successor, &values);
            holders.into_iter().for_each(|holder| ir.erase_op(holder));
        }
    }
}

/// The loads and stores of one slot, by block, each in order.
type Accesses = Vec<(Block, Vec<Op>)>;

fn use_of(ir: &Ir, op: Op, slot: Value) -> Option<SlotUse> {
    op.interface::<dyn SlotAccess>(ir)?.access(ir, op, slot)
}

fn accesses(ir: &Ir, slot: Value, region: Region) -> Option<Accesses> {
    let (mut all, mut numbers) = (Accesses::new(), FxHashMap::default());
    for user in slot.users(ir) {
        let block =
            user.block(ir).filter(|block| block.region(ir) == Some(region) && use_of(ir, user, slot).is_some())?;
        let number = *numbers.entry(block).or_insert(all.len());
        if number == all.len() {
            all.push((block, Vec::new()));
        }
        all[number].1.push(user);
    }
    let order = |&a: &Op, &b: &Op| b.is_before(ir, a).cmp(&a.is_before(ir, b));
    all.iter_mut().for_each(|(_, ops)| ops.sort_by(order));
    Some(all)
}

/// The blocks that need an argument: where different stores meet, and the content is still wanted.
fn meeting_blocks(ir: &Ir, slot: Value, accesses: &Accesses, flow: &Flow) -> Vec<Block> {
    let is_store = |op: &Op| use_of(ir, *op, slot) != Some(SlotUse::Load);
    let mut storing: Vec<Block> =
        accesses.iter().filter(|(_, ops)| ops.iter().any(is_store)).map(|entry| entry.0).collect();
    let mut defines: FxHashSet<Block> = storing.iter().copied().collect();
    let mut pending: Vec<Block> = accesses.iter().filter(|(_, ops)| !is_store(&ops[0])).map(|entry| entry.0).collect();
    let (mut wanted, home) = (FxHashSet::default(), slot.block(ir));
    while let Some(block) = pending.pop() {
        // The content does not exist before the allocation.
        if Some(block) != home && wanted.insert(block) {
            pending.extend(block.predecessors(ir).filter(|predecessor| !defines.contains(predecessor)));
        }
    }
    let mut meetings = Vec::new();
    while let Some(block) = storing.pop() {
        for &meeting in flow.frontiers.get(&block).into_iter().flatten().filter(|meeting| wanted.remove(meeting)) {
            meetings.push(meeting);
            storing.extend(defines.insert(meeting).then_some(meeting));
        }
    }
    meetings
}

fn promote(ir: &mut Ir, allocation: Op, flows: &mut FxHashMap<Region, Flow>, passed: &mut PassedValues) -> Option<()> {
    let interface = allocation.interface::<dyn SlotAllocation>(ir)?;
    let (slot, content) = (*allocation.results(ir).first()?, interface.content(ir, allocation)?);
    let region = allocation.parent_region(ir).filter(|region| slot.is_unused(ir) || !region.is_graph(ir))?;
    let accesses = accesses(ir, slot, region)?;
    let flow = flows.entry(region).or_insert_with(|| Flow::new(ir, region));
    let meetings = meeting_blocks(ir, slot, &accesses, flow);
    if !meetings.iter().flat_map(|block| block.uses(ir)).all(|edge| edge.op().interface::<dyn Branch>(ir).is_some()) {
        return None;
    }
    let (on_entry, last_stores, replaced) = Default::default();
    let mut promotion = Promotion {
        ir,
        flow,
        allocation,
        interface,
        slot,
        content,
        uninitialized: None,
        on_entry,
        last_stores,
        replaced,
    };
    promotion.rewrite(&accesses, &meetings, passed);
    ir.erase_op(allocation);
    Some(())
}

struct Promotion<'a> {
    ir: &'a mut Ir,
    flow: &'a Flow,
    allocation: Op,
    interface: &'a dyn SlotAllocation,
    slot: Value,
    content: Type,
    uninitialized: Option<Value>,
    /// The content at the start of a block, as far as it has been asked for.
    on_entry: FxHashMap<Block, Value>,
    last_stores: FxHashMap<Block, Op>,
    replaced: FxHashMap<Value, Value>,
}

impl Promotion<'_> {
    fn rewrite(&mut self, accesses: &Accesses, meetings: &[Block], passed: &mut PassedValues) {
        for &block in meetings {
            self.on_entry.insert(block, self.ir.add_argument(block, self.content, self.allocation.location(self.ir)));
        }
        for (block, ops) in accesses {
            self.last_stores
                .extend(ops.iter().rfind(|&&op| self.stored_by(op).is_some()).map(|&store| (*block, store)));
        }
        for (block, ops) in accesses {
            let mut last_store = None;
            for &op in ops {
                if self.stored_by(op).is_some() {
                    last_store = Some(op);
                    continue;
                }
                let value = last_store.and_then(|store| self.stored_by(store)).unwrap_or_else(|| self.at_start(*block));
                let loaded = op.result(self.ir, 0);
                // Only code that cannot run can load what it is about to store.
                let value = if value == loaded { self.uninitialized() } else { value };
                self.ir.replace_uses(loaded, value);
                self.replaced.insert(loaded, value);
            }
        }
        for edge in meetings.iter().flat_map(|block| block.uses(self.ir)).collect::<Vec<_>>() {
            let value = edge.op().block(self.ir).map(|block| self.at_end(block));
            value.into_iter().for_each(|value| passed.add(self.ir, edge.op(), edge.index(), value));
        }
        accesses.iter().flat_map(|entry| &entry.1).for_each(|&op| self.ir.drop_references(op));
        accesses.iter().flat_map(|entry| &entry.1).for_each(|&op| self.ir.erase_op(op));
    }

    fn stored_by(&self, op: Op) -> Option<Value> {
        if let Some(SlotUse::Store(value)) = use_of(self.ir, op, self.slot) { Some(value) } else { None }
    }

    fn at_end(&mut self, block: Block) -> Value {
        self.last_stores.get(&block).and_then(|&store| self.stored_by(store)).unwrap_or_else(|| self.at_start(block))
    }

    /// Climbs the dominator tree to the nearest store or argument, and remembers it for the way.
    fn at_start(&mut self, block: Block) -> Value {
        let (mut way, mut current) = (Vec::new(), block);
        let mut value = loop {
            if let Some(&known) = self.on_entry.get(&current) {
                break known;
            }
            way.push(current);
            let above =
                self.flow.tree.immediate_dominator(current).filter(|_| Some(current) != self.allocation.block(self.ir));
            let Some(above) = above else { break self.uninitialized() };
            match self.last_stores.get(&above).and_then(|&store| self.stored_by(store)) {
                Some(stored) => break stored,
                None => current = above,
            }
        };
        // What was remembered may be the result of a load that has gone since.
        while let Some(&replacement) = self.replaced.get(&value) {
            value = replacement;
        }
        self.on_entry.extend(way.into_iter().map(|block| (block, value)));
        value
    }

    fn uninitialized(&mut self) -> Value {
        *self.uninitialized.get_or_insert_with(|| {
            let entry = self.allocation.parent_region(self.ir).and_then(|region| region.entry(self.ir));
            let start = entry.map_or(InsertPoint::Before(self.allocation), |entry| InsertPoint::start(self.ir, entry));
            self.ir
                .insert(start, self.interface.uninitialized(self.ir, self.allocation, self.content))
                .result(self.ir, 0)
        })
    }
}
