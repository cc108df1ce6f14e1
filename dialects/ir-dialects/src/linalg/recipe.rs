//! The body of a structured op as data, from which it is both made and recognized.

use ir_core::{Attr, Block, InsertPoint, Ir, OpName, OpState, Region, Traits, Type, Value, Values};
use smallvec::SmallVec;

use super::ops::Yield;
use super::structured::payload_type;

/// A value of the body.
#[derive(Clone, Copy)]
pub(super) struct Term {
    source: Source,
    pub(super) ty: Type,
}

#[derive(Clone, Copy)]
enum Source {
    Argument(usize),
    Step(usize),
}

impl Term {
    pub(super) fn argument(index: usize, ty: Type) -> Term {
        Term { source: Source::Argument(index), ty }
    }
}

/// An op of the body, which has one result and no flags.
pub(super) struct Step {
    pub(super) name: OpName,
    pub(super) operands: SmallVec<[Term; 3]>,
    pub(super) ty: Type,
    /// Its first property, if it needs one.
    pub(super) property: Option<Attr>,
    /// What it folds to. Passes replace such a step by a constant outside the body.
    pub(super) constant: Option<Attr>,
}

impl Step {
    pub(super) fn new(name: OpName, operands: &[Term], ty: Type) -> Step {
        Step { name, operands: SmallVec::from_slice(operands), ty, property: None, constant: None }
    }
}

/// The ops of a body in order, without its terminator.
#[derive(Default)]
pub(super) struct Recipe {
    steps: SmallVec<[Step; 4]>,
}

impl Recipe {
    pub(super) fn push(&mut self, step: Step) -> Term {
        let term = Term { source: Source::Step(self.steps.len()), ty: step.ty };
        self.steps.push(step);
        term
    }

    /// Makes a body that yields `result`, for the op that `owner` describes.
    pub(super) fn build(&self, ir: &mut Ir, owner: &OpState, result: Term) -> Region {
        new_body(ir, owner, |ir, body| {
            let mut made = Values::new();
            let value_of = |ir: &Ir, made: &[Value], term: Term| match term.source {
                Source::Argument(index) => body.argument(ir, index),
                Source::Step(index) => made[index],
            };
            for step in &self.steps {
                let operands: Values = step.operands.iter().map(|&term| value_of(ir, &made, term)).collect();
                let mut state = OpState::new(step.name, owner.location).operands(&operands).result(step.ty);
                if step.property.is_some() {
                    state.set_property_at(0, step.property);
                }
                made.push(ir.insert(InsertPoint::End(body), state).result(ir, 0));
            }
            value_of(ir, &made, result)
        })
    }

    /// Whether `body` yields `result` and holds nothing else. Its constants may have been folded, moved out, or
    /// made the right operand of a commutative op.
    pub(super) fn describes(&self, ir: &Ir, body: Block, result: Term) -> bool {
        let Some(exit) = body.last_op(ir) else { return false };
        matches!(*exit.operands(ir), [value] if self.is_term(ir, body, value, result))
            && body.ops(ir).all(|op| op.attributes(ir).is_empty() && (op == exit || !op.is_unused(ir)))
    }

    fn is_term(&self, ir: &Ir, body: Block, value: Value, term: Term) -> bool {
        let step = match term.source {
            Source::Argument(index) => return body.arguments(ir).get(index) == Some(&value),
            Source::Step(index) => &self.steps[index],
        };
        if step.constant.is_some() && value.constant(ir) == step.constant {
            return true;
        }
        let Some(op) = value.op(ir).filter(|op| op.name(ir) == step.name && op.block(ir) == Some(body)) else {
            return false;
        };
        let operands = op.operands(ir);
        let is_operand = |(&operand, &term): (&Value, &Term)| self.is_term(ir, body, operand, term);
        let may_be_swapped = || op.has(ir, Traits::COMMUTATIVE) && operands[1].constant(ir).is_some();
        value.ty(ir) == step.ty
            && op.properties(ir).all(|(_, found)| Some(found) == step.property || found.as_enum() == Some(0))
            && (operands.iter().zip(&step.operands).all(is_operand)
                || may_be_swapped() && operands.iter().rev().zip(&step.operands).all(is_operand))
    }
}

/// Makes a region that takes an element of each operand of `owner`, and yields what `fill` gives.
pub(super) fn new_body(ir: &mut Ir, owner: &OpState, fill: impl FnOnce(&mut Ir, Block) -> Value) -> Region {
    let region = ir.create_region();
    let body = ir.append_block(region);
    for operand in &owner.operands {
        ir.add_argument(body, payload_type(operand.ty(ir)), owner.location);
    }
    let value = fill(ir, body);
    ir.insert(InsertPoint::End(body), Yield::at(owner.location).operand(value));
    region
}
