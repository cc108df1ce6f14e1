//! Computes the inputs of a `linalg.generic` in its own body, so that they need no tensor.

use ir_core::{AffineMap, Attr, Block, InsertPoint, Ir, Mapping, Op, Rewriter, Value, Values};
use ir_dialects::linalg::Structured;
use ir_dialects::linalg::ops::{Fill, Generic, Index};
use ir_dialects::{affine, arith};

use super::reductions_of;
use crate::build::{is_tensor, maps_attr};

/// Each fusion takes time for all operands, so there is a bound to keep it linear.
const MOST_OPERANDS: usize = 64;

/// An operand of the consumer, with its map and the body's argument for it.
#[derive(Clone, Copy)]
struct Input {
    value: Value,
    map: AffineMap,
    element: Value,
}

/// Whether each loop still runs over some dimension of an operand.
fn determines_loops(maps: impl Iterator<Item = AffineMap>, loops: u32) -> bool {
    let mut is_known = vec![false; loops as usize];
    for dim in maps.flat_map(|map| map.results()).filter_map(|result| result.as_dim()) {
        is_known[dim as usize] = true;
    }
    is_known.into_iter().all(|is_known| is_known)
}

/// The op that gives `value`, if its body can be run for single elements of that, anywhere and any number of times.
fn elementwise_producer(ir: &Ir, value: Value, consumer: Op) -> Option<(Structured, AffineMap)> {
    let producer = value.producer::<Structured>(ir).filter(|op| op.is::<Generic>(ir) || op.is::<Fill>(ir))?;
    let maps = producer.maps(ir)?;
    let to_loops = maps[producer.inputs(ir).len() + value.index(ir)];
    // A fill costs nothing to repeat. Anything else is fused only where that makes it go, and not into a loop.
    let is_worthwhile = producer.is::<Fill>(ir)
        || producer.block(ir) == consumer.block(ir)
            && producer
                .results(ir)
                .iter()
                .all(|result| result.users(ir).take(MOST_OPERANDS).all(|user| user == consumer));
    let is_fit = is_worthwhile
        && !reductions_of(ir, producer, &maps).contains(&true)
        && to_loops.is_permutation()
        && !producer.operands(ir).iter().any(|operand| operand.ty(ir).is_memref())
        && producer.body(ir)?.ops(ir).all(|op| op.has_no_effects(ir));
    is_fit.then_some((producer, to_loops.inverse_permutation()?))
}

struct Consumer {
    op: Structured,
    body: Block,
    inputs: Vec<Input>,
    output_maps: Vec<AffineMap>,
}

impl Consumer {
    fn can_lose(&self, number: usize, added: impl Iterator<Item = AffineMap>) -> bool {
        let others = self.inputs.iter().enumerate().filter(|&(other, _)| other != number).map(|(_, input)| input.map);
        determines_loops(
            others.chain(self.output_maps.iter().copied()).chain(added),
            self.inputs[number].map.num_dims(),
        )
    }

    fn input(&mut self, rw: &mut Rewriter<'_>, value: Value, map: AffineMap, like: Value) -> Value {
        if let Some(known) = self.inputs.iter().find(|input| input.value == value && input.map == map) {
            return known.element;
        }
        let element = rw.add_argument(self.body, like.ty(rw), like.location(rw));
        self.inputs.push(Input { value, map, element });
        element
    }

    /// An input that is a splat constant becomes a scalar constant.
    fn fuse_splat(&mut self, rw: &mut Rewriter<'_>, number: usize) -> Option<()> {
        let Input { value, element, .. } = self.inputs[number];
        let scalar = value.constant(rw).filter(|_| is_tensor(rw, value))?.splat_or_self()?;
        let is_plain = element.ty(rw).is_float() || element.ty(rw).is_signless_integer() || element.ty(rw).is_index();
        if !is_plain || scalar.ty() != Some(element.ty(rw)) || !self.can_lose(number, std::iter::empty()) {
            return None;
        }
        let constant =
            rw.at(InsertPoint::Before(*self.op), |rw| rw.value(arith::build::constant(scalar, value.location(rw))));
        rw.replace_uses(element, constant);
        self.inputs.remove(number);
        Some(())
    }

    /// `generic(generic(%a))` becomes one op with both bodies. The first has only parallel loops and no effects, and gives
    /// each element once, so computing an element where it is used gives the same.
    fn fuse_producer(&mut self, rw: &mut Rewriter<'_>, number: usize) -> Option<Op> {
        let Input { value, map, element } = self.inputs[number];
        let (producer, to_loops) = elementwise_producer(rw, value, *self.op)?;
        let loops = to_loops.compose(map);
        let source = producer.body(rw)?;
        let is_read = |&(operand, _): &(usize, AffineMap)| producer.reads(rw, operand);
        let read: Vec<(usize, AffineMap)> =
            producer.maps(rw)?.iter().map(|map| map.compose(loops)).enumerate().filter(is_read).collect();
        if self.inputs.len() + read.len() > MOST_OPERANDS || !self.can_lose(number, read.iter().map(|&(_, map)| map)) {
            return None;
        }
        self.inputs.remove(number);
        let mut mapping = Mapping::default();
        for (operand, map) in read {
            let argument = source.argument(rw, operand);
            let outer = producer.operand(rw, operand);
            mapping.insert(argument, if is_tensor(rw, outer) { self.input(rw, outer, map, argument) } else { outer });
        }
        let exit = source.last_op(rw)?;
        rw.set_insert_point(InsertPoint::start(rw, self.body));
        for op in source.ops(rw).filter(|&op| op != exit).collect::<Vec<_>>() {
            match op.cast::<Index>(rw).and_then(|index| index.dim(rw).as_i64()) {
                Some(dim) => mapping.insert(op.result(rw, 0), counter(rw, loops, dim as usize, op)),
                None => _ = rw.clone_op(op, &mut mapping),
            }
        }
        rw.replace_uses(element, mapping.value(exit.operand(rw, value.index(rw))));
        Some(*producer)
    }

    /// Gives the op the operands in `inputs`, and its body the arguments to match.
    fn store(&self, rw: &mut Rewriter<'_>, outputs: &[Value]) {
        let old: Values = self.body.arguments(rw).into();
        for element in self.inputs.iter().map(|input| input.element).chain(outputs.iter().copied()) {
            let moved = rw.add_argument(self.body, element.ty(rw), element.location(rw));
            rw.replace_uses(element, moved);
        }
        let values: Values = self.inputs.iter().map(|input| input.value).collect();
        let maps: Vec<AffineMap> =
            self.inputs.iter().map(|input| input.map).chain(self.output_maps.iter().copied()).collect();
        rw.modify(self.op, |ir| {
            ir.erase_arguments(self.body, |index| index < old.len());
            ir.set_operands_named(*self.op, "inputs", &values);
            ir.set_attribute(*self.op, "indexing_maps", maps_attr(&maps));
        });
    }
}

/// The counter of the producer's loop `dim`, from those of the consumer.
fn counter(rw: &mut Rewriter<'_>, loops: AffineMap, dim: usize, place: Op) -> Value {
    let location = place.location(rw);
    let mut own = |dim: u32| rw.value(Index::build().dim(Attr::int(ir_core::Type::I64, dim.into())).at(location));
    let expression = loops.results()[dim];
    if let Some(dim) = expression.as_dim() {
        return own(dim);
    }
    let all: Values = (0..loops.num_dims()).map(own).collect();
    rw.value(affine::ops::Apply::build(&all).map(AffineMap::new(loops.num_dims(), 0, &[expression])).at(location))
}

/// Fuses into `op` all that can be. Consumers must come before their producers, so that each body is copied once.
pub(crate) fn fuse_producers(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let op = op.cast::<Structured>(rw).filter(|op| op.is::<Generic>(rw) && op.operands(rw).len() <= MOST_OPERANDS)?;
    let body = op.body(rw)?;
    let mut changed = None;
    loop {
        let maps = op.maps(rw)?;
        let count = op.inputs(rw).len();
        let input =
            |index: usize| Input { value: op.operand(rw, index), map: maps[index], element: body.argument(rw, index) };
        let mut consumer =
            Consumer { op, body, inputs: (0..count).map(input).collect(), output_maps: maps[count..].into() };
        let outputs: Values = body.arguments(rw)[count..].into();
        let mut producer = None;
        let is_fused = (0..count).any(|number| {
            producer = consumer.fuse_producer(rw, number);
            producer.is_some() || consumer.fuse_splat(rw, number).is_some()
        });
        if !is_fused {
            return changed;
        }
        consumer.store(rw, &outputs);
        if let Some(producer) = producer.filter(|producer| producer.is_unused(rw)) {
            rw.erase(producer);
        }
        changed = Some(());
    }
}

/// An output that the body does not read becomes `tensor.empty`, so that it does not keep its producer alive.
pub(crate) fn detach_outputs(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let op = op.cast::<Structured>(rw).filter(|op| op.is::<Generic>(rw))?;
    let maps = op.maps(rw)?;
    let mut changed = None;
    for index in op.inputs(rw).len()..maps.len() {
        let output = op.operand(rw, index);
        let is_produced = output.producer::<Structured>(rw).is_some();
        if is_produced && output.ty(rw).has_static_shape() && maps[index].is_permutation() && !op.reads(rw, index) {
            let empty = crate::build::empty(rw, output.ty(rw), &[], op.location(rw));
            rw.set_operand(op, index, empty);
            changed = Some(());
        }
    }
    changed
}
