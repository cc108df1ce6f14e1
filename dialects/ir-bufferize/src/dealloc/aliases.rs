//! Which buffers of a function may be the same allocation.

use ir_core::interfaces::EffectKind;
use ir_core::{Ir, Op, OpName, SymbolTables, Traits, Value, Walk};
use ir_dialects::func::ops::{Call, CallIndirect, Func, Return};
use ir_dialects::memref::ops as memref;
use ir_dialects::{arith, bufferization};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Ownership;
use crate::flow::{Flow, edges};
use crate::union_find::{Merge, SetId, UnionFind};

/// The ops whose result is a view of their first operand.
const VIEWS: [OpName; 11] = [
    memref::AssumeAlignment::NAME,
    memref::Cast::NAME,
    memref::CollapseShape::NAME,
    memref::ExpandShape::NAME,
    memref::ExtractMetadata::NAME,
    memref::MemorySpaceCast::NAME,
    memref::ReinterpretCast::NAME,
    memref::Reshape::NAME,
    memref::SubView::NAME,
    memref::Transpose::NAME,
    memref::View::NAME,
];

#[derive(Default)]
pub(super) struct Class {
    /// Whether it has a buffer that is to be freed.
    has_new: bool,
    /// Whether one may be in use where we cannot see it, or be freed by the program. Then none is freed.
    is_lost: bool,
    /// Whether an op may keep an address, so that the last use is not known.
    pub is_exposed: bool,
}

impl Merge for Class {
    fn merge(&mut self, other: Self) {
        self.has_new |= other.has_new;
        self.is_lost |= other.is_lost;
        self.is_exposed |= other.is_exposed;
    }
}

#[derive(Default)]
pub(super) struct Aliases {
    sets: UnionFind<Class>,
    ids: FxHashMap<Value, SetId>,
    /// The answers of `base`.
    bases: FxHashMap<Value, Value>,
    /// The results that are new buffers, unlike any other.
    new: FxHashSet<Value>,
    /// Those of them that the program has taken over.
    released: FxHashSet<Value>,
}

pub(super) fn is_buffer(ir: &Ir, value: Value) -> bool {
    value.ty(ir).is_memref()
}

impl Aliases {
    pub fn of(ir: &Ir, function: Func, ownership: &Ownership, tables: &mut SymbolTables) -> Self {
        let mut aliases = Self::default();
        let mut ops = Vec::new();
        function.body(ir).walk(ir, &mut |op| {
            ops.push(op);
            if op.is::<Func>(ir) { Walk::Skip } else { Walk::Enter }
        });
        let mut known_exits = FxHashSet::default();
        let mut released = Vec::new();
        for &op in &ops {
            let operands = || op.operands(ir).iter().copied().filter(|&value| is_buffer(ir, value));
            let results = || op.results(ir).iter().copied().filter(|&value| is_buffer(ir, value));
            if let Some(flow) = Flow::of(ir, op) {
                for lane in flow.lanes.iter().filter(|lane| is_buffer(ir, lane.slots[0])) {
                    let sources = lane.sources.iter().map(|source| source.value(ir));
                    aliases.unite_all(lane.slots.iter().copied().chain(sources));
                    known_exits.extend(lane.sources.iter().map(|source| source.op));
                }
            } else if let Some(edges) = edges(ir, op) {
                for (target, passed) in edges {
                    for (&value, &argument) in op.operands(ir)[passed].iter().zip(target.arguments(ir)) {
                        aliases.unite_all([value, argument].into_iter().filter(|&value| is_buffer(ir, value)));
                    }
                }
            } else if op.is::<Return>(ir) && op.parent(ir) == Some(*function) {
                let kept = op.operands(ir).iter().enumerate().filter(|&(index, _)| !ownership.gives(*function, index));
                released.extend(kept.map(|(_, &value)| value).filter(|&value| is_buffer(ir, value)));
            } else if op.has(ir, Traits::TERMINATOR) || !op.successors(ir).is_empty() {
                released.extend(operands().filter(|_| !known_exits.contains(&op)));
            } else if VIEWS.contains(&op.name(ir)) {
                aliases.unite_all([op.result(ir, 0), op.operand(ir, 0)]);
                // It has another address than its source, so that a comparison at run time would not find that.
                if op.is::<memref::View>(ir) && op.result(ir, 0).users(ir).any(|user| passes_on(ir, user)) {
                    released.push(op.operand(ir, 0));
                }
            } else {
                let (new, others): (Vec<Value>, Vec<Value>) =
                    results().partition(|&result| ownership.is_new(ir, tables, op, result));
                for &result in &new {
                    aliases.class(result).has_new = true;
                    aliases.new.insert(result);
                }
                let effects = op.own_effects(ir);
                let allocates =
                    |result| effects.iter().flatten().any(|effect| *effect == EffectKind::Allocate.on(result));
                if others.iter().any(|&result| !allocates(result)) {
                    aliases.unite_all(others.into_iter().chain(operands()));
                }
                let is_call = op.is::<Call>(ir) || op.is::<CallIndirect>(ir);
                if effects.is_none() && !is_call || op.is::<memref::ExtractPointer>(ir) {
                    for operand in operands() {
                        aliases.class(operand).is_exposed = true;
                    }
                }
                let frees = effects.iter().flatten().filter(|effect| effect.kind == EffectKind::Free);
                released.extend(frees.filter_map(|effect| effect.value));
                released.extend(operands().filter(|&operand| hides(ir, op, operand)));
            }
        }
        for value in released {
            aliases.release(ir, value, function);
        }
        aliases.bases.clear();
        aliases
    }

    fn release(&mut self, ir: &Ir, value: Value, function: Func) {
        let base = self.base(ir, value);
        let is_foreign = base.producer::<memref::Alloc>(ir).is_some()
            || function.body(ir).arguments(ir).get(base.index(ir)) == Some(&base);
        if self.new.contains(&base) {
            self.released.insert(base);
        } else if !is_foreign {
            self.class(base).is_lost = true;
        }
    }

    fn unite_all(&mut self, values: impl IntoIterator<Item = Value>) {
        let mut first = None;
        for value in values {
            let id = self.id(value);
            self.sets.unite(*first.get_or_insert(id), id);
        }
    }

    /// The same for all values of a class.
    pub fn id(&mut self, value: Value) -> SetId {
        let id = *self.ids.entry(value).or_insert_with(|| self.sets.add(Class::default()));
        self.sets.find(id)
    }

    pub fn class(&mut self, value: Value) -> &mut Class {
        let id = self.id(value);
        self.sets.record(id)
    }

    /// Says that the new value `alias` may be the buffer of `value`.
    pub fn add_alias(&mut self, alias: Value, value: Value) {
        self.unite_all([value, alias]);
    }

    pub fn lose(&mut self, value: Value) {
        self.class(value).is_lost = true;
    }

    /// Whether `value` may be a buffer that is to be freed.
    pub fn is_managed(&mut self, ir: &Ir, value: Value) -> bool {
        is_buffer(ir, value) && matches!(self.class(value), Class { has_new: true, is_lost: false, .. })
    }

    pub fn is_new(&self, value: Value) -> bool {
        self.new.contains(&value)
    }

    /// Whether `value` owns its buffer from the start.
    pub fn starts_as_owner(&mut self, value: Value) -> bool {
        self.new.contains(&value) && !self.released.contains(&value) && !self.class(value).is_lost
    }

    /// What `view` is a view of in the end. The answer is remembered, so the views must have their final operands.
    pub fn base(&mut self, ir: &Ir, view: Value) -> Value {
        let mut path = Vec::new();
        let mut base = view;
        while !self.bases.contains_key(&base) {
            // Entered first, as views may form a ring in a graph region.
            self.bases.insert(base, base);
            path.push(base);
            if let Some(op) = base.op(ir).filter(|op| VIEWS.contains(&op.name(ir))) {
                base = op.operand(ir, 0);
            }
        }
        let base = self.bases[&base];
        for step in path {
            self.bases.insert(step, base);
        }
        base
    }
}

fn passes_on(ir: &Ir, user: Op) -> bool {
    !user.results(ir).is_empty() && user.results(ir).iter().any(|&result| is_buffer(ir, result))
        || user.has(ir, Traits::TERMINATOR)
}

/// Whether `op` puts the buffer `operand` where it cannot be followed.
fn hides(ir: &Ir, op: Op, operand: Value) -> bool {
    let is_stored = op.operands(ir).iter().any(|other| other.ty(ir).element() == Some(operand.ty(ir)));
    let changes_kind = op.is::<bufferization::ops::ToTensor>(ir)
        || op.is::<bufferization::ops::Dealloc>(ir)
        || op.name(ir).as_str() == "builtin.unrealized_conversion_cast";
    is_stored && !op.is::<arith::ops::Select>(ir) || changes_kind
}
