//! Whether one write may be in place, and what to tell the user if not.

use ir_core::interfaces::EffectKind;
use ir_core::{Diagnostic, Op, Severity, Value};
use ir_dialects::bufferization::ops::{Materialize, ToTensor};
use ir_dialects::tensor::ops::ParallelInsertSlice;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::state::{Held, Read};
use super::{Analysis, CopyOf};
use crate::build::is_tensor;
use crate::flow::Source;
use crate::interface::{Behaviour, SliceUse};
use crate::union_find::SetId;

/// Why an operand is copied.
#[derive(Clone, Copy, Debug)]
pub(super) enum Obstacle {
    Always,
    ReadOnly,
    Escaped,
    Lent,
    Shared(Op),
    Read(Read),
    /// Another operand of the op, by its number.
    Operand(usize),
    /// It would be carried around a loop, which does not have the buffer to itself.
    Carried,
}

/// How many reads that spare the written part are looked at for one write.
const MOST_SPARING_READS: usize = 32;

impl Analysis<'_> {
    /// The first read after `op` that would see a write to `target`.
    fn later_read(&mut self, op: Op, target: Held) -> Option<Read> {
        let reads = &self.classes.get(target.class).reads;
        let mut from = (self.timeline.start(op) + 1, 0);
        let mut sparing = 0;
        while let Some((&(time, number), &read)) = reads.range(from..).next() {
            let passed = self.other_branches.partition_point(|branch| branch.start > time);
            if let Some(branch) = self.other_branches.get(passed).filter(|branch| branch.contains(&time)) {
                from = (branch.end, 0);
            } else if sparing < MOST_SPARING_READS
                && read.spared.is_some_and(|part| self.places.is_within(target.place, part))
            {
                sparing += 1;
                from = (time, number + 1);
            } else {
                return Some(read);
            }
        }
        None
    }

    /// What keeps `op` from writing `target`, its other operands aside.
    pub(super) fn obstacle(&mut self, op: Op, target: Held) -> Option<Obstacle> {
        let class = self.classes.get(target.class);
        if class.is_read_only {
            Some(Obstacle::ReadOnly)
        } else if class.has_escaped {
            Some(Obstacle::Escaped)
        } else if class.loans > 0 {
            Some(Obstacle::Lent)
        } else if let Some(parallel) = self.parallel.filter(|&parallel| class.oldest <= self.timeline.start(parallel)) {
            Some(Obstacle::Shared(parallel))
        } else {
            self.later_read(op, target).map(Obstacle::Read)
        }
    }

    /// Plans a copy in the place of an operand, and gives where that is.
    pub(super) fn copy(&mut self, source: Source, is_read: bool, obstacle: Obstacle) -> Held {
        let is_undefined = self.held(source.value(self.ir)).is_undefined;
        let needs_contents = is_read && !is_undefined;
        self.plan.copies.entry(source.op).or_default().push(CopyOf { operand: source.index, needs_contents });
        if self.explains {
            let action = if needs_contents { "gets a copy of" } else { "gets a new buffer for" };
            let message = format!("`{}` {action} operand #{}", source.op.name(self.ir), source.index);
            let remark = self.explain(Severity::Remark, source.op, &message, obstacle);
            self.plan.remarks.push(remark);
        }
        Held { is_undefined, ..self.fresh(self.timeline.start(source.op)) }
    }

    fn explain(&self, severity: Severity, writer: Op, what: &str, obstacle: Obstacle) -> Diagnostic {
        let ir = self.ir;
        let because = |reason: &str| Diagnostic::new(severity, format!("{what}: {reason}")).at(writer.location(ir));
        match obstacle {
            Obstacle::Always => because("`copy-before-write` is set"),
            Obstacle::ReadOnly => because("its buffer may be a constant, or one that is not ours to write"),
            Obstacle::Escaped => because("its buffer was handed to an op that may read it at any time"),
            Obstacle::Lent => because("a loop around it carries a value in that buffer"),
            Obstacle::Operand(other) => {
                because(&format!("operand #{other} may be in the same buffer, and one is written"))
            }
            Obstacle::Carried => because("the next trip writes it, and its buffer is not this value's alone"),
            Obstacle::Shared(parallel) => because("trips that run at once would write one buffer")
                .with_note(parallel.location(ir), "the trips of this"),
            Obstacle::Read(Read { reader, repeats, .. }) => {
                let when = if repeats { "later, or on another trip of a loop" } else { "later" };
                because(&format!("writing it in place would destroy what `{}` reads {when}", reader.name(ir)))
                    .with_note(reader.location(ir), "read here")
            }
        }
    }

    /// Decides on each operand that `op` writes, and gives where the copies are.
    pub(super) fn place_writes(&mut self, op: Op, behaviour: &Behaviour) -> Result<FxHashMap<usize, Held>, Diagnostic> {
        let ir = self.ir;
        let mut copies = FxHashMap::default();
        let tensors = || (0..op.operands(ir).len()).filter(|&index| is_tensor(ir, op.operand(ir, index)));
        if !tensors().any(|index| behaviour.accesses[index].writes()) || self.inserts_in_place(op, behaviour) {
            return Ok(copies);
        }
        // The operands whose buffers the op looks at or has been allowed to write.
        let mut users: FxHashMap<SetId, SmallVec<[usize; 2]>> = FxHashMap::default();
        for index in tensors().filter(|&index| behaviour.accesses[index].reads()) {
            let held = self.held(op.operand(ir, index));
            if !held.is_undefined {
                users.entry(self.classes.find(held.class)).or_default().push(index);
            }
        }
        for index in tensors().filter(|&index| behaviour.accesses[index].writes()) {
            let target = self.held(op.operand(ir, index));
            let is_pinned = behaviour.pinned == Some(index);
            let is_read = behaviour.accesses[index].reads();
            let mut obstacle = match self.options.copies_before_writes && !is_pinned {
                true => Some(Obstacle::Always),
                // The trips of an `scf.forall` are meant to share what they write.
                false if op.is::<ParallelInsertSlice>(ir) => None,
                false => self.obstacle(op, target),
            };
            let others = users.entry(self.classes.find(target.class)).or_default();
            while others.last().is_some_and(|last| copies.contains_key(last)) {
                others.pop();
            }
            if obstacle.is_none() {
                let clashes = |&other: &usize| {
                    other != index
                        && !copies.contains_key(&other)
                        && (behaviour.accesses[other].writes()
                            || !behaviour.are_in_step(index, other)
                            || self.held[&op.operand(ir, other)].place != target.place)
                };
                let clashing: SmallVec<[usize; 2]> = others.iter().rev().copied().filter(clashes).take(2).collect();
                match clashing[..] {
                    [] => {}
                    // One copy is needed either way. This one keeps the result in the buffer of its destination.
                    [other]
                        if (is_read && !target.is_undefined || is_pinned) && !behaviour.accesses[other].writes() =>
                    {
                        copies.insert(other, self.copy(Source { op, index: other }, true, Obstacle::Operand(index)));
                    }
                    [other, ..] => obstacle = Some(Obstacle::Operand(other)),
                }
            }
            match obstacle {
                Some(obstacle) if is_pinned => {
                    let what = format!("`{}` cannot write its destination in place", op.name(ir));
                    return Err(self.explain(Severity::Error, op, &what, obstacle));
                }
                Some(obstacle) => _ = copies.insert(index, self.copy(Source { op, index }, is_read, obstacle)),
                None => {
                    others.push(index);
                    self.classes.get(target.class).is_written = true;
                }
            }
        }
        Ok(copies)
    }

    /// Whether `op` inserts a slice where it is already, which writes nothing.
    fn inserts_in_place(&mut self, op: Op, behaviour: &Behaviour) -> bool {
        let Some(SliceUse::Inserts(slice)) = behaviour.slice.as_deref() else { return false };
        let part = self.held(op.operand(self.ir, 0));
        let whole = self.held(op.operand(self.ir, 1));
        self.classes.get(whole.class).is_writable() && self.places.slice(self.ir, whole.place, slice) == part.place
    }

    /// Without `restrict`, the buffer may change under another name, so the tensor is a copy.
    pub(super) fn notice_to_tensor(&mut self, op: ToTensor) {
        if op.restrict(self.ir).is_none() {
            self.plan.snapshots.insert(*op);
        } else {
            self.tensors_of.entry(op.buffer(self.ir)).or_default().push(*op);
        }
    }

    /// A tensor that was made of a buffer keeps its value if the program then writes or frees that buffer itself.
    pub(super) fn notice_memory_writes(&mut self, op: Op) {
        let ir = self.ir;
        if !op.operands(ir).iter().any(|operand| self.tensors_of.contains_key(operand)) {
            return;
        }
        let changed: Vec<Value> = match op.own_effects(ir) {
            _ if op.is::<Materialize>(ir) => op.operands(ir).into(),
            Some(effects) => {
                let changes =
                    effects.iter().filter(|effect| matches!(effect.kind, EffectKind::Write | EffectKind::Free));
                changes.filter_map(|effect| effect.value).collect()
            }
            None => op.operands(ir).into(),
        };
        for buffer in changed {
            for to_tensor in self.tensors_of.remove(&buffer).unwrap_or_default() {
                let held = self.held(to_tensor.result(ir, 0));
                if self.later_read(op, held).is_some() {
                    self.plan.snapshots.insert(to_tensor);
                } else {
                    // What is computed from here on must not land in the buffer.
                    self.classes.get(held.class).escape();
                }
            }
        }
    }
}
