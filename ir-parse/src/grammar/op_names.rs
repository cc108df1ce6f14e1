//! Finding the op that a name stands for, or saying why there is none.

use ir_core::internal::methods::*;
use ir_core::{Dialect, OpName, did_you_mean};

use super::carried::UNKNOWN_DIALECT;
use super::{Parsed, Rule, State, T, Token};
use crate::frontend::{Rule as _, Stop, any, dispatch, expected, peek};
use crate::lexer;

/// op-name = string | word
#[inline]
pub(super) fn op_name<'s>() -> impl Rule<'s, OpName> {
    dispatch! {
        kind if kind == T::String || T::is_word(kind) => any().try_build(State::op_named),
        T::Eof | T::Error => expected("an op"),
        // A stray token is no fault of the line before it.
        _ => peek().try_build(|state: &mut State<'s>, found| {
            let message = format!("expected an op, found `{}`", &state.text[found.range()]);
            Err(state.error(found.start, message))
        }),
    }
}

impl State<'_> {
    /// Whether the ops in the regions of a `name` might go by bare names, although its definition does not say so.
    /// For a loaded op, C++ decides that.
    #[inline]
    pub fn might_imply_dialect(&self, name: OpName) -> bool {
        self.shared.carries_partial_dialects
            && self.ir.context().dialect(name.dialect()).is_some_and(Dialect::is_partial)
    }

    #[inline]
    fn op_named(&mut self, token: Token) -> Parsed<OpName> {
        match self.op_names.get(&self.text[token.range()]) {
            Some(&(name, needs)) if needs.is_none_or(|dialect| dialect == self.default_dialect) => Ok(name),
            _ => self.find_op(token),
        }
    }

    fn find_op(&mut self, token: Token) -> Parsed<OpName> {
        let written = &self.text[token.range()];
        let needs = (token.kind != T::String && !written.contains('.')).then_some(self.default_dialect);
        let whole = match needs {
            Some(UNKNOWN_DIALECT) => written.as_bytes().into(),
            Some(dialect) => format!("{dialect}.{written}").into_bytes().into(),
            None if token.kind == T::String => lexer::unescape(written),
            None => written.as_bytes().into(),
        };
        let context = self.ir.context();
        let name = context.op_name(&whole);
        let def = name.def();
        let is_bare = needs == Some(UNKNOWN_DIALECT);
        // An unknown dialect that is not allowed is reported once, for the whole file.
        let may_be_unregistered = is_bare
            || match context.dialect(name.dialect()) {
                Some(dialect) => dialect.may_have_more() && context.allows_unregistered_dialects(),
                None => needs.is_none() && !whole.is_empty() && !whole.contains(&0),
            };
        let is_generic = token.kind == T::String;
        let has_syntax = def.format().is_some() || def.hooks().parse.is_some();
        let is_readable = if is_generic { def.is_registered() || may_be_unregistered } else { has_syntax };
        let today = is_readable.then_some(name);
        let is_carried = if def.is_registered() {
            def.why_no_syntax().is_some() && context.allows_unregistered_dialects()
        } else {
            may_be_unregistered
        };
        let carried = || is_carried.then(|| OpName::unregistered(&whole));
        let Some(name) = self.old_op(token, today).or(today).or_else(carried) else {
            return Err(self.unreadable_op(token, name, needs.is_some()));
        };
        if !name.def().is_registered() && !is_bare {
            self.note_dialect(token.start, name.dialect());
        }
        self.op_names.insert(written, (name, needs));
        Ok(name)
    }

    #[cold]
    fn unreadable_op(&mut self, token: Token, name: OpName, lacks_prefix: bool) -> Stop {
        let context = self.ir.context().clone();
        let written = self.text[token.range()].trim_matches('"');
        let all_ops = || context.dialects().flat_map(Dialect::ops).map(OpName::as_str);
        let dialect = name.dialect();
        let error = if lacks_prefix {
            let error = self.draft(token.start, format!("there is no op `{written}` here"));
            match all_ops().find(|known| known.split_once('.').is_some_and(|parts| parts.1 == written)) {
                Some(known) => error.with_help(format!("did you mean `{known}`?")),
                None => did_you_mean(error, name.as_str(), all_ops()),
            }
        } else if name.def().is_registered() {
            match name.def().why_no_syntax() {
                Some(reason) => self
                    .draft(token.start, format!("`{name}` can be read only in generic form: {reason}"))
                    .with_help("pass `--allow-unregistered-dialect` to carry it along as text"),
                None => self.draft(token.start, format!("`{name}` has no custom syntax; write it in generic form")),
            }
        } else if context.dialect(dialect).is_some() {
            let error = self.draft(token.start, format!("the dialect `{dialect}` has no op `{name}`"));
            did_you_mean(self.with_help_on_carrying(error, dialect), written, all_ops())
        } else {
            self.draft(token.start, "an op's name cannot be empty or hold a zero byte")
        };
        let number = self.error_count();
        let stop = self.report(error);
        if !lacks_prefix {
            self.suggest_carrying(number, dialect);
        }
        stop
    }
}
