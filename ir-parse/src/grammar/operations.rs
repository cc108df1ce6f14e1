//! Ops, in generic and in custom form.

use chumsky::Parser;
use ir_core::{Block, Diagnostic, InsertPoint, Location, Op, OpName, OpParser, OpState, Operand, Types, counted};

use super::attrs::{attr, dictionary};
use super::backend::Backend;
use super::locations::trailing_location;
use super::memory::{remembered, up_to_closer, up_to_line_end};
use super::numbers::unsigned;
use super::op_names::op_name;
use super::regions::region;
use super::types::{signature, ty};
use super::{ANGLES, Input, PARENS, Parsed, State, T, Token, carried, enclosed, format, old, rule};
use crate::frontend::{Items, Stop, TokenStream, after, list, optional, separated, token};

/// The name of one or more results, and how many if that is written.
pub(super) type ResultGroup = (Token, Option<u32>);

/// operand = value ("#" digits)?
#[inline]
pub(super) fn operand(input: &mut Input<'_, '_>) -> Parsed<Operand> {
    let Token { start, end, .. } = input.expect(T::PercentIdentifier)?;
    let number = if input.at(T::HashIdentifier) { result_number(input)? } else { 0 };
    Ok(Operand { start, end, number })
}

fn result_number(input: &mut Input<'_, '_>) -> Parsed<u32> {
    let suffix = input.upcoming();
    let digits = &input.text_of(suffix)[1..];
    // A name such as `#map` is an attribute that merely follows the value.
    if !digits.starts_with(|first: char| first.is_ascii_digit()) {
        return Ok(0);
    }
    input.skip();
    digits.parse().map_err(|_| input.state().error(suffix.start, "this result number is too large"))
}

/// successor = "^" name
pub(super) fn successor(input: &mut Input<'_, '_>) -> Parsed<Block> {
    let label = input.expect(T::CaretIdentifier)?;
    Ok(input.state().block_named(label))
}

/// operation = (value (":" count)? % "," "=")? (generic | custom | carried) ("loc" "(" location ")")?
pub(super) fn operation(input: &mut Input<'_, '_>, block: Block) -> Parsed<()> {
    let (start, state) = (input.upcoming().start, input.state());
    let comments = state.shared.options.keeps_anything().then(|| state.comments_above(start));
    let group = token(T::PercentIdentifier).then(after(T::Colon, rule(unsigned)));
    let mut groups =
        input.parse(optional(T::PercentIdentifier, separated(group, T::Comma).then_ignore(token(T::Equal))))?;
    let first = input.upcoming();
    let name = op_name(input).inspect_err(|_| suggest_carrying_previous(input.state(), block, start))?;
    let groups = groups.as_deref_mut().unwrap_or_default();
    let op = if first.kind == T::String || name.def().is_registered() {
        let mut op = OpState::new(name, input.state().locate(first.start));
        let outer_zone = input.state().ir.begin_op(name);
        let errors = input.state().error_count();
        let body = if first.kind == T::String { generic(input, &mut op) } else { custom(input, &mut op) };
        input.state().ir.end_op(outer_zone);
        if body.is_err() {
            op = old::former_syntax(input, first, name, errors)
                .inspect_err(|_| suggest_carrying(input.state(), first, name, errors))?;
        }
        op.location = trailing_location(input)?.unwrap_or(op.location);
        input.state().make_op(block, &mut op, groups, |_, _| {})?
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
            self.define(Operand { start, end, number: 0 }, op.result(&self.ir, next), count.unwrap_or(1))?;
            next += count.unwrap_or(1) as usize;
        }
        Ok(op)
    }
}

/// generic = string "(" operand % "," ")" ("[" successor % "," "]")? properties?
///           ("(" region % "," ")")? dictionary? ":" function
fn generic(input: &mut Input<'_, '_>, op: &mut OpState) -> Parsed<()> {
    let operands = input.parse(list(PARENS, rule(operand)))?;
    if input.at(T::LSquare) {
        successors(input, op, operands.len())?;
    }
    if input.at(T::Less) {
        properties(input, op)?;
    }
    let regions = optional(T::LParen, list(PARENS, rule(|input| region(input, &[]))));
    let (regions, attributes) =
        input.parse(regions.then(optional(T::LBrace, rule(dictionary))).then_ignore(token(T::Colon)))?;
    op.regions = regions.unwrap_or_default();
    let attributes = attributes.as_deref().unwrap_or_default();
    if let Some(name) = op.contradicted_key(attributes) {
        let error = Diagnostic::error(format!("`{name}` is given two values, as a property and as an attribute"));
        return Err(input.state().report(error.at(op.location)));
    }
    op.set_all(attributes);
    let (start, (inputs, results)) = (input.upcoming().start, op_signature(input)?);
    op.result_types = results;
    if inputs.len() != operands.len() {
        let message =
            format!("`{}` has {}, but its type lists {}", op.name, counted(operands.len(), "operand"), inputs.len());
        return Err(input.state().error(start, message));
    }
    let passed_on = op.operands.len();
    for (&operand, &ty) in operands.iter().zip(&inputs) {
        op.operands.push(input.state().resolve(operand, ty)?);
    }
    op.operands.rotate_left(passed_on);
    Ok(())
}

/// successors = "[" successor % "," "]", of an op that has so many `operands`
fn successors(input: &mut Input<'_, '_>, op: &mut OpState, operands: usize) -> Parsed<()> {
    let opener = input.bump();
    if !input.at(T::RSquare) {
        op.successors = input.parse(separated(rule(successor), T::Comma))?;
        if input.at(T::LParen) && input.state().upgrades() {
            old::successor_operands(input, op, operands)?;
        }
    }
    input.close(T::RSquare, opener).map(drop)
}

/// A function type's two halves. Spelled out, it is not worth interning.
pub(super) fn op_signature(input: &mut Input<'_, '_>) -> Parsed<(Types, Types)> {
    if input.at(T::LParen) {
        return remembered(input, |memory| &mut memory.signatures, up_to_line_end, |input| input.parse(signature()));
    }
    let (start, found) = (input.upcoming().start, ty(input)?);
    let halves = found.as_function().map(|(inputs, results)| (inputs.into(), results.into()));
    halves.ok_or_else(|| input.state().error(start, format!("expected a function type, found `{found}`")))
}

/// properties = "<" attribute ">"
pub(super) fn properties(input: &mut Input<'_, '_>, op: &mut OpState) -> Parsed<()> {
    if !op.name.def().is_registered() {
        let value = input.parse(enclosed(ANGLES, rule(attr)))?;
        op.set_property_at(0, Some(value));
        return Ok(());
    }
    let entries = rule(|input| {
        if input.at(T::LBrace) {
            return dictionary(input);
        }
        let start = input.upcoming().start;
        let entries = attr(input)?.as_dictionary().map(Items::from_slice);
        entries.ok_or_else(|| input.state().error(start, "the properties of a registered op must be a dictionary"))
    });
    let entries = remembered(
        input,
        |memory| &mut memory.properties,
        up_to_closer,
        |input| input.parse(enclosed(ANGLES, entries)),
    )?;
    if let Some((name, _)) = entries.first().filter(|_| op.name.def().properties().is_empty()) {
        let error = Diagnostic::error(format!("`{}` has no properties, but is given `{name}`", op.name));
        return Err(input.state().report(error.at(op.location)));
    }
    op.set_all(&entries);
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
