//! The format of a type or attribute: compiling it, and running it both ways.

mod compile;
mod directive;
mod read;
mod write;

use smol_str::SmolStr;

pub use directive::ParameterDirective;

use crate::constraints::AttrSyntax;
use crate::{Arity, Parameter};

pub(crate) struct ParameterFormat {
    parameters: &'static [Parameter],
    pieces: Vec<Piece>,
}

/// A parameter by its number.
#[derive(Clone, Copy)]
struct Field {
    index: usize,
    is_qualified: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// `$name` or `params`: values, with commas.
    Positional,
    /// `struct(...)`: `name = value` in any order, with commas.
    Named,
}

enum Piece {
    Literal(SmolStr),
    /// Printed, and not looked for when reading.
    Layout(&'static str),
    Fields {
        fields: Vec<Field>,
        style: Style,
        has_space: bool,
    },
    Custom {
        directive: ParameterDirective,
        fields: Vec<Field>,
        has_space: bool,
    },
    /// `present` is written if an anchor has a value, or with `is_inverted` if none has.
    Group {
        anchors: Vec<Field>,
        present: Vec<Piece>,
        absent: Vec<Piece>,
        is_inverted: bool,
    },
}

impl ParameterFormat {
    /// In a `struct`, the commas of a list that is not last would be ambiguous.
    fn is_bracketed(&self, fields: &[Field], field: Field) -> bool {
        self.parameters[field.index].arity == Arity::Variadic
            && fields.last().is_some_and(|last| last.index != field.index)
    }

    fn syntax(&self, field: Field) -> AttrSyntax {
        let syntax = self.parameters[field.index].constraint.syntax();
        if field.is_qualified { syntax.qualified() } else { syntax }
    }
}
