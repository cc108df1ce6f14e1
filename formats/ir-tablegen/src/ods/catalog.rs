//! What the C++ names in a set of records stand for.

use ir_core::{EnumDef, ParametricDef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cpp::{BoundFunction, Class};

#[derive(Default)]
pub(super) struct Catalog {
    /// By their last segment, each with its namespace.
    classes: FxHashMap<String, Vec<(String, Class)>>,
    /// The C++ name and the number of each case.
    cases: FxHashMap<&'static EnumDef, Vec<(String, u64)>>,
    parameter_names: FxHashSet<&'static str>,
    /// The `get` of each type and attribute, by its address.
    builders: FxHashMap<*const ParametricDef, BoundFunction>,
    functions: FxHashMap<String, BoundFunction>,
}

pub(super) fn segments(path: &str) -> Vec<&str> {
    path.split("::").map(str::trim).filter(|segment| !segment.is_empty()).collect()
}

impl Catalog {
    pub fn new(functions: FxHashMap<String, BoundFunction>) -> Self {
        Self { functions, ..Self::default() }
    }

    pub fn add_class(&mut self, namespace: &str, name: &str, class: Class) {
        if let Class::Item(_, def) = class {
            self.parameter_names.extend(def.parameters().iter().map(|parameter| parameter.name()));
        }
        self.classes.entry(name.into()).or_default().push((namespace.into(), class));
    }

    pub fn add_builder(&mut self, def: &'static ParametricDef, builder: BoundFunction) {
        self.builders.insert(def, builder);
    }

    pub fn builder(&self, def: &'static ParametricDef) -> Option<BoundFunction> {
        self.builders.get(&std::ptr::from_ref(def)).cloned()
    }

    pub fn add_cases(&mut self, def: &'static EnumDef, cases: Vec<(String, u64)>) {
        self.cases.insert(def, cases);
    }

    /// The class that `path` names in code of the namespace `within`.
    pub fn class(&self, path: &[&str], within: &str) -> Option<Class> {
        let (&name, qualifier) = path.split_last()?;
        let within = segments(within);
        let candidates =
            self.classes.get(name).into_iter().flatten().map(|(namespace, class)| (segments(namespace), *class));
        // A dialect's namespace may be given without the `mlir` that it is in.
        let is_named = |namespace: &[&str]| {
            namespace.ends_with(qualifier)
                || qualifier.strip_prefix(&["mlir"]).is_some_and(|rest| !rest.is_empty() && rest == namespace)
        };
        let named: Vec<_> = candidates.filter(|entry| is_named(&entry.0)).collect();
        // As in C++, the innermost namespace around the code wins.
        let is_visible =
            |namespace: &[&str]| within.starts_with(&namespace[..namespace.len().saturating_sub(qualifier.len())]);
        let visible = named.iter().rev().filter(|entry| is_visible(&entry.0)).max_by_key(|entry| entry.0.len());
        let builtin =
            || Class::builtin(name).filter(|_| matches!(qualifier, [] | ["mlir"] | [.., "OpTrait" | "TypeTrait"]));
        match visible {
            Some((namespace, class)) if namespace != &["mlir"] => Some(*class),
            _ => builtin().or(visible.or(named.first()).map(|entry| entry.1)),
        }
    }

    /// The number of the case `name` of the enum at `path`.
    pub fn case(&self, path: &[&str], name: &str, within: &str) -> Option<u64> {
        let Class::Enum(def, _) = self.class(path, within)? else { return None };
        self.cases.get(def)?.iter().find(|case| case.0 == name).map(|case| case.1)
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &'static str> {
        self.parameter_names.iter().copied()
    }

    pub fn function(&self, name: &str) -> Option<BoundFunction> {
        self.functions.get(name).cloned()
    }
}
