//! What ops take for granted, as assertions. Their lowering computes something whether it holds or not.

use ir_opt::Ir;
use ir_opt::dialects::affine::ops::{Apply, Delinearize, Linearize, Max, Min};
use ir_opt::dialects::arith::IntPredicate;
use ir_opt::dialects::arith::build::{BinaryOp, binary, cmpi, index};
use ir_opt::dialects::cf::build::assert;
use ir_opt::dialects::linalg::Structured;
use ir_opt::dialects::shapes::{StoredList, index_value};
use ir_opt::dialects::{memref, tensor, vector};
use ir_opt::ir::{AffineKind, AffineMap, AffineOp, Attr, InsertPoint, Op, OpState, Rewriter, Type, Value, Values};
use rustc_hash::FxHashMap;

/// Affine arithmetic must not overflow. A product of three numbers below this does not.
const LARGEST_OPERAND: i64 = 1 << 20;

fn require(rw: &mut Rewriter<'_>, op: Op, lhs: Value, predicate: IntPredicate, rhs: Value) {
    let holds = rw.folded_value(cmpi(predicate, lhs, rhs, op.location(rw)));
    if holds.constant(rw) != Some(Attr::bool(true)) {
        rw.insert(assert(holds, "a promise of the op", op.location(rw)));
    }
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
    let bounds = listed(rw, op, "static_basis", "dynamic_basis");
    for &bound in &bounds {
        require_above(rw, op, bound, 0);
    }
    bounds
}

/// The extents that one loop runs over must agree.
fn require_equal_extents(rw: &mut Rewriter<'_>, op: Structured) -> Option<()> {
    let mut trips = FxHashMap::default();
    for (operand, map) in op.operands(rw).to_vec().into_iter().zip(op.maps(rw)?) {
        for (dim, result) in map.results().iter().enumerate() {
            let Some(number) = result.as_dim() else { continue };
            let extent = extent(rw, *op, operand, dim);
            if let Some(other) = trips.insert(number, extent) {
                require(rw, *op, extent, IntPredicate::Eq, other);
            }
        }
    }
    Some(())
}

fn extent(rw: &mut Rewriter<'_>, op: Op, shaped: Value, dim: usize) -> Value {
    let location = op.location(rw);
    let dim = rw.value(index(dim as i64, location));
    let query = if shaped.ty(rw).is_tensor() { tensor::ops::Dim::NAME } else { memref::ops::Dim::NAME };
    rw.folded_value(OpState::new(query, location).operands(&[shaped, dim]).result(Type::INDEX))
}

fn listed(rw: &mut Rewriter<'_>, op: Op, numbers: &'static str, values: &'static str) -> Values {
    let stored = StoredList { numbers, values }.of(rw, op);
    stored.into_iter().map(|entry| index_value(rw, entry, op.location(rw))).collect()
}

fn require_small(rw: &mut Rewriter<'_>, op: Op, value: Value) {
    let largest = rw.value(index(LARGEST_OPERAND, op.location(rw)));
    require(rw, op, value, IntPredicate::Ult, largest);
}

/// The pieces must agree in all extents but the one along which they are joined.
fn require_fitting_pieces(rw: &mut Rewriter<'_>, concat: tensor::ops::Concat) -> Option<()> {
    let along = concat.property(rw, "dim")?.as_i64()? as usize;
    let pieces = concat.inputs(rw).to_vec();
    for dim in (0..pieces.first()?.ty(rw).rank()?).filter(|&dim| dim != along) {
        for pair in pieces.windows(2) {
            let [one, other] = [pair[0], pair[1]].map(|piece| extent(rw, *concat, piece, dim));
            require(rw, *concat, one, IntPredicate::Eq, other);
        }
    }
    Some(())
}

/// A position in a vector must lie inside it.
fn require_lane(rw: &mut Rewriter<'_>, op: Op, vector: Type) {
    let position = listed(rw, op, "static_position", "dynamic_position");
    for (&lane, &count) in position.iter().zip(vector.shape().unwrap_or_default()) {
        let count = rw.value(index(count, op.location(rw)));
        require(rw, op, lane, IntPredicate::Ult, count);
    }
}

/// A new view of a whole buffer must end within it. A source of rank 0 stands for a buffer of unknown size.
fn require_view_inside(rw: &mut Rewriter<'_>, cast: memref::ops::ReinterpretCast) -> Option<()> {
    let (op, location) = (*cast, cast.location(rw));
    let source = cast.source(rw);
    let rank = source.ty(rw).rank().filter(|&rank| rank > 0 && source.ty(rw).layout().is_none())?;
    let mut last = *listed(rw, op, "static_offsets", "offsets").first()?;
    require_small(rw, op, last);
    let one = rw.value(index(1, location));
    for (size, stride) in
        listed(rw, op, "static_sizes", "sizes").into_iter().zip(listed(rw, op, "static_strides", "strides"))
    {
        let steps = rw.value(binary(BinaryOp::SubI, size, one, location));
        require_small(rw, op, steps);
        require_small(rw, op, stride);
        let reach = rw.value(binary(BinaryOp::MulI, steps, stride, location));
        last = rw.value(binary(BinaryOp::AddI, last, reach, location));
    }
    let mut count = one;
    for dim in 0..rank {
        let extent = extent(rw, op, source, dim);
        count = rw.value(binary(BinaryOp::MulI, count, extent, location));
    }
    require(rw, op, last, IntPredicate::Ult, count);
    Some(())
}

/// The base of a buffer has an element only if the buffer has.
fn require_base(rw: &mut Rewriter<'_>, parts: memref::ops::ExtractMetadata) {
    let source = parts.source(rw);
    for dim in 0..source.ty(rw).rank().unwrap_or(0) {
        let extent = extent(rw, *parts, source, dim);
        require_above(rw, *parts, extent, 0);
    }
}

fn assert_shapes(rw: &mut Rewriter<'_>, op: Op) {
    rw.set_insert_point(InsertPoint::Before(op));
    if let Some(structured) = op.cast::<Structured>(rw) {
        require_equal_extents(rw, structured);
    } else if let Some(concat) = op.cast(rw) {
        require_fitting_pieces(rw, concat);
    } else if let Some(cast) = op.cast(rw) {
        require_view_inside(rw, cast);
    } else if let Some(parts) = op.cast(rw).filter(|_| !op.result(rw, 0).is_unused(rw)) {
        require_base(rw, parts);
    } else if op.is::<vector::ops::Extract>(rw) {
        require_lane(rw, op, op.operand(rw, 0).ty(rw));
    } else if op.is::<vector::ops::Insert>(rw) {
        require_lane(rw, op, op.result_type(rw, 0));
    }
}

pub(super) fn assert_all(ir: &mut Ir) {
    let rw = &mut Rewriter::new(ir);
    for op in rw.root().descendants(rw) {
        // Nothing runs outside functions, and a mask holds one op only.
        if op.parent(rw).is_some_and(|parent| parent == rw.root() || parent.is::<vector::ops::Mask>(rw)) {
            continue;
        }
        assert_shapes(rw, op);
        if op.name(rw).dialect() != "affine" || op.has(rw, ir_opt::ir::Traits::TERMINATOR) {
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
