//! OpenACC 3.3 as data: the directives, the clauses, and what goes with what.

/// Names, in groups whose words are separated by spaces.
#[derive(Clone, Copy)]
pub(crate) struct Names(&'static [&'static str]);

impl Names {
    pub fn iter(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.iter().flat_map(|group| group.split(' '))
    }

    pub fn has(self, name: &str) -> bool {
        self.iter().any(|known| known == name)
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }
}

const NONE: Names = Names(&[]);

/// What stands between the parentheses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Nothing,
    Condition,
    Integers,
    /// Integers that should be positive.
    Counts,
    /// Positive constants.
    Constants,
    /// Positive constants, or `*`.
    Sizes,
    Gang,
    Wait,
    Variables,
    /// Variables without subarrays.
    Pointers,
    /// Array elements or subarrays.
    Elements,
    Reduction,
    Default,
    Devices,
    Name,
    NameOrString,
}

pub(crate) struct ClauseRule {
    /// Its name, and then its older names.
    pub spellings: &'static [&'static str],
    pub shape: Shape,
    /// Whether the parentheses may be left out.
    pub is_optional: bool,
    pub most_arguments: usize,
    /// The words that may stand before a colon.
    pub labels: Names,
}

impl ClauseRule {
    pub fn name(&self) -> &'static str {
        self.spellings[0]
    }

    const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    const fn at_most(self, most_arguments: usize) -> Self {
        Self { most_arguments, ..self }
    }

    const fn labels(self, labels: &'static [&'static str]) -> Self {
        Self { labels: Names(labels), ..self }
    }
}

const fn list(spellings: &'static [&'static str], shape: Shape) -> ClauseRule {
    ClauseRule { spellings, shape, is_optional: false, most_arguments: usize::MAX, labels: NONE }
}

const fn one(spellings: &'static [&'static str], shape: Shape) -> ClauseRule {
    list(spellings, shape).at_most(1)
}

const fn flag(spellings: &'static [&'static str]) -> ClauseRule {
    list(spellings, Shape::Nothing).optional()
}

const WAIT: ClauseRule = list(&["wait"], Shape::Wait).optional().labels(&["devnum queues"]);

/// A macro of the file where a clause should be. Its one argument is the macro's call.
pub(crate) static MACRO: ClauseRule = one(&["macro"], Shape::Condition);

pub(crate) static CLAUSES: &[ClauseRule] = &[
    one(&["async"], Shape::Integers).optional(),
    list(&["attach"], Shape::Pointers),
    flag(&["auto"]),
    one(&["bind"], Shape::NameOrString),
    flag(&["capture"]),
    one(&["collapse"], Shape::Constants).labels(&["force"]),
    list(&["copy", "pcopy", "present_or_copy"], Shape::Variables),
    list(&["copyin", "pcopyin", "present_or_copyin"], Shape::Variables).labels(&["readonly"]),
    list(&["copyout", "pcopyout", "present_or_copyout"], Shape::Variables).labels(&["zero"]),
    list(&["create", "pcreate", "present_or_create"], Shape::Variables).labels(&["zero"]),
    one(&["default"], Shape::Default),
    one(&["default_async"], Shape::Integers),
    list(&["delete"], Shape::Variables),
    list(&["detach"], Shape::Pointers),
    list(&["device"], Shape::Variables),
    one(&["device_num"], Shape::Integers),
    list(&["device_resident"], Shape::Variables),
    list(&["device_type", "dtype"], Shape::Devices),
    list(&["deviceptr"], Shape::Pointers),
    flag(&["finalize"]),
    list(&["firstprivate"], Shape::Variables),
    list(&["gang"], Shape::Gang).optional().at_most(3).labels(&["num dim static"]),
    list(&["host"], Shape::Variables),
    one(&["if"], Shape::Condition),
    flag(&["if_present"]),
    flag(&["independent"]),
    list(&["link"], Shape::Variables),
    list(&["no_create"], Shape::Variables),
    flag(&["nohost"]),
    list(&["num_gangs"], Shape::Counts).at_most(3),
    one(&["num_workers"], Shape::Counts),
    list(&["present"], Shape::Variables),
    list(&["private"], Shape::Variables),
    flag(&["read"]),
    list(&["reduction"], Shape::Reduction),
    one(&["self"], Shape::Condition).optional(),
    flag(&["seq"]),
    list(&["tile"], Shape::Sizes),
    flag(&["update"]),
    list(&["use_device"], Shape::Variables),
    one(&["vector"], Shape::Counts).optional().labels(&["length"]),
    one(&["vector_length"], Shape::Counts),
    WAIT,
    one(&["worker"], Shape::Counts).optional().labels(&["num"]),
    flag(&["write"]),
];

pub(crate) const C_OPERATORS: Names = Names(&["+ * max min & | ^ && ||"]);
pub(crate) const FORTRAN_OPERATORS: Names = Names(&["+ * max min iand ior ieor .and. .or. .eqv. .neqv."]);
pub(crate) const DEFAULTS: Names = Names(&["none present"]);
pub(crate) const DEVICES: Names = Names(&["* default host multicore nvidia acc_device_nvidia radeon"]);
/// The clauses that `declare` may have outside a function.
pub(crate) const GLOBAL_DATA: Names = Names(&["create copyin deviceptr device_resident link"]);
/// The levels of parallelism from the outside in, each with the clause that sizes it for a whole construct.
pub(crate) const LEVELS: [(&str, &str); 3] =
    [("gang", "num_gangs"), ("worker", "num_workers"), ("vector", "vector_length")];

/// What a directive applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Covers {
    /// It acts where it stands.
    Nothing,
    /// It says something of variables or of a function, and may stand outside one.
    Declaration,
    Block,
    Loop,
    Assignment,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Compute {
    Parallel,
    Serial,
    Kernels,
}

pub(crate) struct DirectiveRule {
    pub name: &'static str,
    pub covers: Covers,
    pub compute: Option<Compute>,
    /// What may follow its name in parentheses.
    pub arguments: Option<&'static ClauseRule>,
    pub allows: Names,
    /// It needs one of these.
    pub requires: Names,
    /// Whether Fortran compilers do without a required clause.
    pub has_fortran_default: bool,
    /// Each may come once for a type of device.
    pub once: Names,
    /// In each group, no clause goes with a different one.
    pub excludes: &'static [&'static str],
    /// If there are none, `device_type` is a clause like any other.
    pub after_device_type: Names,
    /// The clauses that have other arguments here than elsewhere.
    special: &'static [ClauseRule],
}

impl DirectiveRule {
    pub fn has_region(&self) -> bool {
        !matches!(self.covers, Covers::Nothing | Covers::Declaration)
    }

    /// The clause with this spelling, allowed here or not, and the spelling.
    pub fn clause(&self, written: &str) -> Option<(&'static ClauseRule, &'static str)> {
        let spelled = |rule: &'static ClauseRule| Some((rule, *rule.spellings.iter().find(|&&it| it == written)?));
        self.special.iter().chain(CLAUSES).find_map(spelled)
    }
}

const PLAIN: DirectiveRule = DirectiveRule {
    name: "",
    covers: Covers::Nothing,
    compute: None,
    arguments: None,
    allows: NONE,
    requires: NONE,
    has_fortran_default: false,
    once: Names(&["if self default async num_gangs num_workers vector_length collapse tile seq independent auto"]),
    excludes: &[],
    after_device_type: NONE,
    special: &[],
};

const DATA: &str = "copy copyin copyout create no_create present deviceptr attach default";
const LAUNCH: &str = "async wait device_type if self";
const SIZES: &str = "num_gangs num_workers vector_length";
const PRIVATE: &str = "private firstprivate reduction";
const SCHEDULE: &str = "collapse gang worker vector seq independent auto tile";
const ATOMIC: &str = "read write update capture";
const ROUTINE: &str = "gang worker vector seq";
const DECLARE: &str = "copy copyin copyout create present deviceptr device_resident link";
const ONE_GANG_COUNT: &[ClauseRule] = &[one(&["num_gangs"], Shape::Counts)];

const BLOCK: DirectiveRule =
    DirectiveRule { covers: Covers::Block, after_device_type: Names(&["async wait", SIZES]), ..PLAIN };
const LOOP: DirectiveRule = DirectiveRule {
    covers: Covers::Loop,
    excludes: &["seq independent auto", "seq gang", "seq worker", "seq vector"],
    after_device_type: Names(&["async wait", SIZES, SCHEDULE]),
    ..PLAIN
};
const RUNTIME: DirectiveRule =
    DirectiveRule { allows: Names(&["device_type device_num if"]), once: Names(&["device_num if"]), ..PLAIN };

/// The rows of the table. Each gives the fields in which it differs from the rule that it names.
macro_rules! directives {
    ($($name:literal: $base:ident { $($field:ident: $value:expr),* $(,)? })*) => {
        pub(crate) static DIRECTIVES: &[DirectiveRule] =
            &[$(DirectiveRule { name: $name, $($field: $value,)* ..$base }),*];
    };
}

directives! {
    "parallel": BLOCK { compute: Some(Compute::Parallel), allows: Names(&[LAUNCH, SIZES, DATA, PRIVATE]) }
    "serial": BLOCK { compute: Some(Compute::Serial), allows: Names(&[LAUNCH, DATA, PRIVATE]) }
    "kernels": BLOCK { compute: Some(Compute::Kernels), allows: Names(&[LAUNCH, SIZES, DATA]), special: ONE_GANG_COUNT }
    "loop": LOOP { allows: Names(&[SCHEDULE, "device_type private reduction"]) }
    "parallel loop": LOOP { compute: Some(Compute::Parallel), allows: Names(&[LAUNCH, SIZES, DATA, PRIVATE, SCHEDULE]) }
    "serial loop": LOOP { compute: Some(Compute::Serial), allows: Names(&[LAUNCH, DATA, PRIVATE, SCHEDULE]) }
    "kernels loop": LOOP {
        compute: Some(Compute::Kernels),
        allows: Names(&[LAUNCH, SIZES, DATA, SCHEDULE, "private reduction"]),
        special: ONE_GANG_COUNT,
    }
    "data": BLOCK {
        allows: Names(&[DATA, "if async wait device_type"]),
        requires: Names(&[DATA]),
        has_fortran_default: true,
    }
    "enter data": PLAIN {
        allows: Names(&["copyin create attach if async wait"]),
        requires: Names(&["copyin create attach"]),
    }
    "exit data": PLAIN {
        allows: Names(&["copyout delete detach finalize if async wait"]),
        requires: Names(&["copyout delete detach"]),
    }
    "host_data": PLAIN {
        covers: Covers::Block,
        allows: Names(&["use_device if if_present"]),
        requires: Names(&["use_device"]),
    }
    "cache": PLAIN { arguments: Some(&list(&["cache"], Shape::Elements).labels(&["readonly"])) }
    "atomic": PLAIN {
        covers: Covers::Assignment,
        allows: Names(&[ATOMIC, "if"]),
        once: Names(&[ATOMIC, "if"]),
        excludes: &[ATOMIC],
    }
    "declare": PLAIN { covers: Covers::Declaration, allows: Names(&[DECLARE]), requires: Names(&[DECLARE]) }
    "init": RUNTIME {}
    "shutdown": RUNTIME {}
    "set": PLAIN {
        allows: Names(&["default_async device_num device_type if"]),
        requires: Names(&["default_async device_num device_type"]),
        once: Names(&["default_async device_num device_type if"]),
        special: &[one(&["device_type", "dtype"], Shape::Devices)],
    }
    "update": PLAIN {
        allows: Names(&["self host device if if_present async wait device_type"]),
        requires: Names(&["self host device"]),
        once: Names(&["if async"]),
        after_device_type: Names(&["async wait"]),
        special: &[list(&["self"], Shape::Variables)],
    }
    "wait": PLAIN { arguments: Some(&WAIT), allows: Names(&["async if"]) }
    "routine": PLAIN {
        covers: Covers::Declaration,
        arguments: Some(&one(&["routine"], Shape::Name).optional()),
        allows: Names(&[ROUTINE, "bind nohost device_type"]),
        requires: Names(&[ROUTINE]),
        has_fortran_default: true,
        once: Names(&[ROUTINE, "bind nohost"]),
        excludes: &[ROUTINE],
        after_device_type: Names(&[ROUTINE, "bind"]),
        special: &[one(&["gang"], Shape::Gang).optional().labels(&["dim"]), flag(&["worker"]), flag(&["vector"])],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_directives_name_every_clause_and_nothing_else() {
        for rule in DIRECTIVES {
            let lists = [rule.allows, rule.requires, rule.once, rule.after_device_type, Names(rule.excludes)];
            for name in lists.into_iter().flat_map(Names::iter) {
                assert_eq!(rule.clause(name).map(|(clause, _)| clause.name()), Some(name), "in {}", rule.name);
            }
        }
        assert!(CLAUSES.iter().all(|clause| DIRECTIVES.iter().any(|rule| rule.allows.has(clause.name()))));
    }
}
