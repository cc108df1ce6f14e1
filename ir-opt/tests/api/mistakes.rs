//! A caller's mistake is a panic that names the rule.

use ir_opt::ir::builtin::UnrealizedCast;
use ir_opt::ir::{Attr, Block, InsertPoint, Location, Mapping, Op, OpState, Rewriter, Type, Value};
use ir_opt::{Context, Ir};

use crate::{assert_panics, find, support};

const PROGRAM: &str = "
func.func @f(%x: i32, %c: i1) -> i32 {
  %sum = arith.addi %x, %x : i32
  scf.if %c { cf.assert %c, \"\" }
  cf.br ^next(%sum : i32)
^next(%y: i32):
  return %y : i32
}";

/// A new program, with handles into it.
struct Scene {
    ir: Ir,
    function: Op,
    add: Op,
    x: Value,
    entry: Block,
    inner: Block,
    next: Block,
}

fn scene() -> Scene {
    let ir = ir_opt::parse(PROGRAM).unwrap();
    let block_of = |name| find(&ir, name).block(&ir).unwrap();
    Scene {
        function: find(&ir, "func.func"),
        add: find(&ir, "arith.addi"),
        x: block_of("arith.addi").argument(&ir, 0),
        entry: block_of("arith.addi"),
        inner: block_of("cf.assert"),
        next: block_of("func.return"),
        ir,
    }
}

impl Scene {
    fn state(&self, name: &str) -> OpState {
        OpState::new(self.ir.context().op_name(name), Location::UNKNOWN)
    }

    fn rw(&mut self) -> Rewriter<'_> {
        Rewriter::new(&mut self.ir)
    }
}

type Mistake = (&'static str, fn(Scene));

#[test]
fn each_mistake_is_named() {
    let mistakes: [Mistake; _] = [
        ("result of a `arith.addi` was erased while a `cf.br` still uses it", |mut s| s.ir.erase_op(s.add)),
        ("argument of type `i32` was erased while a `func.return` still uses it", |mut s| {
            s.ir.erase_arguments(s.next, |_| true)
        }),
        ("a block was erased while a `cf.br` still uses it", |mut s| s.ir.erase_blocks(&[s.next])),
        ("the top-level op cannot be erased", |mut s| s.ir.erase_op(s.ir.root())),
        ("an op was used that has been erased", |mut s| {
            s.ir.erase_op(s.function);
            s.add.name(&s.ir);
        }),
        ("`func.func` cannot be moved into itself", |mut s| s.ir.move_op(s.function, InsertPoint::End(s.inner))),
        ("the top-level op cannot be moved", |mut s| s.ir.move_op(s.ir.root(), InsertPoint::End(s.inner))),
        ("a region that lies inside it", |mut s| s.ir.move_block(s.entry, s.inner.region(&s.ir).unwrap(), None)),
        ("only before a block of the region", |mut s| {
            _ = s.ir.insert_block(s.function.region(&s.ir, 0), Some(s.inner))
        }),
        ("cannot be inlined into itself", |mut s| {
            Rewriter::new(&mut s.ir).inline_block(s.inner, InsertPoint::End(s.inner), &[])
        }),
        ("it has 1 argument, but got 0 values", |mut s| {
            Rewriter::new(&mut s.ir).inline_block(s.next, InsertPoint::End(s.entry), &[])
        }),
        ("into that same region", |mut s| {
            let body = s.function.region(&s.ir, 0);
            s.rw().move_blocks(body, body, None);
        }),
        ("it has 1 result, but got 2 values", |mut s| Rewriter::new(&mut s.ir).replace(s.add, &[s.x, s.x])),
        ("0 values cannot stand for 1", |s| Mapping::default().insert_all(&[s.x], &[])),
        ("`arith.addi` has no operand #2: it has 2 operands", |s| _ = s.add.operand(&s.ir, 2)),
        ("`arith.addi` has no operand #2", |mut s| s.ir.set_operand(s.add, 2, s.x)),
        ("`arith.addi` has no operand group #2", |mut s| s.ir.set_operand_group(s.add, 2, &[s.x])),
        ("`arith.addi` has no region #0", |s| _ = s.add.region(&s.ir, 0)),
        ("`arith.addi` has no successor #0", |mut s| s.ir.set_successor(s.add, 0, s.next)),
        ("the block has no argument #1", |s| _ = s.next.argument(&s.ir, 1)),
        ("only ops of one block have an order", |s| _ = s.add.is_before(&s.ir, s.function)),
        ("no property #1: its definition has `overflowFlags`", |mut s| {
            s.ir.set_property_at(s.add, 1, Some(Attr::UNIT))
        }),
        ("`func.return` has no property #0", |mut s| {
            let mut state = s.state("func.return");
            state.set_property_at(0, Some(Attr::UNIT));
            s.ir.create_op(state);
        }),
        ("`func.return` has no result #0", |mut s| {
            let state = s.state("func.return");
            Rewriter::at_end(&mut s.ir).value(state);
        }),
        ("cannot infer the results of a new `arith.addi`", |mut s| _ = s.ir.create_op(s.state("arith.addi"))),
        ("a region that another op holds", |mut s| {
            _ = s.ir.create_op(s.state("scf.execute_region").region(s.function.region(&s.ir, 0)))
        }),
        ("one of its own regions", |mut s| {
            let region = s.ir.create_region();
            let block = s.ir.append_block(region);
            s.ir.insert(InsertPoint::End(block), s.state("scf.execute_region").region(region));
        }),
    ];
    for (message, mistake) in mistakes {
        assert_panics(message, || mistake(scene()));
    }
}

#[test]
fn the_verifier_names_a_part_that_an_op_should_not_have() {
    let mut s = scene();
    s.ir.insert(InsertPoint::Before(s.add), s.state("arith.addi").operands(&[s.x; 3]));
    assert!(s.ir.verify().unwrap_err().to_string().contains("`arith.addi` takes 2 operands, but has 3"));
}

#[test]
fn the_copy_of_an_op_may_get_a_name_with_fewer_properties() {
    let mut s = scene();
    let mut state = OpState::like(&s.ir, s.add);
    state.name = s.ir.context().op_name("arith.xori");
    s.ir.insert(InsertPoint::Before(s.add), state);
    assert!(ir_opt::print(&s.ir).contains("%0 = arith.xori %arg0, %arg0 : i32"));
}

#[test]
fn a_handle_of_another_program_is_caught() {
    let other = scene();
    assert!(!other.add.is_live(&scene().ir));
    assert_panics("an op was used that belongs to another `Ir`", || scene().ir.erase_op(other.add));
    assert_panics("a value was used that belongs to another `Ir`", || other.x.ty(&scene().ir));
    assert_panics("a block was used that belongs to another `Ir`", || other.entry.first_op(&scene().ir));
    assert_panics("a region was used that belongs to another `Ir`", || {
        other.function.region(&other.ir, 0).entry(&scene().ir)
    });
    assert_panics("another `Ir`", || other.add.name(&other.ir.clone()));
    let mut s = scene();
    assert_panics("a value was used that belongs to another `Ir`", || s.ir.set_operand(s.add, 0, other.x));
}

#[test]
fn programs_work_among_very_many_others() {
    let text = support::program(12, 200);
    let optimized = || {
        let mut ir = support::parse_in(&ir_opt::context().with_threads(2), &text).unwrap();
        ir_opt::run_passes(&mut ir, "cse").unwrap();
        ir_opt::print(&ir.clone())
    };
    let alone = optimized();
    let context = Context::new();
    let with_value = |_| {
        let mut ir = Ir::new(&context);
        let value = Rewriter::at_end(&mut ir).value(UnrealizedCast::at(Location::UNKNOWN).result(Type::I32));
        (ir, value)
    };
    let crowd: Vec<(Ir, Value)> = (0..1500).map(with_value).collect();
    for pair in crowd.windows(2) {
        assert_eq!(pair[1].1.ty(&pair[1].0), Type::I32);
        assert!(!pair[0].1.is_live(&pair[1].0) && !crowd[0].1.is_live(&pair[1].0));
    }
    assert!(optimized() == alone);
}
