//! Giving stack memory back where its scope ends. Once control flow is blocks, only a function is such a scope.

use ir_core::{Diagnostic, InsertPoint, Ir, Op, Rewriter, Values};
use ir_dialects::memref::ops::AllocaScope;
use ir_pass::{Pass, PassContext, PassInfo, PassOutcome, PassScope};

use super::types::is_unranked;
use crate::ops::intrinsics::{StackRestore, StackSave};
use crate::types::pointer;

pub(super) const PASS: PassInfo =
    PassInfo::new("lower-alloca-scopes", "Save and restore the stack around each memref.alloca_scope", |_, _| {
        Ok(Box::new(LowerScopes))
    });

/// Puts `stacksave` at the start of the only block of `op`, and `stackrestore` before its terminator.
fn restore_stack_in(ir: &mut Ir, op: Op) -> Option<()> {
    let body = op.regions(ir).first()?.only_block(ir)?;
    let end = body.last_op(ir)?;
    let location = op.location(ir);
    let top = ir.insert(InsertPoint::start(ir, body), StackSave::build().res(pointer(0)).at(location)).result(ir, 0);
    ir.insert(InsertPoint::Before(end), StackRestore::build(top).at(location));
    Some(())
}

/// Whether it gives an unranked memref, whose descriptor may be on the stack although its buffer is not.
fn lets_descriptor_out(ir: &Ir, op: Op) -> bool {
    op.results(ir).iter().any(|result| is_unranked(result.ty(ir)))
}

/// `alloca_scope { a }` becomes `stacksave; a; stackrestore`. Other ops stay.
pub(super) fn inline_scope(ir: &mut Ir, op: Op) -> Option<()> {
    let body = op.cast::<AllocaScope>(ir)?.body(ir).only_block(ir)?;
    let end = body.last_op(ir)?;
    if !lets_descriptor_out(ir, op) {
        restore_stack_in(ir, op)?;
    }
    let results = Values::from(end.operands(ir));
    let mut rewriter = Rewriter::new(ir);
    rewriter.erase(end);
    rewriter.inline_block(body, InsertPoint::Before(op), &[]);
    rewriter.replace(op, &results);
    Some(())
}

struct LowerScopes;

impl Pass for LowerScopes {
    fn name(&self) -> &str {
        PASS.name()
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut changed = false;
        for op in context.ops_in(ir, root) {
            if op.is_live(ir) {
                changed |= inline_scope(ir, op).is_some();
            }
        }
        Ok(changed.into())
    }
}
