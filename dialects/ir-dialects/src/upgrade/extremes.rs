//! The kinds `max` and `min` of reductions, which treated NaN and signs differently in each op.
//!
//! By now `maxf` has been read as `maxnumf` in `vector` and as `maximumf` elsewhere, and LLVM 13's
//! `max` as `maxsi`. The file's [`Age`] tells whether they were written so.

use ir_core::{
    ApFloat, Attr, InsertPoint, Ir, Location, Op, OpState, Rewriter, Signedness, Value, Values, Verdict, ensure,
};

use super::age::Age;
use super::edit::{Checked, heir, leading_operands, result_type};
use super::properties::enum_case;
use super::today;
use crate::arith::FloatPredicate;
use crate::arith::attrs::ATOMIC_KIND;
use crate::arith::build::{cmpf, constant, select};
use crate::vector::attrs::KIND;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extreme {
    Max,
    Min,
}

impl Extreme {
    /// The extreme that `name` starts with, and the rest of the name.
    pub(super) fn split(name: &str) -> Option<(Self, &str)> {
        let max = name.strip_prefix("max").map(|rest| (Self::Max, rest));
        max.or_else(|| name.strip_prefix("min").map(|rest| (Self::Min, rest)))
    }

    fn name(self, suffix: &str) -> String {
        format!("{}{suffix}", if self == Self::Max { "max" } else { "min" })
    }

    /// `first > second ? first : second`, which is `second` if either is NaN.
    pub(super) fn select(self, rw: &mut Rewriter<'_>, first: Value, second: Value, location: Location) -> Value {
        let predicate = if self == Self::Max { FloatPredicate::Ogt } else { FloatPredicate::Olt };
        select_by(rw, predicate, first, second, location)
    }
}

fn select_by(rw: &mut Rewriter<'_>, predicate: FloatPredicate, first: Value, second: Value, at: Location) -> Value {
    let is_first = rw.value(cmpf(predicate, first, second, at));
    rw.value(select(is_first, first, second, at))
}

pub(super) fn kind_of(ir: &Ir, op: Op) -> Option<&'static str> {
    KIND.name_of(op.property(ir, "kind")?.as_enum()?)
}

fn set_kind(rw: &mut Rewriter<'_>, op: Op, extreme: Extreme, suffix: &str) {
    if let Some(kind) = enum_case(&KIND, Attr::string(extreme.name(suffix))) {
        rw.set_attribute(op, "kind", kind);
    }
}

/// Whether the file's float kinds were written `maxf` and `minf`.
fn has_old_kinds(age: Age) -> Checked<bool> {
    ensure!(
        !age.kinds.has_old_float || !age.kinds.has_new_float,
        "may have an old kind such as `maxf`, or one of today's; upgrade the old parts of this file on their own"
    );
    Ok(age.kinds.has_old_float)
}

/// Gives an op of `vector` the kind that computes what its old one did.
pub(super) fn update_vector_kind(rw: &mut Rewriter<'_>, op: Op, age: Age) -> Verdict {
    let Some((extreme, suffix)) = kind_of(rw, op).and_then(Extreme::split) else { return Ok(()) };
    let Some(element) = op.results(rw).first().map(|result| result.ty(rw).element_or_self()) else { return Ok(()) };
    let name = op.name(rw).as_str();
    let is_reduction = matches!(name, "vector.reduction" | "vector.multi_reduction");
    let is_masked = op.parent(rw).is_some_and(|parent| parent.name(rw).as_str() == "vector.mask");
    match suffix {
        "si" if !age.kinds.has_untyped => {}
        "si" if element.is_float() && name == "vector.outerproduct" => return compare_products(rw, op, extreme),
        "si" if element.is_float() => {
            set_kind(rw, op, extreme, "numf");
            return combine_accumulator_last(rw, op, extreme);
        }
        // Only reductions took an `index` for unsigned.
        "si" if element.signedness() == Some(Signedness::Unsigned) || element.is_index() && is_reduction => {
            set_kind(rw, op, extreme, "ui")
        }
        "numf" if !has_old_kinds(age)? => {}
        "numf" if is_reduction && !is_masked => return combine_accumulator_last(rw, op, extreme),
        // These combined with `arith.maxf`.
        "numf" => set_kind(rw, op, extreme, "imumf"),
        _ => {}
    }
    Ok(())
}

/// `reduction <maxf>, %v, %acc` becomes `maximumf(reduction <maxnumf>, %v), %acc`: a NaN among the
/// elements was skipped, but one in the accumulator was not.
fn combine_accumulator_last(rw: &mut Rewriter<'_>, op: Op, extreme: Extreme) -> Verdict {
    let position = if op.name(rw).as_str() == "vector.contract" { 2 } else { 1 };
    let Some(&accumulator) = op.operands(rw).get(position) else { return Ok(()) };
    let ty = result_type(rw, op)?;
    let location = op.location(rw);
    let nan = ty.element_or_self().float_format().map(|format| Attr::float(ApFloat::from_f64(format, f64::NAN)));
    let Some(neutral) = nan.and_then(|nan| nan.spread_over(ty)) else { return Ok(()) };
    if op.name(rw).as_str() == "vector.reduction" {
        let source = op.operand(rw, 0);
        rw.modify(op, |ir| ir.set_operands(op, &[source]));
    } else {
        let neutral = rw.value(constant(neutral, location));
        rw.set_operand(op, position, neutral);
    }
    let reduced = op.result(rw, 0);
    let name = today(&format!("arith.{}", extreme.name("imumf")));
    let state = OpState::new(name, location).operand(reduced).operand(accumulator).result(ty);
    let combined = rw.at(InsertPoint::after(rw, op), |rw| rw.value(state));
    rw.replace_uses_if(reduced, combined, |ir, user| Some(user.op()) != combined.op(ir));
    Ok(())
}

/// LLVM 13 compared each product with the accumulator, which stayed if either was NaN.
fn compare_products(rw: &mut Rewriter<'_>, op: Op, extreme: Extreme) -> Verdict {
    let &[left, right, accumulator] = op.operands(rw) else {
        set_kind(rw, op, extreme, "numf");
        return Ok(());
    };
    result_type(rw, op)?;
    let products = rw.value(heir(rw, op, "vector.outerproduct").operand(left).operand(right).operands(&[]));
    let predicate = if extreme == Extreme::Max { FloatPredicate::Ogt } else { FloatPredicate::Ole };
    let chosen = select_by(rw, predicate, products, accumulator, op.location(rw));
    rw.replace(op, &[chosen]);
    Ok(())
}

/// An atomic `maxf` stored its operand unless the old value was greater, so it replaced a NaN in
/// memory. No kind of today does that.
pub(super) fn update_atomic_kind(rw: &mut Rewriter<'_>, op: Op, age: Age) -> Verdict {
    let kind = op.property(rw, "kind").and_then(Attr::as_i64).and_then(|kind| ATOMIC_KIND.name_of(kind as u64));
    let Some((extreme, "imumf")) = kind.and_then(Extreme::split) else { return Ok(()) };
    // The generic form has only a number.
    if !has_old_kinds(age)? && (age.kinds.has_new_float || age.newest > 16) {
        return Ok(());
    }
    let ([value, memref], indices): (_, Values) = leading_operands(rw, op)?;
    let ty = result_type(rw, op)?;
    let location = op.location(rw);
    let region = rw.modify(op, Ir::create_region);
    let body = rw.create_block(region, None, &[ty], location);
    rw.at(InsertPoint::End(body), |rw| {
        let chosen = extreme.select(rw, body.argument(rw, 0), value, location);
        rw.insert(OpState::new(today("memref.atomic_yield"), location).operand(chosen));
    });
    let mut state = heir(rw, op, "memref.generic_atomic_rmw").operand(memref).operands(&indices);
    state.regions.push(region);
    rw.replace_with(op, state);
    Ok(())
}
