//! What each directive of Fortran covers, and which `end` directive closes which construct.

use std::collections::HashMap;

use super::outline::Outline;
use super::statements::Kind;
use crate::Language;
use crate::directive::Directive;
use crate::directive::parse::Line;
use crate::directive::table::{Covers, DirectiveRule};
use crate::faults::{Faults, Offset};
use crate::host::{Found, HORIZON, Placed, check_at_file_scope, loops};
use crate::nesting::MAX_DEPTH;

pub(super) fn place(outline: &Outline<'_>, found: &[Found], faults: &mut Faults) -> Vec<Placed> {
    let marks = outline.marks;
    let (directives, open, closable) = Default::default();
    let mut matcher =
        Matcher { outline, directives, open, closable, last_statement: 0, last_end: None, excused_ends: 0, faults };
    let mut found = found.iter();
    let mut unit_before = None;
    for (mark, &kind) in marks.kinds.iter().enumerate() {
        match kind {
            Kind::Directive => {
                match found.next().map(|it| it.parse(Language::Fortran, &marks.macros, matcher.faults)) {
                    Some((Line::Directive(directive), variants)) => {
                        matcher.start(directive, variants, mark, outline.is_global(mark, unit_before))
                    }
                    Some((Line::End(rule, at), _)) => matcher.end(rule, at, mark),
                    _ => matcher.excused_ends += 1,
                }
            }
            Kind::Procedure | Kind::EndProcedure | Kind::Module | Kind::EndModule | Kind::End => {
                matcher.leave_unit(mark);
                unit_before = Some(kind);
            }
            Kind::Conditional => {}
            _ => matcher.last_statement = mark,
        }
    }
    let directives = matcher.directives;
    for Placed { directive, mark, last, has_end, .. } in &directives {
        if !has_end && directive.clause("capture").is_some() && last > mark && directive.rule.name == "atomic" {
            let fault = faults.error(directive.at, "`atomic capture` needs `end atomic` after its two statements");
            fault.only_warn_if(!marks.branches.is_straight(*mark, marks.next(*last)));
        }
    }
    directives
}

struct Matcher<'a> {
    outline: &'a Outline<'a>,
    directives: Vec<Placed>,
    /// The directives that must still be closed.
    open: Vec<usize>,
    /// For a statement, the directives that end with it, which an `end` may close.
    closable: HashMap<usize, Vec<usize>>,
    last_statement: usize,
    last_end: Option<(&'static str, usize)>,
    /// How many directives could not be read or placed, each of which excuses an `end`.
    excused_ends: usize,
    faults: &'a mut Faults,
}

impl Matcher<'_> {
    fn start(&mut self, directive: Directive, variants: Vec<Directive>, mark: usize, is_global: bool) {
        let outline = self.outline;
        let index = self.directives.len();
        let marks = outline.marks;
        let mut last = mark;
        let is_in_place = !is_global || check_at_file_scope(&directive, self.faults);
        match directive.rule.covers {
            Covers::Nothing | Covers::Declaration => {}
            _ if !is_in_place => self.excused_ends += 1,
            // One more than the limit is enough for the error to be found.
            Covers::Block if self.open.len() > MAX_DEPTH => self.excused_ends += 1,
            Covers::Block => self.open.push(index),
            Covers::Loop => {
                // Directives in different conditionals may be meant for the same loop.
                let is_rival = |it: usize| marks.kinds[it] == Kind::Directive && !marks.branches.implies(mark, it);
                let mut following = std::iter::successors(Some(marks.next(mark)), |&it| Some(marks.next(it)));
                let first = following.by_ref().take(HORIZON).find(|&it| !is_rival(it)).unwrap_or(marks.next(mark));
                let is_loop = matches!(marks.kinds[first], Kind::Do { .. });
                if !(is_loop && directive.clause("seq").is_some() && directive.clause("collapse").is_none()) {
                    loops::check(outline, &directive, mark, first, self.faults);
                }
                if is_loop {
                    last = outline.ahead[first].last;
                } else {
                    self.excused_ends += 1;
                }
            }
            Covers::Assignment => last = self.assignments(&directive, mark),
        }
        if last > mark {
            self.closable.entry(last).or_default().push(index);
        }
        self.directives.push(Placed { directive, variants, mark, last, has_end: false });
    }

    /// The last statement of `atomic`.
    fn assignments(&mut self, directive: &Directive, mark: usize) -> usize {
        let marks = self.outline.marks;
        let is_capture = directive.clause("capture").is_some();
        let mut last = mark;
        for _ in 0..=usize::from(is_capture) {
            last = marks.next(last);
            if marks.kinds[last] != Kind::Assignment {
                if marks.kinds[last] != Kind::Unknown && marks.branches.implies(mark, last) {
                    let needed = if is_capture { "two assignments" } else { "an assignment" };
                    let fault = self.faults.error(directive.at, format!("`atomic` must be followed by {needed}"));
                    fault.note(marks.offset(last), "this is not one");
                }
                self.excused_ends += 1;
                return mark;
            }
        }
        last
    }

    fn end(&mut self, rule: &'static DirectiveRule, at: Offset, mark: usize) {
        let name = rule.name;
        let branches = &self.outline.marks.branches;
        let repeats =
            self.last_end.is_some_and(|(other, before)| other == name && branches.are_alternatives(before, mark));
        self.last_end = Some((name, mark));
        if !rule.has_region() {
            self.faults.error(at, format!("`{name}` is not a construct, so it has no `end`"));
            return;
        }
        let is_matched = self.close_statement(|open| open == name)
            || self.close_block(name, at, mark, repeats)
            // Compilers let `end parallel` and `end loop` close `parallel loop`.
            || self.close_statement(|open| open.split(' ').any(|word| word == name));
        if is_matched || repeats {
            return;
        }
        if self.excused_ends > 0 {
            self.excused_ends -= 1;
            return;
        }
        let is_unsure = self.outline.is_conditional(mark);
        if let Some(open) = self.open.pop_if(|_| rule.covers == Covers::Block && !is_unsure) {
            let open = &self.directives[open].directive;
            let fault = self.faults.error(at, format!("expected `end {}`, found `end {name}`", open.rule.name));
            fault.note(open.at, "the construct starts here");
        } else {
            self.faults.error(at, format!("`end {name}` has no `{name}` to close")).only_warn_if(is_unsure);
        }
    }

    /// Closes the innermost fitting construct that ended with the last statement.
    fn close_statement(&mut self, fits: impl Fn(&str) -> bool) -> bool {
        let Some(closable) = self.closable.get_mut(&self.last_statement) else { return false };
        let is_fitting = |&index: &usize| fits(self.directives[index].directive.rule.name);
        let Some(depth) = closable.iter().rev().take(HORIZON).position(is_fitting) else { return false };
        let index = closable.remove(closable.len() - 1 - depth);
        self.directives[index].has_end = true;
        // Its alternatives end here too, and may have an `end` of their own.
        let branches = &self.outline.marks.branches;
        let closed = self.directives[index].mark;
        for &other in closable.iter().rev().take(HORIZON) {
            let other = &mut self.directives[other];
            other.has_end |= fits(other.directive.rule.name) && branches.are_alternatives(other.mark, closed);
        }
        true
    }

    /// `repeats` says that another branch has had the same `end`.
    fn close_block(&mut self, name: &str, at: Offset, mark: usize, repeats: bool) -> bool {
        let branches = &self.outline.marks.branches;
        let fits = |&index: &usize| {
            let open = &self.directives[index];
            let is_for_both = repeats && !self.outline.is_conditional(open.mark);
            open.directive.rule.name == name && !is_for_both && !branches.are_alternatives(open.mark, mark)
        };
        let Some(depth) = self.open.iter().rposition(fits) else { return false };
        let index = self.open.remove(depth);
        let start = self.directives[index].mark;
        for inner in self.open.split_off(depth) {
            if branches.implies(start, self.directives[inner].mark) {
                self.report_unclosed(inner, mark);
            } else {
                self.open.push(inner);
            }
        }
        let is_alternative =
            |open: &Placed| open.directive.rule.name == name && branches.are_alternatives(open.mark, start);
        let alternatives: Vec<usize> =
            self.open.extract_if(.., |open| is_alternative(&self.directives[*open])).collect();
        for closed in alternatives.into_iter().chain([index]) {
            (self.directives[closed].last, self.directives[closed].has_end) = (mark, true);
        }
        let ahead = &self.outline.ahead;
        let has_macros = || self.outline.marks.kinds[start..mark].contains(&Kind::Unknown);
        if ahead[start].closer != ahead[mark].closer && branches.is_straight(start, mark) && !has_macros() {
            let fault = self.faults.error(at, format!("`end {name}` is not in the same loop as its `{name}`"));
            fault.note(self.directives[index].directive.at, "the construct starts here");
        }
        true
    }

    fn report_unclosed(&mut self, index: usize, limit: usize) {
        let open = &mut self.directives[index];
        let name = open.directive.rule.name;
        let marks = self.outline.marks;
        (open.last, open.has_end) = (limit, true);
        let fault = self.faults.error(open.directive.at, format!("this `{name}` has no `end {name}`"));
        fault.note(marks.offset(limit), "it must end before this");
        fault.only_warn_if(!marks.branches.implies(limit, open.mark));
    }

    fn leave_unit(&mut self, mark: usize) {
        for open in std::mem::take(&mut self.open) {
            self.report_unclosed(open, mark);
        }
        (self.excused_ends, self.last_statement) = (0, mark);
    }
}
