//! The canonicalization patterns of `scf`, apart from those that any op with region flow can have.

pub(super) mod conditionals;
pub(super) mod counting;
pub(super) mod forall;
pub(super) mod parallel;
mod tensors;
pub(super) mod while_loops;

use ir_core::{InsertPoint, Op, Region, Rewriter, Value};
pub(super) use tensors::add_to_other_dialects;

use super::ops::Yield;
use crate::shared::loops::exit_of;

/// Makes the terminator of `region` pass these operands.
fn set_yielded(rw: &mut Rewriter<'_>, region: Region, values: &[Value]) {
    let exit = exit_of(rw, region);
    rw.modify(exit, |ir| ir.set_operands(exit, values));
}

/// Gives the empty region number `index` of `op` a block that yields `values`.
fn add_yielding_block(rw: &mut Rewriter<'_>, op: Op, index: usize, values: &[Value]) {
    let location = op.location(rw);
    let block = rw.create_block(op.region(rw, index), None, &[], location);
    rw.at(InsertPoint::End(block), |rw| rw.insert(Yield::at(location).operands(values)));
}
