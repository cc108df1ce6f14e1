//! Computing the operators on strings.

use super::{Folded, check_length};
use crate::eval::Evaluator;
use crate::fault::fail;
use crate::operator::Operator;
use crate::store::{Head, Term};

impl Evaluator {
    pub(super) fn fold_subst(&mut self, target: Term, replacement: Term, subject: Term) -> Folded {
        match [target, replacement, subject].map(|term| self.store.head(term)) {
            [Head::Def(_), Head::Def(_), Head::Def(_)] => {
                Ok(Some(if target == subject { replacement } else { subject }))
            }
            [Head::Variable(old), Head::Variable(_), Head::Variable(name)] => {
                Ok(Some(if old == name { replacement } else { subject }))
            }
            [Head::String { text: old, .. }, Head::String { text: new, .. }, Head::String { text, .. }] => {
                self.store.budget.spend(self.store.text(text).len() / 8);
                let [old, new, whole] = [old, new, text].map(|name| self.store.text(name));
                if old.is_empty() {
                    fail!("`!subst` cannot replace the empty string");
                }
                let count = whole.matches(old).count();
                if count == 0 {
                    return Ok(Some(self.store.literal(text, false)));
                }
                check_length(count.saturating_mul(new.len()))?;
                let replaced = whole.replace(old, new);
                Ok(Some(self.store.string(&replaced)))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn fold_string(&mut self, operator: Operator, operands: &[Term]) -> Folded {
        let store = &self.store;
        let text = |position: usize| store.as_str(operands[position]);
        let start_in = |text: &str, start: i64| match usize::try_from(start) {
            Ok(start) if start <= text.len() => Ok(start),
            _ => fail!("`{}` cannot start at {start} in a string of length {}", operator.spelling(), text.len()),
        };
        let (result, is_code) = match operator {
            Operator::StrConcat => {
                ([known!(text(0)), known!(text(1))].concat(), store.is_code(operands[0]) || store.is_code(operands[1]))
            }
            Operator::ToLower => (known!(text(0)).to_ascii_lowercase(), false),
            Operator::ToUpper => (known!(text(0)).to_ascii_uppercase(), false),
            Operator::Interleave => {
                let elements = known!(store.as_list(operands[0]));
                let separator = known!(text(1));
                let mut joined = String::new();
                for (position, &element) in elements.iter().enumerate() {
                    joined.push_str(if position == 0 { "" } else { separator });
                    match store.as_str(element) {
                        Some(text) => joined.push_str(text),
                        None => joined.push_str(itoa::Buffer::new().format(known!(store.as_int(element)))),
                    }
                    check_length(joined.len())?;
                }
                // llvm-tblgen does not ask whether the first element is code.
                (joined, elements.iter().skip(1).any(|&element| store.is_code(element)))
            }
            Operator::Substr => {
                let whole = known!(text(0));
                let [start, length] = [known!(store.as_int(operands[1])), known!(store.as_int(operands[2]))];
                let rest = &whole.as_bytes()[start_in(whole, start)?..];
                if length < 0 {
                    fail!("`!substr` cannot take {length} characters");
                }
                let part = &rest[..length.min(rest.len() as i64) as usize];
                (String::from_utf8_lossy(part).into_owned(), store.is_code(operands[0]))
            }
            _ => {
                let whole = known!(text(0));
                let sought = known!(text(1));
                let start = start_in(whole, known!(store.as_int(operands[2])))?;
                let found = memchr::memmem::find(&whole.as_bytes()[start..], sought.as_bytes());
                self.store.budget.spend(found.unwrap_or(whole.len()) / 8);
                return Ok(Some(self.store.int(found.map_or(-1, |found| (start + found) as i64))));
            }
        };
        let result = self.store.name(&result);
        Ok(Some(self.store.literal(result, is_code)))
    }
}
