//! Functions, globals and what else a module holds, and the ops that refer to them.

use ir_core::constraints::{
    ANY_ATTR, ARRAY_ATTR, AttrConstraint, BOOL_ATTR, DICTIONARY_LIST, FLAT_SYMBOL_REF, I32_ARRAY, I32_ATTR, I64_ATTR,
    STRING_ATTR, SYMBOL_NAME, SYMBOL_REF, TYPE_ATTR, UNIT_ATTR,
};
use ir_core::interfaces::{Callable, SharedCheck};
use ir_core::{Arity, Attr, Ir, OpDefBuilder, Traits, Type, ops};

use super::Return;
use crate::attrs::BLOCK_ADDRESS;
use crate::attrs::debug::GLOBAL_VARIABLE_EXPRESSION;
use crate::attrs::enums::{
    COMDAT, CONVENTION_ATTR, EXTERNAL_BY_DEFAULT, FRAME_POINTER, LINKAGE_ATTR, UNNAMED_ADDR_ATTR, UNWIND_TABLE,
    VISIBILITY_ATTR, enum_attr, int_case,
};
use crate::attrs::hints::{MEMORY_EFFECTS_ATTR, TARGET_FEATURES_ATTR, VEC_TYPE_HINT, VSCALE_RANGE};
use crate::attrs::parameters::{is_list_of, items, kind};
use crate::interfaces::Function;
use crate::syntax::{functions, globals};
use crate::types::constraints::POINTER;
use crate::types::{Signature, as_function};
use crate::verify;

pub(super) const FUNCTION_TYPE: AttrConstraint =
    TYPE_ATTR.such_that("an `!llvm.func` type", &|attr| attr.as_type().and_then(as_function).is_some());
const ADDRESS_SPACE: AttrConstraint = I32_ATTR
    .such_that("an `i32` that is not negative", &|attr| attr.as_i64().is_some_and(|space| space >= 0))
    .with_default(&|| Attr::int(Type::I32, 0));
const DEBUG_EXPRESSIONS: AttrConstraint = ARRAY_ATTR
    .such_that("an array of `#llvm.di_global_variable_expression`", &|attr| {
        is_list_of(attr, &GLOBAL_VARIABLE_EXPRESSION)
    });
const SYMBOL_LIST: AttrConstraint = ARRAY_ATTR.such_that("an array of symbols", &|attr| all(attr, FLAT_SYMBOL_REF));
const I32_LIST: AttrConstraint = ARRAY_ATTR.such_that("an array of `i32` integers", &|attr| all(attr, I32_ATTR));
const STRING_LIST: AttrConstraint = ARRAY_ATTR.such_that("an array of strings", &|attr| all(attr, STRING_ATTR));

/// Tools also write the features as one string with commas, as in LLVM IR.
const FEATURES: AttrConstraint = ANY_ATTR
    .such_that("an `#llvm.target_features`", &|attr| TARGET_FEATURES_ATTR.accepts(attr) || STRING_ATTR.accepts(attr));

fn all(list: Attr, constraint: AttrConstraint) -> bool {
    items(Some(list)).iter().all(|&item| constraint.accepts(item))
}

/// The optional properties of a function that have no accessor, by what they hold.
#[rustfmt::skip]
const FUNCTION_HINTS: &[(AttrConstraint, &[&str])] = &[
    (UNIT_ATTR, &[
        "convergent", "inline_hint", "no_unwind", "will_return", "arm_streaming", "arm_locally_streaming",
        "arm_streaming_compatible", "arm_new_za", "arm_in_za", "arm_out_za", "arm_inout_za", "arm_preserves_za",
    ]),
    (STRING_ATTR, &[
        "target_cpu", "tune_cpu", "reciprocal_estimates", "prefer_vector_width", "denormal_fp_math",
        "denormal_fp_math_f32", "fp_contract", "instrument_function_entry", "instrument_function_exit",
    ]),
    (BOOL_ATTR, &["no_infs_fp_math", "no_nans_fp_math", "no_signed_zeros_fp_math"]),
    (I32_ARRAY, &["work_group_size_hint", "reqd_work_group_size"]),
    (I32_ATTR, &["intel_reqd_sub_group_size"]),
    (I64_ATTR, &["function_entry_count"]),
    (MEMORY_EFFECTS_ATTR, &["memory_effects"]),
    (FEATURES, &["target_features"]),
    (kind("an `#llvm.vscale_range`", &VSCALE_RANGE), &["vscale_range"]),
    (kind("an `#llvm.vec_type_hint`", &VEC_TYPE_HINT), &["vec_type_hint"]),
    (enum_attr("an `#llvm.framePointerKind`", &FRAME_POINTER), &["frame_pointer"]),
    (enum_attr("an `#llvm.uwtableKind`", &UNWIND_TABLE), &["uwtable_kind"]),
];

fn with_function_hints(mut op: OpDefBuilder) -> OpDefBuilder {
    for &(constraint, names) in FUNCTION_HINTS {
        for name in names {
            op = op.property(name, Arity::Optional, constraint);
        }
    }
    op
}

/// A list of functions to run when the program starts or ends, in the property `name`.
fn structors(op: OpDefBuilder, name: &'static str) -> OpDefBuilder {
    op.property(name, Arity::One, SYMBOL_LIST)
        .property("priorities", Arity::One, I32_LIST)
        .property("data", Arity::One, ARRAY_ATTR)
        .format(&format!("`{name}` `=` ${name} `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict"))
        .verify(verify::symbols::structors)
        .verify_symbols(verify::symbols::structor_symbols)
}

/// A pointer that the property `name` gives.
fn address(op: OpDefBuilder, name: &str) -> OpDefBuilder {
    op.traits(Traits::PURE | Traits::CONSTANT).format(&format!("${name} attr-dict `:` type($res)"))
}

ops! {
    pub(super) const OPS;

    /// A function, or the declaration of one.
    pub Func = "llvm.func"
        properties(
            sym_name: SYMBOL_NAME, function_type: FUNCTION_TYPE, sym_visibility[?]: STRING_ATTR,
            linkage: EXTERNAL_BY_DEFAULT, CConv: CONVENTION_ATTR, visibility_: VISIBILITY_ATTR,
            unnamed_addr[?]: UNNAMED_ADDR_ATTR, dso_local[?]: UNIT_ATTR, comdat[?]: SYMBOL_REF,
            section[?]: STRING_ATTR, alignment[?]: I64_ATTR, personality[?]: FLAT_SYMBOL_REF,
            garbageCollector[?]: STRING_ATTR, passthrough[?]: ARRAY_ATTR, arg_attrs[?]: DICTIONARY_LIST,
            res_attrs[?]: DICTIONARY_LIST, no_inline[?]: UNIT_ATTR, always_inline[?]: UNIT_ATTR,
            optimize_none[?]: UNIT_ATTR,
        )
        regions(body)
        => |op| with_function_hints(op)
            .traits(Traits::ISOLATED | Traits::SYMBOL | Traits::AFFINE_SCOPE | Traits::ALLOCATION_SCOPE)
            .syntax(functions::parse, functions::print)
            .interface::<dyn Callable>(&Function)
            .verify(verify::functions::function)
            .verify_regions(verify::functions::body)
            .verify_symbols(verify::symbols::comdat_reference)
            .symbols_only_if(verify::symbols::has_comdat);

    /// A global variable. It starts as `value`, or as what its region returns.
    pub Global = "llvm.mlir.global"
        properties(
            sym_name: SYMBOL_NAME, global_type: TYPE_ATTR, linkage: LINKAGE_ATTR, constant[?]: UNIT_ATTR,
            value[?]: ANY_ATTR, alignment[?]: I64_ATTR, addr_space: ADDRESS_SPACE, visibility_: VISIBILITY_ATTR,
            unnamed_addr[?]: UNNAMED_ADDR_ATTR, dso_local[?]: UNIT_ATTR, thread_local_[?]: UNIT_ATTR,
            externally_initialized[?]: UNIT_ATTR, section[?]: STRING_ATTR, comdat[?]: SYMBOL_REF,
            dbg_exprs[?]: DEBUG_EXPRESSIONS, target_specific_attrs[?]: ARRAY_ATTR,
        )
        regions(initializer)
        => |op| op
            .traits(Traits::ISOLATED | Traits::SYMBOL)
            .implicit_terminator(Return::NAME)
            .syntax(globals::parse_global, globals::print_global)
            .verify(verify::symbols::global)
            .verify_regions(verify::symbols::global_initializer)
            .verify_symbols(verify::symbols::comdat_reference)
            .symbols_only_if(verify::symbols::has_comdat);

    /// Another name for the address that its region returns.
    pub Alias = "llvm.mlir.alias"
        properties(
            sym_name: SYMBOL_NAME, alias_type: TYPE_ATTR, linkage: LINKAGE_ATTR, visibility_: VISIBILITY_ATTR,
            unnamed_addr[?]: UNNAMED_ADDR_ATTR, dso_local[?]: UNIT_ATTR, thread_local_[?]: UNIT_ATTR,
        )
        regions(initializer)
        => |op| op
            .traits(Traits::ISOLATED | Traits::SYMBOL)
            .implicit_terminator(Return::NAME)
            .one_block_in(&["initializer"])
            .syntax(globals::parse_alias, globals::print_alias)
            .verify(verify::symbols::alias)
            .verify_regions(verify::symbols::alias_initializer);

    /// A function that `resolver` picks when the program is loaded.
    pub IFunc = "llvm.mlir.ifunc"
        properties(
            sym_name: SYMBOL_NAME, i_func_type: TYPE_ATTR, resolver: FLAT_SYMBOL_REF, resolver_type: TYPE_ATTR,
            linkage: LINKAGE_ATTR, visibility_: VISIBILITY_ATTR, dso_local[?]: UNIT_ATTR, address_space: ADDRESS_SPACE,
            unnamed_addr: UNNAMED_ADDR_ATTR.with_default(&|| Attr::int(Type::I64, 0)),
        )
        => |op| op
            .traits(Traits::ISOLATED | Traits::SYMBOL)
            .syntax(globals::parse_ifunc, globals::print_ifunc)
            .verify(verify::symbols::ifunc)
            .verify_symbols(verify::symbols::resolver);

    /// A table of the groups of which the linker keeps one copy.
    pub Comdat = "llvm.comdat" properties(sym_name: SYMBOL_NAME) regions(body)
        => |op| op
            .traits(Traits::SYMBOL | Traits::SYMBOL_TABLE | Traits::NO_TERMINATOR | Traits::NO_REGION_ARGUMENTS)
            .one_block_in(&["body"])
            .format("$sym_name $body attr-dict")
            .verify_regions(verify::symbols::comdat);

    /// One such group, and how its copy is chosen.
    pub ComdatSelector = "llvm.comdat_selector"
        properties(sym_name: SYMBOL_NAME, comdat: int_case("a kind of comdat, from 0 to 4", &COMDAT))
        => |op| op.traits(Traits::SYMBOL).format("$sym_name $comdat attr-dict");

    /// The functions that run before `main`.
    pub GlobalCtors = "llvm.mlir.global_ctors" => |op| structors(op, "ctors");
    /// The functions that run after `main`.
    pub GlobalDtors = "llvm.mlir.global_dtors" => |op| structors(op, "dtors");

    /// Options for the linker.
    pub LinkerOptions = "llvm.linker_options" properties(options: STRING_LIST)
        => |op| op.format("$options attr-dict").verify(verify::symbols::in_module);

    /// Facts about the module, with rules for merging them.
    pub ModuleFlags = "llvm.module_flags" properties(flags: ARRAY_ATTR)
        => |op| op.format("$flags attr-dict").verify(verify::symbols::module_flags);

    /// The address of a global or a function.
    pub AddressOf = "llvm.mlir.addressof" results(res: POINTER) properties(global_name: FLAT_SYMBOL_REF)
        => |op| address(op, "global_name").verify_symbols(verify::symbols::address);

    /// The address of a function that does the same as the named one, in this shared object.
    pub DsoLocalEquivalent = "llvm.dso_local_equivalent"
        results(res: POINTER) properties(function_name: FLAT_SYMBOL_REF)
        => |op| address(op, "function_name").verify_symbols(verify::symbols::equivalent);

    /// The address of the block that has an `llvm.blocktag`.
    pub BlockAddress = "llvm.blockaddress"
        results(res: POINTER) properties(block_addr: kind("an `#llvm.blockaddress`", &BLOCK_ADDRESS))
        => |op| address(op, "block_addr").verify_symbols(verify::symbols::block_address)
            .interface::<dyn SharedCheck>(&verify::symbols::TagExists);
}

impl Func {
    /// What it takes and returns.
    ///
    /// # Panics
    /// If its `function_type` is no `!llvm.func`, which the verifier refuses.
    pub fn signature(self, ir: &Ir) -> Signature {
        self.function_type(ir).as_type().and_then(as_function).expect("a verified function has a function type")
    }
}
