//! Decides which writes may go into the buffer of their operand, and which need a copy.
//!
//! It goes through a function once, in order. Values that may share a buffer form a [class](state), which keeps the
//! reads that are still to come. A write is in place if its class has none, and may be written. So the cost is a look-up
//! for each write, however many values there are.

mod branches;
mod calls;
mod loops;
mod state;
mod timeline;
mod writes;

use ir_core::{Block, Diagnostic, Ir, Op, Region, Traits, Value};
use ir_dialects::{bufferization, func, scf};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use calls::{Summaries, Summary};
use state::{Classes, Held, Places, Read};
use timeline::{Time, Timeline};

use crate::build::is_tensor;
use crate::flow::{Flow, FlowKind, Source, edges};
use crate::interface::{Access, Behaviour, Origin, Part, SliceUse};
use crate::one_shot::Options;
use crate::rules;

/// A copy that takes the place of an operand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CopyOf {
    pub operand: usize,
    /// If not, a new buffer of the same shape is enough.
    pub needs_contents: bool,
}

/// What the analysis has decided.
#[derive(Default)]
pub(crate) struct Plan {
    pub copies: FxHashMap<Op, SmallVec<[CopyOf; 1]>>,
    /// The arguments and results of loops that stay in the buffer of this operand of their loop.
    pub homes: FxHashMap<Value, usize>,
    /// The `to_tensor` ops whose buffer may change while the tensor is in use.
    pub snapshots: FxHashSet<Op>,
    /// Why each copy is needed, if that was asked for.
    pub remarks: Vec<Diagnostic>,
}

/// What the analysis sees in an op that has tensors or regions.
enum Step {
    Plain(Behaviour),
    Flow(Flow),
    /// A terminator that only hands its operands on.
    Exit,
    /// It stays on tensors.
    Unknown,
}

/// Whether the bodies of `op` are bufferized apart from what is around them.
pub(crate) fn is_unit(ir: &Ir, op: Op) -> bool {
    op.is::<func::ops::Func>(ir) || op.has(ir, Traits::SYMBOL_TABLE)
}

pub(crate) fn has_tensors(ir: &Ir, op: Op) -> bool {
    let arguments = op.regions(ir).iter().flat_map(|region| region.arguments(ir));
    op.operands(ir).iter().chain(op.results(ir)).chain(arguments).any(|&value| is_tensor(ir, value))
}

struct Analysis<'a> {
    ir: &'a Ir,
    options: &'a Options,
    explains: bool,
    timeline: Timeline,
    steps: FxHashMap<Op, Step>,
    /// The values whose contents something looks at.
    needed: FxHashSet<Value>,
    held: FxHashMap<Value, Held>,
    classes: Classes,
    places: Places,
    /// The stretches of time that cannot follow the present, as they are other branches. The nearest is last.
    other_branches: Vec<std::ops::Range<Time>>,
    /// The innermost op whose trips may run at once.
    parallel: Option<Op>,
    /// The `to_tensor` ops of each buffer.
    tensors_of: FxHashMap<Value, Vec<Op>>,
    plan: Plan,
}

/// Analyses a function, or what a module has outside its functions.
///
/// # Errors
/// At an op that cannot be bufferized.
pub(crate) fn analyse(
    ir: &Ir,
    unit: Op,
    options: &Options,
    summaries: &Summaries,
    explains: bool,
) -> Result<(Plan, Option<Summary>), Diagnostic> {
    let mut analysis = Analysis {
        ir,
        options,
        explains,
        timeline: Timeline::of(ir, unit),
        steps: FxHashMap::default(),
        needed: FxHashSet::default(),
        held: FxHashMap::default(),
        classes: Classes::default(),
        places: Places::default(),
        other_branches: Vec::new(),
        parallel: None,
        tensors_of: FxHashMap::default(),
        plan: Plan::default(),
    };
    analysis.describe_ops(summaries)?;
    analysis.find_needed();
    let function = unit.cast::<func::ops::Func>(ir).filter(|_| options.function_boundaries);
    if let Some(function) = function {
        analysis.enter_function(function);
    }
    for &region in unit.regions(ir) {
        analysis.region(region)?;
    }
    let summary = function.map(|function| analysis.summarize(function));
    Ok((analysis.plan, summary))
}

impl Analysis<'_> {
    fn describe_ops(&mut self, summaries: &Summaries) -> Result<(), Diagnostic> {
        let ir = self.ir;
        for number in 0..self.timeline.ops.len() {
            let op = self.timeline.ops[number];
            if is_unit(ir, op) {
                continue;
            }
            let step = if let Some(flow) = Flow::of(ir, op) {
                Step::Flow(flow)
            } else if !has_tensors(ir, op) {
                continue;
            } else if let Some(rule) = rules::of(ir, op) {
                let mut behaviour = Behaviour::new(ir, op);
                rule.describe(ir, op, &mut behaviour);
                Step::Plain(behaviour)
            } else if calls::is_call(ir, op) && self.options.function_boundaries {
                Step::Plain(summaries.describe_call(ir, op))
            } else if self.is_exit(op) {
                Step::Exit
            } else if self.options.allows_unknown_ops || calls::is_call(ir, op) || op.is::<func::ops::Return>(ir) {
                Step::Unknown
            } else {
                let error = op.error(ir, "works on tensors, and has no form on buffers");
                return Err(error.with_help("`allow-unknown-ops` leaves it as it is, between conversions"));
            };
            self.steps.insert(op, step);
        }
        Ok(())
    }

    fn is_exit(&self, op: Op) -> bool {
        let ir = self.ir;
        if !op.successors(ir).is_empty() {
            return edges(ir, op).is_some();
        }
        let is_in_flow = |parent| matches!(self.steps.get(&parent), Some(Step::Flow(_)));
        op.has(ir, Traits::TERMINATOR) && op.parent(ir).is_some_and(is_in_flow)
            || op.is::<func::ops::Return>(ir) && self.options.function_boundaries
    }

    fn find_needed(&mut self) {
        for &op in self.timeline.ops.iter().rev() {
            for (index, &operand) in op.operands(self.ir).iter().enumerate() {
                if is_tensor(self.ir, operand) && self.reads(op, index) {
                    self.needed.insert(operand);
                }
            }
        }
    }

    /// Whether `op`, or what it passes the operand on to, looks at that operand's contents.
    fn reads(&self, op: Op, operand: usize) -> bool {
        match self.steps.get(&op) {
            Some(Step::Plain(behaviour)) if behaviour.accesses[operand] == Access::Pass => {
                op.results(self.ir).iter().any(|result| self.needed.contains(result))
            }
            Some(Step::Plain(behaviour)) => behaviour.accesses[operand].reads(),
            _ => true,
        }
    }

    /// Says where `value` is, and adds its reads to those that are to come.
    fn define(&mut self, value: Value, held: Held) {
        self.held.insert(value, held);
        if held.is_undefined {
            return;
        }
        let defined = self.timeline.definition(self.ir, value);
        for operand in value.uses(self.ir) {
            let reader = operand.op();
            let Some(time) = self.timeline.try_start(reader).filter(|_| self.reads(reader, operand.index())) else {
                continue;
            };
            let until = self.timeline.last_repeat(defined, time);
            // An insertion does not read what it replaces. On another trip the slice may be another.
            let spared = match self.steps.get(&reader) {
                Some(Step::Plain(Behaviour { slice: Some(slice), .. })) if until == time && operand.index() == 1 => {
                    match &**slice {
                        SliceUse::Inserts(slice) => Some(self.places.slice(self.ir, held.place, slice)),
                        SliceUse::Extracts(_) => None,
                    }
                }
                _ => None,
            };
            self.classes.add_read(held.class, until, Read { reader, spared, repeats: until != time });
        }
    }

    /// A buffer that nothing else has, from `time` on.
    fn fresh(&mut self, time: Time) -> Held {
        Held { class: self.classes.fresh(time), place: self.places.fresh(), is_undefined: false }
    }

    /// Where `value` is. One that the analysis has not met comes from outside, and must not be written.
    fn held(&mut self, value: Value) -> Held {
        if let Some(&held) = self.held.get(&value) {
            return held;
        }
        let held = self.fresh(0);
        self.classes.get(held.class).is_read_only = true;
        self.held.insert(value, held);
        held
    }

    /// Where the buffer is that an op really gets for an operand, after [`copy`](Self::copy) had its say.
    fn passed(&mut self, source: Source, copies: &FxHashMap<usize, Held>) -> Held {
        copies.get(&source.index).copied().unwrap_or_else(|| self.held(source.value(self.ir)))
    }

    fn region(&mut self, region: Region) -> Result<(), Diagnostic> {
        match region.only_block(self.ir) {
            Some(block) => self.block(block),
            None => self.branching_region(&region.forward_order(self.ir)),
        }
    }

    fn block(&mut self, block: Block) -> Result<(), Diagnostic> {
        block.ops(self.ir).try_for_each(|op| self.op(op))
    }

    fn op(&mut self, op: Op) -> Result<(), Diagnostic> {
        if is_unit(self.ir, op) {
            return Ok(());
        }
        self.notice_memory_writes(op);
        // An op's own entry is not needed while it is analysed, but for the reads of what it defines.
        match self.steps.get(&op) {
            Some(Step::Plain(behaviour)) => self.plain(op, &behaviour.clone()),
            Some(Step::Flow(flow)) if flow.kind == FlowKind::Choice => self.choice(op, &flow.clone()),
            Some(Step::Flow(flow)) => self.repetition(op, &flow.clone()),
            Some(Step::Unknown) => self.unknown(op),
            Some(Step::Exit) | None => self.opaque_regions(op),
        }
    }

    /// Regions that may run any number of times, and at once.
    fn opaque_regions(&mut self, op: Op) -> Result<(), Diagnostic> {
        let outer = self.parallel;
        if !op.is::<scf::ops::InParallel>(self.ir) {
            self.parallel = Some(op);
        }
        op.regions(self.ir).iter().try_for_each(|&region| self.region(region))?;
        self.parallel = outer;
        Ok(())
    }

    fn plain(&mut self, op: Op, behaviour: &Behaviour) -> Result<(), Diagnostic> {
        let ir = self.ir;
        let copies = self.place_writes(op, behaviour)?;
        let operand = |this: &mut Self, index| this.passed(Source { op, index }, &copies);
        for &index in &behaviour.escapes {
            let class = operand(self, index).class;
            self.classes.get(class).escape();
        }
        self.opaque_regions(op)?;

        let time = self.timeline.start(op);
        let mut results: SmallVec<[Option<Held>; 2]> = SmallVec::new();
        for (&result, &origin) in op.results(ir).iter().zip(&behaviour.origins) {
            results.push(is_tensor(ir, result).then(|| match origin {
                Origin::Same(index) | Origin::View(index) => {
                    let whole = operand(self, index);
                    let place = match (origin, behaviour.slice.as_deref()) {
                        (Origin::Same(_), _) => whole.place,
                        (_, Some(SliceUse::Extracts(slice))) => self.places.slice(ir, whole.place, slice),
                        _ => self.places.somewhere_in(whole.place),
                    };
                    Held { place, is_undefined: whole.is_undefined && !behaviour.accesses[index].writes(), ..whole }
                }
                _ => {
                    // Memory that the program has itself may be older than any loop.
                    let is_own = !op.is::<bufferization::ops::ToTensor>(ir);
                    let fresh = self.fresh(if is_own { time } else { 0 });
                    self.classes.get(fresh.class).is_read_only = origin == Origin::ReadOnly;
                    Held { is_undefined: origin == Origin::Undefined, ..fresh }
                }
            }));
        }
        for &(result, other) in &behaviour.aliases {
            let other = match other {
                Part::Operand(index) => Some(operand(self, index)),
                Part::Result(index) => results[index],
            };
            if let (Some(held), Some(other)) = (&mut results[result], other) {
                self.classes.unite(held.class, other.class);
                held.is_undefined = false;
            }
        }
        for (&result, held) in op.results(ir).iter().zip(results) {
            if let Some(held) = held {
                self.define(result, held);
            }
        }
        if let Some(to_tensor) = op.cast::<bufferization::ops::ToTensor>(ir) {
            self.notice_to_tensor(to_tensor);
        }
        Ok(())
    }

    /// It may keep its operands, or give them back, so they are not written from now on.
    fn unknown(&mut self, op: Op) -> Result<(), Diagnostic> {
        let ir = self.ir;
        let common = self.fresh(self.timeline.start(op));
        self.classes.get(common.class).escape();
        for &operand in op.operands(ir).iter().filter(|&&operand| is_tensor(ir, operand)) {
            let class = self.held(operand).class;
            self.classes.unite(common.class, class);
        }
        self.opaque_regions(op)?;
        for &result in op.results(ir).iter().filter(|&&result| is_tensor(ir, result)) {
            let place = self.places.fresh();
            self.define(result, Held { place, ..common });
        }
        Ok(())
    }

    fn choice(&mut self, op: Op, flow: &Flow) -> Result<(), Diagnostic> {
        let ir = self.ir;
        let lanes = || flow.lanes.iter().filter(|lane| is_tensor(ir, lane.slots[0]));
        for lane in lanes() {
            for &slot in lane.slots.iter().filter(|slot| slot.op(ir).is_none()) {
                self.join(slot, lane.entry(op).as_slice());
            }
        }
        for &region in op.regions(ir).iter().filter(|region| !region.is_empty(ir)) {
            self.other_branches.push(self.timeline.region_end(region)..self.timeline.end(op));
            self.region(region)?;
            self.other_branches.pop();
        }
        for lane in lanes() {
            for &slot in lane.slots.iter().filter(|slot| slot.op(ir).is_some()) {
                self.join(slot, &lane.sources);
            }
        }
        Ok(())
    }

    /// Defines `slot` as any one of `sources`.
    fn join(&mut self, slot: Value, sources: &[Source]) {
        let all: Vec<Held> = sources.iter().map(|source| self.held(source.value(self.ir))).collect();
        let Some(&first) = all.first() else { return };
        for other in &all {
            self.classes.unite(first.class, other.class);
        }
        let is_one_place = all.iter().all(|other| other.place == first.place);
        let place = if is_one_place { first.place } else { self.places.fresh() };
        self.define(slot, Held { class: first.class, place, is_undefined: all.iter().all(|other| other.is_undefined) });
    }
}
