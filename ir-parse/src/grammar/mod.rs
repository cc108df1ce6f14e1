//! MLIR's grammar. A production is a combinator expression, or a plain function where it chooses by
//! the next token or recurses. Productions build the IR as they go.

mod affine;
mod aliases;
mod annotations;
mod attrs;
mod backend;
mod carried;
mod dialect_items;
mod elements;
mod file;
mod format;
mod locations;
mod memory;
mod numbers;
mod old;
mod op_names;
mod opaque;
mod operations;
mod parallel;
mod recovery;
mod regions;
mod resources;
mod scope;
mod spellings;
mod state;
mod types;
mod unknown_dialects;

use aliases::Alias;
use chumsky::Parser;
use chumsky::primitive::custom;
use ir_core::{Attr, Context, Diagnostic, Error, Ir, Item, Location, MAX_NESTING, Type};
use state::{Shared, State};

use crate::TokenKind as T;
use crate::frontend::{Extra, Session, Stop, TokenStream, Tokens};
use crate::{ParseOptions, Source};

type Token = crate::frontend::Token<T>;
type Input<'s, 'p> = crate::frontend::Input<'s, 'p, State<'s>>;
type Parsed<O> = Result<O, Stop>;

/// A parser of MLIR text that gives an `O`.
trait Rule<'s, O>: Parser<'s, Tokens<'s, T>, O, Extra<State<'s>>> {}
impl<'s, O, P: Parser<'s, Tokens<'s, T>, O, Extra<State<'s>>>> Rule<'s, O> for P {}

/// A plain function as a combinator.
#[inline]
fn rule<'s, O>(production: impl Fn(&mut Input<'s, '_>) -> Parsed<O>) -> impl Rule<'s, O> {
    custom(production)
}

const PARENS: [T; 3] = [T::LParen, T::Comma, T::RParen];
const SQUARES: [T; 3] = [T::LSquare, T::Comma, T::RSquare];
const BRACES: [T; 3] = [T::LBrace, T::Comma, T::RBrace];
const ANGLES: [T; 3] = [T::Less, T::Comma, T::Greater];

/// `open inner close`
#[inline]
fn enclosed<'s, O>([open, _, close]: [T; 3], inner: impl Rule<'s, O>) -> impl Rule<'s, O> {
    rule(move |input| {
        let opener = input.expect(open)?;
        let value = input.parse(&inner)?;
        input.close(close, opener).map(|_| value)
    })
}

/// Runs a production one level deeper. Every cycle in the grammar passes through here.
#[inline]
fn nested<'s, 'p, O>(input: &mut Input<'s, 'p>, production: impl FnOnce(&mut Input<'s, 'p>) -> Parsed<O>) -> Parsed<O> {
    if input.state().depth >= MAX_NESTING {
        let start = input.upcoming().start;
        return Err(input.state().too_deep(start));
    }
    input.state().depth += 1;
    let parsed = production(input);
    input.state().depth -= 1;
    parsed
}

/// Refuses what aliases have made deeper or larger than any text could spell out.
fn check_size(input: &mut Input<'_, '_>, start: u32, summary: ir_core::internal::Summary) -> Parsed<()> {
    const ALWAYS_FINE: usize = ir_core::internal::Summary::ALWAYS_FINE;
    let state = input.state();
    if usize::from(summary.depth) > MAX_NESTING {
        return Err(state.too_deep(start));
    }
    if summary.size as usize > ALWAYS_FINE.max(state.text.len()) {
        return Err(state.error(start, format!("with its aliases spelled out, this has more than {ALWAYS_FINE} parts")));
    }
    Ok(())
}

/// Runs `production` on the text from `start`, with a state of its own.
fn run<R>(
    shared: &Shared<'_>,
    ir: Ir,
    start: usize,
    production: impl for<'s> Fn(&mut Input<'s, '_>) -> Parsed<R>,
) -> (Ir, Result<R, Error>) {
    let mut state = State::new(shared, ir);
    let parsed = state.read_from(start, production);
    let (ir, diagnostics) = state.finish();
    (ir, Error::check(diagnostics).map(|()| parsed.expect("a production that fails reports why")))
}

fn run_whole<R>(
    context: &Context,
    source: &Source<'_>,
    options: &ParseOptions,
    production: impl for<'s> Fn(&mut Input<'s, '_>) -> Parsed<R>,
) -> Result<(Ir, R), Error> {
    if source.text().len() > Source::MAX_LEN {
        let error = Diagnostic::error("this file is larger than 4 GiB, the most that can be read");
        return Err(error.at(Location::file(source.name(), 1, 1)).into());
    }
    let (ir, parsed) = run(&Shared::new(context, source, options), Ir::new(context), 0, |input| {
        let parsed = production(input)?;
        input.expect(T::Eof).map(|_| parsed)
    });
    Ok((ir, parsed?))
}

pub(crate) fn parse_file(context: &Context, source: &Source<'_>, options: &ParseOptions) -> Result<Ir, Error> {
    Ok(run_whole(context, source, options, file::file)?.0)
}

pub(crate) fn parse_type(context: &Context, source: &Source<'_>) -> Result<Type, Error> {
    Ok(run_whole(context, source, &ParseOptions::default(), types::ty)?.1)
}

pub(crate) fn parse_attr(context: &Context, source: &Source<'_>) -> Result<Attr, Error> {
    Ok(run_whole(context, source, &ParseOptions::default(), attrs::attr)?.1)
}

pub(crate) fn parse_in_file(
    context: &Context,
    text: &str,
    aliases: &[(&str, Item)],
    distinct: &[(i64, Attr)],
) -> Result<Attr, Error> {
    let (source, options) = (Source::new("<attribute>", text), ParseOptions::default());
    let mut shared = Shared::new(context, &source, &options);
    shared.aliases =
        std::sync::Arc::new(aliases.iter().map(|&(name, item)| (name, Alias { item, defined_at: 0 })).collect());
    let (_, parsed) = run(&shared, Ir::new(context), 0, |input| {
        input.state().distinct.extend(distinct.iter().copied());
        let attr = attrs::attr(input)?;
        input.expect(T::Eof).map(|_| attr)
    });
    parsed
}
