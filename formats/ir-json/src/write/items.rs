//! The entries of types, attributes and locations.

use ir_core::internal::methods::*;
use std::cell::RefCell;
use std::collections::BTreeMap;

use ir_core::internal::{ElementLimits, FileContext};
use ir_core::{
    AffineExpr, AffineKind, Attr, AttrKind, Item, Location, LocationKind, Name, Parameter, Signedness, Type, TypeKind,
    Writer,
};

use super::Numbering;
use crate::numbers::to_extent;
use crate::schema::{
    AttrEntry, Constraint, DialectEntry, Entries, Extent, Hex, LocationEntry, Number, OPERATORS, Postfix, Sign, Text,
    TypeEntry,
};

/// Dense data with more numbers is written as bytes.
const MOST_LISTED: usize = 4096;
/// A type with more parts has no `text`, which for nested types would take quadratic room.
const LARGEST_SPELLED: u32 = 64;

#[derive(Default)]
pub(super) struct Items {
    pub types: Numbering<Type>,
    pub attrs: Numbering<Attr>,
    pub locations: Numbering<Location>,
}

/// Collects what the text of a dialect's type or attribute refers to outside itself.
struct Mentions<'a> {
    attrs: &'a mut Numbering<Attr>,
    aliases: RefCell<BTreeMap<String, Item>>,
    distinct: Vec<u32>,
}

impl FileContext for Mentions<'_> {
    fn alias(&self, _: Item) -> Option<&str> {
        None
    }

    fn mention<'a>(&'a self, written: &'a str, target: Item) -> Option<&'a str> {
        (*self.aliases.borrow_mut().entry(written.into()).or_insert(target) == target).then_some(written)
    }

    fn distinct_number(&mut self, attr: Attr) -> usize {
        let id = self.attrs.id(attr);
        self.distinct.push(id);
        id as usize
    }

    fn use_resource(&mut self, _: Name) {}
}

fn extents(values: &[i64]) -> Vec<Extent> {
    values.iter().copied().map(to_extent).collect()
}

fn postfix(expr: AffineExpr) -> Postfix {
    fn append(expr: AffineExpr, tokens: &mut Postfix) {
        let token = match expr.kind() {
            AffineKind::Dim(position) => Number::Digits(format!("d{position}")),
            AffineKind::Symbol(position) => Number::Digits(format!("s{position}")),
            AffineKind::Constant(value) => Number::of_i64(value),
            AffineKind::Binary(op, lhs, rhs) => {
                for operand in [lhs, rhs] {
                    append(operand, tokens);
                }
                Number::Digits(OPERATORS.iter().find(|entry| entry.1 == op).expect("all operators are listed").0.into())
            }
        };
        tokens.push(token);
    }
    let mut tokens = Vec::new();
    append(expr, &mut tokens);
    tokens
}

impl Items {
    pub fn entries(&mut self, entries: &[(Name, Attr)]) -> Entries {
        let pairs = entries.iter().map(|&(name, attr)| (name, self.attrs.id(attr)));
        match entries.iter().all(|entry| std::str::from_utf8(entry.0.as_bytes()).is_ok()) {
            true => Entries::Object(pairs.map(|(name, id)| (name.text().into(), id)).collect()),
            false => Entries::Pairs(pairs.map(|(name, id)| (name.into(), id)).collect()),
        }
    }

    pub fn id(&mut self, item: Item) -> u32 {
        match item {
            Item::Type(ty) => self.types.id(ty),
            Item::Attr(attr) => self.attrs.id(attr),
        }
    }

    /// The lines of each table. An entry may add to any of them.
    pub fn finish(mut self) -> serde_json::Result<[(&'static str, Vec<String>); 3]> {
        let mut types = Vec::new();
        let mut attrs = Vec::new();
        let mut locations = Vec::new();
        loop {
            if let Some(&ty) = self.types.list.get(types.len()) {
                let mut line = serde_json::to_string(&self.ty(ty))?;
                if !ty.is_dialect_type() && Item::Type(ty).summary().size <= LARGEST_SPELLED {
                    line.insert_str(line.len() - 1, &format!(",\"text\":{}", serde_json::to_string(&ty.to_string())?));
                }
                types.push(line);
            } else if let Some(&attr) = self.attrs.list.get(attrs.len()) {
                attrs.push(serde_json::to_string(&self.attr(attr))?);
            } else if let Some(&location) = self.locations.list.get(locations.len()) {
                locations.push(serde_json::to_string(&self.location(location))?);
            } else {
                return Ok([("types", types), ("attributes", attrs), ("locations", locations)]);
            }
        }
    }

    fn dialect_item(&mut self, item: Item) -> DialectEntry {
        let mut text = String::new();
        let mut mentions = Mentions { attrs: &mut self.attrs, aliases: RefCell::default(), distinct: Vec::new() };
        let mut writer = Writer::new(&mut text, &mut mentions, ElementLimits::default());
        match item {
            Item::Type(ty) => writer.ty(ty),
            Item::Attr(attr) => writer.attr(attr),
        };
        let Mentions { aliases, mut distinct, .. } = mentions;
        distinct.sort_unstable();
        distinct.dedup();
        let id_of = |(name, target)| (name, self.id(target));
        let mut entry = DialectEntry {
            text,
            aliases: aliases.into_inner().into_iter().map(id_of).collect(),
            distinct,
            ..DialectEntry::default()
        };
        if let Some((def, parameters)) = item.as_parametric() {
            entry.name = def.name().into();
            let ids = parameters.iter().map(|&attr| (attr != Parameter::absent()).then(|| self.attrs.id(attr)));
            entry.parameters = (!def.is_encoded()).then(|| ids.collect());
        } else if let Some(opaque) = item.as_opaque() {
            entry.name = format!("{}.{}", opaque.dialect(), opaque.mnemonic());
        }
        entry
    }

    fn ty(&mut self, ty: Type) -> TypeEntry {
        match *ty.kind() {
            TypeKind::Integer { width, signedness } => {
                let signedness = match signedness {
                    Signedness::Signless => Sign::Signless,
                    Signedness::Signed => Sign::Signed,
                    Signedness::Unsigned => Sign::Unsigned,
                };
                TypeEntry::Integer { width, signedness }
            }
            TypeKind::Index => TypeEntry::Index {},
            TypeKind::Float(format) => TypeEntry::Float { format: format.name().into() },
            TypeKind::None => TypeEntry::None {},
            TypeKind::Unknown => TypeEntry::Unknown {},
            TypeKind::Complex(part) => TypeEntry::Complex { element: self.types.id(part) },
            TypeKind::Tuple(members) => TypeEntry::Tuple { elements: self.types.ids(members) },
            TypeKind::Function { inputs, results } => {
                TypeEntry::Function { inputs: self.types.ids(inputs), results: self.types.ids(results) }
            }
            TypeKind::Vector { shape, scalable, element } => {
                TypeEntry::Vector { shape: extents(shape), scalable: scalable.into(), element: self.types.id(element) }
            }
            TypeKind::Tensor { shape, element, encoding } => TypeEntry::Tensor {
                shape: shape.map(extents),
                element: self.types.id(element),
                encoding: encoding.map(|attr| self.attrs.id(attr)),
            },
            TypeKind::MemRef { shape, element, layout, space } => {
                let [layout, memory_space] = [layout, space].map(|attr| attr.map(|attr| self.attrs.id(attr)));
                TypeEntry::Memref { shape: shape.map(extents), element: self.types.id(element), layout, memory_space }
            }
            _ => TypeEntry::Dialect(self.dialect_item(ty.into())),
        }
    }

    fn attr(&mut self, attr: Attr) -> AttrEntry {
        match *attr.kind() {
            AttrKind::Unit => AttrEntry::Unit {},
            AttrKind::Integer { ty, ref value } => {
                AttrEntry::Integer { r#type: self.types.id(ty), value: Number::of_bits(ty, value) }
            }
            AttrKind::Float(value) => {
                let ty = Type::float(value.format());
                AttrEntry::Float { r#type: self.types.id(ty), value: Number::of_bits(ty, &value.to_int_bits()) }
            }
            AttrKind::String { bytes, ty } => {
                AttrEntry::String { value: Text::new(&bytes.read()), r#type: ty.map(|ty| self.types.id(ty)) }
            }
            AttrKind::Type(ty) => AttrEntry::Type { r#type: self.types.id(ty) },
            AttrKind::Array(items) => AttrEntry::Array { elements: self.attrs.ids(items) },
            AttrKind::Dictionary(entries) => AttrEntry::Dictionary { entries: self.entries(entries) },
            AttrKind::SymbolRef { root, nested } => {
                AttrEntry::SymbolRef { path: [root].iter().chain(nested).map(|&name| name.into()).collect() }
            }
            AttrKind::AffineMap(map) => AttrEntry::AffineMap {
                dims: map.num_dims(),
                symbols: map.num_symbols(),
                results: map.results().iter().copied().map(postfix).collect(),
            },
            AttrKind::IntegerSet(set) => {
                let constraints = set
                    .constraints()
                    .iter()
                    .map(|&(expr, is_equality)| Constraint { expression: postfix(expr), is_equality });
                AttrEntry::IntegerSet {
                    dims: set.num_dims(),
                    symbols: set.num_symbols(),
                    constraints: constraints.collect(),
                }
            }
            AttrKind::Strided { strides, offset } => {
                AttrEntry::Strided { strides: extents(strides), offset: to_extent(offset) }
            }
            AttrKind::DenseArray(array) => AttrEntry::DenseArray {
                element: self.types.id(array.element()),
                values: array.numbers().map(|bits| Number::of_bits(array.element(), &bits)).collect(),
            },
            AttrKind::Dense(dense) if dense.numbers().len() > MOST_LISTED => {
                AttrEntry::DenseBytes { r#type: self.types.id(dense.ty()), hex: Hex(dense.bytes().to_vec()) }
            }
            AttrKind::Dense(dense) => {
                let element = dense.ty().element_or_self();
                let values =
                    dense.numbers().map(|bits| Number::of_bits(element.complex_part().unwrap_or(element), &bits));
                AttrEntry::Dense { r#type: self.types.id(dense.ty()), values: values.collect() }
            }
            AttrKind::DenseStrings { ty, values } => AttrEntry::DenseStrings {
                r#type: self.types.id(ty),
                values: values.iter().map(|&name| name.into()).collect(),
            },
            AttrKind::Sparse { ty, indices, values } => AttrEntry::Sparse {
                r#type: self.types.id(ty),
                indices: self.attrs.id(indices),
                values: self.attrs.id(values),
            },
            AttrKind::DenseResource { ty, key } => {
                AttrEntry::DenseResource { r#type: self.types.id(ty), key: key.into() }
            }
            AttrKind::Distinct { referenced, .. } => AttrEntry::Distinct { referenced: self.attrs.id(referenced) },
            AttrKind::Location(location) => AttrEntry::Location { location: self.locations.id(location) },
            AttrKind::Enum { def, value } => {
                let mut cases = String::new();
                def.write(&mut cases, value);
                let cases = cases.split([',', '|']).map(|case| case.trim().trim_matches('"').into()).collect();
                AttrEntry::Dialect(DialectEntry {
                    name: def.name().into(),
                    cases: Some(cases),
                    ..self.dialect_item(attr.into())
                })
            }
            _ => AttrEntry::Dialect(self.dialect_item(attr.into())),
        }
    }

    fn location(&mut self, location: Location) -> LocationEntry {
        match location.kind() {
            LocationKind::Unknown => LocationEntry::Unknown {},
            LocationKind::File { file, line, column } => LocationEntry::File { file: file.into(), line, column },
            LocationKind::FileRange { file, line, column, end_line, end_column } => {
                LocationEntry::FileRange { file: file.into(), line, column, end_line, end_column }
            }
            LocationKind::Named { name, child } => {
                LocationEntry::Named { name: name.into(), child: self.locations.id(child) }
            }
            LocationKind::CallSite { callee, caller } => {
                LocationEntry::CallSite { callee: self.locations.id(callee), caller: self.locations.id(caller) }
            }
            LocationKind::Fused { metadata, locations } => LocationEntry::Fused {
                locations: self.locations.ids(locations),
                metadata: metadata.map(|attr| self.attrs.id(attr)),
            },
            other => unreachable!("{other:?} is a kind of location that the schema lacks"),
        }
    }
}
