//! Operations on numbers: by the processor where it has them, and else [in software](crate::runtime::soft).

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use ir_opt::ir::{Attr, FloatFormat};
use ir_opt::llvm::types::as_struct;
use smallvec::SmallVec;

use super::layout::lanes_of;
use super::{ACCESS, Pieces, Scalar, Translated, Translator};
use crate::runtime::soft::{Promises, Soft, evaluate};
use crate::runtime::{Basic, math_function};

/// One number.
type Operand<'a> = (Scalar, &'a [clif::Value]);

/// By the numbers of the predicates.
const INTEGER_TESTS: [IntCC; 10] = {
    use IntCC::*;
    [
        Equal,
        NotEqual,
        SignedLessThan,
        SignedLessThanOrEqual,
        SignedGreaterThan,
        SignedGreaterThanOrEqual,
        UnsignedLessThan,
        UnsignedLessThanOrEqual,
        UnsignedGreaterThan,
        UnsignedGreaterThanOrEqual,
    ]
};

/// The same, from 1 on. Some processors lack the tests for unordered operands, so each is a test and whether to invert it.
const FLOAT_TESTS: [(FloatCC, bool); 14] = {
    use FloatCC::*;
    [
        (Equal, false),
        (GreaterThan, false),
        (GreaterThanOrEqual, false),
        (LessThan, false),
        (LessThanOrEqual, false),
        (OrderedNotEqual, false),
        (Ordered, false),
        (OrderedNotEqual, true),
        (LessThanOrEqual, true),
        (LessThan, true),
        (GreaterThanOrEqual, true),
        (GreaterThan, true),
        (NotEqual, false),
        (Unordered, false),
    ]
};

const F16: Scalar = Scalar::Float(FloatFormat::F16);
const BF16: Scalar = Scalar::Float(FloatFormat::BF16);

impl Translator<'_> {
    /// An op that does the same to each lane. One with two results does two things.
    pub(super) fn elementwise(&mut self, name: &'static str) -> Translated<Pieces> {
        let ir = self.ir;
        let unknown = || self.refuse("it is not built in");
        let ty = self.op.results(ir).first().ok_or_else(unknown)?.ty(ir);
        let outputs = as_struct(ty).map_or_else(|| [ty].into_iter().collect(), |parts| parts.members);
        let names = match name {
            "sincos" => ["sin", "cos"],
            "frexp" => [name, "frexp.exponent"],
            _ if name.ends_with(".with.overflow") => [&name[1..4], name],
            _ if outputs.len() == 1 => [name; 2],
            _ => return Err(unknown()),
        };
        let mut operands: SmallVec<[(Scalar, Pieces); 3]> = SmallVec::new();
        let count = if matches!(name, "abs" | "ctlz" | "cttz") { 1 } else { usize::MAX };
        for (index, &operand) in self.op.operands(ir).iter().enumerate().take(count) {
            operands.push((self.scalar(operand)?, self.operand(index)));
        }
        self.fields(ty)?;
        let mut pieces = Pieces::new();
        for (name, output) in names.into_iter().zip(outputs) {
            let scalar = Scalar::of(output).ok_or_else(|| self.unsupported(output))?;
            for lane in 0..lanes_of(output) {
                // The power of `powi` is one number for all lanes.
                let mut inputs: SmallVec<[Operand<'_>; 3]> = SmallVec::new();
                for (scalar, pieces) in &operands {
                    inputs
                        .push((*scalar, &pieces[lane * scalar.piece_count() % pieces.len()..][..scalar.piece_count()]));
                }
                pieces.extend(self.operate(name, &inputs, scalar)?);
            }
        }
        Ok(pieces)
    }

    /// The flags of the op, as far as a strict run looks at them.
    fn promises(&self) -> Promises {
        if !self.environment.options.is_strict {
            return Promises::default();
        }
        let property = |name| self.op.property(self.ir, name);
        let flags = |name| {
            property(name).and_then(|attr: Attr| attr.as_enum().or(attr.as_i64().map(|bits| bits as u64))).unwrap_or(0)
        };
        let [overflow, fast_math] = ["overflowFlags", "fastmathFlags"].map(flags);
        Promises {
            no_signed_wrap: overflow & 1 != 0,
            no_unsigned_wrap: overflow & 2 != 0,
            is_exact: property("isExact").is_some(),
            no_nans: fast_math & 1 != 0,
            no_infinities: fast_math & 2 != 0,
        }
    }

    pub(super) fn operate(&mut self, name: &'static str, inputs: &[Operand<'_>], output: Scalar) -> Translated<Pieces> {
        if inputs.is_empty() {
            return Err(self.refuse("it is not built in"));
        }
        if matches!(name, "udiv" | "sdiv" | "urem" | "srem") && self.environment.options.checks {
            self.check_division(name, inputs);
        }
        let promises = self.promises();
        let detail = match name {
            "icmp" | "fcmp" => self.number_property("predicate"),
            "is.fpclass" => self.number_property("bit"),
            _ => 0,
        };
        let scalars: SmallVec<[Scalar; 3]> = inputs.iter().map(|input| input.0).collect();
        let soft = || Soft::new(name, &scalars, output, detail as u64, promises);
        if let Some(piece) = self.unless_wrapped(name, inputs, promises) {
            return Ok(Pieces::from_slice(&[piece]));
        }
        // Otherwise only software tells when a result is poison.
        let may_be_poison =
            promises != Promises::default() || matches!(name, "shl" | "lshr" | "ashr" | "fptosi" | "fptoui");
        if let Some(soft) = (self.environment.options.is_strict && may_be_poison).then(soft).flatten() {
            return Ok(self.in_software(soft, inputs, output));
        }
        if scalars.iter().chain([&output]).all(|scalar| scalar.piece_count() == 1) {
            let x: SmallVec<[clif::Value; 3]> = inputs.iter().map(|input| input.1[0]).collect();
            let native = match (scalars[0], output) {
                (Scalar::Integer(from), Scalar::Integer(to)) => self.on_integers(name, &x, from, to, detail),
                _ => self.on_any_floats(name, &scalars, x, output, detail),
            };
            if let Some(piece) = native {
                return Ok(Pieces::from_slice(&[piece]));
            }
        }
        let soft = soft().ok_or_else(|| self.refuse("it is not built in, or not for this type"))?;
        Ok(self.in_software(soft, inputs, output))
    }

    /// A sum, difference or product that is garbage if it wraps against its promise. Loops are full of these.
    fn unless_wrapped(&mut self, name: &str, inputs: &[Operand<'_>], promises: Promises) -> Option<clif::Value> {
        let [(scalar, &[lhs]), (_, &[rhs])] = *inputs else { return None };
        if !matches!(name, "add" | "sub" | "mul") || scalar.width() != scalar.piece_type().bits() {
            return None;
        }
        let mut result = None;
        for (is_promised, signed) in [(promises.no_signed_wrap, true), (promises.no_unsigned_wrap, false)] {
            let (wrapped, overflows) = match (name, signed) {
                _ if !is_promised => continue,
                ("add", true) => self.b.ins().sadd_overflow(lhs, rhs),
                ("add", false) => self.b.ins().uadd_overflow(lhs, rhs),
                ("sub", true) => self.b.ins().ssub_overflow(lhs, rhs),
                ("sub", false) => self.b.ins().usub_overflow(lhs, rhs),
                (_, true) => self.b.ins().smul_overflow(lhs, rhs),
                (_, false) => self.b.ins().umul_overflow(lhs, rhs),
            };
            let garbage = self.read(|registers| &registers.garbage);
            let garbage = self.word_to_piece(garbage, scalar.piece_type());
            result = Some(self.b.ins().select(overflows, garbage, result.unwrap_or(wrapped)));
        }
        result
    }

    fn in_software(&mut self, soft: Soft, inputs: &[Operand<'_>], output: Scalar) -> Pieces {
        let pieces: Pieces = inputs.iter().flat_map(|input| input.1.iter().copied()).collect();
        let room = self.room_for_words(pieces.len().max(output.piece_count()));
        for (piece, offset) in pieces.into_iter().zip((0..).step_by(8)) {
            let word = self.piece_to_word(piece);
            self.b.ins().store(ACCESS, word, room, offset);
        }
        let soft = self.keep(soft);
        self.call_address(evaluate as *const () as usize, &[soft, room], None);
        (0..output.piece_count() as i32)
            .map(|index| self.b.ins().load(output.piece_type(), ACCESS, room, index * 8))
            .collect()
    }

    fn check_division(&mut self, name: &str, inputs: &[Operand<'_>]) {
        let [(scalar, dividend), (_, divisor)] = *inputs else { return };
        let known = self.op.operand(self.ir, 1).constant_int(self.ir);
        if known.is_some_and(|divisor| divisor != 0 && divisor != -1) && scalar.width() > 1 {
            return;
        }
        let any = divisor[1..].iter().fold(divisor[0], |any, &piece| self.b.ins().bor(any, piece));
        self.check(any, Basic::DivisionByZero);
        if name == "sdiv" {
            let width = scalar.width();
            let overflowing = [ir_opt::ir::ApInt::signed_min(width), ir_opt::ir::ApInt::all_ones(width)]
                .map(|number| self.number(scalar, &number));
            let mut differs = self.piece_constant(scalar.piece_type(), 0);
            for (&found, bad) in dividend.iter().chain(divisor).zip(overflowing.concat()) {
                let difference = self.b.ins().bxor(found, bad);
                differs = self.b.ins().bor(differs, difference);
            }
            self.check(differs, Basic::DivisionOverflow);
        }
    }

    fn on_integers(
        &mut self,
        name: &str,
        x: &[clif::Value],
        from: u32,
        to: u32,
        predicate: i64,
    ) -> Option<clif::Value> {
        let ty = Scalar::Integer(to).piece_type();
        let is_signed = matches!(name, "sdiv" | "srem" | "ashr" | "smax" | "smin" | "abs" | "sext")
            || name == "icmp" && (2..6).contains(&predicate);
        let lhs = if is_signed { self.signed(x[0], from) } else { x[0] };
        let rhs = match x.get(1) {
            Some(&rhs) if is_signed && name != "ashr" => self.signed(rhs, from),
            other => other.copied().unwrap_or(lhs),
        };
        let fills_piece = from == ty.bits();
        let result = match name {
            "add" => self.b.ins().iadd(lhs, rhs),
            "sub" => self.b.ins().isub(lhs, rhs),
            "mul" => self.b.ins().imul(lhs, rhs),
            "udiv" => self.b.ins().udiv(lhs, rhs),
            "sdiv" => self.b.ins().sdiv(lhs, rhs),
            "urem" => self.b.ins().urem(lhs, rhs),
            "srem" => self.b.ins().srem(lhs, rhs),
            "and" => return Some(self.b.ins().band(lhs, rhs)),
            "or" => return Some(self.b.ins().bor(lhs, rhs)),
            "xor" => return Some(self.b.ins().bxor(lhs, rhs)),
            "shl" => self.b.ins().ishl(lhs, rhs),
            "lshr" => self.b.ins().ushr(lhs, rhs),
            "ashr" => self.b.ins().sshr(lhs, rhs),
            "smax" => self.b.ins().smax(lhs, rhs),
            "smin" => self.b.ins().smin(lhs, rhs),
            "umax" => self.b.ins().umax(lhs, rhs),
            "umin" => self.b.ins().umin(lhs, rhs),
            "abs" => self.b.ins().iabs(lhs),
            "ctpop" => self.b.ins().popcnt(lhs),
            "ctlz" if fills_piece => self.b.ins().clz(lhs),
            "cttz" if fills_piece => self.b.ins().ctz(lhs),
            "icmp" => return Some(self.b.ins().icmp(INTEGER_TESTS[predicate as usize], lhs, rhs)),
            "trunc" | "zext" | "sext" | "ptrtoint" | "inttoptr" => self.resized(lhs, ty, is_signed),
            _ => return None,
        };
        Some(self.masked(result, to))
    }

    fn call_math(&mut self, name: &str, arguments: &[clif::Value], result: clif::Type) -> Option<clif::Value> {
        Some(self.call_address(math_function(name)?, arguments, Some(result))[0])
    }

    /// A float of 16 bits is computed as an `f32`. That has more than twice its digits, so rounding twice gives the same.
    fn on_any_floats(
        &mut self,
        name: &str,
        scalars: &[Scalar],
        mut x: SmallVec<[clif::Value; 3]>,
        output: Scalar,
        predicate: i64,
    ) -> Option<clif::Value> {
        let is_short = |scalar: &Scalar| matches!(*scalar, F16 | BF16);
        let is_native = |scalar: &Scalar| matches!(*scalar, Scalar::Integer(_) | Scalar::F32 | Scalar::F64);
        let rounds_twice = match name {
            "fma" | "fmuladd" | "fptrunc" | "sitofp" | "uitofp" => {
                is_short(&output) && scalars[0] != Scalar::F32 && (scalars[0].width() > 24 || name.starts_with("fm"))
            }
            // These must keep the bits of a NaN.
            "fneg" | "fabs" | "copysign" => is_short(&output),
            _ => false,
        };
        if rounds_twice || !scalars.iter().chain([&output]).all(|scalar| is_native(scalar) || is_short(scalar)) {
            return None;
        }
        for (piece, &scalar) in x.iter_mut().zip(scalars) {
            if scalar == F16 {
                *piece = self.call_math("f16_to_f32", &[*piece], types::F32)?;
            } else if scalar == BF16 {
                let low = self.resized(*piece, types::I32, false);
                let high = self.b.ins().ishl_imm_u(low, 16);
                *piece = self.word_to_piece(high, types::F32);
            }
        }
        let result =
            self.on_floats(name, scalars, &x, if is_short(&output) { Scalar::F32 } else { output }, predicate)?;
        match output {
            F16 => self.call_math("f32_to_f16", &[result], types::I16),
            BF16 => self.call_math("f32_to_bf16", &[result], types::I16),
            _ => Some(result),
        }
    }

    fn on_floats(
        &mut self,
        name: &str,
        scalars: &[Scalar],
        x: &[clif::Value],
        output: Scalar,
        predicate: i64,
    ) -> Option<clif::Value> {
        let ty = output.piece_type();
        let [first, second, third] = [0, 1, 2].map(|index| x.get(index).copied().unwrap_or(x[0]));
        Some(match name {
            "fadd" => self.b.ins().fadd(first, second),
            "fsub" => self.b.ins().fsub(first, second),
            "fmul" => self.b.ins().fmul(first, second),
            "fdiv" => self.b.ins().fdiv(first, second),
            "fneg" => self.b.ins().fneg(first),
            "fabs" => self.b.ins().fabs(first),
            "sqrt" => self.b.ins().sqrt(first),
            "copysign" => self.b.ins().fcopysign(first, second),
            "maximum" => self.b.ins().fmax(first, second),
            "minimum" => self.b.ins().fmin(first, second),
            "maxnum" | "minnum" => {
                let [lhs, rhs] = [(first, second), (second, first)].map(|(own, other)| {
                    let is_nan = self.b.ins().fcmp(FloatCC::Unordered, own, own);
                    self.b.ins().select(is_nan, other, own)
                });
                if name == "maxnum" { self.b.ins().fmax(lhs, rhs) } else { self.b.ins().fmin(lhs, rhs) }
            }
            "fma" | "fmuladd" => self.b.ins().fma(first, second, third),
            "ceil" => self.b.ins().ceil(first),
            "floor" => self.b.ins().floor(first),
            "ftrunc" => self.b.ins().trunc(first),
            "roundeven" | "rint" | "nearbyint" => self.b.ins().nearest(first),
            "fcmp" => self.compare_floats(predicate, first, second),
            "fpext" | "fptrunc" => match (self.type_of(first), ty) {
                (types::F32, types::F64) => self.b.ins().fpromote(ty, first),
                (types::F64, types::F32) => self.b.ins().fdemote(ty, first),
                _ => first,
            },
            "fptosi" | "fptoui" => {
                let is_large = name == "fptoui" && output.width() == 64;
                let word = if is_large {
                    self.b.ins().fcvt_to_uint_sat(types::I64, first)
                } else {
                    self.b.ins().fcvt_to_sint_sat(types::I64, first)
                };
                let piece = self.resized(word, ty, false);
                self.masked(piece, output.width())
            }
            "uitofp" if scalars[0].width() == 64 => self.b.ins().fcvt_from_uint(ty, first),
            "sitofp" | "uitofp" => {
                let piece = if name == "sitofp" { self.signed(first, scalars[0].width()) } else { first };
                let word = self.resized(piece, types::I64, name == "sitofp");
                self.b.ins().fcvt_from_sint(ty, word)
            }
            _ => {
                let mut arguments: SmallVec<[clif::Value; 3]> = x.into();
                if name == "powi" {
                    let power = self.signed(second, scalars[1].width());
                    arguments[1] = self.resized(power, types::I32, true);
                }
                let stem = if name == "frem" { "fmod" } else { name };
                return self.call_math(&format!("{stem}{}", if ty == types::F32 { "f" } else { "" }), &arguments, ty);
            }
        })
    }

    fn compare_floats(&mut self, predicate: i64, lhs: clif::Value, rhs: clif::Value) -> clif::Value {
        let Some(&(test, inverts)) = FLOAT_TESTS.get((predicate as usize).wrapping_sub(1)) else {
            return self.piece_constant(types::I8, u64::from(predicate != 0));
        };
        let holds = if test == FloatCC::OrderedNotEqual {
            let [less, greater] =
                [FloatCC::LessThan, FloatCC::GreaterThan].map(|test| self.b.ins().fcmp(test, lhs, rhs));
            self.b.ins().bor(less, greater)
        } else {
            self.b.ins().fcmp(test, lhs, rhs)
        };
        if inverts { self.b.ins().bxor_imm_u(holds, 1) } else { holds }
    }
}
