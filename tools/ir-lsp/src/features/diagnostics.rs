//! Errors, as the editor shows them.

use std::ops::Range;

use ir_opt::Diagnostic;
use ir_opt::cli::expectations;
use ir_opt::ir::{Location, Severity};
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity};

use crate::document::{Document, Part};

pub fn all(document: &Document) -> Vec<lsp_types::Diagnostic> {
    let of_part =
        |part| shown(part).into_iter().map(move |(found, severity)| convert(document, part, &found, severity));
    document.parts.iter().flat_map(of_part).collect()
}

/// Whether `part` has comments such as `expected-error`.
pub fn is_test(part: &Part) -> bool {
    ["expected-error", "expected-warning", "expected-remark", "expected-note"]
        .iter()
        .any(|word| memchr::memmem::find(part.text.as_bytes(), word.as_bytes()).is_some())
}

fn line_of(diagnostic: &Diagnostic) -> Option<u32> {
    Some(diagnostic.location()?.position()?.1)
}

/// What is wrong with `part`, which is not what its comments expect.
pub fn shown(part: &Part) -> Vec<(Diagnostic, DiagnosticSeverity)> {
    let found = part.analysis.diagnostics();
    if !is_test(part) {
        return found.iter().map(|diagnostic| (diagnostic.clone(), severity(diagnostic))).collect();
    }
    let comparison = expectations::compare(&part.source(), found);
    let mut unmet = comparison.unmet;
    let mut shown = Vec::new();
    for diagnostic in comparison.unexpected {
        // A test of another tool expects that tool's words.
        let before = unmet.len();
        unmet.retain(|(line, _)| *line != line_of(diagnostic));
        let is_expected = unmet.len() < before;
        shown.push((
            diagnostic.clone(),
            if is_expected { DiagnosticSeverity::INFORMATION } else { severity(diagnostic) },
        ));
    }
    let hint =
        |fault: Diagnostic| fault.with_help("reading the file does not give it, though a pass or another tool may");
    shown.extend(unmet.into_iter().map(|(_, fault)| (hint(fault), DiagnosticSeverity::HINT)));
    shown.extend(comparison.malformed.into_iter().map(|fault| (fault, DiagnosticSeverity::WARNING)));
    shown
}

fn severity(diagnostic: &Diagnostic) -> DiagnosticSeverity {
    match diagnostic.severity() {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        _ => DiagnosticSeverity::INFORMATION,
    }
}

/// What to underline for a place in `part`: the rest of its token or comment. Between tokens it is nothing.
pub fn extent(document: &Document, part: &Part, location: Option<Location>) -> Option<Range<usize>> {
    let start = document.offset_of(part, location?)?;
    let token = part.tokens_around(start).1.first().map(|token| token.range()).filter(|token| token.start <= start);
    let line_end = document.text.line(document.text.line_of(part.base + start)).end.saturating_sub(part.base);
    let end = match token {
        Some(token) => token.end,
        None if part.text[start..].starts_with("expected-") => part.text.len(),
        None => start,
    };
    Some(start.min(line_end)..end.min(line_end))
}

pub fn convert(
    document: &Document,
    part: &Part,
    diagnostic: &Diagnostic,
    severity: DiagnosticSeverity,
) -> lsp_types::Diagnostic {
    let first_token = || part.analysis.tokens().first().map_or(0..0, |token| token.range());
    let range = extent(document, part, diagnostic.location()).unwrap_or_else(first_token);
    let mut message = diagnostic.message().to_owned();
    let mut related = Vec::new();
    for (location, note) in diagnostic.notes() {
        let place = extent(document, part, Some(location)).map(|range| document.location(part, range));
        match &place {
            Some(_) if document.client.shows_notes => {}
            Some(place) => message += &format!("\nline {}: {note}", place.range.start.line + 1),
            None => message += &format!("\nnote: {note}"),
        }
        related.extend(place.map(|location| DiagnosticRelatedInformation { location, message: note.into() }));
    }
    if let Some(help) = diagnostic.help() {
        message += &format!("\n{help}");
    }
    lsp_types::Diagnostic {
        range: document.range(part, range),
        severity: Some(severity),
        source: Some("ir-lsp".into()),
        message,
        related_information: Some(related).filter(|related| !related.is_empty()),
        ..Default::default()
    }
}
