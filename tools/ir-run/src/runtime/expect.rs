//! The checks with which StableHLO's test programs compare a result with the expected one.

use ir_opt::ir::{ApFloat, ApInt, Type};

use super::memrefs::Unranked;
use super::with_run;
use crate::Array;
use crate::data::{element_size, parts_of, row_major_strides};

/// The start of the names of the functions that stand for them. There is one for each element type.
pub(crate) const EXPECT: &str = "ir-run.expect";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Expectation {
    Equal(Type),
    /// At most this far apart.
    Almost(Type, f64),
    /// From so many to so many floats apart.
    Close(Type, u64, u64),
}

/// The place of a float among all of its format. Both zeros have one.
fn ordinal(number: ApFloat) -> i128 {
    let magnitude = number.abs().bits() as i128;
    if number.is_negative() { -magnitude } else { magnitude }
}

impl Expectation {
    fn element(self) -> Type {
        let (Self::Equal(ty) | Self::Almost(ty, _) | Self::Close(ty, ..)) = self;
        ty
    }

    fn holds(self, actual: &ApInt, expected: &ApInt) -> bool {
        let Some(format) = parts_of(self.element()).0.float_format() else { return actual == expected };
        let [actual, expected] = [actual, expected].map(|bits| ApFloat::from_int_bits(format, bits));
        if !actual.is_finite() || !expected.is_finite() {
            return actual == expected || actual.is_nan() && expected.is_nan();
        }
        match self {
            Self::Equal(_) => ordinal(actual) == ordinal(expected),
            Self::Almost(_, tolerance) => (actual.to_f64() - expected.to_f64()).abs() <= tolerance,
            Self::Close(_, least, most) => {
                (least.into()..=most.into()).contains(&ordinal(actual).abs_diff(ordinal(expected)))
            }
        }
    }
}

pub(super) extern "C" fn expect(number: usize, rank: i64, actual: *const i64, other_rank: i64, expected: *const i64) {
    let expectation = with_run(|run| run.expectations[number]);
    let element = expectation.element();
    let [actual, expected] = [(rank, actual), (other_rank, expected)].map(|(rank, descriptor)| {
        let view = Unranked { rank, descriptor }.view();
        Array { element, shape: view.sizes.into(), bytes: view.bytes(element_size(element).unwrap_or(0)) }
    });
    let message = if actual.shape != expected.shape {
        format!("the shape is {:?}, but {:?} is expected", actual.shape, expected.shape)
    } else if let Some(first) =
        actual.numbers().zip(expected.numbers()).position(|(one, other)| !expectation.holds(&one, &other))
    {
        let index = first / parts_of(element).1;
        let steps = row_major_strides(&actual.shape).into_iter().zip(&actual.shape);
        let position: Vec<i64> = steps.map(|(stride, extent)| index as i64 / stride % extent).collect();
        format!("the element at {position:?} is {}, but {} is expected", actual.at(index), expected.at(index))
    } else {
        return;
    };
    with_run(|run| run.fail(message));
}
