//! Ops of [open](crate::Dialect::open) dialects that hold a type or attribute of another version.

use rustc_hash::FxHashMap;

use super::{Ir, OpState};
use crate::item::Holds;
use crate::{Attr, Context, Dialect, Item, Name, OpName};

/// Finds the types and attributes that an open dialect lacks. It remembers its answers, since aliases let items
/// share their parts to any degree.
#[derive(Default)]
pub struct LackedItems {
    are_in: FxHashMap<Item, bool>,
    /// Whether each name is that of a known op of an open dialect.
    open_ops: FxHashMap<OpName, bool>,
}

impl LackedItems {
    /// Whether `item` is one, or has one somewhere in it.
    #[inline]
    pub fn are_in(&mut self, context: &Context, item: Item) -> bool {
        item.summary().holds.contains(Holds::OPAQUE) && self.search(context, item)
    }

    fn search(&mut self, context: &Context, item: Item) -> bool {
        if let Some(&answer) = self.are_in.get(&item) {
            return answer;
        }
        let mut found = false;
        match item.as_opaque() {
            Some(opaque) => found = context.dialects().any(|known| known.is_open() && opaque.dialect() == known.name()),
            None => item.for_each_child(&mut |child| found = found || self.are_in(context, child)),
        }
        self.are_in.insert(item, found);
        found
    }

    /// Whether `op` is a known op of an open dialect, and has one among its own types and attributes.
    pub fn affect(&mut self, ir: &Ir, op: &OpState) -> bool {
        let context = ir.context();
        let is_open =
            || op.name.def().is_registered() && context.dialect(op.name.dialect()).is_some_and(Dialect::is_open);
        if !*self.open_ops.entry(op.name).or_insert_with(is_open) {
            return false;
        }
        let mut lacks = |item: Item| self.are_in(context, item);
        let mut arguments = op.regions.iter().flat_map(|region| region.arguments(ir));
        op.result_types.iter().any(|&ty| lacks(ty.into()))
            || op.operands.iter().any(|operand| lacks(operand.ty(ir).into()))
            || op.properties.iter().any(|property| property.is_some_and(|attr| lacks(attr.into())))
            || op.attributes.iter().any(|entry| lacks(entry.1.into()))
            || !op.regions.is_empty() && arguments.any(|argument| lacks(argument.ty(ir).into()))
    }
}

impl OpState {
    /// Makes it an unregistered op with the same generic form.
    pub(crate) fn unregister(&mut self) {
        self.fill_in_properties();
        let specs = self.name.def().properties().iter();
        let entries: Vec<(Name, Attr)> =
            specs.zip(&self.properties).filter_map(|(spec, &value)| Some((spec.key(), value?))).collect();
        self.name = OpName::unregistered(self.name.as_bytes());
        self.properties.clear();
        self.properties.push((!entries.is_empty()).then(|| Attr::dictionary(&entries)));
    }
}
