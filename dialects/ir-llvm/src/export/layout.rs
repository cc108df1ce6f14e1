//! From a `#dlti.dl_spec` to LLVM's string for a data layout.

use ir_core::{Attr, Ir, Op, Type, bail};

use super::Exported;
use crate::attrs::parameters::{integers, unsigned};
use crate::dlti::{FUNCTION_POINTER_ALIGNMENT, bit_counts, layout_of};
use crate::types;

/// It is empty if `module` says nothing.
pub(super) fn describe(ir: &Ir, module: Op) -> Exported<String> {
    let mut parts = Vec::new();
    for (key, value) in layout_of(ir, module) {
        if let Some(key) = key.as_str() {
            parts.extend(named_part(&key, value)?);
        }
    }
    for (key, value) in layout_of(ir, module) {
        if let Some(ty) = key.as_type().filter(|ty| !ty.is_index()) {
            parts.push(type_part(ty, value)?);
        }
    }
    Ok(parts.join("-"))
}

fn joined<T: ToString>(numbers: &[T]) -> String {
    numbers.iter().map(T::to_string).collect::<Vec<_>>().join(":")
}

fn named_part(key: &str, value: Attr) -> Exported<Option<String>> {
    let unless_zero = |letter: &str| Some(unsigned(value)).filter(|&n| n != 0).map(|n| format!("{letter}{n}"));
    let text = value.as_str().unwrap_or_default();
    Ok(match key {
        "dlti.endianness" => Some(if text == "big" { "E" } else { "e" }.into()),
        "dlti.mangling_mode" => Some(format!("m:{text}")),
        "dlti.program_memory_space" => unless_zero("P"),
        "dlti.global_memory_space" => unless_zero("G"),
        "dlti.alloca_memory_space" => unless_zero("A"),
        "dlti.stack_alignment" => unless_zero("S"),
        "dlti.default_memory_space" => None,
        "dlti.legal_int_widths" => {
            Some(integers(value)).filter(|all| !all.is_empty()).map(|all| format!("n{}", joined(all)))
        }
        "dlti.function_pointer_alignment" => match FUNCTION_POINTER_ALIGNMENT.parameters_of(value) {
            Some(&[alignment, is_dependent]) if unsigned(alignment) != 0 => {
                Some(format!("F{}{}", if unsigned(is_dependent) != 0 { 'n' } else { 'i' }, unsigned(alignment)))
            }
            _ => None,
        },
        _ => bail!("has the key `{key}` in its data layout, which LLVM lacks"),
    })
}

fn type_part(ty: Type, value: Attr) -> Exported<String> {
    let mut counts = bit_counts(value).unwrap_or_default();
    if let Some(space) = types::address_space(ty) {
        if let [size, _, _] = counts[..] {
            // An index is as wide as the pointer.
            counts.push(size);
        }
        return Ok(format!("p{space}:{}", joined(&counts)));
    }
    counts.dedup();
    match ty.width() {
        Some(width) if ty.is_signless_integer() => Ok(format!("i{width}:{}", joined(&counts))),
        Some(width) if types::is_float(ty) => Ok(format!("f{width}:{}", joined(&counts))),
        _ if types::is_struct(ty) => Ok(format!("a:{}", joined(&counts))),
        _ => bail!("has `{ty}` in its data layout, which LLVM cannot describe"),
    }
}
