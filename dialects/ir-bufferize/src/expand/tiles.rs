//! `linalg.pack` and `linalg.unpack`, as a look-up for each element of the result.

use ir_core::{Op, Rewriter, Value, Values};
use ir_dialects::arith::IntPredicate;
use ir_dialects::arith::build::{BinaryOp, binary, cmpi};
use ir_dialects::linalg::ops::{Pack, Unpack};
use ir_dialects::shapes::{StoredList, index_value};
use ir_dialects::{scf, tensor};

use crate::build::{extent, ints, shape_of, tabulate};

struct Tiling {
    /// For each outer dimension of the packed side, its dimension on the plain side.
    order: Vec<usize>,
    /// The dimensions that are cut, each with the size of its tiles.
    tiles: Vec<(usize, Value)>,
}

impl Tiling {
    fn of(rw: &mut Rewriter<'_>, op: Op, rank: usize) -> Self {
        let list =
            |name| op.property(rw, name).map_or(&[][..], ints).iter().map(|&dim| dim as usize).collect::<Vec<_>>();
        let order =
            Some(list("outer_dims_perm")).filter(|order| !order.is_empty()).unwrap_or_else(|| (0..rank).collect());
        let dims = list("inner_dims_pos");
        let location = op.location(rw);
        let sizes = StoredList { numbers: "static_inner_tiles", values: "inner_tiles" }.of(rw, op);
        Self {
            order,
            tiles: dims.into_iter().zip(sizes).map(|(dim, size)| (dim, index_value(rw, size, location))).collect(),
        }
    }
}

/// `result[o.., i..]` is `source[o * tile + i]`, or the padding beyond its end.
pub(super) fn pack(rw: &mut Rewriter<'_>, op: Pack) {
    let location = op.location(rw);
    let source = op.source(rw);
    let rank = shape_of(rw, source).len();
    let padding = op.padding_value(rw);
    let tiling = Tiling::of(rw, *op, rank);
    let mut ends = Vec::new();
    for &(dim, _) in tiling.tiles.iter().filter(|_| padding.is_some()) {
        let end = extent(rw, source, dim, location);
        ends.push((dim, index_value(rw, end, location)));
    }
    let new = tabulate(rw, op.dest(rw), location, |rw, indices| {
        let mut position: Values = indices[..rank].into();
        for (&dim, &outer) in tiling.order.iter().zip(indices) {
            position[dim] = outer;
        }
        for (&(dim, size), &inner) in tiling.tiles.iter().zip(&indices[rank..]) {
            let start = rw.value(binary(BinaryOp::MulI, position[dim], size, location));
            position[dim] = rw.value(binary(BinaryOp::AddI, start, inner, location));
        }
        let mut is_inside = None;
        for &(dim, end) in &ends {
            let fits = rw.value(cmpi(IntPredicate::Ult, position[dim], end, location));
            is_inside = Some(is_inside.map_or(fits, |others| rw.value(binary(BinaryOp::AndI, others, fits, location))));
        }
        let read = |rw: &mut Rewriter<'_>| rw.value(tensor::ops::Extract::build(source, &position).at(location));
        let Some((is_inside, padding)) = is_inside.zip(padding) else { return read(rw) };
        let ty = padding.ty(rw);
        let one = |value| Values::from_slice(&[value]);
        scf::build::if_else(rw, is_inside, &[ty], location, |rw| one(read(rw)), |_| one(padding)).result(rw, 0)
    });
    rw.replace(op, &[new.result(rw, 0)]);
}

/// `result[p]` is `source[p / tile.., p % tile..]`.
pub(super) fn unpack(rw: &mut Rewriter<'_>, op: Unpack) {
    let location = op.location(rw);
    let source = op.source(rw);
    let tiling = Tiling::of(rw, *op, shape_of(rw, op.dest(rw)).len());
    let new = tabulate(rw, op.dest(rw), location, |rw, indices| {
        let mut outer: Values = indices.into();
        let mut inner = Values::new();
        for &(dim, size) in &tiling.tiles {
            outer[dim] = rw.value(binary(BinaryOp::DivUI, indices[dim], size, location));
            inner.push(rw.value(binary(BinaryOp::RemUI, indices[dim], size, location)));
        }
        let position: Values = tiling.order.iter().map(|&dim| outer[dim]).chain(inner).collect();
        rw.value(tensor::ops::Extract::build(source, &position).at(location))
    });
    rw.replace(op, &[new.result(rw, 0)]);
}
