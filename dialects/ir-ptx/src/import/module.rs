//! What stands in a module: its directives, its variables and its functions.

use ir_core::{Attr, Diagnostic, InsertPoint, Location, Op, OpState, Severity};
use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::{
    Rule as _, Session, TokenStream, any, dispatch, expected, many, not_at, peek, separated, spelled, token, when,
};

use super::declarations::{self, Signature, Variable};
use super::parallel::{self, Bodies};
use super::symbols::{check_early_uses, declare, declare_variable, symbol_use};
use super::{Input, Parsed, Reader, Rule, T, Token, constants, debug, here, int, name, recovery, rule};
use super::{spend, statements, string, upcoming_directive};
use crate::dialect::ops::{AddressSize, Alias, Dwarf, Entry, Func, Global, Pragma, Target, Version};
use crate::dialect::storage::Storage;
use crate::isa::words::{LINKAGES, SPACES, suggest_dotted};
use crate::names::interned;

/// module = item*
pub(super) fn module<'s>() -> impl Rule<'s, ()> {
    let items = many(not_at([T::End]), here().then_with(item).or_recover(recovery::skip_statement));
    peek().then_ignore(items).build(finish_module)
}

fn finish_module(reader: &mut Reader<'_>, first: Token) {
    check_early_uses(reader);
    if reader.has_failed() {
        return;
    }
    if reader.version.is_none() && first.kind != T::End {
        let warning =
            Diagnostic::new(Severity::Warning, "this module has no `.version`").at(reader.locate(first.start));
        reader.report(warning);
    }
    let root = reader.ir.root();
    let whole_file = reader.locate(0).at(0, 0);
    reader.ir.set_location(root, whole_file);
}

/// item = ";" | label | version | address-size | alias | section | directive | declaration
fn item<'s>(location: Location) -> impl Rule<'s, ()> {
    dispatch! { |input| by upcoming_directive(input);
        _ if input.at(T::Semicolon) => any().ignored(),
        _ if input.at(T::Word) && input.second().kind == T::Colon => debug::label(location).build(append),
        Some("version") => version(location).build(append),
        Some("address_size") => address_size(location).build(append),
        Some("alias") => alias(location).build(append),
        Some("section") => debug::section(location),
        _ if at_directive(input) => directive(location).build(append),
        _ => declaration(location),
    }
}

fn append(reader: &mut Reader<'_>, state: OpState) {
    let op = reader.append(state);
    if op.is::<Dwarf>(reader.ir) {
        reader.named_data.push((op, "fields"));
    }
}

pub(super) fn at_directive(input: &mut Input<'_, '_>) -> bool {
    matches!(upcoming_directive(input), Some("target" | "pragma" | "file" | "loc")) || input.at(T::Dwarf)
}

/// directive = target | pragma | ".file" file | ".loc" position loc | dwarf
///
/// These may stand inside a function as well.
pub(super) fn directive<'s>(location: Location) -> impl Rule<'s, OpState> {
    dispatch! { |input| by upcoming_directive(input);
        Some("target") => target(location),
        Some("pragma") => pragma(location),
        Some("file") => any().ignore_then(debug::file(location)),
        Some("loc") => any().ignore_then(debug::position()).then_with(|position| debug::loc(location, position)),
        _ => rule(|input| debug::dwarf(input, location)),
    }
}

/// target = ".target" name % ","
fn target<'s>(location: Location) -> impl Rule<'s, OpState> {
    any()
        .ignore_then(separated(name().map(|(name, _)| Attr::string(name)), T::Comma))
        .map(move |names| Target::at(location).with("names", Attr::array(&names)))
}

/// pragma = ".pragma" string % "," ";"
fn pragma<'s>(location: Location) -> impl Rule<'s, OpState> {
    any()
        .ignore_then(separated(string(), T::Comma))
        .then_ignore(token(T::Semicolon))
        .map(move |strings| Pragma::at(location).with("strings", Attr::array(&strings)))
}

/// address-size = ".address_size" size
fn address_size<'s>(location: Location) -> impl Rule<'s, OpState> {
    any().ignore_then(constants::size()).map(move |bits| AddressSize::at(location).with("bits", int(bits)))
}

/// version = ".version" digits "." digits
fn version<'s>(location: Location) -> impl Rule<'s, OpState> {
    let number = dispatch! { |input| by upcoming_version(input);
        Some(number) => any().to(number),
        None => expected("a version such as `8.0`"),
    };
    any().ignore_then(number).build(move |reader: &mut Reader<'s>, number| {
        reader.version = Some(number);
        Version::at(location).with("number", Attr::i64_array(&number))
    })
}

fn upcoming_version(input: &mut Input<'_, '_>) -> Option<[i64; 2]> {
    let number = Some(input.upcoming()).filter(|token| token.kind == T::Number)?;
    let (major, minor) = input.text_of(number).split_once('.')?;
    Some([major.parse().ok()?, minor.parse().ok()?])
}

/// alias = ".alias" name "," name ";"
fn alias<'s>(location: Location) -> impl Rule<'s, OpState> {
    any()
        .ignore_then(symbol_use())
        .then_ignore(token(T::Comma))
        .then(symbol_use())
        .then_ignore(token(T::Semicolon))
        .map(move |(alias, aliasee)| Alias::at(location).with("alias", alias).with("aliasee", aliasee))
}

/// linkage = (".extern" | ".visible" | ...)?
pub(super) fn linkage<'s>() -> impl Rule<'s, Option<&'s str>> {
    let at_linkage = |input: &mut Input<'s, '_>| upcoming_directive(input).is_some_and(|word| LINKAGES.contains(&word));
    when(at_linkage, spelled(T::DotWord).map(|(word, _)| &word[1..]))
}

/// declaration = linkage (function | variables)
fn declaration<'s>(location: Location) -> impl Rule<'s, ()> {
    linkage().then_with(move |linkage| {
        dispatch! { |input| by upcoming_directive(input);
            Some("entry" | "func") => function(location, linkage, true),
            _ if declarations::at_variables(input) => {
                declarations::variables(|reader, variable| global(reader, location, linkage, variable))
            },
            _ => rule(|input| Err(unknown_directive(input, "a directive"))),
        }
    })
}

pub(super) fn unknown_directive(input: &mut Input<'_, '_>, expected: &str) -> super::Stop {
    #[rustfmt::skip]
    const OTHERS: &[&str] = &[
        "version", "target", "address_size", "entry", "func", "alias", "section", "pragma", "file", "loc", "align",
    ];
    let start = input.upcoming().start;
    let Some(word) = upcoming_directive(input) else {
        let found = input.upcoming();
        // A stray token is no fault of the line before it.
        let message = found.mismatch(input.state().text(), expected);
        return if found.kind == T::End { input.expected(expected) } else { input.state().error(start, message) };
    };
    let known = [OTHERS, LINKAGES, SPACES].concat();
    let error = match known.contains(&word) {
        true => input.state().draft(start, format!("`.{word}` cannot stand here")),
        false => input.state().draft(start, format!("unknown directive `.{word}`")),
    };
    input.state().report(suggest_dotted(error, word, known.into_iter()))
}

fn global<'s>(
    reader: &mut Reader<'s>,
    location: Location,
    linkage: Option<&str>,
    variable: Variable<'s>,
) -> Parsed<()> {
    // The host can look up any other variable by its name.
    let space = Storage::of(variable.ty).map_or("", |storage| storage.space.name());
    let is_private = linkage == Some("extern") || linkage.is_none() && matches!(space, "shared" | "local" | "reg");
    let state = variable
        .describe(Global::at(location), linkage)
        .with_optional("sym_visibility", is_private.then(|| Attr::string("private")));
    let Some(count) = variable.count else {
        declare_variable(reader, variable.name, variable.start, state);
        return Ok(());
    };
    spend(reader, count as usize, variable.start)?;
    for member in 0..count {
        declare_variable(reader, interned(&format!("{}{member}", variable.name)), variable.start, state.clone());
    }
    Ok(())
}

/// function = (".entry" | ".func") signature (body | ";"?)
pub(super) fn function<'s>(location: Location, linkage: Option<&'s str>, may_have_body: bool) -> impl Rule<'s, ()> {
    spelled(T::DotWord).then(declarations::signature()).then_with(move |((keyword, _), signature)| {
        let head = Head { location, linkage, is_entry: keyword == ".entry", signature };
        dispatch! {
            T::LBrace if may_have_body => rule(|input| define(input, &head)),
            _ => when(not_at([T::DotWord, T::End]), token(T::Semicolon))
                .build(|reader, _| _ = head.declare(reader, false)),
        }
    })
}

/// A function without its body.
struct Head<'s> {
    location: Location,
    linkage: Option<&'s str>,
    is_entry: bool,
    signature: Signature<'s>,
}

impl<'s> Head<'s> {
    fn declare(&self, reader: &mut Reader<'s>, has_body: bool) -> Op {
        let &Self { location, linkage, is_entry, ref signature } = self;
        let is_private = linkage == Some("extern") && !has_body || linkage.is_none() && !is_entry;
        let names: Vec<Attr> = signature.variables.iter().map(|variable| Attr::string(variable.name)).collect();
        let state = signature
            .describe(if is_entry { Entry::at(location) } else { Func::at(location) })
            .with("names", Attr::array(&names))
            .with_optional("linkage", linkage.map(Attr::string))
            .with_optional("sym_visibility", is_private.then(|| Attr::string("private")));
        declare(reader, signature.name, signature.start, state, has_body)
    }
}

/// Makes the function, and reads its body or leaves that to a thread.
fn define<'s>(input: &mut Input<'s, '_>, head: &Head<'s>) -> Parsed<()> {
    let function = head.declare(input.state(), true);
    let reader = &mut **input.state();
    let entry = reader.ir.append_block(function.region(reader.ir, 0));
    if let Bodies::Skipped { .. } = reader.bodies {
        return parallel::skip_body(input, function, entry, head.signature.variables.clone());
    }
    statements::body(input, entry, &head.signature.variables)?;
    // A prototype in the body has gone to the end of the module, and must come first.
    let reader = input.state();
    if function.next(reader.ir).is_some() {
        let end = InsertPoint::End(reader.module);
        reader.ir.move_op(function, end);
    }
    Ok(())
}
