//! What the `%names` in a carried op are.
//!
//! A visible one is an operand. Any other is an argument of the next region that has no label, and of the later
//! ones that use it. Without such a region it is a use ahead of its definition or, in a signature, mere text.
//! Where a name could be either an argument or an operand, it becomes both; see [`DeclaredName::namesake`].

use ir_core::internal::methods::*;
use ir_core::internal::{DeclaredName, Hole, Template};
use ir_core::{Argument, Block, Dominance, Ir, Location, Op, Operand, Traits, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Reading;
use crate::grammar::{Parsed, State, T, Token};

/// How sure it is that a name is declared where it stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    /// `%a`
    Bare,
    /// `(%a)` or `(%a : type)`
    Listed,
    /// `%a = ...` or `(%a: type)`
    Declaration,
}

/// A name that the op declares, or might.
struct Candidate {
    token: Token,
    shape: Shape,
    /// Whether it stands in the signature of a symbol, before its type.
    is_parameter: bool,
    /// Its place among the operands, if a value of that name is visible.
    operand: Option<u32>,
    /// Whether it is among those that wait for a region.
    is_waiting: bool,
    /// Its location, and the number of the hole for that.
    location: Option<(Location, usize)>,
    /// Its place in [`Template::names`], once it has one.
    number: Option<u32>,
}

/// The names of one op.
#[derive(Default)]
pub(super) struct Names<'s> {
    candidates: Vec<Candidate>,
    places: FxHashMap<&'s str, usize>,
    /// The candidates that were mentioned since the last region that took arguments.
    waiting: Vec<usize>,
    has_unresolved: bool,
    /// The candidate that was mentioned last, and within how many brackets.
    latest: Option<(usize, usize)>,
    /// The arguments of the region being read, or of the last one.
    given: Vec<usize>,
    /// What this op's entries in [`OpenOps::inherited`] hide.
    hidden: Vec<(&'s str, Option<Inherited>)>,
    /// Whether it has an entry in [`OpenOps::heirs`].
    has_heir: bool,
}

/// The carried ops around the place that is being read.
#[derive(Default)]
pub(in crate::grammar) struct OpenOps<'s> {
    pub(super) spare_templates: Vec<Template>,
    pub(super) unwritten_results: usize,
    /// The arguments of their earlier regions. They are added to a later one only when it uses them, as
    /// giving all to each would take quadratic memory.
    inherited: FxHashMap<&'s str, Inherited>,
    heirs: Vec<Heir>,
}

#[derive(Clone, Copy)]
struct Inherited {
    heir: usize,
    candidate: usize,
}

/// A region that may inherit arguments.
#[derive(Default)]
struct Heir {
    is_open: bool,
    entry: Option<Block>,
    taken: FxHashMap<usize, Value>,
    order: Vec<usize>,
}

/// A name of a finished op that is an operand too, if a definition follows that the op may use.
#[derive(Clone, Copy)]
pub(in crate::grammar) struct Doubt {
    pub token: Token,
    number: u32,
    /// Whether it looks more like an argument than like an operand.
    is_likely_argument: bool,
}

impl<'s> Names<'s> {
    /// Whether there are names that only a region could explain.
    pub fn await_region(&self) -> bool {
        self.has_unresolved
    }

    /// Takes back what the op has lent to its regions.
    #[inline]
    pub fn close(&mut self, state: &mut State<'s>) {
        if !self.has_heir {
            return;
        }
        state.carried.heirs.pop();
        for (name, outer) in self.hidden.drain(..).rev() {
            match outer {
                Some(outer) => state.carried.inherited.insert(name, outer),
                None => state.carried.inherited.remove(name),
            };
        }
    }
}

impl OpenOps<'_> {
    /// Whether they lend no names.
    pub fn lend_nothing(&self) -> bool {
        self.inherited.is_empty()
    }

    /// Learns the first block of a region that has begun.
    #[inline]
    pub fn enter(&mut self, entry: Block) {
        if let Some(heir) = self.heirs.last_mut().filter(|heir| heir.is_open) {
            heir.entry.get_or_insert(entry);
        }
    }
}

impl<'s> Reading<'s> {
    /// value = "%" name ("#" digits)?
    #[inline]
    pub(super) fn value(&mut self, state: &mut State<'s>, name: Token) -> Parsed<()> {
        let mut operand = Operand::spanning(name.start..name.end, 0);
        let mut whole = name;
        let next = self.after(name);
        if next.kind == T::HashIdentifier && self.text_of(next)[1..].starts_with(|first: char| first.is_ascii_digit()) {
            let too_large = |_| state.error(next.start, "this result number is too large");
            let number = self.text_of(next)[1..].parse().map_err(too_large)?;
            operand = Operand::spanning(operand.span(), number);
            whole.end = next.end;
        }
        let shape = self.shape(name, next);
        let is_typed = next.kind == T::Colon && !self.openers.is_empty();
        let value = match state.lookup(operand)? {
            Some(value) => value,
            None if whole != name || shape != Shape::Declaration && state.scope.is_awaited(self.text_of(name)) => {
                state.resolve(operand, Type::UNKNOWN)?
            }
            None => {
                let place = self.candidate(name, shape, is_typed, None);
                self.replace_name(name, Hole::Name(place as u32));
                return Ok(());
            }
        };
        let index = self.op.operands.len() as u32;
        // An isolated op may declare a name again.
        if whole == name && (is_typed || shape == Shape::Declaration) {
            self.candidate(name, shape, is_typed, Some(index));
        }
        self.op.operands.push(value);
        self.replace_name(whole, Hole::Operand(index));
        Ok(())
    }

    fn shape(&self, name: Token, next: Token) -> Shape {
        let is_listed = !self.openers.is_empty();
        match next.kind {
            T::Equal if !self.text[next.end as usize..].starts_with(['>', '=']) => Shape::Declaration,
            T::Colon if is_listed && next.start == name.end => Shape::Declaration,
            _ if is_listed => Shape::Listed,
            _ => Shape::Bare,
        }
    }

    /// Notes a mention of a name that might be declared here, and gives its place among the candidates.
    fn candidate(&mut self, token: Token, shape: Shape, is_typed: bool, operand: Option<u32>) -> usize {
        let is_parameter = is_typed && self.is_signature();
        let names = &mut self.names;
        let place = *names.places.entry(&self.text[token.range()]).or_insert(names.candidates.len());
        if place == names.candidates.len() {
            let new =
                Candidate { token, shape, is_parameter, operand, is_waiting: false, location: None, number: None };
            names.candidates.push(new);
        }
        let candidate = &mut names.candidates[place];
        candidate.shape = candidate.shape.max(shape);
        if !std::mem::replace(&mut candidate.is_waiting, true) {
            candidate.token = token;
            names.waiting.push(place);
        }
        names.has_unresolved |= operand.is_none();
        names.latest = is_typed.then_some((place, self.openers.len()));
        place
    }

    /// Whether a location here would be that of a declared name.
    pub(super) fn awaits_location(&self) -> bool {
        self.names.latest.is_some_and(|(place, depth)| {
            let candidate = &self.names.candidates[place];
            depth == self.openers.len() && (candidate.operand.is_none() || candidate.shape == Shape::Declaration)
        })
    }

    pub(super) fn locate_argument(&mut self, location: Location) {
        if let Some((place, _)) = self.names.latest.take() {
            self.names.candidates[place].location = Some((location, self.template.holes.len()));
            self.template.push(NO_ARGUMENT);
        }
    }

    /// The place in the template's names of a candidate.
    fn number(&mut self, place: usize) -> u32 {
        let candidate = &mut self.names.candidates[place];
        *candidate.number.get_or_insert_with(|| {
            let spelling = candidate.is_parameter.then(|| self.text[candidate.token.range()][1..].into());
            self.template.names.push(DeclaredName { home: None, spelling, namesake: candidate.operand });
            self.template.names.len() as u32 - 1
        })
    }

    /// The arguments of the region that comes next.
    pub(super) fn begin_region(&mut self, state: &mut State<'s>, has_label: bool) -> Vec<Argument> {
        self.lend_arguments(state, !has_label);
        self.names.latest = None;
        if has_label {
            return Vec::new();
        }
        self.names.has_unresolved = false;
        self.names.given = std::mem::take(&mut self.names.waiting);
        let region = self.op.regions.len() as u32;
        let mut arguments = Vec::new();
        for index in 0..self.names.given.len() as u32 {
            let place = self.names.given[index as usize];
            let number = self.number(place);
            self.template.names[number as usize].home.get_or_insert((region, index));
            let candidate = &mut self.names.candidates[place];
            candidate.is_waiting = false;
            let Token { start, end, .. } = candidate.token;
            let mut argument = Operand::spanning(start..end, 0).typed(Type::UNKNOWN);
            if let Some((location, hole)) = candidate.location.take() {
                argument.location = Some(location);
                self.template.holes[hole].1 = Hole::ArgumentLocation { region, index };
            }
            arguments.push(argument);
        }
        arguments
    }

    /// Offers the arguments of the last region to the later ones.
    fn lend_arguments(&mut self, state: &mut State<'s>, may_inherit: bool) {
        let open = &mut state.carried;
        if !self.names.has_heir && !self.names.given.is_empty() {
            self.names.has_heir = true;
            open.heirs.push(Heir::default());
        }
        if !self.names.has_heir {
            return;
        }
        let heir = open.heirs.len() - 1;
        open.heirs[heir] = Heir { is_open: may_inherit, ..Heir::default() };
        for candidate in self.names.given.drain(..) {
            let name = &self.text[self.names.candidates[candidate].token.range()];
            self.names.hidden.push((name, open.inherited.insert(name, Inherited { heir, candidate })));
        }
    }

    /// The names of the arguments of the region that has been read.
    pub(super) fn end_region(&mut self, state: &mut State<'s>) -> Vec<u32> {
        let heir = state.carried.heirs.last_mut().filter(|_| self.names.has_heir).map(std::mem::take);
        let places = [self.names.given.clone(), heir.unwrap_or_default().order].concat();
        places.into_iter().map(|place| self.number(place)).collect()
    }

    /// Decides on the names that no region took, once the op has been read. Gives those that stay in doubt.
    #[inline]
    pub(super) fn settle_names(&mut self, state: &mut State<'s>) -> Parsed<Vec<Doubt>> {
        let mut doubts = Vec::new();
        if self.names.candidates.is_empty() {
            return Ok(doubts);
        }
        let mut holes = SmallVec::<[Hole; 8]>::new();
        for place in 0..self.names.candidates.len() {
            let Candidate { token, shape, is_parameter, operand, number, .. } = self.names.candidates[place];
            let is_argument = number.is_some();
            // Symbols are declared outside functions. A list of `%a = %b` may be repeated by a region's own label.
            let may_be_text = is_parameter && state.ir.is_outside_functions()
                || shape == Shape::Declaration && !self.op.regions.is_empty();
            holes.push(match operand {
                Some(index) => Hole::Operand(index),
                None if is_argument || may_be_text => {
                    let number = self.number(place);
                    if !is_argument {
                        state.note(|notes| _ = notes.arguments.insert(token.start, None));
                        self.template.names[number as usize].spelling = Some(self.text_of(token)[1..].into());
                    }
                    let is_likely_argument = shape == Shape::Listed && self.is_used_inside(&state.ir, number);
                    if !is_argument || !is_parameter && shape != Shape::Declaration {
                        doubts.push(Doubt { token, number, is_likely_argument });
                    }
                    Hole::Name(number)
                }
                None => {
                    let operand = Operand::spanning(token.start..token.end, 0);
                    self.op.operands.push(state.resolve(operand, Type::UNKNOWN)?);
                    Hole::Operand(self.op.operands.len() as u32 - 1)
                }
            });
        }
        self.template.holes.retain_mut(|(_, hole)| {
            if let Hole::Name(place) = *hole {
                *hole = holes[place as usize];
            }
            *hole != NO_ARGUMENT
        });
        Ok(doubts)
    }

    fn is_used_inside(&self, ir: &Ir, number: u32) -> bool {
        self.template.names[number as usize].home.is_some_and(|(region, index)| {
            !self.op.regions[region as usize].arguments(ir)[index as usize].is_unused(ir)
        })
    }
}

/// The hole for the location of a name that has not become an argument yet.
const NO_ARGUMENT: Hole = Hole::ArgumentLocation { region: u32::MAX, index: u32::MAX };

impl State<'_> {
    /// The argument for `name`, if an earlier region of a carried op around this place had one.
    #[inline]
    pub fn inherit(&mut self, name: Operand) -> Option<Value> {
        if self.carried.inherited.is_empty() || name.number() != 0 {
            return None;
        }
        let Inherited { heir, candidate } = *self.carried.inherited.get(self.name_of(name))?;
        let entry = self.carried.heirs[heir].entry?;
        if let Some(&known) = self.carried.heirs[heir].taken.get(&candidate) {
            return Some(known);
        }
        let location = self.locate(name.span().start);
        let argument = self.ir.add_argument(entry, Type::UNKNOWN, location);
        let heir = &mut self.carried.heirs[heir];
        heir.taken.insert(candidate, argument);
        heir.order.push(candidate);
        Some(argument)
    }

    /// Gives the ops that had names in doubt the values that were later defined under those names.
    pub fn settle_doubts(&mut self) {
        let mut namesakes = self.scope.take_namesakes();
        namesakes.sort_by_key(|&(_, doubt, _)| doubt.token.start);
        let mut changed: Vec<(Op, Template, Vec<Value>)> = Vec::new();
        let mut places: FxHashMap<Op, usize> = FxHashMap::default();
        let mut dominance = Dominance::default();
        for (op, doubt, value) in namesakes {
            let ir = &self.ir;
            // A pass may move or replace what a known op defines, and a declaration cannot follow that.
            let may_change = value.op(ir).is_some_and(|producer| !producer.is_carried(ir) || has_group(ir, producer));
            let Some(template) = op.template(ir) else { continue };
            if doubt.is_likely_argument && may_change || !may_use(ir, &mut dominance, op, value) {
                continue;
            }
            let place = *places.entry(op).or_insert(changed.len());
            if place == changed.len() {
                changed.push((op, (*template).clone(), op.operands(ir).to_vec()));
            }
            let (_, template, operands) = &mut changed[place];
            template.names[doubt.number as usize].namesake = Some(operands.len() as u32);
            operands.push(value);
            self.note(|notes| _ = notes.namesakes.insert(doubt.token.start, value));
        }
        for (op, template, operands) in changed {
            self.ir.set_operands(op, &operands);
            self.ir.set_property_at(op, 0, Some(template.to_attr()));
        }
    }
}

/// Whether some result of a carried op is written with a `#`, as no declared name can be.
fn has_group(ir: &Ir, op: Op) -> bool {
    op.template(ir).is_some_and(|template| op.results(ir).len() > template.result_groups.len().max(1))
}

fn may_use(ir: &Ir, dominance: &mut Dominance, user: Op, value: Value) -> bool {
    let owner = value.region(ir).and_then(|home| home.op(ir));
    let mut between = user.ancestors(ir).take_while(|&ancestor| Some(ancestor) != owner);
    !between.any(|ancestor| ancestor.has(ir, Traits::ISOLATED)) && dominance.value_dominates(ir, value, user)
}
