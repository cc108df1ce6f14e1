//! From a module of the `llvm` dialect to code and globals in memory.
#![allow(unsafe_code, reason = "it loads libraries, and frees compiled code")]

mod compile;
mod memory;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use ir_opt::ir::{Attr, Name};
use ir_opt::llvm::ops::{AddressOf, Alias, Func, Global, GlobalCtors, Poison, Undef, Zero};
use ir_opt::{Diagnostic, Ir};
use libloading::Library;
use rustc_hash::FxHashMap;

use self::compile::{Code, Job, compile_all, hot_functions, isa};
pub(crate) use self::memory::Memory;
use crate::Options;
use crate::runtime::{Registers, builtin};
use crate::translate::{Abi, Body, Environment, Kept, Layouts, Symbol, write_constant};

/// The runtime has what these have, so they need not be installed.
const UTILITY_LIBRARIES: [&str; 2] = ["mlir_runner_utils", "mlir_c_runner_utils"];

/// A compiled program. It does not need its IR.
pub(crate) struct Image {
    module: Option<JITModule>,
    /// The address of each function, where calls look it up.
    addresses: Box<[AtomicUsize]>,
    /// The globals, and whether each may change.
    pub globals: Vec<(Memory, bool)>,
    /// The trampoline of each entry, and the pieces that it passes.
    pub entries: Vec<(usize, Abi)>,
    /// The functions without arguments that must run first.
    pub initializers: Vec<usize>,
    /// Whether it calls foreign code that takes or gives pointers.
    pub shares_memory: bool,
    kept: Kept,
    libraries: Vec<Library>,
}

impl Drop for Image {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: a call borrows the program, so none of its code runs now.
            unsafe { module.free_memory() };
        }
    }
}

fn open_libraries(options: &Options) -> Result<Vec<Library>, Diagnostic> {
    let mut libraries = Vec::new();
    for path in &options.libraries {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // SAFETY: the user has asked for this code to run.
        match unsafe { Library::new(path) } {
            Ok(library) => libraries.push(library),
            Err(_) if UTILITY_LIBRARIES.iter().any(|utility| name.contains(utility)) => {}
            Err(error) => {
                let reason = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
                return Err(Diagnostic::error(format!("cannot load the library `{}`: {reason}", path.display())));
            }
        }
    }
    #[cfg(unix)]
    libraries.push(libloading::os::unix::Library::this().into());
    Ok(libraries)
}

impl Image {
    /// `entries` are the names of the functions that are called from outside.
    pub fn link(ir: &Ir, entries: &[Name], options: &Options, registers: &Arc<Registers>) -> Result<Image, Diagnostic> {
        let functions: Vec<Func> = ir
            .root()
            .children(ir)
            .filter_map(|op| op.cast::<Func>(ir))
            .filter(|function| !function.body(ir).is_empty(ir))
            .collect();
        let mut image = Image {
            module: None,
            addresses: functions.iter().map(|_| AtomicUsize::new(0)).collect(),
            globals: Vec::new(),
            entries: Vec::new(),
            initializers: Vec::new(),
            shares_memory: false,
            kept: vec![Box::new(Arc::clone(registers))],
            libraries: open_libraries(options)?,
        };
        let hot = options.optimizes.is_none().then(|| hot_functions(ir, &functions));
        let mut symbols = FxHashMap::default();
        let mut numbers = FxHashMap::default();
        let mut jobs = Vec::new();
        for (number, function) in functions.iter().enumerate() {
            let name = function.symbol_name(ir).expect("a function has a name");
            symbols.insert(name, Symbol::Defined(image.addresses[number].as_ptr() as usize));
            numbers.insert(name, number);
            let optimizes = options.optimizes.unwrap_or_else(|| hot.as_ref().is_some_and(|hot| hot.contains(function)));
            jobs.push(Job::Body(Body::Function(*function), optimizes));
        }
        let mut layouts = Layouts::default();
        image.resolve(ir, &mut symbols, &mut jobs, &mut layouts)?;
        let initializers = functions.len()..jobs.len();
        for name in entries {
            let abi = Abi::of_function(ir, functions[numbers[name]], &mut layouts)?;
            jobs.push(Job::Trampoline(abi, image.addresses[numbers[name]].as_ptr() as usize));
        }

        let environment = Environment { ir, options, symbols: &symbols, registers };
        let isas = [isa(false)?, isa(true)?];
        let codes = compile_all(&environment, &jobs, &isas, &mut image.kept)?;
        let starts = image
            .load(&isas[0], &codes)
            .map_err(|error| Diagnostic::error(format!("cannot load the code: {error}")))?;
        for (address, &start) in image.addresses.iter().zip(&starts) {
            address.store(start, Ordering::Relaxed);
        }
        image.initializers = starts[initializers].into();
        image.initializers.extend(constructors(ir).iter().filter_map(|name| Some(starts[*numbers.get(name)?])));
        for (job, start) in jobs.into_iter().zip(starts) {
            if let Job::Trampoline(abi, _) = job {
                image.entries.push((start, abi));
            }
        }
        Ok(image)
    }

    /// Makes the globals, and looks up what is only declared. A name that is not found is an error only where it is used.
    fn resolve(
        &mut self,
        ir: &Ir,
        symbols: &mut FxHashMap<Name, Symbol>,
        jobs: &mut Vec<Job>,
        layouts: &mut Layouts,
    ) -> Result<(), Diagnostic> {
        for op in ir.root().children(ir) {
            let Some(name) = op.symbol_name(ir).filter(|name| !symbols.contains_key(name)) else { continue };
            // SAFETY: the address is only handed to the program, which says what is there.
            let foreign = self.libraries.iter().find_map(|library| {
                unsafe { library.get::<*const u8>(name.as_bytes()) }.ok().map(|found| *found as usize)
            });
            let mut symbol = None;
            if let Some(function) = op.cast::<Func>(ir) {
                symbol = builtin(&name.text()).map(Symbol::Builtin).or(foreign.map(Symbol::Foreign));
                let signature = function.signature(ir);
                let has_pointers =
                    signature.inputs.iter().chain(&signature.result).any(|ty| !ty.is_float() && !ty.is_integer());
                self.shares_memory |=
                    matches!(symbol, Some(Symbol::Foreign(_))) && has_pointers && !signature.is_variadic;
            } else if let Some(global) = op.cast::<Global>(ir) {
                let is_declared = global.value(ir).is_none() && global.initializer(ir).is_empty(ir);
                let is_external = global.linkage(ir) == ir_opt::llvm::attrs::Linkage::External.into();
                symbol =
                    if is_declared && is_external { foreign } else { Some(self.define(ir, global, jobs, layouts)?) }
                        .map(Symbol::Global);
            }
            symbols.extend(symbol.map(|symbol| (name, symbol)));
        }
        for alias in ir.root().children(ir).filter_map(|op| op.cast::<Alias>(ir)) {
            let target = alias
                .initializer(ir)
                .ops(ir)
                .last()
                .and_then(|exit| exit.operands(ir).first()?.producer::<AddressOf>(ir));
            let symbol = target.and_then(|target| symbols.get(&target.global_name(ir).as_flat_symbol_ref()?).copied());
            symbols.extend(alias.symbol_name(ir).zip(symbol));
        }
        Ok(())
    }

    fn define(
        &mut self,
        ir: &Ir,
        global: Global,
        jobs: &mut Vec<Job>,
        layouts: &mut Layouts,
    ) -> Result<usize, Diagnostic> {
        let ty = global.global_type(ir).as_type().expect("it is a type");
        let refuse = |reason: &str| global.error(ir, format!("cannot be run: {reason}"));
        let layout = layouts.of(ty).ok_or_else(|| refuse("its type has no size"))?;
        let alignment = global.alignment(ir).and_then(Attr::as_i64).map_or(layout.alignment, |stated| stated as u64);
        let mut memory =
            Memory::new(layout.size, alignment.max(1)).ok_or_else(|| refuse("there is no memory for it"))?;
        let initializer = global.initializer(ir);
        let returned = initializer.ops(ir).last().and_then(|exit| exit.operands(ir).first()?.op(ir));
        if let Some(value) = global.value(ir) {
            let bytes = &mut memory.bytes()[..layout.size as usize];
            write_constant(ir, layouts, value, ty, bytes)
                .ok_or_else(|| refuse("its value is not made of numbers, or its resource is missing"))?;
        } else if returned.is_some_and(|op| !op.is::<Zero>(ir) && !op.is::<Undef>(ir) && !op.is::<Poison>(ir)) {
            jobs.push(Job::Body(Body::Initializer(initializer, memory.address), false));
        }
        let address = memory.address;
        self.globals.push((memory, global.constant(ir).is_none()));
        Ok(address)
    }

    /// It gives where each piece of code starts.
    fn load(&mut self, isa: &OwnedTargetIsa, codes: &[Code]) -> Result<Vec<usize>, Box<cranelift_module::ModuleError>> {
        let module = self
            .module
            .insert(JITModule::new(JITBuilder::with_isa(Arc::clone(isa), cranelift_module::default_libcall_names())));
        let signature = module.make_signature();
        let mut ids = Vec::new();
        for code in codes {
            let id = module.declare_anonymous_function(&signature)?;
            module.define_function_bytes(id, code.alignment, &code.bytes, &code.relocations)?;
            ids.push(id);
        }
        module.finalize_definitions()?;
        Ok(ids.into_iter().map(|id| module.get_finalized_function(id) as usize).collect())
    }
}

/// The names of the global constructors, in the order in which they run.
fn constructors(ir: &Ir) -> Vec<Name> {
    let mut all = Vec::new();
    for op in ir.root().children(ir).filter(|op| op.is::<GlobalCtors>(ir)) {
        let [names, priorities] =
            ["ctors", "priorities"].map(|name| op.property(ir, name).and_then(Attr::as_array).unwrap_or_default());
        all.extend(
            priorities
                .iter()
                .zip(names)
                .filter_map(|(priority, name)| Some((priority.as_i64()?, name.as_flat_symbol_ref()?))),
        );
    }
    all.sort_by_key(|&(priority, _)| priority);
    all.into_iter().map(|(_, name)| name).collect()
}
