//! Compiled arithmetic gives what the folder gives, which is a second implementation.

use std::fmt::Write;

use ir_opt::Ir;
use ir_run::{Options, compare};

const INTEGER_OPS: [&str; 20] = [
    "addi",
    "subi",
    "muli",
    "divui",
    "divsi",
    "ceildivui",
    "ceildivsi",
    "floordivsi",
    "remui",
    "remsi",
    "andi",
    "ori",
    "xori",
    "shli",
    "shrui",
    "shrsi",
    "maxsi",
    "maxui",
    "minsi",
    "minui",
];
const FLOAT_OPS: [&str; 9] = ["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf"];

/// Each `(op, result)` is one function, which applies it to `%a` and `%b` for all pairs of `values`.
fn assert_same_as_folded(ty: &str, values: &[String], ops: &[(String, &str)]) {
    let mut text = String::new();
    for (number, (op, result)) in ops.iter().enumerate() {
        writeln!(
            text,
            "func.func private @op{number}(%a: {ty}, %b: {ty}) -> {result} {{\n%r = {op}\nreturn %r : {result}\n}}"
        )
        .unwrap();
        for (pair, (lhs, rhs)) in values.iter().flat_map(|lhs| values.iter().map(move |rhs| (lhs, rhs))).enumerate() {
            // A fifth of the pairs, and other ones for each op.
            if (pair + number) % 5 == 0 {
                writeln!(
                    text,
                    "func.func @f{number}_{pair}() -> {result} {{\n%a = arith.constant {lhs} : {ty}\n%b = arith.constant {rhs} : {ty}\n\
                     %r = call @op{number}(%a, %b) : ({ty}, {ty}) -> {result}\nreturn %r : {result}\n}}"
                )
                .unwrap();
            }
        }
    }
    let original: Ir = ir_opt::parse(&text).unwrap();
    let mut folded = original.clone();
    ir_opt::run_passes(&mut folded, "inline,canonicalize,symbol-dce").unwrap();
    let found = compare(&original, &folded, None, 0., &Options::default().with_optimization(false));
    let differences: Vec<String> = found.differences.iter().map(ToString::to_string).collect();
    assert!(differences.is_empty(), "{ty}: {differences:#?}\n{ops:#?}");
    assert!(found.functions > 3 * ops.len(), "{ty}: {:?}", found.skipped);
}

#[test]
fn integers_of_any_width() {
    for width in [7, 32, 100] {
        let ty = format!("i{width}");
        let least = -(1i128 << (width - 1));
        let values = [0, 3, -1, -6, least, -least - 1].map(|value| value.to_string());
        let mut ops: Vec<(String, &str)> =
            INTEGER_OPS.iter().map(|op| (format!("arith.{op} %a, %b : {ty}"), &ty[..])).collect();
        ops.extend(["slt", "uge", "ne"].map(|test| (format!("arith.cmpi {test}, %a, %b : {ty}"), "i1")));
        ops.extend(["ctlz", "cttz", "ctpop", "absi"].map(|op| (format!("math.{op} %a : {ty}"), &ty[..])));
        for (op, to) in [
            ("extsi", "i130"),
            ("extui", "i128"),
            ("trunci", "i3"),
            ("sitofp", "f32"),
            ("uitofp", "f64"),
            ("sitofp", "bf16"),
        ] {
            ops.push((format!("arith.{op} %a : {ty} to {to}"), to));
        }
        assert_same_as_folded(&ty, &values, &ops);
    }
}

#[test]
fn floats_of_any_format() {
    for (ty, nan, infinity) in
        [("f16", "0x7E00", "0xFC00"), ("bf16", "0x7FC0", "0xFF80"), ("f64", "0x7FF8000000000000", "0xFFF0000000000000")]
    {
        let values = ["0.1", "-2.5", "300.0", "0.0", nan, infinity].map(String::from);
        let mut ops: Vec<(String, &str)> =
            FLOAT_OPS.iter().map(|op| (format!("arith.{op} %a, %b : {ty}"), ty)).collect();
        let tests = ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno"];
        ops.extend(tests.map(|test| (format!("arith.cmpf {test}, %a, %b : {ty}"), "i1")));
        ops.extend(
            ["absf", "ceil", "floor", "round", "roundeven", "trunc"].map(|op| (format!("math.{op} %a : {ty}"), ty)),
        );
        ops.push((format!("arith.extf %a : {ty} to f128"), "f128"));
        assert_same_as_folded(ty, &values, &ops);
    }
}
