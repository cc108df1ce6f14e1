//! What follows from a definition, worked out once so that the loops over ops need not.

use super::{Arity, OpDef, ValueSpec};
use crate::verify::Shortcut;

fn is_fixed(specs: &[ValueSpec], segments: Option<usize>) -> bool {
    segments.is_none() && specs.iter().all(|spec| spec.arity == Arity::One)
}

/// The numbers of some properties, where the op has them.
#[derive(Clone, Copy, Default)]
pub(crate) struct SymbolProperties {
    pub name: Option<usize>,
    pub visibility: Option<usize>,
    pub argument_attributes: Option<usize>,
    pub result_attributes: Option<usize>,
}

impl OpDef {
    pub(super) fn derive_facts(&mut self) {
        self.is_registered = true;
        self.has_fixed_operands = is_fixed(&self.operands, self.operand_segments);
        self.has_fixed_results = is_fixed(&self.results, self.result_segments);
        let mut varying = (0..self.operands.len()).filter(|&group| self.operands[group].arity != Arity::One);
        self.only_varying_operand =
            varying.next().filter(|_| varying.next().is_none() && self.operand_segments.is_none());

        self.symbol_properties = SymbolProperties {
            name: self.property_index("sym_name"),
            visibility: self.property_index("sym_visibility"),
            argument_attributes: self.property_index("arg_attrs"),
            result_attributes: self.property_index("res_attrs"),
        };
        self.is_tied_to_parent |= !self.parents.is_empty();
        self.shortcut = Shortcut::for_def(self);

        self.property_order = (0..self.properties.len()).collect();
        self.property_order.sort_by_key(|&index| self.properties[index].name);
        let required = self.properties.iter().enumerate().filter(|(_, spec)| !spec.is_optional);
        self.defaults = required.filter_map(|(index, spec)| Some((index, spec.default?))).collect();
        self.result_plan = self.plan_results();
    }
}
