//! What a program outside the workspace can do, and what it is told when it errs.

mod backward;
mod bytecode;
mod copies;
mod dialects;
mod mistakes;
mod open;
mod parameters;
mod splitting;
mod stablehlo;
#[path = "../support/mod.rs"]
mod support;
mod verifier;

use std::panic::{AssertUnwindSafe, catch_unwind};

use ir_opt::Ir;
use ir_opt::ir::Op;

/// The first op called `name`.
fn find(ir: &Ir, name: &str) -> Op {
    ir.root().descendants(ir).into_iter().find(|op| op.name(ir).as_str() == name).unwrap()
}

/// Checks that `mistake` panics, with `wanted` in its message.
#[track_caller]
fn assert_panics<R>(wanted: &str, mistake: impl FnOnce() -> R) {
    let payload = catch_unwind(AssertUnwindSafe(mistake)).err().unwrap_or_else(|| panic!("no panic with {wanted:?}"));
    let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    assert!(message.unwrap().contains(wanted), "{message:?} lacks {wanted:?}");
}
