//! Tensors that pass through regions and branches.

use ir_core::{InsertPoint, Op, Region, Type, Types, Value};
use ir_dialects::shapes::has_identity_layout;
use rustc_hash::FxHashMap;

use super::Rewrite;
use crate::buffers::{Layout, common_type, copy};
use crate::build::is_tensor;
use crate::flow::{Flow, FlowKind, Lane, Source, edges, remove_lanes};

impl Rewrite<'_> {
    fn buffer_of(&mut self, source: Source) -> Value {
        let tensor = source.value(&self.rw);
        self.rw.buffer(tensor)
    }

    fn types_of(&mut self, sources: &[Source]) -> Types {
        sources.iter().map(|&source| self.buffer_of(source).ty(&self.rw)).collect()
    }

    /// Makes `source` pass its buffer, as one of type `ty`.
    pub(super) fn pass_as(&mut self, source: Source, ty: Type) {
        let buffer = self.buffer_of(source);
        let location = source.op.location(&self.rw);
        self.rw.set_insert_point(InsertPoint::Before(source.op));
        let converted = self.rw.allocator().convert(&mut self.rw, buffer, ty, location);
        self.rw.set_operand(source.op, source.index, converted);
    }

    /// The type for a tensor that a loop carries in changing buffers, before its body is known.
    fn carried_type(&self, tensor: Value, initial: &[Type]) -> Type {
        let layout = if initial.iter().all(|&ty| has_identity_layout(ty)) { Layout::Identity } else { Layout::Dynamic };
        layout.memref(tensor.ty(&self.rw), initial.first().and_then(|ty| ty.memory_space()))
    }

    pub(super) fn flow(&mut self, op: Op, flow: &Flow) {
        if self.rw.options.function_boundaries {
            self.convert_function_values(flow.lanes.iter().flat_map(|lane| lane.slots.iter().copied()).collect());
        }
        let lanes: Vec<&Lane> = flow.lanes.iter().filter(|lane| is_tensor(&self.rw, lane.slots[0])).collect();
        self.rw.set_insert_point(InsertPoint::Before(op));
        let needless = match flow.kind {
            FlowKind::Choice => self.choice(op, &lanes),
            FlowKind::Loop | FlowKind::Parallel => self.repetition(op, &lanes),
        };
        remove_lanes(&mut self.rw, op, &needless);
    }

    /// A result that is one buffer from outside on every path need not be passed at all.
    fn choice<'l>(&mut self, op: Op, lanes: &[&'l Lane]) -> Vec<&'l Lane> {
        for lane in lanes {
            let initial = self.types_of(lane.entry(op).as_slice());
            for &slot in lane.slots.iter().filter(|slot| slot.op(&self.rw).is_none()).collect::<Vec<_>>() {
                let ty = common_type(slot.ty(&self.rw), &initial);
                self.rw.retype(slot, ty);
            }
        }
        self.regions(op);
        let mut needless = Vec::new();
        for &lane in lanes {
            let buffers: Vec<Value> = lane.sources.iter().map(|&source| self.buffer_of(source)).collect();
            let slot = lane.slots[0];
            let is_outside =
                |buffer: &Value| !op.regions(&self.rw).iter().any(|region| region.defines(&self.rw, *buffer));
            if let Some(&only) =
                buffers.first().filter(|first| is_outside(first) && buffers.iter().all(|other| other == *first))
                && slot.op(&self.rw).is_some()
            {
                self.rw.place_slot(slot, only);
                needless.push(lane);
                continue;
            }
            if is_tensor(&self.rw, slot) {
                let ty = common_type(slot.ty(&self.rw), &self.rw.types_of(&buffers));
                self.rw.retype(slot, ty);
            }
            for &source in &lane.sources {
                self.pass_as(source, slot.ty(&self.rw));
            }
        }
        needless
    }

    /// A tensor that stays in one buffer need not be carried at all.
    fn repetition<'l>(&mut self, op: Op, lanes: &[&'l Lane]) -> Vec<&'l Lane> {
        let mut homes = Vec::new();
        let mut moving = Vec::new();
        for &lane in lanes {
            match self.plan.homes.get(&lane.slots[0]) {
                Some(&index) => homes.push((lane, self.buffer_of(Source { op, index }))),
                None => moving.push(lane),
            }
        }
        let entries: Vec<Source> = moving.iter().filter_map(|lane| lane.entry(op)).collect();
        let initial = self.types_of(&entries);
        let is_dense = initial.iter().all(|&ty| has_identity_layout(ty));
        let model = initial.iter().copied().find(|&ty| is_dense || !has_identity_layout(ty));
        for &(lane, home) in &homes {
            for &slot in &lane.slots {
                self.rw.place_slot(slot, home);
            }
        }
        for lane in &moving {
            let ty = self.carried_type(lane.slots[0], model.as_slice());
            for &slot in &lane.slots {
                self.rw.retype(slot, ty);
            }
        }
        self.regions(op);

        // Conversions read buffers that the copies back may overwrite, so they come first.
        for lane in &moving {
            for &source in &lane.sources {
                self.pass_as(source, lane.slots[0].ty(&self.rw));
            }
        }
        for &(lane, home) in &homes {
            for &exit in lane.sources.iter().filter(|source| source.op != op) {
                let buffer = self.buffer_of(exit);
                let location = exit.op.location(&self.rw);
                self.rw.at(InsertPoint::Before(exit.op), |rw| copy(rw, buffer, home, location));
            }
        }
        homes.into_iter().map(|(lane, _)| lane).collect()
    }

    pub(super) fn branching_region(&mut self, region: Region) {
        let blocks = region.forward_order(&self.rw);
        let mut sources: FxHashMap<Value, Vec<(usize, Source)>> = FxHashMap::default();
        let mut opaque = Vec::new();
        for (number, block) in blocks.iter().enumerate() {
            let Some(branch) = block.last_op(&self.rw) else { continue };
            let Some(edges) = edges(&self.rw, branch) else {
                opaque.extend(branch.successors(&self.rw).iter().flat_map(|target| target.arguments(&self.rw)));
                continue;
            };
            for (target, operands) in edges {
                for (index, &argument) in operands.zip(target.arguments(&self.rw)) {
                    sources.entry(argument).or_default().push((number, Source { op: branch, index }));
                }
            }
        }
        for argument in opaque {
            sources.remove(&argument);
        }

        let mut retyped = Vec::new();
        for (number, &block) in blocks.iter().enumerate() {
            if self.rw.options.function_boundaries {
                self.convert_function_values(block.arguments(&self.rw).into());
            }
            for argument in block.arguments(&self.rw).to_vec() {
                let Some(all) = sources.remove(&argument).filter(|_| is_tensor(&self.rw, argument)) else { continue };
                let done: Vec<Source> =
                    all.iter().filter(|(from, _)| *from < number).map(|&(_, source)| source).collect();
                let types = self.types_of(&done);
                let ty = match done.len() == all.len() {
                    true => common_type(argument.ty(&self.rw), &types),
                    false => self.carried_type(argument, &types),
                };
                self.rw.retype(argument, ty);
                retyped.push((ty, all));
            }
            self.block(block);
        }
        for (ty, all) in retyped {
            for (_, source) in all {
                self.pass_as(source, ty);
            }
        }
    }
}
