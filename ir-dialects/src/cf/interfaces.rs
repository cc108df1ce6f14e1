//! How passes see `cf` ops.

use std::ops::Range;

use ir_core::interfaces::Branch;
use ir_core::{Attr, Block, Ir, Op, OpView, Type, Value, Values};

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
            // Summing the sizes once per case would be quadratic, and most switches pass nothing.
            Some(_) if op.operand_range(ir, 2).is_empty() => op.operand_range(ir, 2),
            Some(case) => {
                let sizes = ints(Switch::wrap(op).case_operand_segments(ir));
                let start = op.operand_range(ir, 2).start + sizes.iter().take(case).sum::<i64>() as usize;
                start..start + sizes.get(case).map_or(0, |&size| size as usize)
            }
        }
    }

    fn set_successor_operands(&self, ir: &mut Ir, op: Op, successor: usize, values: &[Value]) {
        let Some(case) = successor.checked_sub(1) else { return ir.set_operand_group(op, 1, values) };
        let (group, old, all) = (op.operand_range(ir, 2), self.successor_operands(ir, op, successor), op.operands(ir));
        let new: Values = all[group.start..old.start].iter().chain(values).chain(&all[old.end..]).copied().collect();
        let mut sizes = ints(Switch::wrap(op).case_operand_segments(ir)).to_vec();
        sizes[case] = values.len() as i64;
        ir.set_operand_group(op, 2, &new);
        ir.set_attribute(op, "case_operand_segments", Attr::int_array(Type::I32, &sizes));
    }

    fn taken_successor(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Block> {
        match *op.successors(ir) {
            [only] => Some(only),
            ref all => Some(all[Switch::wrap(op).successor_for(ir, (*constants.first()?)?.as_int()?)]),
        }
    }
}
