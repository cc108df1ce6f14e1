//! The canonicalization patterns of `complex`.

use ir_core::{Op, OpState, PatternSet, Rewriter};

use super::ops::{Bitcast, Create, Neg};
use crate::arith;
use crate::shared::edits::replace;

/// `bitcast(bitcast(x))`, where at least one is of this dialect, becomes `bitcast(x)`. Only if one op can go between
/// those types.
pub(super) fn merge_bitcasts(rw: &mut Rewriter<'_>, outer: Op) -> Option<()> {
    let inner = outer.operand(rw, 0).op(rw)?;
    if !(inner.is::<Bitcast>(rw) || inner.is::<arith::ops::Bitcast>(rw) && outer.is::<Bitcast>(rw)) {
        return None;
    }
    let source = inner.operand(rw, 0);
    let from = source.ty(rw);
    let to = outer.result_type(rw, 0);
    let is_cycle = inner == outer || source.op(rw) == Some(outer);
    let name = match (from.complex_part(), to.complex_part()) {
        _ if is_cycle => return None,
        (None, None) if [from, to].iter().all(|ty| ty.is_signless_integer() || ty.is_float()) => {
            arith::ops::Bitcast::NAME
        }
        (Some(_), None) | (None, Some(_)) => Bitcast::NAME,
        _ if from == to => Bitcast::NAME,
        _ => return None,
    };
    let state = OpState::new(name, outer.location(rw)).operand(source).result(to);
    replace(rw, outer, state)
}

/// `re(neg(create(a, b)))` becomes `-a`. A negation only flips the sign of each part, so no flag is needed.
pub(super) fn part_of_negation<const INDEX: usize>(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let negation: Neg = op.operand(rw, 0).producer(rw)?;
    let part = negation.complex(rw).producer::<Create>(rw)?.operand(rw, INDEX);
    let state = arith::ops::NegF::at(op.location(rw)).operand(part);
    replace(rw, op, state)
}

/// Adds the patterns that start at an op of another dialect.
pub(super) fn add_to_other_dialects(patterns: &mut PatternSet) {
    patterns.add(arith::ops::Bitcast::NAME, "bitcast-of-complex-bitcast", merge_bitcasts);
}
