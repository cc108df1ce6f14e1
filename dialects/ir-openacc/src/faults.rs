//! Errors and warnings, kept by offset until all are known.

use std::collections::HashSet;

use ir_core::{Diagnostic, Location, Severity, did_you_mean};

use crate::Language;

/// A place in the source, in bytes.
pub(crate) type Offset = usize;

pub(crate) struct Fault {
    at: Offset,
    severity: Severity,
    message: String,
    note: Option<(Offset, String)>,
    help: Option<String>,
}

impl Fault {
    pub fn note(&mut self, at: Offset, note: impl Into<String>) -> &mut Self {
        self.note = Some((at, note.into()));
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Names the candidate that is nearest to `written`, if one is near.
    pub fn suggest<'a>(&mut self, written: &str, candidates: impl Iterator<Item = &'a str> + Clone) -> &mut Self {
        let lower = written.to_ascii_lowercase();
        if candidates.clone().any(|candidate| candidate == lower) {
            return self.help(format!("did you mean `{lower}`? In C, letter case matters"));
        }
        let nearest = did_you_mean(Diagnostic::error(""), &lower, candidates);
        self.help = nearest.help().map(String::from).or(self.help.take());
        self
    }

    pub fn only_warn_if(&mut self, is_tolerable: bool) -> &mut Self {
        if is_tolerable {
            self.severity = Severity::Warning;
        }
        self
    }

    /// For a rule that clang enforces, but that Fortran compilers let real programs break.
    pub fn only_warn_in_fortran(&mut self, language: Language) -> &mut Self {
        self.only_warn_if(language == Language::Fortran)
    }
}

#[derive(Default)]
pub(crate) struct Faults(Vec<Fault>);

impl Faults {
    pub fn error(&mut self, at: Offset, message: impl Into<String>) -> &mut Fault {
        self.0.push(Fault { at, severity: Severity::Error, message: message.into(), note: None, help: None });
        self.0.last_mut().expect("one was just added")
    }

    pub fn warning(&mut self, at: Offset, message: impl Into<String>) -> &mut Fault {
        self.error(at, message).only_warn_if(true)
    }

    pub fn first_error(&self) -> Option<&str> {
        self.0.iter().find(|fault| fault.severity == Severity::Error).map(|fault| fault.message.as_str())
    }

    /// In the order of the text, up to the last error that is wanted.
    pub fn into_diagnostics(mut self, max_errors: usize, locate: impl Fn(Offset) -> Location) -> Vec<Diagnostic> {
        self.0.sort_by_key(|fault| fault.at);
        // The variants of a directive share the faults of their common lines.
        let mut seen = HashSet::new();
        self.0.retain(|fault| seen.insert((fault.at, fault.message.clone())));
        let mut errors = 0;
        let wanted = self.0.into_iter().take_while(|fault| {
            errors += usize::from(fault.severity == Severity::Error);
            errors <= max_errors
        });
        let diagnostic = |fault: Fault| {
            let plain = Diagnostic::new(fault.severity, fault.message).at(locate(fault.at));
            let noted = fault.note.into_iter().fold(plain, |it, (at, note)| it.with_note(locate(at), note));
            fault.help.into_iter().fold(noted, Diagnostic::with_help)
        };
        wanted.map(diagnostic).collect()
    }
}

/// "`a`, `b` or `c`"
pub(crate) fn one_of<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let quoted: Vec<String> = words.map(|word| format!("`{word}`")).collect();
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}
