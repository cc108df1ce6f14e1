//! From what a format has read to the op's parts.

use ir_core::internal::methods::*;
use std::ops::Range;

use ir_core::internal::{Derivation, Format, Part, TypeList, group_range};
use ir_core::{Arity, Attr, Diagnostic, Ir, Type, Types, counted};
use smallvec::SmallVec;

use super::Reader;
use crate::grammar::{Input, Parsed};

#[inline]
fn list_of(part: Part) -> Option<TypeList> {
    match part {
        Part::Operand(group) => Some(TypeList::Operand(group)),
        Part::Result(group) => Some(TypeList::Result(group)),
        Part::Property(_) => None,
    }
}

impl Reader<'_> {
    pub(super) fn finish(&mut self, input: &mut Input<'_, '_>, format: &Format) -> Parsed<()> {
        let def = self.def;
        let state = input.state();
        let operand_lists = || (0..def.operands().len()).map(TypeList::Operand);
        let result_lists = || (0..def.results().len()).map(TypeList::Result);
        if format.has_all_operands || format.has_all_operand_types || format.has_all_result_types {
            self.distribute_wholes(format);
        }
        for &step in &format.type_plan {
            let (list, count) = match step.0 {
                Part::Operand(group) => (TypeList::Operand(group), self.operands_of(TypeList::Operand(group)).len()),
                Part::Result(group) => {
                    (TypeList::Result(group), usize::from(def.results()[group].arity() == Arity::One))
                }
                Part::Property(_) => continue,
            };
            // The usual step, one type that the text gave elsewhere, needs no copy.
            if let (Derivation::Same(source), 1) = (step.1, count)
                && let Some(source) = list_of(source).map(|list| self.groups[self.group_of(list).0].types.clone())
                && !source.is_empty()
            {
                let group = self.group_of(list).0;
                self.groups[group].types = source.start..source.start + 1;
                continue;
            }
            let derived = def.derive(step, count, |source| match source {
                Part::Property(index) => self.op.property_at(index)?.ty(),
                _ => self.types_of(list_of(source)?).first().copied(),
            });
            self.set_types(list, &derived.map_err(|error| state.report(self.blame(error)))?);
        }
        let wholes = (format.has_all_operands, format.has_all_operand_types);
        for group in &self.groups[..def.operands().len()] {
            if group.operands.len() != group.types.len() {
                return Err(state.report(self.miscounted(group.operands.len(), group.types.len())));
            }
            for (operand, ty) in group.operands.clone().zip(group.types.clone()) {
                self.op.operands.push(state.resolve(self.operands[operand as usize], self.types[ty as usize])?);
            }
        }
        if let Some(index) = def.operand_segments().filter(|&index| self.op.property_at(index).is_none()) {
            let sizes: SmallVec<[i64; 8]> = operand_lists().map(|list| self.operands_of(list).len() as i64).collect();
            self.op.set_property_at(index, Some(Attr::int_array(Type::I32, &sizes)));
        }
        let given = (self.operands_of(TypeList::AllOperands).len(), self.types_of(TypeList::AllOperands).len());
        let count = self.op.operands.len();
        if wholes.0 && given.0 != count || wholes.1 && given.1 != count {
            return Err(state.report(
                self.miscounted(if wholes.0 { given.0 } else { count }, if wholes.1 { given.1 } else { count }),
            ));
        }
        if !def.regions().is_empty() || !def.successors().is_empty() {
            self.place_regions_and_successors(&mut state.ir);
        }
        if format.has_all_result_types {
            self.op.result_types = self.types_of(TypeList::AllResults).into();
        } else if format.infers_results {
            let inferred = def.infer_result_types(&state.ir, self.op).unwrap_or(Ok(Types::new()));
            self.op.result_types = inferred.map_err(|error| state.report(self.blame(error)))?;
        } else {
            for group in &self.groups[def.operands().len()..][..def.results().len()] {
                for ty in group.types.clone() {
                    self.op.result_types.push(self.types[ty as usize]);
                }
            }
        }
        if let Some(index) = def.result_segments().filter(|&index| self.op.property_at(index).is_none()) {
            let sizes: Vec<i64> = result_lists().map(|list| self.types_of(list).len() as i64).collect();
            self.op.set_property_at(index, Some(Attr::int_array(Type::I32, &sizes)));
        }
        Ok(())
    }

    /// Shares out what `operands`, `type(operands)` and `type(results)` gave among the groups.
    fn distribute_wholes(&mut self, format: &Format) {
        let def = self.def;
        let operand_groups = self.def.operands().len();
        let within = |whole: &Range<u32>, part: Range<usize>| {
            (whole.start + part.start as u32).min(whole.end)..(whole.start + part.end as u32).min(whole.end)
        };
        let sizes = |index: Option<usize>| self.op.property_at(index?);
        let operand_sizes = sizes(def.operand_segments());
        let result_sizes = sizes(def.result_segments());
        let [operands, results] =
            [TypeList::AllOperands, TypeList::AllResults].map(|list| self.groups[self.group_of(list).0].clone());
        let mut next = 0;
        for group in 0..operand_groups {
            if format.has_all_operands {
                let part = group_range(def.operands(), operand_sizes, operands.operands.len(), group);
                self.groups[group].operands = within(&operands.operands, part);
            }
            let part = next..next + self.groups[group].operands.len();
            next = part.end;
            if format.has_all_operand_types {
                self.groups[group].types = within(&operands.types, part);
            }
        }
        for group in (0..def.results().len()).filter(|_| format.has_all_result_types) {
            let part = group_range(def.results(), result_sizes, results.types.len(), group);
            self.groups[operand_groups + group].types = within(&results.types, part);
        }
    }

    fn place_regions_and_successors(&mut self, ir: &mut Ir) {
        let fixed = self.def.regions().iter().filter(|spec| spec.arity() == Arity::One).count();
        // A region in an optional group that the text left out is there, but empty.
        for group in 0..fixed {
            let is_missing = !self.regions.iter().any(|entry| entry.0 == group);
            if is_missing && self.regions.iter().filter(|entry| entry.0 <= group).count() <= group {
                self.regions.push((group, ir.create_region()));
            }
        }
        self.regions.sort_by_key(|entry| entry.0);
        self.successors.sort_by_key(|entry| entry.0);
        self.op.regions.extend(self.regions.iter().map(|entry| entry.1));
        self.op.successors.extend(self.successors.iter().map(|entry| entry.1));
    }

    #[cold]
    fn blame(&self, error: Diagnostic) -> Diagnostic {
        error.with_prefix(&format!("`{}` ", self.op.name)).at(self.op.location)
    }

    #[cold]
    fn miscounted(&self, operands: usize, types: usize) -> Diagnostic {
        self.blame(Diagnostic::error(format!(
            "has {} here, but {} for them",
            counted(operands, "operand"),
            counted(types, "type")
        )))
    }
}
