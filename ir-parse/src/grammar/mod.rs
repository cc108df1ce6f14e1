//! MLIR's grammar. A production is a combinator, and builds the IR as it goes. Plain functions scan characters, open
//! the scopes through which ops and regions recurse, and follow the definitions of dialects.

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
mod lines;
mod locations;
mod long_block;
mod memory;
mod notes;
mod numbers;
mod old;
mod op_names;
mod opaque;
mod open_dialects;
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
use ir_core::internal::Summary;
use ir_core::internal::methods::*;
use ir_core::{Attr, Context, Diagnostic, Error, Ir, Item, Location, Type};
pub(crate) use notes::{NotedStatement, Notes, parse_with_notes};
use state::{Shared, State};
pub(crate) use types::starts_type;

use crate::TokenKind as T;
use crate::frontend::{Extra, Rule as _, Session, Stop, TokenStream, Tokens, any, dispatch, expected, nested};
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

/// `item`, one level deeper, and no larger than text could spell it out.
#[inline]
fn bounded<'s, O: Copy>(item: impl Rule<'s, O>, summary: impl Fn(O) -> Summary) -> impl Rule<'s, O> {
    nested(1, item)
        .located()
        .try_build(move |state, (start, item)| state.check_size(start, summary(item)).map(|()| item))
}

/// A word that is special only where it is wanted.
fn word<'s>(wanted: &'static str) -> impl Rule<'s, Token> {
    dispatch! { |input| by upcoming_text(input);
        text if text == wanted => any(),
        _ => expected(&format!("`{wanted}`")),
    }
}

#[inline]
fn upcoming_text<'s>(input: &mut Input<'s, '_>) -> &'s str {
    input.text_of(input.upcoming())
}

/// Whether old spellings are accepted.
#[inline]
fn upgrades(input: &mut Input<'_, '_>) -> bool {
    input.state().upgrades()
}

/// Runs `production` on the text from `start`, with a state of its own.
fn run<R>(
    shared: &Shared<'_>,
    ir: Ir,
    start: usize,
    production: impl for<'s> FnOnce(&mut Input<'s, '_>) -> Parsed<R>,
) -> (Ir, Result<R, Error>) {
    let mut state = State::new(shared, ir);
    let parsed = state.read_from(start, production);
    let (ir, diagnostics) = state.finish();
    (ir, Error::check(diagnostics).map(|()| parsed.expect("a production that fails reports why")))
}

fn run_whole<R>(
    ir: Ir,
    source: &Source<'_>,
    options: &ParseOptions,
    production: impl for<'s> Fn(&mut Input<'s, '_>) -> Parsed<R>,
) -> Result<(Ir, R), Error> {
    if source.text().len() > Source::MAX_LEN {
        let error = Diagnostic::error("this file is larger than 4 GiB, the most that can be read");
        return Err(error.at(Location::file(source.name(), 1, 1)).into());
    }
    let context = ir.context().clone();
    let (ir, parsed) = run(&Shared::new(&context, source, options), ir, 0, |input| {
        let parsed = production(input)?;
        input.expect(T::Eof).map(|_| parsed)
    });
    Ok((ir, parsed?))
}

pub(crate) fn parse_file(context: &Context, source: &Source<'_>, options: &ParseOptions) -> Result<Ir, Error> {
    let ir = Ir::new(context);
    // What is read and never used, or read before an error, goes with the program too.
    let _owner = ir.own_new_data();
    Ok(run_whole(ir, source, options, |input| input.parse(file::file()))?.0)
}

pub(crate) fn parse_type(context: &Context, source: &Source<'_>) -> Result<Type, Error> {
    Ok(run_whole(Ir::new(context), source, &ParseOptions::default(), |input| input.parse(types::ty()))?.1)
}

pub(crate) fn parse_attr(context: &Context, source: &Source<'_>) -> Result<Attr, Error> {
    Ok(run_whole(Ir::new(context), source, &ParseOptions::default(), |input| input.parse(attrs::attr()))?.1)
}

pub(crate) fn parse_in_file(
    context: &Context,
    text: &str,
    aliases: &[(&str, Item)],
    distinct: &[(i64, Attr)],
) -> Result<Attr, Error> {
    let source = Source::new("<attribute>", text);
    let options = ParseOptions::default();
    let mut shared = Shared::new(context, &source, &options);
    shared.aliases =
        std::sync::Arc::new(aliases.iter().map(|&(name, item)| (name, Alias { item, defined_at: 0 })).collect());
    let (_, parsed) = run(&shared, Ir::new(context), 0, |input| {
        input.state().distinct.extend(distinct.iter().copied());
        let attr = input.parse(attrs::attr())?;
        input.expect(T::Eof).map(|_| attr)
    });
    parsed
}
