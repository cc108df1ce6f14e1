//! `print-op-stats`

use ir_core::{Diagnostic, Ir, Op, OpName, Severity, Walk};
use rustc_hash::FxHashMap;

use crate::{OptionInfo, OptionKind, Pass, PassContext, PassInfo, PassOutcome};

pub(super) const INFO: PassInfo =
    PassInfo::new("print-op-stats", "Show how many ops of each kind there are", |options, _| {
        Ok(Box::new(PrintOpStats { as_json: options.flag("json") }))
    })
    .with_options(&[OptionInfo::new("json", OptionKind::Bool, "false", "Show them as a JSON object")]);

/// Counts the ops of each kind, and reports them with [`Severity::Output`].
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOpStats {
    as_json: bool,
}

impl Pass for PrintOpStats {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut counts: FxHashMap<OpName, u64> = FxHashMap::default();
        root.walk(ir, &mut |op| {
            *counts.entry(op.name(ir)).or_default() += 1;
            Walk::Enter
        });
        let mut counts: Vec<(&str, u64)> = counts.into_iter().map(|(name, count)| (name.as_str(), count)).collect();
        counts.sort_unstable();
        // An op of an open dialect may be known in one place and unregistered in another.
        let total = |alike: &[(&'static str, u64)]| (alike[0].0, alike.iter().map(|entry| entry.1).sum());
        let counts: Vec<(&str, u64)> = counts.chunk_by(|left, right| left.0 == right.0).map(total).collect();
        context.report(Diagnostic::new(Severity::Output, if self.as_json { json(&counts) } else { table(&counts) }));
        Ok(PassOutcome::Unchanged)
    }
}

fn json(counts: &[(&str, u64)]) -> String {
    let lines: Vec<String> =
        counts.iter().map(|&(name, count)| format!("  {} : {count}", serde_json::Value::from(name))).collect();
    format!("{{\n{}\n}}\n", lines.join(",\n"))
}

/// mlir-opt's layout, with the dots in one column.
fn table(counts: &[(&str, u64)]) -> String {
    let halves = |name: &str| match name.split_once('.') {
        Some((dialect, op)) => (format!("{}.", dialect.escape_debug()), op.escape_debug().to_string()),
        None => (String::new(), name.escape_debug().to_string()),
    };
    let rows: Vec<_> = counts.iter().map(|&(name, count)| (halves(name), count)).collect();
    let (left, right) =
        rows.iter().fold((0, 0), |(left, right), ((dialect, op), _)| (dialect.len().max(left), op.len().max(right)));
    let pad = |text: &str, width: usize| " ".repeat(width - text.len());
    let lines: String = rows
        .iter()
        .map(|((dialect, op), count)| format!("  {}{dialect}{op}{} , {count}\n", pad(dialect, left), pad(op, right)))
        .collect();
    format!("Operations encountered:\n-----------------------\n{lines}")
}
