//! Checking that each operand is visible where it is used: dominance and isolation.

use crate::{Dominance, Ir, Op, Region, Traits, Value, Verdict};

/// Checks the operands of the ops inside `root`. With `skip_functions`, those that
/// [`Op::functions`] lists are left out.
pub(super) fn check(ir: &Ir, root: Op, skip_functions: bool) -> Verdict {
    let mut checker = Checker { ir, dominance: Dominance::default(), holders: Vec::new() };
    let outer = std::iter::successors(Some(root), |op| op.parent(ir));
    checker.holders.extend(outer.filter_map(|op| Some((op.parent_region(ir)?, op))));
    checker.holders.reverse();
    checker.check_inside(root, skip_functions)
}

struct Checker<'a> {
    ir: &'a Ir,
    dominance: Dominance,
    /// The regions around the op at hand, outermost first, each with its op that holds it.
    holders: Vec<(Region, Op)>,
}

impl Checker<'_> {
    fn check_inside(&mut self, parent: Op, skip_functions: bool) -> Verdict {
        let ir = self.ir;
        let skip_functions = skip_functions && parent.has(ir, Traits::SYMBOL_TABLE);
        for &region in parent.regions(ir) {
            for block in region.blocks(ir) {
                // As in MLIR, the order of code that cannot run is not held against it.
                let is_reachable = block.is_entry(ir) || self.dominance.tree(ir, region).is_reachable(block);
                for op in block.ops(ir) {
                    self.holders.push((region, op));
                    for (index, &operand) in op.operands(ir).iter().enumerate() {
                        if !ir.is_defined_earlier_in_block(operand, op) {
                            self.check_operand(op, index, operand, is_reachable)?;
                        }
                    }
                    let is_skipped = op.regions(ir).is_empty() || skip_functions && op.def(ir).is_function_like();
                    if !is_skipped {
                        self.check_inside(op, skip_functions)?;
                    }
                    self.holders.pop();
                }
            }
        }
        Ok(())
    }

    fn check_operand(&mut self, user: Op, index: usize, operand: Value, is_reachable: bool) -> Verdict {
        let ir = self.ir;
        let home = operand.region(ir);
        let fault = |problem: &str| {
            Err(user
                .error(ir, format!("uses as operand #{index} a value {problem}"))
                .with_note(operand.location(ir), "defined here"))
        };
        for &(region, holder) in self.holders.iter().rev() {
            if holder != user && holder.has(ir, Traits::ISOLATED) {
                return fault(&format!("from outside the `{}` around it, which is isolated", holder.name(ir)));
            }
            if Some(region) == home {
                let dominates = !is_reachable || self.dominance.dominates_in_region(ir, operand, holder);
                return if dominates { Ok(()) } else { fault("that is not defined on every path to it") };
            }
        }
        fault("from a region that it is not in")
    }
}
