//! A view and a builder for each op. A builder may leave out the results that follow from the rest.

mod communication;
mod control;
mod elementwise;
mod movement;
mod numerics;

pub use communication::*;
pub use control::*;
pub use elementwise::*;
use ir_core::{Op, OpDefBuilder, OpName};
pub use movement::*;
pub use numerics::*;

pub(crate) const TABLES: &[&[OpName]] =
    &[elementwise::OPS, movement::OPS, numerics::OPS, control::OPS, communication::OPS];

/// Sets a syntax of `head`, the attributes and the op's function type.
pub(crate) fn functional(op: OpDefBuilder, head: &str) -> OpDefBuilder {
    op.format(&format!("{head} attr-dict `:` functional-type(operands, results)"))
}

/// Prints each result under the name that its row gives it.
pub(crate) fn named_results(op: OpDefBuilder) -> OpDefBuilder {
    op.name_results(|ir, op: Op, set| {
        for (&result, spec) in op.results(ir).iter().zip(op.def(ir).results()) {
            set(result, spec.name());
        }
    })
}
