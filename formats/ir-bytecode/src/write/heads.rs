//! What an op says apart from its values and regions: its name, properties and attributes. Many ops say the same.

use ir_core::{Attr, Ir, Name, Op, OpName};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Buffer, Encoder, Tables, Written};
use crate::Options;
use crate::format::since;
use crate::properties::{Form, StoredProperty, layout};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Head {
    name: OpName,
    properties: SmallVec<[Option<Attr>; 2]>,
    attributes: &'static [(Name, Attr)],
}

impl Head {
    #[inline]
    pub fn of(ir: &Ir, op: Op) -> Self {
        let name = op.name(ir);
        let count = if name.def().is_registered() { name.def().properties().len() } else { 1 };
        let mut properties = SmallVec::new();
        for index in 0..count {
            properties.push(op.property_at(ir, index));
        }
        Self { name, properties, attributes: op.attributes(ir) }
    }
}

/// The numbers of a head's parts in the file.
#[derive(Clone, Copy)]
pub(super) struct HeadNumbers {
    pub name: usize,
    pub attributes: Option<usize>,
    pub properties: Option<usize>,
}

pub(super) struct Heads<'a> {
    ir: &'a Ir,
    options: &'a Options,
    numbers: FxHashMap<Head, HeadNumbers>,
    /// By the number of the op's name.
    layouts: Vec<Vec<StoredProperty>>,
    /// Ops with equal properties share an entry.
    property_numbers: FxHashMap<Vec<u8>, usize>,
    property_entries: Vec<u8>,
    scratch: Vec<u8>,
}

impl<'a> Heads<'a> {
    pub fn new(ir: &'a Ir, options: &'a Options) -> Self {
        let (numbers, layouts, property_numbers, property_entries, scratch) = Default::default();
        Self { ir, options, numbers, layouts, property_numbers, property_entries, scratch }
    }

    /// For an op that is like one that was added.
    #[inline]
    pub fn numbers(&self, op: Op) -> HeadNumbers {
        self.numbers[&Head::of(self.ir, op)]
    }

    pub fn add(&mut self, op: Op, tables: &mut Tables) -> Written {
        let ir = self.ir;
        let head = Head::of(ir, op);
        if self.numbers.contains_key(&head) {
            return Ok(());
        }
        let kind = tables.ops.number(head.name);
        if kind == self.layouts.len() {
            let encoding = self.options.encoding(ir.context(), head.name.dialect());
            self.layouts.push(layout(head.name, encoding, self.options.version));
        }
        let (attributes, properties) = if self.options.version >= since::PROPERTIES {
            let attributes = (!head.attributes.is_empty()).then(|| Attr::dictionary(head.attributes));
            (attributes, self.properties(op, kind, tables)?)
        } else {
            (self.attributes_with_properties(op, kind)?, None)
        };
        let attributes = attributes.map(|dictionary| tables.attrs.number(dictionary));
        self.numbers.insert(head, HeadNumbers { name: kind, attributes, properties });
        Ok(())
    }

    pub fn properties_section(&self) -> Vec<u8> {
        let mut data = Vec::new();
        data.count(self.property_numbers.len());
        data.extend_from_slice(&self.property_entries);
        data
    }

    /// The number of the op's entry in the properties section, if it needs one.
    fn properties(&mut self, op: Op, kind: usize, tables: &mut Tables) -> Written<Option<usize>> {
        let ir = self.ir;
        self.scratch.clear();
        let mut encoder = Encoder { tables, out: &mut self.scratch };
        if !op.def(ir).is_registered()
            && let Some(whole) = op.property_at(ir, 0)
        {
            encoder.attr(whole);
        }
        for property in &self.layouts[kind] {
            let value = op.property_at(ir, property.index);
            let missing = || op.error(ir, format_args!("lacks `{}`", op.def(ir).properties()[property.index].name()));
            match property.form {
                Form::Attr => encoder.attr(value.ok_or_else(missing)?),
                Form::OptionalAttr => encoder.optional_attr(value),
                Form::Flag => encoder.bool(!is_zero_or_false(value)),
                Form::Number => encoder.unsigned(value.and_then(Attr::as_i64).unwrap_or(0).cast_unsigned()),
                Form::Segments(_) => {
                    let sizes = value.and_then(Attr::as_int_array).ok_or_else(missing)?;
                    encoder.out.flagged(sizes.len(), false);
                    for &size in sizes {
                        encoder.unsigned(size.cast_unsigned());
                    }
                }
            }
        }
        if self.scratch.is_empty() {
            return Ok(None);
        }
        if let Some(&number) = self.property_numbers.get(&self.scratch) {
            return Ok(Some(number));
        }
        let number = self.property_numbers.len();
        self.property_numbers.insert(self.scratch.clone(), number);
        self.property_entries.blob(&self.scratch);
        Ok(Some(number))
    }

    /// Before version 5, properties are stored among the attributes, if they are attributes in MLIR.
    fn attributes_with_properties(&self, op: Op, kind: usize) -> Written<Option<Attr>> {
        let ir = self.ir;
        let refuse = |what: &str| {
            let message = format!("has {what}, which version {} of bytecode cannot hold", self.options.version);
            Err(op.error(ir, message).with_help(format!("write version {} or later", since::PROPERTIES)))
        };
        if !op.def(ir).is_registered() && op.property_at(ir, 0).is_some() {
            return refuse("properties but no definition");
        }
        let mut entries = op.attributes(ir).to_vec();
        for property in &self.layouts[kind] {
            let key = op.def(ir).properties()[property.index].key();
            let value = op.property_at(ir, property.index);
            match property.form {
                Form::Number | Form::Flag if is_zero_or_false(value) => {}
                Form::Number | Form::Flag => return refuse(&format!("the property `{key}`")),
                _ => entries.extend(value.map(|value| (key, value))),
            }
        }
        Ok((!entries.is_empty()).then(|| Attr::dictionary(&entries)))
    }
}

fn is_zero_or_false(property: Option<Attr>) -> bool {
    property.is_none_or(|value| value.as_i64() == Some(0))
}
