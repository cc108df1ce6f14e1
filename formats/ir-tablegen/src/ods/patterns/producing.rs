//! The results of a pattern.

use ir_core::{Arity, Location, LocationKind, Op, OpName, OpState, Rewriter, Traits, Type, Value};

use super::matching::Match;
use super::{Compiled, Compiler, DEEPEST, Place, Reference, dags, operator, results_of};
use crate::ods::cpp::{Datum, Snippet};
use crate::ods::{NativeCall, traits};
use crate::{Dag, Record};

enum Producer {
    Bound(Reference),
    Constant(Datum),
    /// `(variadic a, b)`
    List(Vec<Producer>),
    /// Its first argument is `$_self`.
    Snippet(Snippet, Vec<Producer>),
    Native(NativeCall, Vec<Producer>),
    Op(Box<NewOp>),
    /// What it holds, stored under a name on the way.
    Named(Box<Producer>, Reference),
}

struct NewOp {
    name: OpName,
    arguments: Vec<(Place, Producer)>,
    /// `(returnType ...)`
    types: Option<Vec<Producer>>,
    /// `(location ...)`
    location: Option<Vec<Producer>>,
    /// Whether its result has the type of its first attribute, or the type in it.
    is_typed_by_attribute: bool,
}

pub(super) struct Replacement {
    /// Built first, for what they bind or do.
    auxiliary: Vec<Producer>,
    /// Each with how many groups of the root's results it replaces.
    replacing: Vec<(Producer, usize)>,
    supplemental: Vec<Producer>,
}

impl<'r> Compiler<'_, 'r> {
    pub(super) fn replacement(&mut self, record: Record<'r>, root: OpName) -> Compiled<Replacement> {
        let mut all = Vec::new();
        for dag in dags(record, "resultPatterns") {
            let head = operator(dag)?;
            let picks_one = dag.operator_name().is_some_and(|name| super::split_name(name).1.is_some());
            let count = match self.session.op_names.get(&head) {
                Some(name) if !picks_one => name.def().results().len(),
                _ => head.number("numReturns").and_then(|count| count.try_into().ok()).unwrap_or(1),
            };
            all.push((self.dag_producer(dag, 0)?, count));
        }
        let mut wanted = root.def().results().len();
        let mut replacing = Vec::new();
        while wanted > 0 {
            let last = all
                .pop()
                .filter(|last| last.1 <= wanted)
                .ok_or_else(|| format!("its results do not line up with those of `{root}`"))?;
            wanted -= last.1;
            replacing.insert(0, last);
        }
        let supplemental =
            dags(record, "supplementalPatterns").map(|dag| self.dag_producer(dag, 0)).collect::<Compiled<_>>()?;
        Ok(Replacement { auxiliary: all.into_iter().map(|entry| entry.0).collect(), replacing, supplemental })
    }

    fn producers(&mut self, dag: Dag<'r>, depth: usize) -> Compiled<Vec<Producer>> {
        dag.arguments().map(|(value, name)| self.producer(value, name, depth + 1)).collect()
    }

    fn producer(&mut self, value: crate::Value<'r>, name: Option<&'r str>, depth: usize) -> Compiled<Producer> {
        if let Some(dag) = value.as_dag() {
            return self.dag_producer(dag, depth);
        }
        let constant = match (value.as_record(), value.as_str()) {
            (Some(call), _) if call.is_a("NativeCodeCall") => {
                return self.native(
                    call,
                    self.reference(name).map_or(Producer::Constant(Datum::Null), Producer::Bound),
                    Vec::new(),
                );
            }
            (Some(constant), _) if constant.is_a("ConstantAttr") => constant
                .link("attr")
                .zip(constant.text("value"))
                .and_then(|(attr, text)| self.session.constant_attr(attr, text, self.namespace)),
            (Some(case), _) if case.is_a("EnumCase") => case.number("value").map(Datum::Int),
            (_, Some(text)) => Some(Datum::Text(text.into())),
            _ => return self.reference(name).map(Producer::Bound),
        };
        constant.map(Producer::Constant).ok_or_else(|| format!("it needs the C++ of `{value}`"))
    }

    fn native(&self, call: Record<'r>, subject: Producer, mut arguments: Vec<Producer>) -> Compiled<Producer> {
        let text = call.text("expression").unwrap_or_default();
        let function = text.split('(').next().and_then(|path| path.rsplit("::").next());
        let calls = &self.session.bindings.native_calls;
        if let Some(bound) = calls.get(call.name()).or_else(|| calls.get(function?.trim())) {
            return Ok(Producer::Native(bound.clone(), arguments));
        }
        let snippet = self.with_numbered(arguments.len(), call, |scope| scope.compile(text))?;
        arguments.insert(0, subject);
        Ok(Producer::Snippet(snippet, arguments))
    }

    fn dag_producer(&mut self, dag: Dag<'r>, depth: usize) -> Compiled<Producer> {
        if depth > DEEPEST {
            return Err("it nests too deeply".into());
        }
        let head = operator(dag)?;
        let producer = match head.name() {
            "replaceWithValue" => self.producers(dag, depth)?.pop().ok_or("`replaceWithValue` lacks its value")?,
            "variadic" => Producer::List(self.producers(dag, depth)?),
            _ if head.is_a("NativeCodeCall") => {
                let arguments = self.producers(dag, depth)?;
                self.native(head, Producer::Constant(Datum::Null), arguments)?
            }
            _ => Producer::Op(self.new_op(dag, depth)?.into()),
        };
        Ok(match dag.operator_name() {
            Some(name) => {
                Producer::Named(producer.into(), Reference { slot: self.bind(name), result: super::split_name(name).1 })
            }
            None => producer,
        })
    }

    fn new_op(&mut self, dag: Dag<'r>, depth: usize) -> Compiled<NewOp> {
        let (name, places) = self.op(operator(dag)?)?;
        if !name.def().regions().is_empty() || !name.def().successors().is_empty() {
            return Err(format!("it builds `{name}`, which has regions or successors"));
        }
        let mut arguments = Vec::new();
        let mut types = None;
        let mut location = None;
        for (value, bound) in dag.arguments() {
            match value.as_dag().and_then(|inner| Some((inner, operator(inner).ok()?.name()))) {
                Some((inner, "returnType")) => types = Some(self.result_types(inner, depth)?),
                Some((inner, "location")) => location = Some(self.producers(inner, depth)?),
                _ => arguments.push(self.producer(value, bound, depth + 1)?),
            }
        }
        if arguments.len() != places.len() {
            return Err(format!("it gives `{name}` the wrong number of arguments"));
        }
        let is_typed_by_attribute = name.def().has(Traits::CONSTANT)
            || traits::flattened(operator(dag)?).iter().any(|each| each.name() == "FirstAttrDerivedResultType");
        Ok(NewOp {
            name,
            arguments: places.into_iter().zip(arguments).collect(),
            types,
            location,
            is_typed_by_attribute,
        })
    }

    /// Here a string is C++ that gives a type.
    fn result_types(&mut self, dag: Dag<'r>, depth: usize) -> Compiled<Vec<Producer>> {
        let one = |(value, name): (crate::Value<'r>, _)| match value.as_str() {
            Some(text) => {
                let snippet = self.with_numbered(0, operator(dag)?, |scope| scope.compile(text))?;
                Ok(Producer::Snippet(snippet, vec![Producer::Constant(Datum::Null)]))
            }
            None => self.producer(value, name, depth + 1),
        };
        dag.arguments().map(one).collect()
    }
}

/// One run of a [`Replacement`].
struct Builder<'a, 'w> {
    rewriter: &'a mut Rewriter<'w>,
    slots: Vec<Datum>,
    location: Location,
    created: Vec<Op>,
}

/// The items of a datum, with lists opened.
fn flattened(datum: &Datum) -> Vec<Datum> {
    match datum {
        Datum::List(items) => items.iter().flat_map(flattened).collect(),
        Datum::Null | Datum::Op(_) => Vec::new(),
        single => vec![single.clone()],
    }
}

impl Builder<'_, '_> {
    fn all(&mut self, producers: &[Producer]) -> Option<Vec<Datum>> {
        producers.iter().map(|producer| self.produce(producer, None)).collect()
    }

    /// `types` are those of the results that it replaces.
    fn produce(&mut self, producer: &Producer, types: Option<&[Type]>) -> Option<Datum> {
        match producer {
            Producer::Bound(reference) => reference.get(self.rewriter, &self.slots),
            Producer::Constant(datum) => Some(datum.clone()),
            Producer::List(items) => self.all(items).map(Datum::list),
            Producer::Snippet(snippet, arguments) => {
                self.all(arguments).and_then(|arguments| snippet.value(Some(self.rewriter), &arguments))
            }
            Producer::Native(call, arguments) => {
                let arguments = Datum::for_rust(&self.all(arguments)?);
                call(self.rewriter, self.location, &arguments)
            }
            Producer::Op(op) => self.create(op, types).map(|op| results_of(self.rewriter, op)),
            Producer::Named(inner, reference) => {
                self.slots[reference.slot] = match &**inner {
                    Producer::Op(op) => Datum::Op(self.create(op, types.filter(|_| reference.result.is_none()))?),
                    other => self.produce(other, types)?,
                };
                reference.get(self.rewriter, &self.slots)
            }
        }
    }

    fn locate(&mut self, producers: &[Producer]) -> Option<Location> {
        let place = |datum: &Datum| match *datum {
            Datum::Text(name) => Some(Location::new(LocationKind::Named { name, child: Location::UNKNOWN })),
            _ => None,
        };
        let items = flattened(&Datum::list(self.all(producers)?));
        let places: Option<Vec<Location>> =
            items.iter().map(|item| place(item).or_else(|| Some(item.as_value()?.location(self.rewriter)))).collect();
        Some(Location::fused(&places?, None))
    }

    fn create(&mut self, op: &NewOp, replaced_types: Option<&[Type]>) -> Option<Op> {
        let def = op.name.def();
        let location = op.location.as_ref().map_or(Some(self.location), |places| self.locate(places))?;
        let mut state = OpState::new(op.name, location);
        for (place, producer) in &op.arguments {
            match (*place, self.produce(producer, None)?) {
                (Place::Operands(_, arity), datum) => {
                    let values: Vec<Value> = flattened(&datum).iter().map(Datum::as_value).collect::<Option<_>>()?;
                    (values.len() == 1 || arity == Arity::Variadic || values.is_empty() && arity == Arity::Optional)
                        .then(|| state.add_operands(&values))?;
                }
                (Place::Property { .. }, Datum::Null) => {}
                (Place::Property { index, .. }, datum) => {
                    state.set_property_at(index, Some(datum.stored_as(def.properties()[index].constraint().syntax())?))
                }
            }
        }
        state.result_types = match (&op.types, replaced_types) {
            (Some(producers), _) => {
                let items = flattened(&Datum::list(self.all(producers)?));
                items
                    .iter()
                    .map(|item| item.as_type().or_else(|| item.type_of(Some(self.rewriter))?.as_type()))
                    .collect::<Option<_>>()?
            }
            (None, Some(types)) => types.into(),
            (None, None) => match def.infer_result_types(self.rewriter, &state) {
                Some(inferred) => inferred.ok()?,
                None => [state
                    .property_at(0)
                    .filter(|_| op.is_typed_by_attribute)
                    .and_then(|attr| attr.ty().or(attr.as_type()))?]
                .into_iter()
                .collect(),
            },
        };
        if state.result_types.is_empty() != def.results().is_empty() {
            return None;
        }
        let created = self.rewriter.insert(state);
        self.created.push(created);
        // Folds trust the ops that they see.
        self.rewriter.verify_own_rules(created).ok().map(|()| created)
    }
}

impl Replacement {
    fn build(&self, builder: &mut Builder<'_, '_>, root: Op) -> Option<Vec<Value>> {
        builder.all(&self.auxiliary)?;
        let mut values = Vec::new();
        let mut group = 0;
        for (producer, count) in &self.replacing {
            let replaced = (group..group + count).flat_map(|group| root.result_group(builder.rewriter, group));
            let types: Vec<Type> = replaced.map(|value| value.ty(builder.rewriter)).collect();
            for item in flattened(&builder.produce(producer, Some(&types))?) {
                values.push(item.as_value()?);
            }
            group += count;
        }
        builder.all(&self.supplemental)?;
        let ir = &*builder.rewriter;
        let results = root.results(builder.rewriter);
        // A tensor may become one that knows more or less of its shape; any other change would break its users.
        let can_replace = |(old, new): (&Value, &Value)| {
            let from = old.ty(ir);
            let to = new.ty(ir);
            new.op(ir) != Some(root)
                && (from == to
                    || from.is_tensor()
                        && to.is_tensor()
                        && from.element() == to.element()
                        && from.encoding() == to.encoding()
                        && from.has_compatible_shape(to))
        };
        let uses_root = builder.created.iter().flat_map(|op| op.operands(ir)).any(|operand| results.contains(operand));
        (values.len() == results.len() && results.iter().zip(&values).all(can_replace) && !uses_root).then_some(values)
    }

    pub(super) fn apply(&self, rewriter: &mut Rewriter<'_>, root: Op, found: Match) -> Option<()> {
        let location = Location::fused(&found.locations, None);
        let mut builder = Builder { rewriter, slots: found.slots, location, created: Vec::new() };
        let values = self.build(&mut builder, root);
        let Builder { rewriter, created, .. } = builder;
        match &values {
            Some(values) => rewriter.replace(root, values),
            None => {
                for op in created.into_iter().rev() {
                    // An op of a native call may still use it; both are then left to be removed as dead.
                    if op.is_unused(rewriter) {
                        rewriter.erase(op);
                    }
                }
            }
        }
        values.map(|_| ())
    }
}
