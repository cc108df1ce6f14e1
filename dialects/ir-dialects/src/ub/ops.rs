//! The ops of `ub`.

use ir_core::constraints::ANY;
use ir_core::{Traits, ops};

use super::attrs::POISON_KIND;

ops! {
    pub(super) const OPS;

    /// A value that makes whatever depends on it undefined.
    pub Poison = "ub.poison" results(result: ANY) properties(value: POISON_KIND)
        => |op| op.traits(Traits::CONSTANT | Traits::PURE).format("attr-dict (`<` $value^ `>`)? `:` type($result)");

    /// Ends a block that is never run.
    pub Unreachable = "ub.unreachable" => |op| op.traits(Traits::TERMINATOR).format("attr-dict");
}
