//! The ops that apply a region to elements. They combine those in row-major order.

use super::convert::{convert, signless};
use super::movement::{Padding, scaled};
use super::{Node, single};
use crate::emit::{Term, Terms, types_of};
use crate::shared::dims::Numbers;
use crate::shared::inference::Parts;
use crate::stablehlo::verify::window::Window;

/// `value`, an element of operand number `operand`, as argument number `argument` of a region takes it.
pub(super) fn promoted<'b>(
    node: &Node<'b>,
    region: usize,
    argument: usize,
    operand: usize,
    value: Term<'b>,
) -> Term<'b> {
    let wanted = node.b().read(|ir| node.op.region(ir, region).arguments(ir)[argument].ty(ir));
    convert(value, node.element(operand), wanted.element_or_self())
}

/// One step of a reducer. `elements` are of the operands from number `first` on.
pub(super) fn accumulate<'b>(
    node: &Node<'b>,
    region: usize,
    sums: &[Term<'b>],
    first: usize,
    elements: &[Term<'b>],
) -> Terms<'b> {
    let next = |(lane, &element): (usize, &Term<'b>)| promoted(node, region, sums.len() + lane, first + lane, element);
    let arguments: Terms<'b> = sums.iter().copied().chain(elements.iter().enumerate().map(next)).collect();
    node.apply(region, &arguments)
}

fn initial_values<'b>(node: &Node<'b>) -> Terms<'b> {
    let count = node.results.len();
    (0..count).map(|lane| promoted(node, 0, lane, count + lane, node.at(count + lane, &[]))).collect()
}

fn inputs_at<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Terms<'b> {
    (0..node.results.len()).map(|input| node.at(input, index)).collect()
}

pub(super) fn reduce<'b>(node: &Node<'b>) -> Terms<'b> {
    let shape = node.shape(0);
    let is_reduced = |dim: usize| node.numbers("dimensions").contains(&(dim as i64));
    let sizes: Numbers = (0..shape.len()).filter(|&dim| is_reduced(dim)).map(|dim| shape[dim]).collect();
    let initial = initial_values(node);
    node.generate(&mut |kept| {
        node.b().fold(&sizes, &initial, &mut |reduced, sums| {
            let mut sources = [kept.iter(), reduced.iter()];
            let index: Terms<'b> =
                (0..shape.len()).filter_map(|dim| sources[usize::from(is_reduced(dim))].next()).copied().collect();
            accumulate(node, 0, sums, 0, &inputs_at(node, &index))
        })
    })
}

/// The window of an op, and how the tensor of `shape` that it slides over is padded.
pub(super) fn window_of(node: &Node<'_>, shape: &[i64], dilations: [&str; 2]) -> (Window, Padding) {
    let window =
        node.b().read(|ir| Window::of(&Parts::of(ir, node.op), shape.len(), dilations)).expect("it is verified");
    let padding = Padding {
        shape: shape.into(),
        lows: window.padding.iter().copied().step_by(2).collect(),
        steps: window.base_dilations.clone(),
        has_tail: window.padding.iter().skip(1).step_by(2).map(|&high| high > 0).collect(),
    };
    (window, padding)
}

/// The index in the padded tensor of `offset` within the window at `place`.
pub(super) fn in_window<'b>(window: &Window, place: &[Term<'b>], offset: &[Term<'b>]) -> Terms<'b> {
    let position =
        |dim: usize| scaled(place[dim], window.strides[dim], 0) + scaled(offset[dim], window.window_dilations[dim], 0);
    (0..place.len()).map(position).collect()
}

const DILATIONS: [&str; 2] = ["base_dilations", "window_dilations"];

pub(super) fn reduce_window<'b>(node: &Node<'b>) -> Terms<'b> {
    let count = node.results.len();
    let (window, padding) = window_of(node, node.shape(0), DILATIONS);
    let initial = initial_values(node);
    let fill: Terms<'b> = (0..count)
        .map(|lane| convert(node.at(count + lane, &[]), node.element(count + lane), node.element(lane)))
        .collect();
    node.generate(&mut |place| {
        node.b().fold(node.numbers("window_dimensions"), &initial, &mut |offset, sums| {
            let elements = padding.elements(&in_window(&window, place, offset), &fill, &|from| inputs_at(node, from));
            accumulate(node, 0, sums, 0, &elements)
        })
    })
}

/// Padding is never picked.
pub(super) fn select_and_scatter<'b>(node: &Node<'b>) -> Terms<'b> {
    let b = node.b();
    let shape = node.shape(0);
    let (window, padding) = window_of(node, shape, DILATIONS);
    let sizes = node.optional("window_dimensions").map_or(&[][..], crate::shared::dims::numbers);
    let initial = promoted(node, 1, 0, 2, node.at(2, &[]));
    let result = b.generate(shape, initial.ty, &mut |_| initial);
    if shape.contains(&0) {
        return single(result);
    }
    // Whether an element has been picked, that element, and its index.
    let mut nothing = Terms::from_slice(&[b.bool(false), b.number(signless(node.element(0)), 0.0)]);
    nothing.extend(shape.iter().map(|_| b.index(0)));
    b.fold(node.shape(1), &[result], &mut |place, result| {
        let picked = b.fold(sizes, &nothing, &mut |offset, picked| {
            padding.elements(&in_window(&window, place, offset), picked, &|from| {
                let element = node.at(0, from);
                let keeps = picked[0] & node.apply(0, &[picked[1], element])[0];
                let candidate = [b.bool(true), element].into_iter().chain(from.iter().copied());
                picked.iter().zip(candidate).map(|(&old, new)| keeps.select(old, new)).collect()
            })
        });
        b.choose(picked[0], &types_of(result), &mut |has_picked| {
            if !has_picked {
                return result.into();
            }
            let index = &picked[2..];
            single(result[0].with(index, accumulate(node, 1, &[result[0].at(index)], 1, &[node.at(1, place)])[0]))
        })
    })
}

pub(super) fn map<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    node.apply(0, &(0..node.operands.len()).map(|input| node.at(input, index)).collect::<Terms<'b>>())[0]
}
