//! The syntax of `llvm` types. Inside one of them, the others go without `!llvm.`.

use std::cell::RefCell;

use ir_core::{Attr, Item, Name, Next, OpParser, Parameter, ParametricDef, ParseResult, Type, Writer};

use super::{ALL, ARRAY, FUNCTION, POINTER, PPC_FP128, STRUCT, TARGET, pointer, type_list, types_in};
use crate::attrs::parameters::{parse_unsigned, print_unsigned, unsigned};

thread_local! {
    /// The names of the structs whose bodies are being read.
    static OPEN_STRUCTS: RefCell<Vec<Name>> = const { RefCell::new(Vec::new()) };
}

fn mnemonic(def: &ParametricDef) -> &'static str {
    &def.name()["llvm.".len()..]
}

/// nested = mnemonic body? | type
fn parse_nested(p: &mut OpParser<'_>) -> ParseResult<Type> {
    let Some(&def) = ALL.iter().find(|def| p.at(mnemonic(def))) else { return p.ty() };
    p.keyword()?;
    match p.at("<") {
        _ if def.parameters().is_empty() => Ok(def.ty(&[])),
        true => p.type_of_kind(def),
        false if *def == POINTER => Ok(pointer(0)),
        false => Err(p.expected("`<`")),
    }
}

fn print_nested<'w, 'a>(w: &'w mut Writer<'a>, ty: Type) -> &'w mut Writer<'a> {
    let is_short = |def: &ParametricDef| ALL.contains(&def) && *def != PPC_FP128;
    let Some((def, parameters)) = Item::Type(ty).as_parametric().filter(|found| is_short(found.0)) else {
        return w.ty(ty);
    };
    w.text(mnemonic(def));
    if *def == POINTER && unsigned(parameters[0]) != 0 {
        print_unsigned(w.text("<"), parameters[0]).text(">");
    } else if *def == ARRAY {
        print_array(w, parameters);
    } else if *def == STRUCT {
        print_struct(w, parameters);
    } else if *def == FUNCTION {
        print_function(w, parameters);
    } else if *def == TARGET {
        print_target(w, parameters);
    }
    w
}

fn print_nested_attr<'w, 'a>(w: &'w mut Writer<'a>, ty: Attr) -> &'w mut Writer<'a> {
    print_nested(w, ty.as_type().unwrap_or(Type::NONE))
}

/// array = "<" integer "x" nested ">"
pub(super) fn parse_array(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    let length = parse_unsigned(p, Type::I64)?;
    p.expect("x")?;
    let element = parse_nested(p)?;
    p.expect(">")?;
    Ok(vec![element.into(), length])
}

pub(super) fn print_array(w: &mut Writer<'_>, parameters: &[Attr]) {
    print_unsigned(w.text("<"), parameters[1]).text(" x ");
    print_nested_attr(w, parameters[0]).text(">");
}

/// struct = "<" (members | string | string "," ("opaque" | members)) ">"
/// members = "packed"? "(" (nested ("," nested)*)? ")"
pub(super) fn parse_struct(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    let position = p.position();
    let name = if p.next() == Next::String { Some(p.string()?) } else { None };
    if let Some(name) = name {
        let is_open = OPEN_STRUCTS.with_borrow(|open| open.contains(&name));
        match (p.eat(">"), is_open) {
            (true, true) => return Ok(vec![name.into(), Parameter::absent(), Attr::bool(false)]),
            (true, false) => {
                return Err(p.error(position, "a struct may leave out its body only inside a struct of that name"));
            }
            (false, true) => return Err(p.error(position, "a struct around this one has this name already")),
            (false, false) => p.expect(",")?,
        }
        if p.eat("opaque") {
            p.expect(">")?;
            return Ok(vec![name.into(), Attr::UNIT, Attr::bool(false)]);
        }
    }
    let is_packed = p.eat("packed");
    OPEN_STRUCTS.with_borrow_mut(|open| open.extend(name));
    let members = p.list("(", ")", parse_nested);
    if name.is_some() {
        OPEN_STRUCTS.with_borrow_mut(Vec::pop);
    }
    let members = type_list(&members?);
    p.expect(">")?;
    Ok(vec![name.map_or_else(Parameter::absent, Attr::from), members, Attr::bool(is_packed)])
}

pub(super) fn print_struct(w: &mut Writer<'_>, parameters: &[Attr]) {
    let body = parameters[1];
    w.text("<");
    if parameters[0].as_bytes().is_some() {
        w.attr_without_type(parameters[0]);
        if body != Parameter::absent() {
            w.text(", ");
        }
    }
    if body == Attr::UNIT {
        w.text("opaque");
    } else if let Some(members) = body.as_array() {
        w.text(if parameters[2].as_bool() == Some(true) { "packed (" } else { "(" });
        w.list(members, |w, &member| print_nested_attr(w, member)).text(")");
    }
    w.text(">");
}

/// function = "<" nested "(" ((nested ",")* (nested | "..."))? ")" ">"
pub(super) fn parse_function(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    let result = parse_nested(p)?;
    let mut is_variadic = false;
    let inputs = p.list("(", ")", |p| {
        if is_variadic {
            return Err(p.error(p.position(), "nothing may follow `...`"));
        }
        is_variadic = p.eat("...");
        if is_variadic { Ok(None) } else { parse_nested(p).map(Some) }
    })?;
    p.expect(">")?;
    let inputs: Vec<Type> = inputs.into_iter().flatten().collect();
    Ok(vec![result.into(), type_list(&inputs), Attr::bool(is_variadic)])
}

pub(super) fn print_function(w: &mut Writer<'_>, parameters: &[Attr]) {
    let inputs = types_in(parameters[1]);
    print_nested_attr(w.text("<"), parameters[0]).text(" (");
    w.list(&inputs, |w, &input| print_nested(w, input));
    if parameters[2].as_bool() == Some(true) {
        w.text(if inputs.is_empty() { "..." } else { ", ..." });
    }
    w.text(")>");
}

/// target = "<" string ("," nested)* ("," integer)* ">"
pub(super) fn parse_target(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    let name = p.string()?;
    let mut types = Vec::new();
    let mut integers = Vec::new();
    while p.eat(",") {
        if p.next() == Next::Integer || !integers.is_empty() {
            integers.push(parse_unsigned(p, Type::I32)?);
        } else {
            types.push(parse_nested(p)?);
        }
    }
    p.expect(">")?;
    Ok(vec![name.into(), type_list(&types), Attr::array(&integers)])
}

pub(super) fn print_target(w: &mut Writer<'_>, parameters: &[Attr]) {
    w.text("<").attr_without_type(parameters[0]);
    for ty in types_in(parameters[1]) {
        w.text(", ").ty(ty);
    }
    for &integer in parameters[2].as_array().unwrap_or_default() {
        print_unsigned(w.text(", "), integer);
    }
    w.text(">");
}
