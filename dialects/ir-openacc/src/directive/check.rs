//! Checks one directive against the table.

use std::collections::HashMap;

use ir_core::counted;

use super::table::{Compute, DEVICES, DIRECTIVES, Shape};
use super::{Argument, Clause, Directive, Selector, constant};
use crate::Language;
use crate::faults::{Faults, Offset, one_of};

/// `is_whole` says that no clause was skipped as faulty.
pub(super) fn directive(directive: &Directive, is_whole: bool, faults: &mut Faults) {
    let rule = directive.rule;
    let mut checker = Checker { directive, faults };
    if let Some(own) = rule.arguments {
        checker.arguments(own.name(), own.shape, own.most_arguments, &directive.arguments);
    }
    let mut clauses: Vec<&Clause> = directive.clauses.iter().filter(|clause| !clause.is_macro()).collect();
    clauses.retain(|clause| checker.is_allowed(clause));
    for clause in &clauses {
        checker.arguments(clause.spelling, clause.rule.shape, clause.rule.most_arguments, &clause.arguments);
    }
    if !directive.is_conditional {
        checker.combinations(&clauses);
        checker.reduction_over_dimensions();
        checker.declared_twice();
    }
    let may_have_required = !is_whole || clauses.len() < directive.clauses.len() || rule.requires.is_empty();
    if !may_have_required && !clauses.iter().any(|clause| rule.requires.has(clause.rule.name())) {
        let message = format!("`{}` needs a clause: {}", rule.name, one_of(rule.requires.iter()));
        faults.error(directive.at, message).only_warn_if(rule.has_fortran_default && directive.language != Language::C);
    }
}

struct Checker<'a> {
    directive: &'a Directive,
    faults: &'a mut Faults,
}

/// Which clauses go together.
impl Checker<'_> {
    fn is_allowed(&mut self, clause: &Clause) -> bool {
        let rule = self.directive.rule;
        let name = clause.rule.name();
        if rule.allows.has(name) {
            return true;
        }
        let homes = DIRECTIVES.iter().filter(|other| other.allows.has(name)).map(|other| other.name);
        let fault = self.faults.error(clause.at, format!("`{}` is not allowed on `{}`", clause.spelling, rule.name));
        fault.help(format!("it belongs on {}", one_of(homes)));
        false
    }

    /// The clauses before any `device_type` hold for every device, unless a later one of the same name overrides.
    fn combinations(&mut self, clauses: &[&Clause]) {
        let rule = self.directive.rule;
        let starts_group = |clause: &Clause| clause.rule.name() == "device_type" && !rule.after_device_type.is_empty();
        let mut common = Vec::new();
        let mut by_device = HashMap::<(&str, &str), Offset>::new();
        for group in clauses.chunk_by(|_, next| !starts_group(next)) {
            let selector = Some(group[0]).filter(|first| starts_group(first));
            let mut seen: Vec<&Clause> = Vec::new();
            for &clause in &group[usize::from(selector.is_some())..] {
                let name = clause.rule.name();
                let spelling = clause.spelling;
                if let Some(selector) = selector.filter(|_| !rule.after_device_type.has(name)) {
                    let fault = self.faults.error(clause.at, format!("`{spelling}` cannot follow `device_type`"));
                    fault.help(format!("move it before the first `{}`", selector.spelling));
                    continue;
                }
                let mut first = seen.iter().find(|other| other.rule.name() == name).map(|other| other.at);
                if first.is_none() {
                    self.exclusions(clause, seen.iter().chain(&common).copied());
                    seen.push(clause);
                    for device in selector.iter().flat_map(|selector| &selector.arguments) {
                        first = first.or(by_device.insert((&device.text, name), clause.at));
                    }
                }
                if let Some(first) = first.filter(|&first| first != clause.at && rule.once.has(name)) {
                    let message = format!("`{}` takes `{spelling}` only once", rule.name);
                    self.faults.error(clause.at, message).note(first, "it is first given here");
                }
            }
            if selector.is_none() {
                common = seen;
            }
        }
    }

    fn exclusions<'c>(&mut self, clause: &Clause, mut earlier: impl Iterator<Item = &'c Clause>) {
        let holds = |group: &str, clause: &Clause| group.split(' ').any(|name| name == clause.rule.name());
        let groups = self.directive.rule.excludes.iter().filter(|group| holds(group, clause));
        let is_excluded =
            |other: &&Clause| other.spelling != clause.spelling && groups.clone().any(|it| holds(it, other));
        if let Some(other) = earlier.find(is_excluded) {
            let message = format!("`{}` cannot be combined with `{}`", clause.spelling, other.spelling);
            self.faults.error(clause.at, message).note(other.at, "the other clause is here");
        }
    }

    fn reduction_over_dimensions(&mut self) {
        let directive = self.directive;
        let Some(reduction) = directive.clause("reduction") else { return };
        let has_dimensions = |clause: &&Clause| match clause.rule.name() {
            "num_gangs" => clause.arguments.len() > 1 && directive.rule.compute == Some(Compute::Parallel),
            "gang" => clause.labelled("dim").and_then(|dim| constant(&dim.text)) > Some(1),
            _ => false,
        };
        if let Some(gangs) = directive.clauses.iter().find(has_dimensions) {
            let fault = self.faults.error(reduction.at, "`reduction` cannot span gangs of more than one dimension");
            fault.note(gangs.at, "the dimensions are given here").only_warn_in_fortran(directive.language);
        }
    }

    fn declared_twice(&mut self) {
        let clauses = self.directive.clauses.iter().filter(|_| self.directive.rule.name == "declare");
        let mut seen = HashMap::new();
        for variable in clauses.flat_map(|clause| &clause.arguments).filter(|it| it.selectors.is_empty()) {
            if let Some(first) = seen.insert(&variable.text, variable.at) {
                let fault = self.faults.error(variable.at, format!("`declare` names `{}` twice", variable.text));
                fault.note(first, "it is also named here").only_warn_in_fortran(self.directive.language);
            }
        }
    }
}

/// What the arguments may be.
impl Checker<'_> {
    fn arguments(&mut self, name: &str, shape: Shape, most: usize, arguments: &[Argument]) {
        if let Some(extra) = arguments.get(most) {
            let limit = format!("{}{}", if most > 1 { "at most " } else { "" }, counted(most, "argument"));
            self.faults.error(extra.at, format!("`{name}` takes {limit} here, but has {}", arguments.len()));
            return;
        }
        for (index, argument) in arguments.iter().enumerate() {
            match shape {
                Shape::Integers | Shape::Wait | Shape::Counts | Shape::Constants | Shape::Sizes => {
                    self.integer(name, shape, argument);
                }
                Shape::Gang => self.gang(argument, &arguments[..index]),
                Shape::Variables | Shape::Pointers | Shape::Elements | Shape::Reduction => {
                    self.variable(name, shape, argument);
                }
                Shape::Devices => self.device(argument, arguments.len()),
                _ => {}
            }
        }
    }

    fn integer(&mut self, name: &str, shape: Shape, Argument { at, text, .. }: &Argument) {
        let is_fraction = text.contains('.') && text.trim_end_matches('f').parse::<f64>().is_ok();
        if is_fraction || text.starts_with('"') && text.ends_with('"') {
            self.faults.error(*at, format!("`{name}` needs an integer, but has `{text}`"));
        } else if !matches!(shape, Shape::Integers | Shape::Wait) && constant(text).is_some_and(|value| value < 1) {
            let fault = self.faults.error(*at, format!("`{name}` needs a positive number, but has `{text}`"));
            fault.only_warn_if(shape == Shape::Counts);
        }
    }

    fn gang(&mut self, argument: &Argument, before: &[Argument]) {
        fn label_of(argument: &Argument) -> &str {
            if argument.label.is_empty() { "num" } else { &argument.label }
        }
        let label = label_of(argument);
        if self.directive.rule.name == "routine" && label != "dim" {
            self.faults.error(argument.at, "on `routine`, `gang` takes only `dim:`");
        } else if before.iter().any(|other| label_of(other) == label) {
            self.faults.error(argument.at, format!("`gang` takes `{label}:` only once"));
        } else if label == "dim" && constant(&argument.text).is_some_and(|dim| !(1..=3).contains(&dim)) {
            self.faults.error(argument.at, format!("`dim:` must be 1, 2 or 3, but is `{}`", argument.text));
        } else {
            self.integer("gang", Shape::Counts, argument);
        }
    }

    fn variable(&mut self, name: &str, shape: Shape, variable: &Argument) {
        let language = self.directive.language;
        let subscripts = variable.selectors.iter().flat_map(|selector| match selector {
            Selector::Member(_) => &[][..],
            Selector::Subscripts(subscripts) => subscripts,
        });
        let mut bounds = subscripts.clone().filter(|parts| parts.len() > 1).flatten().peekable();
        let message = match shape {
            Shape::Pointers if bounds.peek().is_some() => format!("`{name}` takes pointers, not subarrays"),
            Shape::Elements if subscripts.count() == 0 && !variable.text.ends_with(')') => {
                format!("`{name}` takes array elements and subarrays, not whole variables")
            }
            _ if language == Language::C && bounds.any(|bound| constant(bound).is_some_and(i64::is_negative)) => {
                "the start and the length of a subarray cannot be negative".into()
            }
            _ => return,
        };
        self.faults.error(variable.at, message).only_warn_in_fortran(language);
    }

    fn device(&mut self, Argument { at, text, .. }: &Argument, count: usize) {
        if text == "*" && count > 1 {
            self.faults.error(*at, "`*` stands for all other types of device, so it cannot be in a list");
        } else if !DEVICES.has(&text.to_ascii_lowercase()) {
            // Each compiler has its own.
            self.faults
                .warning(*at, format!("`{text}` is not a well-known type of device"))
                .suggest(text, DEVICES.iter());
        }
    }
}
