//! Edits that are safe on ops that are not verified.

use ir_core::{Arity, Attr, Diagnostic, Ir, Op, OpState, Rewriter, Type, Value, Values, Verdict, counted, ensure};

use super::today;
use crate::arith::build::index;
use crate::shared::regions::with_regions_of;

pub(super) type Checked<T> = Result<T, Diagnostic>;

/// Removes an attribute or a property, and gives it.
pub(super) fn take(rw: &mut Rewriter<'_>, op: Op, name: &str) -> Option<Attr> {
    op.attribute(rw, name).inspect(|_| rw.modify(op, |ir| ir.remove_attribute(op, name)))
}

/// The error for a part that is missing, or of the wrong kind.
pub(super) fn needs(what: &str) -> Diagnostic {
    Diagnostic::error(format!("needs {what}"))
}

/// The operands, of which there must be `N`.
pub(super) fn operands<const N: usize>(ir: &Ir, op: Op) -> Checked<[Value; N]> {
    op.operands(ir).try_into().map_err(|_| needs(&counted(N, "operand")))
}

/// The first `N` operands, and the others.
pub(super) fn leading_operands<const N: usize>(ir: &Ir, op: Op) -> Checked<([Value; N], Values)> {
    let split = op.operands(ir).split_first_chunk().map(|(&first, rest)| (first, rest.into()));
    split.ok_or_else(|| needs(&format!("at least {}", counted(N, "operand"))))
}

/// The type of the result, of which there must be one.
pub(super) fn result_type(ir: &Ir, op: Op) -> Checked<Type> {
    if let [result] = op.results(ir) { Ok(result.ty(ir)) } else { Err(needs("one result")) }
}

/// Starts a `name` op with the location, result types and attributes of `old`.
pub(super) fn heir(ir: &Ir, old: Op, name: &str) -> OpState {
    OpState::new(today(name), old.location(ir)).results(&old.result_types(ir)).with_all(old.attributes(ir))
}

/// Replaces `old` by a new op, which takes its regions.
pub(super) fn replace(rw: &mut Rewriter<'_>, old: Op, state: OpState) -> Verdict {
    let def = state.name.def();
    let needs_result = def.results().iter().any(|spec| spec.arity() == Arity::One);
    ensure!(!needs_result || !state.result_types.is_empty(), "needs a result");
    ensure!(old.regions(rw).len() == def.regions().len(), "needs {}", counted(def.regions().len(), "region"));
    ensure!(old.successors(rw).is_empty(), "cannot have successors");
    let results = Values::from(with_regions_of(rw, state, old).results(rw));
    rw.replace(old, &results[..old.results(rw).len()]);
    Ok(())
}

/// Replaces `old` by a `name` op with the same parts.
pub(super) fn rename(rw: &mut Rewriter<'_>, old: Op, name: &str) -> Verdict {
    replace(rw, old, heir(rw, old, name).operands(old.operands(rw)))
}

/// The name of the op `dim` or `rank` for a value of type `ty`.
pub(super) fn query_name(ty: Type, query: &str) -> String {
    format!("{}.{query}", if ty.is_tensor() { "tensor" } else { "memref" })
}

/// Makes the ops that find an extent of `source`, for the sake of `user`.
pub(super) fn extent(rw: &mut Rewriter<'_>, user: Op, source: Value, dim: usize) -> Value {
    let name = today(&query_name(source.ty(rw), "dim"));
    let location = user.location(rw);
    let dim = rw.value(index(dim as i64, location));
    rw.value(OpState::new(name, location).operand(source).operand(dim).result(Type::INDEX))
}

/// The numbers of a list in any of its three kinds: `[1, 2]`, `dense<[1, 2]>` or `array<i64: 1, 2>`.
/// A splat may stand for at most `longest`.
pub(super) fn numbers(list: Attr, longest: usize) -> Option<Vec<i64>> {
    if let Some(items) = list.as_array() {
        return items.iter().map(|item| item.as_i64()).collect();
    }
    let Some(dense) = list.as_dense() else { return list.as_int_array().map(Vec::from) };
    let length = usize::try_from(dense.len()).ok().filter(|&length| length <= longest.max(dense.stored_len()))?;
    let is_integer = dense.ty().element_or_self().is_integer();
    is_integer.then(|| (0..length).map(|index| dense.element(index).as_i64()).collect())?
}

pub(super) fn set_segments(rw: &mut Rewriter<'_>, op: Op, sizes: &[i64]) {
    rw.set_attribute(op, "operandSegmentSizes", Attr::int_array(Type::I32, sizes));
}
