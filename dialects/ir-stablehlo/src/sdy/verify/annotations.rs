//! The attributes that Shardy puts on the ops of any dialect, and on the arguments and results of functions.

use ir_core::interfaces::Callable;
use ir_core::{Attr, AttributeOwner, Ir, Item, Name, Op, SymbolTables, Type, Types, Verdict, bail, counted, ensure};
use rustc_hash::FxHashSet;

use super::values::{check_sharding, check_shardings};
use crate::sdy::attrs::{SHARDING, SHARDING_PER_VALUE, items, parts};
use crate::sdy::edge_attrs::PROPAGATION_EDGES;
use crate::sdy::rule_attrs::{FACTOR_LISTS, Rule, factor_name};
use crate::sdy::shardings::SHARDING_KEY;
use crate::shared::constraints::is_array_of;
use crate::shared::dims::{number, numbers};
use crate::shared::tensor::tuple_members;

pub(crate) fn check(
    ir: &Ir,
    op: Op,
    owner: AttributeOwner,
    name: Name,
    value: Attr,
    tables: &mut SymbolTables,
) -> Verdict {
    // It is an attribute of another version.
    if Item::Attr(value).as_opaque().is_some() {
        return Ok(());
    }
    match (&*name.text(), owner) {
        (SHARDING_KEY, AttributeOwner::Op) => result_shardings(ir, op, value, tables),
        (SHARDING_KEY, _) => {
            ensure!(SHARDING.describes(value), "must be a `#sdy.sharding`");
            type_in_signature(ir, op, owner).map_or(Ok(()), |ty| check_sharding(ir, op, value, ty, tables).map(drop))
        }
        ("sdy.sharding_rule", AttributeOwner::Op) => rule(ir, op, value),
        ("sdy.propagation_edges", AttributeOwner::Op) => edges(ir, op, value),
        ("sdy.result_propagation_edges" | "sdy.block_arg_propagation_edges", AttributeOwner::Op) => {
            ensure!(value.as_array().is_some(), "must be an array");
            let is_valid = is_array_of(value, |item| PROPAGATION_EDGES.describes(item) || item.as_array().is_some());
            ensure!(is_valid, "must hold `#sdy.propagation_edges`");
            Ok(())
        }
        _ => Ok(()),
    }
}

fn type_in_signature(ir: &Ir, op: Op, owner: AttributeOwner) -> Option<Type> {
    let (inputs, results) = op.interface::<dyn Callable>(ir)?.signature(ir, op).as_function()?;
    match owner {
        AttributeOwner::Argument(index) => inputs.get(index).copied(),
        AttributeOwner::Result(index) => results.get(index).copied(),
        AttributeOwner::Op => None,
    }
}

fn result_shardings(ir: &Ir, op: Op, value: Attr, tables: &mut SymbolTables) -> Verdict {
    ensure!(SHARDING_PER_VALUE.describes(value), "must be a `#sdy.sharding_per_value`");
    let mut types = op.result_types(ir);
    match (&types[..], parts(value)) {
        // An op without results may still be put on one device.
        ([], &[only]) => return check_sharding(ir, op, only, Type::NONE, tables).map(drop),
        (&[ty], _) if let Some(members) = tuple_members(ty) => {
            ensure!(members.len() == 1, "can shard only a tuple of one member, but has `{ty}`");
            types = Types::from_slice(members);
        }
        _ => {}
    }
    check_shardings(ir, op, value, ("result", &types), tables).map(drop)
}

fn rule(ir: &Ir, op: Op, value: Attr) -> Verdict {
    let Some(rule) = Rule::of(value) else { bail!("must be a `#sdy.op_sharding_rule`") };
    ensure!(!rule.operands.is_empty(), "maps no operand");
    let mut is_used = vec![false; rule.sizes.len()];
    for (noun, mappings, types) in
        [("operand", rule.operands, op.operand_types(ir)), ("result", rule.results, op.result_types(ir))]
    {
        ensure!(
            mappings.len() == types.len(),
            "has {} for {}",
            counted(mappings.len(), "mapping"),
            counted(types.len(), noun)
        );
        for (index, (&mapping, &ty)) in mappings.iter().zip(&types).enumerate() {
            check_mapping(parts(mapping), ty, rule.sizes, &mut is_used)
                .map_err(|error| error.with_prefix(&format!("for {noun} #{index} ")))?;
        }
    }
    if let Some(unused) = is_used.iter().position(|is_used| !is_used) {
        bail!("has the factor `{}`, but maps no dimension to it", factor_name(unused as i64));
    }
    let mut special = FxHashSet::default();
    for (name, factors) in FACTOR_LISTS.into_iter().zip(rule.lists) {
        ensure!(factors.is_sorted_by(|left, right| left < right), "needs the factors of `{name}` in order, each once");
        for &factor in factors {
            ensure!((factor as usize) < rule.sizes.len(), "has no size for the factor `{}`", factor_name(factor));
            let is_alone = name == "blocked_propagation" || special.insert(factor);
            ensure!(is_alone, "has the factor `{}` in `{name}`, and in a list before that", factor_name(factor));
        }
    }
    Ok(())
}

fn check_mapping(dims: &[Attr], ty: Type, sizes: &[i64], is_used: &mut [bool]) -> Verdict {
    ensure!(!ty.is_shaped() || ty.has_static_shape(), "needs a static shape, but has `{ty}`");
    let rank = ty.rank().unwrap_or(0);
    ensure!(
        dims.len() == rank || ty == Type::UNKNOWN,
        "maps {}, but `{ty}` has {rank}",
        counted(dims.len(), "dimension")
    );
    let mut seen = FxHashSet::default();
    for factors in dims.iter().copied().map(numbers) {
        for &factor in factors {
            let name = || factor_name(factor);
            let Some(&size) = sizes.get(factor as usize) else { bail!("has no size for the factor `{}`", name()) };
            ensure!(seen.insert(factor), "uses the factor `{}` twice", name());
            ensure!(size != 1 || factors.len() == 1, "joins the factor `{}`, of size 1, with others", name());
            is_used[factor as usize] = true;
        }
    }
    Ok(())
}

fn edges(ir: &Ir, op: Op, value: Attr) -> Verdict {
    ensure!(PROPAGATION_EDGES.describes(value), "must be a `#sdy.propagation_edges`");
    let mut steps = FxHashSet::default();
    for &step in parts(value) {
        let index = number(parts(step)[0]);
        ensure!(index >= 0 && steps.insert(index), "has the step {index}, which is negative or there twice");
        for &edges in items(parts(step)[1]) {
            let mut ends = FxHashSet::default();
            for &end in &parts(edges)[1..] {
                ensure!(ends.insert(end), "has one value twice among the source and the targets of step {index}");
                let is_result = parts(end)[0] == Attr::bool(true);
                let (noun, count) =
                    if is_result { ("result", op.results(ir).len()) } else { ("operand", op.operands(ir).len()) };
                let position = number(parts(end)[1]);
                ensure!((0..count as i64).contains(&position), "names {noun} #{position} of {}", counted(count, noun));
            }
        }
    }
    Ok(())
}
