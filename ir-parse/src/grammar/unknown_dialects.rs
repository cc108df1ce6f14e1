//! The dialects that a file uses and the context refuses. Reading goes on as if they were allowed, so that one
//! error can name them all.

use std::collections::BTreeSet;

use ir_core::{Diagnostic, Dialect, OpName, did_you_mean};

use super::State;

#[derive(Default)]
pub(super) struct UnknownDialects {
    names: BTreeSet<String>,
    /// Where the first is used.
    first: Option<u32>,
    /// The first name that is a near miss of a known one, as a question.
    slip: Option<String>,
}

impl State<'_> {
    /// Notes that `dialect` is used at `offset`.
    #[inline]
    pub fn note_dialect(&mut self, offset: u32, dialect: &str) {
        if !self.ir.context().allows_unregistered_dialects() {
            self.note_if_unknown(offset, dialect);
        }
    }

    #[cold]
    fn note_if_unknown(&mut self, offset: u32, dialect: &str) {
        let context = self.ir.context();
        let unknown = &mut self.unknown_dialects;
        if context.dialect(dialect).is_some() || !unknown.names.insert(dialect.into()) {
            return;
        }
        unknown.first.get_or_insert(offset);
        if unknown.slip.is_none() {
            let blank = Diagnostic::error("");
            let slip = did_you_mean(blank, dialect, context.dialects().map(Dialect::name));
            // `gpu.barrier` is no slip for `ptx.barrier`, however alike the two are, so the dialect decides.
            let written =
                crate::lexer::tokens_from(self.text, offset as usize).next().map(|word| &self.text[word.range()]);
            let ops = context.dialects().flat_map(Dialect::ops).map(OpName::as_str);
            if slip.help().is_some() {
                unknown.slip =
                    did_you_mean(slip, written.unwrap_or_default().trim_matches('"'), ops).help().map(String::from);
            }
        }
    }

    /// The error about them, if there are any.
    pub fn unknown_dialects_error(&mut self) -> Option<Diagnostic> {
        const MOST_NAMED: usize = 64;
        let UnknownDialects { names, first, slip } = std::mem::take(&mut self.unknown_dialects);
        let mut quoted: Vec<String> = names.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
        if names.len() > MOST_NAMED {
            quoted.push(format!("{} more", names.len() - MOST_NAMED));
        }
        let (message, them) = match quoted.split_last()? {
            (only, []) => (format!("the dialect {only} is not registered"), "it"),
            (last, others) => (format!("the dialects {} and {last} are not registered", others.join(", ")), "them"),
        };
        let error = self.draft(first?, format!("{message}; pass `--allow-unregistered-dialect` to carry {them} along"));
        Some(error.with_help(slip.unwrap_or_else(|| "`--load-dialect` reads a dialect from its `.td` file".into())))
    }
}
