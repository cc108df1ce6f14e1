//! Working out the constant that the region of a global or alias returns.

use ir_core::{ApFloat, ApInt, Ir, Op, Region, Rounding, Type, Value};
use rustc_hash::FxHashMap;

use super::constants::{Constant, is_constant};
use super::instructions::no_wrap_flags;
use super::text::Text;
use super::{Exported, not_lowered};
use crate::attrs::parameters::integers;
use crate::attrs::{FloatPredicate, IntPredicate};
use crate::ops::{
    ExtractElement, ExtractValue, GetElementPtr, Index, InsertElement, InsertValue, Return, ShuffleVector,
};
use crate::types;

/// The returned value and its type.
pub(super) fn evaluate(ir: &Ir, region: Region, text: &mut Text) -> Exported<Option<(Constant, Type)>> {
    let mut evaluator = Evaluator { ir, text, known: FxHashMap::default() };
    for op in region.ops(ir) {
        if let Some(exit) = op.cast::<Return>(ir) {
            return Ok(exit.value(ir).and_then(|value| Some((evaluator.take(value)?, value.ty(ir)))));
        }
        if op.name(ir).dialect() != "llvm" {
            return Err(not_lowered(ir, op));
        }
        let value =
            if is_constant(ir, op) { Some(Constant::of_op(ir, op, evaluator.text)?) } else { evaluator.compute(op) };
        let value = value.ok_or_else(|| op.error(ir, "gives no constant that LLVM can put in an initializer"))?;
        evaluator.text.check(ir, op)?;
        evaluator.known.insert(op.result(ir, 0), value);
    }
    Ok(None)
}

struct Evaluator<'a> {
    ir: &'a Ir,
    text: &'a mut Text,
    known: FxHashMap<Value, Constant>,
}

impl Evaluator<'_> {
    /// A value that has one use is moved out, so that a chain of insertions does not copy it each time.
    fn take(&mut self, value: Value) -> Option<Constant> {
        let constant =
            if value.has_one_use(self.ir) { self.known.remove(&value) } else { self.known.get(&value).cloned() };
        constant?.as_scalar(value.ty(self.ir)).ok()
    }

    fn take_index(&mut self, value: Value) -> Option<u64> {
        if let Constant::Int(index) = self.take(value)? { index.to_u64() } else { None }
    }

    fn compute(&mut self, op: Op) -> Option<Constant> {
        let ir = self.ir;
        let &[result] = op.results(ir) else { return None };
        let ty = result.ty(ir);
        if let Some(insert) = op.cast::<InsertValue>(ir) {
            let whole = self.take(insert.container(ir))?;
            return inserted(whole, ty, integers(insert.position(ir)), self.take(insert.value(ir))?);
        }
        if let Some(extract) = op.cast::<ExtractValue>(ir) {
            let mut part = self.take(extract.container(ir))?;
            let mut part_type = extract.container(ir).ty(ir);
            for &index in integers(extract.position(ir)) {
                part = part.member(part_type, index as u64)?;
                part_type = types::member_at(part_type, &[index])?;
            }
            return Some(part);
        }
        if let Some(insert) = op.cast::<InsertElement>(ir) {
            let whole = self.take(insert.vector(ir))?;
            let index = self.take_index(insert.position(ir))?;
            whole.member(ty, index)?;
            return Some(whole.with_member(index, self.take(insert.value(ir))?));
        }
        if let Some(extract) = op.cast::<ExtractElement>(ir) {
            let vector = extract.vector(ir);
            return self.take(vector)?.member(vector.ty(ir), self.take_index(extract.position(ir))?);
        }
        if let Some(shuffle) = op.cast::<ShuffleVector>(ir) {
            return self.shuffle(shuffle);
        }
        if let Some(address) = op.cast::<GetElementPtr>(ir) {
            return self.address(address);
        }
        let operands: Vec<Constant> = op.operands(ir).iter().map(|&value| self.take(value)).collect::<Option<_>>()?;
        fold(ir, op, &operands, ty)
            .or_else(|| self.fold_lanes(op, &operands, ty))
            .or_else(|| self.spell(op, &operands, ty))
    }

    fn shuffle(&mut self, shuffle: ShuffleVector) -> Option<Constant> {
        let ir = self.ir;
        let ty = shuffle.v1(ir).ty(ir);
        let length = ty.shape()?[0];
        let halves = [self.take(shuffle.v1(ir))?, self.take(shuffle.v2(ir))?];
        let mut shuffled = Constant::Poison;
        for (index, &lane) in (0..).zip(integers(shuffle.mask(ir))).filter(|(_, lane)| **lane >= 0) {
            let half = halves.get((lane / length) as usize)?;
            shuffled = shuffled.with_member(index, half.member(ty, (lane % length) as u64)?);
        }
        Some(shuffled)
    }

    fn address(&mut self, address: GetElementPtr) -> Option<Constant> {
        let ir = self.ir;
        let base = address.base(ir);
        let mut operands = vec![(self.take(base)?, base.ty(ir))];
        for index in address.indices(ir) {
            operands.push(match index {
                Index::Constant(index) => (Constant::Int(ApInt::from_i64(32, index)), Type::I32),
                Index::Dynamic(value) => (self.take(value)?, value.ty(ir)),
            });
        }
        let element = address.elem_type(ir).as_type()?;
        Some(Constant::spelled(self.text, |text| {
            text.put("getelementptr").put(no_wrap_flags(ir, address)).put(" (").ty(element);
            for (operand, ty) in &operands {
                text.put(", ").typed_constant(operand, *ty);
            }
            text.put(")");
        }))
    }

    /// Folds an op on vectors lane by lane.
    fn fold_lanes(&self, op: Op, operands: &[Constant], ty: Type) -> Option<Constant> {
        const MOST_LANES: i64 = 1 << 16;
        let ir = self.ir;
        let types = op.operand_types(ir);
        let lanes = ty.element_count().filter(|&lanes| lanes <= MOST_LANES && !ty.is_scalable())?;
        if types.iter().any(|operand| operand.shape() != ty.shape()) {
            return None;
        }
        (0..lanes as u64).try_fold(Constant::Poison, |vector, lane| {
            let scalar = |(operand, &ty): (&Constant, &Type)| operand.member(ty, lane)?.as_scalar(ty.element()?).ok();
            let scalars: Vec<Constant> = operands.iter().zip(&types).map(scalar).collect::<Option<_>>()?;
            Some(vector.with_member(lane, fold(ir, op, &scalars, ty.element()?)?))
        })
    }

    /// The constant expression for `op`, if LLVM has one.
    fn spell(&mut self, op: Op, operands: &[Constant], ty: Type) -> Option<Constant> {
        /// Expressions cannot share their parts, so each op could double the text.
        const LONGEST: usize = 1 << 20;
        let opcode = op.name(self.ir).as_str().strip_prefix("llvm.")?;
        let is_cast = matches!(opcode, "trunc" | "ptrtoint" | "inttoptr" | "bitcast" | "addrspacecast");
        if !is_cast && !matches!(opcode, "add" | "sub" | "xor") {
            return None;
        }
        let types = op.operand_types(self.ir);
        let spelled = self.text.aside(|text| {
            text.put(opcode).put(" (");
            for (index, (operand, &ty)) in operands.iter().zip(&types).enumerate() {
                text.comma(index).typed_constant(operand, ty);
            }
            if is_cast {
                text.put(" to ").ty(ty);
            }
            text.put(")");
        });
        (spelled.len() <= LONGEST).then(|| Constant::Spelled(spelled.into()))
    }
}

fn inserted(whole: Constant, ty: Type, position: &[i64], part: Constant) -> Option<Constant> {
    let Some((&index, rest)) = position.split_first() else { return Some(part) };
    let old = whole.member(ty, index as u64)?;
    // Dropping its share of the old member lets that be changed in place.
    let whole = whole.with_member(index as u64, Constant::Poison);
    Some(whole.with_member(index as u64, inserted(old, types::member_at(ty, &[index])?, rest, part)?))
}

/// What `op` gives for scalars that are known. Flags that would make it poison are ignored, as any value refines that.
fn fold(ir: &Ir, op: Op, operands: &[Constant], ty: Type) -> Option<Constant> {
    use Constant::{Float, Int};
    let opcode = op.name(ir).as_str().strip_prefix("llvm.")?;
    let predicate = || op.property(ir, "predicate");
    Some(match (opcode, operands) {
        ("select", [Int(condition), if_true, if_false]) => if condition.is_zero() { if_false } else { if_true }.clone(),
        ("icmp", [Int(a), Int(b)]) => Int(ApInt::from_bool(IntPredicate::of(predicate()?)?.holds(a, b))),
        ("fcmp", [Float(a), Float(b)]) => Int(ApInt::from_bool(FloatPredicate::of(predicate()?)?.holds(*a, *b))),
        (_, [Int(a), Int(b)]) => Int(fold_integers(opcode, a, b)?),
        ("fadd", [Float(a), Float(b)]) => Float(*a + *b),
        ("fsub", [Float(a), Float(b)]) => Float(*a - *b),
        ("fmul", [Float(a), Float(b)]) => Float(*a * *b),
        ("fdiv", [Float(a), Float(b)]) => Float(*a / *b),
        ("frem", [Float(a), Float(b)]) => Float(*a % *b),
        ("fneg", [Float(a)]) => Float(-*a),
        ("trunc" | "zext" | "sext", [Int(a)]) => Int(a.resize(ty.width()?, opcode == "sext")),
        ("fptrunc" | "fpext", [Float(a)]) => Float(a.convert(ty.float_format()?, Rounding::NearestEven).0),
        ("sitofp" | "uitofp", [Int(a)]) => Float(ApFloat::from_int(ty.float_format()?, a, opcode == "sitofp")),
        ("fptosi" | "fptoui", [Float(a)]) => a.to_int(ty.width()?, opcode == "fptosi").map_or(Constant::Poison, Int),
        ("bitcast", [same]) if op.operand(ir, 0).ty(ir) == ty => same.clone(),
        ("freeze", [number @ (Int(_) | Float(_))]) => number.clone(),
        _ => return None,
    })
}

fn fold_integers(opcode: &str, a: &ApInt, b: &ApInt) -> Option<ApInt> {
    let shift = || b.to_u64().filter(|&amount| amount < a.width().into()).map(|amount| amount as u32);
    match opcode {
        "add" => Some(a + b),
        "sub" => Some(a - b),
        "mul" => Some(a * b),
        "and" => Some(a & b),
        "or" => Some(a | b),
        "xor" => Some(a ^ b),
        "udiv" => a.udiv(b),
        "sdiv" => a.sdiv(b),
        "urem" => a.urem(b),
        "srem" => a.srem(b),
        "shl" => Some(a.shl(shift()?)),
        "lshr" => Some(a.lshr(shift()?)),
        "ashr" => Some(a.ashr(shift()?)),
        _ => None,
    }
}
