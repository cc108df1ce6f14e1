//! The passes and their options.

use ir_core::{Attr, Diagnostic, Ir, Op};
use ir_dialects::func::ops::Func;
use ir_lower::for_llvm::COMPLEX_RANGE;
use ir_pass::{OptionInfo, OptionKind, Pass, PassContext, PassInfo, PassOptions, PassOutcome};

use super::module::ToLlvm;
use super::wrappers::EMIT_C_INTERFACE;
use super::{Options, stack};

/// The passes that lower to `llvm`, for [`PassRegistry::with_passes`](ir_pass::PassRegistry::with_passes).
pub static PASSES: &[PassInfo] =
    &[ALL, ARITH, CF, COMPLEX, FUNC, INDEX, MATH, MEMREF, UB, VECTOR, REQUEST_WRAPPERS, stack::PASS];

const DIALECTS: &[&str] = &["arith", "builtin", "cf", "complex", "func", "index", "math", "memref", "ub", "vector"];

const fn flag(name: &'static str, summary: &'static str) -> OptionInfo {
    OptionInfo::new(name, OptionKind::Bool, "false", summary)
}

const INDEX_WIDTH: OptionInfo =
    OptionInfo::new("index-bitwidth", OptionKind::Integer, "0", "The bits of an `index`; 0 asks the data layout");
const BARE_POINTERS: OptionInfo =
    flag("use-bare-ptr-memref-call-conv", "Pass a memref of static shape and layout as one pointer");
const ALIGNED_ALLOC: OptionInfo = flag("use-aligned-alloc", "Allocate with `aligned_alloc` instead of `malloc`");
const GENERIC_ALLOCATOR: OptionInfo =
    flag("use-generic-functions", "Call `_mlir_memref_to_llvm_alloc` and its kin instead of the C library");
const REASSOCIATE: OptionInfo = flag("reassociate-fp-reductions", "Let LLVM reduce floats in any order");
const VECTOR_ALIGNMENT: OptionInfo =
    flag("use-vector-alignment", "Assume that a vector in memory is aligned as a whole");
const APPROXIMATE_LOG1P: OptionInfo =
    OptionInfo::new("approximate-log1p", OptionKind::Bool, "true", "Compute `log1p` from `log`, instead of leaving it");
const FILTER: OptionInfo = OptionInfo::new("filter-dialects", OptionKind::List, "", "Lower only these dialects");
const COMPLETE: OptionInfo = flag("complete", "Call the C library where needed, and let no other op stay");

const FOR_ONE_TARGET: &str = "Has no effect: the ops of that target's dialect stay";

/// Each row gives a pass for one dialect, with its options.
macro_rules! dialect_passes {
    ($($constant:ident = $name:literal, $dialect:literal, $options:expr;)*) => {$(
        const $constant: PassInfo =
            PassInfo::new($name, concat!("Lower the dialect ", $dialect, " to llvm"), |options, _| {
                create($constant, &[$dialect], options)
            })
            .with_options($options);
    )*};
}

dialect_passes! {
    ARITH = "convert-arith-to-llvm", "arith", &[INDEX_WIDTH];
    CF = "convert-cf-to-llvm", "cf", &[INDEX_WIDTH];
    COMPLEX = "convert-complex-to-llvm", "complex", &[COMPLEX_RANGE];
    FUNC = "convert-func-to-llvm", "func", &[INDEX_WIDTH, BARE_POINTERS];
    INDEX = "convert-index-to-llvm", "index", &[INDEX_WIDTH];
    MATH = "convert-math-to-llvm", "math", &[INDEX_WIDTH, APPROXIMATE_LOG1P];
    MEMREF = "finalize-memref-to-llvm", "memref", &[INDEX_WIDTH, ALIGNED_ALLOC, GENERIC_ALLOCATOR];
    UB = "convert-ub-to-llvm", "ub", &[INDEX_WIDTH];
    VECTOR = "convert-vector-to-llvm", "vector", &[
        INDEX_WIDTH,
        REASSOCIATE,
        VECTOR_ALIGNMENT,
        flag("enable-amx", FOR_ONE_TARGET),
        flag("enable-arm-bf16", FOR_ONE_TARGET),
        flag("enable-arm-i8mm", FOR_ONE_TARGET),
        flag("enable-arm-neon", FOR_ONE_TARGET),
        flag("enable-arm-sve", FOR_ONE_TARGET),
        flag("enable-x86vector", FOR_ONE_TARGET),
        OptionInfo::new("force-32bit-vector-indices", OptionKind::Bool, "true", "Has no effect: masks are always exact"),
        OptionInfo::new(
            "vector-contract-lowering",
            OptionKind::Choice(&["dot", "llvmintr", "outerproduct", "parallelarith"]),
            "dot",
            "Has no effect: the layout of the operands decides",
        ),
        OptionInfo::new(
            "vector-transpose-lowering",
            OptionKind::Choice(&["eltwise", "llvmintr", "shuffle_1d", "shuffle_16x16"]),
            "eltwise",
            "Has no effect: rows are shuffled",
        ),
    ];
}

const ALL: PassInfo =
    PassInfo::new("convert-to-llvm", "Lower all standard dialects but scf and affine to llvm", |options, _| {
        let chosen: Vec<&str> = options.list(FILTER.name).collect();
        if let Some(unknown) = chosen.iter().find(|dialect| !DIALECTS.contains(dialect)) {
            return Err(Diagnostic::error(format!(
                "`{unknown}` has no lowering to `llvm`; these have: {}",
                DIALECTS.join(", ")
            )));
        }
        create(ALL, if chosen.is_empty() { DIALECTS } else { &chosen }, options)
    })
    .with_options(&[
        FILTER,
        COMPLETE,
        INDEX_WIDTH,
        BARE_POINTERS,
        ALIGNED_ALLOC,
        GENERIC_ALLOCATOR,
        flag("dynamic", "Has no effect: the data layout is always read"),
        OptionInfo::new("allow-pattern-rollback", OptionKind::Bool, "true", "Has no effect"),
    ]);

fn create(info: PassInfo, dialects: &[&str], given: &PassOptions) -> Result<Box<dyn Pass>, Diagnostic> {
    let has = |option: OptionInfo| info.options().iter().any(|own| own.name == option.name);
    let is_set = |option: OptionInfo| has(option) && given.flag(option.name);
    let index_width = match if has(INDEX_WIDTH) { given.integer(INDEX_WIDTH.name) } else { 0 } {
        0 => None,
        width @ 8..=128 => Some(width as u32),
        width => return Err(Diagnostic::error(format!("`index-bitwidth` must be 0, or from 8 to 128, not {width}"))),
    };
    let options = Options {
        dialects: dialects.iter().map(|&dialect| dialect.into()).collect(),
        index_width,
        uses_bare_pointers: is_set(BARE_POINTERS),
        uses_aligned_alloc: is_set(ALIGNED_ALLOC),
        uses_generic_allocator: is_set(GENERIC_ALLOCATOR),
        reassociates_reductions: is_set(REASSOCIATE),
        aligns_whole_vectors: is_set(VECTOR_ALIGNMENT),
        divides_plainly: has(COMPLEX_RANGE) && given.text(COMPLEX_RANGE.name) != "improved",
        keeps_log1p: has(APPROXIMATE_LOG1P) && !given.flag(APPROXIMATE_LOG1P.name),
        folds_first: info.name() == VECTOR.name(),
        is_complete: is_set(COMPLETE),
    };
    Ok(Box::new(ToLlvm::new(info.name(), options)))
}

const REQUEST_WRAPPERS: PassInfo =
    PassInfo::new("llvm-request-c-wrappers", "Ask for a `_mlir_ciface_` wrapper of each function", |_, _| {
        Ok(Box::new(RequestWrappers))
    });

struct RequestWrappers;

impl Pass for RequestWrappers {
    fn name(&self) -> &str {
        REQUEST_WRAPPERS.name()
    }

    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut functions = if root.is::<Func>(ir) { vec![root] } else { root.functions(ir) };
        functions.retain(|function| function.is::<Func>(ir));
        for &function in &functions {
            ir.set_attribute(function, EMIT_C_INTERFACE, Attr::UNIT);
        }
        Ok((!functions.is_empty()).into())
    }
}
