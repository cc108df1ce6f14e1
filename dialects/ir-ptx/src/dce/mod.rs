//! `ptx-dce`

mod liveness;

use ir_core::{Attr, Diagnostic, InsertPoint, Ir, Op, OpState, Type, Walk};
use ir_pass::{Pass, PassContext, PassInfo, PassOutcome, PassScope};

use crate::dialect::ops::{End, Reg, Scope};
use crate::dialect::properties::is_function;

const INFO: PassInfo = PassInfo::new(
    "ptx-dce",
    "Erase the PTX instructions whose results are never read, and unused registers",
    |_, _| Ok(Box::new(Dce)),
);

/// The passes of the `ptx` dialect, for [`PassRegistry::with_passes`](ir_pass::PassRegistry::with_passes).
pub const PASSES: &[PassInfo] = &[INFO];

/// Erases the instructions that only write registers which nothing that matters reads afterwards, and
/// then the registers that no instruction names.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Dce;

impl Pass for Dce {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut functions = Vec::new();
        root.walk(ir, &mut |op| {
            if op != root && context.skips(ir, op) {
                return Walk::Skip;
            }
            functions.extend(is_function(ir, op).then_some(op));
            if is_function(ir, op) { Walk::Skip } else { Walk::Enter }
        });
        let mut instructions = 0;
        let mut registers = 0;
        let mut is_changed = false;
        for function in functions {
            let dead = liveness::dead_instructions(ir, function);
            for &op in &dead {
                ir.erase_op(op);
            }
            instructions += dead.len() as u64;
            let mut holders = Vec::new();
            function
                .walk_inner_first(ir, &mut |op| holders.extend((op.is::<Reg>(ir) || op.is::<Scope>(ir)).then_some(op)));
            for op in holders {
                if let Some(erased) = if op.is::<Reg>(ir) { trim_registers(ir, op) } else { erase_if_empty(ir, op) } {
                    (registers, is_changed) = (registers + erased, true);
                }
            }
        }
        context.count("instructions erased", instructions);
        context.count("registers erased", registers);
        Ok((is_changed || instructions > 0).into())
    }
}

/// Leaves a `ptx.reg` with the registers that are used; a range then ends with the last of them. If that
/// changes anything, gives how many names are no longer declared.
///
/// `.reg .b32 %r<9>` becomes `.reg .b32 %r<3>` if `%r2` is the last in use. Nothing but an operand can
/// name a register, and the others keep their numbers.
fn trim_registers(ir: &mut Ir, op: Op) -> Option<u64> {
    let count = op.property(ir, "count").and_then(Attr::as_i64).unwrap_or(1);
    if op.is_unused(ir) {
        ir.erase_op(op);
        return Some(count as u64);
    }
    let all = op.property(ir, "members")?.as_int_array()?.iter().zip(op.results(ir));
    let (members, results): (Vec<i64>, Vec<_>) = all.filter(|(_, result)| !result.is_unused(ir)).unzip();
    let new_count = members.last()? + 1;
    if new_count == count && results.len() == op.results(ir).len() {
        return None;
    }
    let mut state =
        OpState::like(ir, op).with("members", Attr::i64_array(&members)).with("count", Attr::int(Type::I64, new_count));
    state.result_types.truncate(results.len());
    let trimmed = ir.insert(InsertPoint::Before(op), state);
    for (index, result) in results.into_iter().enumerate() {
        ir.replace_uses(result, trimmed.result(ir, index));
    }
    ir.erase_op(op);
    Some((count - new_count) as u64)
}

/// `{ }` goes. It declares nothing, and no branch enters a scope.
fn erase_if_empty(ir: &mut Ir, scope: Op) -> Option<u64> {
    scope.region(ir, 0).only_block(ir)?.only_op(ir)?.cast::<End>(ir)?;
    ir.erase_op(scope);
    Some(0)
}
