//! The bodies that custom syntax leaves out.

use std::cmp::Ordering;

use ir_core::{
    ApFloat, Attr, Block, FloatFormat, InsertPoint, Ir, Location, Op, OpState, Region, Type, Types, Value, Values,
};

use super::attrs::Function;
use super::ops::{Index, Yield};
use super::structured::payload_type;
use crate::arith::build::{self, CastOp};

/// What a body computes. Its last argument is the element of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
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
            Self::Convert => 1,
            Self::Apply(function) | Self::ApplyConverted(function) => function.arity(),
            Self::Accumulate | Self::Pool(_) => 2,
            Self::Random => 3,
            Self::Quantized => 4,
        }
    }

    /// Whether this body exists for the types of `op`. Generic form can give an op a body of its own
    /// for other types, which custom syntax would lose.
    pub(super) fn suits(self, ir: &Ir, op: Op) -> bool {
        let types: Types = op.operand_types(ir).into_iter().map(payload_type).collect();
        let Some((&out, inputs)) = types.split_last().filter(|split| split.1.len() == self.inputs()) else {
            return false;
        };
        let applies = |function| scalar_op(function, out).is_some();
        let all_convert = || inputs.iter().all(|&input| converts(input, out));
        match self {
            Self::Convert => all_convert(),
            Self::Apply(Function::Select) => inputs[1..] == [out, out],
            Self::Apply(function) => applies(function) && inputs.iter().all(|&input| input == out),
            Self::ApplyConverted(function) => applies(function) && all_convert(),
            Self::Accumulate => applies(Function::Mul) && all_convert(),
            Self::Quantized => applies(Function::Sub) && all_convert(),
            Self::Pool(function) => applies(function) && converts(inputs[0], out),
            Self::Random => inputs == [Type::F64, Type::F64, Type::I32] && converts(Type::F64, out),
        }
    }

    /// Makes the body of the op that `state` describes.
    pub(crate) fn build(self, ir: &mut Ir, state: &OpState) -> Result<Region, String> {
        let (wanted, found) = (self.inputs() + 1, state.operands.len());
        if wanted != found {
            return Err(format!("`{}` needs {wanted} operands, but has {found}", state.name));
        }
        let mut builder = BodyBuilder::new(ir, state);
        builder.is_unsigned = matches!(self, Self::Pool(Function::MaxUnsigned | Function::MinUnsigned))
            || state.get("cast").and_then(Attr::as_enum) == Some(1);
        let value = builder.compute(self).map_err(|problem| format!("`{}` {problem}", state.name))?;
        Ok(builder.finish(value))
    }
}

/// Fills a new region that takes an element of each operand of an op.
pub(super) struct BodyBuilder<'a> {
    ir: &'a mut Ir,
    region: Region,
    block: Block,
    location: Location,
    is_unsigned: bool,
    pub(super) arguments: Values,
}

type Built = Result<Value, String>;

impl<'a> BodyBuilder<'a> {
    pub(super) fn new(ir: &'a mut Ir, owner: &OpState) -> Self {
        let (region, location) = (ir.create_region(), owner.location);
        let block = ir.append_block(region);
        let types = ir.types_of(&owner.operands);
        let arguments = types.into_iter().map(|ty| ir.add_argument(block, payload_type(ty), location)).collect();
        Self { ir, region, block, location, is_unsigned: false, arguments }
    }

    pub(super) fn value(&mut self, state: OpState) -> Value {
        self.ir.insert(InsertPoint::End(self.block), state).result(self.ir, 0)
    }

    pub(super) fn finish(self, value: Value) -> Region {
        self.ir.insert(InsertPoint::End(self.block), Yield::at(self.location).operand(value));
        self.region
    }

    fn op(&mut self, name: &str, operands: &[Value], result: Type) -> Value {
        self.value(OpState::new(self.ir.context().op_name(name), self.location).operands(operands).result(result))
    }

    fn float(&mut self, format: FloatFormat, value: f64) -> Value {
        self.value(build::constant(Attr::float(ApFloat::from_f64(format, value)), self.location))
    }

    fn compute(&mut self, body: Body) -> Built {
        let arguments = self.arguments.clone();
        let (inputs, out) = (&arguments[..body.inputs()], arguments[body.inputs()]);
        let ty = out.ty(self.ir);
        match body {
            Body::Convert => self.convert(inputs[0], ty),
            Body::Apply(function) => self.apply(function, inputs),
            Body::ApplyConverted(function) => {
                let inputs = inputs.iter().map(|&input| self.convert(input, ty)).collect::<Result<Values, _>>()?;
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
    fn factor(&mut self, inputs: &[Value], index: usize, ty: Type) -> Built {
        let factor = self.convert(inputs[index], ty)?;
        let Some(&zero_point) = inputs.get(index + 2) else { return Ok(factor) };
        let zero_point = self.convert(zero_point, ty)?;
        self.apply(Function::Sub, &[factor, zero_point])
    }

    fn integer(&mut self, value: i64, ty: Type) -> Built {
        let wide = self.value(build::int(Type::I64, value, self.location));
        self.convert(wide, ty)
    }

    /// Runs a linear congruential generator over both indices, and scales what comes out.
    fn random(&mut self, low: Value, high: Value, seed: Value) -> Built {
        let shift = self.integer(i32::MAX.into(), Type::F64)?;
        let [column, row] = [1, 0].map(|dim| {
            let index = self.value(Index::at(self.location).with("dim", Attr::int(Type::I64, dim)));
            self.convert(index, Type::I32)
        });
        let mut state = seed;
        for index in [row?, column?] {
            state = self.apply(Function::Add, &[index, state])?;
            for (function, constant) in [(Function::Mul, 1_103_515_245), (Function::Add, 12_345)] {
                let constant = self.integer(constant, Type::I32)?;
                state = self.apply(function, &[state, constant])?;
            }
        }
        let signed = self.convert(state, Type::F64)?;
        let positive = self.apply(Function::Add, &[shift, signed])?;
        let (range, unit) = (self.apply(Function::Sub, &[high, low])?, self.float(FloatFormat::F64, 2.3283064e-10));
        let scale = self.apply(Function::Mul, &[range, unit])?;
        let scaled = self.apply(Function::Mul, &[positive, scale])?;
        self.apply(Function::Add, &[scaled, low])
    }

    fn convert(&mut self, value: Value, to: Type) -> Built {
        let from = value.ty(self.ir);
        if from == to {
            return Ok(value);
        }
        if let Some((part, format)) = to.complex_part().and_then(|part| Some((part, part.float_format()?))) {
            let parts = match from.complex_part() {
                Some(given) => {
                    let [real, imaginary] = ["complex.re", "complex.im"].map(|name| self.op(name, &[value], given));
                    [self.convert(real, part)?, self.convert(imaginary, part)?]
                }
                None => [self.convert(value, part)?, self.float(format, 0.0)],
            };
            return Ok(self.op("complex.create", &parts, to));
        }
        let op =
            cast_op(from, to, self.is_unsigned).ok_or_else(|| format!("has no way to convert `{from}` to `{to}`"))?;
        Ok(self.value(build::cast(op, value, to, self.location)))
    }

    fn apply(&mut self, function: Function, operands: &[Value]) -> Built {
        let last = operands[operands.len() - 1];
        let ty = last.ty(self.ir);
        let name =
            scalar_op(function, ty).ok_or_else(|| format!("cannot apply `{}` to `{ty}`", function.spelling()))?;
        let operands: Values = match (function, ty.float_format()) {
            (Function::Reciprocal, Some(format)) => [self.float(format, 1.0), last][..].into(),
            (Function::Square, _) => [last, last][..].into(),
            _ => operands.into(),
        };
        Ok(self.op(name, &operands, ty))
    }
}

/// Whether [`BodyBuilder::convert`] has a way between two types.
fn converts(from: Type, to: Type) -> bool {
    match to.complex_part().filter(|part| part.is_float()) {
        Some(part) => converts(from.complex_part().unwrap_or(from), part),
        None => from == to || cast_op(from, to, false).is_some(),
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
fn scalar_op(function: Function, ty: Type) -> Option<&'static str> {
    use Function::*;
    const NONE: &str = "";
    let [float, integer, boolean, complex] = match function {
        Exp => ["math.exp", NONE, NONE, NONE],
        Log => ["math.log", NONE, NONE, NONE],
        Abs => ["math.absf", NONE, NONE, NONE],
        Ceil => ["math.ceil", NONE, NONE, NONE],
        Floor => ["math.floor", NONE, NONE, NONE],
        Negate => ["arith.negf", NONE, NONE, NONE],
        Reciprocal => ["arith.divf", NONE, NONE, NONE],
        Round => ["math.round", NONE, NONE, NONE],
        Sqrt => ["math.sqrt", NONE, NONE, NONE],
        Rsqrt => ["math.rsqrt", NONE, NONE, NONE],
        Square => ["arith.mulf", NONE, NONE, NONE],
        Tanh => ["math.tanh", NONE, NONE, NONE],
        Erf => ["math.erf", NONE, NONE, NONE],
        Add => ["arith.addf", "arith.addi", "arith.ori", "complex.add"],
        Sub => ["arith.subf", "arith.subi", NONE, "complex.sub"],
        Mul => ["arith.mulf", "arith.muli", "arith.andi", "complex.mul"],
        Div => ["arith.divf", "arith.divsi", NONE, "complex.div"],
        DivUnsigned => [NONE, "arith.divui", NONE, NONE],
        Max => ["arith.maximumf", "arith.maxsi", "arith.maxsi", NONE],
        Min => ["arith.minimumf", "arith.minsi", "arith.minsi", NONE],
        MaxUnsigned => [NONE, "arith.maxui", "arith.maxui", NONE],
        MinUnsigned => [NONE, "arith.minui", "arith.minui", NONE],
        Pow => ["math.powf", NONE, NONE, NONE],
        Select => return Some("arith.select"),
    };
    let kinds = [ty.is_float(), ty == Type::I1, ty.is_signless_integer(), ty.complex_part().is_some()];
    let position = kinds.iter().position(|&is_kind| is_kind)?;
    Some([float, boolean, integer, complex][position]).filter(|&name| name != NONE)
}
