//! What the parser asks of whoever knows the ops of older MLIR releases.

use crate::{AffineMap, Attr, Context, Diagnostic, Ir, OpName};

/// How old a file is at least, as far as its spellings tell. Only text that would be valid in two
/// eras, with two meanings, depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Era {
    /// January 2019: no dialect prefixes, even in generic form.
    Early,
    /// Up to LLVM 14: the `std` dialect.
    Standard,
    /// LLVM 15 and 16, in generic form: no properties.
    BeforeProperties,
    /// Nothing marks the file as a whole as old.
    Current,
}

/// The ops, as older releases spelled them.
pub trait Upgrader: Sync + std::fmt::Debug {
    /// Dates a file by its tokens, or by the `version` of LLVM that the user states.
    fn era(&self, tokens: &mut dyn Iterator<Item = &str>, version: Option<u32>) -> Era;

    /// What reads the op that was called `name`. `today` is the op that this name means now, if any.
    fn op(&self, context: &Context, name: &str, is_quoted: bool, today: Option<OpName>, era: Era) -> Option<OpName>;

    /// What reads the custom syntax that `op` had before today's.
    fn former_syntax(&self, op: OpName) -> Option<OpName>;

    /// Today's name for a case that the enum called `enumeration` has lost.
    fn renamed_case(&self, enumeration: &str, case: &str) -> Option<&'static str>;

    /// The `strided` layout that says the same as `map`.
    fn strided_layout(&self, map: AffineMap) -> Option<Attr>;

    /// Turns what was read, which is not verified, into today's ops. Gives the errors.
    /// `tokens` and `version` are as for [`era`](Self::era).
    fn finish(&self, ir: &mut Ir, tokens: &mut dyn Iterator<Item = &str>, version: Option<u32>) -> Vec<Diagnostic>;
}
