//! Saying which elements of a large constant differ.

use ir_core::{Attr, AttrKind, Dense, Shared};

use super::notes::Lines;
use crate::sides::{Both, Side};

const MOST_LISTED: usize = 8;

/// The first few of `differing`, which are positions in row-major order, and how many there are.
pub(super) fn list(
    name: &str,
    shape: &[i64],
    differing: impl Iterator<Item = usize>,
    spell: impl Fn(Side, usize) -> String,
) -> Lines {
    let mut lines = Lines::new();
    let mut count = 0;
    for position in differing {
        count += 1;
        if count <= MOST_LISTED {
            let index = index(shape, position);
            lines.extend(Side::BOTH.map(|side| (side, format!("{name}{index:?} = {}", spell(side, position)))));
        }
    }
    if count > MOST_LISTED {
        lines.push((Side::New, format!("{name} differs in {} more places", count - MOST_LISTED)));
    }
    lines
}

fn index(shape: &[i64], mut position: usize) -> Vec<usize> {
    let mut index = vec![0; shape.len()];
    for (coordinate, &extent) in index.iter_mut().zip(shape).rev() {
        let extent = extent.max(1) as usize;
        *coordinate = position % extent;
        position /= extent;
    }
    index
}

/// The elements that a dense attribute stores: one, if it is a splat.
enum Stored {
    Numbers { dense: Dense<'static>, bytes: Shared<'static>, size: usize },
    Strings(&'static [ir_core::Name]),
}

impl Stored {
    fn of(attr: Attr) -> Option<Self> {
        match *attr.kind() {
            AttrKind::Dense(dense) => {
                let size = Dense::element_size(dense.ty().element_or_self())?;
                Some(Self::Numbers { dense, bytes: dense.bytes(), size })
            }
            AttrKind::DenseStrings { values, .. } => Some(Self::Strings(values)),
            _ => None,
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Numbers { dense, .. } => dense.stored_len(),
            Self::Strings(values) => values.len(),
        }
    }

    fn bytes(&self, position: usize) -> &[u8] {
        let position = position % self.len();
        match self {
            Self::Numbers { bytes, size, .. } => &bytes[position * size..][..*size],
            Self::Strings(values) => values[position].as_bytes(),
        }
    }

    fn spell(&self, position: usize) -> String {
        match self {
            Self::Numbers { dense, .. } => dense.element(position % self.len()).to_string(),
            Self::Strings(_) => Attr::string(self.bytes(position)).to_string(),
        }
    }
}

/// Nothing unless they are dense attributes of one shape and element type, and one is too large to be printed.
pub(super) fn of_constants(name: &str, attrs: Both<Attr>, most_elements: u64) -> Lines {
    let Some(stored) = attrs.map(Stored::of).transpose() else { return Lines::new() };
    let layouts = attrs.map(|attr| attr.ty().and_then(|ty| Some((ty.shape()?, ty.element_or_self()))));
    let length = stored.old.len().max(stored.new.len());
    let Some((shape, _)) = layouts.old.filter(|_| layouts.are_equal() && length as u64 > most_elements.max(1)) else {
        return Lines::new();
    };
    let differing = (0..length).filter(|&position| stored.old.bytes(position) != stored.new.bytes(position));
    list(name, shape, differing, |side, position| stored[side].spell(position))
}
