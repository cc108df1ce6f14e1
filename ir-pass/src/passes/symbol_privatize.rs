//! `symbol-privatize`

use ir_core::{Attr, Diagnostic, Ir, Name, Op, Visibility};
use rustc_hash::FxHashSet;

use super::symbols::{has_table, is_symbol};
use crate::{OptionInfo, OptionKind, Pass, PassContext, PassInfo, PassOutcome};

pub(super) const INFO: PassInfo =
    PassInfo::new("symbol-privatize", "Make the top-level symbols private", |options, _| {
        Ok(Box::new(SymbolPrivatize::except(options.list("exclude"))))
    })
    .with_options(&[OptionInfo::new("exclude", OptionKind::List, "", "The symbols to leave as they are")]);

/// Makes the symbols directly in a symbol table private: `func @f` becomes `func private @f`. Whoever runs it
/// vouches that nothing outside the table refers to them.
#[derive(Clone, Debug, Default)]
pub struct SymbolPrivatize {
    excluded: FxHashSet<Name>,
}

impl SymbolPrivatize {
    /// The pass that leaves these symbols as they are.
    pub fn except<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self { excluded: names.into_iter().map(Into::into).collect() }
    }
}

impl Pass for SymbolPrivatize {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        if !has_table(ir, op)? {
            return Ok(PassOutcome::Unchanged);
        }
        let is_wanted = |member: &Op| {
            is_symbol(ir, *member)
                && member.visibility(ir) != Visibility::Private
                && member.symbol_name(ir).is_some_and(|name| !self.excluded.contains(&name))
        };
        let symbols: Vec<Op> = op.children(ir).filter(is_wanted).collect();
        for &symbol in &symbols {
            ir.set_attribute(symbol, "sym_visibility", Attr::string(Visibility::Private.keyword()));
        }
        Ok((!symbols.is_empty()).into())
    }
}
