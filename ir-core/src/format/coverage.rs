//! Checking that a format says all that is needed to read its op back, and planning how to find the rest.

use super::tokens::Compiled;
use super::{Element, Format, TypeList};
use crate::def::{Derivation, Part};
use crate::{OpDef, Type};

/// Every element that a format spells, nested ones included.
#[derive(Clone, Copy)]
struct Spelled<'a>(&'a [Element]);

impl Spelled<'_> {
    fn has(self, test: impl Fn(&Element) -> bool) -> bool {
        self.0.iter().any(test)
    }

    fn has_all_operands(self) -> bool {
        self.has(|element| matches!(element, Element::AllOperands))
    }

    fn has_types(self, list: TypeList) -> bool {
        self.has(|element| match *element {
            Element::Types(given) | Element::UnnamedType(given, _) => given == list,
            Element::FunctionalType(inputs, results) => inputs == list || results == list,
            _ => false,
        })
    }

    fn has_type_of(self, part: Part) -> bool {
        match part {
            Part::Operand(group) => self.has_types(TypeList::AllOperands) || self.has_types(TypeList::Operand(group)),
            Part::Result(group) => self.has_types(TypeList::AllResults) || self.has_types(TypeList::Result(group)),
            Part::Property(_) => true,
        }
    }

    /// Each group of operands, regions and successors must stand somewhere.
    fn check_groups(self, def: &OpDef) -> Compiled<()> {
        let require = |noun: &str, name: &str, is_it: &dyn Fn(&Element) -> bool| {
            if self.has(is_it) { Ok(()) } else { Err(format!("the format lacks the {noun} `{name}`")) }
        };
        for (group, spec) in def.operands().iter().enumerate() {
            require("operand", spec.name(), &|element| match *element {
                Element::Operand(given) => given == group,
                ref other => matches!(other, Element::AllOperands),
            })?;
        }
        for (group, spec) in def.regions().iter().enumerate() {
            require("region", spec.name(), &|element| match *element {
                Element::Region(given) => given == group,
                ref other => matches!(other, Element::AllRegions),
            })?;
        }
        for (group, spec) in def.successors().iter().enumerate() {
            require("successor", spec.name(), &|element| match *element {
                Element::Successor(given) => given == group,
                ref other => matches!(other, Element::AllSuccessors),
            })?;
        }
        Ok(())
    }

    /// For each property, whether the text gives it outside `attr-dict`: by name, or as the lengths of lists.
    fn properties(self, def: &OpDef) -> Vec<bool> {
        let named = self.0.iter().filter_map(|element| match *element {
            Element::Property { index, .. } => Some(index),
            _ => None,
        });
        let lengths = def
            .operands()
            .iter()
            .filter_map(|spec| spec.inner_sizes())
            .chain(def.operand_segments().filter(|_| !self.has_all_operands()))
            .chain(def.result_segments().filter(|_| !self.has_types(TypeList::AllResults)));
        let mut is_spelled = vec![false; def.properties().len()];
        for index in named.chain(lengths) {
            is_spelled[index] = true;
        }
        is_spelled
    }
}

/// The type that a step of the plan takes for granted, where the constraint allows others too.
fn assumed_type(def: &OpDef, (part, derivation): (Part, Derivation)) -> Option<(Part, Type)> {
    let (spec, ty) = match (part, derivation) {
        (Part::Operand(group), Derivation::Fixed(ty)) => (&def.operands()[group], ty),
        (Part::Result(group), Derivation::Fixed(ty)) => (&def.results()[group], ty),
        _ => return None,
    };
    (!spec.constraint().is_exact()).then_some((part, ty))
}

/// The format of `elements`. `spelled` lists them with all that is nested in them.
pub(super) fn complete(def: &OpDef, elements: Vec<Element>, spelled: &[Element]) -> Compiled<Format> {
    let spelled = Spelled(spelled);
    if !spelled.has(|element| matches!(element, Element::AttrDict { .. })) {
        return Err("the format lacks `attr-dict`".into());
    }
    spelled.check_groups(def)?;

    let mut known: Vec<Part> = def.value_parts().filter(|&part| spelled.has_type_of(part)).collect();
    let type_plan = def.plan_types(&mut known);
    let (inferred, lacking): (Vec<Part>, Vec<Part>) = def
        .value_parts()
        .filter(|part| !known.contains(part))
        .partition(|part| matches!(part, Part::Result(_)) && def.hooks().infer.is_some());
    if !lacking.is_empty() {
        let problem = |&part| format!("the format neither gives nor implies the type of `{}`", def.part_name(part));
        return Err(lacking.iter().map(problem).collect::<Vec<_>>().join("; "));
    }
    let is_read = |element: &&Element| !matches!(element, Element::Space | Element::Newline | Element::Text(_));
    Ok(Format {
        fit: super::fit::Fit::Depends,
        has_directives: has_directive(&elements),
        read_elements: elements.iter().filter(is_read).cloned().collect(),
        elements,
        assumed_types: type_plan.iter().filter_map(|&step| assumed_type(def, step)).collect(),
        type_plan,
        infers_results: !inferred.is_empty(),
        spelled_properties: spelled.properties(def),
        has_prop_dict: spelled.has(|element| matches!(element, Element::PropDict)),
        has_all_operands: spelled.has_all_operands(),
        has_all_operand_types: spelled.has_types(TypeList::AllOperands),
        has_all_result_types: spelled.has_types(TypeList::AllResults),
    })
}

fn has_directive(elements: &[Element]) -> bool {
    elements.iter().any(|element| match element {
        Element::Custom { .. } => true,
        Element::Optional(group) => has_directive(&group.present) || has_directive(&group.absent),
        Element::Oilist(clauses) => clauses.iter().any(|clause| has_directive(&clause.elements)),
        _ => false,
    })
}
