//! Ops of `memref` and `tensor` that once left a part of their shapes unsaid.

use ir_core::{
    Attr, DYNAMIC, Era, InsertPoint, Op, OpParser, OpState, ParseResult, Rewriter, Type, Values, Verdict, ensure,
};

use super::edit::{Checked, extent, heir, needs, numbers, operands, rename, replace, result_type, take};
use super::syntax::{parse_operand_and_comma, parse_tail, tensor_like};
use super::{OldOp, today};
use crate::arith::build::{BinaryOp, binary, index};
use crate::memref::casts::can_cast;
use crate::memref::layout::{collapsed_type, expanded_type};
use crate::shared::lists::ints;
use crate::shared::mixed::parse_mixed;
use crate::shared::reassociation::{Groups, REASSOCIATION, groups_of, merged_extent, verify_reassociation};
use crate::shared::shapes::extents;

pub(super) const OPS: &[OldOp] = &[
    OldOp { names: "linalg.init_tensor", parse: parse_init, translate: init },
    OldOp { names: "tensor_store memref.tensor_store", parse: parse_store, translate: store },
];

/// init = "[" (value | integer) % "," "]" attr-dict ":" type
fn parse_init(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let (sizes, operands) = parse_mixed(p, "[", "]")?;
    state.set("static_sizes", sizes);
    state.operands = p.resolve_each(&operands, Type::INDEX)?;
    let ty = parse_tail(p, state)?;
    state.result_types.push(ty);
    Ok(())
}

fn init(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let ty = result_type(rw, op)?;
    let sizes = take(rw, op, "static_sizes").and_then(|sizes| numbers(sizes, 0));
    let sizes =
        sizes.ok_or_else(|| needs("`static_sizes`"))?.into_iter().map(|size| if size == -1 { DYNAMIC } else { size });
    ensure!(sizes.eq(extents(ty).iter().copied()), "has sizes that are not those of `{ty}`");
    rename(rw, op, "tensor.empty")
}

/// store = value "," value attr-dict ":" type
fn parse_store(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let tensor = parse_operand_and_comma(p)?;
    let buffer = p.operand()?;
    let ty = parse_tail(p, state)?;
    state.operands = p.resolve_all(tensor.position(), &[tensor, buffer], &[tensor_like(ty), ty])?;
    Ok(())
}

fn store(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let state = heir(rw, op, "bufferization.materialize_in_destination").operands(op.operands(rw));
    replace(rw, op, state.with("writable", Attr::UNIT))
}

pub(super) fn update(rw: &mut Rewriter<'_>, op: Op, era: Era) -> Verdict {
    match op.name(rw).as_str() {
        "memref.dim"
            if era <= Era::Standard && op.operands(rw).first().is_some_and(|source| source.ty(rw).is_tensor()) =>
        {
            rename(rw, op, "tensor.dim")
        }
        "tensor.extract" => give_rank(rw, op),
        "tensor.expand_shape" => supply_output_shape(rw, op),
        "memref.expand_shape" => supply_output_shape(rw, op).map(|()| respell_layout(rw, op)),
        "memref.collapse_shape" => {
            respell_layout(rw, op);
            Ok(())
        }
        "memref.subview" | "tensor.extract_slice" if era <= Era::Standard => complete_slice(rw, op, 0),
        "tensor.insert_slice" if era <= Era::Standard => complete_slice(rw, op, 1),
        _ => Ok(()),
    }
}

/// An unranked tensor has as many dimensions as it is given indices.
fn give_rank(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let Some(&source) = op.operands(rw).first() else { return Ok(()) };
    if source.ty(rw).is_tensor() && source.ty(rw).rank().is_none() {
        let shape = vec![DYNAMIC; op.operands(rw).len() - 1];
        let ranked = Type::tensor(&shape, source.ty(rw).element_or_self());
        let cast = rw.value(OpState::new(today("tensor.cast"), op.location(rw)).operand(source).result(ranked));
        rw.set_operand(op, 0, cast);
    }
    Ok(())
}

/// The groups of a reshape, if they fit its types.
fn checked_groups(rw: &Rewriter<'_>, op: Op, collapsed: Type, expanded: Type) -> Checked<Groups> {
    let groups = op.property(rw, "reassociation").filter(|&groups| REASSOCIATION.accepts(groups));
    let groups = groups.ok_or_else(|| needs("a `reassociation`"))?;
    verify_reassociation(groups, collapsed, expanded).map(|()| groups_of(groups))
}

/// A group had at most one dynamic extent, which is what the others leave over.
fn supply_output_shape(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    if op.property(rw, "static_output_shape").is_some() {
        return Ok(());
    }
    let [source] = operands(rw, op)?;
    let result = result_type(rw, op)?;
    let location = op.location(rw);
    let mut values = Values::from_elem(source, 1);
    for (dim, group) in checked_groups(rw, op, source.ty(rw), result)?.into_iter().enumerate() {
        let (unknown, known): (Vec<i64>, Vec<i64>) = extents(result)[group].iter().partition(|&&size| size == DYNAMIC);
        if unknown.is_empty() {
            continue;
        }
        let whole = extent(rw, op, source, dim);
        let others = merged_extent(&known);
        ensure!(unknown.len() == 1 && others > 0, "splits dimension {dim} in a way that its types do not determine");
        let divisor = (others > 1).then(|| rw.value(index(others, location)));
        values.push(divisor.map_or(whole, |divisor| rw.value(binary(BinaryOp::DivSI, whole, divisor, location))));
    }
    rw.modify(op, |ir| ir.set_operands(op, &values));
    rw.set_attribute(op, "static_output_shape", Attr::i64_array(extents(result)));
    Ok(())
}

/// The result of a reshape must spell its layout with `strided`. A cast gives the users what they had.
fn respell_layout(rw: &mut Rewriter<'_>, op: Op) {
    let (&[source, ..], &[result]) = (op.operands(rw), op.results(rw)) else { return };
    let from = source.ty(rw);
    let written = result.ty(rw);
    let wanted = match op.name(rw).as_str() {
        _ if !from.is_memref() || !written.is_memref() => None,
        "memref.expand_shape" => {
            checked_groups(rw, op, from, written).ok().and_then(|groups| expanded_type(from, extents(written), &groups))
        }
        _ => checked_groups(rw, op, written, from).ok().and_then(|groups| collapsed_type(from, &groups)),
    };
    let has_map = [from, written].iter().any(|ty| ty.layout().is_some_and(|layout| layout.as_affine_map().is_some()));
    let Some(wanted) = wanted.filter(|&wanted| has_map && wanted != written && can_cast(wanted, written)) else {
        return;
    };
    let state = OpState::new(today("memref.cast"), op.location(rw)).operand(result).result(written);
    let cast = rw.at(InsertPoint::after(rw, op), |rw| rw.value(state));
    rw.replace_uses_if(result, cast, |ir, user| Some(user.op()) != cast.op(ir));
    rw.modify(op, |ir| ir.set_type(result, wanted));
}

/// A slice could leave out the last dimensions of the operand at `position`, and took them whole.
fn complete_slice(rw: &mut Rewriter<'_>, op: Op, position: usize) -> Verdict {
    let Some(&whole) = op.operands(rw).get(position) else { return Ok(()) };
    let shape = extents(whole.ty(rw));
    for (name, filler) in [("static_offsets", Some(0)), ("static_sizes", None), ("static_strides", Some(1))] {
        let Some(mut list) = op.property(rw, name).map(|list| ints(list).to_vec()) else { continue };
        if list.len() >= shape.len() {
            continue;
        }
        let mut sizes = Values::from(op.operand_group(rw, position + 2));
        for (dim, &size) in shape.iter().enumerate().skip(list.len()) {
            list.push(filler.unwrap_or(size));
            sizes.extend((list[dim] == DYNAMIC).then(|| extent(rw, op, whole, dim)));
        }
        let segments = op.property(rw, "operandSegmentSizes").map_or(0, |sizes| ints(sizes).len());
        ensure!(segments == position + 4, "needs a size for each group of operands");
        rw.modify(op, |ir| ir.set_operand_group(op, position + 2, &sizes));
        rw.set_attribute(op, name, Attr::i64_array(&list));
    }
    Ok(())
}
