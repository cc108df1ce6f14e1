//! Lists of affine expressions over shared inputs.

use smallvec::{SmallVec, smallvec};

use super::AffineExpr;
use crate::intern::{compare_by_address, interner, keep};

/// A function from dimensions and symbols to a list of results.
///
/// ```
/// use ir_core::AffineMap;
/// let rotate = AffineMap::permutation(&[1, 2, 0]);
/// assert_eq!(rotate.compose(rotate).to_string(), "(d0, d1, d2) -> (d2, d0, d1)");
/// ```
#[derive(Clone, Copy)]
pub struct AffineMap(&'static MapData);
compare_by_address!(AffineMap);

struct MapData {
    dims: u32,
    symbols: u32,
    results: &'static [AffineExpr],
}

interner!(static MAPS: MapData);

impl AffineMap {
    /// The map with these input counts and results.
    pub fn new(dims: u32, symbols: u32, results: &[AffineExpr]) -> Self {
        let key = (dims, symbols, results);
        let create = || MapData { dims, symbols, results: keep(results) };
        Self(MAPS.intern(&key, |data| (data.dims, data.symbols, data.results) == key, create))
    }

    fn collect(dims: u32, symbols: u32, results: impl Iterator<Item = AffineExpr>) -> Self {
        Self::new(dims, symbols, &results.collect::<SmallVec<[_; 8]>>())
    }

    /// The map that returns its dimensions.
    pub fn identity(dims: u32) -> Self {
        Self::minor_identity(dims, dims)
    }

    /// The map that returns the last `results` of its dimensions, or all if there are fewer.
    pub fn minor_identity(dims: u32, results: u32) -> Self {
        Self::collect(dims, 0, (dims.saturating_sub(results)..dims).map(AffineExpr::dim))
    }

    /// `() -> (value)`
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, &[value.into()])
    }

    /// The map whose result `i` is the dimension at `positions[i]`.
    pub fn permutation(positions: &[u32]) -> Self {
        let dims = positions.iter().max().map_or(0, |last| last.saturating_add(1));
        Self::collect(dims, 0, positions.iter().copied().map(AffineExpr::dim))
    }

    /// The results of all `maps` in order. They share their dimensions, and each keeps its own symbols.
    pub fn concat(maps: &[Self]) -> Self {
        let mut dims = 0;
        let mut symbols = 0;
        let mut results = Vec::new();
        for map in maps {
            results.extend(map.results().iter().map(|result| result.shift_symbols(0, symbols)));
            dims = dims.max(map.num_dims());
            symbols += map.num_symbols();
        }
        Self::new(dims, symbols, &results)
    }

    /// The number of dimensions.
    #[inline]
    pub fn num_dims(self) -> u32 {
        self.0.dims
    }

    /// The number of symbols.
    #[inline]
    pub fn num_symbols(self) -> u32 {
        self.0.symbols
    }

    /// The number of dimensions and symbols together.
    #[inline]
    pub fn num_inputs(self) -> u32 {
        self.0.dims + self.0.symbols
    }

    /// The results.
    #[inline]
    pub fn results(self) -> &'static [AffineExpr] {
        self.0.results
    }

    /// The value of the only result, if there is just one and it is a constant.
    pub fn single_constant(self) -> Option<i64> {
        if let [result] = self.results() { result.as_constant() } else { None }
    }

    /// Whether the results are the dimensions in order. There may be unused symbols.
    pub fn is_identity(self) -> bool {
        self.results().len() == self.0.dims as usize && self.returns_last_dims()
    }

    /// Whether there are no symbols and the results are the last dimensions in order.
    pub fn is_minor_identity(self) -> bool {
        self.0.symbols == 0 && self.results().len() <= self.0.dims as usize && self.returns_last_dims()
    }

    fn returns_last_dims(self) -> bool {
        self.results().iter().rev().zip((0..self.0.dims).rev()).all(|(result, dim)| result.as_dim() == Some(dim))
    }

    /// Whether there are no symbols and the results are the dimensions in some order.
    pub fn is_permutation(self) -> bool {
        self.results().len() == self.0.dims as usize && self.is_projected_permutation(false)
    }

    /// Whether this is a permutation with some results dropped or, if `allow_zeros`, replaced by 0.
    pub fn is_projected_permutation(self, allow_zeros: bool) -> bool {
        if self.0.symbols > 0 || self.results().len() > self.0.dims as usize {
            return false;
        }
        let mut unused: SmallVec<[bool; 16]> = smallvec![true; self.0.dims as usize];
        self.results().iter().all(|result| match result.as_dim() {
            Some(dim) => unused.get_mut(dim as usize).is_some_and(std::mem::take),
            None => allow_zeros && result.as_constant() == Some(0),
        })
    }

    /// The map that recovers each dimension from the first result equal to it.
    /// `None` if there are symbols, or some dimension is not a result.
    pub fn inverse_permutation(self) -> Option<Self> {
        let mut sources = vec![None; self.0.dims as usize];
        for (index, result) in (0..).zip(self.results()) {
            if let Some(dim) = result.as_dim() {
                sources.get_mut(dim as usize)?.get_or_insert_with(|| AffineExpr::dim(index));
            }
        }
        let results = sources.into_iter().collect::<Option<Vec<_>>>()?;
        (self.0.symbols == 0).then(|| Self::new(self.results().len() as u32, 0, &results))
    }

    /// The map that feeds the results of `inner` to the dimensions of `self`.
    /// Its symbols are those of `self`, followed by those of `inner`.
    pub fn compose(self, inner: Self) -> Self {
        let shifted = inner.results().iter().map(|result| result.shift_symbols(0, self.0.symbols));
        self.replace(&shifted.collect::<SmallVec<[_; 8]>>(), &[], inner.0.dims, self.0.symbols + inner.0.symbols)
    }

    /// Applies [`AffineExpr::replace`] to every result, for a map with the given input counts.
    pub fn replace(self, dims: &[AffineExpr], symbols: &[AffineExpr], num_dims: u32, num_symbols: u32) -> Self {
        Self::collect(num_dims, num_symbols, self.results().iter().map(|result| result.replace(dims, symbols)))
    }

    /// Applies [`AffineExpr::simplify`] to every result.
    pub fn simplify(self) -> Self {
        let MapData { dims, symbols, results } = *self.0;
        Self::collect(dims, symbols, results.iter().map(|result| result.simplify(dims, symbols)))
    }

    /// The results at a point, if [`AffineExpr::evaluate`] gives them all.
    pub fn evaluate(self, dims: &[i64], symbols: &[i64]) -> Option<Vec<i64>> {
        self.results().iter().map(|result| result.evaluate(dims, symbols)).collect()
    }
}
