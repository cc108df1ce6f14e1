//! The expressions of the host language. They are not parsed, but scanned for their end and kept as text.

use ir_parse::frontend::{Lexicon, Session, TokenStream};

use super::grammar::{Input, Parsed, Rule, Token, is_fortran, rule, upcoming_text};
use super::lexer::TokenKind as T;

/// Words of C and C++ that may stand right beside an operand.
const OPERATOR_WORDS: &str = "sizeof alignof new not and or xor bitand bitor compl not_eq unsigned signed long short \
    const volatile struct typename template mutable constexpr consteval noexcept";

/// Words that show that what stands in angle brackets is a type.
const TYPE_WORDS: &str = "int long short char float double bool unsigned signed void const class typename";

pub(super) fn expression<'s>() -> impl Rule<'s, String> {
    rule(scan_expression)
}

/// `head`, with the bracket that comes next and all up to its partner.
pub(super) fn with_brackets<'s>(head: &str) -> impl Rule<'s, String> {
    appended(head, copy_balanced)
}

/// `head`, with the arguments of a C++ template if they come next.
pub(super) fn with_template_arguments<'s>(head: String) -> impl Rule<'s, String> {
    appended(head, copy_template_arguments)
}

fn appended<'s>(
    head: impl AsRef<str>,
    copy: fn(&mut Input<'_, '_>, &mut String) -> Parsed<()>,
) -> impl Rule<'s, String> {
    rule(move |input| {
        let mut text = head.as_ref().to_owned();
        copy(input, &mut text).map(|()| text)
    })
}

/// Moves a token to `text`, with one space for any that stood before it.
fn copy_token(input: &mut Input<'_, '_>, text: &mut String) -> Parsed<()> {
    let starts_comment = match input.upcoming().kind {
        T::Bang | T::Ampersand => is_fortran(input),
        T::Slashes | T::SlashStar => !is_fortran(input),
        _ => false,
    };
    if starts_comment || input.at(T::Error) {
        return Err(input.expected("the rest of an expression"));
    }
    if !text.is_empty() && input.state().text().as_bytes()[input.upcoming().start as usize - 1] <= b' ' {
        text.push(' ');
    }
    text.push_str(upcoming_text(input));
    input.skip();
    Ok(())
}

/// Moves a token to `text`, and if it is a bracket, all up to its partner.
fn copy_balanced(input: &mut Input<'_, '_>, text: &mut String) -> Parsed<()> {
    let mut open = Vec::new();
    let mut braces = 0usize;
    loop {
        match (input.upcoming().kind, open.last()) {
            (T::LParen, _) => open.push((T::RParen, input.upcoming())),
            (T::LSquare, _) => open.push((T::RSquare, input.upcoming())),
            (T::LBrace, _) => open.push((T::RBrace, input.upcoming())),
            (kind, Some(&(closer, _))) if kind == closer => _ = open.pop(),
            (T::RParen | T::RSquare | T::RBrace | T::End, Some(&(closer, opener))) => {
                return input.close(closer, opener).map(drop);
            }
            // Only a lambda or a statement expression has statements, and these stand in braces.
            (T::Semicolon, _) if braces == 0 || is_fortran(input) => {
                return Err(input.expected("the rest of an expression"));
            }
            _ => {}
        }
        braces = (braces + usize::from(input.at(T::LBrace))).saturating_sub(usize::from(input.at(T::RBrace)));
        copy_token(input, text)?;
        if open.is_empty() {
            return Ok(());
        }
    }
}

/// Where the arguments of a C++ template end, if they come next. Without the declarations, only a type among
/// them or what follows them tells `max<int, 2>(a)` from two comparisons.
fn template_arguments_end(text: &str, opener: Token) -> Option<u32> {
    const MOST_TOKENS: usize = 256;
    let mut angles = 0usize;
    let mut brackets = 0usize;
    let mut has_type = false;
    let tokens = std::iter::successors(Some(opener), |token| Some(T::lex(text, token.end as usize)));
    for token in tokens.take(MOST_TOKENS) {
        match token.kind {
            T::End | T::Error | T::Semicolon => return None,
            T::LParen | T::LSquare | T::LBrace => brackets += 1,
            T::RParen | T::RSquare | T::RBrace => brackets = brackets.checked_sub(1)?,
            _ if brackets > 0 => {}
            T::Colon | T::Question => return None,
            T::Word => has_type |= TYPE_WORDS.split(' ').any(|word| word == &text[token.range()]),
            T::Less => angles += 1,
            T::Greater if angles > 1 => angles -= 1,
            T::Greater => {
                let rest = text[token.end as usize..].trim_ascii_start();
                // No operand starts with the marks after the first three.
                let follows = ["(", "{", "::", ")", "[", "]", ",", ":", "?", "/", "%", "|", "^", "==", "!=", "->"];
                let is_member = rest.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic));
                let is_template = has_type || is_member || follows.iter().any(|mark| rest.starts_with(mark));
                return is_template.then_some(token.end);
            }
            _ => {}
        }
    }
    None
}

/// Moves the arguments of a C++ template to `text`, if they come next.
fn copy_template_arguments(input: &mut Input<'_, '_>, text: &mut String) -> Parsed<()> {
    if input.at(T::Less)
        && !is_fortran(input)
        && let Some(end) = template_arguments_end(input.state().text(), input.upcoming())
    {
        while input.upcoming().start < end {
            copy_token(input, text)?;
        }
    }
    Ok(())
}

/// Balanced text up to a comma, a colon or a closing bracket.
fn scan_expression(input: &mut Input<'_, '_>) -> Parsed<String> {
    let mut text = String::new();
    let mut questions = 0usize;
    let mut follows_operand = false;
    let mut is_complete = false;
    loop {
        // A lambda may have parameters of a template after its captures.
        if follows_operand || text.ends_with(']') {
            copy_template_arguments(input, &mut text)?;
        }
        let kind = input.upcoming().kind;
        let is_operand =
            kind == T::Number || kind == T::Word && !OPERATOR_WORDS.split(' ').any(|word| word == upcoming_text(input));
        match kind {
            T::Question => questions += 1,
            T::Colon if questions > 0 => questions -= 1,
            T::Colon | T::Comma | T::RParen | T::RSquare | T::RBrace | T::End => break,
            _ if is_operand && follows_operand => break,
            _ => {}
        }
        copy_balanced(input, &mut text)?;
        follows_operand = is_operand;
        is_complete = match kind {
            T::Word | T::Number | T::String | T::LParen | T::LSquare | T::LBrace => true,
            // As in `i++`, `size<T>` and `.true.`.
            T::Increment | T::Decrement | T::Greater | T::Dot => is_complete,
            _ => false,
        };
    }
    if is_complete { Ok(text) } else { Err(input.expected("an expression")) }
}
