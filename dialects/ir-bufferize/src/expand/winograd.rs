//! The three steps of a Winograd convolution. Each multiplies tiles by a constant matrix from both sides.

use ir_core::{AffineExpr, AffineMap, ApFloat, Attr, Location, Op, Rewriter, Type, Value, Values};
use ir_dialects::arith::build::{BinaryOp, binary, constant};
use ir_dialects::linalg::ops::{WinogradFilter, WinogradInput, WinogradOutput};

use crate::build::{fill, generic, shape_of};

/// A scheme that computes `tile` outputs of a filter of `filter` taps, by evaluating polynomials at `points` and at
/// infinity. The scales of the points are free, as long as those of the three steps cancel. These are `mlir-opt`'s, so that
/// the steps can be mixed with its own.
struct Scheme {
    tile: usize,
    filter: usize,
    points: &'static [f64],
    filter_scales: &'static [f64],
    output_scales: &'static [f64],
}

/// By the value of `fmr`.
const SCHEMES: [Scheme; 3] = [
    Scheme { tile: 2, filter: 3, points: &[0., -1., 1.], filter_scales: &[-1., 0.5, 0.5, 1.], output_scales: &[1.; 4] },
    Scheme {
        tile: 4,
        filter: 3,
        points: &[0., -1., 1., -2., 2.],
        filter_scales: &[1., -1. / 3., -1. / 3., 1. / 12., 1. / 12., 1.],
        output_scales: &[4., 8., 8., 4., 4., 16.],
    },
    Scheme {
        tile: 2,
        filter: 5,
        points: &[0., -1., 1., -0.5, 2.],
        filter_scales: &[1., 1. / 6., -1. / 6., -4. / 15., 1. / 60., 1.],
        output_scales: &[8., 16., 16., 32., 16., 8.],
    },
];

type Matrix = Vec<Vec<f64>>;

impl Scheme {
    /// A row for each point, with its first `count` powers.
    fn powers(&self, scales: &[f64], count: usize) -> Matrix {
        let entry = |row: usize, power: usize| match self.points.get(row) {
            Some(point) => point.powi(power as i32),
            None => f64::from(power == count - 1),
        };
        scales
            .iter()
            .enumerate()
            .map(|(row, scale)| (0..count).map(|power| scale * entry(row, power)).collect())
            .collect()
    }

    fn for_filter(&self) -> Matrix {
        self.powers(self.filter_scales, self.filter)
    }

    fn for_output(&self) -> Matrix {
        let by_point = self.powers(self.output_scales, self.tile);
        (0..self.tile).map(|column| by_point.iter().map(|row| row[column]).collect()).collect()
    }

    /// Each row has the coefficients of the polynomial that is 1 at its point and 0 at the others.
    fn for_input(&self) -> Matrix {
        let size = self.points.len() + 1;
        let row = |number: usize| {
            let mut coefficients = vec![0.; size];
            coefficients[0] = 1. / (self.filter_scales[number] * self.output_scales[number]);
            for (_, root) in self.points.iter().enumerate().filter(|&(other, _)| other != number) {
                let divisor = self.points.get(number).map_or(1., |point| point - root);
                for power in (0..size).rev() {
                    let lower = if power == 0 { 0. } else { coefficients[power - 1] };
                    coefficients[power] = (lower - root * coefficients[power]) / divisor;
                }
            }
            coefficients
        };
        (0..size).map(row).collect()
    }
}

fn matrix_constant(rw: &mut Rewriter<'_>, matrix: &Matrix, element: Type, location: Location) -> Option<Value> {
    let format = element.float_format()?;
    let numbers: Vec<Attr> =
        matrix.iter().flatten().map(|&number| Attr::float(ApFloat::from_f64(format, number))).collect();
    let ty = Type::tensor(&[matrix.len() as i64, matrix[0].len() as i64], element);
    Some(rw.value(constant(Attr::dense(ty, &numbers)?, location)))
}

/// Each becomes `output += left[a, i] * right[b, j] * input[i, j]`. A side of extent 1 is not transformed.
pub(super) fn transform(rw: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let [is_filter, is_input, is_output] =
        [WinogradFilter::NAME, WinogradInput::NAME, WinogradOutput::NAME].map(|name| op.name(rw) == name);
    if !is_filter && !is_input && !is_output {
        return None;
    }
    let scheme = SCHEMES.get(op.property(rw, "fmr")?.as_i64()? as usize)?;
    let location = op.location(rw);
    let input = op.operand(rw, 0);
    let mut output = op.operand(rw, 1);
    let element = output.ty(rw).element_or_self();
    element.float_format()?;
    let tiled = shape_of(rw, if is_output { input } else { output });
    let matrix = if is_filter {
        scheme.for_filter()
    } else if is_input {
        scheme.for_input()
    } else {
        scheme.for_output()
    };
    let mut operands = Values::new();
    for &extent in &tiled[..2] {
        operands.push(matrix_constant(
            rw,
            &if extent == 1 { vec![vec![1.]] } else { matrix.clone() },
            element,
            location,
        )?);
    }
    operands.push(input);

    // The loops are a, b, i, j, two that pass through, and for tiles their row and column.
    let [a, b, i, j, first, last, row, column] = std::array::from_fn(|dim| AffineExpr::dim(dim as u32));
    let [height, width] =
        [0, 1].map(|side| AffineExpr::constant(if tiled[side] == 1 { 1 } else { scheme.tile as i64 }));
    let (loops, read, written) = if is_filter {
        (6, vec![first, i, j, last], vec![a, b, last, first])
    } else if is_input {
        (8, vec![first, row * height + i, column * width + j, last], vec![a, b, row, column, first, last])
    } else {
        (8, vec![i, j, row, column, first, last], vec![first, row * height + a, column * width + b, last])
    };
    let maps = [vec![a, i], vec![b, j], read, written].map(|results| AffineMap::new(loops, 0, &results));
    if !is_output {
        let zero = rw.value(constant(Attr::zero(element)?, location));
        output = fill(rw, zero, output, location).result(rw, 0);
    }
    let new = generic(rw, &operands, &[output], &maps, location, |rw, elements| {
        let weight = rw.value(binary(BinaryOp::MulF, elements[0], elements[1], location));
        let term = rw.value(binary(BinaryOp::MulF, weight, elements[2], location));
        Values::from_slice(&[rw.value(binary(BinaryOp::AddF, elements[3], term, location))])
    });
    rw.replace(op, &[new.result(rw, 0)]);
    Some(())
}

#[cfg(test)]
mod tests {
    use super::SCHEMES;

    #[test]
    fn the_three_steps_make_a_convolution() {
        for scheme in &SCHEMES {
            let [filter, input, output] = [scheme.for_filter(), scheme.for_input(), scheme.for_output()];
            for (result, weights) in output.iter().enumerate() {
                for (tap, _) in filter[0].iter().enumerate() {
                    for sample in 0..input.len() {
                        let found: f64 = (0..input.len())
                            .map(|point| weights[point] * filter[point][tap] * input[point][sample])
                            .sum();
                        assert!((found - f64::from(sample == result + tap)).abs() < 1e-12);
                    }
                }
            }
        }
    }
}
