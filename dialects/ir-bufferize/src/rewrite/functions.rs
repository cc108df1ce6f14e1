//! Signatures, calls and returns.

use ir_core::{InsertPoint, Ir, Op, OpState, Type, Types, Values};
use ir_dialects::func::ops::{Call, CallIndirect, Func, Return};
use rustc_hash::FxHashMap;

use super::Rewrite;
use crate::buffers::{Layout, common_type, memref_type, uncast};
use crate::build::is_tensor;
use crate::flow::Source;
use crate::one_shot::{Options, argument_attribute};

#[derive(Default)]
pub(crate) struct Signatures {
    /// The new type of each function, from the time when something depends on it.
    types: FxHashMap<Op, Type>,
    /// For each new indirect call, which of its results were tensors.
    indirect_calls: FxHashMap<Op, Vec<bool>>,
}

/// What `ty` becomes in a signature.
fn at_boundary(ty: Type, layout: Layout) -> Type {
    let all = |types: &[Type]| types.iter().map(|&ty| at_boundary(ty, layout)).collect::<Types>();
    match ty.as_function() {
        Some((inputs, results)) => Type::function(&all(inputs), &all(results)),
        None if ty.is_tensor() => layout.memref(ty, None),
        None => ty,
    }
}

fn declared_type(ir: &Ir, function: Func, options: &Options) -> Type {
    let (inputs, results) = function.signature(ir);
    let input =
        |(index, &ty): (usize, &Type)| match argument_attribute(ir, function, index, "bufferization.buffer_layout") {
            Some(layout) if ty.is_tensor() => memref_type(ty, Some(layout), None),
            _ => at_boundary(ty, options.boundary_layout),
        };
    let results: Types = results.iter().map(|&ty| at_boundary(ty, options.boundary_layout)).collect();
    Type::function(&inputs.iter().enumerate().map(input).collect::<Types>(), &results)
}

impl Signatures {
    /// The type of `function`. If its body is not done, its results can no longer follow from that.
    pub fn settle(&mut self, ir: &Ir, function: Func, options: &Options) -> Type {
        *self.types.entry(*function).or_insert_with(|| declared_type(ir, function, options))
    }

    pub fn is_settled(&self, function: Op) -> bool {
        self.types.contains_key(&function)
    }

    pub fn take_indirect_calls(&mut self) -> FxHashMap<Op, Vec<bool>> {
        std::mem::take(&mut self.indirect_calls)
    }
}

impl Rewrite<'_> {
    /// Gives values that are functions of tensors their new types.
    pub(super) fn convert_function_values(&mut self, values: Values) {
        for value in values {
            let ty = value.ty(&self.rw);
            if ty.as_function().is_some() {
                let converted = at_boundary(ty, self.rw.options.boundary_layout);
                self.rw.edit(|ir| ir.set_type(value, converted));
            }
        }
    }

    pub(super) fn function(&mut self, function: Func) {
        let options = self.rw.options;
        let body = function.body(&self.rw);
        let declared =
            self.signatures.types.get(&function).copied().unwrap_or_else(|| declared_type(&self.rw, function, options));
        let (inputs, results) = declared.as_function().unwrap_or_default();
        for (argument, &ty) in body.arguments(&self.rw).to_vec().into_iter().zip(inputs) {
            match is_tensor(&self.rw, argument) {
                true => self.rw.retype(argument, ty),
                false => self.rw.edit(|ir| ir.set_type(argument, ty)),
            }
        }
        self.region(body);

        let exits = body.blocks(&self.rw).filter_map(|block| block.last_op(&self.rw));
        let returns: Vec<Op> = exits.filter(|exit| exit.is::<Return>(&self.rw)).collect();
        let infers =
            options.infers_result_layouts && !returns.is_empty() && !self.signatures.types.contains_key(&function);
        let mut results: Types = results.into();
        for (index, &tensor) in function.signature(&self.rw).1.iter().enumerate().filter(|(_, ty)| ty.is_tensor()) {
            if infers {
                let mut types = Types::new();
                for &exit in &returns {
                    let returned = exit.operand(&self.rw, index);
                    types.push(self.rw.buffer(returned).ty(&self.rw));
                }
                results[index] = common_type(tensor, &types);
            }
            for &op in &returns {
                self.pass_as(Source { op, index }, results[index]);
            }
        }
        let ty = Type::function(inputs, &results);
        self.signatures.types.insert(*function, ty);
        self.rw.set_attribute(function, "function_type", ty);
    }

    /// Does nothing unless `op` is a call.
    pub(super) fn call(&mut self, op: Op) {
        let callee = self.summaries.callees.get(&op).and_then(|callee| callee.cast::<Func>(&self.rw));
        let (ty, first) = match (callee, op.cast::<CallIndirect>(&self.rw)) {
            (Some(callee), _) if op.is::<Call>(&self.rw) => {
                (self.signatures.settle(&self.rw, callee, self.rw.options), 0)
            }
            (_, Some(call)) => (call.callee(&self.rw).ty(&self.rw), 1),
            _ => return,
        };
        let (inputs, results) = ty.as_function().unwrap_or_default();
        for (index, &input) in (first..).zip(inputs) {
            if is_tensor(&self.rw, op.operand(&self.rw, index)) {
                self.pass_as(Source { op, index }, input);
            }
        }
        self.rw.set_insert_point(InsertPoint::Before(op));
        let mut state = OpState::like(&self.rw, op);
        state.result_types = results.into();
        let call = self.rw.insert(state);
        if callee.is_none() {
            let were_tensors = op.results(&self.rw).iter().map(|&result| is_tensor(&self.rw, result)).collect();
            self.signatures.indirect_calls.insert(call, were_tensors);
        }
        let summary = self.summaries.of_call(op);
        let buffer = |index| match summary.and_then(|summary| summary.same_argument(index)) {
            // What was passed may have the more exact type.
            Some(argument) => before_layout_casts(&self.rw, call.operand(&self.rw, argument)),
            None => call.result(&self.rw, index),
        };
        let values: Values = (0..results.len()).map(buffer).collect();
        self.rw.finish(op, &values);
    }
}

fn before_layout_casts(rw: &ir_core::Rewriter<'_>, buffer: ir_core::Value) -> ir_core::Value {
    Some(uncast(rw, buffer)).filter(|inner| inner.ty(rw).shape() == buffer.ty(rw).shape()).unwrap_or(buffer)
}
