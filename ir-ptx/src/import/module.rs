//! What stands in a module: its directives, its variables and its functions.

use std::sync::Arc;

use ir_core::{Attr, Diagnostic, InsertPoint, Location, Op, OpState, Severity, did_you_mean};
use ir_parse::frontend::{Session, TokenStream, rule, separated};
use rustc_hash::FxHashMap;

use super::declarations::{self, Variable};
use super::parallel::{self, Bodies};
use super::{Input, Parsed, Reader, T, body, constants, debug, eat_directive, int, name, recovery};
use super::{spend, string, symbol, upcoming_directive};
use crate::dialect::ops::{AddressSize, Alias, Dwarf, Entry, Forward, Func, Global, Label, Pragma, Target, Version};
use crate::dialect::storage::Storage;
use crate::isa::words::{LINKAGES, SPACES};

/// The functions and the variables of the module.
pub(super) type Symbols<'s> = FxHashMap<&'s str, Symbol>;

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    /// The definition, or else the latest declaration.
    op: Op,
    pub first_declared: u32,
}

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
    reader.named_data.extend(op.is::<Dwarf>(reader.ir).then_some(op));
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
        debug::dwarf(input, location)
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

/// The name of a function or of a variable of the module, which may be declared later.
pub(super) fn symbol_use(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let (name, start) = name(input)?;
    Ok(refer_to(input.state(), name, start))
}

pub(super) fn refer_to<'s>(reader: &mut Reader<'s>, name: &'s str, start: u32) -> Attr {
    if !reader.is_symbol(name, start) {
        reader.early_uses.push((name, start));
    }
    symbol(name)
}

fn check_early_uses(reader: &mut Reader<'_>) {
    for (name, start) in std::mem::take(&mut reader.early_uses) {
        if !reader.symbols.contains_key(name) && !reader.has_skipped && !reader.has_given_up() {
            let error = reader.draft(start, format!("undeclared register or name `{name}`"));
            let error = with_suggestion(error, name, reader.symbols.keys().copied());
            reader.report(error);
        }
    }
}

/// Looks at only so many names, since there may be an error for each of very many.
pub(super) fn with_suggestion<'a>(error: Diagnostic, name: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    const MOST_COMPARED: usize = 1000;
    did_you_mean(error, name, known.take(MOST_COMPARED))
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
    let known: Vec<String> = [OTHERS, LINKAGES, SPACES].concat().iter().map(|word| format!(".{word}")).collect();
    let Some(word) = word.map(|word| format!(".{word}")) else {
        let found = input.upcoming();
        // A stray token is no fault of the line before it.
        let message = found.mismatch(input.state().text(), expected);
        return if found.kind == T::End { input.expected(expected) } else { input.state().error(start, message) };
    };
    let error = match known.contains(&word) {
        true => input.state().draft(start, format!("`{word}` cannot stand here")),
        false => input.state().draft(start, format!("unknown directive `{word}`")),
    };
    input.state().report(did_you_mean(error, &word, known.iter().map(String::as_str)))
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
        return define(reader, variable.name, variable.start, state).map(drop);
    };
    spend(reader, count as usize, variable.start)?;
    (0..count).try_for_each(|member| {
        // Interning gives the name a life as long as the text's.
        let name = Attr::string(format!("{}{member}", variable.name)).as_str().unwrap_or_default();
        define(reader, name, variable.start, state.clone()).map(drop)
    })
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
        return declare(input.state(), signature.name, signature.start, state, false).map(drop);
    }
    let function = declare(input.state(), signature.name, signature.start, state, true)?;
    let reader = &mut **input.state();
    let entry = reader.ir.append_block(function.region(reader.ir, 0));
    if let Bodies::Skipped { .. } = reader.bodies {
        return parallel::skip_body(input, function, entry, signature.variables);
    }
    body::body(input, entry, &signature.variables)?;
    // A prototype in the body has gone to the end of the module, and must come first.
    let reader = input.state();
    if function.next(reader.ir).is_some() {
        let end = InsertPoint::End(reader.module);
        reader.ir.move_op(function, end);
    }
    Ok(())
}

fn define<'s>(reader: &mut Reader<'s>, name: &'s str, start: u32, state: OpState) -> Parsed<Op> {
    let is_definition = state.get("linkage").and_then(Attr::as_str) != Some("extern");
    declare(reader, name, start, state, is_definition)
}

/// Adds a symbol. Of all its declarations, the definition or else the last is the op that has the name,
/// and the others are `ptx.forward`.
fn declare<'s>(reader: &mut Reader<'s>, name: &'s str, start: u32, state: OpState, is_definition: bool) -> Parsed<Op> {
    let forward =
        |location, linkage| Forward::at(location).with("name", Attr::string(name)).with_optional("linkage", linkage);
    if let Some(&Symbol { op: earlier, .. }) = reader.symbols.get(name) {
        let ir = &*reader.ir;
        let (place, linkage) = (earlier.location(ir), earlier.property(ir, "linkage"));
        let was_defined = match earlier.regions(ir) {
            [body] => !body.is_empty(ir),
            _ => linkage.and_then(Attr::as_str) != Some("extern"),
        };
        let has_other_type =
            earlier.property(ir, "function_type").and_then(arities) != state.get("function_type").and_then(arities);
        if was_defined && is_definition || earlier.name(ir) != state.name || has_other_type {
            let fault = if was_defined && is_definition { "is defined twice" } else { "was declared differently" };
            let error = reader.draft(start, format!("`{name}` {fault}")).with_note(place, "the other is here");
            reader.report(error);
            // Reading goes on with an op that nothing refers to.
            return Ok(reader.append(state));
        }
        if was_defined {
            reader.append(forward(state.location, state.get("linkage")));
            return Ok(earlier);
        }
        reader.ir.insert(InsertPoint::Before(earlier), forward(place, linkage));
        reader.ir.erase_op(earlier);
    }
    let op = reader.append(state.with("sym_name", Attr::string(name)));
    Arc::make_mut(&mut reader.symbols).entry(name).or_insert(Symbol { op, first_declared: start }).op = op;
    Ok(op)
}

/// How many parameters and return values a function's type has.
fn arities(ty: Attr) -> Option<(usize, usize)> {
    ty.as_type()?.as_function().map(|(parameters, returns)| (parameters.len(), returns.len()))
}
