//! Loops whose parts or rules have changed.

use ir_core::{
    Attr, DYNAMIC, Era, InsertPoint, Ir, Op, OpParser, OpState, ParseResult, Rewriter, Type, Values, Verdict, ensure,
};

use super::edit::{heir, needs, replace, set_segments, take};
use super::{OldOp, today};
use crate::affine::legalize;
use crate::scf::ops::{InParallel, Parallel, Reduce, Yield};
use crate::shared::syntax::{parse_carried, parse_induction_variables};

pub(super) const OPS: &[OldOp] = &[OldOp { names: "scf.foreach_thread", parse: parse_threads, translate: threads }];

/// threads = induction-variables "in" "(" values ")" ("shared_outs" assignments)? ("->" types)? region attr-dict
fn parse_threads(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let mut arguments = parse_induction_variables(p)?;
    p.expect("in")?;
    let counts = p.list("(", ")", OpParser::operand)?;
    state.operands = p.resolve_each(&counts, Type::INDEX)?;
    if p.at("shared_outs") {
        let shared = parse_carried(p, "shared_outs", state, &mut arguments)?;
        state.operands.extend(shared);
    } else {
        state.result_types = p.optional_arrow_types()?;
    }
    let body = p.region(&arguments)?;
    p.ensure_terminator(body, InParallel::NAME, state.location);
    state.regions.push(body);
    p.attr_dict(state)
}

fn threads(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let (counts, mut shared): (Values, Values) =
        op.operands(rw).iter().copied().partition(|value| value.ty(rw).is_index());
    take(rw, op, "operand_segment_sizes");
    if op.attribute(rw, "thread_dim_mapping") == Some(Attr::array(&[])) {
        take(rw, op, "thread_dim_mapping");
    }
    // In LLVM 15 each write gave a result, and named the tensor that it starts from itself.
    if shared.is_empty() && !op.results(rw).is_empty() {
        let body = op.regions(rw).first().and_then(|region| region.only_block(rw));
        let end = body.and_then(|body| body.last_op(rw)).filter(|end| end.is::<InParallel>(rw));
        let (body, end) = body.zip(end).ok_or_else(|| needs("one block that ends in its writes"))?;
        for write in end.regions(rw).iter().flat_map(|region| region.ops(rw)).collect::<Vec<_>>() {
            let &target = write.operands(rw).get(1).ok_or_else(|| needs("a destination for each write"))?;
            let argument = rw.add_argument(body, target.ty(rw), op.location(rw));
            rw.set_operand(write, 1, argument);
            shared.push(target);
        }
    }
    let each = |number| Attr::i64_array(&vec![number; counts.len()]);
    let state = heir(rw, op, "scf.forall").operands(&[]).operands(&counts).operands(&[]).operands(&shared);
    let state = state.with("staticLowerBound", each(0)).with("staticUpperBound", each(DYNAMIC));
    replace(rw, op, state.with("staticStep", each(1)))
}

/// The bounds of an `affine.for` had other names, and their maps told how many operands each takes.
pub(super) fn name_bounds(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    if op.property(rw, "lowerBoundMap").is_some() || op.attribute(rw, "lower_bound").is_none() {
        return Ok(());
    }
    let mut sizes = [0, 0, op.operands(rw).len() as i64];
    for (side, (old, new)) in
        [("lower_bound", "lowerBoundMap"), ("upper_bound", "upperBoundMap")].into_iter().enumerate()
    {
        let map = take(rw, op, old).and_then(Attr::as_affine_map).ok_or_else(|| needs(&format!("a map in `{old}`")))?;
        rw.set_attribute(op, new, map);
        sizes[side] = map.num_inputs().into();
        sizes[2] -= sizes[side];
    }
    ensure!(sizes[2] >= 0, "needs an operand for each input of its bounds");
    set_segments(rw, op, &sizes);
    Ok(())
}

pub(super) fn has_stricter_rules(ir: &Ir, op: Op) -> bool {
    op.is::<Parallel>(ir) || legalize::applies_to(ir, op)
}

pub(super) fn meet_rules(rw: &mut Rewriter<'_>, op: Op, era: Era) -> Verdict {
    // Today's verifier lets pass what comes from unknown ops, but `mlir-opt` does not.
    if op.is::<Parallel>(rw) { gather_reductions(rw, op) } else { legalize::run(rw, op, era == Era::Early) }
}

/// Each reduction of an `scf.parallel` was an op of its own, anywhere before an `scf.yield`.
fn gather_reductions(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let Some(body) = op.regions(rw).first().and_then(|region| region.only_block(rw)) else { return Ok(()) };
    let Some(end) = body.last_op(rw) else { return Ok(()) };
    let mut parts: Vec<Op> = body.ops(rw).filter(|inner| inner.is::<Reduce>(rw)).collect();
    if end.is::<Yield>(rw) && end.operands(rw).is_empty() && end.regions(rw).is_empty() {
        parts.push(end);
    } else if parts.last() != Some(&end) || parts.len() == 1 {
        return Ok(());
    }
    ensure!(parts.iter().all(|part| part.results(rw).is_empty()), "has a reduction or a terminator with results");
    let mut state = OpState::new(today("scf.reduce"), parts[0].location(rw));
    for &part in &parts {
        state.add_operands(part.operands(rw));
        state.set_all(part.attributes(rw));
        for old in part.regions(rw).to_vec() {
            let new = rw.modify(part, Ir::create_region);
            rw.move_blocks(old, new, None);
            state.regions.push(new);
        }
    }
    rw.at(InsertPoint::End(body), |rw| rw.insert(state));
    for part in parts {
        rw.erase(part);
    }
    Ok(())
}
