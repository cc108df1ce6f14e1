//! Functions and calls.

use std::ops::Range;

use crate::{Attr, Block, Ir, Location, Op, OpState, Region, Type, Value};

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

    /// Whether this call may be replaced by its callee's body.
    fn may_inline(&self, _ir: &Ir, _op: Op) -> bool {
        true
    }
}

/// An op that can be called.
pub trait Callable: Sync {
    /// Its body, unless it is only declared, or a call may do something else than run that with the same arguments.
    fn body(&self, ir: &Ir, op: Op) -> Option<Region>;
    /// Its function type.
    fn signature(&self, ir: &Ir, op: Op) -> Type;

    /// Whether it says by other means than its visibility who defines it. A declaration may then be public.
    fn has_own_linkage(&self) -> bool {
        false
    }

    /// Whether its body may be copied to its callers.
    fn may_inline(&self, _ir: &Ir, _op: Op) -> bool {
        true
    }

    /// The branch that takes the place of a return when a body of several blocks is inlined. Without
    /// one, such a body is not inlined.
    fn jump(&self, _ir: &Ir, _target: Block, _values: &[Value], _location: Location) -> Option<OpState> {
        None
    }
}
