//! Lists of dimensions in properties.

use std::ops::RangeFrom;

use ir_core::{Attr, Diagnostic, Verdict, counted, ensure};
use smallvec::{SmallVec, smallvec};

use super::tensor::Tensor;

pub(crate) type Numbers = SmallVec<[i64; 6]>;

/// The numbers of an `array<i64>`.
pub(crate) fn numbers(attr: Attr) -> &'static [i64] {
    attr.as_int_array().unwrap_or_default()
}

/// The value of an integer property.
pub(crate) fn number(attr: Attr) -> i64 {
    attr.as_i64().unwrap_or_default()
}

/// Checks that the list `what` has an entry for each of so many dimensions.
pub(crate) fn check_length(what: &str, length: usize, wanted: usize) -> Verdict {
    ensure!(length == wanted, "needs {} in `{what}`, but has {length}", counted(wanted, "value"));
    Ok(())
}

pub(crate) fn check_rising(what: &str, dims: &[i64]) -> Verdict {
    ensure!(dims.is_sorted(), "needs `{what}` in rising order, but has {dims:?}");
    Ok(())
}

/// The dimensions of one tensor that some lists name. None may be named twice.
pub(crate) struct DimSet {
    role: &'static str,
    /// The list that names each dimension.
    named_by: SmallVec<[Option<&'static str>; 6]>,
}

impl DimSet {
    pub fn new(role: &'static str, rank: usize) -> Self {
        Self { role, named_by: smallvec![None; rank] }
    }

    /// The dimensions of `tensor` in the list `what`.
    pub fn of(tensor: Tensor, what: &'static str, dims: &[i64]) -> Result<Self, Diagnostic> {
        Self::new(tensor.role, tensor.rank()).and(what, dims)
    }

    /// Adds the list `what`.
    pub fn and(mut self, what: &'static str, dims: &[i64]) -> Result<Self, Diagnostic> {
        let rank = self.named_by.len();
        for &dim in dims {
            ensure!((0..rank as i64).contains(&dim), "has {dim} in `{what}`, but {} has rank {rank}", self.role);
            if let Some(earlier) = self.named_by[dim as usize].replace(what) {
                ensure!(earlier == what, "has dimension {dim} of {} in both `{earlier}` and `{what}`", self.role);
                return Err(Diagnostic::error(format!("has dimension {dim} twice in `{what}`")));
            }
        }
        Ok(self)
    }

    pub fn contains(&self, dim: usize) -> bool {
        self.named_by[dim].is_some()
    }

    /// The dimensions that are not named, in order.
    pub fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.named_by.len()).filter(|&dim| !self.contains(dim))
    }
}

/// For each dimension of one side of a product, its place in an index that runs over the result and then, from
/// `first` on, over the contracted dimensions. `free` gives the places of the free ones.
pub(crate) fn product_places(
    rank: usize,
    batching: &[i64],
    (contracting, first): (&[i64], usize),
    free: &mut RangeFrom<usize>,
) -> Vec<usize> {
    let mut places = vec![None; rank];
    for (place, &dim) in (0..).zip(batching).chain((first..).zip(contracting)) {
        places[dim as usize] = Some(place);
    }
    places.into_iter().filter_map(|place| place.or_else(|| free.next())).collect()
}

/// The dimensions whose extent is not 1.
pub(crate) fn larger_dims(shape: &[i64]) -> impl Iterator<Item = usize> {
    (0..shape.len()).filter(|&dim| shape[dim] != 1)
}
