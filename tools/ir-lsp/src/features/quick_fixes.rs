//! Putting in the name that an error suggests.

use std::collections::HashMap;
use std::ops::Range;

use ir_opt::Diagnostic;
use ir_opt::ir::did_you_mean;
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, TextEdit, WorkspaceEdit};

use super::{Answer, diagnostics};
use crate::document::{Document, Part};

/// An error of the verifier is at an op's name, and the slip within so many tokens of that.
const TOKENS_SEARCHED: usize = 256;

pub fn quick_fixes(document: &Document, params: CodeActionParams) -> Answer<Option<CodeActionResponse>> {
    if params.context.only.is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX)) {
        return Ok(Some(Vec::new()));
    }
    let wanted_lines = params.range.start.line..=params.range.end.line;
    let mut actions = Vec::new();
    for part in document.parts.iter().filter(|part| !part.analysis.diagnostics().is_empty()) {
        for (diagnostic, severity) in diagnostics::shown(part) {
            let Some((slip, suggested)) = correction(document, part, &diagnostic) else { continue };
            let shown = diagnostics::convert(document, part, &diagnostic, severity);
            let edit = TextEdit::new(document.range(part, slip.clone()), suggested.into());
            if wanted_lines.contains(&shown.range.start.line) || wanted_lines.contains(&edit.range.start.line) {
                let action = CodeAction {
                    title: format!("Change `{}` to `{suggested}`", &part.text[slip]),
                    kind: Some(CodeActionKind::QUICKFIX),
                    diagnostics: Some(vec![shown]),
                    edit: Some(WorkspaceEdit::new(HashMap::from([(document.uri.clone(), vec![edit])]))),
                    is_preferred: Some(true),
                    ..Default::default()
                };
                actions.push(action.into());
            }
        }
    }
    Ok(Some(actions))
}

/// The text that `diagnostic` takes for a slip, and the name that it suggests.
fn correction<'d>(document: &Document, part: &Part, diagnostic: &'d Diagnostic) -> Option<(Range<usize>, &'d str)> {
    let (_, question) = diagnostic.help()?.split_once("did you mean `")?;
    let (suggested, _) = question.split_once("`?")?;
    let start = document.offset_of(part, diagnostic.location()?)?;
    // The suggestion may lack the quotes or the sign of the token.
    let comparable = |token: Range<usize>| {
        let written = &part.text[token.clone()];
        match written.as_bytes() {
            [b'"', _, .., b'"'] => token.start + 1..token.end - 1,
            [b'#' | b'!', ..] if !suggested.starts_with(['#', '!']) => token.start + 1..token.end,
            _ => token,
        }
    };
    let is_near = |written: &str| did_you_mean(Diagnostic::error(""), written, [suggested]).help().is_some();
    let tokens = part.tokens_around(start).1.iter().take(TOKENS_SEARCHED);
    let mut candidates = tokens.map(|token| comparable(token.range()));
    let first = candidates.next()?;
    let written = &part.text[first.clone()];
    let lacks_dialect = suggested.contains('.') && diagnostic.message().contains(&format!("no op `{written}`"));
    if is_near(written) || lacks_dialect {
        return Some((first, suggested));
    }
    let is_named = |written: &str| diagnostic.message().contains(&format!("`{written}`"));
    let slip = candidates.find(|slip| is_near(&part.text[slip.clone()]) && is_named(&part.text[slip.clone()]))?;
    Some((slip, suggested))
}
