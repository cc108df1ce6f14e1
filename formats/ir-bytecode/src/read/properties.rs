//! The properties of ops.

use ir_core::{Attr, Name, OpState, Type};

use super::{Cursor, FileOp, Items, Read};
use crate::properties::{Form, OLD_SEGMENT_NAMES};

/// properties = count (size bytes)*
pub(super) fn entries(mut data: Cursor<'_>) -> Read<Vec<Cursor<'_>>> {
    let mut entries = Vec::new();
    if data.is_empty() {
        return Ok(entries);
    }
    for _ in 0..data.count()? {
        let size = data.unsigned()?;
        entries.push(data.take(size)?);
    }
    data.expect_end()?;
    Ok(entries)
}

/// Sets the attributes of an op. Before version 5 they include its properties.
pub(super) fn set_attributes(state: &mut OpState, entries: &[(Name, Attr)]) {
    let def = state.name.def();
    let segments = [def.operand_segments(), def.result_segments()];
    if segments == [None; 2] {
        return state.set_all(entries);
    }
    for &entry in entries {
        match OLD_SEGMENT_NAMES.iter().position(|&old| entry.0 == old).and_then(|side| segments[side]) {
            Some(index) if state.property_at(index).is_none() => state.set_property_at(index, Some(entry.1)),
            _ => state.set_all(&[entry]),
        }
    }
}

impl<'a> Items<'a> {
    pub(super) fn read_properties(&mut self, op: &FileOp, mut data: Cursor<'a>, state: &mut OpState) -> Read<()> {
        match (op.was_registered, op.name.def().is_registered()) {
            (true, true) => {
                for property in &op.properties {
                    let value = match property.form {
                        Form::Attr => Some(self.attr(&mut data)?),
                        Form::OptionalAttr => self.optional_attr(&mut data)?,
                        Form::Flag => Some(if data.byte()? == 0 { Attr::bool(false) } else { Attr::UNIT }),
                        Form::Number => Some(Attr::int(Type::I32, small_number(data.unsigned()?, &data)?)),
                        Form::Segments(groups) => Some(Attr::int_array(Type::I32, &segments(&mut data, groups)?)),
                    };
                    state.set_property_at(property.index, value);
                }
            }
            (true, false) => {
                let dialect = op.name.dialect();
                let error =
                    data.error(format_args!("its properties are in the private encoding of the dialect `{dialect}`"));
                return Err(error.with_help("pass `--load-dialect` the `.td` file that defines the op"));
            }
            (false, true) => {
                let entries = self.attr(&mut data)?.as_dictionary();
                state.set_all(entries.ok_or_else(|| data.error("the properties of a registered op must have names"))?);
            }
            (false, false) => state.set_property_at(0, Some(self.attr(&mut data)?)),
        }
        data.expect_end()
    }
}

fn small_number(number: u64, data: &Cursor<'_>) -> Read<i64> {
    i32::try_from(number).map(i64::from).map_err(|_| data.error(format_args!("{number} is too large for an `i32`")))
}

/// Either the first sizes in order, or those that are not zero, each with its position in the low bits.
fn segments(data: &mut Cursor<'_>, groups: usize) -> Read<Vec<i64>> {
    const MOST_POSITION_BITS: u64 = 8;
    let mut sizes = vec![0; groups];
    let (count, is_sparse) = data.flagged()?;
    let position_bits = if is_sparse && count > 0 { data.unsigned()? } else { 0 };
    if position_bits > MOST_POSITION_BITS {
        return Err(data.error(format_args!("the position of a segment cannot have {position_bits} bits")));
    }
    for next in 0..count {
        let number = data.unsigned()?;
        let position = if is_sparse { number & ((1 << position_bits) - 1) } else { next };
        sizes[data.check_index(position, groups, "segment")?] = small_number(number >> position_bits, data)?;
    }
    Ok(sizes)
}
