//! Going on after an error, so that one run reports every independent one.

use super::{Input, Parsed, T, Token};
use crate::frontend::{Lexicon, Stop, TokenStream};
use crate::lexer::tokens_from;

/// Skips the op or alias definition that begins at `first` and failed at the next token.
///
/// Brackets cannot be trusted in faulty text, apart from braces, so this goes by layout: the next
/// statement starts a line, and is indented no further than this one or plainly names a result.
pub(super) fn skip_statement(input: &mut Input<'_, '_>, first: Token) -> Parsed<()> {
    let failed_at = input.upcoming().start;
    let state = input.state();
    if state.gave_up {
        return Err(Stop);
    }
    let text = state.text;
    let indent = text[..first.start as usize].rsplit('\n').next().map_or(0, str::len);
    let mut depth = 0usize;
    let mut parens = 0usize;
    let mut previous = first;
    for token in tokens_from(text, first.start as usize) {
        if token != first && depth == 0 && token.start >= failed_at {
            let gap = &text[previous.end as usize..token.start as usize];
            let names_result = || {
                parens == 0 && token.kind == T::PercentIdentifier && T::lex(text, token.end as usize).kind == T::Equal
            };
            let starts_line = gap.rsplit_once('\n').is_some_and(|(_, lead)| lead.len() <= indent || names_result());
            if token.kind == T::RBrace || starts_line && starts_statement(token.kind) {
                input.jump_to(token.start as usize);
                return Ok(());
            }
        }
        match token.kind {
            T::LParen => parens += 1,
            T::RParen => parens = parens.saturating_sub(1),
            T::LBrace => depth += 1,
            T::RBrace => depth = depth.saturating_sub(1),
            T::PercentIdentifier => state.scope.doubt(&text[token.range()]),
            T::HashIdentifier | T::ExclamationIdentifier if token == first => state.scope.doubt(&text[token.range()]),
            _ => {}
        }
        previous = token;
    }
    // Unclosed braces have swallowed the rest, so what is missing now says nothing.
    state.gave_up |= depth > 0 || state.depth > 0;
    input.jump_to(text.len());
    if input.state().gave_up { Err(Stop) } else { Ok(()) }
}

fn starts_statement(kind: T) -> bool {
    use T::*;
    kind.is_word()
        || matches!(
            kind,
            PercentIdentifier | String | CaretIdentifier | HashIdentifier | ExclamationIdentifier | FileMetadataBegin
        )
}
