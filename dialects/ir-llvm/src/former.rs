//! Telling the text of older versions of the dialect, which is carried where it cannot be read, from mistakes.

/// Properties that ops no longer have in this form.
const FORMER_PROPERTIES: &[&str] = &[
    "operand_segment_sizes",
    "position = [",
    "mask = [",
    "#llvm.overflow<",
    "{inbounds",
    " inbounds,",
    "\"llvm.metadata\"",
];

/// Each pair has an op in generic form, and a property that it did not always have.
const NEW_PROPERTIES: &[(&str, &str)] = &[
    ("\"llvm.call\"", "op_bundle_sizes"),
    ("\"llvm.invoke\"", "op_bundle_sizes"),
    ("\"llvm.call_intrinsic\"", "op_bundle_sizes"),
    ("\"llvm.mlir.global_ctors\"", "data"),
    ("\"llvm.mlir.global_dtors\"", "data"),
];

/// Each pair has an attribute, and a piece of a parameter that it did not always have.
const NEW_PARAMETERS: &[(&str, &str)] =
    &[("#llvm.memory_effects<", "errnoMem"), ("#llvm.di_compile_unit<", "distinct[")];

/// Whether `text`, which is a type, an attribute or a whole file, has something that only older versions wrote.
pub(crate) fn has_spelling(text: &str) -> bool {
    // No file starts so: the name of an alias has no dot.
    if text.starts_with("!llvm.") || text.starts_with("#llvm.") { is_former_item(text) } else { has_former_ops(text) }
}

/// Typed pointers, LLVM's own vectors and floats, and attributes with other parameters.
fn is_former_item(text: &str) -> bool {
    let is_former_float =
        |word| matches!(word, "half" | "bfloat" | "float" | "double" | "fp128" | "x86_fp80" | "x86_mmx");
    text == "#llvm.fastmath<>"
        || lacks_any(text, NEW_PARAMETERS)
        || what_follows(text, "ptr<").any(|next| next.is_ascii_alphabetic() || next == '!')
        || what_follows(text, "vec<").any(|next| next.is_ascii_digit() || next == '?')
        || text.starts_with('!') && text.split(['<', '>', '(', ')', ',', ' ']).any(is_former_float)
}

fn has_former_ops(text: &str) -> bool {
    FORMER_PROPERTIES.iter().any(|property| text.contains(property))
        || lacks_any(text, NEW_PROPERTIES)
        || what_follows(text, "linkage =").any(|next| next.is_ascii_digit())
}

fn lacks_any(text: &str, pairs: &[(&str, &str)]) -> bool {
    pairs.iter().any(|(present, missing)| text.contains(present) && !text.contains(missing))
}

/// The first character, other than a space, after each `word` in `text`.
fn what_follows(text: &str, word: &str) -> impl Iterator<Item = char> {
    text.split(word).skip(1).filter_map(|rest| rest.trim_start().chars().next())
}
