//! `convert-math-to-libm`: the ops of `math` become calls of the C library.

use ir_core::{Attr, Diagnostic, FloatFormat, InsertPoint, Ir, Name, Op, OpName, OpState, Type, Values};
use ir_dialects::func::build::{call, declaration};
use ir_dialects::func::ops::{Call, Func};
use ir_dialects::math::ops;
use ir_dialects::vector::ops::{FromElements, ToElements};
use ir_pass::{Pass, PassContext, PassInfo, PassOutcome};
use rustc_hash::FxHashMap;

use crate::arith::compute_as;
use crate::emit::{Emitter, one};
use crate::expansion::{Expansion, Rules, Settings, rules};
use crate::vector::MOST_LANES;

/// Each row gives ops with the names of their functions for `double`.
macro_rules! functions {
    (intrinsics: $($known:ident $known_name:literal)*; missing: $($missing:ident $missing_name:literal)*;) => {
        const WITH_INTRINSIC: &[(OpName, &str)] = &[$((ops::$known::NAME, $known_name)),*];
        const WITHOUT_INTRINSIC: &[(OpName, &str)] = &[$((ops::$missing::NAME, $missing_name)),*];

        /// Leaves those that LLVM lacks only on the scalars that C has.
        pub(crate) const SCALARS_FOR_MISSING: Rules = rules! { $(ops::$missing => fit_for_c,)* };

        const CALLS: Rules = rules! {
            $(ops::$known => call_library,)*
            $(ops::$missing => call_library,)*
            ops::Rsqrt => super::reciprocal_root,
        };
    };
}

functions! {
    intrinsics:
        AbsF "fabs" Acos "acos" Asin "asin" Atan "atan" Atan2 "atan2" Ceil "ceil" CopySign "copysign" Cos "cos" Cosh "cosh"
        Exp "exp" Exp2 "exp2" Floor "floor" Fma "fma" Log "log" Log10 "log10" Log2 "log2" PowF "pow"
        Round "round" RoundEven "roundeven" Sin "sin" Sinh "sinh" Sqrt "sqrt" Tan "tan" Tanh "tanh" Trunc "trunc";
    missing:
        Acosh "acosh" Asinh "asinh" Atanh "atanh" Cbrt "cbrt" Erf "erf" Erfc "erfc" ExpM1 "expm1" Log1p "log1p";
}

/// Whether it is a function that the C library has and LLVM lacks.
pub fn lacks_intrinsic(op: OpName) -> bool {
    WITHOUT_INTRINSIC.iter().any(|row| row.0 == op)
}

/// The name of the C function that computes `op` on a `ty`.
pub fn function_for(op: OpName, ty: Type) -> Option<String> {
    let stem = WITH_INTRINSIC.iter().chain(WITHOUT_INTRINSIC).find(|row| row.0 == op)?.1;
    let suffix = match ty.float_format()? {
        FloatFormat::F32 => "f",
        FloatFormat::F64 => "",
        FloatFormat::F80 => "l",
        FloatFormat::F128 => "f128",
        _ => return None,
    };
    Some(format!("{stem}{suffix}"))
}

fn is_narrow(ty: Type) -> bool {
    ty.element_or_self().width().is_some_and(|width| width < 32)
}

/// `erf(x) : f16` becomes `truncf(erf(extf(x)))`, and on a vector an `erf` for each lane.
fn fit_for_c(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let ty = op.result_type(e, 0);
    if ty.is_tensor() || ty.is_scalable() {
        return None;
    }
    if is_narrow(ty) {
        return Some(compute_as(e, op, Type::F32, is_narrow));
    }
    let count = ty.element_count().filter(|&count| count <= MOST_LANES)? as usize;
    let location = e.location;
    let mut scalar = OpState::like(e, op);
    let operands = std::mem::take(&mut scalar.operands);
    scalar.result_types[0] = ty.element_or_self();
    let lanes: Vec<Op> = operands.iter().map(|&operand| e.insert(ToElements::build(operand).at(location))).collect();
    let mut results = Vec::new();
    for lane in 0..count {
        let mut state = scalar.clone();
        state.operands = lanes.iter().map(|elements| elements.result(e, lane)).collect();
        results.push(e.emit(state));
    }
    one(e.emit(FromElements::build(&results).dest(ty).at(location)))
}

/// `erf(x) : f32` becomes `call @erff(x)`.
fn call_library(e: &mut Emitter<'_, '_>, op: Op) -> Option<Values> {
    let ty = op.result_type(e, 0);
    let Some(name) = function_for(op.name(e), ty) else { return fit_for_c(e, op) };
    op.symbol_table(e)?;
    one(e.emit(call(&name, op.operands(e), &[ty], e.location)))
}

pub(crate) const PASS: PassInfo = PassInfo::new("convert-math-to-libm", "Call the C library for math ops", |_, _| {
    Ok(Box::new(MathToLibm(Expansion::new(&[CALLS], Settings::default()))))
});

struct MathToLibm(Expansion);

impl Pass for MathToLibm {
    fn name(&self) -> &str {
        PASS.name()
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let ops = context.ops_in(ir, root);
        let made = self.0.run(ir, &ops);
        let mut symbols = FxHashMap::default();
        for &op in &made {
            if let Some(call) = op.cast::<Call>(ir) {
                declare(ir, call, &mut symbols)?;
            }
        }
        Ok((!made.is_empty()).into())
    }
}

/// Declares the function that `call` needs, unless its module has it. `symbols` holds those of the modules so far.
fn declare(ir: &mut Ir, call: Call, symbols: &mut FxHashMap<Op, FxHashMap<Name, Op>>) -> Result<(), Diagnostic> {
    let (Some(module), Some(name)) = (call.symbol_table(ir), call.callee(ir).as_flat_symbol_ref()) else {
        return Ok(());
    };
    let known = symbols
        .entry(module)
        .or_insert_with(|| module.children(ir).filter_map(|op| Some((op.symbol_name(ir)?, op))).collect());
    let inputs = call.operand_types(ir);
    let results = call.result_types(ir);
    let ty = Type::function(&inputs, &results);
    if let Some(&other) = known.get(&name) {
        if other.cast::<Func>(ir).is_some_and(|function| function.function_type(ir).as_type() == Some(ty)) {
            return Ok(());
        }
        let message = format!("this needs the C function `{name}` of type `{ty}`, but that name is taken");
        return Err(Diagnostic::error(message).at(call.location(ir)).with_note(other.location(ir), "it is taken here"));
    }
    let Some(body) = module.blocks(ir).next() else { return Ok(()) };
    // The ops of `math` promise no `errno`, so LLVM may move and merge the calls.
    let state = declaration(&name.text(), &inputs, &results, call.location(ir)).with("llvm.readnone", Attr::UNIT);
    known.insert(name, ir.insert(InsertPoint::start(ir, body), state));
    Ok(())
}
