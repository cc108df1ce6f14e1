//! From a name to its definition and its uses.

use lsp_types::{
    DocumentHighlight, DocumentHighlightKind, DocumentHighlightParams, GotoDefinitionParams, GotoDefinitionResponse,
    Location, ReferenceParams,
};

use super::Answer;
use crate::document::{Document, Target};

pub fn definition(document: &Document, params: GotoDefinitionParams) -> Answer<Option<GotoDefinitionResponse>> {
    let target = document.target(params.text_document_position_params.position);
    let location = target.and_then(|target| Some(document.location(target.part, target.definition()?.range())));
    Ok(location.map(|location| vec![location].into()))
}

pub fn references(document: &Document, params: ReferenceParams) -> Answer<Option<Vec<Location>>> {
    let Some(target) = document.target(params.text_document_position.position) else { return Ok(None) };
    let wanted = target.occurrences().filter(|found| params.context.include_declaration || !found.is_definition());
    Ok(Some(wanted.map(|found| document.location(found.part, found.name.range())).collect()))
}

pub fn highlights(document: &Document, params: DocumentHighlightParams) -> Answer<Option<Vec<DocumentHighlight>>> {
    let Some(target) = document.target(params.text_document_position_params.position) else { return Ok(None) };
    let highlight = |found: Target<'_>| DocumentHighlight {
        range: document.range(found.part, found.name.range()),
        kind: Some(if found.is_definition() { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ }),
    };
    Ok(Some(target.occurrences().map(highlight).collect()))
}
