//! The text of one program, with the op that each line belongs to.
//!
//! The printer tells nothing of lines. So each op gets a comment that marks where it starts, and the last of a block
//! one that marks where the op around it goes on.

use ir_core::internal::methods::*;
use ir_core::internal::{Annotations, FileContext};
use ir_core::{Ir, Op, Traits};
use ir_print::PrintOptions;
use rustc_hash::FxHashSet;

use crate::DiffOptions;

/// Each is followed by the number of an op. Unicode reserves these characters for a program's own use.
const STARTS: char = '\u{FDD0}';
const ENDS: char = '\u{FDD1}';

pub(super) struct Listing {
    text: String,
    /// The ops, in the order of the text, and the op around each.
    ops: Vec<(Op, Option<Op>)>,
}

#[derive(Clone, Copy)]
pub(super) enum Entry<'a> {
    /// The next line is the first of this op. If the op around it has a short form, it has none.
    Start(Op),
    Line(&'a str, Op),
}

impl Listing {
    /// `annotations` have an entry for each op.
    pub fn new(
        ir: &mut Ir,
        mut annotations: Annotations,
        changed: &FxHashSet<Op>,
        file: &mut (dyn FileContext + Send),
        options: &DiffOptions,
    ) -> Self {
        // A comment would bring out a terminator that the syntax implies.
        let is_marked = |op: Op| {
            let may_be_implied =
                op.has(ir, Traits::TERMINATOR) && op.operands(ir).is_empty() && op.successors(ir).is_empty();
            !may_be_implied || changed.contains(&op)
        };
        for (number, annotation) in annotations.ops.iter_mut().enumerate() {
            if is_marked(annotation.op) {
                annotation.above = vec![format!("{STARTS}{number}").into()];
                if !annotation.op.next(ir).is_some_and(is_marked) {
                    annotation.below = vec![format!("{ENDS}{number}").into()];
                }
            }
        }
        let ops = annotations.ops.iter().map(|annotation| (annotation.op, annotation.op.parent(ir))).collect();
        *ir.annotations_mut() = annotations;
        let style = PrintOptions::default()
            .with_generic_form(options.generic_form)
            .with_locations(options.locations)
            .with_hex_above(None)
            .with_elements_elided_above(Some(options.most_elements));
        let text = ir_print::print_ops_in(ir, &style, file);
        *ir.annotations_mut() = Annotations::default();
        Self { text, ops }
    }

    pub fn entries(&self) -> Vec<Entry<'_>> {
        let marked = |line: &str, mark: char| self.ops.get(line.strip_prefix(mark)?.parse::<usize>().ok()?);
        let mut owner = self.ops[0].0;
        let mut entries = Vec::new();
        for line in self.text.lines() {
            let content = line.trim_start_matches(' ');
            if let Some(&(op, _)) = marked(content, STARTS) {
                owner = op;
                entries.push(Entry::Start(op));
            } else if let Some(&(op, parent)) = marked(content, ENDS) {
                owner = parent.unwrap_or(op);
            } else if let Some(end) = content.starts_with('^').then(|| line.rfind(":  // ")).flatten() {
                // The list of a block's predecessors would only repeat what the branches show.
                entries.push(Entry::Line(&line[..=end], owner));
            } else {
                entries.push(Entry::Line(line, owner));
            }
        }
        entries
    }
}
