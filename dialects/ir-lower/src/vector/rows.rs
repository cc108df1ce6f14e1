//! A vector as a list of rows, which run along its last dimension. One of rank 0 is a row of one lane.

use ir_core::{Attr, Op, OpState, Type, TypeKind, Value, Values};
use ir_dialects::vector::ops::{Broadcast, Extract, Insert, ShapeCast, Transpose};
use rustc_hash::FxHashMap;

use super::MOST_LANES;
use crate::emit::Emitter;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Dim {
    pub extent: i64,
    pub is_scalable: bool,
}

impl Dim {
    pub const UNIT: Dim = Dim::fixed(1);

    pub const fn fixed(extent: i64) -> Self {
        Self { extent, is_scalable: false }
    }
}

/// The shape of a vector, and none for a scalar.
pub(super) fn shape_of(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

pub(super) fn dims_of(ty: Type) -> Vec<Dim> {
    let is_scalable = |dim: usize| ty.scalable_dims().get(dim) == Some(&true);
    shape_of(ty).iter().enumerate().map(|(dim, &extent)| Dim { extent, is_scalable: is_scalable(dim) }).collect()
}

pub(super) fn vector_type(dims: &[Dim], element: Type) -> Type {
    let shape: Vec<i64> = dims.iter().map(|dim| dim.extent).collect();
    let scalable: Vec<bool> = dims.iter().map(|dim| dim.is_scalable).collect();
    Type::new(TypeKind::Vector { shape: &shape, scalable: &scalable, element })
}

/// The type of what is at a position of `depth` indices.
pub(super) fn part_type(ty: Type, depth: usize) -> Type {
    match &dims_of(ty)[depth..] {
        [] => ty.element_or_self(),
        rest => vector_type(rest, ty.element_or_self()),
    }
}

pub(super) fn row_type(ty: Type) -> Type {
    vector_type(&[dims_of(ty).last().copied().unwrap_or(Dim::UNIT)], ty.element_or_self())
}

/// The extents of all dimensions but the last, if the vector can be taken apart along them.
pub(super) fn leading_shape(ty: Type) -> Option<&'static [i64]> {
    let shape = ty.shape().filter(|_| ty.is_vector() && ty.element_count().is_some_and(|count| count <= MOST_LANES))?;
    let count = shape.len().saturating_sub(1);
    (!ty.scalable_dims().iter().take(count).any(|&is_scalable| is_scalable)).then(|| &shape[..count])
}

/// The position in `shape` that has this number in row-major order.
pub(super) fn position_at(mut number: i64, shape: &[i64]) -> Vec<i64> {
    let mut position = vec![0; shape.len()];
    for (index, &extent) in position.iter_mut().zip(shape).rev() {
        *index = number % extent;
        number /= extent;
    }
    position
}

/// The inverse of [`position_at`].
pub(super) fn number_of(position: impl IntoIterator<Item = i64>, shape: &[i64]) -> i64 {
    position.into_iter().zip(shape).fold(0, |number, (index, extent)| number * extent + index)
}

/// All positions in `shape`, in row-major order.
pub(super) fn positions(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    (0..shape.iter().product()).map(move |number| position_at(number, shape))
}

/// The rows of a vector, each extracted when it is first asked for.
pub(super) struct Rows {
    vector: Value,
    leading: &'static [i64],
    extracted: FxHashMap<i64, Value>,
}

impl Rows {
    pub fn of(e: &Emitter<'_, '_>, vector: Value) -> Option<Self> {
        Some(Self { vector, leading: leading_shape(vector.ty(e))?, extracted: FxHashMap::default() })
    }

    pub fn get(&mut self, e: &mut Emitter<'_, '_>, number: i64) -> Value {
        let ty = self.vector.ty(e);
        *self.extracted.entry(number).or_insert_with(|| match self.leading {
            [] => e.reshape(self.vector, row_type(ty)),
            leading => e.extract(self.vector, &position_at(number, leading)),
        })
    }

    pub fn at(&mut self, e: &mut Emitter<'_, '_>, position: impl IntoIterator<Item = i64>) -> Value {
        self.get(e, number_of(position, self.leading))
    }

    pub fn all(e: &mut Emitter<'_, '_>, vector: Value) -> Option<Vec<Value>> {
        let mut rows = Self::of(e, vector)?;
        Some((0..rows.leading.iter().product()).map(|number| rows.get(e, number)).collect())
    }
}

/// The ops of `vector` that the others are made of.
impl Emitter<'_, '_> {
    pub(super) fn extract(&mut self, vector: Value, position: &[i64]) -> Value {
        let ty = part_type(vector.ty(self), position.len());
        self.emit(Extract::build(vector, &[]).result(ty).static_position(Attr::i64_array(position)).at(self.location))
    }

    pub(super) fn insert_at(&mut self, part: Value, vector: Value, position: &[i64]) -> Value {
        self.emit(Insert::build(part, vector, &[]).static_position(Attr::i64_array(position)).at(self.location))
    }

    pub(super) fn broadcast(&mut self, value: Value, ty: Type) -> Value {
        if value.ty(self) == ty { value } else { self.emit(Broadcast::build(value).result(ty).at(self.location)) }
    }

    pub(super) fn reshape(&mut self, vector: Value, ty: Type) -> Value {
        if vector.ty(self) == ty { vector } else { self.emit(ShapeCast::build(vector).result(ty).at(self.location)) }
    }

    /// Dimension `d` of the result is dimension `order[d]` of `vector`.
    pub(super) fn transpose(&mut self, vector: Value, order: &[usize]) -> Value {
        if order.is_sorted() {
            return vector;
        }
        let from = vector.ty(self);
        let dims = dims_of(from);
        let ty = vector_type(&order.iter().map(|&dim| dims[dim]).collect::<Vec<_>>(), from.element_or_self());
        let permutation: Vec<i64> = order.iter().map(|&dim| dim as i64).collect();
        self.emit(Transpose::build(vector).result(ty).permutation(Attr::i64_array(&permutation)).at(self.location))
    }

    /// The vector of type `ty` that has these rows.
    pub(super) fn join_rows(&mut self, ty: Type, rows: &[Value]) -> Option<Value> {
        let leading = leading_shape(ty)?;
        if leading.is_empty() {
            return Some(self.reshape(*rows.first()?, ty));
        }
        let mut vector = self.filler(ty);
        for (position, &row) in positions(leading).zip(rows) {
            vector = self.insert_at(row, vector, &position);
        }
        Some(vector)
    }
}

/// Changes the copy of an op that is about to be made for the row at a position.
pub(super) type Adjust<'a> = &'a dyn Fn(&mut Emitter<'_, '_>, &mut OpState, &[i64]);

/// An op on vectors of rank 2 or more becomes one copy of itself for each row. Only for ops that keep rows apart.
pub(super) fn row_by_row(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    row_by_row_with(e, op, &|_, _, _| {})
}

pub(super) fn row_by_row_with(e: &mut Emitter<'_, '_>, op: Op, adjust: Adjust<'_>) -> Option<Values> {
    let types = op.result_types(e);
    let shaped_like = op.operand_types(e).into_iter().chain(types.clone()).find(|ty| ty.is_vector())?;
    let leading = leading_shape(shaped_like).filter(|leading| !leading.is_empty())?;
    if !types.iter().all(|&ty| leading_shape(ty).is_some()) {
        return None;
    }
    let mut rows = vec![Vec::new(); types.len()];
    for position in positions(leading) {
        let mut state = OpState::like(e, op);
        for operand in &mut state.operands {
            if operand.ty(e).is_vector() {
                *operand = e.extract(*operand, &position);
            }
        }
        state.result_types = types.iter().map(|&ty| row_type(ty)).collect();
        adjust(e, &mut state, &position);
        let copy = e.insert(state);
        for (list, &row) in rows.iter_mut().zip(copy.results(e)) {
            list.push(row);
        }
    }
    types.into_iter().zip(rows).map(|(ty, rows)| e.join_rows(ty, &rows)).collect()
}
