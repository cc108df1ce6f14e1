//! The grammar of statements and of the bodies of records.

use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::{
    Rule as _, Session, after, any, dispatch, enclosed, expected, flag, many, nested, not_at, optional, peek, token,
};

use super::TokenKind as T;
use super::ast::{
    Assignment, Block, Body, BodyItem, Check, Declaration, Domain, Reference, Statement, StatementKind, Word,
};
use super::grammar::{ANGLES, BRACES, Rule, State, Token, commas, word};
use super::values::{def_name, range, ranges, reference, ty, value};

/// A keyword, and what its production reads.
pub(super) fn statement<'s>() -> impl Rule<'s, Statement<'s>> {
    any().then(peek()).then_with(|(keyword, next): (Token, Token)| {
        // A def is known by the place of its name.
        let is_named_def = matches!(keyword.kind, T::Def | T::Defm) && next.kind == T::Identifier;
        let at = if is_named_def { next.start } else { keyword.start };
        nested(1, after_keyword(keyword)).map(move |kind| Statement { at, kind })
    })
}

fn after_keyword<'s>(keyword: Token) -> impl Rule<'s, StatementKind<'s>> {
    dispatch! { |input| by keyword.kind;
        T::Class => class(),
        T::Def => def(),
        T::Multiclass => multiclass(),
        T::Defm => defm(),
        T::Defset => defset(),
        T::Deftype => binding(ty()).map(|(name, ty)| StatementKind::Deftype(name, ty)),
        T::Defvar => binding(value()).map(|(name, value)| StatementKind::Defvar(name, value)),
        T::Foreach => foreach(),
        T::If => if_then(),
        T::Let => let_in(),
        T::Assert => assert().map(StatementKind::Check),
        T::Dump => dump().map(StatementKind::Check),
        _ => peek().try_build(|state: &mut State<'s>, _| {
            Err(state.expected("a statement, such as `class` or `def`", keyword, None))
        }),
    }
}

/// `"{" item* "}"`
fn braced<'s, O>(item: impl Rule<'s, O>) -> impl Rule<'s, Vec<O>> {
    enclosed(BRACES, many(not_at([T::RBrace, T::End]), item))
}

/// block = "{" statement* "}" | statement
fn block<'s>() -> impl Rule<'s, Block<'s>> {
    dispatch! {
        T::LBrace => braced(statement()),
        _ => statement().map(|only| vec![only]),
    }
}

/// `";" | "{" item* "}"`
fn contents<'s, O>(item: impl Rule<'s, O>) -> impl Rule<'s, Vec<O>> {
    dispatch! {
        T::Semicolon => any().map(|_| Vec::new()),
        T::LBrace => braced(&item).then(peek()).try_build(|state: &mut State<'s>, (items, next)| match next.kind {
            T::Semicolon => Err(state.error(next.start, "no `;` follows the `}` of a body")),
            _ => Ok(items),
        }),
        _ => expected("`{` or `;`"),
    }
}

/// parameters = ("<" declaration ("," declaration)* ">")?
fn parameters<'s>() -> impl Rule<'s, Vec<Declaration<'s>>> {
    optional(T::Less, enclosed(ANGLES, commas(declaration()))).map(Option::unwrap_or_default)
}

/// parents = (":" reference ("," reference)*)?
fn parents<'s>() -> impl Rule<'s, Vec<Reference<'s>>> {
    after(T::Colon, commas(reference())).map(Option::unwrap_or_default)
}

/// declaration = "field"? type name ("=" value)?
fn declaration<'s>() -> impl Rule<'s, Declaration<'s>> {
    flag(T::Field)
        .then(ty())
        .then(word())
        .then(after(T::Equal, value()))
        .map(|(((is_open, ty), name), value)| Declaration { is_open, ty, name, value })
}

/// assignment = name (open ranges close)? "=" value
fn assignment<'s>(brackets: [T; 3]) -> impl Rule<'s, Assignment<'s>> {
    word()
        .then(optional(brackets[0], ranges(brackets)))
        .then_ignore(token(T::Equal))
        .then(value())
        .map(|((name, bits), value)| Assignment { name, bits: bits.unwrap_or_default(), value })
}

/// `item ";"`
fn terminated<'s, O>(item: impl Rule<'s, O>) -> impl Rule<'s, O> {
    item.then_ignore(token(T::Semicolon))
}

/// `name "=" item ";"`
fn binding<'s, O>(item: impl Rule<'s, O>) -> impl Rule<'s, (Word<'s>, O)> {
    terminated(word().then_ignore(token(T::Equal)).then(item))
}

/// "assert" value "," value ";"
fn assert<'s>() -> impl Rule<'s, Check<'s>> {
    terminated(value().then_ignore(token(T::Comma)).then(value())).map(|(condition, message)| Check {
        at: condition.at,
        condition: Some(condition),
        message,
    })
}

/// "dump" value ";"
fn dump<'s>() -> impl Rule<'s, Check<'s>> {
    terminated(value()).map(|message| Check { at: message.at, condition: None, message })
}

/// body = parents (";" | "{" item* "}")
fn body<'s>() -> impl Rule<'s, Body<'s>> {
    parents().then(contents(body_item())).map(|(parents, items)| Body { parents, items })
}

/// item = "let" assignment ";" | defvar | assert | dump | declaration ";"
fn body_item<'s>() -> impl Rule<'s, BodyItem<'s>> {
    dispatch! {
        T::Let => any().ignore_then(terminated(assignment(BRACES))).map(BodyItem::Let),
        T::Defvar => any().ignore_then(binding(value())).map(|(name, value)| BodyItem::Defvar(name, value)),
        T::Assert => any().ignore_then(assert()).map(BodyItem::Check),
        T::Dump => any().ignore_then(dump()).map(BodyItem::Check),
        _ => terminated(declaration()).map(BodyItem::Field),
    }
}

/// "class" name parameters body
fn class<'s>() -> impl Rule<'s, StatementKind<'s>> {
    word().then(parameters()).then(body()).map(|((name, parameters), body)| StatementKind::Class {
        name,
        parameters,
        body,
    })
}

/// "def" value? body
fn def<'s>() -> impl Rule<'s, StatementKind<'s>> {
    def_name().then(body()).map(|(name, body)| StatementKind::Def { name, body })
}

/// "multiclass" name parameters parents (";" | "{" statement+ "}")
fn multiclass<'s>() -> impl Rule<'s, StatementKind<'s>> {
    let parts = word().then(parameters()).then(parents()).then(peek().then(contents(statement())));
    parts.try_build(|state, (((name, parameters), parents), (first, body))| {
        if body.is_empty() && (first.kind == T::LBrace || parents.is_empty()) {
            return Err(state.error(name.at, "this multiclass is empty"));
        }
        Ok(StatementKind::Multiclass { name, parameters, parents, body })
    })
}

/// "defm" value? ":" reference ("," reference)* ";"
fn defm<'s>() -> impl Rule<'s, StatementKind<'s>> {
    terminated(def_name().then_ignore(token(T::Colon)).then(commas(reference())))
        .map(|(name, parents)| StatementKind::Defm { name, parents })
}

/// "defset" type name "=" "{" statement* "}"
fn defset<'s>() -> impl Rule<'s, StatementKind<'s>> {
    ty().then(word())
        .then_ignore(token(T::Equal))
        .then(braced(statement()))
        .map(|((ty, name), body)| StatementKind::Defset { ty, name, body })
}

/// "foreach" name "=" ("{" ranges "}" | range) "in" block
fn foreach<'s>() -> impl Rule<'s, StatementKind<'s>> {
    let domain = dispatch! {
        T::LBrace => ranges(BRACES).map(Domain::Ranges),
        _ => range().map(Domain::Single),
    };
    word()
        .then_ignore(token(T::Equal))
        .then(domain)
        .then_ignore(token(T::In))
        .then(block())
        .map(|((variable, domain), body)| StatementKind::Foreach { variable, domain, body })
}

/// "if" value "then" block ("else" block)?
fn if_then<'s>() -> impl Rule<'s, StatementKind<'s>> {
    value()
        .then_ignore(token(T::Then))
        .then(block())
        .then(after(T::Else, block()))
        .map(|((condition, then), otherwise)| StatementKind::If { condition, then, otherwise })
}

/// "let" assignment ("," assignment)* "in" block
fn let_in<'s>() -> impl Rule<'s, StatementKind<'s>> {
    commas(assignment(ANGLES)).then_ignore(token(T::In)).then(peek()).then(block()).map(
        |((assignments, first), body)| StatementKind::Let { assignments, has_braces: first.kind == T::LBrace, body },
    )
}
