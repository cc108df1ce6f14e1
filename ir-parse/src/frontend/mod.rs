//! The machinery for a front end: a token table, a chumsky input that lexes on demand, and
//! combinators that choose by peeking. MLIR's own grammar is built on it.
//!
//! Valid input never fails a parser and never backtracks, so a production may build IR as it goes.
//! Errors are reported to the [`Session`], and a failing parser carries only [`Stop`].

mod combinators;
mod input;
mod reader;
mod table;

pub use chumsky;
pub use combinators::{Items, after, list, optional, separated, token};
pub use input::{Extra, Input, Jump, Lexicon, Session, Stop, Token, TokenStream, Tokens};
pub use reader::{Bookmark, Reader};
