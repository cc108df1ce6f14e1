//! Regions and blocks.

use chumsky::Parser;
use ir_core::{Argument, Block, Region};

use super::locations::trailing_location;
use super::operations::{operand, operation};
use super::types::ty;
use super::{Input, PARENS, Parsed, State, T, Token, nested, old, parallel, recovery, rule};
use crate::frontend::{TokenStream, list, optional, token};

/// region = "{" operation* block* "}"
///
/// The ops before any label form the first block, which takes `arguments`.
pub(super) fn region(input: &mut Input<'_, '_>, arguments: &[Argument]) -> Parsed<Region> {
    if !input.at(T::LBrace) {
        return old::else_if(input);
    }
    let opener = input.bump();
    let region = contents(input, opener, arguments)?;
    input.close(T::RBrace, opener).map(|_| region)
}

/// The region of a carried op, and its `}`.
pub(super) fn region_with_end(input: &mut Input<'_, '_>, arguments: &[Argument]) -> Parsed<(Region, Token)> {
    let opener = input.bump();
    let region = contents(input, opener, arguments)?;
    if !input.at(T::RBrace) {
        return Err(input.state().error(opener.start, "this `{` is not closed by a `}`"));
    }
    Ok((region, input.bump()))
}

#[inline]
fn contents(input: &mut Input<'_, '_>, opener: Token, arguments: &[Argument]) -> Parsed<Region> {
    let region = input.state().ir.create_region();
    let outer = input.state().enter_region(opener.start);
    let parsed = nested(input, |input| blocks(input, region, arguments));
    input.state().leave_region(outer);
    parsed.map(|()| region)
}

fn blocks(input: &mut Input<'_, '_>, region: Region, arguments: &[Argument]) -> Parsed<()> {
    let first = input.upcoming();
    if first.kind == T::CaretIdentifier && !arguments.is_empty() && !old::skip_entry_label(input) {
        return Err(input
            .state()
            .error(first.start, "the op has named this region's arguments, so its first block takes no label"));
    }
    if !arguments.is_empty() || !matches!(first.kind, T::CaretIdentifier | T::RBrace) {
        let entry = input.state().ir.append_block(region);
        input.state().carried.enter(entry);
        input.state().add_arguments(entry, arguments)?;
        operations(input, entry)?;
    }
    while input.at(T::CaretIdentifier) {
        let block = label(input, region)?;
        operations(input, block)?;
    }
    Ok(())
}

/// label = "^" name ("(" (value ":" type location?) % "," ")")? ":"
fn label(input: &mut Input<'_, '_>, region: Region) -> Parsed<Block> {
    let argument = rule(operand).then_ignore(token(T::Colon)).then(rule(ty)).then(rule(trailing_location)).map(
        |((name, ty), location)| {
            let mut argument = name.typed(ty);
            argument.location = location;
            argument
        },
    );
    let (name, arguments) = input.parse(
        token(T::CaretIdentifier).then(optional(T::LParen, list(PARENS, argument))).then_ignore(token(T::Colon)),
    )?;
    let state = input.state();
    let block = state.define_block(name)?;
    state.annotate_block(block, name);
    state.ir.move_block(block, region, None);
    state.add_arguments(block, arguments.as_deref().unwrap_or_default()).map(|()| block)
}

fn operations(input: &mut Input<'_, '_>, block: Block) -> Parsed<()> {
    parallel::read_ahead(input, block);
    while !matches!(input.upcoming().kind, T::CaretIdentifier | T::RBrace | T::Eof) {
        let start = input.upcoming();
        operation(input, block).or_else(|_| recovery::skip_statement(input, start))?;
    }
    Ok(())
}

impl State<'_> {
    fn add_arguments(&mut self, block: Block, arguments: &[Argument]) -> Parsed<()> {
        for argument in arguments {
            if argument.name.number != 0 {
                return Err(self.error(argument.name.start, "the name of an argument takes no `#`"));
            }
            let location = argument.location.unwrap_or_else(|| self.locate(argument.name.start));
            let value = self.ir.add_argument(block, argument.ty, location);
            self.annotate_argument(value, argument.name);
            self.define(argument.name, value, 1)?;
        }
        Ok(())
    }
}
