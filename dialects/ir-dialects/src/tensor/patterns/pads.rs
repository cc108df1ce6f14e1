//! Patterns for `tensor.pad`.

use ir_core::{Attr, DYNAMIC, Ir, Rewriter, Type, Value};

use crate::shared::edits::always_follows;
use crate::shared::mixed::{Mixed, MixedList, StoredList, fold_mixed, static_half};
use crate::shared::shapes::{extents, join_shapes, shape_of};
use crate::shared::slice::Slice;
use crate::tensor::casts::{CASTS, only_forgets};
use crate::tensor::ops::{Cast, ExtractSlice, Pad};
use crate::tensor::sizes::{padded_shape, sum_of};

fn is_zero(ir: &Ir, entry: &Mixed) -> bool {
    entry.constant(ir) == Some(0)
}

fn redirect(rw: &mut Rewriter<'_>, pad: Pad, source: Value, low: &[Mixed], high: &[Mixed]) {
    rw.modify(pad, |ir| {
        ir.set_operand(*pad, 0, source);
        StoredList { numbers: "static_low", values: "low" }.set(ir, *pad, low);
        StoredList { numbers: "static_high", values: "high" }.set(ir, *pad, high);
    });
}

/// The result type of `pad`, with all that the shape of a source and margins tell about it, unless they contradict it.
fn sharpest_type(ir: &Ir, pad: Pad, source: &[i64], low: &[Mixed], high: &[Mixed]) -> Option<Type> {
    let former = pad.result_type(ir, 0);
    let shape = padded_shape(source, &static_half(low), &static_half(high));
    if !shape.iter().all(|&extent| extent >= 0 || extent == DYNAMIC) {
        return None;
    }
    Some(former.with_shape(&join_shapes(&shape, extents(former))?))
}

/// `pad %t low[0] high[0]` becomes `cast %t`, unless it is `nofold`. With no margin, the body never runs.
pub(in crate::tensor) fn no_margin(rw: &mut Rewriter<'_>, pad: Pad) -> Option<()> {
    let (low, high) = pad.margins(rw);
    let source = pad.source(rw);
    let is_idle = pad.nofold(rw).is_none() && low.iter().chain(&high).all(|margin| is_zero(rw, margin));
    let ty = pad.result_type(rw, 0);
    (is_idle && source.ty(rw).has_compatible_shape(ty) && source.ty(rw).element() == ty.element())
        .then(|| CASTS.replace(rw, *pad, source))?
}

/// `pad(cast %t)` becomes `cast(pad %t)`, if the cast only forgets and `%t` does not contradict the result.
pub(in crate::tensor) fn pad_of_cast(rw: &mut Rewriter<'_>, pad: Pad) -> Option<()> {
    let source = CASTS.sharper(rw, pad.source(rw))?;
    let (low, high) = pad.margins(rw);
    let ty = sharpest_type(rw, pad, shape_of(rw, source), &low, &high)?;
    rw.set_operand(pad, 0, source);
    CASTS.retype_results(rw, *pad, &[ty]);
    Some(())
}

/// `cast(pad %t) : tensor<4xf32>` becomes `pad %t : tensor<4xf32>`. The cast must be the only user, and be sure to
/// run: under a guard, its extent may hold only when the guard does.
pub(in crate::tensor) fn pad_before_cast(rw: &mut Rewriter<'_>, pad: Pad) -> Option<()> {
    let result = Some(pad.result(rw)).filter(|result| result.has_one_use(rw))?;
    let cast = result.users(rw).next()?.cast::<Cast>(rw).filter(|cast| always_follows(rw, *pad, **cast))?;
    let ty = Some(cast.result_type(rw, 0)).filter(|&ty| only_forgets(ty, result.ty(rw)))?;
    rw.modify(pad, |ir| ir.set_type(result, ty));
    rw.replace(cast, &[result]);
    Some(())
}

/// `pad %t low[%c1]` becomes `cast(pad %t low[1])`, if the type gains from it and is not contradicted.
pub(in crate::tensor) fn margin_constants(rw: &mut Rewriter<'_>, pad: Pad) -> Option<()> {
    let source = pad.source(rw);
    let (mut low, mut high) = pad.margins(rw);
    fold_mixed(rw, &mut low, |_| true);
    fold_mixed(rw, &mut high, |_| true);
    let ty = sharpest_type(rw, pad, shape_of(rw, source), &low, &high).filter(|&ty| ty != pad.result_type(rw, 0))?;
    redirect(rw, pad, source, &low, &high);
    CASTS.retype_results(rw, *pad, &[ty]);
    Some(())
}

/// `pad(pad %t high[1]) high[2]` becomes `pad %t high[3]`, if both pad with one value and neither is `nofold`. No
/// margin may be a negative constant; the op gives a negative value no meaning.
pub(in crate::tensor) fn merge_pads(rw: &mut Rewriter<'_>, outer: Pad) -> Option<()> {
    let inner = outer.source(rw).producer::<Pad>(rw).filter(|&inner| inner != outer)?;
    if outer.nofold(rw).or(inner.nofold(rw)).is_some() || outer.padding(rw)? != inner.padding(rw)? {
        return None;
    }
    let (outer_low, outer_high) = outer.margins(rw);
    let (inner_low, inner_high) = inner.margins(rw);
    let mut all = [&outer_low, &outer_high, &inner_low, &inner_high].into_iter().flatten();
    // What a negative margin cuts off does not come back.
    if all.any(|margin| margin.constant(rw).is_some_and(|margin| margin < 0)) {
        return None;
    }
    let location = outer.location(rw);
    let [high, low] = [(&outer_high, &inner_high), (&outer_low, &inner_low)].map(|(outer, inner)| {
        outer.iter().zip(inner).map(|(&outer, &inner)| sum_of(rw, &[outer, inner], location)).collect::<MixedList>()
    });
    let source = inner.source(rw);
    let ty = sharpest_type(rw, outer, shape_of(rw, source), &low, &high)?;
    redirect(rw, outer, source, &low, &high);
    CASTS.retype_results(rw, *outer, &[ty]);
    Some(())
}

/// A pad at the high ends of a slice with unit strides and all dimensions.
struct PaddedSlice {
    source: Value,
    slice: Slice,
    high: MixedList,
    padding: Attr,
}

impl PaddedSlice {
    fn of(ir: &Ir, pad: Pad) -> Option<Self> {
        let extract: ExtractSlice = pad.source(ir).producer(ir)?;
        let slice = Slice::of(ir, *extract);
        let (low, high) = pad.margins(ir);
        let fits =
            slice.sizes.len() == low.len() && slice.has_unit_strides(ir) && low.iter().all(|low| is_zero(ir, low));
        fits.then_some(Self { source: extract.source(ir), slice, high, padding: pad.padding(ir)?.constant(ir)? })
    }
}

/// `pad(extract_slice(pad(extract_slice %t)))` becomes `pad(extract_slice %t)`.
/// Both must pad only high ends, with one constant. Each dimension may be shifted or padded by only one of the two
/// steps, and the second slice must take all of one that the first has padded.
pub(in crate::tensor) fn crossed_pads(rw: &mut Rewriter<'_>, pad: Pad) -> Option<()> {
    let mut second = PaddedSlice::of(rw, pad)?;
    let first = PaddedSlice::of(rw, second.source.producer::<Pad>(rw).filter(|first| first.nofold(rw).is_none())?)?;
    if first.padding != second.padding {
        return None;
    }
    for (dim, &extent) in shape_of(rw, second.source).iter().enumerate() {
        let is_untouched = |step: &PaddedSlice| is_zero(rw, &step.high[dim]) && is_zero(rw, &step.slice.offsets[dim]);
        if is_untouched(&second) {
            second.slice.offsets[dim] = first.slice.offsets[dim];
        } else if !is_untouched(&first) {
            return None;
        }
        if !is_zero(rw, &first.high[dim]) {
            if second.slice.sizes[dim].constant(rw)? != extent {
                return None;
            }
            second.slice.sizes[dim] = first.slice.sizes[dim];
            second.high[dim] = first.high[dim];
        }
    }
    if second.slice.first_out_of_bounds(shape_of(rw, first.source)).is_some() {
        return None;
    }
    let ty = first.source.ty(rw).with_shape(&second.slice.shape());

    let high: MixedList =
        second.high.iter().map(|high| if is_zero(rw, high) { Mixed::Static(0) } else { *high }).collect();
    let low = pad.margins(rw).0;
    let padded = sharpest_type(rw, pad, extents(ty), &low, &high)?;
    let source = rw.value(second.slice.add_to(ExtractSlice::at(pad.location(rw)).operand(first.source)).result(ty));
    redirect(rw, pad, source, &low, &high);
    CASTS.retype_results(rw, *pad, &[padded]);
    Some(())
}
