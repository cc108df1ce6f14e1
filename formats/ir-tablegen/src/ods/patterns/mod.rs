//! `Pattern` records: a dag to match, constraints, and dags to build in its place.

mod matching;
mod producing;

use ir_core::{Arity, Ir, Op, OpName, Pattern, Rewriter};
use matching::Matcher;
use producing::Replacement;

use super::cpp::{Datum, Scope, Snippet};
use super::draft::{Entry, entries};
use super::fields::keep_str;
use super::{Session, predicates};
use crate::{Dag, Record, Value};

/// Matching and building recurse.
const DEEPEST: usize = 64;

/// A part of a pattern, or why the pattern is skipped.
type Compiled<T> = Result<T, String>;

/// Where an argument of an op's dag lives in the op.
#[derive(Clone, Copy)]
enum Place {
    Operands(usize, Arity),
    Property { index: usize, has_unknown_default: bool },
}

/// `$name`, or `$name__1` for one result of an op.
#[derive(Clone, Copy)]
struct Reference {
    slot: usize,
    result: Option<usize>,
}

/// An op stands for its results, if it has any.
fn results_of(ir: &Ir, op: Op) -> Datum {
    match *op.results(ir) {
        [] => Datum::Op(op),
        [only] => only.into(),
        ref several => Datum::list(several.iter().copied()),
    }
}

impl Reference {
    fn get(self, ir: &Ir, slots: &[Datum]) -> Option<Datum> {
        match (&slots[self.slot], self.result) {
            (&Datum::Op(op), None) => Some(results_of(ir, op)),
            (&Datum::Op(op), Some(group)) => {
                Some(Datum::group(op.def(ir).results().get(group)?.arity(), op.result_group(ir, group)))
            }
            (list, Some(position)) => list.elements()?.get(position).cloned(),
            (other, None) => Some(other.clone()),
        }
    }
}

fn split_name(name: &str) -> (&str, Option<usize>) {
    name.rsplit_once("__").and_then(|(stem, number)| Some((stem, Some(number.parse().ok()?)))).unwrap_or((name, None))
}

/// A constraint, and what it is applied to.
struct Condition {
    predicate: Snippet,
    /// `$_self`, and then `$0`, `$1` and so on.
    arguments: Vec<Reference>,
    is_about_type: bool,
}

impl Condition {
    fn holds(&self, ir: &Ir, slots: &[Datum]) -> Option<bool> {
        let mut arguments: Vec<Datum> =
            self.arguments.iter().map(|argument| argument.get(ir, slots)).collect::<Option<_>>()?;
        if self.is_about_type {
            arguments[0] = arguments[0].type_of(Some(ir))?;
        }
        self.predicate.holds(Some(ir), &arguments)
    }
}

struct Compiler<'s, 'r> {
    session: &'s Session<'r>,
    namespace: &'r str,
    /// The bound names, by slot.
    names: Vec<&'r str>,
    matched_ops: i64,
}

impl<'r> Compiler<'_, 'r> {
    fn bind(&mut self, name: &'r str) -> usize {
        self.names.push(split_name(name).0);
        self.names.len() - 1
    }

    fn reference(&self, name: Option<&str>) -> Compiled<Reference> {
        let (stem, result) = split_name(name.ok_or("an argument lacks a name")?);
        let slot =
            self.names.iter().rposition(|bound| *bound == stem).ok_or_else(|| format!("`${stem}` is not bound"))?;
        Ok(Reference { slot, result })
    }

    /// The op that `record` defines, and the place of each of its arguments.
    fn op(&self, record: Record<'r>) -> Compiled<(OpName, Vec<Place>)> {
        let unknown = || format!("`{}` is not an op here", record.name());
        let name = *self.session.op_names.get(&record).ok_or_else(unknown)?;
        let mut groups = name.def().operands().iter().enumerate();
        let place = |entry: Entry<'_>| match entry.is_operand() {
            true => groups.next().map(|(group, spec)| Place::Operands(group, spec.arity())),
            false => name.def().property_index(entry.name?).map(|index| Place::Property {
                index,
                has_unknown_default: self.session.unknown_defaults.contains(&(name, index)),
            }),
        };
        Ok((name, entries(record, "arguments").into_iter().map(place).collect::<Option<_>>().ok_or_else(unknown)?))
    }

    /// Runs `compile` in a scope with `$_self` and `count` numbered variables.
    fn with_numbered(
        &self,
        count: usize,
        what: Record<'r>,
        compile: impl FnOnce(Scope<'_>) -> Snippet,
    ) -> Compiled<Snippet> {
        let numbers: Vec<String> = (0..count).map(|number| number.to_string()).collect();
        let variables: Vec<&str> = std::iter::once("_self").chain(numbers.iter().map(String::as_str)).collect();
        let snippet = compile(Scope::new(&self.session.catalog, self.namespace, &variables));
        let text = what.text("expression").or(what.link("predicate").and_then(|predicate| predicate.text("predExpr")));
        let name = text.filter(|_| what.is_anonymous()).unwrap_or(what.name());
        Some(snippet).filter(Snippet::is_known).ok_or_else(|| format!("it needs the C++ of `{name}`"))
    }

    fn predicate(&self, constraint: Record<'r>, count: usize) -> Compiled<Snippet> {
        self.with_numbered(count, constraint, |scope| predicates::compile(constraint, scope))
    }

    fn condition(&self, dag: Dag<'r>) -> Compiled<Condition> {
        let constraint = operator(dag)?;
        let numbered: Vec<Reference> =
            dag.arguments().map(|(_, name)| self.reference(name)).collect::<Compiled<_>>()?;
        let subject =
            self.reference(dag.operator_name()).or_else(|problem| numbered.first().copied().ok_or(problem))?;
        let is_about_type = constraint.is_a("TypeConstraint");
        let predicate = self.predicate(constraint, if is_about_type { 0 } else { numbered.len() })?;
        let arguments = std::iter::once(subject).chain(numbered.into_iter().filter(|_| !is_about_type)).collect();
        Ok(Condition { predicate, arguments, is_about_type })
    }
}

fn operator(dag: Dag<'_>) -> Compiled<Record<'_>> {
    dag.operator().as_record().ok_or_else(|| "a dag's operator is not a def".into())
}

fn dags<'r>(record: Record<'r>, field: &str) -> impl Iterator<Item = Dag<'r>> + use<'r> {
    record.items(field).filter_map(Value::as_dag)
}

struct Rule {
    slots: usize,
    source: Matcher,
    conditions: Vec<Condition>,
    replacement: Replacement,
}

impl Rule {
    fn apply(&self, rewriter: &mut Rewriter<'_>, root: Op) -> Option<()> {
        let mut found = matching::Match::new(self.slots);
        self.source.matches(rewriter, &Datum::Op(root), &mut found)?;
        if self.conditions.iter().any(|condition| condition.holds(rewriter, &found.slots) != Some(true)) {
            return None;
        }
        self.replacement.apply(rewriter, root, found)
    }
}

/// A pattern, with the op that it starts at. Higher benefits are tried first.
pub(super) struct LoadedPattern {
    pub root: OpName,
    pub benefit: i64,
    pub pattern: Pattern,
}

/// The op that a pattern starts at.
pub(super) fn root_of(record: Record<'_>) -> Option<Record<'_>> {
    record.get("sourcePattern")?.as_dag()?.operator().as_record()
}

/// What to call a pattern in messages.
pub(super) fn name_of(record: Record<'_>) -> String {
    match record.location().position().filter(|_| record.is_anonymous()) {
        Some((file, line, _)) => format!("{}:{line}", file.text().rsplit(['/', '\\']).next().unwrap_or_default()),
        None => record.name().into(),
    }
}

impl<'r> Session<'r> {
    pub(super) fn pattern(&self, record: Record<'r>) -> Compiled<LoadedPattern> {
        let (source, root) = record
            .get("sourcePattern")
            .and_then(Value::as_dag)
            .zip(root_of(record))
            .ok_or("it has nothing to match")?;
        let mut compiler = Compiler { session: self, namespace: root.namespace(), names: Vec::new(), matched_ops: 0 };
        let (root, _) = compiler.op(root)?;
        let source = compiler.op_matcher(source, 0)?;
        let conditions = dags(record, "constraints").map(|dag| compiler.condition(dag)).collect::<Compiled<_>>()?;
        let replacement = compiler.replacement(record, root)?;
        let rule = Rule { slots: compiler.names.len(), source, conditions, replacement };
        let added = record.entries("benefitDelta").find_map(|(value, _)| value.as_int()).unwrap_or(0);
        let pattern = Pattern::new(keep_str(&name_of(record)), move |rewriter, op: Op| rule.apply(rewriter, op));
        Ok(LoadedPattern { root, benefit: compiler.matched_ops.saturating_add(added), pattern })
    }
}
