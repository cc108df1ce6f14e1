//! Rules whose check looks far beyond one op, and so must share what it finds to stay linear.

use std::any::Any;

use crate::{Ir, Op, Verdict};

/// A check that runs after the op's own, and before the ops in its regions are verified.
pub trait SharedCheck: Sync {
    /// Checks `op`. Other ops that it looks at, apart from its ancestors, may be malformed.
    fn verify(&self, ir: &Ir, op: Op, memo: &mut Memo) -> Verdict;
}

/// What such checks have found during one run of the verifier, on one thread.
#[derive(Default)]
pub struct Memo(Vec<Box<dyn Any + Send>>);

impl Memo {
    /// The entry of type `T`.
    pub fn entry<T: Any + Send + Default>(&mut self) -> &mut T {
        if !self.0.iter().any(|entry| entry.is::<T>()) {
            self.0.push(Box::new(T::default()));
        }
        self.0.iter_mut().find_map(|entry| entry.downcast_mut()).expect("it was just added")
    }
}
