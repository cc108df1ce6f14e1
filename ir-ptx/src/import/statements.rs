//! The grammar of a function's body, apart from its instructions.

use ir_core::{Attr, Block, Location, OpState};
use ir_parse::frontend::{TokenStream, rule, separated};
use rustc_hash::FxHashSet;

use super::body::{Body, Declared, Instruction, Statement};
use super::declarations::{self, Variable};
use super::parallel::{self, Bodies};
use super::symbols::symbol_use;
use super::{Input, Parsed, Reader, T, build, debug, eat_directive, instructions, int, module, name, recovery};
use super::{spend, upcoming_directive, with_suggestion};
use crate::dialect::ops::{CallPrototype, CallTargets, Reg, Var};
use crate::dialect::storage::{CALLEES, Space, Storage};
use crate::dialect::term::{self, Term};
use crate::names::interned;

fn declare<'s>(reader: &mut Reader<'s>, name: &'s str, start: u32, count: Option<u32>, kind: Declared) {
    if let Err(other) = reader.body.declare(name, start, count, kind) {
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
    let open_branches = body.statements.iter().filter(|statement| statement.is_open_branch()).count();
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
        let error = with_suggestion(error, name, reader.body.labels.all.iter().map(|label| label.name));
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
        let functions = input.parse(separated(rule(symbol_use), T::Comma))?;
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
    let target = |name: &str| (interned(name), start);
    if !input.at(T::Less) {
        return Ok(vec![target(name)]);
    }
    let count = declarations::range_count(input)?;
    spend(input.state(), count as usize, start)?;
    Ok((0..count).map(|member| target(&format!("{name}{member}"))).collect())
}
