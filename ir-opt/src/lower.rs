//! `--lower-to-llvm`: all lowerings, in an order that works.

use ir_core::{Diagnostic, Error, Ir, Op};
use ir_pass::{OptionInfo, OptionKind, Pass, PassContext, PassInfo, PassManager, PassOutcome};

/// After these, a program has loops, and loads and stores on buffers.
const TO_LOOPS_STAGES: &[&str] = &[
    #[cfg(feature = "stablehlo")]
    "chlo-legalize-to-stablehlo,stablehlo-legalize-to-linalg",
    "bufferize-and-free",
    "convert-bufferization-to-memref",
    "convert-linalg-to-ordered-loops",
    "lower-affine",
    "convert-vector-to-scf{full-unroll}",
];

/// What needs loops comes before `scf` goes. The last stage spells out the rest, and lets no other op stay.
const STAGES: &[&str] = &[
    "lower-to-loops",
    "convert-math-to-funcs",
    "expand-realloc",
    "convert-memref-to-loops",
    "lower-alloca-scopes",
    "convert-scf-to-cf{guard-counters}",
    "convert-to-llvm{complete OPTIONS}",
];

/// They are handed on to the stages that say `OPTIONS`.
const OPTIONS: &[OptionInfo] = &[
    OptionInfo::new("index-bitwidth", OptionKind::Integer, "0", "The bits of an `index`; 0 asks the data layout"),
    OptionInfo::new("use-bare-ptr-memref-call-conv", OptionKind::Bool, "false", "Pass a static memref as one pointer"),
    OptionInfo::new("use-aligned-alloc", OptionKind::Bool, "false", "Allocate with `aligned_alloc`"),
    OptionInfo::new("use-generic-functions", OptionKind::Bool, "false", "Allocate with `_mlir_memref_to_llvm_alloc`"),
];

pub(crate) const PASS: PassInfo =
    PassInfo::new("lower-to-llvm", "Lower a whole program to the llvm dialect", |given, registry| {
        let options: Vec<String> =
            OPTIONS.iter().map(|option| format!("{}={}", option.name, given.text(option.name))).collect();
        let stages = registry.parse_passes(&STAGES.join(",").replace("OPTIONS", &options.join(" ")))?;
        Ok(Box::new(Stages(PASS.name(), PassManager::new(stages).with_verifier(false))))
    })
    .with_options(OPTIONS);

pub(crate) const TO_LOOPS: PassInfo =
    PassInfo::new("lower-to-loops", "The first half of `lower-to-llvm`: to loops on buffers", |_, registry| {
        let stages = registry.parse_passes(&TO_LOOPS_STAGES.join(","))?;
        Ok(Box::new(Stages(TO_LOOPS.name(), PassManager::new(stages).with_verifier(false))))
    });

struct Stages(&'static str, PassManager);

impl Pass for Stages {
    fn name(&self) -> &str {
        self.0
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        self.1.run_on(ir, &[root], context)
    }
}

/// Takes a program of the standard dialects to the `llvm` dialect, as `--lower-to-llvm` does, and gives the warnings.
///
/// ```
/// let mut ir = ir_opt::parse("func.func @f(%x: index) -> index { return %x : index }")?;
/// ir_opt::lower_to_llvm(&mut ir)?;
/// assert!(ir_opt::print(&ir).contains("llvm.func @f(%arg0: i64) -> i64"));
/// # Ok::<(), ir_opt::Error>(())
/// ```
///
/// # Errors
/// Names an op that cannot be lowered, at its place. The program is then partly lowered.
pub fn lower_to_llvm(ir: &mut Ir) -> Result<Vec<Diagnostic>, Error> {
    crate::run_passes(ir, PASS.name())
}
