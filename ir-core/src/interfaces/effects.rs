//! What ops do besides computing results, and what follows from it.

use smallvec::SmallVec;

use crate::def::Part;
use crate::{Ir, Op, OpDefBuilder, Traits, Value, Walk};

/// What an op does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EffectKind {
    /// It makes new memory.
    Allocate,
    /// It gives memory back.
    Free,
    /// It looks at memory.
    Read,
    /// It changes memory, or anything else that can be observed.
    Write,
}

/// One effect, and the value whose memory it concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Effect {
    /// What happens.
    pub kind: EffectKind,
    /// To which value's memory; `None` means any.
    pub value: Option<Value>,
}

impl EffectKind {
    /// This effect on the memory of `value`.
    pub fn on(self, value: Value) -> Effect {
        Effect { kind: self, value: Some(value) }
    }

    /// This effect on any memory.
    pub fn anywhere(self) -> Effect {
        Effect { kind: self, value: None }
    }
}

/// A short list of effects.
pub type Effects = SmallVec<[Effect; 2]>;

/// The mark that [`OpDefBuilder::ties_operands`] leaves on a definition.
struct TiesOperands;

/// Ops whose meaning depends on where they stand. Passes neither move them to another region, nor merge
/// them with ops there.
impl OpDefBuilder {
    /// Says that its results depend on the op around it, as the position of a loop does.
    pub fn tied_to_parent(self) -> Self {
        self.edit(|def| def.is_tied_to_parent = true)
    }

    /// Says that it changes what the ops directly in its regions do, as a mask does.
    pub fn ties_children(self) -> Self {
        self.edit(|def| def.ties_children = true)
    }

    /// Says that it reads something where its operands are defined, such as an annotation. `inline`, `cse` and `sccp`
    /// then do not give it an equal value from elsewhere.
    pub fn ties_operands(self) -> Self {
        self.interface(&TiesOperands)
    }
}

impl Value {
    /// Whether it has a user that [needs this very value](OpDefBuilder::ties_operands).
    pub fn is_tied_to_user(self, ir: &Ir) -> bool {
        self.users(ir).any(|user| user.def(ir).interface::<TiesOperands>().is_some())
    }
}

impl Op {
    /// Whether it would mean something else, or nothing, in another op than the one around it.
    #[inline]
    pub fn is_tied_to_parent(self, ir: &Ir) -> bool {
        self.def(ir).is_tied_to_parent || self.parent(ir).is_some_and(|parent| parent.def(ir).ties_children)
    }

    /// Whether the ops in its regions may run as part of it. Definitions call an op pure and forget its body,
    /// so only two kinds are believed: one that is isolated, as a function is, and a terminator, whose regions
    /// tell its parent how to combine results.
    #[inline]
    pub(crate) fn may_run_regions(self, ir: &Ir) -> bool {
        let traits = self.def(ir).traits();
        !self.regions(ir).is_empty()
            && (traits.intersects(Traits::RECURSIVE_EFFECTS | Traits::RECURSIVELY_SPECULATABLE)
                || !traits.intersects(Traits::ISOLATED | Traits::TERMINATOR))
    }

    /// Its effects, without those of the ops in its regions; `None` if they are unknown.
    pub fn own_effects(self, ir: &Ir) -> Option<Effects> {
        let def = self.def(ir);
        let mut effects = Effects::new();
        for &(kind, part) in def.declared_effects() {
            match part {
                Some(Part::Operand(group)) => {
                    effects.extend(self.operand_group(ir, group).iter().map(|&value| kind.on(value)))
                }
                Some(Part::Result(group)) => {
                    effects.extend(self.result_group(ir, group).iter().map(|&value| kind.on(value)))
                }
                _ => effects.push(kind.anywhere()),
            }
        }
        if let Some(list) = &def.hooks().effects {
            list(ir, self, &mut effects);
        }
        let is_known = def.has(Traits::NO_EFFECTS)
            || def.has(Traits::RECURSIVE_EFFECTS)
            || def.hooks().effects.is_some()
            || !def.declared_effects().is_empty();
        is_known.then_some(effects)
    }

    /// Whether the effects of this op, and of the ops that it runs, are all known and pass `test`.
    /// `test` gets each op with its own effects.
    pub fn all_effects(self, ir: &Ir, mut test: impl FnMut(Op, &[Effect]) -> bool) -> bool {
        self.walk(ir, &mut |op| {
            let def = op.def(ir);
            if !def.has(Traits::NO_EFFECTS) && !op.own_effects(ir).is_some_and(|effects| test(op, &effects)) {
                return Walk::Stop;
            }
            if op.may_run_regions(ir) { Walk::Enter } else { Walk::Skip }
        })
    }

    /// Whether it is known not to touch memory.
    #[inline]
    pub fn has_no_effects(self, ir: &Ir) -> bool {
        self.all_effects(ir, |_, effects| effects.is_empty())
    }

    /// Whether it may run where the program would not have run it.
    pub fn is_speculatable(self, ir: &Ir) -> bool {
        self.walk(ir, &mut |op| match op.is_speculatable_itself(ir) {
            true if op.may_run_regions(ir) => Walk::Enter,
            true => Walk::Skip,
            false => Walk::Stop,
        })
    }

    /// The same, leaving aside the ops in its regions.
    pub(crate) fn is_speculatable_itself(self, ir: &Ir) -> bool {
        let def = self.def(ir);
        match &def.hooks().speculatable {
            Some(test) => test(ir, self),
            None => def.traits().intersects(Traits::SPECULATABLE | Traits::RECURSIVELY_SPECULATABLE),
        }
    }

    /// Whether it could be erased if its results were unused: it only reads, or touches memory that
    /// it allocates itself.
    #[inline]
    pub fn is_removable(self, ir: &Ir) -> bool {
        let def = self.def(ir);
        let is_leaf = def.has(Traits::NO_EFFECTS) && self.regions(ir).is_empty();
        !def.has(Traits::TERMINATOR)
            && !def.has(Traits::SYMBOL)
            && (is_leaf || self.all_effects(ir, |op, effects| op.leaves_no_trace(ir, effects)))
    }

    /// Whether each of its own `effects` is a read, or concerns memory that it allocates itself.
    pub(crate) fn leaves_no_trace(self, ir: &Ir, effects: &[Effect]) -> bool {
        let is_own = |value: Value| value.op(ir) == Some(self) && effects.contains(&EffectKind::Allocate.on(value));
        effects.iter().all(|effect| effect.kind == EffectKind::Read || effect.value.is_some_and(is_own))
    }

    /// Whether it is unused and [removable](Self::is_removable).
    #[inline]
    pub fn is_dead(self, ir: &Ir) -> bool {
        self.is_unused(ir) && self.is_removable(ir)
    }
}
