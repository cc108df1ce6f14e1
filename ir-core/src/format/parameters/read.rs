//! Reading parameters by their format.

use super::{Field, ParameterDirective, ParameterFormat, Piece, Style};
use crate::{Arity, Attr, Next, OpParser, Parameter, ParseResult};

impl ParameterFormat {
    pub(crate) fn starts(&self, parser: &OpParser<'_>) -> bool {
        self.starts_pieces(parser, &self.pieces)
    }

    fn starts_pieces(&self, parser: &OpParser<'_>, pieces: &[Piece]) -> bool {
        match pieces.iter().find(|piece| !matches!(piece, Piece::Layout(_))) {
            Some(Piece::Literal(text)) => parser.at(text),
            Some(Piece::Fields { fields, style: Style::Named, .. }) => self.named(parser, fields).is_some(),
            Some(Piece::Fields { fields, .. }) => {
                fields.first().is_some_and(|&field| parser.at_attr_in(self.syntax(field)))
            }
            Some(Piece::Custom { directive, .. }) => (directive.starts)(parser),
            Some(Piece::Group { present, absent, .. }) => {
                self.starts_pieces(parser, present) || self.starts_pieces(parser, absent)
            }
            _ => false,
        }
    }

    fn named(&self, parser: &OpParser<'_>, fields: &[Field]) -> Option<Field> {
        fields.iter().copied().find(|field| parser.at(self.parameters[field.index].name))
    }

    pub(crate) fn read(&self, parser: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
        let start = parser.position();
        let mut values = vec![None; self.parameters.len()];
        self.read_pieces(parser, &self.pieces, &mut values)?;
        let complete = |(value, parameter): (Option<Attr>, &Parameter)| {
            let empty_list = || (parameter.arity == Arity::Variadic).then(|| Attr::array(&[]));
            let value = value.or_else(|| parameter.omitted()).or_else(empty_list);
            value.ok_or_else(|| parser.error(start, format!("the parameter `{}` is missing", parameter.name)))
        };
        values.into_iter().zip(self.parameters).map(complete).collect()
    }

    fn read_pieces(&self, parser: &mut OpParser<'_>, pieces: &[Piece], values: &mut [Option<Attr>]) -> ParseResult<()> {
        for piece in pieces {
            match piece {
                Piece::Literal(text) => parser.expect(text)?,
                Piece::Layout(_) => {}
                Piece::Fields { fields, style: Style::Named, .. } => self.read_named(parser, fields, values)?,
                Piece::Fields { fields, .. } => self.read_positional(parser, fields, values)?,
                Piece::Custom { directive, fields, .. } => self.read_custom(parser, directive, fields, values)?,
                Piece::Group { present, absent, .. } => {
                    let half = if self.starts_pieces(parser, present) { present } else { absent };
                    self.read_pieces(parser, half, values)?;
                }
            }
        }
        Ok(())
    }

    fn read_custom(
        &self,
        parser: &mut OpParser<'_>,
        directive: &ParameterDirective,
        fields: &[Field],
        values: &mut [Option<Attr>],
    ) -> ParseResult<()> {
        let position = parser.position();
        let read = (directive.parse)(parser)?;
        assert!(
            read.len() == fields.len(),
            "`{directive:?}` must give one value per argument, but gave {}",
            read.len()
        );
        for (field, value) in fields.iter().zip(read) {
            self.parameters[field.index].check(value).map_err(|error| parser.error(position, error.message()))?;
            values[field.index] = Some(value);
        }
        Ok(())
    }

    fn read_positional(
        &self,
        parser: &mut OpParser<'_>,
        fields: &[Field],
        values: &mut [Option<Attr>],
    ) -> ParseResult<()> {
        for (position, &field) in fields.iter().enumerate() {
            let parameter = &self.parameters[field.index];
            let may_lack = parameter.omitted().is_some() || parameter.arity == Arity::Variadic;
            let is_there = if position > 0 { parser.eat(",") } else { parser.at_attr_in(self.syntax(field)) };
            if !is_there && may_lack {
                continue;
            }
            if !is_there && position > 0 {
                return Err(parser.expected("`,`"));
            }
            values[field.index] = Some(self.read_field(parser, field, false)?);
        }
        Ok(())
    }

    fn read_named(&self, parser: &mut OpParser<'_>, fields: &[Field], values: &mut [Option<Attr>]) -> ParseResult<()> {
        let mut has_more = parser.next() == Next::Keyword;
        while has_more {
            let Some(field) = self.named(parser, fields) else {
                let names: Vec<String> =
                    fields.iter().map(|field| format!("`{}`", self.parameters[field.index].name)).collect();
                return Err(parser.expected(&format!("one of {}", names.join(", "))));
            };
            let position = parser.position();
            let name = parser.keyword()?;
            if values[field.index].is_some() {
                return Err(parser.error(position, format!("`{name}` is given twice")));
            }
            parser.expect("=")?;
            values[field.index] = Some(self.read_field(parser, field, self.is_bracketed(fields, field))?);
            // With all of them given, a comma belongs to what follows.
            has_more = fields.iter().any(|field| values[field.index].is_none()) && parser.eat(",");
        }
        Ok(())
    }

    fn read_field(&self, parser: &mut OpParser<'_>, field: Field, is_bracketed: bool) -> ParseResult<Attr> {
        let Parameter { name, arity, constraint, .. } = self.parameters[field.index];
        let one = |parser: &mut OpParser<'_>| {
            let position = parser.position();
            let value = parser.attr_in(self.syntax(field))?;
            if constraint.accepts(value) {
                return Ok(value);
            }
            Err(parser.error(position, format!("`{name}` must be {}, but it is `{value}`", constraint.summary())))
        };
        match arity {
            Arity::Variadic if is_bracketed => Ok(Attr::array(&parser.list("[", "]", one)?)),
            Arity::Variadic => Ok(Attr::array(&parser.separated(one)?)),
            _ => one(parser),
        }
    }
}
