use ir_core::Context;

use super::{Analysis, NameKind, StatementKind, analyze};
use crate::{ParseOptions, Source};

fn read(text: &str) -> Analysis {
    analyze(&Context::new().with_unregistered_dialects(true), &Source::new("a.mlir", text), &ParseOptions::default())
}

/// Each use as `name line->line`, with the line of its definition.
fn uses(text: &str) -> String {
    let analysis = read(text);
    let names = analysis.names();
    let line = |index: usize| (text[..names[index].range().start].matches('\n').count() + 1).to_string();
    let is_use = |&index: &usize| names[index].kind() != NameKind::Op && names[index].definition() != Some(index);
    let describe = |index: usize| {
        let definition = names[index].definition().map_or("?".into(), line);
        format!("{} {}->{definition}", &text[names[index].range()], line(index))
    };
    (0..names.len()).filter(is_use).map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn values_and_blocks_follow_their_regions() {
    let text = r#"demo.func @f(%a: i32) {
      %x = demo.loop %i = %a {
        %x = demo.add %i, %late
      }
      demo.br ^next
    ^next(%late: i32):
      demo.use %x
    }
    demo.func @g(%a: i32) {
      demo.use %a
    }"#;
    assert_eq!(uses(text), "%a 2->1, %i 3->2, %late 3->6, ^next 5->6, %x 7->2, %a 10->9");
}

#[test]
fn a_name_that_may_be_new_or_used_is_a_use() {
    let text = "%x = demo.make
    demo.op(%x : i32) {
      demo.use %x
    }
    demo.if %c {
      demo.use %c
    }
    %c = demo.make";
    assert_eq!(uses(text), "%x 2->1, %x 3->1, %c 5->8, %c 6->8");
}

#[test]
fn symbols_are_found_in_their_tables() {
    let text = r#"module @a {
      demo.global @g
      demo.func @f() {
        demo.call @g
      }
    }
    module @b {
      "demo.func"() {sym_name = "f"} : () -> ()
    }
    %v = demo.address @a::@f, @b::@"f", @none"#;
    assert_eq!(uses(text), r#"@g 4->2, @a 10->1, @f 10->3, @b 10->7, @"f" 10->8, @none 10->?"#);
}

#[test]
fn aliases_are_found_in_unknown_bodies_and_ahead_of_their_definition() {
    let text = "#a = 1\n!t = !demo.url<http://x %y #a>\n%r:2 = demo.op !t loc(#l)\ndemo.use %r#1\n#l = loc(unknown)";
    assert_eq!(uses(text), "#a 2->1, !t 3->2, #l 3->5, %r 4->3");
    let analysis = read(text);
    let picked = analysis.names().iter().rfind(|name| name.kind() == NameKind::Value).unwrap();
    assert_eq!(picked.value().unwrap().index(analysis.ir()), 1);
}

#[test]
fn skipped_text_has_names_too() {
    let text = r#"module @m attributes oops {
      demo.func @f(%a: i32) {
        %b = demo.add %a, (
        demo.br ^exit
      ^exit:
        demo.call @f(%b)
      }
    }"#;
    assert_eq!(uses(text), "%a 3->2, ^exit 4->5, @f 6->2, %b 6->3");
}

#[test]
fn the_ops_in_an_unclosed_region_stay_in_the_ir() {
    let analysis = read("module {\n  %a = \"demo.make\"() : () -> i32\n  \"demo.use\"(%a, %b) : (i32, i32) -> ()\n");
    let ir = analysis.ir();
    let ops: Vec<&str> = ir.root().descendants(ir).into_iter().map(|op| op.name(ir).as_str()).collect();
    assert!(ops.ends_with(&["module", "demo.make", "demo.use"]), "{ops:?}");
    assert_eq!(analysis.diagnostics().len(), 1);
    assert!(analysis.statements().iter().all(|statement| statement.kind() == StatementKind::Op));
}

#[test]
fn the_verifier_blames_the_text_and_locations_stay() {
    let analysis = read("module @m {} loc(\"a.py\":7:7)\nmodule @m {} loc(\"a.py\":9:9)");
    assert_eq!(analysis.diagnostics()[0].location().unwrap().position().unwrap().1, 2);
    let second = analysis.statements()[1].op().unwrap();
    assert_eq!(second.location(analysis.ir()).position().unwrap().1, 9);
}

#[test]
fn reading_again_makes_no_new_distinct_attributes() {
    let attribute = || {
        let analysis = read("\"demo.op\"() {id = distinct[0]<1>} : () -> ()");
        analysis.statements()[0].op().unwrap().attribute(analysis.ir(), "id").unwrap()
    };
    assert_eq!(attribute(), attribute());
}

#[test]
fn every_prefix_is_covered_by_ordered_spans() {
    let text = "#a = [1]\nmodule @é { %r:2 = demo.x(%p: !d.t<a//b>) { ^b(%q: i1): \"d.y\"(%r#1)[^b] : (i1) -> () } }\n}{-# #-}";
    for end in (0..=text.len()).filter(|&end| text.is_char_boundary(end)) {
        let analysis = read(&text[..end]);
        assert!(analysis.names().is_sorted_by_key(|name| name.range().start));
        for name in analysis.names() {
            let around = analysis.statements()[name.statement()].range();
            assert!(around.start <= name.range().start && name.range().end <= around.end, "{:?}", &text[..end]);
        }
    }
}
