//! The format of a type or attribute: compiling it, and running it both ways.

use smol_str::SmolStr;

use super::spacing::Spacing;
use super::tokens::{Compiled, Token, Tokens};
use crate::constraints::AttrSyntax;
use crate::{Arity, Attr, Next, OpParser, Parameter, ParseResult, Writer};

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
    /// `present` is written if an anchor has a value, or with `is_inverted` if none has.
    Group {
        anchors: Vec<Field>,
        present: Vec<Piece>,
        absent: Vec<Piece>,
        is_inverted: bool,
    },
}

struct Compiler<'a> {
    tokens: Tokens<'a>,
    parameters: &'static [Parameter],
    spacing: Spacing,
    is_spelled: Vec<bool>,
}

impl Compiler<'_> {
    /// sequence = (piece "^"?)*, with the fields of the piece that has the "^"
    fn sequence(&mut self) -> Compiled<(Vec<Piece>, Option<Vec<Field>>)> {
        let (mut pieces, mut anchors) = (Vec::new(), None);
        while !matches!(self.tokens.peek(), None | Some(Token::Mark(')'))) {
            self.piece(&mut pieces)?;
            if self.tokens.eat('^') {
                let Some(Piece::Fields { fields, .. }) = pieces.last() else {
                    return Err("only a parameter can be an anchor".into());
                };
                anchors = Some(fields.clone());
            }
        }
        Ok((pieces, anchors))
    }

    fn piece(&mut self, pieces: &mut Vec<Piece>) -> Compiled<()> {
        let piece = match self.tokens.peek() {
            Some(Token::Mark('(')) => self.group()?,
            Some(Token::Literal(text)) => {
                self.tokens.next()?;
                pieces.extend(self.spacing.before_literal(text).then_some(Piece::Layout(" ")));
                match text {
                    "" | " " => return Ok(()),
                    "\\n" | "\n" => Piece::Layout("\n"),
                    _ => Piece::Literal(text.into()),
                }
            }
            Some(Token::Word("struct")) => {
                self.tokens.next()?;
                self.tokens.open()?;
                let mut fields = self.fields()?;
                while self.tokens.eat(',') {
                    fields.extend(self.fields()?);
                }
                self.tokens.close()?;
                Piece::Fields { fields, style: Style::Named, has_space: self.spacing.before_value() }
            }
            _ => Piece::Fields {
                fields: self.fields()?,
                style: Style::Positional,
                has_space: self.spacing.before_value(),
            },
        };
        pieces.push(piece);
        Ok(())
    }

    /// fields = "$" name | "params" | "qualified" "(" fields ")"
    fn fields(&mut self) -> Compiled<Vec<Field>> {
        let all = 0..self.parameters.len();
        let indices: Vec<usize> = match self.tokens.next()? {
            Token::Word("params") => all.filter(|&index| !self.parameters[index].is_own_type).collect(),
            Token::Variable(name) => {
                let index = self.parameters.iter().position(|parameter| parameter.name == name);
                vec![index.ok_or_else(|| format!("`${name}` is not a parameter"))?]
            }
            Token::Word("qualified") => {
                self.tokens.open()?;
                let fields = self.fields()?.into_iter().map(|field| Field { is_qualified: true, ..field }).collect();
                return self.tokens.close().map(|()| fields);
            }
            Token::Word("custom") => return Err("its format has a `custom` directive".into()),
            other => return Err(format!("the format has a stray {other}")),
        };
        indices.iter().for_each(|&index| self.is_spelled[index] = true);
        Ok(indices.into_iter().map(|index| Field { index, is_qualified: false }).collect())
    }

    /// group = "(" sequence ")" (":" "(" sequence ")")? "?"
    fn group(&mut self) -> Compiled<Piece> {
        let half = |this: &mut Self| {
            this.tokens.open()?;
            let sequence = this.sequence()?;
            this.tokens.close().map(|()| sequence)
        };
        let (present, first) = half(self)?;
        let (absent, second) = if self.tokens.eat(':') { half(self)? } else { (Vec::new(), None) };
        self.tokens.expect('?')?;
        let is_inverted = first.is_none();
        let anchors = first.or(second).ok_or("an optional group needs an anchor, marked `^`")?;
        Ok(Piece::Group { anchors, present, absent, is_inverted })
    }
}

impl ParameterFormat {
    pub(crate) fn compile(text: &str, parameters: &'static [Parameter]) -> Compiled<Self> {
        let is_spelled = parameters.iter().map(|parameter| parameter.is_own_type).collect();
        let mut compiler = Compiler { tokens: Tokens::new(text)?, parameters, spacing: Spacing::new(), is_spelled };
        let (pieces, _) = compiler.sequence()?;
        compiler.tokens.expect_end()?;
        match compiler.is_spelled.iter().position(|is_spelled| !is_spelled) {
            Some(index) => Err(format!("the format lacks the parameter `{}`", parameters[index].name)),
            None => Ok(Self { parameters, pieces }),
        }
    }

    fn syntax(&self, field: Field) -> AttrSyntax {
        let syntax = self.parameters[field.index].constraint.syntax();
        if field.is_qualified { syntax.qualified() } else { syntax }
    }
}

/// Reading.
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
        let (start, mut values) = (parser.position(), vec![None; self.parameters.len()]);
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
                Piece::Group { present, absent, .. } => {
                    let half = if self.starts_pieces(parser, present) { present } else { absent };
                    self.read_pieces(parser, half, values)?;
                }
            }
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
            let (position, name) = (parser.position(), parser.keyword()?);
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

    /// In a `struct`, the commas of a list that is not last would be ambiguous.
    fn is_bracketed(&self, fields: &[Field], field: Field) -> bool {
        self.parameters[field.index].arity == Arity::Variadic
            && fields.last().is_some_and(|last| last.index != field.index)
    }

    fn read_field(&self, parser: &mut OpParser<'_>, field: Field, is_bracketed: bool) -> ParseResult<Attr> {
        let Parameter { name, arity, constraint, .. } = self.parameters[field.index];
        let one = |parser: &mut OpParser<'_>| {
            let (position, value) = (parser.position(), parser.attr_in(self.syntax(field))?);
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

/// Writing.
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
                    let has_value = anchors.iter().any(|field| is_given(&field));
                    self.write_pieces(writer, if has_value != *is_inverted { present } else { absent }, values);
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

    fn write_field(&self, writer: &mut Writer<'_>, field: Field, value: Attr, is_bracketed: bool) {
        let (open, close) = if is_bracketed { ("[", "]") } else { ("", "") };
        let items = value.as_array().filter(|_| self.parameters[field.index].arity == Arity::Variadic);
        writer
            .text(open)
            .list(items.unwrap_or(&[value]), |writer, &item| writer.attr_in(self.syntax(field), item))
            .text(close);
    }
}
