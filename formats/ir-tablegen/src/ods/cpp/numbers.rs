//! C++ integer arithmetic. The exact type of a number is often not known here, so an operator has an
//! answer only if it is the same for each type that its operands may have.

use ir_core::constraints::AttrSyntax;
use ir_core::{ApInt, Signedness, Type};

use super::Datum;
use crate::ods::items::plain_syntax;

/// The types that operands are promoted to. Two operands are converted to the later of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Promoted {
    I32,
    U32,
    I64,
    U64,
}

use Promoted::{I32, I64, U32, U64};

impl Promoted {
    const ALL: [Promoted; 4] = [I32, U32, I64, U64];

    fn convert(self, value: i128) -> i128 {
        match self {
            I32 => (value as i32).into(),
            U32 => (value as u32).into(),
            I64 => (value as i64).into(),
            U64 => (value as u64).into(),
        }
    }

    fn is_signed(self) -> bool {
        matches!(self, I32 | I64)
    }

    fn width(self) -> i128 {
        if self <= U32 { 32 } else { 64 }
    }

    /// Unsigned results wrap. A signed one that overflows is undefined, so the program has another type.
    fn result(self, value: i128) -> Option<i128> {
        Some(self.convert(value)).filter(|&kept| kept == value || !self.is_signed())
    }

    pub fn of(self, value: impl Into<i128>) -> Datum {
        Integer { value: self.convert(value.into()), types: 1 << self as u8 }.into()
    }
}

/// A number, and the types that it may have in C++.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    value: i128,
    /// A bit for each [`Promoted`].
    types: u8,
}

impl From<Integer> for Datum {
    fn from(number: Integer) -> Self {
        if number.types().all(Promoted::is_signed) { Datum::Int(number.bits()) } else { Datum::Unsigned(number) }
    }
}

impl Integer {
    fn of(datum: &Datum) -> Option<Self> {
        match *datum {
            Datum::Unsigned(number) => Some(number),
            Datum::Int(value) => {
                let narrow = u8::from(i32::try_from(value).is_ok()) << I32 as u8;
                Some(Self { value: value.into(), types: narrow | 1 << I64 as u8 })
            }
            _ => None,
        }
    }

    /// Converted to `int64_t`.
    pub(super) fn bits(self) -> i64 {
        self.value as i64
    }

    pub(super) fn to_f64(self) -> f64 {
        self.value as f64
    }

    fn types(self) -> impl Iterator<Item = Promoted> {
        Promoted::ALL.into_iter().filter(move |&ty| self.types & 1 << ty as u8 != 0)
    }

    /// Each type that it and `other` may be converted to, with both in that type.
    fn with(self, other: Self) -> impl Iterator<Item = (Promoted, i128, i128)> {
        let common = self.types().flat_map(move |left| other.types().map(move |right| left.max(right)));
        common.map(move |ty| (ty, ty.convert(self.value), ty.convert(other.value)))
    }
}

/// The value that all `outcomes` agree on.
fn agreed(mut outcomes: impl Iterator<Item = (Promoted, i128)>) -> Option<Datum> {
    let (ty, value) = outcomes.next()?;
    let mut types = 1 << ty as u8;
    for (ty, other) in outcomes {
        if other != value {
            return None;
        }
        types |= 1 << ty as u8;
    }
    Some(Integer { value, types }.into())
}

/// An `APInt` of at most 64 bits keeps its width, and takes a plain number for a `uint64_t`.
fn on_bits(left: &ApInt, right: &Datum, apply: fn(i128, i128) -> Option<i128>) -> Option<Datum> {
    let right = match right {
        Datum::Bits(bits) if bits.width() == left.width() => bits.to_u64()?,
        other => Integer::of(other)?.bits() as u64,
    };
    let value = apply(left.to_u64()?.into(), right.into()).filter(|_| left.width() <= 64)?;
    Some(Datum::Bits(ApInt::from_u64(left.width(), value as u64)))
}

/// A binary operator. `apply` gets operands of at most 64 bits.
pub(super) fn arithmetic(operands: &[Datum], apply: fn(i128, i128) -> Option<i128>) -> Option<Datum> {
    match operands {
        [Datum::Bits(left), right] => on_bits(left, right, apply),
        [left, right] => {
            let pairs = Integer::of(left)?.with(Integer::of(right)?);
            agreed(pairs.filter_map(|(ty, left, right)| Some((ty, ty.result(apply(left, right)?)?))))
        }
        _ => None,
    }
}

/// `-` or `~`.
pub(super) fn unary(operand: &Datum, apply: fn(i128) -> i128) -> Option<Datum> {
    match operand {
        Datum::Bits(bits) if bits.width() <= 64 => {
            Some(Datum::Bits(ApInt::from_u64(bits.width(), apply(bits.to_u64()?.into()) as u64)))
        }
        _ => {
            let number = Integer::of(operand)?;
            agreed(number.types().filter_map(|ty| Some((ty, ty.result(apply(number.value))?))))
        }
    }
}

/// `<<`, whose result has the type of its left operand.
pub(super) fn shift_left(operands: &[Datum]) -> Option<Datum> {
    let [left, right] = operands else { return None };
    let number = Integer::of(left)?;
    let amount = Integer::of(right)?.value;
    let possible = number.types().filter(|ty| (0..ty.width()).contains(&amount));
    agreed(possible.map(|ty| (ty, ty.convert(number.value << amount))))
}

/// Whether `test` holds for the order of two numbers.
pub(super) fn compare(left: &Datum, right: &Datum, test: fn(std::cmp::Ordering) -> bool) -> Option<bool> {
    if matches!(left, Datum::Float(_)) || matches!(right, Datum::Float(_)) {
        return Some(left.as_float()?.partial_cmp(&right.as_float()?).is_some_and(test));
    }
    let mut answers = Integer::of(left)?.with(Integer::of(right)?).map(|(_, left, right)| test(left.cmp(&right)));
    let first = answers.next()?;
    answers.all(|answer| answer == first).then_some(first)
}

/// An integer literal has the first type that holds it, among those that its form allows.
pub(super) fn literal(value: u64, is_decimal: bool, suffix: &str) -> Option<Datum> {
    let is_unsigned = suffix.contains(['u', 'U']);
    let is_long = suffix.contains(['l', 'L']);
    let is_allowed = |ty: &Promoted| {
        let has_sign = if ty.is_signed() { !is_unsigned } else { is_unsigned || !is_decimal };
        has_sign && (!is_long || ty.width() == 64)
    };
    let holds = |ty: &Promoted| ty.convert(value.into()) == value.into();
    // Compilers make a decimal literal unsigned if no signed type holds it.
    Some(Promoted::ALL.into_iter().filter(is_allowed).find(holds).unwrap_or(U64).of(value))
}

/// A C++ arithmetic type, by the MLIR type of the same values.
#[derive(Clone, Copy)]
pub(crate) struct NumberType(pub Type);

impl NumberType {
    pub fn named(cpp_type: &str) -> Option<Self> {
        if let AttrSyntax::Typed(ty) = plain_syntax(cpp_type)? { Some(Self(ty)) } else { None }
    }

    /// `static_cast`
    pub fn convert(self, datum: &Datum) -> Option<Datum> {
        let Self(ty) = self;
        if ty == Type::I1 {
            return Some(datum.is_true().into());
        }
        if ty.is_float() {
            let number = datum.as_float()?;
            return Some(Datum::Float(if ty == Type::F32 { f64::from(number as f32) } else { number }));
        }
        let width = ty.width().filter(|width| (1..=64).contains(width))?;
        let bits = ApInt::from_i64(width, datum.as_int()?);
        Some(match (ty.signedness()?, width) {
            (Signedness::Unsigned, ..32) => I32.of(bits.to_u64()?),
            (Signedness::Unsigned, 32) => U32.of(bits.to_u64()?),
            (Signedness::Unsigned, _) => U64.of(bits.to_u64()?),
            _ => bits.to_i64()?.into(),
        })
    }
}
