//! The rules of globals and the other ops of a module, and of the ops that refer to them.

use ir_core::interfaces::{Memo, SharedCheck};
use ir_core::{
    Attr, Diagnostic, Ir, Op, OpName, OpView, Region, SymbolTables, Traits, Type, Verdict, bail, counted, ensure,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_unregistered;
use super::values::may_be_global;
use crate::attrs::enums::{LINKAGE, case_name};
use crate::attrs::module_flags::FLAG;
use crate::attrs::parameters::{field, items, unsigned};
use crate::attrs::{Linkage, ZERO};
use crate::ops::{
    AddressOf, Alias, BlockAddress, BlockTag, Comdat, ComdatSelector, DsoLocalEquivalent, Func, Global, IFunc,
    ModuleFlags, Return,
};
use crate::types;

pub(crate) fn in_module(ir: &Ir, op: Op) -> Verdict {
    let is_module = |parent: Op| parent.might_have(ir, Traits::SYMBOL_TABLE) && parent.might_have(ir, Traits::ISOLATED);
    ensure!(op.parent(ir).is_none_or(is_module), "must stand directly in a module");
    Ok(())
}

fn check_storable(property: Attr) -> Result<Type, Diagnostic> {
    let is_sizeless =
        |ty| [&types::VOID, &types::TOKEN, &types::METADATA, &types::LABEL].iter().any(|def| def.describes(ty));
    match property.as_type() {
        Some(ty) if types::is_llvm_kind(ty) && !is_sizeless(ty) => Ok(ty),
        _ => bail!("cannot have the type `{property}`"),
    }
}

fn is_zero(value: Attr) -> bool {
    match (value.as_array(), value.as_dense()) {
        (Some(items), _) => items.iter().all(|&item| is_zero(item)),
        (_, Some(dense)) if let Some(format) = dense.ty().element_or_self().float_format() => {
            dense.numbers().all(|bits| ir_core::ApFloat::from_int_bits(format, &bits).is_zero())
        }
        (_, Some(dense)) => dense.numbers().all(|bits| bits.is_zero()),
        _ => {
            value.as_int().is_some_and(|bits| bits.is_zero())
                || value.as_float().is_some_and(|float| float.is_zero())
                || ZERO.describes(value)
        }
    }
}

pub(crate) fn global(ir: &Ir, global: Global) -> Verdict {
    let ty = check_storable(global.global_type(ir))?;
    in_module(ir, *global)?;
    let value = global.value(ir);
    if let Some(text) = value.and_then(Attr::as_bytes) {
        let wanted = types::array(Type::I8, text.len() as u64);
        ensure!(ty == wanted, "has a string, which needs the type `{wanted}`, not `{ty}`");
    }
    ensure!(may_be_global(ty), "cannot have the type `{ty}`");
    ensure!(
        value.is_none() || !types::TARGET.describes(ty),
        "has a target's type, so it can only start as zero, from a region"
    );
    match Linkage::of(global.linkage(ir)) {
        Some(Linkage::Common) => ensure!(value.is_none_or(is_zero), "has `common` linkage, so its value must be zero"),
        Some(Linkage::Appending) => {
            ensure!(types::as_array(ty).is_some(), "has `appending` linkage, so it must be an array")
        }
        _ => {}
    }
    let alignment = global.alignment(ir).map_or(1, unsigned);
    ensure!(alignment.is_power_of_two(), "has the alignment {alignment}, which is no power of 2");
    Ok(())
}

/// Checks that `region` has no effects, and gives the type that it returns, if that is known.
fn check_initializer(ir: &Ir, region: Region) -> Result<Option<Type>, Diagnostic> {
    if let Some(op) = region.ops(ir).find(|&op| !op.has_no_effects(ir) && !is_unregistered(ir, op)) {
        return Err(op.error(ir, "may have effects, so it cannot be in an initializer"));
    }
    let Some(exit) = region.entry(ir).and_then(|block| block.last_op(ir)?.cast::<Return>(ir)) else { return Ok(None) };
    let Some(value) = exit.value(ir) else { bail!("must return a value from its initializer") };
    Ok(Some(value.ty(ir)))
}

pub(crate) fn global_initializer(ir: &Ir, global: Global) -> Verdict {
    let region = global.initializer(ir);
    let wanted = global.global_type(ir);
    if let Some(exit) = region.entry(ir).and_then(|block| block.last_op(ir)?.cast::<Return>(ir)) {
        ensure!(
            exit.operand_types(ir)[..] == *wanted.as_type().as_slice(),
            "must return a `{wanted}` from its initializer"
        );
    }
    check_initializer(ir, region)?;
    ensure!(region.is_empty(ir) || global.value(ir).is_none(), "cannot have both a value and an initializer");
    Ok(())
}

fn check_linkage(linkage: Attr, refused: &[Linkage]) -> Verdict {
    let is_refused = Linkage::of(linkage).is_some_and(|linkage| refused.contains(&linkage));
    ensure!(!is_refused, "cannot have `{}` linkage", case_name(&LINKAGE, linkage));
    Ok(())
}

pub(crate) fn alias(ir: &Ir, alias: Alias) -> Verdict {
    check_storable(alias.alias_type(ir))?;
    check_linkage(alias.linkage(ir), &[Linkage::Appending, Linkage::ExternWeak, Linkage::Common])
}

pub(crate) fn alias_initializer(ir: &Ir, alias: Alias) -> Verdict {
    let returned = check_initializer(ir, alias.initializer(ir))?;
    ensure!(returned.is_none_or(types::is_pointer), "must return a pointer from its initializer");
    Ok(())
}

pub(crate) fn ifunc(ir: &Ir, ifunc: IFunc) -> Verdict {
    check_linkage(
        ifunc.linkage(ir),
        &[Linkage::Appending, Linkage::ExternWeak, Linkage::Common, Linkage::AvailableExternally],
    )
}

pub(crate) fn comdat(ir: &Ir, comdat: Comdat) -> Verdict {
    match comdat.children(ir).find(|&op| !op.is::<ComdatSelector>(ir) && !is_unregistered(ir, op)) {
        Some(op) => Err(op.error(ir, "cannot be in an `llvm.comdat`, which holds only selectors")),
        None => Ok(()),
    }
}

pub(crate) fn module_flags(ir: &Ir, op: ModuleFlags) -> Verdict {
    ensure!(items(Some(op.flags(ir))).iter().all(|&flag| FLAG.describes(flag)), "takes only `#llvm.mlir.module_flag`");
    in_module(ir, *op)
}

/// The op that `name` refers to, which must be one of `kinds`. It is `None` if it is unregistered.
fn resolve(
    ir: &Ir,
    user: Op,
    name: Attr,
    kinds: &[OpName],
    tables: &mut SymbolTables,
) -> Result<Option<Op>, Diagnostic> {
    let found = tables.require(ir, user, name)?;
    if is_unregistered(ir, found) {
        return Ok(None);
    }
    let wanted = || kinds.iter().map(|kind| format!("`{kind}`")).collect::<Vec<_>>().join(" or ");
    ensure!(
        kinds.contains(&found.name(ir)),
        "refers to `{name}`, which is a `{}` and not an {}",
        found.name(ir),
        wanted()
    );
    Ok(Some(found))
}

fn has_body(ir: &Ir, function: Op) -> bool {
    function.blocks(ir).next().is_some()
}

fn has_linkage(ir: &Ir, op: Op, linkage: Linkage) -> bool {
    op.property(ir, "linkage").and_then(Linkage::of) == Some(linkage)
}

pub(crate) fn has_comdat(ir: &Ir, op: Op) -> bool {
    op.property(ir, "comdat").is_some()
}

pub(crate) fn comdat_reference(ir: &Ir, op: Op, tables: &mut SymbolTables) -> Verdict {
    let Some(name) = op.property(ir, "comdat") else { return Ok(()) };
    resolve(ir, op, name, &[ComdatSelector::NAME], tables).map(drop)
}

pub(crate) fn address(ir: &Ir, op: AddressOf, tables: &mut SymbolTables) -> Verdict {
    let name = op.global_name(ir);
    let Some(found) = resolve(ir, *op, name, &[Global::NAME, Func::NAME, Alias::NAME, IFunc::NAME], tables)? else {
        return Ok(());
    };
    let space = match found.name(ir) {
        kind if kind == Global::NAME => found.property(ir, "addr_space").map(|space| unsigned(space) as u32),
        kind if kind == Alias::NAME => {
            found.children(ir).last().and_then(|exit| types::address_space(exit.operands(ir).first()?.ty(ir)))
        }
        _ => None,
    };
    let ty = op.res(ir).ty(ir);
    if let Some(wanted) = space.map(types::pointer) {
        ensure!(ty == wanted, "gives a `{ty}`, but the address of `{name}` is a `{wanted}`");
    }
    Ok(())
}

pub(crate) fn equivalent(ir: &Ir, op: DsoLocalEquivalent, tables: &mut SymbolTables) -> Verdict {
    let name = op.function_name(ir);
    let Some(found) = resolve(ir, *op, name, &[Func::NAME, Alias::NAME], tables)? else { return Ok(()) };
    ensure!(!has_linkage(ir, found, Linkage::ExternWeak), "refers to `{name}`, which is `extern_weak`");
    if found.is::<Alias>(ir) {
        let names = found
            .children(ir)
            .filter(|inner| inner.is::<AddressOf>(ir))
            .filter_map(|inner| inner.property(ir, "global_name"));
        for inner in names {
            let is_data = tables.resolve(ir, *op, inner).is_some_and(|target| target.is::<Global>(ir));
            ensure!(!is_data, "refers to `{name}`, which is no alias of a function");
        }
    }
    Ok(())
}

pub(crate) fn block_address(ir: &Ir, op: BlockAddress, tables: &mut SymbolTables) -> Verdict {
    let Some(name) = field(op.block_addr(ir), "function") else { return Ok(()) };
    resolve(ir, *op, name, &[Func::NAME], tables).map(|_| ())
}

/// Checks that the function of an `llvm.blockaddress` has its tag. An interpreter has thousands of both.
pub(crate) struct TagExists;

#[derive(Default)]
struct KnownTags {
    tables: SymbolTables,
    by_function: FxHashMap<Op, FxHashSet<Option<Attr>>>,
}

impl SharedCheck for TagExists {
    fn verify(&self, ir: &Ir, op: Op, memo: &mut Memo) -> Verdict {
        let KnownTags { tables, by_function } = memo.entry();
        let address = BlockAddress::wrap(op).block_addr(ir);
        let Some(name) = field(address, "function") else { return Ok(()) };
        // A name that is no function's is reported with the other references to symbols.
        let Some(function) = tables.resolve(ir, op, name).filter(|found| found.is::<Func>(ir)) else { return Ok(()) };
        let tags = by_function.entry(function).or_insert_with(|| {
            function.children(ir).filter(|inner| inner.is::<BlockTag>(ir)).map(|tag| tag.property(ir, "tag")).collect()
        });
        ensure!(tags.contains(&field(address, "tag")), "finds no `llvm.blocktag` with its tag in `{name}`");
        Ok(())
    }
}

pub(crate) fn resolver(ir: &Ir, ifunc: IFunc, tables: &mut SymbolTables) -> Verdict {
    let name = ifunc.resolver(ir);
    let Some(found) =
        resolve(ir, *ifunc, name, &[Func::NAME, Alias::NAME], tables)?.filter(|found| found.is::<Func>(ir))
    else {
        return Ok(());
    };
    let is_defined = has_body(ir, found) && !has_linkage(ir, found, Linkage::AvailableExternally);
    ensure!(is_defined, "needs its resolver `{name}` to be defined here");
    let signature = found.property(ir, "function_type").and_then(Attr::as_type).and_then(types::as_function);
    ensure!(
        signature.and_then(|signature| signature.result).is_some_and(types::is_pointer),
        "needs its resolver `{name}` to return a pointer"
    );
    Ok(())
}

/// The functions and the data of `global_ctors` or `global_dtors`.
fn structor_lists(ir: &Ir, op: Op) -> [&'static [Attr]; 2] {
    [op.property(ir, "ctors").or_else(|| op.property(ir, "dtors")), op.property(ir, "data")].map(items)
}

pub(crate) fn structors(ir: &Ir, op: Op) -> Verdict {
    let [functions, data] = structor_lists(ir, op);
    let count = functions.len();
    let is_complete = data.len() == count && items(op.property(ir, "priorities")).len() == count;
    ensure!(is_complete, "has {}, and needs as many priorities and as much data", counted(count, "function"));
    let is_data = |&entry: &Attr| entry.as_flat_symbol_ref().is_some() || ZERO.describes(entry);
    ensure!(data.iter().all(is_data), "must have symbols or `#llvm.zero` as its data");
    Ok(())
}

pub(crate) fn structor_symbols(ir: &Ir, op: Op, tables: &mut SymbolTables) -> Verdict {
    for &name in structor_lists(ir, op)[0] {
        let found = resolve(ir, op, name, &[Func::NAME], tables)?;
        ensure!(found.is_none_or(|function| has_body(ir, function)), "refers to `{name}`, which has no body");
    }
    Ok(())
}
