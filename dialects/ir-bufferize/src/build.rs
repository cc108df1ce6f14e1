//! Short ways to make the ops that all passes here need. They serve tensors and buffers alike.

use ir_core::{
    AffineExpr, AffineMap, Attr, DYNAMIC, InsertPoint, Ir, Location, Op, Rewriter, Type, Types, Value, Values,
};
use ir_dialects::arith::build::{BinaryOp, binary, index};
use ir_dialects::shapes::{Mixed, MixedList, index_value};
use ir_dialects::{linalg, memref, scf, tensor};

/// The extents of a ranked type.
pub(crate) fn shape_of(ir: &Ir, value: Value) -> &'static [i64] {
    value.ty(ir).shape().unwrap_or_default()
}

pub(crate) fn is_tensor(ir: &Ir, value: Value) -> bool {
    value.ty(ir).is_tensor()
}

pub(crate) fn ints(list: Attr) -> &'static [i64] {
    list.as_int_array().unwrap_or_default()
}

pub(crate) fn extent(rw: &mut Rewriter<'_>, shaped: Value, dim: usize, location: Location) -> Mixed {
    match shape_of(rw, shaped)[dim] {
        DYNAMIC => {
            let position = rw.value(index(dim as i64, location));
            let query = match is_tensor(rw, shaped) {
                true => tensor::ops::Dim::build(shaped, position).at(location),
                false => memref::ops::Dim::build(shaped, position).at(location),
            };
            let size = rw.folded_value(query);
            if let Some(unused) = position.op(rw).filter(|constant| constant.is_unused(rw)) {
                rw.erase(unused);
            }
            Mixed::Dynamic(size)
        }
        number => Mixed::Static(number),
    }
}

pub(crate) fn extents(rw: &mut Rewriter<'_>, shaped: Value, location: Location) -> MixedList {
    (0..shape_of(rw, shaped).len()).map(|dim| extent(rw, shaped, dim, location)).collect()
}

/// A value for each `?` in `ty`, which has these `sizes`.
pub(crate) fn dynamic_sizes(rw: &mut Rewriter<'_>, ty: Type, sizes: &[Mixed], location: Location) -> Values {
    let dynamic = sizes.iter().zip(ty.shape().unwrap_or_default()).filter(|(_, extent)| **extent == DYNAMIC);
    dynamic.map(|(&size, _)| index_value(rw, size, location)).collect()
}

/// A `tensor.empty` of type `ty`.
pub(crate) fn empty(rw: &mut Rewriter<'_>, ty: Type, sizes: &[Mixed], location: Location) -> Value {
    let sizes = dynamic_sizes(rw, ty, sizes, location);
    rw.value(tensor::ops::Empty::build(&sizes).result(ty).at(location))
}

/// Arithmetic on indices, which makes no op for numbers.
pub(crate) fn compute(rw: &mut Rewriter<'_>, op: BinaryOp, lhs: Mixed, rhs: Mixed, location: Location) -> Mixed {
    let number = match (op, lhs, rhs) {
        (BinaryOp::AddI, Mixed::Static(0), other) | (BinaryOp::MulI, Mixed::Static(1), other) => return other,
        (BinaryOp::AddI | BinaryOp::SubI, other, Mixed::Static(0)) | (BinaryOp::MulI, other, Mixed::Static(1)) => {
            return other;
        }
        (BinaryOp::AddI, Mixed::Static(lhs), Mixed::Static(rhs)) => lhs.checked_add(rhs),
        (BinaryOp::SubI, Mixed::Static(lhs), Mixed::Static(rhs)) => lhs.checked_sub(rhs),
        (BinaryOp::MulI, Mixed::Static(lhs), Mixed::Static(rhs)) => lhs.checked_mul(rhs),
        _ => None,
    };
    if let Some(number) = number.filter(|&number| number != DYNAMIC) {
        return Mixed::Static(number);
    }
    let lhs = index_value(rw, lhs, location);
    let rhs = index_value(rw, rhs, location);
    Mixed::Dynamic(rw.value(binary(op, lhs, rhs, location)))
}

pub(crate) fn identity(rank: usize) -> AffineMap {
    AffineMap::identity(rank as u32)
}

/// The map from `loops` loops to those that are listed.
pub(crate) fn map_of_dims(loops: usize, dims: impl IntoIterator<Item = usize>) -> AffineMap {
    let results: Vec<AffineExpr> = dims.into_iter().map(|dim| AffineExpr::dim(dim as u32)).collect();
    AffineMap::new(loops as u32, 0, &results)
}

pub(crate) fn maps_attr(maps: &[AffineMap]) -> Attr {
    Attr::array(&maps.iter().map(|&map| map.into()).collect::<Vec<Attr>>())
}

/// For each loop, whether no output depends on it.
pub(crate) fn reductions(output_maps: &[AffineMap]) -> Vec<bool> {
    let loops = output_maps.first().map_or(0, |map| map.num_dims());
    let is_used = |dim| output_maps.iter().flat_map(|map| map.results()).any(|result| result.uses_dim(dim));
    (0..loops).map(|dim| !is_used(dim)).collect()
}

pub(crate) fn iterators_attr(reductions: &[bool]) -> Attr {
    Attr::array(&reductions.iter().map(|&is_reduction| linalg::iterator_type(is_reduction)).collect::<Vec<_>>())
}

/// The type of the body's argument for an operand.
fn element_of(ty: Type) -> Type {
    if ty.is_vector() { ty } else { ty.element_or_self() }
}

/// A `linalg.generic`. `body` gets an element of each operand, and gives one for each output.
pub(crate) fn generic(
    rw: &mut Rewriter<'_>,
    inputs: &[Value],
    outputs: &[Value],
    maps: &[AffineMap],
    location: Location,
    body: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> Values,
) -> Op {
    let results: Types = rw.types_of(outputs).into_iter().filter(|ty| ty.is_tensor()).collect();
    let op = rw.insert(
        linalg::ops::Generic::build(inputs, outputs)
            .tensors(&results)
            .indexing_maps(maps_attr(maps))
            .iterator_types(iterators_attr(&reductions(&maps[inputs.len()..])))
            .at(location),
    );
    let elements: Types = op.operand_types(rw).into_iter().map(element_of).collect();
    let block = rw.create_block(op.region(rw, 0), None, &elements, location);
    let arguments: Values = block.arguments(rw).into();
    rw.at(InsertPoint::End(block), |rw| {
        let yielded = body(rw, &arguments);
        rw.insert(linalg::ops::Yield::build(&yielded).at(location));
    });
    op
}

/// Sets each element of `output` to what `element` gives for its position.
pub(crate) fn tabulate(
    rw: &mut Rewriter<'_>,
    output: Value,
    location: Location,
    element: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> Value,
) -> Op {
    let rank = shape_of(rw, output).len();
    generic(rw, &[], &[output], &[identity(rank)], location, |rw, _| {
        let position = |dim: usize| linalg::ops::Index::build().dim(Attr::int(Type::I64, dim as i64)).at(location);
        let indices: Values = (0..rank).map(|dim| rw.value(position(dim))).collect();
        Values::from_slice(&[element(rw, &indices)])
    })
}

/// A `linalg.fill`, of a value that has the element type.
pub(crate) fn fill(rw: &mut Rewriter<'_>, value: Value, output: Value, location: Location) -> Op {
    let element = value.ty(rw);
    if !element.is_integer_or_index() && !element.is_float() {
        return tabulate(rw, output, location, |_, _| value);
    }
    let results: Types = Some(output.ty(rw)).filter(|ty| ty.is_tensor()).into_iter().collect();
    let op = rw.insert(linalg::ops::Fill::build(&[value], &[output]).tensors(&results).at(location));
    let block = rw.create_block(op.region(rw, 0), None, &[element, element], location);
    let exit = linalg::ops::Yield::build(&[block.argument(rw, 0)]).at(location);
    rw.at(InsertPoint::End(block), |rw| rw.insert(exit));
    op
}

/// Puts the ops of the one block of `region` at the insertion point, and gives what it yields.
pub(crate) fn inline_body(rw: &mut Rewriter<'_>, region: ir_core::Region, arguments: &[Value]) -> Values {
    let block = region.entry(rw).expect("a verified body has a block");
    let exit = block.last_op(rw).expect("a verified body has a terminator");
    rw.inline_block(block, rw.insert_point(), arguments);
    let yielded = exit.operands(rw).into();
    rw.erase(exit);
    yielded
}

/// What a body of loops gets: the counters, and the carried values. It gives the next of those.
pub(crate) type LoopBody<'a> = dyn FnMut(&mut Rewriter<'_>, &[Value], &[Value]) -> Values + 'a;

/// A nest of `scf.for`, each from 0 to one of `sizes`. It gives the carried values in the end.
pub(crate) fn loop_nest(
    rw: &mut Rewriter<'_>,
    sizes: &[Mixed],
    initial: &[Value],
    location: Location,
    body: &mut LoopBody<'_>,
) -> Values {
    if sizes.is_empty() {
        return body(rw, &[], initial);
    }
    let zero = rw.value(index(0, location));
    let one = rw.value(index(1, location));
    let ranges: Vec<_> = sizes.iter().map(|&size| [zero, index_value(rw, size, location), one]).collect();
    stepped_nest(rw, &ranges, initial, location, body)
}

/// The same, with a start, an end and a step for each loop.
pub(crate) fn stepped_nest(
    rw: &mut Rewriter<'_>,
    ranges: &[[Value; 3]],
    initial: &[Value],
    location: Location,
    body: &mut LoopBody<'_>,
) -> Values {
    let outside = rw.insert_point();
    let mut counters = Values::new();
    let mut carried: Values = initial.into();
    let mut loops = Vec::new();
    for &[start, end, step] in ranges {
        let mut types = rw.types_of(&carried);
        let op = rw.insert(scf::ops::For::build(start, end, step, &carried).outputs(&types).at(location));
        types.insert(0, step.ty(rw));
        let block = rw.create_block(op.region(rw, 0), None, &types, location);
        counters.push(block.argument(rw, 0));
        carried = block.arguments(rw)[1..].into();
        rw.set_insert_point(InsertPoint::End(block));
        loops.push((op, block));
    }
    let mut values = body(rw, &counters, &carried);
    for (op, block) in loops.into_iter().rev() {
        rw.set_insert_point(InsertPoint::End(block));
        rw.insert(scf::ops::Yield::build(&values).at(location));
        values = op.results(rw).into();
    }
    rw.set_insert_point(outside);
    values
}
