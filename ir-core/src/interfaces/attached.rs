//! Interfaces that one crate implements for the ops of another.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::OpName;

/// The implementations that a [`Context`](crate::Context) adds to those of the definitions.
#[derive(Clone, Default)]
pub(crate) struct AttachedInterfaces(FxHashMap<(OpName, TypeId), Arc<dyn Any + Send + Sync>>);

impl AttachedInterfaces {
    pub fn insert<I: ?Sized + Sync + 'static>(&mut self, op: OpName, implementation: &'static I) {
        self.0.insert((op, TypeId::of::<I>()), Arc::new(implementation));
    }

    #[inline(never)]
    pub fn get<I: ?Sized + 'static>(&self, op: OpName) -> Option<&'static I> {
        self.0.get(&(op, TypeId::of::<I>()))?.downcast_ref::<&'static I>().copied()
    }
}

impl fmt::Debug for AttachedInterfaces {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("AttachedInterfaces").finish_non_exhaustive()
    }
}
