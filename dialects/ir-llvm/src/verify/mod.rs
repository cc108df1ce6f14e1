//! The rules of `llvm` ops that constraints cannot say.
//!
//! The dialect is open, so an op that a rule looks up may be unregistered. Nothing is known of one, so it passes.

pub(crate) mod control;
pub(crate) mod functions;
pub(crate) mod memory;
pub(crate) mod symbols;
pub(crate) mod values;

use ir_core::constraints::STRING_ATTR;
use ir_core::{Attr, Ir, Name, Op, Verdict, ensure};

/// Checks an attribute `llvm.something` of any op.
pub(crate) fn attribute(_: &Ir, _: Op, name: Name, value: Attr) -> Verdict {
    if name != "llvm.data_layout" {
        return Ok(());
    }
    ensure!(STRING_ATTR.accepts(value), "must be a string");
    let layout = value.as_str().unwrap_or("?".into());
    for part in layout.split('-').filter(|_| !layout.is_empty()) {
        ensure!(is_layout_part(part), "has `{part}`, which is no part of a data layout");
    }
    Ok(())
}

/// Whether `part` has the shape of one specification in LLVM's string for a data layout.
fn is_layout_part(part: &str) -> bool {
    let are_numbers = |text: &str, counts: std::ops::RangeInclusive<usize>| {
        text.split(':').all(|number| number.parse::<u32>().is_ok()) && counts.contains(&text.split(':').count())
    };
    let after_number = |text: &str, counts| {
        text.trim_start_matches(|digit: char| digit.is_ascii_digit())
            .strip_prefix(':')
            .is_some_and(|rest| are_numbers(rest, counts))
    };
    let Some((letter, rest)) = part.split_at_checked(1) else { return false };
    match letter {
        "e" | "E" => rest.is_empty(),
        "m" => matches!(rest, ":e" | ":l" | ":m" | ":o" | ":w" | ":x" | ":a"),
        "S" | "P" | "G" | "A" => are_numbers(rest, 1..=1),
        "F" => rest.strip_prefix(['i', 'n']).is_some_and(|rest| are_numbers(rest, 1..=1)),
        "i" | "f" | "v" => are_numbers(rest, 2..=3),
        "a" => after_number(rest, 1..=2),
        "p" => after_number(rest.trim_start_matches(['u', 'e']), 2..=4),
        "n" => are_numbers(rest.strip_prefix("i:").unwrap_or(rest), 1..=usize::MAX),
        // Old layouts have this, and LLVM ignores it.
        "s" => true,
        _ => false,
    }
}

fn is_unregistered(ir: &Ir, op: Op) -> bool {
    !op.def(ir).is_registered()
}
