//! The ops of `memref`.

use ir_core::constraints::{
    AFFINE_MAP_ATTR, ANY, ANY_ATTR, AttrConstraint, BOOL_ATTR, FLAT_SYMBOL_REF, I32_ATTR, I64_ARRAY, I64_ATTR, INDEX,
    MEMREF, RANKED_MEMREF, STRING_ATTR, SYMBOL_NAME, TYPE_ATTR, TypeConstraint, UNIT_ATTR,
};
use ir_core::interfaces::EffectKind::{Allocate, Free, Read, Write};
use ir_core::interfaces::{KnownResults, RegionFlow, SlotAccess, SlotAllocation};
use ir_core::{Attr, Directive, OpDefBuilder, Traits, Type, ops};

use super::casts::{RESHAPES, always_holds};
use super::{fold, interfaces, layout, patterns, syntax, verify};
use crate::arith::attrs::ATOMIC_KIND_ATTR;
use crate::shared::casts::cast_op;
use crate::shared::interfaces::RunsOnce;
use crate::shared::ops::never;
use crate::shared::queries::{dim_query, fold_rank};
use crate::shared::reassociation::REASSOCIATION;
use crate::shared::slice::{SLICE_LISTS, Slice};
use crate::shared::strides::Strided;
use crate::shared::syntax::name_after_groups;
use crate::shared::verify::verify_indices;

fn is_number(ty: Type) -> bool {
    ty.is_signless_integer() || ty.is_float()
}

fn is_row(ty: Type) -> bool {
    ty.is_memref() && ty.rank() == Some(1)
}

fn is_power_of_two(attr: Attr) -> bool {
    attr.as_i64().is_some_and(|number| number > 0 && number.count_ones() == 1)
}

const NUMBER: TypeConstraint = TypeConstraint::new("a signless integer or a float", &is_number);
const NUMBERS: TypeConstraint = TypeConstraint::kind("a ranked memref of signless integers or floats", &|ty| {
    RANKED_MEMREF.accepts(ty) && is_number(ty.element_or_self())
});
const STRIDED: TypeConstraint = TypeConstraint::kind("a memref with a strided layout", &|ty| {
    RANKED_MEMREF.accepts(ty) && (ty.layout().is_none() || Strided::of(ty).is_some())
});
const STATIC: TypeConstraint =
    TypeConstraint::new("a memref with a static shape", &|ty| ty.is_memref() && ty.has_static_shape());
const WITH_DIMS: TypeConstraint =
    TypeConstraint::kind("a memref whose rank is not 0", &|ty| ty.is_memref() && ty.rank() != Some(0));
const ROW: TypeConstraint = TypeConstraint::kind("a memref of rank 1", &is_row);
const BYTES: TypeConstraint =
    TypeConstraint::kind("a memref of `i8` of rank 1", &|ty| is_row(ty) && ty.element() == Some(Type::I8));
const SHAPE: TypeConstraint = TypeConstraint::new("a memref of signless integers or `index` of rank 1", &|ty| {
    is_row(ty) && ty.element().is_some_and(|element| element.is_signless_integer() || element.is_index())
});

pub(crate) const ALIGNMENT: AttrConstraint = I64_ATTR.such_that("an `i64` power of two", &is_power_of_two);
const SHORT_ALIGNMENT: AttrConstraint = I32_ATTR.such_that("an `i32` power of two", &is_power_of_two);
pub(crate) const FALSE_BY_DEFAULT: AttrConstraint = BOOL_ATTR.with_default(&|| Attr::bool(false));
pub(crate) const LOCALITY: AttrConstraint =
    I32_ATTR.such_that("an `i32` from 0 to 3", &|attr| matches!(attr.as_i64(), Some(0..=3)));
const STATIC_TYPE: AttrConstraint = TYPE_ATTR
    .such_that("a memref type with a static shape", &|attr| attr.as_type().is_some_and(|ty| STATIC.accepts(ty)));

ops! {
    pub(super) const MEMORY;

    /// Allocates a buffer on the heap.
    pub Alloc = "memref.alloc"
        operands(sizes[*]: INDEX, symbols[*]: INDEX) results(memref: RANKED_MEMREF) properties(alignment[?]: ALIGNMENT)
        => |op| allocation(op).result_name("alloc");

    /// Allocates a buffer that lives until its allocation scope ends.
    pub Alloca = "memref.alloca"
        operands(sizes[*]: INDEX, symbols[*]: INDEX) results(memref: RANKED_MEMREF) properties(alignment[?]: ALIGNMENT)
        => |op| allocation(op)
            .result_name("alloca")
            .interface::<dyn SlotAllocation>(&interfaces::OneElement)
            .verify(verify::alloca);

    /// Runs its body as an allocation scope.
    pub AllocaScope = "memref.alloca_scope"
        results(outputs[*]: ANY) regions(body)
        => |op| op
            .traits(Traits::ALLOCATION_SCOPE | Traits::RECURSIVE_EFFECTS | Traits::NO_REGION_ARGUMENTS)
            .one_block_in(&["body"])
            .implicit_terminator(AllocaScopeReturn::NAME)
            .syntax(syntax::parse_scope, syntax::print_scope)
            .interface::<dyn RegionFlow>(&RunsOnce)
            .pattern("inline-scope", patterns::memory::inline_scope)
            .pattern("hoist-out-of-scope", patterns::memory::hoist_out_of_scope);

    /// Gives the results of an allocation scope.
    pub AllocaScopeReturn = "memref.alloca_scope.return"
        operands(values[*]: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::RETURN_LIKE)
            .parent(&[AllocaScope::NAME])
            .format("attr-dict ($values^ `:` type($values))?");

    /// Moves a buffer's contents into one of another length, and frees it.
    pub Realloc = "memref.realloc"
        operands(source: ROW, size[?]: INDEX) results(memref: ROW) properties(alignment[?]: ALIGNMENT)
        => |op| op
            .inherits()
            .effect(Read, "source")
            .effect(Free, "source")
            .effect(Allocate, "memref")
            .format("$source (`(` $size^ `)`)? attr-dict `:` type($source) `to` type($memref)")
            .verify(verify::realloc)
            .pattern("never-read", patterns::memory::never_read);

    /// Frees a buffer.
    pub Dealloc = "memref.dealloc"
        operands(memref: MEMREF)
        => |op| op.effect(Free, "memref").format("$memref attr-dict `:` type($memref)").fold(fold::bypass_casts);

    /// Declares or defines a buffer that lives as long as the program.
    pub Global = "memref.global"
        properties(
            sym_name: SYMBOL_NAME, sym_visibility[?]: STRING_ATTR, r#type: STATIC_TYPE, initial_value[?]: ANY_ATTR,
            constant[?]: UNIT_ATTR, alignment[?]: ALIGNMENT,
        )
        => |op| op
            .traits(Traits::SYMBOL)
            .directive(syntax::CONTENTS)
            .format(
                "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` \
                 custom<Contents>($type, $initial_value) attr-dict",
            )
            .syntax_only_if(syntax::fits_global)
            .verify(verify::global);

    /// The buffer of a global.
    pub GetGlobal = "memref.get_global"
        results(memref: STATIC) properties(name: FLAT_SYMBOL_REF)
        => |op| op.traits(Traits::PURE).format("$name `:` type($memref) attr-dict").verify_symbols(verify::get_global);
}

ops! {
    pub(super) const ACCESSES;

    /// Reads an element.
    pub Load = "memref.load"
        operands(memref: RANKED_MEMREF, indices[*]: INDEX) results(value: ANY)
        properties(nontemporal[?]: FALSE_BY_DEFAULT, alignment[?]: ALIGNMENT)
        => |op| element_access(op)
            .effect(Read, "memref")
            .format("$memref `[` $indices `]` attr-dict `:` type($memref)")
            .interface::<dyn SlotAccess>(&interfaces::OneElement)
            .verify(|ir, load: Load| verify_indices(ir, load.memref(ir), load.indices(ir)))
            .fold(fold::bypass_casts);

    /// Writes an element.
    pub Store = "memref.store"
        operands(value: ANY, memref: RANKED_MEMREF, indices[*]: INDEX)
        properties(nontemporal[?]: FALSE_BY_DEFAULT, alignment[?]: ALIGNMENT)
        => |op| element_access(op)
            .effect(Write, "memref")
            .format("$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")
            .interface::<dyn SlotAccess>(&interfaces::OneElement)
            .verify(|ir, store: Store| verify_indices(ir, store.memref(ir), store.indices(ir)))
            .fold(fold::bypass_casts_after_value);

    /// Combines an element with a value in one step, and gives the former element.
    pub AtomicRmw = "memref.atomic_rmw"
        operands(value: NUMBER, memref: NUMBERS, indices[*]: INDEX) results(former: NUMBER)
        properties(kind: ATOMIC_KIND_ATTR)
        => |op| element_access(op)
            .effect(Read, "memref")
            .effect(Write, "memref")
            .same_type(&["value", "former"])
            .format(
                "$kind $value `,` $memref `[` $indices `]` \
                 attr-dict `:` `(` type($value) `,` type($memref) `)` `->` type($former)",
            )
            .verify(verify::atomic_rmw)
            .fold(fold::bypass_casts);

    /// Replaces an element, in one step, by what its body makes of it.
    pub GenericAtomicRmw = "memref.generic_atomic_rmw"
        operands(memref: NUMBERS, indices[*]: INDEX) results(value: NUMBER) regions(body)
        => |op| op
            .derived_type("value", "memref", Type::element)
            .effect(Read, "memref")
            .effect(Write, "memref")
            .implicit_terminator(AtomicYield::NAME)
            .syntax(syntax::parse_generic_atomic, syntax::print_generic_atomic)
            .verify(verify::generic_atomic)
            .verify_regions(verify::generic_atomic_body);

    /// Gives the new element of an atomic update.
    pub AtomicYield = "memref.atomic_yield"
        operands(value: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::RETURN_LIKE)
            .parent(&[GenericAtomicRmw::NAME])
            .format("$value attr-dict `:` type($value)")
            .verify(verify::atomic_yield);

    /// Copies all elements of one buffer to another.
    pub CopyAll = "memref.copy"
        operands(source: MEMREF, target: MEMREF)
        => |op| op
            .traits(Traits::SAME_ELEMENT_TYPE | Traits::SAME_SHAPE)
            .effect(Read, "source")
            .effect(Write, "target")
            .format("$source `,` $target attr-dict `:` type($source) `to` type($target)")
            .fold(fold::copy)
            .pattern("idle-copy", patterns::memory::idle_copy);

    /// Hints that an element will be needed.
    pub Prefetch = "memref.prefetch"
        operands(memref: RANKED_MEMREF, indices[*]: INDEX)
        properties(isWrite: BOOL_ATTR, localityHint: LOCALITY, isDataCache: BOOL_ATTR)
        => |op| op
            .inherits()
            .effect(Write, "memref")
            .syntax(syntax::parse_prefetch, syntax::print_prefetch)
            .verify(|ir, prefetch: Prefetch| verify_indices(ir, prefetch.memref(ir), prefetch.indices(ir)))
            .fold(fold::bypass_casts);

    /// Starts a transfer that runs in the background.
    pub DmaStart = "memref.dma_start"
        operands(parts[*]: ANY)
        => |op| op
            .effects(DmaStart::list_effects)
            .syntax(syntax::parse_dma, syntax::print_dma)
            .verify(verify::dma_start)
            .fold(fold::bypass_casts);

    /// Waits for a transfer to end.
    pub DmaWait = "memref.dma_wait"
        operands(tag: RANKED_MEMREF, indices[*]: INDEX, count: INDEX)
        => |op| op
            .format("$tag `[` $indices `]` `,` $count attr-dict `:` type($tag)")
            .verify(|ir, wait: DmaWait| verify_indices(ir, wait.tag(ir), wait.indices(ir)))
            .fold(fold::bypass_casts);
}

ops! {
    pub(super) const VIEWS;

    /// The same buffer, with a type that tells more or less about it.
    pub Cast = "memref.cast"
        operands(source: MEMREF) results(dest: MEMREF)
        => |op| cast_op(op).speculatable_if(always_holds).result_name("cast").verify(verify::cast).fold(fold::cast);

    /// The same buffer, as seen from another memory space.
    pub MemorySpaceCast = "memref.memory_space_cast"
        operands(source: MEMREF) results(dest: MEMREF)
        => |op| cast_op(op)
            .result_name("memspacecast")
            .verify(verify::memory_space_cast)
            .fold(fold::memory_space_cast);

    /// The same buffer, with a promise about its address. A promise must not be made where it may be false.
    pub AssumeAlignment = "memref.assume_alignment"
        operands(memref: RANKED_MEMREF) results(aligned: RANKED_MEMREF) properties(alignment: SHORT_ALIGNMENT)
        => |op| op
            .traits(Traits::PURE | Traits::SAME_TYPE)
            .speculatable_if(never)
            .result_name("assume_align")
            .format("$memref `,` $alignment attr-dict `:` type($memref)")
            .fold(fold::assume_alignment);

    /// The same buffers, with a promise that they do not overlap.
    pub DistinctObjects = "memref.distinct_objects"
        operands(inputs[*]: RANKED_MEMREF) results(outputs[*]: RANKED_MEMREF)
        => |op| op
            .traits(Traits::PURE)
            .speculatable_if(never)
            .infer_results(|ir, state| Ok(ir.types_of(&state.operands)))
            .format("$inputs attr-dict `:` type($inputs)")
            .verify(verify::distinct_objects);

    /// A part of a buffer.
    pub SubView = "memref.subview"
        operands(source: STRIDED, offsets[*]: INDEX, sizes[*]: INDEX, strides[*]: INDEX) results(result: STRIDED)
        properties(static_offsets: I64_ARRAY, static_sizes: I64_ARRAY, static_strides: I64_ARRAY)
        => |op| view(op, "subview")
            .format(&format!("$source {SLICE_LISTS} attr-dict `:` type($source) `to` type($result)"))
            .speculatable_if(|ir, op: SubView| Slice::of(ir, *op).is_within(ir, op.source(ir)))
            .verify(verify::subview)
            .fold(fold::subview)
            .pattern("subview-constants", patterns::views::subview_constants)
            .pattern("subview-of-cast", patterns::views::subview_of_cast)
            .pattern("whole-subview", patterns::views::whole_subview);

    /// A buffer's allocation, with a new offset, sizes and strides.
    pub ReinterpretCast = "memref.reinterpret_cast"
        operands(source: MEMREF, offsets[*]: INDEX, sizes[*]: INDEX, strides[*]: INDEX) results(result: STRIDED)
        properties(static_offsets: I64_ARRAY, static_sizes: I64_ARRAY, static_strides: I64_ARRAY)
        => |op| view(op, "reinterpret_cast")
            .format(
                "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) \
                 `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) \
                 `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($source) `to` type($result)",
            )
            .verify(verify::reinterpret_cast)
            .fold(fold::reinterpret_cast)
            .pattern("reinterpret-metadata", patterns::views::reinterpret_metadata)
            .pattern("reinterpret-constants", patterns::views::reinterpret_constants);

    /// A buffer with groups of dimensions merged.
    pub CollapseShape = "memref.collapse_shape"
        operands(src: STRIDED) results(result: STRIDED) properties(reassociation: REASSOCIATION)
        => |op| RESHAPES.collapse_op(view(op, "collapse_shape"))
            .speculatable_if(layout::merges_without_gaps)
            .verify(verify::collapse_shape)
            .fold(fold::reshape)
            .pattern("collapse-of-cast", patterns::views::collapse_of_cast);

    /// A buffer with dimensions split into groups.
    pub ExpandShape = "memref.expand_shape"
        operands(src: STRIDED, output_shape[*]: INDEX) results(result: STRIDED)
        properties(reassociation: REASSOCIATION, static_output_shape: I64_ARRAY)
        => |op| RESHAPES.expand_op(view(op, "expand_shape"))
            .verify(verify::expand_shape)
            .fold(fold::reshape)
            .pattern("expand-of-cast", patterns::views::expand_of_cast);

    /// A buffer with the shape that another holds.
    pub Reshape = "memref.reshape"
        operands(source: MEMREF, shape: SHAPE) results(result: MEMREF)
        => |op| op
            .traits(Traits::SPECULATABLE)
            .effect(Read, "shape")
            .result_name("reshape")
            .format("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")
            .verify(verify::reshape);

    /// A buffer with its dimensions in another order.
    pub Transpose = "memref.transpose"
        operands(source: STRIDED) results(result: STRIDED) properties(permutation: AFFINE_MAP_ATTR)
        => |op| view(op, "transpose")
            .syntax(syntax::parse_transpose, syntax::print_transpose)
            .verify(verify::transpose)
            .fold(fold::transpose);

    /// Bytes, seen as elements of another type.
    pub View = "memref.view"
        operands(source: BYTES, byte_shift: INDEX, sizes[*]: INDEX) results(result: RANKED_MEMREF)
        => |op| view(op, "view")
            .format("$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)")
            .verify(verify::view)
            .fold(fold::view)
            .pattern("view-constants", patterns::views::view_constants)
            .pattern("view-of-cast", patterns::views::view_of_cast);
}

ops! {
    pub(super) const QUERIES;

    /// One extent of a buffer.
    pub Dim = "memref.dim"
        operands(source: WITH_DIMS, index: INDEX) results(extent: INDEX)
        => |op| dim_query(op)
            .fold(fold::dim)
            .pattern("dim-of-reshape", patterns::views::dim_of_reshape);

    /// The number of dimensions of a buffer.
    pub Rank = "memref.rank"
        operands(memref: MEMREF) results(rank: INDEX)
        => |op| op.traits(Traits::PURE).format("$memref attr-dict `:` type($memref)").fold(fold_rank);

    /// The address of a buffer's allocation.
    pub ExtractPointer = "memref.extract_aligned_pointer_as_index"
        operands(source: MEMREF) results(address: INDEX)
        => |op| op.traits(Traits::PURE).result_name("intptr").format(QUERY_FORMAT);

    /// A buffer's allocation, offset, sizes and strides.
    pub ExtractMetadata = "memref.extract_strided_metadata"
        operands(source: STRIDED) results(base_buffer: STRIDED, offset: INDEX, sizes[*]: INDEX, strides[*]: INDEX)
        => |op| op
            .traits(Traits::PURE | Traits::SAME_RESULT_GROUP_SIZE)
            .infer_results(|ir, state| {
                Ok(ir.types_of(&state.operands).into_iter().flat_map(layout::metadata_types).collect())
            })
            .name_results(name_after_groups)
            .format(QUERY_FORMAT)
            .verify(verify::extract_metadata)
            .interface::<dyn KnownResults>(&interfaces::Metadata)
            .pattern("known-metadata", patterns::views::known_metadata);
}

const QUERY_FORMAT: &str = "$source `:` type($source) `->` type(results) attr-dict";

fn allocation(op: OpDefBuilder) -> OpDefBuilder {
    op.effect(Allocate, "memref")
        .inherits()
        .format("`(` $sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)")
        .verify(verify::allocation)
        .pattern("constant-sizes", patterns::memory::constant_sizes)
        .pattern("never-read", patterns::memory::never_read)
}

fn element_access(op: OpDefBuilder) -> OpDefBuilder {
    op.derived_type("value", "memref", Type::element).inherits()
}

fn view(op: OpDefBuilder, name: &'static str) -> OpDefBuilder {
    op.traits(Traits::PURE).result_name(name).directive(Directive::DYNAMIC_INDEX_LIST)
}
