//! The author's comments around an op.

use ir_core::Op;
use ir_core::internal::PrinterBackend;

use super::Printer;

impl Printer<'_> {
    pub(super) fn op_with_comments(&mut self, op: Op) {
        let annotation = self.kept.of(op);
        self.printed.insert(op);
        for comment in annotation.iter().flat_map(|annotation| &annotation.above) {
            self.text(comment).newline();
        }
        self.bare_op(op);
        if let Some(comment) = annotation.and_then(|annotation| annotation.beside.as_ref()) {
            self.text(" ").text(comment);
        }
        if !self.options.skips_regions {
            self.comments_left_out_of(op);
        }
        for comment in annotation.iter().flat_map(|annotation| &annotation.below) {
            self.newline();
            self.text(comment);
        }
    }

    /// Shows below an op the comments of the ops in it that its syntax implies.
    fn comments_left_out_of(&mut self, op: Op) {
        for inner in op.children(self.ir) {
            if self.printed.remove(&inner) {
                continue;
            }
            for comment in self.kept.comments(inner) {
                self.newline();
                self.text(comment);
            }
            self.comments_left_out_of(inner);
        }
    }
}
