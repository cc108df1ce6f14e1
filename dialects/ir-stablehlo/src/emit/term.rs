//! Arithmetic on values. A scalar integer counts as signed.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Sub};

use ir_core::{Attr, Type, Value};
use ir_dialects::arith::{FloatPredicate, IntPredicate};
use smallvec::SmallVec;

use super::{Emit, element_attr};
use crate::shared::constants::i64_attr;
use crate::stablehlo::attrs::{COMPARISON_DIRECTION, case};

#[derive(Clone, Copy)]
pub(crate) struct Term<'b> {
    pub builder: Emit<'b>,
    pub value: Value,
    pub ty: Type,
}

pub(crate) type Terms<'b> = SmallVec<[Term<'b>; 4]>;

/// The other operand of an op: a term, or a number that becomes a constant like the first.
pub(crate) trait Operand<'b>: Copy {
    fn like(self, first: Term<'b>) -> Term<'b>;
}

impl<'b> Operand<'b> for Term<'b> {
    fn like(self, _: Term<'b>) -> Term<'b> {
        self
    }
}

impl<'b> Operand<'b> for f64 {
    fn like(self, first: Term<'b>) -> Term<'b> {
        match first.ty.element() {
            Some(element) => first.filled_with(element_attr(element, self)),
            None => first.builder.number(first.ty, self),
        }
    }
}

impl<'b> Operand<'b> for i64 {
    fn like(self, first: Term<'b>) -> Term<'b> {
        match first.ty.element() {
            Some(element) => first.filled_with(Attr::int(element, self)),
            None => first.builder.constant(Attr::int(first.ty, self)),
        }
    }
}

/// The names of one op on tensors, and on scalar integers, floats and complex numbers.
type Names = [&'static str; 4];

const DIRECTIONS: [(&str, IntPredicate, IntPredicate, FloatPredicate); 6] = [
    ("EQ", IntPredicate::Eq, IntPredicate::Eq, FloatPredicate::Oeq),
    ("NE", IntPredicate::Ne, IntPredicate::Ne, FloatPredicate::Une),
    ("LT", IntPredicate::Slt, IntPredicate::Ult, FloatPredicate::Olt),
    ("LE", IntPredicate::Sle, IntPredicate::Ule, FloatPredicate::Ole),
    ("GT", IntPredicate::Sgt, IntPredicate::Ugt, FloatPredicate::Ogt),
    ("GE", IntPredicate::Sge, IntPredicate::Uge, FloatPredicate::Oge),
];

impl<'b> Term<'b> {
    pub fn shape(self) -> &'static [i64] {
        self.ty.shape().unwrap_or_default()
    }

    pub fn element(self) -> Type {
        self.ty.element_or_self()
    }

    /// The constant `value`, of this type.
    pub fn same(self, value: impl Operand<'b>) -> Self {
        value.like(self)
    }

    /// A tensor of this type with `element` everywhere.
    pub fn filled_with(self, element: Attr) -> Self {
        self.filled_with_typed(element, self.element())
    }

    /// The same with another element type.
    pub fn filled_with_typed(self, element: Attr, element_type: Type) -> Self {
        let b = self.builder;
        let ty = self.ty.with_element(element_type);
        if let Some(splat) = Attr::dense(ty, &[element]) {
            return b.constant(splat);
        }
        let scalar = Attr::dense(Type::tensor(&[], ty.element_or_self()), &[element]).expect("it has this type");
        let state = b.state("stablehlo.dynamic_broadcast_in_dim", &[b.constant(scalar), self.extents()]);
        b.make(state.with("broadcast_dimensions", Attr::i64_array(&[])).result(ty))
    }

    /// The shape that this tensor has when the program runs, as a vector of `i32`.
    pub fn extents(self) -> Self {
        let b = self.builder;
        let extent = |dim: usize| {
            let size = b.make(b.state("stablehlo.get_dimension_size", &[self]).with("dimension", i64_attr(dim as i64)));
            b.op("stablehlo.reshape", &[size], Type::tensor(&[1], Type::I32))
        };
        let extents: Terms<'b> = (0..self.shape().len()).map(extent).collect();
        b.make(b.state("stablehlo.concatenate", &extents).with("dimension", i64_attr(0)))
    }

    /// The op `name` on this alone, with a result of its type.
    pub fn unary(self, name: &str) -> Self {
        self.cast(name, self.ty)
    }

    pub fn cast(self, name: &str, to: Type) -> Self {
        self.builder.op(name, &[self], to)
    }

    pub fn binary(self, name: &str, other: impl Operand<'b>) -> Self {
        self.builder.op(name, &[self, other.like(self)], self.ty)
    }

    fn pick(self, [tensor, integer, float, complex]: Names) -> &'static str {
        match self.ty {
            ty if ty.is_tensor() => tensor,
            ty if ty.is_float() => float,
            ty if ty.complex_part().is_some() => complex,
            _ => integer,
        }
    }

    /// `direction` is one of StableHLO's, such as `LT`.
    pub fn compare(self, direction: &str, other: impl Operand<'b>, is_signed: bool) -> Self {
        let b = self.builder;
        let operands = [self, other.like(self)];
        let &(_, signed, unsigned, float) =
            DIRECTIONS.iter().find(|row| row.0 == direction).expect("it is a direction");
        let state = b.state(self.pick(["stablehlo.compare", "arith.cmpi", "arith.cmpf", ""]), &operands);
        b.make(match self.ty {
            ty if ty.is_tensor() => state.with("comparison_direction", case(&COMPARISON_DIRECTION, direction)),
            ty if ty.is_float() => state.with("predicate", float).result(Type::I1),
            _ => state.with("predicate", if is_signed { signed } else { unsigned }).result(Type::I1),
        })
    }

    pub fn eq(self, other: impl Operand<'b>) -> Self {
        self.compare("EQ", other, true)
    }

    pub fn ne(self, other: impl Operand<'b>) -> Self {
        self.compare("NE", other, true)
    }

    pub fn lt(self, other: impl Operand<'b>) -> Self {
        self.compare("LT", other, true)
    }

    pub fn le(self, other: impl Operand<'b>) -> Self {
        self.compare("LE", other, true)
    }

    pub fn gt(self, other: impl Operand<'b>) -> Self {
        self.compare("GT", other, true)
    }

    pub fn ge(self, other: impl Operand<'b>) -> Self {
        self.compare("GE", other, true)
    }

    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    /// `on_true` where this holds, and `on_false` elsewhere.
    pub fn select(self, on_true: impl Operand<'b>, on_false: Term<'b>) -> Self {
        let name = if self.ty.is_tensor() { "stablehlo.select" } else { "arith.select" };
        self.builder.op(name, &[self, on_true.like(on_false), on_false], on_false.ty)
    }

    pub fn min(self, other: impl Operand<'b>) -> Self {
        self.binary(self.pick(["stablehlo.minimum", "arith.minsi", "arith.minimumf", ""]), other)
    }

    pub fn max(self, other: impl Operand<'b>) -> Self {
        self.binary(self.pick(["stablehlo.maximum", "arith.maxsi", "arith.maximumf", ""]), other)
    }

    /// This type with the parts of its complex elements.
    fn part_type(self) -> Type {
        let part = self.element().complex_part().unwrap_or(self.element());
        if self.ty.is_tensor() { self.ty.with_element(part) } else { part }
    }

    pub fn is_complex(self) -> bool {
        self.element().complex_part().is_some()
    }

    pub fn abs(self) -> Self {
        self.cast(self.pick(["stablehlo.abs", "math.absi", "math.absf", "complex.abs"]), self.part_type())
    }

    pub fn sqrt(self) -> Self {
        self.unary(self.pick(["stablehlo.sqrt", "", "math.sqrt", "complex.sqrt"]))
    }

    pub fn exp(self) -> Self {
        self.unary(self.pick(["stablehlo.exponential", "", "math.exp", "complex.exp"]))
    }

    pub fn ln(self) -> Self {
        self.unary(self.pick(["stablehlo.log", "", "math.log", "complex.log"]))
    }

    pub fn ln_1p(self) -> Self {
        self.unary(self.pick(["stablehlo.log_plus_one", "", "math.log1p", "complex.log1p"]))
    }

    pub fn floor(self) -> Self {
        self.unary(self.pick(["stablehlo.floor", "", "math.floor", ""]))
    }

    pub fn reciprocal(self) -> Self {
        self.same(1.0) / self
    }

    pub fn sin(self) -> Self {
        self.unary(self.pick(["stablehlo.sine", "", "math.sin", "complex.sin"]))
    }

    pub fn cos(self) -> Self {
        self.unary(self.pick(["stablehlo.cosine", "", "math.cos", "complex.cos"]))
    }

    pub fn real(self) -> Self {
        match self.is_complex() {
            true => self.cast(self.pick(["stablehlo.real", "", "", "complex.re"]), self.part_type()),
            false => self,
        }
    }

    pub fn imaginary(self) -> Self {
        match self.is_complex() {
            true => self.cast(self.pick(["stablehlo.imag", "", "", "complex.im"]), self.part_type()),
            false => self.same(0.0),
        }
    }

    /// The complex number with this real part.
    pub fn with_imaginary(self, imaginary: Term<'b>) -> Self {
        let complex = Type::complex(self.element());
        match self.ty.is_tensor() {
            true => self.builder.op("stablehlo.complex", &[self, imaginary], self.ty.with_element(complex)),
            false => self.builder.op("complex.create", &[self, imaginary], complex),
        }
    }

    pub fn conjugate(self) -> Self {
        if self.is_complex() { self.real().with_imaginary(-self.imaginary()) } else { self }
    }
}

/// What only a tensor has.
impl Term<'_> {
    pub fn converted(self, element: Type) -> Self {
        if self.element() == element { self } else { self.cast("stablehlo.convert", self.ty.with_element(element)) }
    }

    /// It is a zero or NaN where this is.
    pub fn sign(self) -> Self {
        self.unary("stablehlo.sign")
    }

    /// The bits of these floats, as signed integers.
    pub fn bits(self) -> Self {
        let width = self.element().width().expect("a float has a width");
        self.cast("stablehlo.bitcast_convert", self.ty.with_element(Type::integer(width)))
    }

    pub fn is_sign_negative(self) -> Self {
        self.bits().lt(0)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $names:expr;)*) => {$(
        impl<'b, O: Operand<'b>> $trait<O> for Term<'b> {
            type Output = Term<'b>;

            fn $method(self, other: O) -> Term<'b> {
                self.binary(self.pick($names), other)
            }
        }
    )*};
}

operators! {
    Add add ["stablehlo.add", "arith.addi", "arith.addf", "complex.add"];
    Sub sub ["stablehlo.subtract", "arith.subi", "arith.subf", "complex.sub"];
    Mul mul ["stablehlo.multiply", "arith.muli", "arith.mulf", "complex.mul"];
    // A scalar integer that is divided is a position, and so not negative.
    Div div ["stablehlo.divide", "arith.divui", "arith.divf", "complex.div"];
    Rem rem ["stablehlo.remainder", "arith.remui", "arith.remf", ""];
    BitAnd bitand ["stablehlo.and", "arith.andi", "", ""];
    BitOr bitor ["stablehlo.or", "arith.ori", "", ""];
    BitXor bitxor ["stablehlo.xor", "arith.xori", "", ""];
}

impl<'b> Neg for Term<'b> {
    type Output = Term<'b>;

    fn neg(self) -> Term<'b> {
        match self.pick(["stablehlo.negate", "", "arith.negf", "complex.neg"]) {
            "" => self.same(0) - self,
            name => self.unary(name),
        }
    }
}

impl<'b> Not for Term<'b> {
    type Output = Term<'b>;

    fn not(self) -> Term<'b> {
        if self.ty.is_tensor() { self.unary("stablehlo.not") } else { self ^ -1 }
    }
}
