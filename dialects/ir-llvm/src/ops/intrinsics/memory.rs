//! Intrinsics that access memory or the stack, or steer control.

use ir_core::constraints::{ARRAY_ATTR, BOOL_ATTR, DICTIONARY_LIST, I1, I32_ATTR, SIGNLESS_INTEGER, UNIT_ATTR};
use ir_core::interfaces::{EffectKind, SlotAccess};
use ir_core::{Arity, Location, OpDefBuilder, OpState, Value, ops};
use ir_dialects::scf::StackMark;

use super::calls;
use crate::attrs::parameters::INTEGER;
use crate::interfaces::{LifetimeMarker, access_effects};
use crate::ops::control::BUNDLE_SIZES;
use crate::ops::memory::with_alias_hints;
use crate::syntax::calls::{parse_assume, print_assume};
use crate::types::constraints::{BOOL_VECTOR, I8, LLVM, POINTER, POINTER_VECTOR, VECTOR};
use crate::types::pointer;
use crate::verify;

pub(super) const POINTER_FORMAT: &str = "$ptr attr-dict `:` type($ptr)";
const MASKED_LOAD_FORMAT: &str = "operands attr-dict `:` functional-type(operands, results)";
const MASKED_STORE_FORMAT: &str =
    "$value `,` $ptr `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptr)";

fn with_parameter_attributes(op: OpDefBuilder) -> OpDefBuilder {
    op.property("arg_attrs", Arity::Optional, DICTIONARY_LIST).property("res_attrs", Arity::Optional, DICTIONARY_LIST)
}

fn filling(op: OpDefBuilder) -> OpDefBuilder {
    with_parameter_attributes(with_alias_hints(op)).effect(EffectKind::Write, "dst").effects(access_effects)
}

fn copying(op: OpDefBuilder) -> OpDefBuilder {
    filling(op).effect(EffectKind::Read, "src")
}

ops! {
    pub(in crate::ops) const OPS;

    /// Copies `len` bytes between places that do not overlap.
    pub Memcpy = "llvm.intr.memcpy"
        operands(dst: POINTER, src: POINTER, len: SIGNLESS_INTEGER) properties(isVolatile: BOOL_ATTR)
        => |op| copying(calls!(op, [Argument(0), Argument(1), Argument(2)], 3: "isVolatile"));
    /// The same, with no call of a library.
    pub MemcpyInline = "llvm.intr.memcpy.inline"
        operands(dst: POINTER, src: POINTER) properties(len: INTEGER, isVolatile: BOOL_ATTR)
        => |op| copying(calls!(op, [Argument(0), Argument(1), Argument(2)], 2: "len", 3: "isVolatile"));
    /// Copies `len` bytes between places that may overlap.
    pub Memmove = "llvm.intr.memmove"
        operands(dst: POINTER, src: POINTER, len: SIGNLESS_INTEGER) properties(isVolatile: BOOL_ATTR)
        => |op| copying(calls!(op, [Argument(0), Argument(1), Argument(2)], 3: "isVolatile"));
    /// Sets `len` bytes.
    pub Memset = "llvm.intr.memset"
        operands(dst: POINTER, val: I8, len: SIGNLESS_INTEGER) properties(isVolatile: BOOL_ATTR)
        => |op| filling(calls!(op, [Argument(0), Argument(2)], 3: "isVolatile"));
    /// The same, with no call of a library.
    pub MemsetInline = "llvm.intr.memset.inline"
        operands(dst: POINTER, val: I8) properties(len: INTEGER, isVolatile: BOOL_ATTR)
        => |op| filling(calls!(op, [Argument(0), Argument(2)], 2: "len", 3: "isVolatile"));
    /// Asks the cache for memory that is needed soon.
    pub Prefetch = "llvm.intr.prefetch"
        operands(addr: POINTER) properties(rw: I32_ATTR, hint: I32_ATTR, cache: I32_ATTR)
        => |op| calls!(op, [Argument(0)], 1: "rw", 2: "hint", 3: "cache");

    /// Reads the lanes that a mask selects. The others come from `pass_thru`, or are poison.
    pub MaskedLoad = "llvm.intr.masked.load"
        operands(ptr: POINTER, mask: BOOL_VECTOR, pass_thru[?]: VECTOR)
        results(res: VECTOR)
        properties(alignment: I32_ATTR, nontemporal[?]: UNIT_ATTR)
        => |op| calls!(op, [Result, Argument(0)]).format(MASKED_LOAD_FORMAT);
    /// Writes the lanes that a mask selects.
    pub MaskedStore = "llvm.intr.masked.store"
        operands(value: VECTOR, ptr: POINTER, mask: BOOL_VECTOR) properties(alignment: I32_ATTR)
        => |op| calls!(op, [Argument(0), Argument(1)]).format(MASKED_STORE_FORMAT);
    /// Reads each selected lane through a pointer of its own.
    pub MaskedGather = "llvm.intr.masked.gather"
        operands(ptr: POINTER_VECTOR, mask: BOOL_VECTOR, pass_thru[*]: VECTOR)
        results(res: VECTOR)
        properties(alignment: I32_ATTR)
        => |op| calls!(op, [Result, Argument(0)])
            .format(MASKED_LOAD_FORMAT)
            .verify(|ir, op: MaskedGather| verify::values::pointer_per_lane(op.ptr(ir).ty(ir), op.res(ir).ty(ir)));
    /// Writes each selected lane through a pointer of its own.
    pub MaskedScatter = "llvm.intr.masked.scatter"
        operands(value: VECTOR, ptr: POINTER_VECTOR, mask: BOOL_VECTOR) properties(alignment: I32_ATTR)
        => |op| calls!(op, [Argument(0), Argument(1)])
            .format(MASKED_STORE_FORMAT)
            .verify(|ir, op: MaskedScatter| verify::values::pointer_per_lane(op.ptr(ir).ty(ir), op.value(ir).ty(ir)));
    /// Reads consecutive elements into the selected lanes. An alignment goes in `arg_attrs`.
    pub MaskedExpandLoad = "llvm.intr.masked.expandload"
        operands(ptr: POINTER, mask: BOOL_VECTOR, pass_thru: VECTOR) results(res: LLVM)
        => |op| with_parameter_attributes(calls!(op, [Result]));
    /// Writes the selected lanes to consecutive elements. An alignment goes in `arg_attrs`.
    pub MaskedCompressStore = "llvm.intr.masked.compressstore" operands(value: VECTOR, ptr: POINTER, mask: BOOL_VECTOR)
        => |op| with_parameter_attributes(calls!(op, [Argument(0)]));

    /// The top of the stack.
    pub StackSave = "llvm.intr.stacksave" results(res: LLVM)
        => |op| calls!(op, [Result]).format("attr-dict `:` type($res)").interface::<dyn StackMark>(&StackTop);
    /// Frees what was allocated on the stack since `stacksave`.
    pub StackRestore = "llvm.intr.stackrestore" operands(ptr: POINTER)
        => |op| calls!(op, [Argument(0)]).format(POINTER_FORMAT);
    /// From here on, the memory of an `alloca` is in use.
    pub LifetimeStart = "llvm.intr.lifetime.start" operands(ptr: POINTER)
        => |op| calls!(op, [Argument(0)])
            .format(POINTER_FORMAT)
            .interface::<dyn SlotAccess>(&LifetimeMarker);
    /// From here on, it is not.
    pub LifetimeEnd = "llvm.intr.lifetime.end" operands(ptr: POINTER)
        => |op| calls!(op, [Argument(0)])
            .format(POINTER_FORMAT)
            .interface::<dyn SlotAccess>(&LifetimeMarker);

    /// Promises that a condition holds, and what its bundles say.
    pub Assume = "llvm.intr.assume"
        operands(condition: I1, bundle_operands[*]: LLVM)
        properties(op_bundle_sizes: BUNDLE_SIZES, op_bundle_tags[?]: ARRAY_ATTR)
        => |op| calls!(op, [])
            .nested_operands("bundle_operands", "op_bundle_sizes")
            .syntax(parse_assume, print_assume)
            .verify(verify::control::bundles);
    /// Ends the program abnormally.
    pub Trap = "llvm.intr.trap" => |op| calls!(op, []).format("attr-dict");
}

struct StackTop;

impl StackMark for StackTop {
    fn mark(&self, location: Location) -> OpState {
        StackSave::build().res(pointer(0)).at(location)
    }

    fn release(&self, mark: Value, location: Location) -> OpState {
        StackRestore::build(mark).at(location)
    }
}
