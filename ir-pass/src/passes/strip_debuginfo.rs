//! `strip-debuginfo`

use ir_core::{Diagnostic, Ir, Location, Op};

use crate::{Pass, PassContext, PassInfo, PassOutcome};

pub(super) const INFO: PassInfo =
    PassInfo::new("strip-debuginfo", "Make every location unknown", |_, _| Ok(Box::new(StripDebugInfo)));

/// Makes the location of every op and block argument unknown.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StripDebugInfo;

impl Pass for StripDebugInfo {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        for op in root.descendants(ir).into_iter().chain([root]) {
            ir.set_location(op, Location::UNKNOWN);
            for block in op.blocks(ir).collect::<Vec<_>>() {
                for index in 0..block.arguments(ir).len() {
                    ir.set_argument_location(block, index, Location::UNKNOWN);
                }
            }
        }
        Ok(PassOutcome::Changed)
    }
}
