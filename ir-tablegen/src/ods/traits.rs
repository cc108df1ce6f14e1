//! An op's traits and effects.

use ir_core::interfaces::EffectKind;
use ir_core::{Arity, Ir, Op, OpName, Traits, Type, Verdict, ensure};
use rustc_hash::FxHashSet;

use super::Session;
use super::ops::{Draft, entries};
use crate::Record;

/// By their C++ names.
const PLAIN_TRAITS: [(&str, Traits); 27] = [
    ("IsTerminator", Traits::TERMINATOR),
    ("ReturnLike", Traits::RETURN_LIKE),
    ("IsIsolatedFromAbove", Traits::ISOLATED),
    ("SymbolOpInterface::Trait", Traits::SYMBOL),
    ("SymbolTable", Traits::SYMBOL_TABLE),
    ("NoTerminator", Traits::NO_TERMINATOR),
    ("SingleBlock", Traits::SINGLE_BLOCK),
    ("NoRegionArguments", Traits::NO_REGION_ARGUMENTS),
    ("HasOnlyGraphRegion", Traits::GRAPH_REGIONS),
    ("IsCommutative", Traits::COMMUTATIVE),
    ("IsIdempotent", Traits::IDEMPOTENT),
    ("IsInvolution", Traits::INVOLUTION),
    ("HasRecursiveMemoryEffects", Traits::RECURSIVE_EFFECTS),
    ("AlwaysSpeculatableImplTrait", Traits::SPECULATABLE),
    ("RecursivelySpeculatableImplTrait", Traits::RECURSIVELY_SPECULATABLE),
    ("Elementwise", Traits::ELEMENTWISE),
    ("SameOperandsAndResultType", Traits::SAME_TYPE),
    ("SameTypeOperands", Traits::SAME_OPERAND_TYPES),
    ("SameOperandsAndResultShape", Traits::SAME_SHAPE),
    ("SameOperandsAndResultElementType", Traits::SAME_ELEMENT_TYPE),
    ("CastOpInterface::Trait", Traits::CAST),
    ("AffineScope", Traits::AFFINE_SCOPE),
    ("AutomaticAllocationScope", Traits::ALLOCATION_SCOPE),
    ("::mlir::OpTrait::SameVariadicOperandSize", Traits::SAME_OPERAND_GROUP_SIZE),
    ("::mlir::OpTrait::SameVariadicResultSize", Traits::SAME_RESULT_GROUP_SIZE),
    ("AttrSizedOperandSegments", Traits::OPERAND_SEGMENTS),
    ("AttrSizedResultSegments", Traits::RESULT_SEGMENTS),
];

type Check = fn(&Ir, Op) -> Verdict;

const CHECKED_TRAITS: [(&str, Check); 4] = [
    ("SameOperandsElementType", |ir, op| {
        agree(&op.operand_types(ir), "one element type for all operands", |a, b| {
            a.element_or_self() == b.element_or_self()
        })
    }),
    ("SameOperandsShape", |ir, op| {
        agree(&op.operand_types(ir), "one shape for all operands", |a, b| {
            !a.is_shaped() || !b.is_shaped() || a.has_compatible_shape(b)
        })
    }),
    ("SameOperandsAndResultRank", |ir, op| {
        let ranked: Vec<Type> =
            op.operand_types(ir).into_iter().chain(op.result_types(ir)).filter(|ty| ty.rank().is_some()).collect();
        agree(&ranked, "one rank for all operands and results", |a, b| a.rank() == b.rank())
    }),
    ("ResultsAreFloatLike", |ir, op| {
        ensure!(
            op.result_types(ir).iter().all(|ty| ty.element_or_self().is_float()),
            "needs its results to be floats, or vectors or tensors of them"
        );
        Ok(())
    }),
];

const EFFECTS: [(&str, EffectKind); 4] = [
    ("Allocate", EffectKind::Allocate),
    ("Free", EffectKind::Free),
    ("Read", EffectKind::Read),
    ("Write", EffectKind::Write),
];

fn agree(types: &[Type], what: &str, agrees: fn(Type, Type) -> bool) -> Verdict {
    types.iter().try_for_each(|&ty| {
        ensure!(agrees(types[0], ty), "needs {what}, but has both `{}` and `{ty}`", types[0]);
        Ok(())
    })
}

/// The traits of an op, with lists opened and the bases of interfaces added.
fn flattened(op: Record<'_>) -> Vec<Record<'_>> {
    let (mut seen, mut all) = (FxHashSet::default(), Vec::new());
    let mut pending: Vec<Record<'_>> = op.links("traits").collect();
    pending.reverse();
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            all.push(next);
            let inner: Vec<Record<'_>> = next.links("traits").chain(next.links("baseInterfaces")).collect();
            pending.extend(inner.into_iter().rev());
        }
    }
    all
}

fn memory_effect(record: Record<'_>) -> Option<EffectKind> {
    let name = record.text("effect")?.strip_prefix("::mlir::MemoryEffects::")?;
    EFFECTS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

fn read_effects<'r>(draft: &mut Draft<'r>, traits: &[Record<'r>]) {
    let is_list = |record: &&Record<'_>| record.is_a("MemoryEffects");
    if traits.iter().any(|record| record.text("trait") == Some("MemoryEffectOpInterface::Trait") && !is_list(&record)) {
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

/// Leaves out the traits that the op's shape cannot keep, since folds rely on them.
fn kept_by_shape(draft: &Draft<'_>, mut traits: Traits) -> Traits {
    let has = |parts: &[super::ops::Part<'_, _>], counts: &[usize]| {
        counts.contains(&parts.len()) && parts.iter().all(|part| part.loaded.arity == Arity::One)
    };
    let has_one_result = has(&draft.results, &[1]);
    for (name, operands) in [(Traits::INVOLUTION, &[1][..]), (Traits::IDEMPOTENT, &[1, 2]), (Traits::CONSTANT, &[0])] {
        traits.set(name, traits.contains(name) && has_one_result && has(&draft.operands, operands));
    }
    // Which attribute a constant stands for is clear only if it has just one.
    if !matches!(&draft.properties[..], [only] if only.loaded.arity == Arity::One) {
        traits.remove(Traits::CONSTANT);
    }
    traits
}

impl<'r> Session<'r> {
    pub(super) fn read_traits(&self, draft: &mut Draft<'r>) {
        let all = flattened(draft.record);
        let mut traits = Traits::empty();
        for &record in &all {
            if record.is_a("PredTrait") {
                self.read_rule(draft, record);
            }
            let Some(name) = record.text("trait") else { continue };
            traits |= PLAIN_TRAITS.iter().find(|entry| entry.0 == name).map_or(Traits::empty(), |entry| entry.1);
            traits |= if name == "ConstantLike" { Traits::CONSTANT } else { Traits::empty() };
            draft.has_asm_interface |= name == "OpAsmOpInterface::Trait";
            if let Some(&(_, check)) = CHECKED_TRAITS.iter().find(|entry| entry.0 == name) {
                draft.then(move |op| op.verify(check));
            }
            if let Some((name, classes)) = name.strip_suffix(">::Impl").and_then(|name| name.split_once('<')) {
                self.read_relatives(draft, name, classes);
            }
        }
        // Its C++ says which regions are graphs. A single block may be one, so allow for that.
        let has_single_blocks = traits.contains(Traits::SINGLE_BLOCK)
            || entries(draft.record, "regions").iter().all(|entry| entry.constraint.number("blocks") == Some(1));
        if has_single_blocks && all.iter().any(|record| record.text("trait") == Some("RegionKindInterface::Trait")) {
            traits |= Traits::GRAPH_REGIONS;
        }
        let traits = kept_by_shape(draft, traits);
        draft.then(move |op| op.traits(traits));
        read_effects(draft, &all);
    }

    /// A trait that names other ops by their classes.
    fn read_relatives(&self, draft: &mut Draft<'r>, name: &str, classes: &str) {
        let ops: Option<Vec<OpName>> =
            classes.split(',').map(|class| self.op_class(class, draft.record.namespace())).collect();
        match (name, ops) {
            ("HasParent", Some(parents)) => draft.then(move |op| op.parent(&parents)),
            ("HasParent", None) => {
                draft.gaps.push(format!("its parent is not checked: no loaded file defines `{classes}`"))
            }
            ("SingleBlockImplicitTerminator", Some(ops)) => draft.then(move |op| op.implicit_terminator(ops[0])),
            ("SingleBlockImplicitTerminator", None) => {
                draft.obstacle = Some(format!("no loaded file defines its terminator `{classes}`"))
            }
            _ => {}
        }
    }
}
