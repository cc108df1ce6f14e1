//! `linalg.softmax` on buffers.

use ir_core::{ApFloat, Attr, Rewriter, Value, Values};
use ir_dialects::arith::build::{BinaryOp, binary, constant};
use ir_dialects::linalg::ops::Softmax;
use ir_dialects::math;
use ir_dialects::memref::ops::{Load, Store};

use crate::build::{extents, loop_nest};

/// Each row takes three loops: for its maximum, for the exponentials of the differences to that and their sum, and to
/// divide by the sum. Input and output may be one buffer.
pub(super) fn to_loops(rw: &mut Rewriter<'_>, op: Softmax) -> Option<()> {
    let input = op.input(rw);
    let output = op.output(rw);
    let location = op.location(rw);
    let format =
        input.ty(rw).element()?.float_format().filter(|_| input.ty(rw).element() == output.ty(rw).element())?;
    let dim = op.dimension(rw).as_i64()? as usize;
    input.ty(rw).rank().filter(|&rank| dim < rank && output.ty(rw).rank() == Some(rank))?;
    let mut rows = extents(rw, input, location);
    let length = [rows.remove(dim)];
    let [least, zero] = [ApFloat::largest(format, true), ApFloat::zero(format)]
        .map(|number| rw.value(constant(Attr::float(number), location)));
    let apply = |rw: &mut Rewriter<'_>, op, lhs, rhs| rw.value(binary(op, lhs, rhs, location));
    loop_nest(rw, &rows, &[], location, &mut |rw, row, _| {
        let at = |column: &[Value]| [&row[..dim], column, &row[dim..]].concat();
        let load =
            |rw: &mut Rewriter<'_>, buffer, column: &[Value]| rw.value(Load::build(buffer, &at(column)).at(location));
        let greatest = loop_nest(rw, &length, &[least], location, &mut |rw, column, so_far| {
            let element = load(rw, input, column);
            Values::from_slice(&[apply(rw, BinaryOp::MaxNumF, so_far[0], element)])
        });
        let sum = loop_nest(rw, &length, &[zero], location, &mut |rw, column, so_far| {
            let element = load(rw, input, column);
            let difference = apply(rw, BinaryOp::SubF, element, greatest[0]);
            let power = rw.value(math::ops::Exp::build(difference).at(location));
            rw.insert(Store::build(power, output, &at(column)).at(location));
            Values::from_slice(&[apply(rw, BinaryOp::AddF, so_far[0], power)])
        });
        loop_nest(rw, &length, &[], location, &mut |rw, column, _| {
            let power = load(rw, output, column);
            let share = apply(rw, BinaryOp::DivF, power, sum[0]);
            rw.insert(Store::build(share, output, &at(column)).at(location));
            Values::new()
        })
    });
    rw.erase(op);
    Some(())
}
