//! Which construct each directive lies in, and the rules that depend on it.

use ir_core::MAX_NESTING;

use crate::directive::table::{Compute, Covers, LEVELS};
use crate::directive::{Clause, Directive, constant};
use crate::faults::Faults;
use crate::host::{Placed, Program};

/// The module and the attributes of the innermost op take the other levels.
pub(crate) const MAX_DEPTH: usize = MAX_NESTING - 8;

/// What holds in a construct.
#[derive(Clone, Copy, Default)]
struct Inside<'a> {
    compute: Option<Compute>,
    /// For each level of parallelism, whether the compute construct gives its size.
    is_sized: [bool; 3],
    /// The nearest loop that is spread over a level of parallelism: the clause of its finest level, and its mark.
    spread: Option<(&'a Clause, usize)>,
}

/// For each directive, the index of the construct directly around it.
pub(crate) fn parents(program: &Program, faults: &mut Faults) -> Vec<Option<usize>> {
    let mut parents = Vec::new();
    let mut open = Vec::<(usize, usize, Inside<'_>)>::new();
    for (index, &Placed { ref directive, mark, last, .. }) in program.directives.iter().enumerate() {
        // Of two directives that `#if` chooses between, the later gets the region: that keeps the order of the text.
        let is_left = |(outer, end, _): &mut (usize, usize, _)| {
            *end < mark || program.branches.are_alternatives(program.directives[*outer].mark, mark)
        };
        while open.pop_if(is_left).is_some() {}
        if open.len() > MAX_DEPTH {
            faults.error(directive.at, format!("this is nested more than {MAX_DEPTH} levels deep"));
            break;
        }
        parents.push(open.last().map(|outer| outer.0));
        let (end, mut inside) = open.last().map_or((last, Inside::default()), |outer| (last.min(outer.1), outer.2));
        if directive.rule.compute.is_some() {
            let is_sized = LEVELS.map(|(_, size)| directive.clause(size).is_some());
            inside = Inside { compute: directive.rule.compute, is_sized, spread: None };
        }
        if directive.rule.covers == Covers::Loop {
            let is_certain = |outer| program.branches.implies(mark, outer) || program.branches.implies(outer, mark);
            let outer = inside.spread.filter(|&(_, outer)| is_certain(outer));
            for clause in directive.clauses.iter().filter(|clause| level(clause).is_some()) {
                check_size(directive, clause, inside, faults);
                if let Some((outer, _)) = outer {
                    check_order(outer, clause, faults);
                }
            }
            let for_all_devices = directive.clauses.iter().take_while(|clause| clause.rule.name() != "device_type");
            let finest = for_all_devices.filter(|it| !directive.is_conditional && level(it).is_some());
            inside.spread = finest.max_by_key(|it| level(it)).map(|clause| (clause, mark)).or(inside.spread);
        }
        if directive.rule.has_region() {
            open.push((index, end, inside));
        }
    }
    parents
}

fn level(clause: &Clause) -> Option<usize> {
    LEVELS.iter().position(|&(name, _)| name == clause.rule.name())
}

fn check_order(outer: &Clause, inner: &Clause, faults: &mut Faults) {
    let dimension = |gang: &Clause| {
        gang.arguments.iter().take(3).find(|it| it.label == "dim").map_or(Some(1), |dim| constant(&dim.text))
    };
    let are_gangs = outer.spelling == "gang" && inner.spelling == "gang";
    let has_lower_dimension = dimension(outer).zip(dimension(inner)).is_none_or(|(outer, inner)| inner < outer);
    if level(inner) > level(outer) || are_gangs && has_lower_dimension {
        return;
    }
    let message = format!("a `{}` loop cannot be inside a `{}` loop", inner.spelling, outer.spelling);
    faults.error(inner.at, message).note(outer.at, "the outer loop is here").help(match are_gangs {
        true => "an inner `gang` loop needs a lower `dim:` than the outer",
        false => "from the outside in, the order is `gang`, `worker`, `vector`",
    });
}

/// Whether `gang`, `worker` or `vector` may have its arguments in this compute construct.
fn check_size(directive: &Directive, clause: &Clause, inside: Inside<'_>, faults: &mut Faults) {
    let Some(level) = level(clause) else { return };
    let (name, for_construct) = LEVELS[level];
    let compute = inside.compute;
    for argument in clause.arguments.iter().take(clause.rule.most_arguments) {
        let message = match (argument.label.as_str(), compute) {
            ("dim", Some(Compute::Kernels)) => "`gang` cannot have `dim:` in `kernels`".into(),
            ("dim" | "static", _) => continue,
            (_, Some(Compute::Serial)) => format!("`{name}` cannot have a size in `serial`"),
            (_, Some(Compute::Kernels)) if inside.is_sized[level] => {
                format!("`{name}` cannot have a size, since `kernels` has `{for_construct}`")
            }
            (_, Some(Compute::Kernels)) => continue,
            _ if name == "vector" => continue,
            _ => format!("`{name}` can have a size only in `kernels`; elsewhere `{for_construct}` gives it"),
        };
        // A construct that a macro makes is not seen.
        faults.error(argument.at, message).only_warn_in_fortran(directive.language).only_warn_if(compute.is_none());
    }
}
