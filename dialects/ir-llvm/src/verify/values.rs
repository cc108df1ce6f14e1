//! The rules of constants, casts, and the ops on aggregates and vectors.

use ir_core::{Attr, Ir, Op, Type, Verdict, bail, counted, ensure};

use crate::attrs::parameters::integers;
use crate::attrs::{POISON, UNDEF, ZERO};
use crate::ops::intrinsics::{Interleave, SinCos};
use crate::ops::{Bitcast, Constant, ExtractValue, InsertValue, ShuffleVector, Zero};
use crate::types::{self, TARGET};

pub(crate) fn constant(ir: &Ir, constant: Constant) -> Verdict {
    check_value(constant.value(ir), constant.res(ir).ty(ir))
}

/// Checks that an `llvm.mlir.constant` of type `ty` may have `value`.
pub(crate) fn check_value(value: Attr, ty: Type) -> Verdict {
    if let Some(text) = value.as_bytes() {
        let wanted = types::array(Type::I8, text.len() as u64);
        ensure!(ty == wanted, "has a string, which needs the type `{wanted}`, not `{ty}`");
    } else if let Some(structure) = types::as_struct(ty) {
        let Some(members) = value.as_array() else { bail!("gives a struct, so its value must be an array of numbers") };
        let count = structure.members.len();
        ensure!(members.len() == count, "has {} for a struct of {count}", counted(members.len(), "value"));
        for (index, (member, &wanted)) in members.iter().zip(&structure.members).enumerate() {
            let is_number = member.as_int().is_some() || member.as_float().is_some();
            ensure!(
                is_number && member.ty() == Some(wanted),
                "has `{member}` for member #{index}, which needs a number of type `{wanted}`"
            );
        }
    } else if let Some(own) = value.ty().filter(|_| value.is_elements()) {
        check_elements(value, own, ty)?;
    } else if let Some(own) = value.ty().filter(|_| value.as_int().is_some() || value.as_float().is_some()) {
        check_number(own, ty)?;
    } else if value.as_array().is_some() {
        ensure!(
            types::as_array(ty).is_some(),
            "has a list of values, so it must give an array or a struct, not `{ty}`"
        );
        check_struct_array(value, ty)?;
    } else {
        bail!("has the value `{value}`, but takes only numbers, strings, elements and arrays")
    }
    Ok(())
}

/// A float that LLVM lacks may travel as an integer of its width.
fn check_number(own: Type, ty: Type) -> Verdict {
    let fits = if own.is_float() { own == ty || ty.is_integer() && ty.width() == own.width() } else { ty.is_integer() };
    ensure!(fits, "has a number of type `{own}`, which cannot be a `{ty}`");
    Ok(())
}

fn check_elements(value: Attr, own: Type, ty: Type) -> Verdict {
    let mut scalar = ty;
    let mut count: u64 = 1;
    while let Some((element, length)) = types::as_array(scalar) {
        scalar = element;
        count = count.saturating_mul(length);
    }
    if scalar.is_scalable() {
        ensure!(
            value.as_dense().is_some_and(|dense| dense.is_splat()),
            "gives a scalable vector, so its value must be a splat"
        );
    } else {
        ensure!(scalar != ty || ty.is_vector(), "has elements, so it must give a vector or an array, not `{ty}`");
        let count = count.saturating_mul(scalar.element_count().unwrap_or(1) as u64);
        let given = own.element_count().unwrap_or_default() as u64;
        ensure!(given == count, "has {given} elements, but `{ty}` holds {count}");
    }
    let element = own.element_or_self();
    if element.is_float() || element.is_integer() { check_number(element, scalar.element_or_self()) } else { Ok(()) }
}

/// Checks the value for nested arrays of structs.
fn check_struct_array(value: Attr, ty: Type) -> Verdict {
    if [&ZERO, &UNDEF, &POISON].iter().any(|fill| fill.describes(value)) {
        return Ok(());
    }
    let Some(items) = value.as_array() else { bail!("has `{value}` for a `{ty}`, which needs a list of values") };
    let length = match (types::as_array(ty), types::as_struct(ty)) {
        (Some((element, length)), _) => {
            ensure!(types::is_aggregate(element), "has a list for an array of `{element}`; use `dense<...>`");
            items.iter().try_for_each(|&item| check_struct_array(item, element))?;
            length
        }
        (_, structure) => structure.map_or(0, |structure| structure.members.len() as u64),
    };
    ensure!(items.len() as u64 == length, "has {} for a `{ty}`", counted(items.len(), "value"));
    Ok(())
}

/// The name of `ty`, if it is a target's type.
fn target_name(ty: Type) -> Option<String> {
    Some(TARGET.parameters_of(ty)?[0].as_str().unwrap_or_default().into())
}

/// Whether `ty` is a target's type that has no zero, and cannot be in memory.
pub(super) fn is_handle(ty: Type) -> bool {
    target_name(ty).is_some_and(|name| !name.starts_with("spirv.") && name != "aarch64.svcount")
}

pub(super) fn may_be_global(ty: Type) -> bool {
    target_name(ty).is_none_or(|name| name.starts_with("spirv."))
}

pub(crate) fn zero(ir: &Ir, zero: Zero) -> Verdict {
    let ty = zero.res(ir).ty(ir);
    ensure!(!is_handle(ty), "gives a `{ty}`, which has no zero");
    Ok(())
}

pub(crate) fn extension(ir: &Ir, op: Op) -> Verdict {
    let from = op.operand(ir, 0).ty(ir);
    let to = op.result_type(ir, 0);
    ensure!(have_same_lanes(from, to), "cannot change the shape, as from `{from}` to `{to}`");
    ensure!(
        from.element_or_self().width() < to.element_or_self().width(),
        "must widen, but `{to}` is not wider than `{from}`"
    );
    Ok(())
}

fn have_same_lanes(left: Type, right: Type) -> bool {
    left.shape() == right.shape() && left.is_scalable() == right.is_scalable()
}

pub(crate) fn bitcast(ir: &Ir, cast: Bitcast) -> Verdict {
    let from = cast.arg(ir).ty(ir);
    let to = cast.res(ir).ty(ir);
    match [from, to].map(|ty| types::address_space(ty.element_or_self())) {
        [None, None] => {}
        [Some(before), Some(after)] => {
            ensure!(from.is_vector() == to.is_vector(), "cannot cast between a pointer and a vector of pointers");
            ensure!(before == after, "cannot change the address space; use `llvm.addrspacecast`");
        }
        _ => bail!("cannot cast between a pointer and anything else, as from `{from}` to `{to}`"),
    }
    Ok(())
}

fn check_member(container: Type, position: Attr, member: Type) -> Verdict {
    let position = integers(position);
    let Some(wanted) = types::member_at(container, position) else {
        bail!("finds no member at {position:?} in `{container}`")
    };
    ensure!(member == wanted, "has `{member}` for the member at {position:?}, which is a `{wanted}`");
    Ok(())
}

pub(crate) fn extract(ir: &Ir, op: ExtractValue) -> Verdict {
    check_member(op.container(ir).ty(ir), op.position(ir), op.res(ir).ty(ir))
}

pub(crate) fn insert(ir: &Ir, op: InsertValue) -> Verdict {
    check_member(op.container(ir).ty(ir), op.position(ir), op.value(ir).ty(ir))
}

pub(crate) fn shuffle(ir: &Ir, shuffle: ShuffleVector) -> Verdict {
    let input = shuffle.v1(ir).ty(ir);
    let mask = integers(shuffle.mask(ir));
    let ty = shuffle.res(ir).ty(ir);
    ensure!(
        ShuffleVector::result_type(input, mask.len()) == Some(ty),
        "cannot make a `{ty}` with {}",
        counted(mask.len(), "position")
    );
    ensure!(
        !input.is_scalable() || mask.iter().all(|&lane| lane == 0),
        "can only repeat element 0 of a scalable vector"
    );
    Ok(())
}

pub(crate) fn sine_and_cosine(ir: &Ir, op: SinCos) -> Verdict {
    let input = op.value(ir).ty(ir);
    let members = types::as_struct(op.res(ir).ty(ir)).map(|structure| structure.members);
    ensure!(members.is_some_and(|members| members[..] == [input; 2]), "must give a struct of two `{input}`");
    Ok(())
}

/// Checks `vector.insert` and `vector.extract`.
pub(crate) fn part_of_vector(whole: Type, part: Type) -> Verdict {
    let bits = |ty: Type| {
        ty.shape().map_or(0, |shape| shape[0]).saturating_mul(ty.element_or_self().width().unwrap_or(64).into())
    };
    ensure!(bits(whole).max(bits(part)) <= 1 << 17, "takes vectors of at most 2^17 bits");
    ensure!(whole.is_scalable() || !part.is_scalable(), "cannot have a scalable part in a fixed vector");
    Ok(())
}

pub(crate) fn interleave(ir: &Ir, op: Interleave) -> Verdict {
    let half = op.even(ir).ty(ir);
    let ty = op.res(ir).ty(ir);
    let is_double = |half: &[i64]| ty.shape() == Some(&[half[0].saturating_mul(2)]);
    ensure!(half.shape().is_some_and(is_double), "must give twice the elements of `{half}`, not `{ty}`");
    Ok(())
}

/// Checks that a gather or scatter has a pointer for each element of `values`.
pub(crate) fn pointer_per_lane(pointers: Type, values: Type) -> Verdict {
    ensure!(
        have_same_lanes(pointers, values),
        "needs one pointer for each element of `{values}`, but has `{pointers}`"
    );
    Ok(())
}
