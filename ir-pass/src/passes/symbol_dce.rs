//! `symbol-dce`

use ir_core::{Attr, AttrKind, Diagnostic, Ir, Op, SymbolTables, Traits, Visibility, Walk};
use rustc_hash::FxHashSet;

use super::symbols::{check_table, is_symbol};
use crate::{Pass, PassContext, PassInfo, PassOutcome};

pub(super) const INFO: PassInfo =
    PassInfo::new("symbol-dce", "Erase the private symbols that nothing refers to", |_, _| Ok(Box::new(SymbolDce)));

/// Erases the symbols that are not public and that nothing live refers to.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SymbolDce;

impl Pass for SymbolDce {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        check_table(ir, op)?;
        let mut liveness = Liveness::default();
        liveness.open_table(
            ir,
            op,
            op.block(ir).is_none() || !is_symbol(ir, op) || op.visibility(ir) == Visibility::Private,
        );
        while let Some((next, is_hidden)) = liveness.pending.pop() {
            liveness.scan(ir, next, is_hidden);
        }
        let dead: Vec<Op> = liveness
            .tables
            .iter()
            .flat_map(|&table| table.children(ir))
            .filter(|member| !liveness.live.contains(member) && member.is_unused(ir))
            .collect();
        dead.iter().for_each(|&symbol| ir.erase_op(symbol));
        context.count("symbols erased", dead.len() as u64);
        Ok((!dead.is_empty()).into())
    }
}

#[derive(Default)]
struct Liveness {
    symbols: SymbolTables,
    tables: Vec<Op>,
    live: FxHashSet<Op>,
    /// Live ops yet to be scanned, each with whether nothing outside the pass's op can see into it.
    pending: Vec<(Op, bool)>,
}

impl Liveness {
    fn mark(&mut self, op: Op, is_hidden: bool) {
        self.pending.extend(self.live.insert(op).then_some((op, is_hidden)));
    }

    fn open_table(&mut self, ir: &Ir, table: Op, is_hidden: bool) {
        self.tables.push(table);
        for member in table.children(ir) {
            let visibility = if is_symbol(ir, member) { member.visibility(ir) } else { Visibility::Public };
            if visibility == Visibility::Public || visibility == Visibility::Nested && !is_hidden {
                self.mark(member, is_hidden);
            }
        }
    }

    fn scan(&mut self, ir: &Ir, member: Op, is_hidden: bool) {
        member.walk(ir, &mut |op| {
            op.for_each_symbol_ref(ir, &mut |reference| self.mark_path(ir, op, reference, is_hidden));
            if !op.has(ir, Traits::SYMBOL_TABLE) {
                return Walk::Enter;
            }
            self.open_table(ir, op, is_hidden || !is_symbol(ir, op) || op.visibility(ir) == Visibility::Private);
            Walk::Skip
        });
    }

    /// `@a::@b` needs both `a` and `b`.
    fn mark_path(&mut self, ir: &Ir, user: Op, reference: Attr, is_hidden: bool) {
        let AttrKind::SymbolRef { root, nested } = *reference.kind() else { return };
        let (mut next, mut rest) = (self.symbols.resolve(ir, user, Attr::symbol_ref(root)), nested.iter());
        while let Some(symbol) = next {
            self.mark(symbol, is_hidden);
            next = rest.next().and_then(|&name| self.symbols.lookup_in(ir, symbol, name));
        }
    }
}
