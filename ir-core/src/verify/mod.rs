//! The verifier. It checks things in the order in which MLIR does, so that both name the same fault
//! first, and stops at the first fault of each function.

mod flow;
mod parts;
mod traits;
mod values;

use rustc_hash::FxHashMap;

use crate::threads::{map_runs_in_parallel, on_large_stack};
use crate::{Block, Diagnostic, Error, Ir, Op, SymbolTables, Traits, Verdict};

impl Ir {
    /// Checks the whole program: structure, terminators, dominance, isolation, symbols, and each op's
    /// constraints and own rules.
    ///
    /// # Errors
    /// The first fault of each function, and the first outside functions.
    pub fn verify(&self) -> Result<(), Error> {
        self.verify_op(self.root())
    }

    /// Like [`verify`](Self::verify), for one op and what is in it.
    pub fn verify_op(&self, op: Op) -> Result<(), Error> {
        on_large_stack(|| {
            let mut verifier = Verifier::new(self);
            let functions = op.functions(self);
            // What surrounds the functions comes first, so that their checks can rely on it.
            let outcome = verifier.check_outside(op, &functions);
            verifier.faults.extend(outcome.err());
            Error::check(verifier.faults)
        })
    }
}

struct Verifier<'a> {
    ir: &'a Ir,
    /// For each function that is already checked, the ops in it that refer to symbols.
    checked: FxHashMap<Op, Vec<Op>>,
    /// The ops that refer to symbols and wait for the end of their symbol table.
    symbol_users: Vec<Op>,
    symbols: SymbolTables,
    faults: Vec<Diagnostic>,
}

/// Gives a hook's error the op's name and location, unless it has a location.
#[inline]
fn blame(ir: &Ir, op: Op, verdict: Verdict) -> Verdict {
    verdict.map_err(|error| match error.location() {
        Some(_) => error,
        None => error.with_prefix(&format!("`{}` ", op.name(ir))).at(op.location(ir)),
    })
}

impl<'a> Verifier<'a> {
    fn new(ir: &'a Ir) -> Self {
        Self {
            ir,
            checked: FxHashMap::default(),
            symbol_users: Vec::new(),
            symbols: SymbolTables::default(),
            faults: Vec::new(),
        }
    }

    fn check_outside(&mut self, root: Op, functions: &[Op]) -> Verdict {
        let ir = self.ir;
        self.check_tables_on_entry(root)?;
        let check_run = |verifier: &mut Verifier<'_>, run: &[Op]| -> Vec<_> {
            let check = |&function: &Op| {
                let outcome = verifier.check(function).and_then(|()| values::check(ir, function, false));
                let users = std::mem::take(&mut verifier.symbol_users);
                outcome.map(|()| (function, users))
            };
            run.iter().map(check).collect()
        };
        for outcome in map_runs_in_parallel(ir.context().threads(), functions, || Verifier::new(ir), check_run)
            .into_iter()
            .flatten()
        {
            match outcome {
                Ok((function, users)) => _ = self.checked.insert(function, users),
                Err(fault) => self.faults.push(fault),
            }
        }
        if self.faults.is_empty() {
            self.check(root)?;
            values::check(ir, root, true)?;
        }
        Ok(())
    }

    fn check_tables_on_entry(&self, op: Op) -> Verdict {
        if !op.has(self.ir, Traits::SYMBOL_TABLE) {
            return Ok(());
        }
        blame(self.ir, op, self.on_entry(op))?;
        op.regions(self.ir)
            .iter()
            .flat_map(|region| region.ops(self.ir))
            .try_for_each(|inner| self.check_tables_on_entry(inner))
    }

    fn check(&mut self, op: Op) -> Verdict {
        let (ir, def) = (self.ir, op.def(self.ir));
        if def.is_function_like()
            && let Some(users) = self.checked.remove(&op)
        {
            self.symbol_users.extend(users);
            return Ok(());
        }
        blame(ir, op, self.on_entry(op))?;
        if def.hooks().verify_symbols.is_some() {
            self.symbol_users.push(op);
        }
        let first_user = self.symbol_users.len();
        for region in op.regions(ir) {
            region.blocks(ir).try_for_each(|block| self.check_block(op, block))?;
        }
        blame(ir, op, self.on_exit(op))?;
        if def.has(Traits::SYMBOL_TABLE) {
            traits::check_unique_symbols(ir, op)?;
            for user in self.symbol_users.split_off(first_user) {
                let hook = user.def(ir).hooks().verify_symbols.as_ref();
                blame(ir, user, hook.map_or(Ok(()), |check| check(ir, user, &mut self.symbols)))?;
            }
        }
        Ok(())
    }

    fn on_entry(&self, op: Op) -> Verdict {
        let (ir, def) = (self.ir, op.def(self.ir));
        for region in op.regions(ir) {
            if region.entry(ir).is_some_and(|entry| entry.uses(ir).next().is_some()) {
                return Err(Diagnostic::error("has a region whose first block is the target of a branch"));
            }
        }
        if !def.is_registered() {
            return traits::check_unregistered(ir, op);
        }
        parts::check(ir, op, def)?;
        traits::check(ir, op, def)?;
        if !op.successors(ir).is_empty() {
            flow::check_branch(ir, op)?;
        }
        def.hooks().verify.iter().try_for_each(|check| check(ir, op))
    }

    fn on_exit(&self, op: Op) -> Verdict {
        let (ir, def) = (self.ir, op.def(self.ir));
        if !op.regions(ir).is_empty() {
            traits::check_implicit_terminators(ir, op, def)?;
            flow::check_regions(ir, op)?;
        }
        def.hooks().verify_regions.iter().try_for_each(|check| check(ir, op))
    }

    fn check_block(&mut self, parent: Op, block: Block) -> Verdict {
        let ir = self.ir;
        let is_alone = block.is_entry(ir) && block.next(ir).is_none();
        let needs_terminator = !(is_alone && parent.might_have(ir, Traits::NO_TERMINATOR));
        let Some(last) = block.last_op(ir) else {
            return if needs_terminator {
                Err(parent.error(ir, "has an empty block, which needs at least a terminator"))
            } else {
                Ok(())
            };
        };
        for op in block.ops(ir) {
            if op != last && !op.successors(ir).is_empty() {
                return Err(op.error(ir, "has successors, so it must be the last op of its block"));
            }
            self.check(op)?;
        }
        if last.successors(ir).iter().any(|successor| successor.region(ir) != block.region(ir)) {
            return Err(last.error(ir, "branches to a block of another region"));
        }
        if needs_terminator && !last.might_have(ir, Traits::TERMINATOR) {
            let note = format!("the block belongs to this `{}`", parent.name(ir));
            return Err(last.error(ir, "ends a block, but is not a terminator").with_note(parent.location(ir), note));
        }
        Ok(())
    }
}
