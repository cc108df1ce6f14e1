//! The ops.

use std::cmp::{max_by, min_by};

use ir_core::constraints::{AttrConstraint, AttrSyntax, BOOL_ATTR, I1, INDEX, INDEX_ATTR, TypeConstraint};
use ir_core::{ApInt, Ir, Op, OpDefBuilder, Traits, Type, Verdict, ensure, ops};

use super::fold::{self, Evaluate};
use super::{PREDICATE, patterns};

const INTEGER_OR_INDEX: TypeConstraint = TypeConstraint::new("an integer type or `index`", &Type::is_integer_or_index);
const PREDICATE_ATTR: AttrConstraint = AttrConstraint::new("an `#index<cmp_predicate>`", AttrSyntax::Enum(&PREDICATE));

ops! {
    pub(super) const OPS;

    /// A known `index`.
    pub(super) Constant = "index.constant" results(result: INDEX) properties(value: INDEX_ATTR)
        => |op| constant(op).name_results(|ir, op: Constant, set| {
            set(op.result(ir), &format!("idx{}", op.value(ir).as_i64().unwrap_or(0)));
        });

    /// `true` or `false`.
    pub(super) BoolConstant = "index.bool.constant" results(result: I1) properties(value: BOOL_ATTR)
        => |op| constant(op).name_results(|ir, op: BoolConstant, set| {
            set(op.result(ir), if op.value(ir).as_bool() == Some(true) { "true" } else { "false" });
        });

    /// The number of bits in an `index`.
    pub(super) SizeOf = "index.sizeof" results(result: INDEX) => |op| op.traits(Traits::PURE).format("attr-dict");

    /// Compares two values.
    pub(super) Cmp = "index.cmp" operands(lhs: INDEX, rhs: INDEX) results(result: I1) properties(pred: PREDICATE_ATTR)
        => |op| op
            .traits(Traits::PURE)
            .format("`` $pred `(` $lhs `,` $rhs `)` attr-dict")
            .fold(fold::compare)
            .pattern("difference-is-zero", patterns::difference_is_zero);

    /// Converts to or from an integer, widening with the sign.
    pub(super) CastS = "index.casts" operands(input: INTEGER_OR_INDEX) results(output: INTEGER_OR_INDEX)
        => |op| cast(op).fold(fold::cast::<true>);

    /// Converts to or from an integer, widening with zeros.
    pub(super) CastU = "index.castu" operands(input: INTEGER_OR_INDEX) results(output: INTEGER_OR_INDEX)
        => |op| cast(op).fold(fold::cast::<false>);
}

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $view:ident = $name:literal => $describe:expr;)*) => {
        ops! {
            pub(super) const BINARY_OPS;
            $($(#[$doc])* pub(super) $view = $name operands(lhs: INDEX, rhs: INDEX) results(result: INDEX) => $describe;)*
        }
    };
}

binary_ops! {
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
    op.traits(Traits::NO_EFFECTS)
        .format("$lhs `,` $rhs attr-dict")
        .fold(move |folder, op| fold::binary(folder, op, evaluate))
}

/// An op that, unlike a division, cannot trap.
fn total(op: OpDefBuilder, evaluate: Evaluate) -> OpDefBuilder {
    binary(op, evaluate).traits(Traits::SPECULATABLE)
}

fn associative(op: OpDefBuilder, evaluate: Evaluate) -> OpDefBuilder {
    total(op, evaluate)
        .traits(Traits::COMMUTATIVE)
        .pattern("gather-constants", move |rewriter, op| patterns::gather_constants(rewriter, op, evaluate))
}

fn cast(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::PURE | Traits::CAST)
        .format("$input attr-dict `:` type($input) `to` type($output)")
        .verify(verify_cast)
}

fn verify_cast(ir: &Ir, cast: Op) -> Verdict {
    let (from, to) = (cast.operand(ir, 0).ty(ir), cast.result_type(ir, 0));
    ensure!(from.is_index() != to.is_index(), "converts between `index` and an integer, not from `{from}` to `{to}`");
    Ok(())
}
