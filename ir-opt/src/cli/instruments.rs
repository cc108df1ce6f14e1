//! The instrumentations behind the flags that watch passes.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ir_core::Diagnostic;
use ir_pass::{Instrumentation, PassEvent, PassOutcome};
use ir_print::PrintOptions;

use super::dump_tree::{self, DumpTree};
use super::{Args, Console, log};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Some passes, or all.
struct Selection {
    all: bool,
    names: Vec<String>,
}

impl Selection {
    fn includes(&self, event: PassEvent<'_>) -> bool {
        self.all || self.names.iter().any(|name| name == event.pass.name())
    }
}

/// `--mlir-print-ir-...`
pub(super) struct IrDumper {
    before: Selection,
    after: Selection,
    only_changes: bool,
    only_failures: bool,
    options: PrintOptions,
    /// Where the dumps go, unless to standard error, and who is told if that fails.
    tree: Option<(Mutex<DumpTree>, Console)>,
}

impl IrDumper {
    pub fn requested(args: &Args) -> Option<Self> {
        let only_changes = args.mlir_print_ir_after_change;
        let only_failures = args.mlir_print_ir_after_failure;
        let before = Selection { all: args.mlir_print_ir_before_all, names: args.mlir_print_ir_before.clone() };
        let all =
            args.mlir_print_ir_after_all || (only_changes || only_failures) && args.mlir_print_ir_after.is_empty();
        let after = Selection { all, names: args.mlir_print_ir_after.clone() };
        let is_requested = [&before, &after].iter().any(|selection| selection.all || !selection.names.is_empty());
        let tree = args
            .mlir_print_ir_tree_dir
            .clone()
            .map(|root| (DumpTree::new(root).into(), Console::new(&args.diagnostics)));
        is_requested.then(|| Self { before, after, only_changes, only_failures, options: args.printer.options(), tree })
    }

    fn dump(&self, when: &str, event: PassEvent<'_>, remark: &str) {
        let text = ir_print::print_op(event.ir, event.op, &self.options);
        let text = format!("// -----// IR Dump {when} {}{remark} //----- //\n{text}\n", event.pass.name());
        let Some((tree, console)) = &self.tree else { return log(&text) };
        let file = lock(tree).next_file(event.ir, event.op, event.pass.name());
        if let Err(error) = dump_tree::write(&file, &text) {
            console.fail(Diagnostic::error(format!("cannot write `{}`: {error}", file.display())));
        }
    }
}

impl Instrumentation for IrDumper {
    fn before_pass(&self, event: PassEvent<'_>) {
        if self.before.includes(event) {
            self.dump("Before", event, "");
        }
    }

    fn after_pass(&self, event: PassEvent<'_>, outcome: PassOutcome) {
        let is_wanted = if self.only_changes { outcome == PassOutcome::Changed } else { !self.only_failures };
        if is_wanted && self.after.includes(event) {
            self.dump("After", event, "");
        }
    }

    fn after_failure(&self, event: PassEvent<'_>) {
        if self.after.includes(event) {
            self.dump("After", event, " Failed");
        }
    }
}

/// `--mlir-timing`
#[derive(Default)]
pub(super) struct Timing {
    started: Mutex<Option<Instant>>,
    /// In the order of their first run.
    stages: Mutex<Vec<(String, Duration)>>,
}

impl Timing {
    pub fn measure<R>(&self, stage: &str, work: impl FnOnce() -> R) -> R {
        let started = Instant::now();
        let answer = work();
        self.add(stage, started);
        answer
    }

    fn add(&self, stage: &str, started: Instant) {
        let mut stages = lock(&self.stages);
        match stages.iter_mut().find(|entry| entry.0 == stage) {
            Some(entry) => entry.1 += started.elapsed(),
            None => stages.push((stage.into(), started.elapsed())),
        }
    }

    pub fn report(&self) -> String {
        let stages = lock(&self.stages);
        let total: Duration = stages.iter().map(|entry| entry.1).sum();
        let line = |(stage, time): &(String, Duration)| {
            format!("{:10.4} s {:5.1}%  {stage}\n", time.as_secs_f64(), 100.0 * time.div_duration_f64(total))
        };
        format!("Wall time\n{}", stages.iter().chain([&("total".into(), total)]).map(line).collect::<String>())
    }
}

impl Instrumentation for Timing {
    fn before_pass(&self, _: PassEvent<'_>) {
        *lock(&self.started) = Some(Instant::now());
    }

    fn after_pass(&self, event: PassEvent<'_>, _: PassOutcome) {
        self.after_failure(event);
    }

    fn after_failure(&self, event: PassEvent<'_>) {
        if let Some(started) = lock(&self.started).take() {
            self.add(event.pass.name(), started);
        }
    }
}

/// `--mlir-pass-statistics`
#[derive(Default)]
pub(super) struct Statistics(Mutex<BTreeMap<(String, &'static str), u64>>);

impl Statistics {
    pub fn report(&self) -> String {
        let lines: String = lock(&self.0)
            .iter()
            .map(|((pass, statistic), count)| format!("{count:10}  {pass}: {statistic}\n"))
            .collect();
        format!("Pass statistics\n{lines}")
    }
}

impl Instrumentation for Statistics {
    fn after_pass(&self, event: PassEvent<'_>, _: PassOutcome) {
        for &(statistic, amount) in event.statistics {
            *lock(&self.0).entry((event.pass.name().into(), statistic)).or_default() += amount;
        }
    }
}
