//! An affine map together with the values of its inputs, and where each op keeps those.

use std::ops::Range;

use ir_core::{AffineExpr, AffineMap, Attr, Dense, IntegerSet, Ir, Op, Value, Values};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::ops::{For, If, MapUser, Parallel, dma_map_names};
use super::scope::Role;
use crate::shared::lists::{Ints, numbers};
use crate::shared::ops::last_group;

/// A short list of expressions.
pub(super) type Exprs = SmallVec<[AffineExpr; 4]>;

/// A map and one value per input: first the dimensions, then the symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Applied {
    pub(super) map: AffineMap,
    pub(super) inputs: Values,
}

impl Applied {
    pub(super) fn new(map: AffineMap, inputs: &[Value]) -> Self {
        Self { map, inputs: inputs.into() }
    }

    pub(super) fn from_parts(results: &[AffineExpr], dims: &[Value], symbols: &[Value]) -> Self {
        let map = AffineMap::new(dims.len() as u32, symbols.len() as u32, results);
        Self { map, inputs: dims.iter().chain(symbols).copied().collect() }
    }

    /// The values of the dimensions, and those of the symbols.
    pub(super) fn split(&self) -> (&[Value], &[Value]) {
        self.inputs.split_at(self.inputs.len().min(self.map.num_dims() as usize))
    }

    /// The same inputs with other results.
    pub(super) fn with_results(&self, results: &[AffineExpr]) -> Self {
        Self::new(AffineMap::new(self.map.num_dims(), self.map.num_symbols(), results), &self.inputs)
    }

    /// The position among the inputs of `expr`, if it is a lone dimension or symbol.
    pub(super) fn position_of(&self, expr: AffineExpr) -> Option<usize> {
        Some(expr.as_dim().or_else(|| Some(self.map.num_dims() + expr.as_symbol()?))? as usize)
    }

    /// The value of `expr`, if it is a lone dimension or symbol.
    pub(super) fn value_of(&self, expr: AffineExpr) -> Option<Value> {
        self.inputs.get(self.position_of(expr)?).copied()
    }

    /// Whether one of the symbols may change with an affine loop.
    pub(super) fn has_dimension_as_symbol(&self, ir: &Ir) -> bool {
        self.split().1.iter().any(|&symbol| Role::may_be_dimension(ir, symbol))
    }

    /// Keeps the first of equal results.
    pub(super) fn without_repeats(&self) -> Self {
        let mut seen = FxHashSet::default();
        self.with_results(&self.map.results().iter().copied().filter(|&result| seen.insert(result)).collect::<Exprs>())
    }
}

/// The map that a verified property holds.
pub(super) fn map_in(property: Attr) -> AffineMap {
    property.as_affine_map().expect("a verified property holds a map")
}

/// Which end of a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Lower,
    Upper,
}

impl Side {
    pub(super) const BOTH: [Side; 2] = [Side::Lower, Side::Upper];

    pub(super) fn opposite(self) -> Side {
        self.pick(Side::Upper, Side::Lower)
    }

    pub(super) fn pick<T>(self, lower: T, upper: T) -> T {
        if self == Side::Lower { lower } else { upper }
    }

    /// Which of several bounds on this side counts: `max` or `min`.
    pub(super) fn keyword(self) -> &'static str {
        self.pick("max", "min")
    }

    /// The one among `bounds` that counts.
    pub(super) fn tightest(self, bounds: impl Iterator<Item = i64>) -> Option<i64> {
        bounds.reduce(|a, b| self.pick(a.max(b), a.min(b)))
    }
}

impl MapUser {
    pub(super) fn applied(self, ir: &Ir) -> Applied {
        let map = map_in(self.property(ir, "map").expect("a verified op has its map"));
        Applied::new(map, self.operand_group(ir, last_group(ir, *self)))
    }
}

impl For {
    fn bound_map(self, ir: &Ir, side: Side) -> AffineMap {
        map_in(side.pick(self.lowerBoundMap(ir), self.upperBoundMap(ir)))
    }

    pub(super) fn bound(self, ir: &Ir, side: Side) -> Applied {
        Applied::new(self.bound_map(ir, side), self.operand_group(ir, side as usize))
    }

    pub(super) fn set_bound(self, ir: &mut Ir, side: Side, bound: &Applied) {
        ir.set_operand_group(*self, side as usize, &bound.inputs);
        ir.set_property_at(*self, side as usize, Some(bound.map.into()));
    }

    pub(super) fn constant_bound(self, ir: &Ir, side: Side) -> Option<i64> {
        self.bound_map(ir, side).single_constant()
    }

    /// The step, as a number.
    pub(super) fn stride(self, ir: &Ir) -> i64 {
        self.step(ir).as_i64().unwrap_or(0)
    }

    /// How often the body runs, if both bounds are numbers.
    pub(super) fn trip_count(self, ir: &Ir) -> Option<u64> {
        let lower = self.constant_bound(ir, Side::Lower)?;
        let upper = self.constant_bound(ir, Side::Upper)?;
        let step = u64::try_from(self.stride(ir)).ok().filter(|&step| step > 0)?;
        Some(if upper > lower { upper.abs_diff(lower).div_ceil(step) } else { 0 })
    }
}

impl If {
    pub(super) fn set(self, ir: &Ir) -> IntegerSet {
        self.condition(ir).as_integer_set().expect("a verified condition is a set")
    }

    /// The left-hand sides of the constraints.
    pub(super) fn applied(self, ir: &Ir) -> Applied {
        let set = self.set(ir);
        let sides: Exprs = set.constraints().iter().map(|constraint| constraint.0).collect();
        Applied::new(AffineMap::new(set.num_dims(), set.num_symbols(), &sides), self.inputs(ir))
    }

    /// Gives its constraints other left-hand sides.
    pub(super) fn set_applied(self, ir: &mut Ir, sides: &Applied) {
        let map = sides.map;
        let kinds = self.set(ir).constraints().iter().map(|constraint| constraint.1);
        let constraints: Vec<_> = map.results().iter().copied().zip(kinds).collect();
        ir.set_attribute(*self, "condition", IntegerSet::new(map.num_dims(), map.num_symbols(), &constraints));
        ir.set_operands(*self, &sides.inputs);
    }
}

impl Parallel {
    /// The bounds of all dimensions on one side.
    pub(super) fn bounds(self, ir: &Ir, side: Side) -> Applied {
        let lower = map_in(self.lowerBoundsMap(ir));
        let inputs = self.inputs(ir);
        let (first, second) = inputs.split_at(inputs.len().min(lower.num_inputs() as usize));
        Applied::new(side.pick(lower, map_in(self.upperBoundsMap(ir))), side.pick(first, second))
    }

    /// How many of those bounds belong to each dimension.
    pub(super) fn group_sizes(self, ir: &Ir, side: Side) -> impl Iterator<Item = i64> + use<> {
        let dense = side.pick(self.lowerBoundsGroups(ir), self.upperBoundsGroups(ir)).as_dense();
        let size = |dense: Dense<'static>, index| dense.element(index as usize).as_i64().unwrap_or(0);
        dense.into_iter().flat_map(move |dense| (0..dense.len()).map(move |index| size(dense, index)))
    }

    /// The bounds on one side, for each dimension.
    pub(super) fn bound_groups(self, ir: &Ir, side: Side) -> Vec<Applied> {
        let all = self.bounds(ir, side);
        let mut rest = all.map.results();
        self.group_sizes(ir, side)
            .map(|size| all.with_results(rest.split_off(..size as usize).unwrap_or_default()))
            .collect()
    }

    pub(super) fn strides(self, ir: &Ir) -> Ints {
        numbers(self.steps(ir))
    }
}

/// A memref of a DMA op, and the map that picks an element of it.
pub(super) type Place = (Value, Applied);

/// The places of a DMA op and the positions of its other operands; `None` if it lacks a map or operands.
pub(super) fn dma_parts(ir: &Ir, op: Op) -> Option<(SmallVec<[Place; 3]>, Range<usize>)> {
    let operands = op.operands(ir);
    let mut next = 0;
    let mut places = SmallVec::new();
    for name in dma_map_names(op.name(ir)) {
        let map = op.attribute(ir, name)?.as_affine_map()?;
        let (&memref, inputs) = operands.get(next..=next + map.num_inputs() as usize)?.split_first()?;
        places.push((memref, Applied::new(map, inputs)));
        next += 1 + inputs.len();
    }
    Some((places, next..operands.len()))
}
