//! The ops that several processes run together.

use ir_core::{Attr, Diagnostic, Ir, Op, Signedness, SymbolTables, Type, TypeKind, Verdict, bail, ensure};

use super::reducer::reduced_elements;
use super::shapes::{operand_of, result_of};
use crate::shared::dims::number;
use crate::shared::inference::{Inferred, Parts, one};
use crate::shared::regions::ends_in_carried_op;
use crate::shared::tensor::{Extent, Tensor, elements_fit, scalar_of, tensor_of};
use crate::stablehlo::attrs::{CHANNEL_HANDLE, REPLICA_GROUP_MESH_AXES};
use crate::stablehlo::ops::{AllGather, ReduceScatter};

/// The ids in a table, row by row, and the length of a row. Of a splat, at most two rows of two are given, which
/// shows whatever is wrong with more.
pub(super) fn id_table(what: &str, table: Attr) -> Result<(Vec<i64>, i64), Diagnostic> {
    let Some((dense, &[rows, columns])) = table.as_dense().and_then(|dense| Some((dense, dense.ty().shape()?))) else {
        bail!("needs a table of rank 2 as `{what}`");
    };
    let mut ids: Vec<i64> = dense.numbers().filter_map(|id| id.to_i64()).collect();
    if dense.is_splat() {
        ids = ids.repeat((rows.min(2) * columns.min(2)) as usize);
    }
    Ok((ids, columns))
}

/// Sorts `ids`, none of which may be negative or stand twice.
pub(super) fn check_distinct(what: &str, ids: &mut [i64]) -> Verdict {
    ids.sort_unstable();
    if let Some(negative) = ids.first().filter(|&&id| id < 0) {
        bail!("has the negative id {negative} in {what}");
    }
    match ids.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => bail!("has the id {} twice in {what}", pair[0]),
        None => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum GroupSize {
    /// A short group is filled up with -1.
    Any,
    Same,
    Exactly(i64),
}

fn check_groups(op: &Parts<'_>, size: GroupSize) -> Verdict {
    let uses_global_ids = op.optional("use_global_device_ids").is_some();
    let groups = op.property("replica_groups", Some)?;
    if REPLICA_GROUP_MESH_AXES.describes(groups) {
        return Ok(());
    }
    let (mut ids, columns) = id_table("replica_groups", groups)?;
    ensure!(!uses_global_ids || !ids.is_empty(), "has `use_global_device_ids`, so it needs `replica_groups`");
    match size {
        GroupSize::Any => ids.retain(|&id| id != -1),
        GroupSize::Exactly(wanted) if columns > 0 => {
            ensure!(columns == wanted, "splits into {wanted} parts, but has groups of {columns}");
        }
        _ => {}
    }
    check_distinct("`replica_groups`", &mut ids)?;
    match (0..).zip(ids).find(|(wanted, id)| wanted != id) {
        Some((missing, _)) => bail!("lacks the id {missing} in `replica_groups`"),
        None => Ok(()),
    }
}

/// Global ids need a channel whose handle is at least `least`.
fn check_channel(op: &Parts<'_>, least: i64) -> Verdict {
    let channel = op.optional("channel_handle").and_then(|channel| CHANNEL_HANDLE.parameters_of(channel));
    let handle = channel.map_or(0, |parameters| number(parameters[0]));
    ensure!(
        op.optional("use_global_device_ids").is_none() || handle >= least,
        "has `use_global_device_ids`, so it needs a channel whose handle is at least {least}"
    );
    Ok(())
}

pub(crate) fn mesh_exists(ir: &Ir, op: Op, tables: &mut SymbolTables) -> Verdict {
    let groups = op.property(ir, "replica_groups").and_then(|groups| REPLICA_GROUP_MESH_AXES.parameters_of(groups));
    match groups {
        Some(&[mesh, _]) if mesh.as_flat_symbol_ref().is_some() => tables.require(ir, op, mesh).map(drop),
        _ => Ok(()),
    }
}

pub(crate) fn process_id(_: &Parts<'_>) -> Inferred {
    one(scalar_of(Type::new(TypeKind::Integer { width: 32, signedness: Signedness::Unsigned })))
}

/// Checks that `whole` is several of `part`, joined along the dimension in the property `name`.
fn check_parts(op: &Parts<'_>, name: &str, part: Tensor, whole: Tensor) -> Verdict {
    part.same_rank(whole)?;
    let joined = op.dim(name, part)?;
    for dim in (0..part.rank()).filter(|&dim| dim != joined) {
        part.same_extent(dim, whole, dim)?;
    }
    let [small, large] = [part, whole].map(|tensor| tensor.extent(joined).size());
    ensure!(small != Some(0) && large != Some(0), "cannot have an extent of 0 in dimension {joined}");
    if let (Some(small), Some(large)) = (small, large) {
        ensure!(
            large % small == 0,
            "has {large} in dimension {joined} of {}, which is no multiple of the {small} of {}",
            whole.role,
            part.role
        );
    }
    Ok(())
}

pub(crate) fn all_gather(ir: &Ir, gather: AllGather) -> Verdict {
    let op = Parts::of(ir, *gather);
    check_groups(&op, GroupSize::Same)?;
    check_channel(&op, 0)?;
    let inputs = op.group("an operand", op.operands)?;
    ensure!(inputs.len() == gather.outputs(ir).len(), "needs as many results as operands");
    for (&input, &output) in inputs.iter().zip(gather.outputs(ir)) {
        let output = result_of(ir, output)?;
        input.same_element(output)?;
        check_parts(&op, "all_gather_dim", input, output)?;
    }
    Ok(())
}

/// The element type that the op's region makes of those of `input`.
fn reduced_element(op: &Parts<'_>, input: Tensor) -> Result<Type, Diagnostic> {
    Ok(reduced_elements(op.signature(0), &[input], &[scalar_of(input.element)], &[])?[0])
}

pub(crate) fn all_reduce(op: &Parts<'_>) -> Inferred {
    check_groups(op, GroupSize::Any)?;
    check_channel(op, 1)?;
    let inputs = op.group("an operand", op.operands)?;
    inputs.iter().map(|&input| Ok(input.ty.with_element(reduced_element(op, input)?))).collect()
}

pub(crate) fn reduce_scatter(ir: &Ir, scatter: ReduceScatter) -> Verdict {
    let op = Parts::of(ir, *scatter);
    check_groups(&op, GroupSize::Same)?;
    check_channel(&op, 1)?;
    let operand = operand_of(ir, scatter.operand(ir))?;
    let result = result_of(ir, scatter.result(ir))?;
    check_parts(&op, "scatter_dimension", result, operand)?;
    if !ends_in_carried_op(ir, *scatter) {
        let element = reduced_element(&op, operand)?;
        ensure!(elements_fit(element, result.element), "reduces to `{element}`, but its result is `{}`", result.ty);
    }
    Ok(())
}

pub(crate) fn all_to_all(op: &Parts<'_>) -> Inferred {
    let count = op.property("split_count", |count| count.as_i64().filter(|&count| count > 0))?;
    check_groups(op, GroupSize::Exactly(count))?;
    let exchanged = |&input: &Tensor| {
        let split = op.dim("split_dimension", input)?;
        let joined = op.dim("concat_dimension", input)?;
        let mut extents = input.extents();
        if let Extent::Static(size) = extents[split] {
            ensure!(size % count == 0, "cannot split the {size} of dimension {split} into {count} equal parts");
        }
        extents[split] = extents[split].map(|size| size / i128::from(count))?;
        extents[joined] = extents[joined].map(|size| size * i128::from(count))?;
        Ok(tensor_of(&extents, input.element))
    };
    op.group("an operand", op.operands)?.iter().map(exchanged).collect()
}

pub(crate) fn collective_broadcast(op: &Parts<'_>) -> Inferred {
    let groups = op.property("replica_groups", Some)?;
    if !REPLICA_GROUP_MESH_AXES.describes(groups) {
        check_distinct("`replica_groups`", &mut id_table("replica_groups", groups)?.0)?;
    }
    Ok(op.types())
}

pub(super) fn check_pairs(pairs: Attr) -> Verdict {
    let (ids, columns) = id_table("source_target_pairs", pairs)?;
    ensure!(columns == 2, "needs rows of 2 in `source_target_pairs`, but has rows of {columns}");
    for (column, what) in ["its sources", "its targets"].into_iter().enumerate() {
        check_distinct(what, &mut ids.iter().copied().skip(column).step_by(2).collect::<Vec<_>>())?;
    }
    Ok(())
}

pub(crate) fn collective_permute(op: &Parts<'_>) -> Inferred {
    check_pairs(op.property("source_target_pairs", Some)?)?;
    Ok(op.types())
}
