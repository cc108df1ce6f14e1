//! What `canonicalize` does. No op here changes a value, only where its parts are.

use ir_core::{Attr, Ir, Op, Rewriter, SymbolTables, Values};

use super::attrs::{
    ALL_TO_ALL_PARAMS, AXIS_REF_LIST, AXIS_REF_LISTS, DIMENSION_SHARDING, SHARDING, SHARDING_PER_VALUE, items, parts,
};
use super::axes::remove_suffix;
use super::ops::{
    AllGather, AllReduce, AllSlice, AllToAll, CollectivePermute, ManualComputation, ReduceScatter, Reshard,
};
use super::shardings::{Sharding, written_for};
use crate::shared::dims::number;

/// How many users of a value are searched for one that is like the op at hand. `cse` finds the rest.
const MOST_USERS_SEARCHED: usize = 32;

/// `reshard(reshard(x, a), b)` becomes `reshard(x, b)`, if nothing else needs the sharding `a`.
pub(super) fn reshard_of_reshard(rw: &mut Rewriter<'_>, outer: Reshard) -> Option<()> {
    let inner: Reshard = outer.input(rw).producer(rw)?;
    if !inner.result(rw).has_one_use(rw) {
        return None;
    }
    let input = inner.input(rw);
    rw.replace(inner, &[input]);
    Some(())
}

/// The second of two `reshard(x, a)` in a block becomes the first.
pub(super) fn repeated_reshard(rw: &mut Rewriter<'_>, reshard: Reshard) -> Option<()> {
    let is_earlier_twin = |other: &Reshard| {
        other.sharding(rw) == reshard.sharding(rw)
            && other.attributes(rw) == reshard.attributes(rw)
            && other.block(rw) == reshard.block(rw)
            && other.is_before(rw, *reshard)
    };
    let users = reshard.input(rw).users(rw).take(MOST_USERS_SEARCHED);
    let twin = users.filter_map(|user| user.cast::<Reshard>(rw)).find(is_earlier_twin)?.result(rw);
    rw.replace(reshard, &[twin]);
    Some(())
}

/// `manual_computation(%a, %b) (%x, %y) { uses only %y }` becomes `manual_computation(%b) (%y)`. One sharding stays
/// at least, as that names the mesh of the manual axes.
pub(super) fn unused_manual_operands(rw: &mut Rewriter<'_>, op: ManualComputation) -> Option<()> {
    let block = op.body(rw).entry(rw)?;
    let mut is_kept: Vec<bool> = block.arguments(rw).iter().map(|argument| !argument.is_unused(rw)).collect();
    if op.outputs(rw).is_empty() && !is_kept.contains(&true) && !parts(op.manual_axes(rw)).is_empty() {
        *is_kept.first_mut()? = true;
    }
    if !is_kept.contains(&false) || is_kept.len() != op.tensors(rw).len() {
        return None;
    }
    let kept = || (0..is_kept.len()).filter(|&index| is_kept[index]);
    let tensors: Values = kept().map(|index| op.tensors(rw)[index]).collect();
    let shardings: Vec<Attr> = kept().filter_map(|index| parts(op.in_shardings(rw)).get(index).copied()).collect();
    rw.modify(op, |ir| {
        ir.set_operands(*op, &tensors);
        ir.set_attribute(*op, "in_shardings", SHARDING_PER_VALUE.attr(&shardings));
        ir.erase_arguments(block, |index| !is_kept[index]);
    });
    Some(())
}

/// Gives the users of a collective its operand. One that has no sharding will not do for another collective.
fn bypass(rw: &mut Rewriter<'_>, op: Op, tensor: ir_core::Value) -> Option<()> {
    let needs_sharding = |user: Op| user.property(rw, "out_sharding").is_some();
    if written_for(rw, tensor).is_none() && op.result(rw, 0).users(rw).any(needs_sharding) {
        return None;
    }
    rw.replace(op, &[tensor]);
    Some(())
}

/// `all_gather [{}, {}] %x` becomes `%x`, and so for the others whose first property is their axes.
pub(super) fn without_axes(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (_, axes) = op.properties(rw).find(|&(name, _)| name != "out_sharding")?;
    let is_blank = |&list: &Attr| AXIS_REF_LIST.describes(list) && parts(list).is_empty();
    if !parts(axes).iter().all(is_blank) {
        return None;
    }
    bypass(rw, op, op.operand(rw, 0))
}

/// `all_slice axes (all_gather axes %x)` becomes `%x`: each device keeps the part that it had.
pub(super) fn slice_of_gather(rw: &mut Rewriter<'_>, slice: AllSlice) -> Option<()> {
    let gather: AllGather = slice.tensor(rw).producer(rw)?;
    if gather.gathering_axes(rw) != slice.slicing_axes(rw) {
        return None;
    }
    bypass(rw, *slice, gather.tensor(rw))
}

fn axes_of_dims(sharding: Attr) -> impl Iterator<Item = Attr> {
    items(parts(sharding)[1]).iter().map(|&dim| parts(dim)[0])
}

/// `collective_permute %x` becomes `%x`, if that has the same axes of the same mesh in each dimension.
pub(super) fn permute_to_same(rw: &mut Rewriter<'_>, permute: CollectivePermute) -> Option<()> {
    let tensor = permute.tensor(rw);
    let before = written_for(rw, tensor)?;
    let after = permute.out_sharding(rw);
    if parts(before)[0] != parts(after)[0] || !axes_of_dims(before).eq(axes_of_dims(after)) {
        return None;
    }
    bypass(rw, *permute, tensor)
}

/// `all_to_all [b] (all_to_all [a] %x)` becomes `all_to_all [a, b] %x`, if the moves share no dimension.
pub(super) fn all_to_all_chain(rw: &mut Rewriter<'_>, outer: AllToAll) -> Option<()> {
    let inner: AllToAll = outer.tensor(rw).producer(rw)?;
    let mut moves = [parts(inner.params(rw)), parts(outer.params(rw))].concat();
    let mut dims: Vec<i64> = moves.iter().flat_map(|&one| &parts(one)[1..]).map(|&dim| number(dim)).collect();
    dims.sort_unstable();
    if !inner.result(rw).has_one_use(rw) || dims.windows(2).any(|pair| pair[0] == pair[1]) {
        return None;
    }
    moves.sort_by_key(|&one| number(parts(one)[1]));
    let tensor = inner.tensor(rw);
    rw.set_attribute(outer, "params", ALL_TO_ALL_PARAMS.attr(&moves));
    rw.replace(inner, &[tensor]);
    Some(())
}

/// `all_slice [{"x", "z"}] (all_reduce {"x"} %t)` becomes `all_slice [{"z"}] (reduce_scatter [{"x"}] %t)`. Only if
/// the reduced axes are the first that are sliced, and nothing but such slices needs the whole sum.
pub(super) fn slice_of_reduce(rw: &mut Rewriter<'_>, slice: AllSlice) -> Option<()> {
    let reduce: AllReduce = slice.tensor(rw).producer(rw)?;
    let is_twin = |user: Op| user.is::<AllSlice>(rw) && user.properties(rw).eq(slice.properties(rw));
    if !reduce.result(rw).users(rw).all(is_twin) {
        return None;
    }
    let reduced = parts(reduce.reduction_axes(rw));
    let split =
        |&list: &Attr| parts(list).split_at(parts(list).iter().take_while(|axis| reduced.contains(axis)).count());
    let (firsts, rests): (Vec<&[Attr]>, Vec<&[Attr]>) = parts(slice.slicing_axes(rw)).iter().map(split).unzip();
    if reduced.is_empty() || firsts.iter().map(|axes| axes.len()).sum::<usize>() != reduced.len() {
        return None;
    }
    let per_dim =
        |lists: &[&[Attr]]| AXIS_REF_LISTS.attr(&lists.iter().map(|axes| AXIS_REF_LIST.attr(axes)).collect::<Vec<_>>());
    let between = before_slicing(rw, slice, &rests)?;
    let scatter = ReduceScatter::build(reduce.tensor(rw))
        .reduce_scatter_axes(per_dim(&firsts))
        .out_sharding(between)
        .at(reduce.location(rw));
    let slices: Vec<Op> = reduce.result(rw).users(rw).collect();
    rw.set_insert_point(ir_core::InsertPoint::Before(*reduce));
    rw.replace_with(reduce, scatter);
    for &twin in &slices {
        rw.set_attribute(twin, "slicing_axes", per_dim(&rests));
        if twin != *slice && twin.block(rw) == slice.block(rw) && slice.is_before(rw, twin) {
            let result = slice.result(rw);
            rw.replace(twin, &[result]);
        }
    }
    Some(())
}

/// The sharding of the result of `slice`, without the axes `rests` at the end of each dimension.
fn before_slicing(ir: &Ir, slice: AllSlice, rests: &[&[Attr]]) -> Option<Attr> {
    let stated = slice.out_sharding(ir);
    if rests.iter().all(|axes| axes.is_empty()) {
        return Some(stated);
    }
    let Sharding { mesh, dims, .. } = Sharding::read(ir, *slice, stated, &mut SymbolTables::default()).ok()??;
    let mut written = Vec::new();
    for (mut spans, rest) in dims.into_iter().zip(rests) {
        remove_suffix(&mut spans, &mesh.spans(rest).ok()?).ok()?;
        let axes: Vec<Attr> = spans.into_iter().map(|span| mesh.axis_ref(span)).collect();
        written.push(DIMENSION_SHARDING.attr(&[Attr::array(&axes), Attr::bool(false)]));
    }
    let mut values = parts(stated).to_vec();
    values[1] = Attr::array(&written);
    Some(SHARDING.attr(&values))
}
