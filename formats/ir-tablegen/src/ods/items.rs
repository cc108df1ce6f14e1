//! `TypeDef` and `AttrDef` records.

use ir_core::constraints::{AttrConstraint, AttrSyntax};
use ir_core::{Arity, Attr, Parameter, ParametricDef, Signedness, Type, TypeKind};

use super::catalog::segments;
use super::cpp::{Class, Datum, Family, Scope, builders};
use super::fields::{keep, keep_str};
use super::{Session, predicates, traits};
use crate::{Record, Value};

/// How a C++ number or string is stored and spelled.
pub(super) fn plain_syntax(cpp_type: &str) -> Option<AttrSyntax> {
    let unsigned = |width| Type::new(TypeKind::Integer { width, signedness: Signedness::Unsigned });
    let name = *segments(cpp_type).last()?;
    let sized =
        |prefix| name.strip_prefix(prefix)?.strip_suffix("_t")?.parse().ok().filter(|width| (1..=64).contains(width));
    Some(AttrSyntax::Typed(match name {
        "StringRef" | "string" => return Some(AttrSyntax::String),
        "bool" => Type::I1,
        "int" => Type::I32,
        "long" => Type::I64,
        "unsigned" | "unsigned int" => unsigned(32),
        "size_t" | "unsigned long" => unsigned(64),
        "float" => Type::F32,
        "double" => Type::F64,
        _ => sized("int").map(Type::integer).or_else(|| sized("uint").map(unsigned))?,
    }))
}

/// What `T` is in `Wrapper<T>`, if the wrapper is one of `wrappers`.
fn unwrapped<'a>(cpp_type: &'a str, wrappers: &[&str]) -> Option<&'a str> {
    let (wrapper, rest) = cpp_type.strip_suffix('>')?.split_once('<')?;
    wrappers.contains(segments(wrapper).last()?).then(|| rest.trim())
}

fn is_own_type(parameter: Record<'_>) -> bool {
    parameter.is_a("AttributeSelfTypeParameter")
}

impl<'r> Session<'r> {
    pub(super) fn define_item(&mut self, record: Record<'r>) {
        let (Some(dialect), Some(mnemonic), Some(class_name)) =
            (record.link("dialect"), record.text("mnemonic"), record.text("cppClassName"))
        else {
            return;
        };
        let family = if record.is_a("TypeDef") { Family::Type } else { Family::Attr };
        let name = format!("{}.{mnemonic}", dialect.text("name").unwrap_or_default());
        let class = self.existing_item(dialect, family, &name).or_else(|| {
            self.draft(dialect)?;
            let def = keep(self.item_def(record, keep_str(&name), dialect));
            self.draft(dialect)?.items(family).push(def);
            Some(Class::Item(family, def))
        });
        let Some(class) = class else { return };
        self.catalog.add_class(dialect.namespace(), class_name, class);
        if let Class::Item(_, def) = class {
            let builder = builders::of(record, class, Scope::new(&self.catalog, dialect.namespace(), &[]));
            self.catalog.add_builder(def, builder);
        }
        if record.namespace() != dialect.namespace() {
            self.catalog.add_class(record.namespace(), class_name, class);
        }
    }

    /// The type or attribute called `name`, if it is built in or an earlier file defined it.
    fn existing_item(&mut self, dialect: Record<'r>, family: Family, name: &str) -> Option<Class> {
        let find = |defs: &[&'static ParametricDef]| {
            defs.iter().find(|def| def.name() == name).map(|&def| Class::Item(family, def))
        };
        match self.context.dialect(dialect.text("name")?) {
            None => find(self.draft(dialect)?.items(family)),
            Some(known) if family == Family::Type => find(known.types()),
            Some(known) => {
                let enumeration = known.enums().iter().find(|def| def.name() == name);
                enumeration.map(|&def| Class::Spelled(AttrSyntax::Enum(def))).or_else(|| find(known.attrs()))
            }
        }
    }

    fn item_def(&mut self, record: Record<'r>, name: &'static str, dialect: Record<'r>) -> ParametricDef {
        let subject = format!("{}{name}", if record.is_a("TypeDef") { '!' } else { '#' });
        if record.flag("genVerifyDecl") {
            self.note_gap(dialect, &subject, "its C++ verifier does not run");
        }
        let has_own_type = record.entries("parameters").filter_map(|(value, _)| value.as_record()).any(is_own_type);
        let all = traits::flattened(record);
        let ignored = all.iter().filter(|each| !(has_own_type && each.text("trait") == Some("TypedAttr::Trait")));
        for gap in ignored.copied().filter_map(traits::gap) {
            self.note_gap(dialect, &subject, &gap);
        }
        let def = self.formatted_item(record, name, dialect.namespace()).unwrap_or_else(|reasons| {
            for reason in reasons {
                self.note_gap(dialect, &subject, &format!("kept as text: {reason}"));
            }
            ParametricDef::new(name).opaque()
        });
        let interfaces: Vec<&str> = all.iter().filter_map(|each| each.text("cppInterfaceName")).map(keep_str).collect();
        def.with_foreign_interfaces(interfaces.leak())
    }

    fn formatted_item(
        &mut self,
        record: Record<'r>,
        name: &'static str,
        namespace: &str,
    ) -> Result<ParametricDef, Vec<String>> {
        if record.flag("hasCustomAssemblyFormat") {
            return Err(vec!["its syntax is written in C++".into()]);
        }
        let format = keep_str(record.text("assemblyFormat").unwrap_or_default());
        let mut parameters = Vec::new();
        let mut reasons = Vec::new();
        for (value, name) in record.entries("parameters") {
            match self.parameter(value, keep_str(name.unwrap_or_default()), namespace, format) {
                Ok(parameter) => parameters.push(parameter),
                Err(reason) => reasons.push(reason),
            }
        }
        if !reasons.is_empty() {
            return Err(reasons);
        }
        let def = ParametricDef::new(name).format(format, parameters.leak());
        def.check().map(|()| def).map_err(|problem| vec![problem.message().into()])
    }

    fn parameter(
        &mut self,
        value: Value<'r>,
        name: &'static str,
        namespace: &str,
        format: &str,
    ) -> Result<Parameter, String> {
        let is_qualified = format.contains(&format!("qualified(${name})"));
        let record = value.as_record();
        let field = |field| record.and_then(|record| record.text(field));
        let is_a = |class| record.is_some_and(|record| record.is_a(class));
        if record.is_some_and(is_own_type) {
            return Ok(Parameter::own_type(name));
        }
        if (field("parser").is_some() || field("printer").is_some())
            && !is_a("EnumParameter")
            && !is_a("StringRefParameter")
        {
            return Err("a parameter's syntax is written in C++".into());
        }
        let whole = value.as_str().or(field("cppType")).or(field("storageType")).unwrap_or_default().trim();
        let list = unwrapped(whole, &["ArrayRef", "SmallVector"]);
        let optional = unwrapped(whole, &["optional"]);
        let cpp_type = list.or(optional).unwrap_or(whole);
        let mut constraint = self
            .constraint_of_class(cpp_type, namespace, field("parser").is_some(), is_qualified)
            .ok_or_else(|| format!("a parameter has the C++ type `{}`", segments(cpp_type).last().unwrap_or(&"")))?;
        if let Some(record) = record.filter(|record| record.link("predicate").is_some()) {
            let predicate = self.predicate(record, namespace);
            let of_class = constraint;
            // The predicate of a list is about all of it, and this tests its items.
            let is_list = list.is_some();
            let holds = predicates::of_stored(predicate, constraint, cpp_type);
            constraint = constraint
                .such_that(record.summary(), keep(move |attr| of_class.accepts(attr) && (is_list || holds(attr))));
        }
        let arity = if list.is_some() { Arity::Variadic } else { Arity::One };
        let Some(default) = field("defaultValue") else { return Ok(Parameter::new(name, arity, constraint)) };
        let is_zero = matches!(default, "{}" | "nullptr" | "std::nullopt")
            || default.strip_suffix("()") == field("cppStorageType");
        let value = match constraint.syntax() {
            _ if !is_zero => self.evaluate(default, namespace),
            _ if list.is_some() => Some(Datum::list::<Datum>([])),
            AttrSyntax::Typed(_) | AttrSyntax::IntEnum(..) if optional.is_none() => Some(Datum::Int(0)),
            AttrSyntax::String if optional.is_none() => Some(Datum::Text("".into())),
            _ => return Ok(Parameter::new(name, Arity::Optional, constraint)),
        };
        let stored = value.and_then(|value| {
            if is_zero && list.is_none() {
                value.stored_as(constraint.syntax())
            } else {
                value.stored_in(&Parameter::new(name, arity, constraint))
            }
        });
        let stored: Attr = stored.ok_or("a parameter's default is written in C++")?;
        Ok(Parameter::new(name, arity, constraint.with_default(keep(move || stored))))
    }

    /// What a parameter of a C++ type may hold, and how it is spelled.
    fn constraint_of_class(
        &self,
        cpp_type: &str,
        namespace: &str,
        has_parser: bool,
        is_qualified: bool,
    ) -> Option<AttrConstraint> {
        let summary = keep_str(&format!("a valid `{}`", segments(cpp_type).last()?));
        if let Some(syntax) = plain_syntax(cpp_type) {
            return Some(AttrConstraint::new(summary, syntax));
        }
        let class = self.catalog.class(&segments(cpp_type), namespace)?;
        let syntax = match class {
            Class::Enum(def, storage) => {
                let bare = self.enums.values().find(|known| known.quoted == def && has_parser).map(|known| known.bare);
                return Some(AttrConstraint::new(summary, AttrSyntax::IntEnum(bare.unwrap_or(def), storage)));
            }
            // Without its name, nothing tells where its text ends.
            Class::Item(_, def) if def.is_opaque() && !is_qualified => return None,
            Class::Item(Family::Type, def) => AttrSyntax::DialectType(def),
            Class::Item(Family::Attr, def) => AttrSyntax::Dialect(def),
            Class::Spelled(syntax @ (AttrSyntax::DenseArray(_) | AttrSyntax::Enum(_))) => syntax,
            _ if class.family()? == Family::Type => AttrSyntax::Type,
            _ => AttrSyntax::Any,
        };
        let subject = move |attr: Attr| {
            attr.as_type().filter(|_| class.family() == Some(Family::Type)).map_or(attr.into(), Datum::Type)
        };
        Some(
            AttrConstraint::new(summary, syntax)
                .such_that(summary, keep(move |attr| class.contains(None, &subject(attr)) != Some(false))),
        )
    }
}
