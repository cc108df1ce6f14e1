//! Cloning a whole program. Its pages are copied under new numbers, so the copy agrees with it in all that can
//! reach the output, the order of uses included, and shares no handle with it.

use std::sync::Arc;

use super::data::{BlockData, Extra, LinkData, OpData, OpExtra, Owner, RegionData, ValueData};
use super::storage::Renumbering;
use super::table::Slot;
use super::{Block, Ir, Op, Region, Value};
use crate::SymbolTables;
use crate::annotations::{Annotations, OpAnnotation};

/// Something that holds handles.
pub(super) trait Renumber {
    /// A copy with the handles of the clone.
    fn renumbered(&self, new: &Renumbering) -> Self;
}

macro_rules! renumber_handles {
    ($($handle:ident in $table:ident),*) => {$(
        impl Renumber for $handle {
            fn renumbered(&self, new: &Renumbering) -> Self {
                $handle(new.$table.slot(self.0))
            }
        }
    )*};
}

renumber_handles!(Op in ops, Extra in extras, Value in values, Block in blocks, Region in regions);

/// A bare slot in a record is always that of a link.
impl Renumber for Slot {
    fn renumbered(&self, new: &Renumbering) -> Self {
        new.links.slot(*self)
    }
}

impl<T: Renumber> Renumber for Option<T> {
    fn renumbered(&self, new: &Renumbering) -> Self {
        self.as_ref().map(|inner| inner.renumbered(new))
    }
}

impl<T: Renumber> Renumber for smallvec::SmallVec<[T; 4]> {
    fn renumbered(&self, new: &Renumbering) -> Self {
        self.iter().map(|item| item.renumbered(new)).collect()
    }
}

impl Renumber for Owner {
    fn renumbered(&self, new: &Renumbering) -> Self {
        match self {
            Owner::Op(op) => Owner::Op(op.renumbered(new)),
            Owner::Block(block) => Owner::Block(block.renumbered(new)),
            Owner::Nobody => Owner::Nobody,
        }
    }
}

/// Every field is named, so that a new one does not compile until it is listed here.
macro_rules! renumber_records {
    ($($record:ident { handles: $($handle:ident),*; plain: $($plain:ident),* })*) => {$(
        impl Renumber for $record {
            fn renumbered(&self, new: &Renumbering) -> Self {
                Self { $($handle: self.$handle.renumbered(new),)* $($plain: Clone::clone(&self.$plain),)* }
            }
        }
    )*};
}

renumber_records! {
    OpData { handles: values, operand_links, extra, parent, previous, next; plain: name, location, result_count, property, rank }
    OpExtra { handles: regions, successors, successor_links; plain: properties, attributes }
    ValueData { handles: owner, first_use; plain: ty, index }
    LinkData { handles: owner, previous, next; plain: }
    BlockData { handles: arguments, first, last, parent, previous, next, first_use; plain: argument_locations }
    RegionData { handles: first, last, parent; plain: index }
    OpAnnotation { handles: op; plain: location, result_count, names, above, beside, below }
}

impl Renumber for Annotations {
    fn renumbered(&self, new: &Renumbering) -> Self {
        Self {
            ops: self.ops.iter().map(|op| op.renumbered(new)).collect(),
            arguments: self.arguments.iter().map(|(value, name)| (value.renumbered(new), name.clone())).collect(),
            blocks: self.blocks.iter().map(|(block, name)| (block.renumbered(new), name.clone())).collect(),
            aliases: self.aliases.clone(),
            lone_comments: self.lone_comments.clone(),
        }
    }
}

impl Clone for Ir {
    /// A program that prints, and is rewritten, exactly like this one. It has handles of its own.
    ///
    /// ```
    /// use ir_core::{Attr, Context, Ir};
    ///
    /// let original = Ir::new(&Context::new());
    /// let mut copy = original.clone();
    /// copy.set_attribute(copy.root(), "demo.seen", Attr::UNIT);
    /// assert!(original.root().attributes(&original).is_empty());
    /// ```
    ///
    /// # Panics
    /// In a pass that runs on several functions at once.
    fn clone(&self) -> Self {
        assert!(self.storage.outer.is_none(), "an `Ir` cannot be cloned while functions are edited in parallel");
        let (storage, new) = self.storage.duplicate();
        Ir {
            context: self.context.clone(),
            storage,
            zone: self.zone,
            open_body_zone: self.open_body_zone,
            root: self.root.renumbered(&new),
            resources: Arc::new(self.resources().clone()),
            holdings: Arc::new((*self.holdings).clone()),
            annotations: self.annotations.renumbered(&new),
            may_have_carried_ops: self.may_have_carried_ops,
            is_excerpt: self.is_excerpt,
            symbol_cache: SymbolTables::default(),
        }
    }
}
