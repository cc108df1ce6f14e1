//! The grammar of what stands in a clause's parentheses.

use ir_parse::frontend::Stop;

use super::cursor::{Cursor, Parsed};
use super::lexer::TokenKind as T;
use super::table::{C_OPERATORS, ClauseRule, DEFAULTS, FORTRAN_OPERATORS, Shape};
use super::{Argument, Selector};
use crate::faults::one_of;

impl Cursor<'_> {
    /// arguments = ("(" argument ("," argument)* ")")?
    pub(super) fn arguments(&mut self, rule: &ClauseRule) -> Parsed<Vec<Argument>> {
        let (name, opener) = (rule.name(), self.offset());
        if !self.at(T::LParen) {
            return if rule.is_optional { Ok(Vec::new()) } else { self.fail(&format!("`(` after `{name}`")) };
        }
        if rule.shape == Shape::Nothing {
            self.faults.error(opener, format!("`{name}` takes no arguments here"));
            return Err(Stop);
        }
        self.bump();
        let mut arguments = Vec::new();
        loop {
            let argument = self.argument(rule, &arguments)?;
            let is_device = argument.label == "devnum";
            arguments.push(argument);
            if is_device {
                self.close(T::Colon, "`:` and the queues to wait for", opener)?;
            } else if !self.eat(T::Comma) {
                let what = if arguments.len() < rule.most_arguments { "`,` or `)`" } else { "`)`" };
                return self.close(T::RParen, what, opener).map(|()| arguments);
            }
        }
    }

    /// argument = (label ":")? (variable | expression | name | string | "*")
    fn argument(&mut self, rule: &ClauseRule, before: &[Argument]) -> Parsed<Argument> {
        let is_operator = rule.shape == Shape::Reduction && before.is_empty();
        let label = if is_operator { self.operator()? } else { self.label(rule, before)? };
        let (at, mut selectors) = (self.offset(), Vec::new());
        let may_be_star = matches!(rule.shape, Shape::Sizes | Shape::Devices) || label == "static";
        let text = match rule.shape {
            _ if may_be_star && self.at(T::Star) && matches!(self.second(), T::Comma | T::RParen) => self.bump().into(),
            Shape::Variables | Shape::Pointers | Shape::Elements | Shape::Reduction => self.variable(&mut selectors)?,
            Shape::Default if !DEFAULTS.has(&self.folded(self.upcoming_text())) => {
                let written = self.upcoming_text();
                self.expected(&one_of(DEFAULTS.iter())).suggest(written, DEFAULTS.iter());
                return Err(Stop);
            }
            Shape::Default | Shape::Devices => self.expect(T::Word).map(|word| self.folded(word))?,
            Shape::NameOrString if self.at(T::String) => self.bump().into(),
            Shape::Name | Shape::NameOrString => self.name("the name of a function")?,
            _ => self.expression()?,
        };
        Ok(Argument { at, label, text, selectors })
    }

    fn label(&mut self, rule: &ClauseRule, before: &[Argument]) -> Parsed<String> {
        if !self.at(T::Word) || self.second() != T::Colon {
            return Ok(String::new());
        }
        let (at, written, name) = (self.offset(), self.bump(), rule.name());
        let label = self.folded(written);
        let follows_device = matches!(before, [only] if only.label == "devnum") && label == "queues";
        if !rule.labels.has(&label) {
            let fault = self.faults.error(at, format!("`{name}` has no modifier `{written}`"));
            if !rule.labels.is_empty() {
                fault.help(format!("it may have {}", one_of(rule.labels.iter()))).suggest(written, rule.labels.iter());
            }
        } else if before.is_empty() || follows_device || rule.shape == Shape::Gang {
            self.bump();
            return Ok(label);
        } else {
            self.faults.error(at, format!("`{label}:` must come before the list of `{name}`"));
        }
        Err(Stop)
    }

    fn operator(&mut self) -> Parsed<String> {
        let (at, start) = (self.offset(), self.upcoming.start as usize);
        while !matches!(self.upcoming.kind, T::Colon | T::Comma | T::LParen | T::RParen | T::LSquare | T::End) {
            self.bump();
        }
        let written = self.text[start..self.upcoming.start as usize].trim_end();
        // In fixed form, blanks may stand anywhere in `.and.`.
        let operator = if self.is_fortran() { self.folded(written).replace(' ', "") } else { written.into() };
        let has_colon = self.eat(T::Colon);
        let known = if self.is_fortran() { FORTRAN_OPERATORS } else { C_OPERATORS };
        if has_colon && known.has(&operator) {
            return Ok(operator);
        }
        let is_missing = !has_colon || written.is_empty();
        let message = match is_missing {
            true => "`reduction` needs an operator and a colon before its variables".into(),
            false => format!("`{written}` is not an operator of `reduction`"),
        };
        // Fortran compilers take `-` from OpenMP.
        let is_tolerated = has_colon && self.is_fortran() && operator == "-";
        let fault = self.faults.error(at, message).only_warn_if(is_tolerated);
        fault.help(format!("the operators are {}", one_of(known.iter())));
        if is_tolerated { Ok(operator) } else { Err(Stop) }
    }

    /// name = "::"? (word template-arguments?) % "::"
    fn name(&mut self, what: &str) -> Parsed<String> {
        let mut name = String::from(if self.eat(T::Scope) { "::" } else { "" });
        loop {
            if !self.at(T::Word) {
                return self.fail(what);
            }
            if self.upcoming_text() == "template" && self.second() == T::Word {
                name.extend([self.bump(), " "]);
            }
            name.push_str(self.bump());
            self.copy_template_arguments(&mut name)?;
            if !self.eat(T::Scope) {
                return Ok(name);
            }
            name.push_str("::");
        }
    }

    /// variable = "/" word "/" | (name | macro-call | "(" expression ")") (member | subscripts)*
    fn variable(&mut self, selectors: &mut Vec<Selector>) -> Parsed<String> {
        let is_c = !self.is_fortran();
        if !is_c && self.eat(T::Slash) {
            return Ok(["/", self.expect(T::Word)?, self.expect(T::Slash)?].concat());
        }
        let mut text = if is_c && self.at(T::LParen) { String::new() } else { self.name("a variable")? };
        let may_be_macro = !text.contains(char::is_lowercase) || (self.setting.is_macro)(&text);
        if is_c && self.at(T::LParen) && may_be_macro {
            self.copy_balanced(&mut text)?;
        }
        loop {
            selectors.push(match (self.upcoming.kind, is_c) {
                (T::Dot | T::Arrow, true) | (T::Percent, false) => {
                    Selector::Member(self.bump().to_owned() + &self.name("a name")?)
                }
                (T::LSquare, true) => self.subscripts(T::RSquare)?,
                (T::LParen, false) => self.subscripts(T::RParen)?,
                _ => return Ok(text),
            });
        }
    }

    /// subscripts = "[" subscript "]" in C, and "(" subscript ("," subscript)* ")" in Fortran
    fn subscripts(&mut self, closer: T) -> Parsed<Selector> {
        let opener = self.offset();
        self.bump();
        let mut subscripts = vec![self.subscript()?];
        while self.is_fortran() && self.eat(T::Comma) {
            subscripts.push(self.subscript()?);
        }
        self.close(closer, closer.description(), opener).map(|()| Selector::Subscripts(subscripts))
    }

    /// subscript = expression | expression? ":" expression?, with a stride after another colon in Fortran
    fn subscript(&mut self) -> Parsed<Vec<String>> {
        let most_parts = if self.is_fortran() { 3 } else { 2 };
        let mut parts = Vec::new();
        while parts.is_empty() || parts.len() < most_parts && self.eat(T::Colon) {
            let is_at_end = matches!(self.upcoming.kind, T::Comma | T::RParen | T::RSquare);
            let is_left_out = self.at(T::Colon) || is_at_end && !parts.is_empty();
            parts.push(if is_left_out { String::new() } else { self.expression()? });
        }
        Ok(parts)
    }
}
