//! Messages as bytes. The transport of `lsp-server` ends at the first malformed one, where the client is owed a reply.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{Receiver, channel};

use lsp_server::{ErrorCode, Message, Request};
use serde_json::{Value, json};

/// No header is nearly as long, so what is longer need not be kept.
const LONGEST_HEADER: u64 = 4096;
/// As much as a pipe holds.
const BUFFER_BYTES: usize = 64 << 10;

pub enum Incoming {
    Message(Message),
    /// What is no message, as the reply to it.
    Malformed(Value),
    /// A change of some document that is no valid JSON, as with half of a surrogate pair.
    LostChange,
}

/// Reads `input` on a thread, so that the server can see what is waiting. Messages that have arrived together are
/// handed over together, however the threads are scheduled.
pub fn receive(input: impl Read + Send + 'static) -> Receiver<Vec<Incoming>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
        let mut batch = Vec::new();
        while let Ok(Some(incoming)) = read(&mut input) {
            batch.push(incoming);
            if !input.buffer().starts_with(b"Content-") {
                _ = sender.send(std::mem::take(&mut batch));
            }
        }
        _ = sender.send(batch);
    });
    receiver
}

fn refusal(id: Value, code: ErrorCode, message: String) -> Incoming {
    Incoming::Malformed(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code as i32, "message": message}}))
}

/// The next message, or `None` at the end of the input.
fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    const LENGTH: &str = "content-length:";
    let mut length = None;
    let mut has_header = false;
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if line.is_empty() && has_header {
            break;
        }
        has_header |= !line.is_empty();
        // After a message of unknown length, its content stands before the next header.
        if let Some((_, number)) = line.rsplit_once(LENGTH) {
            length = number.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length else {
        return Ok(Some(refusal(Value::Null, ErrorCode::ParseError, "the message has no `Content-Length`".into())));
    };
    let mut content = Vec::new();
    if (input.take(length).read_to_end(&mut content)? as u64) < length {
        return Ok(None);
    }
    Ok(Some(decode(&content)))
}

fn decode(content: &[u8]) -> Incoming {
    let value: Value = match serde_json::from_slice(content) {
        Ok(value) => value,
        Err(_) if memchr::memmem::find(content, b"textDocument/didChange").is_some() => return Incoming::LostChange,
        Err(error) => return refusal(Value::Null, ErrorCode::ParseError, format!("the message is not JSON: {error}")),
    };
    let id = value.get("id").cloned();
    let decoded = match (&id, value.get("method")) {
        (Some(_), Some(_)) => serde_json::from_value::<Request>(value).map(Message::from),
        _ => serde_json::from_value(value),
    };
    decoded.map_or_else(
        |_| {
            let id = id.filter(|id| id.is_number() || id.is_string()).unwrap_or_default();
            let message = "a request needs a `method`, and an `id` that is a string or a 32-bit integer";
            refusal(id, ErrorCode::InvalidRequest, message.into())
        },
        Incoming::Message,
    )
}

/// Writes a reply that [`Message`] cannot hold, as it may have no id.
pub fn write_refusal(output: &mut impl Write, refusal: &Value) -> io::Result<()> {
    let content = refusal.to_string();
    write!(output, "Content-Length: {}\r\n\r\n{content}", content.len())?;
    output.flush()
}
