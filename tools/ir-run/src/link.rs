//! From a module of the `llvm` dialect to code and globals in memory.
#![allow(unsafe_code, reason = "it loads libraries, and owns memory that compiled code writes")]

use std::alloc::Layout;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir as clif};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, ModuleReloc};
use ir_opt::ir::{Attr, Name, Op};
use ir_opt::llvm::ops::{AddressOf, Alias, Call, Func, Global, GlobalCtors, Poison, Undef, Zero};
use ir_opt::{Diagnostic, Ir};
use libloading::Library;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::runtime::{Registers, builtin};
use crate::translate::{Abi, Body, Environment, Kept, Layouts, Symbol, trampoline, translate, write_constant};

/// The runtime has what these have, so they need not be installed.
const UTILITY_LIBRARIES: [&str; 2] = ["mlir_runner_utils", "mlir_c_runner_utils"];

/// Zeroed memory that compiled code may write.
pub(crate) struct Memory {
    pub address: usize,
    layout: Layout,
}

impl Memory {
    pub fn new(size: u64, alignment: u64) -> Option<Self> {
        let layout = Layout::from_size_align(usize::try_from(size.max(1)).ok()?, alignment as usize).ok()?;
        // SAFETY: the size is not 0.
        let address = unsafe { std::alloc::alloc_zeroed(layout) } as usize;
        (address != 0).then_some(Self { address, layout })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: it is this one's allocation, and no compiled code runs while it is borrowed.
        unsafe { std::slice::from_raw_parts_mut(self.address as *mut u8, self.layout.size()) }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { std::alloc::dealloc(self.address as *mut u8, self.layout) };
    }
}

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

fn isa(optimizes: bool) -> Result<OwnedTargetIsa, Diagnostic> {
    let mut flags = settings::builder();
    let choices = [
        ("opt_level", if optimizes { "speed" } else { "none" }),
        ("regalloc_algorithm", if optimizes { "backtracking" } else { "single_pass" }),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ];
    for (name, value) in choices {
        flags.set(name, value).expect("Cranelift has these settings");
    }
    let refuse = |reason: String| Diagnostic::error(format!("programs cannot run on this processor: {reason}"));
    let builder = cranelift_native::builder().map_err(|reason| refuse(reason.into()))?;
    builder.finish(settings::Flags::new(flags)).map_err(|error| refuse(error.to_string()))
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

/// The functions that have a loop, or that may run many times in one run.
fn hot_functions(ir: &Ir, functions: &[Func]) -> FxHashSet<Op> {
    let by_name: FxHashMap<Name, Func> =
        functions.iter().filter_map(|&function| Some((function.symbol_name(ir)?, function))).collect();
    let named = |op: Op| {
        let reference = op
            .cast::<Call>(ir)
            .and_then(|call| call.callee(ir))
            .or_else(|| Some(op.cast::<AddressOf>(ir)?.global_name(ir)));
        by_name.get(&reference?.as_flat_symbol_ref()?).copied()
    };
    let has_loop = |function: &Func| {
        let mut seen = FxHashSet::default();
        function
            .body(ir)
            .blocks(ir)
            .any(|block| seen.insert(block) && block.successors(ir).iter().any(|target| seen.contains(target)))
    };
    let graph = ir_opt::pass::CallGraph::new(ir, ir.root());
    let recursive =
        graph.bottom_up().into_iter().filter(|group| group.len() > 1).flatten().filter_map(|op| op.cast::<Func>(ir));
    let calls_itself =
        |function: &Func| function.body(ir).ops(ir).any(|op| named(op).is_some_and(|callee| *callee == **function));
    let mut pending: Vec<Func> = functions
        .iter()
        .copied()
        .filter(|function| has_loop(function) || calls_itself(function))
        .chain(recursive)
        .collect();
    let mut hot = FxHashSet::default();
    while let Some(function) = pending.pop() {
        if hot.insert(*function) {
            pending.extend(function.body(ir).ops(ir).filter_map(named));
        }
    }
    hot
}

enum Job {
    Body(Body, bool),
    Trampoline(Abi, usize),
}

struct Code {
    bytes: Vec<u8>,
    alignment: u64,
    relocations: Vec<ModuleReloc>,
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

fn compile(function: clif::Function, isa: &OwnedTargetIsa, context: &mut Context) -> Result<Code, String> {
    context.clear();
    context.func = function;
    context.compile(&**isa, &mut ControlPlane::default()).map_err(|error| format!("{:?}", error.inner))?;
    let code = context.compiled_code().expect("it was just compiled");
    // Calls go through addresses, so only Cranelift's own helpers are relocated, and nothing names the function itself.
    let id = FuncId::from_u32(0);
    Ok(Code {
        bytes: code.code_buffer().into(),
        alignment: code.buffer.alignment.into(),
        relocations: code
            .buffer
            .relocs()
            .iter()
            .map(|relocation| ModuleReloc::from_mach_reloc(relocation, &context.func, id))
            .collect(),
    })
}

/// The error is that of the first job that has one, on any number of threads.
fn compile_all(
    environment: &Environment<'_>,
    jobs: &[Job],
    isas: &[OwnedTargetIsa; 2],
    kept: &mut Kept,
) -> Result<Vec<Code>, Diagnostic> {
    let ir = environment.ir;
    let runs = ir.context().map_runs(jobs, |run| {
        let mut context = Context::new();
        let mut layouts = Layouts::default();
        let mut kept = Kept::new();
        let code = |job: &Job| {
            let isa = &isas[usize::from(matches!(job, Job::Body(_, true)))];
            let function = match job {
                Job::Body(body, _) => translate(environment, *body, &**isa, &mut layouts, &mut kept)?,
                Job::Trampoline(abi, entry) => trampoline(abi, *entry, &**isa),
            };
            let place = if let Job::Body(Body::Function(function), _) = job { **function } else { ir.root() };
            compile(function, isa, &mut context)
                .map_err(|reason| place.error(ir, format!("cannot be compiled: {reason}")))
        };
        (run.iter().map(code).collect::<Result<Vec<Code>, Diagnostic>>(), kept)
    });
    let mut codes = Vec::new();
    for (run, own) in runs {
        codes.extend(run?);
        kept.extend(own);
    }
    Ok(codes)
}
