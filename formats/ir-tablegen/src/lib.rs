//! The TableGen language, and MLIR dialects loaded from `.td` files at run time.
//!
//! [`read`] and [`read_file`] evaluate TableGen to [`Records`]. [`DialectLoader`] makes dialects of those.
//!
//! ```
//! use ir_parse::Source;
//! use ir_tablegen::ReadOptions;
//!
//! let text = "class Register<int n> { int offset = !mul(n, 8); } foreach n = 0...3 in def r#n : Register<n>;";
//! let records = ir_tablegen::read(&Source::new("registers.td", text), &ReadOptions::default())?;
//! assert_eq!(records.derived_from("Register").count(), 4);
//! assert_eq!(records.get("r2").and_then(|register| register.get("offset")?.as_int()), Some(16));
//! # Ok::<(), ir_tablegen::ReadError>(())
//! ```

mod dump;
mod eval;
mod fault;
mod limits;
mod ods;
mod operator;
mod read;
mod records;
mod source_map;
mod store;
mod syntax;

pub use ods::{Datum, DialectLoader, LoadedDialects, Unsupported, installed_headers};
pub use read::{ReadError, ReadOptions, read, read_file};
pub use records::{Dag, Record, Records, Value};
pub use syntax::TokenKind;
