//! Loops, branches, calls and tuples.

use ir_core::{Type, Types};

use super::Node;
use super::values::{carried_types, leaf_types};
use crate::emit::{Term, Terms, types_of};
use crate::shared::tensor::tuple_members;

/// For an op whose results hold the tensors that its operands hold.
pub(super) fn forward<'b>(node: &Node<'b>) -> Terms<'b> {
    node.operands.iter().flat_map(|&operand| node.lowering.leaves(operand)).collect()
}

pub(super) fn member<'b>(node: &Node<'b>) -> Terms<'b> {
    let members = tuple_members(node.operand_type(0)).unwrap_or_default();
    let index = node.dim("index");
    let start: usize = members[..index].iter().map(|&member| leaf_types(member).len()).sum();
    forward(node)[start..][..leaf_types(members[index]).len()].into()
}

pub(super) fn inline<'b>(node: &Node<'b>) -> Terms<'b> {
    node.apply(0, &forward(node))
}

pub(super) fn composite<'b>(node: &Node<'b>) -> Terms<'b> {
    node.lowering.call(node.op, node.property("decomposition"))
}

pub(super) fn while_loop<'b>(node: &Node<'b>) -> Terms<'b> {
    let b = node.b();
    let initial = node.lowering.carried(&node.operands);
    let types = types_of(&initial);
    let op = b.insert(b.state("scf.while", &initial).results(&types));
    b.fill(op, 0, &types, &mut |carried| b.state("scf.condition", &[&node.apply(0, carried), carried].concat()));
    b.fill(op, 1, &types, &mut |carried| b.state("scf.yield", &node.apply(1, carried)));
    b.results(op)
}

pub(super) fn conditional<'b>(node: &Node<'b>) -> Terms<'b> {
    let types = carried_types(&(0..node.results.len()).map(|result| node.result_type(result)).collect::<Types>());
    let selector = node.at(0, &[]);
    if selector.ty == Type::I1 {
        return node.b().choose(selector, &types, &mut |holds| node.apply(usize::from(!holds), &[]));
    }
    let count = node.b().read(|ir| node.op.regions(ir).len());
    branch_among(node, selector, 0..count, &types)
}

/// A search by halves. A negative selector is a large one without its sign, and so takes the last branch too.
fn branch_among<'b>(
    node: &Node<'b>,
    selector: Term<'b>,
    branches: std::ops::Range<usize>,
    types: &[Type],
) -> Terms<'b> {
    if branches.len() == 1 {
        return node.apply(branches.start, &[]);
    }
    let middle = branches.start + branches.len() / 2;
    node.b().choose(selector.compare("LT", middle as i64, false), types, &mut |is_below| {
        branch_among(node, selector, if is_below { branches.start..middle } else { middle..branches.end }, types)
    })
}
