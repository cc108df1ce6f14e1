//! Formulas that read like formulas: `(a * b + 1.0).sqrt()` makes the ops of `arith` and `math` that compute it, on
//! scalars or element by element. Operators take integers as signed, except `>>`.

use std::cell::{Cell, RefCell};
use std::ops;

use ir_core::{ApFloat, ApInt, Attr, FloatFormat, Location, Op, OpName, OpState, Rewriter, Type, Value};
use ir_dialects::arith::build::{self, BinaryOp, CastOp};
use ir_dialects::arith::ops::NegF;
use ir_dialects::arith::{FloatPredicate, IntPredicate};
use ir_dialects::math::ops as math;

/// Where the ops of terms go.
pub(crate) struct Formula<'r, 'a> {
    rewriter: RefCell<&'r mut Rewriter<'a>>,
    location: Location,
    fast_math: Cell<Option<Attr>>,
}

/// Hides the lifetimes of a [`Formula`].
trait Sink {
    fn emit(&self, describe: &dyn Fn(Location) -> OpState) -> Term<'_>;
}

impl Sink for Formula<'_, '_> {
    fn emit(&self, describe: &dyn Fn(Location) -> OpState) -> Term<'_> {
        let mut state = describe(self.location);
        if let Some(flags) = self.fast_math.get()
            && let Some(index) = state.name.def().property_index("fastmath")
        {
            state.set_property_at(index, Some(flags));
        }
        let value = self.rewriter.borrow_mut().value(state);
        self.term(value)
    }
}

/// Whether constants of this type can be written, which formulas need.
pub(crate) fn has_constants(ty: Type) -> bool {
    !ty.is_shaped() || ty.has_static_shape() && !ty.is_memref()
}

impl<'r, 'a> Formula<'r, 'a> {
    pub fn new(rewriter: &'r mut Rewriter<'a>, location: Location) -> Self {
        Self { rewriter: RefCell::new(rewriter), location, fast_math: Cell::new(None) }
    }

    /// Gives these flags to the ops that are made from now on.
    pub fn set_fast_math(&self, flags: Option<Attr>) {
        self.fast_math.set(flags);
    }

    pub fn term(&self, value: Value) -> Term<'_> {
        Term { sink: self, value, ty: value.ty(&self.rewriter.borrow()) }
    }

    /// The operands of `op`, unless their types [have no constants](has_constants).
    pub fn operands<const COUNT: usize>(&self, op: Op) -> Option<[Term<'_>; COUNT]> {
        let values: [Value; COUNT] = op.operands(&self.rewriter.borrow()).try_into().ok()?;
        let terms = values.map(|value| self.term(value));
        terms.iter().all(|term| has_constants(term.ty)).then_some(terms)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Term<'f> {
    sink: &'f dyn Sink,
    pub value: Value,
    pub ty: Type,
}

/// A term, or a number that takes the type of the term beside it.
pub(crate) trait Operand<'f>: Copy {
    fn beside(self, other: Term<'f>) -> Term<'f>;
}

impl<'f> Operand<'f> for Term<'f> {
    fn beside(self, _: Term<'f>) -> Term<'f> {
        self
    }
}

impl<'f> Operand<'f> for ApFloat {
    fn beside(self, other: Term<'f>) -> Term<'f> {
        other.splat(Attr::float(self))
    }
}

impl<'f> Operand<'f> for f64 {
    fn beside(self, other: Term<'f>) -> Term<'f> {
        ApFloat::from_f64(other.format(), self).beside(other)
    }
}

impl<'f> Operand<'f> for i128 {
    fn beside(self, other: Term<'f>) -> Term<'f> {
        let element = other.ty.element_or_self();
        let width = element.storage_width().expect("only integer terms meet integers");
        other.splat(Attr::integer(element, ApInt::from_u128(128, self as u128).resize(width, true)))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident: $integer:ident $float:ident,)*) => {$(
        impl<'f, T: Operand<'f>> ops::$trait<T> for Term<'f> {
            type Output = Term<'f>;

            fn $method(self, other: T) -> Term<'f> {
                self.binary(if self.is_float() { BinaryOp::$float } else { BinaryOp::$integer }, other)
            }
        }
    )*};
}

operators! {
    Add add: AddI AddF,
    Sub sub: SubI SubF,
    Mul mul: MulI MulF,
    Div div: DivSI DivF,
    Rem rem: RemSI RemF,
    BitAnd bitand: AndI AndI,
    BitOr bitor: OrI OrI,
    BitXor bitxor: XOrI XOrI,
    Shl shl: ShLI ShLI,
    Shr shr: ShRUI ShRUI,
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.is_float() { self.apply(NegF::NAME, &[]) } else { self.like(0) - self }
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

macro_rules! comparisons {
    ($($method:ident: $integer:ident $float:ident,)*) => {
        /// Comparisons. With a NaN, only `ne` holds.
        impl<'f> Term<'f> {$(
            pub fn $method(self, other: impl Operand<'f>) -> Self {
                self.compare(IntPredicate::$integer, FloatPredicate::$float, other.beside(self))
            }
        )*}
    };
}

comparisons! {
    eq: Eq Oeq,
    ne: Ne Une,
    lt: Slt Olt,
    le: Sle Ole,
    gt: Sgt Ogt,
    ge: Sge Oge,
}

macro_rules! functions {
    ($($method:ident $op:ident)*) => {
        impl Term<'_> {$(
            pub fn $method(self) -> Self {
                self.apply(math::$op::NAME, &[])
            }
        )*}
    };
}

functions! { abs AbsF sqrt Sqrt exp Exp expm1 ExpM1 log Log log1p Log1p sin Sin cos Cos tan Tan sinh Sinh cosh Cosh }

impl<'f> Term<'f> {
    pub fn emit(self, describe: &dyn Fn(Location) -> OpState) -> Self {
        self.sink.emit(describe)
    }

    fn is_float(self) -> bool {
        self.ty.element_or_self().is_float()
    }

    pub fn format(self) -> FloatFormat {
        self.ty.element_or_self().float_format().expect("only float terms have a format")
    }

    fn splat(self, scalar: Attr) -> Self {
        let value = scalar.spread_over(self.ty).expect("terms have types with constants");
        self.emit(&|location| build::constant(value, location))
    }

    /// `number`, with the type of this term.
    pub fn like(self, number: impl Operand<'f>) -> Self {
        number.beside(self)
    }

    /// The op `name` on this term and `others`.
    pub fn apply(self, name: OpName, others: &[Self]) -> Self {
        let operands: Vec<Value> = [self].iter().chain(others).map(|term| term.value).collect();
        self.emit(&|location| OpState::new(name, location).operands(&operands))
    }

    pub fn binary(self, op: BinaryOp, other: impl Operand<'f>) -> Self {
        let other = other.beside(self).value;
        self.emit(&|location| build::binary(op, self.value, other, location))
    }

    pub fn compare(self, integer: IntPredicate, float: FloatPredicate, other: Self) -> Self {
        self.emit(&|location| match self.is_float() {
            true => build::cmpf(float, self.value, other.value, location),
            false => build::cmpi(integer, self.value, other.value, location),
        })
    }

    /// `if_true` where this condition holds, and elsewhere `if_false`.
    pub fn pick(self, if_true: impl Operand<'f>, if_false: Self) -> Self {
        let if_true = if_true.beside(if_false).value;
        self.emit(&|location| build::select(self.value, if_true, if_false.value, location))
    }

    /// A cast to the same shape with another element type.
    pub fn cast(self, op: CastOp, element: Type) -> Self {
        self.emit(&|location| build::cast(op, self.value, self.ty.with_element(element), location))
    }

    /// This float in a format that is wider, narrower or the same.
    pub fn to_format(self, format: FloatFormat) -> Self {
        if format == self.format() {
            return self;
        }
        self.cast(
            if format.width() > self.format().width() { CastOp::ExtF } else { CastOp::TruncF },
            Type::float(format),
        )
    }

    /// This float, with at least 32 bits.
    pub fn widened(self) -> Self {
        if self.format().width() < 32 { self.to_format(FloatFormat::F32) } else { self }
    }

    /// The encoding of this float.
    pub fn bits(self) -> Self {
        self.cast(CastOp::Bitcast, Type::integer(self.format().width()))
    }

    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().eq(f64::INFINITY)
    }

    pub fn is_finite(self) -> Self {
        self.abs().lt(f64::INFINITY)
    }

    pub fn with_sign_of(self, sign: Self) -> Self {
        self.apply(math::CopySign::NAME, &[sign])
    }
}
