//! Descriptions of the `cf` ops, ready for [`Rewriter::insert`](ir_core::Rewriter::insert).

use ir_core::{Attr, Block, Location, OpState, Value};

use super::ops::{Assert, Br, CondBr};

/// `cf.br`
pub fn branch(target: Block, arguments: &[Value], location: Location) -> OpState {
    Br::at(location).operands(arguments).successor(target)
}

/// `cf.cond_br`. Each block comes with the values for its arguments.
pub fn branch_if(
    condition: Value,
    if_true: (Block, &[Value]),
    if_false: (Block, &[Value]),
    location: Location,
) -> OpState {
    let state = CondBr::at(location).operand(condition).operands(if_true.1).operands(if_false.1);
    state.successor(if_true.0).successor(if_false.0)
}

/// `cf.assert`, which stops the program with `message` unless `condition` holds.
pub fn assert(condition: Value, message: &str, location: Location) -> OpState {
    Assert::at(location).operand(condition).with("msg", Attr::string(message))
}
