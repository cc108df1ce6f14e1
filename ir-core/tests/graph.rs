//! The graph's invariants: order, use lists, handles and dominance.

use ir_core::{Block, Context, DominatorTree, InsertPoint, Ir, Location, Mapping, Op, OpName, OpState, Type, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn empty() -> (Ir, Block) {
    let ir = Ir::new(&Context::new().with_unregistered_dialects(true));
    let body = ir.body();
    (ir, body)
}

fn op(operands: &[Value]) -> OpState {
    OpState::new(OpName::unregistered("demo.op"), Location::UNKNOWN).operands(operands).result(Type::I32)
}

#[test]
fn order_holds_when_one_gap_is_filled_again_and_again() {
    let (mut ir, body) = empty();
    let mut newest = [(); 2].map(|()| ir.insert(InsertPoint::End(body), op(&[])))[1];
    for round in 0..3000 {
        let point = if round % 3 == 0 { InsertPoint::after(&ir, newest) } else { InsertPoint::Before(newest) };
        newest = ir.insert(point, op(&[]));
    }
    let ops: Vec<Op> = body.ops(&ir).collect();
    assert!(
        ops.len() == 3002
            && ops.windows(2).all(|pair| pair[0].is_before(&ir, pair[1]) && !pair[1].is_before(&ir, pair[0]))
    );
}

#[test]
fn uses_come_newest_first_and_follow_edits() {
    let (mut ir, body) = empty();
    let end = InsertPoint::End(body);
    let [a, b] = [(); 2].map(|()| ir.insert(end, op(&[])).result(&ir, 0));
    let first = ir.insert(end, op(&[b, a]));
    let wide = ir.insert(end, op(&[a; 1000]));
    let uses =
        |ir: &Ir, value: Value| value.uses(ir).map(|operand| (operand.op(), operand.index())).collect::<Vec<_>>();
    assert_eq!(uses(&ir, a)[998..], [(wide, 1), (wide, 0), (first, 1)]);
    ir.set_operands(wide, &[b]);
    ir.replace_uses(a, b);
    assert_eq!((uses(&ir, a), uses(&ir, b)), (vec![], vec![(first, 1), (wide, 0), (first, 0)]));
}

#[test]
#[should_panic(expected = "an op was used that has been erased")]
fn an_erased_op_is_caught() {
    let (mut ir, body) = empty();
    let gone = ir.insert(InsertPoint::End(body), op(&[]));
    ir.erase_op(gone);
    gone.name(&ir);
}

#[test]
fn a_copy_uses_its_own_values_even_ahead_of_their_definition() {
    let (mut ir, body) = empty();
    let outer = ir.insert(InsertPoint::End(body), op(&[])).result(&ir, 0);
    let region = ir.create_region();
    let block = ir.append_block(region);
    let late = ir.insert(InsertPoint::End(block), op(&[]));
    ir.insert(InsertPoint::Before(late), op(&[late.result(&ir, 0), outer]));
    let holder = ir.insert(InsertPoint::End(body), op(&[]).region(region));
    let copies = ir.clone_op(holder, InsertPoint::End(body), &mut Mapping::default()).descendants(&ir);
    assert_eq!(copies[0].operands(&ir), [copies[1].result(&ir, 0), outer]);
    ir.verify().unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// A block dominates another if taking it away cuts that off from the entry.
    #[test]
    fn dominance_agrees_with_its_definition(edges in vec(vec(0..9usize, 0..3), 9)) {
        let (mut ir, _) = empty();
        let region = ir.create_region();
        let blocks: Vec<Block> = edges.iter().map(|_| ir.append_block(region)).collect();
        for (&block, targets) in blocks.iter().zip(&edges) {
            ir.insert(InsertPoint::End(block), targets.iter().fold(op(&[]), |branch, &target| branch.successor(blocks[target])));
        }
        let tree = DominatorTree::new(&ir, region);
        for removed in 0..blocks.len() {
            let mut is_reached = vec![false; blocks.len()];
let mut pending = vec![0];
            while let Some(next) = pending.pop() {
                if next != removed && !std::mem::replace(&mut is_reached[next], true) {
                    pending.extend(&edges[next]);
                }
            }
            for (other, is_reached) in is_reached.into_iter().enumerate() {
                prop_assert_eq!(tree.dominates(blocks[removed], blocks[other]), !is_reached);
            }
        }
    }
}
