//! From the text of a format to its pieces.

use super::{Field, ParameterDirective, ParameterFormat, Piece, Style};
use crate::Parameter;
use crate::format::spacing::Spacing;
use crate::format::tokens::{Compiled, Token, Tokens};

impl ParameterFormat {
    pub(crate) fn compile(
        text: &str,
        parameters: &'static [Parameter],
        directives: &'static [ParameterDirective],
    ) -> Compiled<Self> {
        let is_spelled = parameters.iter().map(|parameter| parameter.is_own_type).collect();
        let mut compiler =
            Compiler { tokens: Tokens::new(text)?, parameters, directives, spacing: Spacing::new(), is_spelled };
        let (pieces, _) = compiler.sequence()?;
        compiler.tokens.expect_end()?;
        match compiler.is_spelled.iter().position(|is_spelled| !is_spelled) {
            Some(index) => Err(format!("the format lacks the parameter `{}`", parameters[index].name)),
            None => Ok(Self { parameters, pieces }),
        }
    }
}

struct Compiler<'a> {
    tokens: Tokens<'a>,
    parameters: &'static [Parameter],
    directives: &'static [ParameterDirective],
    spacing: Spacing,
    is_spelled: Vec<bool>,
}

impl Compiler<'_> {
    /// sequence = (piece "^"?)*, with the fields of the piece that has the "^"
    fn sequence(&mut self) -> Compiled<(Vec<Piece>, Option<Vec<Field>>)> {
        let mut pieces = Vec::new();
        let mut anchors = None;
        while !matches!(self.tokens.peek(), None | Some(Token::Mark(')'))) {
            self.piece(&mut pieces)?;
            if self.tokens.eat('^') {
                let Some(Piece::Fields { fields, .. } | Piece::Custom { fields, .. }) = pieces.last() else {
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
                Piece::Fields { fields: self.arguments()?, style: Style::Named, has_space: self.spacing.before_value() }
            }
            Some(Token::Word("custom")) => self.custom()?,
            _ => Piece::Fields {
                fields: self.fields()?,
                style: Style::Positional,
                has_space: self.spacing.before_value(),
            },
        };
        pieces.push(piece);
        Ok(())
    }

    /// custom = "custom" "<" name ">" arguments
    fn custom(&mut self) -> Compiled<Piece> {
        self.tokens.next()?;
        self.tokens.expect('<')?;
        let name = self.tokens.next()?;
        let Some(&directive) = self.directives.iter().find(|directive| name == Token::Word(directive.name)) else {
            return Err(format!("its format has a `custom` directive, {name}, that is not defined"));
        };
        self.tokens.expect('>')?;
        Ok(Piece::Custom { directive, fields: self.arguments()?, has_space: self.spacing.before_value() })
    }

    /// arguments = "(" fields ("," fields)* ")"
    fn arguments(&mut self) -> Compiled<Vec<Field>> {
        self.tokens.open()?;
        let mut fields = self.fields()?;
        while self.tokens.eat(',') {
            fields.extend(self.fields()?);
        }
        self.tokens.close()?;
        Ok(fields)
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
            other => return Err(format!("the format has a stray {other}")),
        };
        for &index in &indices {
            self.is_spelled[index] = true;
        }
        Ok(indices.into_iter().map(|index| Field { index, is_qualified: false }).collect())
    }

    /// group = "(" sequence ")" (":" "(" sequence ")")? "?"
    fn group(&mut self) -> Compiled<Piece> {
        let half = |this: &mut Self| {
            this.tokens.open()?;
            let sequence = this.sequence()?;
            this.tokens.close().map(|()| sequence)
        };
        let before = self.spacing.clone();
        let (present, first) = half(self)?;
        let (absent, second) = if self.tokens.eat(':') {
            // Each half follows what stands before the group.
            self.spacing = before;
            half(self)?
        } else {
            (Vec::new(), None)
        };
        self.tokens.expect('?')?;
        let is_inverted = first.is_none();
        let anchors = first.or(second).ok_or("an optional group needs an anchor, marked `^`")?;
        Ok(Piece::Group { anchors, present, absent, is_inverted })
    }
}
