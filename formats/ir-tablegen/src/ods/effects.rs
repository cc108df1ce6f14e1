//! An op's effects on memory.

use ir_core::Traits;
use ir_core::interfaces::EffectKind;

use super::draft::Draft;
use crate::Record;

/// The C++ name of the trait that states them.
pub(super) const INTERFACE: &str = "MemoryEffectOpInterface::Trait";

const EFFECTS: [(&str, EffectKind); 4] = [
    ("Allocate", EffectKind::Allocate),
    ("Free", EffectKind::Free),
    ("Read", EffectKind::Read),
    ("Write", EffectKind::Write),
];

/// What an op does itself, apart from the ops in its regions.
pub(super) enum OwnEffects {
    /// Its records say nothing.
    Unstated,
    /// Each with the operand or result that it concerns.
    Listed(Vec<(EffectKind, Option<&'static str>)>),
    /// They may be any, for this reason.
    Unknown(&'static str),
}

fn memory_effect(record: Record<'_>) -> Option<EffectKind> {
    let name = record.text("effect")?.strip_prefix("::mlir::MemoryEffects::")?;
    EFFECTS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// Whether it is an interface for effects, on memory or of a dialect's own kind, that C++ implements.
fn is_written_in_cpp(record: &Record<'_>) -> bool {
    let has_method = record.links("methods").any(|method| method.text("name") == Some("getEffects"));
    (has_method || record.text("trait") == Some(INTERFACE)) && !record.is_a("SideEffectsTraitBase")
}

pub(super) fn read<'r>(draft: &Draft<'r>, traits: &[Record<'r>]) -> OwnEffects {
    if traits.iter().any(is_written_in_cpp) {
        return OwnEffects::Unknown("its effects are written in C++, so it counts as having all");
    }
    let lists = traits.iter().filter(|record| record.is_a("SideEffectsTraitBase"));
    let global = lists.flat_map(|list| list.links("effects")).map(|effect| (effect, None));
    let values = draft.operands.iter().chain(&draft.results).map(|part| (part.entry.wrapper, Some(part.name)));
    let parts = values.chain(draft.properties.iter().map(|part| (part.entry.wrapper, None)));
    let on_parts = parts.flat_map(|(wrapper, name)| {
        let decorators = wrapper.into_iter().flat_map(|wrapper| wrapper.links("decorators"));
        decorators.filter(|decorator| decorator.is_a("SideEffect")).map(move |effect| (effect, name))
    });
    let effects: Option<Vec<_>> =
        global.chain(on_parts).map(|(effect, part)| Some((memory_effect(effect)?, part))).collect();
    match effects {
        None => OwnEffects::Unknown("it has an effect of a kind that only C++ knows, so it counts as having all"),
        Some(effects) if effects.is_empty() && !traits.iter().any(|record| record.is_a("MemoryEffects")) => {
            OwnEffects::Unstated
        }
        Some(effects) => OwnEffects::Listed(effects),
    }
}

/// Gives the op its effects, and gives back `traits` as these leave them.
///
/// What an op computes may depend on a parent that it needs, as a loop's index does. It then counts
/// as reading, so it may be erased, but is neither moved nor merged with one in another place.
pub(super) fn declare(draft: &mut Draft<'_>, own: OwnEffects, mut traits: Traits) -> Traits {
    let mut effects = match own {
        OwnEffects::Listed(effects) => effects,
        OwnEffects::Unstated if traits.contains(Traits::RECURSIVE_EFFECTS) => Vec::new(),
        OwnEffects::Unstated => return traits,
        OwnEffects::Unknown(reason) => {
            draft.gaps.push(reason.into());
            // With this trait, effects that are not listed would count as none.
            return traits - Traits::RECURSIVE_EFFECTS;
        }
    };
    if draft.depends_on_place && !traits.contains(Traits::TERMINATOR) {
        effects.push((EffectKind::Read, None));
    }
    if effects.is_empty() && !traits.contains(Traits::RECURSIVE_EFFECTS) {
        traits |= Traits::NO_EFFECTS;
    }
    for (kind, part) in effects {
        draft.then(move |op| match part {
            Some(part) => op.effect(kind, part),
            None => op.global_effect(kind),
        });
    }
    traits
}
