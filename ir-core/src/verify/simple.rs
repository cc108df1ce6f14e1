//! A quick yes for the ops that most programs are made of: a few scalar operands and results, and
//! nothing else. It halves the time of verifying. Any op that gets a no is checked in full, so no
//! message comes from here.
//!
//! It takes only ops whose traits and hooks are all listed here, so a new one leads to the full check.

use crate::def::{Hooks, Part, TypeRule};
use crate::graph::OpRecord;
use crate::interfaces::SharedCheck;
use crate::{Arity, Ir, Op, OpDef, Traits, Type};

const MOST_VALUES: usize = 4;

/// Traits that [`is_valid`] enforces itself.
const ENFORCED: Traits = Traits::SAME_TYPE.union(Traits::SAME_ELEMENT_TYPE).union(Traits::SAME_OPERAND_TYPES);

/// Traits whose rules no op of scalars can break.
const ABOUT_SHAPES: Traits = Traits::SAME_SHAPE.union(Traits::ELEMENTWISE);

/// Traits that have no rule.
const ONLY_FOR_PASSES: Traits = Traits::PURE
    .union(Traits::CONSTANT)
    .union(Traits::COMMUTATIVE)
    .union(Traits::IDEMPOTENT)
    .union(Traits::INVOLUTION)
    .union(Traits::CAST);

// A trait that gets a rule must leave that list.
const _: () = assert!(!super::traits::CHECKED.intersects(ONLY_FOR_PASSES));

/// Which quick check suits a kind of op.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Shortcut {
    #[default]
    None,
    /// All its rules are about its own few values and properties.
    Scalars,
    /// It has one list of operands and properties, and no rules for them but constraints and hooks.
    Statement,
}

impl Shortcut {
    pub fn for_def(def: &OpDef) -> Self {
        // Each hook is named, so that a new one does not compile until it is considered here.
        let Hooks {
            verify: _,
            verify_regions,
            verify_symbols,
            has_symbols: _,
            parse: _,
            print: _,
            fits_syntax: _,
            name_results: _,
            name_arguments: _,
            infer: _,
            fold: _,
            effects: _,
            speculatable: _,
        } = def.hooks();
        let stands_alone = def.regions().is_empty()
            && def.successors().is_empty()
            && def.parents().is_empty()
            && verify_regions.is_empty()
            && def.operands().iter().all(|spec| spec.inner_sizes().is_none());
        let is_scalars = def.has_fixed_operands
            && def.has_fixed_results
            && verify_symbols.is_none()
            && def.interface::<dyn SharedCheck>().is_none()
            && (ENFORCED | ABOUT_SHAPES | ONLY_FOR_PASSES).contains(def.traits());
        let is_statement = matches!(def.operands(), [only] if only.arity() == Arity::Variadic)
            && def.results().is_empty()
            && def.type_rules().is_empty()
            && def.traits().is_empty();
        if stands_alone && is_scalars {
            Self::Scalars
        } else if stands_alone && is_statement {
            Self::Statement
        } else {
            Self::None
        }
    }
}

#[inline]
pub(super) fn is_valid(ir: &Ir, op: Op, record: OpRecord<'_>) -> bool {
    let def = record.def();
    let (results, operands) = record.values();
    let fits = (results.len(), operands.len()) == (def.results().len(), def.operands().len());
    if !(def.shortcut == Shortcut::Scalars
        && record.is_plain()
        && fits
        && results.len() + operands.len() <= MOST_VALUES)
    {
        return false;
    }
    let mut types = [Type::NONE; MOST_VALUES];
    for (values, specs, first) in [(results, def.results(), 0), (operands, def.operands(), results.len())] {
        for (index, (value, spec)) in values.iter().zip(specs).enumerate() {
            let ty = value.ty(ir);
            if ty.is_shaped() || !spec.constraint().accepts(ty) {
                return false;
            }
            types[first + index] = ty;
        }
    }
    let all = &types[..results.len() + operands.len()];
    let property = record.first_property();
    let are_equal = |types: &[Type]| types.windows(2).all(|pair| pair[0] == pair[1]);
    let type_of = |part: Part| match part {
        Part::Result(group) => Some(all[group]),
        Part::Operand(group) => Some(all[results.len() + group]),
        Part::Property(index) => property.filter(|_| index == 0)?.ty(),
    };
    let holds = |rule: &TypeRule| match rule {
        TypeRule::Same(parts) => {
            parts.windows(2).all(|pair| type_of(pair[0]).is_some_and(|ty| type_of(pair[1]) == Some(ty)))
        }
        TypeRule::Derived { target, source, derive, .. } => type_of(*source)
            .and_then(derive)
            .is_some_and(|wanted| wanted.len() == 1 && Some(wanted[0]) == type_of(*target)),
    };
    let has_properties =
        def.properties().iter().enumerate().all(|(index, spec)| match property.filter(|_| index == 0) {
            Some(value) => Some(value) == spec.default() || spec.constraint().accepts(value),
            None => spec.is_optional(),
        });
    has_properties
        && (!(def.has(Traits::SAME_TYPE) || def.has(Traits::SAME_ELEMENT_TYPE)) || are_equal(all))
        && (!def.has(Traits::SAME_OPERAND_TYPES) || are_equal(&all[results.len()..]))
        && def.type_rules().iter().all(holds)
        && def.hooks().verify.iter().all(|check| check(ir, op).is_ok())
}

/// The same for an op such as an instruction of an assembly language. Its symbols are yet to be checked.
#[inline]
pub(super) fn is_valid_statement(ir: &Ir, op: Op, record: OpRecord<'_>) -> bool {
    let def = record.def();
    let (results, operands) = record.values();
    if def.shortcut != Shortcut::Statement || !results.is_empty() {
        return false;
    }
    let Some(later) = record.later_properties_of_leaf(ir) else { return false };
    let has_properties = def.properties().iter().enumerate().all(|(index, spec)| {
        let value = index.checked_sub(1).map_or(record.first_property(), |index| later.get(index).copied().flatten());
        value.map_or(spec.is_optional(), |value| spec.constraint().accepts(value))
    });
    has_properties
        && operands.iter().all(|operand| def.operands()[0].constraint().accepts(operand.ty(ir)))
        && def.hooks().verify.iter().all(|check| check(ir, op).is_ok())
}
