//! The grammar of what stands in a clause's parentheses.

use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::chumsky::primitive::empty;
use ir_parse::frontend::{
    Rule as _, Session, Stop, TokenStream, after, any, at, dispatch, enclosed, expected, flag, many, not_at, peek,
    separated, spelled, token, when,
};

use super::expressions::{expression, with_brackets, with_template_arguments};
use super::grammar::{Input, Parsed, Rule, State, Token, any_text, here, is_fortran, upcoming_text, within};
use super::lexer::TokenKind as T;
use super::table::{C_OPERATORS, ClauseRule, DEFAULTS, FORTRAN_OPERATORS, Shape};
use super::{Argument, Selector};
use crate::faults::one_of;

/// Where an argument stands among those of its clause.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    First,
    AfterDevice,
    Later,
}

/// arguments = ("(" (argument ":")? argument ("," argument)* ")")?
///
/// A colon follows the argument that is labelled `devnum`.
pub(super) fn arguments<'s>(rule: &'static ClauseRule) -> impl Rule<'s, Vec<Argument>> {
    dispatch! {
        T::LParen if rule.shape == Shape::Nothing => peek().try_build(|state: &mut State<'s>, opener| {
            Err(state.error(opener.start, format!("`{}` takes no arguments here", rule.name())))
        }),
        T::LParen => any().then_with(|opener| parenthesized(rule, opener)),
        _ if rule.is_optional => empty().map(|()| Vec::new()),
        _ => expected(&format!("`(` after `{}`", rule.name())),
    }
}

/// What follows the `(`.
fn parenthesized<'s>(rule: &'static ClauseRule, opener: Token) -> impl Rule<'s, Vec<Argument>> {
    let leading = argument(rule, Place::First).then_with(move |first| {
        let is_device = first.label == "devnum";
        let queues = within(opener, T::Colon, "`:` and the queues to wait for");
        empty().to(first).then(when(move |_| is_device, queues.ignore_then(argument(rule, Place::AfterDevice))))
    });
    let later = many(at([T::Comma]), any().ignore_then(argument(rule, Place::Later)));
    leading.then(later).then_with(move |((first, second), later)| {
        let all: Vec<Argument> = [first].into_iter().chain(second).chain(later).collect();
        let what = if all.len() < rule.most_arguments { "`,` or `)`" } else { "`)`" };
        within(opener, T::RParen, what).to(all)
    })
}

/// argument = (operator | label) value
fn argument<'s>(rule: &'static ClauseRule, place: Place) -> impl Rule<'s, Argument> {
    let label = dispatch! { |input|
        _ if rule.shape == Shape::Reduction && place == Place::First => operator(),
        T::Word if is_before(input, &[T::Colon]) => label(rule, place),
        _ => empty().to(String::new()),
    };
    label.then(here()).then_with(move |(label, at): (String, _)| {
        let may_be_star = matches!(rule.shape, Shape::Sizes | Shape::Devices) || label == "static";
        value(rule.shape, may_be_star).map(move |(text, selectors)| Argument {
            at,
            label: label.clone(),
            text,
            selectors,
        })
    })
}

/// Whether the token after the next is one of `kinds`.
fn is_before(input: &mut Input<'_, '_>, kinds: &[T]) -> bool {
    kinds.contains(&input.second().kind)
}

/// value = variable | "*" | default | device | string | name | expression
fn value<'s>(shape: Shape, may_be_star: bool) -> impl Rule<'s, (String, Vec<Selector>)> {
    let plain = |text| (text, Vec::new());
    dispatch! { |input| by (shape, input.upcoming().kind);
        (_, T::Star) if may_be_star && is_before(input, &[T::Comma, T::RParen]) => any().to(plain("*".into())),
        (Shape::Variables | Shape::Pointers | Shape::Elements | Shape::Reduction, _) => variable(),
        (Shape::Default, _) => peek().try_build(check_default).ignore_then(keyword()).map(plain),
        (Shape::Devices, _) => keyword().map(plain),
        (Shape::NameOrString, T::String) => any_text().map(String::from).map(plain),
        (Shape::Name | Shape::NameOrString, _) => name("the name of a function").map(plain),
        _ => expression().map(plain),
    }
}

fn keyword<'s>() -> impl Rule<'s, String> {
    spelled(T::Word).build(|state: &mut State<'s>, (word, _)| state.folded(word))
}

fn check_default(state: &mut State<'_>, next: Token) -> Parsed<()> {
    let written = &state.text()[next.range()];
    if DEFAULTS.has(&state.folded(written)) {
        return Ok(());
    }
    let message = next.mismatch(state.text(), &one_of(DEFAULTS.iter()));
    state.log().fault(next.start, message).suggest(written, DEFAULTS.iter());
    Err(Stop)
}

/// label = word ":"
fn label<'s>(rule: &'static ClauseRule, place: Place) -> impl Rule<'s, String> {
    spelled(T::Word).then_ignore(any()).try_build(move |state: &mut State<'s>, (written, start)| {
        let name = rule.name();
        let label = state.folded(written);
        if !rule.labels.has(&label) {
            let fault = state.log().fault(start, format!("`{name}` has no modifier `{written}`"));
            if !rule.labels.is_empty() {
                fault.help(format!("it may have {}", one_of(rule.labels.iter()))).suggest(written, rule.labels.iter());
            }
            return Err(Stop);
        }
        if place == Place::First || place == Place::AfterDevice && label == "queues" || rule.shape == Shape::Gang {
            return Ok(label);
        }
        Err(state.error(start, format!("`{label}:` must come before the list of `{name}`")))
    })
}

/// operator = token* ":"
fn operator<'s>() -> impl Rule<'s, String> {
    let tokens = many(not_at([T::Colon, T::Comma, T::LParen, T::RParen, T::LSquare, T::End]), any());
    peek().then_ignore(tokens).then(peek()).then(flag(T::Colon)).try_build(
        |state: &mut State<'s>, ((first, next), has_colon)| {
            let written = state.text()[first.start as usize..next.start as usize].trim_end();
            check_operator(state, written, first.start, has_colon)
        },
    )
}

fn check_operator(state: &mut State<'_>, written: &str, start: u32, has_colon: bool) -> Parsed<String> {
    let is_fortran = state.is_fortran();
    // In fixed form, blanks may stand anywhere in `.and.`.
    let operator = if is_fortran { state.folded(written).replace(' ', "") } else { written.into() };
    let known = if is_fortran { FORTRAN_OPERATORS } else { C_OPERATORS };
    if has_colon && known.has(&operator) {
        return Ok(operator);
    }
    let is_missing = !has_colon || written.is_empty();
    let message = match is_missing {
        true => "`reduction` needs an operator and a colon before its variables".into(),
        false => format!("`{written}` is not an operator of `reduction`"),
    };
    // Fortran compilers take `-` from OpenMP.
    let is_tolerated = has_colon && is_fortran && operator == "-";
    let fault = state.log().fault(start, message).only_warn_if(is_tolerated);
    fault.help(format!("the operators are {}", one_of(known.iter())));
    if is_tolerated { Ok(operator) } else { Err(Stop) }
}

/// name = "::"? ("template"? word template-arguments?) % "::"
fn name<'s>(what: &'static str) -> impl Rule<'s, String> {
    let part = dispatch! { |input|
        T::Word if upcoming_text(input) == "template" && is_before(input, &[T::Word]) => {
            any().ignore_then(any_text()).map(|word| format!("template {word}"))
        },
        T::Word => any_text().map(String::from),
        _ => expected(what),
    };
    flag(T::Scope)
        .then(separated(part.then_with(with_template_arguments), T::Scope))
        .map(|(is_global, parts)| format!("{}{}", if is_global { "::" } else { "" }, parts.join("::")))
}

/// variable = "/" word "/" | base selector*
fn variable<'s>() -> impl Rule<'s, (String, Vec<Selector>)> {
    let at_selector = |input: &mut Input<'s, '_>| match input.upcoming().kind {
        T::Dot | T::Arrow | T::LSquare => !is_fortran(input),
        T::Percent | T::LParen => is_fortran(input),
        _ => false,
    };
    dispatch! { |input|
        T::Slash if is_fortran(input) => any()
            .ignore_then(spelled(T::Word))
            .then_ignore(token(T::Slash))
            .map(|(block, _)| (format!("/{block}/"), Vec::new())),
        _ => base().then(many(at_selector, selector())),
    }
}

/// base = name, and in C also "(" expression ")" | macro-call
fn base<'s>() -> impl Rule<'s, String> {
    let may_be_macro =
        |input: &mut Input<'s, '_>, name: &str| !name.contains(char::is_lowercase) || (input.state().is_macro)(name);
    dispatch! { |input|
        _ if is_fortran(input) => name("a variable"),
        T::LParen => with_brackets(""),
        _ => name("a variable").then_with(|name| dispatch! { |input|
            T::LParen if may_be_macro(input, &name) => with_brackets(&name),
            _ => empty().map(|()| name.clone()),
        }),
    }
}

/// selector = "[" subscript "]" | ("." | "->") name in C, and "(" subscript % "," ")" | "%" name in Fortran
fn selector<'s>() -> impl Rule<'s, Selector> {
    dispatch! {
        T::LSquare => enclosed([T::LSquare, T::Comma, T::RSquare], subscript(2))
            .map(|only| Selector::Subscripts(vec![only])),
        T::LParen => enclosed([T::LParen, T::Comma, T::RParen], separated(subscript(3), T::Comma))
            .map(|subscripts| Selector::Subscripts(subscripts.into_vec())),
        _ => any_text().then(name("a name")).map(|(mark, name)| Selector::Member(format!("{mark}{name}"))),
    }
}

/// subscript = expression | expression? ":" expression?, with a stride after another colon if it may have 3 parts
fn subscript<'s>(most_parts: usize) -> impl Rule<'s, Vec<String>> {
    let first = when(not_at([T::Colon]), expression());
    let later = || after(T::Colon, when(not_at([T::Colon, T::Comma, T::RParen, T::RSquare]), expression()));
    first.then(later()).then(when(move |_| most_parts > 2, later())).map(|((first, second), third)| {
        [Some(first), second, third.flatten()].into_iter().flatten().map(Option::unwrap_or_default).collect()
    })
}
