//! The fixed vocabulary around the instructions: types, state spaces, special registers, directives.

use ir_core::{Diagnostic, did_you_mean};

/// The types, with their sizes in bits. A predicate has one bit, and an opaque type is a handle.
#[rustfmt::skip]
pub(crate) const TYPES: &[(&str, u32)] = &[
    ("b32", 32), ("b64", 64), ("pred", 1), ("f32", 32), ("u32", 32), ("u64", 64), ("s32", 32), ("s64", 64),
    ("b8", 8), ("u8", 8), ("s8", 8), ("b16", 16), ("u16", 16), ("s16", 16), ("f64", 64), ("b128", 128),
    ("f16", 16), ("bf16", 16), ("f16x2", 32), ("bf16x2", 32), ("tf32", 32), ("f32x2", 64),
    ("u16x2", 32), ("s16x2", 32), ("u8x4", 32), ("s8x4", 32), ("e4m3", 8), ("e5m2", 8),
    ("e4m3x2", 16), ("e5m2x2", 16), ("e2m3x2", 16), ("e3m2x2", 16), ("e2m1x2", 8),
    ("ue8m0x2", 16), ("ue5m3x2", 16), ("s2f6x2", 16),
    ("e4m3x4", 32), ("e5m2x4", 32), ("e2m3x4", 32), ("e3m2x4", 32), ("e2m1x4", 16), ("ue8m0x4", 32),
    ("texref", 64), ("samplerref", 64), ("surfref", 64),
];

/// The state spaces.
pub(crate) const SPACES: &[&str] = &["reg", "param", "local", "shared", "global", "const", "sreg", "tex", "surf"];

/// The words that say who else sees a function or a variable.
pub(crate) const LINKAGES: &[&str] = &["visible", "extern", "weak", "common"];

/// How many lanes `v2`, `v4` or `v8` has.
pub(crate) fn lanes(word: &str) -> Option<u32> {
    match word {
        "v2" => Some(2),
        "v4" => Some(4),
        "v8" => Some(8),
        _ => None,
    }
}

#[rustfmt::skip]
const SPECIAL_REGISTERS: &[&str] = &[
    "tid", "ctaid", "ntid", "nctaid", "laneid", "warpid", "nwarpid", "smid", "nsmid", "gridid",
    "lanemask_eq", "lanemask_le", "lanemask_lt", "lanemask_ge", "lanemask_gt",
    "clusterid", "nclusterid", "cluster_ctaid", "cluster_nctaid", "cluster_ctarank", "cluster_nctarank",
    "is_explicit_cluster", "clock", "clock_hi", "clock64", "globaltimer", "globaltimer_lo", "globaltimer_hi",
    "total_smem_size", "aggr_smem_size", "dynamic_smem_size", "current_graph_exec",
    "reserved_smem_offset_begin", "reserved_smem_offset_end", "reserved_smem_offset_cap",
    "perctamemoryoffset", "perctamemorysize", "locality_domain_id", "locality_domain_supplemental_sm",
];

/// The special registers that have a number: what comes before it, how many there are, what comes after.
const NUMBERED_REGISTERS: &[(&str, u32, &str)] =
    &[("envreg", 32, ""), ("pm", 8, ""), ("pm", 8, "_64"), ("reserved_smem_offset_", 2, "")];

/// Whether `%name` is a special register.
pub(crate) fn is_special_register(name: &str) -> bool {
    let is_member = |&(before, count, after): &(&str, u32, &str)| {
        let digits = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).unwrap_or_default();
        digits.bytes().all(|digit| digit.is_ascii_digit()) && digits.parse().is_ok_and(|number: u32| number < count)
    };
    SPECIAL_REGISTERS.contains(&name) || NUMBERED_REGISTERS.iter().any(is_member)
}

/// The words that look like names, but that `ptxas` takes for something else. It declares `A7` itself.
const RESERVED: [&str; 6] = ["WARP_SZ", "_", "$", "function_name", "inlined_at", "A7"];

/// Whether nothing may be declared under `name`.
pub(crate) fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

/// Whether only a register or a parameter may be declared under `name`, if anything.
pub(crate) fn is_taken(name: &str) -> bool {
    is_reserved(name) || name.strip_prefix('%').is_some_and(is_special_register)
}

/// Whether `word` picks one lane of a vector.
pub(crate) fn is_lane(word: &str) -> bool {
    matches!(word, "x" | "y" | "z" | "w" | "r" | "g" | "b" | "a")
}

/// Whether `word` may follow an operand: a lane, the bytes or halves of a video operand, or `unified`.
pub(crate) fn is_selector(word: &str) -> bool {
    let digits = word.strip_prefix(['b', 'h']).unwrap_or_default();
    is_lane(word)
        || word == "unified"
        || (1..=4).contains(&digits.len()) && digits.bytes().all(|digit| matches!(digit, b'0'..=b'7'))
}

/// A directive of a function or a variable.
pub(crate) struct Directive {
    pub name: &'static str,
    /// How many arguments it takes.
    pub counts: std::ops::RangeInclusive<usize>,
    /// Whether it is written inside `.attribute(...)`.
    pub is_attribute: bool,
    /// Whether a prototype must repeat it.
    pub is_in_signature: bool,
}

const fn tuning(name: &'static str, least: usize, most: usize) -> Directive {
    Directive { name, counts: least..=most, is_attribute: false, is_in_signature: false }
}

pub(crate) const DIRECTIVES: &[Directive] = &[
    tuning("maxntid", 1, 3),
    tuning("reqntid", 1, 3),
    tuning("maxnreg", 1, 1),
    tuning("local_maxnreg", 1, 1),
    tuning("minnctapersm", 1, 1),
    tuning("maxnctapersm", 1, 1),
    tuning("minperctamemory", 1, 1),
    tuning("reqnctapercluster", 1, 3),
    tuning("maxclusterrank", 1, 1),
    tuning("explicitcluster", 0, 0),
    tuning("blocksareclusters", 0, 0),
    tuning("pragma", 1, usize::MAX),
    tuning("language", 1, usize::MAX),
    Directive { is_in_signature: true, ..tuning("noreturn", 0, 0) },
    Directive { is_in_signature: true, ..tuning("abi_preserve", 1, 1) },
    Directive { is_in_signature: true, ..tuning("abi_preserve_after", 1, 1) },
    Directive { is_in_signature: true, ..tuning("abi_preserve_control", 1, 1) },
    Directive { is_attribute: true, is_in_signature: true, ..tuning("managed", 0, 0) },
    Directive { is_attribute: true, is_in_signature: true, ..tuning("unified", 2, 2) },
];

pub(crate) fn directive(name: &str) -> Option<&'static Directive> {
    DIRECTIVES.iter().find(|directive| directive.name == name)
}

/// Suggests the word of `known` that is nearest to `written`. All come without their dots.
pub(crate) fn suggest_dotted<'a>(error: Diagnostic, written: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    let known: Vec<String> = known.map(|word| format!(".{word}")).collect();
    did_you_mean(error, &format!(".{written}"), known.iter().map(String::as_str))
}
