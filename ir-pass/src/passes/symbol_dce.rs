//! `symbol-dce`

use ir_core::internal::methods::*;
use ir_core::{Attr, AttrKind, Diagnostic, Ir, Name, Op, SymbolTables, Traits, Visibility, Walk};
use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::{has_table, is_symbol};
use crate::{Pass, PassContext, PassInfo, PassOutcome};

pub(super) const INFO: PassInfo =
    PassInfo::new("symbol-dce", "Erase the private symbols that nothing refers to", |_, _| Ok(Box::new(SymbolDce)));

/// Erases the symbols that are not public and that nothing live refers to.
///
/// `func.func private @f` goes if no live op has `@f` in a property, an attribute, a type or text of an unknown
/// syntax. Where it is not known in which table such a name is looked up, every `@f` stays.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SymbolDce;

impl Pass for SymbolDce {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        if !has_table(ir, op)? {
            return Ok(PassOutcome::Unchanged);
        }
        let mut liveness = Liveness::default();
        op.for_each_unscoped_symbol(ir, &mut |name| liveness.mark_all_called(name));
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
        for &symbol in &dead {
            ir.erase_op(symbol);
        }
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
    /// The names that count as used in every table.
    unscoped: FxHashSet<Name>,
    /// The symbols that were not live when their table was opened, as they would stand in `pending`.
    in_doubt: FxHashMap<Name, Vec<(Op, bool)>>,
}

impl Liveness {
    fn mark(&mut self, op: Op, is_hidden: bool) {
        self.pending.extend(self.live.insert(op).then_some((op, is_hidden)));
    }

    fn mark_all_called(&mut self, name: Name) {
        self.unscoped.insert(name);
        for (symbol, is_hidden) in self.in_doubt.remove(&name).unwrap_or_default() {
            self.mark(symbol, is_hidden);
        }
    }

    fn open_table(&mut self, ir: &Ir, table: Op, is_hidden: bool) {
        self.tables.push(table);
        for member in table.children(ir) {
            let visibility = if is_symbol(ir, member) { member.visibility(ir) } else { Visibility::Public };
            let is_visible = visibility == Visibility::Public || visibility == Visibility::Nested && !is_hidden;
            match member.symbol_name(ir).filter(|name| !is_visible && !self.unscoped.contains(name)) {
                Some(name) => self.in_doubt.entry(name).or_default().push((member, is_hidden)),
                None => self.mark(member, is_hidden),
            }
        }
    }

    fn scan(&mut self, ir: &Ir, member: Op, is_hidden: bool) {
        member.walk(ir, &mut |op| {
            op.for_each_symbol_ref(ir, &mut |reference| self.mark_path(ir, op, reference, is_hidden));
            op.for_each_unscoped_symbol(ir, &mut |name| self.mark_all_called(name));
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
        let mut next = self.symbols.resolve(ir, user, Attr::symbol_ref(root));
        let mut rest = nested.iter();
        while let Some(symbol) = next {
            self.mark(symbol, is_hidden);
            next = rest.next().and_then(|&name| self.symbols.lookup_in(ir, symbol, name));
        }
    }
}
