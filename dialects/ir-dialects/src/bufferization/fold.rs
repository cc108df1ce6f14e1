//! The folds of `bufferization` ops.

use ir_core::{Folded, Folder};

use super::ops::{ToBuffer, ToTensor};

/// `to_tensor(to_buffer %t)` becomes `%t`. With no op between the two, nothing can have written to the buffer.
pub(super) fn to_tensor(ir: &mut Folder<'_>, op: ToTensor) -> Option<Folded> {
    let inner: ToBuffer = op.buffer(ir).producer(ir)?;
    (inner.next(ir) == Some(*op)).then(|| inner.tensor(ir).into())
}

/// `to_buffer(to_tensor %m)` becomes `%m`, if a write to one of the two buffers cannot show in the other.
pub(super) fn to_buffer(ir: &mut Folder<'_>, op: ToBuffer) -> Option<Folded> {
    op.origin(ir).map(Folded::from)
}
