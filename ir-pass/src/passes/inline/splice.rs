//! Putting one callee's body in the place of one call.

use ir_core::interfaces::{Call, Callable};
use ir_core::{Block, InsertPoint, Ir, Location, LocationKind, Mapping, Op, Region, Rewriter, Traits, Values, Walk};

/// Inlines `call` if that is allowed, and gives the calls in the copied body.
pub(super) fn inline_call(ir: &mut Ir, call: Op, callee: Op) -> Option<Vec<Op>> {
    let (site, callable) = (call.interface::<dyn Call>(ir)?, callee.interface::<dyn Callable>(ir)?);
    let (body, region, block) = (callable.body(ir, callee)?, call.parent_region(ir)?, call.block(ir)?);
    let arguments: Values = call.operands(ir)[site.arguments(ir, call)].into();
    let (inputs, results) = callable.signature(ir, callee).as_function()?;
    let fits = ir.types_of(&arguments).as_slice() == inputs && call.result_types(ir).as_slice() == results;
    if !fits || !site.may_inline(ir, call) || !callable.may_inline(ir, callee) || !is_allowed(ir, call, callee, body) {
        return None;
    }
    let is_straight =
        body.only_block(ir).and_then(|only| only.last_op(ir)).is_some_and(|last| last.has(ir, Traits::RETURN_LIKE));
    let has_room = !call.parent(ir)?.might_have(ir, Traits::SINGLE_BLOCK) && allows_blocks(ir, region);
    if !(is_straight || has_room && callable.jump(ir, block, &[], Location::UNKNOWN).is_some()) {
        return None;
    }
    let mut mapping = Mapping::default();
    mapping.insert_all(body.arguments(ir), &arguments);
    let blocks = ir.clone_blocks(body, region, block.next(ir), &mut mapping);
    let calls = relocate(ir, &blocks, call.location(ir));
    let mut rewriter = Rewriter::new(ir);
    if is_straight {
        let exit = blocks[0].last_op(&rewriter)?;
        let returned: Values = exit.operands(&rewriter).into();
        rewriter.erase(exit);
        rewriter.inline_block(blocks[0], InsertPoint::Before(call), &[]);
        rewriter.replace(call, &returned);
    } else {
        join_blocks(&mut rewriter, call, callable, &blocks);
    }
    Some(calls)
}

fn allows_blocks(ir: &Ir, region: Region) -> bool {
    region.op(ir).is_some_and(|holder| {
        !holder.has(ir, Traits::GRAPH_REGIONS) && holder.def(ir).regions().iter().all(|spec| !spec.needs_one_block())
    })
}

/// Nothing is known of unregistered ops, and a symbol means something else in another table.
fn is_allowed(ir: &Ir, call: Op, callee: Op, body: Region) -> bool {
    let Some(host) = call.parent(ir).filter(|host| host.def(ir).is_registered() && !call.has(ir, Traits::TERMINATOR))
    else {
        return false;
    };
    let is_same_table = call.symbol_table(ir) == callee.symbol_table(ir);
    let agrees = |dialect: &str, op: Op| {
        ir.context().dialect(dialect).is_some_and(|dialect| dialect.allows_inlining(ir, op, call))
    };
    body.walk(ir, &mut |op| {
        let mut names_symbols = false;
        if !is_same_table {
            op.for_each_symbol_ref(ir, &mut |_| names_symbols = true);
        }
        let is_fine = !names_symbols && agrees(op.name(ir).dialect(), op) && agrees(host.name(ir).dialect(), op);
        if is_fine { Walk::Enter } else { Walk::Stop }
    })
}

/// Records in each copied location that it was called from `caller`, and gives the copied calls.
fn relocate(ir: &mut Ir, blocks: &[Block], caller: Location) -> Vec<Op> {
    // Everything that reads a location recurses, so a very long chain of calls keeps its inner end only.
    let is_short = |location: Location| usize::from(location.summary().depth) + 2 < ir_core::MAX_NESTING / 2;
    let called = |callee: Location| {
        if is_short(callee) && is_short(caller) { stack(callee, caller) } else { callee }
    };
    let (mut pending, mut calls): (Vec<Op>, _) = (Vec::new(), Vec::new());
    let mut opened = blocks.to_vec();
    loop {
        for block in opened.drain(..).rev() {
            (0..block.arguments(ir).len()).for_each(|index| {
                ir.set_argument_location(block, index, called(block.argument(ir, index).location(ir)))
            });
            pending.extend(block.ops_reversed(ir));
        }
        let Some(op) = pending.pop() else { return calls };
        ir.set_location(op, called(op.location(ir)));
        calls.extend(op.interface::<dyn Call>(ir).map(|_| op));
        opened.extend(op.blocks(ir));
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
