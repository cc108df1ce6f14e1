//! Integer folds give what plain arithmetic gives, at every width that fits in 128 bits, and leave
//! alone what has no value.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// One operand, read both ways.
#[derive(Clone, Copy, Debug)]
struct Bits {
    width: u32,
    unsigned: u128,
    signed: i128,
}

impl Bits {
    fn new(width: u32, bits: u128) -> Self {
        let spare = 128 - width;
        Self { width, unsigned: bits << spare >> spare, signed: (bits << spare) as i128 >> spare }
    }

    fn least(self) -> i128 {
        i128::MIN >> (128 - self.width)
    }

    fn as_shift(self) -> Option<u32> {
        (self.unsigned < self.width.into()).then_some(self.unsigned as u32)
    }
}

/// The quotient, moved by `step` if it was rounded the other way. `None` if it traps or overflows.
fn signed_quotient(a: Bits, b: Bits, step: i128) -> Option<u128> {
    let quotient = a.signed.checked_div(b.signed).filter(|_| (a.signed, b.signed) != (a.least(), -1))?;
    let lost = (a.signed % b.signed).signum() * b.signed.signum();
    Some((quotient + if lost == step { step } else { 0 }) as u128)
}

type Model = fn(Bits, Bits) -> Option<u128>;

const ARITHMETIC: &[(&str, Model)] = &[
    ("addi", |a, b| Some(a.unsigned.wrapping_add(b.unsigned))),
    ("subi", |a, b| Some(a.unsigned.wrapping_sub(b.unsigned))),
    ("muli", |a, b| Some(a.unsigned.wrapping_mul(b.unsigned))),
    ("divui", |a, b| a.unsigned.checked_div(b.unsigned)),
    ("ceildivui", |a, b| (b.unsigned != 0).then(|| a.unsigned.div_ceil(b.unsigned))),
    ("divsi", |a, b| signed_quotient(a, b, 0)),
    ("floordivsi", |a, b| signed_quotient(a, b, -1)),
    ("ceildivsi", |a, b| signed_quotient(a, b, 1)),
    ("remui", |a, b| a.unsigned.checked_rem(b.unsigned)),
    ("remsi", |a, b| (b.signed != 0).then(|| a.signed.wrapping_rem(b.signed) as u128)),
    ("andi", |a, b| Some(a.unsigned & b.unsigned)),
    ("ori", |a, b| Some(a.unsigned | b.unsigned)),
    ("xori", |a, b| Some(a.unsigned ^ b.unsigned)),
    ("shli", |a, b| Some(a.unsigned << b.as_shift()?)),
    ("shrui", |a, b| Some(a.unsigned >> b.as_shift()?)),
    ("shrsi", |a, b| Some((a.signed >> b.as_shift()?) as u128)),
    ("maxsi", |a, b| Some(a.signed.max(b.signed) as u128)),
    ("minsi", |a, b| Some(a.signed.min(b.signed) as u128)),
    ("maxui", |a, b| Some(a.unsigned.max(b.unsigned))),
    ("minui", |a, b| Some(a.unsigned.min(b.unsigned))),
];

type Comparison = fn(Bits, Bits) -> bool;

const COMPARISONS: &[(&str, Comparison)] = &[
    ("eq", |a, b| a.unsigned == b.unsigned),
    ("ne", |a, b| a.unsigned != b.unsigned),
    ("slt", |a, b| a.signed < b.signed),
    ("sle", |a, b| a.signed <= b.signed),
    ("sgt", |a, b| a.signed > b.signed),
    ("sge", |a, b| a.signed >= b.signed),
    ("ult", |a, b| a.unsigned < b.unsigned),
    ("ule", |a, b| a.unsigned <= b.unsigned),
    ("ugt", |a, b| a.unsigned > b.unsigned),
    ("uge", |a, b| a.unsigned >= b.unsigned),
];

/// The bits that `op`, which reads `%a` and `%b`, folds to.
fn folded(op: &str, a: Bits, b: Bits, result_width: u32) -> Option<u128> {
    let width = a.width;
    let a = a.unsigned;
    let b = b.unsigned;
    let text = format!(
        "func.func @f() -> i{result_width} {{
           %a = arith.constant {a} : i{width}
           %b = arith.constant {b} : i{width}
           %result = arith.{op}
           return %result : i{result_width}
         }}"
    );
    let mut ir = ir_opt::parse(&text).unwrap();
    ir_opt::run_passes(&mut ir, "canonicalize").unwrap();
    let function = ir.root().region(&ir, 0).ops(&ir).next().unwrap();
    let exit = function.region(&ir, 0).ops(&ir).last().unwrap();
    Some(exit.operand(&ir, 0).constant(&ir)?.as_int().unwrap().to_u128().unwrap())
}

/// Random bits, or a number near zero or near the signed extremes.
fn operand(width: u32) -> impl Strategy<Value = Bits> {
    let near = |center: u128| (-3i128..=3).prop_map(move |step| center.wrapping_add_signed(step));
    prop_oneof![any::<u128>(), near(0), near(1 << (width - 1)), near(width.into())]
        .prop_map(move |bits| Bits::new(width, bits))
}

fn operands() -> impl Strategy<Value = (Bits, Bits)> {
    let widths = prop_oneof![2..=128u32, prop::sample::select(&[2, 8, 32, 63, 64, 65, 128][..])];
    widths.prop_flat_map(|width| (operand(width), operand(width)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn arithmetic_agrees((a, b) in operands()) {
        for &(name, model) in ARITHMETIC {
            let found = folded(&format!("{name} %a, %b : i{}", a.width), a, b, a.width);
            let may_stay = name == "ceildivsi" && [a.signed, b.signed].contains(&a.least());
            if found.is_some() || !may_stay {
                prop_assert_eq!(found, model(a, b).map(|bits| Bits::new(a.width, bits).unsigned), "{}", name);
            }
        }
    }

    #[test]
    fn comparisons_agree((a, b) in operands()) {
        for &(name, model) in COMPARISONS {
            let found = folded(&format!("cmpi {name}, %a, %b : i{}", a.width), a, b, 1);
            prop_assert_eq!(found, Some(model(a, b).into()), "{}", name);
        }
    }

    #[test]
    fn casts_agree((a, b) in operands(), to in 1..=128u32) {
        let cast = |name| folded(&format!("{name} %a : i{} to i{to}", a.width), a, b, to);
        if to < a.width {
            prop_assert_eq!(cast("trunci"), Some(Bits::new(to, a.unsigned).unsigned));
        } else if to > a.width {
            prop_assert_eq!(cast("extui"), Some(a.unsigned));
            prop_assert_eq!(cast("extsi"), Some(Bits::new(to, a.signed as u128).unsigned));
        }
    }
}
