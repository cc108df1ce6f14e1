//! The ops whose name alone decides their body and their indexing maps.

use ir_core::OpKind;
use ir_core::constraints::{ANY, RANKED_TENSOR, SHAPED};
use ir_core::{Arity, OpDefBuilder, OpName};

use super::attrs::Function::*;
use super::attrs::WINDOW_STEPS;
use super::body::Body::{self, Accumulate, Apply, Pool, Quantized, Random};
use super::formula::Formula;
use super::structured::{Indexing, structured};
use super::{fold, syntax, verify};

/// Describes an op with the syntax `attr-dict ins(...) outs(...) -> types`.
pub(super) fn named(op: OpDefBuilder, body: Body, indexing: &'static Indexing) -> OpDefBuilder {
    structured(op, indexing).fold(fold::bypass_casts).syntax_only_if(move |ir, op| body.is_body_of(ir, op)).syntax(
        move |p, state| syntax::parse_named(p, state, body, *indexing),
        |p, ir, op| syntax::print_named(p, ir, op, &[]),
    )
}

fn describe(op: OpDefBuilder, body: Body, indexing: &'static Indexing) -> OpDefBuilder {
    let op = op
        .operand("inputs", Arity::Variadic, ANY)
        .operand("outputs", Arity::Variadic, SHAPED)
        .result("results", Arity::Variadic, RANKED_TENSOR)
        .region("body", Arity::One);
    let op = named(op, body, indexing).verify(move |ir, op| verify::structured::input_count(ir, op, body.inputs()));
    match *indexing {
        Indexing::Formula(formula) => match formula.window_rank() {
            0 if body == Accumulate => op.verify_regions(verify::products::contraction),
            // The convolutions that name no layout have no channels, and take no steps.
            rank if rank == 0 || formula.loops().len() == 2 * rank => op,
            rank => ["strides", "dilations"]
                .iter()
                .fold(op, |op, name| op.property(name, Arity::Optional, WINDOW_STEPS[rank - 1])),
        },
        _ => op,
    }
}

macro_rules! named_ops {
    ($($name:ident = $body:expr $(, $formula:literal)?;)*) => {
        pub(super) const OPS: &[OpName] = &[$({
            static KIND: OpKind = OpKind::new(concat!("linalg.", stringify!($name)), |op| {
                describe(op, $body, &named_ops!(@indexing $($formula)?))
            });
            KIND.name()
        }),*];
    };
    (@indexing) => { Indexing::Identity };
    (@indexing $formula:literal) => { Indexing::Formula(Formula($formula)) };
}

named_ops! {
    exp = Apply(Exp);
    log = Apply(Log);
    abs = Apply(Abs);
    ceil = Apply(Ceil);
    floor = Apply(Floor);
    negf = Apply(Negate);
    reciprocal = Apply(Reciprocal);
    round = Apply(Round);
    sqrt = Apply(Sqrt);
    rsqrt = Apply(Rsqrt);
    square = Apply(Square);
    tanh = Apply(Tanh);
    erf = Apply(Erf);
    add = Apply(Add);
    sub = Apply(Sub);
    mul = Apply(Mul);
    div = Apply(Div);
    div_unsigned = Apply(DivUnsigned);
    max = Apply(Max);
    min = Apply(Min);
    powf = Apply(Pow);
    select = Apply(Select);
    fill_rng_2d = Random, "mn: _ _ _ mn";

    dot = Accumulate, "k: k k _";
    matvec = Accumulate, "mk: mk k m";
    vecmat = Accumulate, "nk: k kn n";
    batch_matvec = Accumulate, "bmk: bmk bk bm";
    batch_vecmat = Accumulate, "bnk: bk bkn bn";
    mmt4d = Accumulate, "mnkxyz: mkxz nkyz mnxy";
    batch_mmt4d = Accumulate, "bmnkxyz: bmkxz bnkyz bmnxy";
    quantized_matmul = Quantized, "mnk: mk kn _ _ mn";
    quantized_batch_matmul = Quantized, "bmnk: bmk bkn _ _ bmn";

    conv_1d = Accumulate, "wW: w W w";
    conv_2d = Accumulate, "hwHW: hw HW hw";
    conv_3d = Accumulate, "dhwDHW: dhw DHW dhw";
    conv_1d_nwc_wcf = Accumulate, "nwfWc: nwc Wcf nwf";
    conv_1d_ncw_fcw = Accumulate, "nfwcW: ncw fcW nfw";
    conv_2d_nhwc_hwcf = Accumulate, "nhwfHWc: nhwc HWcf nhwf";
    conv_2d_nhwc_hwcf_q = Quantized, "nhwfHWc: nhwc HWcf _ _ nhwf";
    conv_2d_nhwc_fhwc = Accumulate, "nhwfHWc: nhwc fHWc nhwf";
    conv_2d_nhwc_fhwc_q = Quantized, "nhwfHWc: nhwc fHWc _ _ nhwf";
    conv_2d_nchw_fchw = Accumulate, "nfhwcHW: nchw fcHW nfhw";
    conv_2d_nchw_fchw_q = Quantized, "nfhwcHW: nchw fcHW _ _ nfhw";
    conv_2d_ngchw_fgchw = Accumulate, "ngfhwcHW: ngchw fgcHW ngfhw";
    conv_2d_ngchw_gfchw = Accumulate, "ngfhwcHW: ngchw gfcHW ngfhw";
    conv_2d_ngchw_gfchw_q = Quantized, "ngfhwcHW: ngchw gfcHW _ _ ngfhw";
    conv_2d_nhwgc_gfhwc = Accumulate, "nhwgfHWc: nhwgc gfHWc nhwgf";
    conv_2d_nhwgc_gfhwc_q = Quantized, "nhwgfHWc: nhwgc gfHWc _ _ nhwgf";
    conv_3d_ndhwc_dhwcf = Accumulate, "ndhwfDHWc: ndhwc DHWcf ndhwf";
    conv_3d_ndhwc_dhwcf_q = Quantized, "ndhwfDHWc: ndhwc DHWcf _ _ ndhwf";
    conv_3d_ncdhw_fcdhw = Accumulate, "nfdhwcDHW: ncdhw fcDHW nfdhw";

    depthwise_conv_1d_nwc_wc = Accumulate, "nwcW: nwc Wc nwc";
    depthwise_conv_1d_ncw_cw = Accumulate, "nwcW: ncw cW ncw";
    depthwise_conv_1d_nwc_wcm = Accumulate, "nwcmW: nwc Wcm nwcm";
    depthwise_conv_2d_nhwc_hwc = Accumulate, "nhwcHW: nhwc HWc nhwc";
    depthwise_conv_2d_nhwc_hwc_q = Quantized, "nhwcHW: nhwc HWc _ _ nhwc";
    depthwise_conv_2d_nchw_chw = Accumulate, "nhwcHW: nchw cHW nchw";
    depthwise_conv_2d_nhwc_hwcm = Accumulate, "nhwcmHW: nhwc HWcm nhwcm";
    depthwise_conv_2d_nhwc_hwcm_q = Quantized, "nhwcmHW: nhwc HWcm _ _ nhwcm";
    depthwise_conv_3d_ndhwc_dhwc = Accumulate, "ndhwDHWc: ndhwc DHWc ndhwc";
    depthwise_conv_3d_ncdhw_cdhw = Accumulate, "ndhwDHWc: ncdhw cDHW ncdhw";
    depthwise_conv_3d_ndhwc_dhwcm = Accumulate, "ndhwmDHWc: ndhwc DHWcm ndhwcm";

    pooling_nwc_sum = Pool(Add), "nwcW: nwc W nwc";
    pooling_nwc_max = Pool(Max), "nwcW: nwc W nwc";
    pooling_nwc_min = Pool(Min), "nwcW: nwc W nwc";
    pooling_nwc_max_unsigned = Pool(MaxUnsigned), "nwcW: nwc W nwc";
    pooling_nwc_min_unsigned = Pool(MinUnsigned), "nwcW: nwc W nwc";
    pooling_ncw_sum = Pool(Add), "ncwW: ncw W ncw";
    pooling_ncw_max = Pool(Max), "ncwW: ncw W ncw";
    pooling_nhwc_sum = Pool(Add), "nhwcHW: nhwc HW nhwc";
    pooling_nhwc_max = Pool(Max), "nhwcHW: nhwc HW nhwc";
    pooling_nhwc_min = Pool(Min), "nhwcHW: nhwc HW nhwc";
    pooling_nhwc_max_unsigned = Pool(MaxUnsigned), "nhwcHW: nhwc HW nhwc";
    pooling_nhwc_min_unsigned = Pool(MinUnsigned), "nhwcHW: nhwc HW nhwc";
    pooling_nchw_sum = Pool(Add), "nchwHW: nchw HW nchw";
    pooling_nchw_max = Pool(Max), "nchwHW: nchw HW nchw";
    pooling_ndhwc_sum = Pool(Add), "ndhwcDHW: ndhwc DHW ndhwc";
    pooling_ndhwc_max = Pool(Max), "ndhwcDHW: ndhwc DHW ndhwc";
    pooling_ndhwc_min = Pool(Min), "ndhwcDHW: ndhwc DHW ndhwc";
}
