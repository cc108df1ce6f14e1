//! Telling exactly when a type or attribute of one program is one of the other.
//!
//! Most are interned, and so equal only as the same handle. But each file has its own `distinct` attributes, and its
//! own names for the aliases that unknown text mentions. Whatever may hold one of those is taken apart.

use ir_core::internal::Holds;
use ir_core::internal::methods::*;
use ir_core::{Attr, AttrKind, Item, LocationKind, Name, ParametricDef, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::unknown_text::{Spelling, Spellings};
use crate::sides::{Both, Side};

/// Equal for types and attributes that mean the same. Numbers rise in the order in which they are first asked for,
/// and what is inside an item comes before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Class(u32);

#[derive(PartialEq, Eq, Hash)]
enum Structure {
    Handle(Item),
    Composite(Head, Vec<Class>),
    Unknown(Spelling),
}

/// All that an item has besides the items in it.
#[derive(PartialEq, Eq, Hash)]
enum Head {
    Tuple,
    Function { inputs: usize },
    Vector { shape: &'static [i64], scalable: &'static [bool] },
    Tensor { shape: Option<&'static [i64]> },
    MemRef { shape: Option<&'static [i64]>, has_layout: bool },
    DialectType(&'static ParametricDef),
    TypeAttr,
    Array,
    Dictionary(Vec<Name>),
    String(Vec<u8>),
    Dense(Vec<u8>),
    DenseStrings(&'static [Name]),
    DenseResource(Name),
    Distinct(usize),
    DialectAttr(&'static ParametricDef),
    NamedLocation(Name),
    CallSite,
    Fused { has_metadata: bool },
}

#[derive(Default)]
pub(crate) struct Classes {
    structures: FxHashMap<Structure, Class>,
    known: Both<FxHashMap<Item, Class>>,
    /// Without it, all `distinct` attributes with equal contents are in one class.
    distinct_numbers: Option<Both<FxHashMap<Attr, usize>>>,
    has_met_distinct: bool,
    pub(super) spellings: Spellings,
    /// The aliases that unknown text mentions, as they are written.
    pub(super) mentions: Vec<(Class, String)>,
}

impl Classes {
    /// `numbers` are those of paired `distinct` attributes, from 0 on.
    pub(super) fn telling_apart(numbers: Both<FxHashMap<Attr, usize>>) -> Self {
        Self { distinct_numbers: Some(numbers), ..Self::default() }
    }

    pub(super) fn has_met_distinct(&self) -> bool {
        self.has_met_distinct
    }

    pub fn of(&mut self, side: Side, item: Item) -> Class {
        if let Some(class) = self.known(side, item) {
            return class;
        }
        let structure = self.structure(side, item);
        let next = Class(self.structures.len() as u32);
        let class = *self.structures.entry(structure).or_insert(next);
        self.known[side].insert(item, class);
        class
    }

    /// The class of an item that has been asked about.
    pub fn known(&self, side: Side, item: Item) -> Option<Class> {
        self.known[side].get(&item).copied()
    }

    /// All those, in no order.
    pub fn all_known(&self, side: Side) -> impl Iterator<Item = (Item, Class)> {
        self.known[side].iter().map(|(&item, &class)| (item, class))
    }

    pub fn mentions(&self) -> &[(Class, String)] {
        &self.mentions
    }

    /// The number of a `distinct` attribute whose class is known. Only its partner has the same.
    pub fn distinct_number(&self, side: Side, attr: Attr) -> usize {
        self.distinct_numbers.as_ref().and_then(|numbers| numbers[side].get(&attr).copied()).unwrap_or_default()
    }

    fn structure(&mut self, side: Side, item: Item) -> Structure {
        let summary = item.summary();
        let is_carried = matches!(item, Item::Attr(attr) if matches!(attr.kind(), AttrKind::Carried(_)));
        if !summary.notable && !summary.holds.contains(Holds::OPAQUE) && !is_carried {
            return Structure::Handle(item);
        }
        let mut children = Vec::new();
        item.for_each_child(&mut |child| children.push(self.of(side, child)));
        if is_carried || item.as_opaque().is_some() {
            return self.spelling(side, item).map_or(Structure::Handle(item), Structure::Unknown);
        }
        let head = match item {
            Item::Type(ty) => head_of_type(ty),
            Item::Attr(attr) if let AttrKind::Distinct { .. } = attr.kind() => Some(self.distinct(side, attr)),
            Item::Attr(attr) => head_of_attr(attr),
        };
        head.map_or(Structure::Handle(item), |head| Structure::Composite(head, children))
    }

    fn distinct(&mut self, side: Side, attr: Attr) -> Head {
        self.has_met_distinct = true;
        let Some(numbers) = &mut self.distinct_numbers else { return Head::Distinct(0) };
        let unused = numbers.old.len() + numbers.new.len();
        Head::Distinct(*numbers[side].entry(attr).or_insert(unused))
    }
}

fn head_of_type(ty: Type) -> Option<Head> {
    Some(match *ty.kind() {
        TypeKind::Tuple(_) => Head::Tuple,
        TypeKind::Function { inputs, .. } => Head::Function { inputs: inputs.len() },
        TypeKind::Vector { shape, scalable, .. } => Head::Vector { shape, scalable },
        TypeKind::Tensor { shape, .. } => Head::Tensor { shape },
        TypeKind::MemRef { shape, layout, .. } => Head::MemRef { shape, has_layout: layout.is_some() },
        TypeKind::Dialect { def, .. } => Head::DialectType(def),
        _ => return None,
    })
}

fn head_of_attr(attr: Attr) -> Option<Head> {
    Some(match *attr.kind() {
        AttrKind::Type(_) => Head::TypeAttr,
        AttrKind::Array(_) => Head::Array,
        AttrKind::Dictionary(entries) => Head::Dictionary(entries.iter().map(|entry| entry.0).collect()),
        AttrKind::String { bytes, .. } => Head::String(bytes.read().to_vec()),
        AttrKind::Dense(dense) => Head::Dense(dense.bytes().to_vec()),
        AttrKind::DenseStrings { values, .. } => Head::DenseStrings(values),
        AttrKind::DenseResource { key, .. } => Head::DenseResource(key),
        AttrKind::Dialect { def, .. } => Head::DialectAttr(def),
        AttrKind::Location(location) => match location.kind() {
            LocationKind::Named { name, .. } => Head::NamedLocation(name),
            LocationKind::CallSite { .. } => Head::CallSite,
            LocationKind::Fused { metadata, .. } => Head::Fused { has_metadata: metadata.is_some() },
            _ => return None,
        },
        _ => return None,
    })
}
