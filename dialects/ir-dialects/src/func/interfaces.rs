//! How passes see `func` ops.

use std::ops::Range;

use ir_core::interfaces::{self, Callable, Callee};
use ir_core::{Block, Ir, Location, Op, OpState, OpView, Region, Type, Value};

use super::ops::{Call, Func};

pub(super) struct Function;

impl Callable for Function {
    fn body(&self, ir: &Ir, op: Op) -> Option<Region> {
        Some(op.region(ir, 0)).filter(|body| !body.is_empty(ir))
    }

    fn signature(&self, ir: &Ir, op: Op) -> Type {
        Func::wrap(op).function_type(ir).as_type().expect("a verified function has a function type")
    }

    fn may_inline(&self, ir: &Ir, op: Op) -> bool {
        Func::wrap(op).no_inline(ir).is_none()
    }

    fn jump(&self, ir: &Ir, target: Block, values: &[Value], location: Location) -> Option<OpState> {
        Some(OpState::new(ir.context().registered_op("cf.br")?, location).operands(values).successor(target))
    }
}

pub(super) struct DirectCall;

impl interfaces::Call for DirectCall {
    fn callee(&self, ir: &Ir, op: Op) -> Callee {
        Callee::Symbol(Call::wrap(op).callee(ir))
    }

    fn arguments(&self, ir: &Ir, op: Op) -> Range<usize> {
        0..op.operands(ir).len()
    }

    fn may_inline(&self, ir: &Ir, op: Op) -> bool {
        Call::wrap(op).no_inline(ir).is_none()
    }
}

pub(super) struct IndirectCall;

impl interfaces::Call for IndirectCall {
    fn callee(&self, ir: &Ir, op: Op) -> Callee {
        Callee::Value(op.operand(ir, 0))
    }

    fn arguments(&self, ir: &Ir, op: Op) -> Range<usize> {
        1..op.operands(ir).len()
    }
}
