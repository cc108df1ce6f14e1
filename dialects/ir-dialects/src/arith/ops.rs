//! The ops of `arith`.

use ir_core::constraints::{
    ANY, BOOL_LIKE, FLOAT_LIKE, INTEGER_LIKE, INTEGER_OR_INDEX_LIKE, TYPED_ATTR, TypeConstraint, UNIT_ATTR,
};
use ir_core::{Arity, OpDefBuilder, Traits, Type, ops};

use super::attrs::{
    FAST_MATH_ATTR, FLOAT_PREDICATE_ATTR, INT_PREDICATE_ATTR, OPTIONAL_FAST_MATH, OVERFLOW_ATTR, ROUNDING_ATTR,
};
use super::speculation::{is_harmless_constant, is_harmless_when_masked};
use super::{fold, patterns, syntax, verify};
use crate::shared::ops::{ELEMENTWISE, alike_ops};
use crate::shared::syntax::name_after_groups;

const OVERFLOW: &str = "(`overflow` `` $overflowFlags^)?";
pub(crate) const FAST_MATH_CLAUSE: &str = "(`fastmath` `` $fastmath^)?";

const INDEX_CASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or `index`, or a vector, tensor or ranked memref of them", &|ty| {
        castable_element(ty).is_some_and(|element| element.is_signless_integer() || element.is_index())
    });
const BITCASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or a float, or a vector, tensor or ranked memref of them", &|ty| {
        castable_element(ty).is_some_and(|element| element.is_signless_integer() || element.is_float())
    });

fn castable_element(ty: Type) -> Option<Type> {
    (!ty.is_memref() || ty.rank().is_some()).then(|| ty.element_or_self())
}

/// `i1`, in the shape of `ty`.
pub(crate) fn bool_like(ty: Type) -> Type {
    ty.with_element(Type::I1)
}

ops! {
    pub(super) const OPS;

    /// A number, or a vector, tensor or memref of known elements.
    pub Constant = "arith.constant" results(result: ANY) properties(value: TYPED_ATTR)
        => |op| op
            .traits(Traits::CONSTANT | Traits::PURE)
            .same_type(&["value", "result"])
            .format("attr-dict $value")
            .name_results(syntax::name_constant)
            .verify(verify::constant);

    /// One of two values, as a whole or element by element.
    pub Select = "arith.select"
        operands(condition: BOOL_LIKE, true_value: ANY, false_value: ANY)
        results(result: ANY)
        => |op| op
            .traits(ELEMENTWISE)
            .same_type(&["true_value", "false_value", "result"])
            .syntax(syntax::parse_select, syntax::print_select)
            .verify(verify::select)
            .fold(fold::compare::select)
            .pattern("select-on-same-condition", patterns::compare::select_on_same_condition)
            .pattern("select-on-negation", patterns::compare::select_on_negation)
            .pattern("select-of-zero-and-one", patterns::compare::select_of_zero_and_one);

    /// Compares integers.
    pub CmpI = "arith.cmpi"
        operands(lhs: INTEGER_OR_INDEX_LIKE, rhs: INTEGER_OR_INDEX_LIKE)
        results(result: BOOL_LIKE)
        properties(predicate: INT_PREDICATE_ATTR)
        => |op| comparison(op, "")
            .fold(fold::compare::integers)
            .pattern("equality-of-extensions", patterns::compare::equality_of_extensions);

    /// Compares floats.
    pub CmpF = "arith.cmpf"
        operands(lhs: FLOAT_LIKE, rhs: FLOAT_LIKE)
        results(result: BOOL_LIKE)
        properties(predicate: FLOAT_PREDICATE_ATTR, fastmath: FAST_MATH_ATTR)
        => |op| comparison(op, FAST_MATH_CLAUSE)
            .fold(fold::compare::floats)
            .pattern("compare-before-conversion", patterns::float::compare_before_conversion);

    /// Flips the sign of a float.
    pub NegF = "arith.negf"
        operands(input: FLOAT_LIKE) results(result: FLOAT_LIKE) properties(fastmath: FAST_MATH_ATTR)
        => |op| op
            .traits(ELEMENTWISE | Traits::SAME_TYPE)
            .format(&format!("$input {FAST_MATH_CLAUSE} attr-dict `:` type($result)"))
            .fold(fold::float::negate);

    /// The unsigned sum, and its carry.
    pub AddUIExtended = "arith.addui_extended"
        operands(lhs: INTEGER_OR_INDEX_LIKE, rhs: INTEGER_OR_INDEX_LIKE)
        results(sum: INTEGER_OR_INDEX_LIKE, overflow: BOOL_LIKE)
        => |op| op
            .traits(ELEMENTWISE | Traits::COMMUTATIVE)
            .same_type(&["lhs", "rhs", "sum"])
            .format("$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)")
            .name_results(name_after_groups)
            .fold(fold::integer::add_extended)
            .pattern("unused-carry", |rw, op| patterns::integer::drop_upper_part(rw, op, AddI::NAME));

    /// Both halves of the signed product.
    pub MulSIExtended = "arith.mulsi_extended" => |op| extended_product(op)
        .fold(fold::integer::mul_extended::<true>)
        .pattern("unused-high-half", |rw, op| patterns::integer::drop_upper_part(rw, op, MulI::NAME))
        .pattern("signed-product-with-one", patterns::integer::signed_product_with_one);

    /// Both halves of the unsigned product.
    pub MulUIExtended = "arith.mului_extended" => |op| extended_product(op)
        .fold(fold::integer::mul_extended::<false>)
        .pattern("unused-high-half", |rw, op| patterns::integer::drop_upper_part(rw, op, MulI::NAME));

    /// Widens floats and multiplies them by a scale.
    pub ScalingExtF = "arith.scaling_extf"
        operands(input: FLOAT_LIKE, scale: FLOAT_LIKE)
        results(out: FLOAT_LIKE)
        properties(fastmath[?]: OPTIONAL_FAST_MATH)
        => |op| scaling(op, "").verify(verify::widens);

    /// Divides floats by a scale and narrows them.
    pub ScalingTruncF = "arith.scaling_truncf"
        operands(input: FLOAT_LIKE, scale: FLOAT_LIKE)
        results(out: FLOAT_LIKE)
        properties(roundingmode[?]: ROUNDING_ATTR, fastmath[?]: OPTIONAL_FAST_MATH)
        => |op| scaling(op, "($roundingmode^)?").verify(verify::narrows);
}

alike_ops! {
    INTEGER_OPS: (lhs: INTEGER_OR_INDEX_LIKE, rhs: INTEGER_OR_INDEX_LIKE) -> INTEGER_OR_INDEX_LIKE;

    /// The wrapping sum.
    AddI = "arith.addi" => |op| commutative(wrapping(op))
        .fold(fold::integer::add)
        .pattern("merge-constant-terms", patterns::integer::merge_constant_terms)
        .pattern("add-negated", patterns::integer::add_negated);
    /// The wrapping difference.
    SubI = "arith.subi" => |op| wrapping(op)
        .fold(fold::integer::sub)
        .pattern("merge-constant-terms", patterns::integer::merge_constant_terms)
        .pattern("cancel-minuend", patterns::integer::cancel_minuend);
    /// The wrapping product.
    MulI = "arith.muli" => |op| commutative(wrapping(op))
        .name_results(syntax::name_multiple_of_vscale)
        .fold(fold::integer::mul)
        .pattern("merge-constant-factors", patterns::integer::merge_constant_factors);
    /// The unsigned quotient, rounded down.
    DivUI = "arith.divui" => |op| exact(op).speculatable_if(is_harmless_constant::<false>)
        .fold(fold::integer::div::<false>);
    /// The signed quotient, rounded toward zero.
    DivSI = "arith.divsi" => |op| exact(op).speculatable_if(is_harmless_constant::<true>)
        .fold(fold::integer::div::<true>);
    /// The unsigned quotient, rounded up.
    CeilDivUI = "arith.ceildivui" => |op| binary(op, "").speculatable_if(is_harmless_constant::<false>)
        .fold(fold::integer::ceil_div_unsigned);
    /// The signed quotient, rounded up.
    CeilDivSI = "arith.ceildivsi" => |op| binary(op, "").speculatable_if(is_harmless_constant::<true>)
        .fold(fold::integer::ceil_div_signed);
    /// The signed quotient, rounded down.
    FloorDivSI = "arith.floordivsi" => |op| binary(op, "").speculatable_if(is_harmless_when_masked::<true>)
        .fold(fold::integer::floor_div);
    /// The unsigned remainder.
    RemUI = "arith.remui" => |op| binary(op, "").speculatable_if(is_harmless_when_masked::<false>)
        .fold(fold::integer::rem::<false>);
    /// The signed remainder, with the sign of the dividend.
    RemSI = "arith.remsi" => |op| binary(op, "").speculatable_if(is_harmless_when_masked::<true>)
        .fold(fold::integer::rem::<true>);
    /// The bits that both have.
    AndI = "arith.andi" => |op| bitwise(op)
        .traits(Traits::IDEMPOTENT)
        .fold(fold::integer::and);
    /// The bits that either has.
    OrI = "arith.ori" => |op| bitwise(op)
        .traits(Traits::IDEMPOTENT)
        .fold(fold::integer::or);
    /// The bits that just one has.
    XOrI = "arith.xori" => |op| bitwise(op)
        .pattern("negated-comparison", patterns::compare::negated_comparison)
        .fold(fold::integer::xor);
    /// Shifts left.
    ShLI = "arith.shli" => |op| wrapping(op)
        .fold(fold::integer::shift_left);
    /// Shifts right, filling with zeros.
    ShRUI = "arith.shrui" => |op| exact(op)
        .fold(fold::integer::shift_right::<false>);
    /// Shifts right, filling with the sign.
    ShRSI = "arith.shrsi" => |op| exact(op)
        .fold(fold::integer::shift_right::<true>);
    /// The greater signed value.
    MaxSI = "arith.maxsi" => |op| commutative(binary(op, ""))
        .fold(fold::integer::extreme::<true, true>);
    /// The greater unsigned value.
    MaxUI = "arith.maxui" => |op| commutative(binary(op, ""))
        .fold(fold::integer::extreme::<false, true>);
    /// The lesser signed value.
    MinSI = "arith.minsi" => |op| commutative(binary(op, ""))
        .fold(fold::integer::extreme::<true, false>);
    /// The lesser unsigned value.
    MinUI = "arith.minui" => |op| commutative(binary(op, ""))
        .fold(fold::integer::extreme::<false, false>);
}

alike_ops! {
    FLOAT_OPS: (lhs: FLOAT_LIKE, rhs: FLOAT_LIKE) -> FLOAT_LIKE;

    /// The sum.
    AddF = "arith.addf" => |op| commutative(float_binary(op))
        .fold(fold::float::add);
    /// The difference.
    SubF = "arith.subf" => |op| float_binary(op)
        .fold(fold::float::sub);
    /// The product.
    MulF = "arith.mulf" => |op| commutative(float_binary(op))
        .fold(fold::float::mul)
        .pattern("cancel-negations", patterns::float::cancel_negations);
    /// The quotient.
    DivF = "arith.divf" => |op| float_binary(op)
        .fold(fold::float::div)
        .pattern("cancel-negations", patterns::float::cancel_negations);
    /// The remainder, with the sign of the dividend.
    RemF = "arith.remf" => |op| float_binary(op)
        .fold(fold::float::rem);
    /// The greater value, or a NaN if either is one.
    MaximumF = "arith.maximumf" => |op| commutative(float_binary(op))
        .fold(fold::float::maximum);
    /// The lesser value, or a NaN if either is one.
    MinimumF = "arith.minimumf" => |op| commutative(float_binary(op))
        .fold(fold::float::minimum);
    /// The greater value that is not a NaN.
    MaxNumF = "arith.maxnumf" => |op| commutative(float_binary(op))
        .fold(fold::float::maxnum);
    /// The lesser value that is not a NaN.
    MinNumF = "arith.minnumf" => |op| commutative(float_binary(op))
        .fold(fold::float::minnum);
}

ops! {
    pub(super) const CASTS;

    /// Widens an integer with zeros.
    pub ExtUI = "arith.extui" operands(input: INTEGER_LIKE) results(out: INTEGER_LIKE)
        => |op| conversion(op, "")
            .verify(verify::widens)
            .fold(fold::cast::extend::<false>);

    /// Widens an integer with its sign.
    pub ExtSI = "arith.extsi" operands(input: INTEGER_LIKE) results(out: INTEGER_LIKE)
        => |op| conversion(op, "")
            .verify(verify::widens)
            .fold(fold::cast::extend::<true>)
            .pattern("sign-of-zero-extension", patterns::cast::sign_of_zero_extension);

    /// Keeps the low bits of an integer.
    pub TruncI = "arith.trunci"
        operands(input: INTEGER_LIKE) results(out: INTEGER_LIKE) properties(overflowFlags: OVERFLOW_ATTR)
        => |op| conversion(op, OVERFLOW)
            .verify(verify::narrows)
            .fold(fold::cast::truncate)
            .pattern("truncated-extension", patterns::cast::truncated_extension)
            .pattern("truncated-sign-shift", patterns::cast::truncated_sign_shift);

    /// Widens a float.
    pub ExtF = "arith.extf"
        operands(input: FLOAT_LIKE) results(out: FLOAT_LIKE) properties(fastmath[?]: OPTIONAL_FAST_MATH)
        => |op| conversion(op, FAST_MATH_CLAUSE)
            .verify(verify::widens)
            .fold(fold::cast::extend_float);

    /// Rounds a float to a narrower format.
    pub TruncF = "arith.truncf"
        operands(input: FLOAT_LIKE)
        results(out: FLOAT_LIKE)
        properties(roundingmode[?]: ROUNDING_ATTR, fastmath[?]: OPTIONAL_FAST_MATH)
        => |op| conversion(op, &format!("($roundingmode^)? {FAST_MATH_CLAUSE}"))
            .verify(verify::narrows)
            .fold(fold::cast::truncate_float)
            .pattern("truncated-conversion", patterns::float::truncated_conversion);

    /// The float nearest to an unsigned integer.
    pub UIToFP = "arith.uitofp" operands(input: INTEGER_LIKE) results(out: FLOAT_LIKE)
        => |op| conversion(op, "")
            .fold(fold::cast::to_float::<false>);

    /// The float nearest to a signed integer.
    pub SIToFP = "arith.sitofp" operands(input: INTEGER_LIKE) results(out: FLOAT_LIKE)
        => |op| conversion(op, "")
            .fold(fold::cast::to_float::<true>);

    /// The whole part of a float, as an unsigned integer.
    pub FPToUI = "arith.fptoui" operands(input: FLOAT_LIKE) results(out: INTEGER_LIKE)
        => |op| conversion(op, "")
            .fold(fold::cast::to_integer::<false>);

    /// The whole part of a float, as a signed integer.
    pub FPToSI = "arith.fptosi" operands(input: FLOAT_LIKE) results(out: INTEGER_LIKE)
        => |op| conversion(op, "")
            .fold(fold::cast::to_integer::<true>);

    /// Converts to or from `index`, widening with the sign.
    pub IndexCast = "arith.index_cast" operands(input: INDEX_CASTABLE) results(out: INDEX_CASTABLE)
        => |op| conversion(op, "")
            .verify(verify::index_cast)
            .fold(fold::cast::resize::<true>)
            .pattern("index-round-trip", patterns::cast::index_round_trip)
            .pattern("index-of-extension", patterns::cast::cast_of_extension::<ExtSI>);

    /// Converts to or from `index`, widening with zeros.
    pub IndexCastUI = "arith.index_castui" operands(input: INDEX_CASTABLE) results(out: INDEX_CASTABLE)
        => |op| conversion(op, "")
            .verify(verify::index_cast)
            .fold(fold::cast::resize::<false>)
            .pattern("index-round-trip", patterns::cast::index_round_trip)
            .pattern("index-of-extension", patterns::cast::cast_of_extension::<ExtUI>);

    /// The same bits as another type.
    pub Bitcast = "arith.bitcast" operands(input: BITCASTABLE) results(out: BITCASTABLE)
        => |op| conversion(op, "")
            .verify(verify::bitcast)
            .fold(fold::cast::bitcast)
            .pattern("bitcast-of-bitcast", patterns::cast::bitcast_of_bitcast);
}

fn binary(op: OpDefBuilder, flags: &str) -> OpDefBuilder {
    op.traits(ELEMENTWISE | Traits::SAME_TYPE).format(&format!("$lhs `,` $rhs {flags} attr-dict `:` type($result)"))
}

fn commutative(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::COMMUTATIVE)
}

fn wrapping(op: OpDefBuilder) -> OpDefBuilder {
    binary(op.property("overflowFlags", Arity::One, OVERFLOW_ATTR), OVERFLOW)
}

fn exact(op: OpDefBuilder) -> OpDefBuilder {
    binary(op.property("isExact", Arity::Optional, UNIT_ATTR), "(`exact` $isExact^)?")
}

fn bitwise(op: OpDefBuilder) -> OpDefBuilder {
    commutative(binary(op, "")).pattern("bitwise-of-extensions", patterns::cast::bitwise_of_extensions)
}

fn float_binary(op: OpDefBuilder) -> OpDefBuilder {
    with_fast_math(op, "$lhs `,` $rhs", "type($result)").traits(Traits::SAME_TYPE)
}

fn extended_product(op: OpDefBuilder) -> OpDefBuilder {
    let op = ["lhs", "rhs"].into_iter().fold(op, |op, name| op.operand(name, Arity::One, INTEGER_OR_INDEX_LIKE));
    let op = ["low", "high"].into_iter().fold(op, |op, name| op.result(name, Arity::One, INTEGER_OR_INDEX_LIKE));
    op.traits(ELEMENTWISE | Traits::COMMUTATIVE)
        .same_type(&["lhs", "rhs", "low", "high"])
        .format("$lhs `,` $rhs attr-dict `:` type($lhs)")
        .name_results(name_after_groups)
}

fn comparison(op: OpDefBuilder, flags: &str) -> OpDefBuilder {
    op.traits(ELEMENTWISE | Traits::SAME_OPERAND_TYPES)
        .derived_type("result", "lhs", |ty| Some(bool_like(ty)))
        .format(&format!("$predicate `,` $lhs `,` $rhs {flags} attr-dict `:` type($lhs)"))
}

fn conversion(op: OpDefBuilder, flags: &str) -> OpDefBuilder {
    op.traits(ELEMENTWISE | Traits::SAME_SHAPE | Traits::CAST)
        .format(&format!("$input {flags} attr-dict `:` type($input) `to` type($out)"))
        .verify(verify::same_container)
}

fn scaling(op: OpDefBuilder, rounding: &str) -> OpDefBuilder {
    let types = "type($input) `,` type($scale) `to` type($out)";
    op.traits(ELEMENTWISE | Traits::CAST)
        .format(&format!("$input `,` $scale {rounding} {FAST_MATH_CLAUSE} attr-dict `:` {types}"))
        .verify(verify::same_container)
}

/// Describes an elementwise op that has fast-math flags, with these parts of its format.
pub(crate) fn with_fast_math(op: OpDefBuilder, operands: &str, types: &str) -> OpDefBuilder {
    op.property("fastmath", Arity::One, FAST_MATH_ATTR)
        .traits(ELEMENTWISE)
        .format(&format!("{operands} {FAST_MATH_CLAUSE} attr-dict `:` {types}"))
}
