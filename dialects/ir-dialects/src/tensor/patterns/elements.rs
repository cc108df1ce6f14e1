//! Patterns that find an element or an extent without the tensor that it belongs to.

use ir_core::{Mapping, Op, OpState, Rewriter, Walk};
use rustc_hash::FxHashSet;

use crate::arith::build::{self, CastOp};
use crate::arith::ops::IndexCast;
use crate::shared::edits::replace;
use crate::shared::queries::{dynamic_dim, replace_dim};
use crate::shared::shapes::{extent_from, shape_of};
use crate::tensor::casts::CASTS;
use crate::tensor::destination::shape_source;
use crate::tensor::ops::{Dim, Empty, Extract, FromElements, Generate, Reshape, Splat};

/// `extract (cast %t)[%i]` becomes `extract %t[%i]`, if `%t` is ranked. A cast changes no element.
pub(in crate::tensor) fn extract_of_cast(rw: &mut Rewriter<'_>, extract: Extract) -> Option<()> {
    let source = CASTS.source(rw, extract.tensor(rw))?;
    source.ty(rw).rank().map(|_| rw.set_operand(extract, 0, source))
}

/// `extract (index_cast %t)[%i]` becomes `index_cast(extract %t[%i])`: the cast works element by element.
pub(in crate::tensor) fn extract_of_index_cast(rw: &mut Rewriter<'_>, extract: Extract) -> Option<()> {
    let source = extract.tensor(rw).producer::<IndexCast>(rw)?.operand(rw, 0);
    let location = extract.location(rw);
    source.ty(rw).rank()?;
    let element = rw.value(Extract::at(location).operand(source).operands(extract.indices(rw)));
    replace(rw, extract, build::cast(CastOp::IndexCast, element, extract.result_type(rw, 0), location))
}

/// `extract (generate { body })[%i]` becomes a copy of `body` at `%i`. The body must have no effects: one that
/// reads memory must run where it stands.
pub(in crate::tensor) fn extract_of_generate(rw: &mut Rewriter<'_>, extract: Extract) -> Option<()> {
    /// In a chain of bodies that each extract twice from the one before, the copies would double at each link.
    const MOST_COPIED: usize = 64;

    let generate: Generate = extract.tensor(rw).producer(rw)?;
    let mut size = 0;
    let is_small = generate.body(rw).walk(rw, &mut |_| {
        size += 1;
        if size > MOST_COPIED { Walk::Stop } else { Walk::Enter }
    });
    if !is_small || !generate.has_no_effects(rw) || generate.contains(rw, *extract) {
        return None;
    }
    let body = generate.body(rw).entry(rw)?;
    let mut ops: Vec<Op> = body.ops(rw).collect();
    let yielded = Some(ops.pop()?.operand(rw, 0)).filter(|&value| value != extract.element(rw))?;
    let mut mapping = Mapping::default();
    mapping.insert_all(body.arguments(rw), extract.indices(rw));
    for op in ops {
        rw.clone_op(op, &mut mapping);
    }
    rw.replace(extract, &[mapping.value(yielded)]);
    Some(())
}

/// `reshape(splat %x)` becomes `splat %x` of the final type, and likewise for `from_elements`, whose order is
/// row-major. Both types must be static.
pub(in crate::tensor) fn reshape_of_elements(rw: &mut Rewriter<'_>, reshape: Op) -> Option<()> {
    let source = reshape.operand(rw, 0);
    let ty = reshape.result_type(rw, 0);
    let maker = source.op(rw).filter(|op| op.is::<Splat>(rw) || op.is::<FromElements>(rw))?;
    if source.ty(rw).element_count()? != ty.element_count()? {
        return None;
    }
    replace(rw, reshape, OpState::new(maker.name(rw), reshape.location(rw)).operands(maker.operands(rw)).result(ty))
}

/// `dim(cast %t)`, and `dim` of a result that was written into `%t`, become `dim %t`. Such an op keeps the extents
/// of its destination, which a loop need not.
pub(in crate::tensor) fn dim_of_same_shape(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    const LONG_CHAIN: usize = 8;
    let mut first = shape_source(rw, dim.source(rw))?;
    let mut seen = FxHashSet::default();
    while let Some(earlier) = shape_source(rw, first) {
        // In a graph region the chain may be a cycle.
        first = seen.insert(earlier).then_some(earlier)?;
    }
    rw.set_operand(dim, 0, first);
    // Walking a long chain once for each question about it would take quadratic time.
    let mut reached = FxHashSet::default();
    let mut pending = if seen.len() < LONG_CHAIN { Vec::new() } else { vec![first] };
    while let Some(tensor) = pending.pop() {
        for user in tensor.users(rw).collect::<Vec<_>>() {
            if user.is::<Dim>(rw) && tensor != first {
                rw.set_operand(user, 0, first);
            }
            let later = user.results(rw).iter().filter(|&&result| shape_source(rw, result) == Some(tensor));
            pending.extend(later.filter(|&&result| reached.insert(result)));
        }
    }
    Some(())
}

/// `dim(reshape %t(%shape)), %i` becomes `extract %shape[%i]`, in the place of the `dim`. A tensor never changes.
pub(in crate::tensor) fn dim_of_reshape(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    let reshape = dim.source(rw).producer::<Reshape>(rw)?;
    let location = dim.location(rw);
    replace_dim(rw, *dim, Extract::at(location).operand(reshape.shape(rw)).operand(dim.index(rw)))
}

/// `dim(empty(%n)), 0` becomes `%n`, if the index is a constant in range.
pub(in crate::tensor) fn dim_of_empty(rw: &mut Rewriter<'_>, dim: Dim) -> Option<()> {
    let empty = dim.source(rw).producer::<Empty>(rw)?;
    let shape = shape_of(rw, dim.source(rw));
    let index = dynamic_dim(rw, *dim)?;
    let size = extent_from(shape, empty.sizes(rw), index)?.value()?;
    CASTS.replace(rw, *dim, size)
}
