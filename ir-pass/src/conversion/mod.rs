//! Dialect conversion: rewriting until only the ops and types that a target allows are left.
//!
//! Each pattern takes effect at once. Where converted and unconverted code meet, an
//! `unrealized_conversion_cast` keeps the IR well typed; at the end, casts that undo each other go,
//! and the type converter materializes the others.

mod rewriter;
mod target;
mod types;

use ir_core::{
    Diagnostic, Folded, InsertPoint, Ir, Listener, Op, OpName, OpView, PatternSet, Rewriter, Traits, Value, Values,
};
pub use rewriter::ConversionRewriter;
use rustc_hash::FxHashMap;
pub use target::ConversionTarget;
use target::Legality;
pub use types::TypeConverter;

use crate::passes::reconcile_casts;
use crate::{PassContext, PassOutcome};

type Convert = dyn Fn(&mut ConversionRewriter<'_, '_>, Op, &[Value]) -> Option<()> + Send + Sync;

/// A target, with the patterns and the type converter that reach it.
pub struct Conversion {
    target: ConversionTarget,
    types: TypeConverter,
    patterns: FxHashMap<OpName, Vec<(&'static str, Box<Convert>)>>,
    plain_patterns: PatternSet,
    retyped_dialects: Vec<String>,
    last_op_first: bool,
}

impl Conversion {
    /// A conversion with no patterns yet, which keeps all types.
    pub fn new(target: ConversionTarget) -> Self {
        Self {
            target,
            types: TypeConverter::default(),
            patterns: FxHashMap::default(),
            plain_patterns: PatternSet::default(),
            retyped_dialects: Vec::new(),
            last_op_first: false,
        }
    }

    /// Sets how types change.
    pub fn with_types(self, types: TypeConverter) -> Self {
        Self { types, ..self }
    }

    /// Adds a pattern for the ops called `root`. It gets the op's operands with their converted
    /// types, and like any pattern must change nothing if it gives `None`.
    pub fn pattern<V: OpView>(
        mut self,
        root: OpName,
        name: &'static str,
        convert: impl Fn(&mut ConversionRewriter<'_, '_>, V, &[Value]) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        let erased: Box<Convert> =
            Box::new(move |rewriter, op, operands| convert(rewriter, op.cast(rewriter)?, operands));
        self.patterns.entry(root).or_default().push((name, erased));
        self
    }

    /// Keeps the ops of these dialects, [with their types converted](ConversionRewriter::convert_in_place).
    /// One is legal once none of its types would change, whatever the target says.
    pub fn retyping_dialects(mut self, names: &[&str]) -> Self {
        self.retyped_dialects.extend(names.iter().map(|&name| name.into()));
        self
    }

    fn retypes(&self, name: OpName) -> bool {
        self.retyped_dialects.iter().any(|dialect| dialect == name.dialect())
    }

    fn legality(&self, ir: &Ir, op: Op) -> Legality {
        match self.retypes(op.name(ir)).then(|| self.types.is_legal(ir, op)) {
            Some(true) => Legality::Legal,
            Some(false) => Legality::Illegal,
            None => self.target.legality(ir, op),
        }
    }

    /// Sets ordinary patterns, which change no types and are tried after the others.
    pub fn with_patterns(self, plain_patterns: PatternSet) -> Self {
        Self { plain_patterns, ..self }
    }

    /// Goes through each block from its end, instead of from its start. A fold then still sees the ops
    /// that compute its operands, and a pattern that splits a block moves each op only once.
    pub fn with_last_op_first(self) -> Self {
        Self { last_op_first: true, ..self }
    }

    /// Like [`apply_partial`](Self::apply_partial), but leaves out the functions that the pass
    /// [skips](PassContext::skips).
    pub fn apply_in_pass(&self, ir: &mut Ir, root: Op, context: &PassContext) -> Result<PassOutcome, Diagnostic> {
        Driver::new(self, false).run(ir, root, context)
    }

    /// Converts the ops inside `root`. An op that the target does not mention may stay.
    ///
    /// # Errors
    /// Names the first op that stays illegal, and why. The IR is then partly converted.
    pub fn apply_partial(&self, ir: &mut Ir, root: Op) -> Result<PassOutcome, Diagnostic> {
        self.apply_in_pass(ir, root, &PassContext::default())
    }

    /// Like [`apply_partial`](Self::apply_partial), but only legal ops may stay.
    pub fn apply_full(&self, ir: &mut Ir, root: Op) -> Result<PassOutcome, Diagnostic> {
        Driver::new(self, true).run(ir, root, &PassContext::default())
    }
}

/// The ops that one rewrite has made or changed.
#[derive(Default)]
struct Touched(Vec<Op>);

impl Listener for Touched {
    fn inserted(&mut self, _: &Ir, op: Op) {
        self.0.push(op);
    }
}

/// An op that waits to be legalized.
#[derive(Clone, Copy)]
struct Pending {
    op: Op,
    /// The pattern that made it, and how many rewrites in a row led to it.
    made_by: Option<&'static str>,
    generation: usize,
}

struct Driver<'a> {
    conversion: &'a Conversion,
    is_full: bool,
    casts: Vec<Op>,
    /// The ops that have been queued. One that a pattern merely moves keeps its turn.
    seen: ir_core::internal::SideTable<Op, bool>,
}

impl<'a> Driver<'a> {
    fn new(conversion: &'a Conversion, is_full: bool) -> Self {
        Self { conversion, is_full, casts: Vec::new(), seen: Default::default() }
    }

    /// The ops inside `root`, each before what it holds, as a stack.
    fn list_ops(&mut self, ir: &Ir, root: Op, context: &PassContext) -> Vec<Pending> {
        let (mut unvisited, mut listed) = (vec![root], Vec::new());
        while let Some(op) = unvisited.pop() {
            self.seen.set(op, true);
            listed.extend((op != root).then_some(Pending { op, made_by: None, generation: 0 }));
            if op == root || !context.skips(ir, op) {
                let first = unvisited.len();
                unvisited.extend(op.regions(ir).iter().flat_map(|region| region.ops(ir)));
                if !self.conversion.last_op_first {
                    unvisited[first..].reverse();
                }
            }
        }
        listed.reverse();
        listed
    }

    fn run(mut self, ir: &mut Ir, root: Op, context: &PassContext) -> Result<PassOutcome, Diagnostic> {
        const MOST_GENERATIONS: usize = 256;
        let mut pending = self.list_ops(ir, root, context);
        let mut changed = false;
        while let Some(next @ Pending { op, generation, .. }) = pending.pop() {
            let legality = if op.is_live(ir) { self.conversion.legality(ir, op) } else { Legality::Legal };
            if legality == Legality::Legal {
                continue;
            }
            if generation == MOST_GENERATIONS {
                return Err(self.failure(ir, next, "the patterns keep rewriting it"));
            }
            let (mut touched, first_cast) = (Touched::default(), self.casts.len());
            let Some(made_by) = self.rewrite(&mut Rewriter::new(ir).with_listener(&mut touched), next) else {
                if legality == Legality::Illegal || self.is_full {
                    return Err(self.failure(ir, next, &self.why_stuck(op.name(ir))));
                }
                continue;
            };
            changed = true;
            self.casts[first_cast..].iter().for_each(|&cast| _ = self.seen.set(cast, true));
            let new = touched.0.into_iter().rev().filter(|&new| !self.seen.set(new, true));
            pending.extend([op].into_iter().chain(new).map(|op| Pending {
                op,
                made_by: Some(made_by),
                generation: generation + 1,
            }));
        }
        self.settle_casts(ir)?;
        Ok(changed.into())
    }

    /// Folds `op` or applies a pattern, and gives the name of what worked.
    fn rewrite(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        Pending { op, generation, .. }: Pending,
    ) -> Option<&'static str> {
        // A fold that changes its op in place is repeated, but in a graph region it might never be done.
        const MOST_FOLDS: usize = 8;
        rewriter.set_insert_point(InsertPoint::Before(op));
        if generation < MOST_FOLDS && self.fold(rewriter, op).is_some() {
            return Some("fold");
        }
        let (name, conversion) = (op.name(rewriter), self.conversion);
        let patterns = conversion.patterns.get(&name).map_or(&[][..], Vec::as_slice);
        let is_retyped = conversion.retypes(name);
        if !patterns.is_empty() || is_retyped {
            let mut rewriter = ConversionRewriter { rewriter, types: &conversion.types, casts: &mut self.casts };
            let operands: Values =
                Values::from(op.operands(&rewriter)).into_iter().map(|operand| rewriter.converted(operand)).collect();
            for (name, convert) in patterns {
                rewriter.set_insert_point(InsertPoint::Before(op));
                if convert(&mut rewriter, op, &operands).is_some() {
                    return Some(name);
                }
            }
            if is_retyped && rewriter.convert_in_place(op, &operands).is_some() {
                return Some("retype");
            }
        }
        conversion.plain_patterns.for_op(name).find(|pattern| pattern.apply(rewriter, op)).map(|pattern| pattern.name())
    }

    fn fold(&self, rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
        if op.has(rewriter, Traits::CONSTANT) {
            return None;
        }
        if let Folded::Results(found) = rewriter.modify(op, |ir| ir.fold(op))? {
            let before = op.previous(rewriter);
            let values = rewriter.materialize_all(op, &found)?;
            let constants: Vec<Op> = std::iter::successors(op.previous(rewriter), |made| made.previous(rewriter))
                .take_while(|&made| Some(made) != before)
                .collect();
            let is_usable = |made: &Op| {
                self.conversion.legality(rewriter, *made) == Legality::Legal
                    || self.conversion.patterns.contains_key(&made.name(rewriter))
            };
            if !constants.iter().all(is_usable) {
                constants.into_iter().for_each(|made| rewriter.erase(made));
                return None;
            }
            rewriter.replace(op, &values);
        }
        Some(())
    }

    fn why_stuck(&self, name: OpName) -> String {
        let converting = self.conversion.patterns.get(&name).into_iter().flatten().map(|pattern| pattern.0);
        let tried: Vec<&str> =
            converting.chain(self.conversion.plain_patterns.for_op(name).map(|pattern| pattern.name())).collect();
        if tried.is_empty() {
            "no pattern converts it".into()
        } else {
            format!("none of its patterns applied (`{}`)", tried.join("`, `"))
        }
    }

    fn failure(&self, ir: &Ir, stuck: Pending, reason: &str) -> Diagnostic {
        let origin = stuck.made_by.map(|pattern| format!(", as `{pattern}` left it,")).unwrap_or_default();
        Diagnostic::error(format!("`{}`{origin} stays illegal: {reason}", stuck.op.name(ir))).at(stuck.op.location(ir))
    }

    fn settle_casts(&self, ir: &mut Ir) -> Result<(), Diagnostic> {
        reconcile_casts(ir, &self.casts);
        for &cast in &self.casts {
            if !cast.is_live(ir) {
                continue;
            }
            let (input, wanted, location) = (cast.operand(ir, 0), cast.result_type(ir, 0), cast.location(ir));
            let mut rewriter = Rewriter::new(ir);
            rewriter.set_insert_point(InsertPoint::Before(cast));
            match self.conversion.types.materialize(&mut rewriter, input, wanted, location) {
                Some(value) => rewriter.replace(cast, &[value]),
                None if self.conversion.target.allows(ir, cast, self.is_full) => {}
                None => {
                    let error = Diagnostic::error(format!(
                        "a value of type `{}` is still needed as `{wanted}`, and nothing materializes that",
                        input.ty(ir)
                    ));
                    let user = cast.result(ir, 0).users(ir).next().unwrap_or(cast);
                    return Err(error
                        .at(location)
                        .with_note(user.location(ir), format!("needed by this `{}`", user.name(ir))));
                }
            }
        }
        Ok(())
    }
}
