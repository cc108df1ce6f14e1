//! The instructions that make, address and access memory.

use ir_core::constraints::{I32_ARRAY, I64_ATTR, SIGNLESS_INTEGER, STRING_ATTR, TYPE_ATTR, UNIT_ATTR};
use ir_core::interfaces::{EffectKind, SlotAccess, SlotAllocation};
use ir_core::{Arity, Ir, OpDefBuilder, Traits, Type, Value, ops};

use crate::attrs::enums::{ATOMIC_BIN_OP, NO_WRAP_ATTR, NOT_ATOMIC_BY_DEFAULT, ORDERING_ATTR, int_case};
use crate::attrs::hints::{ACCESS_GROUPS, ALIAS_SCOPES, DEREFERENCEABLE_ATTR, TBAA_TAGS};
use crate::attrs::parameters::integers;
use crate::interfaces::{StackSlot, WholeAccess, access_effects};
use crate::syntax::directives::INDICES;
use crate::syntax::instructions::{parse_alloca, print_alloca};
use crate::types::constraints::{
    AGGREGATE, INTEGER_OR_POINTER, INTEGERS, LLVM, LOADABLE, POINTER, POINTERS, UPDATABLE,
};
use crate::types::{as_array, member_at, structure};
use crate::{fold, verify};

const SCOPE: &str = "(`syncscope` `(` $syncscope^ `)`)?";

/// Adds the properties that tell what an access may alias.
pub(super) fn with_alias_hints(op: OpDefBuilder) -> OpDefBuilder {
    op.property("access_groups", Arity::Optional, ACCESS_GROUPS)
        .property("alias_scopes", Arity::Optional, ALIAS_SCOPES)
        .property("noalias_scopes", Arity::Optional, ALIAS_SCOPES)
        .property("tbaa", Arity::Optional, TBAA_TAGS)
}

ops! {
    pub(super) const OPS;

    /// Room on the stack for `count` values of `elem_type`, until the function returns.
    pub Alloca = "llvm.alloca"
        operands(count: SIGNLESS_INTEGER)
        results(res: POINTER)
        properties(elem_type: TYPE_ATTR, alignment[?]: I64_ATTR, inalloca[?]: UNIT_ATTR)
        => |op| op
            .effect(EffectKind::Allocate, "res")
            .syntax(parse_alloca, print_alloca)
            .interface::<dyn SlotAllocation>(&StackSlot)
            .verify(verify::memory::alloca);

    /// The address of a part of what `base` points to. `rawConstantIndices` has every index, with
    /// [`GetElementPtr::DYNAMIC`] for those that are operands. In `noWrapFlags`, 3 is `inbounds` and 4 is `nuw`.
    pub GetElementPtr = "llvm.getelementptr"
        operands(base: POINTERS, dynamic_indices[*]: INTEGERS)
        results(res: POINTERS)
        properties(rawConstantIndices: I32_ARRAY, elem_type: TYPE_ATTR, noWrapFlags: NO_WRAP_ATTR)
        => |op| op
            .traits(Traits::PURE)
            .directive(INDICES)
            .format(
                "($noWrapFlags^)? $base `[` custom<Indices>($dynamic_indices, $rawConstantIndices) `]` attr-dict \
                 `:` functional-type(operands, results) `,` $elem_type",
            )
            .verify(verify::memory::address)
            .fold(fold::address);

    /// Reads memory.
    pub Load = "llvm.load"
        operands(addr: POINTER)
        results(res: LOADABLE)
        properties(
            alignment[?]: I64_ATTR, volatile_[?]: UNIT_ATTR, nontemporal[?]: UNIT_ATTR, invariant[?]: UNIT_ATTR,
            invariantGroup[?]: UNIT_ATTR, ordering: NOT_ATOMIC_BY_DEFAULT, syncscope[?]: STRING_ATTR,
            dereferenceable[?]: DEREFERENCEABLE_ATTR,
        )
        => |op| with_alias_hints(op)
            .format(&format!(
                "(`volatile` $volatile_^)? $addr (`atomic` {SCOPE} $ordering^)? (`invariant` $invariant^)? \
                 (`invariant_group` $invariantGroup^)? (`dereferenceable` `` $dereferenceable^)? \
                 attr-dict `:` type($addr) `->` type($res)"
            ))
            .effect(EffectKind::Read, "addr")
            .effects(access_effects)
            .interface::<dyn SlotAccess>(&WholeAccess)
            .verify(verify::memory::load);

    /// Writes memory.
    pub Store = "llvm.store"
        operands(value: LOADABLE, addr: POINTER)
        properties(
            alignment[?]: I64_ATTR, volatile_[?]: UNIT_ATTR, nontemporal[?]: UNIT_ATTR, invariantGroup[?]: UNIT_ATTR,
            ordering: NOT_ATOMIC_BY_DEFAULT, syncscope[?]: STRING_ATTR,
        )
        => |op| with_alias_hints(op)
            .format(&format!(
                "(`volatile` $volatile_^)? $value `,` $addr (`atomic` {SCOPE} $ordering^)? \
                 (`invariant_group` $invariantGroup^)? attr-dict `:` type($value) `,` type($addr)"
            ))
            .effect(EffectKind::Write, "addr")
            .effects(access_effects)
            .interface::<dyn SlotAccess>(&WholeAccess)
            .verify(verify::memory::store);

    /// Combines a value with memory in one step, and gives what was there.
    pub AtomicRmw = "llvm.atomicrmw"
        operands(ptr: POINTER, val: UPDATABLE)
        results(res: UPDATABLE)
        properties(
            bin_op: int_case("a kind of atomic update", &ATOMIC_BIN_OP), ordering: ORDERING_ATTR,
            syncscope[?]: STRING_ATTR, alignment[?]: I64_ATTR, volatile_[?]: UNIT_ATTR,
        )
        => |op| with_alias_hints(op)
            .same_type(&["val", "res"])
            .format(&format!(
                "(`volatile` $volatile_^)? $bin_op $ptr `,` $val {SCOPE} $ordering \
                 attr-dict `:` type($ptr) `,` type($val)"
            ))
            .verify(verify::memory::update);

    /// Writes `val` if memory holds `cmp`. It gives what was there, and whether it wrote.
    pub CmpXchg = "llvm.cmpxchg"
        operands(ptr: POINTER, cmp: INTEGER_OR_POINTER, val: INTEGER_OR_POINTER)
        results(res: AGGREGATE)
        properties(
            success_ordering: ORDERING_ATTR, failure_ordering: ORDERING_ATTR, syncscope[?]: STRING_ATTR,
            alignment[?]: I64_ATTR, weak[?]: UNIT_ATTR, volatile_[?]: UNIT_ATTR,
        )
        => |op| with_alias_hints(op)
            .same_type(&["cmp", "val"])
            .derived_type("res", "val", |ty| INTEGER_OR_POINTER.accepts(ty).then(|| structure(&[ty, Type::I1])))
            .format(&format!(
                "(`weak` $weak^)? (`volatile` $volatile_^)? $ptr `,` $cmp `,` $val {SCOPE} \
                 $success_ordering $failure_ordering attr-dict `:` type($ptr) `,` type($val)"
            ))
            .verify(verify::memory::exchange);

    /// Orders the accesses before it with those after it.
    pub Fence = "llvm.fence" properties(ordering: ORDERING_ATTR, syncscope[?]: STRING_ATTR)
        => |op| op.format(&format!("{SCOPE} $ordering attr-dict")).verify(verify::memory::fence);

    /// Takes the next argument from a `va_list`.
    pub VaArg = "llvm.va_arg" operands(list: POINTER) results(res: LLVM)
        => |op| op.format("$list attr-dict `:` functional-type($list, $res)");
}

/// An index of `llvm.getelementptr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Index {
    Constant(i64),
    Dynamic(Value),
}

impl Index {
    /// The type of the part of `ty` that it picks.
    pub(crate) fn step_into(self, ty: Type) -> Option<Type> {
        match (as_array(ty), self) {
            (Some((element, _)), _) => Some(element),
            _ if ty.is_vector() => ty.element(),
            (_, Index::Constant(member)) => member_at(ty, &[member]),
            (_, Index::Dynamic(_)) => None,
        }
    }

    /// All indices in order. It ends early if there are too few values.
    pub(crate) fn merge(raw: &[i64], dynamic: &[Value]) -> impl Iterator<Item = Index> {
        let mut dynamic = dynamic.iter();
        raw.iter().map_while(move |&index| match index {
            GetElementPtr::DYNAMIC => dynamic.next().map(|&value| Index::Dynamic(value)),
            _ => Some(Index::Constant(index)),
        })
    }
}

impl GetElementPtr {
    /// Stands in `rawConstantIndices` for the next of the dynamic indices.
    pub const DYNAMIC: i64 = i32::MIN as i64;

    pub(crate) fn indices(self, ir: &Ir) -> impl Iterator<Item = Index> {
        Index::merge(integers(self.rawConstantIndices(ir)), self.dynamic_indices(ir))
    }
}
