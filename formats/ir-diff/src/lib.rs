//! Tells whether two programs are the same IR, and shows what differs as a unified diff.
//!
//! ```
//! use ir_core::{Context, Ir};
//! use ir_diff::{DiffOptions, diff};
//!
//! let old = Ir::new(&Context::new());
//! let mut new = old.clone();
//! assert_eq!(diff(old.clone(), new.clone(), &DiffOptions::default()), None);
//!
//! new.set_attribute(new.root(), "demo.fast", ir_core::Attr::UNIT);
//! let hunks = diff(old, new, &DiffOptions::default()).unwrap();
//! assert!(hunks.contains("-module {\n+module attributes {demo.fast} {\n"));
//! ```
//!
//! `compare` guesses which ops belong together, and then checks each pair exactly. A bad guess makes the diff longer,
//! but cannot hide a change. `show` prints both programs with one name for the two values of a pair.

mod compare;
mod sequences;
mod show;
mod sides;

use ir_core::{Ir, on_large_stack};

use crate::compare::Comparison;
use crate::sides::Both;

/// What [`diff`] compares, and how it shows that.
#[derive(Clone, Copy, Debug)]
pub struct DiffOptions {
    locations: bool,
    generic_form: bool,
    color: bool,
    most_elements: u64,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self { locations: false, generic_form: false, color: false, most_elements: 100 }
    }
}

impl DiffOptions {
    /// Compares and shows locations too.
    pub fn with_locations(self, locations: bool) -> Self {
        Self { locations, ..self }
    }

    /// Shows ops in generic form, where they have one.
    pub fn with_generic_form(self, generic_form: bool) -> Self {
        Self { generic_form, ..self }
    }

    /// Colours the lines for a terminal.
    pub fn with_color(self, color: bool) -> Self {
        Self { color, ..self }
    }

    /// Of a constant with more elements than this, shows only some that differ. The default is 100.
    pub fn with_elements_elided_above(self, most_elements: u64) -> Self {
        Self { most_elements, ..self }
    }
}

/// The hunks of a unified diff, or `None` if the two are the same IR. The names of values, blocks and aliases do not
/// count; those that the parser has kept are used in the diff.
pub fn diff(old: Ir, new: Ir, options: &DiffOptions) -> Option<String> {
    on_large_stack(|| {
        let programs = Both { old, new };
        let comparison = Comparison::new(programs.as_ref(), options.locations);
        if comparison.is_same() {
            return None;
        }
        Some(show::hunks(programs, comparison, options))
    })
}
