//! Dot products and convolutions. Narrow floats are summed as `f32`, and rounded once.

use ir_core::{AttrKind, Type};

use super::convert::{convert, signless, working_type};
use super::elementwise::apply;
use super::reductions::{in_window, window_of};
use super::{Node, single};
use crate::emit::{Term, Terms};
use crate::shared::dims::Numbers;
use crate::stablehlo::dimension_numbers::{ConvLayout, DotDims};

/// `sum + lhs * rhs`, where the factors are elements of the two operands.
fn add_product<'b>(node: &Node<'b>, sum: Term<'b>, factors: [Term<'b>; 2]) -> Term<'b> {
    let ty = working_type(node.result_element());
    let factors = [0, 1].map(|side| convert(factors[side], node.element(side), ty));
    apply("add", ty, &[sum, apply("multiply", ty, &factors)])
}

pub(super) fn zeros<'b>(node: &Node<'b>) -> Term<'b> {
    let ty = signless(working_type(node.result_element()));
    node.b().generate(node.result_shape(), ty, &mut |_| node.b().number(ty, 0.0))
}

fn rounded<'b>(node: &Node<'b>, sums: Term<'b>) -> Terms<'b> {
    let element: Type = node.result_element();
    if working_type(element) == element {
        return single(sums);
    }
    node.generate(&mut |index| single(convert(sums.at(index), sums.element(), element)))
}

pub(super) fn dot<'b>(node: &Node<'b>) -> Terms<'b> {
    let ranks = [0, 1].map(|side| node.shape(side).len());
    let lhs_contracting: &[i64] = if ranks[0] == 1 { &[0] } else { &[1] };
    let plain = DotDims { lhs_batching: &[], rhs_batching: &[], lhs_contracting, rhs_contracting: &[0] };
    let dims = node.optional("dot_dimension_numbers").and_then(DotDims::of).unwrap_or(plain);
    if node.shape(0).contains(&0) || node.shape(1).contains(&0) {
        return rounded(node, zeros(node));
    }
    // The dimensions of the result are numbered first, then the contracted ones.
    let rank = node.result_shape().len();
    let loops = rank + dims.lhs_contracting.len();
    let mut free = dims.lhs_batching.len()..;
    let sides = [(dims.lhs_batching, dims.lhs_contracting), (dims.rhs_batching, dims.rhs_contracting)];
    let [lhs, rhs] = [0, 1].map(|side| {
        let (batching, contracting) = sides[side];
        crate::shared::dims::product_places(ranks[side], batching, (contracting, rank), &mut free)
    });
    // If `rhs` and the result share their last dimension, that is the innermost loop, so both are walked forwards.
    let is_row_by_row = rank > 0 && rhs.last() == Some(&(rank - 1));
    let loop_of = |dim: &usize| match *dim {
        dim if is_row_by_row && dim == rank - 1 => loops - 1,
        dim if is_row_by_row && dim >= rank => dim - 1,
        dim => dim,
    };
    let [lhs, rhs, kept] = [lhs, rhs, (0..rank).collect()].map(|dims| dims.iter().map(loop_of).collect::<Vec<_>>());
    let inputs = [(node.tensor(0), &lhs[..]), (node.tensor(1), &rhs[..])];
    let sums = node.b().generic(loops, (&[zeros(node)], &kept), &inputs, &mut |_, elements| {
        single(add_product(node, elements[2], [elements[0], elements[1]]))
    });
    rounded(node, sums[0])
}

fn laid_out<'b>(layout: ConvLayout, lettered: [Term<'b>; 2], spatial: &[Term<'b>]) -> Terms<'b> {
    let mut index = Terms::from_elem(lettered[0], spatial.len() + 2);
    for (&dim, &position) in layout.lettered.iter().chain(layout.spatial).zip(lettered.iter().chain(spatial)) {
        index[dim as usize] = position;
    }
    index
}

pub(super) fn convolution<'b>(node: &Node<'b>) -> Terms<'b> {
    let b = node.b();
    let [input, kernel, output] = ConvLayout::all_of(node.property("dimension_numbers")).expect("they are verified");
    let spatial =
        |shape: &[i64], layout: ConvLayout| layout.spatial.iter().map(|&dim| shape[dim as usize]).collect::<Numbers>();
    let input_sizes = spatial(node.shape(0), input);
    let kernel_sizes = spatial(node.shape(1), kernel);
    let (window, padding) = window_of(node, &input_sizes, ["lhs_dilation", "rhs_dilation"]);
    let reversed: Vec<bool> = match node.optional("window_reversal").map(|flags| flags.kind()) {
        Some(AttrKind::DenseArray(flags)) => flags.numbers().map(|flag| !flag.is_zero()).collect(),
        _ => Vec::new(),
    };
    let [inputs_per_group, outputs] = kernel.lettered.map(|dim| node.shape(1)[dim as usize]);
    let batch = node.result_shape()[output.lettered[0] as usize];
    let [feature_groups, batch_groups] = ["feature_group_count", "batch_group_count"].map(|name| node.dim(name) as i64);
    let ty = working_type(node.result_element());
    let [lhs, rhs] = [node.tensor(0), node.tensor(1)];
    node.generate(&mut |index| {
        let [mut item, feature] = output.lettered.map(|dim| index[dim as usize]);
        let place: Terms<'b> = output.spatial.iter().map(|&dim| index[dim as usize]).collect();
        // The output features are shared out among the groups, and a group reads its own part of the input.
        let group = feature / (outputs / (feature_groups * batch_groups));
        if batch_groups > 1 {
            item = item + group * batch;
        }
        let first_input = if feature_groups > 1 { group * inputs_per_group } else { b.index(0) };
        let sum = b.fold(&kernel_sizes, &[b.number(signless(ty), 0.0)], &mut |offset, sum| {
            let turned = |(dim, &position): (usize, &Term<'b>)| match reversed.get(dim) {
                Some(true) => b.index(kernel_sizes[dim] - 1) - position,
                _ => position,
            };
            let in_kernel: Terms<'b> = offset.iter().enumerate().map(turned).collect();
            padding.elements(&in_window(&window, &place, offset), sum, &|from| {
                b.fold(&[inputs_per_group], sum, &mut |channel, sum| {
                    let value = lhs.at(&laid_out(input, [item, first_input + channel[0]], from));
                    let weight = rhs.at(&laid_out(kernel, [channel[0], feature], &in_kernel));
                    single(add_product(node, sum[0], [value, weight]))
                })
            })
        });
        single(convert(sum[0], ty, node.result_element()))
    })
}
