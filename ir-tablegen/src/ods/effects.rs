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

fn memory_effect(record: Record<'_>) -> Option<EffectKind> {
    let name = record.text("effect")?.strip_prefix("::mlir::MemoryEffects::")?;
    EFFECTS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

pub(super) fn read<'r>(draft: &mut Draft<'r>, traits: &[Record<'r>]) {
    let is_list = |record: &&Record<'_>| record.is_a("MemoryEffects");
    if traits.iter().any(|record| record.text("trait") == Some(INTERFACE) && !is_list(&record)) {
        return draft.gaps.push("its effects are written in C++, so it counts as having all".into());
    }
    let global = traits.iter().filter(is_list).flat_map(|list| list.links("effects")).map(|effect| (effect, None));
    let values = draft.operands.iter().chain(&draft.results).map(|part| (part.entry.wrapper, Some(part.name)));
    let parts = values.chain(draft.properties.iter().map(|part| (part.entry.wrapper, None)));
    let on_parts = parts.flat_map(|(wrapper, name)| {
        wrapper.into_iter().flat_map(|wrapper| wrapper.links("decorators")).map(move |effect| (effect, name))
    });
    let effects: Vec<_> =
        global.chain(on_parts).filter_map(|(effect, part)| Some((memory_effect(effect)?, part))).collect();
    if effects.is_empty() && traits.iter().any(|record| is_list(&record)) {
        draft.then(|op| op.traits(Traits::NO_EFFECTS));
    }
    for (kind, part) in effects {
        draft.then(move |op| match part {
            Some(part) => op.effect(kind, part),
            None => op.global_effect(kind),
        });
    }
}
