//! `--verify-diagnostics`: comments in the input say which diagnostics it should cause.
//!
//! ```text
//! expected-KIND[-re] [@+N | @-N | @above | @below | @unknown] {{TEXT}}
//! ```
//!
//! TEXT is part of the message; with `-re`, `{{...}}` inside it is a regular expression. Notes are
//! checked only where one is expected.

use std::collections::BTreeMap;

use ir_core::{Diagnostic, Location};
use ir_parse::Source;
use regex_lite::{Regex, escape};

use super::flags::Checked;

struct Expectation<'a> {
    written_at: Location,
    kind: &'a str,
    text: &'a str,
    pattern: Regex,
    is_met: bool,
}

/// By the line that they are about; `None` is for diagnostics with no place in the source.
type Expectations<'a> = BTreeMap<Option<u32>, Vec<Expectation<'a>>>;

/// How the diagnostics of a text differ from what its comments expect.
pub struct Comparison<'a> {
    /// An error for each comment that cannot be read.
    pub malformed: Vec<Diagnostic>,
    /// The diagnostics that no comment expects.
    pub unexpected: Vec<&'a Diagnostic>,
    /// An error for each expectation that was not met, after the line that it is about.
    pub unmet: Vec<(Option<u32>, Diagnostic)>,
}

/// What is wrong: each expectation that was not met and, if all are `checked`, each diagnostic that was not expected.
pub(super) fn check(source: &Source<'_>, diagnostics: &[Diagnostic], checked: Checked) -> Vec<Diagnostic> {
    let Comparison { malformed: mut faults, unexpected, unmet } = compare(source, diagnostics);
    for diagnostic in unexpected.into_iter().filter(|_| checked == Checked::All) {
        let fault = Diagnostic::error(format!("unexpected {}: {}", diagnostic.severity(), diagnostic.message()));
        faults.push(fault.at(diagnostic.location().unwrap_or(Location::UNKNOWN)));
    }
    faults.extend(unmet.into_iter().map(|(_, fault)| fault));
    faults
}

/// Matches the `diagnostics` of `source` with its comments.
pub fn compare<'a>(source: &Source<'_>, diagnostics: &'a [Diagnostic]) -> Comparison<'a> {
    let mut malformed = Vec::new();
    let mut unexpected = Vec::new();
    let mut expectations = read(source, &mut malformed);
    let mut meet = |location: Option<Location>, kind: &str, message: &str| {
        let line = location
            .and_then(Location::position)
            .filter(|position| position.0 == source.name())
            .map(|position| position.1);
        let fitting = expectations
            .get_mut(&line)
            .into_iter()
            .flatten()
            .filter(|expected| expected.kind == kind && expected.pattern.is_match(message));
        fitting.min_by_key(|expected| expected.is_met).map(|expected| expected.is_met = true).is_some()
    };
    for diagnostic in diagnostics {
        let kind = diagnostic.severity().to_string();
        if !meet(diagnostic.location(), &kind, diagnostic.message()) {
            unexpected.push(diagnostic);
        }
        for (location, note) in diagnostic.notes() {
            meet(Some(location), "note", note);
        }
    }
    let mut unmet = Vec::new();
    for (&line, on_line) in &expectations {
        for expected in on_line.iter().filter(|expected| !expected.is_met) {
            let fault = Diagnostic::error(format!("the expected {} \"{}\" did not come", expected.kind, expected.text));
            unmet.push((line, fault.at(expected.written_at)));
        }
    }
    Comparison { malformed, unexpected, unmet }
}

fn read<'a>(source: &'a Source<'_>, faults: &mut Vec<Diagnostic>) -> Expectations<'a> {
    let comment = Regex::new(
        r"expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}\s*$",
    );
    let comment = comment.expect("the pattern is well formed");
    let mut expectations = Expectations::new();
    let mut above = source.first_line();
    let mut waiting = Vec::new();
    for (line, text) in (source.first_line()..).zip(source.text().lines()) {
        let Some(found) = text.contains("expected-").then(|| comment.captures(text)).flatten() else {
            above = line;
            if !waiting.is_empty() {
                expectations.entry(Some(line)).or_default().append(&mut waiting);
            }
            continue;
        };
        let part = |number: usize| found.get(number).map_or("", |part| part.as_str());
        let written_at = Location::file(source.name(), line, found.get(0).map_or(0, |all| all.start()) as u32 + 1);
        let pattern = match Regex::new(&if part(2).is_empty() { escape(part(4)) } else { mixed_pattern(part(4)) }) {
            Ok(pattern) => pattern,
            Err(error) => {
                faults.push(Diagnostic::error(format!("this regular expression is malformed: {error}")).at(written_at));
                continue;
            }
        };
        let expectation = Expectation { written_at, kind: part(1), text: part(4), pattern, is_met: false };
        match part(3) {
            "below" => &mut waiting,
            "above" => expectations.entry(Some(above)).or_default(),
            "unknown" => expectations.entry(None).or_default(),
            offset => expectations.entry(Some(line.saturating_add_signed(offset.parse().unwrap_or(0)))).or_default(),
        }
        .push(expectation);
    }
    expectations.entry(Some(u32::MAX)).or_default().append(&mut waiting);
    expectations
}

/// Text that stands for itself, apart from what is in double braces.
fn mixed_pattern(mut text: &str) -> String {
    let mut pattern = String::new();
    while let Some((plain, (inner, rest))) =
        text.split_once("{{").and_then(|(plain, rest)| Some((plain, rest.split_once("}}")?)))
    {
        pattern += &format!("{}(?:{inner})", escape(plain));
        text = rest;
    }
    pattern + &escape(text)
}
