//! Functions and calls.

use std::ops::Range;

use crate::{Attr, Ir, Op, Region, Type, Value};

/// What a call goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A symbol reference.
    Symbol(Attr),
    /// A value of function type.
    Value(Value),
}

/// An op that calls something and gives its results.
pub trait Call: Sync {
    /// What it calls.
    fn callee(&self, ir: &Ir, op: Op) -> Callee;
    /// Which of its operands are the arguments.
    fn arguments(&self, ir: &Ir, op: Op) -> Range<usize>;
}

/// An op that can be called.
pub trait Callable: Sync {
    /// Its body, unless it is only declared.
    fn body(&self, ir: &Ir, op: Op) -> Option<Region>;
    /// Its function type.
    fn signature(&self, ir: &Ir, op: Op) -> Type;
}
