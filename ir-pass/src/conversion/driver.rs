//! Taking each op through folds and patterns until it is legal.

use ir_core::internal::SideTable;
use ir_core::internal::methods::*;
use ir_core::{Diagnostic, Folded, InsertPoint, Ir, Listener, Op, OpName, Rewriter, Traits, Type, Values};

use super::target::Legality;
use super::{Conversion, ConversionRewriter};
use crate::passes::reconcile_casts;
use crate::{PassContext, PassOutcome};

/// The ops that one rewrite has made or moved.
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

pub(super) struct Driver<'a> {
    conversion: &'a Conversion,
    is_full: bool,
    casts: Vec<Op>,
    /// The ops that have been queued. One that a pattern merely moves keeps its turn.
    seen: SideTable<Op, bool>,
}

impl<'a> Driver<'a> {
    pub fn new(conversion: &'a Conversion, is_full: bool) -> Self {
        Self { conversion, is_full, casts: Vec::new(), seen: Default::default() }
    }

    /// The ops inside `root`, each before what it holds, as a stack.
    fn list_ops(&mut self, ir: &Ir, root: Op, context: &PassContext) -> Vec<Pending> {
        let mut unvisited = vec![root];
        let mut listed = Vec::new();
        while let Some(op) = unvisited.pop() {
            self.seen.set(op, true);
            listed.extend((op != root).then_some(Pending { op, made_by: None, generation: 0 }));
            if op == root || !context.skips(ir, op) {
                let first = unvisited.len();
                unvisited.extend(op.children(ir));
                if !self.conversion.last_op_first {
                    unvisited[first..].reverse();
                }
            }
        }
        listed.reverse();
        listed
    }

    pub fn run(mut self, ir: &mut Ir, root: Op, context: &PassContext) -> Result<PassOutcome, Diagnostic> {
        const MOST_GENERATIONS: usize = 256;
        let _owner = ir.own_new_data();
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
            let mut touched = Touched::default();
            let first_cast = self.casts.len();
            let Some(made_by) = self.rewrite(&mut Rewriter::new(ir).with_listener(&mut touched), next) else {
                if legality == Legality::Illegal || self.is_full {
                    return Err(self.failure(ir, next, &self.why_stuck(op.name(ir))));
                }
                continue;
            };
            changed = true;
            for &cast in &self.casts[first_cast..] {
                self.seen.set(cast, true);
            }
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
        let name = op.name(rewriter);
        let conversion = self.conversion;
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
                for made in constants {
                    rewriter.erase(made);
                }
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
            let inputs = Values::from_slice(cast.operands(ir));
            let wanted = cast.result_types(ir);
            let location = cast.location(ir);
            let mut rewriter = Rewriter::new(ir);
            rewriter.set_insert_point(InsertPoint::Before(cast));
            match self.conversion.types.materialize(&mut rewriter, &inputs, &wanted, location) {
                Some(values) => rewriter.replace(cast, &values),
                None if self.conversion.target.allows(ir, cast, self.is_full) => {}
                None => {
                    let error = Diagnostic::error(format!(
                        "a value of type `{}` is still needed as `{}`, and nothing materializes that",
                        spelled(&ir.types_of(&inputs)),
                        spelled(&wanted)
                    ));
                    let user = cast.results(ir).iter().flat_map(|result| result.users(ir)).next().unwrap_or(cast);
                    return Err(error
                        .at(location)
                        .with_note(user.location(ir), format!("needed by this `{}`", user.name(ir))));
                }
            }
        }
        Ok(())
    }
}

/// One type as it is, and any other number of them in parentheses.
fn spelled(types: &[Type]) -> String {
    let list = types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    if types.len() == 1 { list } else { format!("({list})") }
}
