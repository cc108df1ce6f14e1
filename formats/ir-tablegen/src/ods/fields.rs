//! Reading the fields of ODS records. A field that is missing, unset or of another kind counts as empty.

use crate::{Dag, Record, Value};

/// A def may refer to itself, so no chain of them is followed further than this.
pub(super) const LONGEST_CHAIN: usize = 128;

impl<'r> Record<'r> {
    pub(super) fn text(self, field: &str) -> Option<&'r str> {
        self.get(field)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    pub(super) fn number(self, field: &str) -> Option<i64> {
        self.get(field)?.as_int()
    }

    pub(super) fn flag(self, field: &str) -> bool {
        self.get(field).and_then(Value::as_bool).unwrap_or(false)
    }

    pub(super) fn link(self, field: &str) -> Option<Record<'r>> {
        self.get(field)?.as_record()
    }

    pub(super) fn items(self, field: &str) -> impl Iterator<Item = Value<'r>> + use<'r> {
        self.get(field).and_then(Value::as_list).into_iter().flatten()
    }

    pub(super) fn links(self, field: &str) -> impl Iterator<Item = Record<'r>> + use<'r> {
        self.items(field).filter_map(Value::as_record)
    }

    pub(super) fn entries(self, field: &str) -> impl Iterator<Item = (Value<'r>, Option<&'r str>)> + use<'r> {
        self.get(field).and_then(Value::as_dag).into_iter().flat_map(Dag::arguments)
    }

    /// Itself, and the records that `field` leads to from there.
    pub(super) fn chain(self, field: &'static str) -> impl Iterator<Item = Record<'r>> {
        std::iter::successors(Some(self), move |record| record.link(field)).take(LONGEST_CHAIN)
    }

    /// What a constraint asks for, in words.
    pub(super) fn summary(self) -> &'static str {
        let words = self.text("summary").or_else(|| self.text("typeName")).or_else(|| self.text("attrName"));
        keep_str(&words.unwrap_or(self.name()).split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// The C++ namespace that its snippets are written in.
    pub(super) fn namespace(self) -> &'r str {
        self.text("cppNamespace").unwrap_or_default()
    }
}

/// Definitions live until the process ends, like those of built-in dialects.
pub(super) fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub(super) fn keep_str(text: &str) -> &'static str {
    Box::leak(text.into())
}
