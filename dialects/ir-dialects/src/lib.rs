//! The dialects that ir-opt has built in, each behind a Cargo feature of its name.
//!
//! Each dialect's module `ops` has a view and a typed builder for every op; see [`ops!`](ir_core::ops).
//! For the everyday ones, `arith`, `cf`, `func` and `scf` have a module
//! `build`. A function there describes its op as an [`OpState`](ir_core::OpState), unless the op has a
//! region to fill; then it takes a rewriter first, and inserts the op. The location comes last, before
//! any closures.
//!
//! ```
//! use ir_core::{InsertPoint, Ir, Location, Rewriter, Type};
//! use ir_dialects::arith::build::{BinaryOp, binary};
//! use ir_dialects::func::build::{function, return_values};
//!
//! let mut ir = Ir::new(&ir_dialects::context());
//! let mut rw = Rewriter::at_end(&mut ir);
//! let location = Location::UNKNOWN;
//!
//! let (_, entry) = function(&mut rw, "square", &[Type::I32], &[Type::I32], location);
//! rw.set_insert_point(InsertPoint::End(entry));
//! let x = entry.argument(&rw, 0);
//! let square = rw.value(binary(BinaryOp::MulI, x, x, location));
//! rw.insert(return_values(&[square], location));
//!
//! ir.verify()?;
//! let names: Vec<&str> = entry.ops(&ir).map(|op| op.name(&ir).as_str()).collect();
//! assert_eq!(names, ["arith.muli", "func.return"]);
//! # Ok::<(), ir_core::Error>(())
//! ```

#![cfg_attr(not(feature = "all"), allow(unused, reason = "a dialect has parts that only others need"))]

use ir_core::{Context, Dialect};
use ir_pass::PassInfo;

#[cfg(feature = "affine")]
pub mod affine;
#[cfg(feature = "arith")]
pub mod arith;
#[cfg(feature = "bufferization")]
pub mod bufferization;
#[cfg(feature = "cf")]
pub mod cf;
#[cfg(feature = "complex")]
pub mod complex;
#[cfg(feature = "func")]
pub mod func;
#[cfg(feature = "index")]
pub mod index;
#[cfg(feature = "linalg")]
pub mod linalg;
#[cfg(feature = "math")]
pub mod math;
#[cfg(feature = "memref")]
pub mod memref;
#[cfg(feature = "scf")]
pub mod scf;
#[cfg(feature = "memref")]
pub mod shapes;
#[cfg(feature = "arith")]
mod shared;
#[cfg(feature = "tensor")]
pub mod tensor;
#[cfg(feature = "ub")]
pub mod ub;
#[cfg(feature = "upgrade")]
mod upgrade;
#[cfg(feature = "vector")]
pub mod vector;

/// The dialects that the enabled features provide.
pub static DIALECTS: &[&Dialect] = &[
    #[cfg(feature = "affine")]
    &affine::DIALECT,
    #[cfg(feature = "arith")]
    &arith::DIALECT,
    #[cfg(feature = "bufferization")]
    &bufferization::DIALECT,
    #[cfg(feature = "cf")]
    &cf::DIALECT,
    #[cfg(feature = "complex")]
    &complex::DIALECT,
    #[cfg(feature = "func")]
    &func::DIALECT,
    #[cfg(feature = "index")]
    &index::DIALECT,
    #[cfg(feature = "linalg")]
    &linalg::DIALECT,
    #[cfg(feature = "math")]
    &math::DIALECT,
    #[cfg(feature = "memref")]
    &memref::DIALECT,
    #[cfg(feature = "scf")]
    &scf::DIALECT,
    #[cfg(feature = "tensor")]
    &tensor::DIALECT,
    #[cfg(feature = "ub")]
    &ub::DIALECT,
    #[cfg(feature = "vector")]
    &vector::DIALECT,
];

/// The passes of those dialects, for [`PassRegistry::with_passes`](ir_pass::PassRegistry::with_passes).
pub static PASSES: &[PassInfo] = &[
    #[cfg(all(feature = "affine", feature = "scf"))]
    affine::lower::PASS,
    #[cfg(feature = "scf")]
    scf::lower::PASS,
];

/// A context that knows all of [`DIALECTS`], and with the feature `upgrade`, how they used to be written.
pub fn context() -> Context {
    let context = Context::new();
    #[cfg(feature = "upgrade")]
    let context = context.with_upgrader(&upgrade::OldReleases);
    DIALECTS.iter().fold(context, |context, dialect| context.with_dialect(dialect))
}
