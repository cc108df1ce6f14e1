//! Backward dataflow, with liveness as the analysis.

use ir_opt::Ir;
use ir_opt::ir::{Op, Value};
use ir_opt::pass::dataflow::{BackwardAnalysis, solve_backward};

use crate::support::{lenient, parse_in};

struct Liveness;

impl BackwardAnalysis for Liveness {
    type Fact = ();

    fn unknown(&self, _: &Ir, _: Value) {}

    fn join(&self, _: &(), _: &()) {}

    fn transfer(&self, ir: &Ir, op: Op, results: &[Option<()>]) -> Vec<Option<()>> {
        let is_needed = !op.has_no_effects(ir) || results.iter().any(Option::is_some);
        vec![is_needed.then_some(()); op.operands(ir).len()]
    }
}

/// Which of `%1` to `%4` the program needs, if `body` is the rest of their function.
fn live(body: &str, others: &str) -> Vec<i64> {
    let constants: String = (1..=4).map(|number| format!("%{number} = arith.constant {number} : index\n")).collect();
    let text = format!("func.func @main(%c: i1) -> index {{\n{constants}{body}\n}}\n{others}");
    let ir = parse_in(&lenient(), &text).unwrap();
    let solution = solve_backward(&ir, ir.root(), &Liveness);
    let values = ir.root().descendants(&ir).into_iter().flat_map(|op| op.results(&ir).first().copied());
    values.filter(|&value| solution.fact(value).is_some()).filter_map(|value| value.constant_int(&ir)).collect()
}

#[test]
fn facts_flow_against_branches_and_around_cycles() {
    let body = "cf.br ^loop(%1, %2, %3 : index, index, index)
        ^loop(%a: index, %b: index, %idle: index):
        %more = arith.addi %idle, %4 : index
        cf.cond_br %c, ^loop(%b, %a, %more : index, index, index), ^exit(%a : index)
        ^exit(%out: index):
        return %out : index";
    assert_eq!(live(body, ""), [1, 2]);
}

#[test]
fn facts_flow_through_regions_and_bounds_are_needed() {
    let body = "%r:2 = scf.for %i = %1 to %1 step %1 iter_args(%a = %2, %b = %3) -> (index, index) {
          %next = arith.addi %b, %4 : index
          scf.yield %a, %next : index, index
        }
        return %r#RESULT : index";
    assert_eq!(live(&body.replace("RESULT", "0"), ""), [1, 2]);
    assert_eq!(live(&body.replace("RESULT", "1"), ""), [1, 3, 4]);
}

#[test]
fn what_a_reduction_combines_is_needed() {
    let body = "%r = scf.parallel (%i) = (%1) to (%1) step (%1) init (%2) -> index {
          scf.reduce(%3 : index) { ^bb0(%a: index, %b: index):
            %sum = arith.addi %a, %b : index
            scf.reduce.return %sum : index
          }
        }
        return %r : index";
    assert_eq!(live(body, ""), [1, 2, 3]);
}

#[test]
fn facts_flow_through_calls_as_far_as_they_are_known() {
    let body = "%r:2 = call @pair(%1, %2) : (index, index) -> (index, index)\n return %r#1 : index";
    let swap = "@pair(%a: index, %b: index) -> (index, index) { return %b, %a : index, index }";
    assert_eq!(live(body, &format!("func.func private {swap}")), [1]);
    assert_eq!(live(body, &format!("func.func {swap}")), [1, 2]);
    assert_eq!(live(body, "func.func private @pair(index, index) -> (index, index)"), [1, 2]);
}

#[test]
fn an_unknown_op_needs_all_that_it_is_given() {
    let body = "\"demo.hold\"(%2) ({ \"demo.yield\"(%3) : (index) -> () }) : (index) -> ()\n return %1 : index";
    assert_eq!(live(body, ""), [1, 2, 3]);
}
