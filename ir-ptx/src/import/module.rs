//! What stands in a module: its directives, its variables and its functions.

use ir_core::{Attr, Diagnostic, InsertPoint, Location, OpState, Severity};
use ir_parse::frontend::{Session, TokenStream, rule, separated};

use super::declarations::{self, Variable};
use super::parallel::{self, Bodies};
use super::symbols::{check_early_uses, declare, declare_variable, symbol_use};
use super::{Input, Parsed, Reader, T, constants, debug, eat_directive, int, name, recovery};
use super::{spend, statements, string, upcoming_directive};
use crate::dialect::ops::{AddressSize, Alias, Dwarf, Entry, Func, Global, Label, Pragma, Target, Version};
use crate::dialect::storage::Storage;
use crate::isa::words::{LINKAGES, SPACES, suggest_dotted};
use crate::names::interned;

/// module = item*
pub(super) fn module(input: &mut Input<'_, '_>) -> Parsed<()> {
    let (start, is_empty) = (input.upcoming().start, input.at(T::End));
    while !input.at(T::End) {
        let first = input.upcoming();
        item(input).or_else(|_| recovery::skip_statement(input, first))?;
    }
    let reader = input.state();
    check_early_uses(reader);
    if reader.has_failed() {
        return Ok(());
    }
    if reader.version.is_none() && !is_empty {
        let warning = Diagnostic::new(Severity::Warning, "this module has no `.version`").at(reader.locate(start));
        reader.report(warning);
    }
    let (root, whole_file) = (reader.ir.root(), reader.locate(0).at(0, 0));
    reader.ir.set_location(root, whole_file);
    Ok(())
}

fn item(input: &mut Input<'_, '_>) -> Parsed<()> {
    let first = input.upcoming();
    let location = input.state().locate(first.start);
    let state = match upcoming_directive(input) {
        _ if input.eat(T::Semicolon) => return Ok(()),
        _ if first.kind == T::Word && input.second().kind == T::Colon => debug::label(input, Label::at(location))?,
        Some("version") => version(input, location)?,
        Some("address_size") => {
            input.skip();
            AddressSize::at(location).with("bits", int(constants::size(input)?))
        }
        Some("alias") => alias(input, location)?,
        Some("section") => return debug::section(input, location),
        _ => match directive(input, location)? {
            Some(state) => state,
            None => return declaration(input, location),
        },
    };
    let reader = &mut **input.state();
    let op = reader.append(state);
    reader.named_data.extend(op.is::<Dwarf>(reader.ir).then_some((op, "fields")));
    Ok(())
}

/// A directive that may stand inside a function as well, if one is next.
pub(super) fn directive(input: &mut Input<'_, '_>, location: Location) -> Parsed<Option<OpState>> {
    Ok(Some(if eat_directive(input, "target") {
        let names = input.parse(separated(rule(|input| Ok(Attr::string(name(input)?.0))), T::Comma))?;
        Target::at(location).with("names", Attr::array(&names))
    } else if eat_directive(input, "pragma") {
        let strings = input.parse(separated(rule(string), T::Comma))?;
        input.expect(T::Semicolon)?;
        Pragma::at(location).with("strings", Attr::array(&strings))
    } else if eat_directive(input, "file") {
        debug::file(input, location)?
    } else if eat_directive(input, "loc") {
        let position = debug::position(input)?;
        debug::loc(input, location, position)?
    } else if input.at(T::Dwarf) {
        debug::dwarf(input, location)?
    } else {
        return Ok(None);
    }))
}

/// version = ".version" digits "." digits
fn version(input: &mut Input<'_, '_>, location: Location) -> Parsed<OpState> {
    input.skip();
    let parts = Some(input.upcoming()).filter(|token| token.kind == T::Number).map(|token| input.text_of(token));
    let number = parts.and_then(|text| {
        let (major, minor) = text.split_once('.')?;
        Some([major.parse().ok()?, minor.parse().ok()?])
    });
    let number: [i64; 2] = number.ok_or_else(|| input.expected("a version such as `8.0`"))?;
    input.skip();
    input.state().version = Some(number);
    Ok(Version::at(location).with("number", Attr::i64_array(&number)))
}

/// alias = ".alias" name "," name ";"
fn alias(input: &mut Input<'_, '_>, location: Location) -> Parsed<OpState> {
    input.skip();
    let (alias, _, aliasee) = (symbol_use(input)?, input.expect(T::Comma)?, symbol_use(input)?);
    input.expect(T::Semicolon)?;
    Ok(Alias::at(location).with("alias", alias).with("aliasee", aliasee))
}

pub(super) fn linkage(input: &mut Input<'_, '_>) -> Option<&'static str> {
    LINKAGES.iter().copied().find(|word| eat_directive(input, word))
}

/// declaration = linkage? (function | variables)
fn declaration(input: &mut Input<'_, '_>, location: Location) -> Parsed<()> {
    let linkage = linkage(input);
    match upcoming_directive(input) {
        Some("entry" | "func") => function(input, location, linkage, true),
        _ if declarations::at_variables(input) => {
            declarations::variables(input, |reader, variable| global(reader, location, linkage, variable))
        }
        _ => Err(unknown_directive(input, "a directive")),
    }
}

pub(super) fn unknown_directive(input: &mut Input<'_, '_>, expected: &str) -> super::Stop {
    #[rustfmt::skip]
    const OTHERS: &[&str] = &[
        "version", "target", "address_size", "entry", "func", "alias", "section", "pragma", "file", "loc", "align",
    ];
    let (start, word) = (input.upcoming().start, upcoming_directive(input));
    let Some(word) = word else {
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

/// function = (".entry" | ".func") directive* parameters? name parameters? directive* (body | ";"?)
pub(super) fn function(
    input: &mut Input<'_, '_>,
    location: Location,
    linkage: Option<&str>,
    may_have_body: bool,
) -> Parsed<()> {
    let is_entry = upcoming_directive(input) == Some("entry");
    input.skip();
    let signature = declarations::signature(input)?;
    let has_body = may_have_body && input.at(T::LBrace);
    let is_private = linkage == Some("extern") && !has_body || linkage.is_none() && !is_entry;
    let names: Vec<Attr> = signature.variables.iter().map(|variable| Attr::string(variable.name)).collect();
    let state = signature
        .describe(if is_entry { Entry::at(location) } else { Func::at(location) })
        .with("names", Attr::array(&names))
        .with_optional("linkage", linkage.map(Attr::string))
        .with_optional("sym_visibility", is_private.then(|| Attr::string("private")));
    if !has_body {
        if !input.at(T::DotWord) && !input.at(T::End) {
            input.expect(T::Semicolon)?;
        }
        declare(input.state(), signature.name, signature.start, state, false);
        return Ok(());
    }
    let function = declare(input.state(), signature.name, signature.start, state, true);
    let reader = &mut **input.state();
    let entry = reader.ir.append_block(function.region(reader.ir, 0));
    if let Bodies::Skipped { .. } = reader.bodies {
        return parallel::skip_body(input, function, entry, signature.variables);
    }
    statements::body(input, entry, &signature.variables)?;
    // A prototype in the body has gone to the end of the module, and must come first.
    let reader = input.state();
    if function.next(reader.ir).is_some() {
        let end = InsertPoint::End(reader.module);
        reader.ir.move_op(function, end);
    }
    Ok(())
}
