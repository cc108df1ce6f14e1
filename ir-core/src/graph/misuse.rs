//! Panics for a caller's mistakes. Each names the rule that was broken, and is kept out of the hot paths.

use super::data::LinkData;
use super::table::Slot;
use super::{Block, Ir, Op, OpState, Region};
use crate::{OpName, counted};

/// Part number `index` was asked of an op that has only `count` of them.
#[cold]
#[inline(never)]
pub(super) fn lacks(name: OpName, noun: &str, index: usize, count: usize) -> ! {
    panic!("`{name}` has no {noun} #{index}: it has {}", counted(count, noun))
}

#[cold]
#[inline(never)]
pub(super) fn lacks_argument(index: usize, count: usize) -> ! {
    panic!("the block has no argument #{index}: it has {}", counted(count, "argument"))
}

#[cold]
#[inline(never)]
fn lacks_property(name: OpName, index: usize) -> ! {
    let names: Vec<String> = name.def().properties().iter().map(|spec| format!("`{}`", spec.name())).collect();
    let known = if names.is_empty() { "none".into() } else { names.join(", ") };
    panic!("`{name}` has no property #{index}: its definition has {known}")
}

/// Nothing would ever read or print a property that the definition lacks. An unregistered op has one.
#[inline]
pub(super) fn check_property_number(name: OpName, index: usize) {
    let def = name.def();
    if index >= def.properties().len() && (def.is_registered() || index > 0) {
        lacks_property(name, index);
    }
}

impl Ir {
    /// `what` was erased, while the use `link` is left.
    #[cold]
    #[inline(never)]
    pub(super) fn still_used(&self, what: std::fmt::Arguments<'_>, link: Slot) -> ! {
        let user = self.storage.get::<LinkData>(link).owner;
        let user = if user.is_live(self) { format!("a `{}`", user.name(self)) } else { "an op".into() };
        panic!("{what} was erased while {user} still uses it; replace or erase its uses first")
    }

    /// The regions around `region`, itself included, innermost first.
    fn regions_around(&self, region: Option<Region>) -> impl Iterator<Item = Region> {
        std::iter::successors(region, |region| region.parent_region(self))
    }

    pub(super) fn check_op_can_move(&self, op: Op, target: Block) {
        assert!(self.root != Some(op), "the top-level op cannot be moved into a block; `set_root` another one first");
        let is_inside = !op.regions(self).is_empty()
            && self.regions_around(target.region(self)).any(|region| region.op(self) == Some(op));
        assert!(!is_inside, "a `{}` cannot be moved into itself", op.name(self));
    }

    pub(super) fn check_block_can_move(&self, block: Block, target: Region) {
        let is_inside = block.first_op(self).is_some()
            && self
                .regions_around(Some(target))
                .any(|region| region.op(self).and_then(|op| op.block(self)) == Some(block));
        assert!(!is_inside, "a block cannot be moved into a region that lies inside it");
    }

    pub(super) fn check_can_insert(&self, state: &OpState, target: Block) {
        let is_inside = self.regions_around(target.region(self)).any(|region| state.regions.contains(&region));
        assert!(!is_inside, "a new `{}` cannot be inserted into one of its own regions", state.name);
    }
}
