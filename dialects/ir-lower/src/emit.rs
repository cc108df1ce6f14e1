//! Making the everyday ops at the place, and with the location, of the op that is being expanded.

use std::ops::{Deref, DerefMut};

use ir_core::builtin::UnrealizedCast;
use ir_core::{Attr, Location, OpState, Rewriter, Type, Value, Values};
use ir_dialects::arith::IntPredicate;
use ir_dialects::arith::build::{self, BinaryOp, CastOp};
use ir_dialects::scf::build::{for_loop, if_else, if_then};
use ir_dialects::shapes::{Mixed, index_value};
use ir_dialects::ub::ops::Poison;

use crate::expansion::Settings;
use crate::term::Formula;

pub(crate) struct Emitter<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    pub location: Location,
    pub settings: &'r Settings,
}

impl<'a> Deref for Emitter<'_, 'a> {
    type Target = Rewriter<'a>;

    fn deref(&self) -> &Rewriter<'a> {
        self.rewriter
    }
}

impl DerefMut for Emitter<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.rewriter
    }
}

/// The answer of a rule for an op with one result.
pub(crate) fn one(value: Value) -> Option<Values> {
    Some(Values::from_slice(&[value]))
}

/// The answer of a rule for an op with no result.
pub(crate) fn done() -> Option<Values> {
    Some(Values::new())
}

/// `ty` without the signedness that its integers may have.
pub(crate) fn signless(ty: Type) -> Type {
    let element = ty.element_or_self();
    match element.width() {
        Some(width) if element.is_integer() && !element.is_signless_integer() => ty.with_element(Type::integer(width)),
        _ => ty,
    }
}

/// Values.
impl<'r, 'a> Emitter<'r, 'a> {
    pub fn new(rewriter: &'r mut Rewriter<'a>, location: Location, settings: &'r Settings) -> Self {
        Self { rewriter, location, settings }
    }

    pub fn formula(&mut self) -> Formula<'_, 'a> {
        Formula::new(self.rewriter, self.location)
    }

    pub fn emit(&mut self, state: OpState) -> Value {
        self.rewriter.value(state)
    }

    pub fn constant(&mut self, value: Attr) -> Value {
        self.emit(build::constant(value, self.location))
    }

    pub fn index(&mut self, value: i64) -> Value {
        self.constant(Attr::index(value))
    }

    /// A value whose content does not matter. It is a zero where possible, so that pipelines need not lower `ub`.
    pub fn filler(&mut self, ty: Type) -> Value {
        let element = ty.element_or_self();
        let is_plain = element.is_float() || element.is_index() || element.is_signless_integer();
        match Attr::zero(ty).filter(|_| is_plain) {
            Some(zero) => self.constant(zero),
            None => self.emit(Poison::at(self.location).result(ty)),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        let ty = lhs.ty(self);
        let lhs = self.retyped(lhs, signless(ty));
        let rhs = self.retyped(rhs, signless(ty));
        let result = self.emit(build::binary(op, lhs, rhs, self.location));
        self.retyped(result, ty)
    }

    /// An integer with another signedness in its type. Vectors may have one, but the ops of `arith` take none.
    pub fn retyped(&mut self, value: Value, ty: Type) -> Value {
        if value.ty(self) == ty {
            value
        } else {
            self.emit(UnrealizedCast::at(self.location).operand(value).result(ty))
        }
    }

    pub fn cast(&mut self, op: CastOp, input: Value, to: Type) -> Value {
        self.emit(build::cast(op, input, to, self.location))
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(build::select(condition, if_true, if_false, self.location))
    }

    /// `left && right`, where `None` is true.
    pub fn both(&mut self, left: Option<Value>, right: Option<Value>) -> Option<Value> {
        match (left, right) {
            (Some(left), Some(right)) => Some(self.binary(BinaryOp::AndI, left, right)),
            _ => left.or(right),
        }
    }
}

/// What is known of a comparison before the program runs.
#[derive(Clone, Copy)]
pub(crate) enum Condition {
    Always,
    Never,
    If(Value),
}

/// Arithmetic on indices, which is done at once where the numbers are known.
impl Emitter<'_, '_> {
    pub fn index_value(&mut self, number: Mixed) -> Value {
        index_value(self.rewriter, number, self.location)
    }

    fn index_op(&mut self, op: BinaryOp, known: fn(i64, i64) -> Option<i64>, lhs: Mixed, rhs: Mixed) -> Mixed {
        let numbers = lhs.constant(self).zip(rhs.constant(self));
        // The least integer stands for "dynamic" in the lists of ops.
        if let Some(number) = numbers.and_then(|(lhs, rhs)| known(lhs, rhs)).filter(|&number| number != i64::MIN) {
            return Mixed::Static(number);
        }
        let lhs = self.index_value(lhs);
        let rhs = self.index_value(rhs);
        Mixed::Dynamic(self.binary(op, lhs, rhs))
    }

    pub fn plus(&mut self, lhs: Mixed, rhs: Mixed) -> Mixed {
        match (lhs.constant(self), rhs.constant(self)) {
            (_, Some(0)) => lhs,
            (Some(0), _) => rhs,
            _ => self.index_op(BinaryOp::AddI, i64::checked_add, lhs, rhs),
        }
    }

    pub fn minus(&mut self, lhs: Mixed, rhs: Mixed) -> Mixed {
        match rhs.constant(self) {
            Some(0) => lhs,
            _ => self.index_op(BinaryOp::SubI, i64::checked_sub, lhs, rhs),
        }
    }

    pub fn times(&mut self, lhs: Mixed, rhs: Mixed) -> Mixed {
        match (lhs.constant(self), rhs.constant(self)) {
            (Some(0), _) | (_, Some(0)) => Mixed::Static(0),
            (_, Some(1)) => lhs,
            (Some(1), _) => rhs,
            _ => self.index_op(BinaryOp::MulI, i64::checked_mul, lhs, rhs),
        }
    }

    /// `index + step`, as a value.
    pub fn advanced(&mut self, index: Value, step: Mixed) -> Value {
        let sum = self.plus(Mixed::Dynamic(index), step);
        self.index_value(sum)
    }

    pub fn compare(&mut self, predicate: IntPredicate, lhs: Mixed, rhs: Mixed) -> Value {
        let lhs = self.index_value(lhs);
        let rhs = self.index_value(rhs);
        self.emit(build::cmpi(predicate, lhs, rhs, self.location))
    }

    /// Whether each first number is less than its second.
    pub fn all_less(&mut self, pairs: &[(Mixed, Mixed)]) -> Condition {
        let mut all = None;
        for &(lhs, rhs) in pairs {
            match lhs.constant(self).zip(rhs.constant(self)) {
                Some((lhs, rhs)) if lhs < rhs => {}
                Some(_) => return Condition::Never,
                None => {
                    let holds = self.compare(IntPredicate::Slt, lhs, rhs);
                    all = self.both(all, Some(holds));
                }
            }
        }
        all.map_or(Condition::Always, Condition::If)
    }
}

/// Control flow.
impl Emitter<'_, '_> {
    /// `scf.for 0 to count`, which carries nothing.
    pub fn count_to(&mut self, count: Mixed, body: &mut dyn FnMut(&mut Emitter<'_, '_>, Value)) {
        let start = self.index(0);
        let end = self.index_value(count);
        let step = self.index(1);
        let Self { location, settings, .. } = *self;
        for_loop(self.rewriter, start..end, step, &[], location, |rewriter, counter, _| {
            body(&mut Emitter::new(rewriter, location, settings), counter);
            Values::new()
        });
    }

    /// A nest of loops over `shape`. `position` holds the counters of the loops around it.
    pub fn loop_nest(
        &mut self,
        shape: &[Mixed],
        position: &mut Vec<Value>,
        body: &mut dyn FnMut(&mut Emitter<'_, '_>, &[Value]),
    ) {
        let Some((&count, inner)) = shape.split_first() else { return body(self, position) };
        self.count_to(count, &mut |e, counter| {
            position.push(counter);
            e.loop_nest(inner, position, body);
            position.pop();
        });
    }

    /// What `then` gives if `condition` holds, and else `otherwise`. Only then does it run.
    pub fn when(
        &mut self,
        condition: Condition,
        otherwise: &[Value],
        then: &mut dyn FnMut(&mut Emitter<'_, '_>) -> Values,
    ) -> Values {
        let Self { location, settings, .. } = *self;
        let condition = match condition {
            Condition::Always => return then(self),
            Condition::Never => return otherwise.into(),
            Condition::If(condition) => condition,
        };
        let mut then = |rewriter: &mut Rewriter<'_>| then(&mut Emitter::new(rewriter, location, settings));
        if otherwise.is_empty() {
            if_then(self.rewriter, condition, location, |rewriter| drop(then(rewriter)));
            return Values::new();
        }
        let types = self.types_of(otherwise);
        if_else(self.rewriter, condition, &types, location, then, |_| otherwise.into()).results(self).into()
    }
}
