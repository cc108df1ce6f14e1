//! Feeds, channels and futures.

use ir_core::{Attr, Ir, Op, OpName, Type, Verdict, bail, ensure};

use super::collectives::check_pairs;
use crate::shared::constraints::{TENSOR, is_array_of, is_on, is_token};
use crate::shared::dims::{check_length, number};
use crate::shared::inference::{Inferred, Parts, one};
use crate::stablehlo::attrs::{CHANNEL_HANDLE, FUTURE_TYPE};
use crate::stablehlo::ops::{
    AllGather, AllReduce, AllToAll, CollectiveBroadcast, CollectivePermute, DynamicSlice, DynamicUpdateSlice, Infeed,
    Recv, ReduceScatter, Send, Slice,
};

const ASYNCHRONOUS: [OpName; 9] = [
    AllGather::NAME,
    AllReduce::NAME,
    AllToAll::NAME,
    CollectiveBroadcast::NAME,
    CollectivePermute::NAME,
    ReduceScatter::NAME,
    Slice::NAME,
    DynamicSlice::NAME,
    DynamicUpdateSlice::NAME,
];

pub(crate) fn async_start(op: &Parts<'_>) -> Inferred {
    let Some(body) = op.signature(0) else { bail!("needs its region") };
    body.takes("region", &op.types())?;
    let mut ops = op.regions[0].ops(op.ir);
    let is_allowed = |inner: Op| ASYNCHRONOUS.contains(&inner.name(op.ir)) || !inner.def(op.ir).is_registered();
    ensure!(
        ops.next().is_some_and(is_allowed) && ops.count() == 1,
        "needs one collective or slicing op in its region, and a return"
    );
    let is_valid = !body.returned.is_empty() && body.returned.iter().all(|&ty| TENSOR.accepts(ty));
    ensure!(is_valid, "needs its region to return tensors");
    let members: Vec<Attr> = body.returned.into_iter().map(Attr::from).collect();
    one(FUTURE_TYPE.ty(&[Attr::array(&members)]))
}

pub(crate) fn async_done(op: &Parts<'_>) -> Inferred {
    let [future] = op.leading_types()?;
    let members = FUTURE_TYPE.parameters_of(future).and_then(|parameters| parameters[0].as_array());
    Ok(members.unwrap_or_default().iter().filter_map(|member| member.as_type()).collect())
}

fn check_tensors_and_token(results: &[Type]) -> Verdict {
    let is_valid =
        results.split_last().is_some_and(|(&last, others)| is_token(last) && others.iter().all(|ty| ty.is_tensor()));
    ensure!(is_valid, "needs tensors as its results, and then one token");
    Ok(())
}

pub(crate) fn infeed(ir: &Ir, op: Infeed) -> Verdict {
    let results = op.result_types(ir);
    check_tensors_and_token(&results)?;
    let Some(layout) = op.layout(ir) else { return Ok(()) };
    check_length("layout", layout.as_array().map_or(0, <[Attr]>::len), results.len() - 1)?;
    let is_valid = is_array_of(layout, |dims| is_array_of(dims, |dim| dim.as_int().is_some()));
    ensure!(is_valid, "needs an array of integers for each tensor in `layout`, but has `{layout}`");
    Ok(())
}

const DEVICE_TO_DEVICE: (i64, &str) = (1, "from device to device");
const DEVICE_TO_HOST: (i64, &str) = (2, "from device to host");
const HOST_TO_DEVICE: (i64, &str) = (3, "from host to device");

fn check_channel(channel: Attr, (wanted, meaning): (i64, &str), pairs: Option<Attr>) -> Verdict {
    let kind = CHANNEL_HANDLE.parameters_of(channel).map_or(wanted, |parameters| number(parameters[1]));
    ensure!(kind == wanted, "needs a channel of type {wanted}, {meaning}, for its `is_host_transfer`, but has {kind}");
    pairs.filter(|pairs| pairs.as_dense().is_some_and(|dense| !dense.is_empty())).map_or(Ok(()), check_pairs)
}

pub(crate) fn send(ir: &Ir, op: Send) -> Verdict {
    let wanted = if is_on(op.is_host_transfer(ir)) { DEVICE_TO_HOST } else { DEVICE_TO_DEVICE };
    check_channel(op.channel_handle(ir), wanted, op.source_target_pairs(ir))
}

pub(crate) fn recv(ir: &Ir, op: Recv) -> Verdict {
    let wanted = if is_on(op.is_host_transfer(ir)) { HOST_TO_DEVICE } else { DEVICE_TO_DEVICE };
    check_channel(op.channel_handle(ir), wanted, op.source_target_pairs(ir))?;
    check_tensors_and_token(&op.result_types(ir))
}
