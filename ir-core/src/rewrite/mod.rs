//! Changing the IR in ways that others can follow: folds, patterns and the rewriter.

mod fold;
mod inherit;
mod pattern;
mod rewriter;

pub use fold::{FoldResult, Folded, Folder};
pub use pattern::{Pattern, PatternSet};
pub use rewriter::{Listener, Rewriter};
