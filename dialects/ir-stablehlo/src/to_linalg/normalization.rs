//! Batch normalization, computed in `f64`.

use ir_core::Type;

use super::Node;
use super::convert::resize_float;
use crate::emit::{Term, Terms};
use crate::shared::dims::Numbers;

fn wide_at<'b>(node: &Node<'b>, operand: usize, index: &[Term<'b>]) -> Term<'b> {
    resize_float(node.at(operand, index), Type::F64)
}

fn feature_of<'b>(node: &Node<'b>, index: &[Term<'b>]) -> [Term<'b>; 1] {
    [index[node.dim("feature_index")]]
}

fn deviation<'b>(node: &Node<'b>, variance: Term<'b>) -> Term<'b> {
    (variance + node.property("epsilon").as_float().map_or(0.0, |epsilon| epsilon.to_f64())).sqrt()
}

/// The sum of `term` over the elements of each feature, and how many those are.
fn sums<'b>(node: &Node<'b>, term: &dyn Fn(&[Term<'b>]) -> Term<'b>) -> (Term<'b>, f64) {
    let b = node.b();
    let dim = node.dim("feature_index");
    let mut others = Numbers::from_slice(node.shape(0));
    let features = std::mem::replace(&mut others[dim], 1);
    let sums = b.generate(&[features], Type::F64, &mut |feature| {
        b.fold(&others, &[b.number(Type::F64, 0.0)], &mut |index, sum| {
            let mut index = Terms::from_slice(index);
            index[dim] = feature[0];
            super::single(sum[0] + term(&index))
        })[0]
    });
    (sums, others.iter().map(|&size| size as f64).product())
}

/// Result number `result`, from a formula in `f64`.
fn narrowed<'b>(node: &Node<'b>, result: usize, formula: &dyn Fn(&[Term<'b>]) -> Term<'b>) -> Term<'b> {
    let element = node.result_element();
    let shape = node.result_type(result).shape().unwrap_or_default();
    node.b().generate(shape, element, &mut |index| resize_float(formula(index), element))
}

fn normalized<'b>(node: &Node<'b>, index: &[Term<'b>], mean: Term<'b>, variance: Term<'b>) -> Term<'b> {
    let [scale, offset] = [1, 2].map(|operand| wide_at(node, operand, &feature_of(node, index)));
    (wide_at(node, 0, index) - mean) / deviation(node, variance) * scale + offset
}

pub(super) fn inference<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let [mean, variance] = [3, 4].map(|operand| wide_at(node, operand, &feature_of(node, index)));
    resize_float(normalized(node, index, mean, variance), node.result_element())
}

pub(super) fn training<'b>(node: &Node<'b>) -> Terms<'b> {
    let (totals, count) = sums(node, &|index| wide_at(node, 0, index));
    let mean = |feature: &[Term<'b>]| totals.at(feature) / count;
    let (squares, _) = sums(node, &|index| {
        let centered = wide_at(node, 0, index) - mean(&feature_of(node, index));
        centered * centered
    });
    let variance = |feature: &[Term<'b>]| squares.at(feature) / count;
    let output = narrowed(node, 0, &|index| {
        let feature = feature_of(node, index);
        normalized(node, index, mean(&feature), variance(&feature))
    });
    Terms::from_slice(&[output, narrowed(node, 1, &mean), narrowed(node, 2, &variance)])
}

pub(super) fn gradient<'b>(node: &Node<'b>) -> Terms<'b> {
    let spread = |index: &[Term<'b>]| deviation(node, wide_at(node, 3, &feature_of(node, index)));
    let standardized =
        |index: &[Term<'b>]| (wide_at(node, 0, index) - wide_at(node, 2, &feature_of(node, index))) / spread(index);
    let (of_offset, count) = sums(node, &|index| wide_at(node, 4, index));
    let (of_scale, _) = sums(node, &|index| wide_at(node, 4, index) * standardized(index));
    let of_operand = narrowed(node, 0, &|index| {
        let feature = feature_of(node, index);
        let shared = (of_offset.at(&feature) + standardized(index) * of_scale.at(&feature)) / count;
        (wide_at(node, 4, index) - shared) * wide_at(node, 1, &feature) / spread(index)
    });
    Terms::from_slice(&[
        of_operand,
        narrowed(node, 1, &|index| of_scale.at(index)),
        narrowed(node, 2, &|index| of_offset.at(index)),
    ])
}
