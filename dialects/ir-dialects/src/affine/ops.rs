//! The ops of `affine`.

use ir_core::constraints::{
    AFFINE_MAP_ATTR, ANY, ANY_ATTR, ARRAY_ATTR, AttrConstraint, BOOL_ATTR, I64_ARRAY, I64_LIST, INDEX, INDEX_ATTR,
    RANKED_MEMREF, TypeConstraint,
};
use ir_core::interfaces::{EffectKind, Loop, RegionFlow, SharedCheck};
use ir_core::{Attr, Ir, OpDefBuilder, OpName, Traits, Type, Value, ops};

use super::{fold, interfaces, patterns, speculation, syntax, verify};
use crate::arith::attrs::{ATOMIC_KIND, ATOMIC_KIND_ATTR};
use crate::memref::fold::{bypass_casts, bypass_casts_after_value};
use crate::memref::ops::LOCALITY;
use crate::shared::interfaces::Repeats;
use crate::shared::lists::items;
use crate::shared::mixed::StoredList;
use crate::shared::ops::op_family;
use crate::shared::regions::drop_empty_else;

/// The basis of `affine.delinearize_index` and `affine.linearize_index`.
pub(super) const BASIS: StoredList = StoredList { numbers: "static_basis", values: "dynamic_basis" };

const INTEGER_SET: AttrConstraint = ANY_ATTR.such_that("an integer set", &|attr| attr.as_integer_set().is_some());
const GROUP_SIZES: AttrConstraint = ANY_ATTR.such_that("dense `i32` elements", &|attr| {
    attr.as_dense().is_some_and(|dense| dense.ty().element() == Some(Type::I32))
});
const REDUCTIONS: AttrConstraint = ARRAY_ATTR.such_that("an array of kinds of reduction, from 0 to 15", &|attr| {
    attr.as_array().is_some_and(|kinds| kinds.iter().all(|&kind| ATOMIC_KIND_ATTR.accepts(kind)))
});
/// Set, it is `unit`; unset, the generic form still shows it, as `false`.
const FLAG: AttrConstraint = ANY_ATTR
    .such_that("`unit`, `true` or `false`", &|attr| attr == Attr::UNIT || attr.as_bool().is_some())
    .with_default(&|| Attr::bool(false));
const RANKED_VECTOR: TypeConstraint =
    TypeConstraint::new("a vector of rank 1 or more", &|ty| ty.is_vector() && ty.rank() != Some(0));

op_family! {
    /// An op whose first property is a map, and whose last operand group holds that map's inputs.
    pub(super) MapUser = |name| {
        [Apply::NAME, Min::NAME, Max::NAME].contains(&name)
            || [Load::NAME, Store::NAME, VectorLoad::NAME, VectorStore::NAME, Prefetch::NAME].contains(&name)
    }
}

fn map_user(op: OpDefBuilder) -> OpDefBuilder {
    op.pattern("simplify-map", patterns::maps::simplify_map)
}

fn checks_roles(op: OpDefBuilder) -> OpDefBuilder {
    op.interface::<dyn SharedCheck>(&verify::InputRoles)
}

fn computation(op: OpDefBuilder) -> OpDefBuilder {
    op.traits(Traits::PURE)
        .speculatable_if(speculation::computation)
        .syntax(syntax::arithmetic::parse_computation, syntax::arithmetic::print_computation)
}

fn extremum(op: OpDefBuilder) -> OpDefBuilder {
    let op = computation(op).verify(verify::extremum).fold(fold::extremum);
    let op = op.pattern("extremum-of-one", patterns::maps::extremum_of_one);
    let op = op.pattern("drop-repeated-candidates", patterns::maps::drop_repeated_candidates);
    let op = op.pattern("merge-nested-extrema", patterns::maps::merge_nested_extrema);
    map_user(op).pattern("sort-candidates", patterns::maps::sort_candidates)
}

ops! {
    pub(super) const ARITHMETIC;

    /// The value of an affine expression.
    pub Apply = "affine.apply" operands(inputs[*]: INDEX) results(result: INDEX) properties(map: AFFINE_MAP_ATTR)
        => |op| checks_roles(map_user(computation(op))).verify(verify::apply).fold(fold::apply);

    /// The least of several affine expressions.
    pub Min = "affine.min" operands(inputs[*]: INDEX) results(result: INDEX) properties(map: AFFINE_MAP_ATTR)
        => extremum;

    /// The greatest of several affine expressions.
    pub Max = "affine.max" operands(inputs[*]: INDEX) results(result: INDEX) properties(map: AFFINE_MAP_ATTR)
        => extremum;

    /// Splits an index into its digits in a mixed basis. The first digit's bound may be left out.
    pub Delinearize = "affine.delinearize_index"
        operands(index: INDEX, dynamic_basis[*]: INDEX)
        results(digits[*]: INDEX)
        properties(static_basis: I64_ARRAY)
        => |op| op
            .traits(Traits::PURE)
            .speculatable_if(speculation::delinearize)
            .syntax(syntax::arithmetic::parse_delinearize, syntax::arithmetic::print_delinearize)
            .verify(verify::delinearize)
            .fold(fold::delinearize)
            .pattern("drop-unit-digits", patterns::digits::drop_unit_results)
            .pattern("cancel-common-tail", patterns::digits::cancel_common_tail)
            .pattern("split-last-digit", patterns::digits::split_last_digit);

    /// Joins digits in a mixed basis into one index. `disjoint` promises that each is within its bound.
    pub Linearize = "affine.linearize_index"
        operands(digits[*]: INDEX, dynamic_basis[*]: INDEX)
        results(index: INDEX)
        properties(static_basis: I64_ARRAY, disjoint: FLAG)
        => |op| op
            .traits(Traits::PURE)
            .syntax(syntax::arithmetic::parse_linearize, syntax::arithmetic::print_linearize)
            .verify(verify::linearize)
            .fold(fold::linearize)
            .pattern("rejoin-digits", patterns::digits::rejoin_digits)
            .pattern("drop-leading-zero", patterns::digits::drop_leading_zero)
            .pattern("drop-unit-digits", patterns::digits::drop_unit_operands);
}

fn structured(op: OpDefBuilder, first_region: &str) -> OpDefBuilder {
    let op = checks_roles(op).traits(Traits::RECURSIVE_EFFECTS | Traits::RECURSIVELY_SPECULATABLE);
    op.one_block_in(&[first_region]).implicit_terminator(Yield::NAME)
}

fn counted_loop(op: OpDefBuilder) -> OpDefBuilder {
    structured(op, "body").traits(Traits::ALLOCATION_SCOPE).interface::<dyn Loop>(&Repeats)
}

ops! {
    pub(super) const CONTROL;

    /// Counts from the greatest of its lower bounds up to the least of its upper bounds.
    pub For = "affine.for"
        operands(lower_inputs[*]: INDEX, upper_inputs[*]: INDEX, initial[*]: ANY)
        results(outputs[*]: ANY)
        properties(lowerBoundMap: AFFINE_MAP_ATTR, upperBoundMap: AFFINE_MAP_ATTR, step: INDEX_ATTR)
        regions(body)
        => |op| counted_loop(op)
            .speculatable_if(speculation::counting_loop)
            .interface::<dyn RegionFlow>(&interfaces::Counting)
            .syntax(syntax::control::parse_for, syntax::control::print_for)
            .verify_regions(verify::counting_loop)
            .fold(fold::counting_loop);

    /// Runs one region if a point lies in an integer set, and otherwise the other.
    pub If = "affine.if"
        operands(inputs[*]: ANY)
        results(outputs[*]: ANY)
        properties(condition: INTEGER_SET)
        regions(then_region, else_region)
        => |op| structured(op, "then_region")
            .traits(Traits::NO_REGION_ARGUMENTS)
            .speculatable_if(speculation::conditional)
            .interface::<dyn RegionFlow>(&interfaces::Conditional)
            .syntax(syntax::control::parse_if, syntax::control::print_if)
            .verify(verify::conditional)
            .fold(fold::conditional)
            .pattern("drop-empty-else", drop_empty_else)
            .pattern("take-known-branch", patterns::maps::take_known_branch);

    /// Runs its body for each point of a box, in any order, and reduces what each run yields.
    pub Parallel = "affine.parallel"
        operands(inputs[*]: INDEX)
        results(outputs[*]: ANY)
        properties(
            lowerBoundsMap: AFFINE_MAP_ATTR, upperBoundsMap: AFFINE_MAP_ATTR,
            lowerBoundsGroups: GROUP_SIZES, upperBoundsGroups: GROUP_SIZES, steps: I64_LIST, reductions: REDUCTIONS,
        )
        regions(body)
        => |op| counted_loop(op)
            .speculatable_if(speculation::parallel)
            .syntax(syntax::control::parse_parallel, syntax::control::print_parallel)
            .verify(verify::parallel)
            .fold(fold::parallel);

    /// Ends a region with values.
    pub Yield = "affine.yield"
        operands(values[*]: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::RETURN_LIKE)
            .parent(&[For::NAME, If::NAME, Parallel::NAME])
            .format("attr-dict ($values^ `:` type($values))?")
            .verify(verify::yielded_values);
}

fn access(op: OpDefBuilder, kind: EffectKind) -> OpDefBuilder {
    checks_roles(map_user(op))
        .inherits()
        .effect(kind, "memref")
        .syntax(syntax::accesses::parse_access, syntax::accesses::print_access)
        .verify(verify::access)
}

fn transfer(op: OpDefBuilder) -> OpDefBuilder {
    checks_roles(op)
        .syntax(syntax::accesses::parse_dma, syntax::accesses::print_dma)
        .verify(verify::dma)
        .fold(bypass_casts)
}

ops! {
    pub(super) const ACCESSES;

    /// Reads an element.
    pub Load = "affine.load"
        operands(memref: RANKED_MEMREF, inputs[*]: INDEX) results(value: ANY) properties(map: AFFINE_MAP_ATTR)
        => |op| access(op, EffectKind::Read).fold(fold::load);

    /// Writes an element.
    pub Store = "affine.store"
        operands(value: ANY, memref: RANKED_MEMREF, inputs[*]: INDEX) properties(map: AFFINE_MAP_ATTR)
        => |op| access(op, EffectKind::Write).fold(bypass_casts_after_value);

    /// Reads a block of elements.
    pub VectorLoad = "affine.vector_load"
        operands(memref: RANKED_MEMREF, inputs[*]: INDEX) results(value: RANKED_VECTOR) properties(map: AFFINE_MAP_ATTR)
        => |op| access(op, EffectKind::Read);

    /// Writes a block of elements.
    pub VectorStore = "affine.vector_store"
        operands(value: RANKED_VECTOR, memref: RANKED_MEMREF, inputs[*]: INDEX) properties(map: AFFINE_MAP_ATTR)
        => |op| access(op, EffectKind::Write);

    /// Asks for an element to be brought into a cache.
    pub Prefetch = "affine.prefetch"
        operands(memref: RANKED_MEMREF, inputs[*]: INDEX)
        properties(map: AFFINE_MAP_ATTR, isWrite: BOOL_ATTR, localityHint: LOCALITY, isDataCache: BOOL_ATTR)
        => |op| checks_roles(map_user(op))
            .inherits()
            .syntax(syntax::accesses::parse_prefetch, syntax::accesses::print_prefetch)
            .verify(verify::prefetch)
            .fold(bypass_casts);

    /// Starts a copy between two memrefs, which signals its end in a third.
    pub DmaStart = "affine.dma_start" operands(parts[*]: ANY) => transfer;

    /// Waits for the end of such a copy.
    pub DmaWait = "affine.dma_wait" operands(parts[*]: ANY) => transfer;
}

impl MapUser {
    /// The position of the memref among the operands of an access.
    pub(super) fn memref_position(self, ir: &Ir) -> usize {
        self.def(ir).operands().len() - 2
    }

    /// What a load gives, or a store takes.
    pub(super) fn moved_value(self, ir: &Ir) -> Value {
        self.results(ir).first().copied().unwrap_or(self.operand(ir, 0))
    }
}

impl Linearize {
    pub(super) fn is_disjoint(self, ir: &Ir) -> bool {
        self.disjoint(ir).as_bool() != Some(false)
    }
}

/// The attributes that hold the maps of a DMA op. In its operands, each map has a memref and then its
/// inputs; the element count and the strides follow.
pub(super) fn dma_map_names(name: OpName) -> &'static [&'static str] {
    if name == DmaStart::NAME { &["src_map", "dst_map", "tag_map"] } else { &["tag_map"] }
}

impl Parallel {
    /// How each result is reduced, such as `addf`.
    pub(super) fn reduction_names(self, ir: &Ir) -> impl Iterator<Item = &'static str> + use<> {
        let kinds = items(self.reductions(ir));
        kinds.iter().filter_map(|kind| ATOMIC_KIND.name_of(kind.as_int()?.to_u64()?))
    }
}
