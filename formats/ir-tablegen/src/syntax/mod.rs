//! From files to a syntax tree. Nothing here knows what a name means.

pub(crate) mod ast;
mod grammar;
mod lexer;
mod preprocessor;
mod statements;
mod values;

pub(crate) use grammar::parse;
pub use lexer::TokenKind;
pub(crate) use preprocessor::preprocess;
