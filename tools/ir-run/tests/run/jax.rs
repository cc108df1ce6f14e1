//! Programs of StableHLO that hold their own right answers.

use crate::{error, output};

const MODELS: &str = include_str!("../programs/jax.mlir");

#[test]
fn programs_give_the_answers_of_jax() {
    assert_eq!(output(&[], MODELS), "");
    assert_eq!(output(&[], include_str!("../programs/scan.mlir")), "");
}

#[test]
fn a_wrong_result_is_noticed() {
    let printed = error(&[], &MODELS.replace("stablehlo.tanh", "stablehlo.sine"), &["found an element that differs"]);
    assert_eq!(printed, "at [0] is 0.17712, but expected 0.08168\n");
}
