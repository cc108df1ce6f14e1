//! The `math` dialect: functions beyond basic arithmetic.

mod fold;
mod ops;

use ir_core::Dialect;
#[allow(unused_imports, reason = "only other dialects name these ops")]
pub(crate) use ops::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("math", &[OPS, FLOAT_FUNCTIONS, INTEGER_FUNCTIONS, CLASS_TESTS])
    .with_constants(crate::arith::materialize);
