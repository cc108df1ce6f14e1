//! Definitions, references, highlights and hovers.

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::Client;
use crate::{SAMPLE, list};

/// A place, its definition, and its uses.
const NAMES: [(&str, &str, &str); 9] = [
    ("addi %|a", "4:%a", "7:%a 7:%a"),
    ("@f(%|a)", "19:%a", "20:%a"),
    ("%i, %sum|", "7:%sum", "10:%sum 13:%sum"),
    ("(%|i, ", "9:%i", "10:%i"),
    ("%r#|1", "9:%r", "15:%r"),
    ("br |^exit", "14:^exit", "13:^exit"),
    ("demo.call @|ext", "3:@ext", "10:@ext 16:@ext"),
    ("with #|map", "1:#map", "8:#map 9:#map"),
    ("box<!|buffer", "2:!buffer", "4:!buffer 15:!buffer"),
];

fn places(client: &Client, reply: &Value) -> String {
    list(&reply["result"]).map(|found| client.show(&found["range"])).collect::<Vec<_>>().join(" ")
}

fn check_names(text: &str) {
    let mut client = Client::with(text);
    for (place, definition, uses) in NAMES {
        let position = client.at(place);
        let found = client.ask("definition", json!({"position": position}));
        assert!(found["result"].is_array(), "{place} in {text}");
        assert_eq!(places(&client, &found), definition, "{place} in {text}");
        let found = client.ask("references", json!({"position": position, "context": {"includeDeclaration": false}}));
        assert_eq!(places(&client, &found), uses, "{place} in {text}");
        let found = client.ask("documentHighlight", json!({"position": position}));
        let written: Vec<_> = list(&found["result"]).filter(|found| found["kind"] == 3).collect();
        assert_eq!(client.show(&written[0]["range"]), definition);
        assert_eq!(list(&found["result"]).count(), 1 + uses.split(' ').count());
    }
}

#[test]
fn names_lead_to_their_definitions_and_uses() {
    check_names(SAMPLE);
}

#[test]
fn names_work_around_errors() {
    let faults = [
        ("%a, %a : i32", "%a, %a :"),
        ("%a, %a : i32", "%a, %a,"),
        ("-> i32 {", "-> i3x2 {"),
        ("%n: index,", "%n: ,"),
        ("(d0 + 1)>", "(d0 +"),
        ("demo.yield %inner", "demo.yield (%inner"),
        ("(%last: i32)", "(%last: )"),
        ("@f(%a)\n}\n", "@f(%a)\n"),
    ];
    for (right, wrong) in faults {
        check_names(&SAMPLE.replace(right, wrong));
    }
}

#[test]
fn hovers_describe_each_kind_of_name() {
    let mut client = Client::with(SAMPLE);
    let places = [
        "%i, %|sum",
        "addi %|a",
        "@ext(%|last",
        "%r|#1",
        "with #|map",
        "call @|ext",
        "br ^|exit",
        "arith.|addi",
        "demo.|loop",
    ];
    let mut shown = String::new();
    for place in places {
        let hover = client.ask("hover", json!({"position": client.at(place)}))["result"].clone();
        shown += &format!("== {}\n{}\n", client.show(&hover["range"]), hover["contents"]["value"].as_str().unwrap());
    }
    expect![[r#"
        == 10:%sum
        ```mlir
        %sum: i32
        ```

        Result #0 of `arith.addi`, in line 7:

        ```mlir
        %sum = arith.addi %a, %a : i32
        ```
        == 7:%a
        ```mlir
        %a: i32
        ```

        Argument #0 of `func.func`, in line 4:

        ```mlir
        func.func @f(%a: i32, %n: index, %m: !buffer) -> i32 {
        ```
        == 16:%last
        ```mlir
        %last: i32
        ```

        Argument #0 of a block, in line 14:

        ```mlir
        ^exit(%last: i32):
        ```
        == 15:%r#1
        ```mlir
        %r#1
        ```

        Result #1 of `demo.loop`, in line 9:

        ```mlir
        %r:2 = demo.loop %i = %n with #map {
        ```
        == 9:#map
        ```mlir
        #map = affine_map<(d0) -> (d0 + 1)>
        ```
        == 10:@ext
        ```mlir
        func.func private @ext(%unused: i32) -> i32
        ```

        Line 3, with 2 uses.
        == 13:^exit
        ```mlir
        ^exit(%last: i32):
        ```

        Line 14, with 1 use.
        == 7:arith.addi
        ```mlir
        arith.addi $lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)
        ```

        The wrapping sum.

        - operand `lhs`: a signless integer or `index`, or a vector or tensor of them
        - operand `rhs`: a signless integer or `index`, or a vector or tensor of them
        - result `result`: a signless integer or `index`, or a vector or tensor of them
        - property `overflowFlags`: an `#arith.overflow`
        == 9:demo.loop
        ```mlir
        demo.loop
        ```

        No definition of this op is known, so it is carried as written.
    "#]]
    .assert_eq(&shown);
}

#[test]
fn a_parameter_of_a_carried_op_has_the_type_that_is_written() {
    let mut client = Client::with("demo.func @f(%a: i1,\n    %p: !demo.ptr<f32, 1> {align = 4}) {\n  demo.use %p\n}");
    let hover = client.ask("hover", json!({"position": client.at("use %|p")}));
    assert!(hover["result"]["contents"]["value"].as_str().unwrap().starts_with("```mlir\n%p: !demo.ptr<f32, 1>\n```"));
}

#[test]
fn the_users_text_stays_text_in_a_hover() {
    let mut client = Client::with("#a = \"``` [x](y)\"\ndemo.op #a");
    let hover = client.ask("hover", json!({"position": client.at("op #|a")}));
    assert_eq!(hover["result"]["contents"]["value"], "````mlir\n#a = \"``` [x](y)\"\n````");
}
