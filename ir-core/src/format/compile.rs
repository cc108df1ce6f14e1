//! From the text of a format to its elements.

use super::coverage::complete;
use super::spacing::Spacing;
use super::tokens::{Compiled, Token, Tokens};
use super::{Argument, Clause, Element, Format, OptionalGroup, TypeList};
use crate::constraints::AttrSyntax;
use crate::def::Part;
use crate::{Arity, Attr, Directive, Name, OpDef, SlotKind, ValueSpec};

struct Compiler<'a> {
    tokens: Tokens<'a>,
    def: &'a OpDef,
    directives: &'a [Directive],
    /// Every element that the text spells, nested ones included.
    spelled: Vec<Element>,
    /// What is wrong so far, but did not stop the reading.
    problems: Vec<String>,
}

impl Format {
    /// The error gives all the problems that were found, with `; ` between them.
    pub(crate) fn compile(text: &str, def: &OpDef, directives: &[Directive]) -> Compiled<Format> {
        let tokens = Tokens::new(text)?;
        let mut compiler = Compiler { tokens, def, directives, spelled: Vec::new(), problems: Vec::new() };
        match compiler.format() {
            Ok(format) if compiler.problems.is_empty() => return Ok(format),
            Ok(_) => {}
            Err(problem) => compiler.problems.push(problem),
        }
        Err(compiler.problems.join("; "))
    }
}

impl Compiler<'_> {
    fn format(&mut self) -> Compiled<Format> {
        let mut elements = self.unanchored()?;
        self.tokens.expect_end()?;
        Spacing::new().apply(&mut elements);
        for element in &mut elements {
            self.allow_absence(element);
        }
        complete(self.def, elements, &self.spelled)
    }

    fn enclosed<T>(&mut self, inner: impl FnOnce(&mut Self) -> Compiled<T>) -> Compiled<T> {
        self.tokens.open()?;
        let value = inner(self)?;
        self.tokens.close().map(|()| value)
    }

    /// sequence = (element "^"?)*, with the position of the element that has the "^"
    fn sequence(&mut self) -> Compiled<(Vec<Element>, Option<usize>)> {
        let mut elements = Vec::new();
        let mut anchor = None;
        while !matches!(self.tokens.peek(), None | Some(Token::Mark(')' | '|'))) {
            let element = self.element()?;
            self.spelled.push(element.clone());
            if self.tokens.eat('^') && anchor.replace(elements.len()).is_some() {
                return Err("an optional group has two anchors".into());
            }
            elements.push(element);
        }
        Ok((elements, anchor))
    }

    fn unanchored(&mut self) -> Compiled<Vec<Element>> {
        match self.sequence()? {
            (elements, None) => Ok(elements),
            _ => Err("`^` stands outside an optional group".into()),
        }
    }

    fn element(&mut self) -> Compiled<Element> {
        if self.tokens.peek() == Some(Token::Mark('(')) {
            return self.optional_group();
        }
        Ok(match self.tokens.next()? {
            Token::Literal("") => Element::Glue,
            Token::Literal(" ") => Element::ForcedSpace,
            Token::Literal("\\n" | "\n") => Element::Newline,
            Token::Literal(text) => Element::Literal(text.into()),
            Token::Variable(name) => self.variable(name)?,
            Token::Word("attr-dict") => Element::AttrDict { keyword: false },
            Token::Word("attr-dict-with-keyword") => Element::AttrDict { keyword: true },
            Token::Word("prop-dict") => Element::PropDict,
            Token::Word("operands") => Element::AllOperands,
            Token::Word("regions") => Element::AllRegions,
            Token::Word("successors") => Element::AllSuccessors,
            Token::Word("type") => self.types()?,
            Token::Word("functional-type") => self.enclosed(|this| {
                let inputs = this.type_list()?;
                this.tokens.expect(',')?;
                Ok(Element::FunctionalType(inputs, this.type_list()?))
            })?,
            Token::Word("qualified") => match self.enclosed(Self::element)? {
                Element::Property { index, .. } => Element::Property { index, qualified: true },
                Element::UnnamedType(list, _) => Element::Types(list),
                other => other,
            },
            Token::Word("oilist") => self.enclosed(Self::oilist)?,
            Token::Word("custom") => self.custom()?,
            other => return Err(format!("the format has a stray {other}")),
        })
    }

    fn variable(&self, name: &str) -> Compiled<Element> {
        let position = |specs: &[crate::GroupSpec]| specs.iter().position(|spec| spec.name() == name);
        match self.def.part(name) {
            Some(Part::Operand(group)) => Some(Element::Operand(group)),
            Some(Part::Property(index)) => Some(Element::Property { index, qualified: false }),
            _ => position(self.def.regions())
                .map(Element::Region)
                .or(position(self.def.successors()).map(Element::Successor)),
        }
        .ok_or_else(|| format!("`${name}` is not an operand, property, region or successor"))
    }

    fn spec(&self, list: TypeList) -> Option<&ValueSpec> {
        match list {
            TypeList::Operand(group) => self.def.operands().get(group),
            TypeList::Result(group) => self.def.results().get(group),
            _ => None,
        }
    }

    /// types = "(" type-list ")"
    fn types(&mut self) -> Compiled<Element> {
        let list = self.enclosed(Self::type_list)?;
        let kind =
            self.spec(list).filter(|spec| spec.arity() == Arity::One).and_then(|spec| spec.constraint().dialect_kind());
        Ok(kind.map_or(Element::Types(list), |def| Element::UnnamedType(list, def)))
    }

    /// An optional property outside any group is read if it is there.
    fn allow_absence(&self, element: &mut Element) {
        if let Element::Property { index, .. } = *element
            && let spec = &self.def.properties()[index]
            && spec.is_optional()
            && spec.default().is_none()
        {
            let anchor = element.clone();
            let present = vec![element.clone()];
            *element =
                Element::Optional(Box::new(OptionalGroup { anchor, present, absent: Vec::new(), is_inverted: false }));
        }
    }

    /// type-list = "$" name | "operands" | "results"
    fn type_list(&mut self) -> Compiled<TypeList> {
        match self.tokens.next()? {
            Token::Word("operands") => Ok(TypeList::AllOperands),
            Token::Word("results") => Ok(TypeList::AllResults),
            Token::Variable(name) => match self.def.part(name) {
                Some(Part::Operand(group)) => Ok(TypeList::Operand(group)),
                Some(Part::Result(group)) => Ok(TypeList::Result(group)),
                _ => Err(format!("`${name}` is not an operand or a result")),
            },
            other => Err(format!("{other} has no types")),
        }
    }

    /// A unit property that follows a keyword says nothing more than the keyword does.
    fn as_flag(&self, element: &mut Element) {
        if let Element::Property { index, .. } = *element
            && let constraint = self.def.properties()[index].constraint()
            && match constraint.syntax() {
                AttrSyntax::Unit => true,
                // One that holds `false` when it is not set.
                AttrSyntax::Custom(_) => {
                    constraint.default() == Some(Attr::bool(false)) && constraint.accepts(Attr::UNIT)
                }
                _ => false,
            }
        {
            *element = Element::Flag(index);
        }
    }

    /// group = "(" sequence ")" (":" "(" sequence ")")? "?"
    fn optional_group(&mut self) -> Compiled<Element> {
        let (mut present, first_anchor) = self.enclosed(Self::sequence)?;
        let (mut absent, second_anchor) =
            if self.tokens.eat(':') { self.enclosed(Self::sequence)? } else { (Vec::new(), None) };
        self.tokens.expect('?')?;
        let (half, position) = match (first_anchor, second_anchor) {
            (Some(position), None) => (&mut present, position),
            (None, Some(position)) => (&mut absent, position),
            _ => return Err("an optional group needs exactly one anchor, marked `^`".into()),
        };
        let anchor = half[position].clone();
        if position > 0 || second_anchor.is_some() {
            self.as_flag(&mut half[position]);
        }
        Ok(Element::Optional(Box::new(OptionalGroup { anchor, present, absent, is_inverted: second_anchor.is_some() })))
    }

    /// oilist = literal sequence ("|" literal sequence)*
    fn oilist(&mut self) -> Compiled<Element> {
        let mut clauses = Vec::new();
        while clauses.is_empty() || self.tokens.eat('|') {
            let mut elements = self.unanchored()?;
            let Some(Element::Literal(keyword)) = elements.first().cloned() else {
                return Err("each clause of an `oilist` starts with a literal".into());
            };
            if let [_, only] = elements.as_mut_slice() {
                self.as_flag(only);
            }
            clauses.push(Clause { keyword, elements });
        }
        Ok(Element::Oilist(clauses))
    }

    /// custom = "<" name ">" "(" (element | "ref" "(" element ")") % "," ")"
    fn custom(&mut self) -> Compiled<Element> {
        self.tokens.expect('<')?;
        let Token::Word(name) = self.tokens.next()? else { return Err("`custom<` lacks a name".into()) };
        self.tokens.expect('>')?;
        let arguments = self.enclosed(|this| {
            let mut arguments = Vec::new();
            while this.tokens.peek() != Some(Token::Mark(')')) && (arguments.is_empty() || this.tokens.eat(',')) {
                arguments.push(this.argument()?);
            }
            Ok(arguments)
        })?;
        let kinds: Vec<SlotKind> = arguments.iter().map(|argument| argument.kind).collect();
        let problem = match self.directives.iter().find(|known| known.name() == name) {
            Some(&directive) if directive.fits(&kinds) => return Ok(Element::Custom { directive, arguments }),
            Some(_) => format!("`custom<{name}>` does not take these arguments"),
            None => format!("nothing is bound to its `custom<{name}>`"),
        };
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
        Ok(Element::Glue)
    }

    /// argument = element | "ref" "(" element ")" | string
    fn argument(&mut self) -> Compiled<Argument> {
        let is_reference = self.tokens.eat_token(Token::Word("ref"));
        let element = match self.tokens.peek() {
            Some(Token::Quoted(text)) => self.tokens.next().map(|_| Element::Text(Name::new(text)))?,
            _ if is_reference => self.enclosed(Self::element)?,
            _ => self.element()?,
        };
        let (kind, element) = match element {
            Element::Operand(_) | Element::AllOperands => (SlotKind::Operands, element),
            Element::Types(list) | Element::UnnamedType(list, _) => (SlotKind::Types, Element::Types(list)),
            Element::Property { .. } => (SlotKind::Property, element),
            Element::AttrDict { .. } | Element::PropDict => (SlotKind::Dictionary, element),
            Element::Region(_) => (SlotKind::Regions, element),
            Element::Successor(_) => (SlotKind::Successors, element),
            Element::Text(text) => (SlotKind::Text(text), element),
            _ => return Err("a `custom` directive has an argument that names no part of the op".into()),
        };
        self.spelled.extend((!is_reference).then(|| element.clone()));
        Ok(Argument { element, kind, is_reference })
    }
}
