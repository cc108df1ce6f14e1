//! What the patterns of loops need of `tensor`. Without that dialect, none of them applies.

use ir_core::{DYNAMIC, InsertPoint, Ir, Location, Op, OpState, Rewriter, Type, Value};

use crate::scf::ops::{For, Forall, If};
use crate::shared::regions::{block_of, yielded};
use crate::shared::shapes::knows_as_much;
use crate::shared::slice::Slice;

/// Starts describing an op of `tensor`. Only IR that holds one already leads here.
fn tensor_op(ir: &Ir, name: &str, location: Location) -> OpState {
    let name = ir.context().dialect("tensor").and_then(|dialect| dialect.op(name));
    OpState::new(name.expect("the context knows `tensor`"), location)
}

fn cast_source(ir: &Ir, value: Value) -> Option<Value> {
    let cast = value.op(ir).filter(|cast| cast.name(ir).as_str() == "tensor.cast" && cast.def(ir).is_registered())?;
    // A pattern of another dialect may have made the cast although `tensor` is being carried.
    ir.context().dialect("tensor").map(|_| cast.operand(ir, 0))
}

/// The source of the `tensor.cast` that gives `value`, if the cast only forgets extents.
pub(super) fn more_static_source(ir: &Ir, value: Value) -> Option<Value> {
    let ty = value.ty(ir);
    let shape = ty.shape()?;
    let source = cast_source(ir, value)?;
    let from = source.ty(ir);
    (from != ty && from.encoding() == ty.encoding() && knows_as_much(from.shape()?, shape)).then_some(source)
}

/// The operand that `value` is a cast or a new version of. When the program runs, both have the same extents.
fn same_extents_as(ir: &Ir, value: Value) -> Option<Value> {
    #[cfg(feature = "tensor")]
    if let Some(destination) = crate::tensor::destination::destination_of(ir, value) {
        return Some(destination);
    }
    cast_source(ir, value).or_else(|| Some(value.producer::<Forall>(ir)?.shared(ir)[value.index(ir)]))
}

/// A search for proof that tensors have the static extents of a shape, whatever their types say.
pub(super) struct ExtentProof<'a> {
    ir: &'a Ir,
    shape: &'a [i64],
    steps_left: u32,
}

impl<'a> ExtentProof<'a> {
    pub(super) fn new(ir: &'a Ir, shape: &'a [i64]) -> Self {
        Self { ir, shape, steps_left: 128 }
    }

    /// Whether the value that `op` carries at `index` ends each trip with those extents, if it starts with them.
    pub(super) fn survives_trip(&mut self, op: For, index: usize) -> bool {
        let body = op.body(self.ir);
        self.follows(yielded(self.ir, body)[index], body.arguments(self.ir)[index + 1])
    }

    /// Whether `value` has them if `given` does.
    fn follows(&mut self, value: Value, given: Value) -> bool {
        let ir = self.ir;
        let agrees = |(&own, &wanted): (&i64, &i64)| wanted == DYNAMIC || own == wanted;
        let states_them = |shape: &[i64]| shape.len() == self.shape.len() && shape.iter().zip(self.shape).all(agrees);
        if value == given || value.ty(ir).shape().is_some_and(states_them) {
            return true;
        }
        if self.steps_left == 0 {
            return false;
        }
        self.steps_left -= 1;
        let index = value.index(ir);
        if let Some(inner) = value.producer::<For>(ir) {
            self.survives_trip(inner, index) && self.follows(inner.initial(ir)[index], given)
        } else if let Some(conditional) = value.producer::<If>(ir) {
            conditional.regions(ir).iter().all(|&region| self.follows(yielded(ir, region)[index], given))
        } else {
            same_extents_as(ir, value).is_some_and(|earlier| self.follows(earlier, given))
        }
    }
}

pub(super) fn cast(rw: &mut Rewriter<'_>, location: Location, source: Value, to: Type) -> Value {
    rw.value(tensor_op(rw, "tensor.cast", location).operand(source).result(to))
}

/// Gives an argument of the body of `op` the type `ty`, and its users a cast to the type that it had.
pub(super) fn retype_argument(rw: &mut Rewriter<'_>, op: Op, argument: Value, ty: Type) {
    let old = argument.ty(rw);
    let start = InsertPoint::start(rw, block_of(rw, op.region(rw, 0)));
    rw.modify(op, |ir| ir.set_type(argument, ty));
    let as_before = rw.at(start, |rw| cast(rw, op.location(rw), argument, old));
    rw.replace_uses_if(argument, as_before, |ir, operand| Some(operand.op()) != as_before.op(ir));
}

/// The `tensor.insert_slice` that does to `whole` what `write` does to its destination.
pub(super) fn insert_like(rw: &mut Rewriter<'_>, location: Location, write: Op, whole: Value) -> Value {
    let state = tensor_op(rw, "tensor.insert_slice", location).operand(write.operand(rw, 0)).operand(whole);
    rw.value(Slice::of(rw, write).add_to(state).result(whole.ty(rw)))
}

/// `dim(forall shared_outs(%t))` becomes `dim(%t)`. The threads only write into `%t`, so its extents stay.
pub(super) fn extent_of_forall(rw: &mut Rewriter<'_>, dim: Op) -> Option<()> {
    let result = dim.operand(rw, 0);
    let initial = result.producer::<Forall>(rw)?.shared(rw)[result.index(rw)];
    (initial != result).then(|| rw.set_operand(dim, 0, initial))
}
