//! The grammar of a directive. A faulty clause is skipped, so that the next is still checked.

use ir_parse::frontend::Stop;

pub(crate) use super::cursor::Setting;
use super::cursor::{Cursor, Parsed};
use super::lexer::{TokenKind as T, word_length};
use super::table::{CLAUSES, DIRECTIVES, DirectiveRule, MACRO};
use super::{Argument, Clause, Directive, check};
use crate::faults::{Faults, Offset};

/// What follows a sentinel.
pub(crate) enum Line {
    Directive(Directive),
    /// Fortran's `end`.
    End(&'static DirectiveRule, Offset),
    Unknown,
}

/// Reads a directive and checks its own rules.
///
/// line = "end" name | name arguments (","? clause)*
pub(crate) fn line(text: &str, is_conditional: bool, setting: &Setting<'_>, faults: &mut Faults) -> Line {
    let mut cursor = Cursor::new(text, setting, faults);
    let at = cursor.offset();
    let is_end = cursor.is_fortran() && cursor.folded(cursor.upcoming_text()).starts_with("end");
    if is_end {
        cursor.jump_to(cursor.upcoming.start as usize + "end".len());
    }
    let Ok(rule) = cursor.directive_name() else { return Line::Unknown };
    if is_end {
        _ = cursor.expect(T::End);
        return Line::End(rule, at);
    }
    let arguments = rule.arguments.map_or(Some(Vec::new()), |rule| cursor.recovering(|it| it.arguments(rule)));
    let (mut is_whole, mut clauses, mut is_first) = (arguments.is_some(), Vec::new(), true);
    while !cursor.at(T::End) {
        let comma = cursor.offset();
        if cursor.eat(T::Comma) && (cursor.at(T::End) || is_first && !cursor.is_fortran()) {
            cursor.faults.error(comma, "a comma must stand between two clauses").only_warn_in_fortran(setting.language);
            continue;
        }
        let clause = cursor.recovering(|cursor| cursor.clause(rule));
        (is_whole, is_first) = (is_whole && clause.is_some(), false);
        clauses.extend(clause);
    }
    let arguments = arguments.unwrap_or_default();
    let directive = Directive { rule, language: setting.language, at, arguments, clauses, is_conditional };
    check::directive(&directive, is_whole, faults);
    Line::Directive(directive)
}

impl Cursor<'_> {
    /// Where `name` ends, if it comes next. Fortran needs no blanks between its words.
    fn end_of(&self, name: &str) -> Option<usize> {
        let mut rest = &self.text[self.upcoming.start as usize..];
        for word in name.split(' ') {
            let (written, after) = rest.trim_ascii_start().split_at_checked(word.len())?;
            let is_apart = word_length(after.as_bytes()) == 0;
            (if self.is_fortran() { written.eq_ignore_ascii_case(word) } else { written == word && is_apart })
                .then_some(())?;
            rest = after;
        }
        (word_length(rest.as_bytes()) == 0).then_some(self.text.len() - rest.len())
    }

    fn directive_name(&mut self) -> Parsed<&'static DirectiveRule> {
        let matches = DIRECTIVES.iter().filter_map(|rule| Some((self.end_of(rule.name)?, rule)));
        if let Some((end, rule)) = matches.max_by_key(|&(end, _)| end) {
            self.jump_to(end);
            return Ok(rule);
        }
        if !self.at(T::Word) {
            return self.fail("the name of a directive");
        }
        let (at, written) = (self.offset(), self.bump());
        let (names, first) = (DIRECTIVES.iter().map(|rule| rule.name), format!("{} ", self.folded(written)));
        let pair = format!("{first}{}", self.upcoming_text());
        let fault = self.faults.error(at, format!("`{written}` is not a directive of OpenACC"));
        match names.clone().find(|name| name.starts_with(&first)) {
            Some(name) => fault.help(format!("did you mean `{name}`?")),
            None if written == "end" => fault.help("in C, a construct ends with its statement"),
            None => fault.suggest(written, names.clone()).suggest(pair.trim_end(), names),
        };
        Err(Stop)
    }

    /// clause = word arguments | macro-call
    fn clause(&mut self, directive: &DirectiveRule) -> Parsed<Clause> {
        if !self.at(T::Word) {
            return self.fail("a clause");
        }
        let (at, written) = (self.offset(), self.bump());
        if let Some((rule, spelling)) = directive.clause(&self.folded(written)) {
            return Ok(Clause { rule, spelling, at, arguments: self.arguments(rule)? });
        }
        if (self.setting.is_macro)(written) {
            let mut text = String::from(written);
            if self.at(T::LParen) {
                self.copy_balanced(&mut text)?;
            }
            let arguments = vec![Argument { at, text, ..Argument::default() }];
            return Ok(Clause { rule: &MACRO, spelling: MACRO.name(), at, arguments });
        }
        let allowed = CLAUSES.iter().filter(|rule| directive.allows.has(rule.name()));
        let candidates = allowed.flat_map(|rule| rule.spellings.iter().copied());
        let may_be_combined = directive.compute.is_some() && !directive.name.ends_with("loop");
        let fault = self.faults.error(at, format!("`{written}` is not a clause of OpenACC"));
        fault.suggest(written, candidates.chain(may_be_combined.then_some("loop")));
        Err(Stop)
    }

    /// Runs a production, and if it fails, skips from its start to the name of the next clause.
    fn recovering<O>(&mut self, production: impl FnOnce(&mut Self) -> Parsed<O>) -> Option<O> {
        let start = self.upcoming;
        if let Ok(parsed) = production(self) {
            return Some(parsed);
        }
        self.upcoming = start;
        let mut depth = 0usize;
        loop {
            match self.upcoming.kind {
                T::LParen => depth += 1,
                T::RParen => depth = depth.saturating_sub(1),
                _ => {}
            }
            let follows_list = self.bump() == ")" && self.at(T::Word);
            let name = self.folded(self.upcoming_text());
            let is_known = || CLAUSES.iter().any(|rule| rule.spellings.contains(&name.as_str()));
            if self.at(T::End) || depth == 0 && (follows_list || is_known()) {
                return None;
            }
        }
    }
}
