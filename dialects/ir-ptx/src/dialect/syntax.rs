//! The custom syntax of functions, declarations, scopes and data.

use ir_core::{
    Argument, Attr, Ir, Name, Next, Op, OpParser, OpPrinter, OpState, ParseResult, Region, RegionStyle, Type,
};

use super::ops::{CallTargets, Data, End, Reg, Scope};
use super::properties::{directives_of, parameter_names, signature_of, storage_of, text_of};
use super::spelling::Speller;
use super::storage::{self, CALLEES, Space, Storage};
use super::term;
use super::term_syntax::{TermParser, TermPrinter};
use crate::isa::words::LINKAGES;
use crate::lexer;

fn name_of(ir: &Ir, op: Op) -> &'static [u8] {
    text_of(ir, op, "name").unwrap_or_default().as_bytes()
}

/// Prints ` attributes {...}` with all that is no property.
fn print_attributes(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    let attributes = op.attributes(ir);
    printer.text(if attributes.is_empty() { "" } else { " attributes" }).optional_dictionary(attributes);
}

/// A keyword that is the value of a property, if it is one of `words`.
fn parse_word(parser: &mut OpParser<'_>, state: &mut OpState, property: &str, words: &[&str]) {
    if let Some(word) = words.iter().find(|word| parser.eat(word)) {
        state.set(property, Attr::string(word));
    }
}

fn print_word(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op, property: &str) {
    if let Some(word) = text_of(ir, op, property) {
        printer.text(" ").text(word);
    }
}

/// symbol = visibility? linkage? "@" name
fn parse_symbol(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_word(parser, state, "sym_visibility", &["private", "public", "nested"]);
    parse_word(parser, state, "linkage", LINKAGES);
    parser.symbol_name().map(|name| state.set("sym_name", name))
}

fn print_symbol(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    print_word(printer, ir, op, "sym_visibility");
    print_word(printer, ir, op, "linkage");
    printer.text(" ").symbol_name(Name::new(text_of(ir, op, "sym_name").unwrap_or_default()));
}

/// directives = ("." word ("(" attribute % "," ")")?)*
fn parse_directives(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let mut directives = Vec::new();
    while let Some(word) = parser.eat_text(|rest| lexer::dot_word_length(rest.as_bytes())) {
        let arguments = if parser.at("(") { parser.list("(", ")", OpParser::attr)? } else { Default::default() };
        directives.push(term::directive(&word[1..], &arguments));
    }
    if !directives.is_empty() {
        state.set("directives", Attr::array(&directives));
    }
    Ok(())
}

fn print_directives(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    for (directive, arguments) in directives_of(ir, op) {
        printer.text(" .").text(directive.name);
        if !arguments.is_empty() {
            printer.text("(").list(arguments, |printer, &argument| printer.attr_without_type(argument)).text(")");
        }
    }
}

/// signature = "(" parameter % "," ")" "..."? ("->" "(" parameter % "," ")")? directives attributes?
fn parse_signature(
    parser: &mut OpParser<'_>,
    state: &mut OpState,
    mut parameter: impl FnMut(&mut OpParser<'_>) -> ParseResult<Type>,
) -> ParseResult<()> {
    let parameters = parser.list("(", ")", |parser| parameter(parser))?;
    if parser.eat("...") {
        state.set("variadic", Attr::UNIT);
    }
    let returns =
        if parser.eat("->") { parser.list("(", ")", |parser| parameter(parser))? } else { Default::default() };
    state.set("function_type", Type::function(&parameters, &returns));
    parse_directives(parser, state)?;
    parser.attr_dict_with_keyword(state)
}

/// `parameter` gets the number and the storage of each, as text.
fn print_signature(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op, parameter: impl Fn(&mut OpPrinter<'_>, usize, &str)) {
    const MOST_ON_A_LINE: usize = 2;
    let (parameters, returns) = signature_of(ir, op);
    let print_list = |printer: &mut OpPrinter<'_>, types: &[Type], first: usize| {
        let is_long = types.len() > MOST_ON_A_LINE;
        printer.text("(").indented(|printer| {
            for (index, storage) in types.iter().filter_map(|&ty| Storage::of(ty)).enumerate() {
                match (index, is_long) {
                    (0, false) => &mut *printer,
                    (0, true) => printer.newline().text("  "),
                    (_, false) => printer.text(", "),
                    (_, true) => printer.text(",").newline().text("  "),
                };
                parameter(printer, first + index, &storage.text(true));
            }
        });
        printer.text(")");
    };
    print_list(printer, parameters, 0);
    printer.text(if op.property(ir, "variadic").is_some() { " ..." } else { "" });
    if !returns.is_empty() {
        print_list(printer.text(" -> "), returns, parameters.len());
    }
    print_directives(printer, ir, op);
    print_attributes(printer, ir, op);
}

/// function = symbol signature body?, where parameter = value? string ":" storage location?
pub(super) fn parse_function(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_symbol(parser, state)?;
    let position = parser.position();
    let mut names = Vec::new();
    let mut arguments = Vec::new();
    parse_signature(parser, state, |parser| {
        let value = (parser.next() == Next::Value).then(|| parser.operand()).transpose()?;
        names.push(parser.string()?.into());
        parser.expect(":")?;
        let ty = storage::parse(parser, None)?;
        if let Some(mut argument) = value.map(|value| value.typed(ty)) {
            argument.location = parser.optional_location()?;
            arguments.push(argument);
        }
        Ok(ty)
    })?;
    state.set("names", Attr::array(&names));
    let region = match parser.at("{") {
        true if arguments.len() == names.len() => parse_body(parser, state, &arguments)?,
        false if arguments.is_empty() => parser.ir().create_region(),
        _ => return Err(parser.error(position, "parameters have values if and only if there is a body")),
    };
    state.regions.push(region);
    Ok(())
}

pub(super) fn print_function(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    let region = op.region(ir, 0);
    let names = parameter_names(ir, op);
    print_symbol(printer, ir, op);
    print_signature(printer, ir, op, |printer, index, storage| {
        let argument = region.arguments(ir).get(index).copied();
        if let Some(argument) = argument {
            printer.value(argument).text(" ");
        }
        printer.attr(names[index]).text(": ").text(storage);
        if let Some(argument) = argument {
            printer.argument_location(argument);
        }
    });
    if !region.is_empty(ir) {
        print_body(printer, ir, region);
    }
}

/// A body of one block leaves out its `ptx.end`.
fn parse_body(parser: &mut OpParser<'_>, state: &OpState, arguments: &[Argument]) -> ParseResult<Region> {
    let region = parser.region(arguments)?;
    parser.ensure_terminator(region, End::NAME, state.location);
    Ok(region)
}

fn print_body(printer: &mut OpPrinter<'_>, ir: &Ir, region: Region) {
    let last = region.only_block(ir).and_then(|block| block.last_op(ir));
    printer.text(" ").region(region, RegionStyle::BODY.with_terminator(!last.is_some_and(|last| last.is::<End>(ir))));
}

pub(super) fn parse_scope(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parser.attr_dict_with_keyword(state)?;
    parse_body(parser, state, &[]).map(|region| state.regions.push(region))
}

pub(super) fn print_scope(printer: &mut OpPrinter<'_>, ir: &Ir, op: Scope) {
    print_attributes(printer, ir, *op);
    print_body(printer, ir, op.body(ir));
}

/// A term that holds no value.
fn parse_constant(parser: &mut OpParser<'_>) -> ParseResult<Attr> {
    TermParser::default().term(parser)
}

/// variable = ":" storage directives ("=" term)? attributes?
fn parse_variable(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<Type> {
    parser.expect(":")?;
    let ty = storage::parse(parser, (state.name == Reg::NAME).then_some(Space::REG))?;
    state.set("type", ty);
    parse_directives(parser, state)?;
    if parser.eat("=") {
        state.set("initializer", parse_constant(parser)?);
    }
    parser.attr_dict_with_keyword(state).map(|()| ty)
}

fn print_variable(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    if let Some(storage) = storage_of(ir, op) {
        printer.text(" : ").text(&storage.text(!op.is::<Reg>(ir)));
    }
    print_directives(printer, ir, op);
    if let Some(initializer) = op.property(ir, "initializer") {
        TermPrinter { printer, values: &[] }.between(" = ", &[initializer], "");
    }
    print_attributes(printer, ir, op);
}

/// global = symbol variable
pub(super) fn parse_global(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_symbol(parser, state)?;
    parse_variable(parser, state).map(drop)
}

pub(super) fn print_global(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    print_symbol(printer, ir, op);
    print_variable(printer, ir, op);
}

/// local = linkage? string ("<" count ">" "[" member % "," "]")? variable
pub(super) fn parse_local(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_word(parser, state, "linkage", LINKAGES);
    state.set("name", parser.string()?);
    let mut results = 1;
    if parser.eat("<") {
        state.set("count", Attr::int(Type::I64, parser.integer()?));
        parser.expect(">")?;
        let members = parser.list("[", "]", OpParser::integer)?;
        state.set("members", Attr::i64_array(&members));
        results = members.len();
    }
    let ty = parse_variable(parser, state)?;
    state.result_types.resize(results, ty);
    Ok(())
}

pub(super) fn print_local(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    print_word(printer, ir, op, "linkage");
    printer.text(" ").string(name_of(ir, op));
    if let Some(count) = op.property(ir, "count").and_then(Attr::as_i64) {
        let members = op.property(ir, "members").and_then(Attr::as_int_array).unwrap_or_default();
        printer.text("<").int(count).text("> [").list(members, |printer, &member| printer.int(member)).text("]");
    }
    print_variable(printer, ir, op);
}

/// prototype = string signature, where parameter = storage
pub(super) fn parse_prototype(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.set("name", parser.string()?);
    state.result_types.push(CALLEES.ty(&[]));
    parse_signature(parser, state, |parser| storage::parse(parser, None))
}

pub(super) fn print_prototype(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    printer.text(" ").string(name_of(ir, op)).text(" ");
    print_signature(printer, ir, op, |printer, _, storage| _ = printer.text(storage));
}

/// call-targets = string "[" symbol % "," "]" attributes?
pub(super) fn parse_call_targets(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.set("name", parser.string()?);
    state.set("functions", parser.attr()?);
    state.result_types.push(CALLEES.ty(&[]));
    parser.attr_dict_with_keyword(state)
}

pub(super) fn print_call_targets(printer: &mut OpPrinter<'_>, ir: &Ir, op: CallTargets) {
    printer.text(" ").string(name_of(ir, *op)).text(" ").attr(op.functions(ir));
    print_attributes(printer, ir, *op);
}

/// data = type term % "," attributes?
pub(super) fn parse_data(parser: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    state.set("width", Attr::string(parser.keyword()?.as_str()));
    state.set("values", Attr::array(&parser.separated(parse_constant)?));
    parser.attr_dict_with_keyword(state)
}

pub(super) fn print_data(printer: &mut OpPrinter<'_>, ir: &Ir, op: Data) {
    print_word(printer, ir, *op, "width");
    TermPrinter { printer, values: &[] }.between(" ", op.values(ir).as_array().unwrap_or_default(), "");
    print_attributes(printer, ir, *op);
}
