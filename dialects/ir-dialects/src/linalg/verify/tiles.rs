//! The rules of `linalg.pack` and `linalg.unpack`.

use ir_core::{Ir, Op, Type, Verdict, bail, compatible_shapes, ensure};

use crate::linalg::ops::Pack;
use crate::linalg::tiling::{TILES, Tiling, sides};
use crate::shared::mixed::{static_half, verify_mixed};
use crate::shared::permutations::position_mask;
use crate::shared::shapes::extents;
use crate::shared::verify::spell;

pub(in crate::linalg) fn relayout(ir: &Ir, op: Op) -> Verdict {
    let (plain, packed) = sides(ir, op);
    let tiling = Tiling::of(ir, op);
    let rank = extents(plain).len();
    let (numbers, values) = TILES.halves(ir, op);
    verify_mixed("tile size", tiling.dims.len(), numbers, values)?;
    ensure!(
        position_mask(tiling.dims, rank).is_some(),
        "needs `inner_dims_pos` to be distinct dimensions of `{plain}`"
    );
    ensure!(
        tiling.order.is_empty() || tiling.order.len() == rank && position_mask(tiling.order, rank).is_some(),
        "needs `outer_dims_perm` to be a permutation of the dimensions of `{plain}`"
    );
    tiled_shapes(ir, op, &tiling, plain, packed)
}

/// Checks that `op` could have this tiling and these types.
pub(in crate::linalg) fn tiled_shapes(ir: &Ir, op: Op, tiling: &Tiling, plain: Type, packed: Type) -> Verdict {
    ensure!(tiling.tiles.iter().all(|tile| tile.constant(ir) != Some(0)), "has a tile of size 0");
    let wanted = tiling.packed_shape(extents(plain));
    ensure!(
        compatible_shapes(&wanted, extents(packed)) && extents(packed).ends_with(&static_half(&tiling.tiles)),
        "needs `{packed}` to have the shape {}",
        spell(&wanted)
    );
    match op.cast::<Pack>(ir).map(|pack| pack.padding_value(ir)) {
        Some(Some(padding)) if Some(padding.ty(ir)) != plain.element() => {
            bail!("cannot pad a `{plain}` with a `{}`", padding.ty(ir))
        }
        Some(None) if tiling.divisions(ir, extents(plain), extents(packed)).any(|divides| divides == Some(false)) => {
            bail!("needs a `padding_value`, as its tiles do not divide `{plain}`")
        }
        _ => Ok(()),
    }
}
