//! The ops of `tensor`.

use ir_core::constraints::{ANY, I64_ARRAY, I64_ATTR, INDEX, RANKED_TENSOR, TENSOR, TypeConstraint, UNIT_ATTR};
use ir_core::{Directive, Ir, Op, OpDefBuilder, Traits, Type, Value, ops};

use super::casts::RESHAPES;
use super::destination::{Destinations, any_shapes, writes_into};
use super::{fold, patterns, speculation, syntax, verify};
use crate::shared::casts::cast_op;
use crate::shared::lists::ints;
use crate::shared::mixed::{MixedList, join_mixed};
use crate::shared::ops::never;
use crate::shared::queries::{dim_query, fold_rank};
use crate::shared::reassociation::REASSOCIATION;
use crate::shared::slice::{SLICE_LISTS, verify_slice};
use crate::shared::verify::{verify_dynamic_sizes, verify_indices};

const STATIC: TypeConstraint =
    TypeConstraint::new("a tensor with a static shape", &|ty| ty.is_tensor() && ty.has_static_shape());
const WITH_DIMS: TypeConstraint =
    TypeConstraint::kind("a tensor whose rank is not 0", &|ty| ty.is_tensor() && ty.rank() != Some(0));
const NUMBERS: TypeConstraint = TypeConstraint::kind("a tensor of integers or floats", &|ty| {
    ty.is_tensor() && ty.element_or_self().width().is_some()
});
const INDICES: TypeConstraint = TypeConstraint::new("a ranked tensor of signless integers or `index`", &|ty| {
    RANKED_TENSOR.accepts(ty) && ty.element().is_some_and(|element| element.is_signless_integer() || element.is_index())
});
const SHAPE: TypeConstraint = TypeConstraint::new("a tensor of signless integers or `index` of rank 1", &|ty| {
    INDICES.accepts(ty) && ty.rank() == Some(1)
});

ops! {
    pub(super) const SOURCES;

    /// A tensor with a shape but no particular contents.
    pub Empty = "tensor.empty"
        operands(sizes[*]: INDEX) results(result: RANKED_TENSOR)
        => |op| op
            .traits(Traits::PURE)
            .speculatable_if(speculation::has_sure_sizes)
            .format("`(` $sizes `)` attr-dict `:` type($result)")
            .verify(|ir, empty: Empty| verify_dynamic_sizes(empty.result_type(ir, 0), empty.sizes(ir)))
            .pattern("empty-constants", patterns::casts::empty_constants);

    /// A tensor of the given elements, in row-major order.
    pub FromElements = "tensor.from_elements"
        operands(elements[*]: ANY) results(result: STATIC)
        => |op| pure(op, "from_elements")
            .syntax(syntax::parse_elements, syntax::print_elements)
            .verify(verify::from_elements)
            .fold(fold::from_elements);

    /// A tensor with one value everywhere.
    pub Splat = "tensor.splat"
        operands(input: ANY, sizes[*]: INDEX) results(result: RANKED_TENSOR)
        => |op| pure(op, "splat")
            .speculatable_if(speculation::has_sure_sizes)
            .derived_type("input", "result", Type::element)
            .format("$input (`[` $sizes^ `]`)? attr-dict `:` type($result)")
            .verify(|ir, splat: Splat| verify_dynamic_sizes(splat.result_type(ir, 0), splat.sizes(ir)))
            .fold(fold::splat);

    /// A tensor whose body computes each element from its indices.
    pub Generate = "tensor.generate"
        operands(sizes[*]: INDEX) results(result: RANKED_TENSOR) regions(body)
        => |op| element_body(op)
            .traits(Traits::RECURSIVE_EFFECTS)
            .result_name("generated")
            .format("$sizes $body attr-dict `:` type($result)")
            .verify(|ir, generate: Generate| verify_dynamic_sizes(generate.result_type(ir, 0), generate.sizes(ir)))
            .pattern("generate-constants", patterns::casts::generate_constants);

    /// Gives the element that a body has computed.
    pub Yield = "tensor.yield"
        operands(value: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::RETURN_LIKE)
            .parent(&[Generate::NAME, Pad::NAME])
            .format("$value attr-dict `:` type($value)");
}

ops! {
    pub(super) const ELEMENTS;

    /// One element.
    pub Extract = "tensor.extract"
        operands(tensor: RANKED_TENSOR, indices[*]: INDEX) results(element: ANY)
        => |op| pure(op, "extracted")
            .speculatable_if(speculation::extract)
            .derived_type("element", "tensor", Type::element)
            .format("$tensor `[` $indices `]` attr-dict `:` type($tensor)")
            .verify(|ir, extract: Extract| verify_indices(ir, extract.tensor(ir), extract.indices(ir)))
            .fold(fold::extract)
            .pattern("extract-of-cast", patterns::elements::extract_of_cast)
            .pattern("extract-of-index-cast", patterns::elements::extract_of_index_cast)
            .pattern("extract-of-generate", patterns::elements::extract_of_generate);

    /// A tensor with one element replaced.
    pub Insert = "tensor.insert"
        operands(scalar: ANY, dest: RANKED_TENSOR, indices[*]: INDEX) results(result: RANKED_TENSOR)
        => |op| writes_into(pure(op, "inserted"), any_shapes)
            .speculatable_if(speculation::insert)
            .same_type(&["dest", "result"])
            .derived_type("scalar", "dest", Type::element)
            .format("$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)")
            .verify(|ir, insert: Insert| verify_indices(ir, insert.dest(ir), insert.indices(ir)))
            .fold(fold::insert);

    /// The slices at a tensor of coordinates.
    pub Gather = "tensor.gather"
        operands(source: RANKED_TENSOR, indices: INDICES) results(result: RANKED_TENSOR)
        properties(gather_dims: I64_ARRAY, unique[?]: UNIT_ATTR)
        => |op| pure(op, "gather")
            .speculatable_if(never)
            .format(
                "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? \
                 attr-dict `:` functional-type(operands, results)",
            )
            .verify(verify::gather)
            .fold(fold::splat_source);

    /// A tensor with the slices at a tensor of coordinates replaced.
    pub Scatter = "tensor.scatter"
        operands(source: RANKED_TENSOR, dest: RANKED_TENSOR, indices: INDICES) results(result: RANKED_TENSOR)
        properties(scatter_dims: I64_ARRAY, unique[?]: UNIT_ATTR)
        => |op| pure(op, "scatter")
            .speculatable_if(never)
            .format(
                "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? \
                 attr-dict `:` functional-type(operands, results)",
            )
            .verify(verify::scatter);
}

ops! {
    pub(super) const SLICES;

    /// A part of a tensor.
    pub ExtractSlice = "tensor.extract_slice"
        operands(source: RANKED_TENSOR, offsets[*]: INDEX, sizes[*]: INDEX, strides[*]: INDEX)
        results(result: RANKED_TENSOR)
        properties(static_offsets: I64_ARRAY, static_sizes: I64_ARRAY, static_strides: I64_ARRAY)
        => |op| pure(op, "extracted_slice")
            .speculatable_if(speculation::extract_slice)
            .format(&format!("$source {SLICE_LISTS} attr-dict `:` type($source) `to` type($result)"))
            .verify(|ir, slice: ExtractSlice| {
                verify_slice(ir, *slice, slice.source(ir).ty(ir), slice.result_type(ir, 0))
            })
            .fold(fold::extract_slice)
            .pattern("extract-constants", patterns::slices::extract_constants)
            .pattern("extract-of-cast", patterns::slices::extract_of_cast);

    /// A tensor with a part replaced.
    pub InsertSlice = "tensor.insert_slice"
        operands(source: RANKED_TENSOR, dest: RANKED_TENSOR, offsets[*]: INDEX, sizes[*]: INDEX, strides[*]: INDEX)
        results(result: RANKED_TENSOR)
        properties(static_offsets: I64_ARRAY, static_sizes: I64_ARRAY, static_strides: I64_ARRAY)
        => |op| slice_insertion(pure(op, "inserted_slice"))
            .speculatable_if(speculation::insert_slice)
            .same_type(&["dest", "result"])
            .interface(&Destinations)
            .fold(fold::insert_slice);

    /// Says which part of a shared tensor one thread of a parallel loop fills in.
    pub ParallelInsertSlice = "tensor.parallel_insert_slice"
        operands(source: RANKED_TENSOR, dest: RANKED_TENSOR, offsets[*]: INDEX, sizes[*]: INDEX, strides[*]: INDEX)
        properties(static_offsets: I64_ARRAY, static_sizes: I64_ARRAY, static_strides: I64_ARRAY)
        => |op| slice_insertion(op.directive(Directive::DYNAMIC_INDEX_LIST).verify(verify::parallel_parent));

    /// Tensors, one after another along a dimension.
    pub Concat = "tensor.concat"
        operands(inputs[*]: RANKED_TENSOR) results(result: RANKED_TENSOR) properties(dim: I64_ATTR)
        => |op| pure(op, "concat")
            .speculatable_if(speculation::concat)
            .format("`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)")
            .verify(verify::concat)
            .fold(fold::concat)
            .pattern("concat-of-one", patterns::casts::concat_of_one)
            .pattern("concat-input-types", patterns::casts::concat_input_types)
            .pattern("concat-result-type", patterns::casts::concat_result_type);

    /// A tensor with a margin, whose elements its body computes.
    pub Pad = "tensor.pad"
        operands(source: RANKED_TENSOR, low[*]: INDEX, high[*]: INDEX) results(result: RANKED_TENSOR)
        properties(static_low: I64_ARRAY, static_high: I64_ARRAY, nofold[?]: UNIT_ATTR) regions(body)
        => |op| element_body(pure(op, "padded"))
            .speculatable_if(speculation::pad)
            .format(
                "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low) \
                 `high` `` custom<DynamicIndexList>($high, $static_high) $body \
                 attr-dict `:` type($source) `to` type($result)",
            )
            .verify(verify::pad)
            .fold(fold::pad)
            .pattern("no-margin", patterns::pads::no_margin)
            .pattern("pad-of-cast", patterns::pads::pad_of_cast)
            .pattern("pad-before-cast", patterns::pads::pad_before_cast)
            .pattern("crossed-pads", patterns::pads::crossed_pads)
            .pattern("margin-constants", patterns::pads::margin_constants)
            .pattern("merge-pads", patterns::pads::merge_pads);
}

ops! {
    pub(super) const SHAPES;

    /// The same tensor, with a type that tells more or less about it.
    pub Cast = "tensor.cast"
        operands(source: TENSOR) results(dest: TENSOR)
        => |op| cast_op(op)
            .result_name("cast")
            .verify(verify::cast)
            .pattern("merge-casts", patterns::casts::merge_casts)
            .pattern("cast-of-slice", patterns::casts::cast_of_slice)
            .pattern("cast-of-empty", patterns::casts::cast_of_empty);

    /// The same bits, as elements of another type.
    pub Bitcast = "tensor.bitcast"
        operands(source: NUMBERS) results(dest: NUMBERS)
        => |op| cast_op(op).verify(verify::bitcast).pattern("merge-bitcasts", patterns::casts::merge_bitcasts);

    /// A tensor with groups of dimensions merged.
    pub CollapseShape = "tensor.collapse_shape"
        operands(src: TENSOR) results(result: TENSOR) properties(reassociation: REASSOCIATION)
        => |op| RESHAPES.collapse_op(pure(op, "collapsed"))
            .verify(verify::collapse_shape)
            .fold(fold::reassociate)
            .pattern("reshape-of-elements", patterns::elements::reshape_of_elements)
            .pattern("collapse-of-cast", patterns::casts::collapse_of_cast);

    /// A tensor with dimensions split into groups.
    pub ExpandShape = "tensor.expand_shape"
        operands(src: TENSOR, output_shape[*]: INDEX) results(result: TENSOR)
        properties(reassociation: REASSOCIATION, static_output_shape: I64_ARRAY)
        => |op| RESHAPES.expand_op(pure(op, "expanded"))
            .verify(verify::expand_shape)
            .fold(fold::reassociate)
            .pattern("expand-of-cast", patterns::casts::expand_of_cast)
            .pattern("reshape-of-elements", patterns::elements::reshape_of_elements);

    /// A tensor with the shape that another holds.
    pub Reshape = "tensor.reshape"
        operands(source: TENSOR, shape: SHAPE) results(result: TENSOR)
        => |op| pure(op, "reshape")
            .speculatable_if(speculation::reshape)
            .format("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")
            .verify(verify::reshape)
            .fold(fold::reshape);

    /// One extent of a tensor.
    pub Dim = "tensor.dim"
        operands(source: WITH_DIMS, index: INDEX) results(extent: INDEX)
        => |op| dim_query(op)
            .fold(fold::dim)
            .pattern("dim-of-same-shape", patterns::elements::dim_of_same_shape)
            .pattern("dim-of-reshape", patterns::elements::dim_of_reshape)
            .pattern("dim-of-empty", patterns::elements::dim_of_empty);

    /// The number of dimensions of a tensor.
    pub Rank = "tensor.rank"
        operands(tensor: TENSOR) results(rank: INDEX)
        => |op| pure(op, "rank").format("$tensor attr-dict `:` type($tensor)").fold(fold_rank);
}

/// As upstream, it counts as pure, which makes its result a valid affine symbol. If it may trap, `speculatable_if`
/// says when.
fn pure(op: OpDefBuilder, name: &'static str) -> OpDefBuilder {
    op.traits(Traits::PURE).result_name(name).directive(Directive::DYNAMIC_INDEX_LIST)
}

fn element_body(op: OpDefBuilder) -> OpDefBuilder {
    op.one_block_in(&["body"]).implicit_terminator(Yield::NAME).verify_regions(verify::element_body)
}

fn slice_insertion(op: OpDefBuilder) -> OpDefBuilder {
    op.format(&format!("$source `into` $dest {SLICE_LISTS} attr-dict `:` type($source) `into` type($dest)"))
        .verify(|ir, op: Op| verify_slice(ir, op, op.operand(ir, 1).ty(ir), op.operand(ir, 0).ty(ir)))
        .pattern("insert-constants", patterns::slices::insert_constants)
        .pattern("insert-of-casts", patterns::slices::insert_of_casts)
}

impl Pad {
    /// The value of every element of the margin, if the body yields one from outside or a constant, and has no
    /// effects.
    pub(crate) fn padding(self, ir: &Ir) -> Option<Value> {
        let value = self.body(ir).entry(ir)?.last_op(ir)?.operand(ir, 0);
        let is_uniform = value.constant(ir).is_some() || !self.body(ir).defines(ir, value);
        (is_uniform && self.has_no_effects(ir)).then_some(value)
    }

    /// The margins before and after the source, by dimension.
    pub(crate) fn margins(self, ir: &Ir) -> (MixedList, MixedList) {
        (join_mixed(ints(self.static_low(ir)), self.low(ir)), join_mixed(ints(self.static_high(ir)), self.high(ir)))
    }
}
