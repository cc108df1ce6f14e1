//! The symbols and aliases of a file.

use ir_opt::parser::{NameKind, NameSpan};
use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind,
};

use super::Answer;
use crate::document::{Document, Part};

/// Deeper symbols stand beside their parents, as clients read JSON only so deep.
const DEEPEST: usize = 24;

pub fn outline(document: &Document, _: DocumentSymbolParams) -> Answer<Option<DocumentSymbolResponse>> {
    let symbols: Vec<DocumentSymbol> = document.parts.iter().flat_map(|part| tree(document, part)).collect();
    if document.client.nests_symbols {
        return Ok(Some(symbols.into()));
    }
    let mut list = Vec::new();
    flatten(document, symbols, None, &mut list);
    Ok(Some(list.into()))
}

fn tree(document: &Document, part: &Part) -> Vec<DocumentSymbol> {
    let mut top = Vec::new();
    let mut open: Vec<DocumentSymbol> = Vec::new();
    let mut close = |open: &mut Vec<DocumentSymbol>| {
        let Some(inner) = open.pop() else { return };
        open.last_mut().map_or(&mut top, |outer| outer.children.get_or_insert_default()).push(inner);
    };
    // A `sym_name` may follow the regions of its op.
    let mut symbols: Vec<DocumentSymbol> =
        part.definitions().filter_map(|(_, name)| entry(document, part, name)).collect();
    symbols.sort_by_key(|symbol| symbol.range.start);
    for symbol in symbols {
        while open.len() >= DEEPEST || open.last().is_some_and(|outer| outer.range.end <= symbol.range.start) {
            close(&mut open);
        }
        open.push(symbol);
    }
    while !open.is_empty() {
        close(&mut open);
    }
    top
}

#[allow(deprecated, reason = "the field `deprecated` must be given")]
fn entry(document: &Document, part: &Part, name: &NameSpan) -> Option<DocumentSymbol> {
    let statement = part.statement_of(name);
    let after = part.text[name.range().end..].trim_start();
    let op = || part.op_name(name.statement()).map(|op| part.spelling(op).trim_matches('"').to_owned());
    let (kind, detail) = match name.kind() {
        // There may be one for each op.
        NameKind::AttrAlias if after.trim_start_matches(['=', ' ']).starts_with("loc(") => return None,
        NameKind::AttrAlias => (SymbolKind::CONSTANT, None),
        NameKind::TypeAlias => (SymbolKind::STRUCT, None),
        NameKind::Symbol => {
            let op = op();
            let has_body = part.analysis.statements().get(name.statement() + 1).and_then(|next| next.parent());
            let kind = match has_body {
                _ if after.starts_with('(') || op.as_ref().is_some_and(|op| op.ends_with("func")) => {
                    SymbolKind::FUNCTION
                }
                Some(parent) if parent == name.statement() => SymbolKind::MODULE,
                _ => SymbolKind::VARIABLE,
            };
            (kind, op)
        }
        _ => return None,
    };
    let spelling = part.spelling(name);
    Some(DocumentSymbol {
        name: if spelling.starts_with('"') { format!("@{}", spelling.trim_matches('"')) } else { spelling.into() },
        detail,
        kind,
        tags: None,
        deprecated: None,
        range: document.range(part, statement.range()),
        selection_range: document.range(part, name.range()),
        children: None,
    })
}

#[allow(deprecated, reason = "the field `deprecated` must be given")]
fn flatten(document: &Document, symbols: Vec<DocumentSymbol>, outer: Option<&str>, list: &mut Vec<SymbolInformation>) {
    for symbol in symbols {
        list.push(SymbolInformation {
            name: symbol.name.clone(),
            kind: symbol.kind,
            tags: None,
            deprecated: None,
            location: Location::new(document.uri.clone(), symbol.range),
            container_name: outer.map(String::from),
        });
        flatten(document, symbol.children.unwrap_or_default(), Some(&symbol.name), list);
    }
}
