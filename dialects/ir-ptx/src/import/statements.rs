//! The grammar of a function's body, apart from its instructions.

use ir_core::{Attr, Block, Location, OpState};
use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::chumsky::primitive::empty;
use ir_parse::frontend::{Rule as _, any, closer, dispatch, many, nested, not_at, optional, separated, token};
use rustc_hash::FxHashSet;

use super::body::{Body, Declared, Instruction, Statement};
use super::declarations::{self, Variable};
use super::parallel::{self, Bodies};
use super::symbols::symbol_use;
use super::{Input, Parsed, Reader, Rule, T, Token, build, debug, here, instructions, int, module, name, recovery};
use super::{rule, spend, upcoming_directive, with_suggestion};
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
    let first_early_use = reader.early_uses.len();
    let had_skipped = std::mem::take(&mut reader.has_skipped);
    for parameter in parameters {
        let location = reader.locate(parameter.start);
        reader.ir.add_argument(entry, parameter.ty, location);
        declare(reader, parameter.name, parameter.start, None, Declared::Parameter);
    }
    let parsed = input.parse(nested(LEVELS_AROUND, scope()));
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
fn scope<'s>() -> impl Rule<'s, ()> {
    let open = |reader: &mut Reader<'s>, opener: Token| {
        let location = reader.locate(opener.start);
        let outer = reader.body.names.open_scope();
        let number = reader.body.labels.open_scope();
        reader.body.statements.push(Statement::Open(location, number));
        (opener, outer, number)
    };
    any().build(open).then_with(|(opener, outer, number)| {
        let statements =
            many(not_at([T::RBrace, T::End]), here().then_with(statement).or_recover(recovery::skip_statement));
        statements.ignore_then(closer(T::RBrace, opener)).build(move |reader, last| {
            let location = reader.locate(last.start);
            reader.body.statements.push(Statement::Close(location, number));
            reader.body.names.close_scope(outer);
            reader.body.labels.close_scope();
        })
    })
}

/// statement = instruction | label | scope | ";" | loc | directive | declaration
#[inline]
fn statement<'s>(location: Location) -> impl Rule<'s, ()> {
    dispatch! { |input|
        T::Word | T::At => instructions::instruction_or_label(location),
        T::LBrace => nested(1, scope()),
        T::Semicolon => any().ignored(),
        _ if upcoming_directive(input) == Some("loc") => loc(location).build(push),
        _ if module::at_directive(input) => module::directive(location).map(directive).build(push),
        _ => declaration(location),
    }
}

fn push(reader: &mut Reader<'_>, statement: Statement) {
    reader.body.statements.push(statement);
}

fn directive(state: OpState) -> Statement {
    Statement::Directive(state.into())
}

/// `".loc" position loc`, which most often is just a position.
fn loc<'s>(location: Location) -> impl Rule<'s, Statement> {
    any().ignore_then(debug::position()).then_with(move |position| {
        dispatch! {
            T::Comma => debug::loc(location, position).map(directive),
            _ => empty().map(|()| Statement::Loc(location, position)),
        }
    })
}

/// declaration = linkage (function | variables)
fn declaration<'s>(location: Location) -> impl Rule<'s, ()> {
    let is_apart = |input: &mut Input<'s, '_>| matches!(input.state().bodies, Bodies::Apart);
    module::linkage().then_with(move |linkage| {
        dispatch! { |input| by upcoming_directive(input);
            Some("func") if is_apart(input) => rule(|input| Err(parallel::give_up(input))),
            Some("func") => module::function(location, linkage, false),
            _ if declarations::at_variables(input) => {
                declarations::variables(|reader, variable| local(reader, location, linkage, variable))
            },
            _ => rule(|input| Err(module::unknown_directive(input, "an instruction, a label or a declaration"))),
        }
    })
}

fn local<'s>(reader: &mut Reader<'s>, location: Location, linkage: Option<&str>, variable: Variable<'s>) -> Parsed<()> {
    let Variable { name, start, ty, count, .. } = variable;
    let is_register = Storage::of(ty).is_some_and(|storage| storage.space == Space::REG);
    let state = variable
        .describe(if is_register { Reg::at(location) } else { Var::at(location) }, linkage)
        .with("name", Attr::string(name))
        .with_optional("count", count.map(|count| int(count.into())));
    declare(reader, name, start, count, Declared::Op { state: state.into(), ty, is_range: count.is_some() });
    Ok(())
}

/// What follows `name:`, which makes it a label unless it is a table.
pub(super) fn labelled<'s>(location: Location, label: &'s str, start: u32) -> impl Rule<'s, ()> {
    dispatch! { |input| by upcoming_directive(input);
        Some(keyword @ ("callprototype" | "calltargets" | "branchtargets")) => any()
            .ignore_then(table(keyword, location, label))
            .build(|reader, declared| declare(reader, label, start, None, declared))
            .then_ignore(token(T::Semicolon)),
        _ => empty().build(|reader: &mut Reader<'s>, ()| match reader.body.labels.define(label, start) {
            Ok(number) => push(reader, Statement::Label(location, number)),
            Err(other) => report_twice(reader, label, start, other),
        }),
    }
}

/// table = ".callprototype" signature | ".calltargets" name % "," | ".branchtargets" branch-targets % ","
fn table<'s>(keyword: &'s str, location: Location, label: &'s str) -> impl Rule<'s, Declared> {
    let callees = move |state: OpState| Declared::Op {
        state: state.with("name", Attr::string(label)).into(),
        ty: CALLEES.ty(&[]),
        is_range: false,
    };
    dispatch! { |input| by keyword;
        "callprototype" => {
            declarations::signature().map(|signature| callees(signature.describe(CallPrototype::at(location))))
        },
        "calltargets" => separated(symbol_use(), T::Comma)
            .map(|functions| callees(CallTargets::at(location).with("functions", Attr::array(&functions)))),
        _ => separated(branch_targets(), T::Comma).map(|targets| Declared::Targets(targets.concat())),
    }
}

/// branch-targets = name range-count?
fn branch_targets<'s>() -> impl Rule<'s, Vec<(&'static str, u32)>> {
    name().then(optional(T::Less, declarations::range_count())).try_build(|reader, ((name, start), count)| {
        let target = |name: &str| (interned(name), start);
        let Some(count) = count else { return Ok(vec![target(name)]) };
        spend(reader, count as usize, start)?;
        Ok((0..count).map(|member| target(&format!("{name}{member}"))).collect())
    })
}
