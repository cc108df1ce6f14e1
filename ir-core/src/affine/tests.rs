use proptest::prelude::*;
use proptest::sample::select;

use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineKind, AffineMap};
use crate::testing::for_all;

fn inputs() -> [AffineExpr; 4] {
    [AffineExpr::dim(0), AffineExpr::dim(1), AffineExpr::symbol(0), AffineExpr::symbol(1)]
}

#[test]
fn building_simplifies_locally() {
    let [i, j, n, _] = inputs();
    for (expr, text) in [
        (n + 2 + j + i, "d1 + s0 + 2 + d0"),
        (j + i, "d0 + d1"),
        (i * 3 - i, "d0 * 2"),
        (i - (j + n) - 1, "d0 - (d1 + s0) - 1"),
        (j + i - i.floor_div(4) * 4, "d0 + d1 - (d0 floordiv 4) * 4"),
        (j * 2 + i - i.floor_div(4) * 4, "d1 * 2 + d0 mod 4"),
        (i - i.floor_div(n) * n, "d0 mod s0"),
        (i + i.floor_div(n) * n, "d0 + (d0 floordiv s0) * s0"),
        ((i * 8 + j) % 4, "d1 mod 4"),
        (i * i64::MAX * 2, "(d0 * 9223372036854775807) * 2"),
        (i + i64::MIN, "d0 + (-9223372036854775807 - 1)"),
    ] {
        assert_eq!(expr.to_string(), text);
    }
}

#[test]
fn simplify_collects_and_cancels() {
    let [i, j, n, _] = inputs();
    for (expr, text) in [
        ((i * 2 + j * 4).ceil_div(6), "(d0 + d1 * 2) ceildiv 3"),
        (i % 4 + i.floor_div(4) * 4, "d0"),
        ((i * n + n).floor_div(n), "d0 + 1"),
        ((i - i % n) % n, "0"),
        (i * n + i.ceil_div(n) + i, "d0 + d0 * s0 + d0 ceildiv s0"),
    ] {
        assert_eq!(expr.simplify(2, 2).to_string(), text);
    }
}

#[test]
fn nested_remainders_stay_small() {
    let [i, j, n, _] = inputs();
    let constant = (0..60).fold(i, |expr, level| (expr * 3 + j) % (1001 - 2 * level));
    assert_eq!(constant.simplify(2, 2), constant);
    let symbolic = (0..40).fold(i, |expr, _| (j - expr) % n);
    assert_eq!(symbolic.simplify(2, 2).evaluate(&[3, 5], &[7]), Some(3));
}

#[test]
fn maps_compose_and_invert() {
    let [i, j, n, _] = inputs();
    let rotate = AffineMap::permutation(&[1, 2, 0]);
    assert!(rotate.is_permutation() && !rotate.is_identity());
    assert_eq!(rotate.inverse_permutation().unwrap().compose(rotate), AffineMap::identity(3));
    assert!(AffineMap::minor_identity(3, 2).is_minor_identity());
    assert_eq!(AffineMap::minor_identity(3, 2).inverse_permutation(), None);
    let broadcast = AffineMap::new(2, 0, &[0.into(), j]);
    assert!(broadcast.is_projected_permutation(true) && !broadcast.is_projected_permutation(false));
    let offset = AffineMap::new(1, 1, &[i + n]);
    let scale = AffineMap::new(1, 1, &[i * n]);
    assert_eq!(offset.compose(scale).to_string(), "(d0)[s0, s1] -> (d0 * s1 + s0)");
    assert_eq!(AffineMap::concat(&[offset, scale]).evaluate(&[2], &[3, 5]), Some(vec![5, 10]));
}

/// An expression as written, and as built with simplification.
fn expressions() -> impl Strategy<Value = (AffineExpr, AffineExpr)> {
    let divisors = || select(vec![2.into(), 3.into(), 4.into(), inputs()[2], inputs()[3]]);
    let leaf = prop_oneof![
        8 => select(inputs().to_vec()),
        4 => (-4i64..9).prop_map(AffineExpr::constant),
        1 => select(vec![i64::MIN, i64::MAX, 1 << 62]).prop_map(AffineExpr::constant),
    ];
    let join = |(op, a, b): (_, (_, _), (_, _))| {
        (AffineExpr::intern(AffineKind::Binary(op, a.0, b.0)), AffineExpr::binary(op, a.1, b.1))
    };
    leaf.prop_map(|leaf| (leaf, leaf)).prop_recursive(5, 32, 2, move |inner| {
        prop_oneof![
            (select(vec![Add, Add, Mul]), inner.clone(), inner.clone()).prop_map(join),
            (select(vec![Mul, Mod, FloorDiv, CeilDiv]), inner, divisors().prop_map(|leaf| (leaf, leaf))).prop_map(join),
        ]
    })
}

#[test]
fn rewrites_keep_the_value() {
    let inputs = (expressions(), [-20i64..20, -20..20], [1i64..7, 1..7]);
    for_all(4000, inputs, |((written, built), dims, symbols)| {
        for rewritten in [built, built.simplify(2, 2)] {
            // Regrouping may move an overflow, so only values that both forms have are compared.
            if let (Some(expected), Some(value)) =
                (written.evaluate(&dims, &symbols), rewritten.evaluate(&dims, &symbols))
            {
                assert_eq!(value, expected, "{}", rewritten);
                assert!(value == 0 || value % rewritten.largest_known_divisor() == 0);
            }
        }
    });
}
