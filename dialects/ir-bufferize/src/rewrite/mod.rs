//! Replaces each op on tensors by its form on buffers, as the analysis has planned.
//!
//! The users of a tensor that is done see a `bufferization.to_tensor` of its buffer, a *bridge*. In the end only the
//! bridges to ops that stay on tensors are left.

mod control;
mod functions;
mod globals;

use std::ops::{Deref, DerefMut};

use ir_core::{Block, InsertPoint, Ir, Location, Op, Region, Rewriter, Type, Value, Values};
use ir_dialects::bufferization::ops::{ToBuffer, ToTensor};
use ir_dialects::{func, vector};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use functions::Signatures;
pub(crate) use globals::Globals;

use crate::analysis::{Plan, Summaries, has_tensors, is_unit};
use crate::buffers::{Allocator, Layout, cast, memref_type};
use crate::build::is_tensor;
use crate::flow::Flow;
use crate::one_shot::Options;
use crate::rules;

/// The rewriter that [`Bufferizable::bufferize`](crate::Bufferizable::bufferize) gets. It also knows the buffer of each
/// tensor.
pub struct Buffers<'a> {
    rw: Rewriter<'a>,
    pub(crate) options: &'a Options,
    globals: &'a mut Globals,
    /// The buffers of tensors whose ops stay as they are.
    foreign: FxHashMap<Value, Value>,
}

impl<'a> Deref for Buffers<'a> {
    type Target = Rewriter<'a>;

    fn deref(&self) -> &Self::Target {
        &self.rw
    }
}

impl DerefMut for Buffers<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.rw
    }
}

fn just_after(ir: &Ir, value: Value) -> InsertPoint {
    match value.argument_of(ir) {
        Some(block) => InsertPoint::start(ir, block),
        None => InsertPoint::after(ir, value.op(ir).expect("a value is a result or an argument")),
    }
}

impl Buffers<'_> {
    /// The buffer that holds `tensor`, in some strided layout. Any other value stands for itself.
    pub fn buffer(&mut self, tensor: Value) -> Value {
        if !is_tensor(self, tensor) {
            return tensor;
        }
        if let Some(bridge) = tensor.producer::<ToTensor>(self) {
            return bridge.buffer(self);
        }
        if let Some(&buffer) = self.foreign.get(&tensor) {
            return buffer;
        }
        let ty = self.options.unknown_layout.memref(tensor.ty(self), None);
        let state = ToBuffer::build(tensor).buffer(ty).read_only(ir_core::Attr::UNIT).at(tensor.location(self));
        let point = just_after(self, tensor);
        let buffer = self.at(point, |rw| rw.value(state));
        self.foreign.insert(tensor, buffer);
        buffer
    }

    /// A new buffer for a ranked tensor of type `ty`, with one of `sizes` for each `?`.
    pub fn allocate(&mut self, ty: Type, sizes: &[Value], location: Location) -> Value {
        self.allocator().plain(self, Layout::Identity.memref(ty, None), sizes, location)
    }

    /// Erases `op`. `values` has a buffer for each result that is a tensor, and a replacement for each other one.
    pub fn finish(&mut self, op: Op, values: &[Value]) {
        assert_eq!(values.len(), op.results(self).len(), "`{}` needs one buffer or value per result", op.name(self));
        for (index, &value) in values.iter().enumerate() {
            let result = op.result(self, index);
            if is_tensor(self, result) {
                self.place(result, value);
            } else {
                self.replace_uses(result, value);
            }
        }
        self.erase(op);
    }

    pub(crate) fn allocator(&self) -> Allocator {
        self.options.allocator
    }

    /// The name of a constant global of type `ty` with `value`, for `user`.
    pub(crate) fn global(&mut self, user: Op, value: ir_core::Attr, ty: Type) -> ir_core::Name {
        self.globals.holding(&mut self.rw, user, value, ty, self.options.allocator.alignment)
    }

    /// The operands of `op`, with buffers for tensors.
    pub(crate) fn operand_buffers(&mut self, op: Op) -> Values {
        (0..op.operands(self).len()).map(|index| self.buffer(op.operand(self, index))).collect()
    }

    fn bridge(&mut self, buffer: Value, ty: Type, location: Location) -> Value {
        let held = buffer.ty(self);
        let fitting =
            if held.shape() == ty.shape() { held } else { memref_type(ty, held.layout(), held.memory_space()) };
        let buffer = cast(self, buffer, fitting, location);
        self.value(ToTensor::build(buffer).tensor(ty).at(location))
    }

    /// Makes the users of `tensor` find it in `buffer`.
    fn place(&mut self, tensor: Value, buffer: Value) {
        if !tensor.is_unused(self) {
            let bridge = self.bridge(buffer, tensor.ty(self), tensor.location(self));
            self.replace_uses(tensor, bridge);
        }
    }

    /// The same, for an argument or a result that is about to go.
    fn place_slot(&mut self, slot: Value, buffer: Value) {
        let outer = self.insert_point();
        let point = just_after(self, slot);
        self.set_insert_point(point);
        self.place(slot, buffer);
        self.set_insert_point(outer);
    }

    /// Turns an argument or a result into a buffer of type `ty`.
    fn retype(&mut self, slot: Value, ty: Type) {
        let state = ToTensor::build(slot).tensor(slot.ty(self)).at(slot.location(self));
        self.edit(|ir| ir.set_type(slot, ty));
        let point = just_after(self, slot);
        let bridge = self.at(point, |rw| rw.insert(state));
        let tensor = bridge.result(self, 0);
        self.replace_uses_if(slot, tensor, |_, operand| operand.op() != bridge);
    }

    fn edit<R>(&mut self, edit: impl FnOnce(&mut Ir) -> R) -> R {
        let root = self.root();
        self.modify(root, edit)
    }
}

/// What is shared by the functions of one run.
pub(crate) struct Program<'a> {
    pub options: &'a Options,
    pub summaries: Summaries,
    pub signatures: Signatures,
    pub globals: Globals,
    /// The allocations that were made for tensors.
    pub allocations: FxHashSet<Op>,
}

struct Rewrite<'a> {
    rw: Buffers<'a>,
    plan: &'a Plan,
    summaries: &'a Summaries,
    signatures: &'a mut Signatures,
}

/// Rewrites a function, or what a module has outside its functions.
pub(crate) fn rewrite(ir: &mut Ir, unit: Op, plan: &Plan, program: &mut Program<'_>) {
    let original: FxHashSet<Op> = own_ops(ir, unit).into_iter().collect();
    let Program { options, summaries, signatures, globals, allocations } = program;
    let mut rw = Buffers { rw: Rewriter::new(ir), options, globals, foreign: FxHashMap::default() };
    rw.set_insert_point(InsertPoint::Before(unit));
    let mut rewrite = Rewrite { rw, plan, summaries, signatures };
    match unit.cast::<func::ops::Func>(&rewrite.rw).filter(|_| options.function_boundaries) {
        Some(function) => rewrite.function(function),
        None => rewrite.regions(unit),
    }

    for op in own_ops(ir, unit).into_iter().rev() {
        let is_new = !original.contains(&op);
        if (is_new && op.regions(ir).is_empty() || op.is::<ToTensor>(ir))
            && !op.results(ir).is_empty()
            && op.is_dead(ir)
        {
            ir.erase_op(op);
        } else if is_new && op.is::<ir_dialects::memref::ops::Alloc>(ir) {
            allocations.insert(op);
        }
    }
}

/// The ops inside `unit`, without those inside other units.
fn own_ops(ir: &Ir, unit: Op) -> Vec<Op> {
    let mut ops = Vec::new();
    for region in unit.regions(ir) {
        region.walk(ir, &mut |op| {
            ops.push(op);
            if is_unit(ir, op) { ir_core::Walk::Skip } else { ir_core::Walk::Enter }
        });
    }
    ops
}

impl Rewrite<'_> {
    fn regions(&mut self, op: Op) {
        for index in 0..op.regions(&self.rw).len() {
            self.region(op.region(&self.rw, index));
        }
    }

    fn region(&mut self, region: Region) {
        match region.only_block(&self.rw) {
            Some(block) => self.block(block),
            None => self.branching_region(region),
        }
    }

    fn block(&mut self, block: Block) {
        for op in block.ops(&self.rw).collect::<Vec<_>>() {
            if !is_unit(&self.rw, op) {
                self.op(op);
            }
        }
    }

    fn op(&mut self, op: Op) {
        self.make_copies(op);
        if let Some(flow) = Flow::of(&self.rw, op) {
            return self.flow(op, &flow);
        }
        self.regions(op);
        self.rw.set_insert_point(InsertPoint::Before(op));
        if self.rw.options.function_boundaries {
            self.convert_function_values(op.results(&self.rw).into());
        }
        if !has_tensors(&self.rw, op) {
            return;
        }
        if self.plan.snapshots.contains(&op) {
            let buffer = op.operand(&self.rw, 0);
            let copy = self.new_like(buffer, true, op.location(&self.rw));
            self.rw.finish(op, &[copy]);
        } else if let Some(rule) = rules::of(&self.rw, op) {
            rule.bufferize(&mut self.rw, op);
        } else if self.rw.options.function_boundaries {
            self.call(op);
        }
    }

    fn new_like(&mut self, buffer: Value, needs_contents: bool, location: Location) -> Value {
        let ty = buffer.ty(&self.rw);
        let ty = Layout::Identity.memref(ty, ty.memory_space());
        match needs_contents {
            true => self.rw.allocator().clone_as(&mut self.rw, buffer, ty, location),
            false => self.rw.allocator().like(&mut self.rw, buffer, ty, location),
        }
    }

    fn make_copies(&mut self, op: Op) {
        let Some(copies) = self.plan.copies.get(&op) else { return };
        let location = op.location(&self.rw);
        // These two ops hold only ops of certain kinds.
        let is_closed = |parent: &Op| {
            parent.is::<vector::ops::Mask>(&self.rw) || parent.is::<ir_dialects::scf::ops::InParallel>(&self.rw)
        };
        let point = InsertPoint::Before(op.parent(&self.rw).filter(is_closed).unwrap_or(op));
        self.rw.set_insert_point(point);
        for copy in copies {
            let tensor = op.operand(&self.rw, copy.operand);
            let ty = tensor.ty(&self.rw);
            let buffer = self.rw.buffer(tensor);
            let buffer = self.new_like(buffer, copy.needs_contents, location);
            let bridge = self.rw.bridge(buffer, ty, location);
            self.rw.set_operand(op, copy.operand, bridge);
        }
    }
}
