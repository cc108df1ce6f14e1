//! The TableGen language.

mod dump;
mod eval;
mod fault;
mod limits;
mod operator;
mod read;
mod records;
mod source_map;
mod store;
mod syntax;

pub use read::{ReadError, ReadOptions, read, read_file};
pub use records::{Dag, Record, Records, Value};
pub use syntax::TokenKind;
