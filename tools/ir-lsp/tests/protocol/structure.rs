//! The outline, folds and colours.

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::Client;
use crate::{SAMPLE, list};

fn outline(symbols: &Value) -> String {
    let entry = |symbol: &Value| {
        let inner = symbol.get("children").map_or(String::new(), |children| format!(" [{}]", outline(children)));
        format!("{}{inner}", symbol["name"].as_str().unwrap())
    };
    list(symbols).map(entry).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_outline_has_symbols_and_aliases_even_of_faulty_ops() {
    let text = format!("{SAMPLE}#l = loc(unknown)\nmodule @m {{\n  func.func @h(%x: ) {{\n  }}\n  demo.global @v\n");
    let mut client = Client::with(&text);
    assert_eq!(outline(&client.ask("documentSymbol", json!({}))["result"]), "#map !buffer @ext @f @g @m [@h @v]");

    let mut plain = Client::spawn(&[]);
    plain.request("initialize", json!({"capabilities": {}}));
    plain.open(&text);
    assert_eq!(plain.ask("documentSymbol", json!({}))["result"][7]["containerName"], "@m");
}

#[test]
fn regions_blocks_and_comments_fold() {
    let folds = Client::with(SAMPLE).ask("foldingRange", json!({}));
    let lines: Vec<String> =
        list(&folds["result"]).map(|fold| format!("{}-{}", fold["startLine"], fold["endLine"])).collect();
    assert_eq!(lines, ["3-16", "4-5", "8-10", "13-16", "18-19"]);
}

#[test]
fn every_word_has_a_colour() {
    let mut client = Client::spawn(&[]);
    let greeting = client.request("initialize", json!({"capabilities": {}}));
    let legend = &greeting["result"]["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"];
    client.open("// é\nfunc.func @f(%a: tensor<4x?xf32>) {\n  %b = demo.op \"𐐀\" fast %a {n = 1.5} : !d.t<a//b>, ^c // x\n// -----\n#a = f16");
    let reply = client.ask("semanticTokens/full", json!({}));
    let numbers: Vec<u64> = list(&reply["result"]["data"]).map(|number| number.as_u64().unwrap()).collect();
    let mut line = 0;
    let mut column = 0;
    let mut shown = String::new();
    for token in numbers.chunks(5) {
        line += token[0];
        column = token[1] + if token[0] == 0 { column } else { 0 };
        let range = json!({"start": {"line": line, "character": column}, "end": {"line": line, "character": column + token[2]}});
        let mark = if token[4] == 1 { " definition" } else { "" };
        shown += &format!("{} {}{mark}\n", client.show(&range), legend[token[3] as usize].as_str().unwrap());
    }
    expect![[r#"
        1:// é comment
        2:func.func keyword
        2:@f function definition
        2:%a parameter definition
        2:tensor type
        2:4 number
        2:x type
        2:xf32 type
        3:%b variable definition
        3:demo.op keyword
        3:"𐐀" string
        3:fast enumMember
        3:%a parameter
        3:n property
        3:1.5 number
        3:!d.t type
        3:a enumMember
        3:b enumMember
        3:^c label
        3:// x comment
        4:// ----- comment
        5:#a macro definition
        5:f16 type
    "#]]
    .assert_eq(&shown);
    let last_line = json!({"start": client.at("|#a"), "end": client.at("f16|")});
    assert_eq!(list(&client.ask("semanticTokens/range", json!({"range": last_line}))["result"]["data"]).count(), 10);
}
