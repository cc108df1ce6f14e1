//! Arithmetic in software, for the types and operations that the processor lacks.

use std::cmp::Ordering;
use std::sync::atomic::Ordering::Relaxed;

use ir_opt::ir::{ApFloat, ApInt, Dense, FloatFormat, Rounding};
use smallvec::SmallVec;

use super::with_run;
use crate::translate::Scalar;

/// It gives `None` for poison.
type Function = fn(&Soft, &[ApInt]) -> Option<ApInt>;

/// One operation on numbers of known types.
pub(crate) struct Soft {
    function: Function,
    inputs: SmallVec<[Scalar; 3]>,
    output: Scalar,
    /// A predicate, or the classes to test for.
    detail: u64,
    /// What must hold for the result not to be poison.
    promises: Promises,
    name: &'static str,
}

/// The flags of an op.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Promises {
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
    pub is_exact: bool,
    pub no_nans: bool,
    pub no_infinities: bool,
}

fn truth(value: bool) -> Option<ApInt> {
    Some(ApInt::from_bool(value))
}

/// `combine` on numbers that are wide enough for any result, and whether that result fits the former width.
fn widened(x: &[ApInt], signed: bool, combine: fn(&ApInt, &ApInt) -> ApInt) -> (ApInt, bool) {
    let width = x[0].width();
    let exact = combine(&x[0].resize(2 * width + 1, signed), &x[1].resize(2 * width + 1, signed));
    let fits = exact.trunc(width).resize(exact.width(), signed) == exact;
    (exact, fits)
}

fn saturated(x: &[ApInt], signed: bool, combine: fn(&ApInt, &ApInt) -> ApInt) -> Option<ApInt> {
    let width = x[0].width();
    let (exact, fits) = widened(x, signed, combine);
    Some(match (signed, exact.is_negative()) {
        _ if fits => exact.trunc(width),
        (true, true) => ApInt::signed_min(width),
        (true, false) => ApInt::signed_max(width),
        (false, true) => ApInt::zero(width),
        (false, false) => ApInt::all_ones(width),
    })
}

fn amount(x: &[ApInt]) -> Option<u32> {
    x[1].to_u64().filter(|&amount| amount < x[0].width().into()).map(|amount| amount as u32)
}

fn shift_left(value: &ApInt, amount: &ApInt) -> ApInt {
    value.shl(amount.to_u64().unwrap_or(0) as u32)
}

/// The first two operands side by side, and the third modulo their width.
fn funnel(x: &[ApInt]) -> Option<(ApInt, u32)> {
    let width = x[0].width();
    let both = &x[0].zext(2 * width).shl(width) | &x[1].zext(2 * width);
    Some((both, x[2].zext(width + 32).urem(&ApInt::from_u64(width + 32, width.into()))?.to_u64()? as u32))
}

/// `value` with its groups of `size` bits in the opposite order.
fn reversed(value: &ApInt, size: u32) -> Option<ApInt> {
    let width = value.width();
    let append =
        |result: ApInt, group: u32| &result.shl(size % width) | &value.lshr(group * size).trunc(size).zext(width);
    Some((0..width / size).fold(ApInt::zero(width), append))
}

/// By the numbers of `llvm.icmp`'s predicates.
fn compare_integers(predicate: u64, x: &[ApInt]) -> bool {
    let order = if predicate < 6 { x[0].scmp(&x[1]) } else { x[0].ucmp(&x[1]) };
    match predicate {
        0 => order.is_eq(),
        1 => order.is_ne(),
        2 | 6 => order.is_lt(),
        3 | 7 => order.is_le(),
        4 | 8 => order.is_gt(),
        _ => order.is_ge(),
    }
}

/// By those of `llvm.fcmp`.
fn compare_floats(predicate: u64, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return predicate >= 8 };
    let when_ordered =
        [false, order.is_eq(), order.is_gt(), order.is_ge(), order.is_lt(), order.is_le(), order.is_ne(), true];
    match predicate {
        0..8 => when_ordered[predicate as usize],
        8..15 => when_ordered[(predicate as usize - 7) % 7],
        _ => true,
    }
}

/// The number of its bit in the mask of `is.fpclass`.
fn class_of(number: ApFloat) -> u32 {
    let size = match () {
        () if number.is_nan() => return u32::from(!number.is_signaling()),
        () if number.is_infinite() => 3,
        () if number.is_normal() => 2,
        () => u32::from(!number.is_zero()),
    };
    if number.is_negative() { 5 - size } else { 6 + size }
}

/// `number` times two to the `power`, rounded once.
fn scaled(number: ApFloat, power: i64) -> ApFloat {
    let wide = |number: ApFloat| number.convert(FloatFormat::F128, Rounding::NearestEven).0;
    let two_to =
        |power: i64| ApFloat::from_bits(FloatFormat::F128, ((power.clamp(-16382, 16383) + 16383) as u128) << 112);
    (wide(number) * two_to(power / 2) * two_to(power - power / 2)).convert(number.format(), Rounding::NearestEven).0
}

/// The power of two that leaves a fraction from a half up to 1.
fn exponent(number: ApFloat) -> i64 {
    let biased = number.abs().convert(FloatFormat::F128, Rounding::NearestEven).0.bits() >> 112;
    if number.is_zero() || !number.is_finite() { 0 } else { biased as i64 - 16382 }
}

impl Soft {
    /// `None` if there is no such operation here.
    pub fn new(name: &'static str, inputs: &[Scalar], output: Scalar, detail: u64, promises: Promises) -> Option<Self> {
        let function = Self::on_integers(name).or_else(|| Self::on_floats(name))?;
        Some(Self { function, inputs: inputs.into(), output, detail, promises, name })
    }

    fn wrapping(&self, x: &[ApInt], combine: fn(&ApInt, &ApInt) -> ApInt) -> Option<ApInt> {
        let breaks = |promise: bool, signed| promise && !widened(x, signed, combine).1;
        let is_poison = breaks(self.promises.no_signed_wrap, true) || breaks(self.promises.no_unsigned_wrap, false);
        (!is_poison).then(|| combine(&x[0], &x[1]))
    }

    fn unless_inexact(&self, result: ApInt, is_exact: bool) -> Option<ApInt> {
        (is_exact || !self.promises.is_exact).then_some(result)
    }

    fn count(&self, count: i64) -> Option<ApInt> {
        Some(ApInt::from_i64(self.output.width(), count))
    }

    fn on_integers(name: &str) -> Option<Function> {
        Some(match name {
            "add" => |op, x| op.wrapping(x, |a, b| a + b),
            "sub" => |op, x| op.wrapping(x, |a, b| a - b),
            "mul" => |op, x| op.wrapping(x, |a, b| a * b),
            "shl" => |op, x| amount(x).and_then(|_| op.wrapping(x, shift_left)),
            "lshr" => |op, x| op.unless_inexact(x[0].lshr(amount(x)?), x[0].trailing_zeros() >= amount(x)?),
            "ashr" => |op, x| op.unless_inexact(x[0].ashr(amount(x)?), x[0].trailing_zeros() >= amount(x)?),
            "udiv" => |op, x| op.unless_inexact(x[0].udiv(&x[1])?, x[0].urem(&x[1])?.is_zero()),
            "sdiv" => |op, x| op.unless_inexact(x[0].sdiv(&x[1])?, x[0].srem(&x[1])?.is_zero()),
            "urem" => |_, x| x[0].urem(&x[1]),
            "srem" => |_, x| x[0].srem(&x[1]),
            "and" => |_, x| Some(&x[0] & &x[1]),
            "or" => |_, x| Some(&x[0] | &x[1]),
            "xor" => |_, x| Some(&x[0] ^ &x[1]),
            "icmp" => |op, x| truth(compare_integers(op.detail, x)),
            "zext" | "ptrtoint" | "inttoptr" => |op, x| Some(x[0].resize(op.output.width(), false)),
            "sext" => |op, x| Some(x[0].sext(op.output.width())),
            "trunc" => |op, x| {
                let result = x[0].trunc(op.output.width());
                let breaks = |promise: bool, signed| promise && result.resize(x[0].width(), signed) != x[0];
                (!breaks(op.promises.no_signed_wrap, true) && !breaks(op.promises.no_unsigned_wrap, false))
                    .then_some(result)
            },
            "smax" => |_, x| x.iter().cloned().max_by(ApInt::scmp),
            "smin" => |_, x| x.iter().cloned().min_by(ApInt::scmp),
            "umax" => |_, x| x.iter().cloned().max_by(ApInt::ucmp),
            "umin" => |_, x| x.iter().cloned().min_by(ApInt::ucmp),
            "scmp" => |op, x| op.count(x[0].scmp(&x[1]) as i64),
            "ucmp" => |op, x| op.count(x[0].ucmp(&x[1]) as i64),
            "abs" => |_, x| Some(x[0].abs()),
            "ctpop" => |op, x| op.count(x[0].count_ones().into()),
            "ctlz" => |op, x| op.count(x[0].leading_zeros().into()),
            "cttz" => |op, x| op.count(x[0].trailing_zeros().into()),
            "bswap" => |_, x| reversed(&x[0], 8),
            "bitreverse" => |_, x| reversed(&x[0], 1),
            "fshl" => |op, x| funnel(x).map(|(both, by)| both.shl(by).lshr(op.output.width()).trunc(op.output.width())),
            "fshr" => |op, x| funnel(x).map(|(both, by)| both.lshr(by).trunc(op.output.width())),
            "sadd.sat" => |_, x| saturated(x, true, |a, b| a + b),
            "uadd.sat" => |_, x| saturated(x, false, |a, b| a + b),
            "ssub.sat" => |_, x| saturated(x, true, |a, b| a - b),
            "usub.sat" => |_, x| saturated(x, false, |a, b| a - b),
            "sshl.sat" => |_, x| amount(x).and_then(|_| saturated(x, true, shift_left)),
            "ushl.sat" => |_, x| amount(x).and_then(|_| saturated(x, false, shift_left)),
            "sadd.with.overflow" | "uadd.with.overflow" => {
                |op, x| truth(!widened(x, op.name.starts_with('s'), |a, b| a + b).1)
            }
            "ssub.with.overflow" | "usub.with.overflow" => {
                |op, x| truth(!widened(x, op.name.starts_with('s'), |a, b| a - b).1)
            }
            "smul.with.overflow" | "umul.with.overflow" => {
                |op, x| truth(!widened(x, op.name.starts_with('s'), |a, b| a * b).1)
            }
            _ => return None,
        })
    }

    fn float(&self, x: &[ApInt], index: usize) -> Option<ApFloat> {
        self.kept(ApFloat::from_int_bits(self.inputs[index].format()?, &x[index]))
    }

    fn kept(&self, number: ApFloat) -> Option<ApFloat> {
        let breaks = self.promises.no_nans && number.is_nan() || self.promises.no_infinities && number.is_infinite();
        (!breaks).then_some(number)
    }

    fn unary(&self, x: &[ApInt], compute: impl FnOnce(ApFloat) -> ApFloat) -> Option<ApInt> {
        Some(self.kept(compute(self.float(x, 0)?))?.to_int_bits())
    }

    fn binary(&self, x: &[ApInt], compute: fn(ApFloat, ApFloat) -> ApFloat) -> Option<ApInt> {
        let second = self.float(x, 1)?;
        self.unary(x, |first| compute(first, second))
    }

    fn rounded(&self, x: &[ApInt], rounding: Rounding) -> Option<ApInt> {
        let whole = self.float(x, 0)?.round_to_integral(rounding);
        match self.output {
            Scalar::Float(_) => Some(whole.to_int_bits()),
            Scalar::Integer(width) => whole.to_int(width, self.name != "fptoui"),
        }
    }

    fn on_floats(name: &str) -> Option<Function> {
        Some(match name {
            "fadd" => |op, x| op.binary(x, |a, b| a + b),
            "fsub" => |op, x| op.binary(x, |a, b| a - b),
            "fmul" => |op, x| op.binary(x, |a, b| a * b),
            "fdiv" => |op, x| op.binary(x, |a, b| a / b),
            "frem" => |op, x| op.binary(x, |a, b| a % b),
            "copysign" => |op, x| op.binary(x, ApFloat::copysign),
            "maxnum" => |op, x| op.binary(x, ApFloat::maxnum),
            "minnum" => |op, x| op.binary(x, ApFloat::minnum),
            "maximum" => |op, x| op.binary(x, ApFloat::maximum),
            "minimum" => |op, x| op.binary(x, ApFloat::minimum),
            "fneg" => |op, x| op.unary(x, |a| -a),
            "fabs" => |op, x| op.unary(x, ApFloat::abs),
            "fma" | "fmuladd" => |op, x| {
                let [factor, addend] = [op.float(x, 1)?, op.float(x, 2)?];
                op.unary(x, |a| a.mul_add(factor, addend))
            },
            "fcmp" => |op, x| truth(compare_floats(op.detail, op.float(x, 0)?.compare(op.float(x, 1)?))),
            "is.fpclass" => |op, x| truth(op.detail >> class_of(op.float(x, 0)?) & 1 != 0),
            "fpext" | "fptrunc" => {
                |op, x| Some(op.float(x, 0)?.convert(op.output.format()?, Rounding::NearestEven).0.to_int_bits())
            }
            "sitofp" | "uitofp" => {
                |op, x| Some(ApFloat::from_int(op.output.format()?, &x[0], op.name == "sitofp").to_int_bits())
            }
            "fptosi" | "fptoui" | "ftrunc" => |op, x| op.rounded(x, Rounding::TowardZero),
            "ceil" => |op, x| op.rounded(x, Rounding::Up),
            "floor" => |op, x| op.rounded(x, Rounding::Down),
            "round" | "lround" | "llround" => |op, x| op.rounded(x, Rounding::NearestAway),
            "roundeven" | "rint" | "nearbyint" | "lrint" | "llrint" => |op, x| op.rounded(x, Rounding::NearestEven),
            "ldexp" => |op, x| op.unary(x, |a| scaled(a, x[1].to_i64().unwrap_or(0))),
            "frexp" => |op, x| op.unary(x, |a| scaled(a, -exponent(a))),
            "frexp.exponent" => |op, x| op.count(exponent(op.float(x, 0)?)),
            _ => return None,
        })
    }
}

/// `words` has each operand in whole words, the low one first. The result takes their place.
pub(crate) extern "C" fn evaluate(op: &Soft, words: *mut u8) {
    let size = |scalar: &Scalar| scalar.width().div_ceil(64) as usize * 8;
    let length = op.inputs.iter().map(size).sum::<usize>().max(size(&op.output));
    // SAFETY: the translation has made room for the operands, and for the result.
    let bytes = unsafe { std::slice::from_raw_parts_mut(words, length) };
    let mut start = 0;
    let mut operands: SmallVec<[ApInt; 3]> = SmallVec::new();
    for input in &op.inputs {
        operands.push(ApInt::from_le_bytes(input.width(), &bytes[start..][..input.width().div_ceil(8) as usize]));
        start += size(input);
    }
    let garbage = || ApInt::from_i64(op.output.width(), with_run(|run| run.registers.garbage.load(Relaxed)) as i64);
    let mut result = Vec::new();
    Dense::push_number(&mut result, &(op.function)(op, &operands).unwrap_or_else(garbage));
    result.resize(size(&op.output), 0);
    bytes[..result.len()].copy_from_slice(&result);
}
