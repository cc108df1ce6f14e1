//! Pipelines: passes in order, some of them on the ops one level down.

use std::fmt;

use super::{Pass, PassScope};

/// Passes to run on one kind of op.
#[derive(Default)]
pub struct Pipeline {
    /// `None` is `any`.
    pub(super) anchor: Option<String>,
    pub(super) steps: Vec<Step>,
}

pub(super) enum Step {
    /// With its options as a pipeline spells them.
    Pass(Box<dyn Pass>, String),
    Nested(Pipeline),
}

impl Pipeline {
    /// An empty pipeline for any op.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty pipeline for the ops called `anchor`, such as `func.func`.
    pub fn on(anchor: &str) -> Self {
        Self { anchor: Some(anchor.into()), steps: Vec::new() }
    }

    /// Adds a pass.
    pub fn pass(mut self, pass: impl Pass + 'static) -> Self {
        self.steps.push(Step::Pass(Box::new(pass), String::new()));
        self
    }

    /// Adds a pipeline that runs on each fitting op directly inside this one's.
    pub fn nest(mut self, inner: Pipeline) -> Self {
        self.steps.push(Step::Nested(inner));
        self
    }

    /// Adds the steps of `other`.
    pub fn then(mut self, other: Pipeline) -> Self {
        self.steps.extend(other.steps);
        self
    }

    pub(super) fn stays_in_regions(&self) -> bool {
        self.steps.iter().all(|step| match step {
            Step::Pass(pass, _) => pass.scope() != PassScope::Anywhere,
            Step::Nested(inner) => inner.stays_in_regions(),
        })
    }
}

/// The text that [`PassRegistry::parse_pipeline`](super::PassRegistry::parse_pipeline) reads.
impl fmt::Display for Pipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |step: &Step| match step {
            Step::Pass(pass, options) => format!("{}{options}", pass.name()),
            Step::Nested(inner) => inner.to_string(),
        };
        write!(
            formatter,
            "{}({})",
            self.anchor.as_deref().unwrap_or("any"),
            self.steps.iter().map(spell).collect::<Vec<_>>().join(",")
        )
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
