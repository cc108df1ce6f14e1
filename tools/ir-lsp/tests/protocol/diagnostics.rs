//! Errors and their fixes.

use expect_test::expect;
use serde_json::json;

use crate::client::{Client, URI};
use crate::{SAMPLE, list};

/// Each with its severity and its notes.
fn diagnostics(text: &str) -> String {
    let mut client = Client::with(text);
    let mut shown = String::new();
    for found in client.diagnostics() {
        let message = found["message"].as_str().unwrap().replace('\n', " / ");
        shown += &format!("{} [{}] {message}\n", client.show(&found["range"]), found["severity"]);
        for note in found["relatedInformation"].as_array().into_iter().flatten() {
            shown += &format!("  {} {}\n", client.show(&note["location"]["range"]), note["message"]);
        }
    }
    shown
}

#[test]
fn unknown_dialects_are_no_error() {
    assert_eq!(diagnostics(SAMPLE), "");
}

#[test]
fn every_error_comes_with_its_notes() {
    let text = "func.func @f(%a: i32) {\n  %b = arith.addi %a, %a : i64\n  %a = demo.op\n  demo.use %none\n  return\n}";
    expect![[r#"
        2:%a [1] `%a` is used as `i64`, but has type `i32`
          1:%a "defined here as `i32`"
        3:%a [1] `%a` is defined twice
          1:%a "first defined here"
        4:%none [1] `%none` is not defined
    "#]]
    .assert_eq(&diagnostics(text));
}

#[test]
fn the_verifier_points_at_the_text_and_not_at_a_location() {
    expect![[r#"
        2:return [1] `func.return` has 0 returned values, but `@f` declares 1
    "#]]
    .assert_eq(&diagnostics("func.func @f() -> i32 {\n  return loc(\"model.py\":80:1)\n}"));
}

#[test]
fn a_test_has_parts_and_expects_its_errors() {
    let text = "%a = demo.op
// ----- with a title
%a = demo.op
// expected-error @+1 {{is not defined}}
demo.use %b
// -----
// expected-error @below {{in other words}}
demo.use %b
// -----
demo.op // expected-remark {{from a pass}}
demo.use %c";
    expect![[r#"
        8:%b [3] `%b` is not defined
        11:%c [1] `%c` is not defined
        10:expected-remark {{from a pass}} [4] the expected remark "from a pass" did not come / reading the file does not give it, though a pass or another tool may
    "#]].assert_eq(&diagnostics(text));
}

#[test]
fn a_log_has_a_program_for_each_dump() {
    let dump = "// -----// IR Dump After CSE (cse) //----- //\nfunc.func @f() {\n  call @elsewhere() : () -> ()\n  return\n}\n";
    assert_eq!(diagnostics(&dump.repeat(2)), "");
    assert!(diagnostics(&format!("{dump}{}", dump.replace("return", "return %x : i1"))).starts_with("9:%x"));
}

#[test]
fn suggested_names_are_quick_fixes() {
    let good = "#shift = 1
func.func @first(%value: i32) {
  %0 = arith.addi %value, %value {by = #shift} : i32
  %1 = \"arith.muli\"(%0, %0) : (i32, i32) -> i32
  call @first(%1) : (i32) -> ()
  cf.br ^done
^done:
  return
}";
    let slips = [
        ("%value {", "%vaule {"),
        ("= #shift", "= #shfit"),
        ("arith.addi", "arith.adddi"),
        ("arith.addi", "addi"),
        ("arith.muli", "arith.mulli"),
        ("call @first", "call @frist"),
        ("br ^done", "br ^dnoe"),
        ("return", "retrun"),
    ];
    let mut client = Client::new();
    for (right, wrong) in slips {
        client.open(&good.replace(right, wrong));
        let range = client.diagnostics()[0]["range"].clone();
        let actions = client.ask("codeAction", json!({"range": range, "context": {"diagnostics": []}}));
        let fixed: Vec<String> =
            list(&actions["result"]).map(|fix| client.edited(&fix["edit"]["changes"][URI])).collect();
        assert_eq!(
            fixed.iter().map(|text| text.replace("func.return", "return")).collect::<Vec<_>>(),
            [good],
            "{wrong}"
        );
    }
}
