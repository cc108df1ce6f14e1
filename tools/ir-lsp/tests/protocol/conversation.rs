//! The base protocol, the life cycle, and keeping the text in step.

use serde_json::{Value, json};

use crate::client::{Client, URI, frame, notice};

fn code(reply: &Value) -> i64 {
    reply["error"]["code"].as_i64().unwrap_or_else(|| panic!("{reply} is no error"))
}

#[test]
fn requests_are_taken_only_between_initialize_and_shutdown() {
    let mut client = Client::spawn(&["--stdio"]);
    client.open("oops");
    assert_eq!(code(&client.ask("hover", json!({}))), -32002);
    assert_eq!(client.request("initialize", json!({"capabilities": {}}))["result"]["serverInfo"]["name"], "ir-lsp");
    assert_eq!(code(&client.request("initialize", json!({"capabilities": {}}))), -32600);
    assert_eq!(code(&client.ask("foldingRange", json!({}))), -32602, "the early `didOpen` is dropped");
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(code(&client.ask("hover", json!({}))), -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.process.wait().unwrap().code(), Some(0));
}

#[test]
fn an_end_without_shutdown_has_status_1() {
    let mut told = Client::new();
    told.notify("exit", Value::Null);
    assert_eq!(told.process.wait().unwrap().code(), Some(1));
    let mut left = Client::new();
    left.write("Content-Length: 99999999999999\r\n\r\n{");
    assert_eq!(left.process.wait().unwrap().code(), Some(1));
}

#[test]
fn bad_messages_get_errors_and_the_server_goes_on() {
    let mut client = Client::with("%a = demo.op");
    let raw = |content: &str| format!("Content-Length: {}\r\n\r\n{content}", content.len());
    let cases = [
        (raw("{nonsense"), Value::Null, -32700),
        (raw(&"[".repeat(100_000)), Value::Null, -32700),
        (raw("[]"), Value::Null, -32600),
        (raw(r#"{"id": 7, "method": 1}"#), json!(7), -32600),
        (raw(r#"{"id": "x", "method": "no/such"}"#), json!("x"), -32601),
        (raw(r#"{"id": 8, "method": "textDocument/hover", "params": 3}"#), json!(8), -32602),
        ("Content-Type: none\r\n\r\n{}".into(), Value::Null, -32700),
    ];
    for (message, id, expected) in cases {
        client.write(&message);
        let reply = client.reply();
        assert_eq!((&reply["id"], code(&reply)), (&id, expected));
    }
    client.notify("$/unknown", json!({}));
    client.notify("textDocument/didOpen", json!(3));
    assert_eq!(code(&client.ask("hover", json!({"position": "here"}))), -32602);
    assert_eq!(
        client.ask("hover", json!({"position": {"line": 9, "character": u32::MAX}}))["result"]["range"]["end"]["character"],
        12
    );
}

#[test]
fn a_waiting_request_can_be_cancelled() {
    let mut client = Client::with("demo.op");
    let request =
        |id: i32| json!({"id": id, "method": "textDocument/foldingRange", "params": {"textDocument": {"uri": URI}}});
    client.write(
        &[request(100), request(101), notice("$/cancelRequest", json!({"id": 101}))]
            .map(|message| frame(&message))
            .concat(),
    );
    assert_eq!(client.reply()["result"], json!([]));
    assert_eq!(code(&client.reply()), -32800);
}

#[test]
fn columns_are_utf16_unless_the_client_offers_utf8() {
    for (offered, chosen, column) in [(json!(["utf-32"]), "utf-16", 14), (json!(["utf-16", "utf-8"]), "utf-8", 17)] {
        let mut client = Client::spawn(&[]);
        let greeting =
            client.request("initialize", json!({"capabilities": {"general": {"positionEncodings": offered}}}));
        assert_eq!(greeting["result"]["capabilities"]["positionEncoding"], chosen);
        client.open("demo.op \"é𐐀\" %oops");
        assert_eq!(client.diagnostics()[0]["range"]["start"]["character"], column);
    }
}

#[test]
fn any_line_ends_and_a_byte_order_mark_give_the_same_places() {
    for (start, end) in [("", "\n"), ("", "\r\n"), ("", "\r"), ("\u{feff}", "\r\n")] {
        let mut client = Client::with(&format!("{start}demo.op %one // é{end}// -----{end}{end}  demo.op %two{end}"));
        let places: Vec<String> = client.diagnostics().iter().map(|found| client.show(&found["range"])).collect();
        assert_eq!(places, ["1:%one", "4:%two"], "{start:?} {end:?}");
    }
}

#[test]
fn changes_apply_in_order_and_may_be_the_whole_text() {
    let mut client = Client::with("nonsense");
    let range =
        |start: u32, end: u32| json!({"start": {"line": 1, "character": start}, "end": {"line": 1, "character": end}});
    let changes = json!([
        {"text": "%a = demo.op\r\ndemo.op \"𐐀\" %b"},
        {"range": range(14, 15), "text": "ab"},
        {"range": range(15, 99), "text": ""},
    ]);
    client.version += 1;
    // The same file, spelled otherwise.
    let document = json!({"uri": "file:///some%20f%6Flder/a.mlir", "version": client.version});
    client.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    assert_eq!(client.diagnostics(), [] as [Value; 0]);
}

#[test]
fn a_uri_may_lack_some_of_its_percent_encoding() {
    let mut client = Client::new();
    let document = json!({"uri": "file:///é%20[1].mlir", "languageId": "mlir", "version": 1, "text": "%a = demo.op"});
    client.notify("textDocument/didOpen", json!({"textDocument": document}));
    let params = json!({"textDocument": document, "position": {"line": 0, "character": 0}});
    assert_eq!(client.request("textDocument/definition", params)["result"][0]["uri"], "file:///%C3%A9%20%5B1%5D.mlir");
}

#[test]
fn a_change_that_cannot_be_read_closes_the_document() {
    let change = |content: Value| {
        let params = json!({"textDocument": {"uri": URI, "version": 2}, "contentChanges": [content]});
        frame(&notice("textDocument/didChange", params))
    };
    for message in [change(json!({})), change(json!({"text": "halved"})).replace("halved", r"\ud800")] {
        let mut client = Client::with("%a = demo.op");
        client.write(&message);
        assert_eq!(code(&client.ask("rename", json!({"position": client.at("%|a"), "newName": "b"}))), -32602);
        assert!(client.notices.iter().any(|notice| notice["method"] == "window/showMessage"));
    }
}

#[test]
fn closing_clears_the_diagnostics() {
    let mut client = Client::with("demo.op %oops");
    assert_eq!(client.diagnostics().len(), 1);
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": URI}}));
    assert_eq!(client.read()["params"], json!({"uri": URI, "diagnostics": []}));
}

#[test]
fn settings_load_dialects_from_the_workspace() {
    let folder = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
    let definitions = r#"include "Base.td"
        def Toy_Dialect : Dialect { let name = "toy"; }
        def Toy_DropOp : Op<Toy_Dialect, "drop"> {
          string summary = "Forgets a <value>.";
          let arguments = (ins I32:$input);
          let assemblyFormat = "$input attr-dict";
        }"#;
    std::fs::write(folder.path().join("Toy.td"), definitions).unwrap();
    let headers = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/tablegen");
    let mut client = Client::spawn(&["-I", headers]);
    let root = format!("file://{}", folder.path().display()).replace(' ', "%20");
    let options = json!({"loadDialects": ["Toy.td"]});
    client.request("initialize", json!({"capabilities": {}, "rootUri": root, "initializationOptions": options}));
    assert_eq!(client.notices, [] as [Value; 0]);
    client.open("%a = arith.constant 1 : i8\ntoy.drop %a");
    assert!(client.diagnostics()[0]["message"].as_str().unwrap().contains("is used as `i32`"));
    let hover = client.ask("hover", json!({"position": client.at("toy.|drop")}));
    let hover = hover["result"]["contents"]["value"].as_str().unwrap();
    assert!(hover.starts_with("toy.drop $input attr-dict\n\nForgets a <value>."), "{hover}");

    client.notify("workspace/didChangeConfiguration", json!({"settings": {"ir-lsp": {"loadDialects": ["None.td"]}}}));
    assert!(client.read()["params"]["message"].as_str().unwrap().contains("None.td"));
    assert_eq!(client.diagnostics(), [] as [Value; 0]);

    client.notify("workspace/didChangeConfiguration", json!({"settings": {"ir-lsp": {"loadDialect": []}}}));
    assert!(client.read()["params"]["message"].as_str().unwrap().contains("unknown field `loadDialect`"));

    client.notify("workspace/didChangeConfiguration", json!({"settings": {"carryDialects": ["arith"]}}));
    client.open("%a = arith.constant in some new syntax");
    assert_eq!(client.diagnostics(), [] as [Value; 0]);
}
