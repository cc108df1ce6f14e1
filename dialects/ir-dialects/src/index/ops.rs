//! The ops of `index`.

use std::cmp::{max_by, min_by};

use ir_core::constraints::{BOOL_ATTR, I1, INDEX, INDEX_ATTR, TypeConstraint};
use ir_core::{ApInt, OpDefBuilder, Traits, Type, ops};

use super::attrs::PREDICATE_ATTR;
use super::fold::Evaluate;
use super::{fold, patterns};
use crate::shared::ops::alike_ops;

const INTEGER_OR_INDEX: TypeConstraint = TypeConstraint::new("an integer type or `index`", &Type::is_integer_or_index);

ops! {
    pub(super) const OPS;

    /// A known `index`.
    pub Constant = "index.constant" results(result: INDEX) properties(value: INDEX_ATTR)
        => |op| constant(op).name_results(|ir, op: Constant, set_name| {
            set_name(op.result(ir), &format!("idx{}", op.value(ir).as_i64().unwrap_or(0)));
        });

    /// `true` or `false`.
    pub BoolConstant = "index.bool.constant" results(result: I1) properties(value: BOOL_ATTR)
        => |op| constant(op).name_results(|ir, op: BoolConstant, set_name| {
            set_name(op.result(ir), if op.value(ir).as_bool() == Some(true) { "true" } else { "false" });
        });

    /// The number of bits in an `index`.
    pub SizeOf = "index.sizeof" results(result: INDEX) => |op| op.traits(Traits::PURE).format("attr-dict");

    /// Compares two values.
    pub Cmp = "index.cmp" operands(lhs: INDEX, rhs: INDEX) results(result: I1) properties(pred: PREDICATE_ATTR)
        => |op| op
            .traits(Traits::PURE)
            .format("`` $pred `(` $lhs `,` $rhs `)` attr-dict")
            .fold(fold::compare)
            .pattern("difference-is-zero", patterns::difference_is_zero);

    /// Converts to or from an integer, widening with the sign.
    pub CastS = "index.casts" operands(input: INTEGER_OR_INDEX) results(output: INTEGER_OR_INDEX)
        => |op| cast(op).fold(fold::cast::<true>);

    /// Converts to or from an integer, widening with zeros.
    pub CastU = "index.castu" operands(input: INTEGER_OR_INDEX) results(output: INTEGER_OR_INDEX)
        => |op| cast(op).fold(fold::cast::<false>);
}

alike_ops! {
    BINARY_OPS: (lhs: INDEX, rhs: INDEX) -> INDEX;

    /// The wrapping sum.
    Add = "index.add" => |op| associative(op, |a, b| Some(a + b));
    /// The wrapping difference.
    Sub = "index.sub" => |op| total(op, |a, b| Some(a - b));
    /// The wrapping product.
    Mul = "index.mul" => |op| associative(op, |a, b| Some(a * b));
    /// The signed quotient, rounded toward zero.
    DivS = "index.divs" => |op| binary(op, ApInt::sdiv);
    /// The unsigned quotient, rounded down.
    DivU = "index.divu" => |op| binary(op, ApInt::udiv);
    /// The signed quotient, rounded up.
    CeilDivS = "index.ceildivs" => |op| binary(op, ApInt::ceil_sdiv);
    /// The unsigned quotient, rounded up.
    CeilDivU = "index.ceildivu" => |op| binary(op, ApInt::ceil_udiv);
    /// The signed quotient, rounded down.
    FloorDivS = "index.floordivs" => |op| binary(op, ApInt::floor_sdiv);
    /// The signed remainder.
    RemS = "index.rems" => |op| binary(op, ApInt::srem);
    /// The unsigned remainder.
    RemU = "index.remu" => |op| binary(op, ApInt::urem);
    /// The greater signed value.
    MaxS = "index.maxs" => |op| associative(op, |a, b| Some(max_by(a, b, |a, b| a.scmp(b)).clone()));
    /// The greater unsigned value.
    MaxU = "index.maxu" => |op| associative(op, |a, b| Some(max_by(a, b, |a, b| a.ucmp(b)).clone()));
    /// The lesser signed value.
    MinS = "index.mins" => |op| associative(op, |a, b| Some(min_by(a, b, |a, b| a.scmp(b)).clone()));
    /// The lesser unsigned value.
    MinU = "index.minu" => |op| associative(op, |a, b| Some(min_by(a, b, |a, b| a.ucmp(b)).clone()));
    /// Shifts left.
    Shl = "index.shl" => |op| total(op, |value, amount| Some(value.shl(fold::shift_amount(amount)?)));
    /// Shifts right, filling with the sign.
    ShrS = "index.shrs" => |op| total(op, |value, amount| Some(value.ashr(fold::shift_amount(amount)?)));
    /// Shifts right, filling with zeros.
    ShrU = "index.shru" => |op| total(op, |value, amount| Some(value.lshr(fold::shift_amount(amount)?)));
    /// The bits that both have.
    And = "index.and" => |op| associative(op, |a, b| Some(a & b));
    /// The bits that either has.
    Or = "index.or" => |op| associative(op, |a, b| Some(a | b));
    /// The bits that just one has.
    XOr = "index.xor" => |op| associative(op, |a, b| Some(a ^ b));
}

fn constant(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::CONSTANT | Traits::PURE).format("attr-dict $value")
}

fn binary(op: OpDefBuilder, evaluate: Evaluate) -> OpDefBuilder {
    op.traits(Traits::NO_EFFECTS).format("$lhs `,` $rhs attr-dict").fold(move |ir, op| fold::binary(ir, op, evaluate))
}

/// An op that, unlike a division, cannot trap.
fn total(op: OpDefBuilder, evaluate: Evaluate) -> OpDefBuilder {
    binary(op, evaluate).traits(Traits::SPECULATABLE)
}

fn associative(op: OpDefBuilder, evaluate: Evaluate) -> OpDefBuilder {
    total(op, evaluate)
        .traits(Traits::COMMUTATIVE)
        .pattern("gather-constants", move |rw, op| patterns::gather_constants(rw, op, evaluate))
}

fn cast(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::PURE | Traits::CAST)
        .format("$input attr-dict `:` type($input) `to` type($output)")
        .verify(crate::arith::verify::index_cast)
}
