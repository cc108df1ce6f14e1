//! How `linalg.pack` and `linalg.unpack` cut a tensor into tiles.

use ir_core::{DYNAMIC, Ir, Op, Type};

use super::ops::Pack;
use crate::shared::lists::{Ints, ints_named};
use crate::shared::mixed::{MixedList, StoredList, learn_extents, static_half};
use crate::shared::permutations::{inverted, permuted};
use crate::shared::shapes::{extents, shape_of};
use crate::tensor::sizes::have_same_extent;

/// How a tensor is cut into tiles.
#[derive(Clone, Debug)]
pub(super) struct Tiling {
    /// The order of the outer dimensions; empty for the usual one.
    pub(super) order: &'static [i64],
    /// The dimensions that are cut.
    pub(super) dims: &'static [i64],
    pub(super) tiles: MixedList,
}

pub(super) const TILES: StoredList = StoredList { numbers: "static_inner_tiles", values: "inner_tiles" };

/// The types of the side without tiles and of the side with them.
pub(super) fn sides(ir: &Ir, op: Op) -> (Type, Type) {
    let source = op.operand(ir, 0).ty(ir);
    let dest = op.operand(ir, 1).ty(ir);
    if op.is::<Pack>(ir) { (source, dest) } else { (dest, source) }
}

impl Tiling {
    pub(super) fn of(ir: &Ir, op: Op) -> Tiling {
        let tiles = TILES.of(ir, op);
        Tiling { order: ints_named(ir, op, "outer_dims_perm"), dims: ints_named(ir, op, "inner_dims_pos"), tiles }
    }

    /// The same, with numbers for the tile sizes that the type of the tiled side tells.
    pub(super) fn sharpened(mut self, packed: Type) -> Tiling {
        let outer_rank = extents(packed).len() - self.tiles.len();
        learn_extents(&mut self.tiles, &extents(packed)[outer_rank..]);
        self
    }

    /// Where a dimension of the plain side stands on the tiled side.
    pub(super) fn outer_positions(&self, rank: usize) -> Ints {
        if self.order.is_empty() { (0..rank as i64).collect() } else { inverted(self.order) }
    }

    /// The shape of the tiled side.
    pub(super) fn packed_shape(&self, plain: &[i64]) -> Ints {
        let mut shape = Ints::from_slice(plain);
        let tiles = static_half(&self.tiles);
        for (&dim, &tile) in self.dims.iter().zip(&tiles) {
            let extent = &mut shape[dim as usize];
            *extent = if *extent < 0 || tile <= 0 { DYNAMIC } else { (*extent as u64).div_ceil(tile as u64) as i64 };
        }
        if !self.order.is_empty() {
            shape = permuted(&shape, self.order);
        }
        shape.extend(tiles);
        shape
    }

    /// For each tile, whether it divides its dimension, if that is known.
    pub(super) fn divisions<'a>(
        &'a self,
        ir: &'a Ir,
        plain: &'a [i64],
        packed: &'a [i64],
    ) -> impl Iterator<Item = Option<bool>> + 'a {
        let outer = self.outer_positions(plain.len());
        self.dims.iter().zip(&self.tiles).map(move |(&dim, tile)| {
            let extent = Some(plain[dim as usize]).filter(|&extent| extent != DYNAMIC)?;
            // Equal tiles cannot make up an extent that their number does not divide.
            match (tile.constant(ir), packed[outer[dim as usize] as usize]) {
                (Some(tile), _) => Some(extent.checked_rem(tile)? == 0),
                (None, count) => (count > 0 && extent % count != 0).then_some(false),
            }
        })
    }
}

/// Whether the two sides are sure to fit each other. The verifier sees to that for static extents.
pub(super) fn is_speculatable(ir: &Ir, op: Op) -> bool {
    let tiling = Tiling::of(ir, op);
    let [plain, packed] = if op.is::<Pack>(ir) { [0, 1] } else { [1, 0] }.map(|index| op.operand(ir, index));
    let fits = |(dim, outer): (usize, i64)| match tiling.dims.contains(&(dim as i64)) {
        true => shape_of(ir, plain)[dim] != DYNAMIC && shape_of(ir, packed)[outer as usize] != DYNAMIC,
        false => have_same_extent(ir, (plain, dim), (packed, outer as usize)),
    };
    tiling.tiles.iter().all(|tile| tile.stored() > 0)
        && tiling.outer_positions(shape_of(ir, plain).len()).into_iter().enumerate().all(fits)
}
