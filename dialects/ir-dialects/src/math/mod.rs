//! The `math` dialect: functions beyond basic arithmetic.

mod fold;
pub mod ops;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect =
    Dialect::new("math", &[ops::OPS, ops::FLOAT_FUNCTIONS, ops::INTEGER_FUNCTIONS, ops::CLASS_TESTS])
        .with_pure_syntax()
        .with_constants(crate::arith::materialize);
