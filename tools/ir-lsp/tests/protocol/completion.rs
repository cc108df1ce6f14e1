//! Completion, in the unfinished text in which it is asked for.

use serde_json::json;

use crate::client::Client;
use crate::list;

/// The labels for the `|` in `line`, which is put into a function.
fn choices(line: &str) -> Vec<String> {
    let text = format!(
        "#map = 1\n!t = i8\n%outside = demo.op
module @lib {{\n  func.func private @inner()\n}}
func.func @other(%hidden: i1) {{\n  return\n}}
func.func @f(%a: i32) {{
  %b = demo.special {{
    %ended = demo.op
  }}
  {line}
  %later = demo.op
^next:
  return
}}"
    );
    let mut client = Client::with(&text.replace('|', ""));
    let reply = client.ask("completion", json!({"position": client.position(text.find('|').unwrap())}));
    let items = reply["result"].as_array().into_iter().flatten();
    items.map(|item| item["label"].as_str().unwrap().into()).collect()
}

#[test]
fn only_what_is_visible_is_offered() {
    let cases = [
        ("%c = arith.addi %a, %|", "%a %b"),
        ("%c = arith.addi %a, |", "%a %b none nsw nuw"),
        ("demo.use %b|", "%a %b"),
        ("scf.for %i = %a to %a step %a : i32 {\n    demo.use %|\n  }", "%a %b %i"),
        ("cf.br ^|", "^next"),
        ("call @|", "@f @lib @other"),
        ("demo.use @lib::@|", "@inner"),
        ("%c = arith.addi %a, %a overflow<|", "none nsw nuw"),
        ("demo.op {flags = #arith.overflow<ns|>}", "none nsw nuw"),
        ("%c = arith.cmpi s|", "eq ne sge sgt sle slt uge ugt ule ult"),
        ("// see %|", ""),
        ("demo.op \"%|\"", ""),
    ];
    for (line, expected) in cases {
        assert_eq!(choices(line).join(" "), expected, "{line}");
    }
}

#[test]
fn ops_and_aliases_are_offered_where_they_can_stand() {
    let cases = [
        ("|", "return"),
        ("%c = |", "arith.addi"),
        ("%c = arith.|", "arith.addi"),
        ("%c = arith.ad|", "arith.addi"),
        ("ret|", "return"),
        ("demo.sp|", "demo.special"),
        ("demo.op #|", "#map"),
        ("demo.op : !|", "!t"),
        ("demo.op : !llvm.|", "!llvm.ptr"),
    ];
    for (line, expected) in cases {
        assert!(choices(line).iter().any(|label| label == expected), "{line}");
    }
}

#[test]
fn a_choice_replaces_the_word_and_shows_the_type() {
    let mut client = Client::with("%value = arith.constant 1 : i8\ndemo.use %va");
    let reply = client.ask("completion", json!({"position": client.at("use %va|")}));
    let item = list(&reply["result"]).next().unwrap();
    assert_eq!(item["detail"], "i8");
    assert!(client.edited(&json!([item["textEdit"]])).ends_with("demo.use %value"));
}
