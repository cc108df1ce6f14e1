//! Constants, and the ops that take values apart and put them together.

use ir_core::constraints::{ANY_ATTR, I32_ARRAY, I64_ARRAY, SIGNLESS_INTEGER};
use ir_core::{Diagnostic, Ir, OpDefBuilder, OpState, Traits, Type, Types, ops};

use crate::attrs::enums::FAST_MATH_ATTR;
use crate::attrs::parameters::integers;
use crate::syntax::directives::{MEMBER_TYPE, SHUFFLED_TYPE};
use crate::types::constraints::{AGGREGATE, BOOLS, LLVM, PRIMITIVE, TOKEN_TYPE, VECTOR};
use crate::types::member_at;
use crate::{fold, verify};

fn bare_value(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::PURE).format("attr-dict `:` type($res)")
}

/// A constant that its type describes.
fn fill(op: OpDefBuilder) -> OpDefBuilder {
    bare_value(op).traits(Traits::CONSTANT)
}

fn infer_member(ir: &Ir, state: &OpState) -> Result<Types, Diagnostic> {
    let member = state.operands.first().and_then(|whole| member_at(whole.ty(ir), integers(state.get("position"))));
    member.map(|ty| Types::from_slice(&[ty])).ok_or_else(|| Diagnostic::error("has a position that leads nowhere"))
}

fn infer_shuffled(ir: &Ir, state: &OpState) -> Result<Types, Diagnostic> {
    let length = integers(state.get("mask")).len();
    let shuffled = state.operands.first().and_then(|vector| ShuffleVector::result_type(vector.ty(ir), length));
    shuffled.map(|ty| Types::from_slice(&[ty])).ok_or_else(|| Diagnostic::error("needs a vector and a mask"))
}

ops! {
    pub(super) const OPS;

    /// A number, a string, or a vector, array or struct of known elements.
    pub Constant = "llvm.mlir.constant" results(res: LLVM) properties(value: ANY_ATTR)
        => |op| op
            .traits(Traits::PURE | Traits::CONSTANT)
            .format("`(` $value `)` attr-dict `:` type($res)")
            .verify(verify::values::constant);

    /// The value whose bits are all zero, such as the null pointer.
    pub Zero = "llvm.mlir.zero" results(res: LLVM) => |op| fill(op).verify(verify::values::zero);
    /// Any value, which may differ at each use.
    pub Undef = "llvm.mlir.undef" results(res: LLVM) => fill;
    /// A value that must not matter.
    pub Poison = "llvm.mlir.poison" results(res: LLVM) => fill;
    /// The empty token.
    pub NoneToken = "llvm.mlir.none" results(res: TOKEN_TYPE) => bare_value;

    /// Its operand, or some fixed value if that is undefined or poison.
    pub Freeze = "llvm.freeze" operands(value: LLVM) results(res: LLVM)
        => |op| op.traits(Traits::PURE).same_type(&["value", "res"]).format("$value attr-dict `:` type($value)");

    /// One of two values, as a whole or element by element.
    pub Select = "llvm.select"
        operands(condition: BOOLS, true_value: LLVM, false_value: LLVM)
        results(res: LLVM)
        properties(fastmathFlags: FAST_MATH_ATTR)
        => |op| op
            .traits(Traits::PURE)
            .same_type(&["true_value", "false_value", "res"])
            .format("$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($res)");

    /// A member of nested structs and arrays.
    pub ExtractValue = "llvm.extractvalue"
        operands(container: AGGREGATE) results(res: LLVM) properties(position: I64_ARRAY)
        => |op| op
            .traits(Traits::PURE)
            .infer_results(infer_member)
            .directive(MEMBER_TYPE)
            .format(
                "$container `` $position attr-dict `:` \
                 custom<MemberType>(type($container), type($res), ref($position))",
            )
            .verify(verify::values::extract)
            .fold(fold::extract);

    /// A struct or array with one member replaced.
    pub InsertValue = "llvm.insertvalue"
        operands(container: AGGREGATE, value: PRIMITIVE) results(res: AGGREGATE) properties(position: I64_ARRAY)
        => |op| op
            .traits(Traits::PURE)
            .same_type(&["container", "res"])
            .directive(MEMBER_TYPE)
            .format(
                "$value `,` $container `` $position attr-dict `:` \
                 custom<MemberType>(type($container), type($value), ref($position))",
            )
            .verify(verify::values::insert);

    /// An element of a vector.
    pub ExtractElement = "llvm.extractelement" operands(vector: VECTOR, position: SIGNLESS_INTEGER) results(res: LLVM)
        => |op| op
            .traits(Traits::PURE)
            .derived_type("res", "vector", Type::element)
            .format("$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)");

    /// A vector with one element replaced.
    pub InsertElement = "llvm.insertelement"
        operands(vector: VECTOR, value: PRIMITIVE, position: SIGNLESS_INTEGER) results(res: VECTOR)
        => |op| op
            .traits(Traits::PURE)
            .same_type(&["vector", "res"])
            .derived_type("value", "vector", Type::element)
            .format("$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)");

    /// The elements of two vectors that a mask numbers; -1 gives poison.
    pub ShuffleVector = "llvm.shufflevector"
        operands(v1: VECTOR, v2: VECTOR) results(res: VECTOR) properties(mask: I32_ARRAY)
        => |op| op
            .traits(Traits::PURE)
            .same_type(&["v1", "v2"])
            .infer_results(infer_shuffled)
            .directive(SHUFFLED_TYPE)
            .format(
                "$v1 `,` $v2 $mask attr-dict `:` custom<ShuffledType>(type($v1), type($res), ref($mask))",
            )
            .verify(verify::values::shuffle)
            .fold(fold::shuffle);
}

impl ShuffleVector {
    pub(crate) fn result_type(vector: Type, length: usize) -> Option<Type> {
        let ir_core::TypeKind::Vector { shape: [_], scalable, element } = *vector.kind() else { return None };
        (length > 0).then(|| Type::new(ir_core::TypeKind::Vector { shape: &[length as i64], scalable, element }))
    }
}
