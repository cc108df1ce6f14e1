//! Matching the author's names and comments to the ops that the IR has now.

use ir_core::internal::methods::*;
use std::collections::hash_map::Entry;

use ir_core::internal::{Annotations, OpAnnotation};
use ir_core::{Block, Ir, Location, LocationKind, Op, Value};
use rustc_hash::FxHashMap;

/// Empty unless the parser was asked to keep something.
#[derive(Default)]
pub(crate) struct Kept<'a> {
    all: Option<&'a Annotations>,
    ops: FxHashMap<Op, &'a OpAnnotation>,
    /// Fresh `%7` and `%arg7` start above every kept one.
    pub first_number: u32,
    pub first_argument: u32,
    pub has_names: bool,
    pub has_any_comment: bool,
}

fn comments_of(annotation: &OpAnnotation) -> impl Iterator<Item = &str> {
    annotation.above.iter().chain(&annotation.beside).chain(&annotation.below).map(|comment| &**comment)
}

impl<'a> Kept<'a> {
    pub fn new(ir: &'a Ir, root: Op) -> Self {
        let all = ir.annotations();
        if all.ops.is_empty() {
            return Self::default();
        }
        let (alive, erased): (Vec<_>, Vec<_>) = all.ops.iter().partition(|annotation| annotation.op.is_live(ir));
        let mut ops: FxHashMap<Op, &OpAnnotation> =
            alive.into_iter().map(|annotation| (annotation.op, annotation)).collect();
        let mut orphans: FxHashMap<Location, usize> =
            erased.iter().enumerate().map(|(number, annotation)| (annotation.location, number)).collect();
        orphans.remove(&Location::UNKNOWN);
        // Of the new ops at an erased op's location, the last is the one that took its place. One that
        // fuses several locations stands for the last of those ops.
        for op in root.descendants(ir).into_iter().rev() {
            let own = [op.location(ir)];
            let places = if let LocationKind::Fused { locations, .. } = own[0].kind() { locations } else { &[] };
            let numbers = own.iter().chain(places).filter_map(|place| orphans.get(place).copied());
            let replaced = numbers.filter(|&number| erased[number].result_count == op.results(ir).len()).max();
            if let (Some(number), Entry::Vacant(entry)) = (replaced, ops.entry(op)) {
                orphans.remove(&entry.insert(erased[number]).location);
            }
        }
        let names = || {
            all.ops.iter().flat_map(|annotation| &annotation.names).map(|entry| &entry.1).chain(all.arguments.values())
        };
        let above = |prefix: &str| {
            const LARGEST_RESPECTED: u32 = 1 << 30;
            let numbers = names().filter_map(|name| name.strip_prefix(prefix)?.parse::<u32>().ok());
            numbers.filter(|&number| number < LARGEST_RESPECTED).max().map_or(0, |number| number + 1)
        };
        Self {
            all: Some(all),
            ops,
            first_number: above(""),
            first_argument: above("arg"),
            has_names: names().next().is_some(),
            has_any_comment: all.ops.iter().any(|annotation| comments_of(annotation).next().is_some()),
        }
    }

    #[inline]
    pub fn of(&self, op: Op) -> Option<&'a OpAnnotation> {
        self.all.and_then(|_| self.ops.get(&op).copied())
    }

    #[inline]
    pub fn has_labels(&self) -> bool {
        self.all.is_some_and(|all| !all.blocks.is_empty())
    }

    pub fn has_comments(&self, op: Op) -> bool {
        self.comments(op).next().is_some()
    }

    pub fn comments(&self, op: Op) -> impl Iterator<Item = &'a str> + use<'a> {
        self.of(op).into_iter().flat_map(comments_of)
    }

    #[inline]
    pub fn argument(&self, argument: Value) -> Option<&'a str> {
        self.all?.arguments.get(&argument).map(|name| name.as_str())
    }

    #[inline]
    pub fn block(&self, block: Block) -> Option<&'a str> {
        self.all?.blocks.get(&block).map(|name| name.as_str())
    }
}
