//! The syntax of `llvm.func`.

use ir_core::{Argument, Attr, Ir, Next, OpParser, OpPrinter, OpState, ParseResult, Position, RegionStyle, Type};

use super::{
    Entry, dictionary_at, entry_types, parse_comdat, parse_entry, parse_enum_case, parse_int_case, parse_results,
    print_case, print_comdat, print_result, print_symbol, set_dictionaries,
};
use crate::attrs::enums::{CONVENTION, LINKAGE, UNNAMED_ADDR, VISIBILITY};
use crate::attrs::hints::VSCALE_RANGE;
use crate::ops::Func;
use crate::types;

const SPELLED: &[&str] = &[
    "sym_name",
    "function_type",
    "arg_attrs",
    "res_attrs",
    "linkage",
    "CConv",
    "visibility_",
    "unnamed_addr",
    "comdat",
    "vscale_range",
];

#[derive(Default)]
struct Parameters {
    entries: Vec<Entry>,
    /// The same, if they have names.
    arguments: Vec<Argument>,
    is_variadic: bool,
}

/// function = linkage? visibility? unnamed-addr? convention? symbol parameters ("->" results)?
///            ("vscale_range" "(" integer "," integer ")")? comdat ("attributes" dictionary)? region?
pub(crate) fn parse(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_enum_case(p, state, "linkage", &LINKAGE);
    parse_int_case(p, state, "visibility_", &VISIBILITY);
    parse_int_case(p, state, "unnamed_addr", &UNNAMED_ADDR);
    parse_enum_case(p, state, "CConv", &CONVENTION);
    let position = p.position();
    state.set("sym_name", p.symbol_name()?);
    let parameters = parse_parameters(p)?;
    let results = if p.eat("->") { parse_results(p)? } else { Vec::new() };
    state.set("function_type", function_type(p, position, &parameters, &results)?);
    set_dictionaries(state, "arg_attrs", &parameters.entries);
    set_dictionaries(state, "res_attrs", &results);
    if p.eat("vscale_range") {
        p.expect("(")?;
        let least = Attr::int(Type::I32, p.integer()?);
        p.expect(",")?;
        let most = Attr::int(Type::I32, p.integer()?);
        p.expect(")")?;
        state.set("vscale_range", VSCALE_RANGE.attr(&[least, most]));
    }
    parse_comdat(p, state)?;
    p.attr_dict_with_keyword(state)?;
    let body = if p.at("{") { p.region(&parameters.arguments)? } else { p.ir().create_region() };
    state.regions.push(body);
    Ok(())
}

/// parameters = "(" (argument | entry | "...") ("," ...)* ")"
fn parse_parameters(p: &mut OpParser<'_>) -> ParseResult<Parameters> {
    let mut parameters = Parameters::default();
    p.list("(", ")", |p| {
        if parameters.is_variadic {
            return Err(p.error(p.position(), "nothing may follow `...`"));
        }
        if p.eat("...") {
            parameters.is_variadic = true;
            return Ok(());
        }
        let is_named = p.next() == Next::Value;
        if !parameters.entries.is_empty() && is_named == parameters.arguments.is_empty() {
            return Err(p.error(p.position(), "either all arguments of a function have names, or none has"));
        }
        if is_named {
            let argument = p.argument()?;
            parameters.arguments.push(argument);
            parameters.entries.push((argument.ty, argument.attributes));
        } else {
            parameters.entries.push(parse_entry(p)?);
            p.optional_location()?;
        }
        Ok(())
    })?;
    Ok(parameters)
}

fn function_type(
    p: &mut OpParser<'_>,
    position: Position,
    parameters: &Parameters,
    results: &[Entry],
) -> ParseResult<Type> {
    let result = match results {
        [] => types::void(),
        [only] => only.0,
        _ => return Err(p.error(position, "an LLVM function has at most one result; return a struct")),
    };
    let inputs = entry_types(&parameters.entries);
    if let Some(foreign) = inputs.iter().chain([&result]).find(|&&ty| !types::is_compatible(ty)) {
        return Err(p.error(position, format!("this function has the type `{foreign}` in it, which LLVM lacks")));
    }
    types::checked_function(result, &inputs, parameters.is_variadic).map_err(|error| p.error(position, error.message()))
}

pub(crate) fn print(p: &mut OpPrinter<'_>, ir: &Ir, function: Func) {
    print_case(p, &LINKAGE, function.linkage(ir));
    print_case(p, &VISIBILITY, function.visibility_(ir));
    print_case(p, &UNNAMED_ADDR, function.unnamed_addr(ir));
    print_case(p, &CONVENTION, function.CConv(ir));
    print_symbol(p, function.sym_name(ir));
    let signature = function.signature(ir);
    let body = function.body(ir);
    let arg_attrs = function.arg_attrs(ir);
    p.text("(").list(signature.inputs.iter().enumerate(), |p, (index, &ty)| match body.arguments(ir).get(index) {
        Some(&argument) => p.argument(argument, dictionary_at(arg_attrs, index)),
        None => p.ty(ty).optional_dictionary(dictionary_at(arg_attrs, index)),
    });
    if signature.is_variadic {
        p.text(if signature.inputs.is_empty() { "..." } else { ", ..." });
    }
    p.text(")");
    if let Some(result) = signature.result {
        print_result(p, result, function.res_attrs(ir));
    }
    if let Some(bounds) = function.property(ir, "vscale_range").and_then(|range| VSCALE_RANGE.parameters_of(range)) {
        p.text(" vscale_range(").list(bounds, |p, &bound| p.attr_without_type(bound)).text(")");
    }
    print_comdat(p, function.comdat(ir));
    p.attr_dict_with_keyword(*function, SPELLED);
    if !body.is_empty(ir) {
        p.text(" ").region(body, RegionStyle::BODY);
    }
}
