//! Open dialects, which carry what another version has.

use ir_opt::ir::constraints::{ANY, FLAT_SYMBOL_REF, I64_ATTR};
use ir_opt::ir::{Dialect, Traits, ensure, ops};
use ir_opt::parser::Source;
use ir_opt::{Context, Ir, json};

use crate::support::{lenient, parse_in};

ops! {
    const OPS;

    /// Its verifier accepts only `i32`.
    Twice = "young.twice" operands(input: ANY) results(output: ANY) properties(count[?]: I64_ATTR)
        => |op| op
            .traits(Traits::PURE | Traits::SAME_TYPE)
            .format("$input (`by` $count^)? attr-dict `:` type($output)")
            .verify(|ir, op: Twice| {
                ensure!(op.input(ir).ty(ir).to_string() == "i32", "needs an `i32`");
                Ok(())
            });

    /// It has a region.
    Scope = "young.scope" regions(body) => |op| op.implicit_terminator(End::NAME).format("attr-dict-with-keyword $body");

    /// It needs its parent.
    End = "young.end" => |op| op.traits(Traits::TERMINATOR).parent(&[Scope::NAME]).format("attr-dict");

    /// It needs its target to be a scope.
    Enter = "young.enter" properties(target: FLAT_SYMBOL_REF)
        => |op| op.format("$target attr-dict").verify_symbols(|ir, op: Enter, tables| {
            ensure!(tables.require(ir, *op, op.target(ir))?.is::<Scope>(ir), "needs a scope");
            Ok(())
        });
}

static YOUNG: Dialect = Dialect::new("young", &[OPS]).open();

fn context() -> Context {
    lenient().with_dialect(&YOUNG)
}

fn unregistered(ir: &Ir) -> Vec<&'static str> {
    let ops = ir.root().descendants(ir).into_iter();
    ops.filter(|op| !op.def(ir).is_registered()).map(|op| op.name(ir).as_str()).collect()
}

fn through_json(ir: &Ir) -> Ir {
    let text = json::print(ir);
    json::parse(&context(), &Source::new("<json>", &text)).unwrap()
}

#[test]
fn what_it_lacks_is_carried_with_the_ops_that_hold_it() {
    let text = r#"module {
  func.func @f(%arg0: i32, %arg1: tuple<!young.new<1>>) {
    %0 = young.newer %arg0 times 3
    %1 = young.twice %arg1 : tuple<!young.new<1>>
    %2 = young.twice %arg0 by #young.many : i32
    %3 = "young.twice"(%arg0) <{count = #young<many 2>}> : (i32) -> i32
    %4 = young.twice %arg0 {other.note = #other.note} : i32
    return
  }
  "young.scope"() ({
    young.end
  }) {mode = #young.mode, sym_name = "s"} : () -> ()
  young.enter @s
}
"#;
    let ir = parse_in(&context(), text).unwrap();
    let mut names = unregistered(&ir);
    names.sort_unstable();
    assert_eq!(names, ["young.newer", "young.scope", "young.twice", "young.twice", "young.twice"]);
    assert_eq!(ir_opt::print(&ir), text);
    assert_eq!(ir_opt::print(&through_json(&ir)), text);
    assert!(parse_in(&ir_opt::context().with_dialect(&YOUNG), text).is_err());
}

#[test]
fn an_op_with_regions_becomes_generic() {
    let ir = parse_in(&context(), "#mode = #young.mode\nyoung.scope attributes {mode = #mode} {\n}").unwrap();
    assert_eq!(unregistered(&ir), ["young.scope"]);
    assert!(ir_opt::print(&ir).contains("\"young.scope\"() ({"));
}

#[test]
fn known_ops_are_still_checked() {
    let error = |body: &str| {
        let text = format!("func.func @f(%a: f32) {{\n{body}\nyoung.new !young.type\nreturn\n}}");
        parse_in(&context(), &text).unwrap_err().to_string()
    };
    assert!(error("young.twice %a : f32").contains("needs an `i32`"));
    assert!(error("young.twice %a with : f32").contains("expected"));
}

#[test]
fn json_from_before_it_was_known_opens() {
    let text = "module {\n  %0 = young.make\n  %1 = young.twice %0 : i32\n  \"young.scope\"() ({\n    young.end\n  }) : () -> ()\n}\n";
    let ir = through_json(&parse_in(&lenient(), text).unwrap());
    assert_eq!(unregistered(&ir).len(), 3);
    assert_eq!(unregistered(&parse_in(&context(), &ir_opt::print(&ir)).unwrap()), ["young.make"]);
}
