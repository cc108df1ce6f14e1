//! Patterns for `linalg.pack` and `linalg.unpack`.

use ir_core::{DYNAMIC, InsertPoint, Ir, Op, Rewriter, Type};

use crate::linalg::ops::{Pack, Unpack};
use crate::linalg::tiling::{STATIC_TILES, Tiling, sides};
use crate::linalg::verify::tiles::tiled_shapes;
use crate::shared::lists::Ints;
use crate::shared::mixed::{Mixed, set_mixed};
use crate::shared::ops::last_group;
use crate::shared::shapes::{extents, shape_of};
use crate::shared::slice::Slice;
use crate::tensor::casts::CASTS;
use crate::tensor::destination::{self, destination_of, follow_destinations};
use crate::tensor::ops::ExtractSlice;

/// Casts before the op go. Tile sizes that its types then tell become numbers.
pub(in crate::linalg) fn absorb_casts(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    destination::absorb_casts(rw, op, &|ir: &Ir, op: Op, types: &[Type]| {
        let (plain, packed) = if op.is::<Pack>(ir) { (types[0], types[1]) } else { (types[1], types[0]) };
        tiled_shapes(ir, op, &Tiling::of(ir, op).sharpened(packed), plain, packed).is_ok()
    })?;
    let tiles = Tiling::of(rw, op).sharpened(sides(rw, op).1).tiles;
    rw.modify(op, |ir| set_mixed(ir, op, last_group(ir, op), STATIC_TILES, &tiles));
    Some(())
}

/// `outer` gives back what went into `inner`, if they cut tiles in the same way and need no padding.
fn undo(rw: &mut Rewriter<'_>, outer: Op, inner: Op, pack: Pack) -> Option<()> {
    let (one, other, source) = (Tiling::of(rw, outer), Tiling::of(rw, inner), inner.operand(rw, 0));
    let rank = extents(sides(rw, outer).0).len();
    let undoes = source.ty(rw) == outer.result_type(rw, 0)
        && pack.padding_value(rw).is_none()
        && one.dims == other.dims
        && one.outer_positions(rank) == other.outer_positions(rank)
        && one.tiles.iter().zip(other.tiles).all(|(tile, other)| tile.equals(rw, other));
    undoes.then(|| CASTS.replace(rw, outer, source))?
}

pub(in crate::linalg) fn pack_of_unpack(rw: &mut Rewriter<'_>, pack: Pack) -> Option<()> {
    undo(rw, *pack, *pack.source(rw).producer::<Unpack>(rw)?, pack)
}

pub(in crate::linalg) fn unpack_of_pack(rw: &mut Rewriter<'_>, unpack: Unpack) -> Option<()> {
    let pack: Pack = unpack.source(rw).producer(rw)?;
    undo(rw, *unpack, *pack, pack)
}

pub(in crate::linalg) fn needless_padding(rw: &mut Rewriter<'_>, pack: Pack) -> Option<()> {
    pack.padding_value(rw).filter(|_| pack.inner_tiles(rw).is_empty())?;
    let (tiling, (plain, packed)) = (Tiling::of(rw, *pack), sides(rw, *pack));
    let all_divide = tiling.divisions(rw, extents(plain), extents(packed)).all(|divides| divides == Some(true));
    all_divide.then(|| rw.modify(pack, |ir| ir.set_operand_group(*pack, 2, &[])))
}

/// An extent that is not cut into tiles is the same on both sides.
pub(in crate::linalg) fn share_extents(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (tiling, (plain_type, packed_type)) = (Tiling::of(rw, op), sides(rw, op));
    let (mut plain, mut packed) = (Ints::from_slice(extents(plain_type)), Ints::from_slice(extents(packed_type)));
    for (dim, outer) in (0..).zip(tiling.outer_positions(plain.len())).filter(|entry| !tiling.dims.contains(&entry.0)) {
        let (one, other) = (&mut plain[dim as usize], &mut packed[outer as usize]);
        if (*one == DYNAMIC) != (*other == DYNAMIC) {
            *one = (*one).max(*other);
            *other = *one;
        }
    }
    (*plain != *extents(plain_type) || *packed != *extents(packed_type)).then_some(())?;
    let mut types = [plain_type.with_shape(&plain), packed_type.with_shape(&packed)];
    if op.is::<Unpack>(rw) {
        types.reverse();
    }
    types.into_iter().enumerate().for_each(|(index, ty)| CASTS.retype_operand(rw, op, index, ty));
    follow_destinations(rw, op);
    Some(())
}

/// All of the destination is overwritten, so what an earlier op wrote there does not matter.
pub(in crate::linalg) fn unpack_into_result(rw: &mut Rewriter<'_>, unpack: Unpack) -> Option<()> {
    let dest = unpack.dest(rw);
    destination_of(rw, dest).filter(|&earlier| earlier != dest).map(|earlier| rw.set_operand(unpack, 1, earlier))
}

/// Whether `unpack` could give a tensor of `shape`, by leaving out only parts of its last tiles.
fn can_give(ir: &Ir, unpack: Unpack, shape: &[i64]) -> bool {
    let (tiling, packed) = (Tiling::of(ir, *unpack), shape_of(ir, unpack.source(ir)));
    let wanted = tiling.packed_shape(shape);
    *wanted == *packed && !wanted.contains(&DYNAMIC)
}

/// A slice that only cuts off padding is taken of the destination instead.
pub(in crate::linalg) fn unpack_before_slice(rw: &mut Rewriter<'_>, unpack: Unpack) -> Option<()> {
    let result = Some(unpack.result(rw)).filter(|result| result.has_one_use(rw))?;
    let extract: ExtractSlice = result.users(rw).next()?.cast(rw)?;
    let (slice, ty) = (Slice::of(rw, *extract), extract.result_type(rw, 0));
    let is_corner = slice.sizes.len() == extents(ty).len() && slice.has_zero_offsets(rw) && slice.has_unit_strides(rw);
    (is_corner && can_give(rw, unpack, extents(ty))).then_some(())?;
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
