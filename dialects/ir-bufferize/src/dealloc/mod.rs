//! Frees each buffer once, after its last use.
//!
//! At any time a buffer has one *owner*: a value, perhaps with an `i1` that tells at run time whether it is one. A block
//! frees what it owns, unless its terminator passes the buffer on; the ownership then goes along, as one more value. A
//! function does not own its arguments, and gives only buffers that its caller will own.

mod aliases;
mod blocks;
mod lower;
mod transfer;

use ir_core::{Diagnostic, InsertPoint, Ir, Op, Rewriter, SymbolTables, Value};
use ir_dialects::func::ops::{Call, CallIndirect, Func};
use ir_dialects::{bufferization, memref};
use ir_pass::{Pass, PassContext, PassOutcome};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use lower::lower;

use crate::flow::erase_unreachable_blocks;
use aliases::Aliases;

pub(crate) const NAME: &str = "buffer-deallocation-pipeline";

/// Which buffers are to be freed.
pub(crate) enum Ownership {
    /// All from the heap, and all that calls give.
    All,
    Listed {
        allocations: FxHashSet<Op>,
        /// For each function, the results that its caller owns.
        results: FxHashMap<Op, Vec<bool>>,
        /// The same for each indirect call.
        calls: FxHashMap<Op, Vec<bool>>,
    },
}

impl Ownership {
    /// Whether the caller of `function` owns its result number `index`.
    fn gives(&self, function: Op, index: usize) -> bool {
        match self {
            Self::All => true,
            Self::Listed { results, .. } => results.get(&function).is_some_and(|owned| owned[index]),
        }
    }

    /// Whether `result` is a new buffer that is to be freed.
    fn is_new(&self, ir: &Ir, tables: &mut SymbolTables, op: Op, result: Value) -> bool {
        let index = result.index(ir);
        match self {
            Self::All => {
                let makers =
                    [memref::ops::Alloc::NAME, bufferization::ops::CloneBuffer::NAME, Call::NAME, CallIndirect::NAME];
                makers.contains(&op.name(ir))
            }
            Self::Listed { allocations, calls, .. } => match op.cast::<Call>(ir) {
                Some(call) => tables.resolve(ir, op, call.callee(ir)).is_some_and(|callee| self.gives(callee, index)),
                None => allocations.contains(&op) || calls.get(&op).is_some_and(|owned| owned[index]),
            },
        }
    }
}

/// Adds the deallocations to each function inside `root`.
pub(crate) fn free_buffers(ir: &mut Ir, root: Op, ownership: &Ownership) {
    let mut tables = SymbolTables::default();
    let functions: Vec<Func> = root.descendants(ir).into_iter().chain([root]).filter_map(|op| op.cast(ir)).collect();
    let mut done = FxHashSet::default();
    for function in functions.into_iter().filter(|function| done.insert(**function)) {
        let aliases = Aliases::of(ir, function, ownership, &mut tables);
        blocks::free_in_function(&mut Rewriter::new(ir), function, ownership, aliases);
    }
}

pub(crate) struct FreeAll;

impl Pass for FreeAll {
    fn name(&self) -> &str {
        NAME
    }

    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        erase_unreachable_blocks(ir, root);
        let mut rw = Rewriter::new(ir);
        for op in root.descendants(&rw) {
            if let Some(realloc) = op.cast::<memref::ops::Realloc>(&rw) {
                rw.set_insert_point(InsertPoint::Before(op));
                lower::expand_realloc(&mut rw, realloc);
            }
        }
        free_buffers(ir, root, &Ownership::All);
        Ok(PassOutcome::Changed)
    }
}
