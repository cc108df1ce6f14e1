//! The names of values and blocks. A name is visible in its region and in those inside it, from
//! the start of the region: a use ahead of the definition gets a stand-in until then.

mod key;
mod pieces;

use ir_core::internal::methods::*;
use std::collections::hash_map;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use ir_core::{Block, Op, Operand, Type, Value, counted, did_you_mean};
pub(super) use key::Key;
pub(super) use pieces::PieceNames;
use rustc_hash::{FxHashMap, FxHashSet};

use super::carried::Doubt;
use super::{Parsed, State, Stop, Token};

#[derive(Default)]
pub(super) struct Scope<'s> {
    /// Places in `defined`.
    values: HashTable<u32>,
    /// In the order of their definition.
    defined: Vec<Binding>,
    early_uses: FxHashMap<(&'s str, u32), EarlyUse>,
    /// Names in text that was skipped after an error. Nothing more is said about them.
    doubtful: FxHashSet<&'s str>,
    /// Where the region being read starts.
    region_start: u32,
    regions_entered: usize,
    /// The first name that was used before, and outside, the region that defines it, and where.
    escaped: Option<(&'s str, u32)>,
    /// The labels of the region being read.
    blocks: FxHashMap<&'s str, Label>,
    /// Every name that has been defined, once there is an early use that may need a suggestion.
    seen_since_early_use: Vec<&'s str>,
    wall: Wall,
    /// The places in `defined` of each name that was defined again, and of what it hides.
    hidden: Vec<(u32, u32)>,
    /// The names in carried ops that a later definition may claim, each in the order of the text.
    doubts: FxHashMap<&'s str, Vec<(Op, Doubt)>>,
    /// Those that one has claimed.
    namesakes: Vec<(Op, Doubt, Value)>,
    /// Only while a piece of a long block is read on its own.
    piece: Option<PieceNames>,
}

/// The start of the innermost region of a carried op. That might be isolated, so it may define any name again.
#[derive(Clone, Copy, Default)]
pub(super) struct Wall {
    offset: u32,
    /// How many names were defined outside it.
    defined: usize,
}

/// A name for `count` consecutive results, or for one block argument.
#[derive(Clone, Copy)]
struct Binding {
    first: Value,
    count: u32,
    key: Key,
}

#[derive(Clone, Copy)]
struct EarlyUse {
    stand_in: Value,
    used_at: u32,
}

#[derive(Clone, Copy)]
struct Label {
    block: Block,
    /// Where it is defined, or else first used.
    offset: u32,
    is_defined: bool,
}

/// What [`State::enter_region`] set aside.
pub(super) struct OuterScope<'s> {
    start: u32,
    defined: usize,
    blocks: FxHashMap<&'s str, Label>,
    errors: usize,
}

impl<'s> Scope<'s> {
    /// Whether no value or block has a name here, and nothing is left to report.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.early_uses.is_empty() && self.blocks.is_empty() && self.escaped.is_none()
    }

    #[inline(always)]
    fn find(&self, text: &str, key: Key) -> Option<Binding> {
        let is_same = |&place: &u32| self.defined[place as usize].key.is_same(key, text);
        self.values.find(key.hash(), is_same).map(|&place| self.defined[place as usize])
    }

    /// The first value that goes by a name.
    #[inline(always)]
    pub fn first_value(&self, text: &str, key: Key) -> Option<Value> {
        self.find(text, key).map(|binding| binding.first)
    }

    /// How many regions have been begun so far.
    #[inline]
    pub fn regions_entered(&self) -> usize {
        self.regions_entered
    }

    pub fn is_doubtful(&self, name: &str) -> bool {
        self.doubtful.contains(name)
    }

    pub fn doubt(&mut self, name: &'s str) {
        self.doubtful.insert(name);
    }

    /// Whether `name` has been used, and its definition is still to come.
    pub fn is_awaited(&self, name: &str) -> bool {
        !self.early_uses.is_empty()
            && self.early_uses.get(&(name, 0)).is_some_and(|early| early.used_at >= self.wall.offset)
    }

    /// Says that a region of a carried op starts at `offset`, and gives the wall around that.
    pub fn raise_wall(&mut self, offset: u32) -> Wall {
        std::mem::replace(&mut self.wall, Wall { offset, defined: self.defined.len() })
    }

    pub fn restore_wall(&mut self, outer: Wall) {
        self.wall = outer;
    }

    #[inline]
    pub fn add_doubts(&mut self, op: Op, text: &'s str, doubts: impl IntoIterator<Item = Doubt>) {
        for doubt in doubts {
            self.doubts.entry(&text[doubt.token.range()]).or_default().push((op, doubt));
        }
    }

    /// The doubts that nothing has claimed, in the order of the text.
    pub fn take_doubts(&mut self) -> Vec<(Op, Doubt)> {
        let mut doubts: Vec<_> = self.doubts.drain().flat_map(|(_, doubts)| doubts).collect();
        doubts.sort_by_key(|(_, doubt)| doubt.token.start);
        doubts
    }

    pub fn take_namesakes(&mut self) -> Vec<(Op, Doubt, Value)> {
        std::mem::take(&mut self.namesakes)
    }

    /// Lets `value` claim the doubts about its `name` in the region being read.
    fn claim_doubts(&mut self, name: &str, value: Value) {
        let Some(doubts) = self.doubts.get_mut(name) else { return };
        while let Some((op, doubt)) = doubts.pop_if(|(_, doubt)| doubt.token.start >= self.region_start) {
            self.namesakes.push((op, doubt, value));
        }
    }
}

impl<'s> State<'s> {
    #[inline]
    pub fn name_of(&self, operand: Operand) -> &'s str {
        &self.text[operand.span().start as usize..operand.span().end as usize]
    }

    pub fn enter_region(&mut self, start: u32) -> OuterScope<'s> {
        self.scope.regions_entered += 1;
        OuterScope {
            start: std::mem::replace(&mut self.scope.region_start, start),
            defined: self.scope.defined.len(),
            blocks: std::mem::take(&mut self.scope.blocks),
            errors: self.error_count(),
        }
    }

    pub fn leave_region(&mut self, outer: OuterScope<'s>) {
        let scope = &mut self.scope;
        scope.region_start = outer.start;
        if !scope.early_uses.is_empty() {
            scope
                .seen_since_early_use
                .extend(scope.defined[outer.defined..].iter().map(|binding| binding.key.name(self.text)));
        }
        if let Some(piece) = &mut scope.piece {
            piece.note_ended(&scope.defined[outer.defined..]);
        }
        // Clearing takes time for the whole table, which one huge function may have left large.
        if outer.defined == 0 && scope.values.capacity() <= 8 * scope.values.len() {
            scope.values.clear();
            scope.defined.clear();
        }
        for (place, binding) in (outer.defined as u32..).zip(scope.defined.drain(outer.defined..)) {
            _ = scope.values.find_entry(binding.key.hash(), |&known| known == place).map(|entry| entry.remove());
        }
        while let Some((_, place)) = scope.hidden.pop_if(|&mut (inner, _)| inner as usize >= outer.defined) {
            let hash_at = |&place: &u32| scope.defined[place as usize].key.hash();
            scope.values.insert_unique(hash_at(&place), place, hash_at);
        }
        let blocks = std::mem::replace(&mut scope.blocks, outer.blocks);
        // After an error, a label may be missing only because it was skipped.
        if !blocks.is_empty() && self.error_count() == outer.errors {
            let mut missing: Vec<_> =
                blocks.iter().filter(|entry| !entry.1.is_defined).map(|(&name, label)| (label.offset, name)).collect();
            missing.sort_unstable();
            for (offset, name) in missing.into_iter().take(self.shared.options.max_errors) {
                let error = self.draft(offset, format!("the block `{name}` is not defined in this region"));
                self.report(did_you_mean(
                    error,
                    name,
                    blocks.iter().filter(|entry| entry.1.is_defined).map(|entry| *entry.0),
                ));
            }
        }
    }

    /// Gives `count` values from `first` on a name.
    #[inline]
    pub fn define(&mut self, operand: Operand, first: Value, count: u32) -> Parsed<()> {
        let binding = Binding { first, count, key: Key::new(self.text, operand.span()) };
        let text = self.text;
        let name = || binding.key.name(text);
        let Scope { values, defined, wall, hidden, .. } = &mut self.scope;
        let is_same = |&place: &u32| defined[place as usize].key.is_same(binding.key, text);
        match values.entry(binding.key.hash(), is_same, |&place| defined[place as usize].key.hash()) {
            Entry::Vacant(entry) => _ = entry.insert(defined.len() as u32),
            Entry::Occupied(mut entry) if (*entry.get() as usize) < wall.defined => {
                let place = defined.len() as u32;
                hidden.push((place, std::mem::replace(entry.get_mut(), place)));
            }
            Entry::Occupied(entry) => {
                let earlier = defined[*entry.get() as usize].key.start;
                return Err(self.blame_name().error_with_note(
                    operand.span().start,
                    format!("`{}` is defined twice", name()),
                    earlier,
                    "first defined here",
                ));
            }
        }
        defined.push(binding);
        if !self.scope.doubts.is_empty() {
            self.scope.claim_doubts(name(), first);
        }
        if self.scope.early_uses.is_empty() { Ok(()) } else { self.settle_early_uses(name(), binding) }
    }

    #[inline]
    fn member(&self, binding: Binding, number: u32) -> Value {
        match number {
            0 => binding.first,
            _ => binding
                .first
                .op(&self.ir)
                .map_or(binding.first, |op| op.result(&self.ir, binding.first.index(&self.ir) + number as usize)),
        }
    }

    fn settle_early_uses(&mut self, name: &'s str, binding: Binding) -> Parsed<()> {
        for number in 0..binding.count {
            let hash_map::Entry::Occupied(early) = self.scope.early_uses.entry((name, number)) else { continue };
            if early.get().used_at < self.scope.wall.offset {
                continue;
            }
            let early = early.remove();
            // The op with that use may not exist yet, and would then keep the stand-in.
            if early.used_at < self.scope.region_start {
                self.scope.escaped.get_or_insert((name, early.used_at));
            }
            let value = self.member(binding, number);
            let defined = value.ty(&self.ir);
            let used = early.stand_in.ty(&self.ir);
            if defined == Type::UNKNOWN {
                self.ir.set_type(value, used);
            } else if defined != used && used != Type::UNKNOWN {
                let message = format!("`{name}` is defined with type `{defined}`, but was used as `{used}`");
                return Err(self.error_with_note(binding.key.start, message, early.used_at, "used here"));
            }
            self.ir.replace_uses(early.stand_in, value);
        }
        Ok(())
    }

    /// The value that `operand` names, which must have type `ty`.
    #[inline]
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> Parsed<Value> {
        let value = self.resolve_untraced(operand, ty)?;
        self.trace.resolved.push((operand, ty, value));
        Ok(value)
    }

    #[inline]
    pub fn resolve_untraced(&mut self, operand: Operand, ty: Type) -> Parsed<Value> {
        match self.binding_of(operand) {
            Some(binding) if operand.number() < binding.count => {
                let value = self.member(binding, operand.number());
                if value.ty(&self.ir) == ty {
                    Ok(value)
                } else {
                    self.retyped(operand, ty, value, binding.key.start, "defined")
                }
            }
            Some(binding) => Err(self.no_such_member(operand, binding)),
            None => self.resolve_early(operand, ty),
        }
    }

    #[inline]
    fn binding_of(&self, operand: Operand) -> Option<Binding> {
        self.scope.find(self.text, Key::new(self.text, operand.span()))
    }

    #[cold]
    fn no_such_member(&mut self, operand: Operand, binding: Binding) -> Stop {
        let name = self.name_of(operand);
        let values = counted(binding.count as usize, "value");
        let message = format!("`{name}` stands for {values}, so it has no #{}", operand.number());
        self.blame_name().error_with_note(operand.span().start, message, binding.key.start, "defined here")
    }

    /// The value that `operand` names, if that is defined.
    #[inline]
    pub fn lookup(&mut self, operand: Operand) -> Parsed<Option<Value>> {
        match self.binding_of(operand) {
            Some(binding) if operand.number() < binding.count => Ok(Some(self.member(binding, operand.number()))),
            Some(_) => self.resolve(operand, Type::UNKNOWN).map(Some),
            None => Ok(self.inherit(operand)),
        }
    }

    /// Like [`resolve`](Self::resolve), for a use that gives no type and so cannot come early.
    pub fn resolve_defined(&mut self, operand: Operand) -> Parsed<Value> {
        let name = self.name_of(operand);
        match self.binding_of(operand) {
            Some(binding) if operand.number() < binding.count => Ok(self.member(binding, operand.number())),
            None if !self.scope.doubtful.contains(name) => {
                Err(self.error(operand.span().start, format!("`{name}` is not defined before this use")))
            }
            _ => self.resolve(operand, Type::NONE),
        }
    }

    fn resolve_early(&mut self, operand: Operand, ty: Type) -> Parsed<Value> {
        let name = self.name_of(operand);
        if let Some(piece) = &mut self.scope.piece {
            let stand_in = piece.stand_in(&mut self.ir, self.text, operand, ty);
            return stand_in.ok_or_else(|| self.error(operand.span().start, "this is used with two types"));
        }
        if let Some(argument) = self.inherit(operand) {
            if argument.ty(&self.ir) == ty {
                return Ok(argument);
            }
            return self.retyped(operand, ty, argument, self.scope.wall.offset, "first used in the region");
        }
        if self.scope.doubtful.contains(name) {
            return Ok(self.ir.create_placeholder(ty));
        }
        let new = || EarlyUse { stand_in: self.ir.create_placeholder(ty), used_at: operand.span().start };
        let early = *self.scope.early_uses.entry((name, operand.number())).or_insert_with(new);
        if early.stand_in.ty(&self.ir) == ty {
            Ok(early.stand_in)
        } else {
            self.retyped(operand, ty, early.stand_in, early.used_at, "first used")
        }
    }

    /// For a use that states another type than `value` has. That is fine if either is not known.
    #[inline(never)]
    fn retyped(&mut self, operand: Operand, wanted: Type, value: Value, other: u32, verb: &str) -> Parsed<Value> {
        let actual = value.ty(&self.ir);
        if actual == Type::UNKNOWN {
            self.ir.set_type(value, wanted);
        }
        if actual == Type::UNKNOWN || wanted == Type::UNKNOWN {
            return Ok(value);
        }
        let name = self.name_of(operand);
        let message = format!("`{name}` is used as `{wanted}`, but has type `{actual}`");
        Err(self.blame_name().error_with_note(
            operand.span().start,
            message,
            other,
            &format!("{verb} here as `{actual}`"),
        ))
    }

    /// Reports the values that were used and never defined.
    pub fn check_early_uses(&mut self) {
        // A syntax error, such as a lost brace, is the likelier cause.
        if let Some((name, used_at)) = self.scope.escaped.take().filter(|_| self.error_count() == 0) {
            let error = self.draft(used_at, format!("`{name}` is used outside the region that defines it"));
            self.report(error);
        }
        let mut missing: Vec<_> =
            self.scope.early_uses.iter().map(|(&(name, _), early)| (early.used_at, name)).collect();
        missing.retain(|(_, name)| !self.scope.doubtful.contains(name));
        missing.sort_unstable();
        for (offset, name) in missing.into_iter().take(self.shared.options.max_errors) {
            let error = self.draft(offset, format!("`{name}` is not defined"));
            let names = self
                .scope
                .seen_since_early_use
                .iter()
                .copied()
                .chain(self.scope.defined.iter().map(|binding| binding.key.name(self.text)));
            let error = match names.clone().any(|known| known == name) {
                true => error.with_help(format!("there is a `{name}`, but in a region that has ended before this use")),
                false => did_you_mean(error, name, names),
            };
            self.report(error);
        }
    }

    /// The block that a label names, which may not be defined yet.
    pub fn block_named(&mut self, label: Token) -> Block {
        let new = || Label { block: self.ir.create_block(), offset: label.start, is_defined: false };
        self.scope.blocks.entry(&self.text[label.range()]).or_insert_with(new).block
    }

    pub fn define_block(&mut self, label: Token) -> Parsed<Block> {
        let name = &self.text[label.range()];
        let block = self.block_named(label);
        match self.scope.blocks.insert(name, Label { block, offset: label.start, is_defined: true }) {
            Some(earlier) if earlier.is_defined => Err(self.error_with_note(
                label.start,
                format!("the block `{name}` is defined twice"),
                earlier.offset,
                "first defined here",
            )),
            _ => Ok(block),
        }
    }
}
