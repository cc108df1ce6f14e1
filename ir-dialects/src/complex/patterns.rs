//! Canonicalization patterns.

use ir_core::{Op, OpState, Rewriter};

use super::{Bitcast, Create, Neg};
use crate::arith;

/// Two bitcasts, of which at least one is of this dialect, become one.
pub(super) fn merge_bitcasts(rewriter: &mut Rewriter<'_>, outer: Op) -> Option<()> {
    let inner = outer.operand(rewriter, 0).op(rewriter)?;
    (inner.is::<Bitcast>(rewriter) || inner.is::<arith::Bitcast>(rewriter) && outer.is::<Bitcast>(rewriter))
        .then_some(())?;
    let source = inner.operand(rewriter, 0);
    let (from, to) = (source.ty(rewriter), outer.result_type(rewriter, 0));
    let is_cycle = inner == outer || source.op(rewriter) == Some(outer);
    let name = match (from.complex_part(), to.complex_part()) {
        _ if is_cycle => return None,
        (None, None) if [from, to].iter().all(|ty| ty.is_signless_integer() || ty.is_float()) => arith::Bitcast::NAME,
        (Some(_), None) | (None, Some(_)) => Bitcast::NAME,
        _ if from == to => Bitcast::NAME,
        _ => return None,
    };
    let state = OpState::new(name, outer.location(rewriter)).operand(source).result(to);
    rewriter.replace_with(outer, state);
    Some(())
}

/// `re(neg(create(a, b)))` becomes `-a`.
pub(super) fn part_of_negation<const INDEX: usize>(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let negation: Neg = op.operand(rewriter, 0).producer(rewriter)?;
    let part = negation.complex(rewriter).producer::<Create>(rewriter)?.operand(rewriter, INDEX);
    let state = arith::NegF::at(op.location(rewriter)).operand(part);
    rewriter.replace_with(op, state);
    Some(())
}
