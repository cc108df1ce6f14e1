//! Reading ops.

use std::ops::Range;

use super::data::OpExtra;
use super::misuse::lacks;
use super::{Block, Ir, Op, Region, Value};
use crate::def::{Arity, group_range};
use crate::{Attr, Diagnostic, Location, Name, OpDef, OpName, OpView, Traits, Type, Types};

/// What an op is.
impl Op {
    /// Its name, such as `arith.addi`.
    #[inline]
    pub fn name(self, ir: &Ir) -> OpName {
        ir.op_data(self).name
    }

    /// Its definition.
    #[inline]
    pub fn def(self, ir: &Ir) -> &'static OpDef {
        self.name(ir).def()
    }

    /// Whether its definition has all of `traits`. An unregistered op has none.
    #[inline]
    pub fn has(self, ir: &Ir, traits: Traits) -> bool {
        self.def(ir).has(traits)
    }

    /// Whether it has `traits`, or might: it is unregistered, or C++ decides that.
    #[inline]
    pub fn might_have(self, ir: &Ir, traits: Traits) -> bool {
        self.def(ir).might_have(traits)
    }

    /// Its implementation of the interface `I`, such as `dyn Branch`: that of its definition, or else one that the
    /// context [attaches](crate::Context::with_interface).
    #[inline]
    pub fn interface<I: ?Sized + 'static>(self, ir: &Ir) -> Option<&'static I> {
        let name = self.name(ir);
        name.def().interface().or_else(|| ir.context().attached_interface(name))
    }

    /// Whether it is a `V`.
    #[inline]
    pub fn is<V: OpView>(self, ir: &Ir) -> bool {
        V::accepts(self.name(ir))
    }

    /// The op as a `V`, if it is one.
    #[inline]
    pub fn cast<V: OpView>(self, ir: &Ir) -> Option<V> {
        self.is::<V>(ir).then(|| V::wrap(self))
    }

    /// Where it comes from.
    #[inline]
    pub fn location(self, ir: &Ir) -> Location {
        ir.op_data(self).location
    }

    /// An error at this op, which starts with its name.
    #[cold]
    pub fn error(self, ir: &Ir, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("`{}` {message}", self.name(ir))).at(self.location(ir))
    }

    #[inline]
    pub(super) fn extra(self, ir: &Ir) -> Option<&OpExtra> {
        ir.op_data(self).extra(ir)
    }
}

/// Operands and results. A *group* is one entry of the definition, which may stand for many values.
impl Op {
    /// All operands.
    #[inline]
    pub fn operands(self, ir: &Ir) -> &[Value] {
        let data = ir.op_data(self);
        &data.values[data.result_count as usize..]
    }

    /// The operand at `index`.
    #[inline]
    pub fn operand(self, ir: &Ir, index: usize) -> Value {
        let operands = self.operands(ir);
        *operands.get(index).unwrap_or_else(|| lacks(self.name(ir), "operand", index, operands.len()))
    }

    /// All results.
    #[inline]
    pub fn results(self, ir: &Ir) -> &[Value] {
        let data = ir.op_data(self);
        &data.values[..data.result_count as usize]
    }

    /// The result at `index`.
    #[inline]
    pub fn result(self, ir: &Ir, index: usize) -> Value {
        let results = self.results(ir);
        *results.get(index).unwrap_or_else(|| lacks(self.name(ir), "result", index, results.len()))
    }

    /// The type of the result at `index`.
    #[inline]
    pub fn result_type(self, ir: &Ir, index: usize) -> Type {
        self.result(ir, index).ty(ir)
    }

    /// The types of all operands.
    pub fn operand_types(self, ir: &Ir) -> Types {
        ir.types_of(self.operands(ir))
    }

    /// The types of all results.
    pub fn result_types(self, ir: &Ir) -> Types {
        ir.types_of(self.results(ir))
    }

    /// Whether no result is used.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        self.results(ir).iter().all(|result| result.is_unused(ir))
    }

    /// The positions among the operands of the definition's group number `group`.
    pub fn operand_range(self, ir: &Ir, group: usize) -> Range<usize> {
        let def = self.def(ir);
        let sizes = def.operand_segments().and_then(|index| self.property_at(ir, index));
        group_range(def.operands(), sizes, self.operands(ir).len(), group)
    }

    /// The operands of the definition's group number `group`.
    #[inline]
    pub fn operand_group(self, ir: &Ir, group: usize) -> &[Value] {
        let data = ir.op_data(self);
        let operands = &data.values[data.result_count as usize..];
        let def = data.name.def();
        if def.has_fixed_operands {
            return operands.get(group..=group).unwrap_or_default();
        }
        match (def.only_varying_operand, (operands.len() + 1).checked_sub(def.operands().len())) {
            (Some(varying), Some(_)) if group < varying => &operands[group..=group],
            (Some(varying), Some(length)) if group == varying => &operands[group..group + length],
            _ => &operands[self.operand_range(ir, group)],
        }
    }

    /// The operands of the definition's group called `name`. That serves several ops at once, where a view serves one.
    ///
    /// # Panics
    /// If it has no such group.
    #[inline]
    pub fn operands_named<'a>(self, ir: &'a Ir, name: &str) -> &'a [Value] {
        self.operand_group(ir, self.operand_group_named(ir, name))
    }

    #[inline]
    pub(super) fn operand_group_named(self, ir: &Ir, name: &str) -> usize {
        let group = self.def(ir).operands().iter().position(|spec| spec.name() == name);
        group.unwrap_or_else(|| panic!("`{}` has no operands called `{name}`", self.name(ir)))
    }

    /// The results of the definition's group number `group`.
    #[inline]
    pub fn result_group(self, ir: &Ir, group: usize) -> &[Value] {
        let def = self.def(ir);
        let results = self.results(ir);
        if def.has_fixed_results {
            return results.get(group..=group).unwrap_or_default();
        }
        let sizes = def.result_segments().and_then(|index| self.property_at(ir, index));
        &results[group_range(def.results(), sizes, results.len(), group)]
    }
}

/// Properties, which the definition declares, and attributes, which anyone may attach.
impl Op {
    /// The definition's property number `index`. An unregistered op keeps its `<...>` as number 0.
    #[inline]
    pub fn property_at(self, ir: &Ir, index: usize) -> Option<Attr> {
        let data = ir.op_data(self);
        match index.checked_sub(1) {
            None => data.property,
            Some(later) => *data.extra(ir)?.properties.get(later)?,
        }
    }

    /// The property called `name`.
    #[inline]
    pub fn property(self, ir: &Ir, name: &str) -> Option<Attr> {
        let def = self.def(ir);
        if def.is_registered() {
            self.property_at(ir, def.property_index(name)?)
        } else {
            self.property_at(ir, 0)?.get(name)
        }
    }

    /// The properties of a registered op that are set, sorted by name.
    pub fn properties(self, ir: &Ir) -> impl Iterator<Item = (Name, Attr)> {
        self.def(ir)
            .sorted_properties()
            .filter_map(move |(index, spec)| Some((spec.key(), self.property_at(ir, index)?)))
    }

    /// The attributes that are not properties, sorted by name.
    #[inline]
    pub fn attributes(self, ir: &Ir) -> &'static [(Name, Attr)] {
        self.extra(ir).and_then(|extra| extra.attributes?.as_dictionary()).unwrap_or_default()
    }

    /// The property or attribute called `name`.
    pub fn attribute(self, ir: &Ir, name: &str) -> Option<Attr> {
        self.property(ir, name).or_else(|| self.extra(ir)?.attributes?.get(name))
    }

    /// The same, given what the definition's [`property_index`](OpDef::property_index) says of `name`.
    #[inline]
    pub(crate) fn attribute_numbered(self, ir: &Ir, name: &str, index: Option<usize>) -> Option<Attr> {
        let property = match index {
            Some(index) => self.property_at(ir, index),
            None if self.def(ir).is_registered() => None,
            None => self.property(ir, name),
        };
        property.or_else(|| self.extra(ir)?.attributes?.get(name))
    }
}

/// Regions, successors and surroundings.
impl Op {
    /// All regions.
    #[inline]
    pub fn regions(self, ir: &Ir) -> &[Region] {
        self.extra(ir).map_or(&[], |extra| &extra.regions)
    }

    /// The region at `index`.
    #[inline]
    pub fn region(self, ir: &Ir, index: usize) -> Region {
        let regions = self.regions(ir);
        *regions.get(index).unwrap_or_else(|| lacks(self.name(ir), "region", index, regions.len()))
    }

    /// The blocks of all its regions.
    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> {
        self.regions(ir).iter().flat_map(|region| region.blocks(ir))
    }

    /// The ops directly in its regions.
    pub fn children(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.regions(ir).iter().flat_map(|region| region.ops(ir))
    }

    /// The regions of the definition's group number `group`.
    #[inline]
    pub fn region_group(self, ir: &Ir, group: usize) -> &[Region] {
        last_may_be_many(self.regions(ir), group, self.def(ir).regions()[group].arity())
    }

    /// The blocks that it may branch to.
    #[inline]
    pub fn successors(self, ir: &Ir) -> &[Block] {
        self.extra(ir).map_or(&[], |extra| &extra.successors)
    }

    /// The successors of the definition's group number `group`.
    pub fn successor_group(self, ir: &Ir, group: usize) -> &[Block] {
        last_may_be_many(self.successors(ir), group, self.def(ir).successors()[group].arity())
    }

    /// The block that holds it.
    #[inline]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        ir.op_data(self).parent
    }

    /// The region that holds it.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.block(ir)?.region(ir)
    }

    /// The op that holds it.
    #[inline]
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        self.parent_region(ir)?.op(ir)
    }

    /// The ops around it, innermost first.
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::successors(self.parent(ir), |op| op.parent(ir))
    }

    /// Whether `other` is this op or lies inside it.
    pub fn contains(self, ir: &Ir, other: Op) -> bool {
        self == other || other.ancestors(ir).any(|ancestor| ancestor == self)
    }

    /// The next op in its block.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Op> {
        ir.op_data(self).next
    }

    /// The previous op in its block.
    #[inline]
    pub fn previous(self, ir: &Ir) -> Option<Op> {
        ir.op_data(self).previous
    }

    /// Whether it comes before `other`, which is in the same block. Takes constant time.
    #[inline]
    pub fn is_before(self, ir: &Ir, other: Op) -> bool {
        let own = ir.op_data(self);
        let other = ir.op_data(other);
        assert!(own.parent == other.parent, "only ops of one block have an order; `Dominance` compares others");
        own.rank < other.rank
    }
}

fn last_may_be_many<T>(all: &[T], group: usize, arity: Arity) -> &[T] {
    if arity == Arity::One { all.get(group..=group) } else { all.get(group..) }.unwrap_or_default()
}

impl Ir {
    /// The type of each value.
    pub fn types_of(&self, values: &[Value]) -> Types {
        values.iter().map(|value| value.ty(self)).collect()
    }
}
