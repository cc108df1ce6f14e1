//! What the client can do, and what the server offers.

use lsp_types::PositionEncodingKind;
use serde_json::{Value, json};

use crate::features::semantic_tokens;
use crate::text::Encoding;

#[derive(Clone, Copy, Default)]
pub struct Client {
    pub encoding: Encoding,
    pub shows_notes: bool,
    pub shows_markdown: bool,
    pub nests_symbols: bool,
    pub prepares_renames: bool,
}

impl Client {
    /// They are read one by one, so that one of a later protocol cannot keep the server from starting.
    pub fn new(capabilities: &Value) -> Self {
        let list = |path: &str| capabilities.pointer(path).and_then(Value::as_array);
        let has = |path: &str| capabilities.pointer(path) == Some(&Value::Bool(true));
        let offers_utf8 = list("/general/positionEncodings").is_some_and(|all| all.contains(&json!("utf-8")));
        Self {
            encoding: if offers_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            shows_notes: has("/textDocument/publishDiagnostics/relatedInformation"),
            shows_markdown: list("/textDocument/hover/contentFormat")
                .is_some_and(|all| all.contains(&json!("markdown"))),
            nests_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            prepares_renames: has("/textDocument/rename/prepareSupport"),
        }
    }

    /// The result of `initialize`.
    pub fn greeting(self) -> Value {
        let encoding = match self.encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        };
        json!({
            "serverInfo": {"name": "ir-lsp", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": encoding,
                "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL},
                "codeActionProvider": true,
                "completionProvider": {"triggerCharacters": ["%", "^", "@", "#", "!", ".", "<"]},
                "definitionProvider": true,
                "documentFormattingProvider": true,
                "documentHighlightProvider": true,
                "documentSymbolProvider": true,
                "foldingRangeProvider": true,
                "hoverProvider": true,
                "referencesProvider": true,
                "renameProvider": if self.prepares_renames { json!({"prepareProvider": true}) } else { json!(true) },
                "semanticTokensProvider": {"legend": semantic_tokens::legend(), "full": true, "range": true},
            },
        })
    }
}
