//! Patterns for tensors that `linalg.fill` has given one value everywhere.

use ir_core::{AffineExpr, DYNAMIC, Ir, Op, OpState, Rewriter, Value, Values};

use super::insert_forwarding;
use crate::affine::compose::folded_apply;
use crate::linalg::body::forwards_input;
use crate::linalg::ops::{Fill, Pack};
use crate::linalg::structured::Structured;
use crate::shared::edits::replace;
use crate::shared::mixed::{Mixed, MixedList};
use crate::shared::shapes::shape_of;
use crate::shared::slice::Slice;
use crate::tensor::casts::CASTS;
use crate::tensor::ops::{Concat, Extract, InsertSlice, Pad};
use crate::tensor::sizes::{empty_tensor, size_of_dim, sizes_of, sum_of};

/// How many insertions are looked through, so that a long chain of them takes linear time.
const MAX_INSERTIONS: usize = 64;

/// The value that fills `tensor`, and the destination that it was written over. The fill must not convert the
/// value, nor have a body of its own; every pattern here relies on that.
fn filling(ir: &Ir, tensor: Value) -> Option<(Value, Value)> {
    let fill = tensor.producer::<Fill>(ir).filter(|fill| forwards_input(ir, **fill))?;
    Some((fill.operand(ir, 0), fill.operand(ir, 1))).filter(|parts| parts.1 != tensor)
}

/// Whether two values are one, or equal constants.
fn are_equal(ir: &Ir, left: Value, right: Value) -> bool {
    left == right || left.constant(ir).is_some_and(|constant| Some(constant) == right.constant(ir))
}

fn replace_by_fill(rw: &mut Rewriter<'_>, op: Op, value: Value, init: Value) -> Option<()> {
    if Some(value.ty(rw)) != init.ty(rw).element() {
        return None;
    }
    let fill = insert_forwarding(rw, Fill::at(op.location(rw)), value, init);
    CASTS.replace(rw, op, fill.result(rw, 0))
}

/// `extract (fill %v)[%i]` becomes `%v`. An index out of range has no meaning to keep.
pub(in crate::linalg) fn extract_of_fill(rw: &mut Rewriter<'_>, extract: Extract) -> Option<()> {
    let (value, _) = filling(rw, extract.tensor(rw))?;
    CASTS.replace(rw, *extract, value)
}

/// `copy ins(fill %v) outs(%t)` becomes `fill %v outs(%t)`, and likewise for `transpose`, if it does not convert.
pub(in crate::linalg) fn move_of_fill(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (value, _) = filling(rw, op.operand(rw, 0)).filter(|_| forwards_input(rw, op))?;
    replace_by_fill(rw, op, value, op.operand(rw, 1))
}

/// `copy outs(fill %v outs(%t))` becomes `copy outs(%t)`. A copy writes every element, and its body must not read
/// them.
pub(in crate::linalg) fn copy_over_fill(rw: &mut Rewriter<'_>, copy: Structured) -> Option<()> {
    let (_, init) = filling(rw, copy.operand(rw, 1))?;
    (!copy.reads(rw, 1)).then(|| rw.set_operand(copy, 1, init))
}

/// `pack (fill %v) into %t` becomes `fill %v outs(%t)`, if there is no padding or that is `%v` too.
pub(in crate::linalg) fn pack_of_fill(rw: &mut Rewriter<'_>, pack: Pack) -> Option<()> {
    let (value, _) = filling(rw, pack.source(rw))?;
    let is_uniform = pack.padding_value(rw).is_none_or(|padding| are_equal(rw, padding, value));
    (is_uniform && pack.dest(rw).has_one_use(rw)).then(|| replace_by_fill(rw, *pack, value, pack.dest(rw)))?
}

/// Makes `op` work on the destinations of its filled operands, and fills what it gives.
fn fill_afterwards(rw: &mut Rewriter<'_>, op: Op, value: Value, inits: &[Value]) -> Option<()> {
    let mut state = OpState::like(rw, op);
    state.operands[..inits.len()].copy_from_slice(inits);
    let init = rw.value(state);
    replace_by_fill(rw, op, value, init)
}

/// `reshape(fill %v outs(%t))` becomes `fill %v outs(reshape %t)`: a reshape only moves elements.
pub(in crate::linalg) fn reshape_of_fill(rw: &mut Rewriter<'_>, reshape: Op) -> Option<()> {
    let (value, init) = filling(rw, reshape.operand(rw, 0))?;
    fill_afterwards(rw, reshape, value, &[init])
}

/// `concat (fill %v outs(%a)), (fill %v outs(%b))` becomes `fill %v outs(concat %a, %b)`. All inputs must be filled
/// with the same bits.
pub(in crate::linalg) fn concat_of_fills(rw: &mut Rewriter<'_>, concat: Concat) -> Option<()> {
    let (value, _) = filling(rw, concat.operand(rw, 0))?;
    let init = |&input: &Value| filling(rw, input).filter(|parts| are_equal(rw, parts.0, value)).map(|parts| parts.1);
    let inits: Values = concat.inputs(rw).iter().map(init).collect::<Option<_>>()?;
    fill_afterwards(rw, *concat, value, &inits)
}

/// `pad(fill %v)` with the padding `%v` becomes `fill %v outs(empty)`, whose sizes are those of the source plus the
/// margins.
pub(in crate::linalg) fn pad_of_fill(rw: &mut Rewriter<'_>, pad: Pad) -> Option<()> {
    let source = pad.source(rw);
    let location = pad.location(rw);
    let (value, _) = filling(rw, source).filter(|parts| Some(parts.0) == pad.padding(rw))?;
    let shape = shape_of(rw, pad.result(rw));
    let (low, high) = pad.margins(rw);
    let size = |(dim, &extent): (usize, &i64)| match extent {
        DYNAMIC => {
            let inner = size_of_dim(rw, source, dim, location);
            sum_of(rw, &[inner, low[dim], high[dim]], location)
        }
        _ => Mixed::Static(extent),
    };
    let sizes: MixedList = shape.iter().enumerate().map(size).collect();
    let init = rw.value(empty_tensor(&sizes, value.ty(rw), location));
    replace_by_fill(rw, *pad, value, init)
}

/// The first and last position that a slice touches in a dimension, if they are known.
fn span(slice: &Slice, dim: usize) -> Option<(i64, i64)> {
    let [Mixed::Static(offset), Mixed::Static(size), Mixed::Static(stride @ 1..)] =
        [slice.offsets[dim], slice.sizes[dim], slice.strides[dim]]
    else {
        return None;
    };
    Some((offset, (size - 1).checked_mul(stride)?.checked_add(offset)?))
}

/// `insert_slice (pad %s) into (fill %v)` with the padding `%v` becomes `insert_slice %s`, shifted by the low
/// margins.
/// The destination must still hold `%v` there, so insertions since the fill must be known to lie elsewhere. No
/// margin may be negative, and the strides must be constants.
pub(in crate::linalg) fn pad_into_fill(rw: &mut Rewriter<'_>, insert: InsertSlice) -> Option<()> {
    let pad: Pad = insert.source(rw).producer(rw)?;
    let slice = Slice::of(rw, *insert);
    let (low, high) = pad.margins(rw);
    let location = insert.location(rw);
    let cuts_off = low.iter().chain(&high).any(|margin| margin.constant(rw).is_some_and(|margin| margin < 0));
    if low.len() != slice.sizes.len() || cuts_off {
        return None;
    }
    let is_elsewhere = |earlier: &InsertSlice| {
        let other = Slice::of(rw, **earlier);
        (0..low.len()).filter_map(|dim| span(&slice, dim).zip(span(&other, dim))).any(|(a, b)| a.1 < b.0 || b.1 < a.0)
    };
    let before = |dest: &Value| dest.producer(rw).filter(is_elsewhere).map(|earlier| earlier.dest(rw));
    let original = std::iter::successors(Some(insert.dest(rw)), before).take(MAX_INSERTIONS).last()?;
    if filling(rw, original)?.0 != pad.padding(rw)? {
        return None;
    }
    let steps: Vec<i64> = slice.strides.iter().map(|stride| stride.constant(rw)).collect::<Option<_>>()?;
    let offset = |dim: usize| {
        let expr = AffineExpr::symbol(0) * steps[dim] + AffineExpr::symbol(1);
        folded_apply(rw, location, expr, &[], &[low[dim], slice.offsets[dim]])
    };
    let offsets = (0..low.len()).map(offset).collect();
    let inner = Slice { offsets, sizes: sizes_of(rw, pad.source(rw), location), ..slice };
    replace(rw, insert, inner.add_to(InsertSlice::at(location).operand(pad.source(rw)).operand(insert.dest(rw))))
}
