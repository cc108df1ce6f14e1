//! Reading the result: records, their fields and their values.

use std::fmt;
use std::hash::{Hash, Hasher};

use ir_core::on_large_stack;
use ir_core::{Diagnostic, Location};
use ir_parse::Source;

use crate::source_map::SourceMap;
use crate::store::{Head, RecordId, RecordKind, Store, Term};

/// The records that a TableGen file defines, with those of the files that it includes.
pub struct Records {
    pub(crate) store: Store,
    pub(crate) map: SourceMap,
    pub(crate) remarks: Vec<Diagnostic>,
}

impl Records {
    fn record(&self, id: RecordId) -> Record<'_> {
        Record { records: self, id }
    }

    fn class(&self, name: &str) -> Option<RecordId> {
        self.store.classes.get(&self.store.find_name(name)?).copied()
    }

    /// The def called `name`.
    pub fn get(&self, name: &str) -> Option<Record<'_>> {
        self.store.defs.get(&self.store.find_name(name)?).map(|&id| self.record(id))
    }

    /// All defs, anonymous ones too, in order of definition. A def comes after those that it refers to.
    pub fn defs(&self) -> impl ExactSizeIterator<Item = Record<'_>> + DoubleEndedIterator + Clone {
        self.store.def_order.iter().map(|&id| self.record(id))
    }

    /// The defs that derive from `class`, in order of definition. There are none if there is no such class.
    pub fn derived_from<'r>(&'r self, class: &str) -> impl Iterator<Item = Record<'r>> + use<'r> {
        let class = self.class(class);
        self.store
            .def_order
            .iter()
            .filter(move |&&id| class.is_some_and(|class| self.store.derives(id, class)))
            .map(|&id| self.record(id))
    }

    /// The files that were read, the main one first. Reports about records need them.
    pub fn sources(&self) -> &[Source<'static>] {
        self.map.sources()
    }

    /// Warnings, and what `dump` statements said.
    pub fn remarks(&self) -> &[Diagnostic] {
        &self.remarks
    }
}

impl fmt::Debug for Records {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.defs()).finish()
    }
}

/// A def. Two are equal if they are the same def of the same [`Records`].
#[derive(Clone, Copy)]
pub struct Record<'r> {
    records: &'r Records,
    id: RecordId,
}

impl<'r> Record<'r> {
    /// Its name. That of an anonymous def is like `anonymous_7`.
    pub fn name(self) -> &'r str {
        self.records.store.record_name(self.id)
    }

    /// Whether it was written without a name, as in `def : Class;` or as the value `Class<1>`.
    pub fn is_anonymous(self) -> bool {
        self.records.store[self.id].kind == RecordKind::AnonymousDef
    }

    /// Whether it derives from `class`, directly or not.
    pub fn is_a(self, class: &str) -> bool {
        self.records.class(class).is_some_and(|class| self.records.store.derives(self.id, class))
    }

    /// The names of all its classes, each after those that it derives from.
    pub fn superclasses(self) -> impl Iterator<Item = &'r str> + Clone {
        let store = &self.records.store;
        store.superclasses(self.id).map(|class| store.record_name(class))
    }

    /// Where it is written.
    pub fn location(self) -> Location {
        let map = &self.records.map;
        map.location(map.place(self.records.store[self.id].places[0]))
    }

    /// The value of a field, or `None` if it has no such field.
    pub fn get(self, field: &str) -> Option<Value<'r>> {
        let store = &self.records.store;
        let term = store[self.id].fields.named(store.find_name(field)?)?.value;
        Some(Value { records: self.records, term })
    }

    /// The names and values of its fields, in order of declaration.
    pub fn fields(self) -> impl ExactSizeIterator<Item = (&'r str, Value<'r>)> + Clone {
        let records = self.records;
        let fields = records.store[self.id].fields.iter();
        fields.map(move |field| (records.store.text(field.name), Value { records, term: field.value }))
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.records, other.records)
    }
}

impl Eq for Record<'_> {}

impl Hash for Record<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// The value of a field, or a part of one. Lists and dags nest at most [`ir_core::MAX_NESTING`] deep.
///
/// A value that was never resolved, as one declared with `field` may be, is none of the kinds below.
#[derive(Clone, Copy)]
pub struct Value<'r> {
    records: &'r Records,
    term: Term,
}

impl<'r> Value<'r> {
    fn part(self, term: Term) -> Self {
        Self { term, ..self }
    }

    /// Whether it is `?`.
    pub fn is_unset(self) -> bool {
        self.term == Term::UNSET
    }

    /// The text of a `string` or of `code`.
    pub fn as_str(self) -> Option<&'r str> {
        self.records.store.as_str(self.term)
    }

    /// An `int`, a `bit`, or `bits` that are all known and fit.
    pub fn as_int(self) -> Option<i64> {
        self.records.store.as_int(self.term)
    }

    /// Whether a value that [`as_int`](Self::as_int) accepts is not zero.
    pub fn as_bool(self) -> Option<bool> {
        self.as_int().map(|value| value != 0)
    }

    /// The def that it refers to.
    pub fn as_record(self) -> Option<Record<'r>> {
        self.records.store.as_def(self.term).map(|id| self.records.record(id))
    }

    /// The elements of a `list`.
    pub fn as_list(self) -> Option<impl ExactSizeIterator<Item = Value<'r>> + DoubleEndedIterator + Clone> {
        Some(self.records.store.as_list(self.term)?.iter().map(move |&term| self.part(term)))
    }

    /// The bits of `bits`, lowest first.
    pub fn as_bits(self) -> Option<impl ExactSizeIterator<Item = Value<'r>> + DoubleEndedIterator + Clone> {
        let store = &self.records.store;
        (store.head(self.term) == Head::Bits)
            .then(|| store.children(self.term).iter().map(move |&term| self.part(term)))
    }

    /// A `dag`.
    pub fn as_dag(self) -> Option<Dag<'r>> {
        self.records.store.as_dag(self.term).map(|_| Dag(self))
    }
}

/// As `--print-records` shows it.
impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const FITS_ANY_STACK: usize = 32;
        let store = &self.records.store;
        let show = || store.show(self.term);
        formatter.write_str(&if store.depth(self.term) <= FITS_ANY_STACK { show() } else { on_large_stack(show) })
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// A value such as `(add:$sum I32:$left, $right)`. Names come without their `$`.
#[derive(Clone, Copy, Debug)]
pub struct Dag<'r>(Value<'r>);

impl<'r> Dag<'r> {
    fn parts(self) -> &'r [Term] {
        self.0.records.store.children(self.0.term)
    }

    /// What comes first in it, most often a def.
    pub fn operator(self) -> Value<'r> {
        self.0.part(self.parts()[0])
    }

    /// The name after the operator.
    pub fn operator_name(self) -> Option<&'r str> {
        self.0.part(self.parts()[1]).as_str()
    }

    /// Each argument with its name. An argument that is only a name has the value `?`.
    pub fn arguments(
        self,
    ) -> impl ExactSizeIterator<Item = (Value<'r>, Option<&'r str>)> + DoubleEndedIterator + Clone {
        let pairs = self.parts()[2..].as_chunks().0.iter();
        pairs.map(move |&[value, name]| (self.0.part(value), self.0.part(name).as_str()))
    }
}
