//! What a function does with the tensors that it gets and gives, as its callers need to know it.

use ir_core::{Attr, Ir, Op, Value};
use ir_dialects::func::ops::{Call, CallIndirect, Func, Return};
use rustc_hash::FxHashMap;

use super::Analysis;
use super::state::Held;
use crate::build::is_tensor;
use crate::interface::{Access, Behaviour, Origin, Part};
use crate::one_shot::argument_attribute;

/// The behaviour of a call of one function.
#[derive(Clone, Debug)]
pub(crate) struct Summary(Behaviour);

impl Summary {
    /// The argument whose buffer a result always is.
    pub fn same_argument(&self, result: usize) -> Option<usize> {
        if let Origin::Same(argument) = self.0.origins[result] { Some(argument) } else { None }
    }
}

/// The summaries of the functions that are done, and the function that each call names.
#[derive(Default)]
pub(crate) struct Summaries {
    pub of_functions: FxHashMap<Op, Summary>,
    pub callees: FxHashMap<Op, Op>,
}

pub(super) fn is_call(ir: &Ir, op: Op) -> bool {
    op.is::<Call>(ir) || op.is::<CallIndirect>(ir)
}

impl Summaries {
    pub fn of_call(&self, call: Op) -> Option<&Summary> {
        self.of_functions.get(self.callees.get(&call)?)
    }

    /// A function that is only declared, or whose analysis waits for this one, may do anything that its attributes
    /// allow, and give any buffer back.
    pub(super) fn describe_call(&self, ir: &Ir, call: Op) -> Behaviour {
        if let Some(Summary(behaviour)) = self.of_call(call) {
            return behaviour.clone();
        }
        let callee = self.callees.get(&call).and_then(|callee| callee.cast::<Func>(ir));
        let tensors = |values: &'_ [Value]| -> Vec<usize> {
            (0..values.len()).filter(|&index| is_tensor(ir, values[index])).collect()
        };
        let results = tensors(call.results(ir));
        let mut behaviour = Behaviour::new(ir, call);
        for index in tensors(call.operands(ir)) {
            let attribute = |name| callee.and_then(|callee| argument_attribute(ir, callee, index, name));
            let declared =
                attribute("bufferization.access").filter(|_| callee.is_some_and(|callee| callee.body(ir).is_empty(ir)));
            let access = match declared.and_then(Attr::as_str).as_deref() {
                Some("none") => Access::Shape,
                Some("read") => Access::Read,
                Some("write") => Access::Overwrite,
                _ if !is_writable(attribute("bufferization.writable")) => Access::Read,
                _ => Access::Update,
            };
            behaviour.operand(index, access);
            if let Some(&first) = results.first() {
                behaviour.may_alias(first, index);
            }
        }
        for &result in &results {
            behaviour.result(result, Origin::ReadOnly).aliases.push((result, Part::Result(results[0])));
        }
        behaviour
    }
}

fn is_writable(attribute: Option<Attr>) -> bool {
    attribute.and_then(Attr::as_bool) != Some(false)
}

impl Analysis<'_> {
    /// A function may write its arguments, and takes them not to overlap. Its callers see to both.
    pub(super) fn enter_function(&mut self, function: Func) {
        let ir = self.ir;
        for (index, &argument) in function.body(ir).arguments(ir).iter().enumerate() {
            if is_tensor(ir, argument) {
                let held = self.fresh(0);
                let attribute = argument_attribute(ir, function, index, "bufferization.writable");
                self.classes.get(held.class).is_read_only = !is_writable(attribute);
                self.define(argument, held);
            }
        }
    }

    pub(super) fn summarize(&mut self, function: Func) -> Summary {
        let ir = self.ir;
        let arguments = function.body(ir).arguments(ir);
        let (_, results) = function.function_type(ir).as_type().and_then(|ty| ty.as_function()).unwrap_or_default();
        let exits = function.body(ir).blocks(ir).filter_map(|block| block.last_op(ir));
        let returns: Vec<Op> = exits.filter(|exit| exit.is::<Return>(ir)).collect();
        let mut returned: Vec<(usize, Vec<Held>)> = Vec::new();
        for index in (0..results.len()).filter(|&index| results[index].is_tensor() && !returns.is_empty()) {
            let all: Vec<Held> = returns.iter().map(|exit| self.held(exit.operand(ir, index))).collect();
            for other in &all {
                self.classes.unite(all[0].class, other.class);
            }
            returned.push((index, all));
        }

        let mut behaviour = Behaviour::with_counts(arguments.len(), results.len());
        let mut argument_at = FxHashMap::default();
        let mut arguments_in: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, &argument) in arguments.iter().enumerate().filter(|(_, argument)| is_tensor(ir, **argument)) {
            let held = self.held(argument);
            let class = self.classes.get(held.class);
            let attribute = argument_attribute(ir, function, index, "bufferization.writable");
            let access = match (self.needed.contains(&argument), class.is_written && is_writable(attribute)) {
                (false, false) => Access::Shape,
                (true, false) => Access::Read,
                (false, true) => Access::Overwrite,
                (true, true) => Access::Update,
            };
            behaviour.operand(index, access);
            if class.has_escaped {
                behaviour.escapes.push(index);
            }
            argument_at.insert(held.place, index);
            arguments_in.entry(self.classes.find(held.class)).or_default().push(index);
        }
        let mut first_result_in = FxHashMap::default();
        for (index, all) in returned {
            let root = self.classes.find(all[0].class);
            let class = self.classes.get(root);
            let same = argument_at.get(&all[0].place).filter(|_| all.iter().all(|other| other.place == all[0].place));
            // Memory of the program's own, behind a `to_tensor`, is as old as the arguments.
            let may_be_shared = !class.is_writable() || class.oldest == 0 && !arguments_in.contains_key(&root);
            behaviour.result(
                index,
                match same {
                    Some(&argument) => Origin::Same(argument),
                    None if may_be_shared => Origin::ReadOnly,
                    None => Origin::New,
                },
            );
            let first = *first_result_in.entry(root).or_insert(index);
            if first != index {
                behaviour.aliases.push((index, Part::Result(first)));
            } else {
                for &argument in arguments_in.get(&root).into_iter().flatten() {
                    behaviour.may_alias(index, argument);
                }
            }
        }
        Summary(behaviour)
    }
}
