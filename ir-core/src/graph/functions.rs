//! Finding the ops that threads can work on independently.

use super::{Ir, Op, Walk};
use crate::Traits;

#[doc(hidden)]
impl Op {
    /// The function-like ops in this module and in the modules inside it, in order. Nothing in one
    /// refers to a value in another, so they can be worked on independently.
    pub fn functions(self, ir: &Ir) -> Vec<Op> {
        let mut found = Vec::new();
        self.walk(ir, &mut |op| {
            let def = op.def(ir);
            found.extend((op != self && def.is_function_like()).then_some(op));
            if def.has(Traits::SYMBOL_TABLE) { Walk::Enter } else { Walk::Skip }
        });
        found
    }

    /// Isolated ops that can be read independently: its [`functions`](Self::functions), but where a module
    /// holds many isolated ops, those as they are, so that little is left outside them.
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
    pub fn is_listed_function(self, ir: &Ir) -> bool {
        self.def(ir).is_function_like() && self.ancestors(ir).all(|ancestor| ancestor.has(ir, Traits::SYMBOL_TABLE))
    }
}
