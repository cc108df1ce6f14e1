//! What counts as a change, and how it is shown.

use expect_test::{Expect, expect};
use ir_diff::DiffOptions;

use crate::{changed_lines, changes, read};

#[track_caller]
fn check(old: &str, new: &str, expected: Expect) {
    expected.assert_eq(&(changes(old, new).unwrap().join("\n") + "\n"));
}

#[test]
fn spelling_does_not_count() {
    for (old, new) in [
        (
            "func.func @f(%a: i1) { // one\n cf.br ^x(%a : i1) loc(\"a\") ^x(%b: i1): return }",
            "func.func @f(%b: i1) { \"cf.br\"(%b)[^y] : (i1) -> () ^y(%a: i1): return }",
        ),
        (
            "#a = affine_map<(i) -> (i)> \"t.a\"() {m = #a} : () -> ()",
            "\"t.a\"() {m = affine_map<(j) -> (j)>} : () -> ()",
        ),
        (
            "#a = #t.x<1> #b = #t.y<#a, 2>\n%x = t.make : tensor<2xf32, #b>\nt.use %x",
            "#b = #t.x<1> #a = #t.y<#b,2>\n%y = t.make  : tensor<2xf32, #a> // two\nt.use %y",
        ),
        ("!a = tensor<2xf32> %0 = \"t.a\"() : () -> !t.box<!a>", "%0 = \"t.a\"() : () -> !t.box< tensor<2xf32> >"),
        ("t.func @f(%a: i1) {\n t.use %a\n}", "t.func @f(%b: i1) {\n t.use %b\n}"),
        ("%a, %b = t.two\nt.use %b", "%c:2 = t.two\nt.use %c#1"),
        (
            "\"t.a\"() {a = distinct[0]<>, b = [distinct[1]<>, distinct[0]<>]} : () -> ()",
            "\"t.a\"() {a = distinct[7]<>, b = [distinct[0]<>, distinct[7]<>]} : () -> ()",
        ),
    ] {
        assert_eq!(changes(old, new), None, "{old}");
    }
}

#[test]
fn every_part_of_an_op_counts() {
    let op = |attributes: &str| format!("\"t.a\"() {attributes} : () -> ()");
    let pairs = [
        (op("{a = 0.0}"), op("{a = -0.0}")),
        (op("{a = 0x7FC00000 : f32}"), op("{a = 0x7FC00001 : f32}")),
        (op("{a = 1 : i32}"), op("{a = 1 : si32}")),
        (op("{a}"), op("<{a}>")),
        (op("{a = #t.x<\"a b\">}"), op("{a = #t.x<\"a  b\">}")),
        (op("{a = #t.x<a b>}"), op("{a = #t.x<ab>}")),
        (op("{a = distinct[0]<>, b = distinct[0]<>}"), op("{a = distinct[0]<>, b = distinct[1]<>}")),
        (op("{a = distinct[0]<>, b = distinct[1]<>}"), op("{a = distinct[0]<>, b = distinct[0]<>}")),
        (op("({})"), op("({^b:})")),
        (op("({^b(%a: i1):})"), op("({^b(%a: i2):})")),
        (op("({^b:}, {})"), op("({}, {^b:})")),
    ];
    let texts = [
        ("#a = #t.x<1>\nt.use #a", "#a = #t.x<2>\nt.use #a"),
        ("t.use distinct[0]<>, distinct[0]<>", "t.use distinct[0]<>, distinct[1]<>"),
        ("t.func @f(%a: i1, %b: i1) {\n t.use %a\n}", "t.func @f(%a: i1, %b: i1) {\n t.use %b\n}"),
        ("t.module @m(in %a: i1) {\n t.use %a\n}", "t.module @m(in %b: i1) {\n t.use %b\n}"),
        ("%a = t.one %b\n%b = t.one %a", "%a = t.one %a\n%b = t.one %b"),
        ("{-# external_resources: {tool: {fast: true}} #-}", "{-# external_resources: {tool: {fast: false}} #-}"),
        ("{-# external_resources: {tool: {fast: true}} #-}", ""),
    ];
    for (old, new) in pairs.iter().map(|(old, new)| (&**old, &**new)).chain(texts) {
        assert!(changes(old, new).is_some_and(|lines| !lines.is_empty()), "{old} | {new}");
    }
}

#[test]
fn locations_count_when_asked_for() {
    let program = |name: &str| {
        format!(
            "module {{ func.func @f() {{ affine.for %i = 0 to 4 {{ affine.yield loc(\"{name}\") }} loc(\"for\") \
             return loc(\"r\") }} loc(\"f\") }} loc(\"m\")"
        )
    };
    assert_eq!(changes(&program("a"), &program("b")), None);
    let options = DiffOptions::default().with_locations(true);
    assert_eq!(changed_lines(read(&program("a")), read(&program("a")), &options), None);
    let lines = changed_lines(read(&program("a")), read(&program("b")), &options).unwrap();
    assert_eq!(lines, ["- affine.yield loc(\"a\")", "+ affine.yield loc(\"b\")"]);
}

#[test]
fn functions_are_found_by_name_or_else_by_body() {
    let function = |name: &str, op: &str| {
        format!("func.func @{name}(%x: i8) -> i8 {{ %y = arith.{op} %x, %x : i8 return %y : i8 }}\n")
    };
    let [a, b, c] = [function("a", "addi"), function("b", "muli"), function("c", "xori")];
    check(
        &format!("{a}{b}{c}"),
        &format!("{}{a}{b}", function("c", "andi")),
        expect![[r#"
        - // @c comes after @b
        + // @c comes first
        - %y = arith.xori %x, %x : i8
        + %y = arith.andi %x, %x : i8
    "#]],
    );
    check(
        &format!("{a}{b}{c}"),
        &format!("{}{c}", function("d", "muli")),
        expect![[r#"
        - func.func @a(%x: i8) -> i8 {
        - %y = arith.addi %x, %x : i8
        - return %y : i8
        - }
        - func.func @b(%x: i8) -> i8 {
        + func.func @d(%x: i8) -> i8 {
    "#]],
    );
}

#[test]
fn a_hoisted_op_leaves_its_users_alone() {
    check(
        "func.func @f(%m: memref<i8>) { affine.for %i = 0 to 4 { %c = arith.constant 1 : i8 \
         memref.store %c, %m[] : memref<i8> } return }",
        "func.func @f(%0: memref<i8>) { %1 = arith.constant 1 : i8 affine.for %2 = 0 to 4 { \
         memref.store %1, %0[] : memref<i8> } return }",
        expect![[r#"
            + %c = arith.constant 1 : i8
            - %c = arith.constant 1 : i8
        "#]],
    );
}

#[test]
fn a_new_argument_or_block_renumbers_nothing() {
    check(
        "func.func @f(%0: i8, %1: i8) -> i8 { %2 = arith.subi %0, %1 : i8 cf.br ^bb1 ^bb1: return %2 : i8 }",
        "func.func @f(%0: i8, %1: i8, %2: i8) -> i8 { %3 = arith.subi %1, %2 : i8 cf.br ^bb1 \
         ^bb1: cf.br ^bb2 ^bb2: return %3 : i8 }",
        expect![[r#"
            - func.func @f(%0: i8, %1: i8) -> i8 {
            + func.func @f(%new_0: i8, %0: i8, %1: i8) -> i8 {
            - cf.br ^bb1
            + cf.br ^new_bb1
            + ^new_bb1:
            + cf.br ^bb1
        "#]],
    );
}

#[test]
fn an_alias_with_another_definition_gets_another_name() {
    let program = |size: u8| format!("#e = #t.layout<{size}>\n%x = t.make : tensor<4xf32, #e>\nt.other");
    check(
        &program(1),
        &program(2),
        expect![[r#"
        - #e = #t.layout<1>
        + #new_e = #t.layout<2>
        - %x = t.make : tensor<4xf32, #e>
        + %x = t.make : tensor<4xf32, #new_e>
    "#]],
    );
}

#[test]
fn a_new_distinct_attribute_renumbers_no_other() {
    let op = |name: &str, number: u8| format!("\"t.{name}\"() {{id = distinct[{number}]<>}} : () -> ()\n");
    check(
        &op("b", 0),
        &(op("a", 0) + &op("b", 1)),
        expect![[r#"
        + "t.a"() {id = distinct[2]<>} : () -> ()
    "#]],
    );
}

#[test]
fn a_change_in_a_short_form_is_shown() {
    let program = |op: &str| {
        format!(
            "func.func @f(%t: tensor<4xf32>) {{ %r = linalg.map {{ arith.{op} }} ins(%t, %t : tensor<4xf32>, \
             tensor<4xf32>) outs(%t : tensor<4xf32>) return }}"
        )
    };
    check(
        &program("addf"),
        &program("mulf"),
        expect![[r#"
        - %r = linalg.map { arith.addf } ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>)
        + %r = linalg.map { arith.mulf } ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>)
    "#]],
    );
}

#[test]
fn the_deepest_nesting_is_compared() {
    const DEPTH: usize = 2000;
    let program = |name: &str| {
        format!("{}\"t.{name}\"() : () -> (){}", "\"t.nest\"() ({".repeat(DEPTH), "}) : () -> ()".repeat(DEPTH))
    };
    check(
        &program("a"),
        &program("b"),
        expect![[r#"
        - "t.a"() : () -> ()
        + "t.b"() : () -> ()
    "#]],
    );
}
