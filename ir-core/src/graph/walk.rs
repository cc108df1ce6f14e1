//! Visiting nested ops.

use super::{Ir, Op, Region};
use crate::Traits;

/// What a walk does after visiting an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walk {
    /// Go on into its regions.
    Enter,
    /// Go on, but not into its regions.
    Skip,
    /// End the walk.
    Stop,
}

impl Op {
    /// Visits this op and all in it, each before what it holds. Tells whether the walk ran to its end.
    pub fn walk(self, ir: &Ir, visit: &mut impl FnMut(Op) -> Walk) -> bool {
        match visit(self) {
            Walk::Enter => self.regions(ir).iter().all(|region| region.walk(ir, visit)),
            Walk::Skip => true,
            Walk::Stop => false,
        }
    }

    /// Visits this op and all in it, each after what it holds.
    pub fn walk_inner_first(self, ir: &Ir, visit: &mut impl FnMut(Op)) {
        for region in self.regions(ir) {
            region.ops(ir).for_each(|op| op.walk_inner_first(ir, visit));
        }
        visit(self);
    }

    /// Every op inside this one, each before what it holds.
    pub fn descendants(self, ir: &Ir) -> Vec<Op> {
        let mut found = Vec::new();
        self.walk(ir, &mut |op| {
            found.extend((op != self).then_some(op));
            Walk::Enter
        });
        found
    }

    /// The function-like ops in this module and in the modules inside it, in order. Nothing in one
    /// refers to a value in another, so they can be worked on independently.
    #[doc(hidden)]
    pub fn functions(self, ir: &Ir) -> Vec<Op> {
        let mut found = Vec::new();
        self.walk(ir, &mut |op| {
            let def = op.def(ir);
            found.extend((op != self && def.is_function_like()).then_some(op));
            if def.has(Traits::SYMBOL_TABLE) { Walk::Enter } else { Walk::Skip }
        });
        found
    }
}

impl Op {
    /// Isolated ops that can be read independently: its [`functions`](Self::functions), but where a module
    /// holds many isolated ops, those as they are, so that little is left outside them.
    #[doc(hidden)]
    pub fn work_units(self, ir: &Ir) -> Vec<Op> {
        const MANY: usize = 64;
        let inner =
            self.regions(ir).iter().filter(|_| self.has(ir, Traits::SYMBOL_TABLE)).flat_map(|region| region.ops(ir));
        let isolated: Vec<Op> = inner.filter(|op| op.has(ir, Traits::ISOLATED)).collect();
        if isolated.len() >= MANY {
            return isolated;
        }
        isolated
            .into_iter()
            .flat_map(|op| if op.def(ir).is_function_like() { vec![op] } else { op.work_units(ir) })
            .collect()
    }

    /// Whether it is function-like and only modules are around it, as for the ops of [`functions`](Self::functions).
    #[doc(hidden)]
    pub fn is_listed_function(self, ir: &Ir) -> bool {
        self.def(ir).is_function_like() && self.ancestors(ir).all(|ancestor| ancestor.has(ir, Traits::SYMBOL_TABLE))
    }
}

impl Region {
    /// Does [`Op::walk`] for each of its ops.
    pub fn walk(self, ir: &Ir, visit: &mut impl FnMut(Op) -> Walk) -> bool {
        self.blocks(ir).all(|block| block.ops(ir).all(|op| op.walk(ir, visit)))
    }
}
