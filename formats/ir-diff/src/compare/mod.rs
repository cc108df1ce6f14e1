//! Finding what differs. Nothing here depends on how a program is printed.

mod classes;
mod distinct;
mod fingerprints;
mod matching;
mod pairs;
mod parts;
mod resources;
mod unknown_text;

use ir_core::{Ir, Op};

pub(crate) use self::classes::{Class, Classes};
pub(crate) use self::fingerprints::{all_ops, is_scope, symbol_of};
pub(crate) use self::pairs::Pairs;
pub(crate) use self::parts::{Difference, Label};
pub(crate) use self::resources::{ResourceName, changed_resources};
use crate::sides::{Both, Side};

/// Two ops that are paired but not the same.
pub(crate) struct ChangedOp {
    pub ops: Both<Op>,
    /// Empty if only operands, successors or blocks differ.
    pub differences: Vec<Difference>,
}

pub(crate) struct Comparison {
    pub pairs: Pairs,
    /// Has the class of every type and attribute that is compared.
    pub classes: Classes,
    pub changed_ops: Vec<ChangedOp>,
    has_changed_resource: bool,
    has_unpaired_op: bool,
}

impl Comparison {
    pub fn new(programs: Both<&Ir>, with_locations: bool) -> Self {
        let mut classes = Classes::default();
        let pairs = matching::pair(programs, &mut classes);
        let mut comparison = Self::check(programs, pairs, classes, with_locations);
        if comparison.classes.has_met_distinct() {
            let numbers = distinct::pair(programs, &comparison.pairs, with_locations);
            comparison = Self::check(programs, comparison.pairs, Classes::telling_apart(numbers), with_locations);
        }
        comparison
    }

    fn check(programs: Both<&Ir>, pairs: Pairs, mut classes: Classes, with_locations: bool) -> Self {
        let mut changed_ops = Vec::new();
        for &ops in pairs.ops() {
            let differences = parts::differences(programs, ops, with_locations, &mut classes);
            if !differences.is_empty() || !pairs.have_same_links(programs, ops) {
                changed_ops.push(ChangedOp { ops, differences });
            }
        }
        let mut has_unpaired_op = false;
        for side in Side::BOTH {
            let ir = programs[side];
            for op in all_ops(ir).filter(|&op| pairs.op(side, op).is_none()) {
                has_unpaired_op = true;
                for (_, item) in parts::of(ir, op, with_locations) {
                    classes.of(side, item);
                }
            }
        }
        let has_changed_resource = !changed_resources(programs).is_empty();
        Self { pairs, classes, changed_ops, has_changed_resource, has_unpaired_op }
    }

    /// Whether the pairs make the two programs one.
    pub fn is_same(&self) -> bool {
        !self.has_unpaired_op
            && self.changed_ops.is_empty()
            && !self.has_changed_resource
            && self.pairs.moved_symbols.is_empty()
    }
}
