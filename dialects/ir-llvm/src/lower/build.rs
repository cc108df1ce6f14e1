//! Making the everyday ops of `llvm`.

use ir_core::{Attr, InsertPoint, Op, OpName, OpState, Traits, Type, Value};

use super::body::Lowerer;
use crate::attrs::IntPredicate;
use crate::ops::{
    Add, AddrSpaceCast, Alloca, Constant, GetElementPtr, ICmp, InsertElement, Load, Mul, Poison, PtrToInt, SExt,
    Select, ShuffleVector, Store, Trunc, ZExt, Zero,
};
use crate::types::pointer;

/// What arithmetic on an address may assume.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bounds {
    /// It may leave its buffer, as that of a masked access may.
    Unknown,
    Within,
    /// It stays within, and no term is negative.
    WithinForwards,
}

impl Bounds {
    /// The `overflowFlags` of sums and products.
    fn of_arithmetic(self) -> Attr {
        Attr::int(Type::I32, [0, 1, 3][self as usize])
    }

    /// The `noWrapFlags` of `getelementptr`.
    fn of_address(self) -> Attr {
        Attr::int(Type::I32, [0, 3, 7][self as usize])
    }
}

/// Any op.
impl Lowerer<'_> {
    pub fn insert(&mut self, state: OpState) -> Op {
        let op = self.ir.insert(self.point, state);
        if self.is_auxiliary && op.has(self, Traits::NO_EFFECTS) && !op.results(self).is_empty() {
            self.spare.push(op);
        }
        op
    }

    pub fn emit(&mut self, state: OpState) -> Value {
        self.insert(state).result(self, 0)
    }

    /// The same for an op without effects that may turn out to be of no use.
    pub fn auxiliary(&mut self, state: OpState) -> Value {
        let op = self.ir.insert(self.point, state);
        self.spare.push(op);
        op.result(self, 0)
    }

    /// Ends the current block. An old terminator stays before the new one for now, so that more ops can go before both.
    pub fn terminate(&mut self, state: OpState) {
        self.ir.insert(InsertPoint::End(self.point.block(self.ir)), state);
    }

    /// An op whose result has the type of its first operand.
    pub fn compute(&mut self, name: OpName, operands: &[Value]) -> Value {
        self.emit(OpState::new(name, self.location).operands(operands).result(operands[0].ty(self)))
    }

    pub fn cast(&mut self, name: OpName, value: Value, ty: Type) -> Value {
        if value.ty(self) == ty {
            value
        } else {
            self.emit(OpState::new(name, self.location).operand(value).result(ty))
        }
    }

    /// Gives a new op the attributes of the one it replaces, unless they would be a property that does not take them.
    pub fn with_attributes_of(&self, mut state: OpState, old: Op) -> OpState {
        for &(name, value) in old.attributes(self) {
            let spec = state.name.def().properties().iter().find(|spec| spec.key() == name);
            if spec.is_none_or(|spec| spec.constraint().accepts(value) && state.get(spec.name()).is_none()) {
                state.set_all(&[(name, value)]);
            }
        }
        state
    }
}

/// Constants and integers.
impl Lowerer<'_> {
    /// A constant, which is made once, at the start of the function.
    pub fn constant(&mut self, value: Attr) -> Value {
        let describe = |location| Constant::build().res(value.ty().unwrap_or(Type::I1)).value(value).at(location);
        let Some((scope, entry)) = self.scope.and_then(|scope| Some((scope, scope.entry(self)?))) else {
            return self.auxiliary(describe(self.location));
        };
        if let Some(&known) = self.constants.get(&(scope, value)) {
            return known;
        }
        let op = self.ir.insert(self.start_of(entry), describe(self.location));
        self.spare.push(op);
        self.last_constants.insert(scope, op);
        self.constants.insert((scope, value), op.result(self.ir, 0));
        op.result(self, 0)
    }

    pub fn index(&mut self, number: i64) -> Value {
        self.constant(self.types.index_attr(number))
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.auxiliary(Poison::at(self.location).result(ty))
    }

    pub fn null(&mut self) -> Value {
        self.auxiliary(Zero::at(self.location).result(pointer(0)))
    }

    fn arithmetic(&mut self, name: OpName, lhs: Value, rhs: Value, bounds: Bounds) -> Value {
        let state = OpState::new(name, self.location).operands(&[lhs, rhs]).result(lhs.ty(self));
        self.auxiliary(state.with("overflowFlags", bounds.of_arithmetic()))
    }

    pub fn add_within(&mut self, lhs: Value, rhs: Value, bounds: Bounds) -> Value {
        match (lhs.constant_int(self), rhs.constant_int(self)) {
            (_, Some(0)) => lhs,
            (Some(0), _) => rhs,
            (Some(lhs), Some(rhs)) => self.index(lhs.wrapping_add(rhs)),
            _ => self.arithmetic(Add::NAME, lhs, rhs, bounds),
        }
    }

    pub fn mul_within(&mut self, lhs: Value, rhs: Value, bounds: Bounds) -> Value {
        match (lhs.constant_int(self), rhs.constant_int(self)) {
            (_, Some(1)) | (Some(0), _) => lhs,
            (Some(1), _) | (_, Some(0)) => rhs,
            (Some(lhs), Some(rhs)) => self.index(lhs.wrapping_mul(rhs)),
            _ => self.arithmetic(Mul::NAME, lhs, rhs, bounds),
        }
    }

    /// The sum of two indices.
    pub fn add(&mut self, lhs: Value, rhs: Value) -> Value {
        self.add_within(lhs, rhs, Bounds::Unknown)
    }

    pub fn mul(&mut self, lhs: Value, rhs: Value) -> Value {
        self.mul_within(lhs, rhs, Bounds::Unknown)
    }

    pub fn product(&mut self, factors: &[Value]) -> Value {
        let one = self.index(1);
        factors.iter().fold(one, |product, &factor| self.mul(product, factor))
    }

    /// An integer, or a vector of them, with another width.
    pub fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        let is_narrower = ty.element_or_self().width() < value.ty(self).element_or_self().width();
        let extension = if is_signed { SExt::NAME } else { ZExt::NAME };
        self.cast(if is_narrower { Trunc::NAME } else { extension }, value, ty)
    }

    pub fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        self.emit(ICmp::build(lhs, rhs).predicate(predicate).at(self.location))
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Select::build(condition, if_true, if_false).at(self.location))
    }
}

/// Vectors.
impl Lowerer<'_> {
    pub fn with_lane(&mut self, row: Value, lane: Value, scalar: Value) -> Value {
        self.emit(InsertElement::build(row, scalar, lane).at(self.location))
    }

    pub fn shuffle(&mut self, first: Value, second: Value, mask: &[i64]) -> Value {
        self.emit(ShuffleVector::build(first, second).mask(Attr::int_array(Type::I32, mask)).at(self.location))
    }

    pub fn splat(&mut self, scalar: Value, row: Type) -> Value {
        let number = scalar.constant(self).filter(|value| value.ty() == Some(scalar.ty(self)));
        if let Some(splat) = number.and_then(|number| number.spread_over(row)) {
            return self.constant(splat);
        }
        let poison = self.poison(row);
        let first = self.index(0);
        let one_lane = self.with_lane(poison, first, scalar);
        match row.shape() {
            Some(&[length]) if length > 1 || row.is_scalable() => {
                self.shuffle(one_lane, poison, &vec![0; length as usize])
            }
            _ => one_lane,
        }
    }
}

/// The bytes that a scalar takes on every target.
pub(super) fn known_size(ty: Type) -> Option<i64> {
    let width = ty.width().filter(|&width| width <= 8 || width.is_power_of_two())?;
    Some(i64::from(width.div_ceil(8)))
}

/// Memory.
impl Lowerer<'_> {
    /// The address `count` elements further. With a vector of counts it is a vector of addresses.
    pub fn step_within(&mut self, address: Value, element: Type, count: Value, bounds: Bounds) -> Value {
        if count.constant_int(self) == Some(0) {
            return address;
        }
        let ty = count.ty(self).with_element(address.ty(self));
        let state = GetElementPtr::build(address, &[count]).res(ty).elem_type(element).noWrapFlags(bounds.of_address());
        self.auxiliary(
            state.rawConstantIndices(Attr::int_array(Type::I32, &[GetElementPtr::DYNAMIC])).at(self.location),
        )
    }

    pub fn step(&mut self, address: Value, element: Type, count: Value) -> Value {
        self.step_within(address, element, count, Bounds::Unknown)
    }

    pub fn address_as_index(&mut self, address: Value) -> Value {
        self.cast(PtrToInt::NAME, address, self.types.index)
    }

    pub fn in_space(&mut self, address: Value, space: u32) -> Value {
        self.cast(AddrSpaceCast::NAME, address, pointer(space))
    }

    /// The bytes that `count` elements take. Where that depends on the target, LLVM works it out.
    pub fn size_of(&mut self, element: Type, count: Value) -> Value {
        if let Some(size) = known_size(element) {
            let size = self.index(size);
            return self.mul(count, size);
        }
        let null = self.null();
        let end = self.step(null, element, count);
        self.address_as_index(end)
    }

    /// Room for one `ty`, made anew each time that this point is reached.
    pub fn stack_slot(&mut self, ty: Type) -> Value {
        let one = self.index(1);
        self.emit(Alloca::build(one).res(pointer(0)).elem_type(ty).at(self.location))
    }

    /// The same once for each call of the function, so that a loop does not grow the stack.
    pub fn shared_stack_slot(&mut self, ty: Type) -> Value {
        let scope = self.scope.filter(|scope| scope.op(self).is_some_and(|op| op.has(self, Traits::ALLOCATION_SCOPE)));
        let Some(entry) = scope.and_then(|scope| scope.entry(self)) else { return self.stack_slot(ty) };
        let one = self.index(1);
        let state = Alloca::build(one).res(pointer(0)).elem_type(ty).at(self.location);
        self.ir.insert(self.start_of(entry), state).result(self, 0)
    }

    pub fn load(&mut self, address: Value, ty: Type) -> Value {
        self.emit(Load::build(address).res(ty).at(self.location))
    }

    pub fn store(&mut self, value: Value, address: Value) {
        self.insert(Store::build(value, address).at(self.location));
    }
}
