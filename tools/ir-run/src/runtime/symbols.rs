//! The names of the built-in functions.

use std::ffi::c_int;
use std::time::{SystemTime, UNIX_EPOCH};

use half::{bf16, f16};

use super::printing::{general, print, print_string, putchar, puts};
use super::{Run, memory, memrefs, with_run};
use crate::Stop;

/// The address of a function, or of a closure that is given a C signature here.
macro_rules! address {
    (|$($argument:ident: $ty:ty),*| $(-> $result:ty)? $body:block) => {{
        extern "C" fn function($($argument: $ty),*) $(-> $result)? $body
        function as *const () as usize
    }};
    (|| $(-> $result:ty)? $body:block) => { address!(| | $(-> $result)? $body) };
    ($function:expr) => { $function as *const () as usize };
}

/// The same for the version of a generic function that `suffix` names.
macro_rules! by_element {
    ($suffix:expr, $function:ident $(, $rank:literal)?) => {
        match $suffix {
            "I8" => address!(memrefs::$function::<i8 $(, $rank)?>),
            "I16" => address!(memrefs::$function::<i16 $(, $rank)?>),
            "I32" => address!(memrefs::$function::<i32 $(, $rank)?>),
            "I64" => address!(memrefs::$function::<i64 $(, $rank)?>),
            "Ind" => address!(memrefs::$function::<u64 $(, $rank)?>),
            "F16" => address!(memrefs::$function::<f16 $(, $rank)?>),
            "BF16" => address!(memrefs::$function::<bf16 $(, $rank)?>),
            "F32" => address!(memrefs::$function::<f32 $(, $rank)?>),
            "F64" => address!(memrefs::$function::<f64 $(, $rank)?>),
            "C32" => address!(memrefs::$function::<[f32; 2] $(, $rank)?>),
            "C64" => address!(memrefs::$function::<[f64; 2] $(, $rank)?>),
            _ => return None,
        }
    };
}

fn since_epoch() -> std::time::Duration {
    // A strict run must give the same each time.
    if with_run(|run| run.is_strict) {
        with_run(|run| run.stop(Stop::Unfinished));
    }
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// The function of the runtime that is called `name`.
pub(crate) fn builtin(name: &str) -> Option<usize> {
    Some(match name {
        "malloc" | "mlirAlloc" | "_mlir_memref_to_llvm_alloc" => address!(memory::malloc),
        "aligned_alloc" | "mlirAlignedAlloc" | "_mlir_memref_to_llvm_aligned_alloc" => address!(memory::aligned_alloc),
        "calloc" => address!(memory::calloc),
        "realloc" => address!(memory::realloc),
        "free" | "mlirFree" | "mlirAlignedFree" | "_mlir_memref_to_llvm_free" => address!(memory::free),
        "memrefCopy" => address!(memrefs::copy),
        "puts" => address!(puts),
        "putchar" => address!(putchar),
        "printString" => address!(print_string),
        "printI64" => address!(|number: i64| { print(number.to_string()) }),
        "printU64" => address!(|number: u64| { print(number.to_string()) }),
        "printF32" => address!(|number: f32| { print(general(number.into())) }),
        "printF64" => address!(|number: f64| { print(general(number)) }),
        "printF16" => address!(|bits: u16| { print(general(f16::from_bits(bits).into())) }),
        "printBF16" => address!(|bits: u16| { print(general(bf16::from_bits(bits).into())) }),
        "printOpen" => address!(|| { print("( ") }),
        "printClose" => address!(|| { print(" )") }),
        "printComma" => address!(|| { print(", ") }),
        "printNewline" => address!(|| { print("\n") }),
        "printFlops" => address!(|flops: f64| { eprintln!("{:.6} GFLOPS", flops / 1e9) }),
        "fflush" => address!(|| -> c_int {
            with_run(Run::flush);
            0
        }),
        "abort" => address!(|| { with_run(|run| run.fail("the program called `abort`")) }),
        "exit" | "_exit" => address!(|status: c_int| { with_run(|run| run.stop(Stop::Exit(status))) }),
        "rtclock" => address!(|| -> f64 { since_epoch().as_secs_f64() }),
        "_mlir_ciface_nanoTime" => address!(|| -> i64 { since_epoch().as_nanos() as i64 }),
        _ => return memref_utility(name),
    })
}

fn memref_utility(name: &str) -> Option<usize> {
    if let Some(suffix) = name.strip_prefix("printMemref") {
        return Some(by_element!(suffix, print_parts));
    } else if let Some(suffix) = name.strip_prefix("verifyMemRef") {
        return Some(by_element!(suffix, verify_parts));
    } else if let Some(suffix) = name.strip_prefix("_mlir_ciface_verifyMemRef") {
        return Some(by_element!(suffix, verify));
    }
    let suffix = name.strip_prefix("_mlir_ciface_printMemref")?;
    Some(match suffix.split_at_checked(2)? {
        ("Sh", _) if suffix.starts_with("Shape") => address!(memrefs::print_shape),
        ("0d", suffix) => by_element!(suffix, print_ranked, 0),
        ("1d", suffix) => by_element!(suffix, print_ranked, 1),
        ("2d", suffix) => by_element!(suffix, print_ranked, 2),
        ("3d", suffix) => by_element!(suffix, print_ranked, 3),
        ("4d", suffix) => by_element!(suffix, print_ranked, 4),
        _ => by_element!(suffix, print_unranked),
    })
}

macro_rules! math_functions {
    ($($($name:ident)* ($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {
        /// The functions that intrinsics become. They neither print nor stop the run.
        pub(crate) fn math_function(name: &str) -> Option<usize> {
            $(math_functions!(@group name, ($($parameter: $ty),*) -> $result; $($name)*);)*
            Some(match name {
                "f16_to_f32" => address!(|bits: u16| -> f32 { f16::from_bits(bits).to_f32() }),
                "f32_to_f16" => address!(|number: f32| -> u16 { f16::from_f32(number).to_bits() }),
                "f32_to_bf16" => address!(|number: f32| -> u16 { bf16::from_f32(number).to_bits() }),
                "powif" => address!(|base: f32, power: i32| -> f32 { base.powi(power) }),
                "powi" => address!(|base: f64, power: i32| -> f64 { base.powi(power) }),
                "exp10f" => address!(|power: f32| -> f32 { 10f64.powf(power.into()) as f32 }),
                "exp10" => address!(|power: f64| -> f64 { 10f64.powf(power) }),
                "memmove" => address!(libc::memmove),
                "memset" => address!(libc::memset),
                _ => return None,
            })
        }
    };
    (@group $wanted:ident, $parameters:tt -> $result:ty; $($name:ident)*) => {$(
        if $wanted == stringify!($name) {
            unsafe extern "C" {
                fn $name $parameters -> $result;
            }
            return Some(address!($name));
        }
    )*};
}

math_functions! {
    acos asin atan cos cosh exp exp2 log log10 log2 round sin sinh tan tanh (x: f64) -> f64;
    acosf asinf atanf cosf coshf expf exp2f logf log10f log2f roundf sinf sinhf tanf tanhf (x: f32) -> f32;
    atan2 fmod pow (x: f64, y: f64) -> f64;
    atan2f fmodf powf (x: f32, y: f32) -> f32;
}
