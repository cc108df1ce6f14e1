//! Finding where to go on after a syntax error.

use ir_parse::frontend::{Lexicon, Session, Stop, TokenStream};

use super::{Input, Parsed, T, Token};

/// Moves past the statement that began with `first` and has failed, unless reading should stop.
pub(super) fn skip_statement(input: &mut Input<'_, '_>, first: Token) -> Parsed<()> {
    if input.at(T::End) || input.state().has_given_up() {
        return Err(Stop);
    }
    let failed_at = input.upcoming().start;
    let text = input.state().text();
    let mut token = first;
    let mut depth = 0usize;
    let resume = loop {
        let is_past = token.start >= failed_at;
        match token.kind {
            T::End => return Err(Stop),
            T::LBrace => depth += 1,
            T::RBrace if depth == 0 => break if token == first { token.end } else { token.start },
            T::RBrace => depth -= 1,
            T::Semicolon if is_past && depth == 0 => break token.end,
            T::DotWord if is_past && depth == 0 && token != first && starts_function(&text[token.range()]) => {
                break token.start;
            }
            _ => {}
        }
        token = T::lex(text, token.end as usize);
    };
    input.state().has_skipped = true;
    input.jump_to(resume as usize);
    Ok(())
}

fn starts_function(directive: &str) -> bool {
    matches!(directive, ".entry" | ".func")
}
