//! The ops of `cf`.

use ir_core::constraints::{ANY, ANY_ATTR, AttrConstraint, I1, I32_ARRAY, INTEGER, STRING_ATTR};
use ir_core::interfaces::{Branch, EffectKind};
use ir_core::{OpDefBuilder, Traits, ops};

use super::interfaces::{Jump, ManyWays, TwoWays};
use super::{patterns, syntax, verify};

const CASE_VALUES: AttrConstraint = ANY_ATTR.such_that("dense integer elements", &|attr| {
    attr.as_dense().is_some_and(|dense| dense.ty().element_or_self().is_integer())
});

fn branch(op: OpDefBuilder, interface: &'static dyn Branch) -> OpDefBuilder {
    op.traits(Traits::PURE | Traits::TERMINATOR).interface::<dyn Branch>(interface)
}

ops! {
    pub(super) const OPS;

    /// Stops the program with a message unless a condition holds.
    pub Assert = "cf.assert"
        operands(condition: I1)
        properties(msg: STRING_ATTR)
        => |op| op
            .global_effect(EffectKind::Write)
            .format("$condition `,` $msg attr-dict")
            .pattern("drop-true-assertion", patterns::drop_true_assertion);

    /// Goes to a block.
    pub Br = "cf.br"
        operands(arguments[*]: ANY)
        successors(target)
        => |op| branch(op, &Jump)
            .format("$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict")
            .pattern("merge-with-only-successor", patterns::merge_with_successor)
            .pattern("skip-empty-block", patterns::skip_empty_block);

    /// Goes to one of two blocks.
    pub CondBr = "cf.cond_br"
        operands(condition: I1, true_arguments[*]: ANY, false_arguments[*]: ANY)
        properties(branch_weights[?]: I32_ARRAY)
        successors(if_true, if_false)
        => |op| branch(op, &TwoWays)
            .format(
                "$condition (`weights` `(` $branch_weights^ `)`)? \
                 `,` $if_true (`(` $true_arguments^ `:` type($true_arguments) `)`)? \
                 `,` $if_false (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict",
            )
            .verify(verify::weights)
            .pattern("take-known-branch", patterns::take_known_branch)
            .pattern("skip-empty-blocks", patterns::skip_empty_branches)
            .pattern("merge-equal-targets", patterns::merge_equal_targets)
            .pattern("reuse-earlier-test", patterns::reuse_earlier_test)
            .pattern("propagate-condition", patterns::propagate_condition)
            .pattern("avoid-unreachable", patterns::avoid_unreachable);

    /// Goes to the block that is listed for an integer.
    pub Switch = "cf.switch"
        operands(flag: INTEGER, default_arguments[*]: ANY, case_arguments[*]: ANY)
        properties(case_values[?]: CASE_VALUES, case_operand_segments: I32_ARRAY)
        successors(default_target, case_targets[*])
        => |op| branch(op, &ManyWays)
            .nested_operands("case_arguments", "case_operand_segments")
            .syntax(syntax::parse_switch, syntax::print_switch)
            .verify(verify::switch)
            .pattern("drop-needless-cases", patterns::drop_needless_cases)
            .pattern("take-known-case", patterns::take_known_case)
            .pattern("skip-empty-blocks", patterns::skip_empty_cases)
            .pattern("reuse-earlier-switch", patterns::reuse_earlier_switch);
}
