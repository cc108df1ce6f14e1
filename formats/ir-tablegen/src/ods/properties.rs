//! `Property` records: an op's data that C++ holds outside attributes. Here it is the attribute
//! that the generic form shows.

use ir_core::constraints::{ANY_ATTR, AttrConstraint, AttrSyntax};
use ir_core::{Arity, Attr, OpParser, ParametricDef, Spelling, Type, Writer};

use super::catalog::segments;
use super::constraints::{Loaded, UNKNOWN_DEFAULT};
use super::cpp::{Class, Datum};
use super::fields::{keep, keep_str};
use super::items::plain_syntax;
use super::{Session, predicates};
use crate::Record;

fn spelled(
    summary: &'static str,
    starts: impl Fn(&OpParser<'_>) -> bool + Sync + 'static,
    parse: impl Fn(&mut OpParser<'_>) -> ir_core::ParseResult<Attr> + Sync + 'static,
    print: impl Fn(&mut Writer<'_>, Attr) + Sync + 'static,
    test: impl Fn(Attr) -> bool + Sync + 'static,
) -> AttrConstraint {
    let spelling = keep(Spelling::new(keep(starts), keep(parse), keep(print)));
    AttrConstraint::new(summary, AttrSyntax::Custom(spelling)).such_that(summary, keep(test))
}

/// unit = "unit" | "unit_absent"
fn unit(summary: &'static str) -> AttrConstraint {
    spelled(
        summary,
        |parser| parser.at("unit") || parser.at("unit_absent"),
        |parser| {
            if parser.eat("unit") { Ok(Attr::UNIT) } else { parser.expect("unit_absent").map(|()| Attr::bool(false)) }
        },
        |writer, attr| _ = writer.text(if attr == Attr::UNIT { "unit" } else { "unit_absent" }),
        |attr| attr == Attr::UNIT || attr == Attr::bool(false),
    )
}

/// named = name "<" inner ">"
fn named(name: &'static str, inner: AttrConstraint) -> AttrConstraint {
    spelled(
        inner.summary(),
        move |parser| parser.at(name),
        move |parser| {
            [name, "<"].into_iter().try_for_each(|token| parser.expect(token))?;
            let value = parser.attr_in(inner.syntax())?;
            parser.expect(">").map(|()| value)
        },
        move |writer, attr| _ = writer.text(name).text("<").attr_in(inner.syntax(), attr).text(">"),
        move |attr| inner.accepts(attr),
    )
}

/// An enum that the generic form may also give as the attribute `def`.
fn or_in_attr_form(cases: AttrConstraint, def: &'static ParametricDef) -> AttrConstraint {
    let number = move |attr| def.parameters_of(attr).and_then(<[Attr]>::first).copied().unwrap_or(attr);
    spelled(
        cases.summary(),
        move |parser| parser.at_attr_in(cases.syntax()),
        move |parser| parser.attr_in(cases.syntax()),
        move |writer, attr| _ = writer.attr_in(cases.syntax(), number(attr)),
        move |attr| cases.accepts(number(attr)),
    )
}

/// array = "[" inner % "," "]"
fn array(summary: &'static str, inner: AttrConstraint) -> AttrConstraint {
    spelled(
        summary,
        |parser| parser.at("["),
        move |parser| Ok(Attr::array(&parser.list("[", "]", |parser| parser.attr_in(inner.syntax()))?)),
        move |writer, attr| {
            _ = writer
                .text("[")
                .list(attr.as_array().unwrap_or_default(), |writer, &item| writer.attr_in(inner.syntax(), item))
                .text("]")
        },
        move |attr| attr.as_array().is_some_and(|items| items.iter().all(|&item| inner.accepts(item))),
    )
}

/// optional = "none" | inner | "some" "<" inner ">", stored as an array of at most one
fn optional(summary: &'static str, inner: AttrConstraint, is_wrapped: bool) -> AttrConstraint {
    let present = if is_wrapped { named("some", inner) } else { inner }.syntax();
    spelled(
        summary,
        move |parser| parser.at("none") || parser.at_attr_in(present),
        move |parser| Ok(if parser.eat("none") { Attr::array(&[]) } else { Attr::array(&[parser.attr_in(present)?]) }),
        move |writer, attr| match attr.as_array() {
            Some(&[value]) => _ = writer.attr_in(present, value),
            _ => _ = writer.text("none"),
        },
        move |attr| {
            attr.as_array().is_some_and(|items| items.len() <= 1 && items.iter().all(|&item| inner.accepts(item)))
        },
    )
}

impl<'r> Session<'r> {
    /// The values of one of the stock kinds of property, unless a record has changed its C++.
    fn stock_property(&mut self, record: Record<'r>) -> Option<AttrConstraint> {
        let is_wrapper = |record: &Record<'_>| record.is_a("DefaultValuedProp") || record.is_a("ConfinedProp");
        let record = record.chain("baseProperty").find(|record| !is_wrapper(record))?;
        let summary = record.summary();
        let storage = record.text("storageType")?;
        let element = || Some(storage.strip_suffix('>')?.split_once('<')?.1);
        // An unsigned C++ number becomes a signless attribute.
        let plain = |cpp_type| match plain_syntax(cpp_type)? {
            AttrSyntax::Typed(ty) if ty.is_integer() => Some(AttrSyntax::Typed(Type::integer(ty.width()?))),
            AttrSyntax::Typed(_) => None,
            syntax => Some(syntax),
        };
        if let Some(info) = record.link("enum") {
            let enumeration = self.enumeration(info);
            let cases = AttrConstraint::new(summary, AttrSyntax::IntEnum(enumeration.in_fields(), enumeration.storage));
            let form =
                record.link("attrForm").and_then(|form| self.catalog.class(&segments(form.text("storageType")?), ""));
            let cases = if let Some(Class::Item(_, def)) = form { or_in_attr_form(cases, def) } else { cases };
            let constraint = record.text("mnemonic").map_or(cases, |name| named(keep_str(name), cases));
            return (!record.flag("storeInCustomAttribute")).then_some(constraint);
        }
        Some(match record {
            _ if record.is_a("_cls_UnitProp") => unit(summary),
            _ if record.is_a("OptionalProp") => optional(
                summary,
                AttrConstraint::new(summary, plain(element()?)?),
                record.text("printer")?.contains("some<"),
            ),
            _ if record.is_a("IntArrayProp") => match plain(element()?)? {
                AttrSyntax::Typed(ty) if matches!(ty.width(), Some(32 | 64)) => {
                    AttrConstraint::new(summary, AttrSyntax::DenseArray(ty))
                }
                _ => return None,
            },
            _ if record.is_a("ArrayProp") => array(summary, AttrConstraint::new(summary, plain(element()?)?)),
            _ if record.is_a("IntProp") || record.is_a("_cls_StringProp") => {
                AttrConstraint::new(summary, plain(storage)?)
            }
            _ => return None,
        })
    }

    pub(super) fn property_constraint(&mut self, record: Record<'r>, namespace: &'r str) -> Loaded<AttrConstraint> {
        let Some(stock) = self.stock_property(record) else {
            let gap = Some("a property's storage is written in C++, and is not checked");
            return Loaded { constraint: ANY_ATTR, arity: Arity::Optional, gap, is_unspellable: true };
        };
        let mut loaded = Loaded { constraint: stock, arity: Arity::One, gap: None, is_unspellable: false };
        let summary = record.summary();
        if record.chain("baseProperty").any(|base| base.is_a("ConfinedProp")) {
            let predicate = self.predicate(record, namespace);
            if predicate.is_known() && !matches!(stock.syntax(), AttrSyntax::Custom(_)) {
                let cpp_type = record.text("storageType").unwrap_or_default();
                loaded.constraint = stock.such_that(summary, keep(predicates::of_stored(predicate, stock, cpp_type)));
            } else {
                loaded.gap = Some(predicates::unchecked(summary));
            }
        }
        if let Some(text) = record.text("defaultValue") {
            match self
                .default_property(record, stock.syntax(), text, namespace)
                .filter(|&default| stock.accepts(default))
            {
                Some(default) => loaded.constraint = loaded.constraint.with_default(keep(move || default)),
                None => (loaded.arity, loaded.gap) = (Arity::Optional, Some(UNKNOWN_DEFAULT)),
            }
        }
        loaded
    }

    fn default_property(
        &mut self,
        record: Record<'r>,
        syntax: AttrSyntax,
        text: &str,
        namespace: &str,
    ) -> Option<Attr> {
        let value = self.evaluate(text, namespace)?;
        let info = record.chain("baseProperty").find_map(|base| base.link("enum"));
        match (syntax, &value, info) {
            (AttrSyntax::Custom(_), Datum::Null, _) => Some(Attr::array(&[])),
            (AttrSyntax::Custom(_), _, Some(info)) => {
                value.stored_as(AttrSyntax::Typed(self.enumeration(info).storage))
            }
            (AttrSyntax::Custom(_), Datum::Int(0), _) => Some(Attr::bool(false)),
            (AttrSyntax::Custom(_), ..) => value.elements()?.is_empty().then(|| Attr::array(&[])),
            _ => value.stored_as(syntax),
        }
    }
}
