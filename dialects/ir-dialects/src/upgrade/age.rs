//! Dating a file by its tokens, and what follows from its age.

use ir_core::Diagnostic;
use ir_core::Era;

use super::edit::Checked;

const FIRST: u32 = 13;
const TODAY: u32 = 22;

/// What a file's spellings, or its user, tell about when it was written.
#[derive(Clone, Copy)]
pub(super) struct Age {
    pub era: Era,
    /// The oldest and the newest version of LLVM that it may be for.
    pub oldest: u32,
    pub newest: u32,
    pub kinds: Kinds,
}

/// How a file spells the extremes among the kinds of reduction.
#[derive(Clone, Copy, Default)]
pub(super) struct Kinds {
    /// `max` or `min`, which served all types.
    pub has_untyped: bool,
    /// `maxf` or `minf`.
    pub has_old_float: bool,
    /// One of those that replaced these two.
    pub has_new_float: bool,
}

impl Kinds {
    fn note(&mut self, [_, before, token]: [&str; 3]) {
        match token.trim_matches('"') {
            "max" | "min" => self.has_untyped |= before == "<" || token.starts_with('"'),
            "maxf" | "minf" => self.has_old_float = true,
            "maxnumf" | "minnumf" | "maximumf" | "minimumf" => self.has_new_float = true,
            _ => {}
        }
    }
}

/// The first and the last version of LLVM that may have written these tokens. Ops may stand in quotes.
const DATED_TOKENS: &[(u32, u32, &str)] = &[
    (FIRST, 13, "memref.tensor_load memref.buffer_cast linalg.pad_tensor"),
    (FIRST, 14, "builtin.func"),
    (FIRST, 15, "linalg.init_tensor math.abs"),
    (FIRST, 16, "scf.foreach_thread"),
    (FIRST, 17, "arith.maxf arith.minf"),
    (15, TODAY, "func.func func.call func.return"),
    (16, TODAY, "tensor.empty math.absf vector.mask linalg.map linalg.reduce linalg.transpose linalg.broadcast"),
    (16, TODAY, "tensor.pack tensor.unpack #arith.fastmath scf.forall"),
    (18, TODAY, "arith.maximumf arith.minimumf arith.maxnumf arith.minnumf linalg.conv_2d_ngchw_gfchw"),
    (18, TODAY, "linalg.pack linalg.unpack bufferization.to_buffer"),
];

/// Ops of `std` that LLVM 14 had moved elsewhere.
const GONE_IN_14: &str = "absf addf addi and atomic_rmw cmpf cmpi divf divi_signed divi_unsigned fpext fptosi fptrunc \
    index_cast mulf muli negf or remi_signed remi_unsigned sexti sitofp subf subi trunci uitofp xor zexti";

fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
}

fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

/// The versions that may have written the last of these tokens after the others.
fn versions_of(tokens: [&str; 3]) -> Option<(u32, u32)> {
    let is_value = |token: &str| token.starts_with(['%', '#']) || token.bytes().all(|byte| byte.is_ascii_digit());
    let is_number = |token: &str| token.starts_with(|first: char| first.is_ascii_digit() || first == '-');
    Some(match tokens {
        [")" | "]", "<", "{"] | [_, _, "operandSegmentSizes"] | [_, "output_shape", "["] => (18, TODAY),
        [_, "\"func\"" | "\"module\"", "("] => (FIRST, 13),
        [result, "=", op] if is_value(result) && is_word(op) && is_among(op, GONE_IN_14) => (FIRST, 13),
        ["=", "constant", value] if is_number(value) || matches!(value, "dense" | "true" | "false") => (FIRST, 13),
        [_, op, "("] if op.starts_with("\"std.") => {
            (FIRST, if is_among(op[5..].trim_end_matches('"'), GONE_IN_14) { 13 } else { 14 })
        }
        [_, "func", name] if name.starts_with('@') || matches!(name, "private" | "public" | "nested") => (FIRST, 14),
        ["operand_segment_sizes", "=", "dense"] => (FIRST, 15),
        ["vector.reduction" | "#vector.kind", "<", "maxf" | "minf"] => (FIRST, 17),
        [_, "<", "maxnumf" | "minnumf" | "maximumf" | "minimumf"] => (18, TODAY),
        // The layout `offset: 0, strides: [1]`.
        [offset, ",", "strides"] if offset == "?" || is_number(offset) => (FIRST, 15),
        [_, "strided" | "array" | "fastmath", "<"] => (16, TODAY),
        [_, _, token] if token.contains('.') => {
            let name = token.trim_matches('"');
            match DATED_TOKENS.iter().find(|row| is_among(name, row.2)) {
                Some(&(first, last, _)) => (first, last),
                None if name.starts_with("arith.") || name.starts_with("bufferization.") => (14, TODAY),
                None => return None,
            }
        }
        _ => return None,
    })
}

/// What the tokens so far tell of the file's [`Era`].
#[derive(Default)]
struct Signs {
    is_current: bool,
    has_generic_function: bool,
    has_old_op: bool,
    is_after_early: bool,
}

impl Signs {
    fn note(&mut self, tokens: [&str; 3]) {
        match tokens {
            [")" | "]", "<", "{"] | [_, _, "func.func" | "operandSegmentSizes"] => self.is_current = true,
            [_, "\"func.func\"", "("] => self.has_generic_function = true,
            [_, "func", name] if name.starts_with('@') => self.has_old_op = true,
            [_, "func", "private" | "public" | "nested"]
            | [_, "builtin.func", _]
            | [_, "\"func\"" | "\"builtin.func\"" | "\"module\"", "("] => self.note_standard_op(),
            [_, name, "("] if name.starts_with("\"std.") => self.note_standard_op(),
            [_, "module", "{"] | [_, "affine_map" | "affine_set", "<"] => self.is_after_early = true,
            // `{name = value}`, and an op with its dialect. Dots were for the names of attributes.
            [name, "=", value] if is_word(name) && value != "=" => self.is_after_early = true,
            [_, name, next] if is_word(name) && name.contains('.') && next != ":" => self.is_after_early = true,
            _ => {}
        }
    }

    fn note_standard_op(&mut self) {
        self.has_old_op = true;
        self.is_after_early = true;
    }

    /// The oldest era that has all the telling spellings.
    fn era(&self) -> Era {
        match self {
            Self { is_current: true, .. } => Era::Current,
            Self { has_generic_function: true, .. } => Era::BeforeProperties,
            Self { has_old_op: true, is_after_early: true, .. } => Era::Standard,
            Self { has_old_op: true, .. } => Era::Early,
            _ => Era::Current,
        }
    }
}

/// Each token, after the two before it.
fn in_threes<'t>(tokens: impl Iterator<Item = &'t str>) -> impl Iterator<Item = [&'t str; 3]> {
    tokens.scan([""; 3], |recent, token| {
        *recent = [recent[1], recent[2], token];
        Some(*recent)
    })
}

fn era_of_version(version: u32) -> Era {
    match version {
        ..=14 => Era::Standard,
        15 | 16 => Era::BeforeProperties,
        _ => Era::Current,
    }
}

/// The era of the file with these `tokens`, for which the user may have stated a `version`.
pub(super) fn era_of(tokens: &mut dyn Iterator<Item = &str>, version: Option<u32>) -> Era {
    if let Some(version) = version {
        return era_of_version(version);
    }
    let mut signs = Signs::default();
    for recent in in_threes(tokens) {
        signs.note(recent);
        if signs.is_current {
            break;
        }
    }
    signs.era()
}

/// Its age, which takes a look at all of them.
pub(super) fn of(tokens: &mut dyn Iterator<Item = &str>, version: Option<u32>) -> Age {
    let mut signs = Signs::default();
    let mut kinds = Kinds::default();
    let mut oldest = FIRST;
    let mut newest = TODAY;
    for recent in in_threes(tokens) {
        signs.note(recent);
        kinds.note(recent);
        if let Some((first, last)) = versions_of(recent) {
            oldest = oldest.max(first);
            newest = newest.min(last);
        }
    }
    let era = version.map_or(signs.era(), era_of_version);
    if era == Era::BeforeProperties {
        newest = newest.min(16);
    }
    // Other dialects may have such words too.
    kinds.has_untyped &= era <= Era::Standard;
    // A file that mixes two ages may have any op of either.
    Age { era, oldest: version.unwrap_or(oldest.min(newest)), newest: version.unwrap_or(oldest.max(newest)), kinds }
}

/// Whether an op has the meaning that it had up to LLVM `last`, where `change` says what was different.
///
/// # Errors
/// If the file may be from before or after that.
pub(super) fn is_at_most(age: Age, last: u32, change: &str) -> Checked<bool> {
    if age.newest <= last || age.oldest > last {
        return Ok(age.newest <= last);
    }
    let error = Diagnostic::error(format!(
        "{change} up to LLVM {last}, and this file does not show its age; state its version with `--upgrade-from`"
    ));
    Err(error.with_help(format!("`--upgrade-from={last}` keeps the old meaning, and `--upgrade-from={TODAY}` today's")))
}
