//! Regions and blocks.

use std::cell::Cell;

use chumsky::Parser;
use ir_core::internal::methods::*;
use ir_core::{Argument, Block, Region};

use super::locations::trailing_location;
use super::notes::noted;
use super::operations::{operand, operation};
use super::types::ty;
use super::{Input, PARENS, Parsed, Rule, State, T, Token, long_block, old, parallel, recovery, rule, upgrades};
use crate::frontend::{
    Rule as _, TokenStream, any, at, closer, dispatch, expected, list, many, nested, not_at, optional, peek, token,
    when,
};

/// region = "{" blocks "}"
pub(super) fn region<'s>(arguments: &[Argument]) -> impl Rule<'s, Region> {
    dispatch! { |input|
        T::LBrace => any().then_with(|opener| contents(opener, arguments).then_ignore(closer(T::RBrace, opener))),
        T::KwIf if upgrades(input) => old::else_if(),
        _ => expected(T::LBrace.description()),
    }
}

/// The region of a carried op, and its `}`.
pub(super) fn region_with_end(input: &mut Input<'_, '_>, arguments: &[Argument]) -> Parsed<(Region, Token)> {
    let opener = input.bump();
    let region = input.parse(contents(opener, arguments))?;
    if !input.at(T::RBrace) {
        return Err(input.state().error(opener.start, "this `{` is not closed by a `}`"));
    }
    Ok((region, input.bump()))
}

/// A new region with its blocks, which are read in a scope of their own.
#[inline]
fn contents<'s>(opener: Token, arguments: &[Argument]) -> impl Rule<'s, Region> {
    rule(move |input| {
        let region = input.state().ir.create_region();
        let outer = input.state().enter_region(opener.start);
        let parsed = input.parse(nested(1, blocks(region, arguments)));
        input.state().leave_region(outer);
        input.state().note_region(region);
        parsed.map(|()| region)
    })
}

/// blocks = operation* (label operation*)*
///
/// The ops before any label form the first block, which takes `arguments`.
fn blocks<'s>(region: Region, arguments: &[Argument]) -> impl Rule<'s, ()> {
    let has_entry = |input: &mut Input<'s, '_>| {
        !arguments.is_empty() || !matches!(input.upcoming().kind, T::CaretIdentifier | T::RBrace)
    };
    when(has_entry, rule(move |input| entry_block(input, region, arguments)).then_with(operations))
        .then(many(at([T::CaretIdentifier]), label(region).then_with(operations)))
        .ignored()
}

fn entry_block(input: &mut Input<'_, '_>, region: Region, arguments: &[Argument]) -> Parsed<Block> {
    let first = input.upcoming();
    if first.kind == T::CaretIdentifier && !old::skip_entry_label(input) {
        let message = "the op has named this region's arguments, so its first block takes no label";
        return Err(input.state().error(first.start, message));
    }
    let state = input.state();
    let entry = state.ir.append_block(region);
    state.carried.enter(entry);
    state.add_arguments(entry, arguments).map(|()| entry)
}

/// label = "^" name ("(" argument % "," ")")? ":"
fn label<'s>(region: Region) -> impl Rule<'s, Block> {
    let name = token(T::CaretIdentifier).build(|state: &mut State<'s>, name| {
        state.note_label(name.start, false);
        name
    });
    let label = name.then(optional(T::LParen, list(PARENS, argument()))).then_ignore(token(T::Colon));
    label.try_build(move |state, (name, arguments)| {
        let block = state.define_block(name)?;
        state.annotate_block(block, name);
        state.note_label(name.start, true);
        state.ir.move_block(block, region, None);
        state.add_arguments(block, arguments.as_deref().unwrap_or_default()).map(|()| block)
    })
}

/// argument = value ":" type location?
fn argument<'s>() -> impl Rule<'s, Argument> {
    operand().then_ignore(token(T::Colon)).then(ty()).then(trailing_location()).map(|((name, ty), location)| {
        let mut argument = name.typed(ty);
        argument.location = location;
        argument
    })
}

/// `operation*`
fn operations<'s>(block: Block) -> impl Rule<'s, ()> {
    let on_threads = rule(move |input| Ok(parallel::read_ahead(input, block)));
    let ops = move |first: Token| {
        let next_try = Cell::new(long_block::first_try(first.start));
        let next = rule(move |input| {
            if long_block::read_ahead(input, block, &next_try) {
                return Ok(());
            }
            operation(input, block)
        });
        many(not_at([T::CaretIdentifier, T::RBrace, T::Eof]), noted(block, next).or_recover(recovery::skip_statement))
    };
    on_threads.ignore_then(peek()).then_with(ops).ignored()
}

impl State<'_> {
    fn add_arguments(&mut self, block: Block, arguments: &[Argument]) -> Parsed<()> {
        for argument in arguments {
            if argument.name.number() != 0 {
                return Err(self.error(argument.name.span().start, "the name of an argument takes no `#`"));
            }
            let location = argument.location.unwrap_or_else(|| self.locate(argument.name.span().start));
            let value = self.ir.add_argument(block, argument.ty, location);
            self.annotate_argument(value, argument.name);
            self.note(|notes| _ = notes.arguments.insert(argument.name.span().start, Some(value)));
            self.define(argument.name, value, 1)?;
        }
        Ok(())
    }
}
