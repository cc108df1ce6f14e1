//! `gather` and `scatter`.

use super::Node;
use super::convert::to_index;
use super::reductions::{accumulate, promoted};
use crate::emit::{Term, Terms, types_of};
use crate::stablehlo::dimension_numbers::IndexingDims;

/// For each dimension of the operand, where the window of `index` starts, and how far into it `index` is. Each is
/// `None` for zero. `indices` is the number of the operand that holds the starts.
fn locate<'b>(node: &Node<'b>, dims: IndexingDims, indices: usize, index: &[Term<'b>]) -> Vec<[Option<Term<'b>>; 2]> {
    let mut places = vec![[None; 2]; node.shape(0).len()];
    let is_in = |list: &[i64], dim: usize| list.contains(&(dim as i64));
    let mut picked: Terms<'b> =
        (0..index.len()).filter(|&dim| !is_in(dims.window.dims, dim)).map(|dim| index[dim]).collect();
    let vector_dim = dims.index_vector_dim as usize;
    // Where the indices have no such dimension, this entry is ignored.
    picked.insert(vector_dim, node.b().index(0));
    let rank = node.shape(indices).len();
    for (entry, &dim) in dims.index_map.dims.iter().enumerate() {
        picked[vector_dim] = node.b().index(entry as i64);
        places[dim as usize][0] = Some(to_index(node.at(indices, &picked[..rank]), node.element(indices)));
    }
    for (&dim, &along) in dims.operand_batching.dims.iter().zip(dims.indices_batching.dims) {
        places[dim as usize][1] = Some(picked[along as usize]);
    }
    let running =
        (0..places.len()).filter(|&dim| !is_in(dims.collapsed.dims, dim) && !is_in(dims.operand_batching.dims, dim));
    for (dim, &along) in running.zip(dims.window.dims) {
        places[dim][1] = Some(index[along as usize]);
    }
    places
}

fn sum<'b>(node: &Node<'b>, parts: [Option<Term<'b>>; 2]) -> Term<'b> {
    parts.into_iter().flatten().reduce(|start, offset| start + offset).unwrap_or_else(|| node.b().index(0))
}

/// A start is clamped so that the slice fits.
pub(super) fn gather<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let dims = IndexingDims::of(node.property("dimension_numbers")).expect("they are verified");
    if node.shape(0).contains(&0) {
        return node.b().number(super::convert::signless(node.result_element()), 0.0);
    }
    let sizes = node.numbers("slice_sizes");
    let position = |(dim, [start, offset]): (usize, [Option<Term<'b>>; 2])| {
        sum(node, [start.map(|start| start.min(node.shape(0)[dim] - sizes[dim].max(1)).max(0)), offset])
    };
    node.at(0, &locate(node, dims, 1, index).into_iter().enumerate().map(position).collect::<Terms<'b>>())
}

/// The updates are applied in row-major order. One that falls outside the input is skipped.
pub(super) fn scatter<'b>(node: &Node<'b>) -> Terms<'b> {
    let b = node.b();
    let dims = IndexingDims::of(node.property("scatter_dimension_numbers")).expect("they are verified");
    let count = node.results.len();
    let shape = node.shape(0);
    let start = |input: usize| match node.element(input) == node.result_type(input).element_or_self() {
        true => node.tensor(input),
        false => {
            let element = super::convert::signless(node.result_type(input).element_or_self());
            b.generate(shape, element, &mut |index| promoted(node, 0, input, input, node.at(input, index)))
        }
    };
    let inputs: Terms<'b> = (0..count).map(start).collect();
    if shape.contains(&0) {
        return inputs;
    }
    b.fold(node.shape(count + 1), &inputs, &mut |index, tensors| {
        let place: Terms<'b> = locate(node, dims, count, index).into_iter().map(|parts| sum(node, parts)).collect();
        // A negative position is a large one without its sign.
        let tests = place.iter().zip(shape).map(|(position, &size)| position.compare("LT", size, false));
        let is_inside = tests.fold(b.bool(true), |all, test| all & test);
        b.choose(is_inside, &types_of(tensors), &mut |is_inside| {
            if !is_inside {
                return tensors.into();
            }
            let old: Terms<'b> = tensors.iter().map(|tensor| tensor.at(&place)).collect();
            let updates: Terms<'b> = (count + 1..=2 * count).map(|update| node.at(update, index)).collect();
            let new = accumulate(node, 0, &old, count + 1, &updates);
            tensors.iter().zip(new).map(|(tensor, new)| tensor.with(&place, new)).collect()
        })
    })
}
