//! The verifier. It checks things in the order in which MLIR does, so that both name the same fault
//! first, and stops at the first fault of each function.

mod attributes;
mod flow;
mod parts;
mod simple;
mod traits;
mod values;

use rustc_hash::FxHashMap;
pub(crate) use simple::Shortcut;
use values::Glance;

use crate::graph::{OpRecord, SideTable};
use crate::interfaces::{Memo, SharedCheck};
use crate::repeats::Repeats;
use crate::threads::{has_spare_thread, map_in_parallel, map_runs_in_parallel, on_large_stack};
use crate::{Block, Diagnostic, Error, Ir, Op, OpDef, SymbolTables, Traits, Verdict};

impl Ir {
    /// Checks the whole program: structure, terminators, dominance, isolation, symbols, and each op's
    /// constraints and own rules.
    ///
    /// # Errors
    /// The first fault of each function, and the first outside functions.
    pub fn verify(&self) -> Result<(), Error> {
        if self.is_excerpt() {
            return self.verify_op(self.root());
        }
        // Users are left over if the top-level op is no symbol table.
        self.run_verifier(|verifier| verifier.check_all(self.root()).and_then(|()| verifier.check_symbol_users(0)))
    }

    /// Like [`verify`](Self::verify), for one op and what is in it. References to symbols are checked where
    /// their table is in it too.
    pub fn verify_op(&self, op: Op) -> Result<(), Error> {
        self.run_verifier(|verifier| verifier.check_all(op))
    }

    fn run_verifier(&self, check: impl FnOnce(&mut Verifier<'_>) -> Verdict + Send) -> Result<(), Error> {
        on_large_stack(|| {
            let mut verifier = Verifier::new(self);
            let outcome = check(&mut verifier);
            verifier.faults.extend(outcome.err());
            Error::check(verifier.faults)
        })
    }

    /// Checks an op's parts against its definition, and its own rules, but not how it fits where it stands.
    pub fn verify_own_rules(&self, op: Op) -> Verdict {
        let def = op.def(self);
        parts::check(self, op, def)?;
        traits::check_types(self, op, def)?;
        def.hooks().verify.iter().try_for_each(|check| check(self, op))
    }

    /// Like [`verify_op`](Self::verify_op), but takes its [functions](Op::functions) for verified.
    pub(crate) fn verify_outside_functions(&self, op: Op) -> Result<(), Error> {
        self.run_verifier(|verifier| {
            verifier.skips_functions_in = Some(op);
            verifier.check_all(op)
        })
    }
}

struct Verifier<'a> {
    ir: &'a Ir,
    /// The op whose [functions](Op::functions) count as checked.
    skips_functions_in: Option<Op>,
    /// Whether there are ops in `is_checked`.
    has_units: bool,
    /// The ops whose inside is already checked.
    is_checked: SideTable<Op, bool>,
    /// For each of those that has any, the ops in it that refer to symbols outside it.
    users_in_checked: FxHashMap<Op, Vec<Op>>,
    /// The ops that refer to symbols and wait for the end of their symbol table.
    symbol_users: Vec<Op>,
    symbols: SymbolTables,
    memo: Memo,
    /// The outlines whose parts and traits are right.
    sound_outlines: Repeats<()>,
    glance: Glance,
    faults: Vec<Diagnostic>,
}

/// How many ops of a long block a thread takes at a time.
const RUN: usize = 512;

/// Whether the rest of a block should be checked on threads, when `count` of its ops have been.
#[inline]
fn is_time_to_share(ir: &Ir, count: usize) -> bool {
    const LONG_BLOCK: usize = 4 * RUN;
    count.is_multiple_of(LONG_BLOCK) && has_spare_thread(ir.context().threads())
}

/// Whether `op` is one of the [functions](Op::functions) of `holder`.
#[inline]
fn is_function_in(ir: &Ir, op: Op, holder: Option<Op>) -> bool {
    let Some(holder) = holder else { return false };
    op != holder
        && op.def(ir).is_function_like()
        && op.ancestors(ir).find(|&outer| outer == holder || !outer.has(ir, Traits::SYMBOL_TABLE)) == Some(holder)
}

/// Gives a hook's error the op's name and location, unless it has a location.
#[inline]
fn blame(ir: &Ir, op: Op, verdict: Verdict) -> Verdict {
    verdict.map_err(|error| match error.location() {
        Some(_) => error,
        None => error.with_prefix(&format!("`{}` ", op.name(ir))).at(op.location(ir)),
    })
}

#[inline]
fn needs_own_symbol_check(ir: &Ir, op: Op, def: &OpDef) -> bool {
    let hooks = def.hooks();
    hooks.verify_symbols.is_some() && hooks.has_symbols.as_ref().is_none_or(|test| test(ir, op))
}

impl<'a> Verifier<'a> {
    fn new(ir: &'a Ir) -> Self {
        Self {
            ir,
            skips_functions_in: None,
            has_units: false,
            is_checked: SideTable::default(),
            users_in_checked: FxHashMap::default(),
            symbol_users: Vec::new(),
            symbols: SymbolTables::default(),
            memo: Memo::default(),
            sound_outlines: Repeats::default(),
            glance: Glance::default(),
            faults: Vec::new(),
        }
    }

    /// One for another thread.
    fn helper(&self) -> impl Fn() -> Self + Sync + use<'a> {
        let Self { ir, skips_functions_in, .. } = *self;
        move || Self { skips_functions_in, ..Self::new(ir) }
    }

    fn check_all(&mut self, root: Op) -> Verdict {
        let ir = self.ir;
        let units = root.work_units(self.ir);
        // The modules around the units come first, so that the units' checks can rely on them.
        for holder in units.iter().filter_map(|unit| unit.parent(ir)).collect::<Vec<_>>().chunk_by(Op::eq) {
            blame(ir, holder[0], self.on_entry(holder[0]))?;
        }
        self.has_units = !units.is_empty();
        for (&unit, outcome) in units.iter().zip(self.check_units(&units).into_iter().flatten()) {
            self.is_checked.set(unit, true);
            match outcome {
                Ok(users) if users.is_empty() => {}
                Ok(users) => _ = self.users_in_checked.insert(unit, users),
                Err(fault) => self.faults.push(fault),
            }
        }
        if self.faults.is_empty() { self.check_rest(root) } else { Ok(()) }
    }

    /// For each unit, its fault or the symbol users that it leaves for an outer table. They come in runs.
    fn check_units(&self, units: &[Op]) -> Vec<Vec<Result<Vec<Op>, Diagnostic>>> {
        if units.is_empty() {
            return Vec::new();
        }
        let ir = self.ir;
        let threads = self.ir.threads_worth_using();
        let structure = |verifier: &mut Verifier<'_>, unit: Op| {
            verifier.glance.reset();
            let outcome = verifier.check(unit);
            let users = std::mem::take(&mut verifier.symbol_users);
            outcome.map(|()| users)
        };
        let holder = self.skips_functions_in;
        let skips = |op: Op| is_function_in(ir, op, holder);
        let operands = |unit: Op| if skips(unit) { Ok(()) } else { values::check(ir, unit, &skips) };
        // One huge function of many blocks may have no long one to share out, but its two checks can run side by side.
        if let ([only], 2..) = (units, threads)
            && only.blocks(ir).nth(1).is_some()
        {
            let half = |verifier: &mut Verifier<'_>, is_first| {
                if is_first { structure(verifier, *only) } else { operands(*only).map(|()| Vec::new()) }
            };
            let halves = map_in_parallel(threads, [true, false], self.helper(), half);
            let outcome = halves.into_iter().collect::<Result<Vec<_>, _>>().map(|users| users.concat());
            return vec![vec![outcome]];
        }
        let check_run = |verifier: &mut Verifier<'_>, run: &[Op]| -> Vec<_> {
            let check = |&unit: &Op| {
                let users = structure(verifier, unit)?;
                if verifier.glance.has_doubt {
                    operands(unit)?;
                }
                Ok(users)
            };
            run.iter().map(check).collect()
        };
        map_runs_in_parallel(threads, units, self.helper(), check_run)
    }

    fn check_rest(&mut self, root: Op) -> Verdict {
        self.check(root)?;
        if !self.glance.has_doubt {
            return Ok(());
        }
        let Self { ir, skips_functions_in, ref is_checked, .. } = *self;
        values::check(ir, root, &|op| is_checked.get(op) || is_function_in(ir, op, skips_functions_in))
    }

    fn check(&mut self, op: Op) -> Verdict {
        let ir = self.ir;
        let def = op.def(self.ir);
        if self.has_units && self.is_checked.get(op) {
            self.symbol_users.extend(self.users_in_checked.remove(&op).unwrap_or_default());
            return Ok(());
        }
        if is_function_in(ir, op, self.skips_functions_in) {
            return Ok(());
        }
        blame(ir, op, self.on_entry(op))?;
        self.run_shared_check(op, def)?;
        self.note_symbol_user(op, def);
        let first_user = self.symbol_users.len();
        for &region in op.regions(ir) {
            for block in region.blocks(ir) {
                block.prefetch_following(ir);
                self.glance.enter(ir, op, region, block);
                self.check_block(op, block)?;
                self.glance.leave();
            }
        }
        blame(ir, op, self.on_exit(op))?;
        if def.has(Traits::SYMBOL_TABLE) {
            traits::check_unique_symbols(ir, op)?;
            self.check_symbol_users(first_user)?;
        }
        Ok(())
    }

    /// Checks the waiting users from number `first` on.
    fn check_symbol_users(&mut self, first: usize) -> Verdict {
        let ir = self.ir;
        for user in self.symbol_users.split_off(first) {
            let def = user.def(ir);
            let hook = def.hooks().verify_symbols.as_ref().filter(|_| needs_own_symbol_check(ir, user, def));
            // This is asked first, as an error searches the whole table for a near miss.
            let is_exempt = ir.may_have_carried_ops() && self.symbols.might_refer_to_carried(ir, user)
                || self.symbols.refers_to_other_version(ir, user);
            if !is_exempt {
                blame(ir, user, hook.map_or(Ok(()), |check| check(ir, user, &mut self.symbols)))?;
                blame(ir, user, attributes::check_with_symbols(ir, user, &mut self.symbols))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn run_shared_check(&mut self, op: Op, def: &OpDef) -> Verdict {
        let Some(check) = def.interface::<dyn SharedCheck>() else { return Ok(()) };
        blame(self.ir, op, check.verify(self.ir, op, &mut self.memo))
    }

    #[inline]
    fn note_symbol_user(&mut self, op: Op, def: &OpDef) {
        if needs_own_symbol_check(self.ir, op, def) || attributes::need_symbols(self.ir, op) {
            self.symbol_users.push(op);
        }
    }

    fn on_entry(&mut self, op: Op) -> Verdict {
        let ir = self.ir;
        let def = op.def(self.ir);
        for region in op.regions(ir) {
            if region.entry(ir).is_some_and(|entry| entry.uses(ir).next().is_some()) {
                return Err(Diagnostic::error("has a region whose first block is the target of a branch"));
            }
        }
        if !def.is_registered() {
            traits::check_unregistered(ir, op)?;
            return attributes::check(ir, op);
        }
        self.check_parts_and_traits(op, def)?;
        if !op.successors(ir).is_empty() {
            flow::check_branch(ir, op)?;
        }
        def.hooks().verify.iter().try_for_each(|check| check(ir, op))?;
        attributes::check(ir, op)
    }

    fn check_parts_and_traits(&mut self, op: Op, def: &OpDef) -> Verdict {
        let ir = self.ir;
        let has_outline = traits::needs_only_outline(def) && self.sound_outlines.begin_key_with_outline(ir, op);
        if has_outline && self.sound_outlines.find().is_some() {
            return Ok(());
        }
        parts::check(ir, op, def)?;
        traits::check(ir, op, def)?;
        if has_outline {
            self.sound_outlines.keep(|| ());
        }
        Ok(())
    }

    fn on_exit(&self, op: Op) -> Verdict {
        let ir = self.ir;
        let def = op.def(self.ir);
        if !op.regions(ir).is_empty() {
            traits::check_implicit_terminators(ir, op, def)?;
            flow::check_regions(ir, op)?;
        }
        def.hooks().verify_regions.iter().try_for_each(|check| check(ir, op))
    }

    #[inline(always)]
    fn check_in_block(&mut self, op: Op, record: OpRecord<'_>) -> Verdict {
        let ir = self.ir;
        op.prefetch_following(ir);
        self.glance.look_at(ir, record);
        if simple::is_valid(ir, op, record) {
            return Ok(());
        }
        if simple::is_valid_statement(ir, op, record) {
            blame(ir, op, attributes::check(ir, op))?;
            self.run_shared_check(op, record.def())?;
            self.note_symbol_user(op, record.def());
            return Ok(());
        }
        if record.next().is_some() && !op.successors(ir).is_empty() {
            return Err(op.error(ir, "has successors, so it must be the last op of its block"));
        }
        self.check(op)
    }

    /// Checks `first` and the ops after it.
    fn check_on_threads(&mut self, first: Op) -> Verdict {
        let ir = self.ir;
        let glance = &self.glance;
        let check_run = |verifier: &mut Verifier<'_>, run: Vec<Op>| {
            verifier.glance.clone_from(glance);
            let outcome = run.into_iter().try_for_each(|op| verifier.check_in_block(op, ir.record(op)));
            let users = std::mem::take(&mut verifier.symbol_users);
            outcome.map(|()| (users, verifier.glance.has_doubt))
        };
        for outcome in map_in_parallel(ir.context().threads(), first.runs_from(ir, RUN), self.helper(), check_run) {
            let (mut users, has_doubt) = outcome?;
            self.symbol_users.append(&mut users);
            self.glance.has_doubt |= has_doubt;
        }
        Ok(())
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
        let mut next = block.first_op(ir);
        let mut count = 0;
        while let Some(op) = next {
            count += 1;
            if is_time_to_share(ir, count) && !self.has_units {
                self.check_on_threads(op)?;
                break;
            }
            let record = ir.record(op);
            next = record.next();
            self.check_in_block(op, record)?;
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
