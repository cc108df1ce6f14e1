//! Going through the program, and keeping what each old value has become. The old ops stay until the end, so that
//! their types still tell which integers are unsigned.

use std::cell::RefCell;

use ir_core::{Attr, Block, InsertPoint, Ir, Mapping, Op, Region, Type, Types, Value, Values};
use ir_dialects::func::ops::{Call, Func, Return};
use ir_dialects::tensor::ops::Cast;
use rustc_hash::FxHashMap;

use super::convert::signless;
use super::support::is_ours;
use super::{Node, Way, elementwise, single, way_of};
use crate::emit::{Emit, Term, Terms};
use crate::shared::constraints::is_token;
use crate::shared::tensor::tuple_members;

/// The most deferred ops whose formulas may stand inside each other.
const DEEPEST_FORMULA: usize = 24;

#[derive(Clone)]
enum Lowered<'b> {
    /// One for each tensor in the value. One of rank 0 may be a scalar.
    Leaves(Vec<Term<'b>>),
    /// Its op is deferred, with so many formulas inside each other.
    Deferred { depth: usize },
}

pub(super) struct Lowering<'b> {
    pub b: Emit<'b>,
    values: RefCell<FxHashMap<Value, Lowered<'b>>>,
    /// What goes at the end: ops in their order, and the first so many arguments of blocks.
    old_ops: RefCell<Vec<Op>>,
    old_arguments: RefCell<Vec<(Block, usize)>>,
}

/// The types of the tensors in a value of the type `ty`.
pub(super) fn leaf_types(ty: Type) -> Types {
    match tuple_members(ty) {
        Some(members) => members.iter().copied().flat_map(leaf_types).collect(),
        None if is_token(ty) => Types::new(),
        None if ty.is_tensor() => Types::from_slice(&[ty.with_element(signless(ty.element_or_self()))]),
        None => Types::from_slice(&[ty]),
    }
}

/// The same for several, with a scalar for each tensor of rank 0.
pub(super) fn carried_types(types: &[Type]) -> Types {
    let unwrap = |ty: Type| if ty.is_tensor() && ty.rank() == Some(0) { ty.element_or_self() } else { ty };
    types.iter().copied().flat_map(leaf_types).map(unwrap).collect()
}

impl<'b> Lowering<'b> {
    pub fn new(b: Emit<'b>) -> Self {
        Self { b, values: RefCell::default(), old_ops: RefCell::default(), old_arguments: RefCell::default() }
    }

    fn node(&'b self, op: Op) -> Node<'b> {
        self.b.read(|ir| Node {
            lowering: self,
            op,
            name: op.name(ir).as_str().split_once('.').map_or("", |(_, name)| name),
            operands: op.operands(ir).into(),
            results: op.results(ir).into(),
        })
    }

    fn lowered(&self, value: Value) -> Option<Lowered<'b>> {
        self.values.borrow().get(&value).cloned()
    }

    /// The element at `index` of the result of an op that has a formula.
    fn formula(&'b self, op: Op, index: &[Term<'b>]) -> Term<'b> {
        let node = self.node(op);
        self.b.on_behalf_of(op, || match self.b.read(|ir| way_of(ir, op)) {
            Some(Way::View(formula) | Way::Formula(formula)) => formula(&node, index),
            _ => elementwise::element(&node, index),
        })
    }

    fn source_of(&self, value: Value) -> Op {
        self.b.read(|ir| value.op(ir)).expect("only a result is deferred")
    }

    pub fn element(&'b self, value: Value, index: &[Term<'b>]) -> Term<'b> {
        if let Some(Lowered::Deferred { .. }) = self.lowered(value) {
            return self.formula(self.source_of(value), index);
        }
        match self.leaves(value)[0] {
            scalar if !scalar.ty.is_tensor() => scalar,
            tensor => tensor.at(&index[..tensor.shape().len()]),
        }
    }

    /// A deferred value is computed anew here. One that another dialect defines is cast if need be.
    pub fn leaves(&'b self, value: Value) -> Terms<'b> {
        match self.lowered(value) {
            Some(Lowered::Leaves(leaves)) => leaves.into(),
            Some(Lowered::Deferred { .. }) => self.compute(self.source_of(value)),
            None => {
                let term = self.b.term(value);
                self.bridge(&[term], &leaf_types(term.ty))
            }
        }
    }

    fn bridge(&self, terms: &[Term<'b>], types: &[Type]) -> Terms<'b> {
        if terms.iter().map(|term| &term.ty).eq(types) || types.is_empty() {
            return terms[..types.len()].into();
        }
        self.b.results(self.b.insert(self.b.state("builtin.unrealized_conversion_cast", terms).results(types)))
    }

    fn compute(&'b self, op: Op) -> Terms<'b> {
        self.b.on_behalf_of(op, || self.node(op).generate(&mut |index| single(self.formula(op, index))))
    }

    pub fn tensor(&'b self, value: Value) -> Term<'b> {
        self.b.as_tensor(self.leaves(value)[0])
    }

    /// The leaves of all `values`, of their [`leaf_types`].
    pub fn tensors(&'b self, values: &[Value]) -> Terms<'b> {
        let of_value = |&value: &Value| self.leaves(value).into_iter().zip(leaf_types(self.b.term(value).ty));
        values
            .iter()
            .flat_map(of_value)
            .map(|(leaf, ty)| if leaf.ty == ty { leaf } else { self.b.as_tensor(leaf) })
            .collect()
    }

    /// The same, of their [`carried_types`].
    pub fn carried(&'b self, values: &[Value]) -> Terms<'b> {
        let unwrap = |leaf: Term<'b>| if leaf.ty.is_tensor() && leaf.shape().is_empty() { leaf.at(&[]) } else { leaf };
        values.iter().flat_map(|&value| self.leaves(value)).map(unwrap).collect()
    }

    fn bind(&self, values: &[Value], mut leaves: &[Term<'b>]) {
        for &value in values {
            let (own, rest) = leaves.split_at(leaf_types(self.b.term(value).ty).len());
            self.values.borrow_mut().insert(value, Lowered::Leaves(own.into()));
            leaves = rest;
        }
    }

    /// How deep the formula of `op` is, if it is better made part of its users'.
    fn depth_if_deferred(&self, ir: &Ir, op: Op, way: Way) -> Option<usize> {
        let result = *op.results(ir).first().filter(|result| result.ty(ir).rank() > Some(0))?;
        let reads_each_once = |user: Op| {
            user.block(ir) == op.block(ir)
                && (matches!(way_of(ir, user), Some(Way::Elementwise)) || user.name(ir).as_str() == "stablehlo.reduce")
        };
        let is_cheap = match way {
            Way::View(_) => true,
            Way::Elementwise => result.has_one_use(ir) && result.users(ir).all(reads_each_once),
            _ => false,
        };
        let depth_of =
            |&operand: &Value| if let Some(Lowered::Deferred { depth }) = self.lowered(operand) { depth } else { 0 };
        let depth = 1 + op.operands(ir).iter().map(depth_of).max().unwrap_or(0);
        (is_cheap && depth <= DEEPEST_FORMULA).then_some(depth)
    }

    fn lower(&'b self, op: Op) {
        let node = self.node(op);
        let way = self.b.read(|ir| way_of(ir, op)).expect("each op has been checked");
        if let Some(depth) = self.b.read(|ir| self.depth_if_deferred(ir, op, way)) {
            self.values.borrow_mut().insert(node.results[0], Lowered::Deferred { depth });
            return;
        }
        let leaves = match way {
            Way::Whole(whole) => whole(&node),
            _ => self.compute(op),
        };
        self.bind(&node.results, &leaves);
    }

    /// Makes a call like `op`, which may also be a `composite`, and gives the leaves of its results.
    pub fn call(&'b self, op: Op, callee: Attr) -> Terms<'b> {
        let node = self.node(op);
        let types: Types = node.results.iter().flat_map(|&result| leaf_types(self.b.term(result).ty)).collect();
        let state = self.b.state("func.call", &self.tensors(&node.operands)).with("callee", callee).results(&types);
        self.b.results(self.b.insert(state))
    }

    /// The operands of an op of another dialect, each of its own type.
    fn foreign_operands(&'b self, node: &Node<'b>) -> Values {
        let restore = |&operand: &Value| match self.lowered(operand) {
            Some(_) => self.bridge(&self.tensors(&[operand]), &[self.b.term(operand).ty])[0].value,
            None => operand,
        };
        node.operands.iter().map(restore).collect()
    }

    fn callee_of(&self, op: Op) -> Option<Attr> {
        self.b.read(|ir| op.cast::<Call>(ir).map(|call| call.callee(ir)))
    }

    /// Lowers a copy of the ops of `region` here, and gives what it returns, as [`carried`](Self::carried) does.
    pub fn apply(&'b self, region: Region, arguments: &[Term<'b>]) -> Terms<'b> {
        self.bind(&self.b.read(|ir| Values::from_slice(region.arguments(ir))), arguments);
        let ops: Vec<Op> = self.b.read(|ir| region.ops(ir).collect());
        let (&last, others) = ops.split_last().expect("a region ends in a terminator");
        for &op in others {
            self.b.on_behalf_of(op, || self.copy(op));
        }
        self.carried(&self.node(last).operands)
    }

    fn copy(&'b self, op: Op) {
        if self.b.read(|ir| is_ours(ir, op)) {
            return self.lower(op);
        }
        let node = self.node(op);
        if let Some(callee) = self.callee_of(op) {
            return self.bind(&node.results, &self.call(op, callee));
        }
        let mut mapping = Mapping::default();
        mapping.insert_all(&node.operands, &self.foreign_operands(&node));
        let copy = self.b.edit(|ir| ir.clone_op(op, self.b.point(), &mut mapping));
        for (&old, new) in node.results.iter().zip(self.b.results(copy)) {
            self.bind(&[old], &self.bridge(&[new], &leaf_types(new.ty)));
        }
    }

    /// Lowers the ops in the regions of `parent`, which stays.
    pub fn lower_in_place(&'b self, parent: Op) {
        if let Some(function) = self.b.read(|ir| parent.cast::<Func>(ir)) {
            self.convert_signature(function);
        }
        for op in self.b.read(|ir| parent.children(ir).collect::<Vec<_>>()) {
            self.b.at(InsertPoint::Before(op), || self.b.on_behalf_of(op, || self.replace(op)));
        }
    }

    fn replace(&'b self, op: Op) {
        let node = self.node(op);
        if self.b.read(|ir| is_ours(ir, op)) {
            self.lower(op);
        } else if let Some(callee) = self.callee_of(op) {
            self.bind(&node.results, &self.call(op, callee));
        } else if self.b.read(|ir| op.is::<Cast>(ir)) && self.lowered(node.operands[0]).is_some() {
            // It may lead to a function, whose signature has lost its signs too.
            let cast = self.tensor(node.operands[0]).cast("tensor.cast", leaf_types(node.result_type(0))[0]);
            self.bind(&node.results, &[cast]);
        } else {
            let operands = match self.b.read(|ir| op.is::<Return>(ir)) {
                true => self.tensors(&node.operands).iter().map(|leaf| leaf.value).collect(),
                false => self.foreign_operands(&node),
            };
            self.b.edit(|ir| {
                ir.set_operands(op, &operands);
                if !op.is_carried(ir) && op.attribute(ir, "sdy.sharding").is_some() {
                    ir.remove_attribute(op, "sdy.sharding");
                }
            });
            return self.lower_in_place(op);
        }
        self.old_ops.borrow_mut().push(op);
    }

    fn convert_signature(&'b self, function: Func) {
        let signature = self.b.read(|ir| function.function_type(ir).as_type().and_then(Type::as_function));
        let Some((inputs, results)) = signature else { return };
        let [new_inputs, new_results] =
            [inputs, results].map(|types| types.iter().copied().flat_map(leaf_types).collect::<Types>());
        self.b.edit(|ir| {
            ir.set_attribute(*function, "function_type", Type::function(&new_inputs, &new_results));
            spread_attributes(ir, *function, "arg_attrs", inputs);
            spread_attributes(ir, *function, "res_attrs", results);
        });
        let Some(entry) = self.b.read(|ir| function.body(ir).entry(ir)).filter(|_| inputs != &new_inputs[..]) else {
            return;
        };
        let old = self.b.read(|ir| Values::from_slice(entry.arguments(ir)));
        let add = |&ty: &Type| self.b.term(self.b.edit(|ir| ir.add_argument(entry, ty, function.location(ir))));
        self.bind(&old, &new_inputs.iter().map(add).collect::<Terms<'b>>());
        self.old_arguments.borrow_mut().push((entry, old.len()));
    }

    pub fn erase_the_old(&self) {
        self.b.edit(|ir| {
            for &op in self.old_ops.borrow().iter().rev() {
                ir.erase_op(op);
            }
            for &(block, count) in self.old_arguments.borrow().iter() {
                ir.erase_arguments(block, |index| index < count);
            }
        });
    }
}

/// Gives each leaf of the values of `types` their entry of the list `name`, without Shardy's attributes.
fn spread_attributes(ir: &mut Ir, function: Op, name: &str, types: &[Type]) {
    let Some(list) = function.property(ir, name).and_then(Attr::as_array) else { return };
    let mut spread = Vec::new();
    for (attributes, &ty) in list.iter().zip(types) {
        let mut entries = attributes.as_dictionary().unwrap_or_default().to_vec();
        entries.retain(|entry| !entry.0.as_bytes().starts_with(b"sdy."));
        spread.extend(leaf_types(ty).iter().map(|_| Attr::dictionary(&entries)));
    }
    match spread.iter().all(|&attributes| attributes == Attr::dictionary(&[])) {
        true => ir.remove_attribute(function, name),
        false => ir.set_attribute(function, name, Attr::array(&spread)),
    }
}
