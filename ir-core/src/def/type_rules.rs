//! Relations between the types of an op's parts. The verifier checks them, and formats and builders
//! use them to work out the types that are not given.

use super::{Arity, OpDef, Traits, group_range};
use crate::{Diagnostic, Ir, OpState, Type, Types};

/// An operand group, a result group or a property, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Operand(usize),
    Result(usize),
    Property(usize),
}

pub enum TypeRule {
    Same(Vec<Part>),
    Derived { target: Part, source: Part, is_list: bool, derive: Box<dyn Fn(Type) -> Option<Types> + Send + Sync> },
}

/// One step that finds the type of a part.
#[derive(Clone, Copy, Debug)]
pub enum Derivation {
    /// Its constraint allows one type.
    Fixed(Type),
    /// It has the type of another part.
    Same(Part),
    /// The rule with this number gives it.
    Rule(usize),
}

impl OpDef {
    pub(crate) fn part(&self, name: &str) -> Option<Part> {
        let operand = self.operands.iter().position(|spec| spec.name == name).map(Part::Operand);
        let result = || self.results.iter().position(|spec| spec.name == name).map(Part::Result);
        operand.or_else(result).or_else(|| self.property_index(name).map(Part::Property))
    }

    pub(crate) fn part_name(&self, part: Part) -> &'static str {
        match part {
            Part::Operand(group) => self.operands[group].name,
            Part::Result(group) => self.results[group].name,
            Part::Property(index) => self.properties[index].name,
        }
    }

    pub(crate) fn value_parts(&self) -> impl Iterator<Item = Part> + use<> {
        (0..self.operands.len()).map(Part::Operand).chain((0..self.results.len()).map(Part::Result))
    }

    fn derivation(&self, target: Part, known: &[Part]) -> Option<Derivation> {
        let is_source = |part: &Part| known.contains(part) || matches!(part, Part::Property(_));
        let is_operand = |part: &Part| matches!(part, Part::Operand(_));
        // A group that may be empty is the last choice, as it may have no type to give.
        let best = |parts: &mut dyn Iterator<Item = Part>| {
            parts.min_by_key(|&part| self.arity(part) != Arity::One).map(Derivation::Same)
        };
        let by_rule = self.type_rules.iter().enumerate().find_map(|(number, rule)| match rule {
            TypeRule::Same(parts) if parts.contains(&target) => best(&mut parts.iter().copied().filter(is_source)),
            TypeRule::Derived { target: derived, source, .. } if *derived == target && is_source(source) => {
                Some(Derivation::Rule(number))
            }
            _ => None,
        });
        let fixed = match target {
            Part::Operand(group) => self.operands[group].constraint.implied_type(),
            Part::Result(group) => self.results[group].constraint.implied_type(),
            Part::Property(_) => None,
        };
        fixed.map(Derivation::Fixed).or(by_rule).or_else(|| {
            let shares =
                |part: &Part| self.has(Traits::SAME_TYPE) || self.has(Traits::SAME_OPERAND_TYPES) && is_operand(part);
            shares(&target).then(|| best(&mut known.iter().copied().filter(shares)))?
        })
    }

    pub(crate) fn arity(&self, part: Part) -> Arity {
        match part {
            Part::Operand(group) => self.operands[group].arity,
            Part::Result(group) => self.results[group].arity,
            Part::Property(_) => Arity::One,
        }
    }

    /// The steps that find as many types as can be found from the `known` ones, which it extends.
    pub(crate) fn plan_types(&self, known: &mut Vec<Part>) -> Vec<(Part, Derivation)> {
        let mut plan = Vec::new();
        while let Some(step) = self
            .value_parts()
            .filter(|part| !known.contains(part))
            .find_map(|part| Some((part, self.derivation(part, known)?)))
        {
            known.push(step.0);
            plan.push(step);
        }
        plan
    }

    /// Takes one step. `count` is how many values `target` has, and `type_of` gives a part's first type.
    #[inline]
    pub(crate) fn derive(
        &self,
        (target, derivation): (Part, Derivation),
        count: usize,
        type_of: impl Fn(Part) -> Option<Type>,
    ) -> Result<Types, Diagnostic> {
        let source_type = |source| {
            type_of(source).ok_or_else(|| {
                let target = self.part_name(target);
                let source = self.part_name(source);
                Diagnostic::error(format!("takes the type of `{target}` from `{source}`, which has none"))
            })
        };
        let ty = match derivation {
            Derivation::Fixed(ty) => ty,
            Derivation::Same(_) if count == 0 => return Ok(Types::new()),
            Derivation::Same(source) => source_type(source)?,
            Derivation::Rule(number) => {
                let TypeRule::Derived { source, is_list, derive, .. } = &self.type_rules[number] else {
                    unreachable!("plans name only derived rules")
                };
                if count == 0 && !is_list {
                    return Ok(Types::new());
                }
                let from = source_type(*source)?;
                let types = derive(from).ok_or_else(|| {
                    let target = self.part_name(target);
                    let source = self.part_name(*source);
                    Diagnostic::error(format!(
                        "cannot have `{source}` of type `{from}`: no type of `{target}` follows from it"
                    ))
                })?;
                if *is_list {
                    return Ok(types);
                }
                types[0]
            }
        };
        Ok(Types::from_elem(ty, count))
    }

    /// The result types of a new op, or `None` if the definition does not determine them.
    pub fn infer_result_types(&self, ir: &Ir, state: &OpState) -> Option<Result<Types, Diagnostic>> {
        if let Some(infer) = &self.hooks.infer {
            return Some(infer(ir, state));
        }
        let plan = self.result_plan.as_ref()?;
        let mut groups: smallvec::SmallVec<[Types; 2]> = self.results.iter().map(|_| Types::new()).collect();
        let sizes = self.operand_segments.and_then(|index| state.property_at(index));
        for &step in plan {
            let Part::Result(group) = step.0 else { continue };
            let derived = self.derive(step, usize::from(self.results[group].arity == Arity::One), |part| match part {
                Part::Operand(group) => {
                    let range = group_range(&self.operands, sizes, state.operands.len(), group);
                    state.operands[range].first().map(|operand| operand.ty(ir))
                }
                Part::Result(group) => groups[group].first().copied(),
                Part::Property(index) => state.property_at(index)?.ty(),
            });
            match derived {
                Ok(types) => groups[group] = types,
                Err(error) => return Some(Err(error)),
            }
        }
        Some(Ok(groups.into_iter().flatten().collect()))
    }

    /// The steps from the operands to all results, if there are such.
    pub(super) fn plan_results(&self) -> Option<Vec<(Part, Derivation)>> {
        let mut known: Vec<Part> = (0..self.operands.len()).map(Part::Operand).collect();
        Some(self.plan_types(&mut known)).filter(|plan| plan.len() == self.results.len())
    }
}
