//! Whether each directive is followed by the statement that it needs.

use super::lexer::Token;
use super::outline::Outline;
use crate::directive::Directive;
use crate::directive::table::Covers;
use crate::faults::Faults;
use crate::host::{HORIZON, loops};

impl Outline<'_> {
    /// Checks what follows the directive at `mark`.
    pub fn check(&self, directive: &Directive, mark: usize, faults: &mut Faults) {
        let name = directive.rule.name;
        let first = self.marks.next(mark);
        let needed = match directive.rule.covers {
            Covers::Loop => return loops::check(self, directive, mark, first, faults),
            Covers::Nothing if name == "update" && self.bodies.contains(&mark) => {
                let fault = faults.error(directive.at, "`update` cannot be the whole body of an `if`, `else` or loop");
                fault.help("put it in braces");
                return;
            }
            _ if !self.marks.branches.implies(mark, first) => return,
            Covers::Block if matches!(self.kind(first), Token::Close | Token::End | Token::Type | Token::Else) => {
                "a statement"
            }
            Covers::Assignment => match self.unmet_by_atomic(directive, first) {
                Some(needed) => needed,
                None => return,
            },
            Covers::Declaration
                if name == "routine" && directive.arguments.is_empty() && !self.may_be_function(first) =>
            {
                "a function, unless it names one"
            }
            _ => return,
        };
        let fault = faults.error(directive.at, format!("`{name}` must be followed by {needed}"));
        fault.note(self.marks.offset(first), "this comes next");
    }

    fn may_be_function(&self, first: usize) -> bool {
        let is_decisive =
            |kind: &Token| matches!(kind, Token::Paren | Token::Macro | Token::Include | Token::Directive);
        let mut head = self.top_level(first, self.marks.end()).map(|mark| self.kind(mark)).take(HORIZON);
        let decisive = head.find(|kind| is_decisive(kind) || matches!(kind, Token::Semicolon | Token::Brace));
        decisive.is_some_and(|kind| kind != Token::Semicolon)
    }

    /// What the statement of `atomic` should have been, if it plainly is something else.
    fn unmet_by_atomic(&self, directive: &Directive, first: usize) -> Option<&'static str> {
        let has = |name| directive.clause(name).is_some();
        let is_expression = matches!(self.kind(first), Token::Word | Token::Other | Token::Modify);
        if is_expression && self.last(first) - first > HORIZON {
            return None;
        }
        let count = |kind| match is_expression {
            true => self.top_level(first, self.last(first)).filter(|&mark| self.kind(mark) == kind).count(),
            false => 0,
        };
        // Parentheses may hold the update, as in `v = (x += 1)`.
        let hidden = if has("capture") { count(Token::Paren) } else { 0 };
        let assignments = count(Token::Assign);
        let changes = count(Token::Modify) + hidden;
        let (is_met, needed) = match self.kind(first) {
            Token::Macro | Token::Include | Token::Paren => return None,
            Token::Brace if has("capture") => (self.block(first).len() == 2, "a block of exactly two statements"),
            _ if has("capture") => (assignments > 0 && assignments + changes > 1, "an update whose value is assigned"),
            _ if has("read") || has("write") => (assignments > 0, "an assignment with `=`"),
            _ => (assignments + changes > 0, "an expression that updates a variable"),
        };
        (!is_met).then_some(needed)
    }
}
