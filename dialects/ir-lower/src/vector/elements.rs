//! Putting scalars and rows into vectors, and taking them out.

use ir_core::{Value, Values};
use ir_dialects::arith::IntPredicate;
use ir_dialects::shapes::{Mixed, MixedList, StoredList, with_mixed};
use ir_dialects::vector::ops::{Broadcast, Extract, FromElements, Insert, ToElements};
use rustc_hash::FxHashMap;

use super::rows::{Dim, Rows, dims_of, leading_shape, number_of, positions, row_type};
use crate::emit::{Emitter, one};

const POSITION: StoredList = StoredList { numbers: "static_position", values: "dynamic_position" };

/// A position whose row is known only when the program runs.
struct Unsettled {
    leading: MixedList,
    lane: Option<Mixed>,
    /// The extents of the leading indices that are dynamic, and 1 for the others.
    choices: Vec<i64>,
}

impl Unsettled {
    fn of(e: &Emitter<'_, '_>, vector: Value, mut position: MixedList) -> Option<Self> {
        let shape = leading_shape(vector.ty(e))?;
        // -1 makes the result poison, whatever the other indices are.
        if position.contains(&Mixed::Static(-1))
            || position.iter().take(shape.len()).all(|index| index.value().is_none())
        {
            return None;
        }
        let lane = if position.len() > shape.len() { position.pop() } else { None };
        let mut choices = Vec::new();
        for (index, &extent) in position.iter_mut().zip(shape) {
            if let Some(number) = index.constant(e) {
                *index = Mixed::Static(number.clamp(0, extent - 1));
            }
            choices.push(if index.value().is_some() { extent } else { 1 });
        }
        Some(Self { leading: position, lane, choices })
    }

    /// The leading indices for one choice of the dynamic ones, and whether it is the right one.
    fn candidate(&self, e: &mut Emitter<'_, '_>, mut choice: Vec<i64>) -> (Vec<i64>, Option<Value>) {
        let mut is_right = None;
        for (number, &index) in choice.iter_mut().zip(&self.leading) {
            match index {
                Mixed::Static(known) => *number = known,
                Mixed::Dynamic(_) => {
                    let matches = e.compare(IntPredicate::Eq, index, Mixed::Static(*number));
                    is_right = e.both(is_right, Some(matches));
                }
            }
        }
        (choice, is_right)
    }
}

/// `extract %v[%i]` becomes `%i == 1 ? %v[1] : %v[0]`, and so on. An index out of range gives poison, so any row will do.
pub(super) fn extract(e: &mut Emitter<'_, '_>, op: Extract) -> Option<Values> {
    let source = op.source(e);
    let place = Unsettled::of(e, source, POSITION.of(e, *op))?;
    let mut chosen = None;
    for choice in positions(&place.choices) {
        let (position, is_right) = place.candidate(e, choice);
        let part = e.extract(source, &position);
        chosen = Some(is_right.zip(chosen).map_or(part, |(is_right, other)| e.select(is_right, part, other)));
    }
    let Some(lane) = place.lane else { return one(chosen?) };
    let state = with_mixed(Extract::at(e.location).operand(chosen?), POSITION.numbers, &[lane]);
    one(e.emit(state.result(op.result(e).ty(e))))
}

/// `insert %x, %v[%i]` becomes `%v[k] = %i == k ? %x : %v[k]` for each `k`.
pub(super) fn insert(e: &mut Emitter<'_, '_>, op: Insert) -> Option<Values> {
    let dest = op.dest(e);
    let place = Unsettled::of(e, dest, POSITION.of(e, *op))?;
    let mut updates = Vec::new();
    for choice in positions(&place.choices) {
        let (position, is_right) = place.candidate(e, choice);
        let old = e.extract(dest, &position);
        let mut new = op.value(e);
        if let Some(lane) = place.lane {
            new = e.emit(with_mixed(Insert::at(e.location).operand(new).operand(old), POSITION.numbers, &[lane]));
        }
        updates.push((position, is_right.map_or(new, |is_right| e.select(is_right, new, old))));
    }
    one(updates.into_iter().fold(dest, |vector, (position, part)| e.insert_at(part, vector, &position)))
}

/// One `from_elements` for each row.
pub(super) fn from_elements(e: &mut Emitter<'_, '_>, op: FromElements) -> Option<Values> {
    let ty = op.dest(e).ty(e);
    leading_shape(ty).filter(|leading| !leading.is_empty())?;
    let row = row_type(ty);
    let elements = op.elements(e).to_vec();
    let make_row = |lanes| e.emit(FromElements::build(lanes).dest(row).at(e.location));
    let rows: Vec<Value> = elements.chunks(row.element_count()? as usize).map(make_row).collect();
    one(e.join_rows(ty, &rows)?)
}

/// An `extract` for each element.
pub(super) fn to_elements(e: &mut Emitter<'_, '_>, op: ToElements) -> Option<Values> {
    let source = op.source(e);
    let ty = source.ty(e);
    leading_shape(ty).filter(|_| !ty.is_scalable())?;
    Some(positions(ty.shape()?).map(|position| e.extract(source, &position)).collect())
}

/// Each row of the result is a row of the source, or one of its scalars in all lanes. Only the latter is left.
pub(super) fn broadcast(e: &mut Emitter<'_, '_>, op: Broadcast) -> Option<Values> {
    let source = op.source(e);
    let from = source.ty(e);
    let ty = op.result(e).ty(e);
    let leading = leading_shape(ty)?;
    let row = row_type(ty);
    if !from.is_vector() {
        if leading.is_empty() {
            return None;
        }
        let splat = e.broadcast(source, row);
        return one(e.join_rows(ty, &vec![splat; leading.iter().product::<i64>() as usize])?);
    }
    let own_leading = leading_shape(from)?;
    let is_stretched = row_type(from) != row;
    if is_stretched && dims_of(row_type(from)) != [Dim::UNIT] {
        return None;
    }
    let mut own_rows = Rows::of(e, source)?;
    let mut made = FxHashMap::default();
    let mut rows = Vec::new();
    for position in positions(leading) {
        let own = position[leading.len() - own_leading.len()..].iter().zip(own_leading);
        let number = number_of(own.map(|(&index, &extent)| index.min(extent - 1)), own_leading);
        rows.push(*made.entry(number).or_insert_with(|| {
            let own = own_rows.get(e, number);
            if !is_stretched {
                return own;
            }
            let scalar = e.extract(own, &[0]);
            e.broadcast(scalar, row)
        }));
    }
    one(e.join_rows(ty, &rows)?)
}
