//! Guessing which ops, blocks and values belong together, from the outside in.
//!
//! Every key depends on structure alone. So two programs that are the same have the same keys in the first round,
//! and are paired one by one.

use ir_core::{Block, Ir, Name, Op, Region, Value, Walk};
use rustc_hash::FxHashMap;

use super::fingerprints::{Fingerprints, hash, hash_all, is_scope, symbol_of};
use super::{Classes, Pairs};
use crate::sequences::Alignment;
use crate::sides::{Both, Side};

/// Something in which two ops may agree.
#[derive(Clone, Copy)]
enum Evidence {
    Name,
    /// The name, properties, attributes and result types.
    Signature,
    /// The ops in it.
    Body,
    /// Its operands, as far as they are paired.
    Operands,
    /// Its users that are paired. An op without any is left to another round.
    Users,
    /// The names of all its users.
    NamesOfUsers,
    /// That it has regions. Their ops can be paired only if it is, which is worth a weak guess.
    HasRegions,
    /// The distances to its operands, and how often those and its results are used. That tells equal ops apart
    /// before anything is paired, and a change disturbs it only nearby.
    Surroundings,
}

/// What the ops must agree in after the first round, from the most to the least.
const ROUNDS: &[&[Evidence]] = {
    use Evidence::*;
    &[
        &[Signature, Body, Operands, Users],
        &[Signature, Users],
        &[Signature, Body, Operands, Surroundings],
        &[Signature, Body, Operands],
        &[Signature, Users],
        &[Signature, Operands],
        &[Signature, Body, HasRegions],
        &[Name, Body, Operands, HasRegions],
        &[Name, Operands, NamesOfUsers],
        &[Signature, NamesOfUsers],
        &[Signature, HasRegions],
        &[Users],
        &[Name, NamesOfUsers],
        &[Name, HasRegions],
        &[Users],
    ]
};

/// Each pair makes operands and users known, so a round is repeated while it finds some.
const MOST_REPEATS: usize = 6;
const SHORTEST_RUN: usize = 4;

pub(super) fn pair(programs: Both<&Ir>, classes: &mut Classes) -> Pairs {
    let fingerprints = Both::from_fn(|side| Fingerprints::new(programs[side], side, classes));
    let mut matcher = Matcher { programs, fingerprints, classes, pairs: Pairs::default() };
    matcher.pairs.add_ops(programs, programs.map(Ir::root));
    // The list grows meanwhile. So the values that a region uses from outside are paired before it is looked at.
    let mut done = 0;
    while let Some(&ops) = matcher.pairs.ops().get(done) {
        for regions in Both::from_fn(|side| ops[side].regions(programs[side]).iter().copied()).zip() {
            matcher.pair_regions(regions);
        }
        done += 1;
    }
    for number in 0..done {
        let ops = matcher.pairs.ops()[number];
        if number == 0 || Side::BOTH.iter().all(|&side| is_scope(programs[side], ops[side])) {
            matcher.pair_moved_results(ops);
        }
    }
    matcher.pairs
}

struct Matcher<'a> {
    programs: Both<&'a Ir>,
    fingerprints: Both<Fingerprints>,
    classes: &'a mut Classes,
    pairs: Pairs,
}

/// One more use must not change the key of all the others.
fn few_uses(ir: &Ir, value: Value) -> usize {
    value.uses(ir).take(4).count()
}

impl Matcher<'_> {
    fn pair_regions(&mut self, regions: Both<Region>) {
        let programs = self.programs;
        let blocks = Both::from_fn(|side| Vec::from_iter(regions[side].blocks(programs[side])));
        let Some(entries) = blocks.as_ref().map(|blocks| blocks.first().copied()).transpose() else { return };
        let mut later = Alignment::new(blocks.as_ref().map(|blocks| &blocks[1..]));
        let names = |side, block: Block| block.ops(programs[side]).map(move |op| op.name(programs[side]).as_bytes());
        let mut paired = vec![entries];
        paired.extend(later.round(|side, block| Some(self.fingerprints[side].of_block(block))));
        paired.extend(later.round(|side, block| Some(hash_all(names(side, block)))));
        paired.extend(
            later.round(|side, block| Some((block.arguments(programs[side]).len(), names(side, block).last()))),
        );
        paired.extend(later.round(|_, _| Some(())));
        for &blocks in &paired {
            self.pairs.add_blocks(blocks);
            self.pair_arguments(blocks);
        }
        for block in blocks.old {
            if let Some(blocks) = self.pairs.block(Side::Old, block) {
                self.pair_ops(blocks);
            }
        }
    }

    fn pair_arguments(&mut self, blocks: Both<Block>) {
        let programs = self.programs;
        let arguments = Both::from_fn(|side| blocks[side].arguments(programs[side]));
        let mut paired = Vec::new();
        if arguments.map(<[_]>::len).are_equal() {
            paired.extend(arguments.map(|list| list.iter().copied()).zip());
        } else {
            for side in Side::BOTH {
                for argument in arguments[side] {
                    self.classes.of(side, argument.ty(programs[side]).into());
                }
            }
            let ty = |side, argument: Value| self.classes.known(side, argument.ty(programs[side]).into());
            let uses = |side: Side, argument: Value| {
                let each = argument.uses(programs[side]).map(|at| {
                    let user = self.fingerprints[side].of(at.op());
                    hash((user.signature, user.wiring, at.index()))
                });
                each.fold(0, u64::wrapping_add)
            };
            let mut alignment = Alignment::new(arguments);
            paired.extend(alignment.round(|side, argument| Some((ty(side, argument), uses(side, argument)))));
            paired.extend(alignment.round(ty));
        }
        for values in paired {
            self.pairs.add_values(values);
        }
    }

    fn pair_ops(&mut self, blocks: Both<Block>) {
        let programs = self.programs;
        let ops = Both::from_fn(|side| Vec::from_iter(blocks[side].ops(programs[side])));
        let namesakes = self.pair_symbols(ops.as_ref().map(Vec::as_slice));
        let mut in_order = Alignment::new(ops.as_ref().map(Vec::as_slice));
        let anchors = in_order.round(|side, op| self.pairs.op(side, op));
        if anchors.len() < namesakes.len() {
            let mut anchors = anchors.into_iter().peekable();
            let moved = Vec::from_iter(namesakes.into_iter().filter(|pair| anchors.next_if_eq(pair).is_none()));
            self.pairs.moved_symbols.extend(moved);
        }
        self.pair_runs(&mut in_order);
        for evidence in ROUNDS {
            for _ in 0..MOST_REPEATS {
                let paired = in_order.round(|side, op| self.key(side, op, evidence));
                if paired.is_empty() {
                    break;
                }
                for ops in paired {
                    self.pairs.add_ops(programs, ops);
                }
            }
        }
    }

    /// The first round, which finds the stretches that have not changed. Among equal ops it may slip by one, so it
    /// takes no short run that might be chance, and no pair whose operands give that away.
    fn pair_runs(&mut self, alignment: &mut Alignment<'_, Op>) {
        use Evidence::*;
        let mut proposed = alignment.propose(|side, op| self.key(side, op, &[Signature, Body, Operands, Surroundings]));
        let is_whole = alignment.is_covered_by(&proposed);
        for pairs in proposed.iter_mut().filter(|_| !is_whole) {
            let runs = pairs.chunk_by(|pair, next| pair.map(|position| position + 1) == *next);
            *pairs = runs.filter(|run| run.len() >= SHORTEST_RUN).flatten().copied().collect();
        }
        alignment.settle(proposed, |ops| {
            let is_accepted = self.operands_agree(ops);
            if is_accepted {
                self.pairs.add_ops(self.programs, ops);
            }
            is_accepted
        });
    }

    /// Whether no operand is known to be another value.
    fn operands_agree(&self, ops: Both<Op>) -> bool {
        let mut operands = Both::from_fn(|side| ops[side].operands(self.programs[side])).zip();
        operands.all(|values| Both::from_fn(|side| self.pairs.value(side, *values[side])).are_equal())
    }

    /// Pairs the symbols whose name each side has once, wherever they stand. Gives them in the old order.
    fn pair_symbols(&mut self, ops: Both<&[Op]>) -> Vec<Both<Op>> {
        let mut bearers: FxHashMap<Name, Both<Vec<Op>>> = FxHashMap::default();
        let mut names = Vec::new();
        for side in Side::BOTH {
            for &op in ops[side] {
                let Some(name) = symbol_of(self.programs[side], op) else { continue };
                bearers.entry(name).or_default()[side].push(op);
                if side == Side::Old {
                    names.push(name);
                }
            }
        }
        let mut namesakes = Vec::new();
        for name in names {
            if let (&[old], &[new]) = (&bearers[&name].old[..], &bearers[&name].new[..]) {
                self.pairs.add_ops(self.programs, Both { old, new });
                namesakes.push(Both { old, new });
            }
        }
        namesakes
    }

    fn key(&self, side: Side, op: Op, evidence: &[Evidence]) -> Option<u64> {
        if self.pairs.op(side, op).is_some() {
            return None;
        }
        evidence.iter().try_fold(0, |key, &kind| Some(hash((key, self.hash_of(side, op, kind)?))))
    }

    fn hash_of(&self, side: Side, op: Op, evidence: Evidence) -> Option<u64> {
        let ir = self.programs[side];
        let fingerprint = self.fingerprints[side].of(op);
        Some(match evidence {
            Evidence::Name => hash(op.name(ir).as_bytes()),
            Evidence::Signature => fingerprint.signature,
            Evidence::Body => fingerprint.body,
            Evidence::Operands => hash_all(op.operands(ir).iter().map(|&operand| {
                let producer = || operand.op(ir).map(|producer| self.fingerprints[side].of(producer).signature);
                self.pairs.value(side, operand).ok_or_else(producer)
            })),
            Evidence::Users => {
                let uses = op.results(ir).iter().flat_map(|&result| result.uses(ir).map(move |at| (result, at)));
                let each = uses.filter_map(|(result, at)| {
                    Some(hash((result.index(ir), self.pairs.op(side, at.op())?, at.index())))
                });
                each.reduce(u64::wrapping_add)?
            }
            Evidence::NamesOfUsers => {
                let uses = op.results(ir).iter().flat_map(|result| result.uses(ir));
                uses.map(|at| hash((at.op().name(ir).as_bytes(), at.index()))).fold(0, u64::wrapping_add)
            }
            Evidence::HasRegions if op.regions(ir).is_empty() => return None,
            Evidence::HasRegions => 0,
            Evidence::Surroundings => {
                let values = op.operands(ir).iter().chain(op.results(ir));
                hash((fingerprint.wiring, hash_all(values.map(|&value| few_uses(ir, value)))))
            }
        })
    }

    /// An op that has only moved, as a hoisted constant has, is removed and added. Its users have not changed.
    fn pair_moved_results(&mut self, scopes: Both<Op>) {
        let unpaired = Both::from_fn(|side| self.unpaired_producers(side, scopes[side]));
        let mut removed: FxHashMap<(u64, Vec<Value>), Vec<Op>> = FxHashMap::default();
        for &op in unpaired.old.iter().rev() {
            let key = (self.fingerprints.old.of(op).signature, op.operands(self.programs.old).to_vec());
            removed.entry(key).or_default().push(op);
        }
        for new in unpaired.new {
            let operands = new.operands(self.programs.new).iter();
            let Some(operands) = operands.map(|&operand| Some(self.pairs.value(Side::New, operand)?.old)).collect()
            else {
                continue;
            };
            if let Some(old) = removed.get_mut(&(self.fingerprints.new.of(new).signature, operands)).and_then(Vec::pop)
            {
                self.pairs.add_results(self.programs, Both { old, new });
            }
        }
    }

    fn unpaired_producers(&self, side: Side, scope: Op) -> Vec<Op> {
        let ir = self.programs[side];
        let mut found = Vec::new();
        scope.walk(ir, &mut |op| {
            if self.pairs.op(side, op).is_none() && op.regions(ir).is_empty() && !op.results(ir).is_empty() {
                found.push(op);
            }
            if op != scope && is_scope(ir, op) { Walk::Skip } else { Walk::Enter }
        });
        found
    }
}
