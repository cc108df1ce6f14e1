//! The ops of `bufferization` that work on buffers, and `memref.realloc`, in plain allocations and copies.

use ir_core::{Op, Rewriter, Values};
use ir_dialects::arith::build::{BinaryOp, binary};
use ir_dialects::bufferization::ops::{CloneBuffer, Dealloc};
use ir_dialects::memref::ops::Realloc;
use ir_dialects::shapes::{Mixed, MixedList, Slice, index_value};

use super::transfer::{Flag, Owner, compare};
use crate::buffers::{Allocator, copy, subview};
use crate::build::extent;

/// `clone` becomes an allocation and a copy. `dealloc` compares addresses, and frees each allocation at most once.
pub(crate) fn lower(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let location = op.location(rw);
    if let Some(clone) = op.cast::<CloneBuffer>(rw) {
        let copy = Allocator::default().clone_as(rw, clone.input(rw), op.result_type(rw, 0), location);
        rw.replace(op, &[copy]);
        return Some(());
    }
    let dealloc = op.cast::<Dealloc>(rw)?;
    let owner = |(&buffer, &flag): (&_, &_)| Owner { buffer, flag: Flag::Computed(flag) };
    let mut owners: Vec<Owner> = dealloc.memrefs(rw).iter().zip(dealloc.conditions(rw)).map(owner).collect();
    let given = owners.clone();
    let mut results = Values::new();
    for retained in dealloc.retained(rw).to_vec() {
        let mut is_owned = Flag::Known(false);
        for (owner, given) in owners.iter_mut().zip(&given) {
            let is_same = compare(rw, owner.buffer, retained, location);
            owner.bequeath(rw, is_same, location);
            is_owned = given.flag.and(rw, is_same, location).or(rw, is_owned, location);
        }
        results.push(is_owned.value(rw, location));
    }
    for later in 0..owners.len() {
        for earlier in 0..later {
            let is_same = compare(rw, owners[earlier].buffer, owners[later].buffer, location);
            let is_freed = is_same.and(rw, owners[earlier].flag, location);
            owners[later].bequeath(rw, is_freed, location);
        }
    }
    for owner in owners {
        owner.free(rw, location);
    }
    rw.replace(op, &results);
    Some(())
}

/// A new buffer with the elements that fit. The old one is then freed like any other.
pub(super) fn expand_realloc(rw: &mut Rewriter<'_>, op: Realloc) {
    let location = op.location(rw);
    let source = op.source(rw);
    let size = op.size(rw);
    let allocator = Allocator { alignment: op.alignment(rw) };
    let buffer = allocator.plain(rw, op.memref(rw).ty(rw), size.as_slice(), location);
    let [old, new] = [source, buffer].map(|buffer| {
        let length = extent(rw, buffer, 0, location);
        index_value(rw, length, location)
    });
    let common = Mixed::Dynamic(rw.value(binary(BinaryOp::MinUI, old, new, location)));
    let slice = Slice::dense(MixedList::from_slice(&[Mixed::Static(0)]), MixedList::from_slice(&[common]));
    let [from, to] = [source, buffer].map(|buffer| subview(rw, buffer, &slice, &[ir_core::DYNAMIC], location));
    copy(rw, from, to, location);
    rw.replace(op, &[buffer]);
}
