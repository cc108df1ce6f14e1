//! What becomes of `tensor.empty` before bufferization.

use ir_core::{Attr, Dominance, InsertPoint, Ir, Op, Rewriter, Value};
use ir_dialects::bufferization::ops::{AllocTensor, Materialize, ToTensor};
use ir_dialects::linalg::Structured;
use ir_dialects::shapes::Slice;
use ir_dialects::tensor::ops::{Cast, Empty, ExtractSlice, Insert, InsertSlice, ParallelInsertSlice};
use ir_dialects::vector::ops::TransferWrite;

use crate::build::is_tensor;
use crate::flow::Source;

/// `tensor.empty` becomes `bufferization.alloc_tensor`, which `cse` does not merge.
pub(crate) fn to_alloc_tensor(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let empty = op.cast::<Empty>(rw)?;
    let state = AllocTensor::build(empty.sizes(rw), None, None).result(op.result_type(rw, 0)).at(op.location(rw));
    rw.replace_with(op, state);
    Some(())
}

/// The operand that `value` is a new version of.
fn destination(ir: &Ir, value: Value) -> Option<Source> {
    let op = value.op(ir)?;
    let index = if let Some(structured) = op.cast::<Structured>(ir) {
        structured.inputs(ir).len() + value.index(ir)
    } else if op.is::<Insert>(ir) || op.is::<InsertSlice>(ir) || op.is::<TransferWrite>(ir) {
        1
    } else if let Some(each) = op.cast::<ir_dialects::scf::ops::Forall>(ir) {
        op.operands(ir).len() - each.shared(ir).len() + value.index(ir)
    } else {
        return op.is::<Cast>(ir).then_some(Source { op, index: 0 });
    };
    Some(Source { op, index })
}

/// `insert_slice(op outs(empty)) into %t` becomes `insert_slice(op outs(extract_slice %t)) into %t`, which bufferizes
/// with no copy. Any contents will do for undefined ones, and the updates in between keep the extents.
pub(crate) fn eliminate(rw: &mut Rewriter<'_>, op: Op, dominance: &mut Dominance) -> Option<()> {
    const LONGEST_CHAIN: usize = 128;
    let materialize = op.cast::<Materialize>(rw);
    if !op.is::<InsertSlice>(rw) && !op.is::<ParallelInsertSlice>(rw) && materialize.is_none() {
        return None;
    }
    let chain = std::iter::successors(destination(rw, op.operand(rw, 0)), |source| destination(rw, source.value(rw)));
    let first = chain.take(LONGEST_CHAIN).find(|source| source.value(rw).producer::<Empty>(rw).is_some())?;
    let empty = first.value(rw);
    let ty = op.operand(rw, 0).ty(rw);
    let target = op.operand(rw, 1);
    let is_restricted = materialize.is_some_and(|op| op.restrict(rw).is_some());
    // In another block the slice might be taken where the insertion is not made, and be out of bounds.
    let anchor = op.parent(rw).filter(|_| op.is::<ParallelInsertSlice>(rw)).unwrap_or(op);
    if first.op.block(rw) != anchor.block(rw)
        || !is_tensor(rw, target) && !is_restricted
        || ty.rank() != empty.ty(rw).rank()
        || !op.operands(rw)[1..].iter().all(|&needed| dominance.value_dominates(rw, needed, first.op))
    {
        return None;
    }

    let location = op.location(rw);
    rw.set_insert_point(InsertPoint::Before(first.op));
    let mut part = match materialize {
        None => rw.value(Slice::of(rw, op).add_to(ExtractSlice::at(location).operand(target)).result(ty)),
        Some(_) if is_tensor(rw, target) => target,
        Some(_) => {
            // Only one op may hold the promise.
            rw.modify(op, |ir| ir.remove_attribute(op, "restrict"));
            let whole = ir_core::Type::tensor(crate::build::shape_of(rw, target), ty.element_or_self());
            rw.value(ToTensor::build(target).tensor(whole).restrict(Attr::UNIT).writable(Attr::UNIT).at(location))
        }
    };
    if part.ty(rw) != empty.ty(rw) {
        part = rw.value(Cast::build(part).dest(empty.ty(rw)).at(location));
    }
    rw.set_operand(first.op, first.index, part);
    if let Some(unused) = empty.op(rw).filter(|op| op.is_unused(rw)) {
        rw.erase(unused);
    }
    Some(())
}
