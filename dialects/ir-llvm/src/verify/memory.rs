//! The rules of addresses and of atomic accesses.

use ir_core::{Attr, Ir, Op, Type, Verdict, bail, counted, ensure};

use super::values::is_handle;
use crate::attrs::enums::{ORDERING, case_name};
use crate::attrs::parameters::{integers, unsigned};
use crate::attrs::{AtomicBinOp, AtomicOrdering};
use crate::ops::{Alloca, AtomicRmw, CmpXchg, Fence, GetElementPtr, Index, Load, Store};
use crate::types;
use AtomicOrdering::{AcqRel, Acquire, Monotonic, NotAtomic, Release, Unordered};

pub(crate) fn alloca(ir: &Ir, alloca: Alloca) -> Verdict {
    let ty = alloca.elem_type(ir);
    ensure!(!ty.as_type().is_some_and(is_handle), "cannot put a `{ty}` in memory");
    Ok(())
}

pub(crate) fn address(ir: &Ir, address: GetElementPtr) -> Verdict {
    let wanted =
        integers(address.rawConstantIndices(ir)).iter().filter(|&&index| index == GetElementPtr::DYNAMIC).count();
    let given = address.dynamic_indices(ir).len();
    ensure!(
        given == wanted,
        "has {} for indices, but `rawConstantIndices` leaves room for {wanted}",
        counted(given, "operand")
    );
    ensure!(unsigned(address.noWrapFlags(ir)) & 3 != 1, "cannot have `inbounds_flag` by itself; write `inbounds`");
    let mut ty = address.elem_type(ir).as_type().unwrap_or(Type::NONE);
    // The first index steps over whole values.
    for (position, index) in address.indices(ir).enumerate().skip(1) {
        ty = match (index.step_into(ty), index) {
            (Some(inner), _) => inner,
            _ if !types::is_struct(ty) => bail!("has index #{position} for a `{ty}`, which has no parts"),
            (_, Index::Dynamic(_)) => {
                bail!("needs a constant for index #{position}, as that picks a member of a struct")
            }
            (_, Index::Constant(member)) => bail!("has {member} as index #{position}, but `{ty}` has no such member"),
        };
    }
    Ok(())
}

fn check_atomic_type(ty: Type) -> Verdict {
    let is_whole = ty.width().is_none_or(|width| width >= 8 && width.is_power_of_two());
    let is_scalar = ty.is_integer() || types::is_float(ty) || types::is_pointer(ty);
    ensure!(
        is_scalar && is_whole,
        "is atomic, so it needs a pointer or a number of 8, 16, 32 or more bits, not `{ty}`"
    );
    Ok(())
}

fn check_ordering(ordering: Attr, refused: &[AtomicOrdering]) -> Verdict {
    let is_refused = refused.iter().any(|&case| AtomicOrdering::of(ordering) == Some(case));
    ensure!(!is_refused, "cannot have the ordering `{}`", case_name(&ORDERING, ordering));
    Ok(())
}

fn check_access(ir: &Ir, op: Op, ty: Type, ordering: Attr, refused: &[AtomicOrdering]) -> Verdict {
    if unsigned(ordering) == NotAtomic as u64 {
        ensure!(op.property(ir, "syncscope").is_none(), "has a `syncscope`, but is not atomic");
        return Ok(());
    }
    check_atomic_type(ty)?;
    check_ordering(ordering, refused)?;
    ensure!(op.property(ir, "alignment").is_some(), "is atomic, so it needs an `alignment`");
    Ok(())
}

pub(crate) fn load(ir: &Ir, load: Load) -> Verdict {
    let ty = load.res(ir).ty(ir);
    ensure!(load.dereferenceable(ir).is_none() || types::is_pointer(ty), "is `dereferenceable`, but gives no pointer");
    check_access(ir, *load, ty, load.ordering(ir), &[Release, AcqRel])
}

pub(crate) fn store(ir: &Ir, store: Store) -> Verdict {
    check_access(ir, *store, store.value(ir).ty(ir), store.ordering(ir), &[Acquire, AcqRel])
}

pub(crate) fn update(ir: &Ir, update: AtomicRmw) -> Verdict {
    use AtomicBinOp::{FAdd, FMax, FMaximum, FMin, FMinimum, FSub, Xchg};
    let ty = update.val(ir).ty(ir);
    match AtomicBinOp::of(update.bin_op(ir)) {
        Some(FAdd | FSub | FMax | FMin | FMaximum | FMinimum) => {
            ensure!(types::is_float(types::scalar(ty)), "works on floats, not on `{ty}`");
        }
        Some(Xchg) => check_atomic_type(ty)?,
        _ => {
            let is_usual = ty.is_integer() && matches!(ty.width(), Some(8 | 16 | 32 | 64));
            ensure!(is_usual, "works on integers of 8, 16, 32 or 64 bits, not on `{ty}`");
        }
    }
    check_ordering(update.ordering(ir), &[NotAtomic, Unordered])
}

pub(crate) fn exchange(ir: &Ir, exchange: CmpXchg) -> Verdict {
    check_atomic_type(exchange.val(ir).ty(ir))?;
    check_ordering(exchange.success_ordering(ir), &[NotAtomic, Unordered])?;
    check_ordering(exchange.failure_ordering(ir), &[NotAtomic, Unordered, Release, AcqRel])
}

pub(crate) fn fence(ir: &Ir, fence: Fence) -> Verdict {
    check_ordering(fence.ordering(ir), &[NotAtomic, Unordered, Monotonic])
}
