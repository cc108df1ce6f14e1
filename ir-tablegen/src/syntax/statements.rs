//! The grammar of statements and of the bodies of records.

use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::{Session, TokenStream, after, optional, rule};

use super::TokenKind as T;
use super::ast::{
    Assignment, Block, Body, BodyItem, Check, Declaration, Domain, Reference, Statement, StatementKind, Word,
};
use super::grammar::{Input, Parsed, Rule, commas, enclosed, nested, refuse, word};
use super::values::{def_name, range, ranges, reference, ty, value};

/// A keyword, and what its production reads.
pub(super) fn statement<'s>(input: &mut Input<'s, '_>) -> Parsed<Statement<'s>> {
    let keyword = input.bump();
    // A def is known by the place of its name.
    let is_def = matches!(keyword.kind, T::Def | T::Defm);
    let at = Some(input.upcoming()).filter(|next| is_def && next.kind == T::Identifier).unwrap_or(keyword).start;
    let kind = nested(input, |input| match keyword.kind {
        T::Class => class(input),
        T::Def => def(input),
        T::Multiclass => multiclass(input),
        T::Defm => defm(input),
        T::Defset => defset(input),
        T::Deftype => binding(input, ty).map(|(name, ty)| StatementKind::Deftype(name, ty)),
        T::Defvar => binding(input, value).map(|(name, value)| StatementKind::Defvar(name, value)),
        T::Foreach => foreach(input),
        T::If => if_then(input),
        T::Let => let_in(input),
        T::Assert => assert(input).map(StatementKind::Check),
        T::Dump => dump(input).map(StatementKind::Check),
        _ => Err(input.state().expected("a statement, such as `class` or `def`", keyword, None)),
    })?;
    Ok(Statement { at, kind })
}

/// `"{" item* "}"`
fn braced<'s, O>(item: impl Fn(&mut Input<'s, '_>) -> Parsed<O>) -> impl Rule<'s, Vec<O>> {
    let items = rule(move |input| {
        let mut items = Vec::new();
        while !input.at(T::RBrace) && !input.at(T::End) {
            items.push(item(input)?);
        }
        Ok(items)
    });
    enclosed(T::LBrace, items, T::RBrace)
}

/// block = "{" statement* "}" | statement
fn block<'s>(input: &mut Input<'s, '_>) -> Parsed<Block<'s>> {
    if input.at(T::LBrace) { input.parse(braced(statement)) } else { Ok(vec![statement(input)?]) }
}

/// `";" | "{" item* "}"`
fn contents<'s, O>(input: &mut Input<'s, '_>, item: impl Fn(&mut Input<'s, '_>) -> Parsed<O>) -> Parsed<Vec<O>> {
    if input.eat(T::Semicolon) {
        return Ok(Vec::new());
    }
    if !input.at(T::LBrace) {
        return Err(input.expected("`{` or `;`"));
    }
    let items = input.parse(braced(item))?;
    let next = input.upcoming();
    if next.kind == T::Semicolon {
        Err(refuse(input, next.start, "no `;` follows the `}` of a body"))
    } else {
        Ok(items)
    }
}

/// parameters = ("<" declaration ("," declaration)* ">")?
fn parameters<'s>() -> impl Rule<'s, Vec<Declaration<'s>>> {
    optional(T::Less, enclosed(T::Less, commas(declaration), T::Greater)).map(Option::unwrap_or_default)
}

/// parents = (":" reference ("," reference)*)?
fn parents<'s>() -> impl Rule<'s, Vec<Reference<'s>>> {
    after(T::Colon, commas(reference)).map(Option::unwrap_or_default)
}

/// declaration = "field"? type name ("=" value)?
fn declaration<'s>(input: &mut Input<'s, '_>) -> Parsed<Declaration<'s>> {
    let is_open = input.eat(T::Field);
    Ok(Declaration { is_open, ty: ty(input)?, name: word(input)?, value: input.parse(after(T::Equal, rule(value)))? })
}

/// assignment = name (open ranges close)? "=" value
fn assignment<'s>(input: &mut Input<'s, '_>, open: T, close: T) -> Parsed<Assignment<'s>> {
    let (name, bits) = (word(input)?, input.parse(optional(open, ranges(open, close)))?.unwrap_or_default());
    input.expect(T::Equal)?;
    Ok(Assignment { name, bits, value: value(input)? })
}

fn terminated<O>(input: &mut Input<'_, '_>, parsed: O) -> Parsed<O> {
    input.expect(T::Semicolon).map(|_| parsed)
}

/// `name "=" item ";"`
fn binding<'s, 'p, O>(input: &mut Input<'s, 'p>, item: fn(&mut Input<'s, 'p>) -> Parsed<O>) -> Parsed<(Word<'s>, O)> {
    let name = word(input)?;
    input.expect(T::Equal)?;
    let item = item(input)?;
    terminated(input, (name, item))
}

/// "assert" value "," value ";"
fn assert<'s>(input: &mut Input<'s, '_>) -> Parsed<Check<'s>> {
    let condition = value(input)?;
    input.expect(T::Comma)?;
    let message = value(input)?;
    terminated(input, Check { at: condition.at, condition: Some(condition), message })
}

/// "dump" value ";"
fn dump<'s>(input: &mut Input<'s, '_>) -> Parsed<Check<'s>> {
    let message = value(input)?;
    terminated(input, Check { at: message.at, condition: None, message })
}

/// body = parents (";" | "{" item* "}")
fn body<'s>(input: &mut Input<'s, '_>) -> Parsed<Body<'s>> {
    Ok(Body { parents: input.parse(parents())?, items: contents(input, body_item)? })
}

/// item = declaration ";" | "let" assignment ";" | defvar | assert | dump
fn body_item<'s>(input: &mut Input<'s, '_>) -> Parsed<BodyItem<'s>> {
    let item = if input.eat(T::Let) {
        BodyItem::Let(assignment(input, T::LBrace, T::RBrace)?)
    } else if input.eat(T::Defvar) {
        return binding(input, value).map(|(name, value)| BodyItem::Defvar(name, value));
    } else if input.eat(T::Assert) {
        return assert(input).map(BodyItem::Check);
    } else if input.eat(T::Dump) {
        return dump(input).map(BodyItem::Check);
    } else {
        BodyItem::Field(declaration(input)?)
    };
    terminated(input, item)
}

/// "class" name parameters body
fn class<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    Ok(StatementKind::Class { name: word(input)?, parameters: input.parse(parameters())?, body: body(input)? })
}

/// "def" value? body
fn def<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    Ok(StatementKind::Def { name: def_name(input)?, body: body(input)? })
}

/// "multiclass" name parameters parents (";" | "{" statement+ "}")
fn multiclass<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    let (name, parameters, parents) = (word(input)?, input.parse(parameters())?, input.parse(parents())?);
    let has_braces = input.at(T::LBrace);
    let body = contents(input, statement)?;
    if body.is_empty() && (has_braces || parents.is_empty()) {
        return Err(refuse(input, name.at, "this multiclass is empty"));
    }
    Ok(StatementKind::Multiclass { name, parameters, parents, body })
}

/// "defm" value? ":" reference ("," reference)* ";"
fn defm<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    let name = def_name(input)?;
    input.expect(T::Colon)?;
    let parents = input.parse(commas(reference))?;
    terminated(input, StatementKind::Defm { name, parents })
}

/// "defset" type name "=" "{" statement* "}"
fn defset<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    let (ty, name) = (ty(input)?, word(input)?);
    input.expect(T::Equal)?;
    Ok(StatementKind::Defset { ty, name, body: input.parse(braced(statement))? })
}

/// "foreach" name "=" ("{" ranges "}" | range) "in" block
fn foreach<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    let variable = word(input)?;
    input.expect(T::Equal)?;
    let domain = match input.parse(optional(T::LBrace, ranges(T::LBrace, T::RBrace)))? {
        Some(ranges) => Domain::Ranges(ranges),
        None => Domain::Single(range(input)?),
    };
    input.expect(T::In)?;
    Ok(StatementKind::Foreach { variable, domain, body: block(input)? })
}

/// "if" value "then" block ("else" block)?
fn if_then<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    let condition = value(input)?;
    input.expect(T::Then)?;
    Ok(StatementKind::If { condition, then: block(input)?, otherwise: input.parse(after(T::Else, rule(block)))? })
}

/// "let" assignment ("," assignment)* "in" block
fn let_in<'s>(input: &mut Input<'s, '_>) -> Parsed<StatementKind<'s>> {
    let assignments = input.parse(commas(|input| assignment(input, T::Less, T::Greater)))?;
    input.expect(T::In)?;
    Ok(StatementKind::Let { assignments, has_braces: input.at(T::LBrace), body: block(input)? })
}
