//! Telling the text of older versions of the dialect, which is carried where it cannot be read, from mistakes.

/// Words that no version from 22 on writes.
const GONE: &[&str] = &[
    "operand_segment_sizes",
    "#llvm.overflow<",
    "llvm.mlir.null",
    "llvm.mlir.cast",
    "\"llvm.metadata\"",
    "llvm.x86_mmx",
    "llvm.loopopts",
    // Types were once strings of LLVM IR, and integers and floats were the dialect's own.
    "!llvm<\"",
    "!llvm.i",
    "!llvm.float",
    "!llvm.double",
];

/// Older versions wrote the first word without the second.
const INCOMPLETE: &[(&str, &str)] = &[
    ("#llvm.memory_effects<", "errnoMem"),
    ("#llvm.di_compile_unit<", "distinct["),
    ("\"llvm.call\"", "op_bundle_sizes"),
    ("\"llvm.invoke\"", "op_bundle_sizes"),
    ("\"llvm.call_intrinsic\"", "op_bundle_sizes"),
    ("\"llvm.getelementptr\"", "noWrapFlags"),
    ("\"llvm.mlir.global_ctors\"", "data = "),
];

/// Whether `text`, which is a type, an attribute or a whole file, has something that only older versions wrote.
pub(crate) fn has_spelling(text: &str) -> bool {
    let after = |word: &'static str| text.split(word).skip(1).map(str::trim_start);
    let starts_with_number = |rest: &str| rest.starts_with(|first: char| first.is_ascii_digit());
    let is_type = |rest: &str| rest.starts_with(|first: char| first.is_ascii_alphabetic() || first == '!');
    GONE.iter().any(|word| text.contains(word))
        || INCOMPLETE.iter().any(|(present, missing)| text.contains(present) && !text.contains(missing))
        || after("ptr<").any(is_type)
        || after("vec<").any(|rest| starts_with_number(rest) || rest.starts_with('?'))
        || after("linkage =").any(starts_with_number)
}
