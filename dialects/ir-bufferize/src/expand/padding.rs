//! `tensor.pad`, as a fill and a copy.

use ir_core::{Op, Rewriter, Value, Values};
use ir_dialects::arith::IntPredicate;
use ir_dialects::arith::build::{BinaryOp, binary, cmpi, index};
use ir_dialects::scf;
use ir_dialects::shapes::{Mixed, MixedList, Slice, StoredList, index_value};
use ir_dialects::tensor::ops::{InsertSlice, Pad};

use crate::build::{compute, empty, extents, fill, inline_body, tabulate};

const LOW: StoredList = StoredList { numbers: "static_low", values: "low" };
const HIGH: StoredList = StoredList { numbers: "static_high", values: "high" };

/// The extents of the result of `pad`, whose source has those of `source`.
pub(crate) fn padded_sizes(rw: &mut Rewriter<'_>, pad: Pad, source: Value) -> MixedList {
    let location = pad.location(rw);
    let mut sizes = extents(rw, source, location);
    for margins in [LOW, HIGH].map(|side| side.of(rw, *pad)) {
        for (size, margin) in sizes.iter_mut().zip(margins) {
            *size = compute(rw, BinaryOp::AddI, *size, margin, location);
        }
    }
    sizes
}

/// Writes the padding into `output`, and anything where the source will go. The body of `pad` is used up.
pub(crate) fn fill_with_padding(rw: &mut Rewriter<'_>, pad: Pad, output: Value) -> Op {
    let location = pad.location(rw);
    let body = pad.body(rw);
    let is_harmless = body.ops(rw).all(|op| op.has_no_effects(rw) && op.is_speculatable(rw));
    if is_harmless && body.arguments(rw).iter().all(|argument| argument.is_unused(rw)) {
        let value = inline_body(rw, body, &[])[0];
        return fill(rw, value, output, location);
    }
    if is_harmless {
        return tabulate(rw, output, location, |rw, indices| inline_body(rw, body, indices)[0]);
    }
    // The body may trap or have effects, so it must run for the margins alone.
    let whole = extents(rw, output, location);
    let margins: Vec<(Mixed, Mixed)> = LOW.of(rw, *pad).into_iter().zip(HIGH.of(rw, *pad)).collect();
    let mut bounds = Vec::new();
    for (&size, (low, high)) in whole.iter().zip(margins) {
        let end = compute(rw, BinaryOp::SubI, size, high, location);
        bounds.push([low, end].map(|bound| index_value(rw, bound, location)));
    }
    let element = output.ty(rw).element_or_self();
    tabulate(rw, output, location, |rw, indices| {
        let zero = rw.value(index(0, location));
        let mut is_margin = rw.folded_value(cmpi(IntPredicate::Ne, zero, zero, location));
        for (&position, &[start, end]) in indices.iter().zip(&bounds) {
            for (predicate, bound) in [(IntPredicate::Slt, start), (IntPredicate::Sge, end)] {
                let is_outside = rw.value(cmpi(predicate, position, bound, location));
                is_margin = rw.folded_value(binary(BinaryOp::OrI, is_outside, is_margin, location));
            }
        }
        let anything = |rw: &mut Rewriter<'_>| {
            Values::from_slice(&[rw.value(ir_dialects::ub::ops::Poison::at(location).result(element))])
        };
        scf::build::if_else(rw, is_margin, &[element], location, |rw| inline_body(rw, body, indices), anything)
            .result(rw, 0)
    })
}

/// `pad %t` becomes `insert_slice %t into fill(empty)`.
pub(crate) fn pad_to_insertion(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let pad = op.cast::<Pad>(rw)?;
    let location = pad.location(rw);
    let source = pad.source(rw);
    let ty = pad.result(rw).ty(rw);
    let sizes = padded_sizes(rw, pad, source);
    let output = empty(rw, ty, &sizes, location);
    let filled = fill_with_padding(rw, pad, output).result(rw, 0);
    let slice = Slice::dense(LOW.of(rw, op), extents(rw, source, location));
    let insertion = slice.add_to(InsertSlice::at(location).operand(source).operand(filled)).result(ty);
    rw.replace_with(op, insertion);
    Some(())
}
