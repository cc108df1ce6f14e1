//! Tensors that loops carry.
//!
//! Each trip has the buffer of each carried tensor to itself, so the body treats it as new. To make that true, the loop
//! counts as writing its initial values, and what a trip passes on is copied unless nothing else can reach it.

use ir_core::{Diagnostic, Ir, Op, Value};
use ir_dialects::{linalg, tensor, vector};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use super::state::{Held, Place, Read};
use super::timeline::Time;
use super::writes::Obstacle;
use crate::build::is_tensor;
use crate::flow::{Flow, FlowKind, Lane, Source};
use crate::interface::{Access, Behaviour};
use crate::union_find::SetId;

/// A lane of tensors, while its loop is analysed.
struct Carried<'a> {
    lane: &'a Lane,
    /// What the loop starts it with.
    initial: Option<(usize, Held)>,
    /// Where the body has it.
    inside: Held,
    /// Whether each trip passes on the very value that it got.
    is_untouched: bool,
    /// The number of the lane whose initial buffer it is always in.
    home: Option<usize>,
}

impl Carried<'_> {
    fn exits(&self, op: Op) -> impl Iterator<Item = Source> {
        self.lane.sources.iter().copied().filter(move |source| source.op != op)
    }
}

/// Whether `value` is `origin` after updates that keep its extents.
fn has_extents_of(ir: &Ir, value: Value, origin: Value) -> bool {
    const LONGEST_CHAIN: usize = 128;
    let destination = |value: &Value| {
        let op = value.op(ir)?;
        if let Some(structured) = op.cast::<linalg::Structured>(ir) {
            structured.inits(ir).get(value.index(ir)).copied()
        } else if op.is::<tensor::ops::Insert>(ir) || op.is::<tensor::ops::InsertSlice>(ir) {
            Some(op.operands_named(ir, "dest")[0])
        } else {
            op.cast::<vector::ops::TransferWrite>(ir).map(|write| write.base(ir))
        }
    };
    value.ty(ir).has_static_shape()
        || std::iter::successors(Some(value), destination).take(LONGEST_CHAIN).any(|earlier| earlier == origin)
}

impl Analysis<'_> {
    pub(super) fn repetition(&mut self, op: Op, flow: &Flow) -> Result<(), Diagnostic> {
        let ir = self.ir;
        let mut carried = self.enter_loop(op, flow)?;
        let outer = self.parallel;
        if flow.kind == FlowKind::Parallel {
            self.parallel = Some(op);
        }
        op.regions(ir).iter().try_for_each(|&region| self.region(region))?;
        self.parallel = outer;

        let copied_back = self.find_homes(op, &mut carried);
        self.pass_on(op, &carried, &copied_back);
        for lane in carried.iter().filter(|lane| !lane.is_untouched) {
            if let Some((_, initial)) = lane.initial {
                self.classes.get(initial.class).loans -= 1;
                self.classes.unite(initial.class, lane.inside.class);
            }
        }
        for lane in &carried {
            let home = lane.home.and_then(|home| carried[home].initial);
            let place = home.map_or_else(|| self.places.fresh(), |(_, initial)| initial.place);
            for &slot in &lane.lane.slots {
                if let Some((operand, _)) = home {
                    self.plan.homes.insert(slot, operand);
                }
                if slot.op(ir).is_some() {
                    self.define(slot, Held { class: lane.inside.class, place, is_undefined: false });
                }
            }
        }
        Ok(())
    }

    fn enter_loop<'f>(&mut self, op: Op, flow: &'f Flow) -> Result<Vec<Carried<'f>>, Diagnostic> {
        let ir = self.ir;
        let lanes = || flow.lanes.iter().filter(|lane| is_tensor(ir, lane.slots[0]));
        let is_untouched = |lane: &Lane| {
            let mut exits = lane.sources.iter().filter(|source| source.op != op);
            flow.kind == FlowKind::Loop
                && lane.entry(op).is_some()
                && exits.all(|exit| lane.slots.contains(&exit.value(ir)))
        };
        let mut behaviour = Behaviour::new(ir, op);
        for entry in lanes().filter(|lane| !is_untouched(lane)).filter_map(|lane| lane.entry(op)) {
            behaviour.operand(entry.index, Access::Update);
        }
        let copies = self.place_writes(op, &behaviour)?;

        let mut carried = Vec::new();
        for lane in lanes() {
            let initial = lane.entry(op).map(|entry| (entry.index, self.passed(entry, &copies)));
            let is_untouched = is_untouched(lane);
            let inside = match initial {
                Some((_, initial)) if is_untouched => initial,
                _ => self.fresh(self.timeline.start(op) + 1),
            };
            if let Some((_, initial)) = initial.filter(|_| !is_untouched) {
                self.classes.get(initial.class).loans += 1;
            }
            for &slot in lane.slots.iter().filter(|slot| slot.op(ir).is_none()) {
                self.define(slot, inside);
                // What no trip of an `scf.forall` writes is its result as it is.
                let is_insertion =
                    |user: Op| user.is::<tensor::ops::ParallelInsertSlice>(ir) && user.operand(ir, 1) == slot;
                if flow.kind == FlowKind::Parallel && !slot.users(ir).any(is_insertion) {
                    let read = Read { reader: op, spared: None, repeats: false };
                    self.classes.add_read(inside.class, self.timeline.end(op), read);
                }
            }
            carried.push(Carried { lane, initial, inside, is_untouched, home: None });
        }
        Ok(carried)
    }

    /// Finds the lanes that stay in one buffer, and gives those that do so only because each trip copies into it.
    fn find_homes(&mut self, op: Op, carried: &mut [Carried<'_>]) -> FxHashSet<usize> {
        let ir = self.ir;
        let lane_at: FxHashMap<Place, usize> = carried
            .iter()
            .enumerate()
            .filter(|(_, lane)| !lane.is_untouched)
            .map(|(number, lane)| (lane.inside.place, number))
            .collect();
        // The lane that all exits take a lane's value from, in place.
        let mut feeders = Vec::new();
        for lane in &*carried {
            let from: Vec<Option<usize>> =
                lane.exits(op).map(|exit| lane_at.get(&self.held(exit.value(ir)).place).copied()).collect();
            feeders
                .push(from.first().copied().flatten().filter(|&first| from.iter().all(|&other| other == Some(first))));
        }
        let mut copied_back = FxHashSet::default();
        for number in (0..carried.len()).filter(|&number| carried[number].initial.is_some()).collect::<Vec<_>>() {
            let lane = &carried[number];
            match feeders[number] {
                _ if lane.is_untouched || lane.exits(op).next().is_none() => {}
                Some(feeder) if feeder == number => {}
                // In `scf.while` a value goes through a lane of the second region.
                Some(feeder) if carried[feeder].initial.is_none() && feeders[feeder] == Some(number) => {
                    carried[feeder].home = Some(number);
                }
                _ if !self.options.loops_return_allocations
                    && op.regions(ir).len() == 1
                    && lane.exits(op).all(|exit| has_extents_of(ir, exit.value(ir), lane.lane.slots[0])) =>
                {
                    copied_back.insert(number);
                }
                _ => continue,
            }
            carried[number].home = Some(number);
        }
        copied_back
    }

    /// Copies what the next trip could not have to itself.
    fn pass_on(&mut self, op: Op, carried: &[Carried<'_>], copied_back: &FxHashSet<usize>) {
        let ir = self.ir;
        let overwritten: FxHashSet<SetId> =
            copied_back.iter().map(|&number| self.classes.find(carried[number].inside.class)).collect();
        let mut taken: FxHashSet<(Op, SetId)> = FxHashSet::default();
        for (number, lane) in carried.iter().enumerate().filter(|(_, lane)| lane.home.is_some()) {
            for exit in lane.exits(op) {
                let value = self.held(exit.value(ir));
                let class = self.classes.find(value.class);
                if !copied_back.contains(&number) {
                    taken.insert((exit.op, class));
                } else if overwritten.contains(&class) {
                    self.copy(exit, true, Obstacle::Carried);
                }
                taken.insert((exit.op, self.classes.find(lane.inside.class)));
            }
        }
        let mut unions = Vec::new();
        for (number, lane) in carried.iter().enumerate().filter(|(_, lane)| !lane.is_untouched) {
            for exit in lane.exits(op).filter(|_| !copied_back.contains(&number)) {
                let passed = match lane.home {
                    Some(_) => self.held(exit.value(ir)),
                    None => self.enter_next_trip(exit, self.timeline.start(op) + 1, &mut |class| {
                        taken.insert((exit.op, class))
                    }),
                };
                unions.push((lane.inside.class, passed.class));
            }
        }
        for (inside, passed) in unions {
            self.classes.unite(inside, passed);
        }
    }

    /// Where the next trip of a loop that starts at `start` gets the value of `exit`. `claim` tells whether a class is
    /// not passed on yet.
    pub(super) fn enter_next_trip(&mut self, exit: Source, start: Time, claim: &mut dyn FnMut(SetId) -> bool) -> Held {
        let value = self.held(exit.value(self.ir));
        let class = self.classes.get(value.class);
        let is_exclusive = class.is_writable() && class.oldest >= start && claim(self.classes.find(value.class));
        if is_exclusive { value } else { self.copy(exit, true, Obstacle::Carried) }
    }
}
