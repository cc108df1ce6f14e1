//! Passes, pipelines of them, and running those.

mod options;
mod parse;
mod pass;
mod pipeline;
mod registry;
mod run;

pub use options::{OptionInfo, OptionKind, PassOptions};
pub use pass::{Analysis, Pass, PassContext, PassOutcome, PassScope};
pub use pipeline::Pipeline;
pub use registry::{PassInfo, PassRegistry};
pub use run::{Instrumentation, PassEvent, PassManager};
