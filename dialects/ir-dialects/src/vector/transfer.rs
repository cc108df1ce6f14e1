//! What `vector.transfer_read` and `vector.transfer_write` have in common.

use ir_core::interfaces::{EffectKind, Effects};
use ir_core::{AffineExpr, AffineMap, Attr, Ir, Op, Type, Value};

use super::dims::{Dim, Dims, dims, rank, vector_of};
use super::ops::{Mask, TransferRead, TransferWrite};
use crate::shared::lists::items;
use crate::shared::shapes::extents;

/// The parts of either op.
#[derive(Clone, Copy)]
pub(super) struct Transfer<'a> {
    pub(super) op: Op,
    pub(super) base: Value,
    pub(super) indices: &'a [Value],
    pub(super) mask: Option<Value>,
    /// The vector that is read or written.
    pub(super) vector: Value,
    /// From the dimensions of `base` to those of `vector`.
    pub(super) map: AffineMap,
    pub(super) in_bounds: &'static [Attr],
}

impl<'a> Transfer<'a> {
    /// `None` for any other op, and for one that lacks a part.
    pub(super) fn of(ir: &'a Ir, op: Op) -> Option<Self> {
        let first = |name| op.operands_named(ir, name).first().copied();
        let vector = match op.name(ir) {
            name if name == TransferRead::NAME => *op.results(ir).first()?,
            name if name == TransferWrite::NAME => first("value")?,
            _ => return None,
        };
        Some(Self {
            op,
            base: first("base")?,
            indices: op.operands_named(ir, "indices"),
            mask: first("mask"),
            vector,
            map: op.property(ir, "permutation_map")?.as_affine_map()?,
            in_bounds: items(op.property(ir, "in_bounds")?),
        })
    }

    /// The write whose result is `tensor`.
    pub(super) fn write_behind(ir: &'a Ir, tensor: Value) -> Option<Self> {
        Self::of(ir, *tensor.producer::<TransferWrite>(ir)?)
    }

    pub(super) fn is_in_bounds(&self) -> bool {
        self.in_bounds.iter().all(|flag| flag.as_bool() == Some(true))
    }

    /// Whether it has no mask, neither as an operand nor from a `vector.mask` around it.
    pub(super) fn is_unmasked(&self, ir: &Ir) -> bool {
        self.mask.is_none() && masking_op(ir, self.op).is_none()
    }

    /// Whether both put the same lanes in the same places of their bases.
    pub(super) fn has_same_places(&self, ir: &Ir, other: &Transfer<'_>) -> bool {
        self.indices == other.indices && self.map == other.map && self.vector.ty(ir) == other.vector.ty(ir)
    }

    /// The dimension of the vector that runs along dimension `dim` of the base.
    pub(super) fn lane_dim(&self, dim: usize) -> Option<usize> {
        self.map.results().iter().position(|result| result.as_dim() == Some(dim as u32))
    }

    /// How far it reaches along each dimension of the base.
    pub(super) fn footprint(&self, ir: &Ir) -> Dims {
        let lanes = dims(self.vector.ty(ir));
        (0..self.indices.len()).map(|dim| self.lane_dim(dim).map_or(Dim::UNIT, |lane| lanes[lane])).collect()
    }

    /// Whether constant indices show that two transfers of one vector type touch no common element.
    pub(super) fn is_disjoint_from(&self, ir: &Ir, other: &Transfer<'_>) -> bool {
        if self.vector.ty(ir) != other.vector.ty(ir) || !self.moves_whole_elements(ir) {
            return false;
        }
        let ends_before =
            |start: i64, reach: Dim, next: i64| !reach.is_scalable && start.saturating_add(reach.extent) <= next;
        let reaches = self.footprint(ir).into_iter().zip(other.footprint(ir));
        self.indices.iter().zip(other.indices).zip(reaches).any(|((own, others), (own_reach, other_reach))| {
            let starts = own.constant_int(ir).zip(others.constant_int(ir));
            starts.is_some_and(|(own, others)| {
                ends_before(own, own_reach, others) || ends_before(others, other_reach, own)
            })
        })
    }

    /// Whether a lane is an element of the base, rather than a part of one or several.
    pub(super) fn moves_whole_elements(&self, ir: &Ir) -> bool {
        let element = self.base.ty(ir).element_or_self();
        element.element_or_self() == self.vector.ty(ir).element_or_self()
    }

    /// Whether the vector is laid over the whole base, from its origin.
    pub(super) fn covers_base(&self, ir: &Ir) -> bool {
        let shape = extents(self.base.ty(ir));
        self.indices.iter().all(|index| index.constant_int(ir) == Some(0))
            && self.map.results().len() == shape.len()
            && self.footprint(ir).into_iter().eq(shape.iter().map(|&extent| Dim::fixed(extent)))
    }
}

/// The `vector.mask` that `op` stands in.
pub(super) fn masking_op(ir: &Ir, op: Op) -> Option<Mask> {
    op.parent(ir)?.cast(ir)
}

/// The map that the syntax leaves out: the last dimensions of the base, in order.
pub(super) fn default_map(base: Type, vector: Type) -> Option<AffineMap> {
    if rank(base) == 0 && extents(vector) == [1] {
        return Some(AffineMap::new(0, 0, &[AffineExpr::constant(0)]));
    }
    let moved = rank(vector).checked_sub(rank(base.element_or_self())).filter(|&moved| moved <= rank(base))?;
    Some(AffineMap::minor_identity(rank(base) as u32, moved as u32))
}

/// A mask has the dimensions of the vector that are not broadcast, in the order of the base.
pub(super) fn mask_type(vector: Type, map: AffineMap) -> Type {
    let mut lanes: Vec<(u32, Dim)> =
        map.results().iter().zip(dims(vector)).filter_map(|(result, dim)| Some((result.as_dim()?, dim))).collect();
    lanes.sort_by_key(|lane| lane.0);
    let lanes: Dims = lanes.into_iter().map(|lane| lane.1).collect();
    vector_of(if lanes.is_empty() { &[Dim::UNIT] } else { &lanes }, Type::I1)
}

/// A tensor is a value, so only a transfer on a memref has an effect.
pub(super) fn effects(ir: &Ir, op: Op, effects: &mut Effects) {
    let (kind, base) = if op.is::<TransferRead>(ir) { (EffectKind::Read, 0) } else { (EffectKind::Write, 1) };
    let base = op.operand(ir, base);
    effects.extend(base.ty(ir).is_memref().then(|| kind.on(base)));
}

/// Whether it works on a tensor, and is sure to stay within that. Only the far end of a dimension that is
/// not marked `in_bounds` is checked when it runs.
pub(super) fn is_speculatable(ir: &Ir, op: Op) -> bool {
    let Some(transfer) = Transfer::of(ir, op) else { return false };
    let ty = transfer.base.ty(ir);
    let fits = |(dim, reach): (usize, Dim)| {
        let is_checked = transfer.lane_dim(dim).is_some_and(|lane| transfer.in_bounds[lane].as_bool() == Some(false));
        transfer.indices[dim].constant_int(ir).is_some_and(|start| {
            start >= 0 && (is_checked || !reach.is_scalable && start.saturating_add(reach.extent) <= extents(ty)[dim])
        })
    };
    ty.is_tensor() && transfer.moves_whole_elements(ir) && transfer.footprint(ir).into_iter().enumerate().all(fits)
}
