//! The functions and the variables of the module, which may be declared more than once, and after a use.

use std::sync::Arc;

use ir_core::{Attr, InsertPoint, Op, OpState};
use ir_parse::frontend::Rule as _;
use rustc_hash::FxHashMap;

use super::{Reader, Rule, name, symbol, with_suggestion};
use crate::dialect::ops::Forward;
use crate::names::word_of;

pub(super) type Symbols<'s> = FxHashMap<&'s str, Symbol>;

#[derive(Clone, Copy)]
pub(super) struct Symbol {
    /// The definition, or else the latest declaration.
    op: Op,
    pub first_declared: u32,
}

/// The name of a function or of a variable of the module, which may be declared later.
pub(super) fn symbol_use<'s>() -> impl Rule<'s, Attr> {
    name().build(|reader, (name, start)| refer_to(reader, name, start))
}

pub(super) fn refer_to<'s>(reader: &mut Reader<'s>, name: &'s str, start: u32) -> Attr {
    if !reader.is_symbol(name, start) {
        reader.early_uses.push((name, start));
    }
    symbol(name)
}

pub(super) fn check_early_uses(reader: &mut Reader<'_>) {
    for (name, start) in std::mem::take(&mut reader.early_uses) {
        if !reader.symbols.contains_key(name) && !reader.has_skipped && !reader.has_given_up() {
            let error = reader.draft(start, format!("undeclared register or name `{name}`"));
            let error = with_suggestion(error, name, reader.symbols.keys().copied());
            reader.report(error);
        }
    }
}

pub(super) fn declare_variable<'s>(reader: &mut Reader<'s>, name: &'s str, start: u32, state: OpState) {
    let is_definition = state.get("linkage").and_then(word_of) != Some("extern");
    declare(reader, name, start, state, is_definition);
}

/// Adds a symbol. Of all its declarations, the definition or else the last is the op that has the name,
/// and the others are `ptx.forward`.
pub(super) fn declare<'s>(
    reader: &mut Reader<'s>,
    name: &'s str,
    start: u32,
    state: OpState,
    is_definition: bool,
) -> Op {
    let forward =
        |location, linkage| Forward::at(location).with("name", Attr::string(name)).with_optional("linkage", linkage);
    if let Some(&Symbol { op: earlier, .. }) = reader.symbols.get(name) {
        let ir = &*reader.ir;
        let place = earlier.location(ir);
        let linkage = earlier.property(ir, "linkage");
        let was_defined = match earlier.regions(ir) {
            [body] => !body.is_empty(ir),
            _ => linkage.and_then(word_of) != Some("extern"),
        };
        let has_other_type =
            earlier.property(ir, "function_type").and_then(arities) != state.get("function_type").and_then(arities);
        if was_defined && is_definition || earlier.name(ir) != state.name || has_other_type {
            let fault = if was_defined && is_definition { "is defined twice" } else { "was declared differently" };
            let error = reader.draft(start, format!("`{name}` {fault}")).with_note(place, "the other is here");
            reader.report(error);
            // Reading goes on with an op that nothing refers to.
            return reader.append(state);
        }
        if was_defined {
            reader.append(forward(state.location, state.get("linkage")));
            return earlier;
        }
        reader.ir.insert(InsertPoint::Before(earlier), forward(place, linkage));
        reader.ir.erase_op(earlier);
    }
    let op = reader.append(state.with("sym_name", Attr::string(name)));
    Arc::make_mut(&mut reader.symbols).entry(name).or_insert(Symbol { op, first_declared: start }).op = op;
    op
}

/// How many parameters and return values a function's type has.
fn arities(ty: Attr) -> Option<(usize, usize)> {
    ty.as_type()?.as_function().map(|(parameters, returns)| (parameters.len(), returns.len()))
}
