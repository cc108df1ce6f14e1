//! Ops that compute on vectors, and ops on masks.

use ir_core::constraints::{
    AFFINE_MAP_LIST, ANY, BOOL_ATTR, I64_ARRAY, I64_ATTR, INDEX, STRING_ATTR, TypeConstraint, VECTOR,
};
use ir_core::interfaces::EffectKind;
use ir_core::{Traits, ops};

use super::{ANY_MASK, FLOATS, LANES, MASK, pure};
use crate::arith::FAST_MATH_CLAUSE;
use crate::arith::attrs::FAST_MATH_ATTR;
use crate::vector::attrs::{ITERATOR_LIST, KIND_ATTR, KIND_OR_ADD, PUNCTUATION_ATTR};
use crate::vector::{fold, patterns, syntax, verify};

const PRINTABLE: TypeConstraint =
    TypeConstraint::new("a vector or a number", &|ty| ty.is_vector() || ty.is_integer_or_index() || ty.is_float());

ops! {
    pub(in crate::vector) const COMPUTATIONS;

    /// Multiplies two vectors over shared dimensions, and combines the products into `acc`.
    pub(crate) Contract = "vector.contract"
        operands(lhs: LANES, rhs: LANES, acc: ANY)
        results(result: ANY)
        properties(indexing_maps: AFFINE_MAP_LIST, iterator_types: ITERATOR_LIST, kind: KIND_OR_ADD)
        => |op| op
            .traits(Traits::PURE)
            .same_type(&["acc", "result"])
            .syntax(syntax::parse_contract, syntax::print_contract)
            .verify(verify::contract);

    /// Each lane of `lhs` times each lane of `rhs`, or times a scalar.
    pub(crate) OuterProduct = "vector.outerproduct"
        operands(lhs: LANES, rhs: ANY, acc[?]: LANES) results(result: LANES) properties(kind: KIND_OR_ADD)
        => |op| op
            .traits(Traits::PURE | Traits::SAME_ELEMENT_TYPE)
            .syntax(syntax::parse_outer_product, syntax::print_outer_product)
            .verify(verify::outer_product);

    /// `lhs * rhs + acc`, rounded once.
    pub(crate) Fma = "vector.fma" operands(lhs: FLOATS, rhs: FLOATS, acc: FLOATS) results(result: FLOATS)
        => |op| pure(op, "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)")
            .traits(Traits::ELEMENTWISE)
            .same_type(&["lhs", "rhs", "acc", "result"]);

    /// Combines all lanes into a scalar.
    pub(crate) Reduction = "vector.reduction"
        operands(source: VECTOR, acc[?]: ANY) results(dest: ANY) properties(kind: KIND_ATTR, fastmath: FAST_MATH_ATTR)
        => |op| op
            .traits(Traits::PURE)
            .format(&format!("$kind `,` $source (`,` $acc^)? {FAST_MATH_CLAUSE} attr-dict `:` type($source) `into` type($dest)"))
            .same_type(&["dest", "acc"])
            .verify(verify::reduction)
            .pattern("reduce-one-lane", patterns::reduce_one_lane);

    /// Combines the lanes along some dimensions into `acc`.
    pub(crate) MultiReduction = "vector.multi_reduction"
        operands(source: LANES, acc: ANY) results(dest: ANY) properties(kind: KIND_ATTR, reduction_dims: I64_ARRAY)
        => |op| pure(op, "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)")
            .same_type(&["dest", "acc"])
            .verify(verify::multi_reduction)
            .pattern("reduce-unit-dims", patterns::reduce_unit_dims);

    /// The running combination along one dimension, and its last value.
    pub(crate) Scan = "vector.scan"
        operands(source: LANES, initial_value: VECTOR)
        results(dest: LANES, accumulated_value: VECTOR)
        properties(kind: KIND_ATTR, reduction_dim: I64_ATTR, inclusive: BOOL_ATTR)
        => |op| pure(op, "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)")
            .same_type(&["source", "dest"])
            .same_type(&["initial_value", "accumulated_value"])
            .name_results(crate::arith::name_after_groups)
            .verify(verify::scan);

    /// Writes a value, a string or a punctuation mark to the standard output.
    pub(crate) Print = "vector.print"
        operands(source[?]: PRINTABLE) properties(punctuation: PUNCTUATION_ATTR, stringLiteral[?]: STRING_ATTR)
        => |op| op
            .global_effect(EffectKind::Write)
            .format("($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict")
            .verify(verify::print);
}

ops! {
    pub(in crate::vector) const MASKS;

    /// True in a box at the origin, of known size.
    pub(crate) ConstantMask = "vector.constant_mask" results(result: ANY_MASK) properties(mask_dim_sizes: I64_ARRAY)
        => |op| pure(op, "$mask_dim_sizes attr-dict `:` type($result)").verify(verify::constant_mask).fold(fold::constant_mask);

    /// True in a box at the origin.
    pub(crate) CreateMask = "vector.create_mask" operands(bounds[*]: INDEX) results(result: ANY_MASK)
        => |op| pure(op, "$bounds attr-dict `:` type($result)")
            .verify(verify::create_mask)
            .pattern("known-mask-bounds", patterns::known_mask_bounds);

    /// Runs one op on the lanes that a mask picks.
    pub(crate) Mask = "vector.mask" operands(mask: MASK, passthru[?]: ANY) results(outputs[*]: ANY) regions(body)
        => |op| op
            .traits(Traits::RECURSIVE_EFFECTS | Traits::NO_REGION_ARGUMENTS)
            .one_block_in(&["body"])
            .implicit_terminator(Yield::NAME)
            .syntax(syntax::parse_mask, syntax::print_mask)
            .verify(verify::mask_body)
            .verify(verify::masked_op)
            .pattern("needless-mask", patterns::needless_mask);

    /// Ends the region of a `vector.mask`.
    pub(crate) Yield = "vector.yield" operands(values[*]: ANY)
        => |op| pure(op, "attr-dict ($values^ `:` type($values))?").traits(Traits::RETURN_LIKE);
}
