//! Integers of any width and floats of any format, with exact arithmetic. Nothing here knows about IR types.

mod float;
mod float_arithmetic;
mod float_format;
mod float_text;
mod int;
mod int_arithmetic;
#[cfg(test)]
mod tests;

pub use float::{ApFloat, Rounding};
pub use float_format::FloatFormat;
pub use int::ApInt;
