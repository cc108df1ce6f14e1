//! The passes that pipelines can name.

use ir_core::Diagnostic;

use super::{OptionInfo, Pass, PassOptions, Pipeline, parse};

type Create = fn(&PassOptions, &PassRegistry) -> Result<Box<dyn Pass>, Diagnostic>;

/// How to make a pass from its name and options.
#[derive(Clone, Copy, Debug)]
pub struct PassInfo {
    name: &'static str,
    summary: &'static str,
    options: &'static [OptionInfo],
    pub(super) create: Create,
}

impl PassInfo {
    /// Describes a pass with no options.
    pub const fn new(name: &'static str, summary: &'static str, create: Create) -> Self {
        Self { name, summary, options: &[], create }
    }

    /// Declares its options.
    pub const fn with_options(self, options: &'static [OptionInfo]) -> Self {
        Self { options, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in a line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Its options.
    pub fn options(&self) -> &'static [OptionInfo] {
        self.options
    }
}

/// A set of passes, by name.
#[derive(Clone, Debug, Default)]
pub struct PassRegistry {
    passes: Vec<PassInfo>,
}

impl PassRegistry {
    /// The file name in the locations of errors in a pipeline's text.
    pub const SOURCE_NAME: &str = "<pipeline>";

    /// The passes that serve any dialect.
    pub fn standard() -> Self {
        Self::default().with_passes(crate::passes::ALL)
    }

    /// Adds passes, in place of any of the same name.
    pub fn with_passes(mut self, passes: &[PassInfo]) -> Self {
        self.passes.retain(|known| passes.iter().all(|new| new.name != known.name));
        self.passes.extend(passes);
        self.passes.sort_by_key(|pass| pass.name);
        self
    }

    /// All passes, sorted by name.
    pub fn passes(&self) -> &[PassInfo] {
        &self.passes
    }

    /// The pass called `name`.
    pub fn get(&self, name: &str) -> Option<&PassInfo> {
        self.passes.iter().find(|pass| pass.name == name)
    }

    /// Reads a whole pipeline, such as `builtin.module(func.func(cse),canonicalize{max-iterations=3})`.
    pub fn parse_pipeline(&self, text: &str) -> Result<Pipeline, Diagnostic> {
        parse::anchored(self, text)
    }

    /// Reads the steps of a pipeline for any op, such as `cse,func.func(canonicalize)`.
    pub fn parse_passes(&self, text: &str) -> Result<Pipeline, Diagnostic> {
        parse::steps(self, text)
    }
}
