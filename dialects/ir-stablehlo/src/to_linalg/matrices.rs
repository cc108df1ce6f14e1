//! `cholesky` and `triangular_solve`, by substitution.

use super::convert::{resize_float, widen};
use super::elementwise::product;
use super::products::zeros;
use super::{Node, single};
use crate::emit::{Term, Terms};
use crate::shared::constraints::is_on;
use crate::stablehlo::attrs::case_name;

/// The index of an entry of the matrix number `batch`, or of its transpose.
fn entry<'b>(batch: &[Term<'b>], row: Term<'b>, column: Term<'b>, is_transposed: bool) -> Terms<'b> {
    batch.iter().copied().chain(if is_transposed { [column, row] } else { [row, column] }).collect()
}

fn rounded<'b>(node: &Node<'b>, matrices: Term<'b>) -> Terms<'b> {
    if matrices.element() == node.result_element() {
        return single(matrices);
    }
    node.generate(&mut |index| single(resize_float(matrices.at(index), node.result_element())))
}

/// The upper factor is the transpose of the lower one of the transpose. The other triangle is zero, and a matrix that
/// is not positive definite gives NaN.
pub(super) fn cholesky<'b>(node: &Node<'b>) -> Terms<'b> {
    let b = node.b();
    let shape = node.shape(0);
    let is_upper = !is_on(node.optional("lower"));
    let factors = b.fold(&shape[..shape.len() - 1], &[zeros(node)], &mut |index, factor| {
        let (&row, batch) = index.split_last().expect("there are rows");
        b.count(b.index(0), row + 1, factor, &mut |column, factor| {
            let column = column[0];
            let at = |row, column| factor[0].at(&entry(batch, row, column, is_upper));
            let given = widen(node.at(0, &entry(batch, row, column, is_upper)));
            let rest = b.count(b.index(0), column, &[given], &mut |earlier, rest| {
                single(rest[0] - product(at(row, earlier[0]), at(column, earlier[0]).conjugate()))
            })[0];
            let is_diagonal = row.eq(column);
            let root = rest.real().sqrt();
            let pivot = at(column, column).real();
            let mut value = is_diagonal.select(root, rest.real() / pivot);
            if rest.is_complex() {
                value = value.with_imaginary(is_diagonal.select(0.0, rest.imaginary() / pivot));
            }
            single(factor[0].with(&entry(batch, row, column, is_upper), value))
        })
    });
    rounded(node, factors[0])
}

/// `x op(a) = b` is solved as `op(a)^T x^T = b^T`.
pub(super) fn triangular_solve<'b>(node: &Node<'b>) -> Terms<'b> {
    let b = node.b();
    let is_right = !is_on(node.optional("left_side"));
    let operation = case_name(node.property("transpose_a"));
    let is_transposed = (operation != "NO_TRANSPOSE") != is_right;
    let runs_forwards = is_on(node.optional("lower")) != is_transposed;
    let (batch_shape, matrix) = node.shape(1).split_at(node.shape(1).len() - 2);
    let [size, systems] = if is_right { [matrix[1], matrix[0]] } else { [matrix[0], matrix[1]] };
    let position = |step: Term<'b>| if runs_forwards { step } else { b.index(size - 1) - step };
    let solutions = b.fold(&[batch_shape, &[systems, size]].concat(), &[zeros(node)], &mut |index, solution| {
        let (batch, &[system, step]) = index.split_last_chunk().expect("there are matrices");
        let row = position(step);
        let coefficient = |column| {
            let value = widen(node.at(0, &entry(batch, row, column, is_transposed)));
            if operation == "ADJOINT" { value.conjugate() } else { value }
        };
        let given = widen(node.at(1, &entry(batch, row, system, is_right)));
        let rest = b.count(b.index(0), step, &[given], &mut |earlier, rest| {
            let column = position(earlier[0]);
            single(rest[0] - product(coefficient(column), solution[0].at(&entry(batch, column, system, is_right))))
        })[0];
        let value = if is_on(node.optional("unit_diagonal")) { rest } else { rest / coefficient(row) };
        single(solution[0].with(&entry(batch, row, system, is_right), value))
    });
    rounded(node, solutions[0])
}
