//! The top level of a file.

use chumsky::primitive::empty;
use ir_core::Block;
use ir_core::builtin::Module;
use ir_core::internal::methods::*;

use super::aliases::alias_definition;
use super::notes::noted;
use super::operations::operation;
use super::resources::resources;
use super::{Input, Parsed, Rule, State, T, parallel, recovery, rule};
use crate::frontend::{Rule as _, Stop, dispatch, many, not_at};

/// file = statement*
pub(super) fn file<'s>() -> impl Rule<'s, ()> {
    rule(|input| {
        let state = input.state();
        let whole_file = state.shared.lines.whole_file();
        state.ir.set_location(state.ir.root(), whole_file);
        let block = state.ir.body();
        let outer = state.enter_region(0);
        input.parse(many(not_at([T::Eof]), noted(block, statement(block)).or_recover(recovery::skip_statement)))?;
        let state = input.state();
        state.keep_last_comments();
        state.check_early_uses();
        state.leave_region(outer);
        state.finish_file(block)
    })
}

/// statement = alias-definition | resources | operation
fn statement<'s>(block: Block) -> impl Rule<'s, ()> {
    dispatch! { |input|
        T::HashIdentifier | T::ExclamationIdentifier => alias_definition(),
        T::FileMetadataBegin => resources(),
        _ if reads_ahead(input, block) => empty(),
        _ => rule(|input| operation(input, block)),
    }
}

/// Whether the first ops of the file have been read on threads just now.
fn reads_ahead(input: &mut Input<'_, '_>, block: Block) -> bool {
    block.first_op(&input.state().ir).is_none() && parallel::read_ahead(input, block)
}

impl State<'_> {
    fn finish_file(&mut self, block: Block) -> Parsed<()> {
        if self.error_count() > 0 {
            return Err(Stop);
        }
        self.settle_doubts();
        self.finish_upgrade()?;
        self.choose_root(block)?;
        self.keep_map_sizes();
        Ok(())
    }

    fn choose_root(&mut self, block: Block) -> Parsed<()> {
        let implicit_module = self.shared.options.implicit_module;
        match block.only_op(&self.ir) {
            Some(only) if self.shared.options.is_excerpt && only.operands(&self.ir).is_empty() => {
                self.ir.set_root(only);
                self.ir.mark_as_excerpt();
            }
            Some(only) if only.is::<Module>(&self.ir) || !implicit_module => self.ir.set_root(only),
            _ if implicit_module => {}
            _ => {
                let count = block.ops(&self.ir).count();
                return Err(self.error(
                    0,
                    format!("without an implicit module there must be one top-level op, but there are {count}"),
                ));
            }
        }
        Ok(())
    }
}
