//! The ops of `linalg`. Those whose name decides all about them are in `named.rs`.

use ir_core::constraints::{
    AFFINE_MAP_LIST, ANY, AttrConstraint, I64_ARRAY, I64_ATTR, INDEX, RANKED_TENSOR, SHAPED, STRING_ATTR, TENSOR,
    TypeConstraint,
};
use ir_core::interfaces::{EffectKind, Effects};
use ir_core::{Attr, Directive, Ir, OpDefBuilder, Traits, Type, ops};

use super::attrs::{CAST_ATTR, ELEMENTWISE_ATTR, ITERATOR_LIST, WINOGRAD_ATTR};
use super::body::{Body, forwards_input};
use super::formula::Formula;
use super::named::named;
use super::structured::{Indexing, structured};
use super::{fold, patterns, syntax, tiling, verify};
use crate::shared::lists::ints;
use crate::shared::shapes::TENSOR_OR_MEMREF;
use crate::tensor::destination::{Destinations, same_shapes, writes_into};

const RANK_4: TypeConstraint = TypeConstraint::kind("a tensor of rank 4", &|ty| ty.is_tensor() && ty.rank() == Some(4));
const RANK_6: TypeConstraint = TypeConstraint::kind("a tensor of rank 6", &|ty| ty.is_tensor() && ty.rank() == Some(6));
const RISING: AttrConstraint =
    I64_ARRAY.such_that("an `array<i64>` in rising order", &|attr| ints(attr).is_sorted_by(|left, right| left < right));
const POSITION: AttrConstraint =
    I64_ATTR.such_that("an `i64` that is not negative", &|attr| matches!(attr.as_i64(), Some(0..)));
const OPTIONAL_ORDER: AttrConstraint = I64_ARRAY.with_default(&|| Attr::i64_array(&[]));

ops! {
    pub(super) const STRUCTURED;

    /// Loops with any indexing maps and any body.
    pub Generic = "linalg.generic"
        operands(inputs[*]: ANY, outputs[*]: SHAPED) results(tensors[*]: RANKED_TENSOR)
        properties(
            indexing_maps: AFFINE_MAP_LIST, iterator_types: ITERATOR_LIST, doc[?]: STRING_ATTR,
            library_call[?]: STRING_ATTR,
        )
        regions(body)
        => |op| structured(op, &Indexing::Given)
            .syntax(syntax::parse_generic, syntax::print_generic)
            .name_arguments(|ir, op, set_name| syntax::name_arguments(ir, op, "out", set_name))
            .fold(fold::bypass_casts)
            .pattern("pass-through", patterns::movement::pass_through);

    /// Applies its body to the elements at each position.
    pub Map = "linalg.map"
        operands(inputs[*]: TENSOR_OR_MEMREF, init: TENSOR_OR_MEMREF) results(tensors[*]: TENSOR) regions(body)
        => |op| with_payload(structured(op, &Indexing::Identity), "mapped", None).verify(verify::structured::map);

    /// Combines the elements along some dimensions.
    pub Reduce = "linalg.reduce"
        operands(inputs[*]: TENSOR_OR_MEMREF, inits[*]: TENSOR_OR_MEMREF) results(tensors[*]: TENSOR)
        properties(dimensions: RISING) regions(body)
        => |op| with_payload(structured(op, &Indexing::Reduce), "reduced", Some("dimensions"))
            .traits(Traits::SAME_OPERAND_GROUP_SIZE)
            .verify(verify::structured::reduce);

    /// Puts the dimensions in another order.
    pub Transpose = "linalg.transpose"
        operands(input: TENSOR_OR_MEMREF, init: TENSOR_OR_MEMREF) results(tensors[*]: TENSOR)
        properties(permutation: I64_ARRAY) regions(body)
        => |op| rearrangement(structured(op, &Indexing::Transpose), "transposed", "permutation")
            .verify(verify::structured::transpose)
            .fold(fold::transpose)
            .pattern("merge-transposes", patterns::movement::merge_transposes)
            .pattern("transpose-before-broadcast", patterns::movement::transpose_before_broadcast)
            .pattern("move-of-fill", patterns::fills::move_of_fill);

    /// Repeats the input along new dimensions.
    pub Broadcast = "linalg.broadcast"
        operands(input: TENSOR_OR_MEMREF, init: TENSOR_OR_MEMREF) results(tensors[*]: TENSOR)
        properties(dimensions: I64_ARRAY) regions(body)
        => |op| rearrangement(structured(op, &Indexing::Broadcast), "broadcasted", "dimensions")
            .verify(verify::structured::broadcast)
            .pattern("pass-through", patterns::movement::pass_through)
            .pattern("merge-broadcasts", patterns::movement::merge_broadcasts);

    /// Writes one value everywhere.
    pub Fill = "linalg.fill"
        operands(inputs[*]: ANY, outputs[*]: SHAPED) results(tensors[*]: RANKED_TENSOR) regions(body)
        => |op| named(op, Body::Convert, &Indexing::Identity).verify(verify::structured::fill);

    /// Copies each element, converting it if need be.
    pub CopyAll = "linalg.copy"
        operands(inputs[*]: ANY, outputs[*]: SHAPED) results(tensors[*]: RANKED_TENSOR)
        properties(cast[?]: CAST_ATTR) regions(body)
        => |op| named(op, Body::Convert, &Indexing::Identity)
            .verify(|ir, op| verify::structured::input_count(ir, op, 1))
            .pattern("self-copy", patterns::movement::self_copy)
            .pattern("move-of-fill", patterns::fills::move_of_fill)
            .pattern("copy-over-fill", patterns::fills::copy_over_fill);

    /// Applies a named function to elements.
    pub Elementwise = "linalg.elementwise"
        operands(inputs[*]: ANY, outputs[*]: SHAPED) results(tensors[*]: RANKED_TENSOR)
        properties(kind: ELEMENTWISE_ATTR, indexing_maps[?]: AFFINE_MAP_LIST) regions(body)
        => |op| structured(op, &Indexing::Identity)
            .syntax(syntax::parse_elementwise, syntax::print_elementwise)
            .syntax_only_if(syntax::fits_elementwise)
            .fold(fold::bypass_casts);

    /// Adds up products along the loops that the output lacks.
    pub Contract = "linalg.contract"
        operands(inputs[*]: ANY, outputs[*]: SHAPED) results(tensors[*]: SHAPED)
        properties(indexing_maps: AFFINE_MAP_LIST, cast[?]: CAST_ATTR) regions(body)
        => |op| product(op, &Indexing::Given).verify(verify::products::contract);

    /// The product of two matrices, which may be transposed or broadcast.
    pub Matmul = "linalg.matmul"
        operands(inputs[*]: ANY, outputs[*]: SHAPED) results(tensors[*]: RANKED_TENSOR)
        properties(indexing_maps[?]: AFFINE_MAP_LIST, cast[?]: CAST_ATTR) regions(body)
        => |op| product(op, &Indexing::GivenOr(Formula("mnk: mk kn mn"))).verify(verify::products::matmul);

    /// The products of pairs of matrices.
    pub BatchMatmul = "linalg.batch_matmul"
        operands(inputs[*]: ANY, outputs[*]: SHAPED) results(tensors[*]: RANKED_TENSOR)
        properties(indexing_maps[?]: AFFINE_MAP_LIST, cast[?]: CAST_ATTR) regions(body)
        => |op| product(op, &Indexing::GivenOr(Formula("bmnk: bmk bkn bmn"))).verify(verify::products::matmul);

    /// The sum of the products of pairs of matrices.
    pub BatchReduceMatmul = "linalg.batch_reduce_matmul"
        operands(inputs[*]: ANY, outputs[*]: SHAPED) results(tensors[*]: RANKED_TENSOR)
        properties(indexing_maps[?]: AFFINE_MAP_LIST, cast[?]: CAST_ATTR) regions(body)
        => |op| product(op, &Indexing::GivenOr(Formula("bmnk: bmk bkn mn"))).verify(verify::products::matmul);
}

ops! {
    pub(super) const OTHERS;

    /// Gives the new element of each output.
    pub Yield = "linalg.yield"
        operands(values[*]: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::RETURN_LIKE)
            .syntax(syntax::parse_yield, syntax::print_yield)
            .verify(verify::structured::exit);

    /// The position of one loop of the op around it.
    pub Index = "linalg.index"
        results(position: INDEX) properties(dim: POSITION)
        => |op| op
            .traits(Traits::PURE)
            .tied_to_parent()
            .format("$dim attr-dict `:` type($position)")
            .verify(verify::structured::index)
            .fold(fold::index);

    /// Cuts a tensor into tiles, which become its last dimensions.
    pub Pack = "linalg.pack"
        operands(source: RANKED_TENSOR, dest: RANKED_TENSOR, padding_value[?]: ANY, inner_tiles[*]: INDEX)
        results(result: RANKED_TENSOR)
        properties(outer_dims_perm[?]: OPTIONAL_ORDER, inner_dims_pos: I64_ARRAY, static_inner_tiles: I64_ARRAY)
        => |op| relayout(op, "pack", "(`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)?")
            .fold(fold::pack)
            .pattern("pack-of-fill", patterns::fills::pack_of_fill)
            .pattern("pack-of-unpack", patterns::tiles::pack_of_unpack)
            .pattern("needless-padding", patterns::tiles::needless_padding)
            .pattern("share-extents", patterns::tiles::share_extents);

    /// Puts tiles together again.
    pub Unpack = "linalg.unpack"
        operands(source: RANKED_TENSOR, dest: RANKED_TENSOR, inner_tiles[*]: INDEX) results(result: RANKED_TENSOR)
        properties(outer_dims_perm[?]: OPTIONAL_ORDER, inner_dims_pos: I64_ARRAY, static_inner_tiles: I64_ARRAY)
        => |op| relayout(op, "unpack", "")
            .fold(crate::tensor::fold::splat_source)
            .pattern("unpack-of-pack", patterns::tiles::unpack_of_pack)
            .pattern("unpack-into-result", patterns::tiles::unpack_into_result)
            .pattern("unpack-before-slice", patterns::tiles::unpack_before_slice)
            .pattern("share-extents", patterns::tiles::share_extents);

    /// Exponentials, scaled to add up to 1 along a dimension.
    pub Softmax = "linalg.softmax"
        operands(input: SHAPED, output: SHAPED) results(tensors[*]: RANKED_TENSOR) properties(dimension: I64_ATTR)
        => |op| writes_into(op, same_shapes)
            .effects(softmax_effects)
            .format(&format!("attr-dict `dimension` `(` $dimension `)` {INPUT_AND_OUTPUT} (`->` type($tensors)^)?"))
            .verify(verify::softmax)
            .fold(|ir, op| crate::memref::fold::bypass_casts_if(ir, op, same_shapes));

    /// Prepares the filter of a Winograd convolution.
    pub WinogradFilter = "linalg.winograd_filter_transform"
        operands(input: RANK_4, output: RANK_4) results(result: RANK_4) properties(fmr: WINOGRAD_ATTR)
        => |op| winograd(op, verify::winograd::filter_shape);

    /// Cuts the input of a Winograd convolution into tiles, and prepares them.
    pub WinogradInput = "linalg.winograd_input_transform"
        operands(input: RANK_4, output: RANK_6) results(result: RANK_6) properties(fmr: WINOGRAD_ATTR)
        => |op| winograd(op, verify::winograd::input_shape);

    /// Turns the tiles that a Winograd convolution gives into its output.
    pub WinogradOutput = "linalg.winograd_output_transform"
        operands(input: RANK_6, output: RANK_4) results(result: RANK_4) properties(fmr: WINOGRAD_ATTR)
        => |op| winograd(op, verify::winograd::output_shape);
}

const INPUT_AND_OUTPUT: &str = "`ins` `(` $input `:` type($input) `)` `outs` `(` $output `:` type($output) `)`";

fn with_payload(op: OpDefBuilder, result: &'static str, list: Option<&'static str>) -> OpDefBuilder {
    op.result_name(result).name_arguments(|ir, op, set_name| syntax::name_arguments(ir, op, "init", set_name)).syntax(
        move |p, state| syntax::parse_with_payload(p, state, list),
        move |p, ir, op| syntax::print_with_payload(p, ir, op, list),
    )
}

fn rearrangement(op: OpDefBuilder, result: &'static str, list: &'static str) -> OpDefBuilder {
    op.result_name(result).syntax_only_if(forwards_input).syntax(
        move |p, state| syntax::parse_movement(p, state, list),
        move |p, ir, op| syntax::print_destination_style(p, ir, op, Some(list)),
    )
}

fn product(op: OpDefBuilder, indexing: &'static Indexing) -> OpDefBuilder {
    structured(op, indexing)
        .syntax(move |p, state| syntax::parse_product(p, state, *indexing), syntax::print_product)
        .syntax_only_if(|ir, op| Body::Accumulate.is_body_of(ir, op))
        .verify(|ir, op| verify::structured::input_count(ir, op, 2))
        .verify_regions(verify::products::contraction)
        .fold(fold::bypass_casts)
}

fn relayout(op: OpDefBuilder, result: &'static str, padding: &str) -> OpDefBuilder {
    op.traits(Traits::NO_EFFECTS)
        .speculatable_if(tiling::is_speculatable)
        .same_type(&["dest", "result"])
        .result_name(result)
        .directive(Directive::DYNAMIC_INDEX_LIST)
        .format(&format!(
            "$source {padding} (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
             `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) \
             `into` $dest attr-dict `:` type($source) `->` type($dest)"
        ))
        .verify(verify::tiles::relayout)
        .interface(&Destinations)
        .pattern("absorb-casts", patterns::tiles::absorb_casts)
}

fn winograd(op: OpDefBuilder, rule: verify::winograd::ShapeRule) -> OpDefBuilder {
    writes_into(op, move |ir: &Ir, op, types: &[Type]| verify::winograd::types(ir, op, types, rule).is_ok())
        .format(&format!("attr-dict `fmr` `(` $fmr `)` {INPUT_AND_OUTPUT} `->` type($result)"))
        .verify(move |ir, op| verify::winograd::transform(ir, op, rule))
}

fn softmax_effects(ir: &Ir, softmax: Softmax, effects: &mut Effects) {
    let input = softmax.input(ir);
    let output = softmax.output(ir);
    let all = [EffectKind::Read.on(input), EffectKind::Read.on(output), EffectKind::Write.on(output)];
    effects.extend(all.into_iter().filter(|effect| effect.value.is_some_and(|value| value.ty(ir).is_memref())));
}
