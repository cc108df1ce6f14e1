//! Taking the weights out of a file's bytes, so that they are never in memory twice.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// A shorter blob is copied when it is read.
pub(super) const SHORTEST: usize = 32 << 10;

/// By the offset at which each stood.
pub(super) type Blobs = FxHashMap<usize, Arc<Box<[u8]>>>;

/// Gives the file with zeros in the `ranges`, which do not overlap, and what was there. Zeros that nothing writes to
/// take no memory, and `file` shrinks as fast as the blobs grow.
pub(super) fn lift(mut file: Vec<u8>, mut ranges: Vec<Range<usize>>) -> (Vec<u8>, Blobs) {
    /// An allocator may copy a buffer to shrink it, so that is done only this often.
    const STEPS: usize = 64;
    let step = file.len().div_ceil(STEPS);
    let mut hollow = vec![0; file.len()];
    let mut blobs = Blobs::default();
    ranges.sort_by_key(|range| range.start);
    for range in ranges.into_iter().rev() {
        let after = range.end..file.len();
        move_end(&mut file, &mut hollow[after], step);
        let mut blob = vec![0; range.len()];
        move_end(&mut file, &mut blob, step);
        blobs.insert(range.start, Arc::new(blob.into()));
    }
    hollow[..file.len()].copy_from_slice(&file);
    (hollow, blobs)
}

/// Fills `target` from the end of `file`, which gives its memory back every `step` bytes.
fn move_end(file: &mut Vec<u8>, target: &mut [u8], step: usize) {
    for piece in target.rchunks_mut(step) {
        let start = file.len() - piece.len();
        piece.copy_from_slice(&file[start..]);
        file.truncate(start);
        if file.capacity() - file.len() >= step {
            file.shrink_to_fit();
        }
    }
}
