//! Having Cranelift compile functions, on threads, and choosing which of them it optimizes.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir as clif};
use cranelift_module::{FuncId, ModuleReloc};
use ir_opt::ir::{Name, Op};
use ir_opt::llvm::ops::{AddressOf, Call, Func};
use ir_opt::{Diagnostic, Ir};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::translate::{Abi, Body, Environment, Kept, Layouts, trampoline, translate};

pub(super) fn isa(optimizes: bool) -> Result<OwnedTargetIsa, Diagnostic> {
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

/// The functions that have a loop, or that may run many times in one run.
pub(super) fn hot_functions(ir: &Ir, functions: &[Func]) -> FxHashSet<Op> {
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

pub(super) enum Job {
    Body(Body, bool),
    Trampoline(Abi, usize),
}

pub(super) struct Code {
    pub bytes: Vec<u8>,
    pub alignment: u64,
    pub relocations: Vec<ModuleReloc>,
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
pub(super) fn compile_all(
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
