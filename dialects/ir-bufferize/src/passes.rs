//! The table of passes, and the driver of those that look at one op at a time.

use ir_core::{Diagnostic, Dominance, InsertPoint, Ir, Op, Rewriter};
use ir_pass::{OptionInfo, OptionKind, Pass, PassContext, PassInfo, PassOutcome, PassScope};

use crate::linalg::{LoopKind, detach_outputs, fuse_producers, generalize, to_loops};
use crate::{dealloc, empty_tensors, expand, one_shot};

/// It changes something and gives `Some(())`, or changes nothing. Ops that it makes are not visited.
type Step = fn(&mut Rewriter<'_>, Op, &mut Dominance) -> Option<()>;

/// A pass that goes through all ops once for each step, last op first.
struct EachOp(&'static str, &'static [Step]);

impl Pass for EachOp {
    fn name(&self) -> &str {
        self.0
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut changed = false;
        let mut dominance = Dominance::default();
        for step in self.1 {
            let ops = context.ops_in(ir, root);
            let mut rw = Rewriter::new(ir);
            for op in ops.into_iter().rev() {
                if op != root && op.is_live(&rw) {
                    rw.set_insert_point(InsertPoint::Before(op));
                    changed |= step(&mut rw, op, &mut dominance).is_some();
                }
            }
        }
        Ok(changed.into())
    }
}

macro_rules! each_op {
    ($name:literal, $summary:literal, $($step:expr),+) => {
        PassInfo::new($name, $summary, |_, _| Ok(Box::new(EachOp($name, &[$($step),+]))))
    };
}

/// The passes of this crate, for [`PassRegistry::with_passes`](ir_pass::PassRegistry::with_passes).
pub static PASSES: &[PassInfo] = &[
    one_shot::PASS,
    one_shot::AND_FREE,
    PassInfo::new(dealloc::NAME, "Free each buffer after its last use", |_, _| Ok(Box::new(dealloc::FreeAll)))
        .with_options(&[OptionInfo::new(
            "private-function-dynamic-ownership",
            OptionKind::Bool,
            "false",
            "Allow other rules for private functions; they keep those of public ones all the same",
        )]),
    each_op!("convert-bufferization-to-memref", "Turn `clone` and `dealloc` into ops of memref", |rw, op, _| {
        dealloc::lower(rw, op)
    }),
    each_op!("convert-elementwise-to-linalg", "Turn scalar ops on tensors into `linalg.generic`", |rw, op, _| {
        expand::elementwise_to_generic(rw, op)
    }),
    each_op!("convert-linalg-to-affine-loops", "Turn linalg on buffers into affine loops", |rw, op, _| to_loops(
        rw,
        op,
        LoopKind::Affine
    )),
    each_op!("convert-linalg-to-loops", "Turn linalg on buffers into `scf.for`", |rw, op, _| to_loops(
        rw,
        op,
        LoopKind::For
    )),
    each_op!("convert-linalg-to-ordered-loops", "The same, in an order that walks memory forwards", |rw, op, _| {
        to_loops(rw, op, LoopKind::Ordered)
    }),
    each_op!("convert-linalg-to-parallel-loops", "Turn linalg on buffers into `scf.parallel`", |rw, op, _| to_loops(
        rw,
        op,
        LoopKind::Parallel
    )),
    each_op!("convert-tensor-to-linalg", "Turn `tensor.pad` into a fill and an insertion", |rw, op, _| {
        expand::pad_to_insertion(rw, op)
    }),
    each_op!("eliminate-empty-tensors", "Compute a slice where it will be inserted", empty_tensors::eliminate),
    each_op!("empty-tensor-to-alloc-tensor", "Turn `tensor.empty` into `bufferization.alloc_tensor`", |rw, op, _| {
        empty_tensors::to_alloc_tensor(rw, op)
    }),
    each_op!(
        "linalg-fuse-elementwise-ops",
        "Compute the inputs of `linalg.generic` in its body",
        |rw, op, _| detach_outputs(rw, op),
        |rw, op, _| fuse_producers(rw, op)
    ),
    each_op!("linalg-generalize-named-ops", "Turn named ops into `linalg.generic`", |rw, op, _| generalize(rw, op)),
];
