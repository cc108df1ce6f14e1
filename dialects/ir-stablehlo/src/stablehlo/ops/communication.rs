//! The ops that involve other devices, or the host.

use ir_core::constraints::{ARRAY_ATTR, UNIT_ATTR};
use ir_core::{Op, OpDefBuilder, Traits, ops};

use super::Return;
use crate::shared::constraints::*;
use crate::shared::effects::observable;
use crate::shared::inference::Infer;
use crate::stablehlo::attrs::{CHANNEL, CONFIG, REPLICA_GROUP_MESH_AXES, REPLICA_GROUPS};
use crate::stablehlo::verify::{collectives, control, transfers};

/// For an op that has `replica_groups`.
fn collective(op: OpDefBuilder) -> OpDefBuilder {
    observable(op).verify_symbols(collectives::mesh_exists).symbols_only_if(|ir, op: Op| {
        op.property(ir, "replica_groups").is_some_and(|groups| REPLICA_GROUP_MESH_AXES.describes(groups))
    })
}

fn process_id(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::PURE).inferred(collectives::process_id).format("attr-dict `:` type($result)")
}

ops! {
    pub(super) const OPS;

    /// The number of this replica.
    pub ReplicaId = "stablehlo.replica_id" results(result: INTEGERS) => process_id;

    /// The number of this partition.
    pub PartitionId = "stablehlo.partition_id" results(result: INTEGERS) => process_id;

    /// Joins the tensors of all processes of a group.
    pub AllGather = "stablehlo.all_gather"
        operands(inputs[*]: TENSOR)
        results(outputs[*]: TENSOR)
        properties(
            all_gather_dim: DIM,
            replica_groups: REPLICA_GROUPS,
            channel_handle[?]: CHANNEL,
            use_global_device_ids[?]: UNIT_ATTR,
        )
        => |op| collective(op).verify(collectives::all_gather);

    /// Combines the tensors of all processes of a group.
    pub AllReduce = "stablehlo.all_reduce"
        operands(inputs[*]: TENSOR)
        results(outputs[*]: TENSOR)
        properties(replica_groups: REPLICA_GROUPS, channel_handle[?]: CHANNEL, use_global_device_ids[?]: UNIT_ATTR)
        regions(computation)
        => |op| collective(op)
            .one_block_in(&["computation"])
            .implicit_terminator(Return::NAME)
            .inferred_with_regions(collectives::all_reduce);

    /// Combines them, and gives each process a part.
    pub ReduceScatter = "stablehlo.reduce_scatter"
        operands(operand: TENSOR)
        results(result: TENSOR)
        properties(
            scatter_dimension: DIM,
            replica_groups: REPLICA_GROUPS,
            channel_handle[?]: CHANNEL,
            use_global_device_ids[?]: UNIT_ATTR,
        )
        regions(computation)
        => |op| collective(op).one_block_in(&["computation"]).verify_regions(collectives::reduce_scatter);

    /// Splits each tensor among the processes of a group, and joins what each gets.
    pub AllToAll = "stablehlo.all_to_all"
        operands(inputs[*]: TENSOR)
        results(outputs[*]: TENSOR)
        properties(
            split_dimension: DIM,
            concat_dimension: DIM,
            split_count: COUNT,
            replica_groups: REPLICA_GROUPS,
            channel_handle[?]: CHANNEL,
        )
        => |op| collective(op).inferred(collectives::all_to_all);

    /// Gives each process of a group the tensor of the first.
    pub CollectiveBroadcast = "stablehlo.collective_broadcast"
        operands(operand: TENSOR) results(result: TENSOR) properties(replica_groups: REPLICA_GROUPS, channel_handle[?]: CHANNEL)
        => |op| collective(op).inferred(collectives::collective_broadcast);

    /// Sends the tensor from each source to its target.
    pub CollectivePermute = "stablehlo.collective_permute"
        operands(operand: TENSOR)
        results(result: TENSOR)
        properties(source_target_pairs: I64_ELEMENTS, channel_handle[?]: CHANNEL)
        => |op| observable(op).inferred(collectives::collective_permute);

    /// The former name for an `all_reduce` that adds.
    pub CrossReplicaSum = "stablehlo.cross-replica-sum"
        operands(operand: TENSOR) results(result: TENSOR) properties(replica_groups: I64_ELEMENTS)
        => |op| observable(op).inferred(crate::stablehlo::verify::elementwise::same_type);

    /// Starts the one op in its region.
    pub AsyncStart = "stablehlo.async_start" operands(inputs[*]: TENSOR) results(result: FUTURE) regions(body)
        => |op| observable(op).one_block_in(&["body"]).ties_children().inferred_with_regions(transfers::async_start);

    /// Waits for that op.
    pub AsyncDone = "stablehlo.async_done" operands(operand: FUTURE) results(result: TENSOR)
        => |op| observable(op).inferred(transfers::async_done);

    /// Reads from the infeed.
    pub Infeed = "stablehlo.infeed"
        operands(token: TOKEN) results(outputs[*]: STATIC_OR_TOKEN) properties(infeed_config: CONFIG, layout[?]: ARRAY_ATTR)
        => |op| observable(op).verify(transfers::infeed);

    /// Writes to the outfeed.
    pub Outfeed = "stablehlo.outfeed"
        operands(inputs[*]: TENSOR, token: TOKEN) results(result: TOKEN) properties(outfeed_config: CONFIG)
        => |op| observable(op).inferred(control::token);

    /// Writes to a channel.
    pub Send = "stablehlo.send"
        operands(inputs[*]: TENSOR, token: TOKEN)
        results(result: TOKEN)
        properties(channel_handle: CHANNEL, is_host_transfer[?]: OFF, source_target_pairs[?]: I64_ELEMENTS)
        => |op| observable(op).inferred(control::token).verify(transfers::send);

    /// Reads from a channel.
    pub Recv = "stablehlo.recv"
        operands(token: TOKEN)
        results(outputs[*]: STATIC_OR_TOKEN)
        properties(channel_handle: CHANNEL, is_host_transfer[?]: OFF, source_target_pairs[?]: I64_ELEMENTS)
        => |op| observable(op).verify(transfers::recv);
}
