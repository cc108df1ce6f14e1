//! Whether a function's body means the same in the place of a call.

use ir_core::interfaces::{Call, Callable};
use ir_core::internal::methods::*;
use ir_core::{Dialect, Ir, Location, Op, Region, Traits, Walk};
use rustc_hash::FxHashSet;

use super::sites::Site;

/// What is known of a function while it does not change, so that refusing a call does not take a walk through it.
pub(super) struct Callee {
    pub function: Op,
    pub callable: &'static dyn Callable,
    pub body: Region,
    /// How many ops it holds.
    pub size: u64,
    /// The symbols that it refers to.
    pub targets: FxHashSet<Op>,
    /// Whether it is one block that ends in a return.
    pub is_straight: bool,
    grows_stack: bool,
    /// The op that kept it from the last call. It is likely to keep it from the next.
    obstacle: Option<Op>,
}

impl Callee {
    pub fn of(ir: &Ir, function: Op, targets: &[Op]) -> Option<Self> {
        let callable = function.interface::<dyn Callable>(ir)?;
        let body = callable.body(ir, function)?;
        let only_exit = body.only_block(ir).and_then(|only| only.last_op(ir));
        Some(Self {
            function,
            callable,
            body,
            size: function.descendants(ir).len() as u64,
            targets: targets.iter().copied().collect(),
            is_straight: only_exit.is_some_and(|exit| exit.has(ir, Traits::RETURN_LIKE)),
            grows_stack: body.grows_stack(ir),
            obstacle: None,
        })
    }

    pub fn may_replace(&mut self, ir: &Ir, site: Site) -> bool {
        let call = site.call;
        let Some(host) = call.parent(ir).filter(|host| host.def(ir).is_registered()) else { return false };
        // A function gives its stack memory back when it returns. In a loop, each trip would add to it.
        if site.repeats && self.grows_stack || !self.fits(ir, call) {
            return false;
        }
        if !self.is_straight && !self.has_room(ir, call, host) {
            return false;
        }
        if self.obstacle.is_some_and(|op| op.is_live(ir) && !self.may_copy(ir, op, call, host)) {
            return false;
        }
        let mut obstacle = None;
        self.body.walk(ir, &mut |op| {
            if self.may_copy(ir, op, call, host) {
                return Walk::Enter;
            }
            obstacle = Some(op);
            Walk::Stop
        });
        self.obstacle = obstacle;
        obstacle.is_none()
    }

    fn fits(&self, ir: &Ir, call: Op) -> bool {
        let Some(interface) = call.interface::<dyn Call>(ir) else { return false };
        let inputs = ir.types_of(&call.operands(ir)[interface.arguments(ir, call)]);
        self.callable.signature(ir, self.function).as_function() == Some((&inputs, &call.result_types(ir)))
            && interface.may_inline(ir, call)
            && self.callable.may_inline(ir, self.function)
            && !call.has(ir, Traits::TERMINATOR)
            && !call.is_tied_to_parent(ir)
            && !call.results(ir).iter().chain(self.body.arguments(ir)).any(|value| value.is_tied_to_user(ir))
    }

    /// Whether the region of `call` can take more blocks, and the returns can become branches.
    fn has_room(&self, ir: &Ir, call: Op, host: Op) -> bool {
        let def = host.def(ir);
        !def.traits().intersects(Traits::SINGLE_BLOCK | Traits::GRAPH_REGIONS)
            && def.regions().iter().all(|spec| !spec.needs_one_block())
            && call.block(ir).is_some_and(|block| self.callable.jump(ir, block, &[], Location::UNKNOWN).is_some())
    }

    fn may_copy(&self, ir: &Ir, op: Op, call: Op, host: Op) -> bool {
        let dialect_of = |op: Op| ir.context().dialect(op.name(ir).dialect());
        let agrees = |dialect: Option<&Dialect>| dialect.is_some_and(|dialect| dialect.allows_inlining(ir, op, call));
        // Nothing is known of an unregistered op.
        if !op.def(ir).is_registered() || !agrees(dialect_of(op)) || !agrees(dialect_of(host)) {
            return false;
        }
        // A name means something else in another table.
        let mut names_symbols = false;
        if call.symbol_table(ir) != self.function.symbol_table(ir) {
            op.for_each_symbol_ref(ir, &mut |_| names_symbols = true);
        }
        if names_symbols {
            return false;
        }
        // A return is replaced, and a nested op keeps its parent.
        if op.has(ir, Traits::RETURN_LIKE) || op.parent_region(ir) != Some(self.body) {
            return true;
        }
        // A loaded terminator might be a return of its own kind, which would now leave the caller.
        let is_exit = op.has(ir, Traits::TERMINATOR) && op.successors(ir).is_empty();
        if is_exit && dialect_of(op).is_some_and(Dialect::is_partial) {
            return false;
        }
        !op.is_tied_to_parent(ir)
    }
}
