//! Loops that only fill a row with one byte. LLVM would find them by itself, but Cranelift does not.

use ir_opt::dialects::arith::build::{BinaryOp, CastOp, binary, cast, constant, index};
use ir_opt::dialects::memref::ops::{ExtractMetadata, ExtractPointer, Store};
use ir_opt::dialects::scf::ops::For;
use ir_opt::dialects::shapes::Strided;
use ir_opt::ir::{Attr, InsertPoint, Rewriter, Type, Value};
use ir_opt::llvm::ops::IntToPtr;
use ir_opt::llvm::ops::intrinsics::Memset;
use ir_opt::llvm::types::pointer;

use crate::data::element_size;

/// A shorter loop costs less than a call.
const FEWEST_ELEMENTS: i64 = 32;

pub(super) fn replace_all(rw: &mut Rewriter<'_>) {
    for each in rw.root().descendants(rw).into_iter().filter_map(|op| op.cast::<For>(rw)).collect::<Vec<_>>() {
        replace(rw, each);
    }
}

/// `for %i = 0 to %n { store %v, %m[.., %i] }` becomes a `memset`, if the row has no gaps and `%v` is a byte or all zeros.
fn replace(rw: &mut Rewriter<'_>, each: For) -> Option<()> {
    let body = each.body(rw).only_block(rw)?;
    let store = body.first_op(rw)?.cast::<Store>(rw).filter(|store| store.next(rw) == body.last_op(rw))?;
    let &[counter] = body.arguments(rw) else { return None };
    let buffer = store.memref(rw);
    let value = store.value(rw);
    let ty = value.ty(rw);
    let is_fill = counter.has_one_use(rw)
        && store.indices(rw).last() == Some(&counter)
        && each.lower(rw).constant_int(rw) == Some(0)
        && each.step(rw).constant_int(rw) == Some(1)
        && each.upper(rw).constant_int(rw).is_none_or(|count| count >= FEWEST_ELEMENTS)
        && Strided::of(buffer.ty(rw))?.strides.last() == Some(&1)
        && (ty == Type::I8 || value.constant(rw).is_some() && value.constant(rw) == Attr::zero(ty));
    let size = element_size(ty).filter(|_| is_fill && ty.float_format().is_none_or(|format| format.has_zero()))?;

    let location = store.location(rw);
    rw.set_insert_point(InsertPoint::Before(*each));
    let compute = |rw: &mut Rewriter<'_>, op, lhs, rhs| rw.value(binary(op, lhs, rhs, location));
    let parts = rw.insert(ExtractMetadata::build(buffer).at(location)).cast::<ExtractMetadata>(rw)?;
    let mut first = parts.offset(rw);
    let row: Vec<(Value, Value)> = store.indices(rw).iter().copied().zip(parts.strides(rw).iter().copied()).collect();
    for &(position, stride) in &row[..row.len() - 1] {
        let distance = compute(rw, BinaryOp::MulI, position, stride);
        first = compute(rw, BinaryOp::AddI, first, distance);
    }
    let [zero, size] = [0, size as i64].map(|number| rw.value(index(number, location)));
    let count = compute(rw, BinaryOp::MaxSI, each.upper(rw), zero);
    let [distance, length] = [first, count].map(|elements| compute(rw, BinaryOp::MulI, elements, size));
    let start = rw.value(ExtractPointer::build(buffer).at(location));
    let start = compute(rw, BinaryOp::AddI, start, distance);
    let [start, length] = [start, length].map(|number| rw.value(cast(CastOp::IndexCast, number, Type::I64, location)));
    let start = rw.value(IntToPtr::build(start).res(pointer(0)).at(location));
    let byte = if ty == Type::I8 { value } else { rw.value(constant(Attr::int(Type::I8, 0), location)) };
    rw.insert(Memset::build(start, byte, length).isVolatile(Attr::bool(false)).at(location));
    rw.erase(each);
    Some(())
}
