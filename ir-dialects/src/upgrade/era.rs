//! Dating a file by its tokens.

use ir_core::internal::Era;

/// The oldest era that has all the telling spellings among `tokens`.
pub(super) fn of(tokens: &mut dyn Iterator<Item = &str>) -> Era {
    let (mut has_old_op, mut is_after_early, mut has_generic_function) = (false, false, false);
    let mut last = [""; 3];
    for token in tokens {
        last = [last[1], last[2], token];
        let is_word = |text: &str| text.starts_with(|first: char| first.is_ascii_alphabetic());
        match last {
            [")" | "]", "<", "{"] | [_, _, "func.func" | "operandSegmentSizes"] => return Era::Current,
            [_, "\"func.func\"", "("] => has_generic_function = true,
            [_, "func", name] if name.starts_with('@') => has_old_op = true,
            [_, "func", "private" | "public" | "nested"]
            | [_, "builtin.func", _]
            | [_, "\"func\"" | "\"builtin.func\"" | "\"module\"", "("] => (has_old_op, is_after_early) = (true, true),
            [_, name, "("] if name.starts_with("\"std.") => (has_old_op, is_after_early) = (true, true),
            [_, "module", "{"] | [_, "affine_map" | "affine_set", "<"] => is_after_early = true,
            // `{name = value}`, and an op with its dialect. Dots were for the names of attributes.
            [name, "=", value] if is_word(name) && value != "=" => is_after_early = true,
            [_, name, next] if is_word(name) && name.contains('.') && next != ":" => is_after_early = true,
            _ => {}
        }
    }
    match (has_generic_function, has_old_op, is_after_early) {
        (true, ..) => Era::BeforeProperties,
        (_, true, true) => Era::Standard,
        (_, true, false) => Era::Early,
        _ => Era::Current,
    }
}
