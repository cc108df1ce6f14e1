//! The requests about a document. Each is a function of that document alone.

mod completion;
pub mod diagnostics;
mod folding;
mod formatting;
mod hover;
mod navigation;
mod outline;
mod printed_lines;
mod quick_fixes;
mod rename;
pub mod semantic_tokens;
mod spacing;

use lsp_server::{ErrorCode, ResponseError};
use lsp_types::request::{self, Request};
use serde_json::Value;

use crate::document::Document;

pub type Answer<T> = Result<T, ResponseError>;

pub fn failure(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}

macro_rules! handlers {
    ($($request:ident => $handle:path,)*) => {
        /// What answers the request `method`.
        pub fn handler(method: &str) -> Option<fn(&Document, Value) -> Answer<Value>> {
            match method {
                $(request::$request::METHOD => Some(|document, params| call::<request::$request>($handle, document, params)),)*
                _ => None,
            }
        }
    };
}

handlers! {
    CodeActionRequest => quick_fixes::quick_fixes,
    Completion => completion::complete,
    DocumentHighlightRequest => navigation::highlights,
    DocumentSymbolRequest => outline::outline,
    FoldingRangeRequest => folding::ranges,
    Formatting => formatting::format,
    GotoDefinition => navigation::definition,
    HoverRequest => hover::hover,
    PrepareRenameRequest => rename::prepare,
    References => navigation::references,
    Rename => rename::rename,
    SemanticTokensFullRequest => semantic_tokens::full,
    SemanticTokensRangeRequest => semantic_tokens::in_range,
}

fn call<R: Request>(
    handle: fn(&Document, R::Params) -> Answer<R::Result>,
    document: &Document,
    params: Value,
) -> Answer<Value> {
    let params = serde_json::from_value(params)
        .map_err(|error| failure(ErrorCode::InvalidParams, format!("the parameters of `{}`: {error}", R::METHOD)))?;
    let result = handle(document, params)?;
    serde_json::to_value(result).map_err(|error| failure(ErrorCode::InternalError, error.to_string()))
}

/// The start of `text`, if it is too long to show.
fn clip(text: &str, most_bytes: usize) -> String {
    if text.len() <= most_bytes { text.into() } else { format!("{}...", &text[..text.floor_char_boundary(most_bytes)]) }
}
