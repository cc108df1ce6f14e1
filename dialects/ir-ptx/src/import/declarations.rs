//! Variables, their initializers, and the signatures of functions.

use ir_core::{Attr, OpState, Type};
use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::chumsky::primitive::empty;
use ir_parse::frontend::{
    Items, Rule as _, Session, Stop, TokenStream, after, any, at, closer, dispatch, enclosed, expected, flag, list,
    many, nested, not_at, optional, peek, separated, spelled, token, when,
};

use super::{BRACES, Input, PARENS, Parsed, Reader, Rule, SQUARES, T, Token, at_name, constants, int, name, symbols};
use super::{string, upcoming_directive};
use crate::dialect::storage::{Pointee, Scalar, Space, Storage, UNSIZED};
use crate::dialect::term::{self, Term};
use crate::isa::words::{self, DIRECTIVES, TYPES};

/// One declared name, or one range.
#[derive(Clone, Copy)]
pub(super) struct Variable<'s> {
    pub name: &'s str,
    pub start: u32,
    pub ty: Type,
    pub count: Option<u32>,
    directives: Option<Attr>,
    initializer: Option<Attr>,
}

impl Variable<'_> {
    /// Sets the properties that the variables of modules and of functions have in common.
    pub fn describe(&self, state: OpState, linkage: Option<&str>) -> OpState {
        state
            .with("type", self.ty)
            .with_optional("linkage", linkage.map(Attr::string))
            .with_optional("directives", self.directives)
            .with_optional("initializer", self.initializer)
    }
}

/// The space of `.const[2]`, and its bank.
fn space_named(word: &str) -> Option<(Space, Option<i64>)> {
    let (space, bank) = word.split_once('[').unwrap_or((word, ""));
    Some((Space::named(space)?, bank.trim_end_matches(']').parse().ok()))
}

pub(super) fn at_variables(input: &mut Input<'_, '_>) -> bool {
    upcoming_directive(input).is_some_and(|word| matches!(word, "align" | "attribute") || space_named(word).is_some())
}

/// What the names of one declaration share: their storage, and their attributes.
type Qualified = (Storage<'static>, Option<Attr>);

enum Qualifier<'s> {
    Align(i64),
    Attributes(Items<Attr>),
    /// Without its dot, and where it starts.
    Word(&'s str, u32),
}

/// qualifiers = (space | align | attributes | vector | type)* (".ptr" space? align?)?
fn qualifiers<'s>() -> impl Rule<'s, Qualified> {
    let qualifier = dispatch! { |input| by upcoming_directive(input);
        Some("align") => any().ignore_then(constants::size()).map(Qualifier::Align),
        Some("attribute") => attributes().map(Qualifier::Attributes),
        _ => spelled(T::DotWord).map(|(word, start)| Qualifier::Word(&word[1..], start)),
    };
    let all =
        empty()
            .map(|()| Qualifiers::default())
            .fold_while(at([T::DotWord]), qualifier, |reader, mut all, next| all.add(reader, next).map(|()| all));
    all.located().then(peek()).try_build(|reader, ((start, all), next)| all.finish(reader, start, next))
}

#[derive(Default)]
struct Qualifiers {
    space: Option<(Space, Option<i64>)>,
    scalar: Option<Scalar>,
    align: Option<i64>,
    lanes: Option<u32>,
    pointee: Option<Pointee>,
    directives: Vec<Attr>,
}

impl Qualifiers {
    fn add(&mut self, reader: &mut Reader<'_>, qualifier: Qualifier<'_>) -> Parsed<()> {
        match (qualifier, &mut self.pointee) {
            (Qualifier::Align(align), Some(pointee)) => pointee.align = Some(align),
            (Qualifier::Align(align), None) => self.align = self.align.max(Some(align)),
            (Qualifier::Attributes(attributes), _) => self.directives.extend(attributes),
            (Qualifier::Word(word, start), _) => return self.add_word(reader, word, start),
        }
        Ok(())
    }

    fn add_word(&mut self, reader: &mut Reader<'_>, word: &str, start: u32) -> Parsed<()> {
        match &mut self.pointee {
            None if word == "ptr" => self.pointee = Some(Pointee::default()),
            Some(pointee) if pointee.space.is_none() && Space::named(word).is_some() => {
                pointee.space = Space::named(word);
            }
            _ if self.space.is_none() && space_named(word).is_some() => self.space = space_named(word),
            _ if self.scalar.is_none() && Scalar::named(word).is_some() => self.scalar = Scalar::named(word),
            _ if self.lanes.is_none() && words::lanes(word).is_some() => self.lanes = words::lanes(word),
            _ if self.scalar.is_some() => return Err(reader.error(start, format!("`.{word}` cannot stand here"))),
            _ => {
                let error = reader.draft(start, format!("unknown type `.{word}`"));
                return Err(reader.report(words::suggest_dotted(error, word, TYPES.iter().map(|entry| entry.0))));
            }
        }
        Ok(())
    }

    /// They stand from the offset `start` up to the token `next`.
    fn finish(self, reader: &mut Reader<'_>, start: u32, next: Token) -> Parsed<Qualified> {
        let Self { space, scalar, align, lanes, pointee, directives } = self;
        let (space, bank) = space.ok_or_else(|| reader.error(start, "this needs a state space, such as `.param`"))?;
        let scalar = scalar.ok_or_else(|| reader.expected("a type, such as `.b32`", next, None))?;
        let storage = Storage { bank, align, pointee, lanes: lanes.unwrap_or(1), ..Storage::new(space, scalar) };
        Ok((storage, (!directives.is_empty()).then(|| Attr::array(&directives))))
    }
}

/// attributes = ".attribute" "(" ("." word ("(" integer % "," ")")?) % "," ")"
fn attributes<'s>() -> impl Rule<'s, Items<Attr>> {
    let attribute = dispatch! { |input| by upcoming_directive(input).and_then(words::directive);
        Some(known) if known.is_attribute => any()
            .ignore_then(optional(T::LParen, list(PARENS, constants::integer().map(int))))
            .map(|arguments| term::directive(known.name, &arguments.unwrap_or_default())),
        _ => expected("`.managed` or `.unified`"),
    };
    any().ignore_then(list(PARENS, attribute))
}

/// declarator = name range-count? ("[" extent? "]")*
fn declarator<'s>((storage, directives): Qualified) -> impl Rule<'s, Variable<'s>> {
    let dimension = enclosed(SQUARES, when(not_at([T::RSquare]), extent())).map(|extent| extent.unwrap_or(UNSIZED));
    name().then(optional(T::Less, range_count())).then(many(at([T::LSquare]), dimension)).map(
        move |(((name, start), count), extents)| {
            let ty = Storage { extents: &extents, ..storage }.ty();
            Variable { name, start, ty, count, directives, initializer: None }
        },
    )
}

fn extent<'s>() -> impl Rule<'s, i64> {
    constants::integer().located().try_build(|reader, (start, extent)| {
        if extent < 0 { Err(reader.error(start, "the size of an array cannot be negative")) } else { Ok(extent) }
    })
}

/// range-count = "<" size ">"
pub(super) fn range_count<'s>() -> impl Rule<'s, u32> {
    token(T::Less).then_with(|opener| {
        constants::size().then_ignore(closer(T::Greater, opener)).try_build(move |reader, count| {
            count.try_into().map_err(|_| reader.error(opener.end, format!("a range has at most {} names", u32::MAX)))
        })
    })
}

/// variables = qualifiers (declarator ("=" initializer)?) % "," ";"
pub(super) fn variables<'s>(declare: impl Fn(&mut Reader<'s>, Variable<'s>) -> Parsed<()> + Copy) -> impl Rule<'s, ()> {
    let variable = move |qualified| {
        declarator(qualified)
            .then(after(T::Equal, initializer()))
            .try_build(move |reader, (variable, initializer)| declare(reader, Variable { initializer, ..variable }))
    };
    qualifiers()
        .then_with(move |qualified| separated(variable(qualified), T::Comma))
        .then(token(T::Semicolon))
        .ignored()
}

/// initializer = "{" initializer % "," "}" | name after-name | mask "(" initializer ")" | expression
fn initializer<'s>() -> impl Rule<'s, Attr> {
    dispatch! { |input|
        T::LBrace => nested(1, list(BRACES, initializer())).map(|items| Attr::array(&items)),
        _ if at_name(input) => name().then_with(|(word, start)| after_name(word, start)),
        _ => constants::expression().then_with(|number| dispatch! { |input| by number.as_integer();
            Some(mask) if input.at(T::LParen) => parenthesized().map(|inner| Term::Mask(mask, inner).attr()),
            _ => empty().build(|reader: &mut Reader<'s>, ()| reader.number(number)),
        }),
    }
}

/// after-name = "=" (name | expression) | "(" initializer ")" offset? | offset?
///
/// Only the name `generic` takes parentheses.
fn after_name<'s>(word: &'s str, start: u32) -> impl Rule<'s, Attr> {
    let value = dispatch! {
        T::Word => name().map(|(name, _)| Term::Name(name).attr()),
        _ => constants::expression().map(|number| Term::Number(number).attr()),
    };
    let address = move |reader: &mut Reader<'s>, ()| match reader.body.names.lookup(word) {
        Some(_) => Term::Name(word).attr(),
        None => symbols::refer_to(reader, word, start),
    };
    dispatch! {
        T::Equal => any().ignore_then(&value).map(|value| Term::Field(word, value).attr()),
        T::LParen if word == "generic" => {
            parenthesized().map(|inner| Term::Generic(inner).attr()).then_with(with_offset)
        },
        _ => empty().build(address).then_with(with_offset),
    }
}

/// `"(" initializer ")"`
fn parenthesized<'s>() -> impl Rule<'s, Attr> {
    enclosed(PARENS, nested(2, initializer()))
}

/// offset = ("+" | "-") expression
#[inline]
pub(super) fn with_offset<'s>(base: Attr) -> impl Rule<'s, Attr> {
    dispatch! {
        T::Plus | T::Minus => flag(T::Plus).ignore_then(constants::integer()).map(|by| Term::Offset(base, by).attr()),
        _ => empty().to(base),
    }
}

/// What stands between `.func` and the body.
pub(super) struct Signature<'s> {
    pub name: &'s str,
    pub start: u32,
    /// The parameters and then the return values.
    pub variables: Vec<Variable<'s>>,
    parameters: usize,
    is_variadic: bool,
    directives: Vec<Attr>,
}

impl Signature<'_> {
    /// Sets the properties that functions and prototypes have in common.
    pub fn describe(&self, state: OpState) -> OpState {
        let types: Vec<Type> = self.variables.iter().map(|variable| variable.ty).collect();
        state
            .with("function_type", Type::function(&types[..self.parameters], &types[self.parameters..]))
            .with_optional("variadic", self.is_variadic.then_some(Attr::UNIT))
            .with_optional("directives", (!self.directives.is_empty()).then(|| Attr::array(&self.directives)))
    }
}

/// signature = attributes? parameters name parameters tuning*
pub(super) fn signature<'s>() -> impl Rule<'s, Signature<'s>> {
    let attributes = when(|input| upcoming_directive(input) == Some("attribute"), attributes());
    let directives = many(at_tuning, tuning());
    attributes.then(parameters()).then(name()).then(parameters()).then(directives).map(
        |((((attributes, (returns, _)), (name, start)), (mut variables, is_variadic)), tunings)| {
            let parameters = variables.len();
            variables.extend(returns);
            let directives = attributes.into_iter().flatten().chain(tunings).collect();
            Signature { name, start, variables, parameters, is_variadic, directives }
        },
    )
}

/// parameters = ("(" parameter % "," ","? "..."? ")")?
///
/// Also gives whether the `...` is there.
fn parameters<'s>() -> impl Rule<'s, (Vec<Variable<'s>>, bool)> {
    let named = when(not_at([T::RParen]), separated(when(not_at([T::Ellipsis]), parameter()), T::Comma));
    optional(T::LParen, enclosed(PARENS, named.then(flag(T::Ellipsis)))).map(|found| {
        let (named, is_variadic) = found.unwrap_or_default();
        (named.into_iter().flatten().flatten().collect(), is_variadic)
    })
}

/// parameter = qualifiers declarator
fn parameter<'s>() -> impl Rule<'s, Variable<'s>> {
    dispatch! {
        T::DotWord => qualifiers().then_with(declarator).try_build(|reader, variable| {
            if variable.count.is_some() || variable.directives.is_some() {
                return Err(reader.error(variable.start, "a parameter cannot be a range or have attributes"));
            }
            Ok(variable)
        }),
        _ => expected("a parameter"),
    }
}

/// A prototype needs no `;`, so an unknown word may start the next declaration.
fn at_tuning(input: &mut Input<'_, '_>) -> bool {
    let Some(word) = upcoming_directive(input) else { return false };
    words::directive(word).is_some_and(|known| !known.is_attribute)
        || matches!(input.second().kind, T::Number | T::LBrace) && !matches!(word, "file" | "loc" | "align")
}

/// tuning = "." word (integer | string) % ",", and a ";" after a pragma
fn tuning<'s>() -> impl Rule<'s, Attr> {
    let argument = dispatch! { T::String => string(), _ => constants::size().map(int) };
    dispatch! { |input| by upcoming_directive(input).and_then(words::directive);
        Some(known) if !known.is_attribute => any()
            .ignore_then(when(|_| *known.counts.end() > 0, separated(&argument, T::Comma)))
            .then_ignore(when(|_| known.name == "pragma", token(T::Semicolon)))
            .map(|arguments| term::directive(known.name, &arguments.unwrap_or_default())),
        _ => peek().try_build(|reader, unknown| Err(unknown_tuning(reader, unknown))),
    }
}

#[cold]
fn unknown_tuning(reader: &mut Reader<'_>, token: Token) -> Stop {
    let word = &reader.text()[token.range()][1..];
    let error = reader.draft(token.start, format!("unknown directive `.{word}`"));
    reader.report(words::suggest_dotted(error, word, DIRECTIVES.iter().map(|known| known.name)))
}
