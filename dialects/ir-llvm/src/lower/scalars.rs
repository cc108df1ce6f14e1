//! The ops of `arith`, `index`, `math`, `complex` and `ub`. On a vector of several rows, each is done row by row.

use ir_core::builtin::UnrealizedCast;
use ir_core::{Attr, AttrKind, Op, OpName, OpState, Type, Value, Values};
use ir_dialects::arith::ops as arith;
use ir_dialects::complex::ops as complex;
use ir_dialects::index::ops as index;
use ir_dialects::math::ops as math;
use ir_dialects::ub::ops as ub;
use ir_dialects::vector::ops as vector;
use ir_lower::for_llvm::libm_function;

use super::body::Lowerer;
use super::types::is_stored_as_integer;
use super::values::has_rows;
use super::{Outcome, Rules, constants, rules};
use crate::attrs::IntPredicate;
use crate::attrs::enums::{FAST_MATH, number};
use crate::ops::{self as llvm, intrinsics as intr};
use crate::types::as_array;

macro_rules! counterparts {
    ($($($from:path)|+ => $to:path,)*) => { &[$($((<$from>::NAME, <$to>::NAME),)+)*] };
}

/// The ops that become one other, with the same operands.
pub(super) const COUNTERPARTS: &[(OpName, OpName)] = counterparts! {
    arith::AddI | index::Add => llvm::Add,
    arith::SubI | index::Sub => llvm::Sub,
    arith::MulI | index::Mul => llvm::Mul,
    arith::DivSI | index::DivS => llvm::SDiv,
    arith::DivUI | index::DivU => llvm::UDiv,
    arith::RemSI | index::RemS => llvm::SRem,
    arith::RemUI | index::RemU => llvm::URem,
    arith::AndI | index::And => llvm::And,
    arith::OrI | index::Or => llvm::Or,
    arith::XOrI | index::XOr => llvm::Xor,
    arith::ShLI | index::Shl => llvm::Shl,
    arith::ShRSI | index::ShrS => llvm::AShr,
    arith::ShRUI | index::ShrU => llvm::LShr,
    arith::MaxSI | index::MaxS => intr::SMax,
    arith::MaxUI | index::MaxU => intr::UMax,
    arith::MinSI | index::MinS => intr::SMin,
    arith::MinUI | index::MinU => intr::UMin,
    arith::CmpI | index::Cmp => llvm::ICmp,

    arith::AddF => llvm::FAdd,
    arith::SubF => llvm::FSub,
    arith::MulF => llvm::FMul,
    arith::DivF => llvm::FDiv,
    arith::RemF => llvm::FRem,
    arith::NegF => llvm::FNeg,
    arith::MaximumF => intr::Maximum,
    arith::MinimumF => intr::Minimum,
    arith::MaxNumF => intr::MaxNum,
    arith::MinNumF => intr::MinNum,
    arith::CmpF => llvm::FCmp,
    arith::Select => llvm::Select,

    arith::ExtSI => llvm::SExt,
    arith::ExtUI => llvm::ZExt,
    arith::TruncI => llvm::Trunc,
    arith::ExtF => llvm::FPExt,
    arith::TruncF => llvm::FPTrunc,
    arith::SIToFP => llvm::SIToFP,
    arith::UIToFP => llvm::UIToFP,
    arith::FPToSI => llvm::FPToSI,
    arith::FPToUI => llvm::FPToUI,

    math::AbsF => intr::FAbs,
    math::AbsI => intr::Abs,
    math::Acos => intr::ACos,
    math::Asin => intr::ASin,
    math::Atan => intr::ATan,
    math::Atan2 => intr::ATan2,
    math::Ceil => intr::Ceil,
    math::CopySign => intr::CopySign,
    math::Cos => intr::Cos,
    math::Cosh => intr::Cosh,
    math::Ctlz => intr::CtLz,
    math::CtPop => intr::CtPop,
    math::Cttz => intr::CtTz,
    math::Exp => intr::Exp,
    math::Exp2 => intr::Exp2,
    math::Floor => intr::Floor,
    math::Fma => intr::Fma,
    math::FPowI => intr::PowI,
    math::Log => intr::Log,
    math::Log10 => intr::Log10,
    math::Log2 => intr::Log2,
    math::PowF => intr::Pow,
    math::Round => intr::Round,
    math::RoundEven => intr::RoundEven,
    math::Sin => intr::Sin,
    math::Sinh => intr::Sinh,
    math::Sqrt => intr::Sqrt,
    math::Tan => intr::Tan,
    math::Tanh => intr::Tanh,
    math::Trunc => intr::FTrunc,

    // As in `mlir-opt`: `llvm.fma` would call the C library for each lane on a target that has no such instruction.
    vector::Fma => intr::FMulAdd,
};

pub(super) const RULES: Rules = rules! {
    arith::Constant | index::Constant | index::BoolConstant => constants::constant,
    complex::Constant => constants::complex_constant,
    ub::Poison => constants::poison,
    arith::IndexCast | index::CastS => |l, op| resize(l, op, true),
    arith::IndexCastUI | index::CastU => |l, op| resize(l, op, false),
    arith::Bitcast | vector::BitCast => bitcast,
    arith::AddUIExtended => add_with_carry,
    arith::MulSIExtended => |l, op| wide_product(l, op, true),
    arith::MulUIExtended => |l, op| wide_product(l, op, false),
    index::SizeOf => index_width,
    complex::Create => create_complex,
    complex::Re => |l, op| complex_part(l, op, 0),
    complex::Im => |l, op| complex_part(l, op, 1),
    UnrealizedCast => skip_cast,
};

/// The `#llvm.fastmath` with the flags of an `#arith.fastmath`, whose bits are in another order.
pub(super) fn fast_math(flags: Attr) -> Option<Attr> {
    let &AttrKind::Enum { def, value } = flags.kind() else { return None };
    let set = def.cases().iter().filter(|case| case.1.is_power_of_two() && value & case.1 != 0);
    (value != 0).then(|| Attr::enumeration(&FAST_MATH, set.filter_map(|case| FAST_MATH.value_of(case.0)).sum()))
}

/// Takes a row of each operand and the type of a row of each result, and gives those rows.
type ComputeRow<'a> = &'a mut dyn FnMut(&mut Lowerer<'_>, &[Value], &[Type]) -> Values;

fn row_by_row(l: &mut Lowerer<'_>, op: Op, compute: ComputeRow<'_>) -> Outcome {
    let old = Values::from(op.operands(l));
    let results = Values::from(op.results(l));
    let mut types: ir_core::Types = results.iter().map(|&result| l.type_of(result)).collect();
    if !has_rows(results[0].ty(l)) {
        let operands: Values = old.iter().map(|&operand| l.value(operand)).collect();
        for (result, new) in results.into_iter().zip(compute(l, &operands, &types)) {
            l.define(result, new);
        }
        return Ok(());
    }
    for ty in &mut types {
        while let Some((inner, _)) = as_array(*ty) {
            *ty = inner;
        }
    }
    let operands: Vec<Vec<Value>> = old.iter().map(|&operand| l.rows(operand)).collect();
    let mut rows = vec![Vec::new(); results.len()];
    for row in 0..operands.iter().map(Vec::len).max().unwrap_or(0) {
        // The condition of a `select` may be one for all rows.
        let operands: Values = operands.iter().map(|rows| rows[row % rows.len()]).collect();
        for (rows, new) in rows.iter_mut().zip(compute(l, &operands, &types)) {
            rows.push(new);
        }
    }
    for (result, rows) in results.into_iter().zip(rows) {
        l.define_parts(result, rows);
    }
    Ok(())
}

/// The flags mean the same in both dialects, so they carry over where the new op has them.
pub(super) fn counterpart(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    let name = l.module.pass.counterparts[&op.name(l)];
    let mut types = op.operands(l).iter().chain(op.results(l)).map(|value| value.ty(l).element_or_self());
    if name != llvm::Select::NAME && types.any(is_stored_as_integer) {
        return Err("LLVM cannot compute with its floats".into());
    }
    let mut model = OpState::new(name, l.location);
    let has = |property: &str| name.def().property_index(property).is_some();
    for (property, value) in op.properties(l) {
        match property.as_bytes() {
            b"fastmath" if has("fastmathFlags") => model = model.with_optional("fastmathFlags", fast_math(value)),
            b"overflowFlags" => match number(value) {
                None | Some(0) => {}
                Some(flags) => model.set("overflowFlags", Attr::int(Type::I32, flags as i64)),
            },
            b"isExact" => model.set("isExact", value),
            b"predicate" | b"pred" => model.set("predicate", Attr::int(Type::I64, number(value).unwrap_or(0) as i64)),
            b"roundingmode" if number(value) != Some(0) => return Err("no rounding to `f80` can be chosen".into()),
            _ => {}
        }
    }
    // `math` defines these for every number.
    if name == intr::Abs::NAME {
        model.set("is_int_min_poison", Attr::bool(false));
    } else if name == intr::CtLz::NAME || name == intr::CtTz::NAME {
        model.set("is_zero_poison", Attr::bool(false));
    }
    let model = l.with_attributes_of(model, op);
    row_by_row(l, op, &mut |l, operands, types| {
        let mut state = model.clone();
        state.operands = operands.into();
        Values::from_slice(&[l.emit(state.results(types))])
    })
}

/// A cast of a memref changes no element, so the elements must keep their width.
fn reinterpret_elements(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    let source = op.operand(l, 0);
    let from = l.ty(source.ty(l).element_or_self());
    let to = l.ty(op.result_type(l, 0).element_or_self());
    if from.width() != to.width() {
        return Err("it would change the width of the elements in a buffer".into());
    }
    let parts = l.parts(source).to_vec();
    l.define_parts(op.result(l, 0), parts);
    Ok(())
}

fn resize(l: &mut Lowerer<'_>, op: Op, is_signed: bool) -> Outcome {
    if op.result_type(l, 0).is_memref() {
        return reinterpret_elements(l, op);
    }
    row_by_row(l, op, &mut |l, operands, types| Values::from_slice(&[l.resize(operands[0], types[0], is_signed)]))
}

fn bitcast(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    let from = op.operand(l, 0).ty(l);
    let to = op.result_type(l, 0);
    if to.is_memref() {
        return reinterpret_elements(l, op);
    }
    let has_index = |ty: Type| ty.element_or_self().is_index();
    if has_index(from) != has_index(to) && l.types.index != Type::I64 {
        return Err("it takes an `index` for 64 bits".into());
    }
    row_by_row(l, op, &mut |l, operands, types| {
        Values::from_slice(&[l.cast(llvm::Bitcast::NAME, operands[0], types[0])])
    })
}

/// A sum has wrapped around if it is less than a term.
fn add_with_carry(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    row_by_row(l, op, &mut |l, operands, _| {
        let sum = l.compute(llvm::Add::NAME, operands);
        Values::from_slice(&[sum, l.compare(IntPredicate::Ult, sum, operands[0])])
    })
}

/// The halves of a product that is twice as wide.
fn wide_product(l: &mut Lowerer<'_>, op: Op, is_signed: bool) -> Outcome {
    let width = l.ty(op.result_type(l, 0).element_or_self()).width().unwrap_or(0);
    if width == 0 || width > Type::MAX_INTEGER_WIDTH / 2 {
        return Err("there is no integer type that is twice as wide".into());
    }
    let double = Type::integer(2 * width);
    row_by_row(l, op, &mut |l, operands, types| {
        let wide = types[0].with_element(double);
        let factors = [0, 1].map(|index| l.resize(operands[index], wide, is_signed));
        let product = l.compute(llvm::Mul::NAME, &factors);
        let shift = Attr::int(double, width.into());
        let shift = l.constant(shift.spread_over(wide).unwrap_or(shift));
        let high = l.compute(llvm::LShr::NAME, &[product, shift]);
        [product, high].into_iter().map(|half| l.resize(half, types[0], false)).collect()
    })
}

fn index_width(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    let width = l.index(l.module.index_width.into());
    l.give(op, width)
}

fn create_complex(l: &mut Lowerer<'_>, op: complex::Create) -> Outcome {
    let parts = l.values(&[op.real(l), op.imaginary(l)]);
    l.define_parts(op.complex(l), parts);
    Ok(())
}

fn complex_part(l: &mut Lowerer<'_>, op: Op, index: usize) -> Outcome {
    let part = l.parts(op.operand(l, 0))[index];
    l.give(op, part)
}

/// A cast between types that become the same does nothing.
fn skip_cast(l: &mut Lowerer<'_>, op: UnrealizedCast) -> Outcome {
    let inputs = op.inputs(l).to_vec();
    let outputs = op.outputs(l).to_vec();
    if inputs.len() != outputs.len() || inputs.iter().zip(&outputs).any(|(&from, &to)| l.type_of(from) != l.type_of(to))
    {
        return Err("its operands and its results become different types".into());
    }
    for (input, output) in inputs.into_iter().zip(outputs) {
        let new = l.value(input);
        l.define(output, new);
    }
    Ok(())
}

/// `math.erf` becomes a call of `erff`, and so on.
pub(super) fn call_library(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    let ty = op.result_type(l, 0);
    let name = libm_function(op.name(l), ty).ok_or_else(|| l.why_unexpanded(op))?;
    let operands = l.operand_values(op, "input");
    let call = l.call_runtime(&name, &operands, Some(ty));
    // The ops of `math` promise no `errno`, so LLVM may move and merge the calls.
    l.ir.set_attribute(call, "memory_effects", super::functions::no_memory_effects());
    l.give(op, call.result(l, 0))
}
