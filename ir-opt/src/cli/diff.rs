//! `--diff`

use std::io::{self, Write};
use std::path::Path;

use ir_core::Ir;
use ir_diff::DiffOptions;

use super::console::{Console, Failure, has_color};
use super::job::Job;
use super::output::Output;
use super::parts::Part;
use super::{Args, files, progress};
use crate::Input;

/// Compares the input with `other`, or else with what the passes make of it.
pub(super) fn run(job: &Job<'_>, args: &Args, other: Option<&Path>, console: &Console) -> Result<(), Failure> {
    let other = other.map(|path| files::read(path).and_then(|(name, bytes)| Input::new(name, bytes)));
    let other = other.transpose().map_err(|error| console.fail(error))?;
    let mut differs = false;
    files::convert(&args.files, console, Input::new, |input, output| {
        let options = options(args, output);
        let mut differ = Differ { job, console, options, output, differs: &mut differs, is_success: true };
        job.with_parts(input.source(), |parts| match &other {
            Some(other) => job.with_parts(other.source(), |others| differ.files((input, parts), (other, others))),
            None => parts.iter().try_for_each(|part| differ.passes(input, part, parts.len())),
        })?;
        job.show_reports();
        Ok(differ.is_success)
    })?;
    if differs { Err(Failure::Difference) } else { Ok(()) }
}

fn options(args: &Args, output: &Output) -> DiffOptions {
    let options = DiffOptions::default()
        .with_locations(args.printer.mlir_print_debuginfo)
        .with_generic_form(args.printer.mlir_print_op_generic)
        .with_color(has_color(args.diagnostics.color, output.is_terminal()));
    args.printer.mlir_elide_elementsattrs_if_larger.map_or(options, |most| options.with_elements_elided_above(most))
}

/// The name of a part in a file that has `count` of them.
fn title(part: &Part<'_>, count: usize) -> String {
    let name = part.source.name();
    if count == 1 { name.into() } else { format!("{name}:{}", part.source.first_line()) }
}

/// A file and its parts.
type File<'a> = (&'a Input, &'a [Part<'a>]);

struct Differ<'a> {
    job: &'a Job<'a>,
    console: &'a Console,
    options: DiffOptions,
    output: &'a mut Output,
    /// It is set before anything is written, so that a closed pipe cannot change the status.
    differs: &'a mut bool,
    is_success: bool,
}

impl Differ<'_> {
    /// Compares the parts in their order, each after the passes.
    fn files(&mut self, (old, old_parts): File<'_>, (new, new_parts): File<'_>) -> io::Result<()> {
        for (old_part, new_part) in old_parts.iter().zip(new_parts) {
            let before = self.load(old, old_part).and_then(|ir| self.after_passes(ir, old_part));
            let after = self.load(new, new_part).and_then(|ir| self.after_passes(ir, new_part));
            if let Some((before, after)) = before.zip(after) {
                self.compare(before, after, &title(old_part, old_parts.len()), &title(new_part, new_parts.len()))?;
            }
        }
        for part in old_parts.iter().skip(new_parts.len()).chain(new_parts.iter().skip(old_parts.len())) {
            *self.differs = true;
            let source = &part.source;
            writeln!(self.output.writer()?, "Only in {}: the part from line {}", source.name(), source.first_line())?;
        }
        Ok(())
    }

    fn passes(&mut self, input: &Input, part: &Part<'_>, count: usize) -> io::Result<()> {
        let Some(before) = self.load(input, part) else { return Ok(()) };
        let Some(after) = self.after_passes(before.clone(), part) else { return Ok(()) };
        let title = title(part, count);
        self.compare(before, after, &title, &format!("{title}\tafter the passes"))
    }

    fn load(&mut self, input: &Input, part: &Part<'_>) -> Option<Ir> {
        progress::set_stage(Some("parsing"));
        self.job.load(input, part).map_err(|error| self.fail(&error, part)).ok()
    }

    fn after_passes(&mut self, mut ir: Ir, part: &Part<'_>) -> Option<Ir> {
        let warnings = self.job.run_passes(&mut ir).map_err(|error| self.fail(&error, part)).ok()?;
        self.console.show_all(&warnings, &part.source);
        Some(ir)
    }

    fn fail(&mut self, error: &ir_core::Error, part: &Part<'_>) {
        self.is_success = false;
        self.console.show_all(error.diagnostics(), &part.source);
    }

    fn compare(&mut self, old: Ir, new: Ir, old_title: &str, new_title: &str) -> io::Result<()> {
        progress::set_stage(Some("comparing"));
        let Some(hunks) = ir_diff::diff(old, new, &self.options) else { return Ok(()) };
        *self.differs = true;
        progress::set_stage(None);
        write!(self.output.writer()?, "--- {old_title}\n+++ {new_title}\n{hunks}")
    }
}
