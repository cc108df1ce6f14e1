//! Many edits, and text in any state.

use serde_json::{Value, json};

use crate::SAMPLE;
use crate::client::{Client, frame};

/// Each request, with parameters that do for all.
fn ask_everything(client: &mut Client, offset: usize) {
    const METHODS: [&str; 12] = [
        "codeAction",
        "completion",
        "definition",
        "documentHighlight",
        "documentSymbol",
        "foldingRange",
        "formatting",
        "hover",
        "prepareRename",
        "references",
        "rename",
        "semanticTokens/full",
    ];
    let position = client.position(offset);
    let params = json!({
        "position": position,
        "range": {"start": position, "end": position},
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1},
        "options": {"tabSize": 2, "insertSpaces": true},
        "newName": "fresh",
    });
    for method in METHODS {
        let reply = client.ask(method, params.clone());
        let is_refusal = reply["error"]["code"] == -32803;
        assert!(reply.get("result").is_some() || is_refusal, "{method} at {offset}: {reply}\n{}", client.text);
    }
}

#[test]
fn edited_text_is_answered_like_the_same_text_opened() {
    const SCRAPS: [&str; 14] = ["", "", "{", "}", "(", "\"", "%", "\r", "\n", "𐐀", "// -----", "^b:", " = ", "<"];
    let mut seed = 25u64;
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % limit
    };
    let mut client = Client::new();
    for _ in 0..std::env::var("MUTATIONS").map_or(30, |count| count.parse().unwrap()) {
        client.open(SAMPLE);
        for _ in 0..3 {
            // No position stands between `\r` and `\n`.
            let place = |offset: usize| {
                let offset = client.text.floor_char_boundary(offset);
                offset - usize::from(offset > 0 && client.text.as_bytes()[offset - 1..].starts_with(b"\r\n"))
            };
            let start = place(below(client.text.len()));
            let end = place(start + below(12));
            client.edit(start..end, SCRAPS[below(SCRAPS.len())]);
            ask_everything(&mut client, start);
        }
        let edited = client.diagnostics();
        client.open(&client.text.clone());
        assert_eq!(client.diagnostics(), edited);
    }
}

#[test]
fn the_errors_of_an_unchanged_part_move_with_it() {
    let mut client = Client::with("demo.op\n// -----\ndemo.use %x");
    client.diagnostics();
    client.edit(0..0, "demo.use %y\n\n");
    let places: Vec<String> = client.diagnostics().iter().map(|found| client.show(&found["range"])).collect();
    assert_eq!(places, ["1:%y", "5:%x"]);
}

#[test]
fn nesting_past_the_limit_is_one_error() {
    let mut client = Client::with(&"demo.op @s {\n".repeat(3000));
    assert_eq!(client.diagnostics().len(), 1);
    let end = client.text.len() - 4;
    ask_everything(&mut client, end);
}

#[test]
fn a_burst_of_edits_is_read_once() {
    let mut client = Client::with("%a = demo.op\ndemo.use %a");
    client.diagnostics();
    let burst: String = (0..20).map(|_| frame(&client.change(0..0, "\n"))).collect();
    client.write(&burst);
    client.diagnostics();
    assert_eq!(client.notices, [] as [Value; 0]);
}
