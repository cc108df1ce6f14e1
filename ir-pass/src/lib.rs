//! Running passes: the pass manager, the rewrite drivers, and the passes that serve any dialect.
//! Nothing here names an op outside `builtin`; passes ask [interfaces](ir_core::interfaces).
//!
//! ```
//! use ir_core::{Context, Ir};
//! use ir_pass::{PassManager, PassRegistry};
//!
//! let pipeline = PassRegistry::standard().parse_pipeline("builtin.module(canonicalize{max-iterations=3}, cse)")?;
//! assert_eq!(pipeline.to_string(), "builtin.module(canonicalize{max-iterations=3},cse)");
//! PassManager::new(pipeline).run(&mut Ir::new(&Context::new()))?;
//! # Ok::<(), ir_core::Error>(())
//! ```

mod call_graph;
mod components;
mod conversion;
pub mod dataflow;
mod edges;
mod greedy;
mod manager;
pub mod passes;

pub use call_graph::CallGraph;
pub use conversion::{Conversion, ConversionRewriter, ConversionTarget, TypeConverter};
pub use greedy::{GreedyOptions, GreedyOutcome, rewrite_greedily};
pub use manager::{
    Analysis, Instrumentation, OptionInfo, OptionKind, Pass, PassContext, PassEvent, PassInfo, PassManager,
    PassOptions, PassOutcome, PassRegistry, PassScope, Pipeline,
};
