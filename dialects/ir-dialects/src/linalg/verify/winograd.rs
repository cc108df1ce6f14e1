//! The rules of the ops of a Winograd convolution.

use ir_core::{DYNAMIC, Ir, Op, Type, Verdict, bail, compatible_shapes, ensure};

use super::destinations;
use crate::linalg::attrs::WINOGRAD_SIZES;
use crate::shared::lists::Ints;
use crate::shared::shapes::extents;
use crate::shared::strides::times;
use crate::shared::verify::{spell, verify_same_element};

/// From the shapes of the input and the output, and the extents of a tile and of the filter, finds
/// the shape that the output should have.
pub(in crate::linalg) type ShapeRule = fn(&[i64], &[i64], i64, i64) -> Option<Ints>;

pub(in crate::linalg) fn types(ir: &Ir, op: Op, types: &[Type], rule: ShapeRule) -> Verdict {
    let input = types[0];
    let output = types[1];
    verify_same_element(input, output)?;
    let (tile, filter) = WINOGRAD_SIZES[op.property(ir, "fmr").and_then(|fmr| fmr.as_i64()).unwrap_or(0) as usize];
    let Some(wanted) = rule(extents(input), extents(output), tile, filter) else {
        bail!("has tiles of {tile} and a filter of {filter}, which `{input}` does not fit");
    };
    ensure!(compatible_shapes(&wanted, extents(output)), "needs `{output}` to have the shape {}", spell(&wanted));
    Ok(())
}

pub(in crate::linalg) fn transform(ir: &Ir, op: Op, rule: ShapeRule) -> Verdict {
    types(ir, op, &op.operand_types(ir), rule)?;
    destinations(ir, op, op.operands_named(ir, "output"))
}

pub(in crate::linalg) fn filter_shape(input: &[i64], _: &[i64], tile: i64, filter: i64) -> Option<Ints> {
    let widened = |extent| if extent == filter { Some(tile + filter - 1) } else { (extent == 1).then_some(1) };
    (input[1..3] != [1, 1]).then_some(Ints::from_slice(&[widened(input[1])?, widened(input[2])?, input[3], input[0]]))
}

pub(in crate::linalg) fn input_shape(input: &[i64], output: &[i64], tile: i64, filter: i64) -> Option<Ints> {
    let [(height, rows), (width, columns)] = [0, 1].map(|side| match input[side + 1] {
        DYNAMIC => (tile + filter - 1, DYNAMIC),
        extent if output[side] == 1 => (1, extent),
        extent => (tile + filter - 1, (extent - (filter - 1)) / tile),
    });
    Some(Ints::from_slice(&[height, width, rows, columns, input[0], input[3]]))
}

pub(in crate::linalg) fn output_shape(input: &[i64], _: &[i64], tile: i64, filter: i64) -> Option<Ints> {
    let [height, width] = [0, 1].map(|side| match (input[side], input[side + 2]) {
        (DYNAMIC, _) | (_, DYNAMIC) => Some(DYNAMIC),
        (1, count) => Some(count),
        (extent, count) => (extent == tile + filter - 1).then(|| times(tile, count)),
    });
    Some(Ints::from_slice(&[input[4], height?, width?, input[5]]))
}
