//! The functions and strings that lowered code needs. Threads note them, and they are declared afterwards.

use ir_core::{Attr, Diagnostic, InsertPoint, Ir, Name, Op, OpState, Type, Value};
use ir_dialects::func::ops as func;
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Lowerer;
use crate::attrs::Linkage;
use crate::ops::{AddressOf, Call, Func, Global};
use crate::types::{array, function, pointer, void};

pub(super) enum Need {
    /// A call whose callee may not be declared.
    Function(Call),
    /// An `addressof` that is to name a global with this text. For now it names the stem of that name.
    String(AddressOf, Attr),
}

impl Lowerer<'_> {
    pub fn call_runtime(&mut self, name: &str, arguments: &[Value], result: Option<Type>) -> Op {
        let callee = Attr::symbol_ref(Name::new(name));
        let call = self.insert(Call::build(arguments, &[]).result(result).callee(callee).at(self.location));
        self.needs.extend(call.cast(self.ir).map(Need::Function));
        call
    }

    /// The address of `text` with a zero after it.
    pub fn string(&mut self, stem: &str, text: Attr) -> Value {
        let state = AddressOf::build().res(pointer(0)).global_name(Attr::symbol_ref(Name::new(stem))).at(self.location);
        let address = self.ir.insert(self.point, state);
        self.needs.extend(address.cast(self.ir).map(|address| Need::String(address, text)));
        address.result(self, 0)
    }
}

/// The strings that have a global so far.
#[derive(Default)]
struct Strings {
    names: FxHashMap<(Op, Attr), Name>,
    /// The names of all symbols, by module.
    taken: FxHashMap<Op, FxHashSet<Name>>,
    count: usize,
}

pub(super) fn provide(ir: &mut Ir, needs: Vec<Need>) -> Result<(), Diagnostic> {
    let mut strings = Strings::default();
    for need in needs {
        match need {
            Need::Function(call) => declare(ir, call)?,
            Need::String(address, text) => define_string(ir, &mut strings, address, text)?,
        }
    }
    Ok(())
}

fn module_around(ir: &Ir, user: Op) -> Result<Op, Diagnostic> {
    let error = || Diagnostic::error("this needs a declaration, but is in no module").at(user.location(ir));
    user.symbol_table(ir).ok_or_else(error)
}

fn add_symbol(ir: &mut Ir, module: Op, state: OpState) {
    let body = module.blocks(ir).next().expect("the module holds the op that needs the symbol");
    ir.insert(InsertPoint::start(ir, body), state);
}

/// Declares the callee, or makes the call fit what the module already has by that name.
fn declare(ir: &mut Ir, call: Call) -> Result<(), Diagnostic> {
    let Some(callee) = call.callee(ir) else { return Ok(()) };
    let Some(name) = callee.as_flat_symbol_ref() else { return Ok(()) };
    let location = call.location(ir);
    let inputs = call.operand_types(ir);
    let results = call.result_types(ir);
    let ty = function(results.first().copied().unwrap_or_else(void), &inputs, false);
    let module = module_around(ir, *call)?;
    let Some(existing) = ir.lookup_symbol(*call, name) else {
        add_symbol(ir, module, Func::build().sym_name(name).function_type(ty).at(location));
        return Ok(());
    };
    let declared_type = existing.property(ir, "function_type").and_then(Attr::as_type);
    let here = InsertPoint::Before(*call);
    let replacement = if declared_type == Some(ty) {
        return Ok(());
    } else if existing.is::<func::Func>(ir) && declared_type == Some(Type::function(&inputs, &results)) {
        func::Call::build(call.operands(ir)).outputs(&results).callee(callee).at(location)
    } else if existing.cast::<Func>(ir).is_some_and(|other| other.body(ir).is_empty(ir)) {
        // It is the same C function, declared in another way: `puts` with its result, say.
        let address = ir.insert(here, AddressOf::build().res(pointer(0)).global_name(callee).at(location));
        let operands = [address.results(ir), call.operands(ir)].concat();
        Call::build(&operands, &[]).result(results.first().copied()).at(location)
    } else {
        let message = format!("this needs the function `{name}` of type `{ty}`, but that name is taken");
        return Err(Diagnostic::error(message).at(location).with_note(existing.location(ir), "it is taken here"));
    };
    let mut rewriter = ir_core::Rewriter::new(ir);
    rewriter.set_insert_point(here);
    rewriter.replace_with(call, replacement);
    Ok(())
}

fn define_string(ir: &mut Ir, strings: &mut Strings, address: AddressOf, text: Attr) -> Result<(), Diagnostic> {
    let Some(stem) = address.global_name(ir).as_flat_symbol_ref() else { return Ok(()) };
    let module = module_around(ir, *address)?;
    let taken = strings
        .taken
        .entry(module)
        .or_insert_with(|| module.children(ir).filter_map(|op| op.symbol_name(ir)).collect());
    let name = *strings.names.entry((module, text)).or_insert_with(|| {
        let mut name = stem;
        while !taken.insert(name) {
            name = Name::new(format!("{stem}_{}", strings.count));
            strings.count += 1;
        }
        let bytes = [&text.as_bytes().map_or(Vec::new(), |bytes| bytes.to_vec())[..], &[0]].concat();
        let global = Global::build().sym_name(name).global_type(array(Type::I8, bytes.len() as u64));
        let global = global.linkage(Linkage::Private).constant(Attr::UNIT).value(Attr::string(bytes));
        add_symbol(ir, module, global.at(address.location(ir)));
        name
    });
    ir.set_attribute(*address, "global_name", Attr::symbol_ref(name));
    Ok(())
}
