//! Giving today's ops the properties that they have today, from what older releases wrote.

use ir_core::{Attr, DYNAMIC, EnumDef, Op, PropertySpec, Rewriter, Type, Verdict, ensure};
use ir_core::{Era, constraints::AttrSyntax};

use super::age::Age;
use super::edit::{heir, needs, numbers, operands, rename, replace, set_segments, take};
use super::{extremes, linalg, loops, names, shapes, vector};
use crate::shared::mixed::count_dynamic;

pub(super) fn update(rw: &mut Rewriter<'_>, op: Op, age: Age) -> Verdict {
    let era = age.era;
    let name = op.name(rw).as_str();
    let def = op.def(rw);
    if !def.is_registered() {
        return Ok(());
    }
    // An op may show its own age, in a file that has others of another.
    let has_dense_sizes = op.attribute(rw, "operand_segment_sizes").is_some_and(|sizes| sizes.as_dense().is_some());
    let age = if has_dense_sizes { Age { oldest: age.oldest.min(15), newest: age.newest.min(15), ..age } } else { age };
    if !op.attributes(rw).is_empty() {
        rename_properties(rw, op)?;
    }
    for (index, spec) in def.properties().iter().enumerate() {
        let old = op.property_at(rw, index).filter(|&value| !spec.constraint().accepts(value));
        if let Some(value) = old.and_then(|old| of_todays_kind(spec, old, longest_list(rw, op))) {
            rw.modify(op, |ir| ir.set_property_at(op, index, Some(value)));
        }
    }
    if era <= Era::Standard {
        supply_segments(rw, op);
    }
    match name {
        "cf.switch" => switch(rw, op),
        "memref.atomic_rmw" => extremes::update_atomic_kind(rw, op, age),
        "affine.for" => loops::name_bounds(rw, op),
        "affine.delinearize_index" if op.property(rw, "static_basis").is_none() => {
            let bounds = op.operands(rw).len().saturating_sub(1);
            rw.set_attribute(op, "static_basis", Attr::i64_array(&vec![DYNAMIC; bounds]));
            Ok(())
        }
        "memref.assume_alignment" if op.results(rw).is_empty() => {
            let [memref] = operands(rw, op)?;
            let alignment = op.property(rw, "alignment");
            let state = heir(rw, op, name).operand(memref).result(memref.ty(rw));
            replace(rw, op, state.with_optional("alignment", alignment))
        }
        "linalg.yield" if op.parent(rw).is_some_and(|parent| parent.name(rw).as_str() == "tensor.pad") => {
            rename(rw, op, "tensor.yield")
        }
        _ => match op.name(rw).dialect() {
            "memref" | "tensor" => shapes::update(rw, op, era),
            "vector" => vector::update(rw, op, age),
            "linalg" => linalg::update(rw, op, age),
            _ => Ok(()),
        },
    }
}

/// No list of an old op is longer than this.
fn longest_list(rw: &Rewriter<'_>, op: Op) -> usize {
    op.def(rw).operands().len() + op.def(rw).results().len() + op.successors(rw).len() + 1
}

fn rename_properties(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let name = op.name(rw).as_str();
    let def = op.def(rw);
    for &(_, old, new) in names::PROPERTIES.iter().filter(|row| row.0 == name) {
        if op.property(rw, new).is_none()
            && let Some(value) = take(rw, op, old)
        {
            rw.set_attribute(op, new, value);
        }
    }
    let lists = [
        ("operand_segment_sizes", def.operand_segments(), def.operands().len()),
        ("result_segment_sizes", def.result_segments(), def.results().len()),
    ];
    for (old, index, groups) in lists {
        let Some((index, list)) = index.and_then(|index| Some((index, take(rw, op, old)?))) else { continue };
        let mut sizes =
            numbers(list, longest_list(rw, op)).ok_or_else(|| needs(&format!("a size per group in `{old}`")))?;
        ensure!(sizes.iter().all(|size| (0..=i32::MAX.into()).contains(size)), "has an impossible size in `{old}`");
        // Ops have gained and lost groups only at the end.
        ensure!(sizes.iter().skip(groups).all(|&size| size == 0), "has operands that it no longer takes");
        sizes.resize(groups, 0);
        rw.modify(op, |ir| ir.set_property_at(op, index, Some(Attr::int_array(Type::I32, &sizes))));
    }
    // The operands of its one successor are all that it has.
    let sizes = [0, op.operands(rw).len() as i64];
    if name == "cf.br" && op.attribute(rw, "operand_segment_sizes").and_then(Attr::as_int_array) == Some(&sizes) {
        take(rw, op, "operand_segment_sizes");
    }
    Ok(())
}

/// Lists of numbers have become dense arrays, and strings have become enums.
fn of_todays_kind(spec: &PropertySpec, old: Attr, longest: usize) -> Option<Attr> {
    match spec.constraint().syntax() {
        AttrSyntax::DenseArray(element) if old.as_int_array().is_none() && element.is_integer() => {
            let mut list = numbers(old, longest)?;
            // Sizes had a marker of their own; offsets and strides already had today's.
            if matches!(spec.name(), "static_sizes" | "static_low" | "static_high") {
                for number in list.iter_mut().filter(|number| **number == -1) {
                    *number = DYNAMIC;
                }
            }
            Some(Attr::int_array(element, &list))
        }
        AttrSyntax::Enum(def) => enum_case(def, old),
        AttrSyntax::Array if spec.name() == "iterator_types" => {
            let mut kinds = [&crate::linalg::attrs::ITERATOR, &crate::vector::attrs::ITERATOR].into_iter();
            kinds.find_map(|def| {
                let items: Option<Vec<Attr>> = old.as_array()?.iter().map(|&item| enum_case(def, item)).collect();
                Some(Attr::array(&items?)).filter(|&list| spec.constraint().accepts(list))
            })
        }
        _ => None,
    }
}

/// The case that a string names.
pub(super) fn enum_case(def: &'static EnumDef, string: Attr) -> Option<Attr> {
    let case = string.as_str()?;
    Some(Attr::enumeration(def, def.value_of(names::renamed_case(def.name(), &case).unwrap_or(&case))?))
}

/// Some ops told their groups of operands apart without sizes.
fn supply_segments(rw: &mut Rewriter<'_>, op: Op) {
    let Some(index) = op.def(rw).operand_segments() else { return };
    let sizes = op.property_at(rw, index).and_then(Attr::as_int_array);
    if !sizes.is_some_and(|sizes| sizes.iter().all(|&size| size == 0)) {
        return;
    }
    let count = op.operands(rw).len() as i64;
    match (op.name(rw).as_str(), op.results(rw)) {
        ("cf.cond_br", _) if count == 1 => set_segments(rw, op, &[1, 0, 0]),
        ("linalg.fill" | "linalg.copy", _) if count == 2 => set_segments(rw, op, &[1, 1]),
        ("memref.alloc" | "memref.alloca", [memref]) => {
            let extents = count.min(count_dynamic(memref.ty(rw).shape().unwrap_or_default()) as i64);
            set_segments(rw, op, &[extents, count - extents]);
        }
        _ => {}
    }
}

/// LLVM 13 said where the operands of each case start, not how many they are.
fn switch(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    if op.property(rw, "case_operand_segments").is_some() {
        return Ok(());
    }
    let cases = op.successors(rw).len().saturating_sub(1);
    let starts = take(rw, op, "case_operand_offsets").map_or(Some(Vec::new()), |list| numbers(list, cases));
    let mut bounds = starts.filter(|starts| starts.len() == cases).ok_or_else(|| needs("`case_operand_segments`"))?;
    bounds.push(op.operand_range(rw, 2).len() as i64);
    ensure!(bounds[0] == 0 && bounds.is_sorted(), "needs `case_operand_offsets` that rise from 0");
    let sizes: Vec<i64> = bounds.windows(2).map(|pair| pair[1] - pair[0]).collect();
    rw.set_attribute(op, "case_operand_segments", Attr::int_array(Type::I32, &sizes));
    Ok(())
}
