//! The ops of `bufferization`.

use ir_core::constraints::{ANY_ATTR, I1, INDEX, MEMREF, SHAPED, TENSOR, TypeConstraint, UNIT_ATTR};
use ir_core::interfaces::EffectKind::{Allocate, Read, Write};
use ir_core::interfaces::Effects;
use ir_core::{Ir, Traits, ops};

use super::{fold, patterns, syntax, verify};
use crate::tensor::destination::{same_shapes, writes_into};

const TENSOR_LIKE: TypeConstraint = TypeConstraint::new("a tensor", &|ty| ty.is_tensor() || ty.is_opaque());
const BUFFER_LIKE: TypeConstraint = TypeConstraint::new("a memref", &|ty| ty.is_memref() || ty.is_opaque());

ops! {
    pub(super) const OPS;

    /// A tensor that gets a buffer of its own.
    pub AllocTensor = "bufferization.alloc_tensor"
        operands(sizes[*]: INDEX, copy[?]: TENSOR, size_hint[?]: INDEX) results(result: TENSOR)
        properties(memory_space[?]: ANY_ATTR)
        => |op| op
            .syntax(syntax::parse_alloc_tensor, syntax::print_alloc_tensor)
            .verify(verify::alloc_tensor)
            .pattern("alloc-constants", patterns::crossings::alloc_constants);

    /// Frees the buffer that a tensor will get.
    pub DeallocTensor = "bufferization.dealloc_tensor"
        operands(tensor: TENSOR)
        => |op| op.format("$tensor attr-dict `:` type($tensor)");

    /// A new buffer with the contents of another.
    pub CloneBuffer = "bufferization.clone"
        operands(input: MEMREF) results(output: MEMREF)
        => |op| op
            .effect(Read, "input")
            .effect(Write, "output")
            .effect(Allocate, "output")
            .format("$input attr-dict `:` type($input) `to` type($output)")
            .fold(crate::memref::fold::bypass_casts)
            .pattern("needless-clone", patterns::dealloc::needless_clone);

    /// Frees each buffer whose condition holds unless it is retained, and tells which retained ones it spared.
    pub Dealloc = "bufferization.dealloc"
        operands(memrefs[*]: MEMREF, conditions[*]: I1, retained[*]: MEMREF) results(spared[*]: I1)
        => |op| op
            .syntax(syntax::parse_dealloc, syntax::print_dealloc)
            .verify(verify::dealloc)
            .pattern("repeated-buffers", patterns::dealloc::repeated_buffers)
            .pattern("repeated-retained", patterns::dealloc::repeated_retained)
            .pattern("nothing-to-free", patterns::dealloc::nothing_to_free)
            .pattern("never-freed", patterns::dealloc::never_freed)
            .pattern("whole-allocations", patterns::dealloc::whole_allocations)
            .pattern("unused-allocations", patterns::dealloc::unused_allocations);

    /// Makes sure that a tensor ends up in the buffer of `dest`.
    pub Materialize = "bufferization.materialize_in_destination"
        operands(source: TENSOR, dest: SHAPED) results(result[?]: TENSOR)
        properties(restrict[?]: UNIT_ATTR, writable[?]: UNIT_ATTR)
        => |op| writes_into(op, same_shapes)
            .effects(|ir: &Ir, op: Materialize, effects: &mut Effects| {
                effects.extend(op.result(ir).is_none().then(|| Write.on(op.dest(ir))));
            })
            .format(
                "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest \
                 attr-dict `:` functional-type(operands, results)",
            )
            .verify(verify::materialize);

    /// The buffer that a tensor will get.
    pub ToBuffer = "bufferization.to_buffer"
        operands(tensor: TENSOR_LIKE) results(buffer: BUFFER_LIKE) properties(read_only[?]: UNIT_ATTR)
        => |op| op
            .traits(Traits::SPECULATABLE)
            .effects(ToBuffer::list_effects)
            .inherits()
            .format("$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)")
            .verify(verify::crossing)
            .fold(fold::to_buffer)
            .pattern("buffer-of-cast", patterns::crossings::buffer_of_cast)
            .pattern("buffer-of-tensor", patterns::crossings::buffer_of_tensor)
            .pattern("load-of-to-buffer", patterns::crossings::loads_of_buffer);

    /// The contents of a buffer, as a tensor.
    pub ToTensor = "bufferization.to_tensor"
        operands(buffer: BUFFER_LIKE) results(tensor: TENSOR_LIKE)
        properties(restrict[?]: UNIT_ATTR, writable[?]: UNIT_ATTR)
        => |op| op
            .effect(Read, "buffer")
            .format(
                "$buffer (`restrict` $restrict^)? (`writable` $writable^)? \
                 attr-dict `:` type($buffer) `to` type($tensor)",
            )
            .verify(verify::crossing)
            .fold(fold::to_tensor);
}
