//! What a branch tells LLVM about the loop that it closes.

use ir_core::constraints::{ANY_ATTR, AttrConstraint, BOOL_ATTR};
use ir_core::{Attr, LocationKind, Parameter, ParametricDef};

use super::hints::ACCESS_GROUP;
use super::parameters::{INTEGER, kind, list, one, optional, record};

pub(crate) const ANNOTATION_ATTR: AttrConstraint = kind("an `#llvm.loop_annotation`", &ANNOTATION);

const FUSED_LOCATION: AttrConstraint = ANY_ATTR.such_that("a fused location", &|attr: Attr| {
    attr.as_location().is_some_and(|location| matches!(location.kind(), LocationKind::Fused { .. }))
});

const fn switch(name: &'static str) -> Parameter {
    optional(name, BOOL_ATTR)
}

/// The annotation of a loop that a transformation makes.
const fn followup(name: &'static str) -> Parameter {
    optional(name, ANNOTATION_ATTR)
}

pub(crate) static ANNOTATION: ParametricDef = record(
    "llvm.loop_annotation",
    &[
        switch("disableNonforced"),
        optional("vectorize", kind("an `#llvm.loop_vectorize`", &VECTORIZE)),
        optional("interleave", kind("an `#llvm.loop_interleave`", &INTERLEAVE)),
        optional("unroll", kind("an `#llvm.loop_unroll`", &UNROLL)),
        optional("unrollAndJam", kind("an `#llvm.loop_unroll_and_jam`", &UNROLL_AND_JAM)),
        optional("licm", kind("an `#llvm.loop_licm`", &LICM)),
        optional("distribute", kind("an `#llvm.loop_distribute`", &DISTRIBUTE)),
        optional("pipeline", kind("an `#llvm.loop_pipeline`", &PIPELINE)),
        optional("peeled", kind("an `#llvm.loop_peeled`", &PEELED)),
        optional("unswitch", kind("an `#llvm.loop_unswitch`", &UNSWITCH)),
        switch("mustProgress"),
        switch("isVectorized"),
        optional("startLoc", FUSED_LOCATION),
        optional("endLoc", FUSED_LOCATION),
        list("parallelAccesses", kind("an `#llvm.access_group`", &ACCESS_GROUP)),
    ],
)
.alias("loop_annotation");

pub(crate) static VECTORIZE: ParametricDef = record(
    "llvm.loop_vectorize",
    &[
        switch("disable"),
        switch("predicateEnable"),
        switch("scalableEnable"),
        optional("width", INTEGER),
        followup("followupVectorized"),
        followup("followupEpilogue"),
        followup("followupAll"),
    ],
)
.alias("loop_vectorize");

pub(crate) static INTERLEAVE: ParametricDef =
    record("llvm.loop_interleave", &[one("count", INTEGER)]).alias("loop_interleave");

pub(crate) static UNROLL: ParametricDef = record(
    "llvm.loop_unroll",
    &[
        switch("disable"),
        optional("count", INTEGER),
        switch("runtimeDisable"),
        switch("full"),
        followup("followupUnrolled"),
        followup("followupRemainder"),
        followup("followupAll"),
    ],
)
.alias("loop_unroll");

pub(crate) static UNROLL_AND_JAM: ParametricDef = record(
    "llvm.loop_unroll_and_jam",
    &[
        switch("disable"),
        optional("count", INTEGER),
        followup("followupOuter"),
        followup("followupInner"),
        followup("followupRemainderOuter"),
        followup("followupRemainderInner"),
        followup("followupAll"),
    ],
)
.alias("loop_unroll_and_jam");

pub(crate) static LICM: ParametricDef =
    record("llvm.loop_licm", &[switch("disable"), switch("versioningDisable")]).alias("loop_licm");

pub(crate) static DISTRIBUTE: ParametricDef = record(
    "llvm.loop_distribute",
    &[
        switch("disable"),
        followup("followupCoincident"),
        followup("followupSequential"),
        followup("followupFallback"),
        followup("followupAll"),
    ],
)
.alias("loop_distribute");

pub(crate) static PIPELINE: ParametricDef =
    record("llvm.loop_pipeline", &[switch("disable"), optional("initiationinterval", INTEGER)]).alias("loop_pipeline");

pub(crate) static PEELED: ParametricDef =
    record("llvm.loop_peeled", &[optional("count", INTEGER)]).alias("loop_peeled");

pub(crate) static UNSWITCH: ParametricDef =
    record("llvm.loop_unswitch", &[switch("partialDisable")]).alias("loop_unswitch");
