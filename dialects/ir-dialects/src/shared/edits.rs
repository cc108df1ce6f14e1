//! Small edits that end a fold or a pattern, and the checks that go with them. Those that use an existing value
//! allow for graph regions, where an op may use its own results.

use ir_core::{Folded, Folder, Ir, Op, OpState, OpView, Rewriter, Value, Walk};

/// Replaces `op` by a new op.
pub(crate) fn replace(rw: &mut Rewriter<'_>, op: impl OpView, state: OpState) -> Option<()> {
    rw.replace_with(op, state);
    Some(())
}

/// Whether one of `values` is a result of `op`.
pub(crate) fn has_result_of(ir: &Ir, op: Op, values: &[Value]) -> bool {
    values.iter().any(|value| value.op(ir) == Some(op))
}

/// Replaces `op` by `values`, unless one of them is its own result.
pub(crate) fn replace_acyclic(rw: &mut Rewriter<'_>, op: Op, values: &[Value]) -> Option<()> {
    (!has_result_of(rw, op, values)).then(|| rw.replace(op, values))
}

/// The last of `first`, `earlier(first)`, and so on, unless that is far. A rewrite that went back link by link
/// would take quadratic time for many users of a long chain, and would never leave a cycle.
pub(crate) fn chain_start<T>(first: T, earlier: impl Fn(&T) -> Option<T>) -> Option<T> {
    const MOST_LINKS: usize = 32;
    let (links, start) = std::iter::successors(Some(first), earlier).take(MOST_LINKS + 1).enumerate().last()?;
    (links < MOST_LINKS).then_some(start)
}

/// Folds `op` in place by making `source` its operand number `index`, unless it is that already.
pub(crate) fn reroute(ir: &mut Folder<'_>, op: Op, index: usize, source: Value) -> Option<Folded> {
    (op.operand(ir, index) != source).then(|| {
        ir.set_operand(op, index, source);
        Folded::InPlace
    })
}

/// Folds `op` in place, by using what `better` finds for each operand from number `first` on.
pub(crate) fn bypass(
    ir: &mut Ir,
    op: Op,
    first: usize,
    better: impl Fn(&Ir, Value) -> Option<Value>,
) -> Option<Folded> {
    let mut folded = None;
    for index in first..op.operands(ir).len() {
        if let Some(value) = better(ir, op.operand(ir, index)) {
            ir.set_operand(op, index, value);
            folded = Some(Folded::InPlace);
        }
    }
    folded
}

/// How many ops [`always_follows`] looks at, so that many questions take linear time.
const MAX_BETWEEN: usize = 256;

/// Whether `later` is sure to run once `earlier` has. Only then does what it promises, such as the extent in
/// a cast, already hold at `earlier`. A condition may guard it, and so may an assertion or a call that exits.
pub(crate) fn always_follows(ir: &Ir, earlier: Op, later: Op) -> bool {
    if earlier.block(ir) != later.block(ir) || !earlier.is_before(ir, later) {
        return false;
    }
    let mut budget = MAX_BETWEEN;
    let mut visit = |op: Op| {
        budget -= 1;
        let returns = op.own_effects(ir).is_some_and(|effects| effects.iter().all(|effect| effect.value.is_some()));
        if returns && budget > 0 { Walk::Enter } else { Walk::Stop }
    };
    let following = std::iter::successors(earlier.next(ir), |op| op.next(ir));
    following.take_while(|&op| op != later).all(|op| op.walk(ir, &mut visit))
}
