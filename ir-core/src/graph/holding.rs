//! A program holds the [large data](crate::large) of every type, attribute and location that is put into it.

use std::sync::Arc;

use super::{Ir, OpState};
use crate::item::Holds;
use crate::large::{Owner, OwnerGuard, any_exists};
use crate::{Attr, Item, Location};

impl Ir {
    /// Until the guard is dropped, it also holds what this thread makes and never puts into it.
    pub(crate) fn own_new_data(&self) -> OwnerGuard {
        Owner::Program(Arc::clone(&self.holdings)).enter()
    }

    #[inline]
    pub(super) fn hold(&self, item: impl Into<Item>) {
        let item = item.into();
        if item.summary().holds.contains(Holds::LARGE) {
            self.holdings.adopt(item);
        }
    }

    #[inline]
    pub(super) fn hold_location(&self, location: Location) {
        if location.summary().holds.contains(Holds::LARGE) {
            self.holdings.adopt(Attr::from(location).into());
        }
    }

    #[inline]
    pub(super) fn hold_parts(&self, state: &OpState) {
        if !any_exists() {
            return;
        }
        self.hold_location(state.location);
        for &ty in &state.result_types {
            self.hold(ty);
        }
        for &property in state.properties.iter().flatten() {
            self.hold(property);
        }
        for &(_, attribute) in &state.attributes {
            self.hold(attribute);
        }
    }
}
