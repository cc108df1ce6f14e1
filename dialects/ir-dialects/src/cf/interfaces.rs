//! How passes see `cf` ops.

use std::ops::Range;

use ir_core::interfaces::Branch;
use ir_core::{Attr, Block, Ir, Op, OpView, Type, Value, Values};
use smallvec::SmallVec;

use super::ops::Switch;
use crate::shared::lists::ints;

pub(super) struct Jump;

impl Branch for Jump {
    fn successor_operands(&self, ir: &Ir, op: Op, _: usize) -> Range<usize> {
        0..op.operands(ir).len()
    }

    fn set_successor_operands(&self, ir: &mut Ir, op: Op, _: usize, values: &[Value]) {
        ir.set_operands(op, values);
    }

    fn taken_successor(&self, ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Block> {
        op.successors(ir).first().copied()
    }
}

pub(super) struct TwoWays;

impl Branch for TwoWays {
    fn successor_operands(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        op.operand_range(ir, successor + 1)
    }

    fn set_successor_operands(&self, ir: &mut Ir, op: Op, successor: usize, values: &[Value]) {
        ir.set_operand_group(op, successor + 1, values);
    }

    fn taken_successor(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Block> {
        Some(op.successors(ir)[usize::from(!(*constants.first()?)?.as_bool()?)])
    }
}

pub(super) struct ManyWays;

impl Branch for ManyWays {
    fn successor_operands(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        match successor.checked_sub(1) {
            None => op.operand_range(ir, 1),
            Some(case) => {
                let sizes = ints(Switch::wrap(op).case_operand_segments(ir));
                let start = op.operand_range(ir, 2).start + sizes.iter().take(case).sum::<i64>() as usize;
                start..start + sizes.get(case).map_or(0, |&size| size as usize)
            }
        }
    }

    fn set_successor_operands(&self, ir: &mut Ir, op: Op, successor: usize, values: &[Value]) {
        let Some(case) = successor.checked_sub(1) else {
            return ir.set_operands_named(op, "default_arguments", values);
        };
        let group = op.operand_range(ir, 2);
        let old = self.successor_operands(ir, op, successor);
        let all = op.operands(ir);
        let new: Values = all[group.start..old.start].iter().chain(values).chain(&all[old.end..]).copied().collect();
        let mut sizes = ints(Switch::wrap(op).case_operand_segments(ir)).to_vec();
        sizes[case] = values.len() as i64;
        ir.set_operands_named(op, "case_arguments", &new);
        ir.set_attribute(op, "case_operand_segments", Attr::int_array(Type::I32, &sizes));
    }

    fn operand_ranges(&self, ir: &Ir, op: Op) -> SmallVec<[Range<usize>; 2]> {
        std::iter::once(op.operand_range(ir, 1)).chain(Switch::wrap(op).case_ranges(ir)).collect()
    }

    fn set_all_successor_operands(&self, ir: &mut Ir, op: Op, lists: &[Values]) {
        let Some((default, cases)) = lists.split_first() else { return };
        let sizes: Vec<i64> = cases.iter().map(|values| values.len() as i64).collect();
        ir.set_operands_named(op, "default_arguments", default);
        ir.set_operands_named(op, "case_arguments", &cases.concat());
        ir.set_attribute(op, "case_operand_segments", Attr::int_array(Type::I32, &sizes));
    }

    fn taken_successor(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Block> {
        match *op.successors(ir) {
            [only] => Some(only),
            ref all => Some(all[Switch::wrap(op).successor_for(ir, (*constants.first()?)?.as_int()?)]),
        }
    }
}
