//! `vector.print`, down to punctuation, strings, and the numbers that the runtime library prints.

use ir_core::{Attr, AttrKind, Signedness, Type, Value, Values};
use ir_dialects::arith::build::{BinaryOp, CastOp};
use ir_dialects::arith::{FloatPredicate, IntPredicate};
use ir_dialects::scf::build::while_loop;
use ir_dialects::shapes::{Mixed, with_mixed};
use ir_dialects::vector::ops::{Extract, Print, VScale};

use super::rows::{Dim, dims_of, leading_shape, vector_type};
use crate::emit::{Condition, Emitter, done, signless};
use crate::term::Formula;

/// Beyond this rank, loops would nest too deeply.
const DEEPEST_NEST: usize = 32;

/// The `#vector.punctuation` called `name`. `like` is any other.
fn mark(like: Attr, name: &str) -> Option<Attr> {
    let AttrKind::Enum { def, .. } = like.kind() else { return None };
    Some(Attr::enumeration(def, def.value_of(name)?))
}

fn emit_print(e: &mut Emitter<'_, '_>, value: Option<Value>, punctuation: Option<Attr>) {
    let state = Print::build(value).punctuation(punctuation).at(e.location);
    e.insert(state);
}

pub(super) fn print(e: &mut Emitter<'_, '_>, op: Print) -> Option<Values> {
    let source = op.source(e)?;
    let ty = source.ty(e);
    let punctuation = op.punctuation(e);
    if let Some(format) = ty.float_format() {
        if format.width() >= 32 {
            return None;
        }
        let converted = e.formula().term(source).widened().value;
        emit_print(e, Some(converted), Some(punctuation));
        return done();
    }
    if ty.is_vector() {
        print_vector(e, source, punctuation)?;
    } else if ty.width()? > 64 && e.settings.may_branch {
        print_digits(e, source, mark(punctuation, "no_punctuation"));
    } else {
        return None;
    }
    emit_print(e, None, Some(punctuation));
    done()
}

/// A vector is printed as `( ( 1, 2 ), ( 3, 4 ) )`.
fn print_vector(e: &mut Emitter<'_, '_>, vector: Value, punctuation: Attr) -> Option<()> {
    let ty = vector.ty(e);
    leading_shape(ty).filter(|leading| leading.len() < DEEPEST_NEST)?;
    let all = Dim { extent: ty.element_count()?, is_scalable: ty.is_scalable() };
    let lanes = e.reshape(vector, vector_type(&[all], ty.element_or_self()));
    let mut shape: Vec<Mixed> = dims_of(ty).iter().map(|dim| Mixed::Static(dim.extent)).collect();
    if shape.is_empty() {
        shape.push(Mixed::Static(1));
    }
    if ty.is_scalable() {
        if !e.settings.may_branch {
            return None;
        }
        let scale = e.emit(VScale::at(e.location).result(Type::INDEX));
        let last = shape.last_mut()?;
        *last = e.times(*last, Mixed::Dynamic(scale));
    }
    print_lanes(e, lanes, &shape, Mixed::Static(0), punctuation);
    Some(())
}

/// Prints the part of `lanes` that has `shape`, and is number `part` of those that have.
fn print_lanes(e: &mut Emitter<'_, '_>, lanes: Value, shape: &[Mixed], part: Mixed, like: Attr) {
    let Some((&count, inner)) = shape.split_first() else {
        let state = with_mixed(Extract::at(e.location).operand(lanes), "static_position", &[part]);
        let element = e.emit(state.result(lanes.ty(e).element_or_self()));
        return emit_print(e, Some(element), mark(like, "no_punctuation"));
    };
    let first = e.times(part, count);
    let print_item = |e: &mut Emitter<'_, '_>, index: Mixed| {
        let follows_another = e.all_less(&[(Mixed::Static(0), index)]);
        e.when(follows_another, &[], &mut |e| {
            emit_print(e, None, mark(like, "comma"));
            Values::new()
        });
        let item = e.plus(first, index);
        print_lanes(e, lanes, inner, item, like);
    };
    emit_print(e, None, mark(like, "open"));
    match count {
        Mixed::Static(count) if count == 1 || !e.settings.may_branch => {
            for index in 0..count {
                print_item(e, Mixed::Static(index));
            }
        }
        _ => e.count_to(count, &mut |e, index| print_item(e, Mixed::Dynamic(index))),
    }
    emit_print(e, None, mark(like, "close"));
}

/// An integer of more than 64 bits is printed digit by digit, from the greatest power of ten that it reaches.
fn print_digits(e: &mut Emitter<'_, '_>, number: Value, no_punctuation: Option<Attr>) {
    let location = e.location;
    let ty = number.ty(e);
    let mut magnitude = e.retyped(number, signless(ty));
    if ty.signedness() != Some(Signedness::Unsigned) {
        let formula = e.formula();
        let signed = formula.term(magnitude);
        let is_negative = signed.lt(0);
        magnitude = is_negative.pick(-signed, signed).value;
        let is_negative = Condition::If(is_negative.value);
        e.when(is_negative, &[], &mut |e| {
            e.insert(Print::build(None).stringLiteral(Attr::string("-")).at(location));
            Values::new()
        });
    }
    let formula = e.formula();
    let tenth = formula.term(magnitude).binary(BinaryOp::DivUI, 10).value;
    let unit = formula.term(magnitude).like(1).value;
    let search = while_loop(
        e,
        &[unit],
        location,
        |rewriter, power| {
            let formula = Formula::new(rewriter, location);
            formula.term(power[0]).compare(IntPredicate::Ule, FloatPredicate::False, formula.term(tenth)).value
        },
        |rewriter, power| Values::from_slice(&[(Formula::new(rewriter, location).term(power[0]) * 10).value]),
    );
    let greatest = search.result(e, 0);
    while_loop(
        e,
        &[greatest],
        location,
        |rewriter, power| Formula::new(rewriter, location).term(power[0]).ne(0).value,
        |rewriter, power| {
            let formula = Formula::new(rewriter, location);
            let power = formula.term(power[0]);
            let digit = formula.term(magnitude).binary(BinaryOp::DivUI, power).binary(BinaryOp::RemUI, 10);
            let digit = digit.cast(CastOp::TruncI, Type::I64).value;
            let next = power.binary(BinaryOp::DivUI, 10).value;
            rewriter.insert(Print::build(Some(digit)).punctuation(no_punctuation).at(location));
            Values::from_slice(&[next])
        },
    );
}
