//! `sdy`: Shardy, which says how tensors are spread over a mesh of devices.

pub(crate) mod attrs;
mod axes;
mod edge_attrs;
pub mod ops;
mod patterns;
pub(crate) mod rule_attrs;
mod shardings;
mod syntax;
mod verify;

use ir_core::Dialect;

/// The dialect.
pub static DIALECT: Dialect = Dialect::new("sdy", &[ops::OPS])
    .with_pure_syntax()
    .open()
    .with_unpacked_booleans()
    .with_attrs(attrs::ATTRS)
    .with_symbol_attribute_check(verify::annotations::check);
