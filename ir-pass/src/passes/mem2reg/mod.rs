//! `mem2reg`

mod sources;

use ir_core::interfaces::{SlotAccess, SlotAllocation, SlotUse};
use ir_core::internal::methods::*;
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
            let mut edits = Edits::default();
            waiting.retain(|&allocation| promote(ir, allocation, &mut flows, &mut edits).is_none());
            edits.apply(ir);
            if waiting.len() == before || waiting.is_empty() {
                break;
            }
        }
        context.count("slots promoted", (total - waiting.len()) as u64);
        Ok((waiting.len() < total).into())
    }
}

/// What promoting some slots changes, apart from new arguments. It is applied at once, so that each branch is rewritten
/// once and each use is moved once, however many slots a value is copied through.
#[derive(Default)]
struct Edits {
    /// What each load gives. That may be the result of another.
    loaded: FxHashMap<Value, Value>,
    passed: Additions,
    erased: Vec<Op>,
}

impl Edits {
    /// What `value` will be once all loads are gone.
    fn resolve(&mut self, value: Value) -> Value {
        let mut end = value;
        while let Some(&next) = self.loaded.get(&end) {
            end = next;
        }
        let mut link = value;
        while link != end {
            link = self.loaded.insert(link, end).unwrap_or(end);
        }
        end
    }

    fn apply(mut self, ir: &mut Ir) {
        for (branch, lists) in std::mem::take(&mut self.passed).into_lists() {
            edit_passed_values(ir, branch, |_, successor, values| values.extend_from_slice(&lists[successor]));
        }
        let erased = std::mem::take(&mut self.erased);
        for &op in &erased {
            ir.drop_references(op);
        }
        for op in erased {
            if let Some(&result) = op.results(ir).first() {
                ir.replace_uses(result, self.resolve(result));
            }
            ir.erase_op(op);
        }
    }
}

/// The loads and stores of one slot, by block, each in order.
type Accesses = Vec<(Block, Vec<Op>)>;

fn use_of(ir: &Ir, op: Op, slot: Value) -> Option<SlotUse> {
    op.interface::<dyn SlotAccess>(ir)?.access(ir, op, slot)
}

fn is_hint(ir: &Ir, op: Op, slot: Value) -> bool {
    use_of(ir, op, slot) == Some(SlotUse::Hint)
}

fn stored_by(ir: &Ir, op: Op, slot: Value) -> Option<Value> {
    if let Some(SlotUse::Store(value)) = use_of(ir, op, slot) { Some(value) } else { None }
}

/// `None` if anything else uses the slot, or an access is in another region.
fn accesses(ir: &Ir, slot: Value, region: Region) -> Option<Accesses> {
    let mut all = Accesses::new();
    let mut numbers = FxHashMap::default();
    for user in slot.users(ir).filter(|&user| !is_hint(ir, user, slot)) {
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

fn promote(ir: &mut Ir, allocation: Op, flows: &mut FxHashMap<Region, Flow>, edits: &mut Edits) -> Option<()> {
    let interface = allocation.interface::<dyn SlotAllocation>(ir)?;
    let slot = *allocation.results(ir).first()?;
    let content = interface.content(ir, allocation)?;
    let region = allocation.parent_region(ir).filter(|region| slot.is_unused(ir) || !region.is_graph(ir))?;
    let accesses = accesses(ir, slot, region)?;
    let flow = flows.entry(region).or_insert_with(|| Flow::new(ir, region));
    let usage = usage(ir, slot, &accesses)?;
    let sources = Sources::new(ir, flow, &usage);
    let meetings = sources.needed_meetings(ir, &usage);
    if !meetings.iter().all(|&block| has_known_branches(ir, block)) {
        return None;
    }
    edits.erased.extend(slot.users(ir).filter(|&user| is_hint(ir, user, slot)));
    let location = allocation.location(ir);
    let arguments = meetings.iter().map(|&block| (block, ir.add_argument(block, content, location))).collect();
    let mut promotion = Promotion { ir, edits, allocation, interface, slot, content, arguments, uninitialized: None };
    for (block, ops) in &accesses {
        promotion.replace_loads(ops, sources.at_start(*block));
    }
    for &block in &meetings {
        promotion.feed(block, &sources);
    }
    edits.erased.extend(accesses.into_iter().flat_map(|entry| entry.1).chain([allocation]));
    Some(())
}

struct Promotion<'a> {
    ir: &'a mut Ir,
    edits: &'a mut Edits,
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
            if self.edits.resolve(value) == loaded {
                value = self.uninitialized();
            }
            self.edits.loaded.insert(loaded, value);
        }
    }

    /// Finds what each branch to `meeting` must pass.
    fn feed(&mut self, meeting: Block, sources: &Sources<'_>) {
        for edge in meeting.uses(self.ir).collect::<Vec<_>>() {
            let source = edge.op().block(self.ir).map_or(Source::Nothing, |block| sources.at_end(block));
            let value = self.value_of(source);
            self.edits.passed.add(self.ir, edge, value);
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
