//! The limits that turn a runaway file into an error. `docs/tablegen-language.md` states them.

use ir_core::MAX_NESTING;

/// How many files may be open through `include`.
pub(crate) const MAX_INCLUDE_DEPTH: usize = 200;
/// How many bytes the text may have with every `include` expanded.
pub(crate) const MAX_TEXT: usize = 1 << 28;
/// How many elements a range or a list may have.
pub(crate) const MAX_ELEMENTS: usize = 1 << 20;
/// The largest `n` of `bits<n>`.
pub(crate) const MAX_BITS: usize = 1 << 16;
/// How large a value may be when written out: one for each part, and one for each byte of a string.
pub(crate) const MAX_VALUE_SIZE: usize = 1 << 26;
/// How many superclasses a record may have, counting each way to reach one.
pub(crate) const MAX_SUPERCLASSES: usize = 1 << 12;
/// How many records there may be.
pub(crate) const MAX_RECORDS: usize = 1 << 21;
/// How deeply evaluation may recurse, through classes and through the values in them.
pub(crate) const MAX_EVALUATION_DEPTH: usize = 10_000;
/// How many bytes of names, terms and records one reading may keep. It also keeps handles within 32 bits.
const MAX_KEPT_BYTES: u64 = 2 << 30;
/// The default for the steps of one reading.
pub(crate) const MAX_STEPS: u64 = 1 << 30;

/// A limit that building a value can pass.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    Nesting,
    Elements,
    Bits,
    ValueSize,
    Superclasses,
    Records,
    EvaluationDepth,
    Memory,
    Steps(u64),
}

impl Limit {
    pub fn message(self) -> String {
        match self {
            Limit::Nesting => format!("this is nested more than {MAX_NESTING} levels deep"),
            Limit::Elements => format!("a list or range may have at most {MAX_ELEMENTS} elements"),
            Limit::Bits => format!("a `bits` value may have at most {MAX_BITS} bits"),
            Limit::ValueSize => format!("written out, this value has more than {MAX_VALUE_SIZE} parts and characters"),
            Limit::Superclasses => format!("a record may have at most {MAX_SUPERCLASSES} superclasses"),
            Limit::Records => format!("there are more than {MAX_RECORDS} records"),
            Limit::EvaluationDepth => format!("evaluation recurses more than {MAX_EVALUATION_DEPTH} levels deep"),
            Limit::Memory => format!("evaluation needs more than {} GiB of memory", MAX_KEPT_BYTES >> 30),
            Limit::Steps(steps) => format!("evaluation takes more than {steps} steps"),
        }
    }
}

/// Counts work and memory, and remembers a limit that was passed. The store only notes these, so that building
/// a term cannot fail; the evaluator asks after each operation.
pub(crate) struct Budget {
    allowed: u64,
    spent: u64,
    kept: u64,
    passed: Option<Limit>,
}

impl Budget {
    pub fn new(allowed: u64) -> Self {
        Self { allowed, spent: 0, kept: 0, passed: None }
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) {
        self.spent += steps as u64;
    }

    /// Counts memory that is never given back, and the work of filling it.
    #[inline]
    pub fn keep(&mut self, bytes: usize) {
        self.spend(bytes / 16);
        self.kept += bytes as u64;
        self.require(self.kept <= MAX_KEPT_BYTES, Limit::Memory);
    }

    #[inline]
    pub fn require(&mut self, holds: bool, limit: Limit) {
        if !holds {
            self.passed.get_or_insert(limit);
        }
    }

    #[inline]
    pub fn check(&self) -> Result<(), Limit> {
        match self.passed {
            Some(limit) => Err(limit),
            None if self.spent > self.allowed => Err(Limit::Steps(self.allowed)),
            None => Ok(()),
        }
    }
}
