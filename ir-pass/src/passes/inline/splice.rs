//! Putting one callee's body in the place of one call.

use ir_core::interfaces::{Call, Callable};
use ir_core::internal::methods::*;
use ir_core::{Block, InsertPoint, Ir, Location, LocationKind, Mapping, Op, Rewriter, Traits, Values};

use super::callee::Callee;
use super::sites::{Site, find_sites};

/// Inlines a call that `callee` [may replace](Callee::may_replace), and gives the calls in the copied body.
pub(super) fn inline_call(ir: &mut Ir, site: Site, callee: &Callee) -> Option<Vec<Site>> {
    let call = site.call;
    let block = call.block(ir)?;
    let arguments = call.interface::<dyn Call>(ir)?.arguments(ir, call);
    let mut mapping = Mapping::default();
    mapping.insert_all(callee.body.arguments(ir), &call.operands(ir)[arguments]);
    let blocks = ir.clone_blocks(callee.body, block.region(ir)?, block.next(ir), &mut mapping);
    relocate(ir, &blocks, call.location(ir));
    let mut sites = Vec::new();
    find_sites(ir, &blocks, site.repeats, &mut sites);
    let mut rewriter = Rewriter::new(ir);
    if callee.is_straight {
        let exit = blocks[0].last_op(&rewriter)?;
        let returned: Values = exit.operands(&rewriter).into();
        rewriter.erase(exit);
        rewriter.inline_block(blocks[0], InsertPoint::Before(call), &[]);
        rewriter.replace(call, &returned);
    } else {
        join_blocks(&mut rewriter, call, callee.callable, &blocks);
    }
    Some(sites)
}

/// Records in each copied location that it was called from `caller`.
fn relocate(ir: &mut Ir, blocks: &[Block], caller: Location) {
    // Everything that reads a location recurses, so a very long chain of calls keeps its inner end only.
    let is_short = |location: Location| usize::from(location.summary().depth) + 2 < ir_core::MAX_NESTING / 2;
    let called = |callee: Location| {
        if is_short(callee) && is_short(caller) { stack(callee, caller) } else { callee }
    };
    let mut pending = blocks.to_vec();
    while let Some(block) = pending.pop() {
        for index in 0..block.arguments(ir).len() {
            ir.set_argument_location(block, index, called(block.argument(ir, index).location(ir)));
        }
        for op in block.ops(ir).collect::<Vec<_>>() {
            ir.set_location(op, called(op.location(ir)));
            pending.extend(op.blocks(ir));
        }
    }
}

/// Adds `caller` at the outer end of a chain of call sites.
fn stack(inner: Location, caller: Location) -> Location {
    Location::new(match inner.kind() {
        LocationKind::CallSite { callee, caller: between } => {
            LocationKind::CallSite { callee, caller: stack(between, caller) }
        }
        _ => LocationKind::CallSite { callee: inner, caller },
    })
}

/// Splits the caller's block at the call, and turns each return into a jump to the second half.
fn join_blocks(rewriter: &mut Rewriter<'_>, call: Op, callable: &dyn Callable, blocks: &[Block]) {
    let head = InsertPoint::Before(call).block(rewriter);
    let after = blocks.last().and_then(|last| last.next(rewriter));
    let region = head.region(rewriter).expect("the call is in a region");
    let location = call.location(rewriter);
    let tail = rewriter.create_block(region, after, &call.result_types(rewriter), location);
    while let Some(next) = call.next(rewriter) {
        rewriter.move_op(next, InsertPoint::End(tail));
    }
    for &block in blocks {
        let Some(exit) = block.last_op(rewriter).filter(|last| last.has(rewriter, Traits::RETURN_LIKE)) else {
            continue;
        };
        rewriter.set_insert_point(InsertPoint::Before(exit));
        let jump = callable.jump(rewriter, tail, exit.operands(rewriter), exit.location(rewriter));
        rewriter.replace_with(exit, jump.expect("the callee said that it can jump"));
    }
    let results: Values = tail.arguments(rewriter).into();
    rewriter.replace(call, &results);
    rewriter.inline_block(blocks[0], InsertPoint::End(head), &[]);
}
