//! Clauses as attributes.
//!
//! The parameters of `#openacc.clause` are its name and then an array for each argument: the label, the text,
//! and the selectors. A member is a string, and a pair of brackets is an array of arrays of strings.

use std::borrow::Cow;

use ir_core::{Attr, ParametricDef};

use super::syntax;
use crate::directive::table::{DirectiveRule, MACRO};
use crate::directive::{Argument, Clause, Directive, Selector};

pub(super) static CLAUSE: ParametricDef = ParametricDef::new("openacc.clause").syntax(
    &|parser| {
        parser.expect("<")?;
        let parameters = syntax::parse_clause(parser)?;
        parser.expect(">").map(|()| parameters)
    },
    &|writer, parameters| _ = writer.text("<").text(&syntax::clause_text(parameters)).text(">"),
);

fn array<T>(items: &[T], attr: impl Fn(&T) -> Attr) -> Attr {
    Attr::array(&items.iter().map(attr).collect::<Vec<_>>())
}

fn list<T>(attr: Attr, item: impl Fn(Attr) -> Option<T>) -> Option<Vec<T>> {
    attr.as_array()?.iter().copied().map(item).collect()
}

fn text(attr: Attr) -> Option<String> {
    attr.as_str().map(String::from)
}

pub(super) fn parameters(name: &str, arguments: &[Argument]) -> Vec<Attr> {
    let selector = |selector: &Selector| match selector {
        Selector::Member(member) => Attr::string(member),
        Selector::Subscripts(subscripts) => array(subscripts, |parts| array(parts, |part| Attr::string(part))),
    };
    let argument = |argument: &Argument| {
        let head = [Attr::string(&argument.label), Attr::string(&argument.text)];
        Attr::array(&head.into_iter().chain(argument.selectors.iter().map(selector)).collect::<Vec<_>>())
    };
    std::iter::once(Attr::string(name)).chain(arguments.iter().map(argument)).collect()
}

/// The properties `arguments` and `clauses`.
pub(super) fn encode(directive: &Directive) -> (Option<Attr>, Attr) {
    let own = Some(&directive.arguments).filter(|arguments| !arguments.is_empty());
    let clause = |name, arguments: &[Argument]| CLAUSE.attr(&parameters(name, arguments));
    (
        own.map(|own| clause(directive.rule.name, own)),
        array(&directive.clauses, |it| clause(it.spelling, &it.arguments)),
    )
}

pub(super) fn decode_parameters(parameters: &[Attr]) -> Option<(Cow<'static, str>, Vec<Argument>)> {
    let selector = |&attr: &Attr| {
        text(attr).map(Selector::Member).or_else(|| list(attr, |parts| list(parts, text)).map(Selector::Subscripts))
    };
    let argument = |attr: &Attr| {
        let [label, head, selectors @ ..] = attr.as_array()? else { return None };
        let selectors = selectors.iter().map(selector).collect::<Option<_>>()?;
        Some(Argument { at: 0, label: text(*label)?, text: text(*head)?, selectors })
    };
    let (name, arguments) = parameters.split_first()?;
    Some((name.as_str()?, arguments.iter().map(argument).collect::<Option<_>>()?))
}

/// The name and the arguments of an `#openacc.clause`.
pub(super) fn decode(attr: Attr) -> Option<(Cow<'static, str>, Vec<Argument>)> {
    decode_parameters(CLAUSE.parameters_of(attr)?)
}

pub(super) fn decode_clause(directive: &DirectiveRule, attr: Attr) -> Option<Clause> {
    let (name, arguments) = decode(attr)?;
    let (rule, spelling) = if name == MACRO.name() { (&MACRO, MACRO.name()) } else { directive.clause(&name)? };
    Some(Clause { rule, spelling, at: 0, arguments })
}
