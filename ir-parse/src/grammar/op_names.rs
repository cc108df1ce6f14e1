//! Finding the op that a name stands for, or saying why there is none.

use ir_core::{Dialect, OpName, did_you_mean};

use super::{Input, Parsed, State, T, Token};
use crate::frontend::{Stop, TokenStream};
use crate::lexer;

/// op-name = string | word
#[inline]
pub(super) fn op_name(input: &mut Input<'_, '_>) -> Parsed<OpName> {
    let token = input.upcoming();
    if token.kind != T::String && !token.kind.is_word() {
        return Err(match token.kind {
            T::Eof | T::Error => input.expected("an op"),
            _ => {
                let found = input.text_of(token);
                input.state().error(token.start, format!("expected an op, found `{found}`"))
            }
        });
    }
    input.skip();
    let (written, state) = (input.text_of(token), input.state());
    match state.op_names.get(written) {
        Some(&(name, needs)) if needs.is_none_or(|dialect| dialect == state.default_dialect) => Ok(name),
        _ => state.find_op(token),
    }
}

impl State<'_> {
    fn find_op(&mut self, token: Token) -> Parsed<OpName> {
        let written = &self.text[token.range()];
        let needs = (token.kind != T::String && !written.contains('.')).then_some(self.default_dialect);
        let whole = match needs {
            Some(dialect) => format!("{dialect}.{written}").into_bytes().into(),
            None if token.kind == T::String => lexer::unescape(written),
            None => written.as_bytes().into(),
        };
        let context = self.ir.context();
        let name = context.op_name(&whole);
        let def = name.def();
        let is_readable = match token.kind {
            T::String if def.is_registered() => true,
            T::String => {
                context.allows_unregistered_dialects()
                    && context.dialect(name.dialect()).is_none_or(Dialect::is_partial)
                    && !whole.is_empty()
                    && !whole.contains(&0)
            }
            _ => def.format().is_some() || def.hooks().parse.is_some(),
        };
        let today = is_readable.then_some(name);
        let Some(name) = self.old_op(token, today).or(today) else {
            return Err(self.unreadable_op(token, name, needs.is_some()));
        };
        self.op_names.insert(written, (name, needs));
        Ok(name)
    }

    #[cold]
    fn unreadable_op(&mut self, token: Token, name: OpName, lacks_prefix: bool) -> Stop {
        let (context, written) = (self.ir.context().clone(), self.text[token.range()].trim_matches('"'));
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
                    .with_help("have the file written with `--mlir-print-op-generic`"),
                None => self.draft(token.start, format!("`{name}` has no custom syntax; write it in generic form")),
            }
        } else if context.dialect(dialect).is_some() {
            let error = self.draft(token.start, format!("the dialect `{dialect}` has no op `{name}`"));
            did_you_mean(self.with_help_if_partial(error, dialect), written, all_ops())
        } else if token.kind != T::String {
            let error = self.draft(
                token.start,
                format!("the custom syntax of `{name}` is unknown, as the dialect `{dialect}` is not registered"),
            );
            let help = "pass `--load-dialect` its `.td` file, or have the input written with `--mlir-print-op-generic` and read it with `--allow-unregistered-dialect`";
            // `gpu.barrier` is no slip for `ptx.barrier`, however alike the two are.
            let is_slip = did_you_mean(error.clone(), dialect, context.dialects().map(Dialect::name)).help().is_some();
            if is_slip { did_you_mean(error.with_help(help), written, all_ops()) } else { error.with_help(help) }
        } else if context.allows_unregistered_dialects() {
            self.draft(token.start, "an op's name cannot be empty or hold a zero byte")
        } else {
            return self.unknown_dialect(token.start, dialect);
        };
        self.report(error)
    }
}
