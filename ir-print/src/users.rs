//! The comments that say where each value is used.

use ir_core::internal::PrinterBackend;
use ir_core::{Block, Op, Value};
use rustc_hash::FxHashSet;

use crate::printer::Printer;

impl Printer<'_> {
    /// A line for each argument of `block`.
    pub fn argument_users(&mut self, block: Block) {
        let ir = self.ir;
        for &argument in block.arguments(ir) {
            self.pad();
            self.text("// ").value(argument);
            if argument.is_unused(ir) {
                self.text(" is unused\n");
            } else {
                let users = self.distinct_users(argument);
                self.text(" is used by ").list(&users, Self::user).text("\n");
            }
        }
    }

    /// The comment at the end of an op's line.
    pub fn result_users(&mut self, op: Op) {
        let ir = self.ir;
        match *op.results(ir) {
            [] if op.operands(ir).is_empty() => {}
            [] => self.text(" // id: ").user(op),
            _ if op.is_unused(ir) => _ = self.text(" // unused"),
            [only] => {
                let users = self.distinct_users(only);
                let is_one = matches!(users[..], [user] if user.results(ir).len() <= 1);
                self.text(if is_one { " // user: " } else { " // users: " }).list(&users, Self::user);
            }
            _ => {
                self.text(" // users: ").list(op.results(ir), |this, result| {
                    let users = this.distinct_users(result);
                    this.text(if users.is_empty() { "(unused" } else { "(" }).list(&users, Self::user).text(")");
                });
            }
        }
    }

    fn distinct_users(&self, value: Value) -> Vec<Op> {
        let mut seen = FxHashSet::default();
        value.users(self.ir).filter(|&user| seen.insert(user)).collect()
    }

    /// An op is known by its results, or else by a number of its own.
    fn user(&mut self, op: Op) {
        match (op.results(self.ir), self.names.op_numbers.get(&op)) {
            ([], Some(number)) => _ = self.text(&format!("%{number}")),
            ([], None) => _ = self.text("%<outer>"),
            (results, _) => _ = self.list(results, Self::value),
        }
    }
}
