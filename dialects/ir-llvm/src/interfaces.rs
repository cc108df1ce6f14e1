//! How passes see `llvm` ops: branches, calls and slots of memory.

use std::ops::Range;

use ir_core::interfaces::{self, Branch, Callable, Callee, EffectKind, Effects, SlotAccess, SlotAllocation, SlotUse};
use ir_core::{Attr, Block, Ir, Location, Op, OpState, OpView, Region, Type, Value, Values};
use smallvec::SmallVec;

use crate::attrs::enums::{FP_EXCEPTIONS, ROUNDING, TAIL_CALL, case_name};
use crate::attrs::parameters::{integers, items, unsigned};
use crate::attrs::{AtomicOrdering, Linkage};
use crate::fold::integer_of;
use crate::ops::{Alloca, Br, CondBr, Func, InlineAsm, Load, Store, Switch, Undef};
use crate::types::constraints::LOADABLE;

/// A branch whose successors take one operand group each, from this one on.
pub(crate) struct GroupPerEdge(pub usize);

impl Branch for GroupPerEdge {
    fn successor_operands(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        op.operand_range(ir, self.0 + successor)
    }

    fn set_successor_operands(&self, ir: &mut Ir, op: Op, successor: usize, values: &[Value]) {
        ir.set_operand_group(op, self.0 + successor, values);
    }

    fn taken_successor(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Block> {
        match *op.successors(ir) {
            [only] => Some(only),
            [if_true, if_false] if op.is::<CondBr>(ir) => {
                Some(if (*constants.first()?)?.as_bool()? { if_true } else { if_false })
            }
            _ => None,
        }
    }
}

/// A branch with a list of successors, whose operands share its last group. Before those it may have a default.
pub(crate) struct ListedEdges {
    pub has_default: bool,
    /// The property that holds the number of operands for each in the list.
    pub sizes: &'static str,
}

impl ListedEdges {
    fn list_group(&self) -> usize {
        1 + usize::from(self.has_default)
    }
}

impl Branch for ListedEdges {
    fn successor_operands(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        self.operand_ranges(ir, op).get(successor).cloned().unwrap_or_default()
    }

    fn set_successor_operands(&self, ir: &mut Ir, op: Op, successor: usize, values: &[Value]) {
        let operands = op.operands(ir);
        let mut lists: Vec<Values> =
            self.operand_ranges(ir, op).into_iter().map(|range| operands[range].into()).collect();
        lists[successor] = values.into();
        self.set_all_successor_operands(ir, op, &lists);
    }

    fn operand_ranges(&self, ir: &Ir, op: Op) -> SmallVec<[Range<usize>; 2]> {
        let mut ranges = SmallVec::new();
        if self.has_default {
            ranges.push(op.operand_range(ir, 1));
        }
        let mut start = op.operand_range(ir, self.list_group()).start;
        for &size in integers(op.property(ir, self.sizes)) {
            let end = start + usize::try_from(size).unwrap_or(0);
            ranges.push(start..end);
            start = end;
        }
        ranges
    }

    fn set_all_successor_operands(&self, ir: &mut Ir, op: Op, lists: &[Values]) {
        let (default, listed) = lists.split_at(usize::from(self.has_default));
        if let [default] = default {
            ir.set_operand_group(op, 1, default);
        }
        let sizes: Vec<i64> = listed.iter().map(|values| values.len() as i64).collect();
        ir.set_operand_group(op, self.list_group(), &listed.concat());
        ir.set_attribute(op, self.sizes, Attr::int_array(Type::I32, &sizes));
    }

    fn taken_successor(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Block> {
        let flag = (*constants.first()?)?.as_int()?;
        let case = op.cast::<Switch>(ir)?.values(ir).position(|value| value == *flag);
        Some(op.successors(ir)[case.map_or(0, |case| case + 1)])
    }
}

/// Whether another definition may take the place of this one when the program is linked.
fn is_interposable(ir: &Ir, function: Func) -> bool {
    matches!(Linkage::of(function.linkage(ir)), Some(Linkage::Weak | Linkage::LinkOnce | Linkage::ExternWeak))
}

/// Whether an argument is the address of a copy, or of memory that belongs to the call.
fn passes_memory(arg_attrs: Option<Attr>) -> bool {
    let names = ["llvm.byval", "llvm.inalloca", "llvm.preallocated"];
    items(arg_attrs).iter().any(|attributes| names.iter().any(|name| attributes.get(name).is_some()))
}

pub(crate) struct Function;

impl Callable for Function {
    fn body(&self, ir: &Ir, op: Op) -> Option<Region> {
        let function = Func::wrap(op);
        let is_what_runs = !is_interposable(ir, function) && !passes_memory(function.arg_attrs(ir));
        Some(function.body(ir)).filter(|body| is_what_runs && !body.is_empty(ir))
    }

    fn has_own_linkage(&self) -> bool {
        true
    }

    fn signature(&self, ir: &Ir, op: Op) -> Type {
        let signature = Func::wrap(op).signature(ir);
        Type::function(&signature.inputs, signature.result.as_slice())
    }

    fn may_inline(&self, ir: &Ir, op: Op) -> bool {
        const BINDING: [&str; 7] =
            ["noinline", "optnone", "naked", "noduplicate", "presplitcoroutine", "returns_twice", "strictfp"];
        let function = Func::wrap(op);
        let is_binding = |entry: &Attr| entry.as_str().is_some_and(|name| BINDING.contains(&&*name));
        let has_own_mode = |name: &[u8]| name.starts_with(b"arm_") || name.starts_with(b"denormal_");
        function.no_inline(ir).is_none()
            && function.personality(ir).is_none()
            && function.garbageCollector(ir).is_none()
            && !function.signature(ir).is_variadic
            && !items(function.passthrough(ir)).iter().any(is_binding)
            && !op.properties(ir).any(|(name, _)| has_own_mode(name.as_bytes()))
    }

    fn jump(&self, _: &Ir, target: Block, values: &[Value], location: Location) -> Option<OpState> {
        Some(Br::build(values, target).at(location))
    }
}

fn tail_kind(ir: &Ir, op: Op) -> &'static str {
    op.property(ir, "TailCallKind").map_or("none", |kind| case_name(&TAIL_CALL, kind))
}

/// Whether `op` means the same in the place of `call`.
pub(crate) fn may_copy(ir: &Ir, op: Op, call: Op) -> bool {
    let function_of = |op: Op| op.ancestors(ir).find(|outer| outer.is::<Func>(ir));
    let features = |op: Op| function_of(op).and_then(|function| function.property(ir, "target_features"));
    // Scopes promise something about one run of their function, so two copies would need scopes of their own.
    let has_scopes = ["alias_scopes", "noalias_scopes", "scope"].iter().any(|name| op.property(ir, name).is_some());
    let is_last_call = matches!(tail_kind(ir, op), "tail" | "musttail");
    let is_bound_to_function = matches!(
        op.name(ir).as_str(),
        "llvm.blocktag" | "llvm.indirectbr" | "llvm.intr.vastart" | "llvm.resume" | "llvm.landingpad"
    );
    let needs_features =
        || op.is::<crate::ops::Return>(ir) && features(op).is_some_and(|own| features(call) != Some(own));
    !has_scopes && !is_last_call && !is_bound_to_function && !needs_features()
}

/// `llvm.call`. To passes, `llvm.invoke` is a branch that does something unknown with its callee.
pub(crate) struct PlainCall;

impl interfaces::Call for PlainCall {
    fn callee(&self, ir: &Ir, op: Op) -> Callee {
        op.property(ir, "callee").map_or_else(|| Callee::Value(op.operand(ir, 0)), Callee::Symbol)
    }

    fn arguments(&self, ir: &Ir, op: Op) -> Range<usize> {
        usize::from(op.property(ir, "callee").is_none())..op.operand_range(ir, 0).end
    }

    fn may_inline(&self, ir: &Ir, op: Op) -> bool {
        op.property(ir, "no_inline").is_none()
            && op.property(ir, "op_bundle_tags").is_none()
            && tail_kind(ir, op) != "musttail"
            && !passes_memory(op.property(ir, "arg_attrs"))
    }
}

pub(crate) struct StackSlot;

impl SlotAllocation for StackSlot {
    fn content(&self, ir: &Ir, op: Op) -> Option<Type> {
        let alloca = Alloca::wrap(op);
        // With more elements, accesses of the type of one still reach only the first.
        integer_of(ir, alloca.count(ir))?;
        alloca.elem_type(ir).as_type().filter(|&ty| LOADABLE.accepts(ty) && alloca.inalloca(ir).is_none())
    }

    fn uninitialized(&self, ir: &Ir, op: Op, content: Type) -> OpState {
        Undef::build().res(content).at(op.location(ir))
    }
}

fn is_volatile(ir: &Ir, op: Op) -> bool {
    op.property(ir, "volatile_").is_some()
}

/// `llvm.load` or `llvm.store`.
pub(crate) struct WholeAccess;

impl SlotAccess for WholeAccess {
    fn access(&self, ir: &Ir, op: Op, slot: Value) -> Option<SlotUse> {
        let content = slot.producer::<Alloca>(ir)?.elem_type(ir).as_type()?;
        match (op.cast::<Load>(ir), op.cast::<Store>(ir)) {
            _ if is_volatile(ir, op) => None,
            (Some(load), _) if load.res(ir).ty(ir) == content => Some(SlotUse::Load),
            (_, Some(store)) if store.value(ir) != slot && store.value(ir).ty(ir) == content => {
                Some(SlotUse::Store(store.value(ir)))
            }
            _ => None,
        }
    }
}

/// `lifetime.start` or `lifetime.end`. Outside its lifetime a slot may hold anything, so also its last value.
pub(crate) struct LifetimeMarker;

impl SlotAccess for LifetimeMarker {
    fn access(&self, _: &Ir, _: Op, _: Value) -> Option<SlotUse> {
        Some(SlotUse::Hint)
    }
}

/// A volatile access can be observed, and an ordered one lets the writes of other threads be seen.
pub(crate) fn access_effects(ir: &Ir, op: Op, effects: &mut Effects) {
    let ordering = op.property(ir, "ordering").map_or(0, unsigned);
    let is_volatile = is_volatile(ir, op) || op.property(ir, "isVolatile").is_some_and(|flag| unsigned(flag) != 0);
    if is_volatile || ordering > AtomicOrdering::Unordered as u64 {
        effects.extend([EffectKind::Write.anywhere(), EffectKind::Read.anywhere()]);
    }
}

/// Assembly touches memory if it says so, or if its constraints name memory: as a clobber, or with `*` as an operand.
pub(crate) fn assembly_effects(ir: &Ir, assembly: InlineAsm, effects: &mut Effects) {
    let constraints = assembly.constraints(ir).as_str();
    if assembly.has_side_effects(ir).is_some()
        || constraints.is_none_or(|text| text.contains('*') || text.contains("{memory}"))
    {
        effects.extend([EffectKind::Write.anywhere(), EffectKind::Read.anywhere()]);
    }
}

/// A constrained operation may read the rounding mode, and set the flags of exceptions.
pub(crate) fn environment_effects(ir: &Ir, op: Op, effects: &mut Effects) {
    let mode = |name, def| op.property(ir, name).map(|mode| case_name(def, mode));
    if mode("roundingmode", &ROUNDING) == Some("dynamic") {
        effects.push(EffectKind::Read.anywhere());
    }
    if mode("fpExceptionBehavior", &FP_EXCEPTIONS) == Some("strict") {
        effects.push(EffectKind::Write.anywhere());
    }
}

/// A division traps on 0, and a signed one also on the least integer over -1.
pub(crate) fn has_safe_divisor(ir: &Ir, op: Op) -> bool {
    let is_signed = matches!(op.name(ir).as_str(), "llvm.sdiv" | "llvm.srem");
    integer_of(ir, op.operand(ir, 1)).is_some_and(|divisor| !(divisor.is_zero() || is_signed && divisor.is_all_ones()))
}
