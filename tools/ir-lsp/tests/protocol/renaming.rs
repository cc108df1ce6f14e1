//! Renames, and those that are refused.

use serde_json::json;

use crate::SAMPLE;
use crate::client::{Client, URI};

/// The new text, or the reason for the refusal.
fn rename(text: &str, place: &str, new: &str) -> Result<String, String> {
    let mut client = Client::with(text);
    let reply = client.ask("rename", json!({"position": client.at(place), "newName": new}));
    match reply.get("error") {
        Some(error) => Err(error["message"].as_str().unwrap().into()),
        None => Ok(client.edited(&reply["result"]["changes"][URI])),
    }
}

#[test]
fn each_kind_of_name_is_renamed_everywhere() {
    let cases = [
        ("%|r#1", "pair", "%r", "%pair"),
        ("%|inner", "%out2", "%inner", "%out2"),
        ("^|exit", "done", "^exit", "^done"),
        ("call @|ext", "@other", "@ext", "@other"),
        ("call @|ext", "two words", "@ext", "@\"two words\""),
        ("#|map", "#shift", "#map", "#shift"),
        ("!|buffer", "tile", "!buffer", "!tile"),
    ];
    for (place, typed, old, new) in cases {
        assert_eq!(rename(SAMPLE, place, typed).unwrap(), SAMPLE.replace(old, new));
        let broken = SAMPLE.replace("%a, %a : i32", "%a, ");
        assert_eq!(rename(&broken, place, typed).unwrap(), broken.replace(old, new));
    }
}

#[test]
fn a_name_of_another_function_or_part_is_free_and_stays() {
    assert_eq!(
        rename(SAMPLE, "@f(%|a)", "out").unwrap(),
        SAMPLE.replace("@g(%a", "@g(%out").replace("@f(%a)", "@f(%out)")
    );
    assert_eq!(rename("#a = 1\n// -----\n#a = 2\n#b = 3", "#|a", "b").unwrap(), "#b = 1\n// -----\n#a = 2\n#b = 3");
}

#[test]
fn a_clash_or_a_bad_name_is_refused() {
    let cases = [
        ("%|sum", "next", "`%next` is taken, in line 8"),
        ("%|sum", "inner", "`%inner` is taken, in line 10"),
        ("%|inner", "a", "`%a` is taken, in line 4"),
        ("@|ext", "g", "`@g` is taken, in line 19"),
        ("%|sum", "a b", "`a b` is no name for a value"),
        ("%|sum", "1st", "`1st` is no name for a value"),
        ("%|sum", "@x", "`@x` is no name for a value"),
        ("#|map", "a.b", "`a.b` is no name for an alias of an attribute"),
        ("arith.|addi", "x", "there is no value, block, symbol or alias here"),
    ];
    for (place, typed, refusal) in cases {
        assert_eq!(rename(SAMPLE, place, typed).unwrap_err(), refusal);
    }
    assert!(rename("demo.op {\n^a:\n  demo.br ^b\n^b:\n  demo.end\n}", "^|a", "b").unwrap_err().contains("taken"));
}

#[test]
fn a_rename_that_would_capture_a_use_is_refused() {
    let cases = [
        ("%a = demo.op\ndemo.use %b", "%|a"),
        ("#a = 1\ndemo.use !demo.t<#b>", "#|a"),
        ("func.func private @a()\n%v = func.constant @b : () -> ()", "@|a"),
    ];
    for (text, place) in cases {
        assert_eq!(
            rename(text, place, "b").unwrap_err(),
            format!("with `{}b`, some name would stand for something else", &place[..1])
        );
    }
}

#[test]
fn symbols_of_other_tables_stay_unless_an_unknown_op_might_mean_them() {
    let known = "module @m {\n  func.func private @f()\n}\n\"func.func\"() <{sym_name = \"f\", sym_visibility = \"private\", function_type = () -> ()}> ({}) : () -> ()";
    assert_eq!(rename(known, "= \"|f\"", "g").unwrap(), known.replace("\"f\"", "\"g\""));
    let unknown = "demo.executable @e {\n  demo.export @f\n  builtin.module {\n    func.func private @f()\n  }\n}\ndemo.run @e::@f";
    assert_eq!(rename(unknown, "::@|f", "g").unwrap(), unknown.replace("@f", "@g"));
}

#[test]
fn a_name_that_an_unknown_op_may_have_as_text_is_not_renamed() {
    let text = "demo.module @m(in %clock: i1) {\n}\n%c = demo.op\ndemo.instance @m(clock: %c: i1) {of = \"m\"}";
    assert!(rename(text, "%|clock", "tick").unwrap_err().starts_with("`clock` in line 4 may stand for `%clock`"));
    assert!(rename(text, "@|m", "n").unwrap_err().starts_with("`\"m\"` in line 4 may stand for `@m`"));
}

#[test]
fn preparing_gives_the_name() {
    let mut client = Client::with(SAMPLE);
    let reply = client.ask("prepareRename", json!({"position": client.at("%r#|1")}));
    assert_eq!(client.show(&reply["result"]), "15:%r");
}
