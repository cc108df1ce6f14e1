//! What a dialect can say about the ops of others.

use ir_opt::Ir;
use ir_opt::ir::constraints::ANY;
use ir_opt::ir::interfaces::Loop;
use ir_opt::ir::{Dialect, OpName, Traits, ensure, ops};

use crate::assert_panics;
use crate::support::{lenient, parse_in};

ops! {
    const OPS;

    Note = "tune.note" operands(values[*]: ANY) => |op| op;
    Repeat = "tune.repeat" regions(body) => |op| op.traits(Traits::NO_TERMINATOR | Traits::RECURSIVE_EFFECTS);
}

static TUNE: Dialect = Dialect::new("tune", &[OPS]).with_attribute_check(|_, _, _, value| {
    ensure!(value.as_i64().is_some(), "must be an integer");
    Ok(())
});

#[test]
fn a_dialect_checks_its_attributes_on_any_op() {
    let context = lenient().with_dialect(&TUNE);
    let ops = [
        ("arith.constant", "%0 = arith.constant ATTRS 1 : i32"),
        ("builtin.module", "module attributes ATTRS {}"),
        ("tune.note", "\"tune.note\"() ATTRS : () -> ()"),
        ("unknown.op", "\"unknown.op\"() ATTRS : () -> ()"),
    ];
    for (name, text) in ops {
        parse_in(&context, &text.replace("ATTRS", "{tune.unroll = 4, tuner.unroll, other.tune}")).unwrap();
        let error = parse_in(&context, &text.replace("ATTRS", "{tune.unroll}")).unwrap_err().to_string();
        assert!(error.starts_with("test.mlir:1:"), "{error}");
        assert!(
            error.ends_with(&format!("`{name}` has the attribute `tune.unroll`, which must be an integer")),
            "{error}"
        );
    }
}

struct Repeats;

impl Loop for Repeats {}

#[test]
fn passes_see_an_attached_interface_only_in_its_context() {
    let text = "func.func @f(%x: i32) { \"tune.repeat\"() ({ %0 = arith.muli %x, %x : i32 }) : () -> ()\n return }";
    let is_hoisted = |mut ir: Ir| {
        ir_opt::run_passes(&mut ir, "loop-invariant-code-motion").unwrap();
        !crate::find(&ir, "arith.muli").parent(&ir).unwrap().is::<Repeat>(&ir)
    };
    let plain = lenient().with_dialect(&TUNE);
    let attached = plain.clone().with_interface::<dyn Loop>(Repeat::NAME, &Repeats);
    assert!(is_hoisted(parse_in(&attached, text).unwrap()));
    assert!(!is_hoisted(parse_in(&plain, text).unwrap()));
    assert_panics("`no.op` is not registered", || {
        plain.with_interface::<dyn Loop>(OpName::unregistered("no.op"), &Repeats)
    });
}
