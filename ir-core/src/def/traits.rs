//! Facts about an op that need no code.

bitflags::bitflags! {
    /// Facts about an op that the verifier enforces and passes rely on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u64 {
        /// It ends a block.
        const TERMINATOR = 1 << 0;
        /// It is a terminator that hands all its operands to wherever its region leads.
        const RETURN_LIKE = 1 << 1 | Self::TERMINATOR.bits();
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 2;
        /// It defines the symbol `sym_name`, if it has that property set.
        const SYMBOL = 1 << 3;
        /// The symbols in its one block have different names, and references are looked up there.
        const SYMBOL_TABLE = 1 << 4;
        /// The single blocks of its regions need no terminator.
        const NO_TERMINATOR = 1 << 5;
        /// Each region has at most one block.
        const SINGLE_BLOCK = 1 << 6;
        /// Its regions take no arguments.
        const NO_REGION_ARGUMENTS = 1 << 7;
        /// In its regions a value may be used before its definition.
        const GRAPH_REGIONS = 1 << 8;
        /// Its one result equals its first property. Without any, the result follows from its type.
        const CONSTANT = 1 << 9;
        /// The order of its operands does not matter.
        const COMMUTATIVE = 1 << 10;
        /// `f(x, x) = x`, or with one operand `f(f(x)) = f(x)`.
        const IDEMPOTENT = 1 << 11;
        /// `f(f(x)) = x`
        const INVOLUTION = 1 << 12;
        /// It neither reads nor writes memory. The ops in its regions still may.
        const NO_EFFECTS = 1 << 13;
        /// It has the effects of the ops in its regions, besides any that it declares.
        const RECURSIVE_EFFECTS = 1 << 14;
        /// Running it where the program would not have is harmless, unless `speculatable_if` says otherwise.
        const SPECULATABLE = 1 << 15;
        /// It is speculatable if the ops in its regions are.
        const RECURSIVELY_SPECULATABLE = 1 << 16;
        /// It has no effects and is speculatable.
        const PURE = Self::NO_EFFECTS.bits() | Self::SPECULATABLE.bits();
        /// On vectors and tensors it works element by element.
        const ELEMENTWISE = 1 << 17;
        /// All operands and results have one type, up to dynamic extents.
        const SAME_TYPE = 1 << 18;
        /// All operands have one type.
        const SAME_OPERAND_TYPES = 1 << 19;
        /// All operands and results have one shape, up to dynamic extents.
        const SAME_SHAPE = 1 << 20;
        /// All operands and results have one element type.
        const SAME_ELEMENT_TYPE = 1 << 21;
        /// It converts values, and does nothing if the types are already the same.
        const CAST = 1 << 22;
        /// Values defined directly in its regions are valid affine symbols.
        const AFFINE_SCOPE = 1 << 23;
        /// Stack memory allocated in its regions is freed when they end.
        const ALLOCATION_SCOPE = 1 << 24;
        /// Its variadic operand groups have one size, so it needs no `operandSegmentSizes`.
        const SAME_OPERAND_GROUP_SIZE = 1 << 25;
        /// Its variadic result groups have one size, so it needs no `resultSegmentSizes`.
        const SAME_RESULT_GROUP_SIZE = 1 << 26;
        /// It has `operandSegmentSizes` even though only one group varies.
        const OPERAND_SEGMENTS = 1 << 27;
        /// It has `resultSegmentSizes` even though only one group varies.
        const RESULT_SEGMENTS = 1 << 28;
    }
}
