//! Branches, calls and exceptions.

use ir_core::constraints::{
    ANY, ANY_ATTR, ARRAY_ATTR, AttrConstraint, DICTIONARY_LIST, FLAT_SYMBOL_REF, I1, I32_ARRAY, SIGNLESS_INTEGER,
    STRING_ATTR, UNIT_ATTR,
};
use ir_core::interfaces::{self, Branch};
use ir_core::{ApInt, Attr, Ir, OpDefBuilder, Traits, Type, ops};

use super::memory::with_alias_hints;
use super::symbols::FUNCTION_TYPE;
use crate::attrs::BLOCK_TAG;
use crate::attrs::enums::{ASM_DIALECT, CONVENTION_ATTR, FAST_MATH_ATTR, TAIL_CALL_ATTR, int_case};
use crate::attrs::hints::MEMORY_EFFECTS_ATTR;
use crate::attrs::loops::ANNOTATION_ATTR;
use crate::attrs::parameters::kind;
use crate::interfaces::{GroupPerEdge, ListedEdges, PlainCall, assembly_effects};
use crate::syntax::{calls, instructions};
use crate::types::constraints::{LLVM, POINTER};
use crate::verify;

const CASE_VALUES: AttrConstraint = ANY_ATTR.such_that("dense integer elements", &|attr| {
    attr.as_dense().is_some_and(|dense| dense.ty().element_or_self().is_integer())
});

/// The number of operands in each bundle.
pub(super) const BUNDLE_SIZES: AttrConstraint = I32_ARRAY.with_default(&|| Attr::int_array(Type::I32, &[]));

fn branch(op: OpDefBuilder, edges: &'static dyn Branch) -> OpDefBuilder {
    op.traits(Traits::PURE | Traits::TERMINATOR).interface::<dyn Branch>(edges)
}

fn with_bundles(op: OpDefBuilder) -> OpDefBuilder {
    op.nested_operands("bundle_operands", "op_bundle_sizes")
}

ops! {
    pub(super) const OPS;

    /// Leaves a function, or gives the value of an initializer.
    pub Return = "llvm.return" operands(value[?]: LLVM)
        => |op| op
            .traits(Traits::PURE | Traits::RETURN_LIKE)
            .format("attr-dict ($value^ `:` type($value))?")
            .verify(verify::control::returned_value);

    /// A place that control never reaches.
    pub Unreachable = "llvm.unreachable" => |op| op.traits(Traits::TERMINATOR).format("attr-dict");

    /// Goes to a block.
    pub Br = "llvm.br"
        operands(arguments[*]: LLVM)
        properties(loop_annotation[?]: ANNOTATION_ATTR)
        successors(target)
        => |op| branch(op, &GroupPerEdge(0)).format("$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict");

    /// Goes to one of two blocks.
    pub CondBr = "llvm.cond_br"
        operands(condition: I1, true_arguments[*]: LLVM, false_arguments[*]: LLVM)
        properties(branch_weights[?]: I32_ARRAY, loop_annotation[?]: ANNOTATION_ATTR)
        successors(if_true, if_false)
        => |op| branch(op, &GroupPerEdge(1))
            .format(
                "$condition (`weights` `(` $branch_weights^ `)`)? \
                 `,` $if_true (`(` $true_arguments^ `:` type($true_arguments) `)`)? \
                 `,` $if_false (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict",
            )
            .verify(verify::control::weights);

    /// Goes to the block that is listed for an integer.
    pub Switch = "llvm.switch"
        operands(flag: SIGNLESS_INTEGER, default_arguments[*]: ANY, case_arguments[*]: ANY)
        properties(case_values[?]: CASE_VALUES, case_operand_segments: I32_ARRAY, branch_weights[?]: I32_ARRAY)
        successors(default_target, case_targets[*])
        => |op| branch(op, &ListedEdges { has_default: true, sizes: "case_operand_segments" })
            .nested_operands("case_arguments", "case_operand_segments")
            .syntax(instructions::parse_switch, instructions::print_switch)
            .verify(verify::control::switch);

    /// Goes to the block whose address it gets.
    pub IndirectBr = "llvm.indirectbr"
        operands(address: POINTER, arguments[*]: ANY)
        properties(indbr_operand_segments: I32_ARRAY)
        successors(targets[*])
        => |op| branch(op, &ListedEdges { has_default: false, sizes: "indbr_operand_segments" })
            .nested_operands("arguments", "indbr_operand_segments")
            .syntax(instructions::parse_indirect_branch, instructions::print_indirect_branch)
            .verify(verify::control::indirect_branch);

    /// Names its block for `llvm.blockaddress`.
    pub BlockTag = "llvm.blocktag" properties(tag: kind("an `#llvm.blocktag`", &BLOCK_TAG))
        => |op| op.format("$tag attr-dict");

    /// Calls `callee`, or without one its first operand. A variadic function needs `var_callee_type`.
    pub Call = "llvm.call"
        operands(callee_operands[*]: LLVM, bundle_operands[*]: LLVM)
        results(result[?]: LLVM)
        properties(
            callee[?]: FLAT_SYMBOL_REF, var_callee_type[?]: FUNCTION_TYPE, fastmathFlags: FAST_MATH_ATTR,
            CConv: CONVENTION_ATTR, TailCallKind: TAIL_CALL_ATTR, memory_effects[?]: MEMORY_EFFECTS_ATTR,
            convergent[?]: UNIT_ATTR, no_unwind[?]: UNIT_ATTR, will_return[?]: UNIT_ATTR, no_inline[?]: UNIT_ATTR,
            always_inline[?]: UNIT_ATTR, inline_hint[?]: UNIT_ATTR, op_bundle_sizes: BUNDLE_SIZES,
            op_bundle_tags[?]: ARRAY_ATTR, arg_attrs[?]: DICTIONARY_LIST, res_attrs[?]: DICTIONARY_LIST,
        )
        => |op| with_alias_hints(with_bundles(op))
            .syntax(calls::parse_call, calls::print_call)
            .interface::<dyn interfaces::Call>(&PlainCall)
            .verify(verify::control::call)
            .verify_symbols(verify::control::callee);

    /// Calls, and goes to one block on a return and to another on an exception.
    pub Invoke = "llvm.invoke"
        operands(
            callee_operands[*]: LLVM, normal_arguments[*]: LLVM, unwind_arguments[*]: LLVM, bundle_operands[*]: LLVM,
        )
        results(result[?]: LLVM)
        properties(
            callee[?]: FLAT_SYMBOL_REF, var_callee_type[?]: FUNCTION_TYPE, CConv: CONVENTION_ATTR,
            branch_weights[?]: I32_ARRAY, op_bundle_sizes: BUNDLE_SIZES, op_bundle_tags[?]: ARRAY_ATTR,
            arg_attrs[?]: DICTIONARY_LIST, res_attrs[?]: DICTIONARY_LIST,
        )
        successors(normal, unwind)
        => |op| with_bundles(op)
            .traits(Traits::TERMINATOR)
            .syntax(calls::parse_invoke, calls::print_invoke)
            .interface::<dyn Branch>(&GroupPerEdge(1))
            .verify(verify::control::invoke);

    /// Calls one of LLVM's intrinsics by name.
    pub CallIntrinsic = "llvm.call_intrinsic"
        operands(arguments[*]: LLVM, bundle_operands[*]: LLVM)
        results(result[?]: LLVM)
        properties(
            intrin: STRING_ATTR, fastmathFlags: FAST_MATH_ATTR, op_bundle_sizes: BUNDLE_SIZES,
            op_bundle_tags[?]: ARRAY_ATTR, arg_attrs[?]: DICTIONARY_LIST, res_attrs[?]: DICTIONARY_LIST,
        )
        => |op| with_bundles(op)
            .syntax(calls::parse_intrinsic_call, calls::print_intrinsic_call)
            .verify(verify::control::intrinsic_call);

    /// Runs a piece of assembly.
    pub InlineAsm = "llvm.inline_asm"
        operands(arguments[*]: LLVM)
        results(result[?]: LLVM)
        properties(
            asm_string: STRING_ATTR, constraints: STRING_ATTR, has_side_effects[?]: UNIT_ATTR,
            is_align_stack[?]: UNIT_ATTR, tail_call_kind: TAIL_CALL_ATTR,
            asm_dialect[?]: int_case("a dialect of assembly, 0 or 1", &ASM_DIALECT), operand_attrs[?]: ARRAY_ATTR,
        )
        => |op| op
            .format(
                "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)? \
                 (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)? \
                 (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints \
                 operands `:` functional-type(operands, results)",
            )
            .effects(assembly_effects)
            .verify(verify::control::assembly);

    /// Receives an exception. A clause that is an array filters, and any other catches.
    pub LandingPad = "llvm.landingpad" operands(clauses[*]: LLVM) results(res: LLVM) properties(cleanup[?]: UNIT_ATTR)
        => |op| op.syntax(instructions::parse_landing_pad, instructions::print_landing_pad)
            .verify(verify::control::landing_pad);

    /// Passes an exception on.
    pub Resume = "llvm.resume" operands(value: LLVM)
        => |op| op.traits(Traits::TERMINATOR).format("$value attr-dict `:` type($value)");
}

impl Switch {
    /// The value of each case.
    pub fn values(self, ir: &Ir) -> impl Iterator<Item = ApInt> + use<> {
        let count = self.case_targets(ir).len();
        let dense = self.case_values(ir).and_then(Attr::as_dense);
        // A splat stores its value once.
        let repeats = if dense.is_some_and(|dense| dense.is_splat()) { count } else { 1 };
        let stored = dense.into_iter().flat_map(|dense| dense.numbers());
        stored.flat_map(move |value| std::iter::repeat_n(value, repeats)).take(count)
    }
}
