//! The TableGen language.
#![allow(dead_code, unused_imports)]

mod limits;
mod operator;
mod read;
mod records;
mod source_map;
mod store;

pub use read::{ReadError, ReadOptions, read, read_file};
pub use records::{Dag, Record, Records, Value};
