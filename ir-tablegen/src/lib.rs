//! The TableGen language.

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
