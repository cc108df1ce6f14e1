//! Checks that a loop construct has the loops that it asks for, in either language.

use super::{Branches, HORIZON};
use crate::Language;
use crate::directive::{Clause, Directive, constant};
use crate::faults::{Faults, Offset};

/// What a statement is to a nest of loops.
pub(super) enum Statement {
    /// It counts with this many indices.
    Loop(usize),
    /// A macro or an included file, which may hold any loops.
    Unknown,
    Directive,
    Other,
}

pub(super) trait Statements {
    fn classify(&self, mark: usize) -> Statement;
    /// The first marks of the statements directly in a loop, apart from empty ones, up to the horizon.
    fn body(&self, mark: usize) -> Vec<usize>;
    fn offset(&self, mark: usize) -> Offset;
    fn branches(&self) -> &Branches;
}

/// How many loops a clause applies to.
fn depth(clause: &Clause) -> Option<usize> {
    match clause.rule.name() {
        "collapse" => usize::try_from(constant(&clause.arguments.first()?.text)?).ok(),
        "tile" => Some(clause.arguments.len()),
        _ => None,
    }
}

/// `first` is the statement after the directive at `mark`. What other builds may not have is never blamed.
pub(super) fn check(host: &dyn Statements, directive: &Directive, mark: usize, first: usize, faults: &mut Faults) {
    let is_certain = |other| host.branches().implies(mark, other);
    let mut found = match host.classify(first) {
        Statement::Loop(indices) => indices,
        Statement::Directive | Statement::Other if is_certain(first) => {
            let kind = if directive.language == Language::C { "`for`" } else { "counted `do`" };
            let message = format!("`{}` must be followed by a {kind} loop", directive.rule.name);
            faults.error(directive.at, message).note(host.offset(first), "this comes next");
            return;
        }
        _ => return,
    };
    let depths = directive.clauses.iter().filter_map(|clause| Some((depth(clause)?, clause)));
    let Some((wanted, clause)) = depths.max_by_key(|&(depth, _)| depth) else { return };
    let name = clause.spelling;
    let mut outer = first;
    while found < wanted {
        let body = host.body(outer);
        let classified = || body.iter().map(|&statement| (statement, host.classify(statement)));
        let mut loops = classified().filter_map(|(statement, kind)| match kind {
            Statement::Loop(indices) => Some((statement, indices)),
            _ => None,
        });
        let is_unsure = classified().any(|(at, kind)| matches!(kind, Statement::Unknown) || !is_certain(at));
        let inner = loops.next();
        let second = loops.next().map(|(second, _)| second);
        let is_forced = clause.labelled("force").is_some();
        let intruder = classified().find(|(_, kind)| match kind {
            Statement::Directive => true,
            Statement::Other => !is_forced,
            _ => false,
        });
        match (inner, second.or(intruder.map(|(at, _)| at))) {
            _ if is_unsure || inner.is_none() && body.len() >= HORIZON => return,
            (Some((inner, indices)), None) => (outer, found) = (inner, found + indices),
            (Some(_), Some(intruder)) => {
                let fault = faults.error(clause.at, format!("`{name}` needs {wanted} tightly nested loops"));
                fault.note(host.offset(intruder), "this stands between them");
                if name == "collapse" && !is_forced && second.is_none() {
                    fault.help(format!("`collapse(force: {wanted})` allows statements between the loops"));
                }
                return;
            }
            (None, _) => {
                let message = format!("`{name}` needs {wanted} nested loops, but the nest has {found}");
                faults.error(clause.at, message).note(host.offset(outer), "this is the innermost");
                return;
            }
        }
    }
}
