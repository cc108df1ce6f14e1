//! Checking what an op's traits promise.

use rustc_hash::FxHashMap;

use crate::interfaces::Callable;
use crate::{DYNAMIC, Diagnostic, Ir, Op, OpDef, Traits, Type, Verdict, Visibility, bail, ensure};

type Check = fn(&Ir, Op) -> Verdict;

const CHECKS: [(Traits, Check); 10] = [
    (Traits::TERMINATOR, terminator),
    (Traits::SINGLE_BLOCK, single_block),
    (Traits::GRAPH_REGIONS, at_most_one_block),
    (Traits::NO_REGION_ARGUMENTS, no_region_arguments),
    (Traits::SYMBOL, symbol),
    (Traits::SAME_TYPE, same_type),
    (Traits::SAME_OPERAND_TYPES, same_operand_types),
    (Traits::SAME_ELEMENT_TYPE, same_element_type),
    (Traits::SAME_SHAPE, same_shape),
    (Traits::ELEMENTWISE, elementwise),
];

/// The traits that have a rule here.
pub(super) const CHECKED: Traits = {
    let mut all = Traits::empty();
    let mut rest = CHECKS.as_slice();
    while let [(traits, _), others @ ..] = rest {
        all = all.union(*traits);
        rest = others;
    }
    all
};

pub(super) fn check(ir: &Ir, op: Op, def: &OpDef) -> Verdict {
    let is_fit = |parent: Op| def.parents().iter().any(|&name| parent.is_called(ir, name));
    if !def.parents().is_empty() && !op.parent(ir).is_some_and(is_fit) {
        let names: Vec<String> = def.parents().iter().map(|name| format!("`{name}`")).collect();
        bail!("must stand directly in {}", names.join(" or "));
    }
    CHECKS.iter().filter(|entry| def.has(entry.0)).try_for_each(|(_, check)| check(ir, op))
}

/// Whether [`check`] looks at nothing but the outline of an op of `def` that has no regions.
#[inline]
pub(super) fn needs_only_outline(def: &OpDef) -> bool {
    def.parents().is_empty() && !def.traits().intersects(Traits::TERMINATOR | Traits::SYMBOL)
}

/// All but the first check, which is about the op's place.
pub(super) fn check_types(ir: &Ir, op: Op, def: &OpDef) -> Verdict {
    CHECKS[1..].iter().filter(|entry| def.has(entry.0)).try_for_each(|(_, check)| check(ir, op))
}

pub(super) fn check_unregistered(ir: &Ir, op: Op) -> Verdict {
    let dialect = op.name(ir).dialect();
    match op.template(ir) {
        Some(template) => template.check(ir, op)?,
        None => ensure!(
            ir.context().dialect(dialect).is_none_or(crate::Dialect::may_have_more),
            "is not an op of the dialect `{dialect}`"
        ),
    }
    if !ir.context().allows_unregistered_dialects() {
        ensure!(ir.context().dialect(dialect).is_some(), "belongs to the dialect `{dialect}`, which is not registered");
        bail!("is not a known op of the dialect `{dialect}`, and unregistered ops are not allowed");
    }
    Ok(())
}

fn terminator(ir: &Ir, op: Op) -> Verdict {
    ensure!(op.next(ir).is_none(), "is a terminator, so it must be the last op of its block");
    Ok(())
}

fn at_most_one_block(ir: &Ir, op: Op) -> Verdict {
    for (index, region) in op.regions(ir).iter().enumerate() {
        ensure!(region.is_empty(ir) || region.only_block(ir).is_some(), "allows at most one block in region #{index}");
    }
    Ok(())
}

fn single_block(ir: &Ir, op: Op) -> Verdict {
    at_most_one_block(ir, op)?;
    let has_empty_block =
        op.regions(ir).iter().any(|region| region.entry(ir).is_some_and(|block| block.first_op(ir).is_none()));
    ensure!(
        !has_empty_block || op.has(ir, Traits::NO_TERMINATOR),
        "has an empty block, which needs at least a terminator"
    );
    Ok(())
}

fn no_region_arguments(ir: &Ir, op: Op) -> Verdict {
    for (index, region) in op.regions(ir).iter().enumerate() {
        ensure!(region.arguments(ir).is_empty(), "allows no arguments in region #{index}");
    }
    Ok(())
}

fn symbol(ir: &Ir, op: Op) -> Verdict {
    if op.symbol_name(ir).is_none() {
        return Ok(());
    }
    if let Some(visibility) = op.stated_visibility(ir) {
        let is_known = visibility.as_str().is_some_and(|keyword| Visibility::from_keyword(&keyword).is_some());
        ensure!(is_known, "has the visibility {visibility}, which is none of \"public\", \"private\" and \"nested\"");
    }
    if op.interface::<dyn Callable>(ir).is_some_and(|callable| !callable.has_own_linkage())
        && op.regions(ir).iter().all(|region| region.is_empty(ir))
        && op.visibility(ir) == Visibility::Public
    {
        return Err(
            Diagnostic::error("has no body, so it cannot be public").with_help("mark the declaration `private`")
        );
    }
    if let Some(parent) = op.parent(ir) {
        ensure!(
            parent.might_have(ir, Traits::SYMBOL_TABLE),
            "is a symbol, so it must stand in a symbol table, which `{}` is not",
            parent.name(ir)
        );
    }
    Ok(())
}

pub(super) fn check_unique_symbols(ir: &Ir, table: Op) -> Verdict {
    let mut seen = FxHashMap::default();
    if table
        .regions(ir)
        .iter()
        .all(|region| region.only_block(ir).is_some_and(|block| block.first_op(ir) == block.last_op(ir)))
    {
        return Ok(());
    }
    for op in table.children(ir) {
        if let Some(name) = op.symbol_name(ir)
            && let Some(first) = seen.insert(name, op)
        {
            let error = Diagnostic::error(format!("the symbol `@{name}` is defined twice")).at(op.location(ir));
            return Err(error.with_note(first.location(ir), "first defined here"));
        }
    }
    Ok(())
}

pub(super) fn check_implicit_terminators(ir: &Ir, op: Op, def: &OpDef) -> Verdict {
    let Some(wanted) = def.implicit_terminator() else { return Ok(()) };
    for last in op.regions(ir).iter().filter_map(|region| region.entry(ir)?.last_op(ir)) {
        if !last.is_called(ir, wanted) {
            let error = Diagnostic::error(format!("needs its regions to end in `{wanted}`"));
            return Err(error.with_note(last.location(ir), format!("this one ends in `{}`", last.name(ir))));
        }
    }
    Ok(())
}

fn all_types(ir: &Ir, op: Op) -> impl Iterator<Item = Type> + Clone {
    op.results(ir).iter().chain(op.operands(ir)).map(|value| value.ty(ir))
}

/// Checks that each of `types` `agrees` with the first.
#[inline]
fn check_pairs(mut types: impl Iterator<Item = Type>, what: &str, agrees: fn(Type, Type) -> bool) -> Verdict {
    let Some(first) = types.next() else { return Ok(()) };
    match types.find(|&ty| ty != first && !agrees(first, ty)) {
        Some(other) => bail!("needs {what}, but has both `{first}` and `{other}`"),
        None => Ok(()),
    }
}

fn same_type(ir: &Ir, op: Op) -> Verdict {
    check_pairs(all_types(ir, op), "one type for all operands and results", |a, b| {
        a.element_or_self() == b.element_or_self() && a.has_compatible_shape(b) && a.encoding() == b.encoding()
            || a.has_unknown_shape() && b.has_unknown_shape()
    })?;
    // The other operands may know more or less of the shape, but the results are inferred from the first.
    let inferred = op.operands(ir).iter().take(1).chain(op.results(ir)).map(|value| value.ty(ir));
    check_pairs(inferred, "one type for its first operand and its results", |_, _| false)
}

fn same_operand_types(ir: &Ir, op: Op) -> Verdict {
    check_pairs(op.operands(ir).iter().map(|value| value.ty(ir)), "one type for all operands", |_, _| false)
}

fn same_element_type(ir: &Ir, op: Op) -> Verdict {
    check_pairs(all_types(ir, op), "one element type for all operands and results", |a, b| {
        a.element_or_self() == b.element_or_self() || a.has_unknown_shape() || b.has_unknown_shape()
    })
}

fn same_shape(ir: &Ir, op: Op) -> Verdict {
    check_pairs(all_types(ir, op), "one shape for all operands and results", |a, b| {
        a.is_shaped() == b.is_shaped() || a.has_unknown_shape() || b.has_unknown_shape()
    })?;
    check_shapes(all_types(ir, op).filter(|ty| ty.is_shaped()))
}

/// Checks that one shape could be that of all `types`.
fn check_shapes(types: impl Iterator<Item = Type> + Clone) -> Verdict {
    const WHAT: &str = "one shape for all operands and results";
    let ranked = types.filter(|ty| ty.shape().is_some());
    let scalable = |a: Type, b: Type| a.scalable_dims() == b.scalable_dims() || !a.is_scalable() && !b.is_scalable();
    check_pairs(ranked.clone(), WHAT, |a, b| a.rank() == b.rank())?;
    let Some(first) = ranked.clone().next() else { return Ok(()) };
    for dim in 0..first.rank().unwrap_or(0) {
        let mut fixed = ranked.clone().filter_map(|ty| Some((ty, ty.shape()?[dim]))).filter(|entry| entry.1 != DYNAMIC);
        if let Some((one, extent)) = fixed.next()
            && let Some((other, _)) = fixed.find(|entry| entry.1 != extent || !scalable(one, entry.0))
        {
            bail!("needs {WHAT}, but has both `{one}` and `{other}`");
        }
    }
    Ok(())
}

fn elementwise(ir: &Ir, op: Op) -> Verdict {
    let is_mapped = |ty: &Type| ty.is_vector() || ty.is_tensor();
    let mapped = all_types(ir, op).filter(is_mapped);
    if mapped.clone().next().is_none() {
        return Ok(());
    }
    ensure!(op.operand_types(ir).iter().any(is_mapped), "has a vector or tensor result, so it needs such an operand");
    ensure!(
        op.result_types(ir).iter().all(is_mapped),
        "has a vector or tensor operand, so each result must be one too"
    );
    check_pairs(mapped.clone(), "either vectors or tensors", |a, b| {
        a.is_vector() == b.is_vector() && a.rank().is_some() == b.rank().is_some()
    })?;
    check_shapes(mapped)
}
