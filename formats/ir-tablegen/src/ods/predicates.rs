//! From a tree of `Pred` records to one snippet.

use ir_core::constraints::AttrConstraint;
use ir_core::{Arity, Attr, Parameter};

use super::Session;
use super::cpp::{Datum, NumberType, Scope, Snippet};
use super::fields::{LONGEST_CHAIN, keep_str};
use crate::Record;

/// Predicates that share their parts can double in size with each def.
const LONGEST_TEXT: usize = 1 << 18;

/// The predicate of a constraint or trait. One that is unset always holds.
pub(super) fn compile(constraint: Record<'_>, scope: Scope<'_>) -> Snippet {
    scope.compile(&text(constraint, scope))
}

/// The C++ of a predicate, or nothing if it is too long.
fn text(constraint: Record<'_>, scope: Scope<'_>) -> String {
    let mut writer = PredicateWriter { scope, text: String::new(), substitutions: Vec::new() };
    let is_whole = writer.write(constraint, 0).is_some();
    if is_whole { writer.text } else { String::new() }
}

/// What to list for a constraint whose predicate is not all known.
pub(super) fn gap(predicate: &Snippet, summary: &str) -> Option<&'static str> {
    (!predicate.is_known()).then(|| unchecked(summary))
}

pub(super) fn unchecked(summary: &str) -> &'static str {
    keep_str(&format!("not fully checked: {summary}"))
}

/// A test of an attribute that stores a value of `cpp_type`, by a predicate about that value.
pub(super) fn of_stored(
    predicate: Snippet,
    storage: AttrConstraint,
    cpp_type: &str,
) -> impl Fn(Attr) -> bool + Sync + use<> {
    let plain = Parameter::new("", Arity::One, storage);
    let number_type = NumberType::named(cpp_type);
    move |attr| {
        let stored = Datum::loaded_from(&plain, attr);
        let value = stored.and_then(|value| number_type.map_or(Some(value.clone()), |ty| ty.convert(&value)));
        value.is_none_or(|value| predicate.allows(None, &[value]))
    }
}

impl Session<'_> {
    /// The C++ of a `PredTrait`.
    pub(super) fn rule_text(&self, rule: Record<'_>) -> String {
        text(rule, Scope::new(&self.catalog, "", &[]))
    }

    /// The predicate of a constraint on one thing, its `$_self`.
    pub(super) fn predicate(&self, constraint: Record<'_>, namespace: &str) -> Snippet {
        compile(constraint, Scope::new(&self.catalog, namespace, &["_self"]))
    }
}

struct PredicateWriter<'a, 'r> {
    scope: Scope<'a>,
    text: String,
    /// Those of the `SubstLeaves` around, outermost first.
    substitutions: Vec<(&'r str, &'r str)>,
}

impl<'r> PredicateWriter<'_, 'r> {
    fn push(&mut self, text: &str) -> Option<()> {
        self.text.push_str(text);
        (self.text.len() <= LONGEST_TEXT).then_some(())
    }

    fn push_leaf(&mut self, text: &str) -> Option<()> {
        let substitute = |text: String, (pattern, replacement): &(&str, &str)| {
            (text.matches(pattern).count().saturating_mul(replacement.len()) <= LONGEST_TEXT)
                .then(|| text.replace(pattern, replacement))
        };
        let text = self.substitutions.iter().rev().try_fold(text.to_owned(), substitute)?;
        self.push(&text)
    }

    fn write(&mut self, record: Record<'r>, depth: usize) -> Option<()> {
        if depth >= LONGEST_CHAIN {
            return None;
        }
        if self.scope.catalog.function(record.name()).is_some() {
            // A constraint of a pattern gets its arguments, and any other its subject.
            let numbered = self.scope.variables.iter().filter(|name| name.parse::<u8>().is_ok());
            let arguments: Vec<String> = numbered.map(|name| format!("${name}")).collect();
            let arguments = if arguments.is_empty() { "$_self".into() } else { arguments.join(",") };
            return self.push_leaf(&format!("{}({arguments})", record.name()));
        }
        if !record.is_a("Pred") {
            return match record.link("predicate") {
                Some(predicate) => self.write(predicate, depth + 1),
                None => self.push("true"),
            };
        }
        if let Some(text) = record.text("predExpr") {
            return self.push_leaf(text);
        }
        let raw = |field| record.get(field).and_then(|value| value.as_str()).unwrap_or_default();
        let kind = record.link("kind")?.name();
        let (open, between, close, empty) = match kind {
            "PredCombinerAnd" => ("(", "&&", ")", "true"),
            "PredCombinerOr" => ("(", "||", ")", "false"),
            "PredCombinerNot" => ("(!", "", ")", ""),
            _ => ("", "", "", ""),
        };
        let outer = self.substitutions.len();
        self.substitutions.extend(record.text("pattern").map(|pattern| (pattern, raw("replacement"))));
        if kind == "PredCombinerConcat" {
            self.push_leaf(&format!("({}", raw("prefix")))?;
        }
        self.push(open)?;
        let mut separator = None;
        for child in record.links("children") {
            self.push(separator.replace(between).unwrap_or_default())?;
            self.write(child, depth + 1)?;
        }
        self.push(if separator.is_none() { empty } else { "" })?;
        self.push(close)?;
        if kind == "PredCombinerConcat" {
            self.push_leaf(&format!("{})", raw("suffix")))?;
        }
        self.substitutions.truncate(outer);
        Some(())
    }
}
