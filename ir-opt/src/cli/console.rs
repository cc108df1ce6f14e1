//! What the programs tell the user: diagnostics, usage and the exit status.

use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::ColorChoice;
use ir_core::{Diagnostic, Severity};
use ir_parse::frontend::Lexicon;
use ir_parse::{Report, ReportFormat, Source};

use super::flags::DiagnosticFlags;
use super::progress::write_aside;

/// Whether an error has been shown, or something that was asked for could not be. Whatever happens to the output
/// afterwards, the run has then failed.
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Writes to standard error what the user has asked for. If that fails, only the status is left to say so.
pub(super) fn log(text: &str) {
    if write_aside(text).is_err() {
        HAS_FAILED.store(true, Ordering::Relaxed);
    }
}

/// Why the program ends without success. The reason has been shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Failure {
    BadInput,
    BadUsage,
    /// `--diff` has found one.
    Difference,
}

/// The status of the process: 0 for success, 1 for bad input and 2 for bad usage.
pub(super) fn exit_status(outcome: Result<(), Failure>) -> ExitCode {
    match outcome {
        Ok(()) if !HAS_FAILED.load(Ordering::Relaxed) => ExitCode::SUCCESS,
        Ok(()) | Err(Failure::BadInput | Failure::Difference) => ExitCode::from(1),
        Err(Failure::BadUsage) => ExitCode::from(2),
    }
}

/// Shows why clap stopped, which may be for `--help` or `--version`, and gives the status.
pub(super) fn show_usage(error: &clap::Error) -> ExitCode {
    _ = error.print();
    exit_status(if error.use_stderr() { Err(Failure::BadUsage) } else { Ok(()) })
}

fn uses_color(choice: ColorChoice, is_terminal: bool, no_color: Option<&OsStr>) -> bool {
    choice == ColorChoice::Always || choice == ColorChoice::Auto && is_terminal && no_color.is_none_or(OsStr::is_empty)
}

/// Whether to colour what is written to a stream.
pub(super) fn has_color(choice: ColorChoice, is_terminal: bool) -> bool {
    uses_color(choice, is_terminal, std::env::var_os("NO_COLOR").as_deref())
}

/// Shows diagnostics on standard error.
pub(super) struct Console {
    report: Report,
    /// For remarks, of which there may be one per op.
    brief: Report,
    most_shown: usize,
}

impl Console {
    pub fn new(flags: &DiagnosticFlags) -> Self {
        let color = has_color(flags.color, io::stderr().is_terminal());
        let format = flags.diagnostic_format.into();
        let brief = Report::new(if format == ReportFormat::Pretty { ReportFormat::Short } else { format });
        let most_shown = if flags.max_errors == 0 { usize::MAX } else { flags.max_errors };
        Self { report: Report::new(format).with_color(color), brief, most_shown }
    }

    /// For texts in another language than MLIR.
    pub fn with_tokens<K: Lexicon>(self) -> Self {
        Self { report: self.report.with_tokens::<K>(), ..self }
    }

    pub fn show(&self, diagnostic: &Diagnostic, source: &Source<'_>) {
        self.show_among(diagnostic, std::slice::from_ref(source));
    }

    fn show_among(&self, diagnostic: &Diagnostic, sources: &[Source<'_>]) {
        let report = if diagnostic.severity() == Severity::Remark { self.brief } else { self.report };
        let text = report.render_among(diagnostic, sources);
        match diagnostic.severity() {
            Severity::Output => log(&text),
            severity => {
                HAS_FAILED.fetch_or(severity == Severity::Error, Ordering::Relaxed);
                // A warning that nobody can see is no reason to fail.
                _ = write_aside(&text);
            }
        }
    }

    /// Shows at most `--max-errors` errors and as many warnings, and all other diagnostics.
    pub fn show_all(&self, diagnostics: &[Diagnostic], source: &Source<'_>) {
        self.show_all_among(diagnostics, std::slice::from_ref(source));
    }

    /// Like [`show_all`](Self::show_all), for diagnostics whose places may be in any of `sources`.
    pub fn show_all_among(&self, diagnostics: &[Diagnostic], sources: &[Source<'_>]) {
        let mut errors = 0;
        let mut warnings = 0;
        let most = self.most_shown;
        for diagnostic in diagnostics {
            let count = match diagnostic.severity() {
                Severity::Error => &mut errors,
                Severity::Warning => &mut warnings,
                _ => &mut 0,
            };
            *count += 1;
            if *count <= most {
                self.show_among(diagnostic, sources);
            }
        }
        if errors >= most && most > 1 || warnings > most {
            let message = format!("stopped showing diagnostics after {most}; `--max-errors` sets the limit");
            self.show_among(&Diagnostic::new(Severity::Remark, message), sources);
        }
    }

    /// Shows an error that is about no text.
    pub fn fail(&self, error: Diagnostic) -> Failure {
        self.show(&error, &Source::new("", ""));
        Failure::BadInput
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_follows_the_flag_then_no_color_then_the_terminal() {
        for (choice, is_terminal, no_color, expected) in [
            (ColorChoice::Auto, true, None, true),
            (ColorChoice::Auto, true, Some(""), true),
            (ColorChoice::Auto, true, Some("1"), false),
            (ColorChoice::Auto, false, None, false),
            (ColorChoice::Always, false, Some("1"), true),
            (ColorChoice::Never, true, None, false),
        ] {
            assert_eq!(uses_color(choice, is_terminal, no_color.map(OsStr::new)), expected, "{choice} {no_color:?}");
        }
    }
}
