//! Writing parameters by their format.

use super::{Field, ParameterFormat, Piece, Style};
use crate::{Arity, Attr, Parameter, Writer};

impl ParameterFormat {
    pub(crate) fn write(&self, writer: &mut Writer<'_>, values: &[Attr]) {
        self.write_pieces(writer, &self.pieces, values);
    }

    fn write_pieces(&self, writer: &mut Writer<'_>, pieces: &[Piece], values: &[Attr]) {
        let is_given = |field: &&Field| {
            values.get(field.index).is_some_and(|&value| Some(value) != self.parameters[field.index].omitted())
        };
        for piece in pieces {
            match piece {
                Piece::Literal(text) => _ = writer.text(text),
                Piece::Layout(text) => _ = writer.text(text),
                Piece::Group { anchors, present, absent, is_inverted } => {
                    // A type has no generic form to fall back on, so any value in the anchor's half selects it.
                    let anchored = if *is_inverted { absent } else { present };
                    let has_value = anchors.iter().any(|field| is_given(&field)) || self.has_given(anchored, values);
                    self.write_pieces(writer, if has_value != *is_inverted { present } else { absent }, values);
                }
                Piece::Custom { directive, fields, has_space } => {
                    let arguments: Option<Vec<Attr>> =
                        fields.iter().map(|field| values.get(field.index).copied()).collect();
                    if let Some(arguments) = arguments {
                        (directive.print)(writer.text(if *has_space { " " } else { "" }), &arguments);
                    }
                }
                Piece::Fields { fields, style, has_space } => {
                    let Some(last) = fields.iter().rposition(|field| is_given(&field)) else { continue };
                    // Leaving out a default in the middle of a list would shift the values after it.
                    let is_placeholder =
                        |field: &&Field| *style == Style::Positional && values[field.index] != Parameter::absent();
                    let shown = fields[..=last].iter().filter(|field| is_given(field) || is_placeholder(field));
                    writer.text(if *has_space { " " } else { "" }).list(shown, |writer, &field| {
                        if *style == Style::Named {
                            writer.text(self.parameters[field.index].name).text(" = ");
                        }
                        let is_bracketed = *style == Style::Named && self.is_bracketed(fields, field);
                        self.write_field(writer, field, values[field.index], is_bracketed);
                        writer
                    });
                }
            }
        }
    }

    /// Whether a parameter among `pieces` has a value that would not come back if it were left out.
    fn has_given(&self, pieces: &[Piece], values: &[Attr]) -> bool {
        let differs = |field: &Field| {
            self.parameters[field.index].omitted().is_some_and(|omitted| values.get(field.index) != Some(&omitted))
        };
        pieces.iter().any(|piece| match piece {
            Piece::Fields { fields, .. } | Piece::Custom { fields, .. } => fields.iter().any(differs),
            Piece::Group { present, absent, .. } => self.has_given(present, values) || self.has_given(absent, values),
            Piece::Literal(_) | Piece::Layout(_) => false,
        })
    }

    fn write_field(&self, writer: &mut Writer<'_>, field: Field, value: Attr, is_bracketed: bool) {
        let (open, close) = if is_bracketed { ("[", "]") } else { ("", "") };
        let items = value.as_array().filter(|_| self.parameters[field.index].arity == Arity::Variadic);
        writer
            .text(open)
            .list(items.unwrap_or(&[value]), |writer, &item| writer.attr_in(self.syntax(field), item))
            .text(close);
    }
}
