//! What happens to the buffers that a block owns when it ends.

use ir_core::{Attr, Location, Rewriter, Value, Values};
use ir_dialects::arith::IntPredicate;
use ir_dialects::arith::build::{BinaryOp, binary, cmpi, constant};
use ir_dialects::memref::ops::{Dealloc, ExtractMetadata, ExtractPointer};
use ir_dialects::scf;
use ir_dialects::shapes::Strided;

/// A truth that is known now, or at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flag {
    Known(bool),
    Computed(Value),
}

impl Flag {
    pub fn value(self, rw: &mut Rewriter<'_>, location: Location) -> Value {
        match self {
            Self::Known(truth) => rw.value(constant(Attr::bool(truth), location)),
            Self::Computed(value) => value,
        }
    }

    fn combine(self, rw: &mut Rewriter<'_>, op: BinaryOp, neutral: bool, other: Flag, location: Location) -> Flag {
        match (self, other) {
            (Self::Known(truth), rest) | (rest, Self::Known(truth)) => {
                if truth == neutral {
                    rest
                } else {
                    Self::Known(truth)
                }
            }
            (Self::Computed(lhs), Self::Computed(rhs)) => Self::Computed(rw.value(binary(op, lhs, rhs, location))),
        }
    }

    pub fn and(self, rw: &mut Rewriter<'_>, other: Flag, location: Location) -> Flag {
        self.combine(rw, BinaryOp::AndI, true, other, location)
    }

    pub fn or(self, rw: &mut Rewriter<'_>, other: Flag, location: Location) -> Flag {
        self.combine(rw, BinaryOp::OrI, false, other, location)
    }

    pub fn not(self, rw: &mut Rewriter<'_>, location: Location) -> Flag {
        match self {
            Self::Known(truth) => Self::Known(!truth),
            Self::Computed(value) => {
                let truth = Self::Known(true).value(rw, location);
                Self::Computed(rw.value(binary(BinaryOp::XOrI, value, truth, location)))
            }
        }
    }
}

/// A buffer, and whether it is that value's to free.
#[derive(Clone, Copy, Debug)]
pub(super) struct Owner {
    pub buffer: Value,
    pub flag: Flag,
}

impl Owner {
    pub fn free(self, rw: &mut Rewriter<'_>, location: Location) {
        let free = |rw: &mut Rewriter<'_>| {
            let ty = self.buffer.ty(rw);
            // A view is not freed itself, but the allocation behind it.
            let is_whole =
                self.buffer.producer::<ir_dialects::memref::ops::Alloc>(rw).is_some() || Strided::of(ty).is_none();
            let whole = if is_whole { self.buffer } else { rw.value(ExtractMetadata::build(self.buffer).at(location)) };
            rw.insert(Dealloc::build(whole).at(location));
        };
        match self.flag {
            Flag::Known(false) => {}
            Flag::Known(true) => free(rw),
            Flag::Computed(flag) => _ = scf::build::if_then(rw, flag, location, free),
        }
    }

    /// Gives the ownership up if `is_same`, and gives whether it did.
    pub fn bequeath(&mut self, rw: &mut Rewriter<'_>, is_same: Flag, location: Location) -> Flag {
        let handed = self.flag.and(rw, is_same, location);
        let is_other = is_same.not(rw, location);
        self.flag = self.flag.and(rw, is_other, location);
        handed
    }
}

/// Whether two buffers are views of one allocation.
pub(super) fn compare(rw: &mut Rewriter<'_>, one: Value, other: Value, location: Location) -> Flag {
    let addresses: Values =
        [one, other].into_iter().map(|buffer| rw.value(ExtractPointer::build(buffer).at(location))).collect();
    Flag::Computed(rw.value(cmpi(IntPredicate::Eq, addresses[0], addresses[1], location)))
}
