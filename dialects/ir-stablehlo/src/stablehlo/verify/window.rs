//! Windows that slide over a tensor, for convolutions and windowed reductions.

use ir_core::{Attr, Diagnostic, Type, bail, ensure};

use crate::shared::constants::integers;
use crate::shared::dims::{Numbers, check_length};
use crate::shared::inference::Parts;
use crate::shared::tensor::{Extent, Extents};

/// How a window moves. Each list has an entry for each dimension that it moves along.
pub(crate) struct Window {
    pub strides: Numbers,
    pub base_dilations: Numbers,
    pub window_dilations: Numbers,
    /// The low and the high amount of each dimension in turn.
    pub padding: Numbers,
}

impl Window {
    /// From `window_strides`, `padding` and the properties `dilations`, of the base and of the window.
    pub fn of(op: &Parts<'_>, rank: usize, dilations: [&str; 2]) -> Result<Self, Diagnostic> {
        Ok(Self {
            strides: factors(op, "window_strides", rank)?,
            base_dilations: factors(op, dilations[0], rank)?,
            window_dilations: factors(op, dilations[1], rank)?,
            padding: padding(op.optional("padding"), rank)?,
        })
    }

    /// In how many places a window of `sizes` stands on a tensor of `extents`.
    pub fn places(&self, extents: &[Extent], sizes: &[Extent]) -> Result<Extents, Diagnostic> {
        let dilated = |size: i128, dilation: i64| if size == 0 { 0 } else { (size - 1) * i128::from(dilation) + 1 };
        let mut places = Extents::new();
        for (dim, (extent, size)) in extents.iter().zip(sizes).enumerate() {
            let Some(size) = size.size() else {
                places.push(Extent::Dynamic);
                continue;
            };
            ensure!(size > 0, "needs a window of positive size, but has {size} along its dimension {dim}");
            let span = dilated(size.into(), self.window_dilations[dim]);
            let edges = i128::from(self.padding[2 * dim]) + i128::from(self.padding[2 * dim + 1]);
            places.push(extent.map(|base| {
                let room = dilated(base, self.base_dilations[dim]) + edges - span;
                if room < 0 { 0 } else { room / i128::from(self.strides[dim]) + 1 }
            })?);
        }
        Ok(places)
    }
}

/// A list that is all ones if it is left out or empty.
fn factors(op: &Parts<'_>, name: &str, rank: usize) -> Result<Numbers, Diagnostic> {
    let given = op.optional(name).and_then(Attr::as_int_array).unwrap_or_default();
    if given.is_empty() {
        return Ok(Numbers::from_elem(1, rank));
    }
    check_length(name, given.len(), rank)?;
    ensure!(given.iter().all(|&factor| factor > 0), "needs positive `{name}`, but has {given:?}");
    Ok(given.into())
}

fn padding(given: Option<Attr>, rank: usize) -> Result<Numbers, Diagnostic> {
    let shape = given.and_then(Attr::ty).and_then(Type::shape).unwrap_or(&[0, 2]);
    if shape == [0, 2] {
        return Ok(Numbers::from_elem(0, 2 * rank));
    }
    match given.filter(|_| shape == [rank as i64, 2]).and_then(integers) {
        Some(amounts) => Ok(amounts),
        None => bail!("needs a `padding` of the shape [{rank}, 2], but has {shape:?}"),
    }
}
