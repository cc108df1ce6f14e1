//! Checking an op's operands, results, properties, regions and successors against its definition.

use crate::def::{Part, TypeRule};
use crate::{Arity, Attr, GroupSpec, Ir, Op, OpDef, Type, Value, ValueSpec, Verdict, bail, counted, ensure};

pub(super) fn check(ir: &Ir, op: Op, def: &OpDef) -> Verdict {
    check_count(def.regions(), op.regions(ir).len(), "region")?;
    check_count(def.successors(), op.successors(ir).len(), "successor")?;
    check_properties(ir, op, def)?;
    let sizes = |index: Option<usize>| op.property_at(ir, index?)?.as_int_array();
    check_values(ir, def.operands(), sizes(def.operand_segments()), op.operands(ir), "operand")?;
    check_values(ir, def.results(), sizes(def.result_segments()), op.results(ir), "result")?;
    for (group, spec) in def.operands().iter().enumerate() {
        if let Some(inner) = sizes(spec.inner_sizes()) {
            let count = op.operand_group(ir, group).len();
            ensure!(
                sums_to(inner, count),
                "has {} in `{}`, which the sizes {inner:?} do not add up to",
                counted(count, "operand"),
                spec.name()
            );
        }
    }
    for (group, spec) in def.regions().iter().enumerate().filter(|(_, spec)| spec.needs_one_block()) {
        for region in op.region_group(ir, group) {
            ensure!(
                region.only_block(ir).is_some(),
                "needs exactly one block in its region `{}`, not {}",
                spec.name(),
                region.blocks(ir).count()
            );
        }
    }
    def.type_rules().iter().try_for_each(|rule| check_rule(ir, op, def, rule))
}

#[inline]
fn check_count(specs: &[GroupSpec], count: usize, noun: &str) -> Verdict {
    if specs.last().is_some_and(|last| last.arity() != Arity::One) {
        ensure!(count >= specs.len() - 1, "takes at least {}, but has {count}", counted(specs.len() - 1, noun));
    } else {
        ensure!(count == specs.len(), "takes {}, but has {count}", counted(specs.len(), noun));
    }
    Ok(())
}

fn check_properties(ir: &Ir, op: Op, def: &OpDef) -> Verdict {
    for (index, spec) in def.properties().iter().enumerate() {
        let name = spec.name();
        let constraint = spec.constraint();
        match op.property_at(ir, index) {
            Some(value) => ensure!(
                constraint.accepts(value),
                "needs its property `{name}` to be {}, but it is `{}`",
                constraint.summary(),
                brief(value)
            ),
            None => ensure!(spec.is_optional(), "needs the property `{name}`: {}", constraint.summary()),
        }
    }
    Ok(())
}

fn brief(attr: Attr) -> String {
    const LONGEST: usize = 120;
    let text = attr.to_string();
    text.char_indices().nth(LONGEST).map_or_else(|| text.clone(), |(end, _)| format!("{}...", &text[..end]))
}

fn sums_to(sizes: &[i64], total: usize) -> bool {
    sizes.iter().try_fold(0usize, |sum, &size| sum.checked_add(size.try_into().ok()?)) == Some(total)
}

fn check_values(ir: &Ir, specs: &[ValueSpec], sizes: Option<&[i64]>, values: &[Value], noun: &str) -> Verdict {
    let count = values.len();
    let varying = specs.iter().filter(|spec| spec.arity() != Arity::One).count();
    let fixed = specs.len() - varying;
    if let Some(sizes) = sizes {
        ensure!(
            sizes.len() == specs.len(),
            "needs {} in `{noun}SegmentSizes`, but has {}",
            counted(specs.len(), "size"),
            sizes.len()
        );
        ensure!(
            sums_to(sizes, count),
            "has {}, which `{noun}SegmentSizes` {sizes:?} does not add up to",
            counted(count, noun)
        );
    } else if varying == 0 {
        ensure!(count == fixed, "takes {}, but has {count}", counted(fixed, noun));
    } else {
        ensure!(count >= fixed, "takes at least {}, but has {count}", counted(fixed, noun));
        ensure!((count - fixed).is_multiple_of(varying), "needs its variadic {noun} groups to have one size");
    }
    let mut rest = values;
    for (position, spec) in specs.iter().enumerate() {
        let size = match (sizes, spec.arity()) {
            (Some(sizes), _) => sizes[position] as usize,
            (None, Arity::One) => 1,
            (None, _) => (count - fixed) / varying,
        };
        let name = spec.name();
        ensure!(spec.arity() != Arity::One || size == 1, "takes one {noun} as `{name}`, but has {size}");
        ensure!(spec.arity() != Arity::Optional || size <= 1, "takes at most one {noun} as `{name}`, but has {size}");
        let group;
        (group, rest) = rest.split_at(size);
        for value in group {
            let ty = value.ty(ir);
            ensure!(
                spec.constraint().accepts(ty),
                "needs its {noun} `{name}` to be {}, but it is `{ty}`",
                spec.constraint().summary()
            );
        }
    }
    Ok(())
}

fn types_of(ir: &Ir, op: Op, part: Part) -> impl Iterator<Item = Type> {
    let (values, property) = match part {
        Part::Operand(group) => (op.operand_group(ir, group), None),
        Part::Result(group) => (op.result_group(ir, group), None),
        Part::Property(index) => (&[][..], op.property_at(ir, index).and_then(Attr::ty)),
    };
    values.iter().map(|value| value.ty(ir)).chain(property)
}

fn check_rule(ir: &Ir, op: Op, def: &OpDef, rule: &TypeRule) -> Verdict {
    match rule {
        TypeRule::Same(parts) => {
            let mut first = None;
            for &part in parts {
                for ty in types_of(ir, op, part) {
                    let (first_part, first_type) = *first.get_or_insert((part, ty));
                    let names = || (def.part_name(first_part), def.part_name(part));
                    ensure!(
                        ty == first_type,
                        "needs `{}` and `{}` to have one type, but they are `{first_type}` and `{ty}`",
                        names().0,
                        names().1
                    );
                }
            }
        }
        TypeRule::Derived { target, source, is_list, derive } => {
            let Some(from) = types_of(ir, op, *source).next() else { return Ok(()) };
            let found: crate::Types = types_of(ir, op, *target).collect();
            let target = def.part_name(*target);
            let source = def.part_name(*source);
            if found.is_empty() && !is_list {
                return Ok(());
            }
            let Some(wanted) = derive(from) else {
                if def.is_partly_known() {
                    return Ok(());
                }
                bail!("cannot have `{source}` of type `{from}`: no type of `{target}` follows from it")
            };
            let agrees = if *is_list { found == wanted } else { found.iter().all(|ty| *ty == wanted[0]) };
            ensure!(
                agrees,
                "has `{source}` of type `{from}`, so `{target}` must be {}, but it is {}",
                quoted(&wanted),
                quoted(&found)
            );
        }
    }
    Ok(())
}

fn quoted(types: &[Type]) -> String {
    let list = types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    if types.len() == 1 { format!("`{list}`") } else { format!("`({list})`") }
}
