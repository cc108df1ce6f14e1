//! Builders for `arith` ops.
//!
//! ```
//! use ir_core::{Ir, Location, Rewriter, Type};
//! use ir_dialects::arith::build::{self, BinaryOp};
//!
//! let mut ir = Ir::new(&ir_dialects::context());
//! let mut rw = Rewriter::at_end(&mut ir);
//!
//! let six = rw.value(build::int(Type::I32, 6, Location::UNKNOWN));
//! let square = rw.folded_value(build::binary(BinaryOp::MulI, six, six, Location::UNKNOWN));
//! assert_eq!(square.constant_int(&ir), Some(36));
//! ```

use ir_core::{Attr, Location, OpName, OpState, Type, Value};

use super::ops::{CmpF, CmpI, Constant, Select};
use super::{FloatPredicate, IntPredicate, ops};

/// `arith.constant`, of the attribute's type.
#[inline]
pub fn constant(value: Attr, location: Location) -> OpState {
    let mut state = Constant::at(location).with("value", value);
    state.result_types.extend(value.ty());
    state
}

/// An integer constant, cut to the width of `ty`.
///
/// # Panics
/// If `ty` is neither an integer type nor `index`.
pub fn int(ty: Type, value: i64, location: Location) -> OpState {
    constant(Attr::int(ty, value), location)
}

/// A constant of type `index`.
pub fn index(value: i64, location: Location) -> OpState {
    constant(Attr::index(value), location)
}

macro_rules! op_choice {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $op:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name { $(#[doc = concat!("`arith.", $op, "`")] $variant),* }

        impl $name {
            /// The name of the op.
            pub fn name(self) -> OpName {
                match self { $(Self::$variant => ops::$variant::NAME),* }
            }
        }
    };
}

op_choice! {
    /// The ops with two operands and a result of one type.
    BinaryOp {
        AddI "addi" SubI "subi" MulI "muli" DivUI "divui" DivSI "divsi" CeilDivUI "ceildivui" CeilDivSI "ceildivsi"
        FloorDivSI "floordivsi" RemUI "remui" RemSI "remsi" AndI "andi" OrI "ori" XOrI "xori" ShLI "shli"
        ShRUI "shrui" ShRSI "shrsi" MaxSI "maxsi" MaxUI "maxui" MinSI "minsi" MinUI "minui" AddF "addf" SubF "subf"
        MulF "mulf" DivF "divf" RemF "remf" MaximumF "maximumf" MinimumF "minimumf" MaxNumF "maxnumf"
        MinNumF "minnumf"
    }
}

op_choice! {
    /// The ops that convert a value to another type.
    CastOp {
        ExtUI "extui" ExtSI "extsi" TruncI "trunci" ExtF "extf" TruncF "truncf" UIToFP "uitofp" SIToFP "sitofp"
        FPToUI "fptoui" FPToSI "fptosi" IndexCast "index_cast" IndexCastUI "index_castui" Bitcast "bitcast"
    }
}

/// `lhs op rhs`, with no flags.
pub fn binary(op: BinaryOp, lhs: Value, rhs: Value, location: Location) -> OpState {
    OpState::new(op.name(), location).operands(&[lhs, rhs])
}

/// `arith.cmpi`
pub fn cmpi(predicate: IntPredicate, lhs: Value, rhs: Value, location: Location) -> OpState {
    CmpI::build(lhs, rhs).predicate(predicate).at(location)
}

/// `arith.cmpf`
pub fn cmpf(predicate: FloatPredicate, lhs: Value, rhs: Value, location: Location) -> OpState {
    CmpF::build(lhs, rhs).predicate(predicate).at(location)
}

/// `arith.select`
pub fn select(condition: Value, if_true: Value, if_false: Value, location: Location) -> OpState {
    Select::build(condition, if_true, if_false).at(location)
}

/// Converts `input` to the type `to`.
pub fn cast(op: CastOp, input: Value, to: Type, location: Location) -> OpState {
    OpState::new(op.name(), location).operand(input).result(to)
}
