//! The strongly connected components of a graph: of calls, or of branches.

use ir_core::{Block, Ir};
use rustc_hash::FxHashMap;

/// A node on the way of the search.
struct Frame {
    node: usize,
    edges_taken: usize,
    /// When the oldest open node that it reaches was found.
    oldest: usize,
}

/// The groups of nodes that reach each other, each after those that it leads to (Tarjan's method). `edges` has
/// the targets of each node. Within a group, the node that was found first comes last.
pub(crate) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    let mut found_at = vec![UNSEEN; edges.len()];
    let mut clock = UNSEEN;
    let mut groups = Vec::new();
    let mut open = Vec::new();
    let mut frames: Vec<Frame> = Vec::new();
    for start in 0..edges.len() {
        let mut next = Some(start).filter(|&start| found_at[start] == UNSEEN);
        loop {
            if let Some(node) = next.take() {
                clock += 1;
                found_at[node] = clock;
                open.push(node);
                frames.push(Frame { node, edges_taken: 0, oldest: clock });
            }
            let Some(frame) = frames.last_mut() else { break };
            if let Some(&target) = edges[frame.node].get(frame.edges_taken) {
                frame.edges_taken += 1;
                if found_at[target] == UNSEEN {
                    next = Some(target);
                } else {
                    frame.oldest = frame.oldest.min(found_at[target]);
                }
                continue;
            }
            let Frame { node, oldest, .. } = *frame;
            frames.pop();
            if let Some(outer) = frames.last_mut() {
                outer.oldest = outer.oldest.min(oldest);
            }
            if oldest == found_at[node] {
                let first = open.iter().rposition(|&member| member == node).unwrap_or(0);
                let group: Vec<usize> = open.drain(first..).rev().collect();
                for &member in &group {
                    found_at[member] = DONE;
                }
                groups.push(group);
            }
        }
    }
    groups
}

/// The [`components`] of the branches among `blocks`.
pub(crate) fn block_components(ir: &Ir, blocks: &[Block]) -> Vec<Vec<Block>> {
    let numbers: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let targets = |block: &Block| block.successors(ir).iter().filter_map(|next| numbers.get(next).copied()).collect();
    let edges: Vec<Vec<usize>> = blocks.iter().map(targets).collect();
    components(&edges).into_iter().map(|group| group.into_iter().map(|number| blocks[number]).collect()).collect()
}
