//! An unranked memref: its rank, and the address of a ranked descriptor, which is on the stack.

use ir_core::{Attr, InsertPoint, Op, Type, Value};
use ir_dialects::func::ops::{Call, CallIndirect};
use ir_dialects::memref::ops;

use crate::attrs::IntPredicate;
use crate::lower::Outcome;
use crate::lower::body::Lowerer;
use crate::lower::types::{address_space, is_unranked};
use crate::ops::{Alloca, Br};
use crate::types::{pointer, structure};

#[derive(Clone, Copy)]
pub(super) struct Unranked {
    pub rank: Value,
    pub address: Value,
    /// The type of its two pointers.
    data: Type,
}

fn data_pointer(memref: Type) -> Type {
    pointer(address_space(memref).unwrap_or(0))
}

impl Unranked {
    pub fn of(l: &mut Lowerer<'_>, memref: Value) -> Self {
        let data = data_pointer(memref.ty(l));
        let parts = l.parts(memref);
        Self { rank: parts[0], address: parts[1], data }
    }

    /// A descriptor on the stack that is yet to be filled.
    fn allocate(l: &mut Lowerer<'_>, ty: Type, rank: Value) -> Self {
        let mut new = Self { rank, address: l.null(), data: data_pointer(ty) };
        let size = new.size(l);
        let state = Alloca::build(size).res(pointer(0)).elem_type(Type::I8).alignment(Attr::int(Type::I64, 16));
        new.address = l.emit(state.at(l.location));
        new
    }

    pub fn parts(self) -> Vec<Value> {
        vec![self.rank, self.address]
    }

    fn pointer_field(self, l: &mut Lowerer<'_>, number: i64) -> Value {
        let number = l.index(number);
        l.step(self.address, self.data, number)
    }

    /// The address of the offset for 0, and after that of the sizes and the strides.
    fn index_field(self, l: &mut Lowerer<'_>, number: Value) -> Value {
        let first = self.pointer_field(l, 2);
        l.step(first, l.types.index, number)
    }

    pub fn size_field(self, l: &mut Lowerer<'_>, dim: Value) -> Value {
        let one = l.index(1);
        let number = l.add(dim, one);
        self.index_field(l, number)
    }

    fn index_count(self, l: &mut Lowerer<'_>) -> Value {
        let one = l.index(1);
        let lists = l.add(self.rank, self.rank);
        l.add(lists, one)
    }

    /// The bytes that the descriptor takes.
    fn size(self, l: &mut Lowerer<'_>) -> Value {
        let count = self.index_count(l);
        let end = Self { address: l.null(), ..self }.index_field(l, count);
        l.address_as_index(end)
    }

    fn set_pointers(self, l: &mut Lowerer<'_>, pointers: [Value; 2]) {
        for (number, value) in (0..).zip(pointers) {
            let field = self.pointer_field(l, number);
            l.store(value, field);
        }
    }

    /// A copy of type `ty`, with other pointers.
    pub fn with_pointers(self, l: &mut Lowerer<'_>, ty: Type, pointers: [Value; 2]) -> Self {
        let new = Self::allocate(l, ty, self.rank);
        new.set_pointers(l, pointers);
        let count = self.index_count(l);
        let size = l.size_of(l.types.index, count);
        let [source, target] = [self, new].map(|descriptor| descriptor.pointer_field(l, 2));
        l.move_bytes(source, target, size);
        new
    }
}

/// Whether `user` is done with the descriptor of an unranked operand when it ends.
fn only_looks(l: &Lowerer<'_>, user: Op) -> bool {
    let holds_memrefs = |value: &Value| value.ty(l).element().is_some_and(Type::is_memref);
    let is_call = user.is::<Call>(l) || user.is::<CallIndirect>(l);
    let looks = [ops::Dim::NAME, ops::Rank::NAME, ops::Cast::NAME, ops::CopyAll::NAME, ops::Dealloc::NAME];
    is_call && !user.operands(l).iter().any(holds_memrefs) || looks.contains(&user.name(l))
}

impl Lowerer<'_> {
    /// The pointer to free and the pointer to the data of any memref.
    pub fn pointers(&mut self, memref: Value) -> [Value; 2] {
        if !is_unranked(memref.ty(self)) {
            let parts = self.parts(memref);
            return [parts[0], parts[1]];
        }
        let unranked = Unranked::of(self, memref);
        [0, 1].map(|number| {
            let field = unranked.pointer_field(self, number);
            self.load(field, unranked.data)
        })
    }

    /// The parts of a ranked memref as an unranked one. If nothing that `users` do lets the descriptor outlast the next
    /// trip of a loop, all trips share its place.
    pub fn without_rank(&mut self, memref: Value, users: &[Op]) -> Vec<Value> {
        let rank = self.index(memref.ty(self).rank().unwrap_or(0) as i64);
        let descriptor = self.value(memref);
        let ty = descriptor.ty(self);
        let is_shared = users.iter().all(|&user| only_looks(self, user));
        let address = if is_shared { self.shared_stack_slot(ty) } else { self.stack_slot(ty) };
        self.store(descriptor, address);
        vec![rank, address]
    }

    /// The address of any memref as an unranked one, for one call.
    pub fn address_of_unranked(&mut self, memref: Value) -> Value {
        let parts =
            if is_unranked(memref.ty(self)) { self.parts(memref).to_vec() } else { self.without_rank(memref, &[]) };
        let ty = structure(&[self.types.index, pointer(0)]);
        let whole = self.assemble(ty, &parts);
        let address = self.shared_stack_slot(ty);
        self.store(whole, address);
        address
    }

    pub fn copy_descriptor_to_heap(&mut self, memref: Value) -> Value {
        let unranked = Unranked::of(self, memref);
        let size = unranked.size(self);
        let address = self.call_runtime("malloc", &[size], Some(pointer(0))).result(self, 0);
        self.move_bytes(unranked.address, address, size);
        let ty = self.type_of(memref);
        self.assemble(ty, &[unranked.rank, address])
    }

    pub fn move_descriptor_to_stack(&mut self, ty: Type, whole: Value) -> Vec<Value> {
        let rank = self.member(whole, &[0]);
        let on_heap = self.member(whole, &[1]);
        let new = Unranked::allocate(self, ty, rank);
        let size = new.size(self);
        self.move_bytes(on_heap, new.address, size);
        self.call_runtime("free", &[on_heap], None);
        new.parts()
    }
}

/// A `reshape` to a rank that is not known becomes a loop that fills in sizes and strides, from the last dimension on.
pub(super) fn reshape(l: &mut Lowerer<'_>, op: ops::Reshape) -> Outcome {
    let ty = op.result(l).ty(l);
    if !is_unranked(ty) {
        return Err("its layout cannot be put as strides".into());
    }
    let gap = l.enter_gap(*op)?;
    let shape = op.shape(l);
    let rank = l.descriptor(shape).sizes()[0];
    let new = Unranked::allocate(l, ty, rank);
    let pointers = l.pointers(op.source(l));
    new.set_pointers(l, pointers);
    let [zero, one, minus_one] = [0, 1, -1].map(|number| l.index(number));
    let offset = new.index_field(l, zero);
    l.store(zero, offset);

    let index = l.types.index;
    let test = l.new_block(gap, &[index, index]);
    let body = l.new_block(gap, &[]);
    l.terminate(Br::build(&[rank, one], test).at(l.location));
    let left = test.argument(l, 0);
    let stride = test.argument(l, 1);
    l.point = InsertPoint::End(test);
    let goes_on = l.compare(IntPredicate::Sgt, left, zero);
    l.branch_if(goes_on, (body, &[]), (gap.tail, &[]));

    l.point = InsertPoint::End(body);
    let dim = l.add(left, minus_one);
    let address = l.address(shape, &[dim], true);
    let element = l.element_type(shape);
    let size = l.load(address, element);
    let size = l.resize(size, index, true);
    let size_field = new.size_field(l, dim);
    l.store(size, size_field);
    let stride_field = l.step(size_field, index, rank);
    l.store(stride, stride_field);
    let next_stride = l.mul(stride, size);
    l.terminate(Br::build(&[dim, next_stride], test).at(l.location));
    l.define_parts(op.result(l), new.parts());
    Ok(())
}
