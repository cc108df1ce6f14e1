//! Patterns for `linalg.pack` and `linalg.unpack`.

use ir_core::{DYNAMIC, InsertPoint, Ir, Op, Rewriter, Type};

use crate::linalg::ops::{Pack, Unpack};
use crate::linalg::tiling::{TILES, Tiling, sides};
use crate::linalg::verify::tiles::tiled_shapes;
use crate::shared::edits::{always_follows, chain_start};
use crate::shared::lists::Ints;
use crate::shared::mixed::Mixed;
use crate::shared::shapes::{extents, shape_of};
use crate::shared::slice::Slice;
use crate::tensor::casts::CASTS;
use crate::tensor::destination::{self, destination_of, follow_destinations};
use crate::tensor::ops::ExtractSlice;
use crate::tensor::sizes::have_same_extent;

/// `pack(cast %t)` becomes `cast(pack %t)`, and likewise for the destination and for `unpack`, if the casts only
/// forget. A tile size is an extent of the tiled side, so one that the type then tells becomes a number.
pub(in crate::linalg) fn absorb_casts(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    destination::absorb_casts(rw, op, &|ir: &Ir, op: Op, types: &[Type]| {
        let (plain, packed) = if op.is::<Pack>(ir) { (types[0], types[1]) } else { (types[1], types[0]) };
        tiled_shapes(ir, op, &Tiling::of(ir, op).sharpened(packed), plain, packed).is_ok()
    })?;
    let tiles = Tiling::of(rw, op).sharpened(sides(rw, op).1).tiles;
    rw.modify(op, |ir| TILES.set(ir, op, &tiles));
    Some(())
}

/// `outer` gives back what went into `inner`, if they cut tiles in the same way and need no padding.
///
/// An `unpack` may leave out any part of a dimension that is cut into tiles. So in each such dimension, the
/// destination of `outer` must be known to have the extent that went in; equal types do not prove that.
fn undo(rw: &mut Rewriter<'_>, outer: Op, inner: Op, pack: Pack) -> Option<()> {
    let one = Tiling::of(rw, outer);
    let other = Tiling::of(rw, inner);
    let source = inner.operand(rw, 0);
    let rank = extents(sides(rw, outer).0).len();
    let positions = one.outer_positions(rank);
    let keeps_extent = |&dim: &i64| {
        let dim = if outer == *pack { positions[dim as usize] } else { dim } as usize;
        have_same_extent(rw, (source, dim), (outer.operand(rw, 1), dim))
    };
    let undoes = source.ty(rw) == outer.result_type(rw, 0)
        && pack.padding_value(rw).is_none()
        && one.dims == other.dims
        && positions == other.outer_positions(rank)
        && one.tiles.iter().zip(other.tiles).all(|(tile, other)| tile.equals(rw, other))
        && one.dims.iter().all(keeps_extent);
    undoes.then(|| CASTS.replace(rw, outer, source))?
}

/// `pack(unpack %t)` becomes `%t`; see [`undo`].
pub(in crate::linalg) fn pack_of_unpack(rw: &mut Rewriter<'_>, pack: Pack) -> Option<()> {
    undo(rw, *pack, *pack.source(rw).producer::<Unpack>(rw)?, pack)
}

/// `unpack(pack %t)` becomes `%t`; see [`undo`].
pub(in crate::linalg) fn unpack_of_pack(rw: &mut Rewriter<'_>, unpack: Unpack) -> Option<()> {
    let pack: Pack = unpack.source(rw).producer(rw)?;
    undo(rw, *unpack, *pack, pack)
}

/// `pack %t padding_value(%v)` loses the padding, if static tiles divide static extents.
pub(in crate::linalg) fn needless_padding(rw: &mut Rewriter<'_>, pack: Pack) -> Option<()> {
    pack.padding_value(rw).filter(|_| pack.inner_tiles(rw).is_empty())?;
    let tiling = Tiling::of(rw, *pack);
    let (plain, packed) = sides(rw, *pack);
    let all_divide = tiling.divisions(rw, extents(plain), extents(packed)).all(|divides| divides == Some(true));
    all_divide.then(|| rw.modify(pack, |ir| ir.set_operands_named(*pack, "padding_value", &[])))
}

/// `pack %t : ?x8 into 4x2x4` casts `%t` to `4x8`. The op demands one extent on both sides of a dimension that is
/// not cut into tiles, and the cast stands right before it.
pub(in crate::linalg) fn share_extents(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let tiling = Tiling::of(rw, op);
    let (plain_type, packed_type) = sides(rw, op);
    let mut plain = Ints::from_slice(extents(plain_type));
    let mut packed = Ints::from_slice(extents(packed_type));
    for (dim, outer) in (0..).zip(tiling.outer_positions(plain.len())).filter(|entry| !tiling.dims.contains(&entry.0)) {
        let one = &mut plain[dim as usize];
        let other = &mut packed[outer as usize];
        if (*one == DYNAMIC) != (*other == DYNAMIC) {
            *one = (*one).max(*other);
            *other = *one;
        }
    }
    if *plain == *extents(plain_type) && *packed == *extents(packed_type) {
        return None;
    }
    let mut types = [plain_type.with_shape(&plain), packed_type.with_shape(&packed)];
    if op.is::<Unpack>(rw) {
        types.reverse();
    }
    for (index, ty) in types.into_iter().enumerate() {
        CASTS.retype_operand(rw, op, index, ty);
    }
    follow_destinations(rw, op);
    Some(())
}

/// `unpack into (op outs(%t))` becomes `unpack into %t`. All of the destination is overwritten, and both have the
/// same extents.
pub(in crate::linalg) fn unpack_into_result(rw: &mut Rewriter<'_>, unpack: Unpack) -> Option<()> {
    let dest = unpack.dest(rw);
    let first = chain_start(dest, |&later| destination_of(rw, later))?;
    (first != dest).then(|| rw.set_operand(unpack, 1, first))
}

/// Whether `unpack` could give a tensor of `shape`, by leaving out only parts of its last tiles.
fn can_give(ir: &Ir, unpack: Unpack, shape: &[i64]) -> bool {
    let tiling = Tiling::of(ir, *unpack);
    let packed = shape_of(ir, unpack.source(ir));
    let wanted = tiling.packed_shape(shape);
    *wanted == *packed && !wanted.contains(&DYNAMIC)
}

/// `extract_slice(unpack into %t)` becomes `unpack into (extract_slice %t)`, if the slice only cuts off parts of
/// the last tiles.
/// It must be the only user. Since it moves up, it must fit the type of `%t` or be sure to run.
pub(in crate::linalg) fn unpack_before_slice(rw: &mut Rewriter<'_>, unpack: Unpack) -> Option<()> {
    let result = Some(unpack.result(rw)).filter(|result| result.has_one_use(rw))?;
    let extract: ExtractSlice = result.users(rw).next()?.cast(rw)?;
    let slice = Slice::of(rw, *extract);
    let ty = extract.result_type(rw, 0);
    let is_corner = slice.sizes.len() == extents(ty).len() && slice.has_zero_offsets(rw) && slice.has_unit_strides(rw);
    let is_in_bounds = || slice.is_within(rw, result) || always_follows(rw, *unpack, *extract);
    if !is_corner || !can_give(rw, unpack, extents(ty)) || !is_in_bounds() {
        return None;
    }
    // The numbers may come from constants that stand after `unpack`.
    let corner = Slice::dense(slice.sizes.iter().map(|_| Mixed::Static(0)).collect(), slice.sizes);
    rw.set_insert_point(InsertPoint::Before(*unpack));
    let dest = rw.value(corner.add_to(ExtractSlice::at(unpack.location(rw)).operand(unpack.dest(rw))).result(ty));
    rw.modify(unpack, |ir| {
        ir.set_operand(*unpack, 1, dest);
        ir.set_type(result, ty);
    });
    rw.replace(extract, &[result]);
    Some(())
}
