//! The attributes that have an encoding of their own in bytecode: debug information and loop annotations.

use Field::*;
use ir_bytecode::{Decoder, Encoder, Encoding, PropertyForm};
use ir_core::{ApInt, Attr, Diagnostic, Item, Parameter, ParametricDef, Type};

use crate::attrs::dwarf::{CONVENTIONS, ENCODINGS, Family, LANGUAGES, OPERATIONS, TAGS};
use crate::attrs::parameters::unsigned;
use crate::attrs::{debug, loops};

/// How the dialect is stored in bytecode.
pub static ENCODING: Encoding = Encoding::new("llvm")
    .with_attr_reader(read)
    .with_attr_writer(write)
    .with_property_forms(|_, property| match property {
        "overflowFlags" | "noWrapFlags" => Some(PropertyForm::Number),
        "op_bundle_sizes" => Some(PropertyForm::Required),
        _ => None,
    });

/// How one parameter is stored.
#[derive(Clone, Copy)]
enum Field {
    Node,
    OptionalNode,
    /// Whether there are any, and then a list of optional attributes.
    Nodes,
    Text,
    Flag,
    Number,
    /// With its presence in the lowest bit.
    OptionalNumber,
    /// By its number, which is 0 for none.
    Dwarf(&'static Family),
    /// Whether there are any, and then the numbers that follow an opcode.
    Arguments,
}

/// The position of a row is its code. Its fields are the first parameters of the definition.
#[rustfmt::skip]
static ATTRS: &[(&ParametricDef, &[Field])] = &[
    (&debug::BASIC_TYPE, &[Dwarf(&TAGS), Text, Number, Dwarf(&ENCODINGS)]),
    (&debug::COMPILE_UNIT, &[Node, Dwarf(&LANGUAGES), Node, OptionalNode, Flag, Number, Number]),
    (&debug::COMPOSITE_TYPE, &[
        OptionalNode, Flag, Dwarf(&TAGS), OptionalNode, OptionalNode, Number, OptionalNode, OptionalNode, Number,
        Number, Number, OptionalNode, OptionalNode, OptionalNode, OptionalNode, Nodes,
    ]),
    (&debug::DERIVED_TYPE, &[
        Dwarf(&TAGS), OptionalNode, OptionalNode, Number, Number, Number, OptionalNumber, OptionalNode,
    ]),
    (&debug::OPERATION, &[Dwarf(&OPERATIONS), Arguments]),
    (&debug::EXPRESSION, &[Nodes]),
    (&debug::FILE, &[Text, Text]),
    (&debug::GLOBAL_VARIABLE, &[OptionalNode, OptionalNode, OptionalNode, Node, Number, Node, Flag, Flag, Number]),
    (&debug::GLOBAL_VARIABLE_EXPRESSION, &[Node, OptionalNode]),
    (&debug::IMPORTED_ENTITY, &[Dwarf(&TAGS), Node, Node, OptionalNode, Number, OptionalNode, Nodes]),
    (&debug::LABEL_NODE, &[Node, OptionalNode, OptionalNode, Number]),
    (&debug::LEXICAL_BLOCK, &[Node, OptionalNode, Number, Number]),
    (&debug::LEXICAL_BLOCK_FILE, &[Node, OptionalNode, Number]),
    (&debug::LOCAL_VARIABLE, &[Node, OptionalNode, OptionalNode, Number, Number, Number, OptionalNode, Number]),
    (&debug::NAMESPACE, &[OptionalNode, OptionalNode, Flag]),
    (&debug::SUBPROGRAM, &[
        OptionalNode, Flag, OptionalNode, OptionalNode, OptionalNode, OptionalNode, OptionalNode, OptionalNode,
        Number, Number, Number, OptionalNode, Nodes, Nodes,
    ]),
    (&debug::SUBRANGE, &[OptionalNode; 4]),
    (&debug::SUBROUTINE_TYPE, &[Dwarf(&CONVENTIONS), Nodes]),
    (&loops::ANNOTATION, &[
        OptionalNode, OptionalNode, OptionalNode, OptionalNode, OptionalNode, OptionalNode, OptionalNode,
        OptionalNode, OptionalNode, OptionalNode, OptionalNode, OptionalNode, OptionalNode, OptionalNode, Nodes,
    ]),
];

fn read(decoder: &mut Decoder<'_, '_>, code: u64) -> Result<Option<Attr>, Diagnostic> {
    let Some(&(def, fields)) = usize::try_from(code).ok().and_then(|code| ATTRS.get(code)) else { return Ok(None) };
    let mut values = Vec::new();
    for (position, parameter) in def.parameters().iter().enumerate() {
        let value = match fields.get(position) {
            Some(&field) => read_field(decoder, field, parameter, &values)?,
            None => None,
        };
        let missing = || Diagnostic::error(format!("this `#{}` lacks its `{}`", def.name(), parameter.name()));
        values.push(value.or_else(|| parameter.omitted()).ok_or_else(missing)?);
    }
    def.check_parameters(&values)?;
    Ok(Some(def.attr(&values)))
}

/// `None` if the parameter is left out.
fn read_field(
    decoder: &mut Decoder<'_, '_>,
    field: Field,
    parameter: &Parameter,
    earlier: &[Attr],
) -> Result<Option<Attr>, Diagnostic> {
    Ok(match field {
        Node => Some(decoder.attr()?),
        OptionalNode => decoder.optional_attr()?,
        Text => Some(decoder.string()?),
        Flag => Some(Attr::bool(decoder.bool()?)),
        Number => Some(number_for(parameter, decoder.unsigned()?)),
        OptionalNumber => {
            let both = decoder.unsigned()?;
            (both & 1 == 1).then(|| number_for(parameter, both >> 1))
        }
        Dwarf(family) => match decoder.unsigned()? {
            0 => None,
            number => {
                let unknown =
                    || Diagnostic::error(format!("no `{}` of DWARF has the number {number}", parameter.name()));
                Some(Attr::string(family.name_of(number).ok_or_else(unknown)?))
            }
        },
        Nodes | Arguments if !decoder.bool()? => None,
        Nodes => {
            let gap = || Diagnostic::error(format!("`{}` has a gap", parameter.name()));
            Some(Attr::array(&decoder.list(|decoder| decoder.optional_attr()?.ok_or_else(gap))?))
        }
        Arguments => {
            let numbers = decoder.list(Decoder::unsigned)?;
            let mut arguments: Vec<Attr> = numbers.iter().map(|&number| integer(Type::I64, number)).collect();
            // A conversion has a size, and then an encoding, which text gives by name.
            if earlier == [Attr::string("DW_OP_LLVM_convert")]
                && let Some(name) = numbers.get(1).and_then(|&number| ENCODINGS.name_of(number))
            {
                arguments[1] = Attr::string(name);
            }
            Some(Attr::array(&arguments))
        }
    })
}

fn integer(ty: Type, number: u64) -> Attr {
    Attr::integer(ty, ApInt::from_u64(ty.width().expect("it is an integer type"), number))
}

/// An `i32` if the parameter takes that and the number fits, and else an `i64`.
fn number_for(parameter: &Parameter, number: u64) -> Attr {
    let narrow = u32::try_from(number).ok().map(|_| integer(Type::I32, number));
    narrow.filter(|&narrow| parameter.constraint().accepts(narrow)).unwrap_or_else(|| integer(Type::I64, number))
}

/// An attribute with a parameter that has no field is left to text, so that nothing is lost.
fn write(encoder: &mut Encoder<'_>, attr: Attr) -> Option<()> {
    let (def, values) = Item::Attr(attr).as_parametric()?;
    let code = ATTRS.iter().position(|row| row.0 == def)?;
    encoder.unsigned(code as u64);
    for (position, (parameter, &value)) in def.parameters().iter().zip(values).enumerate() {
        match ATTRS[code].1.get(position) {
            Some(&field) => write_field(encoder, field, value)?,
            None if Some(value) == parameter.omitted() => {}
            None => return None,
        }
    }
    Some(())
}

fn write_field(encoder: &mut Encoder<'_>, field: Field, value: Attr) -> Option<()> {
    let given = Some(value).filter(|&value| value != Parameter::absent());
    match field {
        Node => encoder.attr(value),
        OptionalNode => encoder.optional_attr(given),
        Text => encoder.string(&value.as_bytes()?),
        Flag => encoder.bool(value.as_bool()?),
        Number => encoder.unsigned(unsigned(value)),
        OptionalNumber => encoder.unsigned(given.map_or(0, |value| unsigned(value) << 1 | 1)),
        Dwarf(family) => encoder.unsigned(given.map_or(Some(0), |name| family.number_of(&name.as_str()?))?),
        Nodes | Arguments if value.as_array()?.is_empty() => encoder.bool(false),
        Nodes => {
            encoder.bool(true);
            encoder.list(value.as_array()?, |encoder, node| encoder.optional_attr(Some(node)));
        }
        Arguments => {
            let number = |&argument: &Attr| match argument.as_str() {
                Some(name) => ENCODINGS.number_of(&name),
                None => Some(unsigned(argument)),
            };
            let numbers: Vec<u64> = value.as_array()?.iter().map(number).collect::<Option<_>>()?;
            encoder.bool(true);
            encoder.list(&numbers, Encoder::unsigned);
        }
    }
    Some(())
}
