//! The custom syntax of `func` ops.

use ir_core::{Argument, Attr, Ir, Name, Next, OpParser, OpPrinter, OpState, ParseResult, RegionStyle, Type, Types};
use smallvec::SmallVec;

use super::ops::Func;

/// A type in a signature, with the dictionary after it.
type Entry = (Type, Option<Attr>);

type Arguments = SmallVec<[Argument; 8]>;

/// function = head region?
pub(super) fn parse_function(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let arguments = parse_function_head(p, state)?;
    parse_function_body(p, state, &arguments)
}

/// head = visibility? symbol "(" (arguments | entries)? ")" results? ("attributes" dictionary)?
pub(crate) fn parse_function_head(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<Arguments> {
    if let Some(visibility) = ["private", "public", "nested"].into_iter().find(|keyword| p.eat(keyword)) {
        state.set("sym_visibility", Attr::string(visibility));
    }
    state.set("sym_name", p.symbol_name()?);
    let mut arguments = Arguments::new();
    let mut are_named = None;
    let inputs = p.list("(", ")", |p| {
        let is_named = p.next() == Next::Value;
        if *are_named.get_or_insert(is_named) != is_named {
            return Err(p.error(p.position(), "either all arguments of a function have names, or none has"));
        }
        if !is_named {
            let entry = parse_entry(p)?;
            return p.optional_location().map(|_| entry);
        }
        let argument = p.argument()?;
        arguments.push(argument);
        Ok((argument.ty, argument.attributes))
    })?;
    let results = match p.eat("->") {
        true if p.at("(") => p.list("(", ")", parse_entry)?,
        true => SmallVec::from_slice(&[(p.ty()?, None)]),
        false => SmallVec::new(),
    };
    let types = |entries: &[Entry]| entries.iter().map(|entry| entry.0).collect::<Types>();
    state.set("function_type", Type::function(&types(&inputs), &types(&results)));
    set_dictionaries(state, "arg_attrs", &inputs);
    set_dictionaries(state, "res_attrs", &results);

    let position = p.position();
    let visibility = state.get("sym_visibility");
    p.attr_dict_with_keyword(state)?;
    if state.get("sym_visibility") != visibility {
        return Err(p.error(position, "a function's visibility goes before its name, not among its attributes"));
    }
    Ok(arguments)
}

pub(crate) fn parse_function_body(
    p: &mut OpParser<'_>,
    state: &mut OpState,
    arguments: &[Argument],
) -> ParseResult<()> {
    let position = p.position();
    let has_body = p.at("{");
    let body = if has_body { p.region(arguments)? } else { p.ir().create_region() };
    if has_body && body.is_empty(p.ir()) {
        return Err(p.error(position, "a function's body cannot be empty; a declaration has no braces"));
    }
    state.regions.push(body);
    Ok(())
}

/// entry = type dictionary?
fn parse_entry(p: &mut OpParser<'_>) -> ParseResult<Entry> {
    Ok((p.ty()?, p.optional_dictionary()?))
}

fn set_dictionaries(state: &mut OpState, property: &str, entries: &[Entry]) {
    if entries.iter().any(|entry| entry.1.and_then(Attr::as_dictionary).is_some_and(|given| !given.is_empty())) {
        let all: Vec<Attr> = entries.iter().map(|entry| entry.1.unwrap_or_else(|| Attr::dictionary(&[]))).collect();
        state.set(property, Attr::array(&all));
    }
}

fn dictionary_at(list: Option<Attr>, index: usize) -> &'static [(Name, Attr)] {
    list.and_then(|list| list.as_array()?.get(index)?.as_dictionary()).unwrap_or_default()
}

pub(super) fn print_function(p: &mut OpPrinter<'_>, ir: &Ir, function: Func) {
    p.text(" ");
    if let Some(visibility) = function.sym_visibility(ir).and_then(Attr::as_str) {
        p.text(&visibility).text(" ");
    }
    if let Some(name) = Name::from_attr(function.sym_name(ir)) {
        p.symbol_name(name);
    }
    let (inputs, results) = function.signature(ir);
    let body = function.body(ir);
    let input_attrs = function.arg_attrs(ir);
    let result_attrs = function.res_attrs(ir);
    p.text("(").list(inputs.iter().enumerate(), |p, (index, &ty)| match body.arguments(ir).get(index) {
        Some(&argument) => p.argument(argument, dictionary_at(input_attrs, index)),
        None => p.ty(ty).optional_dictionary(dictionary_at(input_attrs, index)),
    });
    p.text(")");
    if (0..results.len()).all(|index| dictionary_at(result_attrs, index).is_empty()) {
        p.optional_arrow_types(results);
    } else {
        p.text(" -> (").list(results.iter().enumerate(), |p, (index, &ty)| {
            p.ty(ty).optional_dictionary(dictionary_at(result_attrs, index))
        });
        p.text(")");
    }
    p.attr_dict_with_keyword(*function, &["sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs"]);
    if !body.is_empty(ir) {
        p.text(" ").region(body, RegionStyle::BODY);
    }
}
