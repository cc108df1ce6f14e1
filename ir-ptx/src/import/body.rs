//! The statements of a function.

use std::ops::Range;

use ir_core::{Attr, Block, Location, OpName, OpState, Type};
use ir_parse::frontend::{TokenStream, rule, separated};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::declarations::{self, Variable};
use super::labels::Labels;
use super::parallel::{self, Bodies};
use super::{Input, Parsed, Reader, T, build, debug, eat_directive, instructions, int, module, name, recovery};
use super::{spend, upcoming_directive};
use crate::dialect::ops::{CallPrototype, CallTargets, Reg, Var};
use crate::dialect::storage::{CALLEES, Space, Storage};
use crate::dialect::term::{self, Term};
use crate::isa::Flow;
use crate::names::Names;

/// What is gathered from one function.
#[derive(Default)]
pub(super) struct Body<'s> {
    pub statements: Vec<Statement>,
    /// The parameters come first.
    pub declarations: Vec<Declaration>,
    /// The declaration that each name means.
    pub names: Names<'s, u32>,
    pub labels: Labels<'s>,
    /// The operands of all instructions, each as the number of a slot: a place for one value.
    pub operands: Vec<u32>,
    pub slot_count: u32,
    /// The slot for a declaration and a member of it that is past its `first_slots`.
    far_slots: FxHashMap<(u32, u32), Option<u32>>,
    /// The labels whose addresses are taken, where a branch through a register may go.
    pub addressed_labels: Vec<usize>,
}

pub(super) enum Statement {
    Instruction(Instruction),
    /// A `.loc` with only a position.
    Loc(Location, Attr),
    Directive(Box<OpState>),
    Declaration(usize),
    Label(Location, usize),
    /// With the number of the scope.
    Open(Location, usize),
    Close(Location, usize),
}

pub(super) struct Instruction {
    pub name: OpName,
    pub flow: Flow,
    pub location: Location,
    pub parts: Attr,
    pub extra_name: Option<Attr>,
    /// Among `Body::operands`.
    pub operands: Range<u32>,
    /// Among the references to labels.
    pub targets: Range<u32>,
}

pub(super) struct Declaration {
    start: u32,
    pub kind: Declared,
    /// For each member that is used, its number and its slot. What is no range has just member 0.
    pub slots: SmallVec<[(u32, u32); 1]>,
    /// The same by number. It stops growing at the first member that is far past the others.
    first_slots: SmallVec<[Option<u32>; 1]>,
    has_far_members: bool,
}

pub(super) enum Declared {
    Parameter,
    /// An op that lacks only its results, which have this type, and its members if it is a range.
    Op {
        state: Box<OpState>,
        ty: Type,
        is_range: bool,
    },
    /// `.branchtargets`, as names and where they stand. The branches that use it get them as successors.
    Targets(Vec<(&'static str, u32)>),
}

impl Body<'_> {
    /// An empty one with the same large buffers.
    fn recycled(self) -> Self {
        let Self { mut statements, mut operands, .. } = self;
        statements.clear();
        operands.clear();
        Self { statements, operands, ..Self::default() }
    }

    /// Adds an operand.
    #[inline]
    pub fn use_member(&mut self, declaration: u32, member: u32) {
        /// How far the table of a range's first members may run ahead of the members that are used.
        const MOST_UNUSED: usize = 16;
        let Declaration { slots, first_slots, has_far_members, .. } = &mut self.declarations[declaration as usize];
        let index = member as usize;
        if index >= first_slots.len() && !*has_far_members {
            *has_far_members = index >= MOST_UNUSED * (slots.len() + MOST_UNUSED);
            first_slots.resize(if *has_far_members { first_slots.len() } else { index + 1 }, None);
        }
        let slot =
            first_slots.get_mut(index).unwrap_or_else(|| self.far_slots.entry((declaration, member)).or_default());
        self.operands.push(*slot.get_or_insert_with(|| {
            slots.push((member, self.slot_count));
            self.slot_count += 1;
            self.slot_count - 1
        }));
    }
}

fn declare<'s>(reader: &mut Reader<'s>, name: &'s str, start: u32, count: Option<u32>, kind: Declared) {
    let body = &mut reader.body;
    let number = body.declarations.len();
    if let Declared::Op { .. } = kind {
        body.statements.push(Statement::Declaration(number));
    }
    body.declarations.push(Declaration {
        start,
        kind,
        slots: SmallVec::new(),
        first_slots: SmallVec::new(),
        has_far_members: false,
    });
    if let Err(rival) = body.names.declare(name, count, number as u32) {
        let other = body.declarations[rival as usize].start;
        report_twice(reader, name, start, other);
    }
}

fn report_twice(reader: &mut Reader<'_>, name: &str, start: u32, other: u32) {
    let error = reader.draft(start, format!("`{name}` is declared twice in this scope"));
    let error = error.with_note(reader.locate(other), "the other is here");
    reader.report(error);
}

/// body = scope
pub(super) fn body<'s>(input: &mut Input<'s, '_>, entry: Block, parameters: &[Variable<'s>]) -> Parsed<()> {
    /// The levels that the module, the function and an operand's attributes take as MLIR.
    const LEVELS_AROUND: usize = 8;
    let reader = input.state();
    let (first_early_use, had_skipped) = (reader.early_uses.len(), std::mem::take(&mut reader.has_skipped));

    for parameter in parameters {
        let location = reader.locate(parameter.start);
        reader.ir.add_argument(entry, parameter.ty, location);
        declare(reader, parameter.name, parameter.start, None, Declared::Parameter);
    }
    let parsed = Reader::nested(input, LEVELS_AROUND, scope);
    let reader = input.state();
    if parsed.is_ok() && !reader.has_skipped {
        check_labels(reader);
    }
    let mut body = std::mem::take(&mut reader.body);
    settle_addressed_labels(reader, &mut body, first_early_use);
    reader.has_skipped |= had_skipped;
    let open_branches = body.statements.iter().filter(|statement| build::is_open_branch(statement)).count();
    let start = parameters.first().map_or(0, |first| first.start);
    _ = spend(reader, open_branches.saturating_mul(body.addressed_labels.len()), start);
    if !reader.has_failed() {
        build::build(reader.ir, entry, &mut body);
    }
    reader.body = body.recycled();
    parsed
}

fn check_labels(reader: &mut Reader<'_>) {
    let unsettled = reader.body.labels.references.iter().filter(|reference| reference.label.is_none());
    for (name, start) in unsettled.map(|reference| (reference.name, reference.start)).collect::<Vec<_>>() {
        if reader.has_given_up() {
            return;
        }
        let error = reader.draft(start, format!("undeclared label `{name}`"));
        let error = module::with_suggestion(error, name, reader.body.labels.all.iter().map(|label| label.name));
        reader.report(error);
    }
}

/// An operand that was taken for a symbol yet to come may have turned out to be a label.
fn settle_addressed_labels<'s>(reader: &mut Reader<'s>, body: &mut Body<'s>, first_early_use: usize) {
    let early_uses = reader.early_uses.split_off(first_early_use);
    let early: FxHashSet<&str> = early_uses.iter().map(|entry| entry.0).collect();
    let mut addressed = FxHashSet::default();
    for (number, label) in body.labels.all.iter_mut().enumerate().filter(|(_, label)| early.contains(label.name)) {
        label.is_target = true;
        body.addressed_labels.push(number);
        addressed.insert(label.name);
    }
    reader.early_uses.extend(early_uses.into_iter().filter(|entry| !addressed.contains(entry.0)));
    let settle = |attr| {
        term::replace(attr, &mut |term| match term {
            Term::Symbol(name) => addressed.get(&*name.text()).map(|name| Term::Name(name).attr()),
            _ => None,
        })
    };
    if addressed.is_empty() {
        return;
    }
    for statement in &mut body.statements {
        if let Statement::Instruction(Instruction { parts, .. }) = statement {
            *parts = settle(*parts);
        }
    }
    for declaration in &mut body.declarations {
        if let Declared::Op { state, .. } = &mut declaration.kind
            && let Some(initializer) = state.get("initializer")
        {
            state.set("initializer", settle(initializer));
        }
    }
}

/// scope = "{" statement* "}"
fn scope(input: &mut Input<'_, '_>) -> Parsed<()> {
    let opener = input.bump();
    let reader = input.state();
    let (location, body) = (reader.locate(opener.start), &mut reader.body);
    let (outer, number) = (body.names.open_scope(), body.labels.open_scope());
    body.statements.push(Statement::Open(location, number));
    while !input.at(T::RBrace) && !input.at(T::End) {
        let first = input.upcoming();
        statement(input).or_else(|_| recovery::skip_statement(input, first))?;
    }
    let closer = input.close(T::RBrace, opener)?;
    let reader = input.state();
    let (location, body) = (reader.locate(closer.start), &mut reader.body);
    body.statements.push(Statement::Close(location, number));
    body.names.close_scope(outer);
    body.labels.close_scope();
    Ok(())
}

#[inline]
fn statement(input: &mut Input<'_, '_>) -> Parsed<()> {
    let first = input.upcoming();
    let location = input.state().locate(first.start);
    match first.kind {
        T::Word | T::At => instructions::instruction_or_label(input, location),
        T::LBrace => Reader::nested(input, 1, scope),
        T::Semicolon => input.expect(T::Semicolon).map(drop),
        _ => directive(input, location),
    }
}

fn directive(input: &mut Input<'_, '_>, location: Location) -> Parsed<()> {
    let statement = if eat_directive(input, "loc") {
        match debug::position(input)? {
            position if input.at(T::Comma) => Statement::Directive(debug::loc(input, location, position)?.into()),
            position => Statement::Loc(location, position),
        }
    } else if let Some(state) = module::directive(input, location)? {
        Statement::Directive(state.into())
    } else {
        return declaration(input, location);
    };
    input.state().body.statements.push(statement);
    Ok(())
}

fn declaration(input: &mut Input<'_, '_>, location: Location) -> Parsed<()> {
    let linkage = module::linkage(input);
    if upcoming_directive(input) == Some("func") {
        if let Bodies::Apart = input.state().bodies {
            return Err(parallel::give_up(input));
        }
        return module::function(input, location, linkage, false);
    }
    if !declarations::at_variables(input) {
        return Err(module::unknown_directive(input, "an instruction, a label or a declaration"));
    }
    declarations::variables(input, |reader, variable| {
        let Variable { name, start, ty, count, .. } = variable;
        let is_register = Storage::of(ty).is_some_and(|storage| storage.space == Space::REG);
        let state = variable
            .describe(if is_register { Reg::at(location) } else { Var::at(location) }, linkage)
            .with("name", Attr::string(name))
            .with_optional("count", count.map(|count| int(count.into())));
        declare(reader, name, start, count, Declared::Op { state: state.into(), ty, is_range: count.is_some() });
        Ok(())
    })
}

/// What follows `name:`, which makes it a label unless it is one of these:
///
/// ".callprototype" signature ";" | ".calltargets" name % "," ";" | ".branchtargets" (name range?) % "," ";"
pub(super) fn labelled<'s>(input: &mut Input<'s, '_>, location: Location, label: &'s str, start: u32) -> Parsed<()> {
    let callees = |state: OpState| Declared::Op {
        state: state.with("name", Attr::string(label)).into(),
        ty: CALLEES.ty(&[]),
        is_range: false,
    };
    let declared = if eat_directive(input, "callprototype") {
        callees(declarations::signature(input)?.describe(CallPrototype::at(location)))
    } else if eat_directive(input, "calltargets") {
        let functions = input.parse(separated(rule(module::symbol_use), T::Comma))?;
        callees(CallTargets::at(location).with("functions", Attr::array(&functions)))
    } else if eat_directive(input, "branchtargets") {
        Declared::Targets(input.parse(separated(rule(branch_targets), T::Comma))?.concat())
    } else {
        let reader = input.state();
        match reader.body.labels.define(label, start) {
            Ok(number) => reader.body.statements.push(Statement::Label(location, number)),
            Err(other) => report_twice(reader, label, start, other),
        }
        return Ok(());
    };
    declare(input.state(), label, start, None, declared);
    input.expect(T::Semicolon).map(drop)
}

fn branch_targets(input: &mut Input<'_, '_>) -> Parsed<Vec<(&'static str, u32)>> {
    let (name, start) = name(input)?;
    let target = |name: &str| (Attr::string(name).as_str().unwrap_or_default(), start);
    if !input.at(T::Less) {
        return Ok(vec![target(name)]);
    }
    let count = declarations::range_count(input)?;
    spend(input.state(), count as usize, start)?;
    Ok((0..count).map(|member| target(&format!("{name}{member}"))).collect())
}
