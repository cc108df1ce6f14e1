//! The ops of `scf`.

use ir_core::constraints::{
    ANY, ARRAY_ATTR, AttrConstraint, I1, I64_ARRAY, INDEX, RANKED_TENSOR, SIGNLESS_INTEGER_OR_INDEX, UNIT_ATTR,
};
use ir_core::interfaces::{Loop, RegionExit, RegionFlow};
use ir_core::{Attr, AttrKind, Ir, OpDefBuilder, OpName, OpView, Region, Traits, Value, ops};

use super::{fold, interfaces, patterns, syntax, verify};
use crate::shared::interfaces::{Repeats, RunsOnce};
use crate::shared::lists::ints;
use crate::shared::mixed::{Mixed, MixedList, StoredList};
use crate::shared::region_flow::simplify_region_flow;
use crate::shared::regions::{drop_empty_else, exit_of};

/// The lower bounds, upper bounds and steps of `scf.forall`.
pub(super) const FORALL_BOUNDS: [StoredList; 3] = [
    StoredList { numbers: "staticLowerBound", values: "lower" },
    StoredList { numbers: "staticUpperBound", values: "upper" },
    StoredList { numbers: "staticStep", values: "steps" },
];

/// No built-in attribute names a processor, so the entries must come from other dialects.
const DEVICE_MAPPING: AttrConstraint = ARRAY_ATTR.such_that("an array of device mapping attributes", &|attr| {
    let is_mapping = |item: &Attr| matches!(item.kind(), AttrKind::Opaque { .. } | AttrKind::Dialect { .. });
    attr.as_array().is_some_and(|items| items.iter().all(is_mapping))
});

fn structured(op: OpDefBuilder, flow: &'static dyn RegionFlow) -> OpDefBuilder {
    op.traits(Traits::RECURSIVE_EFFECTS).interface::<dyn RegionFlow>(flow)
}

fn counted_loop(op: OpDefBuilder, flow: &'static dyn RegionFlow, terminator: OpName) -> OpDefBuilder {
    let op = structured(op, flow).traits(Traits::ALLOCATION_SCOPE).interface::<dyn Loop>(&Repeats);
    op.one_block_in(&["body"]).implicit_terminator(terminator)
}

ops! {
    pub(super) const OPS;

    /// Runs a region once. The region may have many blocks.
    pub ExecuteRegion = "scf.execute_region"
        results(outputs[*]: ANY)
        properties(no_inline[?]: UNIT_ATTR)
        regions(body)
        => |op| structured(op, &RunsOnce)
            .traits(Traits::NO_REGION_ARGUMENTS)
            .syntax(syntax::parse_execute_region, syntax::print_execute_region)
            .verify(verify::execute_region)
            .pattern("inline-region", patterns::conditionals::inline_region)
            .pattern("simplify-region-flow", simplify_region_flow);

    /// Runs one region or the other.
    pub If = "scf.if"
        operands(condition: I1)
        results(outputs[*]: ANY)
        regions(then_region, else_region)
        => |op| structured(op, &interfaces::Conditional)
            .traits(Traits::RECURSIVELY_SPECULATABLE | Traits::NO_REGION_ARGUMENTS)
            .one_block_in(&["then_region"])
            .implicit_terminator(Yield::NAME)
            .syntax(syntax::parse_if, syntax::print_if)
            .verify(verify::conditional)
            .fold(fold::swap_if_negated)
            .pattern("merge-with-previous", patterns::conditionals::merge_with_previous)
            .pattern("merge-with-nested", patterns::conditionals::merge_with_nested)
            .pattern("propagate-condition", patterns::conditionals::propagate_condition)
            .pattern("select-outer-values", patterns::conditionals::select_outer_values)
            .pattern("drop-empty-else", drop_empty_else)
            .pattern("take-known-branch", patterns::conditionals::take_known_branch)
            .pattern("reuse-condition", patterns::conditionals::reuse_condition)
            .pattern("simplify-region-flow", simplify_region_flow);

    /// Runs the region that is listed for an index.
    pub IndexSwitch = "scf.index_switch"
        operands(selector: INDEX)
        results(outputs[*]: ANY)
        properties(cases: I64_ARRAY)
        regions(default_region, case_regions[*])
        => |op| structured(op, &interfaces::Cases)
            .one_block_in(&["default_region", "case_regions"])
            .implicit_terminator(Yield::NAME)
            .syntax(syntax::parse_index_switch, syntax::print_index_switch)
            .verify(verify::index_switch)
            .pattern("take-known-case", patterns::conditionals::take_known_case)
            .pattern("simplify-region-flow", simplify_region_flow);

    /// Counts from a lower bound up to an upper bound, carrying values from one round to the next.
    pub For = "scf.for"
        operands(
            lower: SIGNLESS_INTEGER_OR_INDEX, upper: SIGNLESS_INTEGER_OR_INDEX, step: SIGNLESS_INTEGER_OR_INDEX,
            initial[*]: ANY,
        )
        results(outputs[*]: ANY)
        properties(unsignedCmp[?]: UNIT_ATTR)
        regions(body)
        => |op| counted_loop(op, &interfaces::Counting, Yield::NAME)
            .same_type(&["lower", "upper", "step"])
            .traits(Traits::RECURSIVELY_SPECULATABLE)
            // With any other step the counter might wrap around, and the loop never end.
            .speculatable_if(|ir, op: For| op.step(ir).constant_int(ir) == Some(1))
            .syntax(syntax::parse_for, syntax::print_for)
            .verify(verify::counting_loop)
            .pattern("unroll-trivial-loop", patterns::for_loops::unroll_trivial_loop)
            .pattern("carry-cast-source", patterns::for_loops::carry_cast_source)
            .pattern("simplify-region-flow", simplify_region_flow);

    /// Alternates between two regions, until the first decides to stop.
    pub While = "scf.while"
        operands(initial[*]: ANY)
        results(outputs[*]: ANY)
        regions(before, after)
        => |op| structured(op, &interfaces::Alternating)
            .traits(Traits::SINGLE_BLOCK)
            .one_block_in(&["before", "after"])
            .interface::<dyn Loop>(&Repeats)
            .syntax(syntax::parse_while, syntax::print_while)
            .verify(verify::while_loop)
            .pattern("propagate-condition", patterns::while_loops::propagate_condition)
            .pattern("reuse-comparison", patterns::while_loops::reuse_comparison)
            .pattern("align-forwarded-values", patterns::while_loops::align_forwarded_values)
            .pattern("move-guarded-ops-to-body", patterns::while_loops::move_guarded_ops)
            .pattern("simplify-region-flow", simplify_region_flow);

    /// Decides whether an `scf.while` goes on, and passes values either way.
    pub Condition = "scf.condition"
        operands(condition: I1, values[*]: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::TERMINATOR)
            .parent(&[While::NAME])
            .interface::<dyn RegionExit>(&interfaces::Decision)
            .format("`(` $condition `)` attr-dict ($values^ `:` type($values))?");

    /// Ends a region with values.
    pub Yield = "scf.yield"
        operands(values[*]: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::RETURN_LIKE)
            .parent(&[ExecuteRegion::NAME, For::NAME, If::NAME, IndexSwitch::NAME, While::NAME])
            .format("attr-dict ($values^ `:` type($values))?");

    /// Runs its body for each point of a box, in any order, and reduces what each run gives.
    pub Parallel = "scf.parallel"
        operands(lower[*]: INDEX, upper[*]: INDEX, steps[*]: INDEX, initial[*]: ANY)
        results(outputs[*]: ANY)
        regions(body)
        => |op| counted_loop(op, &interfaces::Unordered, Reduce::NAME)
            .syntax(syntax::parse_parallel, syntax::print_parallel)
            .verify(verify::parallel)
            .pattern("drop-trivial-dimensions", patterns::parallel::drop_trivial_dimensions)
            .pattern("merge-with-nested", patterns::parallel::merge_with_nested);

    /// Ends the body of an `scf.parallel`, with one region to combine each value with the others.
    pub Reduce = "scf.reduce"
        operands(values[*]: ANY)
        regions(reductions[*])
        => |op| op
            .traits(Traits::TERMINATOR | Traits::RECURSIVE_EFFECTS)
            .parent(&[Parallel::NAME])
            .one_block_in(&["reductions"])
            .interface::<dyn RegionExit>(&interfaces::PassesNothing)
            .syntax(syntax::parse_reduce, syntax::print_reduce)
            .verify_regions(verify::reduce);

    /// Gives the combination of two values.
    pub ReduceReturn = "scf.reduce.return"
        operands(value: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::TERMINATOR)
            .parent(&[Reduce::NAME])
            .format("$value attr-dict `:` type($value)")
            .verify(verify::reduce_return);

    /// Runs its body on one thread per point of a box. The threads write parts of shared tensors.
    pub Forall = "scf.forall"
        operands(lower[*]: INDEX, upper[*]: INDEX, steps[*]: INDEX, shared[*]: RANKED_TENSOR)
        results(outputs[*]: ANY)
        properties(
            staticLowerBound: I64_ARRAY, staticUpperBound: I64_ARRAY, staticStep: I64_ARRAY,
            mapping[?]: DEVICE_MAPPING,
        )
        regions(body)
        => |op| counted_loop(op, &interfaces::Unordered, InParallel::NAME)
            .syntax(syntax::parse_forall, syntax::print_forall)
            .verify(verify::forall)
            .pattern("share-cast-sources", patterns::forall::share_cast_sources)
            .pattern("fold-constant-bounds", patterns::forall::fold_constant_bounds)
            .pattern("drop-needless-outputs", patterns::forall::drop_needless_outputs)
            .pattern("drop-trivial-dimensions", patterns::forall::drop_trivial_dimensions)
            .pattern("fix-constant-variables", patterns::forall::fix_constant_variables);

    /// Ends the body of an `scf.forall` with the thread's writes to the shared tensors.
    pub InParallel = "scf.forall.in_parallel"
        regions(writes)
        => |op| op
            .traits(Traits::PURE | Traits::TERMINATOR)
            .traits(Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK | Traits::GRAPH_REGIONS)
            .parent(&[Forall::NAME])
            .one_block_in(&["writes"])
            .syntax(syntax::parse_in_parallel, syntax::print_in_parallel)
            .verify(verify::in_parallel);
}

impl Forall {
    /// The properties that hold the static halves of [`bounds`](Self::bounds).
    pub(super) const BOUND_NAMES: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

    /// The number of induction variables.
    pub(super) fn rank(self, ir: &Ir) -> usize {
        ints(self.staticLowerBound(ir)).len()
    }

    /// The lower bounds, upper bounds and steps.
    pub(super) fn bounds(self, ir: &Ir) -> [MixedList; 3] {
        FORALL_BOUNDS.map(|list| list.of(ir, *self))
    }

    /// The arguments of the body: the induction variables, and those that stand for the shared tensors.
    pub(super) fn arguments(self, ir: &Ir) -> (&[Value], &[Value]) {
        self.body(ir).arguments(ir).split_at(self.rank(ir))
    }

    /// Whether every dimension starts at 0 and has the step 1.
    pub(super) fn is_normalized(self, ir: &Ir) -> bool {
        let [lower, _, steps] = self.bounds(ir);
        let all = |list: &[Mixed], number| list.iter().all(|entry| entry.constant(ir) == Some(number));
        all(&lower, 0) && all(&steps, 1)
    }
}

impl Parallel {
    /// The lower bounds, upper bounds and steps.
    pub(super) fn bounds(self, ir: &Ir) -> [&[Value]; 3] {
        [self.lower(ir), self.upper(ir), self.steps(ir)]
    }
}

impl IndexSwitch {
    /// The region that runs when the selector is `value`.
    pub(super) fn region_for(self, ir: &Ir, value: i64) -> Region {
        self.region(ir, ints(self.cases(ir)).iter().position(|&case| case == value).map_or(0, |case| case + 1))
    }
}

impl While {
    /// The terminator of its first region.
    pub(super) fn decision(self, ir: &Ir) -> Condition {
        Condition::wrap(exit_of(ir, self.before(ir)))
    }
}
