use proptest::prelude::*;
use proptest::sample::select;
use rustc_apfloat::{Float, Round, ieee};

use super::FloatFormat::{self, *};
use super::{ApFloat, ApInt, Rounding};
use crate::testing::for_all;

fn literal(value: ApFloat) -> String {
    let mut text = String::new();
    assert_eq!(value.write_literal(&mut text), text.starts_with("0x"));
    text
}

fn read(format: FloatFormat, text: &str) -> ApFloat {
    match text.strip_prefix("0x") {
        Some(digits) => ApFloat::from_bits(format, u128::from_str_radix(digits, 16).unwrap()),
        None => ApFloat::parse_decimal(format, text.trim_start_matches('-'), text.starts_with('-')),
    }
}

#[test]
fn integers_at_extreme_widths() {
    assert!(size_of::<ApInt>() <= 24);
    let empty = ApInt::from_i64(0, -1);
    assert_eq!((empty.to_i64(), empty.leading_zeros(), empty.sdiv(&empty)), (Some(0), 0, None));
    assert_eq!(ApInt::all_ones(crate::Type::MAX_INTEGER_WIDTH).count_ones(), crate::Type::MAX_INTEGER_WIDTH);
    assert_eq!(ApInt::parse_magnitude(8, "256"), None);
    assert_eq!(ApInt::parse_magnitude(65, "0x20000000000000000"), None);
    let digits = "123456789".repeat(600);
    let mut text = String::new();
    ApInt::parse_magnitude(20_000, &digits).unwrap().write_decimal(false, &mut text);
    assert_eq!(text, digits);
}

#[test]
fn float_spellings() {
    for (format, input, output) in [
        (F32, "-0.0", "-0.000000e+00"),
        (F32, "1234567.0", "0x4996B438"),
        (F64, "1.23456789e20", "1.23456789E+20"),
        (F64, "0.00123456789", "0.0012345678899999999"),
        (F64, "1.e999", "0x7FF0000000000000"),
        (F80, "0.1", "1.000000e-01"),
        (F128, "1.e-99999999999999999999999", "0.000000e+00"),
        (F128, "1.e99999999999999999999999", "0x7FFF0000000000000000000000000000"),
        (F4E2M1FN, "100.", "6.000000e+00"),
        (F8E4M3FN, "-1000.", "0xFF"),
        (F8E4M3FNUZ, "-0.0", "0.000000e+00"),
        (F8E8M0FNU, "0.0", "5.877470e-39"),
        (F8E8M0FNU, "3.0", "4.000000e+00"),
        (F8E8M0FNU, "-2.0", "0xFF"),
    ] {
        assert_eq!(literal(read(format, input)), output, "{input} : {}", format.name());
    }
}

/// Checks arithmetic against an independent implementation.
fn agrees_with<F: Float>(format: FloatFormat, bits: [u128; 3]) {
    let [a, b, c] = bits.map(|bits| ApFloat::from_bits(format, bits));
    let [x, y, z] = [a, b, c].map(|value| F::from_bits(value.bits()));
    let integer = ApInt::from_u128(128, bits[0]).ashr(bits[1] as u32 % 128);
    for (step, (ours, theirs)) in [
        (a + b, x + y),
        (a - b, x - y),
        (a * b, x * y),
        (a / b, x / y),
        (a % b, x % y),
        (a.mul_add(b, c), x.mul_add(y, z)),
        (a.round_to_integral(Rounding::Down), x.round_to_integral(Round::TowardNegative)),
        (a.round_to_integral(Rounding::NearestAway), x.round_to_integral(Round::NearestTiesToAway)),
        (ApFloat::from_int(format, &integer, true), F::from_i128(integer.to_u128().unwrap() as i128)),
    ]
    .into_iter()
    .enumerate()
    {
        let same = ours.bits() == theirs.value.to_bits() || (ours.is_nan() && theirs.value.is_nan());
        assert!(same, "step {step} on {a:?}, {b:?}, {c:?} gave {ours:?}, not {}", theirs.value);
    }
    assert_eq!(a.compare(b), x.partial_cmp(&y));
}

/// Random bits, often small or near a boundary.
fn patterns() -> impl Strategy<Value = u128> {
    prop_oneof![
        any::<u128>(),
        (-2i128..3, 0..128u32).prop_map(|(near, power)| (1u128 << power).wrapping_add_signed(near)),
        (-3i128..4).prop_map(|small| small as u128)
    ]
}

#[test]
fn integers_match_native() {
    let inputs = (select(vec![1u32, 2, 8, 63, 64, 65, 100, 128]), patterns(), patterns(), 0..130u32);
    for_all(1000, inputs, |(width, x, y, shift)| {
        let pad = 128 - width;
        let x = x << pad >> pad;
        let y = y << pad >> pad;
        let signed = |value: u128| (value << pad) as i128 >> pad;
        let sx = signed(x);
        let sy = signed(y);
        let make = |value: u128| ApInt::from_u128(width, value);
        let if_unsigned = |value: Option<u128>| value.filter(|&value| value << pad >> pad == value).map(make);
        let if_signed = |value: Option<i128>| {
            value.filter(|&value| signed(value as u128) == value).map(|value| make(value as u128))
        };
        let a = make(x);
        let b = make(y);
        assert_eq!(
            [&a + &b, &a - &b, &a * &b, -&a],
            [x.wrapping_add(y), x.wrapping_sub(y), x.wrapping_mul(y), x.wrapping_neg()].map(make)
        );
        assert_eq!([&a & &b, &a | &b, &a ^ &b, !&a], [x & y, x | y, x ^ y, !x].map(make));
        assert_eq!(
            [a.shl(shift), a.lshr(shift), a.ashr(shift)],
            [x.unbounded_shl(shift), x.unbounded_shr(shift), sx.unbounded_shr(shift) as u128].map(make)
        );
        assert_eq!(
            [a.checked_uadd(&b), a.checked_usub(&b), a.checked_umul(&b), a.udiv(&b), a.urem(&b), a.ceil_udiv(&b)],
            [
                x.checked_add(y),
                x.checked_sub(y),
                x.checked_mul(y),
                x.checked_div(y),
                x.checked_rem(y),
                (y != 0).then(|| x.div_ceil(y))
            ]
            .map(if_unsigned)
        );
        let adjusted = |step: i128| {
            sx.checked_div(sy).map(|q| if (sx % sy).signum() * sy.signum() == step { q + step } else { q })
        };
        assert_eq!(
            [
                a.checked_sadd(&b),
                a.checked_ssub(&b),
                a.checked_smul(&b),
                a.sdiv(&b),
                a.srem(&b),
                a.ceil_sdiv(&b),
                a.floor_sdiv(&b)
            ],
            [
                sx.checked_add(sy),
                sx.checked_sub(sy),
                sx.checked_mul(sy),
                sx.checked_div(sy),
                (sy != 0).then(|| sx.wrapping_rem(sy)),
                adjusted(1),
                adjusted(-1)
            ]
            .map(if_signed)
        );
        assert_eq!((a.scmp(&b), a.ucmp(&b)), (sx.cmp(&sy), x.cmp(&y)));
        assert_eq!((a.to_i64(), a.to_u64()), (sx.try_into().ok(), x.try_into().ok()));
        assert_eq!(
            [a.leading_zeros(), a.trailing_zeros(), a.count_ones()],
            [x.leading_zeros() - pad, x.trailing_zeros().min(width), x.count_ones()]
        );
        assert_eq!((a.is_signed_min(), a.is_signed_max()), (sx == i128::MIN >> pad, sx == i128::MAX >> pad));
        assert_eq!(
            (a.sext(128).to_u128(), a.zext(128).to_u128(), a.trunc(1).is_one()),
            (Some(sx as u128), Some(x), x & 1 == 1)
        );
        let mut text = String::new();
        let mut bytes = Vec::new();
        a.write_decimal(true, &mut text);
        a.write_le_bytes(&mut bytes);
        assert_eq!((text, &*bytes), (sx.to_string(), &x.to_le_bytes()[..width.div_ceil(8) as usize]));
        assert_eq!(ApInt::from_le_bytes(width, &bytes), a);
        assert_eq!(ApInt::parse_magnitude(width, &x.to_string()), Some(a));
    });
}

#[test]
fn floats_read_back() {
    let inputs = (select(FloatFormat::ALL), patterns());
    for_all(1000, inputs, |(format, bits)| {
        let value = ApFloat::from_bits(format, bits);
        assert_eq!(read(format, &literal(value)), value);
        assert_eq!(ApFloat::from_int_bits(format, &value.to_int_bits()), value);
        if !value.is_nan() {
            let wide = value.convert(F128, Rounding::Up).0;
            assert_eq!(wide.convert(format, Rounding::Down), (value, true));
            let whole = wide.round_to_integral(Rounding::TowardZero).to_f64();
            let in_range = (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&whole);
            assert_eq!(value.to_int(32, true), in_range.then(|| ApInt::from_i64(32, whole as i64)));
        }
    });
}

#[test]
fn floats_round_correctly() {
    let inputs = [patterns(), patterns(), patterns()];
    for_all(1000, inputs, |bits| {
        agrees_with::<ieee::Half>(F16, bits);
        agrees_with::<ieee::BFloat>(BF16, bits);
        agrees_with::<ieee::Single>(F32, bits);
        agrees_with::<ieee::Double>(F64, bits);
        agrees_with::<ieee::Float8E5M2>(F8E5M2, bits);
        // Exponents near that of 1.0, so that the operands overlap.
        agrees_with::<ieee::Quad>(F128, bits.map(|bits| bits & !(0x7FC0 << 112) | 0x4000 << 112));
        agrees_with::<ieee::X87DoubleExtended>(F80, bits.map(|bits| bits & !(0x7FC0 << 64) | 0x8001 << 63));
    });
}
