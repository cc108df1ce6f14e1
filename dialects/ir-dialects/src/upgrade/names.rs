//! What only has another name today.

use ir_core::Era;

/// By today's dialect: `old=new`, or one word for an op of `std` that kept its name. The prefix `std.`
/// is left out.
const RENAMES: &[(&str, &str)] = &[
    ("builtin", "module unrealized_conversion_cast"),
    ("func", "return call call_indirect"),
    ("cf", "br cond_br switch assert"),
    (
        "arith",
        "addi subi muli addf subf mulf divf remf negf cmpi cmpf select index_cast bitcast sitofp uitofp fptosi fptoui \
         trunci maxsi maxui minsi minui and=andi or=ori xor=xori divis=divsi diviu=divui remis=remsi remiu=remui \
         divi_signed=divsi divi_unsigned=divui remi_signed=remsi remi_unsigned=remui ceildivi_signed=ceildivsi \
         floordivi_signed=floordivsi shift_left=shli shift_right_signed=shrsi shift_right_unsigned=shrui \
         sexti=extsi zexti=extui fpext=extf fptrunc=truncf maxf=maximumf minf=minimumf arith.maxf=maximumf \
         arith.minf=minimumf",
    ),
    (
        "math",
        "absf copysign atan atan2 cos sin exp exp2 log log2 log10 powf rsqrt sqrt tanh ceilf=ceil floorf=floor \
         fmaf=fma math.abs=absf",
    ),
    (
        "memref",
        "alloc alloca dealloc load store dma_start dma_wait prefetch view subview assume_alignment atomic_rmw \
         generic_atomic_rmw atomic_yield memref_cast=cast memref_reshape=reshape global_memref=global \
         memref_reinterpret_cast=reinterpret_cast get_global_memref=get_global",
    ),
    (
        "tensor",
        "tensor_cast=cast tensor_from_elements=from_elements subtensor=extract_slice subtensor_insert=insert_slice \
         linalg.pad_tensor=pad linalg.tensor_collapse_shape=collapse_shape linalg.tensor_expand_shape=expand_shape",
    ),
    (
        "bufferization",
        "tensor_load=to_tensor memref.tensor_load=to_tensor tensor_to_memref=to_buffer memref.buffer_cast=to_buffer \
         bufferization.to_memref=to_buffer memref.clone=clone",
    ),
    ("affine", "affine.terminator=yield"),
    (
        "scf",
        "loop.for=for loop.if=if loop.yield=yield loop.terminator=yield \
         scf.foreach_thread.perform_concurrently=forall.in_parallel",
    ),
    (
        "linalg",
        "tensor.pack=pack tensor.unpack=unpack \
         linalg.dot_i8_i8_i32=dot linalg.dot_i16_i16_i32=dot linalg.dot_i32_i32_i32=dot \
         linalg.matvec_i8_i8_i32=matvec linalg.matvec_i16_i16_i32=matvec linalg.matvec_i32_i32_i32=matvec \
         linalg.vecmat_i8_i8_i32=vecmat linalg.vecmat_i16_i16_i32=vecmat linalg.vecmat_i32_i32_i32=vecmat \
         linalg.matmul_i8_i8_i32=matmul linalg.matmul_i16_i16_i32=matmul linalg.matmul_i32_i32_i32=matmul \
         linalg.batch_matmul_i8_i8_i32=batch_matmul linalg.batch_matmul_i16_i16_i32=batch_matmul \
         linalg.batch_matmul_i32_i32_i32=batch_matmul \
         linalg.conv_1d_input_nwc_filter_wcf=conv_1d_nwc_wcf linalg.conv_2d_nchw=conv_2d_nchw_fchw \
         linalg.conv_2d_input_nhwc_filter_hwcf=conv_2d_nhwc_hwcf \
         linalg.conv_2d_input_nhwc_filter_ohwi_poly=conv_2d_nhwc_fhwc \
         linalg.conv_2d_input_nhwc_filter_ohwi_poly_q=conv_2d_nhwc_fhwc_q \
         linalg.conv_3d_input_ndhwc_filter_dhwcf=conv_3d_ndhwc_dhwcf \
         linalg.depthwise_conv_2d_input_nhwc_filter_hwc=depthwise_conv_2d_nhwc_hwc \
         linalg.depthwise_conv_2d_input_nhwc_filter_hwc_poly=depthwise_conv_2d_nhwc_hwc \
         linalg.depthwise_conv_2d_input_nhwc_filter_hwcf=depthwise_conv_2d_nhwc_hwcm",
    ),
];

/// Each old name, with today's.
pub(super) fn renames() -> impl Iterator<Item = (&'static str, String)> {
    RENAMES.iter().flat_map(|&(dialect, entries)| {
        let pairs = entries.split_whitespace().map(|entry| entry.split_once('=').unwrap_or((entry, entry)));
        pairs.map(move |(old, new)| (old, format!("{dialect}.{new}")))
    })
}

/// The ops of January 2019, whose generic form had no prefix either.
const EARLY: &str = "addf addi affine_apply alloc br call call_indirect cmpi cond_br constant dealloc dim divis diviu \
    dma_start dma_wait extract_element load memref_cast mulf muli remis remiu return select store subf subi \
    tensor_cast vector_transfer_read vector_transfer_write";

/// The last era in which the quoted `name` was a known op. Later it is an op of some unknown dialect.
pub(super) fn last_era_of(name: &str) -> Option<Era> {
    if name.contains('.') || matches!(name, "module" | "func" | "unrealized_conversion_cast") {
        return Some(Era::Standard);
    }
    EARLY.split_whitespace().any(|early| early == name).then_some(Era::Early)
}

/// Today's name for a case that `enumeration` has lost.
pub(super) fn renamed_case(enumeration: &str, case: &str) -> Option<&'static str> {
    Some(match (enumeration, case) {
        ("arith.atomic_kind", "maxf") => "maximumf",
        ("arith.atomic_kind", "minf") => "minimumf",
        ("vector.kind", "maxf") => "maxnumf",
        ("vector.kind", "minf") => "minnumf",
        // These served every type; `extremes.rs` looks at it.
        ("vector.kind", "max") => "maxsi",
        ("vector.kind", "min") => "minsi",
        _ => return None,
    })
}

/// The op, the old name of a property, and today's.
pub(super) const PROPERTIES: &[(&str, &str, &str)] = &[
    ("func.func", "type", "function_type"),
    ("vector.extract", "position", "static_position"),
    ("vector.insert", "position", "static_position"),
    ("vector.transpose", "transp", "permutation"),
];
