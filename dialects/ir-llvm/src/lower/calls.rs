//! Calls and returns.

use ir_core::{Attr, Op, OpState, Type, Value};
use ir_dialects::func::ops as func;

use super::body::Lowerer;
use super::functions::{BARE_POINTERS, signature, with_value_attributes};
use super::types::is_unranked;
use super::{Outcome, Refusal, Rules, rules};
use crate::ops::{AddressOf, Call, Func, Return};
use crate::types::pointer;

pub(super) const RULES: Rules = rules! {
    func::Call => direct_call,
    func::CallIndirect => indirect_call,
    func::Constant => address_of_function,
    func::Return => leave,
};

fn lowered_function(l: &Lowerer<'_>, user: Op, symbol: Attr) -> Result<Func, Refusal> {
    let function = symbol.as_flat_symbol_ref().and_then(|name| l.module.symbol(l, user, name)?.cast(l));
    function.ok_or_else(|| format!("the function `{symbol}` has not been lowered").into())
}

fn is_bare(l: &Lowerer<'_>, function: Op) -> bool {
    l.options.uses_bare_pointers || function.attribute(l, BARE_POINTERS).is_some()
}

fn address_of_function(l: &mut Lowerer<'_>, op: func::Constant) -> Outcome {
    let function = lowered_function(l, *op, op.value(l))?;
    let (inputs, results) = op.function(l).ty(l).as_function().unwrap_or_default();
    if is_bare(l, *function) != l.options.uses_bare_pointers && inputs.iter().chain(results).any(|ty| ty.is_memref()) {
        return Err("the function takes bare pointers, which an indirect call would not know".into());
    }
    let address = l.emit(AddressOf::build().res(pointer(0)).global_name(op.value(l)).at(l.location));
    l.give(*op, address)
}

fn direct_call(l: &mut Lowerer<'_>, op: func::Call) -> Outcome {
    let callee = lowered_function(l, *op, op.callee(l))?;
    let variadic_type = Some(callee.function_type(l)).filter(|_| callee.signature(l).is_variadic);
    call(l, *op, None, is_bare(l, *callee), &|l, state| {
        state
            .with("callee", op.callee(l))
            .with("CConv", callee.CConv(l))
            .with_optional("var_callee_type", variadic_type)
            .with_optional("no_inline", op.no_inline(l))
    })
}

fn indirect_call(l: &mut Lowerer<'_>, op: func::CallIndirect) -> Outcome {
    let callee = l.value(op.callee(l));
    call(l, *op, Some(callee), l.options.uses_bare_pointers, &|_, state| state)
}

/// The descriptor of an unranked result comes on the heap. It moves to the caller's stack, where all others are.
fn call(
    l: &mut Lowerer<'_>,
    op: Op,
    callee: Option<Value>,
    is_bare: bool,
    describe: &dyn Fn(&Lowerer<'_>, OpState) -> OpState,
) -> Outcome {
    let arguments = op.operands_named(l, "arguments").to_vec();
    let signature = signature(Type::function(&l.types_of(&arguments), &op.result_types(l)), is_bare, &mut l.types)?;
    let mut operands: Vec<Value> = callee.into_iter().collect();
    for argument in arguments {
        match (argument.ty(l).is_memref(), is_bare) {
            (false, _) => operands.push(l.value(argument)),
            (true, false) => operands.extend(l.parts(argument)),
            (true, true) => operands.push(l.descriptor(argument).aligned()),
        }
    }
    let state = describe(l, Call::build(&operands, &[]).result(signature.result).at(l.location));
    let state = with_value_attributes(state, l.ir, op, &signature, &mut l.types);
    let call = l.insert(l.with_attributes_of(state, op));

    let results = op.results(l).to_vec();
    for (index, &old) in (0..).zip(&results) {
        let packed = call.result(l, 0);
        let new = if results.len() == 1 { packed } else { l.member(packed, &[index]) };
        let ty = old.ty(l);
        if is_unranked(ty) {
            let parts = l.move_descriptor_to_stack(ty, new);
            l.define_parts(old, parts);
        } else if ty.is_memref() && is_bare {
            let parts = l.static_descriptor(ty, new, new);
            l.define_parts(old, parts);
        } else {
            l.define(old, new);
        }
    }
    Ok(())
}

/// Several results are returned as a struct. An unranked descriptor is copied to the heap, as the stack is about to go.
fn leave(l: &mut Lowerer<'_>, op: func::Return) -> Outcome {
    let convention = op.parent(l).and_then(|function| l.module.new_functions.get(&function));
    let is_bare = convention.ok_or("its function has not been lowered")?.is_bare;
    let packed = l.types.packed(&op.operand_types(l.ir), is_bare)?;
    let mut values = Vec::new();
    for old in op.values(l).to_vec() {
        values.push(match old.ty(l) {
            ty if is_unranked(ty) => l.copy_descriptor_to_heap(old),
            ty if ty.is_memref() && is_bare => l.descriptor(old).aligned(),
            _ => l.value(old),
        });
    }
    let result = packed.map(|ty| match values[..] {
        [only] => only,
        _ => (0..).zip(values).fold(l.poison(ty), |all, (index, value)| l.with_member(all, &[index], value)),
    });
    l.terminate(l.with_attributes_of(Return::build(result).at(l.location), *op));
    Ok(())
}
