//! The grammar of types and values.

use std::borrow::Cow;

use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::{TokenStream, after, optional, rule};

use super::TokenKind as T;
use super::ast::{Argument, Expr, ExprKind, Range, Reference, Suffix, Type, Word};
use super::grammar::{Input, Parsed, Rule, Token, commas, enclosed, list, nested, refuse, word};
use crate::fault::{Fallible, Fault, fail};
use crate::limits::{Limit, MAX_BITS};
use crate::operator::{Operator, TypeSuffix};
use crate::source_map::Offset;

/// type = "bit" | "int" | "string" | "code" | "dag" | "bits" "<" integer ">" | "list" "<" type ">" | name
pub(super) fn ty<'s>(input: &mut Input<'s, '_>) -> Parsed<Type<'s>> {
    let simple = match input.upcoming().kind {
        T::Bit => Type::Bit,
        T::Int => Type::Int,
        T::String | T::Code => Type::String,
        T::Dag => Type::Dag,
        T::Identifier => return word(input).map(Type::Named),
        T::Bits => {
            input.bump();
            return input.parse(enclosed(T::Less, rule(width), T::Greater)).map(Type::Bits);
        }
        T::List => {
            input.bump();
            return nested(input, |input| input.parse(angled_type())).map(Type::List);
        }
        _ => return Err(input.expected("a type")),
    };
    input.bump();
    Ok(simple)
}

fn angled_type<'s>() -> impl Rule<'s, Box<Type<'s>>> {
    enclosed(T::Less, rule(ty), T::Greater).map(Box::new)
}

fn width(input: &mut Input<'_, '_>) -> Parsed<usize> {
    let token = input.expect(T::Integer)?;
    match integer(input, token)? {
        ExprKind::Int(width) if width > MAX_BITS as i64 => Err(refuse(input, token.start, Limit::Bits.message())),
        ExprKind::Int(width @ 0..) => Ok(width as usize),
        _ => Err(refuse(input, token.start, "expected a number of bits")),
    }
}

fn integer<'s>(input: &mut Input<'s, '_>, token: Token) -> Parsed<ExprKind<'s>> {
    let text = input.text_of(token);
    // Anything that fits 64 bits is accepted, and read as signed.
    let unsigned = |digits, radix| u64::from_str_radix(digits, radix).map(u64::cast_signed);
    let parsed = match text.split_at_checked(2) {
        Some(("0x", digits)) => unsigned(digits, 16).map(ExprKind::Int),
        Some(("0b", digits)) => unsigned(digits, 2).map(|value| ExprKind::Binary { value, width: digits.len() }),
        _ if text.starts_with('-') => text.parse().map(ExprKind::Int),
        _ => unsigned(text, 10).map(ExprKind::Int),
    };
    parsed.map_err(|_| refuse(input, token.start, "this number does not fit in 64 bits"))
}

/// The contents of the string token `quoted`, which stands at `at`.
pub(super) fn unescape(quoted: &str, at: Offset) -> Fallible<Cow<'_, str>> {
    let body = &quoted[1..quoted.len() - 1];
    if !body.contains('\\') {
        return Ok(body.into());
    }
    let (mut text, mut characters) = (String::with_capacity(body.len()), body.chars());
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
fn strings<'s>(input: &mut Input<'s, '_>) -> Parsed<Cow<'s, str>> {
    let mut text = Cow::Borrowed("");
    while input.at(T::StringLiteral) {
        let token = input.bump();
        text += unescape(input.text_of(token), token.start).map_err(|fault| input.state().stop(fault))?;
    }
    Ok(text)
}

/// value = simple suffix*
pub(super) fn value<'s>(input: &mut Input<'s, '_>) -> Parsed<Expr<'s>> {
    suffixed(input, false)
}

/// The name of a def is a value too, but a `{` after it starts the body.
pub(super) fn def_name<'s>(input: &mut Input<'s, '_>) -> Parsed<Option<Expr<'s>>> {
    (!ends_name(input)).then(|| suffixed(input, true)).transpose()
}

fn ends_name(input: &Input<'_, '_>) -> bool {
    matches!(input.upcoming().kind, T::Colon | T::Semicolon | T::LBrace)
}

/// suffix = "{" ranges "}" | "[" ranges ","? "]" | "." name | "#" value?
fn suffixed<'s>(input: &mut Input<'s, '_>, is_name: bool) -> Parsed<Expr<'s>> {
    nested(input, |input| {
        let at = input.upcoming().start;
        let base = Expr { at, kind: simple(input)? };
        let mut suffixes = Vec::new();
        loop {
            let Token { kind, start, .. } = input.upcoming();
            suffixes.push(match kind {
                T::LBrace if !is_name => Suffix::Bits(start, input.parse(ranges(T::LBrace, T::RBrace))?),
                T::LSquare => {
                    let (indices, has_comma) =
                        input.parse(enclosed(T::LSquare, trailing(range, T::RSquare), T::RSquare))?;
                    Suffix::Subscript { at: start, indices, has_comma }
                }
                T::Dot => {
                    input.bump();
                    Suffix::Field(word(input)?)
                }
                T::Paste => {
                    input.bump();
                    Suffix::Paste(start, (!ends_name(input)).then(|| suffixed(input, is_name)).transpose()?)
                }
                _ if suffixes.is_empty() => return Ok(base),
                _ => return Ok(Expr { at, kind: ExprKind::Suffixed(Box::new(base), suffixes) }),
            });
        }
    })
}

/// `item ("," item)* ","?` before `close`, and whether it has a comma.
fn trailing<'s, O>(item: impl Fn(&mut Input<'s, '_>) -> Parsed<O>, close: T) -> impl Rule<'s, (Vec<O>, bool)> {
    rule(move |input| {
        let (mut items, mut has_comma) = (vec![item(input)?], false);
        while input.eat(T::Comma) {
            has_comma = true;
            if input.at(close) {
                break;
            }
            items.push(item(input)?);
        }
        Ok((items, has_comma))
    })
}

/// ranges = range ("," range)*
pub(super) fn ranges<'s>(open: T, close: T) -> impl Rule<'s, Vec<Range<'s>>> {
    enclosed(open, commas(range), close)
}

/// range = value (("..." | "-") value)?
pub(super) fn range<'s>(input: &mut Input<'s, '_>) -> Parsed<Range<'s>> {
    let first = value(input)?;
    let next = input.upcoming();
    let last = match next.kind {
        T::Ellipsis | T::Minus => input.parse(after(next.kind, rule(value)))?,
        // The lexer takes the `-3` of `0-3` for a number.
        T::Integer if input.text_of(next).starts_with('-') => {
            input.bump();
            Some(Expr { at: next.start, kind: integer(input, Token { start: next.start + 1, ..next })? })
        }
        _ => None,
    };
    Ok(Range { first, last })
}

/// simple = literal | name | reference | "{" values "}" | list | dag | operation
fn simple<'s>(input: &mut Input<'s, '_>) -> Parsed<ExprKind<'s>> {
    let token = input.upcoming();
    let literal = match token.kind {
        T::Question => ExprKind::Unset,
        T::True => ExprKind::Int(1),
        T::False => ExprKind::Int(0),
        T::Integer => integer(input, token)?,
        T::CodeLiteral => ExprKind::Code(input.text_of(Token { start: token.start + 2, end: token.end - 2, ..token })),
        T::StringLiteral => return strings(input).map(ExprKind::String),
        T::Identifier => {
            let name = word(input)?;
            return Ok(match input.at(T::Less) {
                true => ExprKind::Instance(Box::new(applied(input, name)?)),
                false => ExprKind::Word(name.text),
            });
        }
        T::LBrace => return input.parse(list(T::LBrace, value, T::RBrace)).map(ExprKind::Bits),
        T::LSquare => return list_literal(input),
        T::LParen => return input.parse(enclosed(T::LParen, rule(dag), T::RParen)),
        T::Bang => return operation(input),
        _ => return Err(input.expected("a value")),
    };
    input.bump();
    Ok(literal)
}

/// list = "[" (value ("," value)* ","?)? "]" ("<" type ">")?
fn list_literal<'s>(input: &mut Input<'s, '_>) -> Parsed<ExprKind<'s>> {
    let opener = input.bump();
    let elements = if input.at(T::RSquare) { Vec::new() } else { input.parse(trailing(value, T::RSquare))?.0 };
    input.close(T::RSquare, opener)?;
    Ok(ExprKind::List(elements, input.parse(optional(T::Less, angled_type()))?))
}

/// dag = "(" part (part ("," part)*)? ")"
fn dag<'s>(input: &mut Input<'s, '_>) -> Parsed<ExprKind<'s>> {
    let first = input.upcoming();
    let is_operator = match first.kind {
        T::Bang => matches!(Operator::spelled(input.text_of(first)), Some(Operator::Cast | Operator::GetDagOp)),
        kind => matches!(kind, T::Identifier | T::Question | T::LSquare),
    };
    if !is_operator {
        return Err(input.expected("the operator of a dag (a name, a list, `?`, `!cast` or `!getdagop`)"));
    }
    let mut parts = vec![dag_part(input)?];
    if !input.at(T::RParen) {
        parts.append(&mut input.parse(commas(dag_part))?);
    }
    Ok(ExprKind::Dag(parts))
}

/// part = value (":" dollar-name)? | dollar-name
fn dag_part<'s>(input: &mut Input<'s, '_>) -> Parsed<(Expr<'s>, Option<&'s str>)> {
    let name = |input: &mut Input<'s, '_>| input.expect(T::DollarName).map(|token| &input.text_of(token)[1..]);
    if input.at(T::DollarName) {
        return Ok((Expr { at: input.upcoming().start, kind: ExprKind::Unset }, Some(name(input)?)));
    }
    Ok((value(input)?, input.parse(after(T::Colon, rule(name)))?))
}

/// operation = bang ("<" type ">")? "(" values ")" | "!cond" "(" value ":" value ("," value ":" value)* ","? ")"
fn operation<'s>(input: &mut Input<'s, '_>) -> Parsed<ExprKind<'s>> {
    let token = input.bump();
    let spelling = input.text_of(token);
    let Some(operator) = Operator::spelled(spelling) else {
        let fault = Fault::error(format!("there is no operator `{spelling}`")).or_at(token.start);
        return Err(input.state().stop(fault.suggesting(spelling, Operator::SPELLINGS.iter().copied())));
    };
    let (counts, suffix) = operator.signature();
    let written = match suffix {
        TypeSuffix::Never => None,
        TypeSuffix::Optional => input.parse(optional(T::Less, angled_type()))?,
        TypeSuffix::Required => Some(input.parse(angled_type())?),
    };
    let operands = if operator == Operator::Cond {
        let case = |input: &mut Input<'s, '_>| Ok([value(input)?, input.expect(T::Colon).and_then(|_| value(input))?]);
        input.parse(enclosed(T::LParen, trailing(case, T::RParen), T::RParen))?.0.into_flattened()
    } else {
        input.parse(list(T::LParen, value, T::RParen))?
    };
    if !counts.contains(&operands.len()) {
        let wanted = match counts.into_inner() {
            (least, usize::MAX) => format!("at least {least} operands"),
            (least, most) if least == most => ir_core::counted(most, "operand"),
            (least, most) => format!("{least} to {most} operands"),
        };
        return Err(refuse(input, token.start, format!("`{spelling}` takes {wanted}, but has {}", operands.len())));
    }
    Ok(ExprKind::Operation(operator, written, operands))
}

/// reference = name ("<" (argument ("," argument)*)? ">")?
pub(super) fn reference<'s>(input: &mut Input<'s, '_>) -> Parsed<Reference<'s>> {
    let name = word(input)?;
    applied(input, name)
}

fn applied<'s>(input: &mut Input<'s, '_>, name: Word<'s>) -> Parsed<Reference<'s>> {
    let arguments = input.parse(optional(T::Less, list(T::Less, argument, T::Greater)))?;
    Ok(Reference { name, arguments: arguments.unwrap_or_default() })
}

/// argument = (name "=")? value
fn argument<'s>(input: &mut Input<'s, '_>) -> Parsed<Argument<'s>> {
    let first = value(input)?;
    if !input.eat(T::Equal) {
        return Ok(Argument { name: None, value: first });
    }
    let name = match first.kind {
        ExprKind::Word(name) => name.into(),
        ExprKind::String(name) => name,
        _ => return Err(refuse(input, first.at, "expected the name of a template argument before `=`")),
    };
    Ok(Argument { name: Some(name), value: value(input)? })
}
