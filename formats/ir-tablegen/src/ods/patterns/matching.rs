//! The source of a pattern.

use ir_core::{Ir, Location, Op, OpName};

use super::{Compiled, Compiler, DEEPEST, Place, Reference, operator, split_name};
use crate::ods::cpp::{Datum, Snippet};
use crate::{Dag, Value};

/// Each `either` doubles the work of what it holds, so it costs this many levels.
const EITHER_DEPTH: usize = 8;

/// What a source has found so far.
#[derive(Clone)]
pub(super) struct Match {
    pub slots: Vec<Datum>,
    /// Those of the matched ops.
    pub locations: Vec<Location>,
}

impl Match {
    pub fn new(slots: usize) -> Self {
        Self { slots: vec![Datum::Null; slots], locations: Vec::new() }
    }
}

#[derive(Clone, Copy)]
enum Binding {
    New(usize),
    /// The name is bound already, and both must be the same.
    Again(Reference),
}

enum Shape {
    Any,
    Type(Snippet),
    Attr {
        predicate: Snippet,
        may_lack: bool,
    },
    Op {
        name: OpName,
        result: Option<usize>,
        arguments: Vec<Argument>,
    },
    /// `(ConstantLikeMatcher attr)`
    Constant(Box<Matcher>),
    /// `(variadic a, b)`
    Each(Vec<Matcher>),
}

enum Argument {
    One(Place, Matcher),
    /// `(either a, b)`
    Either([Place; 2], Box<[Matcher; 2]>),
}

pub(super) struct Matcher {
    shape: Shape,
    binding: Option<Binding>,
}

impl<'r> Compiler<'_, 'r> {
    fn bound(&mut self, shape: Shape, name: Option<&'r str>) -> Matcher {
        let binding = name.filter(|name| *name != "_").map(|name| match self.reference(Some(name)) {
            Ok(reference) => Binding::Again(reference),
            Err(_) => Binding::New(self.bind(name)),
        });
        Matcher { shape, binding }
    }

    pub(super) fn op_matcher(&mut self, dag: Dag<'r>, depth: usize) -> Compiled<Matcher> {
        let (name, places) = self.op(operator(dag)?)?;
        let mut places = places.into_iter();
        let miscounted = || format!("it gives `{name}` the wrong number of arguments");
        let mut arguments = Vec::new();
        for (value, bound) in dag.arguments() {
            let mut place = || places.next().ok_or_else(miscounted);
            arguments.push(
                match value.as_dag().filter(|dag| operator(*dag).is_ok_and(|operator| operator.name() == "either")) {
                    Some(either) => {
                        let both = either
                            .arguments()
                            .map(|(value, name)| self.matcher(value, name, depth + EITHER_DEPTH))
                            .collect::<Compiled<Vec<_>>>()?;
                        Argument::Either(
                            [place()?, place()?],
                            both.try_into().map_err(|_| "`either` takes two arguments")?,
                        )
                    }
                    None => Argument::One(place()?, self.matcher(value, bound, depth + 1)?),
                },
            );
        }
        if places.next().is_some() {
            return Err(miscounted());
        }
        self.matched_ops += 1;
        let result = dag.operator_name().and_then(|name| split_name(name).1);
        Ok(self.bound(Shape::Op { name, result, arguments }, dag.operator_name()))
    }

    fn matcher(&mut self, value: Value<'r>, name: Option<&'r str>, depth: usize) -> Compiled<Matcher> {
        if depth > DEEPEST {
            return Err("it nests too deeply".into());
        }
        let Some(dag) = value.as_dag() else {
            let shape = match value.as_record() {
                Some(record) if record.is_a("TypeConstraint") => Shape::Type(self.predicate(record, 0)?),
                Some(record) if record.is_a("AttrConstraint") => {
                    Shape::Attr { predicate: self.predicate(record, 0)?, may_lack: record.flag("isOptional") }
                }
                None if value.is_unset() => Shape::Any,
                _ => return Err(format!("`{value}` cannot be matched")),
            };
            return Ok(self.bound(shape, name));
        };
        let head = operator(dag)?;
        if head.is_a("Op") {
            return self.op_matcher(dag, depth);
        }
        let mut inner: Vec<Matcher> =
            dag.arguments().map(|(value, name)| self.matcher(value, name, depth + 1)).collect::<Compiled<_>>()?;
        let shape = match head.name() {
            "variadic" => Shape::Each(inner),
            "ConstantLikeMatcher" if inner.len() == 1 => Shape::Constant(inner.remove(0).into()),
            other => return Err(format!("it needs the C++ of `{other}`")),
        };
        self.matched_ops += i64::from(matches!(shape, Shape::Constant(_)));
        Ok(self.bound(shape, dag.operator_name()))
    }
}

impl Place {
    /// `None` if only C++ knows what is there.
    fn get(self, ir: &Ir, op: Op) -> Option<Datum> {
        match self {
            Place::Operands(group, arity) => Some(Datum::group(arity, op.operand_group(ir, group))),
            Place::Property { index, has_unknown_default } => {
                match op.property_at(ir, index).or(op.def(ir).properties()[index].default()) {
                    Some(attr) => Some(attr.into()),
                    None => (!has_unknown_default).then_some(Datum::Null),
                }
            }
        }
    }
}

impl Argument {
    fn matches(&self, ir: &Ir, op: Op, found: &mut Match) -> Option<()> {
        match self {
            Argument::One(place, matcher) => matcher.matches(ir, &place.get(ir, op)?, found),
            Argument::Either([first, second], matchers) => {
                let attempt = |places: [&Place; 2]| {
                    let mut found = found.clone();
                    matchers
                        .iter()
                        .zip(places)
                        .try_for_each(|(matcher, place)| matcher.matches(ir, &place.get(ir, op)?, &mut found))
                        .map(|()| found)
                };
                *found = attempt([first, second]).or_else(|| attempt([second, first]))?;
                Some(())
            }
        }
    }
}

impl Matcher {
    pub(super) fn matches(&self, ir: &Ir, subject: &Datum, found: &mut Match) -> Option<()> {
        let holds = |predicate: &Snippet, subject: Datum| {
            predicate.holds(Some(ir), &[subject]).filter(|&holds| holds).map(|_| ())
        };
        let mut named = subject.clone();
        match &self.shape {
            Shape::Any => {}
            Shape::Type(predicate) => match subject.type_of(Some(ir))? {
                Datum::List(types) => types.iter().try_for_each(|ty| holds(predicate, ty.clone()))?,
                ty => holds(predicate, ty)?,
            },
            Shape::Attr { may_lack: true, .. } if *subject == Datum::Null => {}
            Shape::Attr { predicate, .. } => holds(predicate, subject.clone())?,
            Shape::Constant(matcher) => matcher.matches(ir, &subject.as_value()?.constant(ir)?.into(), found)?,
            Shape::Each(matchers) => {
                let items = subject.elements().filter(|items| items.len() == matchers.len())?;
                matchers.iter().zip(&*items).try_for_each(|(matcher, item)| matcher.matches(ir, item, found))?;
            }
            Shape::Op { name, result, arguments } => {
                let op = match *subject {
                    Datum::Op(root) => root,
                    _ => subject
                        .as_value()
                        .filter(|value| result.is_none_or(|wanted| value.index(ir) == wanted))?
                        .op(ir)?,
                };
                (op.name(ir) == *name).then(|| found.locations.push(op.location(ir)))?;
                arguments.iter().try_for_each(|argument| argument.matches(ir, op, found))?;
                named = Datum::Op(op);
            }
        }
        match self.binding {
            Some(Binding::New(slot)) => found.slots[slot] = named,
            Some(Binding::Again(reference)) if reference.get(ir, &found.slots)? != *subject => return None,
            _ => {}
        }
        Some(())
    }
}
