//! Seeded changes: none is missed, and a small one stays small.

use std::fmt::Write;

use ir_diff::DiffOptions;
use ir_opt::Ir;
use ir_opt::ir::{Attr, InsertPoint, Op, Type};
use ir_opt::printer::PrintOptions;

use crate::support::{self, Random};
use crate::{changed_lines, changes, read};

/// An independent judge, for programs without carried ops, resources and `distinct` attributes.
fn generic(ir: &Ir) -> String {
    ir_opt::printer::print(ir, &PrintOptions::default().with_generic_form(true))
}

/// The result need not verify, or even differ.
fn mutate(ir: &mut Ir, random: &mut Random) {
    let ops = ir.root().descendants(ir);
    let op: Op = *random.pick(&ops);
    let block = op.block(ir).unwrap();
    let siblings = Vec::from_iter(block.ops(ir));
    let blocks = Vec::from_iter(block.region(ir).unwrap().blocks(ir));
    let operands = op.operands(ir).to_vec();
    match random.below(8) {
        0 | 1 if !operands.is_empty() => {
            let index = random.below(operands.len());
            let results = siblings.iter().flat_map(|sibling| sibling.results(ir));
            let all = results.chain(block.arguments(ir)).chain(&operands).copied();
            let alike = Vec::from_iter(all.filter(|value| value.ty(ir) == operands[index].ty(ir)));
            ir.set_operand(op, index, *random.pick(&alike));
        }
        2 if op.is_unused(ir) => ir.erase_op(op),
        3 => ir.set_attribute(op, "value", Attr::int(Type::I32, random.below(4) as i64)),
        4 if let Some(previous) = op.previous(ir) => ir.move_op(op, InsertPoint::Before(previous)),
        5 => _ = ir.clone_op(op, InsertPoint::Before(op), &mut Default::default()),
        6 if !op.successors(ir).is_empty() => ir.set_successor(op, 0, *random.pick(&blocks[1..])),
        7 if !block.is_entry(ir) => ir.move_block(block, block.region(ir).unwrap(), None),
        _ => {}
    }
}

#[test]
fn the_verdict_is_that_of_the_generic_form() {
    let structured = read(&support::program(3, 12));
    let mut branching = read(&support::program(2, 12));
    ir_opt::run_passes(&mut branching, "lower-affine,convert-scf-to-cf").unwrap();
    let mut random = Random(7);
    let mut verdicts = [0; 2];
    for round in 0..400 {
        let old = if round % 2 == 0 { &structured } else { &branching };
        let mut new = old.clone();
        for _ in 0..=round % 3 {
            mutate(&mut new, &mut random);
        }
        let differs = generic(old) != generic(&new);
        let lines = changed_lines(old.clone(), new, &DiffOptions::default());
        assert_eq!(lines.map(|lines| !lines.is_empty()), differs.then_some(true), "round {round}");
        verdicts[usize::from(differs)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 50), "{verdicts:?}");
}

/// One function in which all ops are alike, so that only their operands tell them apart.
fn sums(operands: &[[usize; 2]]) -> String {
    let mut text = "func.func @f(%0: i32) {\n".to_owned();
    for (number, [left, right]) in (1..).zip(operands) {
        writeln!(text, "%{number} = arith.addi %{left}, %{right} : i32").unwrap();
    }
    text + "return\n}"
}

#[test]
fn an_op_inserted_among_its_like_shows_with_its_user_alone() {
    let mut random = Random(3);
    for round in 0..120 {
        let reach = [4, 12, 200][round % 3];
        let mut operand = |number: usize| number - random.below(reach.min(number + 1));
        let old: Vec<[usize; 2]> = (0..150).map(|number| [number, operand(number)]).collect();
        let at = random.below(old.len());
        let mut new: Vec<_> = old.iter().map(|pair| pair.map(|value| value + usize::from(value > at))).collect();
        new.insert(at, [old[at][1], random.below(at + 1)]);
        new[at + 1][1] = at + 1;
        let lines = changes(&sums(&old), &sums(&new)).unwrap();
        assert_eq!(lines.len(), 3, "round {round}: {lines:#?}");
    }
}

#[test]
fn one_bit_of_a_large_constant_is_found() {
    const COLUMNS: usize = 64;
    let forms: [fn(&str) -> String; 4] = [
        |hex| format!("%c = arith.constant dense<\"0x{hex}\"> : tensor<32x{COLUMNS}xi8>"),
        |hex| format!("memref.global @g : memref<32x{COLUMNS}xi8> = dense<\"0x{hex}\">"),
        |hex| format!("\"demo.op\"() {{a = [{{b = dense<\"0x{hex}\"> : tensor<32x{COLUMNS}xi8>}}]}} : () -> ()"),
        |hex| {
            let op = format!("%c = arith.constant dense_resource<w> : tensor<32x{COLUMNS}xi8>");
            format!("{op}\n{{-# dialect_resources: {{builtin: {{w: \"0x01000000{hex}\"}}}} #-}}")
        },
    ];
    let hex = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("{byte:02X}")));
    let mut random = Random(5);
    for _ in 0..8 {
        let old = Vec::from_iter((0..32 * COLUMNS).map(|_| random.below(128) as u8));
        let at = random.below(old.len());
        let mut new = old.clone();
        new[at] ^= 1 << random.below(7);
        for form in forms {
            let lines = changes(&form(&hex(&old)), &form(&hex(&new))).unwrap();
            let element = |bytes: &[u8]| format!("[{}, {}] = {} : i8", at / COLUMNS, at % COLUMNS, bytes[at]);
            assert!(lines.len() == 2 && lines[0].ends_with(&element(&old)), "{lines:?}");
            assert!(lines[1].ends_with(&element(&new)), "{lines:?}");
        }
        let carried = |bytes: &[u8]| format!("%c = demo.literal dense<\"0x{}\">", hex(bytes));
        let lines = changes(&carried(&old), &carried(&new)).unwrap();
        let around = |bytes: &[u8]| hex(&bytes[at.saturating_sub(4)..bytes.len().min(at + 4)]);
        assert!(lines[0].contains(&around(&old)) && lines[1].contains(&around(&new)), "{lines:?}");
        assert!(lines.iter().all(|line| line.len() < 500), "{lines:?}");
    }
}
