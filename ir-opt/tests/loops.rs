//! Canonicalizing loops and their indices keeps what a program computes.

use ir_opt::ir::{Ir, Op, Value};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn canonical(text: &str) -> Ir {
    let mut ir = ir_opt::parse(text).unwrap();
    ir_opt::run_passes(&mut ir, "canonicalize").unwrap();
    ir
}

fn find(ir: &Ir, root: Op, name: &str) -> Option<Op> {
    root.descendants(ir).into_iter().find(|op| op.name(ir).as_str() == name)
}

#[test]
fn every_three_bit_loop_keeps_its_trips() {
    for (keyword, values) in [("", -4..4), ("unsigned", 0..8)] {
        let mut text = String::new();
        let mut trips = Vec::new();
        for (lower, upper) in values.clone().flat_map(|lower| values.clone().map(move |upper| (lower, upper))) {
            for step in 1..values.end {
                text += &format!(
                    "func.func @f{}(%p: i1) {{
                       %l = arith.constant {lower} : i3 %u = arith.constant {upper} : i3 %s = arith.constant {step} : i3
                       scf.for {keyword} %i = %l to %u step %s : i3 {{ cf.assert %p, \"\" }}
                       return }}\n",
                    trips.len()
                );
                trips.push((lower..upper).step_by(step as usize).count());
            }
        }
        let ir = canonical(&text);
        for (function, trips) in ir.root().functions(&ir).into_iter().zip(trips) {
            let left = ["cf.assert", "scf.for"].map(|name| find(&ir, function, name).is_some());
            assert_eq!(left, [trips > 0, trips > 1], "{keyword} {:?}", function.symbol_name(&ir));
        }
    }
}

/// The text of an affine expression over `a` and `b`.
fn expression() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![Just("a".to_string()), Just("b".to_string()), (-9..9i64).prop_map(|n| n.to_string())];
    leaf.prop_recursive(3, 12, 2, |inner| {
        let op = prop::sample::select(&["*", "mod", "floordiv", "ceildiv"][..]);
        prop_oneof![
            (inner.clone(), prop::sample::select(&["+", "-"][..]), inner.clone())
                .prop_map(|(a, op, b)| format!("({a} {op} {b})")),
            (inner, op, 1..9i64).prop_map(|(a, op, n)| format!("({a} {op} {n})")),
        ]
    })
}

/// The value of an index in the body of two loops, when they count `outer` and `inner`.
fn evaluate(ir: &Ir, value: Value, [outer, inner]: [i64; 2]) -> i64 {
    let Some(op) = value.op(ir) else {
        let depth = value.block(ir).unwrap().parent(ir).unwrap().ancestors(ir).count();
        return if depth == 2 { outer } else { inner };
    };
    value.constant_int(ir).unwrap_or_else(|| {
        let map = op.property(ir, "map").unwrap().as_affine_map().unwrap();
        let inputs: Vec<i64> = op.operands(ir).iter().map(|&input| evaluate(ir, input, [outer, inner])).collect();
        let (dims, symbols) = inputs.split_at(map.num_dims() as usize);
        map.evaluate(dims, symbols).unwrap().into_iter().min().unwrap()
    })
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn indices_keep_their_values(
        [first, second, third] in [expression(), expression(), expression()],
        start in -4..5i64, step in 1..9usize, count in 1..9i64,
    ) {
        let text = format!(
            "func.func private @sink(index)
             func.func @f() {{
               affine.for %i = {start} to 17 step {step} {{
                 affine.for %j = 0 to {count} {{
                   %x = affine.apply affine_map<(a, b) -> ({first})>(%i, %j)
                   %y = affine.min affine_map<(a, b) -> ({second}, {third})>(%x, %j)
                   func.call @sink(%y) : (index) -> ()
                 }}
               }}
               return
             }}"
        );
        let before = ir_opt::parse(&text).unwrap();
let after = canonical(&text);
        let sunk = |ir: &Ir, point| evaluate(ir, find(ir, ir.root(), "func.call").unwrap().operand(ir, 0), point);
        for point in (start..17).step_by(step).flat_map(|i| (0..count).map(move |j| [i, j])) {
            prop_assert_eq!(sunk(&before, point), sunk(&after, point), "at {:?}", point);
        }
    }
}
