//! Affine expressions, maps and sets: interned, immutable, and simplified without changing their value.
//! A divisor that is not a constant is taken to be positive, as MLIR requires.

mod build;
mod expr;
mod flatten;
mod map;
mod print;
mod set;
mod symbolic;
#[cfg(test)]
mod tests;

pub use expr::{AffineExpr, AffineKind, AffineOp};
pub use map::AffineMap;
pub use set::IntegerSet;
