//! Converting a type to none or several.

use ir_opt::ir::{Op, OpState, TypeKind};
use ir_opt::pass::{Conversion, ConversionTarget, TypeConverter};

use crate::support::{lenient, parse_in};

fn flattening() -> TypeConverter {
    TypeConverter::default().rule_to_many(|converter, ty| match ty.kind() {
        TypeKind::Tuple(members) => Some(converter.convert_all(members)),
        _ => None,
    })
}

/// Takes tuples apart. `toy.pack` makes one, and `toy.last` gives its last part.
fn convert(types: TypeConverter, text: &str) -> Result<String, String> {
    let context = lenient();
    let conversion = Conversion::new(ConversionTarget::default().illegal_dialects(&["toy"]))
        .with_types(types)
        .retyping_dialects(&["func", "cf", "scf", "arith"])
        .pattern(context.op_name("toy.pack"), "pack", |rw, op: Op, operands| {
            let parts: Vec<_> = operands.iter().flat_map(|&operand| rw.parts(operand)).collect();
            rw.replace_with_parts(op, &[&parts]);
            Some(())
        })
        .pattern(context.op_name("toy.last"), "last", |rw, op: Op, operands| {
            let last = *rw.parts(operands[0]).last()?;
            rw.replace(op, &[last]);
            Some(())
        });
    let mut ir = parse_in(&context, &format!("!p = tuple<i32, tuple<f32>>\n!e = tuple<>\n{text}")).unwrap();
    let root = ir.root();
    conversion.apply_partial(&mut ir, root).map_err(|error| error.to_string())?;
    ir.verify().unwrap();
    Ok(ir_opt::print(&ir))
}

#[track_caller]
fn assert_becomes(text: &str, wanted: &str) {
    assert_eq!(convert(flattening(), text).unwrap(), ir_opt::print(&parse_in(&lenient(), wanted).unwrap()));
}

#[test]
fn signatures_and_calls_follow() {
    assert_becomes(
        r#"func.func private @g(!e {demo.gone}, !p {demo.both}, i1 {demo.flag}) -> (!p, !e, i8 {demo.last})
        func.func @f(%p: !p, %c: i1) -> (f32, i8) {
          %e = "toy.pack"() : () -> !e
          %r:3 = call @g(%e, %p, %c) : (!e, !p, i1) -> (!p, !e, i8)
          %x = "toy.last"(%r#0) : (!p) -> f32
          return %x, %r#2 : f32, i8
        }"#,
        "func.func private @g(i32 {demo.both}, f32 {demo.both}, i1 {demo.flag}) -> (i32, f32, i8 {demo.last})
        func.func @f(%i: i32, %f: f32, %c: i1) -> (f32, i8) {
          %r:3 = call @g(%i, %f, %c) : (i32, f32, i1) -> (i32, f32, i8)
          return %r#1, %r#2 : f32, i8
        }",
    );
}

#[test]
fn branches_follow() {
    assert_becomes(
        "func.func @f(%p: !p, %e: !e, %c: i1, %n: i32) -> !p {
          cf.cond_br %c, ^a(%e, %p : !e, !p), ^b(%p : !p)
        ^a(%none: !e, %q: !p):
          cf.switch %n : i32, [default: ^b(%q : !p), 1: ^a(%none, %p : !e, !p), 2: ^b(%p : !p)]
        ^b(%r: !p):
          return %r : !p
        }",
        "func.func @f(%i: i32, %f: f32, %c: i1, %n: i32) -> (i32, f32) {
          cf.cond_br %c, ^a(%i, %f : i32, f32), ^b(%i, %f : i32, f32)
        ^a(%qi: i32, %qf: f32):
          cf.switch %n : i32, [default: ^b(%qi, %qf : i32, f32), 1: ^a(%i, %f : i32, f32), 2: ^b(%i, %f : i32, f32)]
        ^b(%ri: i32, %rf: f32):
          return %ri, %rf : i32, f32
        }",
    );
}

#[test]
fn loops_follow() {
    assert_becomes(
        r#"func.func @f(%p: !p, %n: index, %k: i32) -> !p {
          %r = scf.for %i = %n to %n step %n iter_args(%a = %p) -> !p {
            %x = "toy.last"(%a) : (!p) -> f32
            %b = "toy.pack"(%k, %x) : (i32, f32) -> !p
            scf.yield %b : !p
          }
          return %r : !p
        }"#,
        "func.func @f(%pi: i32, %pf: f32, %n: index, %k: i32) -> (i32, f32) {
          %r:2 = scf.for %i = %n to %n step %n iter_args(%ai = %pi, %af = %pf) -> (i32, f32) {
            scf.yield %k, %af : i32, f32
          }
          return %r#0, %r#1 : i32, f32
        }",
    );
}

#[test]
fn what_stays_is_bridged_both_ways() {
    let text = "func.func @f(%p: !p) -> !p { %q = \"other.op\"(%p) : (!p) -> !p\n return %q : !p }";
    assert_eq!(convert(flattening(), text).unwrap().matches("unrealized_conversion_cast").count(), 2);
    let materializing = flattening().materialization_of_many(|rw, inputs, wanted, location| {
        let bridge = OpState::new(rw.context().op_name("other.bridge"), location).operands(inputs).results(wanted);
        Some(rw.insert(bridge).results(rw).into())
    });
    let output = convert(materializing, text).unwrap();
    assert!(
        output.contains("%0 = \"other.bridge\"(%arg0, %arg1)") && output.contains("%2:2 = \"other.bridge\"(%1)"),
        "{output}"
    );
}

#[test]
fn an_op_without_room_for_the_parts_is_an_error() {
    let text = "func.func @f(%c: i1, %p: !p, %q: !p) -> !p { %r = arith.select %c, %p, %q : !p\n return %r : !p }";
    let error = convert(flattening(), text).unwrap_err();
    assert!(error.contains("`arith.select` stays illegal"), "{error}");
}
