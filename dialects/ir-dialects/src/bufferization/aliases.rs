//! Whether a buffer may be written, through itself or through what is derived from it.

use ir_core::interfaces::EffectKind::{self, Allocate};
use ir_core::interfaces::{Effect, Effects};
use ir_core::{Ir, Op, Traits, Value, Walk};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ops::{ToBuffer, ToTensor};
use crate::memref::ops::{Alloc, Alloca, Dealloc, Dim, ExtractMetadata, Rank, Reshape};
use crate::shared::edits::chain_start;

/// How many uses or ops are looked at where many ops may ask about one buffer, so that they take
/// linear time.
pub(super) const MAX_SEARCH: usize = 256;

/// The buffer that `view` is a view of.
fn viewed(ir: &Ir, view: Value) -> Option<Value> {
    let is_view = |op: &Op| op.name(ir).dialect() == "memref" && op.has(ir, Traits::NO_EFFECTS) || op.is::<Reshape>(ir);
    view.op(ir).filter(is_view)?.operands(ir).get(view.index(ir)).copied().filter(|source| source.ty(ir).is_memref())
}

/// The first buffer in the chain of views that ends in `view`.
pub(super) fn owner_of(ir: &Ir, view: Value) -> Option<Value> {
    chain_start(view, |&view| viewed(ir, view))
}

/// Whether `user` neither changes `buffer` nor hands it on, other than as its memref results.
fn only_looks(ir: &Ir, user: Op, buffer: Value) -> bool {
    let Some(effects) = user.own_effects(ir) else { return false };
    let mut on_buffer = effects.iter().filter(|effect| effect.value.is_none_or(|value| value == buffer)).peekable();
    if on_buffer.peek().is_some() {
        let lends_it = user.cast::<ToTensor>(ir).is_some_and(|op| op.writable(ir).is_some());
        return !lends_it && on_buffer.all(|effect| effect.kind == EffectKind::Read);
    }
    // Any other result could be its address, and an op that writes elsewhere could store the buffer there.
    let is_query = user.is::<Dim>(ir) || user.is::<Rank>(ir) || user.is::<ExtractMetadata>(ir);
    let is_view = user.results(ir).iter().all(|result| result.ty(ir).is_memref())
        && effects.iter().all(|effect| effect.kind == EffectKind::Read)
        && user.regions(ir).is_empty()
        && !user.has(ir, Traits::TERMINATOR);
    is_query || is_view
}

/// Whether an op that `counts` may write or free `buffer` or a view of it, or let it escape. Also true once
/// `budget` uses have been looked at.
fn has_writer(ir: &Ir, buffer: Value, mut budget: usize, counts: impl Fn(Op) -> bool) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![buffer];
    while let Some(alias) = pending.pop() {
        for user in alias.users(ir) {
            budget -= 1;
            if budget == 0 || !only_looks(ir, user, alias) && counts(user) {
                return true;
            }
            pending.extend(user.results(ir).iter().filter(|&&result| result.ty(ir).is_memref() && seen.insert(result)));
        }
    }
    false
}

fn is_allocation(ir: &Ir, buffer: Value) -> bool {
    buffer.op(ir).is_some_and(|op| op.is::<Alloc>(ir) || op.is::<Alloca>(ir))
}

/// Whether an op that `counts`, in the function around `inner`, may write memory that was not allocated there,
/// other than through `except`. Two arguments may be one buffer. Also true for a long function.
fn writes_foreign_memory(ir: &Ir, inner: Op, except: Value, counts: impl Fn(Op) -> bool) -> bool {
    let Some(function) = inner.ancestors(ir).find(|op| op.has(ir, Traits::ISOLATED)) else { return true };
    let is_own = |buffer: Value| owner_of(ir, buffer).is_some_and(|owner| owner == except || is_allocation(ir, owner));
    let is_harmless = |effect: &Effect| effect.kind != EffectKind::Write || effect.value.is_some_and(is_own);
    let mut budget = MAX_SEARCH;
    !function.walk(ir, &mut |op| {
        budget -= 1;
        let may_write = || !op.own_effects(ir).is_some_and(|effects| effects.iter().all(is_harmless));
        if budget == 0 || op != function && may_write() && counts(op) { Walk::Stop } else { Walk::Enter }
    })
}

fn is_return(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::RETURN_LIKE) && op.parent(ir).is_some_and(|parent| parent.has(ir, Traits::ISOLATED))
}

/// Whether `first` has ended when `second` starts. False if that is not plain from one block.
fn comes_before(ir: &Ir, first: Op, second: Op) -> bool {
    let outwards = |op: Op| std::iter::successors(Some(op), |op| op.parent(ir));
    let holders: FxHashMap<_, _> = outwards(first).map(|op| (op.block(ir), op)).collect();
    let siblings = outwards(second).find_map(|op| Some((*holders.get(&op.block(ir))?, op)));
    siblings.is_some_and(|(first, second)| first.is_before(ir, second))
}

impl ToBuffer {
    /// Whether the buffer holds the elements of the tensor for good.
    pub(super) fn is_never_written(self, ir: &Ir) -> bool {
        let buffer = self.buffer(ir);
        self.read_only(ir).is_some() || buffer.ty(ir).is_memref() && !has_writer(ir, buffer, usize::MAX, |_| true)
    }

    /// A tensor never changes, so a buffer that may be written is a new one each time that the op runs.
    pub(super) fn list_effects(ir: &Ir, op: Self, effects: &mut Effects) {
        if !op.is_never_written(ir) {
            effects.push(Allocate.on(op.buffer(ir)));
        }
    }

    /// The buffer that the tensor was made of, if that can stand for this one: a write to either must show
    /// neither in the other nor in the tensor.
    pub(super) fn origin(self, ir: &Ir) -> Option<Value> {
        let crossing: ToTensor = self.tensor(ir).producer(ir)?;
        let owner = owner_of(ir, crossing.buffer(ir))?;
        // In another block it may run many times, and must then start afresh each time.
        let is_only_user = self.tensor(ir).has_one_use(ir) && self.block(ir) == crossing.block(ir);
        let is_lent = is_only_user && crossing.writable(ir).is_some();
        // A caller may write to what it gets, which is harmless if it has no other way to that memory.
        let is_given_away = || {
            is_only_user
                && owner.producer::<Alloc>(ir).is_some()
                && !has_writer(ir, self.buffer(ir), usize::MAX, |user| !is_return(ir, user))
                && !has_writer(ir, owner, MAX_SEARCH, |user| is_return(ir, user) || user.is::<Dealloc>(ir))
        };
        // Freeing the memory, or leaving the function, ends the tensor's life too.
        let overtakes = |user: Op| {
            user != *crossing && !user.is::<Dealloc>(ir) && !is_return(ir, user) && !comes_before(ir, user, *crossing)
        };
        let can_share = is_lent || self.is_never_written(ir) || is_given_away();
        let has_other_names = crossing.restrict(ir).is_none() && !is_allocation(ir, owner);
        let is_overwritten = || {
            has_writer(ir, owner, MAX_SEARCH, overtakes)
                || has_other_names && writes_foreign_memory(ir, *crossing, self.buffer(ir), overtakes)
        };
        (can_share && !is_overwritten()).then(|| crossing.buffer(ir))
    }
}
