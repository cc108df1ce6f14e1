//! Ops with their properties, regions and blocks. `read/graph.rs` has the grammar.

use ir_core::{Attr, Block, Ir, Location, Op, Region, Traits, Value};
use rustc_hash::FxHashMap;

use super::{Buffer, Encoder, Tables, Written};
use crate::Options;
use crate::format::{has, section, since};
use crate::properties::{Form, StoredProperty, layout};

pub(super) struct GraphSections {
    pub ops: Vec<u8>,
    pub properties: Vec<u8>,
}

struct GraphWriter<'a> {
    ir: &'a Ir,
    options: &'a Options,
    tables: &'a mut Tables,
    /// By the number of the op's name.
    layouts: Vec<Vec<StoredProperty>>,
    values: FxHashMap<Value, usize>,
    blocks: FxHashMap<Block, usize>,
    /// Ops with equal properties share an entry.
    property_numbers: FxHashMap<Vec<u8>, usize>,
    property_entries: Vec<u8>,
    scratch: Vec<u8>,
}

pub(super) fn write(ir: &Ir, options: &Options, tables: &mut Tables) -> Written<GraphSections> {
    let root = ir.root();
    if !root.results(ir).is_empty() {
        return Err(root.error(ir, "has results, which the top-level op of bytecode cannot have"));
    }
    let mut writer = GraphWriter {
        ir,
        options,
        tables,
        layouts: Vec::new(),
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        property_numbers: FxHashMap::default(),
        property_entries: Vec::new(),
        scratch: Vec::new(),
    };
    let mut ops = Vec::new();
    ops.flagged(1, false);
    writer.op(&mut ops, root, 0)?;
    let mut properties = Vec::new();
    properties.count(writer.property_numbers.len());
    properties.append(&mut writer.property_entries);
    Ok(GraphSections { ops, properties })
}

impl GraphWriter<'_> {
    /// The values in the regions of `op` are numbered from `next_value`.
    fn op(&mut self, out: &mut Vec<u8>, op: Op, next_value: usize) -> Written {
        let ir = self.ir;
        let name = op.name(ir);
        let kind = self.tables.ops.number(name);
        if kind == self.layouts.len() {
            self.layouts.push(layout(name, self.options.encoding(ir.context(), name.dialect()), self.options.version));
        }
        let (attributes, properties) = if self.options.version >= since::PROPERTIES {
            let attributes = op.attributes(ir);
            ((!attributes.is_empty()).then(|| Attr::dictionary(attributes)), self.properties(op, kind)?)
        } else {
            (self.attributes_with_properties(op, kind)?, None)
        };
        let parts = [
            (has::ATTRIBUTES, attributes.is_some()),
            (has::PROPERTIES, properties.is_some()),
            (has::RESULTS, !op.results(ir).is_empty()),
            (has::OPERANDS, !op.operands(ir).is_empty()),
            (has::SUCCESSORS, !op.successors(ir).is_empty()),
            (has::REGIONS, !op.regions(ir).is_empty()),
        ];
        let mask = parts.iter().filter(|part| part.1).fold(0, |mask, part| mask | part.0);
        out.count(kind);
        out.push(mask);
        out.count(self.tables.attrs.number(op.location(ir).into()));
        if let Some(attributes) = attributes {
            out.count(self.tables.attrs.number(attributes));
        }
        if let Some(number) = properties {
            out.count(number);
        }
        if mask & has::RESULTS != 0 {
            out.count(op.results(ir).len());
            for result in op.results(ir) {
                out.count(self.tables.types.number(result.ty(ir)));
            }
        }
        if mask & has::OPERANDS != 0 {
            out.count(op.operands(ir).len());
            for operand in op.operands(ir) {
                out.count(*self.values.get(operand).ok_or_else(|| op.error(ir, "uses a value that is out of reach"))?);
            }
        }
        if mask & has::SUCCESSORS != 0 {
            out.count(op.successors(ir).len());
            for block in op.successors(ir) {
                out.count(*self.blocks.get(block).ok_or_else(|| op.error(ir, "branches out of its region"))?);
            }
        }
        if mask & has::REGIONS != 0 {
            self.regions(out, op, next_value)?;
        }
        Ok(())
    }

    /// The number of the op's entry in the properties section, if it needs one.
    fn properties(&mut self, op: Op, kind: usize) -> Written<Option<usize>> {
        let ir = self.ir;
        self.scratch.clear();
        let mut encoder = Encoder { tables: self.tables, out: &mut self.scratch };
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

    fn regions(&mut self, out: &mut Vec<u8>, op: Op, next_value: usize) -> Written {
        let regions = op.regions(self.ir);
        let is_isolated = op.has(self.ir, Traits::ISOLATED);
        out.flagged(regions.len(), is_isolated);
        let mut own_section = (is_isolated && self.options.version >= since::REGION_SECTIONS).then(Vec::new);
        for &region in regions {
            self.region(own_section.as_mut().unwrap_or(out), region, if is_isolated { 0 } else { next_value })?;
        }
        if let Some(data) = own_section {
            out.section(section::OPS, &data);
        }
        Ok(())
    }

    fn region(&mut self, out: &mut Vec<u8>, region: Region, first_value: usize) -> Written {
        let ir = self.ir;
        out.count(region.blocks(ir).count());
        if region.is_empty(ir) {
            return Ok(());
        }
        let values_of = |block: Block| block.arguments(ir).iter().chain(block.ops(ir).flat_map(|op| op.results(ir)));
        let mut next_value = first_value;
        for (number, block) in region.blocks(ir).enumerate() {
            self.blocks.insert(block, number);
            for &value in values_of(block) {
                self.values.insert(value, next_value);
                next_value += 1;
            }
        }
        out.count(next_value - first_value);
        for block in region.blocks(ir) {
            let arguments = block.arguments(ir);
            out.flagged(block.ops(ir).count(), !arguments.is_empty());
            if !arguments.is_empty() {
                self.arguments(out, arguments);
            }
            for op in block.ops(ir) {
                self.op(out, op, next_value)?;
            }
        }
        // This keeps the map as small as one function.
        for value in region.blocks(ir).flat_map(values_of) {
            self.values.remove(value);
        }
        Ok(())
    }

    fn arguments(&mut self, out: &mut Vec<u8>, arguments: &[Value]) {
        let may_omit_locations = self.options.version >= since::OPTIONAL_ARGUMENT_LOCATIONS;
        out.count(arguments.len());
        for argument in arguments {
            let ty = self.tables.types.number(argument.ty(self.ir));
            let location = argument.location(self.ir);
            let has_location = !may_omit_locations || location != Location::UNKNOWN;
            if may_omit_locations {
                out.flagged(ty, has_location);
            } else {
                out.count(ty);
            }
            if has_location {
                out.count(self.tables.attrs.number(location.into()));
            }
        }
        if self.options.version >= since::USE_ORDERS {
            // No order of uses follows.
            out.push(0);
        }
    }
}

fn is_zero_or_false(property: Option<Attr>) -> bool {
    property.is_none_or(|value| value.as_i64() == Some(0))
}
