//! Terms in custom syntax.

use ir_core::{Attr, MAX_NESTING, Name, Next, OpParser, OpPrinter, ParseResult, Value, Values};

use super::spelling::Speller;
use super::term::Term;
use crate::number::Number;
use crate::{TokenKind, lexer};

pub(super) struct TermPrinter<'a, 'p> {
    pub printer: &'a mut OpPrinter<'p>,
    /// The operands that are yet to be written.
    pub values: &'a [Value],
}

impl Speller for TermPrinter<'_, '_> {
    const IS_PTX: bool = false;

    fn text(&mut self, text: &str) {
        self.printer.text(text);
    }

    fn number(&mut self, number: Number) {
        match number {
            Number::Signed(value) if value >= 0 => _ = self.printer.int(value),
            _ => {
                let mut text = String::new();
                number.write(&mut text);
                self.text(&text);
            }
        }
    }

    fn value(&mut self) {
        if let Some(&value) = self.values.split_off_first() {
            self.printer.value(value);
        }
    }

    fn symbol(&mut self, name: Name) {
        self.printer.symbol_name(name);
    }

    fn special(&mut self, name: &str) {
        self.text(name);
    }

    fn name(&mut self, name: &'static str) {
        self.printer.string(name.as_bytes());
    }

    fn local(&mut self, function: Name, name: &str) {
        self.printer.text("local(").symbol_name(function).text(", ").string(name.as_bytes()).text(")");
    }
}

/// Reads terms, and collects the values in them.
#[derive(Default)]
pub(super) struct TermParser {
    pub values: Values,
    depth: usize,
}

impl TermParser {
    /// term = scalar ("|" scalar)?
    pub fn term(&mut self, parser: &mut OpParser<'_>) -> ParseResult<Attr> {
        // Room for the regions around the op, and for the two attributes that a level may take.
        if self.depth >= MAX_NESTING / 4 {
            return Err(parser.error(parser.position(), "this is nested too deeply"));
        }
        self.depth += 1;
        let first = if parser.next() == Next::Value {
            // Most terms are a value and then a comma.
            let value = self.value(parser)?;
            if parser.at(",") {
                self.depth -= 1;
                return Ok(value);
            }
            let base = self.selected(parser, value)?;
            self.suffixed(parser, base)?
        } else {
            self.scalar(parser)?
        };
        let term = if parser.eat("|") { Term::Pair(first, self.scalar(parser)?).attr() } else { first };
        self.depth -= 1;
        Ok(term)
    }

    /// scalar = number ("(" term ")")? | ("not" | "-") postfix | postfix ("+" number | "-" primary | "=" term)?
    fn scalar(&mut self, parser: &mut OpParser<'_>) -> ParseResult<Attr> {
        if let Some(number) = number(parser)? {
            return match number.as_integer().filter(|_| parser.at("(")) {
                Some(mask) => Ok(Term::Mask(mask, self.enclosed(parser, "(", ")")?).attr()),
                None => Ok(number.to_attr()),
            };
        }
        if parser.eat("not") {
            return Ok(Term::Not(self.postfix(parser)?).attr());
        }
        if parser.eat("-") {
            return Ok(Term::Minus(self.postfix(parser)?).attr());
        }
        let base = self.postfix(parser)?;
        self.suffixed(parser, base)
    }

    fn suffixed(&mut self, parser: &mut OpParser<'_>, base: Attr) -> ParseResult<Attr> {
        let term = match Term::of(base) {
            _ if parser.eat("+") => {
                let offset = number(parser)?.and_then(Number::as_integer);
                Term::Offset(base, offset.ok_or_else(|| parser.expected("an integer"))?)
            }
            _ if parser.eat("-") => Term::Difference(base, self.primary(parser)?),
            Some(Term::Name(name)) if parser.eat("=") => Term::Field(name, self.term(parser)?),
            _ => return Ok(base),
        };
        Ok(term.attr())
    }

    /// postfix = primary ("." word | "[" term "]")?
    fn postfix(&mut self, parser: &mut OpParser<'_>) -> ParseResult<Attr> {
        let base = self.primary(parser)?;
        self.selected(parser, base)
    }

    #[inline]
    fn value(&mut self, parser: &mut OpParser<'_>) -> ParseResult<Attr> {
        let operand = parser.operand()?;
        self.values.push(parser.resolve_defined(operand)?);
        Ok(Term::Value.attr())
    }

    fn selected(&mut self, parser: &mut OpParser<'_>, base: Attr) -> ParseResult<Attr> {
        Ok(match parser.eat_text(|rest| lexer::dot_word_length(rest.as_bytes())) {
            Some(word) => Term::Select(base, &word[1..]).attr(),
            None if parser.at("[") => Term::Element(base, self.enclosed(parser, "[", "]")?).attr(),
            None => base,
        })
    }

    fn primary(&mut self, parser: &mut OpParser<'_>) -> ParseResult<Attr> {
        let mut group = |parser: &mut OpParser<'_>, open, close| parser.list(open, close, |parser| self.term(parser));
        Ok(match parser.next() {
            Next::Value => self.value(parser)?,
            Next::Symbol => Term::Symbol(parser.symbol_name()?).attr(),
            Next::String => Term::Name(&parser.string()?.text()).attr(),
            _ if parser.at("{") => Term::Vector(&group(parser, "{", "}")?).attr(),
            _ if parser.at("[") => Term::Address(&group(parser, "[", "]")?).attr(),
            _ if parser.at("(") => Term::List(&group(parser, "(", ")")?).attr(),
            _ if parser.eat("_") => Term::Sink.attr(),
            _ if parser.eat("generic") => Term::Generic(self.enclosed(parser, "(", ")")?).attr(),
            _ if parser.eat("local") => {
                parser.expect("(")?;
                let function = parser.symbol_name()?;
                let () = parser.expect(",")?;
                let name = parser.string()?;
                parser.expect(")")?;
                Term::Local(function, &name.text()).attr()
            }
            Next::Keyword => {
                let word = parser.keyword()?;
                match word.split_once('.') {
                    Some((name, lane)) => Term::Select(Term::Special(name).attr(), lane).attr(),
                    None => Term::Special(&word).attr(),
                }
            }
            _ => return Err(parser.expected("an operand")),
        })
    }

    fn enclosed(&mut self, parser: &mut OpParser<'_>, open: &str, close: &str) -> ParseResult<Attr> {
        parser.expect(open)?;
        let term = self.term(parser)?;
        parser.expect(close).map(|()| term)
    }
}

/// A literal of PTX, perhaps after a minus.
fn number(parser: &mut OpParser<'_>) -> ParseResult<Option<Number>> {
    let position = parser.position();
    let text = parser.eat_text(|rest| match rest.as_bytes() {
        bytes @ [b'0'..=b'9', ..] => lexer::number_length(bytes),
        bytes @ [b'-', b'0'..=b'9', ..] => 1 + lexer::number_length(&bytes[1..]),
        _ => 0,
    });
    let value = text.map(|text| match text.strip_prefix('-') {
        Some(digits) => Number::parse(digits)?.unary(TokenKind::Minus),
        None => Number::parse(&text),
    });
    value.transpose().map_err(|fault| parser.error(position, fault))
}
