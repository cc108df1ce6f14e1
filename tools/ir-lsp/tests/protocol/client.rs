//! An editor, as far as the tests and the benchmark need one. It talks to the real program.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub const URI: &str = "file:///some%20folder/a.mlir";

pub struct Client {
    pub process: Child,
    replies: BufReader<ChildStdout>,
    /// The notifications that came while a reply was awaited.
    pub notices: Vec<Value>,
    last_id: i32,
    pub version: i32,
    /// Of the document at [`URI`].
    pub text: String,
}

pub fn frame(message: &Value) -> String {
    let content = message.to_string();
    format!("Content-Length: {}\r\n\r\n{content}", content.len())
}

pub fn notice(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

impl Client {
    pub fn spawn(arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ir-lsp"));
        let mut process = command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        Self { process, replies, notices: Vec::new(), last_id: 0, version: 0, text: String::new() }
    }

    /// A client that can do all that the server asks about, apart from UTF-8.
    pub fn new() -> Self {
        let mut client = Self::spawn(&[]);
        let capabilities = json!({"textDocument": {
            "publishDiagnostics": {"relatedInformation": true},
            "hover": {"contentFormat": ["markdown"]},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            "rename": {"prepareSupport": true},
        }});
        client.request("initialize", json!({"capabilities": capabilities}));
        client.notify("initialized", json!({}));
        client
    }

    pub fn with(text: &str) -> Self {
        let mut client = Self::new();
        client.open(text);
        client
    }

    pub fn write(&mut self, bytes: &str) {
        self.process.stdin.as_mut().unwrap().write_all(bytes.as_bytes()).unwrap();
    }

    pub fn read(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(self.replies.read_line(&mut header).unwrap() > 0, "the server has ended");
        }
        let mut content = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.replies.read_exact(&mut content).unwrap();
        serde_json::from_slice(&content).unwrap()
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&frame(&notice(method, params)));
    }

    /// The next message that is no notification.
    pub fn reply(&mut self) -> Value {
        loop {
            let message = self.read();
            if message.get("method").is_none() {
                return message;
            }
            self.notices.push(message);
        }
    }

    /// The whole reply.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.write(&frame(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})));
        let reply = self.reply();
        assert_eq!(reply["id"], self.last_id);
        reply
    }

    /// The whole reply to `textDocument/method`.
    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": URI});
        self.request(&format!("textDocument/{method}"), params)
    }

    pub fn open(&mut self, text: &str) {
        self.text = text.into();
        self.version += 1;
        let document = json!({"uri": URI, "languageId": "mlir", "version": self.version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// The notification that replaces the bytes `range`.
    pub fn change(&mut self, range: std::ops::Range<usize>, new: &str) -> Value {
        let change =
            json!({"range": {"start": self.position(range.start), "end": self.position(range.end)}, "text": new});
        self.text.replace_range(range, new);
        self.version += 1;
        let document = json!({"uri": URI, "version": self.version});
        notice("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}))
    }

    pub fn edit(&mut self, range: std::ops::Range<usize>, new: &str) {
        let change = self.change(range, new);
        self.write(&frame(&change));
    }

    /// Those of the latest version. The ones of earlier versions stay among the `notices`.
    pub fn diagnostics(&mut self) -> Vec<Value> {
        loop {
            if let Some(place) = self.notices.iter().position(|notice| notice["params"]["version"] == self.version) {
                return self.notices.remove(place)["params"]["diagnostics"].as_array().unwrap().clone();
            }
            let notice = self.read();
            self.notices.push(notice);
        }
    }

    fn line_starts(&self) -> impl Iterator<Item = usize> {
        let ends = self.text.match_indices(['\n', '\r']).filter(|&(at, _)| !self.text[at..].starts_with("\r\n"));
        std::iter::once(0).chain(ends.map(|(at, _)| at + 1))
    }

    /// In UTF-16.
    pub fn position(&self, offset: usize) -> Value {
        let (line, start) = self.line_starts().take_while(|&start| start <= offset).enumerate().last().unwrap();
        json!({"line": line, "character": self.text[start..offset].encode_utf16().count()})
    }

    /// The bytes of a range in UTF-16.
    pub fn bytes(&self, range: &Value) -> std::ops::Range<usize> {
        let offset = |position: &Value| {
            let start = self.line_starts().nth(position["line"].as_u64().unwrap() as usize).unwrap();
            let column = position["character"].as_u64().unwrap() as usize;
            let units: Vec<u16> = self.text[start..].encode_utf16().take(column).collect();
            start + String::from_utf16(&units).unwrap().len()
        };
        offset(&range["start"])..offset(&range["end"])
    }

    /// The position of the `|` in `marked`, which without it stands in the text.
    pub fn at(&self, marked: &str) -> Value {
        let start = self.text.find(&marked.replace('|', "")).unwrap_or_else(|| panic!("there is no {marked:?}"));
        self.position(start + marked.find('|').unwrap())
    }

    /// A range as its line, from 1, and its text.
    pub fn show(&self, range: &Value) -> String {
        format!("{}:{}", range["start"]["line"].as_u64().unwrap() + 1, &self.text[self.bytes(range)])
    }

    /// The text as it would be after `edits`.
    pub fn edited(&self, edits: &Value) -> String {
        let mut text = self.text.clone();
        for edit in edits.as_array().unwrap().iter().rev() {
            text.replace_range(self.bytes(&edit["range"]), edit["newText"].as_str().unwrap());
        }
        text
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        _ = self.process.wait();
    }
}
