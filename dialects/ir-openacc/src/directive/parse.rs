//! The grammar of a directive. A faulty clause is skipped, so that the next is still checked.

use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::chumsky::primitive::empty;
use ir_parse::frontend::{
    Rule as _, Session, Stop, TokenStream, any, dispatch, expected, flag, many, optional, peek, spelled, token,
};

use super::arguments::arguments;
use super::expressions::with_brackets;
pub(crate) use super::grammar::Setting;
use super::grammar::{Input, Rule, State, Token, any_text, here, is_fortran, reader, rule, upcoming_text};
use super::lexer::{TokenKind as T, word_length};
use super::table::{CLAUSES, DIRECTIVES, DirectiveRule, MACRO};
use super::{Argument, Clause, Directive, check};
use crate::faults::{Faults, Offset};

/// What follows a sentinel.
pub(crate) enum Line {
    Directive(Directive),
    /// Fortran's `end`.
    End(&'static DirectiveRule, Offset),
    Unknown,
}

/// Reads a directive and checks its own rules.
pub(crate) fn line(text: &str, is_conditional: bool, setting: &Setting<'_>, faults: &mut Faults) -> Line {
    let Some(read) = reader(text, *setting, faults).read(here().then(parts())) else { return Line::Unknown };
    let (at, rule, arguments, clauses) = match read {
        (at, Parts::End(rule)) => return Line::End(rule, at),
        (at, Parts::Directive { rule, arguments, clauses }) => (at, rule, arguments, clauses),
    };
    let is_whole = arguments.is_some() && clauses.iter().all(Option::is_some);
    let arguments = arguments.unwrap_or_default();
    let clauses = clauses.into_iter().flatten().collect();
    let directive = Directive { rule, language: setting.language, at, arguments, clauses, is_conditional };
    check::directive(&directive, is_whole, faults);
    Line::Directive(directive)
}

/// A line as it is read. What is faulty is `None`.
enum Parts {
    End(&'static DirectiveRule),
    Directive { rule: &'static DirectiveRule, arguments: Option<Vec<Argument>>, clauses: Vec<Option<Clause>> },
}

/// line = "end" name | name arguments clauses
fn parts<'s>() -> impl Rule<'s, Parts> {
    const END: &str = "end";
    let at_end =
        |input: &mut Input<'s, '_>| is_fortran(input) && upcoming_text(input).to_ascii_lowercase().starts_with(END);
    dispatch! { |input|
        _ if at_end(input) => peek()
            .then_with(|word: Token| up_to(word.start as usize + END.len()))
            .ignore_then(directive_name())
            .then_ignore(token(T::End).ignored().or_recover(|_, _| Ok(())))
            .map(Parts::End),
        _ => directive_name().then_with(|rule| {
            own_arguments(rule)
                .then(clauses(rule))
                .map(move |(arguments, clauses)| Parts::Directive { rule, arguments, clauses })
        }),
    }
}

/// The text up to the offset `end`, which may lie within a word.
fn up_to<'s>(end: usize) -> impl Rule<'s, ()> {
    rule(move |input| {
        input.jump_to(end);
        Ok(())
    })
}

fn directive_name<'s>() -> impl Rule<'s, &'static DirectiveRule> {
    dispatch! { |input| by longest_name(input);
        Some((end, rule)) => up_to(end).to(rule),
        None if input.at(T::Word) => spelled(T::Word)
            .then(peek())
            .try_build(|state, ((written, start), next)| Err(unknown_directive(state, written, start, next))),
        None => expected("the name of a directive"),
    }
}

/// The directive whose name comes next, and where that ends.
fn longest_name(input: &mut Input<'_, '_>) -> Option<(usize, &'static DirectiveRule)> {
    DIRECTIVES.iter().filter_map(|rule| Some((end_of(input, rule.name)?, rule))).max_by_key(|&(end, _)| end)
}

/// Where `name` ends, if it comes next. Fortran needs no blanks between its words.
fn end_of(input: &mut Input<'_, '_>, name: &str) -> Option<usize> {
    let text = input.state().text();
    let mut rest = &text[input.upcoming().start as usize..];
    for word in name.split(' ') {
        let (written, after) = rest.trim_ascii_start().split_at_checked(word.len())?;
        let is_apart = word_length(after.as_bytes()) == 0;
        let is_same = if is_fortran(input) { written.eq_ignore_ascii_case(word) } else { written == word && is_apart };
        if !is_same {
            return None;
        }
        rest = after;
    }
    (word_length(rest.as_bytes()) == 0).then_some(text.len() - rest.len())
}

fn unknown_directive(state: &mut State<'_>, written: &str, start: u32, next: Token) -> Stop {
    let names = DIRECTIVES.iter().map(|rule| rule.name);
    let first = format!("{} ", state.folded(written));
    let pair = format!("{first}{}", &state.text()[next.range()]);
    let fault = state.log().fault(start, format!("`{written}` is not a directive of OpenACC"));
    match names.clone().find(|name| name.starts_with(&first)) {
        Some(name) => fault.help(format!("did you mean `{name}`?")),
        None if written == "end" => fault.help("in C, a construct ends with its statement"),
        None => fault.suggest(written, names.clone()).suggest(pair.trim_end(), names),
    };
    Stop
}

/// What follows the name of `wait`, `cache` or `routine`.
fn own_arguments<'s>(directive: &'static DirectiveRule) -> impl Rule<'s, Option<Vec<Argument>>> {
    dispatch! { |input| by directive.arguments;
        Some(rule) => recovering(arguments(rule)),
        None => empty().to(Some(Vec::new())),
    }
}

/// clauses = (","? clause)*, where only Fortran allows a comma before the first
fn clauses<'s>(directive: &'static DirectiveRule) -> impl Rule<'s, Vec<Option<Clause>>> {
    let at_leading_comma = |input: &mut Input<'s, '_>| input.at(T::Comma) && !is_fortran(input);
    let at_clause =
        |input: &mut Input<'s, '_>| (if input.at(T::Comma) { input.second() } else { input.upcoming() }).kind != T::End;
    many(at_leading_comma, stray_comma())
        .ignore_then(many(at_clause, flag(T::Comma).ignore_then(recovering(clause(directive)))))
        .then_ignore(optional(T::Comma, stray_comma()))
}

fn stray_comma<'s>() -> impl Rule<'s, ()> {
    any().build(|state: &mut State<'s>, comma| {
        let language = state.language;
        state.log().fault(comma.start, "a comma must stand between two clauses").only_warn_in_fortran(language);
    })
}

/// clause = word arguments | macro-call
fn clause<'s>(directive: &'static DirectiveRule) -> impl Rule<'s, Clause> {
    let known = move |input: &mut Input<'s, '_>| {
        let written = upcoming_text(input);
        directive.clause(&input.state().folded(written))
    };
    let at_macro = |input: &mut Input<'s, '_>| (input.state().is_macro)(upcoming_text(input));
    dispatch! { |input| by known(input);
        _ if !input.at(T::Word) => expected("a clause"),
        Some((rule, spelling)) => here()
            .then_ignore(any())
            .then(arguments(rule))
            .map(|(at, arguments)| Clause { rule, spelling, at, arguments }),
        None if at_macro(input) => macro_call(),
        None => spelled(T::Word).try_build(|state, (word, start)| Err(unknown_clause(state, directive, word, start))),
    }
}

/// macro-call = word ("(" token* ")")?
fn macro_call<'s>() -> impl Rule<'s, Clause> {
    let text = any_text().then_with(|name| {
        dispatch! {
            T::LParen => with_brackets(name),
            _ => empty().to(String::from(name)),
        }
    });
    here().then(text).map(|(at, text)| {
        let arguments = vec![Argument { at, text, ..Argument::default() }];
        Clause { rule: &MACRO, spelling: MACRO.name(), at, arguments }
    })
}

fn unknown_clause(state: &mut State<'_>, directive: &DirectiveRule, written: &str, start: u32) -> Stop {
    let allowed = CLAUSES.iter().filter(|rule| directive.allows.has(rule.name()));
    let candidates = allowed.flat_map(|rule| rule.spellings.iter().copied());
    let may_be_combined = directive.compute.is_some() && !directive.name.ends_with("loop");
    let fault = state.log().fault(start, format!("`{written}` is not a clause of OpenACC"));
    fault.suggest(written, candidates.chain(may_be_combined.then_some("loop")));
    Stop
}

/// `item`, or if it fails, the text from its start to the name of the next clause.
fn recovering<'s, O>(item: impl Rule<'s, O>) -> impl Rule<'s, Option<O>> {
    item.map(Some).or_recover(|input, first| {
        skip_clause(input, first);
        Ok(None)
    })
}

fn skip_clause(input: &mut Input<'_, '_>, first: Token) {
    input.jump_to(first.start as usize);
    let mut depth = 0usize;
    loop {
        let skipped = input.bump();
        match skipped.kind {
            T::LParen => depth += 1,
            T::RParen => depth = depth.saturating_sub(1),
            _ => {}
        }
        let follows_list = skipped.kind == T::RParen && input.at(T::Word);
        let written = upcoming_text(input);
        let name = input.state().folded(written);
        let is_known = || CLAUSES.iter().any(|rule| rule.spellings.contains(&name.as_str()));
        if input.at(T::End) || depth == 0 && (follows_list || is_known()) {
            return;
        }
    }
}
