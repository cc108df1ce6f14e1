//! `func.func` becomes `llvm.func`, with the calling convention of `mlir-opt`.

use ir_core::{Attr, InsertPoint, Ir, Name, Op, OpState, Type, Types, Value};
use ir_dialects::func::ops as func;

use super::body::Lowerer;
use super::module::Module;
use super::types::TypeMap;
use super::{Outcome, Refusal, wrappers};
use crate::attrs::enums::LINKAGE_ATTR;
use crate::attrs::hints::MEMORY_EFFECTS;
use crate::ops::Func;
use crate::types::{function, void};

pub(super) const BARE_POINTERS: &str = "llvm.bareptr";
const VARIADIC: &str = "func.varargs";
const LINKAGE: &str = "llvm.linkage";
const READ_NONE: &str = "llvm.readnone";

#[derive(Clone, Copy)]
pub(super) struct Convention {
    /// Whether a memref is one pointer.
    pub is_bare: bool,
}

/// A function's type before and after.
pub(super) struct Signature {
    pub inputs: &'static [Type],
    pub results: &'static [Type],
    /// What each input is passed as.
    pub parameters: Vec<Types>,
    pub result: Option<Type>,
}

impl Signature {
    pub fn flat_parameters(&self) -> Types {
        self.parameters.iter().flatten().copied().collect()
    }
}

pub(super) fn no_memory_effects() -> Attr {
    MEMORY_EFFECTS.attr(&vec![Attr::int(Type::I64, 0); MEMORY_EFFECTS.parameters().len()])
}

/// A list of attribute dictionaries, unless all are empty.
pub(super) fn attribute_lists(lists: Vec<Attr>) -> Option<Attr> {
    lists
        .iter()
        .any(|list| list.as_dictionary().is_some_and(|entries| !entries.is_empty()))
        .then(|| Attr::array(&lists))
}

/// Those of the attributes of argument or result number `index` whose name `keeps` takes. Some name a type, as
/// `llvm.byval` does, which is converted.
pub(super) fn attributes_at(lists: Option<Attr>, index: usize, types: &mut TypeMap, keeps: fn(&[u8]) -> bool) -> Attr {
    let entries = lists.and_then(|lists| lists.as_array()?.get(index)?.as_dictionary()).unwrap_or_default();
    let convert = |&(name, value): &(Name, Attr)| {
        let ty = value.as_type().filter(|_| name.as_bytes().starts_with(b"llvm."));
        (name, ty.and_then(|ty| types.convert(ty).ok()).map_or(value, Attr::from))
    };
    Attr::dictionary(&entries.iter().filter(|entry| keeps(entry.0.as_bytes())).map(convert).collect::<Vec<_>>())
}

/// The attributes of the new parameters and of the new result. Those of a memref that is passed field by field are
/// dropped, as no one field is what they describe.
pub(super) fn with_value_attributes(
    state: OpState,
    ir: &Ir,
    old: Op,
    signature: &Signature,
    types: &mut TypeMap,
) -> OpState {
    let mut arguments = Vec::new();
    if let given @ Some(_) = old.property(ir, "arg_attrs") {
        for (index, parameters) in signature.parameters.iter().enumerate() {
            let keeps: fn(&[u8]) -> bool = if parameters.len() == 1 { |_| true } else { |_| false };
            arguments.extend(vec![attributes_at(given, index, types, keeps); parameters.len()]);
        }
    }
    let mut results = Vec::new();
    if let (&[only], Some(packed)) = (signature.results, signature.result) {
        let is_descriptor = only.is_memref() && crate::types::as_struct(packed).is_some();
        let keeps: fn(&[u8]) -> bool = if is_descriptor { |name| !name.starts_with(b"llvm.") } else { |_| true };
        results.push(attributes_at(old.property(ir, "res_attrs"), 0, types, keeps));
    }
    state.with_optional("arg_attrs", attribute_lists(arguments)).with_optional("res_attrs", attribute_lists(results))
}

pub(super) fn signature(ty: Type, is_bare: bool, types: &mut TypeMap) -> Result<Signature, Refusal> {
    let (inputs, results) = ty.as_function().ok_or("it has no function type")?;
    let parameters = inputs.iter().map(|&input| types.parameters(input, is_bare)).collect::<Result<_, _>>()?;
    Ok(Signature { inputs, results, parameters, result: types.packed(results, is_bare)? })
}

/// An `llvm.func` with the attributes of `old`, apart from those that say how to lower it.
pub(super) fn like(ir: &Ir, old: func::Func, name: Name, ty: Type) -> OpState {
    let is_kept = |entry: &&(Name, Attr)| ![VARIADIC, LINKAGE, READ_NONE].iter().any(|name| entry.0 == *name);
    let state = Func::build().sym_name(name).function_type(ty).sym_visibility(old.sym_visibility(ir));
    let kept: Vec<(Name, Attr)> = old.attributes(ir).iter().filter(is_kept).copied().collect();
    state.no_inline(old.no_inline(ir)).at(old.location(ir)).with_all(&kept)
}

/// Replaces the op. The body moves over as it is, and [receives its arguments](receive_arguments) on its thread.
pub(super) fn lower(ir: &mut Ir, old: func::Func, module: &mut Module<'_>, types: &mut TypeMap) -> Outcome {
    let is_bare = module.pass.options.uses_bare_pointers || old.attribute(ir, BARE_POINTERS).is_some();
    let (inputs, results) = old.signature(ir);
    module.passes_bare_pointers |= is_bare && inputs.iter().chain(results).any(|ty| ty.is_memref());
    let is_variadic = old.attribute(ir, VARIADIC).and_then(Attr::as_bool) == Some(true);
    let needs_wrapper = !is_bare && old.attribute(ir, wrappers::EMIT_C_INTERFACE).is_some();
    let signature = signature(old.function_type(ir).as_type().unwrap_or(Type::NONE), is_bare, types)?;
    let name = old.symbol_name(ir).ok_or("it has no name")?;
    let linkage = old.attribute(ir, LINKAGE);
    if linkage.is_some_and(|linkage| !LINKAGE_ATTR.accepts(linkage)) {
        return Err("its `llvm.linkage` is no `#llvm.linkage`".into());
    }
    if needs_wrapper && is_variadic {
        return Err("a C wrapper cannot pass on a variable number of arguments".into());
    }

    let ty = function(signature.result.unwrap_or_else(void), &signature.flat_parameters(), is_variadic);
    let mut state = like(ir, old, name, ty).with_optional("linkage", linkage);
    if old.attribute(ir, READ_NONE).is_some() {
        state.set("memory_effects", no_memory_effects());
    }
    let state = with_value_attributes(state, ir, *old, &signature, types);
    let is_declaration = old.body(ir).is_empty(ir);
    let body = ir.take_region(*old, 0);
    let new = ir.insert(InsertPoint::Before(*old), state.region(body));
    if needs_wrapper {
        wrappers::add(ir, module, old, new, &signature);
    }
    if !is_declaration {
        module.new_functions.insert(new, Convention { is_bare });
    }
    ir.erase_op(*old);
    Ok(())
}

/// Gives the entry block of a new function its parameters, and says what the old arguments are.
pub(super) fn receive_arguments(l: &mut Lowerer<'_>, function: Op, convention: Convention) {
    let Some(entry) = function.blocks(l).next() else { return };
    let arguments = entry.arguments(l).to_vec();
    l.go_to_start(entry);
    l.retyped_blocks.push((entry, arguments.len()));
    for old in arguments {
        let ty = old.ty(l);
        l.location = old.location(l);
        let types = l.types.parameters(ty, convention.is_bare).unwrap_or_default();
        let parameters: Vec<Value> = types.into_iter().map(|ty| l.ir.add_argument(entry, ty, l.location)).collect();
        if !ty.is_memref() {
            l.define(old, parameters[0]);
        } else if convention.is_bare {
            let parts = l.static_descriptor(ty, parameters[0], parameters[0]);
            l.define_parts(old, parts);
        } else {
            l.define_parts(old, parameters);
        }
    }
}
