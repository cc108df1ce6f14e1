//! The custom syntax of `llvm` ops, where a format cannot say it.

pub(crate) mod calls;
pub(crate) mod directives;
pub(crate) mod functions;
pub(crate) mod globals;
pub(crate) mod instructions;

use ir_core::{Attr, Block, EnumDef, Name, OpParser, OpPrinter, OpState, ParseResult, Type, Types, Value, Values};

use crate::attrs::enums::{case_name, number};
use crate::attrs::parameters::items;

/// Takes the next token if it is the bare name of a case.
fn eat_case(p: &mut OpParser<'_>, def: &EnumDef) -> Option<u64> {
    def.cases().iter().find(|(name, _)| !name.is_empty() && p.eat(name)).map(|case| case.1)
}

/// Reads a case that may be left out, and is then 0, into an `i64` property.
fn parse_int_case(p: &mut OpParser<'_>, state: &mut OpState, property: &str, def: &EnumDef) {
    state.set(property, Attr::int(Type::I64, eat_case(p, def).unwrap_or(0) as i64));
}

/// The same for a property that is an enum attribute.
fn parse_enum_case(p: &mut OpParser<'_>, state: &mut OpState, property: &str, def: &'static EnumDef) {
    state.set(property, Attr::enumeration(def, eat_case(p, def).unwrap_or(0)));
}

/// Prints ` name` unless the case is 0.
fn print_case(p: &mut OpPrinter<'_>, def: &EnumDef, property: impl Into<Option<Attr>>) {
    if let Some(property) = property.into().filter(|&property| number(property) != Some(0)) {
        p.text(" ").text(case_name(def, property));
    }
}

fn parse_flag(p: &mut OpParser<'_>, state: &mut OpState, keyword: &str, property: &str) {
    if p.eat(keyword) {
        state.set(property, Attr::UNIT);
    }
}

fn print_flag(p: &mut OpPrinter<'_>, keyword: &str, property: Option<Attr>) {
    if property.is_some() {
        p.text(" ").text(keyword);
    }
}

/// comdat = ("comdat" "(" symbol-reference ")")?
fn parse_comdat(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    if p.eat("comdat") {
        p.expect("(")?;
        state.set("comdat", p.attr()?);
        p.expect(")")?;
    }
    Ok(())
}

fn print_comdat(p: &mut OpPrinter<'_>, comdat: Option<Attr>) {
    if let Some(comdat) = comdat {
        p.text(" comdat(").attr(comdat).text(")");
    }
}

fn print_symbol(p: &mut OpPrinter<'_>, name: Attr) {
    if let Some(name) = Name::from_attr(name) {
        p.text(" ").symbol_name(name);
    }
}

/// edge = block ("(" values ":" types ")")?
fn parse_edge(p: &mut OpParser<'_>) -> ParseResult<(Block, Values)> {
    let target = p.successor()?;
    if !p.eat("(") {
        return Ok((target, Values::new()));
    }
    let arguments = p.typed_operands()?;
    p.expect(")")?;
    Ok((target, arguments))
}

fn print_edge(p: &mut OpPrinter<'_>, target: Block, arguments: &[Value]) {
    p.successor(target);
    if !arguments.is_empty() {
        p.text("(").typed_values(arguments).text(")");
    }
}

/// A type in a signature, with the dictionary after it.
type Entry = (Type, Option<Attr>);

/// entry = type dictionary?
fn parse_entry(p: &mut OpParser<'_>) -> ParseResult<Entry> {
    Ok((p.ty()?, p.optional_dictionary()?))
}

/// results = type | "(" (entry ("," entry)*)? ")"
fn parse_results(p: &mut OpParser<'_>) -> ParseResult<Vec<Entry>> {
    Ok(if p.at("(") { p.list("(", ")", parse_entry)?.to_vec() } else { vec![(p.ty()?, None)] })
}

fn print_result(p: &mut OpPrinter<'_>, ty: Type, res_attrs: Option<Attr>) {
    match dictionary_at(res_attrs, 0) {
        [] => p.text(" -> ").ty(ty),
        entries => p.text(" -> (").ty(ty).optional_dictionary(entries).text(")"),
    };
}

fn entry_types(entries: &[Entry]) -> Types {
    entries.iter().map(|entry| entry.0).collect()
}

/// Sets `property` to the dictionary of each entry, unless all are empty.
fn set_dictionaries(state: &mut OpState, property: &str, entries: &[Entry]) {
    if entries.iter().any(|entry| entry.1.and_then(Attr::as_dictionary).is_some_and(|given| !given.is_empty())) {
        let all: Vec<Attr> = entries.iter().map(|entry| entry.1.unwrap_or_else(|| Attr::dictionary(&[]))).collect();
        state.set(property, Attr::array(&all));
    }
}

/// The attributes of one argument or result in `arg_attrs` or `res_attrs`.
pub(crate) fn dictionary_at(list: Option<Attr>, index: usize) -> &'static [(Name, Attr)] {
    items(list).get(index).and_then(|dictionary| dictionary.as_dictionary()).unwrap_or_default()
}

/// Cuts `values` into lists of the given sizes.
pub(crate) fn segments<'v>(mut values: &'v [Value], sizes: &'v [i64]) -> impl Iterator<Item = &'v [Value]> {
    sizes.iter().map(move |&size| {
        let (first, rest) = values.split_at(usize::try_from(size).unwrap_or(0).min(values.len()));
        values = rest;
        first
    })
}
