//! Passes that rearrange blocks keep what a function returns, on random control flow.

use std::collections::HashMap;

use ir_opt::ir::interfaces::Branch;
use ir_opt::ir::{Attr, FoldResult, Folded, Ir, Type, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const BLOCKS: usize = 7;

/// Few ways to compute `%r` and to leave, so that blocks are often alike. `#` stands for the block's number.
fn block() -> impl Strategy<Value = String> {
    let operand = || prop::sample::select(&["%a#", "%x", "%one", "%three"][..]);
    let slot = || prop::sample::select(&["%s", "%t"][..]);
    let target = || prop_oneof![3 => BLOCKS - 2..BLOCKS, 2 => 0..BLOCKS];
    let body = prop_oneof![
        3 => operand().prop_map(|v| format!("%r# = arith.addi %a#, {v} : i8")),
        1 => slot().prop_map(|s| format!("%r# = memref.load {s}[] : memref<i8>")),
        1 => (slot(), slot()).prop_map(|(from, to)| format!(
            "%l# = memref.load {from}[] : memref<i8>
             %r# = arith.addi %l#, %a# : i8
             memref.store %r#, {to}[] : memref<i8>"
        )),
    ];
    let exit = prop_oneof![
        Just("return %r# : i8".to_string()),
        (target(), operand()).prop_map(|(to, v)| format!("cf.br ^b{to}({v} : i8)")),
        (target(), 0..BLOCKS).prop_map(|(yes, no)| format!(
            "%c# = arith.cmpi slt, %r#, %three : i8
             cf.cond_br %c#, ^b{yes}(%r# : i8), ^b{no}(%r# : i8)"
        )),
    ];
    (body, exit).prop_map(|(body, exit)| format!("^b#(%a#: i8):\n{body}\n{exit}\n"))
}

fn function(blocks: &[String]) -> String {
    let cases: String = (1..BLOCKS).map(|case| format!(", {case}: ^b{case}(%x : i8)")).collect();
    let blocks: String =
        blocks.iter().enumerate().map(|(number, text)| text.replace('#', &number.to_string())).collect();
    format!(
        "func.func @f(%x: i8) -> i8 {{
           %one = arith.constant 1 : i8
           %three = arith.constant 3 : i8
           %s = memref.alloca() : memref<i8>
           %t = memref.alloca() : memref<i8>
           memref.store %one, %s[] : memref<i8>
           memref.store %x, %t[] : memref<i8>
           cf.switch %x : i8, [default: ^b0(%one : i8){cases}]
           {blocks}
         }}"
    )
}

/// What the only function returns for `input`, unless it runs for long. The folds do the arithmetic.
fn run(ir: &mut Ir, input: i64) -> Option<Attr> {
    let entry = ir.root().functions(ir)[0].region(ir, 0).entry(ir).unwrap();
    // A slot stands for its content.
    let mut values: HashMap<Value, Attr> = [(entry.argument(ir, 0), Attr::int(Type::integer(8), input))].into();
    let mut op = entry.first_op(ir).unwrap();
    for _ in 0..200 {
        let operands: Vec<Option<Attr>> = op.operands(ir).iter().map(|operand| values.get(operand).copied()).collect();
        if let Some(branch) = op.interface::<dyn Branch>(ir) {
            let edge = match op.name(ir).as_str() {
                "cf.br" => 0,
                "cf.cond_br" => usize::from(!operands[0].unwrap().as_bool().unwrap()),
                _ => {
                    let cases = op.property(ir, "case_values").unwrap().as_dense().unwrap();
                    (1..op.successors(ir).len()).find(|&edge| Some(cases.element(edge - 1)) == operands[0]).unwrap_or(0)
                }
            };
            let target = op.successors(ir)[edge];
            let passed = operands[branch.successor_operands(ir, op, edge)].iter().map(|value| value.unwrap());
            values.extend(target.arguments(ir).iter().copied().zip(passed));
            op = target.first_op(ir).unwrap();
            continue;
        }
        let result = match op.name(ir).as_str() {
            "func.return" => return operands[0],
            "memref.alloca" => None,
            "memref.load" => operands[0],
            "memref.store" => values.insert(op.operand(ir, 1), operands[0].unwrap()).and(None),
            name => match ir.fold_with(op, &operands) {
                Some(Folded::Results(found)) => match found[0] {
                    FoldResult::Attr(attr) => Some(attr),
                    FoldResult::Value(value) => Some(values[&value]),
                },
                _ => panic!("`{name}` does not fold"),
            },
        };
        values.extend(result.map(|result| (op.result(ir, 0), result)));
        op = op.next(ir).unwrap();
    }
    None
}

proptest! {
    #![proptest_config(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn passes_keep_the_result(blocks in prop::collection::vec(block(), BLOCKS)) {
        let text = function(&blocks);
        let mut original = ir_opt::parse(&text).unwrap();
        let results: Vec<Option<Attr>> = (0..BLOCKS as i64).map(|input| run(&mut original, input)).collect();
        let aggressive = "canonicalize{region-simplify=aggressive}";
        for passes in ["mem2reg".into(), aggressive.into(), format!("mem2reg,sccp,{aggressive}")] {
            let mut ir = ir_opt::parse(&text).unwrap();
            ir_opt::run_passes(&mut ir, &passes).unwrap();
            for (input, &expected) in (0..).zip(&results).filter(|entry| entry.1.is_some()) {
                prop_assert_eq!(run(&mut ir, input), expected, "{} on {}:\n{}", passes, input, text);
            }
        }
    }
}
