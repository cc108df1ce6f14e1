//! The ops that are more than a formula for one element.

use ir_core::{Attr, Op, OpState, Type, Types, Values};

use crate::chlo::attrs::RAGGED_DOT;
use crate::chlo::ops::Scan;
use crate::emit::{Emit, Term, Terms, types_of};
use crate::shared::constants::i64_attr;
use crate::shared::dims::{number, numbers};
use crate::stablehlo::attrs::{COMPARISON_DIRECTION, COMPARISON_TYPE, case, case_name};
use crate::stablehlo::dimension_numbers::DOT;

/// `operand` in `shape`, of which it supplies `dims`.
fn spread<'b>(operand: Term<'b>, shape: &[i64], dims: &[i64]) -> Term<'b> {
    let b = operand.builder;
    let state = b.state("stablehlo.broadcast_in_dim", &[operand]).with("broadcast_dimensions", Attr::i64_array(dims));
    b.make(state.result(Type::tensor(shape, operand.element())))
}

fn iota<'b>(b: Emit<'b>, shape: &[i64], dim: usize, element: Type) -> Term<'b> {
    let state = b.state("stablehlo.iota", &[]).with("iota_dimension", i64_attr(dim as i64));
    b.make(state.result(Type::tensor(shape, element)))
}

fn zeros(b: Emit<'_>, ty: Type) -> Term<'_> {
    b.constant(Attr::dense(ty, &[crate::emit::element_attr(ty.element_or_self(), 0.0)]).expect("its shape is static"))
}

fn reshaped<'b>(operand: Term<'b>, shape: &[i64]) -> Term<'b> {
    operand.cast("stablehlo.reshape", Type::tensor(shape, operand.element()))
}

fn comparison(operands: &[Term<'_>], direction: &str, order: Option<&str>) -> OpState {
    let state = operands[0].builder.state("stablehlo.compare", operands);
    let state = state.with("comparison_direction", case(&COMPARISON_DIRECTION, direction));
    match order {
        Some(order) => state.with("compare_type", case(&COMPARISON_TYPE, order)),
        None => state,
    }
}

pub(super) fn broadcasting<'b>(op: Op, name: &str, operands: &[Term<'b>]) -> Term<'b> {
    let b = operands[0].builder;
    let result = b.results(op)[0];
    let rank = result.shape().len();
    let optional = |name| b.read(|ir| op.property(ir, name));
    let widen = |&operand: &Term<'b>| {
        let own = operand.shape().len();
        let trailing: Vec<i64> = (rank - own..rank).map(|dim| dim as i64).collect();
        let given = optional("broadcast_dimensions").map(numbers).filter(|dims| own < rank && dims.len() == own);
        if operand.shape() == result.shape() {
            operand
        } else {
            spread(operand, result.shape(), given.unwrap_or(&trailing))
        }
    };
    let operands: Terms<'b> = operands.iter().map(widen).collect();
    if name == "compare" {
        let direction = case_name(b.property(op, "comparison_direction"));
        return b.make(comparison(&operands, direction, optional("compare_type").map(case_name)));
    }
    super::elementwise(name, &operands).unwrap_or_else(|| b.op(&format!("stablehlo.{name}"), &operands, result.ty))
}

/// The beginning of a stable sort, which has the shape `kept`.
pub(super) fn top_k<'b>(operand: Term<'b>, kept: &[i64]) -> Terms<'b> {
    let b = operand.builder;
    let last = kept.len() - 1;
    let inputs = [operand, iota(b, operand.shape(), last, Type::I32)];
    let state = b.state("stablehlo.sort", &inputs).with("dimension", i64_attr(last as i64));
    let sort = b.insert(state.with("is_stable", Attr::bool(true)).results(&types_of(&inputs)));
    let arguments =
        [operand.element(), operand.element(), Type::I32, Type::I32].map(|element| Type::tensor(&[], element));
    let order = operand.element().is_float().then_some("TOTALORDER");
    b.fill(sort, 0, &arguments, &mut |pairs| {
        b.state("stablehlo.return", &[b.make(comparison(&pairs[..2], "GT", order))])
    });
    let beginning = |sorted: Term<'b>| {
        b.make(
            b.state("stablehlo.slice", &[sorted])
                .with("start_indices", Attr::i64_array(&vec![0; kept.len()]))
                .with("limit_indices", Attr::i64_array(kept))
                .with("strides", Attr::i64_array(&vec![1; kept.len()])),
        )
    };
    b.results(sort).into_iter().map(beginning).collect()
}

/// The lists are the batching dimensions of both operands, and then the contracting ones.
fn product<'b>(operands: [Term<'b>; 2], dims: [&[i64]; 4], ty: Type) -> Term<'b> {
    let b = operands[0].builder;
    let dims = DOT.attr(&dims.map(Attr::i64_array));
    b.make(b.state("stablehlo.dot_general", &operands).with("dot_dimension_numbers", dims).result(ty))
}

fn sum<'b>(operand: Term<'b>, dim: usize) -> Term<'b> {
    let b = operand.builder;
    let scalar = Type::tensor(&[], operand.element());
    let shape = [&operand.shape()[..dim], &operand.shape()[dim + 1..]].concat();
    let state =
        b.state("stablehlo.reduce", &[operand, zeros(b, scalar)]).with("dimensions", Attr::i64_array(&[dim as i64]));
    let reduce = b.insert(state.result(Type::tensor(&shape, operand.element())));
    b.fill(reduce, 0, &[scalar; 2], &mut |pair| b.state("stablehlo.return", &[pair[0] + pair[1]]));
    b.results(reduce)[0]
}

/// Whether each element of `shape` lies in the group that dimension 0 counts. The groups of `sizes` cut the dimension
/// `ragged`, and differ along `leading`.
fn membership<'b>(sizes: Term<'b>, shape: &[i64], leading: &[i64], ragged: i64) -> Term<'b> {
    let b = sizes.builder;
    let sizes = sizes.converted(Type::I64);
    let last = sizes.shape().len() - 1;
    let pairs = [sizes.shape(), &sizes.shape()[last..]].concat();
    let is_earlier = iota(b, &pairs, last, Type::I64).lt(iota(b, &pairs, last + 1, Type::I64));
    let all = spread(sizes, &pairs, &(0..=last as i64).collect::<Vec<_>>());
    let starts = sum(is_earlier.select(all, all.same(0)), last);
    let [starts, ends] = [starts, starts + sizes].map(|bound| spread(bound, shape, &[&leading[..last], &[0]].concat()));
    let position = iota(b, shape, ragged as usize, Type::I64);
    position.ge(starts) & position.lt(ends)
}

/// One product for each group, with the group as a first batching dimension, and zeros for what lies outside it.
pub(super) fn ragged_dot<'b>(op: Op, operands: &[Term<'b>]) -> Term<'b> {
    let &[lhs, rhs, sizes] = operands else { unreachable!("it has three operands") };
    let b = lhs.builder;
    let result = b.results(op)[0];
    let lists = RAGGED_DOT.parameters_of(b.property(op, "ragged_dot_dimension_numbers")).expect("it is verified");
    let [lhs_batching, rhs_batching, lhs_contracting, rhs_contracting, ragged, group] =
        std::array::from_fn(|index| numbers(lists[index]));
    let ragged = ragged[0];
    if lhs_batching.contains(&ragged) {
        return product([lhs, rhs], [lhs_batching, rhs_batching, lhs_contracting, rhs_contracting], result.ty);
    }
    let groups = &sizes.shape()[sizes.shape().len() - 1..];
    let moved = |dims: &[i64]| dims.iter().map(|dim| dim + 1).collect::<Vec<i64>>();
    let with_group = |dims: &[i64]| [&[0], &moved(dims)[..]].concat();
    let repeated = |operand: Term<'b>| {
        spread(operand, &[groups, operand.shape()].concat(), &(1..=operand.shape().len() as i64).collect::<Vec<_>>())
    };
    let masked = |operand: Term<'b>, leading: &[i64], ragged: i64| {
        membership(sizes, operand.shape(), &moved(leading), ragged + 1).select(operand, operand.same(0.0))
    };
    let lhs_dims = [with_group(lhs_batching), moved(lhs_contracting)];
    if let Some(place) = lhs_contracting.iter().position(|&dim| dim == ragged) {
        let lhs = masked(repeated(lhs), &[lhs_batching, lhs_contracting].concat(), ragged);
        let rhs = masked(repeated(rhs), &[rhs_batching, rhs_contracting].concat(), rhs_contracting[place]);
        return product(
            [lhs, rhs],
            [&lhs_dims[0], &with_group(rhs_batching), &lhs_dims[1], &moved(rhs_contracting)],
            result.ty,
        );
    }
    let ty = Type::tensor(&[groups, result.shape()].concat(), result.element());
    let all = product(
        [repeated(lhs), rhs],
        [&lhs_dims[0], &[group, rhs_batching].concat(), &lhs_dims[1], rhs_contracting],
        ty,
    );
    let free_before = (0..ragged).filter(|dim| !lhs_batching.contains(dim) && !lhs_contracting.contains(dim)).count();
    let place = (lhs_batching.len() + free_before) as i64;
    sum(masked(all, &(0..place).collect::<Vec<_>>(), place), 0)
}

/// A `while` that carries a counter, the outputs, and the carries.
pub(super) fn scan<'b>(b: Emit<'b>, op: Op, operands: &[Term<'b>]) -> Terms<'b> {
    let scan = b.read(|ir| op.cast::<Scan>(ir)).expect("it is one");
    let (inputs, inits) = operands.split_at(b.read(|ir| scan.inputs(ir).len()));
    let results = b.results(op);
    let outputs = &results[..results.len() - inits.len()];
    let dim = number(b.property(op, "dimension")) as usize;
    let length = inputs.iter().chain(outputs).map(|whole| whole.shape()[dim]).next().expect("it has one of them");
    let is_reverse = b.read(|ir| op.property(ir, "is_reverse")) == Some(Attr::bool(true));
    let start = zeros(b, Type::tensor(&[], Type::I64));
    let initial: Terms<'b> = [start]
        .into_iter()
        .chain(outputs.iter().map(|output| zeros(b, output.ty)))
        .chain(inits.iter().copied())
        .collect();
    if length == 0 {
        return initial[1..].into();
    }
    let types: Types = types_of(&initial);
    let repeat = b.insert(b.state("stablehlo.while", &initial).results(&types));
    b.fill(repeat, 0, &types, &mut |carried| b.state("stablehlo.return", &[carried[0].lt(length)]));
    b.fill(repeat, 1, &types, &mut |carried| {
        let counter = carried[0];
        let (filled, carries) = carried[1..].split_at(outputs.len());
        let position = if is_reverse { counter.same(length - 1) - counter } else { counter };
        let corner = |whole: Term<'b>| {
            (0..whole.shape().len()).map(|other| if other == dim { position } else { start }).collect::<Vec<_>>()
        };
        let slice_shape =
            |whole: Term<'b>, own: &[i64]| [&whole.shape()[..dim], own, &whole.shape()[dim + 1..]].concat();
        let take = |&input: &Term<'b>| {
            let state = b.state("stablehlo.dynamic_slice", &[&[input], &corner(input)[..]].concat());
            reshaped(
                b.make(state.with("slice_sizes", Attr::i64_array(&slice_shape(input, &[1])))),
                &slice_shape(input, &[]),
            )
        };
        let arguments: Terms<'b> = inputs.iter().map(take).chain(carries.iter().copied()).collect();
        let returned = move_body(b, scan, &arguments);
        let put = |(&whole, &slice): (&Term<'b>, &Term<'b>)| {
            let operands = [&[whole, reshaped(slice, &slice_shape(whole, &[1]))], &corner(whole)[..]].concat();
            b.op("stablehlo.dynamic_update_slice", &operands, whole.ty)
        };
        let next: Terms<'b> = [counter + 1].into_iter().chain(filled.iter().zip(&returned).map(put)).collect();
        b.state("stablehlo.return", &[&next[..], &returned[filled.len()..]].concat())
    });
    b.results(repeat)[1..].into()
}

/// Moves the ops of the body here, and gives what it returns for `arguments`.
fn move_body<'b>(b: Emit<'b>, scan: Scan, arguments: &[Term<'b>]) -> Terms<'b> {
    let returned = b.edit(|ir| {
        let body = scan.body(ir);
        for (old, new) in Values::from_slice(body.arguments(ir)).into_iter().zip(arguments) {
            ir.replace_uses(old, new.value);
        }
        let ops: Vec<Op> = body.ops(ir).collect();
        let (&last, others) = ops.split_last().expect("a region ends in a terminator");
        for &op in others {
            ir.move_op(op, b.point());
        }
        Values::from_slice(last.operands(ir))
    });
    returned.into_iter().map(|value| b.term(value)).collect()
}
