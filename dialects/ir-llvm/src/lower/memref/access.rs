//! Reading, writing and copying elements.

use ir_core::{Attr, Block, Op, OpState, Type, Value};
use ir_dialects::memref::ops;
use ir_lower::for_llvm::is_contiguous;

use crate::attrs::{AtomicBinOp, AtomicOrdering};
use crate::lower::body::Lowerer;
use crate::lower::build::known_size;
use crate::lower::{Outcome, Refusal};
use crate::ops::intrinsics::{Memmove, Prefetch};
use crate::ops::{AtomicRmw, Bitcast, Br, CmpXchg, Load, Store};

/// The address of the element that `op` names.
fn element_address(l: &mut Lowerer<'_>, op: Op, is_within: bool) -> Value {
    let indices = l.operand_values(op, "indices");
    l.address(op.operands_named(l, "memref")[0], &indices, is_within)
}

/// An element that is a vector may be only as aligned as its scalars: `vector.type_cast` makes such memrefs.
fn with_hints(l: &mut Lowerer<'_>, state: OpState, op: Op, element: Type) -> OpState {
    let mut alignment = op.property(l, "alignment");
    if alignment.is_none() && element.is_vector() {
        alignment = Some(Attr::int(Type::I64, l.scalar_alignment(element)));
    }
    let is_nontemporal = op.property(l, "nontemporal").and_then(Attr::as_bool) == Some(true);
    let state =
        state.with_optional("alignment", alignment).with_optional("nontemporal", is_nontemporal.then_some(Attr::UNIT));
    l.with_attributes_of(state, op)
}

pub(super) fn load(l: &mut Lowerer<'_>, op: ops::Load) -> Outcome {
    let address = element_address(l, *op, true);
    let element = op.value(l).ty(l);
    let state = Load::build(address).res(l.ty(element)).at(l.location);
    let state = with_hints(l, state, *op, element);
    let loaded = l.emit(state);
    l.give(*op, loaded)
}

pub(super) fn store(l: &mut Lowerer<'_>, op: ops::Store) -> Outcome {
    let address = element_address(l, *op, true);
    let state = Store::build(l.value(op.value(l)), address).at(l.location);
    let state = with_hints(l, state, *op, op.value(l).ty(l));
    l.insert(state);
    Ok(())
}

pub(super) fn prefetch(l: &mut Lowerer<'_>, op: ops::Prefetch) -> Outcome {
    let address = element_address(l, *op, false);
    let number = |flag: Attr| Attr::int(Type::I32, flag.as_bool().unwrap_or(false).into());
    let state =
        Prefetch::build(address).rw(number(op.isWrite(l))).hint(op.localityHint(l)).cache(number(op.isDataCache(l)));
    l.insert(state.at(l.location));
    Ok(())
}

/// The integer type of the same size, if LLVM can update one atomically.
fn atomic_bits(l: &mut Lowerer<'_>, element: Type) -> Result<Type, Refusal> {
    let width = l.ty(element).width().filter(|&width| width >= 8 && width.is_power_of_two());
    width.map(Type::integer).ok_or_else(|| format!("LLVM cannot update a `{element}` atomically").into())
}

pub(super) fn atomic_update(l: &mut Lowerer<'_>, op: ops::AtomicRmw) -> Outcome {
    use AtomicBinOp::*;
    // By the number of the kind. Products, and updates of small floats, have become `generic_atomic_rmw`.
    #[rustfmt::skip]
    const KINDS: [Option<AtomicBinOp>; 16] = [
        Some(FAdd), Some(Add), Some(And), Some(Xchg), Some(FMaximum), Some(FMax), Some(Max), Some(UMax),
        Some(FMinimum), Some(FMin), Some(Min), Some(UMin), None, None, Some(Or), Some(Xor),
    ];
    let kind = op.kind(l).as_i64().and_then(|kind| *KINDS.get(kind as usize)?).ok_or("LLVM has no such update")?;
    atomic_bits(l, op.value(l).ty(l))?;
    let address = element_address(l, *op, true);
    let state = AtomicRmw::build(address, l.value(op.value(l))).bin_op(kind).ordering(AtomicOrdering::AcqRel);
    let former = l.emit(state.at(l.location));
    l.give(*op, former)
}

/// What the end of a `generic_atomic_rmw` needs from its start.
pub(in crate::lower) struct Exchange {
    address: Value,
    expected: Value,
    again: Block,
    done: Block,
}

/// The body becomes a loop that ends when its result has replaced the very bits that it started from.
pub(super) fn start_exchange(l: &mut Lowerer<'_>, op: ops::GenericAtomicRmw) -> Outcome {
    let element = op.value(l).ty(l);
    let bits = atomic_bits(l, element)?;
    let body = op.body(l).only_block(l).ok_or("its body has several blocks")?;
    let end = body.last_op(l).filter(|end| end.is::<ops::AtomicYield>(l)).ok_or("its body yields nothing")?;
    let gap = l.enter_gap(*op)?;
    let address = element_address(l, *op, true);
    let alignment = known_size(bits).map(|bytes| Attr::int(Type::I64, bytes));
    let first =
        l.emit(Load::build(address).res(bits).ordering(AtomicOrdering::Monotonic).alignment(alignment).at(l.location));
    l.terminate(Br::build(&[first], body).at(l.location));

    l.ir.move_block(body, gap.region, Some(gap.tail));
    let expected = l.ir.add_argument(body, bits, l.location);
    l.retyped_blocks.push((body, 1));
    l.go_to_start(body);
    let ty = l.ty(element);
    let current = l.cast(Bitcast::NAME, expected, ty);
    l.define(body.argument(l, 0), current);
    l.exchanges.insert(end, Exchange { address, expected, again: body, done: gap.tail });
    l.give(*op, current)
}

pub(super) fn end_exchange(l: &mut Lowerer<'_>, op: ops::AtomicYield) -> Outcome {
    let Exchange { address, expected, again, done } =
        l.exchanges.remove(&op).ok_or("its parent has not been lowered")?;
    let new = l.value(op.value(l));
    let new = l.cast(Bitcast::NAME, new, expected.ty(l));
    let state = CmpXchg::build(address, expected, new).success_ordering(AtomicOrdering::AcqRel);
    let outcome = l.emit(state.failure_ordering(AtomicOrdering::Monotonic).at(l.location));
    let found = l.member(outcome, &[0]);
    let has_succeeded = l.member(outcome, &[1]);
    l.branch_if(has_succeeded, (done, &[]), (again, &[found]));
    Ok(())
}

impl Lowerer<'_> {
    /// The two may overlap. Where LLVM can tell that they do not, it makes this a `memcpy`.
    pub fn move_bytes(&mut self, source: Value, target: Value, size: Value) {
        self.insert(Memmove::build(target, source, size).isVolatile(Attr::bool(false)).at(self.location));
    }
}

/// Without gaps it moves bytes, and else it calls `memrefCopy` of MLIR's runtime library.
pub(super) fn copy(l: &mut Lowerer<'_>, op: ops::CopyAll) -> Outcome {
    let memrefs = [op.source(l), op.target(l)];
    let element = l.element_type(memrefs[0]);
    if memrefs.iter().all(|memref| is_contiguous(memref.ty(l))) {
        let descriptor = l.descriptor(memrefs[0]);
        let count = l.product(descriptor.sizes());
        let size = l.size_of(element, count);
        let [source, target] = memrefs.map(|memref| l.start(memref));
        l.move_bytes(source, target, size);
        return Ok(());
    }
    if l.types.index != Type::I64 {
        return Err("it has gaps, and `memrefCopy` takes only indices of 64 bits; run `convert-memref-to-loops`".into());
    }
    let one = l.index(1);
    let size = l.size_of(element, one);
    let [source, target] = memrefs.map(|memref| l.address_of_unranked(memref));
    l.call_runtime("memrefCopy", &[size, source, target], None);
    Ok(())
}

/// A CPU has no engine for transfers, so one is done at once, and there is nothing to wait for.
pub(super) fn start_transfer(l: &mut Lowerer<'_>, op: ops::DmaStart) -> Outcome {
    let operands = op.parts(l).to_vec();
    let place_at = |position: usize| &operands[position..=position + operands[position].ty(l).rank().unwrap_or(0)];
    let source = place_at(0);
    let target = place_at(source.len());
    let count = source.len() + target.len();
    let is_strided = count + 1 + place_at(count + 1).len() < operands.len();
    let types = [source, target].map(|place| place[0].ty(l));
    if is_strided || !types.into_iter().all(is_contiguous) || types[0].element() != types[1].element() {
        return Err("only a transfer without strides or gaps, and of one element type, can be".into());
    }
    let element = l.element_type(source[0]);
    let count = l.value(operands[count]);
    let size = l.size_of(element, count);
    let [source, target] = [source, target].map(|place| {
        let indices = l.values(&place[1..]);
        l.address(place[0], &indices, false)
    });
    l.move_bytes(source, target, size);
    Ok(())
}

pub(super) fn wait_for_transfer(_: &mut Lowerer<'_>, _: Op) -> Outcome {
    Ok(())
}
