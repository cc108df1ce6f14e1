//! Ops that become loops over single elements.

use ir_core::{Location, Op, Rewriter, Type, Value, Values};
use ir_dialects::arith::build::{CastOp, cast, index};
use ir_dialects::scf::ops::Parallel;
use ir_dialects::shapes::{Mixed, MixedList};
use ir_dialects::tensor::ops::{Extract, Gather, Insert, Scatter};

use crate::build::{empty, extents, inline_body, ints, is_tensor, loop_nest, shape_of, stepped_nest, tabulate};

/// How the slices that `tensor.gather` gives and `tensor.scatter` takes lie in the whole tensor.
struct Slices {
    indices: Value,
    /// The dimensions of the whole that `indices` has coordinates for.
    dims: &'static [i64],
    rank: usize,
    /// Whether the slices keep those dimensions, with an extent of 1.
    keeps_dims: bool,
    location: Location,
}

impl Slices {
    fn new(rw: &Rewriter<'_>, op: Op, dims: &'static [i64], whole: Value, slices: Value) -> Self {
        let indices = op.operands_named(rw, "indices")[0];
        let rank = shape_of(rw, whole).len();
        let keeps_dims = shape_of(rw, slices).len() + 1 == shape_of(rw, indices).len() + rank;
        Self { indices, dims, rank, keeps_dims, location: op.location(rw) }
    }

    /// Where the element at `position` among the slices is in the whole.
    fn locate(&self, rw: &mut Rewriter<'_>, position: &[Value]) -> Values {
        let (batch, within) = position.split_at(shape_of(rw, self.indices).len() - 1);
        let mut within = within.iter().copied();
        let mut found = Values::new();
        for dim in 0..self.rank {
            let Some(number) = self.dims.iter().position(|&listed| listed == dim as i64) else {
                found.extend(within.next());
                continue;
            };
            if self.keeps_dims {
                within.next();
            }
            let mut place: Values = batch.into();
            place.push(rw.value(index(number as i64, self.location)));
            let coordinate = rw.value(Extract::build(self.indices, &place).at(self.location));
            found.push(match coordinate.ty(rw).is_index() {
                true => coordinate,
                false => rw.value(cast(CastOp::IndexCast, coordinate, Type::INDEX, self.location)),
            });
        }
        found
    }
}

pub(super) fn gather(rw: &mut Rewriter<'_>, op: Gather) {
    let source = op.source(rw);
    let slices = Slices::new(rw, *op, ints(op.gather_dims(rw)), source, op.result(rw));
    let location = slices.location;
    let mut sizes: MixedList = extents(rw, slices.indices, location);
    sizes.pop();
    for (dim, size) in extents(rw, source, location).into_iter().enumerate() {
        if !slices.dims.contains(&(dim as i64)) {
            sizes.push(size);
        } else if slices.keeps_dims {
            sizes.push(Mixed::Static(1));
        }
    }
    let output = empty(rw, op.result(rw).ty(rw), &sizes, location);
    let new = tabulate(rw, output, location, |rw, position| {
        let place = slices.locate(rw, position);
        rw.value(Extract::build(source, &place).at(location))
    });
    rw.replace(op, &[new.result(rw, 0)]);
}

pub(super) fn scatter(rw: &mut Rewriter<'_>, op: Scatter) {
    let source = op.source(rw);
    let dest = op.dest(rw);
    let slices = Slices::new(rw, *op, ints(op.scatter_dims(rw)), dest, source);
    let location = slices.location;
    let sizes = extents(rw, source, location);
    let results = loop_nest(rw, &sizes, &[dest], location, &mut |rw, position, carried| {
        let element = rw.value(Extract::build(source, position).at(location));
        let place = slices.locate(rw, position);
        Values::from_slice(&[rw.value(Insert::build(element, carried[0], &place).at(location))])
    });
    rw.replace(op, &results);
}

/// An `scf.parallel` that reduces tensors becomes a nest of `scf.for`, which is one of the orders that it allows.
pub(super) fn reduce_in_order(rw: &mut Rewriter<'_>, op: Parallel) -> Option<()> {
    if !op.initial(rw).iter().any(|&value| is_tensor(rw, value)) {
        return None;
    }
    let body = op.body(rw).entry(rw)?;
    let reduce = body.last_op(rw)?;
    let ranges: Vec<[Value; 3]> =
        (0..op.steps(rw).len()).map(|dim| [op.lower(rw), op.upper(rw), op.steps(rw)].map(|list| list[dim])).collect();
    let initial: Values = op.initial(rw).into();
    let results = stepped_nest(rw, &ranges, &initial, op.location(rw), &mut |rw, counters, carried| {
        rw.inline_block(body, rw.insert_point(), counters);
        let combine = |(index, &so_far): (usize, &Value)| {
            inline_body(rw, reduce.region(rw, index), &[so_far, reduce.operand(rw, index)])[0]
        };
        let combined = carried.iter().enumerate().map(combine).collect();
        rw.erase(reduce);
        combined
    });
    rw.replace(op, &results);
    Some(())
}
