//! The syntax of globals, aliases and indirect functions.

use ir_core::{Attr, Ir, Name, Op, OpParser, OpPrinter, OpState, ParseResult, RegionStyle, Type};

use super::{
    parse_comdat, parse_enum_case, parse_flag, parse_int_case, print_case, print_comdat, print_flag, print_symbol,
};
use crate::attrs::enums::{LINKAGE, UNNAMED_ADDR, VISIBILITY, case_name};
use crate::ops::{Alias, Global, IFunc};
use crate::types;

const QUALIFIERS: [&str; 5] = ["linkage", "visibility_", "thread_local_", "unnamed_addr", "sym_name"];

/// qualifiers = linkage? visibility? "thread_local"? unnamed-addr?
fn parse_qualifiers(p: &mut OpParser<'_>, state: &mut OpState) {
    parse_enum_case(p, state, "linkage", &LINKAGE);
    parse_int_case(p, state, "visibility_", &VISIBILITY);
    if state.name != IFunc::NAME {
        parse_flag(p, state, "thread_local", "thread_local_");
    }
    parse_int_case(p, state, "unnamed_addr", &UNNAMED_ADDR);
}

fn print_qualifiers(p: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    if let Some(linkage) = op.property(ir, "linkage") {
        p.text(" ").text(case_name(&LINKAGE, linkage));
    }
    print_case(p, &VISIBILITY, op.property(ir, "visibility_"));
    print_flag(p, "thread_local", op.property(ir, "thread_local_"));
    print_case(p, &UNNAMED_ADDR, op.property(ir, "unnamed_addr"));
}

/// global = qualifiers "constant"? symbol "(" attribute? ")" comdat dictionary? (":" type region?)?
pub(crate) fn parse_global(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_qualifiers(p, state);
    parse_flag(p, state, "constant", "constant");
    state.set("sym_name", p.symbol_name()?);
    p.expect("(")?;
    if !p.at(")") {
        state.set("value", p.attr()?);
    }
    p.expect(")")?;
    parse_comdat(p, state)?;
    p.attr_dict(state)?;
    let has_type = p.eat(":");
    let ty = match state.get("value").and_then(Attr::as_bytes) {
        _ if has_type => p.ty()?,
        Some(text) => types::array(Type::I8, text.len() as u64),
        None => return Err(p.error_at(state.location, "only a global that is a string may leave out its type")),
    };
    state.set("global_type", ty);
    let initializer = if has_type && p.at("{") { p.region(&[])? } else { p.ir().create_region() };
    state.regions.push(initializer);
    Ok(())
}

pub(crate) fn print_global(p: &mut OpPrinter<'_>, ir: &Ir, global: Global) {
    print_qualifiers(p, ir, *global);
    print_flag(p, "constant", global.constant(ir));
    print_symbol(p, global.sym_name(ir));
    p.text("(").list(global.value(ir), |p, value| p.attr(value)).text(")");
    print_comdat(p, global.comdat(ir));
    // The address space is shown even where it is the default.
    let spelled = [&QUALIFIERS[..], &["constant", "value", "comdat", "global_type", "addr_space"]].concat();
    let mut entries = p.unspelled(*global, &spelled);
    entries.push((Name::new("addr_space"), global.addr_space(ir)));
    entries.sort_by_key(|entry| entry.0);
    p.optional_dictionary(&entries);
    if global.value(ir).and_then(Attr::as_bytes).is_some() {
        return;
    }
    p.text(" : ").attr(global.global_type(ir));
    if !global.initializer(ir).is_empty(ir) {
        p.text(" ").region(global.initializer(ir), RegionStyle::FULL);
    }
}

/// alias = qualifiers symbol dictionary? ":" type region
pub(crate) fn parse_alias(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_qualifiers(p, state);
    state.set("sym_name", p.symbol_name()?);
    p.attr_dict(state)?;
    state.set("alias_type", p.colon_type()?);
    state.regions.push(p.region(&[])?);
    Ok(())
}

pub(crate) fn print_alias(p: &mut OpPrinter<'_>, ir: &Ir, alias: Alias) {
    print_qualifiers(p, ir, *alias);
    print_symbol(p, alias.sym_name(ir));
    p.attr_dict(*alias, &[&QUALIFIERS[..], &["alias_type"]].concat());
    p.text(" : ").attr(alias.alias_type(ir)).text(" ").region(alias.initializer(ir), RegionStyle::FULL);
}

/// ifunc = qualifiers symbol ":" type "," type symbol dictionary?
pub(crate) fn parse_ifunc(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_qualifiers(p, state);
    state.set("sym_name", p.symbol_name()?);
    state.set("i_func_type", p.colon_type()?);
    p.expect(",")?;
    state.set("resolver_type", p.ty()?);
    state.set("resolver", Attr::symbol_ref(p.symbol_name()?));
    p.attr_dict(state)
}

pub(crate) fn print_ifunc(p: &mut OpPrinter<'_>, ir: &Ir, ifunc: IFunc) {
    print_qualifiers(p, ir, *ifunc);
    print_symbol(p, ifunc.sym_name(ir));
    p.text(" : ").attr(ifunc.i_func_type(ir)).text(", ").attr(ifunc.resolver_type(ir));
    p.text(" ").attr(ifunc.resolver(ir));
    let spelled = ["linkage", "visibility_", "unnamed_addr", "sym_name", "i_func_type", "resolver_type", "resolver"];
    p.attr_dict(*ifunc, &spelled);
}
