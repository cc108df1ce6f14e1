//! Globals, aliases, comdats, and the lists of constructors and destructors.

use ir_core::{Attr, Ir, Op, Type};
use rustc_hash::FxHashSet;

use super::constants::Constant;
use super::metadata::Request;
use super::text::{Text, identifier, name_in, put, string};
use super::{Exported, Module, attributes, initializers};
use crate::attrs::Linkage;
use crate::attrs::enums::{COMDAT, LINKAGE, UNNAMED_ADDR, VISIBILITY, case_name};
use crate::attrs::parameters::{items, unsigned};
use crate::ops::{Alias, Comdat, ComdatSelector, Global, GlobalCtors, GlobalDtors, IFunc};

fn linkage_of(ir: &Ir, op: Op) -> Linkage {
    op.property(ir, "linkage").and_then(Linkage::of).unwrap_or(Linkage::External)
}

/// Writes each of these with a space after it: the linkage unless it is `external`, `dso_local`, and the visibility.
pub(super) fn write_linkage(ir: &Ir, op: Op, text: &mut Text) {
    let linkage = linkage_of(ir, op);
    if linkage != Linkage::External {
        text.put(case_name(&LINKAGE, linkage.into())).put(" ");
    }
    text.flag(op.property(ir, "dso_local"), "dso_local ");
    // LLVM refuses a visibility for a symbol that no other module sees.
    if !matches!(linkage, Linkage::Internal | Linkage::Private)
        && let Some(visibility) = op.property(ir, "visibility_").filter(|&visibility| unsigned(visibility) != 0)
    {
        text.put(case_name(&VISIBILITY, visibility)).put(" ");
    }
}

pub(super) fn unnamed_addr(ir: &Ir, op: Op) -> Option<&'static str> {
    op.property(ir, "unnamed_addr").map(|kind| case_name(&UNNAMED_ADDR, kind)).filter(|word| !word.is_empty())
}

/// Writes the section, the comdat and the alignment, each after `separator`.
pub(super) fn write_placement(ir: &Ir, op: Op, separator: &str, text: &mut Text) {
    if let Some(section) = op.property(ir, "section") {
        text.put(separator).put("section ").put(&string(section));
    }
    if let Some(comdat) = op.property(ir, "comdat") {
        text.put(separator).put("comdat(").name("$", name_in(comdat)).put(")");
    }
    text.alignment(separator, op.property(ir, "alignment"));
}

fn write_head(ir: &Ir, op: Op, name: Attr, is_declaration: bool, text: &mut Text) {
    text.symbol(name).put(" = ");
    if is_declaration && linkage_of(ir, op) == Linkage::External {
        text.put("external ");
    }
    write_linkage(ir, op, text);
    text.flag(op.property(ir, "thread_local_"), "thread_local ");
    if let Some(word) = unnamed_addr(ir, op) {
        text.put(word).put(" ");
    }
}

fn type_in(property: Attr) -> Type {
    property.as_type().unwrap_or(Type::NONE)
}

pub(super) fn write_global(module: &Module<'_>, global: Global, text: &mut Text) -> Exported {
    let ir = module.ir;
    let ty = type_in(global.global_type(ir));
    let given = match global.value(ir) {
        Some(value) => Some(Constant::of_attr(ir, value, ty, text).map_err(|error| global.error(ir, error.message()))?),
        None => initializers::evaluate(ir, global.initializer(ir), text)?.map(|returned| returned.0),
    };
    let value = match linkage_of(ir, *global) {
        Linkage::ExternWeak => None,
        Linkage::External => given,
        Linkage::Common => Some(Constant::Zero),
        _ => given.or(Some(Constant::Undef)),
    };
    write_head(ir, *global, global.sym_name(ir), value.is_none(), text);
    let space = unsigned(global.addr_space(ir));
    if space != 0 {
        text.put("addrspace(").show(space).put(") ");
    }
    text.flag(global.externally_initialized(ir), "externally_initialized ");
    text.put(if global.constant(ir).is_some() { "constant " } else { "global " }).ty(ty);
    if let Some(value) = value {
        text.put(" ").constant(&value, ty);
    }
    write_placement(ir, *global, ", ", text);
    for &expression in items(global.dbg_exprs(ir)) {
        text.put(", !dbg ").node(*global, Request::Debug(expression));
    }
    attributes::write_passthrough(global.target_specific_attrs(ir), text);
    text.put("\n");
    Ok(())
}

pub(super) fn write_alias(module: &Module<'_>, alias: Alias, text: &mut Text) -> Exported {
    let ir = module.ir;
    let Some((target, ty)) = initializers::evaluate(ir, alias.initializer(ir), text)? else {
        return Err(alias.error(ir, "must return an address"));
    };
    write_head(ir, *alias, alias.sym_name(ir), false, text);
    text.put("alias ").ty(type_in(alias.alias_type(ir))).put(", ");
    // These expressions say their own type, and LLVM takes no other before them.
    let is_expression = |spelled: &str| {
        ["getelementptr", "bitcast", "addrspacecast", "inttoptr"].iter().any(|opcode| spelled.starts_with(opcode))
    };
    match &target {
        Constant::Spelled(spelled) if is_expression(spelled) => text.put(spelled),
        _ => text.typed_constant(&target, ty),
    };
    text.put("\n");
    Ok(())
}

pub(super) fn write_ifunc(ir: &Ir, ifunc: IFunc, text: &mut Text) {
    write_head(ir, *ifunc, ifunc.sym_name(ir), false, text);
    text.put("ifunc ").ty(type_in(ifunc.i_func_type(ir))).put(", ");
    text.ty(type_in(ifunc.resolver_type(ir))).put(" ").symbol(ifunc.resolver(ir)).put("\n");
}

/// LLVM has one table of comdats, so their names must differ across all of ours.
pub(super) fn write_comdats(ir: &Ir, ops: &[Op], out: &mut String) -> Exported {
    let mut names = FxHashSet::default();
    let tables = ops.iter().filter(|op| op.is::<Comdat>(ir));
    for selector in tables.flat_map(|table| table.children(ir)).filter_map(|op| op.cast::<ComdatSelector>(ir)) {
        let name = name_in(selector.sym_name(ir));
        if name.as_bytes().is_empty() || name.as_bytes().contains(&0) {
            return Err(selector.error(ir, "needs a name that is not empty and has no zero byte"));
        }
        if !names.insert(name) {
            return Err(selector.error(ir, "has the name of a selector in another `llvm.comdat`"));
        }
        put!(out, "${} = comdat {}\n", identifier(name), case_name(&COMDAT, selector.comdat(ir)));
    }
    Ok(())
}

/// Writes `@llvm.global_ctors` and `@llvm.global_dtors`, each from all the ops that add to it.
pub(super) fn write_structors(module: &Module<'_>, ops: &[Op], text: &mut Text) -> Exported {
    const ENTRY: &str = "{ i32, ptr, ptr }";
    let ir = module.ir;
    for (kind, property) in [(GlobalCtors::NAME, "ctors"), (GlobalDtors::NAME, "dtors")] {
        let lists: Vec<Op> = ops.iter().copied().filter(|op| op.name(ir) == kind).collect();
        let Some(&first) = lists.first() else { continue };
        let column = |name| lists.iter().flat_map(move |op| items(op.property(ir, name))).copied();
        let count = column(property).count();
        text.show(format_args!("\n@llvm.global_{property} = appending global [{count} x {ENTRY}] "));
        text.put(if count == 0 { "zeroinitializer" } else { "[" });
        for (index, ((function, priority), data)) in
            column(property).zip(column("priorities")).zip(column("data")).enumerate()
        {
            text.comma(index).put(ENTRY).put(" { i32 ").show(unsigned(priority)).put(", ptr ").symbol(function);
            match data.as_flat_symbol_ref() {
                Some(_) => text.put(", ptr ").symbol(data).put(" }"),
                None => text.put(", ptr null }"),
            };
        }
        text.put(if count == 0 { "\n" } else { "]\n" }).check(ir, first)?;
    }
    Ok(())
}
