//! Letting dialects check the attributes that they put on any op.

use crate::{Attr, AttributeOwner, Diagnostic, Dialect, Ir, Name, Op, SymbolTables, Traits, Verdict};

#[inline]
pub(super) fn check(ir: &Ir, op: Op) -> Verdict {
    if ir.context().checks_attributes() { ask_dialects(ir, op) } else { Ok(()) }
}

fn dialect_of(ir: &Ir, name: Name) -> Option<&'static Dialect> {
    ir.context().dialect(name.text().split_once('.')?.0)
}

fn blame(error: Diagnostic, owner: AttributeOwner, name: Name) -> Diagnostic {
    let place = match owner {
        _ if error.location().is_some() => return error,
        AttributeOwner::Op => String::new(),
        AttributeOwner::Argument(index) => format!(" on argument #{index}"),
        AttributeOwner::Result(index) => format!(" on result #{index}"),
    };
    error.with_prefix(&format!("has the attribute `{}`{place}, which ", name.text()))
}

fn ask_dialects(ir: &Ir, op: Op) -> Verdict {
    for &(name, value) in op.attributes(ir) {
        if let Some(check) = dialect_of(ir, name).and_then(Dialect::attribute_check) {
            check(ir, op, name, value).map_err(|error| blame(error, AttributeOwner::Op, name))?;
        }
    }
    Ok(())
}

/// The dictionaries for the arguments of a function, and for its results.
#[inline]
fn signature_attributes(ir: &Ir, op: Op) -> [Option<Attr>; 2] {
    let def = op.def(ir);
    if !def.has(Traits::SYMBOL) {
        return [None; 2];
    }
    let numbers = def.symbol_properties;
    [numbers.argument_attributes, numbers.result_attributes].map(|index| op.property_at(ir, index?))
}

/// The attributes of `op`, and of its arguments and results if it is a function.
fn all_attributes(ir: &Ir, op: Op) -> impl Iterator<Item = (AttributeOwner, Name, Attr)> {
    let owned_by = |owner, entries: &'static [(Name, Attr)]| entries.iter().map(move |entry| (owner, entry.0, entry.1));
    let [of_arguments, of_results] = signature_attributes(ir, op);
    let listed = move |list: Option<Attr>, owner: fn(usize) -> AttributeOwner| {
        let dictionaries = list.and_then(Attr::as_array).unwrap_or_default().iter().enumerate();
        dictionaries.flat_map(move |(index, item)| owned_by(owner(index), item.as_dictionary().unwrap_or_default()))
    };
    owned_by(AttributeOwner::Op, op.attributes(ir))
        .chain(listed(of_arguments, AttributeOwner::Argument))
        .chain(listed(of_results, AttributeOwner::Result))
}

/// Whether [`check_with_symbols`] has anything to do.
#[inline]
pub(super) fn need_symbols(ir: &Ir, op: Op) -> bool {
    ir.context().checks_attributes()
        && (!op.attributes(ir).is_empty() || signature_attributes(ir, op) != [None; 2])
        && all_attributes(ir, op)
            .any(|(_, name, _)| dialect_of(ir, name).and_then(Dialect::symbol_attribute_check).is_some())
}

pub(super) fn check_with_symbols(ir: &Ir, op: Op, symbols: &mut SymbolTables) -> Verdict {
    if !ir.context().checks_attributes() {
        return Ok(());
    }
    for (owner, name, value) in all_attributes(ir, op) {
        if let Some(check) = dialect_of(ir, name).and_then(Dialect::symbol_attribute_check) {
            check(ir, op, owner, name, value, symbols).map_err(|error| blame(error, owner, name))?;
        }
    }
    Ok(())
}
