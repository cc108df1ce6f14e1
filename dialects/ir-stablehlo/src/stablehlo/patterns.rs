//! What `canonicalize` does. Like JAX, it leaves all else to the simplification passes.

use ir_core::Rewriter;

use super::ops::Case;
use crate::shared::constants::constant_integer;
use crate::shared::regions::replace_by_region;

/// `case(1) ({ a }, { b })` becomes `b`. A branch takes no arguments, so its ops mean the same outside it.
pub(super) fn constant_case(rw: &mut Rewriter<'_>, case: Case) -> Option<()> {
    let index = usize::try_from(constant_integer(rw, case.index(rw))?).ok()?;
    let branch = *case.branches(rw).get(index)?;
    replace_by_region(rw, *case, branch, &[])
}
