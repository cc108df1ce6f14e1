//! What hand-written syntax hooks see. The parser and the printer themselves live in other crates,
//! behind the two backend traits, so no dialect depends on them.

#[allow(missing_docs, reason = "only `internal` exports it")]
mod backend;
mod directive;
mod index_list;
mod parser;
mod printer;
mod spelling;
mod written;

pub use backend::{ParserBackend, PrinterBackend};
pub use directive::{Directive, Slot, SlotKind};
pub use parser::{Failed, OpParser, ParseResult};
pub use printer::{OpPrinter, RegionStyle};
pub use spelling::Spelling;
pub use written::{AffineOperands, Argument, Next, Operand, Operands, Position};
