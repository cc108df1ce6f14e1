//! Conjunctions of affine constraints.

use super::AffineExpr;
use crate::intern::{compare_by_address, interner, keep};

/// The points at which each of a list of expressions is zero, or is not negative.
///
/// ```
/// use ir_core::{AffineExpr, IntegerSet};
/// let set = IntegerSet::new(1, 0, &[(AffineExpr::dim(0) - 4, false)]);
/// assert_eq!(set.to_string(), "(d0) : (d0 - 4 >= 0)");
/// ```
#[derive(Clone, Copy)]
pub struct IntegerSet(&'static SetData);
compare_by_address!(IntegerSet);

struct SetData {
    dims: u32,
    symbols: u32,
    constraints: &'static [(AffineExpr, bool)],
}

interner!(static SETS: SetData);

impl IntegerSet {
    /// The set with these input counts. A constraint is `expr == 0` if its flag is set, or else `expr >= 0`.
    pub fn new(dims: u32, symbols: u32, constraints: &[(AffineExpr, bool)]) -> Self {
        let key = (dims, symbols, constraints);
        let create = || SetData { dims, symbols, constraints: keep(constraints) };
        Self(SETS.intern(&key, |data| (data.dims, data.symbols, data.constraints) == key, create))
    }

    /// The number of dimensions.
    pub fn num_dims(self) -> u32 {
        self.0.dims
    }

    /// The number of symbols.
    pub fn num_symbols(self) -> u32 {
        self.0.symbols
    }

    /// The number of dimensions and symbols together.
    pub fn num_inputs(self) -> u32 {
        self.0.dims + self.0.symbols
    }

    /// Each expression, and whether it is an equality.
    pub fn constraints(self) -> &'static [(AffineExpr, bool)] {
        self.0.constraints
    }

    /// Applies [`AffineExpr::replace`] to every constraint, for a set with the given input counts.
    pub fn replace(self, dims: &[AffineExpr], symbols: &[AffineExpr], num_dims: u32, num_symbols: u32) -> Self {
        let replaced = self.constraints().iter().map(|&(expr, is_equality)| (expr.replace(dims, symbols), is_equality));
        Self::new(num_dims, num_symbols, &replaced.collect::<Vec<_>>())
    }
}
