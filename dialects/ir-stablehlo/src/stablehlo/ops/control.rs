//! Control flow, calls and ordering.

use ir_core::constraints::{ANY, FLAT_SYMBOL_REF, I32_ATTR, STRING_ATTR, SYMBOL_NAME};
use ir_core::interfaces::{Loop, RegionExit, RegionFlow};
use ir_core::{Attr, OpDefBuilder, Traits, Type, ops};

use super::functional;
use crate::shared::constraints::*;
use crate::shared::effects::{as_pure_as_its_regions, unique};
use crate::shared::inference::Infer;
use crate::stablehlo::attrs::{ALIASES, API_VERSION, BACKEND_CONFIG, COMPUTATIONS, LAYOUTS};
use crate::stablehlo::interfaces::{Conditional, Exit, Repeated, custom_call_effects};
use crate::stablehlo::patterns;
use crate::stablehlo::syntax::control as syntax;
use crate::stablehlo::syntax::types::print_elementwise;
use crate::stablehlo::verify::{calls, control};

fn conditional(op: OpDefBuilder) -> OpDefBuilder {
    as_pure_as_its_regions(op)
        .implicit_terminator(Return::NAME)
        .interface::<dyn RegionFlow>(&Conditional)
        .inferred_with_regions(control::conditional)
}

ops! {
    pub(super) const OPS;

    /// Ends a region.
    pub Return = "stablehlo.return" operands(values[*]: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::TERMINATOR)
            .tied_to_parent()
            .interface::<dyn RegionExit>(&Exit)
            .format("$values attr-dict (`:` type($values)^)?");

    /// Runs one of two regions.
    pub If = "stablehlo.if" operands(pred: BOOLEANS) results(outputs[*]: TENSOR_OR_TOKEN) regions(true_branch, false_branch)
        => |op| conditional(op).one_block_in(&["true_branch", "false_branch"]);

    /// Runs the region of a number, or the last if there is none such.
    pub Case = "stablehlo.case" operands(index: I32S) results(outputs[*]: TENSOR_OR_TOKEN) regions(branches[*])
        => |op| conditional(op)
            .one_block_in(&["branches"])
            .verify(control::has_a_branch)
            .pattern("constant-case", patterns::constant_case);

    /// Runs `body` as long as `cond` gives true.
    pub While = "stablehlo.while" operands(operand[*]: LOOP_VALUE) results(outputs[*]: LOOP_VALUE) regions(cond, body)
        => |op| op
            .traits(Traits::RECURSIVE_EFFECTS)
            .implicit_terminator(Return::NAME)
            .one_block_in(&["cond", "body"])
            .interface::<dyn RegionFlow>(&Repeated)
            .interface::<dyn Loop>(&Repeated)
            .inferred_with_regions(control::while_loop)
            .syntax(syntax::parse_while, syntax::print_while)
            .syntax_only_if(syntax::while_fits)
            .name_arguments(|ir, op: While, set| {
                for &argument in op.regions(ir).iter().flat_map(|region| region.arguments(ir)) {
                    set(argument, "iterArg");
                }
            });

    /// Gives its operands, and lets no rewrite see that.
    pub OptimizationBarrier = "stablehlo.optimization_barrier"
        operands(operand[*]: TENSOR_OR_TOKEN) results(result[*]: TENSOR_OR_TOKEN)
        => |op| unique(op)
            .inferred(|op| Ok(op.types()))
            .syntax(syntax::parse_barrier, syntax::print_barrier)
            .syntax_only_if(|ir, op: OptimizationBarrier| op.operand_types(ir) == op.result_types(ir));

    /// A token that waits for nothing.
    pub CreateToken = "stablehlo.create_token" results(output: TOKEN)
        => |op| op.traits(Traits::PURE).inferred(control::token).format("attr-dict `:` type($output)");

    /// A token that waits for all of these.
    pub AfterAll = "stablehlo.after_all" operands(inputs[*]: TOKEN) results(result: TOKEN)
        => |op| op.traits(Traits::PURE).inferred(control::token).syntax(syntax::parse_after_all, print_elementwise);

    /// Calls code outside the program.
    pub CustomCall = "stablehlo.custom_call"
        operands(inputs[*]: CALL_VALUE)
        results(outputs[*]: CALL_VALUE)
        properties(
            call_target_name: SYMBOL_NAME,
            has_side_effect[?]: OFF,
            backend_config[?]: BACKEND_CONFIG,
            api_version[?]: API_VERSION,
            called_computations[?]: COMPUTATIONS,
            operand_layouts[?]: LAYOUTS,
            result_layouts[?]: LAYOUTS,
            output_operand_aliases[?]: ALIASES,
        )
        => |op| functional(op, "$call_target_name `(` $inputs `)`").effects(custom_call_effects).verify(calls::custom_call);

    /// A named op that means what the function `decomposition` does. It is not inlined, as that would lose the name.
    pub Composite = "stablehlo.composite"
        operands(inputs[*]: VALUE)
        results(outputs[*]: VALUE)
        properties(
            name: STRING_ATTR,
            composite_attributes[?]: DICTIONARY.with_default(&|| Attr::dictionary(&[])),
            decomposition: FLAT_SYMBOL_REF,
            version[?]: I32_ATTR.with_default(&|| Attr::int(Type::I32, 0)),
        )
        regions(composite_regions[*])
        => |op| op
            .verify(calls::composite_name)
            .verify_symbols(calls::decomposition)
            .syntax(syntax::parse_composite, syntax::print_composite);
}
