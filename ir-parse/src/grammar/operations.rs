//! Ops, in generic and in custom form.

use ir_core::internal::methods::*;
use std::cell::RefCell;
use std::rc::Rc;

use chumsky::Parser;
use ir_core::{
    Attr, Block, Diagnostic, InsertPoint, Location, Name, Op, OpName, OpParser, OpState, Operand, Type, Types, counted,
};

use super::attrs::{attr, dictionary};
use super::backend::Backend;
use super::lines::{self, Line, Recall};
use super::locations::trailing_location;
use super::memory::{remembered, up_to_closer, up_to_line_end};
use super::numbers::unsigned;
use super::op_names::op_name;
use super::open_dialects::{Attempt, needs_carrying};
use super::regions::region;
use super::types::{signature, ty};
use super::{
    ANGLES, Input, PARENS, Parsed, Rule, SQUARES, State, T, Token, carried, format, old, rule, upcoming_text, upgrades,
};
use crate::frontend::{
    Items, Rule as _, Stop, TokenStream, after, dispatch, enclosed, list, not_at, optional, separated, spelled, token,
    when,
};

/// The name of one or more results, and how many if that is written.
pub(super) type ResultGroup = (Token, Option<u32>);

/// The op that is being read, which each of its parts adds to.
pub(super) type Draft<'a> = RefCell<&'a mut OpState>;

/// operand = value result-number?
#[inline]
pub(super) fn operand<'s>() -> impl Rule<'s, Operand> {
    token(T::PercentIdentifier)
        .then(when(at_result_number, result_number()))
        .map(|(Token { start, end, .. }, number)| Operand::spanning(start..end, number.unwrap_or(0)))
}

/// A name such as `#map` is an attribute that merely follows the value.
#[inline]
fn at_result_number(input: &mut Input<'_, '_>) -> bool {
    input.at(T::HashIdentifier) && upcoming_text(input)[1..].starts_with(|first: char| first.is_ascii_digit())
}

/// result-number = "#" digits
fn result_number<'s>() -> impl Rule<'s, u32> {
    spelled(T::HashIdentifier).try_build(|state: &mut State<'s>, (suffix, start)| {
        suffix[1..].parse().map_err(|_| state.error(start, "this result number is too large"))
    })
}

/// successor = "^" name
pub(super) fn successor<'s>() -> impl Rule<'s, Block> {
    token(T::CaretIdentifier).build(State::block_named)
}

/// results = (value (":" count)?) % "," "="
///
/// They go straight to `groups`: moving a list that has just been written stalls the processor.
#[inline]
fn results<'s>(groups: &RefCell<&mut Items<ResultGroup>>) -> impl Rule<'s, ()> {
    let group = token(T::PercentIdentifier).then(after(T::Colon, unsigned()));
    separated(group.build(|_, group| groups.borrow_mut().push(group)), T::Comma).then(token(T::Equal)).ignored()
}

/// Adds an op to `block`.
#[inline]
pub(super) fn operation(input: &mut Input<'_, '_>, block: Block) -> Parsed<()> {
    match lines::recall(input, block) {
        Recall::Done(outcome) => outcome,
        Recall::New(line) => unseen_operation(input, block, Some(line)),
        Recall::Unfit => unseen_operation(input, block, None),
    }
}

/// operation = results? op-name (generic | custom | carried) ("loc" "(" location ")")?
fn unseen_operation(input: &mut Input<'_, '_>, block: Block, line: Option<Line>) -> Parsed<()> {
    let start = input.upcoming().start;
    let state = input.state();
    state.trace.resolved.clear();
    state.trace.has_looked_around = false;
    let comments = state.shared.options.keeps_anything().then(|| state.comments_above(start));
    let mut groups = Items::new();
    input.parse(optional(T::PercentIdentifier, results(&RefCell::new(&mut groups))))?;
    let first = input.upcoming();
    let name = input.parse(op_name()).inspect_err(|_| suggest_carrying_previous(input.state(), block, start))?;
    let groups = &mut groups[..];
    let op = if first.kind == T::String || name.def().is_registered() {
        let mut op = OpState::new(name, input.state().locate(first.start));
        let outer_zone = input.state().ir.begin_op(name);
        let errors = input.state().error_count();
        let attempt = Attempt { head: first, errors, regions: input.state().scope.regions_entered() };
        let body =
            if first.kind == T::String { input.parse(generic(&RefCell::new(&mut op))) } else { custom(input, &mut op) };
        input.state().ir.end_op(outer_zone);
        if needs_carrying(input, attempt, &mut op, body.is_err()) {
            input.jump_to(first.end as usize);
            carried::operation(input, block, start, groups, (first, OpName::unregistered(name.as_bytes())))?
        } else {
            if body.is_err() {
                op = old::former_syntax(input, first, name, errors)
                    .inspect_err(|_| suggest_carrying(input.state(), first, name, errors))?;
            } else if let Some(line) = line {
                lines::keep(input, line, attempt, &mut op);
            }
            op.location = input.parse(trailing_location())?.unwrap_or(op.location);
            input.state().make_op(block, &mut op, groups, |_, _| {})?
        }
    } else {
        carried::operation(input, block, start, groups, (first, name))?
    };
    if let Some(above) = comments {
        let next = input.upcoming();
        input.state().annotate_op(op, groups, above, next);
    }
    Ok(())
}

/// For an op in custom form that has failed, if the error after the first `errors` is its own.
#[cold]
fn suggest_carrying(state: &mut State<'_>, head: Token, name: OpName, errors: usize) {
    if head.kind != T::String && state.error_count() == errors + 1 {
        state.suggest_carrying(errors, name.dialect());
    }
}

/// What is no op but follows one on its line may be a clause that another version has.
#[cold]
fn suggest_carrying_previous(state: &mut State<'_>, block: Block, start: u32) {
    let line_of = |location: Location| location.position().map(|(_, line, _)| line);
    let line = line_of(state.locate(start));
    if let Some(previous) = block.last_op(&state.ir).filter(|op| line_of(op.location(&state.ir)) == line) {
        state.suggest_carrying(state.error_count().saturating_sub(1), previous.name(&state.ir).dialect());
    }
}

impl State<'_> {
    /// Makes the op, shows it to `on_made`, and names its results.
    #[inline]
    pub fn make_op(
        &mut self,
        block: Block,
        state: &mut OpState,
        groups: &mut [ResultGroup],
        on_made: impl FnOnce(&mut Self, Op),
    ) -> Parsed<Op> {
        if let Some(&(first, _)) = groups.first() {
            let named: usize = groups.iter().map(|group| group.1.unwrap_or(1) as usize).sum();
            if groups.iter().any(|group| group.1 == Some(0)) {
                return Err(self.error(first.start, "a name must stand for at least one result"));
            }
            if named != state.result_types.len() && !self.name_all_results(groups, state.result_types.len()) {
                let message = format!(
                    "`{}` has {}, but {named} are named here",
                    state.name,
                    counted(state.result_types.len(), "result")
                );
                return Err(self.error(first.start, message));
            }
        }
        let op = self.ir.insert_exact(InsertPoint::End(block), state);
        on_made(self, op);
        let mut next = 0;
        for &(Token { start, end, .. }, count) in &*groups {
            self.define(Operand::spanning(start..end, 0), op.result(&self.ir, next), count.unwrap_or(1))?;
            next += count.unwrap_or(1) as usize;
        }
        Ok(op)
    }
}

/// generic = "(" operand % "," ")" successors? properties? regions? dictionary? ":" op-signature
#[inline]
fn generic<'s>(op: &Draft<'_>) -> impl Rule<'s, ()> {
    rule(move |input| {
        let operands = &input.parse(list(PARENS, operand()))?;
        let attributes = optional(T::LBrace, dictionary()).then_ignore(token(T::Colon)).try_build(|state, entries| {
            set_attributes(state, &mut op.borrow_mut(), entries.as_deref().unwrap_or_default())
        });
        let types = op_signature().located().try_build(|state, (start, signature)| {
            let (inputs, results) = &*signature;
            let mut op = op.borrow_mut();
            op.result_types = Types::from_slice(results);
            resolve_operands(state, &mut op, operands, inputs, start)
        });
        input.parse(
            optional(T::LSquare, successors(op, operands.len()))
                .ignore_then(optional(T::Less, properties(op)))
                .ignore_then(optional(T::LParen, regions(op)))
                .ignore_then(attributes)
                .ignore_then(types),
        )
    })
}

#[inline]
fn set_attributes(state: &mut State<'_>, op: &mut OpState, attributes: &[(Name, Attr)]) -> Parsed<()> {
    if let Some(name) = op.contradicted_key(attributes) {
        let error = Diagnostic::error(format!("`{name}` is given two values, as a property and as an attribute"));
        return Err(state.report(error.at(op.location)));
    }
    op.set_all(attributes);
    Ok(())
}

/// The `types` stand at `start`.
#[inline]
fn resolve_operands(
    state: &mut State<'_>,
    op: &mut OpState,
    operands: &[Operand],
    types: &[Type],
    start: u32,
) -> Parsed<()> {
    if types.len() != operands.len() {
        let message =
            format!("`{}` has {}, but its type lists {}", op.name, counted(operands.len(), "operand"), types.len());
        return Err(state.error(start, message));
    }
    let passed_on = op.operands.len();
    for (&operand, &ty) in operands.iter().zip(types) {
        op.operands.push(state.resolve(operand, ty)?);
    }
    op.operands.rotate_left(passed_on);
    Ok(())
}

/// regions = "(" region % "," ")"
fn regions<'s>(op: &Draft<'_>) -> impl Rule<'s, ()> {
    list(PARENS, region(&[])).build(|_, regions| op.borrow_mut().regions = regions)
}

/// successors = "[" successor % "," "]", of an op that has so many `operands`
fn successors<'s>(op: &Draft<'_>, operands: usize) -> impl Rule<'s, ()> {
    let blocks = separated(successor(), T::Comma).build(|_, blocks| op.borrow_mut().successors = blocks);
    let old_operands = when(
        |input| input.at(T::LParen) && upgrades(input),
        rule(move |input| old::successor_operands(input, &mut op.borrow_mut(), operands)),
    );
    enclosed(SQUARES, when(not_at([T::RSquare]), blocks.then(old_operands))).ignored()
}

/// op-signature = function | type
///
/// Gives a function type's two halves. Spelled out, it is not worth interning.
#[inline]
pub(super) fn op_signature<'s>() -> impl Rule<'s, Rc<(Types, Types)>> {
    dispatch! {
        T::LParen => remembered(|memory| &mut memory.signatures, up_to_line_end, signature().map(Rc::new)),
        _ => ty().located().try_build(|state, (start, found)| {
            let halves = found.as_function().map(|(inputs, results)| Rc::new((inputs.into(), results.into())));
            halves.ok_or_else(|| state.error(start, format!("expected a function type, found `{found}`")))
        }),
    }
}

/// properties = "<" attribute ">"
pub(super) fn properties<'s>(op: &Draft<'_>) -> impl Rule<'s, ()> {
    let is_registered = || op.borrow().name.def().is_registered();
    dispatch! {
        _ if is_registered() => remembered(|memory| &mut memory.properties, up_to_closer, enclosed(ANGLES, entries()))
            .try_build(|state, entries| set_properties(state, &mut op.borrow_mut(), &entries)),
        _ => enclosed(ANGLES, attr()).build(|_, value| op.borrow_mut().set_property_at(0, Some(value))),
    }
}

/// The properties of a registered op: a dictionary, or an alias for one.
fn entries<'s>() -> impl Rule<'s, Rc<[(Name, Attr)]>> {
    dispatch! {
        T::LBrace => dictionary().map(|entries| Rc::from(&*entries)),
        _ => attr().located().try_build(|state, (start, found)| {
            let entries = found.as_dictionary().map(Rc::from);
            entries.ok_or_else(|| state.error(start, "the properties of a registered op must be a dictionary"))
        }),
    }
}

fn set_properties(state: &mut State<'_>, op: &mut OpState, entries: &[(Name, Attr)]) -> Parsed<()> {
    if let Some((name, _)) = entries.first().filter(|_| op.name.def().properties().is_empty()) {
        let error = Diagnostic::error(format!("`{}` has no properties, but is given `{name}`", op.name));
        return Err(state.report(error.at(op.location)));
    }
    op.set_all(entries);
    Ok(())
}

/// custom = word, then what the op's format or hook reads
#[inline]
pub(super) fn custom(input: &mut Input<'_, '_>, op: &mut OpState) -> Parsed<()> {
    let def = op.name.def();
    let inner = match def.default_dialect() {
        Some(dialect) => dialect,
        None if !def.regions().is_empty() && input.state().might_imply_dialect(op.name) => carried::UNKNOWN_DIALECT,
        None => "",
    };
    let outer = std::mem::replace(&mut input.state().default_dialect, inner);
    let parsed = match (def.format(), &def.hooks().parse) {
        (Some(format), _) => format::read(input, def, format, op),
        (None, Some(hook)) => hook(&mut OpParser::new(&mut Backend::new(input)), op).map_err(Stop::from),
        (None, None) => unreachable!("an op without custom syntax is refused by its name"),
    };
    input.state().default_dialect = outer;
    parsed?;
    // Some syntaxes have two dictionaries.
    let Some(name) = op.repeated_key() else { return Ok(()) };
    let error = Diagnostic::error(format!("`{name}` is given two values")).at(op.location);
    Err(input.state().blame_name().report(error))
}
