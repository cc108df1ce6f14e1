//! The kinds of effects that the ops have. An op that is given none of these may have any.

use ir_core::interfaces::EffectKind;
use ir_core::{Ir, Op, OpDefBuilder, Traits};

/// Extents that turn out to differ are undefined behavior, so only an op whose shapes the verifier has seen in full
/// may run where the program would not have run it.
pub(crate) fn has_static_shapes(ir: &Ir, op: Op) -> bool {
    let mut types = op.operands(ir).iter().chain(op.results(ir)).map(|value| value.ty(ir));
    types.all(|ty| !ty.is_shaped() || ty.has_static_shape())
}

/// For an op that only computes its results.
pub(crate) fn pure(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::NO_EFFECTS).speculatable_if(has_static_shapes)
}

/// For an op that only computes its results, with its regions.
pub(crate) fn as_pure_as_its_regions(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::RECURSIVE_EFFECTS | Traits::RECURSIVELY_SPECULATABLE).speculatable_if(has_static_shapes)
}

/// For an op that is defined only for some values of its operands.
pub(crate) fn partial(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::NO_EFFECTS)
}

/// For an op that may be dropped if it is unused, but is neither merged with its like nor moved.
pub(crate) fn unique(op: OpDefBuilder) -> OpDefBuilder {
    op.effects(|ir, op: Op, effects| {
        effects.extend(op.results(ir).iter().map(|&result| EffectKind::Allocate.on(result)));
    })
}

/// For an op that talks to other devices or the host, or draws on a hidden state.
pub(crate) fn observable(op: OpDefBuilder) -> OpDefBuilder {
    op.global_effect(EffectKind::Read).global_effect(EffectKind::Write)
}
