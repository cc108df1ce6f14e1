//! The entries of `llvm.module_flags`.

use ir_core::constraints::{ANY_ATTR, FLAT_SYMBOL_REF, STRING_ATTR};
use ir_core::{Arity, Attr, EnumDef, Parameter, ParametricDef, Verdict, ensure};

use super::enums::int_case;
use super::parameters::{U32, U64, is_list_of, kind, one, optional, record};

static BEHAVIOR: EnumDef = EnumDef::new(
    "llvm.flag_behavior",
    &[
        ("error", 1),
        ("warning", 2),
        ("require", 3),
        ("override", 4),
        ("append", 5),
        ("append_unique", 6),
        ("max", 7),
        ("min", 8),
    ],
);

pub(crate) static PROFILE_FORMAT: EnumDef =
    EnumDef::new("llvm.profile_format", &[("SampleProfile", 0), ("InstrProf", 1), ("CSInstrProf", 2)]);

pub(crate) static FLAG: ParametricDef = ParametricDef::new("llvm.mlir.module_flag")
    .format(
        "`<` $behavior `,` $key `,` $value `>`",
        &[
            one("behavior", int_case("a way to merge flags", &BEHAVIOR)),
            one("key", STRING_ATTR),
            one("value", ANY_ATTR),
        ],
    )
    .verify(&check_flag);

fn check_flag(parameters: &[Attr]) -> Verdict {
    let key = parameters[1];
    let value = parameters[2];
    let (is_valid, wanted) = match key.as_str().as_deref() {
        Some("CG Profile") => (is_list_of(value, &CALL_GRAPH_EDGE), "an array of `#llvm.cgprofile_entry`"),
        Some("ProfileSummary") => (PROFILE_SUMMARY.describes(value), "an `#llvm.profile_summary`"),
        _ => (value.as_int().is_some() || STRING_ATTR.accepts(value), "an integer or a string"),
    };
    ensure!(is_valid, "the value of {key} must be {wanted}");
    Ok(())
}

pub(crate) static CALL_GRAPH_EDGE: ParametricDef = record(
    "llvm.cgprofile_entry",
    &[optional("from", FLAT_SYMBOL_REF), optional("to", FLAT_SYMBOL_REF), one("count", U64)],
);

pub(crate) static PROFILE_DETAIL: ParametricDef =
    record("llvm.profile_summary_detailed", &[one("cut_off", U32), one("min_count", U64), one("num_counts", U32)]);

pub(crate) static PROFILE_SUMMARY: ParametricDef = record(
    "llvm.profile_summary",
    &[
        one("format", int_case("a format of profiles", &PROFILE_FORMAT)),
        one("total_count", U64),
        one("max_count", U64),
        one("max_internal_count", U64),
        one("max_function_count", U64),
        one("num_counts", U64),
        one("num_functions", U64),
        optional("is_partial_profile", U64),
        optional("partial_profile_ratio", ANY_ATTR.such_that("a float", &|attr| attr.as_float().is_some())),
        Parameter::new(
            "detailed_summary",
            Arity::Variadic,
            kind("an `#llvm.profile_summary_detailed`", &PROFILE_DETAIL),
        ),
    ],
);
