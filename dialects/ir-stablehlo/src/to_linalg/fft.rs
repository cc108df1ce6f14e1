//! `fft`, in `f64` and `n log n` steps: Stockham's algorithm for lengths whose factors are small, and Bluestein's
//! for the others.

use std::f64::consts::PI;

use ir_core::Type;

use super::convert::{convert, from_index};
use super::elementwise::product;
use super::{Node, single};
use crate::emit::{Emit, Term, Terms};
use crate::shared::dims::Numbers;
use crate::stablehlo::attrs::case_name;

/// A pass for a prime factor takes that many steps for each element.
const LARGEST_FACTOR: i64 = 31;

fn wide() -> Type {
    Type::complex(Type::F64)
}

fn along<'b>(index: &[Term<'b>], dim: usize, position: Term<'b>) -> Terms<'b> {
    let mut moved = Terms::from_slice(index);
    moved[dim] = position;
    moved
}

/// A tensor like `tensor`, but of `length` along `dim`.
fn generate_along<'b>(
    tensor: Term<'b>,
    dim: usize,
    length: i64,
    body: &mut dyn FnMut(&[Term<'b>]) -> Term<'b>,
) -> Term<'b> {
    let mut shape = Numbers::from_slice(tensor.shape());
    shape[dim] = length;
    tensor.builder.generate(&shape, wide(), body)
}

pub(super) fn fft<'b>(node: &Node<'b>) -> Terms<'b> {
    let b = node.b();
    let kind = case_name(node.property("fft_type"));
    let shape = node.shape(0);
    if shape.contains(&0) || node.result_shape().contains(&0) {
        return node.generate(&mut |_| single(b.number(node.result_element(), 0.0)));
    }
    let sign = if kind.starts_with('I') { 1.0 } else { -1.0 };
    let last = shape.len() - 1;
    let mut data = b.generate(shape, wide(), &mut |index| convert(node.at(0, index), node.element(0), wide()));
    let mut count = 1.0;
    for dim in shape.len() - node.numbers("fft_length").len()..=last {
        if dim == last && kind == "IRFFT" {
            data = mirrored(data, node.result_shape()[last]);
        }
        data = transform(data, dim, sign);
        count *= data.shape()[dim] as f64;
    }
    node.generate(&mut |index| {
        let value = data.at(index);
        let value = if sign > 0.0 { (value.real() / count).with_imaginary(value.imaginary() / count) } else { value };
        single(convert(value, wide(), node.result_element()))
    })
}

/// The whole spectrum of a real signal of `length`, from its first half along the last dimension.
fn mirrored(half: Term<'_>, length: i64) -> Term<'_> {
    let dim = half.shape().len() - 1;
    generate_along(half, dim, length, &mut |index| {
        let position = index[dim];
        let value = half.at(&along(index, dim, position.min(position.same(length) - position)));
        position.gt(length / 2).select(value.conjugate(), value)
    })
}

/// A vector of `length`, which holds `exp(i * step * turns(position))`.
fn phases<'b>(b: Emit<'b>, length: i64, step: f64, turns: &dyn Fn(Term<'b>) -> Term<'b>) -> Term<'b> {
    b.generate(&[length], wide(), &mut |index| {
        let angle = from_index(turns(index[0]), Type::F64) * step;
        angle.cos().with_imaginary(angle.sin())
    })
}

fn small_factors(mut length: i64) -> Option<Vec<i64>> {
    let mut factors = Vec::new();
    for factor in 2..=LARGEST_FACTOR {
        while length % factor == 0 {
            factors.push(factor);
            length /= factor;
        }
    }
    (length == 1).then_some(factors)
}

/// The sum over `j` of `data[j] * exp(sign * 2 pi i * j * k / n)` at each `k` along `dim`.
fn transform(mut data: Term<'_>, dim: usize, sign: f64) -> Term<'_> {
    let b = data.builder;
    let length = data.shape()[dim];
    let Some(factors) = small_factors(length) else { return by_convolution(data, dim, sign) };
    let roots = phases(b, length, sign * 2.0 * PI / length as f64, &|position| position);
    // Entry `k * stride + r` holds frequency `k` of the elements `r`, `r + stride` and so on.
    let mut stride = length;
    for factor in factors {
        let done = length / stride;
        stride /= factor;
        let source = data;
        data = generate_along(source, dim, length, &mut |index| {
            let frequency = index[dim] / stride;
            let first = frequency % done * (stride * factor) + index[dim] % stride;
            b.count(b.index(1), b.index(factor), &[source.at(&along(index, dim, first))], &mut |part, sum| {
                let offset = part[0] * stride;
                single(
                    sum[0]
                        + product(
                            roots.at(&[frequency * offset % length]),
                            source.at(&along(index, dim, first + offset)),
                        ),
                )
            })[0]
        });
    }
    data
}

/// As `2 j k = j^2 + k^2 - (k - j)^2`, the sum is a convolution, which may have any length that is long enough.
fn by_convolution(data: Term<'_>, dim: usize, sign: f64) -> Term<'_> {
    let b = data.builder;
    let length = data.shape()[dim];
    let padded = (2 * length.unsigned_abs() - 1).next_power_of_two() as i64;
    let chirp = phases(b, length, sign * PI / length as f64, &|position| position * position % (2 * length));
    let signal = generate_along(data, dim, padded, &mut |index| {
        let position = index[dim].min(length - 1);
        index[dim].ge(length).select(0.0, product(data.at(&along(index, dim, position)), chirp.at(&[position])))
    });
    let filter = b.generate(&[padded], wide(), &mut |index| {
        let distance = index[0].min(b.index(padded) - index[0]);
        distance.ge(length).select(0.0, chirp.at(&[distance.min(length - 1)]).conjugate())
    });
    let signal = transform(signal, dim, -1.0);
    let filter = transform(filter, 0, -1.0);
    let spectrum = generate_along(data, dim, padded, &mut |index| product(signal.at(index), filter.at(&[index[dim]])));
    let convolved = transform(spectrum, dim, 1.0);
    generate_along(data, dim, length, &mut |index| {
        let value = product(convolved.at(index), chirp.at(&[index[dim]]));
        (value.real() / padded as f64).with_imaginary(value.imaginary() / padded as f64)
    })
}
