//! `transfer_read` and `transfer_write`. Each step makes simpler transfers, until one moves a single row that is in
//! bounds wherever its mask is set.

use ir_core::{AffineExpr, AffineMap, Attr, InsertPoint, Ir, Op, Traits, Type, Value, Values};
use ir_dialects::memref::ops as memref;
use ir_dialects::shapes::Mixed;
use ir_dialects::vector::ops::{CreateMask, TransferRead, TransferWrite, TypeCast};

use super::rows::{Dim, dims_of, leading_shape, part_type, positions, shape_of, vector_type};
use crate::emit::{Condition, Emitter, done, one};
use crate::memref::extent;

/// Up to this many pieces, a transfer is unrolled even where loops are allowed.
const MOST_UNROLLED: i64 = 16;

/// One dimension of the vector.
#[derive(Clone, Copy)]
struct Axis {
    /// The dimension of the base that it runs along, unless it repeats one element.
    dim: Option<usize>,
    is_in_bounds: bool,
}

#[derive(Clone, Copy)]
enum Direction {
    Read { padding: Value },
    Write { value: Value },
}

#[derive(Clone)]
pub(super) struct Transfer {
    direction: Direction,
    ty: Type,
    base: Value,
    indices: Values,
    axes: Vec<Axis>,
    /// It has the dimensions that the vector has of the base, in the order of the base.
    pub mask: Option<Value>,
}

impl Transfer {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (direction, vector) = match (op.cast::<TransferRead>(ir), op.cast::<TransferWrite>(ir)) {
            (Some(read), _) => (Direction::Read { padding: read.padding(ir) }, read.vector(ir)),
            (_, Some(write)) => (Direction::Write { value: write.value(ir) }, write.value(ir)),
            _ => return None,
        };
        let map = op.property(ir, "permutation_map")?.as_affine_map()?;
        let flags = op.property(ir, "in_bounds")?.as_array()?;
        let axis = |(result, flag): (&AffineExpr, &Attr)| {
            let dim = result.as_dim().map(|dim| dim as usize);
            Axis { dim, is_in_bounds: dim.is_none() || flag.as_bool() == Some(true) }
        };
        Some(Self {
            direction,
            ty: vector.ty(ir),
            base: op.operands_named(ir, "base")[0],
            indices: op.operands_named(ir, "indices").into(),
            axes: map.results().iter().zip(flags).map(axis).collect(),
            mask: op.operands_named(ir, "mask").first().copied(),
        })
    }

    /// Makes the op, and gives its results.
    pub fn emit(&self, e: &mut Emitter<'_, '_>) -> Values {
        let result = |axis: &Axis| axis.dim.map_or(AffineExpr::constant(0), |dim| AffineExpr::dim(dim as u32));
        let map = AffineMap::new(self.indices.len() as u32, 0, &self.axes.iter().map(result).collect::<Vec<_>>());
        let flags: Vec<Attr> = self.axes.iter().map(|axis| Attr::bool(axis.is_in_bounds)).collect();
        let state = match self.direction {
            Direction::Read { padding } => {
                TransferRead::build(self.base, &self.indices, padding, self.mask).vector(self.ty).at(e.location)
            }
            Direction::Write { value } => {
                let tensor = Some(self.base.ty(e)).filter(|ty| ty.is_tensor());
                TransferWrite::build(value, self.base, &self.indices, self.mask).result(tensor).at(e.location)
            }
        };
        e.insert(state.with("permutation_map", map).with("in_bounds", Attr::array(&flags))).results(e).into()
    }

    /// The axes that run along the base, in the order of the base.
    fn sorted_axes(&self) -> Vec<usize> {
        let mut sorted: Vec<usize> = (0..self.axes.len()).filter(|&axis| self.axes[axis].dim.is_some()).collect();
        sorted.sort_by_key(|&axis| self.axes[axis].dim);
        sorted
    }

    /// Gives a vector in the shape of the mask that of the transfer's vector.
    pub fn spread(&self, e: &mut Emitter<'_, '_>, sorted: Value) -> Value {
        let element = sorted.ty(e).element_or_self();
        let axes = self.sorted_axes();
        let mut order: Vec<usize> = (0..axes.len()).collect();
        order.sort_by_key(|&dim| axes[dim]);
        let permuted = e.transpose(sorted, &order);
        let dims = dims_of(self.ty).into_iter().zip(&self.axes);
        let thin: Vec<Dim> = dims.map(|(dim, axis)| if axis.dim.is_some() { dim } else { Dim::UNIT }).collect();
        let thin = e.reshape(permuted, vector_type(&thin, element));
        e.broadcast(thin, self.ty.with_element(element))
    }

    /// A transfer that permutes or repeats becomes one that does neither, and a `transpose` and a `broadcast`.
    fn in_order_of_base(&self, e: &mut Emitter<'_, '_>) -> Option<Values> {
        let order = self.sorted_axes();
        let dims = dims_of(self.ty);
        let mut sorted_dims: Vec<Dim> = order.iter().map(|&axis| dims[axis]).collect();
        let mut axes: Vec<Axis> = order.iter().map(|&axis| self.axes[axis]).collect();
        if axes.is_empty() {
            sorted_dims.push(Dim::UNIT);
            axes.push(Axis { dim: None, is_in_bounds: true });
        }
        let ty = vector_type(&sorted_dims, self.ty.element_or_self());
        leading_shape(ty)?;
        let mut sorted = Self { ty, axes, ..self.clone() };
        if let Direction::Write { value } = &mut sorted.direction {
            *value = e.transpose(*value, &order);
            return Some(sorted.emit(e));
        }
        let read = sorted.emit(e)[0];
        one(self.spread(e, read))
    }

    /// The transfer of the part at `position`, without its value and mask, and whether that part starts in bounds.
    fn piece(&self, e: &mut Emitter<'_, '_>, position: &[Mixed], ty: Type) -> (Self, Condition) {
        let mut piece = Self { ty, axes: self.axes[position.len()..].to_vec(), mask: None, ..self.clone() };
        let mut limits = Vec::new();
        for (axis, &step) in self.axes.iter().zip(position) {
            let Some(dim) = axis.dim else { continue };
            piece.indices[dim] = e.advanced(self.indices[dim], step);
            if !axis.is_in_bounds {
                limits.push((Mixed::Dynamic(piece.indices[dim]), extent(e, self.base, dim)));
            }
        }
        (piece, e.all_less(&limits))
    }

    /// Makes the op, or the plain access that moves one element of the base which is itself a vector.
    fn emit_piece(&self, e: &mut Emitter<'_, '_>) -> Values {
        if !self.axes.is_empty() {
            return self.emit(e);
        }
        let state = match self.direction {
            Direction::Read { .. } => memref::Load::build(self.base, &self.indices).at(e.location),
            Direction::Write { value } => memref::Store::build(value, self.base, &self.indices).at(e.location),
        };
        e.insert(state).results(e).into()
    }

    /// Makes the op so that it touches nothing unless `condition` holds: in an `scf.if`, or else under a mask.
    fn emit_if(mut self, e: &mut Emitter<'_, '_>, mut condition: Condition) -> Option<Values> {
        if let (Condition::If(holds), false) = (condition, e.settings.may_branch) {
            if self.base.ty(e).element_or_self().is_vector() {
                return None;
            }
            let dims = dims_of(self.ty);
            let sorted: Vec<Dim> = self.sorted_axes().into_iter().map(|axis| dims[axis]).collect();
            let holds = e.broadcast(holds, vector_type(&sorted, Type::I1));
            self.mask = e.both(self.mask, Some(holds));
            condition = Condition::Always;
        }
        let otherwise = match self.direction {
            _ if matches!(condition, Condition::Always) => None,
            Direction::Read { padding } if padding.ty(e).element_or_self() != self.ty.element_or_self() => return None,
            Direction::Read { padding } => Some(e.broadcast(padding, self.ty)),
            Direction::Write { .. } => Some(self.base).filter(|base| base.ty(e).is_tensor()),
        };
        Some(e.when(condition, otherwise.as_slice(), &mut |e| self.emit_piece(e)))
    }

    /// One transfer for each position in the first `depth` dimensions.
    fn unrolled(&self, e: &mut Emitter<'_, '_>, depth: usize, part: Type) -> Option<Values> {
        let mut whole = match self.direction {
            Direction::Read { .. } => e.filler(self.ty),
            Direction::Write { .. } => self.base,
        };
        for position in positions(&shape_of(self.ty)[..depth]) {
            let steps: Vec<Mixed> = position.iter().copied().map(Mixed::Static).collect();
            let (mut piece, condition) = self.piece(e, &steps, part);
            piece.mask = self.mask.map(|mask| e.extract(mask, &position));
            if let Direction::Write { value } = &mut piece.direction {
                *value = if depth == 0 { *value } else { e.extract(*value, &position) };
                piece.base = whole;
            }
            match (self.direction, &piece.emit_if(e, condition)?[..]) {
                (Direction::Read { .. }, &[read]) if depth > 0 => whole = e.insert_at(read, whole, &position),
                (_, &[result]) => whole = result,
                _ => {}
            }
        }
        if whole.ty(e).is_memref() { done() } else { one(whole) }
    }

    /// The same in loops, with the vector and the mask on the stack, where a counter can pick a part.
    fn looped(&self, e: &mut Emitter<'_, '_>, depth: usize, part: Type) -> Option<Values> {
        let location = e.location;
        let spill = |e: &mut Emitter<'_, '_>, vector: Value| {
            let [whole, parts] = stack_buffer(e, vector.ty(e), depth);
            e.insert(memref::Store::build(vector, whole, &[]).at(location));
            [whole, parts]
        };
        let [whole, parts] = match self.direction {
            Direction::Read { .. } => stack_buffer(e, self.ty, depth),
            Direction::Write { value } => spill(e, value),
        };
        let mask_parts = self.mask.map(|mask| spill(e, mask)[1]);
        let shape: Vec<Mixed> = shape_of(self.ty)[..depth].iter().copied().map(Mixed::Static).collect();
        e.loop_nest(&shape, &mut Vec::new(), &mut |e, position| {
            let steps: Vec<Mixed> = position.iter().copied().map(Mixed::Dynamic).collect();
            let (mut piece, condition) = self.piece(e, &steps, part);
            piece.mask = mask_parts.map(|parts| e.emit(memref::Load::build(parts, position).at(location)));
            if let Direction::Write { value } = &mut piece.direction {
                *value = e.emit(memref::Load::build(parts, position).at(location));
            }
            if let Some(&[read]) = piece.emit_if(e, condition).as_deref() {
                e.insert(memref::Store::build(read, parts, position).at(location));
            }
        });
        match self.direction {
            Direction::Read { .. } => one(e.emit(memref::Load::build(whole, &[]).at(location))),
            Direction::Write { .. } => done(),
        }
    }

    /// A row that may run past the end of its dimension becomes one with a mask for the lanes before that.
    fn masked_at_end(mut self, e: &mut Emitter<'_, '_>) -> Option<Values> {
        let [Axis { dim: Some(dim), is_in_bounds: false }] = self.axes[..] else { return None };
        let end = extent(e, self.base, dim);
        let room = e.minus(end, Mixed::Dynamic(self.indices[dim]));
        if self.ty.is_scalable() || room.constant(e).is_none_or(|room| room < shape_of(self.ty)[0]) {
            let room = e.index_value(room);
            let fitting = e.emit(CreateMask::build(&[room]).result(self.ty.with_element(Type::I1)).at(e.location));
            self.mask = e.both(self.mask, Some(fitting));
        }
        self.axes[0].is_in_bounds = true;
        Some(self.emit(e))
    }
}

/// Room for a vector, as one element and as parts at `depth`. It is allocated where its scope starts, not in a loop.
fn stack_buffer(e: &mut Emitter<'_, '_>, ty: Type, depth: usize) -> [Value; 2] {
    let location = e.location;
    let here = e.insert_point();
    let mut regions = std::iter::successors(here.block(e).region(e), |region| region.parent_region(e));
    let is_scope = |op: Op| op.might_have(e, Traits::ALLOCATION_SCOPE) || op.has(e, Traits::ISOLATED);
    let entry = regions.find(|region| region.op(e).is_some_and(is_scope)).and_then(|region| region.entry(e));
    let point = entry.map_or(here, |entry| InsertPoint::start(e, entry));
    let allocation = memref::Alloca::build(&[], &[]).memref(Type::memref(&[], ty)).at(location);
    let whole = e.at(point, |rewriter| rewriter.value(allocation));
    let parts = Type::memref(&shape_of(ty)[..depth], part_type(ty, depth));
    [whole, e.emit(TypeCast::build(whole).result(parts).at(location))]
}

pub(super) fn simplify(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let transfer = Transfer::of(e, op)?;
    let base = transfer.base.ty(e);
    let element = base.element_or_self();
    let rank = transfer.axes.len();
    leading_shape(transfer.ty).filter(|_| base.is_memref() || e.settings.lowers_tensors && !element.is_vector())?;
    let has_same_lanes = element.element_or_self() == transfer.ty.element_or_self();

    let (depth, part) = if element.is_vector() {
        let fits = rank == 0 && transfer.ty == element || part_type(transfer.ty, rank) == element;
        fits.then_some((rank, element))?
    } else {
        let kept = e.settings.transfer_rank.unwrap_or(1).max(1);
        let is_one_element = shape_of(transfer.ty) == [1] && !transfer.ty.is_scalable();
        if rank <= kept && e.settings.transfer_rank.is_some() {
            return None;
        }
        let is_sorted = transfer.sorted_axes().into_iter().eq(0..rank);
        if !is_sorted && !is_one_element {
            if let Some(results) = transfer.in_order_of_base(e) {
                return Some(results);
            }
            // A scalable dimension has to stay the last, so its rows are gathered from wherever they lie.
            if transfer.mask.is_some() || transfer.axes.last()?.dim.is_none() {
                return None;
            }
        }
        if rank <= kept {
            return transfer.masked_at_end(e).filter(|_| has_same_lanes);
        }
        (rank - kept, part_type(transfer.ty, rank - kept))
    };
    let count: i64 = shape_of(transfer.ty)[..depth].iter().product();
    let wants_loops = e.settings.may_loop && count > MOST_UNROLLED && depth <= 8;
    if wants_loops && base.is_memref() && has_same_lanes && !transfer.ty.is_scalable() {
        transfer.looped(e, depth, part)
    } else {
        transfer.unrolled(e, depth, part)
    }
}
