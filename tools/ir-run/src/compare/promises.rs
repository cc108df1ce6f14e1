//! What the ops of `affine` and `linalg` take for granted, as assertions. Their lowering computes something whether it holds or not.

use ir_opt::Ir;
use ir_opt::dialects::affine::ops::{Apply, Delinearize, Linearize, Max, Min};
use ir_opt::dialects::arith::IntPredicate;
use ir_opt::dialects::arith::build::{BinaryOp, binary, cmpi, index};
use ir_opt::dialects::cf::build::assert;
use ir_opt::dialects::linalg::Structured;
use ir_opt::dialects::shapes::{StoredList, index_value};
use ir_opt::dialects::{memref, tensor};
use ir_opt::ir::{AffineKind, AffineMap, AffineOp, InsertPoint, Op, OpState, Rewriter, Type, Value, Values};
use rustc_hash::FxHashMap;

/// Affine arithmetic must not overflow. A product of three numbers below this does not.
const LARGEST_OPERAND: i64 = 1 << 20;

fn require(rw: &mut Rewriter<'_>, op: Op, lhs: Value, predicate: IntPredicate, rhs: Value) {
    let holds = rw.value(cmpi(predicate, lhs, rhs, op.location(rw)));
    rw.insert(assert(holds, "a promise of the op", op.location(rw)));
}

fn require_above(rw: &mut Rewriter<'_>, op: Op, value: Value, bound: i64) {
    let bound = rw.value(index(bound, op.location(rw)));
    require(rw, op, value, IntPredicate::Sgt, bound);
}

fn require_positive_divisors(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let map = op.property(rw, "map")?.as_affine_map()?;
    let mut divisors = Vec::new();
    for result in map.results() {
        result.walk(&mut |part| {
            if let AffineKind::Binary(AffineOp::Mod | AffineOp::FloorDiv | AffineOp::CeilDiv, _, divisor) = part.kind()
            {
                divisors.push(divisor);
            }
        });
    }
    for divisor in divisors {
        let alone = AffineMap::new(map.num_dims(), map.num_symbols(), &[divisor]);
        let divisor = rw.value(Apply::build(op.operands(rw)).map(alone).at(op.location(rw)));
        require_above(rw, op, divisor, 0);
    }
    Some(())
}

/// The bounds of the digits, which must be positive.
fn basis(rw: &mut Rewriter<'_>, op: Op) -> Values {
    let stored = StoredList { numbers: "static_basis", values: "dynamic_basis" }.of(rw, op);
    let bounds: Values = stored.into_iter().map(|bound| index_value(rw, bound, op.location(rw))).collect();
    for &bound in &bounds {
        require_above(rw, op, bound, 0);
    }
    bounds
}

/// The extents that one loop runs over must agree.
fn require_equal_extents(rw: &mut Rewriter<'_>, op: Structured) -> Option<()> {
    let location = op.location(rw);
    let mut trips = FxHashMap::default();
    for (operand, map) in op.operands(rw).to_vec().into_iter().zip(op.maps(rw)?) {
        for (dim, result) in map.results().iter().enumerate() {
            let Some(number) = result.as_dim() else { continue };
            let dim = rw.value(index(dim as i64, location));
            let query = if operand.ty(rw).is_tensor() { tensor::ops::Dim::NAME } else { memref::ops::Dim::NAME };
            let extent = rw.folded_value(OpState::new(query, location).operands(&[operand, dim]).result(Type::INDEX));
            if let Some(other) = trips.insert(number, extent) {
                require(rw, *op, extent, IntPredicate::Eq, other);
            }
        }
    }
    Some(())
}

pub(super) fn assert_all(ir: &mut Ir) {
    let rw = &mut Rewriter::new(ir);
    for op in rw.root().descendants(rw) {
        if let Some(structured) = op.cast::<Structured>(rw) {
            rw.set_insert_point(InsertPoint::Before(op));
            require_equal_extents(rw, structured);
        }
        if op.name(rw).dialect() != "affine"
            || op.has(rw, ir_opt::ir::Traits::TERMINATOR)
            || op.parent(rw) == Some(rw.root())
        {
            continue;
        }
        rw.set_insert_point(InsertPoint::Before(op));
        let location = op.location(rw);
        for operand in op.operands(rw).to_vec() {
            if operand.ty(rw).is_index() && operand.constant(rw).is_none() {
                let largest = rw.value(index(LARGEST_OPERAND, location));
                require(rw, op, operand, IntPredicate::Slt, largest);
                require_above(rw, op, operand, -LARGEST_OPERAND);
            }
        }
        if let Some(join) = op.cast::<Linearize>(rw) {
            let bounds = basis(rw, op);
            let is_disjoint = join.disjoint(rw).as_bool() != Some(false);
            for (digit, bound) in join.digits(rw).to_vec().into_iter().rev().zip(bounds.into_iter().rev()) {
                if is_disjoint {
                    require(rw, op, digit, IntPredicate::Ult, bound);
                }
            }
        } else if let Some(split) = op.cast::<Delinearize>(rw) {
            let bounds = basis(rw, op);
            // With a bound for the first digit too, the index must be below their product.
            if bounds.len() == split.digits(rw).len()
                && let Some(end) = bounds
                    .into_iter()
                    .reduce(|product, bound| rw.value(binary(BinaryOp::MulI, product, bound, location)))
            {
                require(rw, op, split.index(rw), IntPredicate::Ult, end);
            }
        } else if op.is::<Apply>(rw) || op.is::<Min>(rw) || op.is::<Max>(rw) {
            require_positive_divisors(rw, op);
        }
    }
}
