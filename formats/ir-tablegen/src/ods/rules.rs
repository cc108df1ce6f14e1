//! The predicates over a whole op, and the relations between its types that they state.

use ir_core::constraints::AttrConstraint;
use ir_core::{Arity, Attr, Ir, Op, OpState, PropertySpec, Type, Types, ensure};

use super::constraints::UNKNOWN_DEFAULT;
use super::cpp::{Datum, NumberType, Scope, Snippet};
use super::draft::{Draft, Part};
use super::{Session, predicates};
use crate::Record;

/// What the getter that ODS makes for an attribute returns. A rule's `$name` stands for that, and
/// not for the attribute.
#[derive(Clone)]
struct Getter {
    convert: Snippet,
    number_type: Option<NumberType>,
    has_unknown_default: bool,
}

impl Getter {
    fn of(part: &Part<'_, AttrConstraint>, scope: Scope<'_>) -> Self {
        let record = part.entry.constraint;
        // An `OptionalAttr` only wraps what its base returns.
        let is_plain = |record: &Record<'_>| !record.text("returnType").unwrap_or_default().contains("optional<");
        let base = record.chain("baseAttr").find(is_plain).unwrap_or(record);
        Self {
            convert: scope.compile(base.text("convertFromStorage").unwrap_or_default()),
            number_type: base.text("returnType").and_then(NumberType::named),
            has_unknown_default: part.loaded.gap == Some(UNKNOWN_DEFAULT) || record.is_a("Property"),
        }
    }

    fn value(&self, spec: &PropertySpec, stored: Option<Attr>) -> Option<Datum> {
        let Some(attr) = stored.or(spec.default()) else { return (!self.has_unknown_default).then_some(Datum::Null) };
        let value = self.convert.value(None, &[attr.into()])?;
        let value = self.number_type.map_or(Some(value.clone()), |ty| ty.convert(&value))?;
        // A `std::optional` that holds zero is true.
        let is_optional = spec.is_optional() && spec.default().is_none();
        (value.is_true() || !is_optional).then_some(value)
    }
}

/// The values of `_op`, `_self` and the op's parts, in the order of [`Draft::variables`].
fn variables(ir: &Ir, op: Op, getters: &[Getter]) -> Vec<Datum> {
    let def = op.def(ir);
    let operands =
        def.operands().iter().enumerate().map(|(group, spec)| Datum::group(spec.arity(), op.operand_group(ir, group)));
    let results =
        def.results().iter().enumerate().map(|(group, spec)| Datum::group(spec.arity(), op.result_group(ir, group)));
    let properties = getters
        .iter()
        .zip(def.properties())
        .enumerate()
        .map(|(index, (getter, spec))| getter.value(spec, op.property_at(ir, index)).unwrap_or(Datum::Unknown));
    [Datum::Op(op), Datum::Op(op)].into_iter().chain(operands).chain(results).chain(properties).collect()
}

impl Draft<'_> {
    fn variables(&self) -> Vec<&'static str> {
        let values = self.operands.iter().chain(&self.results).map(|part| part.name);
        ["_op", "_self"].into_iter().chain(values).chain(self.properties.iter().map(|part| part.name)).collect()
    }

    /// The name and arity of the part that `name` refers to.
    fn part(&self, name: &str) -> Option<(&'static str, Arity)> {
        let values = self.operands.iter().chain(&self.results).map(|part| (part.name, part.loaded.arity));
        values.chain(self.properties.iter().map(|part| (part.name, Arity::One))).find(|part| part.0 == name)
    }

    /// `AllTypesMatch`. Tells whether the rule that it adds checks all that the trait asks.
    fn same_types(&mut self, record: Record<'_>) -> Option<bool> {
        let parts: Vec<_> = record.items("values").map(|name| self.part(name.as_str()?)).collect::<Option<_>>()?;
        let names: Vec<&'static str> = parts.iter().map(|part| part.0).collect();
        if parts.iter().filter(|part| part.1 == Arity::Variadic).count() < 2 {
            self.then(move |op| op.same_type(&names));
            return Some(true);
        }
        // Lists match element by element, which gives the results only if they are one such list.
        let mut lists = self.operands.iter().enumerate().filter(|(_, part)| part.loaded.arity != Arity::One);
        let ([result], Some((start, list)), None) = (&self.results[..], lists.next(), lists.next()) else {
            return None;
        };
        if names.contains(&result.name) && names.contains(&list.name) {
            let after = self.operands.len() - start - 1;
            let infer = move |ir: &Ir, state: &OpState| {
                Ok(ir.types_of(
                    state.operands.get(start..state.operands.len().saturating_sub(after)).unwrap_or_default(),
                ))
            };
            self.then(move |op| op.infer_results(infer));
        }
        Some(false)
    }
}

impl<'r> Session<'r> {
    /// `TypesMatchWith`. Tells whether the rule that it adds checks all that the trait asks.
    fn derived_types(&self, draft: &mut Draft<'r>, record: Record<'r>) -> Option<bool> {
        let (source, source_arity) = draft.part(record.text("lhs")?)?;
        let (target, _) = draft.part(record.text("rhs")?)?;
        let is_list = record.is_a("RangedTypesMatchWith");
        let compares_exactly = is_list || record.link("predicate")?.text("predExpr")?.contains("std::equal_to<>");
        let transform =
            Scope::new(&self.catalog, draft.record.namespace(), &["_self"]).compile(record.text("transformer")?);
        if !transform.is_known() || !compares_exactly || source_arity == Arity::Variadic {
            return None;
        }
        draft.then(move |op| {
            let transform = transform.clone();
            let apply = move |ty: Type| transform.value(None, &[ty.into()]);
            match is_list {
                true => op.derived_types(target, source, move |ty| {
                    apply(ty)?.elements()?.iter().map(Datum::as_type).collect::<Option<Types>>()
                }),
                false => op.derived_type(target, source, move |ty| apply(ty)?.as_type()),
            }
        });
        Some(true)
    }

    /// Adds what a `PredOpTrait` says.
    pub(super) fn read_rule(&self, draft: &mut Draft<'r>, record: Record<'r>) {
        let is_covered = match record {
            _ if record.is_a("AllTypesMatch") => draft.same_types(record),
            _ if record.is_a("TypesMatchWith") => self.derived_types(draft, record),
            _ => None,
        };
        if is_covered == Some(true) {
            return;
        }
        let predicate =
            predicates::compile(record, Scope::new(&self.catalog, draft.record.namespace(), &draft.variables()));
        let summary = record.summary();
        let scope = Scope::new(&self.catalog, draft.record.namespace(), &["_self"]);
        let getters: Vec<Getter> = draft.properties.iter().map(|part| Getter::of(part, scope)).collect();
        draft.gaps.extend(predicates::gap(&predicate, summary).map(String::from));
        draft.then(move |op| {
            let predicate = predicate.clone();
            let getters = getters.clone();
            op.verify(move |ir, op: Op| {
                ensure!(predicate.allows(Some(ir), &variables(ir, op, &getters)), "breaks its rule: {summary}");
                Ok(())
            })
        });
    }

    /// Adds the constraint on the group of regions or successors that is called `name`.
    pub(super) fn check_each(
        &self,
        draft: &mut Draft<'r>,
        constraint: Record<'r>,
        name: &'static str,
        subjects: impl Fn(&Ir, Op) -> Vec<Datum> + Copy + Send + Sync + 'static,
    ) {
        let summary = constraint.summary();
        let predicate = self.predicate(constraint, draft.record.namespace());
        draft.gaps.extend(predicates::gap(&predicate, summary).map(String::from));
        draft.then(move |op| {
            let predicate = predicate.clone();
            op.verify(move |ir, op: Op| {
                let is_met = subjects(ir, op).into_iter().all(|subject| predicate.allows(Some(ir), &[subject]));
                ensure!(is_met, "needs `{name}` to be: {summary}");
                Ok(())
            })
        });
    }
}
