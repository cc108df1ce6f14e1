//! A block: its header, and its ops on one thread or on several.

use ir_core::internal::methods::*;
use ir_core::internal::{PrinterBackend, has_spare_thread, map_in_parallel};
use ir_core::{Block, Op, OpPrinter, Traits};
use smallvec::SmallVec;

use super::{INDENT, Printer, Setting};
use crate::chunk::{Chunk, Hole, Job, Visit};
use crate::lines::Lines;

/// When a block has given this much text, the rest goes to threads in parts of about the same size.
const PART_BYTES: usize = 64 << 10;

impl Printer<'_> {
    pub(super) fn block(&mut self, block: Block, has_header: bool, has_terminator: bool) {
        let ir = self.ir;
        if has_header {
            self.header(block);
        }
        let hidden = block.last_op(ir).filter(|last| {
            !has_terminator
                && last.has(ir, Traits::TERMINATOR)
                && last.attributes(ir).is_empty()
                && !self.kept.has_comments(*last)
        });
        self.indent += INDENT;
        if self.options.value_users {
            self.argument_users(block);
        }
        let mut stretch_start = (self.chunk.text.len(), 0);
        for (count, op) in block.ops(ir).filter(|&op| Some(op) != hidden).enumerate() {
            if self.chunk.text.len() - stretch_start.0 >= PART_BYTES {
                if self.may_use_threads() {
                    self.ops_on_threads(op, hidden, count - stretch_start.1);
                    break;
                }
                stretch_start = (self.chunk.text.len(), count);
            }
            self.line(op);
        }
        self.indent -= INDENT;
    }

    #[inline]
    fn line(&mut self, op: Op) {
        self.pad();
        if self.outer_names.is_none() && self.names.is_deferred(op) {
            self.hole(Hole::Function);
            self.chunk.visits.push(Visit::Function);
            self.printed.extend(Some(op).filter(|_| self.kept.has_any_comment));
            self.jobs.push(Job { op, indent: self.indent, default_dialect: self.default_dialect });
        } else {
            self.op(op);
        }
        self.chunk.text.push('\n');
    }

    /// Jobs are numbered, and comments are placed, in the order of the text.
    fn may_use_threads(&self) -> bool {
        !self.names.has_deferred() && !self.kept.has_any_comment && has_spare_thread(self.ir.context().threads())
    }

    /// Prints `first` and the ops after it, apart from `hidden`. So far, `ops_per_part` have filled a part.
    fn ops_on_threads(&mut self, first: Op, hidden: Option<Op>, ops_per_part: usize) {
        const FEWEST_OPS: usize = 16;
        let Self { ir, options, kept, reach, names, outer_names, indent, default_dialect, is_visiting, .. } = *self;
        let print = |lines: &mut Option<Box<Lines>>, run: Vec<Op>| {
            let chunk = Chunk { text: String::with_capacity(2 * PART_BYTES), ..Chunk::default() };
            let new = Printer::new(Setting { ir, options, kept, reach }, names, outer_names, chunk, lines.take());
            let mut printer = Printer { indent, default_dialect, is_visiting, ..new };
            for op in run.into_iter().filter(|&op| Some(op) != hidden) {
                printer.line(op);
            }
            printer.chunk.text.shrink_to_fit();
            *lines = printer.lines;
            printer.chunk
        };
        let runs = first.runs_from(ir, ops_per_part.max(FEWEST_OPS));
        for mut part in map_in_parallel(ir.context().threads(), runs, || None, print) {
            self.hole(Hole::Part(self.chunk.parts.len()));
            self.chunk.visits.extend(std::mem::take(&mut part.visits));
            self.chunk.parts.push(part);
        }
    }

    /// `^bb1(%0: i32):  // pred: ^bb0`
    fn header(&mut self, block: Block) {
        let ir = self.ir;
        self.pad();
        self.successor(block);
        if !block.arguments(ir).is_empty() {
            self.text("(")
                .list(block.arguments(ir), |this, argument| _ = OpPrinter::new(this, ir).argument(argument, &[]))
                .text(")");
        }
        let mut predecessors: SmallVec<[Block; 4]> = block.predecessors(ir).collect();
        predecessors.sort_by_key(|&predecessor| self.names.block_number(predecessor));
        match predecessors.len() {
            0 if block.is_entry(ir) => self.text(":"),
            0 => self.text(":  // no predecessors"),
            1 => self.text(":  // pred: "),
            count => self.text(&format!(":  // {count} preds: ")),
        };
        self.list(&predecessors, Self::successor).text("\n");
    }
}
