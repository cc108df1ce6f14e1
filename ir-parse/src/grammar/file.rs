//! The top level of a file.

use ir_core::Block;
use ir_core::builtin::Module;

use super::aliases::alias_definition;
use super::operations::operation;
use super::resources::resources;
use super::{Input, Parsed, State, T, parallel, recovery};
use crate::frontend::{Stop, TokenStream};

/// file = (operation | alias-definition | resources)*
pub(super) fn file(input: &mut Input<'_, '_>) -> Parsed<()> {
    let state = input.state();
    let (module, whole_file) = (state.ir.root(), state.shared.lines.whole_file());
    state.ir.set_location(module, whole_file);
    let block = state.ir.body();
    let outer = state.enter_region(0);
    while !input.at(T::Eof) {
        let first = input.upcoming();
        let parsed = match first.kind {
            T::HashIdentifier | T::ExclamationIdentifier => alias_definition(input),
            T::FileMetadataBegin => resources(input),
            _ if block.first_op(&input.state().ir).is_none() && parallel::read_ahead(input, block) => Ok(()),
            _ => operation(input, block),
        };
        parsed.or_else(|_| recovery::skip_statement(input, first))?;
    }
    let state = input.state();
    state.keep_last_comments();
    state.check_early_uses();
    state.leave_region(outer);
    if state.error_count() > 0 {
        return Err(Stop);
    }
    state.settle_doubts();
    state.finish_upgrade()?;
    state.choose_root(block).map(|()| state.keep_map_sizes())
}

impl State<'_> {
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
