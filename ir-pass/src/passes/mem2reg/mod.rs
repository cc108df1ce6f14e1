//! `mem2reg`

mod sources;

use ir_core::builtin::UnrealizedCast;
use ir_core::interfaces::{SlotAccess, SlotAllocation, SlotUse};
use ir_core::{Block, Diagnostic, InsertPoint, Ir, Op, Region, Type, Value};
use rustc_hash::FxHashMap;
use sources::{Flow, Source, Sources, Usage};

use crate::edges::{Additions, edit_passed_values, has_known_branches};
use crate::{Pass, PassContext, PassInfo, PassOutcome, PassScope};

pub(super) const INFO: PassInfo =
    PassInfo::new("mem2reg", "Turn memory that holds one value into SSA values", |_, _| Ok(Box::new(Mem2Reg)));

/// Replaces memory that holds one value, and is only loaded and stored in its own region, by that
/// value, adding block arguments where paths meet.
///
/// `%s = alloca; store %x, %s; %v = load %s; use %v` becomes `use %x`. Nothing else can reach the memory, as its
/// address goes only to loads and stores. Each time the allocation runs, the content starts as undefined.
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
        let total = waiting.len();
        let mut flows = FxHashMap::default();
        // A slot whose address was stored in another may be free once that one is gone.
        loop {
            let before = waiting.len();
            let mut holders = Holders::default();
            waiting.retain(|&allocation| promote(ir, allocation, &mut flows, &mut holders).is_none());
            pass_held_values(ir, holders);
            if waiting.len() == before || waiting.is_empty() {
                break;
            }
        }
        context.count("slots promoted", (total - waiting.len()) as u64);
        Ok((waiting.len() < total).into())
    }
}

/// For each value that a branch must pass in addition, an op that keeps it among the uses, as it may yet be replaced.
type Holders = Additions<Op>;

fn pass_held_values(ir: &mut Ir, holders: Holders) {
    for (branch, lists) in holders.into_lists() {
        edit_passed_values(ir, branch, |ir, successor, values| {
            values.extend(lists[successor].iter().map(|holder| holder.operand(ir, 0)));
        });
        for holder in lists.into_iter().flatten() {
            ir.erase_op(holder);
        }
    }
}

/// The loads and stores of one slot, by block, each in order.
type Accesses = Vec<(Block, Vec<Op>)>;

fn use_of(ir: &Ir, op: Op, slot: Value) -> Option<SlotUse> {
    op.interface::<dyn SlotAccess>(ir)?.access(ir, op, slot)
}

fn stored_by(ir: &Ir, op: Op, slot: Value) -> Option<Value> {
    if let Some(SlotUse::Store(value)) = use_of(ir, op, slot) { Some(value) } else { None }
}

/// `None` if anything else uses the slot, or an access is in another region.
fn accesses(ir: &Ir, slot: Value, region: Region) -> Option<Accesses> {
    let mut all = Accesses::new();
    let mut numbers = FxHashMap::default();
    for user in slot.users(ir) {
        let block =
            user.block(ir).filter(|block| block.region(ir) == Some(region) && use_of(ir, user, slot).is_some())?;
        let number = *numbers.entry(block).or_insert(all.len());
        if number == all.len() {
            all.push((block, Vec::new()));
        }
        all[number].1.push(user);
    }
    for (_, ops) in &mut all {
        ops.sort_by(|&a, &b| b.is_before(ir, a).cmp(&a.is_before(ir, b)));
    }
    Some(all)
}

fn usage(ir: &Ir, slot: Value, accesses: &Accesses) -> Option<Usage> {
    let is_store = |op: Op| stored_by(ir, op, slot).is_some();
    let last_store = |(block, ops): &(Block, Vec<Op>)| Some((*block, *ops.iter().rfind(|&&op| is_store(op))?));
    Some(Usage {
        home: slot.block(ir)?,
        last_stores: accesses.iter().filter_map(last_store).collect(),
        readers: accesses.iter().filter(|(_, ops)| !is_store(ops[0])).map(|entry| entry.0).collect(),
    })
}

fn promote(ir: &mut Ir, allocation: Op, flows: &mut FxHashMap<Region, Flow>, holders: &mut Holders) -> Option<()> {
    let interface = allocation.interface::<dyn SlotAllocation>(ir)?;
    let slot = *allocation.results(ir).first()?;
    let content = interface.content(ir, allocation)?;
    let region = allocation.parent_region(ir).filter(|region| slot.is_unused(ir) || !region.is_graph(ir))?;
    let mut accesses = accesses(ir, slot, region)?;
    let flow = flows.entry(region).or_insert_with(|| Flow::new(ir, region));
    // With dominators first, the users of a load are moved only once.
    accesses.sort_by_cached_key(|entry| flow.tree.span(entry.0).map(|span| span.start));
    let usage = usage(ir, slot, &accesses)?;
    let sources = Sources::new(ir, flow, &usage);
    let meetings = sources.needed_meetings(ir, &usage);
    if !meetings.iter().all(|&block| has_known_branches(ir, block)) {
        return None;
    }
    let location = allocation.location(ir);
    let arguments = meetings.iter().map(|&block| (block, ir.add_argument(block, content, location))).collect();
    let mut promotion = Promotion { ir, allocation, interface, slot, content, arguments, uninitialized: None };
    for (block, ops) in &accesses {
        promotion.replace_loads(ops, sources.at_start(*block));
    }
    for &block in &meetings {
        promotion.feed(block, &sources, holders);
    }
    let ops = || accesses.iter().flat_map(|entry| entry.1.iter().copied());
    for op in ops() {
        ir.drop_references(op);
    }
    for op in ops() {
        ir.erase_op(op);
    }
    ir.erase_op(allocation);
    Some(())
}

struct Promotion<'a> {
    ir: &'a mut Ir,
    allocation: Op,
    interface: &'a dyn SlotAllocation,
    slot: Value,
    content: Type,
    /// The new argument of each meeting.
    arguments: FxHashMap<Block, Value>,
    uninitialized: Option<Value>,
}

impl Promotion<'_> {
    /// `ops` are the accesses of a block, at whose start the content comes from `source`.
    fn replace_loads(&mut self, ops: &[Op], mut source: Source) {
        for &op in ops {
            if stored_by(self.ir, op, self.slot).is_some() {
                source = Source::Store(op);
                continue;
            }
            let loaded = op.result(self.ir, 0);
            let mut value = self.value_of(source);
            // Only code that cannot run can load what it is about to store.
            if value == loaded {
                value = self.uninitialized();
            }
            self.ir.replace_uses(loaded, value);
        }
    }

    /// Finds what each branch to `meeting` must pass.
    fn feed(&mut self, meeting: Block, sources: &Sources<'_>, holders: &mut Holders) {
        for edge in meeting.uses(self.ir).collect::<Vec<_>>() {
            let point = InsertPoint::Before(edge.op());
            let value = self.value_of(sources.at_end(point.block(self.ir)));
            let holder = self.ir.insert(point, UnrealizedCast::at(edge.op().location(self.ir)).operand(value));
            holders.add(self.ir, edge, holder);
        }
    }

    fn value_of(&mut self, source: Source) -> Value {
        let value = match source {
            Source::Nothing => None,
            Source::Store(store) => stored_by(self.ir, store, self.slot),
            Source::Meeting(block) => Some(self.arguments[&block]),
        };
        value.unwrap_or_else(|| self.uninitialized())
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
