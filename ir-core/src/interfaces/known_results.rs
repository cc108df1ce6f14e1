//! Ops that fold only in part.

use crate::{Attr, InsertPoint, Ir, Op, OpView, Rewriter};

/// An op of which some results may be constants while others are not, so that it cannot fold away.
pub trait KnownResults: Sync {
    /// The constant that each result equals, as far as it is known.
    fn constants(&self, ir: &Ir, op: Op) -> Vec<Option<Attr>>;
}

impl Rewriter<'_> {
    /// Makes the users of each [known](KnownResults) result use a constant, and tells for how many results.
    pub fn replace_known_results(&mut self, op: impl OpView) -> usize {
        let op = op.op();
        let known = op.interface::<dyn KnownResults>(self).map(|known| known.constants(self, op)).unwrap_or_default();
        let replace = |(index, constant): (usize, Option<Attr>)| {
            let result = Some(op.result(self, index)).filter(|result| !result.is_unused(self))?;
            let name = op.name(self);
            let ty = result.ty(self);
            let location = op.location(self);
            let value =
                self.at(InsertPoint::Before(op), |rewriter| rewriter.materialize(name, constant?, ty, location))?;
            self.replace_uses(result, value);
            Some(())
        };
        known.into_iter().enumerate().filter_map(replace).count()
    }
}
