//! The folds of `bufferization` ops.

use ir_core::{Folded, Folder};

use super::ops::{ToBuffer, ToTensor};

/// With no op between the two, nothing can have written to the buffer.
pub(super) fn to_tensor(ir: &mut Folder<'_>, op: ToTensor) -> Option<Folded> {
    let inner: ToBuffer = op.buffer(ir).producer(ir)?;
    (inner.next(ir) == Some(*op)).then(|| inner.tensor(ir).into())
}

pub(super) fn to_buffer(ir: &mut Folder<'_>, op: ToBuffer) -> Option<Folded> {
    Some(op.tensor(ir).producer::<ToTensor>(ir)?.buffer(ir).into())
}
