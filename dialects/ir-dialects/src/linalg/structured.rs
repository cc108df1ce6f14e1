//! What all structured ops have in common: inputs, outputs, a map from the loops to each, and a body
//! that runs on elements.

use ir_core::interfaces::{EffectKind, Effects};
use ir_core::{AffineExpr, AffineMap, Attr, Block, DYNAMIC, Ir, OpDefBuilder, Traits, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::formula::Formula;
use super::ops::Yield;
use super::{patterns, verify};
use crate::shared::lists::{Ints, ints};
use crate::shared::ops::op_family;
use crate::shared::permutations::{inverted, is_permutation, position_mask};
use crate::shared::shapes::extents;
use crate::tensor::destination::{DESTINATIONS, writes_into};
use crate::tensor::sizes::have_same_extent;

/// The operand group of the inputs, whatever an op calls it.
const INPUTS: usize = 0;

/// One map per operand.
pub type Maps = SmallVec<[AffineMap; 4]>;

/// Where the generic form of an op with a [`Formula`] shows its maps.
pub(crate) const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

/// How the indexing maps of an op are found. Structured ops have it as an interface.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Indexing {
    /// In the property `indexing_maps`.
    Given,
    /// In the property `indexing_maps`, or else by a formula.
    GivenOr(Formula),
    /// By a formula.
    Formula(Formula),
    /// There is a loop per dimension of the output, and an operand has all of them or none.
    Identity,
    /// The outputs lack the `dimensions`.
    Reduce,
    /// The input lacks the `dimensions`.
    Broadcast,
    /// The output has the dimensions of the input in the order of `permutation`.
    Transpose,
}

op_family! {
    /// Any op that is a nest of loops around a body: `linalg.generic` and the named ops.
    pub Structured = |name| name.def().interface::<Indexing>().is_some()
}

/// The type of the body's argument for an operand of type `ty`. A vector counts as a scalar.
pub(crate) fn payload_type(ty: Type) -> Type {
    if ty.is_vector() { ty } else { ty.element_or_self() }
}

/// The extents that the loops run over in an operand of type `ty`.
pub(crate) fn indexed_shape(ty: Type) -> &'static [i64] {
    if ty.is_vector() { &[] } else { extents(ty) }
}

pub(crate) fn maps_attr(maps: &[AffineMap]) -> Attr {
    Attr::array(&maps.iter().map(|&map| map.into()).collect::<SmallVec<[Attr; 4]>>())
}

fn maps_in(array: Attr) -> Option<Maps> {
    array.as_array()?.iter().map(|map| map.as_affine_map()).collect()
}

fn map_of_dims(loops: usize, dims: impl Iterator<Item = usize>) -> AffineMap {
    AffineMap::new(loops as u32, 0, &dims.map(|dim| AffineExpr::dim(dim as u32)).collect::<SmallVec<[_; 6]>>())
}

/// How often each loop runs over operands of these `types`: the first extent that it indexes alone.
/// `None` if a loop indexes none.
pub(super) fn loop_extents(maps: &[AffineMap], types: &[Type]) -> Option<Ints> {
    let results = maps.iter().map(|map| map.results().len()).sum();
    let loops = Some(maps.first().map_or(0, |map| map.num_dims() as usize)).filter(|&loops| loops <= results)?;
    let mut found: SmallVec<[Option<i64>; 8]> = SmallVec::from_elem(None, loops);
    for (dim, extent) in indexed_extents(maps, types) {
        found.get_mut(dim)?.get_or_insert(extent);
    }
    found.into_iter().collect()
}

/// Each extent that one loop indexes alone, with the number of that loop.
pub(super) fn indexed_extents(maps: &[AffineMap], types: &[Type]) -> impl Iterator<Item = (usize, i64)> {
    let dims = maps.iter().zip(types).flat_map(|(map, &ty)| map.results().iter().zip(indexed_shape(ty)));
    dims.filter_map(|(result, &extent)| Some((result.as_dim()? as usize, extent)))
}

impl Structured {
    /// The operands that it only reads.
    pub fn inputs(self, ir: &Ir) -> &[Value] {
        self.operand_group(ir, INPUTS)
    }

    /// Its outputs: the buffers that it writes, or the tensors that its results start as.
    pub fn inits(self, ir: &Ir) -> &[Value] {
        self.operand_group(ir, DESTINATIONS)
    }

    /// The block that computes one element of each output. It has an argument for each operand.
    pub fn body(self, ir: &Ir) -> Option<Block> {
        self.region(ir, 0).entry(ir)
    }

    /// The indexing maps, one for each operand. A verified op has them.
    pub fn maps(self, ir: &Ir) -> Option<Maps> {
        let rank = |value: &Value| indexed_shape(value.ty(ir)).len();
        let positions = || self.property(ir, "dimensions").or(self.property(ir, "permutation")).map(ints);
        let identity = |loops| AffineMap::identity(loops as u32);
        let partial = |loops| {
            let absent = position_mask(positions()?, loops)?;
            Some(map_of_dims(loops, (0..loops).filter(|&dim| !absent[dim])))
        };
        let given = self.property(ir, "indexing_maps");
        let (for_inputs, for_inits) = match *self.interface::<Indexing>(ir)? {
            Indexing::Given => return maps_in(given?),
            Indexing::GivenOr(formula) => return given.map_or_else(|| Some(formula.maps(None, None)), maps_in),
            Indexing::Formula(formula) => {
                return Some(formula.maps(self.property(ir, "strides"), self.property(ir, "dilations")));
            }
            Indexing::Identity if given.is_some() => return maps_in(given?),
            Indexing::Identity => {
                let loops = rank(self.inits(ir).first()?);
                let whole = identity(loops);
                let map = |operand| if rank(operand) == 0 { map_of_dims(loops, 0..0) } else { whole };
                return Some(self.operands(ir).iter().map(map).collect());
            }
            Indexing::Reduce => {
                self.inputs(ir).first().map(rank).and_then(|loops| Some((identity(loops), partial(loops)?)))?
            }
            Indexing::Broadcast => {
                self.inits(ir).first().map(rank).and_then(|loops| Some((partial(loops)?, identity(loops))))?
            }
            Indexing::Transpose => {
                let order = inverted(positions().filter(|order| is_permutation(order))?);
                (map_of_dims(order.len(), order.iter().map(|&dim| dim as usize)), identity(order.len()))
            }
        };
        Some(self.inputs(ir).iter().map(|_| for_inputs).chain(self.inits(ir).iter().map(|_| for_inits)).collect())
    }

    /// Whether the body reads its argument for operand number `operand`.
    pub fn reads(self, ir: &Ir, operand: usize) -> bool {
        self.region(ir, 0).arguments(ir).get(operand).is_none_or(|argument| !argument.is_unused(ir))
    }

    /// Whether it has a tensor operand and no buffer.
    pub(super) fn is_on_tensors(self, ir: &Ir) -> bool {
        let has = |test: fn(Type) -> bool| self.operands(ir).iter().any(|operand| test(operand.ty(ir)));
        has(Type::is_tensor) && !has(Type::is_memref)
    }
}

/// Describes what all structured ops share. Their two operand groups are the inputs and the outputs.
pub(super) fn structured(op: OpDefBuilder, indexing: &'static Indexing) -> OpDefBuilder {
    let op = op
        .pattern("no-iterations", patterns::shapes::no_iterations)
        .pattern("share-extents", patterns::shapes::share_extents);
    writes_into(op, verify::structured::accepts_types)
        .traits(Traits::RECURSIVE_EFFECTS | Traits::RECURSIVELY_SPECULATABLE)
        .implicit_terminator(Yield::NAME)
        .interface(indexing)
        .effects(list_effects)
        .speculatable_if(|ir, op: Structured| op.is_on_tensors(ir) && stays_in_bounds(ir, op))
        .verify_regions(verify::structured::structured)
}

/// Whether its loops are sure to stay within all operands. The verifier sees to that for static shapes, but
/// two `?` on one loop may differ.
fn stays_in_bounds(ir: &Ir, op: Structured) -> bool {
    if op.operands(ir).iter().all(|operand| !indexed_shape(operand.ty(ir)).contains(&DYNAMIC)) {
        return true;
    }
    let Some(maps) = op.maps(ir) else { return false };
    let mut first_indexed = FxHashMap::default();
    op.operands(ir).iter().zip(&maps).all(|(&operand, map)| {
        map.results().iter().enumerate().all(|(dim, result)| {
            let first = result.as_dim().map(|number| *first_indexed.entry(number).or_insert((operand, dim)));
            first.is_some_and(|first| have_same_extent(ir, first, (operand, dim)))
        })
    })
}

fn list_effects(ir: &Ir, op: Structured, effects: &mut Effects) {
    let inputs = op.inputs(ir).len();
    for (index, &buffer) in op.operands(ir).iter().enumerate().filter(|entry| entry.1.ty(ir).is_memref()) {
        effects.extend((index < inputs || op.reads(ir, index)).then(|| EffectKind::Read.on(buffer)));
        effects.extend((index >= inputs).then(|| EffectKind::Write.on(buffer)));
    }
}
