//! The order and form in which an op's properties are stored, which follow from its definition.

use ir_core::OpName;

use crate::format::since;
use crate::{Encoding, PropertyForm};

/// What releases before MLIR 17 called the segment sizes of operands and of results.
pub(crate) const OLD_SEGMENT_NAMES: [&str; 2] = ["operand_segment_sizes", "result_segment_sizes"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Attr,
    OptionalAttr,
    Number,
    Flag,
    /// The sizes of this many groups.
    Segments(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct StoredProperty {
    /// Its number in the definition.
    pub index: usize,
    pub form: Form,
}

/// Attributes come first, by name, then numbers and flags, then segment sizes. Before version 6, segment sizes are
/// attributes, and sort by their old names.
pub(crate) fn layout(name: OpName, encoding: Option<&Encoding>, version: u64) -> Vec<StoredProperty> {
    let def = name.def();
    let segments = [(def.operand_segments(), def.operands().len()), (def.result_segments(), def.results().len())];
    let mut ranked = Vec::new();
    for (index, spec) in def.properties().iter().enumerate() {
        let special = encoding.and_then(|encoding| (encoding.property_form)(name, spec.name()));
        let (rank, key, form) = match segments.iter().position(|segment| segment.0 == Some(index)) {
            Some(side) if version < since::NATIVE_SEGMENTS => (0, OLD_SEGMENT_NAMES[side], Form::Attr),
            Some(side) => (2, OLD_SEGMENT_NAMES[side], Form::Segments(segments[side].1)),
            None if special == Some(PropertyForm::Number) => (1, "", Form::Number),
            None if special == Some(PropertyForm::Flag) => (1, "", Form::Flag),
            None if special == Some(PropertyForm::Required) => (0, spec.name(), Form::Attr),
            None if spec.is_optional() || spec.default().is_some() => (0, spec.name(), Form::OptionalAttr),
            None => (0, spec.name(), Form::Attr),
        };
        ranked.push(((rank, key), StoredProperty { index, form }));
    }
    ranked.sort_by_key(|entry| entry.0);
    ranked.into_iter().map(|entry| entry.1).collect()
}
