//! Calling conventions, and the attributes of functions, calls and arguments.

use ir_core::{Attr, Ir, Name, Op};

use super::text::{Text, quoted, string};
use crate::attrs::arguments::{Holds, argument_attr};
use crate::attrs::enums::{CONVENTION, FRAME_POINTER, case_name, number};
use crate::attrs::hints::{ACCESS, CONSTANT_RANGE};
use crate::attrs::parameters::{field, items, unsigned};

/// The properties that are flags, and what each is called in LLVM IR.
const FLAGS: &[(&str, &str)] = &[
    ("convergent", "convergent"),
    ("no_inline", "noinline"),
    ("always_inline", "alwaysinline"),
    ("inline_hint", "inlinehint"),
    ("optimize_none", "optnone"),
    ("no_unwind", "nounwind"),
    ("will_return", "willreturn"),
    ("arm_streaming", "\"aarch64_pstate_sm_enabled\""),
    ("arm_streaming_compatible", "\"aarch64_pstate_sm_compatible\""),
    ("arm_locally_streaming", "\"aarch64_pstate_sm_body\""),
    ("arm_new_za", "\"aarch64_new_za\""),
    ("arm_in_za", "\"aarch64_in_za\""),
    ("arm_out_za", "\"aarch64_out_za\""),
    ("arm_inout_za", "\"aarch64_inout_za\""),
    ("arm_preserves_za", "\"aarch64_preserves_za\""),
];

/// The properties that tell how to compile a body. Each becomes `"name"="value"`, with `-` for `_`.
const SETTINGS: &[&str] = &[
    "target_cpu",
    "tune_cpu",
    "reciprocal_estimates",
    "prefer_vector_width",
    "no_infs_fp_math",
    "no_nans_fp_math",
    "no_signed_zeros_fp_math",
    "denormal_fp_math",
    "denormal_fp_math_f32",
    "fp_contract",
    "instrument_function_entry",
    "instrument_function_exit",
];

/// The attributes of functions that LLVM knows as bare words. Any other name is a string.
const KEYWORDS: &str = "alwaysinline builtin cold convergent coro_elide_safe coro_only_destroy_when_complete \
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inlinehint jumptable minsize \
    mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree \
    noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds \
    nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize \
    presplitcoroutine returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress \
    sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking \
    sanitize_thread sanitize_type shadowcallstack skipprofile speculatable ssp sspreq sspstrong strictfp uwtable \
    willreturn";

/// The kinds of memory after the default one, in the order of their bits: the parameter of `#llvm.memory_effects`, and
/// the name in LLVM IR.
const MEMORY_KINDS: [(&str, &str); 6] = [
    ("argMem", "argmem"),
    ("inaccessibleMem", "inaccessiblemem"),
    ("errnoMem", "errnomem"),
    ("other", ""),
    ("targetMem0", "target_mem0"),
    ("targetMem1", "target_mem1"),
];

/// Writes the convention with a space after it, unless it is C's.
pub(super) fn write_convention(convention: Option<Attr>, text: &mut Text) {
    let Some(convention) = convention else { return };
    match number(convention).unwrap_or_default() {
        0 => text,
        8 | 9 => text.put(case_name(&CONVENTION, convention)).put(" "),
        // LLVM spells many of the others differently, but takes any by number.
        other => text.put("cc ").show(other).put(" "),
    };
}

/// Writes the attributes of an argument or result, each with a space after it.
pub(super) fn write_argument_attrs(entries: &[(Name, Attr)], text: &mut Text) {
    for &(name, value) in entries {
        let Some(known) = argument_attr(name) else { continue };
        match (known.holds, value.as_type(), CONSTANT_RANGE.parameters_of(value)) {
            (Holds::Nothing, ..) if known.name == "nocapture" => text.put("captures(none)"),
            (Holds::Nothing, ..) => text.put(known.name),
            (Holds::Integer, ..) if unsigned(value) == 0 => continue,
            (Holds::Integer, ..) if known.name == "align" => text.alignment("", Some(value)),
            (Holds::Integer, ..) => text.put(known.name).put("(").show(unsigned(value)).put(")"),
            (Holds::Type, Some(ty), _) => text.put(known.name).put("(").ty(ty).put(")"),
            (Holds::Range, _, Some(bounds)) => write_range(bounds, text),
            _ => {
                text.refuse(format!("has `{value}` as its `{name}`, which LLVM IR cannot express"));
                continue;
            }
        };
        text.put(" ");
    }
}

fn write_range<'t>(bounds: &[Attr], text: &'t mut Text) -> &'t mut Text {
    text.put("range(").result_type(bounds[0].ty()).put(" ");
    for (index, bound) in bounds.iter().filter_map(|bound| bound.as_int()).enumerate() {
        bound.write_decimal(true, &mut text.comma(index).out);
    }
    text.put(")")
}

/// Writes the attributes of a function or a call, each with a space before it.
pub(super) fn write_function_attrs(ir: &Ir, op: Op, has_body: bool, text: &mut Text) {
    for (name, value) in op.properties(ir) {
        let name = name.text();
        match &*name {
            "memory_effects" => write_memory(MEMORY_KINDS.map(|kind| field(value, kind.0).map_or(0, unsigned)), text),
            "passthrough" => write_passthrough(Some(value), text),
            "uwtable_kind" => write_numbered("uwtable", number(value).unwrap_or_default(), text),
            "frame_pointer" => _ = text.put(" \"frame-pointer\"=\"").put(case_name(&FRAME_POINTER, value)).put("\""),
            "vscale_range" => {
                let bound = |name| field(value, name).map_or(0, unsigned);
                write_numbered("vscale_range", bound("minRange") << 32 | bound("maxRange"), text);
            }
            "target_features" if value.as_bytes().is_some() => {
                _ = text.put(" \"target-features\"=").put(&string(value))
            }
            "target_features" => {
                let features =
                    items(field(value, "features")).iter().filter_map(|feature| Some(feature.as_bytes()?.to_vec()));
                text.put(" \"target-features\"=").show(quoted(&features.collect::<Vec<_>>().join(&b',')));
            }
            setting if has_body && SETTINGS.contains(&setting) => {
                let value = value.as_bool().map_or_else(|| string(value), |flag| format!("\"{flag}\""));
                text.put(" \"").put(&setting.replace('_', "-")).put("\"=").put(&value);
            }
            flag if value == Attr::UNIT => {
                if let Some((_, word)) = FLAGS.iter().find(|known| known.0 == flag) {
                    text.put(" ").put(word);
                }
            }
            _ => {}
        }
    }
}

/// `accesses` has one entry for each of [`MEMORY_KINDS`].
fn write_memory(accesses: [u64; 6], text: &mut Text) {
    let word = |access| ACCESS.name_of(access).unwrap_or_default();
    let default = accesses[3];
    text.put(" memory(").put(word(default));
    for ((_, kind), access) in MEMORY_KINDS.into_iter().zip(accesses).filter(|entry| entry.1 != default) {
        text.put(", ").put(kind).put(": ").put(word(access));
    }
    text.put(")");
}

/// Writes a list of attributes that are given as `"name"` or `["name", "value"]`.
pub(super) fn write_passthrough(list: Option<Attr>, text: &mut Text) {
    for &entry in items(list) {
        let (key, value) = match entry.as_array() {
            Some(&[key, value]) => (key, value),
            _ => (entry, Attr::string("")),
        };
        if key.as_bytes().is_none() || value.as_bytes().is_none() {
            return text.refuse(format!("passes `{entry}` through, which is neither a string nor a pair of strings"));
        }
        let name = key.as_str().unwrap_or_default();
        let is_bare = value == Attr::string("");
        let takes_number =
            matches!(&*name, "alignstack" | "allockind" | "allocsize" | "memory" | "uwtable" | "vscale_range");
        if KEYWORDS.split(' ').any(|keyword| keyword == name) && is_bare {
            text.put(" ").put(&name);
        } else if takes_number {
            match value.as_str().and_then(|digits| digits.parse().ok()) {
                Some(packed) => write_numbered(&name, packed, text),
                None => text.refuse(format!("passes `{name}` through, which needs a number")),
            }
        } else if KEYWORDS.split(' ').any(|keyword| keyword == name) {
            text.refuse(format!("passes `{name}` through with a value, but it takes none"));
        } else if is_bare {
            text.put(" ").put(&string(key));
        } else {
            text.put(" ").put(&string(key)).put("=").put(&string(value));
        }
    }
}

/// Writes an attribute whose arguments are packed in a number, as in LLVM's bitcode.
fn write_numbered(name: &str, packed: u64, text: &mut Text) {
    let high = packed >> 32;
    let low = packed as u32;
    match name {
        "memory" => write_memory([0, 1, 2, 3, 4, 5].map(|kind| packed >> (2 * kind) & 3), text),
        "uwtable" => _ = text.put(["", " uwtable(sync)", " uwtable"][packed.min(2) as usize]),
        "allocsize" if low == u32::MAX => _ = text.show(format_args!(" allocsize({high})")),
        "allocsize" | "vscale_range" => _ = text.show(format_args!(" {name}({high}, {low})")),
        "allockind" => {
            let kinds = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
            let set: Vec<&str> =
                (0..).zip(kinds).filter(|(bit, _)| packed >> bit & 1 == 1).map(|kind| kind.1).collect();
            text.put(" allockind(\"").put(&set.join(",")).put("\")");
        }
        _ => _ = text.show(format_args!(" {name}({packed})")),
    }
}
