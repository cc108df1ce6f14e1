//! Finding the ops that threads can work on independently.

use super::{Ir, Op, Walk};
use crate::Traits;

impl Op {
    /// The function-like ops in this module and in the modules inside it, in order. Nothing in one
    /// refers to a value in another, so they can be worked on independently.
    pub fn functions(self, ir: &Ir) -> Vec<Op> {
        let mut found = Vec::new();
        self.walk(ir, &mut |op| {
            op.prefetch_following(ir);
            let def = op.def(ir);
            found.extend((op != self && def.is_function_like()).then_some(op));
            if def.has(Traits::SYMBOL_TABLE) { Walk::Enter } else { Walk::Skip }
        });
        found
    }

    /// Ops that can be read independently: its [`functions`](Self::functions) and the carried ops that look like
    /// them, but where a module holds many isolated ops, those as they are, so that little is left outside them.
    pub(crate) fn work_units(self, ir: &Ir) -> Vec<Op> {
        const MANY: usize = 64;
        if !self.holds_work_units(ir) {
            return Vec::new();
        }
        let isolated: Vec<Op> =
            self.children(ir).inspect(|op| op.prefetch_following(ir)).filter(|op| op.may_be_work_unit(ir)).collect();
        if isolated.len() >= MANY {
            return isolated;
        }
        let is_whole = |op: Op| op.def(ir).is_function_like() || op.is_carried(ir) && !op.holds_work_units(ir);
        isolated.into_iter().flat_map(|op| if is_whole(op) { vec![op] } else { op.work_units(ir) }).collect()
    }

    /// It and the ops after it in its block, in runs of `length`.
    pub(crate) fn runs_from(self, ir: &Ir, length: usize) -> impl Iterator<Item = Vec<Op>> + Send {
        let mut ops = std::iter::successors(Some(self), |op| op.next(ir)).inspect(|op| op.prefetch_following(ir));
        std::iter::from_fn(move || Some(ops.by_ref().take(length).collect::<Vec<Op>>()).filter(|run| !run.is_empty()))
    }

    #[inline]
    pub(crate) fn may_be_work_unit(self, ir: &Ir) -> bool {
        self.has(ir, Traits::ISOLATED) || self.is_carried(ir) && !self.regions(ir).is_empty()
    }

    /// Whether it is a module, or a carried op that like a module has no values of its own.
    fn holds_work_units(self, ir: &Ir) -> bool {
        self.has(ir, Traits::SYMBOL_TABLE)
            || self.is_carried(ir)
                && self.blocks(ir).all(|block| block.is_entry(ir) && block.arguments(ir).is_empty())
                && self.children(ir).all(|op| op.results(ir).is_empty())
    }

    /// Whether it is function-like and only modules are around it, as for the ops of [`functions`](Self::functions).
    pub(crate) fn is_listed_function(self, ir: &Ir) -> bool {
        self.def(ir).is_function_like() && self.ancestors(ir).all(|ancestor| ancestor.has(ir, Traits::SYMBOL_TABLE))
    }
}
