//! Makes `cf` ops at a rewriter's insertion point.

use ir_core::{Attr, Block, Location, Op, Rewriter, Value};

use super::ops::{Assert, Br, CondBr};

/// A `cf.br` to `target`.
pub fn branch(rw: &mut Rewriter<'_>, location: Location, target: Block, arguments: &[Value]) -> Op {
    rw.insert(Br::at(location).operands(arguments).successor(target))
}

/// A `cf.cond_br`. Each block comes with the values for its arguments.
pub fn branch_if(
    rw: &mut Rewriter<'_>,
    location: Location,
    condition: Value,
    if_true: (Block, &[Value]),
    if_false: (Block, &[Value]),
) -> Op {
    let state = CondBr::at(location).operand(condition).operands(if_true.1).operands(if_false.1);
    rw.insert(state.successor(if_true.0).successor(if_false.0))
}

/// A `cf.assert`, which stops the program with `message` unless `condition` holds.
pub fn assert(rw: &mut Rewriter<'_>, location: Location, condition: Value, message: &str) -> Op {
    rw.insert(Assert::at(location).operand(condition).with("msg", Attr::string(message)))
}
