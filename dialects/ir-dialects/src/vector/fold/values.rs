//! Folding the ops that make and rearrange whole vectors.

use ir_core::{Attr, FloatFormat, Folded, Folder, Type};

use crate::shared::edits::reroute;
use crate::shared::lists::ints;
use crate::shared::shapes::extents;
use crate::ub::attrs::is_poison;
use crate::vector::constants::{collect, respread};
use crate::vector::dims::{POISON_INDEX, dims, is_broadcastable, keeps_order, rank};
use crate::vector::masks::uniform_bounds;
use crate::vector::ops::{BitCast, Broadcast, ConstantMask, FromElements, ShapeCast, Shuffle, ToElements, Transpose};
use crate::vector::sources::{splat_source, uniform_bools};

/// `broadcast %v` to its own type becomes `%v`, and that of a uniform constant becomes a constant.
/// `broadcast(shape_cast %v)` becomes `broadcast %v`, if the cast only adds or drops leading units.
pub(in crate::vector) fn broadcast(ir: &mut Folder<'_>, op: Broadcast) -> Option<Folded> {
    let source = op.source(ir);
    let ty = op.result_type(ir, 0);
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    // A shape cast that only adds or drops leading units makes no difference here.
    if let Some(cast) = source.producer::<ShapeCast>(ir) {
        let earlier = cast.source(ir);
        let from = dims(earlier.ty(ir));
        let to = dims(source.ty(ir));
        if is_broadcastable(earlier.ty(ir), ty) && (from.ends_with(&to) || to.ends_with(&from)) {
            return reroute(ir, *op, 0, earlier);
        }
    }
    respread(ir.constant(0)?, ty).map(Folded::from)
}

/// `shape_cast %v` to its own type becomes `%v`, and that of a constant becomes a constant. It passes over another
/// `shape_cast`, and over a `transpose` that moves only units: they keep the row-major order.
pub(in crate::vector) fn shape_cast(ir: &mut Folder<'_>, op: ShapeCast) -> Option<Folded> {
    let source = op.source(ir);
    let ty = op.result_type(ir, 0);
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    if let Some(inner) = source.producer::<ShapeCast>(ir) {
        return reroute(ir, *op, 0, inner.source(ir));
    }
    if let Some(transpose) = source.producer::<Transpose>(ir) {
        let earlier = transpose.source(ir);
        if !keeps_order(earlier.ty(ir), ints(transpose.permutation(ir))) {
            return None;
        }
        return reroute(ir, *op, 0, earlier);
    }
    let constant = ir.constant(0)?;
    respread(constant, ty).or_else(|| Attr::dense_from_bytes(ty, &constant.as_dense()?.bytes())).map(Folded::from)
}

/// `bitcast %v` to its own type becomes `%v`, and `bitcast(bitcast %v)` one cast: the bits stay. A splat becomes a
/// splat of wider elements.
pub(in crate::vector) fn bitcast(ir: &mut Folder<'_>, op: BitCast) -> Option<Folded> {
    let source = op.source(ir);
    let ty = op.result_type(ir, 0);
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    if let Some(inner) = source.producer::<BitCast>(ir) {
        let earlier = inner.source(ir);
        return if earlier.ty(ir) == ty { Some(earlier.into()) } else { reroute(ir, *op, 0, earlier) };
    }
    // Copies of one element fill a wider one alike in either byte order.
    let splat = ir.constant(0)?.as_dense().filter(|dense| dense.is_splat())?;
    let from = splat.ty().element()?;
    let to = ty.element()?;
    let widens_floats = from.float_format() == Some(FloatFormat::F16) && to == Type::F32;
    let narrow = from.width().filter(|&width| width > 0)?;
    let wide = to.width()?;
    let widens_integers = from.is_integer() && to.is_integer() && narrow < wide && wide % narrow == 0;
    if !widens_floats && !widens_integers {
        return None;
    }
    let mut bits = splat.numbers().next()?.zext(wide);
    let mut filled = narrow;
    while filled < wide {
        bits = &bits | &bits.shl(filled);
        filled *= 2;
    }
    Attr::dense_from_numbers(ty, [bits]).map(Folded::from)
}

/// `transpose %v` becomes `%v` if it keeps the type and moves only units, and that of a uniform constant becomes a
/// constant.
pub(in crate::vector) fn transpose(ir: &mut Folder<'_>, op: Transpose) -> Option<Folded> {
    let source = op.source(ir);
    let ty = op.result_type(ir, 0);
    if let Some(constant) = ir.constant(0).and_then(|constant| respread(constant, ty)) {
        return Some(constant.into());
    }
    (source.ty(ir) == ty && keeps_order(ty, ints(op.permutation(ir)))).then(|| source.into())
}

/// `shuffle %a, %b` that picks just `%a` or just `%b` in order becomes that. Constants of rank 1 become a constant.
pub(in crate::vector) fn shuffle(ir: &mut Folder<'_>, op: Shuffle) -> Option<Folded> {
    let first = op.v1(ir);
    let second = op.v2(ir);
    let mask = ints(op.mask(ir));
    let &first_len = extents(first.ty(ir)).first()?;
    let &second_len = extents(second.ty(ir)).first()?;
    for (whole, start, length) in [(first, 0, first_len), (second, first_len, second_len)] {
        if mask.iter().copied().eq(start..start.saturating_add(length)) {
            return Some(whole.into());
        }
    }
    let constants = [ir.constant(0)?, ir.constant(1)?];
    let ty = op.result_type(ir, 0);
    // Any value will do for a lane of poison.
    let Some(filler) = constants.into_iter().find(|&constant| !is_poison(constant)) else {
        return Some(constants[0].into());
    };
    if rank(ty) != 1 || !constants.iter().all(|&constant| is_poison(constant) || constant.as_dense().is_some()) {
        return None;
    }
    let lanes = mask.iter().map(|&picked| {
        let (source, lane) =
            if picked < first_len { (constants[0], picked) } else { (constants[1], picked - first_len) };
        let (source, lane) = if picked == POISON_INDEX || is_poison(source) { (filler, 0) } else { (source, lane) };
        Some((source.as_dense()?, lane as usize))
    });
    collect(ty, lanes).map(Folded::from)
}

/// `from_elements(to_elements %v)` in the same order and type becomes `%v`, and constants become a constant.
pub(in crate::vector) fn from_elements(ir: &mut Folder<'_>, op: FromElements) -> Option<Folded> {
    let elements = op.elements(ir);
    let ty = op.result_type(ir, 0);
    if let Some(split) = elements.first()?.producer::<ToElements>(ir)
        && split.elements(ir) == elements
        && split.source(ir).ty(ir) == ty
    {
        return Some(split.source(ir).into());
    }
    Attr::dense(ty, &ir.constants().iter().copied().collect::<Option<Vec<Attr>>>()?).map(Folded::from)
}

/// `to_elements(from_elements %a, %b)` becomes `%a, %b`, as both are row-major. Those of a broadcast scalar all
/// become that scalar.
pub(in crate::vector) fn to_elements(ir: &mut Folder<'_>, op: ToElements) -> Option<Folded> {
    let source = op.source(ir);
    if let Some(joined) = source.producer::<FromElements>(ir) {
        return Some(joined.elements(ir).into());
    }
    Some(std::iter::repeat_n(splat_source(ir, source)?, op.results(ir).len()).collect())
}

/// `constant_mask` becomes `dense<false>` if a side is 0, and `dense<true>` if each is whole. A whole scalable side
/// means all its lanes.
pub(in crate::vector) fn constant_mask(ir: &mut Folder<'_>, op: ConstantMask) -> Option<Folded> {
    let ty = op.result_type(ir, 0);
    uniform_bools(ty, uniform_bounds(ints(op.mask_dim_sizes(ir)), ty)?).map(Folded::from)
}
