//! The pass `one-shot-bufferize`: it expands what has no form on buffers, then analyses and rewrites each function,
//! callees first.

use ir_core::{Attr, Diagnostic, Ir, Op, Rewriter, SymbolTables, Traits, Type};
use ir_dialects::func::ops::{Call, Constant, Func};
use ir_pass::{CallGraph, OptionInfo, OptionKind, Pass, PassContext, PassInfo, PassOptions, PassOutcome};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Summaries, analyse, has_tensors, is_unit};
use crate::buffers::{Allocator, Layout};
use crate::dealloc::{Ownership, free_buffers};
use crate::expand::expand_for_buffers;
use crate::flow::erase_unreachable_blocks;
use crate::rewrite::{Globals, Program, Signatures, rewrite};

const NAME: &str = "one-shot-bufferize";
const AND_FREE_NAME: &str = "bufferize-and-free";
const INFER: &str = "infer-layout-map";
const IDENTITY: &str = "identity-layout-map";
const DYNAMIC: &str = "fully-dynamic-layout-map";
const ALIGNMENT: i64 = 64;

pub(crate) const PASS: PassInfo =
    PassInfo::new(NAME, "Put tensors into buffers, in place where nothing can tell", |options, _| {
        Ok(Box::new(Options::read(options)?))
    })
    .with_options(&[
        OptionInfo::new("bufferize-function-boundaries", OptionKind::Bool, "false", "Convert signatures and calls too"),
        OptionInfo::new(
            "function-boundary-type-conversion",
            OptionKind::Choice(&[INFER, IDENTITY, DYNAMIC]),
            INFER,
            "The layouts in signatures",
        ),
        OptionInfo::new(
            "unknown-type-conversion",
            OptionKind::Choice(&[IDENTITY, DYNAMIC]),
            DYNAMIC,
            "The layout of a tensor whose op stays as it is",
        ),
        OptionInfo::new(
            "allow-return-allocs-from-loops",
            OptionKind::Bool,
            "false",
            "Let a loop carry a new buffer, where it would copy into its own",
        ),
        OptionInfo::new("copy-before-write", OptionKind::Bool, "false", "Copy for every write"),
        OptionInfo::new("allow-unknown-ops", OptionKind::Bool, "false", "Leave ops that have no form on buffers"),
        OptionInfo::new(
            "buffer-alignment",
            OptionKind::Integer,
            "64",
            "The alignment of new buffers in bytes; 0 for none",
        ),
    ]);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub function_boundaries: bool,
    pub boundary_layout: Layout,
    pub infers_result_layouts: bool,
    pub unknown_layout: Layout,
    pub loops_return_allocations: bool,
    pub copies_before_writes: bool,
    pub allows_unknown_ops: bool,
    pub allocator: Allocator,
    /// Whether the new buffers are freed too.
    pub frees_buffers: bool,
}

fn aligned_to(bytes: i64) -> Allocator {
    Allocator { alignment: (bytes != 0).then(|| Attr::int(Type::I64, bytes)) }
}

impl Options {
    fn read(options: &PassOptions) -> Result<Self, Diagnostic> {
        let layout = |name| if options.text(name) == IDENTITY { Layout::Identity } else { Layout::Dynamic };
        let alignment = options.integer("buffer-alignment");
        if alignment < 0 || alignment.count_ones() > 1 {
            return Err(Diagnostic::error(format!("`buffer-alignment` must be 0 or a power of two, not {alignment}")));
        }
        Ok(Self {
            function_boundaries: options.flag("bufferize-function-boundaries"),
            boundary_layout: layout("function-boundary-type-conversion"),
            infers_result_layouts: options.text("function-boundary-type-conversion") == INFER,
            unknown_layout: layout("unknown-type-conversion"),
            loops_return_allocations: options.flag("allow-return-allocs-from-loops"),
            copies_before_writes: options.flag("copy-before-write"),
            allows_unknown_ops: options.flag("allow-unknown-ops"),
            allocator: aligned_to(alignment),
            frees_buffers: false,
        })
    }
}

pub(crate) fn argument_attribute(ir: &Ir, function: Func, index: usize, name: &str) -> Option<Attr> {
    function.arg_attrs(ir)?.as_array()?.get(index)?.get(name)
}

fn mentions_tensors(ty: Type) -> bool {
    ty.is_tensor()
        || ty
            .as_function()
            .is_some_and(|(inputs, results)| inputs.iter().chain(results).any(|&ty| mentions_tensors(ty)))
}

fn has_work(ir: &Ir, root: Op) -> bool {
    !root.walk(ir, &mut |op| {
        let in_signature = op.cast::<Func>(ir).and_then(|function| function.function_type(ir).as_type());
        match has_tensors(ir, op) || in_signature.is_some_and(mentions_tensors) {
            true => ir_core::Walk::Stop,
            false => ir_core::Walk::Enter,
        }
    })
}

impl Pass for Options {
    fn name(&self) -> &str {
        if self.frees_buffers { AND_FREE_NAME } else { NAME }
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        if !has_work(ir, root) {
            return Ok(PassOutcome::Unchanged);
        }
        if !root.has(ir, Traits::SYMBOL_TABLE) {
            return Err(root.error(ir, format!("cannot be bufferized by itself: `{NAME}` runs on a module")));
        }
        erase_unreachable_blocks(ir, root);
        expand_for_buffers(&mut Rewriter::new(ir), root);

        let mut program = Program {
            options: self,
            summaries: Summaries::default(),
            signatures: Signatures::default(),
            globals: Globals::default(),
            allocations: FxHashSet::default(),
        };
        let mut tables = SymbolTables::default();
        let mut units: Vec<Op> =
            CallGraph::new(ir, root).bottom_up().into_iter().flatten().filter(|&op| is_unit(ir, op)).collect();
        for op in root.descendants(ir) {
            let mut named = |property| tables.resolve(ir, op, op.property(ir, property)?)?.cast::<Func>(ir);
            if op.is::<Call>(ir) {
                program.summaries.callees.extend(named("callee").map(|callee| (op, *callee)));
            } else if op.is::<Constant>(ir) {
                // Its users know only its type.
                named("value").map(|function| program.signatures.settle(ir, function, self));
            } else if op != root
                && is_unit(ir, op)
                && op.cast::<Func>(ir).is_none_or(|function| function.body(ir).is_empty(ir))
            {
                units.push(op);
            }
        }
        units.push(root);

        let mut owned_results = FxHashMap::default();
        for unit in units {
            let (plan, summary) = analyse(ir, unit, self, &program.summaries, context.explains_rewrites())?;
            if let Some(function) = unit.cast::<Func>(ir) {
                // Only callers in sight can know that they get their own buffer back.
                let is_internal =
                    unit.visibility(ir) == ir_core::Visibility::Private && !program.signatures.is_settled(unit);
                let is_returned =
                    |index| is_internal && summary.as_ref().and_then(|it| it.same_argument(index)).is_some();
                let results = function.signature(ir).1.iter().enumerate();
                owned_results.insert(unit, results.map(|(index, ty)| ty.is_tensor() && !is_returned(index)).collect());
            }
            rewrite(ir, unit, &plan, &mut program);
            if let Some(summary) = summary.filter(|_| !unit.region(ir, 0).is_empty(ir)) {
                program.summaries.of_functions.insert(unit, summary);
            }
            context.count("copies", plan.copies.values().map(|copies| copies.len() as u64).sum());
            for remark in plan.remarks {
                context.report(remark);
            }
        }
        if self.frees_buffers {
            let calls = program.signatures.take_indirect_calls();
            free_buffers(
                ir,
                root,
                &Ownership::Listed { allocations: program.allocations, results: owned_results, calls },
            );
        }
        Ok(PassOutcome::Changed)
    }
}

/// The way to LLVM. A function may write a tensor that it gets, and its caller frees one that it gives.
pub(crate) const AND_FREE: PassInfo =
    PassInfo::new(AND_FREE_NAME, "Bufferize a whole program, and free the new buffers", |_, _| {
        Ok(Box::new(Options {
            function_boundaries: true,
            boundary_layout: Layout::Identity,
            infers_result_layouts: false,
            unknown_layout: Layout::Dynamic,
            loops_return_allocations: true,
            copies_before_writes: false,
            allows_unknown_ops: false,
            allocator: aligned_to(ALIGNMENT),
            frees_buffers: true,
        }))
    });
