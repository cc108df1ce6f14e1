//! The bodies that custom syntax leaves out.

use std::cmp::Ordering;

use ir_core::{ApFloat, Attr, FloatFormat, Ir, Op, OpName, OpState, Region, Type, Value};
use smallvec::SmallVec;

use super::attrs::{CAST_UNSIGNED, Function};
use super::ops::Index;
use super::recipe::{Recipe, Step, Term};
use super::structured::payload_type;
use crate::arith::build::CastOp;
use crate::arith::ops as arith;
use crate::complex::ops as complex;
use crate::math::ops as math;

/// What a body computes. Its last argument is the element of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    /// The input itself.
    Forward,
    /// The input, converted.
    Convert,
    /// A function of the inputs.
    Apply(Function),
    /// A function of the inputs, converted.
    ApplyConverted(Function),
    /// `out + a * b`
    Accumulate,
    /// `out + (a - a_zero) * (b - b_zero)`
    Quantized,
    /// A function of the output and the first input. The second only gives the window's shape.
    Pool(Function),
    /// A number between two bounds that follows from a seed and the position.
    Random,
}

impl Body {
    /// How many inputs it has.
    pub(super) fn inputs(self) -> usize {
        match self {
            Self::Forward | Self::Convert => 1,
            Self::Apply(function) | Self::ApplyConverted(function) => function.arity(),
            Self::Accumulate | Self::Pool(_) => 2,
            Self::Random => 3,
            Self::Quantized => 4,
        }
    }

    /// Whether `op` has this body. Generic form can give it any other, which custom syntax would lose
    /// and rewrites must respect.
    pub(super) fn is_body_of(self, ir: &Ir, op: Op) -> bool {
        let Some(body) = op.region(ir, 0).entry(ir) else { return false };
        let mut recipe = Recipe::default();
        let result = self.write(&mut recipe, ir, op.operands(ir), op.attribute(ir, "cast"));
        result.is_ok_and(|result| recipe.describes(ir, body, result))
    }

    /// Makes the body of the op that `state` describes.
    pub(super) fn build(self, ir: &mut Ir, state: &OpState) -> Result<Region, String> {
        let mut recipe = Recipe::default();
        match self.write(&mut recipe, ir, &state.operands, state.get("cast")) {
            Ok(result) => Ok(recipe.build(ir, state, result)),
            Err(problem) => Err(format!("`{}` {problem}", state.name)),
        }
    }

    /// Adds the steps for an op with these `operands` to `recipe`, and gives what it yields.
    fn write(self, recipe: &mut Recipe, ir: &Ir, operands: &[Value], cast: Option<Attr>) -> Written {
        let wanted = self.inputs() + 1;
        let found = operands.len();
        if wanted != found {
            return Err(format!("needs {wanted} operands, but has {found}"));
        }
        let is_unsigned = matches!(self, Self::Pool(Function::MaxUnsigned | Function::MinUnsigned))
            || cast.and_then(Attr::as_enum) == Some(CAST_UNSIGNED);
        let argument = |(index, operand): (usize, &Value)| Term::argument(index, payload_type(operand.ty(ir)));
        let arguments: Terms = operands.iter().enumerate().map(argument).collect();
        RecipeWriter { recipe, is_unsigned }.compute(self, &arguments[..found - 1], arguments[found - 1])
    }
}

/// Whether a structured op with one input only moves its elements.
pub(super) fn forwards_input(ir: &Ir, op: Op) -> bool {
    Body::Forward.is_body_of(ir, op)
}

struct RecipeWriter<'a> {
    recipe: &'a mut Recipe,
    is_unsigned: bool,
}

type Terms = SmallVec<[Term; 5]>;

/// A value, or why the types allow none.
type Written = Result<Term, String>;

impl RecipeWriter<'_> {
    fn op(&mut self, name: OpName, operands: &[Term], ty: Type) -> Term {
        self.recipe.push(Step::new(name, operands, ty))
    }

    fn constant(&mut self, value: Attr, ty: Type) -> Term {
        self.recipe.push(Step {
            property: Some(value),
            constant: Some(value),
            ..Step::new(arith::Constant::NAME, &[], ty)
        })
    }

    fn float(&mut self, ty: Type, format: FloatFormat, value: f64) -> Term {
        self.constant(Attr::float(ApFloat::from_f64(format, value)), ty)
    }

    fn compute(&mut self, body: Body, inputs: &[Term], out: Term) -> Written {
        let ty = out.ty;
        match body {
            Body::Forward => Ok(inputs[0]),
            Body::Convert => self.convert(inputs[0], ty),
            Body::Apply(function) => self.apply(function, inputs),
            Body::ApplyConverted(function) => {
                let inputs = inputs.iter().map(|&input| self.convert(input, ty)).collect::<Result<Terms, _>>()?;
                self.apply(function, &inputs)
            }
            Body::Accumulate | Body::Quantized => {
                let factors = [self.factor(inputs, 0, ty)?, self.factor(inputs, 1, ty)?];
                let product = self.apply(Function::Mul, &factors)?;
                self.apply(Function::Add, &[out, product])
            }
            Body::Pool(function) => {
                let element = self.convert(inputs[0], ty)?;
                self.apply(function, &[out, element])
            }
            Body::Random => {
                let number = self.random(inputs[0], inputs[1], inputs[2])?;
                self.convert(number, ty)
            }
        }
    }

    /// One factor of a product, less its zero point if there is one.
    fn factor(&mut self, inputs: &[Term], index: usize, ty: Type) -> Written {
        let factor = self.convert(inputs[index], ty)?;
        let Some(&zero_point) = inputs.get(index + 2) else { return Ok(factor) };
        let zero_point = self.convert(zero_point, ty)?;
        self.apply(Function::Sub, &[factor, zero_point])
    }

    /// A constant of type `i32` or `f64`, which as in MLIR starts as an `i64`.
    fn integer(&mut self, value: i32, ty: Type) -> Term {
        let wide = self.constant(Attr::int(Type::I64, value.into()), Type::I64);
        let (name, folded) = match ty.float_format() {
            Some(format) => (arith::SIToFP::NAME, Attr::float(ApFloat::from_f64(format, value.into()))),
            None => (arith::TruncI::NAME, Attr::int(ty, value.into())),
        };
        self.recipe.push(Step { constant: Some(folded), ..Step::new(name, &[wide], ty) })
    }

    /// Runs a linear congruential generator over both indices, and scales what comes out.
    fn random(&mut self, low: Term, high: Term, seed: Term) -> Written {
        let shift = self.integer(i32::MAX, Type::F64);
        let [column, row] = [1, 0].map(|dim| {
            let property = Some(Attr::int(Type::I64, dim));
            let index = self.recipe.push(Step { property, ..Step::new(Index::NAME, &[], Type::INDEX) });
            self.convert(index, Type::I32)
        });
        let mut state = seed;
        for index in [row?, column?] {
            state = self.apply(Function::Add, &[index, state])?;
            for (function, constant) in [(Function::Mul, 1_103_515_245), (Function::Add, 12_345)] {
                let constant = self.integer(constant, Type::I32);
                state = self.apply(function, &[state, constant])?;
            }
        }
        let signed = self.convert(state, Type::F64)?;
        let positive = self.apply(Function::Add, &[shift, signed])?;
        let range = self.apply(Function::Sub, &[high, low])?;
        let unit = self.float(Type::F64, FloatFormat::F64, 2.3283064e-10);
        let scale = self.apply(Function::Mul, &[range, unit])?;
        let scaled = self.apply(Function::Mul, &[positive, scale])?;
        self.apply(Function::Add, &[scaled, low])
    }

    fn convert(&mut self, value: Term, to: Type) -> Written {
        let from = value.ty;
        if from == to {
            return Ok(value);
        }
        if let Some((part, format)) = to.complex_part().and_then(|part| Some((part, part.float_format()?))) {
            let parts = match from.complex_part() {
                Some(given) => {
                    let [real, imaginary] =
                        [complex::Re::NAME, complex::Im::NAME].map(|name| self.op(name, &[value], given));
                    [self.convert(real, part)?, self.convert(imaginary, part)?]
                }
                None => [self.convert(value, part)?, self.float(part, format, 0.0)],
            };
            return Ok(self.op(complex::Create::NAME, &parts, to));
        }
        let op =
            cast_op(from, to, self.is_unsigned).ok_or_else(|| format!("has no way to convert `{from}` to `{to}`"))?;
        Ok(self.op(op.name(), &[value], to))
    }

    fn apply(&mut self, function: Function, operands: &[Term]) -> Written {
        let last = operands[operands.len() - 1];
        let ty = last.ty;
        let name =
            scalar_op(function, ty).ok_or_else(|| format!("cannot apply `{}` to `{ty}`", function.spelling()))?;
        Ok(match (function, ty.float_format()) {
            (Function::Reciprocal, Some(format)) => {
                let one = self.float(ty, format, 1.0);
                self.op(name, &[one, last], ty)
            }
            (Function::Square, _) => self.op(name, &[last, last], ty),
            _ => self.op(name, operands, ty),
        })
    }
}

/// The op that converts between two different scalar types.
fn cast_op(from: Type, to: Type, is_unsigned: bool) -> Option<CastOp> {
    let is_number = |ty: Type| ty.is_signless_integer() || ty.is_float();
    if !is_number(to) || !is_number(from) && !from.is_index() {
        return None;
    }
    let pick = |signed, unsigned| if is_unsigned { unsigned } else { signed };
    Some(match from.width().cmp(&to.width()) {
        _ if from.is_index() && to.is_integer() => CastOp::IndexCast,
        _ if from.is_float() && to.is_integer() => pick(CastOp::FPToSI, CastOp::FPToUI),
        _ if from.is_integer() && to.is_float() => pick(CastOp::SIToFP, CastOp::UIToFP),
        Ordering::Less if from.is_integer() => pick(CastOp::ExtSI, CastOp::ExtUI),
        Ordering::Greater if to.is_integer() => CastOp::TruncI,
        Ordering::Less if from.is_float() => CastOp::ExtF,
        Ordering::Greater if to.is_float() => CastOp::TruncF,
        _ => return None,
    })
}

/// The op that applies `function` to values of type `ty`.
fn scalar_op(function: Function, ty: Type) -> Option<OpName> {
    use Function::*;
    let (float, integer, boolean, complex) = match function {
        Exp => (Some(math::Exp::NAME), None, None, None),
        Log => (Some(math::Log::NAME), None, None, None),
        Abs => (Some(math::AbsF::NAME), None, None, None),
        Ceil => (Some(math::Ceil::NAME), None, None, None),
        Floor => (Some(math::Floor::NAME), None, None, None),
        Negate => (Some(arith::NegF::NAME), None, None, None),
        Reciprocal => (Some(arith::DivF::NAME), None, None, None),
        Round => (Some(math::Round::NAME), None, None, None),
        Sqrt => (Some(math::Sqrt::NAME), None, None, None),
        Rsqrt => (Some(math::Rsqrt::NAME), None, None, None),
        Square => (Some(arith::MulF::NAME), None, None, None),
        Tanh => (Some(math::Tanh::NAME), None, None, None),
        Erf => (Some(math::Erf::NAME), None, None, None),
        Add => (Some(arith::AddF::NAME), Some(arith::AddI::NAME), Some(arith::OrI::NAME), Some(complex::Add::NAME)),
        Sub => (Some(arith::SubF::NAME), Some(arith::SubI::NAME), None, Some(complex::Sub::NAME)),
        Mul => (Some(arith::MulF::NAME), Some(arith::MulI::NAME), Some(arith::AndI::NAME), Some(complex::Mul::NAME)),
        Div => (Some(arith::DivF::NAME), Some(arith::DivSI::NAME), None, Some(complex::Div::NAME)),
        DivUnsigned => (None, Some(arith::DivUI::NAME), None, None),
        Max => (Some(arith::MaximumF::NAME), Some(arith::MaxSI::NAME), Some(arith::MaxSI::NAME), None),
        Min => (Some(arith::MinimumF::NAME), Some(arith::MinSI::NAME), Some(arith::MinSI::NAME), None),
        MaxUnsigned => (None, Some(arith::MaxUI::NAME), Some(arith::MaxUI::NAME), None),
        MinUnsigned => (None, Some(arith::MinUI::NAME), Some(arith::MinUI::NAME), None),
        Pow => (Some(math::PowF::NAME), None, None, None),
        Select => return Some(arith::Select::NAME),
    };
    match ty {
        _ if ty.is_float() => float,
        _ if ty == Type::I1 => boolean,
        _ if ty.is_signless_integer() => integer,
        _ => ty.complex_part().and(complex),
    }
}
