//! What the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// Runs `property` on so many of `inputs`, the same ones each time.
pub(crate) fn for_all<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value)) {
    let config = ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let run = |input| {
        property(input);
        Ok(())
    };
    TestRunner::new(config).run(&inputs, run).unwrap();
}
