//! The `_mlir_ciface_` functions, which C can call and define. They take each descriptor by pointer, and give a result
//! that is a struct through a pointer before the other parameters.

use ir_core::{Attr, Block, InsertPoint, Ir, Name, Op, Type, Value};
use ir_dialects::func::ops as func;

use super::body::Lowerer;
use super::functions::{Signature, attribute_lists, attributes_at, like};
use super::module::Module;
use super::types::{TypeMap, leaves};
use crate::attrs::Linkage;
use crate::ops::{Call, Return};
use crate::types::{as_struct, function, pointer, void};

pub(super) const EMIT_C_INTERFACE: &str = "llvm.emit_c_interface";

/// The type of the result, if it goes through a pointer.
fn indirect_result(signature: &Signature) -> Option<Type> {
    signature.result.filter(|&ty| as_struct(ty).is_some())
}

/// Whether an attribute of a memref could be true of its descriptor too.
fn suits_descriptor(name: &[u8]) -> bool {
    name != b"llvm.align" && !name.starts_with(b"llvm.dereferenceable")
}

/// Adds the wrapper of `old`, which has become `new`. If `old` is only declared, then C defines the wrapper, and `new`
/// gets a body that calls it.
pub(super) fn add(ir: &mut Ir, module: &Module<'_>, old: func::Func, new: Op, signature: &Signature) {
    let mut types = TypeMap::new(module.index_width);
    let indirect = indirect_result(signature);
    let mut parameters: Vec<Type> = indirect.map(|_| pointer(0)).into_iter().collect();
    let mut attributes = vec![Attr::dictionary(&[]); parameters.len()];
    for (index, (input, own)) in signature.inputs.iter().zip(&signature.parameters).enumerate() {
        parameters.push(if input.is_memref() { pointer(0) } else { own[0] });
        let keeps = if input.is_memref() { suits_descriptor } else { |_: &[u8]| true };
        attributes.push(attributes_at(old.arg_attrs(ir), index, &mut types, keeps));
    }
    let direct = signature.result.filter(|_| indirect.is_none());
    let Some(name) = old.symbol_name(ir) else { return };
    let wrapper_name = Name::new([b"_mlir_ciface_", name.as_bytes()].concat());
    let state = like(ir, old, wrapper_name, function(direct.unwrap_or_else(void), &parameters, false))
        .with_optional("arg_attrs", attribute_lists(attributes))
        .with_optional("res_attrs", new.property(ir, "res_attrs").filter(|_| direct.is_some()));
    let wrapper = ir.insert(InsertPoint::after(ir, new), state);

    if new.region(ir, 0).is_empty(ir) {
        ir.set_attribute(new, "linkage", Linkage::Private);
        // Passing descriptors by pointer reads and writes memory.
        ir.remove_attribute(new, "memory_effects");
        let mut l = Lowerer::new(ir, module, new);
        let entry = start_body(&mut l, new, &signature.flat_parameters());
        call_wrapper(&mut l, entry, wrapper_name, signature);
        l.finish(&[]);
    } else {
        let mut l = Lowerer::new(ir, module, wrapper);
        let entry = start_body(&mut l, wrapper, &parameters);
        call_wrapped(&mut l, entry, new, signature);
        l.finish(&[]);
    }
}

fn start_body(l: &mut Lowerer<'_>, function: Op, parameters: &[Type]) -> Block {
    let entry = l.ir.append_block(function.region(l.ir, 0));
    for &ty in parameters {
        l.ir.add_argument(entry, ty, l.location);
    }
    l.go_to_start(entry);
    entry
}

fn call_wrapped(l: &mut Lowerer<'_>, entry: Block, wrapped: Op, signature: &Signature) {
    let mut parameters = entry.arguments(l).to_vec();
    let result_address = indirect_result(signature).map(|_| parameters.remove(0));
    let mut arguments = Vec::new();
    for (&input, parameter) in signature.inputs.iter().zip(parameters) {
        if input.is_memref() {
            let ty = l.ty(input);
            let descriptor = l.load(parameter, ty);
            arguments.extend(leaves(ty).into_iter().map(|leaf| l.member(descriptor, &leaf.0)));
        } else {
            arguments.push(parameter);
        }
    }
    let call =
        Call::build(&arguments, &[]).result(signature.result).callee(wrapped.symbol_name(l).map(Attr::symbol_ref));
    let call = l.insert(call.CConv(wrapped.property(l, "CConv")).at(l.location));
    let mut result = call.results(l).first().copied();
    if let Some(address) = result_address
        && let Some(value) = result.take()
    {
        l.store(value, address);
    }
    l.terminate(Return::build(result).at(l.location));
}

fn call_wrapper(l: &mut Lowerer<'_>, entry: Block, wrapper: Name, signature: &Signature) {
    let indirect = indirect_result(signature).map(|ty| (l.stack_slot(ty), ty));
    let mut arguments: Vec<Value> = indirect.map(|(address, _)| address).into_iter().collect();
    let parameters = entry.arguments(l).to_vec();
    let mut rest = &parameters[..];
    for (&input, own) in signature.inputs.iter().zip(&signature.parameters) {
        let (fields, later) = rest.split_at(own.len());
        rest = later;
        if input.is_memref() {
            let ty = l.ty(input);
            let descriptor = l.assemble(ty, fields);
            let address = l.stack_slot(ty);
            l.store(descriptor, address);
            arguments.push(address);
        } else {
            arguments.push(fields[0]);
        }
    }
    let direct = signature.result.filter(|_| indirect.is_none());
    let call = l.insert(Call::build(&arguments, &[]).result(direct).callee(Attr::symbol_ref(wrapper)).at(l.location));
    let result = match indirect {
        Some((address, ty)) => Some(l.load(address, ty)),
        None => call.results(l).first().copied(),
    };
    l.terminate(Return::build(result).at(l.location));
}
