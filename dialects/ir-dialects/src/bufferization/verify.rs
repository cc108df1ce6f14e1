//! The rules of `bufferization` ops.

use ir_core::{Ir, Op, Verdict, ensure};

use super::ops::{AllocTensor, Dealloc, Materialize};
use crate::shared::verify::{end_types, verify_dynamic_sizes, verify_same_element};

pub(super) fn alloc_tensor(ir: &Ir, alloc: AllocTensor) -> Verdict {
    let ty = alloc.result_type(ir, 0);
    let Some(copy) = alloc.copy(ir) else { return verify_dynamic_sizes(ty, alloc.sizes(ir)) };
    ensure!(alloc.sizes(ir).is_empty(), "takes no sizes when it copies a tensor");
    ensure!(copy.ty(ir) == ty, "cannot make a `{ty}` by copying a `{}`", copy.ty(ir));
    Ok(())
}

pub(super) fn dealloc(ir: &Ir, dealloc: Dealloc) -> Verdict {
    ensure!(dealloc.memrefs(ir).len() == dealloc.conditions(ir).len(), "needs one condition per buffer");
    ensure!(dealloc.retained(ir).len() == dealloc.spared(ir).len(), "needs one result per retained buffer");
    Ok(())
}

pub(super) fn materialize(ir: &Ir, op: Materialize) -> Verdict {
    let source = op.source(ir).ty(ir);
    let dest = op.dest(ir).ty(ir);
    ensure!(!dest.is_vector(), "needs a tensor or a memref as its destination");
    verify_same_element(source, dest)?;
    ensure!(
        source.rank() == dest.rank() && source.has_compatible_shape(dest),
        "needs shapes that agree, unlike `{source}` and `{dest}`"
    );
    if dest.is_memref() {
        ensure!(op.results(ir).is_empty(), "has no result when its destination is a memref");
        ensure!(op.writable(ir).is_some(), "needs `writable` when its destination is a memref");
    } else {
        ensure!(*op.result_types(ir) == [dest], "needs one result of type `{dest}`");
        ensure!(op.restrict(ir).or(op.writable(ir)).is_none(), "takes `restrict` and `writable` only with a memref");
    }
    Ok(())
}

pub(super) fn crossing(ir: &Ir, op: Op) -> Verdict {
    let (from, to) = end_types(ir, op);
    ensure!(
        from.is_opaque() || to.is_opaque() || (from.shape(), from.element()) == (to.shape(), to.element()),
        "needs one shape and element type in `{from}` and `{to}`"
    );
    Ok(())
}
