//! Text that was joined from pieces of the source.

use crate::faults::Offset;

#[derive(Default)]
pub(super) struct Joined {
    text: String,
    /// Where each piece starts, here and in the source.
    pieces: Vec<(usize, Offset)>,
}

impl Joined {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, piece: &str, origin: Offset) {
        if self.pieces.is_empty() || self.origin(self.text.len()) != origin {
            self.pieces.push((self.text.len(), origin));
        }
        self.text.push_str(piece);
    }

    /// A text all of which counts as standing at `origin`.
    pub fn at_one_place(text: &str, origin: Offset) -> Self {
        let places = (0..=text.len()).filter(|&offset| text.is_char_boundary(offset));
        Self { text: text.into(), pieces: places.map(|offset| (offset, origin)).collect() }
    }

    /// Adds a part of another joined text.
    pub fn push_from(&mut self, other: &Joined, mut range: std::ops::Range<usize>) {
        let later = other.pieces.partition_point(|&(start, _)| start <= range.start);
        for &(next, _) in other.pieces[later..].iter().take_while(|&&(start, _)| start < range.end) {
            self.push(&other.text[range.start..next], other.origin(range.start));
            range.start = next;
        }
        self.push(&other.text[range.clone()], other.origin(range.start));
    }

    pub fn origin(&self, offset: usize) -> Offset {
        let before = &self.pieces[..self.pieces.partition_point(|&(start, _)| start <= offset)];
        before.last().map_or(offset, |&(start, origin)| origin + offset - start)
    }
}
