//! The constraints on an op's operands, results and attributes.

use ir_core::constraints::{AttrConstraint, AttrSyntax, TypeConstraint};
use ir_core::{Arity, Attr, Type};

use super::catalog::segments;
use super::cpp::{Class, Datum, Family, Scope};
use super::fields::keep;
use super::{Session, predicates};
use crate::Record;

/// A constraint with what its record says beside it.
#[derive(Clone, Copy)]
pub(super) struct Loaded<C> {
    pub constraint: C,
    pub arity: Arity,
    /// What about it is written in C++ that cannot run.
    pub gap: Option<&'static str>,
    /// Whether that keeps a format from spelling it.
    pub is_unspellable: bool,
}

pub(super) const UNKNOWN_DEFAULT: &str = "a default value is written in C++, and is not filled in";

impl<'r> Session<'r> {
    fn buildable_type(&self, record: Record<'r>, namespace: &str) -> Option<Type> {
        self.evaluate(record.text("builderCall")?, namespace)?.as_type()
    }

    pub(super) fn type_constraint(&mut self, record: Record<'r>, namespace: &'r str) -> Loaded<TypeConstraint> {
        if let Some(&known) = self.type_constraints.get(&(record, namespace)) {
            return known;
        }
        let arity = [("Variadic", Arity::Variadic), ("Optional", Arity::Optional)]
            .into_iter()
            .find(|entry| record.is_a(entry.0));
        let base = if arity.is_some() { record.link("baseType").unwrap_or(record) } else { record };
        let summary = base.summary();
        let predicate = self.predicate(base, namespace);
        let gap = predicates::gap(&predicate, summary);
        let mut constraint = TypeConstraint::new(summary, keep(move |ty: Type| predicate.allows(None, &[ty.into()])));
        if let Some(ty) = self.buildable_type(base, namespace) {
            constraint = constraint.implying(ty);
        }
        if let Some(Class::Item(Family::Type, def)) =
            self.catalog.class(&segments(base.text("cppType").unwrap_or_default()), namespace)
        {
            constraint = constraint.of_kind(def);
        }
        let loaded =
            Loaded { constraint, arity: arity.map_or(Arity::One, |entry| entry.1), gap, is_unspellable: false };
        self.type_constraints.insert((record, namespace), loaded);
        loaded
    }

    fn attr_syntax(&mut self, record: Record<'r>, namespace: &str) -> AttrSyntax {
        if let Some(info) = record.chain("baseAttr").find(|base| base.is_a("EnumAttrInfo")) {
            let enumeration = self.enumeration(info);
            return AttrSyntax::IntEnum(enumeration.quoted, enumeration.storage);
        }
        if record.chain("baseAttr").any(|base| base.name() == "SymbolNameAttr") {
            return AttrSyntax::SymbolName;
        }
        let storage = segments(record.text("storageType").unwrap_or_default());
        let value_type = record.link("valueType").and_then(|ty| self.buildable_type(ty, namespace));
        match (self.catalog.class(&storage, namespace), storage.last().copied().unwrap_or_default(), value_type) {
            (Some(Class::Item(Family::Attr, def)), ..) => AttrSyntax::Dialect(def),
            (Some(Class::Spelled(syntax @ (AttrSyntax::DenseArray(_) | AttrSyntax::Enum(_)))), ..) => syntax,
            (_, "IntegerAttr" | "FloatAttr" | "BoolAttr", Some(ty)) if ty.is_integer_or_index() || ty.is_float() => {
                AttrSyntax::Typed(ty)
            }
            (Some(Class::Builtin(_)), name, _) => match name {
                "StringAttr" if value_type == Some(Type::NONE) => AttrSyntax::String,
                "SymbolRefAttr" | "FlatSymbolRefAttr" => AttrSyntax::SymbolRef,
                "ArrayAttr" => AttrSyntax::Array,
                "UnitAttr" => AttrSyntax::Unit,
                "TypeAttr" => AttrSyntax::Type,
                _ => AttrSyntax::Any,
            },
            _ => AttrSyntax::Any,
        }
    }

    /// What `record`, an `Attr`, makes of the C++ value `text`. `Null` is no attribute.
    pub(super) fn constant_attr(&self, record: Record<'r>, text: &str, namespace: &str) -> Option<Datum> {
        let call = record.chain("baseAttr").find_map(|base| base.text("constBuilderCall"))?;
        // The value may be written in the namespace of the attribute's enum.
        let value = [namespace, record.namespace()].into_iter().find_map(|within| self.evaluate(text, within))?;
        Scope::new(&self.catalog, namespace, &["0"]).compile(call).value(None, &[value])
    }

    pub(super) fn attr_constraint(&mut self, record: Record<'r>, namespace: &'r str) -> Loaded<AttrConstraint> {
        if let Some(&known) = self.attr_constraints.get(&(record, namespace)) {
            return known;
        }
        let summary = record.summary();
        let syntax = self.attr_syntax(record, namespace);
        let predicate = self.predicate(record, namespace);
        let mut gap = predicates::gap(&predicate, summary);
        let test = keep(move |attr: Attr| predicate.allows(None, &[attr.into()]));
        let mut constraint = AttrConstraint::new(summary, syntax).such_that(summary, test);
        let mut arity = if record.flag("isOptional") { Arity::Optional } else { Arity::One };
        match record.text("defaultValue").map(|text| self.constant_attr(record, text, namespace)) {
            Some(Some(Datum::Attr(default))) if constraint.accepts(default) => {
                constraint = constraint.with_default(keep(move || default))
            }
            Some(Some(Datum::Null)) => arity = Arity::Optional,
            Some(_) => (arity, gap) = (Arity::Optional, Some(UNKNOWN_DEFAULT)),
            None => {}
        }
        let loaded = Loaded { constraint, arity, gap, is_unspellable: false };
        self.attr_constraints.insert((record, namespace), loaded);
        loaded
    }
}
