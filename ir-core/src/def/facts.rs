//! What follows from a definition, worked out once so that the loops over ops need not.

use super::{Arity, OpDef, Traits, ValueSpec};

fn is_fixed(specs: &[ValueSpec], segments: Option<usize>) -> bool {
    segments.is_none() && specs.iter().all(|spec| spec.arity == Arity::One)
}

impl OpDef {
    pub(super) fn derive_facts(&mut self) {
        self.is_registered = true;
        self.has_fixed_operands = is_fixed(&self.operands, self.operand_segments);
        self.has_fixed_results = is_fixed(&self.results, self.result_segments);
        let mut varying = (0..self.operands.len()).filter(|&group| self.operands[group].arity != Arity::One);
        self.only_varying_operand =
            varying.next().filter(|_| varying.next().is_none() && self.operand_segments.is_none());

        let stands_alone = self.regions.is_empty()
            && self.successors.is_empty()
            && self.parents.is_empty()
            && self.hooks.verify_regions.is_empty();
        self.is_simple = stands_alone
            && self.has_fixed_operands
            && self.has_fixed_results
            && self.hooks.verify_symbols.is_none()
            && !self.traits.intersects(Traits::TERMINATOR | Traits::SYMBOL | Traits::SYMBOL_TABLE | Traits::ISOLATED);
        self.is_statement = stands_alone
            && matches!(self.operands[..], [ValueSpec { arity: Arity::Variadic, inner_sizes: None, .. }])
            && self.results.is_empty()
            && self.type_rules.is_empty()
            && self.traits.is_empty();

        self.property_order = (0..self.properties.len()).collect();
        self.property_order.sort_by_key(|&index| self.properties[index].name);
        let required = self.properties.iter().enumerate().filter(|(_, spec)| !spec.is_optional);
        self.defaults = required.filter_map(|(index, spec)| Some((index, spec.default?))).collect();
        self.result_plan = self.plan_results();
    }
}
