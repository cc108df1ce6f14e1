//! An op's traits and interfaces.

use ir_core::{Arity, Ir, Op, OpName, Traits, Type, Verdict, ensure};
use rustc_hash::FxHashSet;

use super::cpp::is_getter_of;
use super::draft::{Draft, Entry, Part, entries};
use super::effects::OwnEffects;
use super::overrides::Overrides;
use super::{Session, effects};
use crate::Record;

/// By their C++ names.
const PLAIN_TRAITS: [(&str, Traits); 28] = [
    ("IsTerminator", Traits::TERMINATOR),
    ("ReturnLike", Traits::RETURN_LIKE),
    ("IsIsolatedFromAbove", Traits::ISOLATED),
    ("SymbolOpInterface::Trait", Traits::SYMBOL),
    ("SymbolTable", Traits::SYMBOL_TABLE),
    ("NoTerminator", Traits::NO_TERMINATOR),
    ("SingleBlock", Traits::SINGLE_BLOCK),
    ("NoRegionArguments", Traits::NO_REGION_ARGUMENTS),
    ("HasOnlyGraphRegion", Traits::GRAPH_REGIONS),
    ("ConstantLike", Traits::CONSTANT),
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

/// The methods by which C++ decides whether a symbol may be seen, or erased.
const SYMBOL_METHODS: [&str; 6] =
    ["canDiscardOnUseEmpty", "getNameAttr", "getVisibility", "isNested", "isPrivate", "isPublic"];

/// Words in a trait's name or predicate that show that it is about where the op stands.
const ABOUT_PLACE: [&str; 3] = ["Parent", "Ancestor", "getBlock"];

const SPECULATION: &str = "ConditionallySpeculatable::Trait";
const ASM_INTERFACE: &str = "OpAsmOpInterface::Trait";
const REGION_KINDS: &str = "RegionKindInterface::Trait";

type Check = fn(&Ir, Op) -> Verdict;

const CHECKED_TRAITS: [(&str, Check); 4] = [
    ("SameOperandsElementType", |ir, op| {
        agree(&op.operand_types(ir), "one element type for all operands", |a, b| {
            a.element_or_self() == b.element_or_self() || a.has_unknown_shape() || b.has_unknown_shape()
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
            op.result_types(ir).iter().map(|ty| ty.element_or_self()).all(may_be_float),
            "needs its results to be floats, or vectors or tensors of them"
        );
        Ok(())
    }),
];

fn may_be_float(ty: Type) -> bool {
    ty.is_float() || ty.might_implement("FloatType") || ty.has_unknown_shape()
}

fn agree(types: &[Type], what: &str, agrees: fn(Type, Type) -> bool) -> Verdict {
    types.iter().try_for_each(|&ty| {
        ensure!(agrees(types[0], ty), "needs {what}, but has both `{}` and `{ty}`", types[0]);
        Ok(())
    })
}

/// The traits of an op, a type or an attribute, with lists opened and the bases of interfaces added.
pub(super) fn flattened(owner: Record<'_>) -> Vec<Record<'_>> {
    let mut seen = FxHashSet::default();
    let mut all = Vec::new();
    let mut pending: Vec<Record<'_>> = owner.links("traits").collect();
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

/// What to list for a trait or an interface that is C++ and has no counterpart here.
pub(super) fn gap(record: Record<'_>) -> Option<String> {
    let name = record.text("trait")?.split('<').next()?.trim_end_matches("::Trait");
    let kind = if record.is_a("InterfaceTrait") { "interface" } else { "trait" };
    Some(format!("its C++ {kind} `{name}` is ignored"))
}

/// Whether the interface called `name` says no more than what the op has got from other records.
fn is_covered(name: &str, draft: &Draft<'_>, traits: Traits) -> bool {
    match name {
        effects::INTERFACE => true,
        SPECULATION => traits.intersects(Traits::SPECULATABLE | Traits::RECURSIVELY_SPECULATABLE),
        REGION_KINDS => traits.contains(Traits::GRAPH_REGIONS),
        ASM_INTERFACE => draft.default_dialect().is_some(),
        _ => false,
    }
}

/// Leaves out the traits that the op's shape cannot keep, since folds rely on them.
fn kept_by_shape(draft: &Draft<'_>, mut traits: Traits) -> Traits {
    let has = |parts: &[Part<'_, _>], counts: &[usize]| {
        counts.contains(&parts.len()) && parts.iter().all(|part| part.loaded.arity == Arity::One)
    };
    let has_one_result = has(&draft.results, &[1]);
    for (name, operands) in [(Traits::INVOLUTION, &[1][..]), (Traits::IDEMPOTENT, &[1, 2]), (Traits::CONSTANT, &[0])] {
        traits.set(name, traits.contains(name) && has_one_result && has(&draft.operands, operands));
    }
    // Only operands that play the same part can change places.
    let is_symmetric = draft.operands.windows(2).all(|pair| {
        pair[0].entry.constraint == pair[1].entry.constraint && pair.iter().all(|part| part.loaded.arity == Arity::One)
    });
    if !is_symmetric {
        traits.remove(Traits::COMMUTATIVE);
    }
    // These folds erase an op, with its regions and whatever else it does.
    if !traits.contains(Traits::NO_EFFECTS) || !entries(draft.record, "regions").is_empty() {
        traits.remove(Traits::INVOLUTION | Traits::IDEMPOTENT | Traits::CONSTANT);
    }
    traits
}

/// Whether the value of a `ConstantLike` op is its one attribute. In MLIR it is what `fold` returns.
fn is_its_attribute(draft: &Draft<'_>, overrides: &Overrides<'_>) -> bool {
    let [only] = &draft.properties[..] else { return false };
    let is_returned = |getter: &str| is_getter_of(getter.strip_suffix("Attr").unwrap_or(getter), only.name);
    let has_fold = draft.record.flag("hasFolder") || overrides.has("fold");
    only.loaded.arity == Arity::One && (!has_fold || overrides.getter_of_fold().is_some_and(is_returned))
}

/// Leaves out the traits whose meaning the op's own C++ decides.
fn kept_by_cpp(draft: &mut Draft<'_>, all: &[Record<'_>], overrides: &Overrides<'_>, mut traits: Traits) -> Traits {
    if traits.contains(Traits::CONSTANT) && !is_its_attribute(draft, overrides) {
        traits.remove(Traits::CONSTANT);
        draft.gaps.push("its value comes from C++, so it does not count as a constant".into());
    }
    let declares =
        |record: &Record<'_>| record.is_a("DeclareInterfaceMethods") && record.text("trait") == Some(SPECULATION);
    if all.iter().any(declares) || overrides.has("getSpeculatability") {
        traits.remove(Traits::SPECULATABLE | Traits::RECURSIVELY_SPECULATABLE);
    }
    traits
}

impl<'r> Session<'r> {
    pub(super) fn read_traits(&self, draft: &mut Draft<'r>) {
        let all = flattened(draft.record);
        let overrides = Overrides::of(draft.record, &all);
        let mut traits = Traits::empty();
        let mut others = Vec::new();
        for &record in &all {
            let code = record.text("trait").map_or_else(|| self.rule_text(record), str::to_owned);
            draft.depends_on_place |= ABOUT_PLACE.iter().any(|word| code.contains(word));
            if record.is_a("PredTrait") {
                self.read_rule(draft, record);
            }
            let Some(name) = record.text("trait") else { continue };
            draft.has_asm_interface |= name == ASM_INTERFACE;
            if let Some(&(_, plain)) = PLAIN_TRAITS.iter().find(|entry| entry.0 == name) {
                traits |= plain;
            } else if let Some(&(_, check)) = CHECKED_TRAITS.iter().find(|entry| entry.0 == name) {
                draft.then(move |op| op.verify(check));
            } else if self.read_relatives(draft, name).is_none() {
                others.push((name, record));
            }
        }
        let mut undecided = Traits::empty();
        if all.iter().any(|record| record.text("trait") == Some(REGION_KINDS)) {
            // Its C++ says which regions are graphs. Any region of one block may be one.
            undecided |= Traits::GRAPH_REGIONS;
            let is_single = |entry: &Entry<'_>| entry.constraint.number("blocks") == Some(1);
            if traits.contains(Traits::SINGLE_BLOCK) || entries(draft.record, "regions").iter().all(is_single) {
                traits |= Traits::GRAPH_REGIONS;
            }
        }
        let mut own_effects = effects::read(draft, &all);
        if traits.contains(Traits::SYMBOL) && SYMBOL_METHODS.iter().any(|method| overrides.has(method)) {
            // Its name can still be looked up, but no pass erases or hides it.
            traits.remove(Traits::SYMBOL);
            own_effects = OwnEffects::Unknown("C++ decides whether its symbol is needed, so it always stays");
        }
        let traits = effects::declare(draft, own_effects, traits);
        let traits = kept_by_cpp(draft, &all, &overrides, traits);
        let traits = kept_by_shape(draft, traits);
        draft.then(move |op| op.traits(traits).partly_known(undecided));
        others.retain(|&(name, _)| !is_covered(name, draft, traits));
        draft.gaps.extend(others.into_iter().filter_map(|(_, record)| gap(record)));
    }

    /// Adds the trait `text`, if it is one that names other ops by their classes.
    fn read_relatives(&self, draft: &mut Draft<'r>, text: &str) -> Option<()> {
        let (name, classes) = text.strip_suffix(">::Impl")?.split_once('<')?;
        let ops: Option<Vec<OpName>> =
            classes.split(',').map(|class| self.op_class(class, draft.record.namespace())).collect();
        match (name, ops) {
            ("HasParent", Some(parents)) => draft.then(move |op| op.parent(&parents)),
            ("HasParent", None) => {
                draft.gaps.push(format!("its parent is not checked: no loaded file defines `{classes}`"))
            }
            ("SingleBlockImplicitTerminator", Some(ops)) => draft.then(move |op| op.implicit_terminator(ops[0])),
            ("SingleBlockImplicitTerminator", None) => {
                draft.obstacles.push(format!("no loaded file defines its terminator `{classes}`"))
            }
            _ => return None,
        }
        Some(())
    }
}
