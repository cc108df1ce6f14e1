//! What an op takes over from the op that it replaces.
//!
//! Some properties, such as `alignment`, describe the memory that an op touches, and stay true however the
//! access is spelled. Others, such as `nsw`, are promises about particular operands, and do not. So the
//! definition of the new op decides, once, and no pattern has to copy anything.

use crate::{Ir, Op, OpDefBuilder, OpState};

/// The mark that [`OpDefBuilder::inherits`] leaves on a definition.
struct Inherits;

impl OpDefBuilder {
    /// Says that its properties outlast a rewrite. As the replacement of another op, it takes over each
    /// one that it leaves unset or at its default, from a property or attribute of that name. From an
    /// op of its own kind, it takes over the attributes too.
    ///
    /// [`Rewriter::replace_with`](crate::Rewriter::replace_with) does this.
    pub fn inherits(self) -> Self {
        self.interface(&Inherits)
    }
}

impl OpState {
    /// Takes over from `old` what its definition [inherits](OpDefBuilder::inherits). Only a replacement
    /// that is not made by [`Rewriter::replace_with`](crate::Rewriter::replace_with) has to ask for this.
    pub fn in_place_of(mut self, ir: &Ir, old: Op) -> Self {
        let def = self.name.def();
        if def.interface::<Inherits>().is_none() {
            return self;
        }
        for (index, spec) in def.properties().iter().enumerate() {
            let counts_values = [def.operand_segments(), def.result_segments()].contains(&Some(index));
            let is_open = self.property_at(index).is_none_or(|value| Some(value) == spec.default());
            // An attribute may hold anything, and the new op has to verify.
            let former = old.attribute(ir, spec.name()).filter(|&value| spec.constraint().accepts(value));
            if is_open && !counts_values && former.is_some() {
                self.set_property_at(index, former);
            }
        }
        if old.name(ir) == self.name {
            for &(name, value) in old.attributes(ir) {
                if self.get(&name.text()).is_none() {
                    self.set_all(&[(name, value)]);
                }
            }
        }
        self
    }
}
