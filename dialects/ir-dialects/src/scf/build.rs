//! Builders for `scf` ops.
//!
//! Each closure fills one region, with the insertion point at its end, and returns what it yields.
//!
//! ```
//! use ir_core::{Ir, Location, Rewriter, Type, Values};
//! use ir_dialects::arith::build::{BinaryOp, binary, index};
//! use ir_dialects::scf::build;
//!
//! let mut ir = Ir::new(&ir_dialects::context());
//! let mut rw = Rewriter::at_end(&mut ir);
//! let location = Location::UNKNOWN;
//!
//! let [zero, one, ten] = [0, 1, 10].map(|number| rw.value(index(number, location)));
//! let sum = build::for_loop(&mut rw, zero..ten, one, &[zero], location, |rw, counter, carried| {
//!     Values::from_slice(&[rw.value(binary(BinaryOp::AddI, carried[0], counter, location))])
//! });
//! ir.verify()?;
//! assert_eq!(sum.result_type(&ir, 0), Type::INDEX);
//! # Ok::<(), ir_core::Error>(())
//! ```

use std::ops::Range;

use ir_core::{InsertPoint, Location, Op, OpState, Rewriter, Type, Types, Value, Values};

use super::ops::{Condition, For, If, While, Yield};

/// Gives region number `region` of `op` its block. `build` gets the arguments, and describes the terminator.
fn fill(
    rw: &mut Rewriter<'_>,
    op: Op,
    region: usize,
    types: &[Type],
    build: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> OpState,
) -> Op {
    let block = rw.create_block(op.region(rw, region), None, types, op.location(rw));
    let arguments: Values = block.arguments(rw).into();
    let terminator = rw.at(InsertPoint::End(block), |rw| build(rw, &arguments));
    rw.at(InsertPoint::End(block), |rw| rw.insert(terminator))
}

/// Inserts an `scf.for` over `bounds`. `body` gets the induction variable and the carried values, which start
/// as `initial`.
pub fn for_loop(
    rw: &mut Rewriter<'_>,
    bounds: Range<Value>,
    step: Value,
    initial: &[Value],
    location: Location,
    body: impl FnOnce(&mut Rewriter<'_>, Value, &[Value]) -> Values,
) -> Op {
    let results = rw.types_of(initial);
    let op = rw.insert(For::build(bounds.start, bounds.end, step, initial).outputs(&results).at(location));
    let types: Types = [step.ty(rw)].into_iter().chain(results).collect();
    fill(rw, op, 0, &types, |rw, arguments| Yield::build(&body(rw, arguments[0], &arguments[1..])).at(location));
    op
}

/// Inserts an `scf.if` with no results and no `else`.
pub fn if_then(
    rw: &mut Rewriter<'_>,
    condition: Value,
    location: Location,
    then: impl FnOnce(&mut Rewriter<'_>),
) -> Op {
    let op = rw.insert(If::build(condition).at(location));
    fill(rw, op, 0, &[], |rw, _| {
        then(rw);
        Yield::at(location)
    });
    op
}

/// Inserts an `scf.if` with both regions, and results of these types.
pub fn if_else(
    rw: &mut Rewriter<'_>,
    condition: Value,
    results: &[Type],
    location: Location,
    then: impl FnOnce(&mut Rewriter<'_>) -> Values,
    otherwise: impl FnOnce(&mut Rewriter<'_>) -> Values,
) -> Op {
    let op = rw.insert(If::build(condition).outputs(results).at(location));
    fill(rw, op, 0, &[], |rw, _| Yield::build(&then(rw)).at(location));
    fill(rw, op, 1, &[], |rw, _| Yield::build(&otherwise(rw)).at(location));
    op
}

/// Inserts an `scf.while` that carries values which start as `initial`, and are its results in the end.
/// `condition` and `body` both get them.
pub fn while_loop(
    rw: &mut Rewriter<'_>,
    initial: &[Value],
    location: Location,
    condition: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> Value,
    body: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> Values,
) -> Op {
    let types = rw.types_of(initial);
    let op = rw.insert(While::build(initial).outputs(&types).at(location));
    fill(rw, op, 0, &types, |rw, carried| Condition::build(condition(rw, carried), carried).at(location));
    fill(rw, op, 1, &types, |rw, carried| Yield::build(&body(rw, carried)).at(location));
    op
}
