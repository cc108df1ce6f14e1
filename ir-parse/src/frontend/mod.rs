//! A kit for front ends of other languages: a token table, a chumsky input that lexes on demand, and combinators
//! that choose by peeking. MLIR's own grammar is built on it.
//!
//! A language gives its tokens as a [`Lexicon`], and its productions as combinators, each a [`Rule`]. A plain
//! function of an [`Input`] becomes one through [`rule`]. A [`Reader`] runs them. Valid input never fails a parser and
//! never backtracks, so a production may build IR as it goes. It reports an error to the reader, and then fails with
//! a mere [`Stop`].
//!
//! ```
//! use ir_parse::Source;
//! use ir_parse::frontend::chumsky::Parser;
//! use ir_parse::frontend::{Lexicon, Reader, Rule, Token, dispatch, list, nested, spelled};
//!
//! ir_parse::token_kinds! {
//!     enum Kind;
//!     markers { End = "the end", Other = "a character" }
//!     identifiers {}
//!     literals { Digit = "a digit" }
//!     punctuation { Open = "(", Comma = ",", Close = ")" }
//!     operators {}
//!     keywords {}
//! }
//!
//! impl Lexicon for Kind {
//!     const END: Self = Kind::End;
//!
//!     fn lex(text: &str, offset: usize) -> Token<Self> {
//!         let rest = text[offset..].trim_start();
//!         let (kind, length) = match rest.chars().next() {
//!             None => (Kind::End, 0),
//!             Some('0'..='9') => (Kind::Digit, 1),
//!             Some(other) => Kind::punctuation(rest.as_bytes()).unwrap_or((Kind::Other, other.len_utf8())),
//!         };
//!         let start = text.len() - rest.len();
//!         Token { kind, start: start as u32, end: (start + length) as u32 }
//!     }
//!
//!     fn describe(self) -> &'static str {
//!         self.description()
//!     }
//! }
//!
//! /// The grammar's own state is the digits so far.
//! type State<'s> = Reader<'s, Kind, String>;
//!
//! /// tree = "(" tree % "," ")" | digit
//! fn tree<'s>() -> impl Rule<'s, State<'s>, ()> {
//!     dispatch! {
//!         Kind::Open => nested(1, list([Kind::Open, Kind::Comma, Kind::Close], tree())).ignored(),
//!         _ => spelled(Kind::Digit).build(|digits: &mut State<'s>, (digit, _)| digits.push_str(digit)),
//!     }
//! }
//!
//! let read = |text| Reader::new(&Source::new("tree", text), String::new()).run(|input| input.parse(tree()));
//! let (digits, _warnings) = read("(1, (2, 3))")?;
//! assert_eq!(digits, "123");
//! assert_eq!(read("(1, x)").unwrap_err().diagnostics()[0].message(), "expected a digit, found `x`");
//! # Ok::<(), ir_core::Error>(())
//! ```

mod combinators;
mod dispatch;
mod input;
mod log;
mod reader;
mod rule;
mod session;
mod stream;
mod table;
mod token;

pub use chumsky;
pub use combinators::{
    Items, after, any, at, closer, enclosed, expected, flag, list, many, nested, not_at, optional, peek, separated,
    spelled, token, when,
};
pub use input::{Jump, Tokens};
pub use log::{Diagnostics, Log};
pub use reader::{Bookmark, Reader};
pub use rule::{Rule, rule};
pub(crate) use session::never_rewinds;
pub use session::{Extra, Input, Session, Stop};
pub use stream::TokenStream;
pub use token::{Lexicon, Token};

#[doc(inline)]
pub use crate::dispatch;
