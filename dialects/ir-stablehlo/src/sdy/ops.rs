//! A view and a builder for each op. A builder may leave out the results that follow from the rest.

use ir_core::builtin::Module;
use ir_core::constraints::{ANY, I64_ATTR, RANKED_TENSOR, SHAPED, STRING_ATTR, SYMBOL_NAME, TypeConstraint};
use ir_core::{OpDefBuilder, Traits, ops};

use super::attrs::*;
use super::verify::{collectives, computations, values};
use super::{patterns, syntax};
use crate::shared::constraints::ELEMENTS;
use crate::shared::effects::{observable, unique};
use crate::shared::inference::Infer;
use crate::stablehlo::syntax::constant;
use crate::stablehlo::verify::shapes;

const STATIC_TENSOR: TypeConstraint =
    TypeConstraint::new("a static tensor", &|ty| ty.is_tensor() && ty.has_static_shape());
const STATIC_SHAPED: TypeConstraint = TypeConstraint::new("a static shaped type", &|ty| ty.has_static_shape());

/// For an op that gives its `input`, and is written with `head` after that.
fn identity(op: OpDefBuilder, head: &str) -> OpDefBuilder {
    op.same_type(&["input", "result"]).format(&format!("$input {head} attr-dict `:` type($result)"))
}

/// For an op that gives its `tensor` another sharding, and is written with `axes` before that.
fn collective(op: OpDefBuilder, axes: &str) -> OpDefBuilder {
    op.ties_operands()
        .same_type(&["tensor", "result"])
        .format(&format!("{axes} $tensor `out_sharding` `` `=` `` $out_sharding attr-dict `:` type($result)"))
}

fn computation(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::ISOLATED | Traits::RECURSIVE_EFFECTS).implicit_terminator(Return::NAME).one_block_in(&["body"])
}

ops! {
    pub(super) const OPS;

    /// Names a mesh.
    pub Mesh = "sdy.mesh" properties(sym_name: SYMBOL_NAME, mesh: MESH_ATTR)
        => |op| op.traits(Traits::SYMBOL).parent(&[Module::NAME]).format("$sym_name `=` $mesh attr-dict");

    /// A constant that passes leave in its place, so that each use may have a sharding of its own.
    pub Constant = "sdy.constant" results(output: STATIC_TENSOR) properties(value: ELEMENTS)
        => |op| op.traits(Traits::PURE).inferred(shapes::constant).syntax(constant::parse, constant::print);

    /// Asks for a sharding: for its uses, or if it has none, for its operand.
    pub ShardingConstraint = "sdy.sharding_constraint"
        operands(input: ANY) results(result: ANY) properties(sharding: SHARDING_ATTR)
        => |op| identity(observable(op), "$sharding").verify_symbols(values::own_sharding);

    /// Gives a tensor another sharding.
    pub Reshard = "sdy.reshard" operands(input: ANY) results(result: ANY) properties(sharding: SHARDING_ATTR)
        => |op| identity(op.traits(Traits::PURE), "$sharding")
            .verify_symbols(values::own_sharding)
            .pattern("reshard-of-reshard", patterns::reshard_of_reshard)
            .pattern("repeated-reshard", patterns::repeated_reshard);

    /// Asks for the sharding of the other tensors of its group.
    pub ShardingGroup = "sdy.sharding_group" operands(input: RANKED_TENSOR) properties(group_id: I64_ATTR)
        => |op| observable(op).format("$input `group_id` `` `=` `` $group_id attr-dict `:` type($input)");

    /// Lets shardings through in at most one direction.
    pub PropagationBarrier = "sdy.propagation_barrier"
        operands(input: RANKED_TENSOR) results(result: RANKED_TENSOR) properties(allowed_direction: DIRECTION_ATTR)
        => |op| identity(op.traits(Traits::PURE), "`allowed_direction` `` `=` `` $allowed_direction");

    /// Holds the sharding of all the values that one value of a loop or the like flows through.
    pub DataFlowEdge = "sdy.data_flow_edge"
        operands(input: STATIC_SHAPED) results(result: STATIC_SHAPED) properties(sharding[?]: SHARDING_ATTR)
        => |op| identity(observable(op).ties_operands(), "(`sharding` `` `=` `` $sharding^)?")
            .verify(values::data_flow_edge)
            .verify_symbols(values::own_sharding);

    /// The same for an argument of a function, or a result of a call.
    pub FuncDataFlowEdge = "sdy.func_data_flow_edge" operands(input: STATIC_SHAPED) results(result: STATIC_SHAPED)
        => |op| identity(observable(op).ties_operands(), "").verify(values::func_data_flow_edge);

    /// Runs its body on each device's part of the tensors, along the manual axes.
    pub ManualComputation = "sdy.manual_computation"
        operands(tensors[*]: ANY)
        results(outputs[*]: ANY)
        properties(in_shardings: SHARDINGS_ATTR, out_shardings: SHARDINGS_ATTR, manual_axes: MANUAL_AXES_ATTR)
        regions(body)
        => |op| computation(op)
            .verify_symbols(computations::manual)
            .syntax(syntax::parse_manual, syntax::print_manual)
            .pattern("unused-manual-operands", patterns::unused_manual_operands);

    /// Gives its body a name.
    pub NamedComputation = "sdy.named_computation"
        operands(inputs[*]: ANY)
        results(outputs[*]: ANY)
        properties(name: STRING_ATTR, in_shardings[?]: SHARDINGS_ATTR, out_shardings[?]: SHARDINGS_ATTR)
        regions(body)
        => |op| computation(op)
            .traits(Traits::RECURSIVELY_SPECULATABLE)
            .inferred_with_regions(computations::named)
            .verify_symbols(computations::named_shardings)
            .syntax(syntax::parse_named, syntax::print_named);

    /// Ends a computation.
    pub Return = "sdy.return" operands(values[*]: ANY)
        => |op| op.traits(Traits::PURE | Traits::TERMINATOR).tied_to_parent().format("attr-dict ($values^ `:` type($values))?");

    /// Takes axes from the end of each dimension's sharding.
    pub AllGather = "sdy.all_gather"
        operands(tensor: SHAPED) results(result: SHAPED)
        properties(gathering_axes: AXES_PER_DIM_ATTR, out_sharding: SHARDING_ATTR)
        => |op| collective(observable(op), "$gathering_axes")
            .verify_symbols(collectives::all_gather)
            .pattern("collective-without-axes", patterns::without_axes);

    /// Adds axes to the end of each dimension's sharding.
    pub AllSlice = "sdy.all_slice"
        operands(tensor: SHAPED) results(result: SHAPED)
        properties(slicing_axes: AXES_PER_DIM_ATTR, out_sharding: SHARDING_ATTR)
        => |op| collective(observable(op), "$slicing_axes")
            .verify_symbols(collectives::all_slice)
            .pattern("collective-without-axes", patterns::without_axes)
            .pattern("slice-of-gather", patterns::slice_of_gather)
            .pattern("slice-of-reduce", patterns::slice_of_reduce);

    /// Sums along axes.
    pub AllReduce = "sdy.all_reduce"
        operands(tensor: SHAPED) results(result: SHAPED) properties(reduction_axes: AXES_ATTR, out_sharding: SHARDING_ATTR)
        => |op| collective(observable(op), "$reduction_axes")
            .verify_symbols(collectives::all_reduce)
            .pattern("collective-without-axes", patterns::without_axes);

    /// Sums along axes, and then slices along the same.
    pub ReduceScatter = "sdy.reduce_scatter"
        operands(tensor: SHAPED) results(result: SHAPED)
        properties(reduce_scatter_axes: AXES_PER_DIM_ATTR, out_sharding: SHARDING_ATTR)
        => |op| collective(observable(op), "$reduce_scatter_axes")
            .verify_symbols(collectives::reduce_scatter)
            .pattern("collective-without-axes", patterns::without_axes);

    /// Moves axes from one dimension's sharding to another's.
    pub AllToAll = "sdy.all_to_all"
        operands(tensor: SHAPED) results(result: SHAPED) properties(params: MOVES_ATTR, out_sharding: SHARDING_ATTR)
        => |op| collective(unique(op), "$params")
            .verify_symbols(collectives::all_to_all)
            .pattern("all-to-all-chain", patterns::all_to_all_chain);

    /// Changes which devices hold the parts, but not how large those are.
    pub CollectivePermute = "sdy.collective_permute"
        operands(tensor: SHAPED) results(result: SHAPED) properties(out_sharding: SHARDING_ATTR)
        => |op| collective(observable(op), "")
            .verify_symbols(collectives::collective_permute)
            .pattern("permute-to-same", patterns::permute_to_same);

    /// Turns axes at the end of each dimension's sharding into unreduced ones.
    pub ShardedToUnreduced = "sdy.sharded_to_unreduced"
        operands(tensor: SHAPED) results(result: SHAPED) properties(axes: AXES_PER_DIM_ATTR, out_sharding: SHARDING_ATTR)
        => |op| collective(observable(op), "$axes").verify_symbols(collectives::sharded_to_unreduced);

    /// Turns axes that a tensor is replicated along into unreduced ones.
    pub ReplicatedToUnreduced = "sdy.replicated_to_unreduced"
        operands(tensor: SHAPED) results(result: SHAPED) properties(axes: AXES_ATTR, out_sharding: SHARDING_ATTR)
        => |op| collective(observable(op), "$axes").verify_symbols(collectives::replicated_to_unreduced);
}
