//! The lowerings of the standard dialects to `llvm`.
//!
//! All passes are one machine, which is told the dialects to take. It first lets `ir-lower` spell out what LLVM has no
//! counterpart for, and then maps each op by a table. Old ops stay until a body is done, so a rule sees the original
//! types and constants, and a cast is made only where an op that stays meets one that went.

mod body;
mod build;
mod calls;
mod constants;
mod control;
mod functions;
mod memref;
mod module;
mod passes;
mod runtime;
mod scalars;
mod stack;
mod types;
mod values;
mod vector;
mod wrappers;

use std::borrow::Cow;

use body::Lowerer;
use ir_core::{Op, OpName};
pub use passes::PASSES;

/// Why an op stays. It ends the sentence "... cannot be lowered: ".
type Refusal = Cow<'static, str>;

type Outcome = Result<(), Refusal>;

/// Makes what takes the place of an op, and defines its results. A rule refuses before it makes anything with an effect.
type Rule = fn(&mut Lowerer<'_>, Op) -> Outcome;

type Rules = &'static [(OpName, Rule)];

/// A table of rules. Each function takes an `Op`, or the view of its row.
macro_rules! rules {
    ($($($view:path)|+ => $rule:expr,)*) => {
        &[$($((<$view>::NAME, |l, op| $rule(l, ir_core::OpView::wrap(op))),)+)*]
    };
}
use rules;

/// What the options of the passes decide.
#[derive(Clone, Debug, Default)]
struct Options {
    /// The dialects to lower.
    dialects: Vec<String>,
    /// `None` asks the module's data layout.
    index_width: Option<u32>,
    uses_bare_pointers: bool,
    uses_aligned_alloc: bool,
    uses_generic_allocator: bool,
    reassociates_reductions: bool,
    aligns_whole_vectors: bool,
    divides_plainly: bool,
    /// Whether `math.log1p` is left for the C library.
    keeps_log1p: bool,
    folds_first: bool,
    /// Whether an op that stays is an error.
    is_complete: bool,
}

impl Options {
    fn takes(&self, dialect: &str) -> bool {
        self.dialects.iter().any(|own| own == dialect)
    }
}
