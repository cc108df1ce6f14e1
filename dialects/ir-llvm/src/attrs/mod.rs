//! The attributes of `llvm`. The enums here convert into the attributes that properties hold.

pub(crate) mod arguments;
pub(crate) mod debug;
pub(crate) mod dwarf;
pub(crate) mod enums;
pub(crate) mod hints;
pub(crate) mod loops;
pub(crate) mod module_flags;
pub(crate) mod parameters;

pub use enums::{AtomicBinOp, AtomicOrdering, FloatPredicate, IntPredicate, Linkage};
use ir_core::constraints::FLAT_SYMBOL_REF;
use ir_core::{EnumDef, ParametricDef};
use parameters::{U32, kind, one, record};

// What the ops that are constants fold to.
pub(crate) static ZERO: ParametricDef = ParametricDef::new("llvm.zero");
pub(crate) static UNDEF: ParametricDef = ParametricDef::new("llvm.undef");
pub(crate) static POISON: ParametricDef = ParametricDef::new("llvm.poison");
pub(crate) static DSO_LOCAL_EQUIVALENT: ParametricDef =
    ParametricDef::new("llvm.dso_local_equivalent").format("$sym", &[one("sym", FLAT_SYMBOL_REF)]);
pub(crate) static BLOCK_TAG: ParametricDef = record("llvm.blocktag", &[one("id", U32)]);
pub(crate) static BLOCK_ADDRESS: ParametricDef = record(
    "llvm.blockaddress",
    &[one("function", FLAT_SYMBOL_REF), one("tag", kind("an `#llvm.blocktag`", &BLOCK_TAG))],
);

pub(crate) static ADDRESS_SPACE: ParametricDef =
    ParametricDef::new("llvm.address_space").format("`<` $space `>`", &[one("space", U32)]);

pub(crate) const ENUMS: &[&EnumDef] = &[
    &enums::FAST_MATH,
    &enums::LINKAGE,
    &enums::CONVENTION,
    &enums::TAIL_CALL,
    &enums::FRAME_POINTER,
    &enums::UNWIND_TABLE,
    &enums::COMDAT,
];

#[rustfmt::skip]
pub(crate) const ALL: &[&ParametricDef] = &[
    &ZERO, &UNDEF, &POISON, &DSO_LOCAL_EQUIVALENT, &BLOCK_TAG, &BLOCK_ADDRESS, &ADDRESS_SPACE,

    &hints::ACCESS_GROUP, &hints::ALIAS_SCOPE, &hints::ALIAS_SCOPE_DOMAIN, &hints::TBAA_ROOT, &hints::TBAA_MEMBER,
    &hints::TBAA_TYPE, &hints::TBAA_TAG, &hints::MMRA_TAG, &hints::DEREFERENCEABLE, &hints::MEMORY_EFFECTS,
    &hints::CONSTANT_RANGE, &hints::VSCALE_RANGE, &hints::VEC_TYPE_HINT, &hints::TARGET_FEATURES, &hints::TARGET,
    &hints::WORKGROUP_ATTRIBUTION, &hints::DEPENDENT_LIBRARIES,

    &loops::ANNOTATION, &loops::VECTORIZE, &loops::INTERLEAVE, &loops::UNROLL, &loops::UNROLL_AND_JAM, &loops::LICM,
    &loops::DISTRIBUTE, &loops::PIPELINE, &loops::PEELED, &loops::UNSWITCH,

    &module_flags::FLAG, &module_flags::CALL_GRAPH_EDGE, &module_flags::PROFILE_SUMMARY, &module_flags::PROFILE_DETAIL,

    &debug::FILE, &debug::COMPILE_UNIT, &debug::SUBPROGRAM, &debug::LEXICAL_BLOCK, &debug::LEXICAL_BLOCK_FILE,
    &debug::MODULE, &debug::NAMESPACE, &debug::COMMON_BLOCK, &debug::NULL_TYPE, &debug::BASIC_TYPE,
    &debug::DERIVED_TYPE, &debug::COMPOSITE_TYPE, &debug::STRING_TYPE, &debug::SUBROUTINE_TYPE, &debug::SUBRANGE,
    &debug::GENERIC_SUBRANGE, &debug::LOCAL_VARIABLE, &debug::GLOBAL_VARIABLE, &debug::GLOBAL_VARIABLE_EXPRESSION,
    &debug::LABEL_NODE, &debug::IMPORTED_ENTITY, &debug::ANNOTATION, &debug::EXPRESSION, &debug::OPERATION,
];
