//! Where the loops of Fortran end, and which `end` directive closes which construct.

use std::collections::{HashMap, HashSet};

use super::branches::Marks;
use super::fortran_lines::Scanned;
use super::fortran_statements::Kind;
use super::loops::{self, Statement, Statements};
use super::{Branches, HORIZON, Placed, Program, check_at_file_scope};
use crate::Language;
use crate::directive::Directive;
use crate::directive::parse::Line;
use crate::directive::table::{Covers, DirectiveRule};
use crate::faults::{Faults, Offset};
use crate::nesting::MAX_DEPTH;

pub(super) fn place(Scanned { mut marks, found, labels }: Scanned, faults: &mut Faults) -> Program {
    hide_interfaces(&mut marks.kinds);
    let outline = Outline::new(&marks, &labels);
    let (directives, open, closable) = Default::default();
    let mut matcher = Matcher {
        outline: &outline,
        directives,
        open,
        closable,
        last_statement: 0,
        last_end: None,
        unknown: 0,
        faults,
    };
    let (mut found, mut unit_before) = (found.iter(), None);
    for (mark, &kind) in marks.kinds.iter().enumerate() {
        match kind {
            Kind::Directive => {
                match found.next().map(|it| it.parse(Language::Fortran, &marks.macros, matcher.faults)) {
                    Some(Line::Directive(directive)) => {
                        matcher.start(directive, mark, outline.is_global(mark, unit_before))
                    }
                    Some(Line::End(rule, at)) => matcher.end(rule, at, mark),
                    _ => matcher.unknown += 1,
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
    for Placed { directive, mark, last, has_end } in &directives {
        if !has_end && directive.clause("capture").is_some() && last > mark && directive.rule.name == "atomic" {
            let fault = faults.error(directive.at, "`atomic capture` needs `end atomic` after its two statements");
            fault.only_warn_if(!marks.branches.is_straight(*mark, marks.next(*last)));
        }
    }
    Program { directives, branches: marks.branches }
}

/// The procedures in an interface block do not end the one around it.
fn hide_interfaces(kinds: &mut [Kind]) {
    let mut depth = 0usize;
    for kind in kinds {
        match kind {
            Kind::Interface => depth += 1,
            Kind::EndInterface => depth = depth.saturating_sub(1),
            Kind::Contains | Kind::EndModule | Kind::Assignment => depth = 0,
            Kind::Procedure | Kind::EndProcedure if depth > 0 => *kind = Kind::Other,
            _ => {}
        }
    }
}

/// What lies ahead of a mark.
#[derive(Clone, Copy)]
struct Ahead {
    /// The end of the loop around it, or else of its procedure. A loop that ends at a label does not count.
    closer: usize,
    /// The last mark of the statement or loop that starts here.
    last: usize,
    /// The next statement that starts, divides or ends a procedure or module.
    unit: usize,
}

struct Outline<'a> {
    marks: &'a Marks<Kind>,
    ahead: Vec<Ahead>,
}

impl<'a> Outline<'a> {
    fn new(marks: &'a Marks<Kind>, labels: &HashMap<usize, u32>) -> Self {
        let (mut awaited, mut loop_ends) = (HashSet::new(), HashSet::new());
        for (mark, kind) in marks.kinds.iter().enumerate() {
            loop_ends.extend(labels.get(&mark).is_some_and(|label| awaited.remove(label)).then_some(mark));
            if let Kind::Do { end_label: Some(label), .. } = kind {
                awaited.insert(*label);
            }
        }
        let (end, mut labelled) = (marks.end(), HashMap::new());
        let mut ahead = vec![Ahead { closer: end, last: end, unit: end }; end + 1];
        for mark in (0..end).rev() {
            let next = ahead[marks.next(mark)];
            let plain = Ahead { last: mark, unit: ahead[mark + 1].unit, ..next };
            ahead[mark] = match marks.kinds[mark] {
                Kind::Procedure | Kind::EndProcedure | Kind::Module | Kind::EndModule | Kind::Contains => {
                    Ahead { closer: mark, last: mark, unit: mark }
                }
                Kind::EndDo if !loop_ends.contains(&mark) => Ahead { closer: mark, ..plain },
                Kind::Do { end_label: Some(label), .. } => {
                    Ahead { last: labelled.get(&label).copied().unwrap_or(end).min(next.closer), ..plain }
                }
                Kind::Do { .. } if marks.kinds[next.closer] == Kind::EndDo => {
                    Ahead { closer: ahead[marks.next(next.closer)].closer, last: next.closer, ..plain }
                }
                Kind::Do { .. } => Ahead { last: next.closer, ..plain },
                _ => plain,
            };
            labelled.extend(labels.get(&mark).map(|&label| (label, mark)));
        }
        Self { marks, ahead }
    }

    /// A main program needs no head and a macro may hide one, so both neighbours must say that it is outside.
    fn is_global(&self, mark: usize, unit_before: Option<Kind>) -> bool {
        match (unit_before, self.marks.kinds[self.ahead[mark].unit]) {
            (Some(Kind::Procedure), _) | (_, Kind::EndProcedure) => false,
            (Some(Kind::Module), _) => true,
            // The last is a file to be included.
            (_, Kind::Contains) | (None, Kind::End) => false,
            _ => true,
        }
    }

    /// Whether only some builds of its procedure have this mark.
    fn is_conditional(&self, mark: usize) -> bool {
        !self.marks.branches.implies(self.ahead[mark].unit, mark)
    }
}

impl Statements for Outline<'_> {
    fn classify(&self, mark: usize) -> Statement {
        match self.marks.kinds[mark] {
            Kind::Do { indices: indices @ 1.., .. } => Statement::Loop(indices),
            Kind::Unknown => Statement::Unknown,
            Kind::Directive => Statement::Directive,
            _ => Statement::Other,
        }
    }

    fn body(&self, mark: usize) -> Vec<usize> {
        let after = |&statement: &usize| Some(self.marks.next(self.ahead[statement].last));
        let starts = std::iter::successors(Some(self.marks.next(mark)), after);
        let inside = starts.take_while(|&statement| statement <= self.ahead[mark].last && statement < self.marks.end());
        inside
            .filter(|&statement| !matches!(self.marks.kinds[statement], Kind::Continue | Kind::EndDo))
            .take(HORIZON)
            .collect()
    }

    fn offset(&self, mark: usize) -> Offset {
        self.marks.offset(mark)
    }

    fn branches(&self) -> &Branches {
        &self.marks.branches
    }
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
    /// How many directives could not be read, each of which excuses an `end`.
    unknown: usize,
    faults: &'a mut Faults,
}

impl Matcher<'_> {
    fn start(&mut self, directive: Directive, mark: usize, is_global: bool) {
        let (outline, index) = (self.outline, self.directives.len());
        let (marks, mut last) = (outline.marks, mark);
        let is_in_place = !is_global || check_at_file_scope(&directive, self.faults);
        match directive.rule.covers {
            Covers::Nothing | Covers::Declaration => {}
            _ if !is_in_place => self.unknown += 1,
            // One more than the limit is enough for the error to be found.
            Covers::Block if self.open.len() > MAX_DEPTH => self.unknown += 1,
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
                    self.unknown += 1;
                }
            }
            Covers::Assignment => last = self.assignments(&directive, mark),
        }
        if last > mark {
            self.closable.entry(last).or_default().push(index);
        }
        self.directives.push(Placed { directive, mark, last, has_end: false });
    }

    /// The last statement of `atomic`.
    fn assignments(&mut self, directive: &Directive, mark: usize) -> usize {
        let (marks, is_capture) = (self.outline.marks, directive.clause("capture").is_some());
        let mut last = mark;
        for _ in 0..=usize::from(is_capture) {
            last = marks.next(last);
            if marks.kinds[last] != Kind::Assignment {
                if marks.kinds[last] != Kind::Unknown && marks.branches.implies(mark, last) {
                    let needed = if is_capture { "two assignments" } else { "an assignment" };
                    let fault = self.faults.error(directive.at, format!("`atomic` must be followed by {needed}"));
                    fault.note(marks.offset(last), "this is not one");
                }
                self.unknown += 1;
                return mark;
            }
        }
        last
    }

    fn end(&mut self, rule: &'static DirectiveRule, at: Offset, mark: usize) {
        let (name, branches) = (rule.name, &self.outline.marks.branches);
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
        if self.unknown > 0 {
            self.unknown -= 1;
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
        let (branches, closed) = (&self.outline.marks.branches, self.directives[index].mark);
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
        let (name, marks) = (open.directive.rule.name, self.outline.marks);
        (open.last, open.has_end) = (limit, true);
        let fault = self.faults.error(open.directive.at, format!("this `{name}` has no `end {name}`"));
        fault.note(marks.offset(limit), "it must end before this");
        fault.only_warn_if(!marks.branches.implies(limit, open.mark));
    }

    fn leave_unit(&mut self, mark: usize) {
        std::mem::take(&mut self.open).into_iter().for_each(|open| self.report_unclosed(open, mark));
        (self.unknown, self.last_statement) = (0, mark);
    }
}
