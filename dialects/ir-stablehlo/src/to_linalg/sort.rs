//! `sort`, as a stable merge sort of the positions along its dimension.

use ir_core::Type;

use super::movement::scaled;
use super::{Node, single};
use crate::emit::{Term, Terms};
use crate::shared::dims::{Numbers, number};

pub(super) fn sort<'b>(node: &Node<'b>) -> Terms<'b> {
    let b = node.b();
    let shape = node.shape(0);
    let dim = node.optional("dimension").map_or(-1, number).rem_euclid(shape.len() as i64) as usize;
    let length = shape[dim];
    let inputs: Terms<'b> = (0..node.operands.len()).map(|input| node.tensor(input)).collect();
    if length < 2 {
        return inputs;
    }
    let along = |index: &[Term<'b>], position: Term<'b>| {
        let mut moved = Terms::from_slice(index);
        moved[dim] = position;
        moved
    };
    // A line of the order has two halves. Each pass merges runs from one into the other.
    let mut doubled = Numbers::from_slice(shape);
    doubled[dim] = 2 * length;
    let mut lines = Numbers::from_slice(shape);
    lines[dim] = 1;
    let passes = i64::from((length - 1).ilog2()) + 1;
    let order = b.generate(&doubled, Type::INDEX, &mut |index| index[dim]);
    let order = b.fold(&lines, &[order], &mut |line, order| {
        let precedes = |first: Term<'b>, second: Term<'b>| {
            let pair = |input: &Term<'b>| [first, second].map(|position| input.at(&along(line, position)));
            node.apply(0, &inputs.iter().flat_map(pair).collect::<Terms<'b>>())[0]
        };
        b.fold(&[passes], order, &mut |pass, order| {
            single(merge(order[0], pass[0], length, &|position| along(line, position), &precedes))
        })
    })[0];
    node.generate(&mut |index| {
        let source = along(index, order.at(&along(index, scaled(index[dim], 1, passes % 2 * length))));
        inputs.iter().map(|input| input.at(&source)).collect()
    })
}

/// Merges each two runs of `2^pass` positions in one line of `order`, where `place` gives the index of a position.
fn merge<'b>(
    order: Term<'b>,
    pass: Term<'b>,
    length: i64,
    place: &dyn Fn(Term<'b>) -> Terms<'b>,
    precedes: &dyn Fn(Term<'b>, Term<'b>) -> Term<'b>,
) -> Term<'b> {
    let b = order.builder;
    let run = b.index(1).binary("arith.shli", pass);
    let from = (pass & 1) * length;
    let to = b.index(length) - from;
    b.fold(&[length], &[order, b.index(0), b.index(0)], &mut |position, carried| {
        let position = position[0];
        let order = carried[0];
        let start = position & -(run + run);
        let middle = (start + run).min(length);
        let end = (middle + run).min(length);
        let left = position.eq(start).select(start, carried[1]);
        let right = position.eq(start).select(middle, carried[2]);
        let [left_item, right_item] = [left, right].map(|next| order.at(&place(from + next.min(length - 1))));
        // On a tie the left one goes first, which makes it stable.
        let takes_right = left.ge(middle) | right.lt(end) & precedes(right_item, left_item);
        Terms::from_slice(&[
            order.with(&place(to + position), takes_right.select(right_item, left_item)),
            takes_right.select(left, left + 1),
            takes_right.select(right + 1, right),
        ])
    })[0]
}
