//! Where the loops and the procedures of Fortran end.

use std::collections::{HashMap, HashSet};

use super::statements::Kind;
use crate::faults::Offset;
use crate::host::loops::{Statement, Statements};
use crate::host::marks::Marks;
use crate::host::{Branches, HORIZON};

/// The procedures in an interface block do not end the one around it.
pub(super) fn hide_interfaces(kinds: &mut [Kind]) {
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
pub(super) struct Ahead {
    /// The end of the loop around it, or else of its procedure. A loop that ends at a label does not count.
    pub closer: usize,
    /// The last mark of the statement or loop that starts here.
    pub last: usize,
    /// The next statement that starts, divides or ends a procedure or module.
    unit: usize,
}

pub(super) struct Outline<'a> {
    pub marks: &'a Marks<Kind>,
    pub ahead: Vec<Ahead>,
}

impl<'a> Outline<'a> {
    pub fn new(marks: &'a Marks<Kind>, labels: &HashMap<usize, u32>) -> Self {
        let mut awaited = HashSet::new();
        let mut loop_ends = HashSet::new();
        for (mark, kind) in marks.kinds.iter().enumerate() {
            loop_ends.extend(labels.get(&mark).is_some_and(|label| awaited.remove(label)).then_some(mark));
            if let Kind::Do { end_label: Some(label), .. } = kind {
                awaited.insert(*label);
            }
        }
        let end = marks.end();
        let mut labelled = HashMap::new();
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
    pub fn is_global(&self, mark: usize, unit_before: Option<Kind>) -> bool {
        match (unit_before, self.marks.kinds[self.ahead[mark].unit]) {
            (Some(Kind::Procedure), _) | (_, Kind::EndProcedure) => false,
            (Some(Kind::Module), _) => true,
            // The last is a file to be included.
            (_, Kind::Contains) | (None, Kind::End) => false,
            _ => true,
        }
    }

    /// Whether only some builds of its procedure have this mark.
    pub fn is_conditional(&self, mark: usize) -> bool {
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
