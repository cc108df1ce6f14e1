//! Formatting. Only the blanks between tokens change, so names, comments, aliases, locations and the spelling of
//! constants stay. The printer would lose some of each. As blanks may decide how a carried op is read, the new text
//! is read again, and is used only if it is the same program.

use std::ops::Range;

use ir_opt::parser::{Statement, StatementKind, TokenKind as T};
use lsp_types::{DiagnosticSeverity, DocumentFormattingParams, TextEdit};

use super::printed_lines::PrintedLines;
use super::spacing::Spacer;
use super::{Answer, diagnostics};
use crate::document::{Document, Part};

/// As MLIR's printer indents, whatever the editor's tabs are.
const INDENT: usize = 2;

pub fn format(document: &Document, _: DocumentFormattingParams) -> Answer<Option<Vec<TextEdit>>> {
    let has_error = |part| diagnostics::shown(part).iter().any(|(_, severity)| *severity == DiagnosticSeverity::ERROR);
    if document.parts.iter().any(has_error) {
        return Ok(Some(Vec::new()));
    }
    let mut edits = Vec::new();
    // A test's comments count lines.
    for part in
        document.parts.iter().filter(|part| part.analysis.diagnostics().is_empty() && !diagnostics::is_test(part))
    {
        let changes = changes(document, part);
        if !changes.is_empty() && is_same_program(document, part, &changes) {
            edits.extend(changes.into_iter().map(|(gap, new)| TextEdit::new(document.range(part, gap), new)));
        }
    }
    Ok(Some(edits))
}

fn is_same_program(document: &Document, part: &Part, changes: &[(Range<usize>, String)]) -> bool {
    let text = part
        .text_with(changes.iter().map(|(gap, new)| (gap.clone(), new.as_str())))
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let before = &part.analysis;
    let after = part.analyze_instead(&document.context, &text);
    let old_tokens = before.tokens().iter().map(|token| &part.text[token.range()]);
    // The bodies of unknown types may have line ends.
    let printed = |ir| ir_opt::print(ir).replace("\r\n", "\n");
    after.diagnostics().is_empty()
        && old_tokens.eq(after.tokens().iter().map(|token| &text[token.range()]))
        && printed(before.ir()) == printed(after.ir())
}

/// A statement that the token being placed is in.
struct Open<'a> {
    statement: &'a Statement,
    /// How far the line that it starts in was set in, and will be.
    old_indent: usize,
    indent: usize,
    spacer: Spacer,
}

/// What follows the comments of a gap.
enum Lead<'a> {
    /// A new line that is set in so far, after comments that are set in so far.
    Line {
        indent: usize,
        comment_indent: usize,
    },
    Blanks(&'a str),
}

/// Each gap between tokens that changes, with its new text.
fn changes(document: &Document, part: &Part) -> Vec<(Range<usize>, String)> {
    let line_end = document.text.line_end();
    let tokens = part.analysis.tokens();
    let mut statements = part.analysis.statements().iter().peekable();
    let mut open: Vec<Open<'_>> = Vec::new();
    let mut changes = Vec::new();
    // The rest of a marker's line stays.
    let follows_marker = document.text.as_str()[..part.base].contains(|before| before != '\u{feff}');
    let first_token = tokens.first().map_or(part.text.len(), |token| token.range().start);
    let mut gap_start =
        if follows_marker { part.text[..first_token].find(['\n', '\r']).unwrap_or(first_token) } else { 0 };
    let mut old_indent = 0;
    let printed_lines = PrintedLines::of(part.analysis.ir());
    let mut is_line_as_printed = false;
    let mut fill = |gap: Range<usize>, lead: Lead<'_>| {
        let new = refill(&part.text[gap.clone()], gap.start == 0 && !follows_marker, lead, line_end);
        if new != document.text.as_str()[part.base + gap.start..part.base + gap.end] {
            changes.push((gap, new));
        }
    };
    for (at, token) in tokens.iter().enumerate() {
        let gap = gap_start..token.range().start;
        gap_start = token.range().end;
        let old = &part.text[gap.clone()];
        let has_break = old.contains('\n');
        if has_break || at == 0 {
            old_indent = old.rsplit('\n').next().map_or(0, str::len);
            is_line_as_printed = printed_lines.has_first_of(&part.text[gap.end..]);
        }
        let depth = open.len();
        while open.pop_if(|inner| inner.statement.range().end <= gap.end).is_some() {}
        let started = statements.next_if(|statement| statement.range().start == gap.end);
        let ends_region = started.is_none() && open.len() < depth;
        if let Some(statement) = started {
            let level = open.len().saturating_sub(usize::from(statement.kind() == StatementKind::Label));
            open.push(Open { statement, old_indent, indent: level * INDENT, spacer: Spacer::new(part, statement) });
        }
        let Some(inner) = open.last_mut() else { return Vec::new() };
        let blanks = inner.spacer.blanks_before(part, at, old);
        if is_line_as_printed && !has_break && at > 0 {
            continue;
        }
        let line = |indent: usize| Lead::Line { indent, comment_indent: indent };
        let lead = if started.is_some() {
            line(inner.indent)
        } else if ends_region {
            Lead::Line { indent: inner.indent, comment_indent: inner.indent + INDENT }
        } else if inner.spacer.is_after_verbatim_gap() {
            continue;
        } else if has_break && inner.spacer.is_known() && (tokens[at - 1].kind, token.kind) == (T::LBrace, T::RBrace) {
            Lead::Line { indent: inner.indent, comment_indent: inner.indent + INDENT }
        } else if has_break {
            line(inner.indent + old_indent.saturating_sub(inner.old_indent))
        } else {
            Lead::Blanks(blanks)
        };
        fill(gap, lead);
    }
    // A marker may stand in the middle of a comment.
    let is_last = part.base + part.text.len() == document.text.as_str().len();
    let is_cut = !is_last && part.text[gap_start..].rsplit('\n').next().is_some_and(|line| line.contains('/'));
    if !tokens.is_empty() && !is_cut {
        fill(gap_start..part.text.len(), Lead::Line { indent: 0, comment_indent: 0 });
    }
    changes
}

/// The new text of the gap `old`: its comments, at most one empty line in a row, and then the `lead`.
fn refill(old: &str, starts_file: bool, lead: Lead<'_>, line_end: &str) -> String {
    let (indent, comment_indent) = match lead {
        Lead::Blanks(blanks) => return blanks.into(),
        Lead::Line { indent, comment_indent } => (indent, comment_indent),
    };
    let mut new = String::new();
    let mut lines = old.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line)).peekable();
    if !starts_file {
        let beside = lines.next().unwrap_or_default();
        if beside.contains('/') {
            new.extend([if beside.starts_with('/') { " " } else { "" }, beside]);
        }
        new.push_str(line_end);
    }
    let mut follows_empty_line = starts_file;
    while let Some(line) = lines.next() {
        match line.find('/') {
            Some(start) => new.extend([&" ".repeat(comment_indent), &line[start..], line_end]),
            None if follows_empty_line || lines.peek().is_none() => {}
            None => new.push_str(line_end),
        }
        follows_empty_line = !line.contains('/');
    }
    new + &" ".repeat(indent)
}
