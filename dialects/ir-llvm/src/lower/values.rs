//! What the old values are in `llvm`.
//!
//! A memref, a complex number or a vector of several rows is known by its *parts*, as a *whole* aggregate, or both.
//! Whichever form is missing is made when it is first needed, next to the value's definition and so outside any loop
//! that merely uses it.

use ir_core::builtin::UnrealizedCast;
use ir_core::{Attr, Block, Definition, InsertPoint, Op, Type, Value};
use ir_dialects::ub;
use rustc_hash::FxHashMap;

use super::body::{Lowerer, scope_of};
use super::types::leaves;
use crate::ops::{ExtractValue, InsertValue};

pub(super) struct Entry {
    whole: Option<Value>,
    parts: Option<Vec<Value>>,
    /// A point that both forms reach, and that reaches all users.
    home: InsertPoint,
}

/// Defining the values that go.
impl Lowerer<'_> {
    fn enter(&mut self, old: Value, whole: Option<Value>, parts: Option<Vec<Value>>) {
        let home = match old.definition(self) {
            Definition::Result(op, _) => InsertPoint::Before(op),
            Definition::Argument(..) => self.point,
        };
        self.entries.insert(old, Entry { whole, parts, home });
        self.replaced.push(old);
    }

    /// Says what a value is from now on. For an argument, `point` must be at the start of its block.
    pub fn define(&mut self, old: Value, new: Value) {
        self.enter(old, Some(new), None);
    }

    pub fn define_parts(&mut self, old: Value, mut parts: Vec<Value>) {
        self.sharpen(old.ty(self), &mut parts);
        self.enter(old, None, Some(parts));
    }

    /// The same for a vector, whose one row is the whole if it has less than two dimensions.
    pub fn define_rows(&mut self, old: Value, rows: Vec<Value>) {
        if has_rows(old.ty(self)) { self.define_parts(old, rows) } else { self.define(old, rows[0]) }
    }

    /// Defines the only result of `op`.
    pub fn give(&mut self, op: Op, new: Value) -> super::Outcome {
        self.define(op.result(self, 0), new);
        Ok(())
    }

    /// Moves `point` to the start of `block`, past the constants.
    pub fn go_to_start(&mut self, block: Block) {
        self.scope = scope_of(self, block.region(self));
        self.point = self.start_of(block);
    }

    pub fn start_of(&self, block: Block) -> InsertPoint {
        let constants = block.region(self).and_then(|region| self.last_constants.get(&region));
        match constants.filter(|_| block.is_entry(self)) {
            Some(&last) => InsertPoint::after(self, last),
            None => InsertPoint::start(self, block),
        }
    }
}

/// Whether it is a vector that becomes an array.
pub(super) fn has_rows(ty: Type) -> bool {
    ty.is_vector() && ty.rank() > Some(1)
}

/// Using values.
impl Lowerer<'_> {
    /// What a type becomes that is known to be convertible.
    pub fn ty(&mut self, old: Type) -> Type {
        self.types.convert(old).expect("the types of an op are checked before its rule runs")
    }

    pub fn type_of(&mut self, old: Value) -> Type {
        self.ty(old.ty(self.ir))
    }

    /// Makes an entry for a value whose definition stays, or has not had its turn.
    fn admit(&mut self, old: Value) {
        if self.entries.contains_key(&old) {
            return;
        }
        let ty = self.type_of(old);
        let mut home = match old.definition(self) {
            Definition::Result(op, _) => InsertPoint::after(self, op),
            Definition::Argument(block, _) => self.start_of(block),
        };
        let earlier_cast = old.producer::<UnrealizedCast>(self).filter(|cast| cast.outputs(self).len() == 1);
        let whole = match earlier_cast.map(|cast| (*cast, cast.inputs(self))) {
            _ if old.ty(self) == ty => old,
            Some((cast, &[input])) if input.ty(self) == ty => {
                self.spare.push(cast);
                input
            }
            _ => {
                let state = UnrealizedCast::at(old.location(self)).operand(old).result(ty);
                let cast = self.ir.insert(home, state);
                self.spare.push(cast);
                home = InsertPoint::after(self, cast);
                cast.result(self, 0)
            }
        };
        self.entries.insert(old, Entry { whole: Some(whole), parts: None, home });
    }

    /// Runs `build` next to the definition of `old`. What it makes is erased again if nothing uses it.
    pub fn at_home<R>(&mut self, old: Value, build: impl FnOnce(&mut Self) -> R) -> R {
        self.admit(old);
        let outer = (self.point, self.location, self.scope, self.is_auxiliary);
        self.point = self.entries[&old].home;
        self.location = old.location(self);
        self.scope = scope_of(self, self.point.block(self).region(self));
        self.is_auxiliary = true;
        let built = build(self);
        (self.point, self.location, self.scope, self.is_auxiliary) = outer;
        built
    }

    pub fn value(&mut self, old: Value) -> Value {
        match self.entries.get(&old).map(|entry| entry.whole) {
            Some(Some(whole)) => return whole,
            Some(None) => {}
            None if self.type_of(old) == old.ty(self) => return old,
            None => {
                self.admit(old);
                return self.value(old);
            }
        }
        let ty = self.type_of(old);
        let parts = self.parts(old).to_vec();
        let whole = self.at_home(old, |l| l.assemble(ty, &parts));
        self.entries.entry(old).and_modify(|entry| entry.whole = Some(whole));
        whole
    }

    pub fn values(&mut self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|&value| self.value(value)).collect()
    }

    pub fn operand_values(&mut self, op: Op, group: &str) -> Vec<Value> {
        let old = ir_core::Values::from(op.operands_named(self, group));
        self.values(&old)
    }

    /// Whether its parts can be had without taking the whole apart.
    pub fn has_parts(&self, old: Value) -> bool {
        self.entries.get(&old).is_some_and(|entry| entry.parts.is_some()) || is_uniform(self, old)
    }

    pub fn parts(&mut self, old: Value) -> &[Value] {
        if self.entries.get(&old).is_none_or(|entry| entry.parts.is_none()) {
            let parts = self.at_home(old, |l| l.take_apart(old));
            self.entries.entry(old).and_modify(|entry| entry.parts = Some(parts));
        }
        self.entries[&old].parts.as_deref().unwrap_or_default()
    }

    /// The parts, to be changed. Those of a value that has no other user are not copied, so a chain of changes takes
    /// linear time.
    pub fn parts_to_change(&mut self, old: Value) -> Vec<Value> {
        self.parts(old);
        let is_last_use = old.has_one_use(self);
        let parts = self.entries.get_mut(&old).map(|entry| &mut entry.parts);
        parts.and_then(|parts| if is_last_use { parts.take() } else { parts.clone() }).unwrap_or_default()
    }

    /// The rows of a vector. Anything else is one row.
    pub fn rows(&mut self, old: Value) -> Vec<Value> {
        if has_rows(old.ty(self)) { self.parts(old).to_vec() } else { vec![self.value(old)] }
    }

    fn take_apart(&mut self, old: Value) -> Vec<Value> {
        let ty = old.ty(self);
        let leaves = leaves(self.ty(ty));
        if is_uniform(self, old) {
            let row = leaves[0].1;
            let element =
                old.constant(self).and_then(Attr::splat_or_self).and_then(|element| self.scalar_attr(element));
            let row = match element.and_then(|element| element.spread_over(row)) {
                Some(splat) => self.constant(splat),
                None => self.poison(row),
            };
            return vec![row; leaves.len()];
        }
        let whole = self.value(old);
        let mut parts: Vec<Value> = leaves.iter().map(|leaf| self.member(whole, &leaf.0)).collect();
        self.sharpen(ty, &mut parts);
        parts
    }

    pub fn member(&mut self, aggregate: Value, position: &[i64]) -> Value {
        self.auxiliary(ExtractValue::build(aggregate).position(Attr::i64_array(position)).at(self.location))
    }

    pub fn with_member(&mut self, aggregate: Value, position: &[i64], member: Value) -> Value {
        self.emit(InsertValue::build(aggregate, member).position(Attr::i64_array(position)).at(self.location))
    }

    pub fn assemble(&mut self, ty: Type, parts: &[Value]) -> Value {
        let mut whole = self.poison(ty);
        for ((position, _), &part) in leaves(ty).into_iter().zip(parts) {
            whole = self.with_member(whole, &position, part);
        }
        whole
    }

    /// Gives the users that stay the new values, through a cast where the type has changed. A cast that one of them
    /// already has to the new type is skipped.
    pub fn hand_over_values(&mut self) {
        let replaced = std::mem::take(&mut self.replaced);
        for &old in &replaced {
            if !old.is_unused(self) {
                self.value(old);
            }
        }
        // A value may have been used before its turn, and be what another stands for.
        let mut successors = FxHashMap::default();
        for old in replaced {
            let Entry { whole: Some(mut new), home, .. } = self.entries[&old] else { continue };
            while let Some(&later) = successors.get(&new) {
                new = later;
            }
            let ty = new.ty(self);
            if new == old {
                // Only code that cannot run defines a value by itself.
                new = self.ir.insert(home, crate::ops::Poison::at(old.location(self)).result(ty)).result(self, 0);
            }
            let is_cast_to_new = |user: &Op| {
                user.is::<UnrealizedCast>(self) && user.operands(self).len() == 1 && user.result_types(self)[..] == [ty]
            };
            let casts: Vec<Op> =
                old.users(self).filter(is_cast_to_new).filter(|cast| cast.result(self, 0) != new).collect();
            for cast in casts {
                successors.insert(cast.result(self, 0), new);
                self.ir.replace_uses(cast.result(self, 0), new);
                self.ir.set_operands(cast, &[]);
                self.spare.push(cast);
            }
            if ty == old.ty(self) {
                successors.insert(old, new);
            } else if !old.is_unused(self) {
                let state = UnrealizedCast::at(old.location(self)).operand(new).result(old.ty(self));
                let cast = self.ir.insert(home, state);
                self.spare.push(cast);
                new = cast.result(self, 0);
            }
            self.ir.replace_uses(old, new);
        }
    }
}

/// Whether it is a vector whose rows are all the same constant, or poison.
fn is_uniform(ir: &ir_core::Ir, old: Value) -> bool {
    let is_splat = || old.constant(ir).and_then(Attr::as_dense).is_some_and(|dense| dense.is_splat());
    old.ty(ir).is_vector() && (old.producer::<ub::ops::Poison>(ir).is_some() || is_splat())
}
