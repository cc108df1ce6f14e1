//! The patterns of `scf.if`, `scf.index_switch` and `scf.execute_region`.

use ir_core::interfaces::{Branch, Callable};
use ir_core::{Attr, InsertPoint, Ir, Op, OpView, Region, Rewriter, Types, Value, Values, Walk};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::arith::build::{BinaryOp, binary, constant, select};
use crate::scf::fold::negated;
use crate::scf::lower::inline_blocks;
use crate::scf::ops::{ExecuteRegion, If, IndexSwitch, Yield};
use crate::shared::conditions::{FEW_USES, positions_in, set_to_bool};
use crate::shared::edits::has_result_of;
use crate::shared::regions::{block_of, can_dissolve, exit_of, replace_by_region, with_regions_of, yielded};
use crate::ub::ops::Unreachable;

/// From this length on, a row of ops in one block is rewritten in one step. One by one, each step would
/// cost as much as the whole row.
const LONG_ROW: usize = 16;

/// How many ops or uses are searched in vain for a condition. Without a limit, a region that grows by
/// merging would be searched again after each merge.
const LONG_SEARCH: usize = 256;

impl If {
    /// The region that runs when the condition is `holds`.
    fn branch(self, ir: &Ir, holds: bool) -> Region {
        self.region(ir, usize::from(!holds))
    }

    /// What that region yields.
    fn yielded(self, ir: &Ir, holds: bool) -> &[Value] {
        Some(self.branch(ir, holds)).filter(|region| !region.is_empty(ir)).map_or(&[], |region| yielded(ir, region))
    }

    /// Whether its `else` region is missing or only yields.
    pub(super) fn has_idle_else(self, ir: &Ir) -> bool {
        self.else_region(ir).entry(ir).is_none_or(|block| block.only_op(ir).is_some())
    }
}

/// Whether `op` tests `condition` (true) or its negation (false), if it is a conditional that does either.
fn polarity(ir: &Ir, op: Op, condition: Value) -> Option<(If, bool)> {
    let op = op.cast::<If>(ir)?;
    let own = op.condition(ir);
    let is_related = own == condition || negated(ir, own) == Some(condition) || negated(ir, condition) == Some(own);
    is_related.then_some((op, own == condition))
}

/// `if %c { a } else { b }; if %c { x } else { y }` becomes `if %c { a; x } else { b; y }`, and likewise with `!%c`.
/// Only for neighbours, so that nothing changes its order.
pub(in crate::scf) fn merge_with_previous(rw: &mut Rewriter<'_>, op: If) -> Option<()> {
    let first = op.previous(rw)?.cast::<If>(rw)?;
    let condition = first.condition(rw);
    let neighbours = std::iter::successors(Some(*first), |op| op.next(rw));
    let mut row: SmallVec<[(If, bool); LONG_ROW]> = neighbours.map_while(|op| polarity(rw, op, condition)).collect();
    row.get(1)?;
    row.truncate(if row.len() < LONG_ROW { 2 } else { row.len() });
    forward_results_within(rw, &row)?;

    let types: Types = row.iter().flat_map(|member| member.0.result_types(rw)).collect();
    rw.set_insert_point(InsertPoint::Before(*row.last()?.0));
    let merged = If::wrap(rw.insert(If::at(op.location(rw)).operand(condition).results(&types)));
    for holds in [true, false] {
        let target = merged.branch(rw, holds);
        let mut values = Values::new();
        for &(member, is_same) in &row {
            let source = member.branch(rw, holds == is_same);
            values.extend_from_slice(member.yielded(rw, holds == is_same));
            match (source.entry(rw), target.entry(rw)) {
                (Some(block), Some(end)) => {
                    rw.erase(exit_of(rw, target));
                    rw.inline_block(block, InsertPoint::End(end), &[]);
                }
                _ => rw.move_blocks(source, target, None),
            }
        }
        if !target.is_empty(rw) {
            set_yielded(rw, target, &values);
        }
    }
    let results = Values::from(merged.results(rw));
    let mut rest = &results[..];
    for (member, _) in row {
        rw.replace(member, rest.split_off(..member.results(rw).len())?);
    }
    Some(())
}

/// Within a row that is being merged, uses what a member yields in place of its results. Fails without
/// a change if a result is needed as a whole, as it may be in a graph region.
fn forward_results_within(rw: &mut Rewriter<'_>, row: &[(If, bool)]) -> Option<()> {
    if row.iter().all(|member| member.0.is_unused(rw)) {
        return Some(());
    }
    let block = row[0].0.block(rw)?;
    if block.region(rw)?.is_graph(rw) && !row.iter().all(|member| is_used_only_later(rw, *member.0)) {
        return None;
    }
    let regions =
        |&(member, is_same): &(If, bool)| [true, false].map(|holds| (member.branch(rw, holds == is_same), holds));
    let branches: FxHashMap<Region, bool> = row.iter().flat_map(regions).collect();
    for &(member, is_same) in row {
        for index in 0..member.results(rw).len() {
            for operand in member.result(rw, index).uses(rw).collect::<Vec<_>>() {
                let mut around =
                    std::iter::successors(operand.op().parent_region(rw), |region| region.parent_region(rw));
                if let Some(&holds) = around.find_map(|region| branches.get(&region)) {
                    rw.set_operand(operand.op(), operand.index(), member.yielded(rw, holds == is_same)[index]);
                }
            }
        }
    }
    Some(())
}

fn is_used_only_later(ir: &Ir, op: Op) -> bool {
    let is_later =
        |user| op.block(ir).and_then(|block| block.op_holding(ir, user)).is_some_and(|user| op.is_before(ir, user));
    op.results(ir).iter().all(|result| result.users(ir).all(is_later))
}

/// `if %a { if %b { x } }` becomes `if %a && %b { x }`. Only if neither does anything else, and both give the same when
/// `%b` fails as when `%a` does. `%b` may be poison where `%a` fails, which `andi` would pass on and `select` does not.
pub(in crate::scf) fn merge_with_nested(rw: &mut Rewriter<'_>, op: If) -> Option<()> {
    let inner = op.then_region(rw).entry(rw)?.first_op(rw)?.cast::<If>(rw)?;
    if inner.next(rw)?.next(rw).is_some() || !op.has_idle_else(rw) || !inner.has_idle_else(rw) {
        return None;
    }
    let mut if_true = Values::from(op.yielded(rw, true));
    let if_false = Values::from(op.yielded(rw, false));
    // The results that the inner condition has no say in.
    let mut selected: SmallVec<[usize; 4]> = SmallVec::new();
    for (position, value) in if_true.iter_mut().enumerate() {
        if value.op(rw) == Some(*inner) {
            let index = value.index(rw);
            if inner.yielded(rw, false)[index] != if_false[position] {
                return None;
            }
            *value = inner.yielded(rw, true)[index];
        } else {
            selected.push(position);
        }
    }
    let condition = op.condition(rw);
    let location = op.location(rw);
    let never = rw.value(constant(Attr::bool(false), location));
    let both = rw.value(select(condition, inner.condition(rw), never, location));
    let merged = rw.insert(If::at(location).operand(both).results(&op.result_types(rw)));
    let mut results = Values::from(merged.results(rw));
    rw.set_insert_point(InsertPoint::Before(merged));
    for position in selected {
        results[position] = rw.value(select(condition, if_true[position], if_false[position], location));
    }
    let body = rw.create_block(merged.region(rw, 0), None, &[], location);
    rw.inline_block(block_of(rw, inner.then_region(rw)), InsertPoint::End(body), &[]);
    set_yielded(rw, merged.region(rw, 0), &if_true);
    if !if_false.is_empty() {
        add_yielding_block(rw, merged, 1, &if_false);
    }
    rw.replace(op, &results);
    Some(())
}

/// `if %c { use %c } else { use %c }` becomes `if %c { use true } else { use false }`.
pub(in crate::scf) fn propagate_condition(rw: &mut Rewriter<'_>, op: If) -> Option<()> {
    let condition = op.condition(rw);
    if condition.has_one_use(rw) || condition.constant(rw).is_some() {
        return None;
    }
    let mut changed = false;
    for holds in [true, false] {
        let places = uses_in(rw, op.branch(rw, holds), condition);
        changed |= set_to_bool(rw, &places, holds, *op);
    }
    changed.then_some(())
}

/// The operands in `region` that hold `value`, found from its use list or from the region, whichever is
/// short. If both are long, they are only sought when one is among the newest uses.
fn uses_in(ir: &Ir, region: Region, value: Value) -> SmallVec<[(Op, usize); 4]> {
    let is_inside = |user: Op| user.parent_region(ir).is_some_and(|home| region.contains(ir, home));
    if value.uses(ir).nth(FEW_USES).is_some() {
        let mut places = SmallVec::new();
        let mut seen = 0;
        let is_complete = region.walk(ir, &mut |user| {
            places.extend(positions_in(ir, user, value));
            seen += 1;
            if seen < LONG_SEARCH { Walk::Enter } else { Walk::Stop }
        });
        if is_complete || places.is_empty() && !value.users(ir).take(LONG_SEARCH).any(is_inside) {
            return places;
        }
    }
    value.uses(ir).map(|operand| (operand.op(), operand.index())).filter(|place| is_inside(place.0)).collect()
}

/// `if %c { yield %x } else { yield %y }` becomes `select(%c, %x, %y)`, result by result. Only for values from outside,
/// which are computed either way.
pub(in crate::scf) fn select_outer_values(rw: &mut Rewriter<'_>, op: If) -> Option<()> {
    let is_inner = |ir: &Ir, index: usize| {
        [true, false].into_iter().any(|holds| op.yielded(ir, holds)[index].region(ir) == Some(op.branch(ir, holds)))
    };
    let count = op.results(rw).len();
    (0..count).find(|&index| !is_inner(rw, index))?;
    let kept: SmallVec<[usize; 4]> = (0..count).filter(|&index| is_inner(rw, index)).collect();
    let [if_true, if_false] = [true, false].map(|holds| Values::from(op.yielded(rw, holds)));
    if has_result_of(rw, *op, &if_true) || has_result_of(rw, *op, &if_false) {
        return None;
    }
    let condition = op.condition(rw);
    let location = op.location(rw);
    let types: Types = kept.iter().map(|&index| op.result_type(rw, index)).collect();
    let smaller = with_regions_of(rw, If::at(location).operand(condition).results(&types), *op);
    rw.set_insert_point(InsertPoint::Before(smaller));
    let result = |index| match kept.binary_search(&index) {
        Ok(position) => smaller.result(rw, position),
        Err(_) if if_true[index] == if_false[index] => if_true[index],
        Err(_) => rw.value(select(condition, if_true[index], if_false[index], location)),
    };
    let results: Values = (0..count).map(result).collect();
    for (region, values) in [if_true, if_false].into_iter().enumerate() {
        set_yielded(rw, smaller.region(rw, region), &kept.iter().map(|&index| values[index]).collect::<Values>());
    }
    rw.replace(op, &results);
    Some(())
}

/// `if true { a } else { b }` becomes `a`. Only if no op of `a` needs the conditional as its parent.
pub(in crate::scf) fn take_known_branch(rw: &mut Rewriter<'_>, op: If) -> Option<()> {
    let region = op.branch(rw, op.condition(rw).constant(rw)?.as_bool()?);
    replace_by_region(rw, *op, region, &[])
}

/// `if %c { yield true } else { yield false }` becomes `%c`, and the reverse `!%c`. Such constants are normally
/// outside, but not before they have been hoisted.
pub(in crate::scf) fn reuse_condition(rw: &mut Rewriter<'_>, op: If) -> Option<()> {
    let mut changed = None;
    for index in 0..op.results(rw).len() {
        let result = op.result(rw, index);
        let condition = op.condition(rw);
        let location = op.location(rw);
        let known = |holds| op.yielded(rw, holds)[index].constant(rw)?.as_bool();
        let same = match (known(true), known(false)) {
            _ if result.is_unused(rw) || result == condition => continue,
            (Some(true), Some(false)) => condition,
            (Some(false), Some(true)) => {
                let one = rw.value(constant(Attr::bool(true), location));
                rw.value(binary(BinaryOp::XOrI, condition, one, location))
            }
            _ => continue,
        };
        rw.replace_uses(result, same);
        changed = Some(());
    }
    changed
}

/// `index_switch 1 case 1 { a } default { b }` becomes `a`. Only if no op of `a` needs the switch as its parent.
pub(in crate::scf) fn take_known_case(rw: &mut Rewriter<'_>, op: IndexSwitch) -> Option<()> {
    let region = op.region_for(rw, op.selector(rw).constant_int(rw)?);
    replace_by_region(rw, *op, region, &[])
}

/// `execute_region { a }` becomes `a`. Several blocks need a parent that may have many, and terminators that mean the
/// same there: an unknown one that leaves the region would leave the function.
pub(in crate::scf) fn inline_region(rw: &mut Rewriter<'_>, op: ExecuteRegion) -> Option<()> {
    let body = Some(op.body(rw)).filter(|_| op.no_inline(rw).is_none())?;
    if body.only_block(rw).is_some() && exit_of(rw, body).is::<Yield>(rw) {
        return replace_by_region(rw, *op, body, &[]);
    }
    let parent = op.parent(rw)?;
    if !parent.is::<ExecuteRegion>(rw) && parent.interface::<dyn Callable>(rw).is_none() || !can_join_parent(rw, op) {
        return None;
    }
    // Each one cuts its block and moves all that follows, so many are best taken from the end.
    let has_blocks = |later: &ExecuteRegion| later.body(rw).only_block(rw).is_none() && can_join_parent(rw, *later);
    let following = std::iter::successors(op.next(rw), |later| later.next(rw));
    let row: Vec<ExecuteRegion> = following.filter_map(|later| later.cast(rw)).filter(has_blocks).collect();
    if row.len() >= LONG_ROW {
        for later in row.into_iter().rev() {
            inline_blocks(rw, later);
        }
    }
    inline_blocks(rw, op)
}

fn can_join_parent(ir: &Ir, op: ExecuteRegion) -> bool {
    let is_known =
        |end: Op| end.is::<Yield>(ir) || end.is::<Unreachable>(ir) || end.interface::<dyn Branch>(ir).is_some();
    op.no_inline(ir).is_none()
        && op.blocks(ir).all(|block| block.last_op(ir).is_some_and(is_known))
        && can_dissolve(ir, op.body(ir))
}

/// Makes the terminator of `region` pass these operands.
fn set_yielded(rw: &mut Rewriter<'_>, region: Region, values: &[Value]) {
    let exit = exit_of(rw, region);
    rw.modify(exit, |ir| ir.set_operands(exit, values));
}

/// Gives the empty region number `index` of `op` a block that yields `values`.
fn add_yielding_block(rw: &mut Rewriter<'_>, op: Op, index: usize, values: &[Value]) {
    let location = op.location(rw);
    let block = rw.create_block(op.region(rw, index), None, &[], location);
    rw.at(InsertPoint::End(block), |rw| rw.insert(Yield::at(location).operands(values)));
}
