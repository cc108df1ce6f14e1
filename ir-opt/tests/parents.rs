//! No pass moves an op away from the parent that it needs.

use ir_opt::ir::constraints::I1;
use ir_opt::ir::{Dialect, Ir, OpName, Traits, ops};
use ir_opt::parser::{ParseOptions, Source, parse};

fn builtin_op(name: &str) -> OpName {
    ir_opt::context().registered_op(name).unwrap()
}

ops! {
    const OPS;

    /// Must stand directly in a function.
    InFunction = "demo.in_function" results(result: I1)
        => |op| op.traits(Traits::PURE).parent(&[builtin_op("func.func")]);

    /// Must stand directly in a conditional.
    InConditional = "demo.in_conditional" results(result: I1)
        => |op| op.traits(Traits::PURE).parent(&[builtin_op("scf.if")]);
}

static DEMO: Dialect = Dialect::new("demo", &[OPS]);

/// The parent of the op called `name` after `passes`, which verify what they leave.
fn parent_after(passes: &str, name: &str, text: &str) -> &'static str {
    let context = ir_opt::context().with_dialect(&DEMO);
    let mut ir: Ir = parse(&context, &Source::new("test.mlir", text), &ParseOptions::default()).unwrap();
    ir_opt::run_passes(&mut ir, passes).unwrap();
    let op = ir.root().descendants(&ir).into_iter().find(|op| op.name(&ir).as_str() == name).unwrap();
    op.parent(&ir).unwrap().name(&ir).as_str()
}

#[test]
fn a_call_stays_if_an_op_needs_the_function() {
    let text = r#"
        func.func private @g() -> i1 {
          %r = "demo.in_function"() : () -> i1
          return %r : i1
        }
        func.func @f(%c: i1) {
          scf.if %c {
            %r = func.call @g() : () -> i1
            cf.assert %r, ""
          }
          return
        }"#;
    assert_eq!(parent_after("inline", "demo.in_function", text), "func.func");
}

#[test]
fn a_known_conditional_stays_if_an_op_needs_it() {
    let text = r#"
        func.func @f() {
          %true = arith.constant true
          scf.if %true {
            %r = "demo.in_conditional"() : () -> i1
            cf.assert %r, ""
          }
          return
        }"#;
    assert_eq!(parent_after("canonicalize", "demo.in_conditional", text), "scf.if");
}
