//! How to print.

use ir_core::internal::ElementLimits;

/// How to print. The default is `mlir-opt`'s.
///
/// ```
/// let ir = ir_core::Ir::new(&ir_core::Context::new());
/// let generic = ir_print::PrintOptions::default().with_generic_form(true);
/// assert!(ir_print::print(&ir, &generic).starts_with("\"builtin.module\"()"));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    pub(crate) generic: bool,
    pub(crate) locations: bool,
    pub(crate) pretty_locations: bool,
    pub(crate) unique_numbers: bool,
    pub(crate) value_users: bool,
    pub(crate) skips_regions: bool,
    pub(crate) local_scope: bool,
    pub(crate) location_names: bool,
    pub(crate) assume_verified: bool,
    pub(crate) drop_unknown_aliases: bool,
    pub(crate) elements: ElementLimits,
    pub(crate) longest_resource: Option<u64>,
}

impl PrintOptions {
    /// Prints every op in generic form.
    pub fn with_generic_form(self, generic: bool) -> Self {
        Self { generic, ..self }
    }

    /// Prints the location of each op and block argument.
    pub fn with_locations(self, locations: bool) -> Self {
        Self { locations, ..self }
    }

    /// Prints those locations for people, in a form that cannot be read back.
    pub fn with_pretty_locations(self, pretty_locations: bool) -> Self {
        Self { pretty_locations, ..self }
    }

    /// Gives no two values one number, even in different regions, as the generic form does anyway.
    pub fn with_unique_numbers(self, unique_numbers: bool) -> Self {
        Self { unique_numbers, ..self }
    }

    /// Says in comments where each value is used. An op without results gets a number for that.
    pub fn with_value_users(self, value_users: bool) -> Self {
        Self { value_users, ..self }
    }

    /// Prints `{...}` for each region.
    pub fn with_regions_skipped(self, skips_regions: bool) -> Self {
        Self { skips_regions, ..self }
    }

    /// Whether numbers run on from one region into the next.
    pub(crate) fn never_reuses_numbers(&self) -> bool {
        self.generic || self.unique_numbers
    }

    /// Spells everything out in place: no resource section, and no aliases but those that unknown types
    /// and attributes mention.
    pub fn with_local_scope(self, local_scope: bool) -> Self {
        Self { local_scope, ..self }
    }

    /// Names a value whose location is `loc("name")` after it.
    pub fn with_location_names(self, location_names: bool) -> Self {
        Self { location_names, ..self }
    }

    /// Skips the check that the IR verifies. Custom syntax of IR that does not may panic.
    pub fn with_verified_input(self, assume_verified: bool) -> Self {
        Self { assume_verified, ..self }
    }

    /// Leaves out the definitions of aliases that only the bodies of unknown types and attributes
    /// mention, as `mlir-opt` does. Their dialect's own tools then cannot read the text.
    pub fn with_unknown_aliases_dropped(self, drop_unknown_aliases: bool) -> Self {
        Self { drop_unknown_aliases, ..self }
    }

    /// Writes dense data with more elements than this in hex; `None` never does. The default is 100.
    pub fn with_hex_above(mut self, elements: Option<u64>) -> Self {
        self.elements.hex_above = elements;
        self
    }

    /// Leaves out dense data with more elements than this.
    pub fn with_elements_elided_above(mut self, elements: Option<u64>) -> Self {
        self.elements.elide_above = elements;
        self
    }

    /// Leaves out resources whose text is longer than this.
    pub fn with_resources_elided_above(self, characters: Option<u64>) -> Self {
        Self { longest_resource: characters, ..self }
    }
}
