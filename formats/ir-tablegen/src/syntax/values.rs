//! The grammar of types and values.

use std::borrow::Cow;

use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::chumsky::primitive::empty;
use ir_parse::frontend::{
    Rule as _, Session, TokenStream, after, any, at, dispatch, enclosed, expected, many, nested, not_at, optional,
    peek, spelled, token, when,
};

use super::TokenKind as T;
use super::ast::{Argument, Expr, ExprKind, Range, Reference, Suffix, Type, Word};
use super::grammar::{ANGLES, BRACES, Input, PARENS, Parsed, Rule, SQUARES, State, Token, commas, list, word};
use crate::fault::{Fallible, Fault, fail};
use crate::limits::{Limit, MAX_BITS};
use crate::operator::{Operator, TypeSuffix};
use crate::source_map::Offset;

/// What may follow the name of a def.
const AFTER_NAME: [T; 3] = [T::Colon, T::Semicolon, T::LBrace];

/// type = "bit" | "int" | "string" | "code" | "dag" | "bits" "<" width ">" | "list" "<" type ">" | name
pub(super) fn ty<'s>() -> impl Rule<'s, Type<'s>> {
    dispatch! {
        T::Bit => any().map(|_| Type::Bit),
        T::Int => any().map(|_| Type::Int),
        T::String | T::Code => any().map(|_| Type::String),
        T::Dag => any().map(|_| Type::Dag),
        T::Bits => any().ignore_then(enclosed(ANGLES, width())).map(Type::Bits),
        T::List => any().ignore_then(nested(1, angled_type())).map(Type::List),
        T::Identifier => word().map(Type::Named),
        _ => expected("a type"),
    }
}

/// `"<" type ">"`
fn angled_type<'s>() -> impl Rule<'s, Box<Type<'s>>> {
    enclosed(ANGLES, ty()).map(Box::new)
}

/// width = integer
fn width<'s>() -> impl Rule<'s, usize> {
    token(T::Integer).try_build(|state, token| match integer(state, token)? {
        ExprKind::Int(width) if width > MAX_BITS as i64 => Err(state.error(token.start, Limit::Bits.message())),
        ExprKind::Int(width @ 0..) => Ok(width as usize),
        _ => Err(state.error(token.start, "expected a number of bits")),
    })
}

fn integer<'s>(state: &mut State<'s>, token: Token) -> Parsed<ExprKind<'s>> {
    let text = &state.text()[token.range()];
    // Anything that fits 64 bits is accepted, and read as signed.
    let unsigned = |digits, radix| u64::from_str_radix(digits, radix).map(u64::cast_signed);
    let parsed = match text.split_at_checked(2) {
        Some(("0x", digits)) => unsigned(digits, 16).map(ExprKind::Int),
        Some(("0b", digits)) => unsigned(digits, 2).map(|value| ExprKind::Binary { value, width: digits.len() }),
        _ if text.starts_with('-') => text.parse().map(ExprKind::Int),
        _ => unsigned(text, 10).map(ExprKind::Int),
    };
    parsed.map_err(|_| state.error(token.start, "this number does not fit in 64 bits"))
}

fn check_bytes(text: &str, at: Offset) -> Fallible<()> {
    if text.contains(super::preprocessor::INVALID_BYTE) {
        fail!(at => "this text has a byte that is not UTF-8");
    }
    Ok(())
}

/// code = "[{" any text "}]"
fn code<'s>() -> impl Rule<'s, &'s str> {
    spelled(T::CodeLiteral).try_build(|state: &mut State<'s>, (code, at): (&'s str, Offset)| {
        check_bytes(code, at).map_err(|fault| state.log().stop(fault))?;
        Ok(&code[2..code.len() - 2])
    })
}

/// The contents of the string token `quoted`, which stands at `at`.
pub(super) fn unescape(quoted: &str, at: Offset) -> Fallible<Cow<'_, str>> {
    let body = &quoted[1..quoted.len() - 1];
    check_bytes(body, at)?;
    if !body.contains('\\') {
        return Ok(body.into());
    }
    let mut text = String::with_capacity(body.len());
    let mut characters = body.chars();
    while let Some(character) = characters.next() {
        text.push(match (character == '\\').then(|| characters.next()) {
            None => character,
            Some(Some('n')) => '\n',
            Some(Some('t')) => '\t',
            Some(Some(itself @ ('\\' | '\'' | '"'))) => itself,
            Some(other) => {
                fail!(at => r#"`\{}` is no escape; a string may have `\\`, `\'`, `\"`, `\t` and `\n`"#, other.unwrap_or(' '))
            }
        });
    }
    Ok(text.into())
}

/// strings = string+
fn strings<'s>() -> impl Rule<'s, Cow<'s, str>> {
    let contents = |state: &mut State<'s>, (quoted, at)| unescape(quoted, at).map_err(|fault| state.log().stop(fault));
    let string = || spelled(T::StringLiteral).try_build(contents);
    string().fold_while(at([T::StringLiteral]), string(), |_, text, next| Ok(text + next))
}

pub(super) fn value<'s>() -> impl Rule<'s, Expr<'s>> {
    suffixed(false)
}

/// The name of a def is a value too, but a `{` after it starts the body.
pub(super) fn def_name<'s>() -> impl Rule<'s, Option<Expr<'s>>> {
    when(not_at(AFTER_NAME), suffixed(true))
}

/// value = simple suffix*
fn suffixed<'s>(is_name: bool) -> impl Rule<'s, Expr<'s>> {
    let at_suffix = move |input: &mut Input<'s, '_>| match input.upcoming().kind {
        T::LBrace => !is_name,
        kind => matches!(kind, T::LSquare | T::Dot | T::Paste),
    };
    nested(1, simple().located().then(many(at_suffix, suffix(is_name)))).map(|((at, kind), suffixes)| {
        let base = Expr { at, kind };
        if suffixes.is_empty() { base } else { Expr { at, kind: ExprKind::Suffixed(Box::new(base), suffixes) } }
    })
}

/// suffix = "{" ranges "}" | "[" ranges ","? "]" | "." name | "#" value?
fn suffix<'s>(is_name: bool) -> impl Rule<'s, Suffix<'s>> {
    dispatch! {
        T::LBrace => ranges(BRACES).located().map(|(at, ranges)| Suffix::Bits(at, ranges)),
        T::LSquare => enclosed(SQUARES, trailing(range, T::RSquare))
            .located()
            .map(|(at, (indices, has_comma))| Suffix::Subscript { at, indices, has_comma }),
        T::Dot => any().ignore_then(word()).map(Suffix::Field),
        _ => token(T::Paste)
            .then(when(not_at(AFTER_NAME), suffixed(is_name)))
            .map(|(paste, value)| Suffix::Paste(paste.start, value)),
    }
}

/// `item ("," item)* ","?` before `close`, and whether it has a comma.
fn trailing<'s, O, P: Rule<'s, O>>(item: impl Fn() -> P, close: T) -> impl Rule<'s, (Vec<O>, bool)> {
    let next = any().ignore_then(when(not_at([close]), item()));
    item().map(|first| (vec![first], false)).fold_while(at([T::Comma]), next, |_, (mut items, _), next| {
        items.extend(next);
        Ok((items, true))
    })
}

/// ranges = range ("," range)*
pub(super) fn ranges<'s>(brackets: [T; 3]) -> impl Rule<'s, Vec<Range<'s>>> {
    enclosed(brackets, commas(range()))
}

/// range = value (("..." | "-") value)?
pub(super) fn range<'s>() -> impl Rule<'s, Range<'s>> {
    let is_negative = |input: &mut Input<'s, '_>| input.text_of(input.upcoming()).starts_with('-');
    let last = dispatch! { |input|
        T::Ellipsis | T::Minus => any().ignore_then(value()).map(Some),
        // The lexer takes the `-3` of `0-3` for a number.
        T::Integer if is_negative(input) => any().try_build(|state, token: Token| {
            Ok(Some(Expr { at: token.start, kind: integer(state, Token { start: token.start + 1, ..token })? }))
        }),
        _ => empty().map(|()| None),
    };
    value().then(last).map(|(first, last)| Range { first, last })
}

/// simple = literal | name | reference | "{" values "}" | list | dag | operation
fn simple<'s>() -> impl Rule<'s, ExprKind<'s>> {
    dispatch! {
        T::Question => any().map(|_| ExprKind::Unset),
        T::True => any().map(|_| ExprKind::Int(1)),
        T::False => any().map(|_| ExprKind::Int(0)),
        T::Integer => any().try_build(integer),
        T::CodeLiteral => code().map(ExprKind::Code),
        T::StringLiteral => strings().map(ExprKind::String),
        T::Identifier => word().then(arguments()).map(|(name, arguments)| match arguments {
            Some(arguments) => ExprKind::Instance(Box::new(Reference { name, arguments })),
            None => ExprKind::Word(name.text),
        }),
        T::LBrace => list(BRACES, value()).map(ExprKind::Bits),
        T::LSquare => list_literal(),
        T::LParen => dag(),
        T::Bang => operation(),
        _ => expected("a value"),
    }
}

/// list = "[" (value ("," value)* ","?)? "]" ("<" type ">")?
fn list_literal<'s>() -> impl Rule<'s, ExprKind<'s>> {
    enclosed(SQUARES, when(not_at([T::RSquare]), trailing(value, T::RSquare)))
        .then(optional(T::Less, angled_type()))
        .map(|(elements, ty)| ExprKind::List(elements.unwrap_or_default().0, ty))
}

/// dag = "(" part (part ("," part)*)? ")"
fn dag<'s>() -> impl Rule<'s, ExprKind<'s>> {
    let gives_record = |input: &mut Input<'s, '_>| {
        matches!(Operator::spelled(input.text_of(input.upcoming())), Some(Operator::Cast | Operator::GetDagOp))
    };
    let operator = dispatch! { |input|
        T::Identifier | T::Question | T::LSquare => dag_part(),
        T::Bang if gives_record(input) => dag_part(),
        _ => expected("the operator of a dag (a name, a list, `?`, `!cast` or `!getdagop`)"),
    };
    enclosed(PARENS, operator.then(when(not_at([T::RParen]), commas(dag_part())))).map(|(operator, arguments)| {
        ExprKind::Dag(std::iter::once(operator).chain(arguments.unwrap_or_default()).collect())
    })
}

/// part = dollar-name | value (":" dollar-name)?
fn dag_part<'s>() -> impl Rule<'s, (Expr<'s>, Option<&'s str>)> {
    let name = || spelled(T::DollarName).map(|(name, _)| &name[1..]);
    dispatch! {
        T::DollarName => name().located().map(|(at, name)| (Expr { at, kind: ExprKind::Unset }, Some(name))),
        _ => value().then(after(T::Colon, name())),
    }
}

/// operation = bang ("<" type ">")? "(" values ")" | "!cond" "(" value ":" value ("," value ":" value)* ","? ")"
fn operation<'s>() -> impl Rule<'s, ExprKind<'s>> {
    let case = || value().then_ignore(token(T::Colon)).then(value()).map(<[Expr<'s>; 2]>::from);
    operator().then_with(move |(operator, written)| {
        let ty = dispatch! { |input| by operator.signature().1;
            TypeSuffix::Never => empty().map(|()| None),
            TypeSuffix::Optional => optional(T::Less, angled_type()),
            TypeSuffix::Required => angled_type().map(Some),
        };
        let operands = dispatch! { |input| by operator;
            Operator::Cond => enclosed(PARENS, trailing(case, T::RParen)).map(|(cases, _)| cases.into_flattened()),
            _ => list(PARENS, value()),
        };
        ty.then(operands).try_build(move |state, (ty, operands): (_, Vec<_>)| {
            check_count(state, operator, written, operands.len()).map(|()| ExprKind::Operation(operator, ty, operands))
        })
    })
}

/// An operator, and how it is written.
fn operator<'s>() -> impl Rule<'s, (Operator, Word<'s>)> {
    spelled(T::Bang).try_build(|state: &mut State<'s>, (text, at)| {
        let Some(operator) = Operator::spelled(text) else {
            let fault = Fault::error(format!("there is no operator `{text}`")).or_at(at);
            return Err(state.log().stop(fault.suggesting(text, Operator::SPELLINGS.iter().copied())));
        };
        Ok((operator, Word { text, at }))
    })
}

fn check_count(state: &mut State<'_>, operator: Operator, written: Word<'_>, count: usize) -> Parsed<()> {
    let (counts, _) = operator.signature();
    if counts.contains(&count) {
        return Ok(());
    }
    let wanted = match counts.into_inner() {
        (least, usize::MAX) => format!("at least {least} operands"),
        (least, most) if least == most => ir_core::counted(most, "operand"),
        (least, most) => format!("{least} to {most} operands"),
    };
    Err(state.error(written.at, format!("`{}` takes {wanted}, but has {count}", written.text)))
}

/// reference = name arguments
pub(super) fn reference<'s>() -> impl Rule<'s, Reference<'s>> {
    word().then(arguments()).map(|(name, arguments)| Reference { name, arguments: arguments.unwrap_or_default() })
}

/// arguments = ("<" (argument ("," argument)*)? ">")?
fn arguments<'s>() -> impl Rule<'s, Option<Vec<Argument<'s>>>> {
    optional(T::Less, list(ANGLES, argument()))
}

/// argument = (name "=")? value
///
/// Only the `=` tells a name from a value.
fn argument<'s>() -> impl Rule<'s, Argument<'s>> {
    let first = value().then(peek()).try_build(|state, (first, next)| {
        if next.kind == T::Equal && !matches!(first.kind, ExprKind::Word(_) | ExprKind::String(_)) {
            return Err(state.error(first.at, "expected the name of a template argument before `=`"));
        }
        Ok(first)
    });
    first.then(after(T::Equal, value())).map(|(first, second)| match (first.kind, second) {
        (ExprKind::Word(name), Some(value)) => Argument { name: Some(name.into()), value },
        (ExprKind::String(name), Some(value)) => Argument { name: Some(name), value },
        (kind, _) => Argument { name: None, value: Expr { at: first.at, kind } },
    })
}
