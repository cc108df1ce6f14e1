//! The two guesses about a carried op: where it ends, and which of its braces are regions.
//!
//! Both look only a few tokens or one line ahead. In doubt, text stays with the op. That is the safer mistake: what
//! it swallows is kept word for word and counts as used, whereas a location printed after half an op breaks it.

use ir_core::{Arity, Diagnostic, Dialect, OpDef, OpName, Traits, did_you_mean};

use super::{Reading, UNKNOWN_DIALECT};
use crate::grammar::types::starts_type;
use crate::grammar::{State, T, Token};
use crate::lexer::tokens_from;

/// Words that continue an op however they are laid out.
const CLAUSES: [&str; 2] = ["else", "attributes"];

/// How many tokens of a line are looked at, where one line may hold many ops.
const LONGEST_LINE: usize = 128;

/// Up to this many results, it is quick to compare a name with each.
const FEW_RESULTS: usize = 16;

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Lines and columns.
impl Reading<'_> {
    #[inline]
    pub(super) fn starts_line(&self, token: Token) -> bool {
        self.is_break_between(self.last, token)
    }

    #[inline]
    fn is_break_between(&self, first: Token, second: Token) -> bool {
        self.text.as_bytes()[first.end as usize..second.start as usize].iter().copied().any(is_line_end)
    }

    fn line_start(&self, offset: u32) -> usize {
        memchr::memrchr2(b'\n', b'\r', &self.text.as_bytes()[..offset as usize]).map_or(0, |end| end + 1)
    }

    pub(super) fn column_of(&self, token: Token) -> usize {
        token.start as usize - self.line_start(token.start)
    }

    pub(super) fn indentation(&mut self) -> usize {
        if let Some(known) = self.indentation {
            return known;
        }
        let line = &self.text[self.line_start(self.start)..];
        *self.indentation.insert(line.len() - line.trim_start_matches([' ', '\t']).len())
    }

    /// `first`, and the other tokens of its line.
    fn line_from(&self, first: Token) -> impl Iterator<Item = Token> {
        let on_same_line = move |&token: &Token| {
            Some(self.after(token)).filter(|&next| next.kind != T::Eof && !self.is_break_between(token, next))
        };
        std::iter::successors(Some(first), on_same_line)
    }
}

/// What plainly starts a statement.
impl Reading<'_> {
    fn is_dotted(&self, token: Token) -> bool {
        token.kind == T::BareIdentifier && self.text_of(token).contains('.')
    }

    /// For `%a, %b:2 = name`, the name.
    fn name_after_results(&self, mut token: Token) -> Option<Token> {
        while token.kind == T::PercentIdentifier {
            token = self.after(token);
            if token.kind == T::Colon {
                token = self.after(Some(self.after(token)).filter(|count| count.kind == T::Integer)?);
            }
            match token.kind {
                T::Comma => token = self.after(token),
                T::Equal => {
                    return Some(self.after(token)).filter(|&name| name.kind.is_word() || self.is_generic(name));
                }
                _ => return None,
            }
        }
        None
    }

    /// `"name"(%a, %b)`, and then one of the parts of the generic form.
    fn is_generic(&self, name: Token) -> bool {
        let mut ahead = tokens_from(self.text, name.end as usize).map(|token| token.kind);
        name.kind == T::String
            && ahead.next() == Some(T::LParen)
            && ahead.find(|kind| !matches!(kind, T::PercentIdentifier | T::HashIdentifier | T::Comma))
                == Some(T::RParen)
            && matches!(ahead.next(), Some(T::Colon | T::Less | T::LParen | T::LBrace | T::LSquare))
    }

    /// For `^name:` or `^name(...):`, the colon.
    fn colon_of_label(&self, label: Token) -> Option<Token> {
        let mut depth = 0usize;
        for token in tokens_from(self.text, label.end as usize) {
            match token.kind {
                T::LParen => depth += 1,
                T::RParen if depth > 0 => depth -= 1,
                T::CaretIdentifier => return None,
                kind if depth == 0 => return (kind == T::Colon).then_some(token),
                _ => {}
            }
        }
        None
    }

    /// The op that a word names here, if it is a known one.
    fn known_op(&self, state: &State<'_>, word: Token) -> Option<&'static OpDef> {
        let written = self.text_of(word);
        let context = state.ir.context();
        let name = if self.is_dotted(word) {
            context.registered_op(written)
        } else {
            context.dialect(state.default_dialect)?.op(&format!("{}.{written}", state.default_dialect))
        };
        name.map(|name| name.def())
    }
}

/// Where the op ends.
impl Reading<'_> {
    /// Whether `token`, which stands outside the op's brackets, is no part of it.
    #[inline]
    pub(super) fn ends_before(&mut self, state: &State<'_>, token: Token, starts_line: bool) -> bool {
        match token.kind {
            T::RBrace | T::Eof | T::FileMetadataBegin => true,
            _ if matches!(self.last.kind, T::Comma | T::Equal) => false,
            _ if starts_line => self.ends_before_line(state, token),
            _ => self.ends_within_line(state, token),
        }
    }

    /// MLIR needs no line breaks, and small tests often do without.
    #[inline]
    fn ends_within_line(&self, state: &State<'_>, token: Token) -> bool {
        // After a keyword, the name of an op is an attribute, as in `applies some.add`.
        let could_end = || self.last == self.name || !self.last.kind.is_word() || starts_type(self.last.kind);
        let looks_complete = || could_end() && (self.has_colon || self.last.kind == T::RBrace);
        match token.kind {
            T::PercentIdentifier => {
                self.name_after_results(token).is_some_and(|name| name.kind == T::String || self.is_dotted(name))
            }
            T::CaretIdentifier => {
                let is_glued = |colon: Token| !self.text[..colon.start as usize].ends_with(' ');
                self.last != self.name
                    && self.last.kind != T::Arrow
                    && could_end()
                    && self.colon_of_label(token).is_some_and(is_glued)
            }
            T::String => {
                could_end() && self.text_of(token).contains('.') && self.is_generic(token) && {
                    looks_complete() || self.last.kind == T::PercentIdentifier
                }
            }
            T::BareIdentifier if !matches!(self.last.kind, T::Colon | T::Arrow) && could_end() => {
                self.is_dotted(token) && looks_complete()
                    || self.known_op(state, token).is_some_and(|def| def.has(Traits::TERMINATOR))
            }
            _ => false,
        }
    }

    fn ends_before_line(&mut self, state: &State<'_>, first: Token) -> bool {
        let is_awaited = matches!(self.last.kind, T::Colon | T::Arrow);
        match first.kind {
            T::PercentIdentifier => self.name_after_results(first).is_some(),
            T::String => self.is_generic(first),
            T::CaretIdentifier => !is_awaited && self.colon_of_label(first).is_some(),
            T::HashIdentifier | T::ExclamationIdentifier => state.depth == 0 && self.after(first).kind == T::Equal,
            _ if self.is_dotted(first) => true,
            // A branch is the last op of its block.
            kind if kind.is_word() && !is_awaited && self.op.successors.is_empty() => self.is_bare_op(state, first),
            _ => false,
        }
    }

    /// Whether a word without a dialect, at the start of a line, is the name of another op.
    fn is_bare_op(&mut self, state: &State<'_>, word: Token) -> bool {
        let written = self.text_of(word);
        let next = self.after(word);
        let takes_value = matches!(next.kind, T::LParen | T::Equal) && !self.is_break_between(word, next);
        let is_deeper = self.column_of(word) > self.indentation();
        if self.known_op(state, word).is_some() {
            return !(is_deeper && takes_value);
        }
        if starts_type(word.kind) || word.kind == T::KwLoc || CLAUSES.contains(&written) {
            return false;
        }
        let is_own = |token: Token| self.results.iter().any(|&result| self.text_of(result) == self.text_of(token));
        let values = || self.line_from(word).filter(|token| token.kind == T::PercentIdentifier);
        let opens_brace = || self.line_from(word).last().is_some_and(|last| last.kind == T::LBrace);
        // An op does not use its own result, though a clause that is set in may declare an argument of that name.
        if self.results.len() <= FEW_RESULTS && values().take(LONGEST_LINE).any(is_own) && !(is_deeper && opens_brace())
        {
            return true;
        }
        if is_deeper {
            return false;
        }
        let context = state.ir.context();
        let is_open = context.dialect(state.default_dialect).is_some_and(Dialect::is_partial);
        if state.default_dialect != UNKNOWN_DIALECT && !is_open {
            return !takes_value && next.kind != T::LBrace && is_slip(state, written);
        }
        // Where ops go by bare names, one that opens a region is a clause only if it has no operands.
        if self.is_dotted(self.name) {
            !(takes_value || opens_brace())
        } else {
            !opens_brace() || values().next().is_some()
        }
    }
}

/// Whether a word that is no op here was meant for one, so that it must not be swallowed.
#[cold]
fn is_slip(state: &State<'_>, word: &str) -> bool {
    let context = state.ir.context();
    let short = |name: OpName| name.as_str().split_once('.').map_or("", |(_, rest)| rest);
    let nearby = context.dialect(state.default_dialect).into_iter().flat_map(Dialect::ops).map(short);
    did_you_mean(Diagnostic::error(""), word, nearby).help().is_some()
        || context.dialects().filter(|dialect| !dialect.is_partial()).any(|dialect| {
            let op = dialect.op(&format!("{}.{word}", dialect.name()));
            op.is_some_and(|op| op.def().has(Traits::TERMINATOR))
        })
}

/// Which braces are regions.
impl Reading<'_> {
    /// Whether what follows `brace` reads as ops.
    pub(super) fn opens_region(&self, state: &State<'_>, brace: Token) -> bool {
        let first = self.after(brace);
        match first.kind {
            T::CaretIdentifier => matches!(self.after(first).kind, T::Colon | T::LParen),
            T::PercentIdentifier => self.name_after_results(first).is_some(),
            T::String => self.is_generic(first),
            _ if self.is_dictionary_due() => false,
            T::RBrace => self.openers.is_empty() && self.names.await_region(),
            kind if kind.is_word() && !starts_type(kind) => self.word_opens_region(state, brace, first),
            _ => false,
        }
    }

    fn is_dictionary_due(&self) -> bool {
        self.last.kind == T::KwAttributes || self.openers.last().is_some_and(|opener| opener.kind == T::Less)
    }

    fn word_opens_region(&self, state: &State<'_>, brace: Token, word: Token) -> bool {
        let second = self.after(word);
        if matches!(second.kind, T::Equal | T::Comma) {
            return false;
        }
        let is_dotted = self.is_dotted(word);
        let is_on_own_line = self.is_break_between(brace, word);
        let is_due = self.openers.is_empty() && (self.names.await_region() || self.is_signature());
        let known = self.known_op(state, word).filter(|_| is_dotted);
        // `{ some.add }` names an op, as that would need operands.
        let is_mere_name = known.is_some_and(|def| def.operands().iter().any(|spec| spec.arity() == Arity::One));
        match second.kind {
            T::RBrace | T::LBrace if is_mere_name => false,
            T::RBrace if self.text[..self.last.end as usize].ends_with('=') => false,
            T::RBrace => is_on_own_line || known.is_some() || is_due && word.start > brace.end,
            _ if is_dotted => true,
            T::Colon => false,
            _ if !self.names.await_region() && self.is_entry_of_list(word) => false,
            kind => is_on_own_line || is_due || matches!(kind, T::PercentIdentifier | T::KwLoc),
        }
    }

    /// Whether the op looks like the definition of a symbol.
    pub(super) fn is_signature(&self) -> bool {
        self.has_symbol && self.results.is_empty()
    }

    /// Whether the line from `word` on is like `read %buffer[%offset] : type,`: an entry of a list, and no op.
    fn is_entry_of_list(&self, word: Token) -> bool {
        let value = self.after(word);
        let closes_entry =
            |last: Token| matches!(last.kind, T::Comma | T::RBrace) || self.after(last).kind == T::RBrace;
        value.kind == T::PercentIdentifier
            && self.after(value).kind == T::LSquare
            && self.line_from(word).take(LONGEST_LINE).last().is_some_and(closes_entry)
    }
}
