//! Computing operators whose operands are known.

/// The contents of an option, without which an operator must wait.
macro_rules! known {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}

mod dags;
mod lists;
mod records;
mod regex;
mod strings;

use std::cmp::Ordering;

pub(super) use lists::through;

use super::Evaluator;
use crate::fault::{Fallible, fail};
use crate::limits::{Limit, MAX_VALUE_SIZE};
use crate::operator::Operator;
use crate::store::{Head, RecordId, Term, Ty};

/// When an operator is computed.
#[derive(Clone, Copy)]
pub(super) struct Occasion {
    /// The record that it is part of.
    pub record: Option<RecordId>,
    /// Whether a def that does not exist now is missing for good.
    pub is_final: bool,
}

impl Occasion {
    pub fn reading(record: Option<RecordId>) -> Self {
        Self { record, is_final: false }
    }
}

/// The result of an operator, or `None` if it must wait.
type Folded = Fallible<Option<Term>>;

fn arithmetic(operator: Operator, left: i64, right: i64) -> Fallible<i64> {
    Ok(match operator {
        Operator::Add => left.wrapping_add(right),
        Operator::Sub => left.wrapping_sub(right),
        Operator::Mul => left.wrapping_mul(right),
        Operator::And => left & right,
        Operator::Or => left | right,
        Operator::Xor => left ^ right,
        Operator::Div if right == 0 => fail!("`!div` divides {left} by zero"),
        Operator::Div => match left.checked_div(right) {
            Some(quotient) => quotient,
            None => fail!("{left} divided by {right} does not fit in 64 bits"),
        },
        _ if !(0..64).contains(&right) => fail!("`{}` can shift by 0 to 63 bits, not by {right}", operator.spelling()),
        Operator::Shl => left << right,
        Operator::Sra => left >> right,
        _ => (left.cast_unsigned() >> right).cast_signed(),
    })
}

fn check_length(length: usize) -> Fallible {
    if length > MAX_VALUE_SIZE { Err(Limit::ValueSize.into()) } else { Ok(()) }
}

impl Evaluator {
    /// The result of the operation `head`, or if that must wait, the operation as a term of type `ty`.
    pub(super) fn operate(&mut self, head: Head, ty: Ty, operands: &[Term], occasion: Occasion) -> Fallible<Term> {
        let Head::Operation { operator, written, at } = head else { unreachable!("only operations are computed") };
        let folded = self.fold(operator, written, ty, operands, occasion).and_then(|folded| {
            let term = folded.unwrap_or_else(|| self.store.term(head, ty, operands));
            self.store.budget.check()?;
            Ok(term)
        });
        folded.map_err(|fault| at.into_iter().fold(fault, |fault, at| fault.or_at(at)))
    }

    fn fold(&mut self, operator: Operator, written: Ty, ty: Ty, operands: &[Term], occasion: Occasion) -> Folded {
        use Operator::*;
        let first = operands[0];
        match operator {
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => {
                let [left, right] = [known!(self.store.as_int(first)), known!(self.store.as_int(operands[1]))];
                Ok(Some(self.store.int(arithmetic(operator, left, right)?)))
            }
            Not => Ok(self.store.as_int(first).map(|value| self.store.int((value == 0).into()))),
            LogTwo => match known!(self.store.as_int(first)) {
                value @ 1.. => Ok(Some(self.store.int(value.ilog2().into()))),
                value => fail!("`!logtwo` needs a positive number, not {value}"),
            },
            Eq | Ne => Ok(self.equals(first, operands[1]).map(|is_equal| Term::bit(is_equal == (operator == Eq)))),
            Lt => Ok(self.compare(first, operands[1]).map(|order| Term::bit(order.is_lt()))),
            Le => Ok(self.compare(first, operands[1]).map(|order| Term::bit(order.is_le()))),
            Gt => Ok(self.compare(first, operands[1]).map(|order| Term::bit(order.is_gt()))),
            Ge => Ok(self.compare(first, operands[1]).map(|order| Term::bit(order.is_ge()))),
            If => Ok(self.store.as_int(first).map(|condition| operands[if condition != 0 { 1 } else { 2 }])),
            Cond => self.fold_cond(ty, operands),
            Initialized => Ok(self.store.is_concrete(first).then(|| self.store.int((first != Term::UNSET).into()))),
            Size | Empty => {
                let size = match self.store.head(first) {
                    self::Head::String { text, .. } => self.store.text(text).len(),
                    self::Head::List => self.store.children(first).len(),
                    self::Head::Dag => self.store.children(first).len() / 2 - 1,
                    _ => return Ok(None),
                };
                Ok(Some(self.store.int(if operator == Size { size as i64 } else { (size == 0).into() })))
            }
            Cast => self.fold_cast(first, written, occasion),
            IsA => Ok(self.is_a(first, written).map(|answer| self.store.int(answer.into()))),
            Exists => self.fold_exists(first, written, occasion),
            Instances if occasion.record.is_some() && !occasion.is_final => Ok(None),
            Instances => self.fold_instances(first, written),
            Match => self.fold_match(first, operands[1]),
            Repr => self.store.is_concrete(first).then(|| self.repr(first)).transpose(),
            Subst => self.fold_subst(first, operands[1], operands[2]),
            StrConcat | Interleave | Substr | Find | ToLower | ToUpper => self.fold_string(operator, operands),
            Range | Through => self.fold_range(operands),
            ListSplat => self.fold_splat(first, operands[1]),
            Head | Tail | ListConcat | ListRemove | ListFlatten | Element | Slice => self.fold_list(operator, operands),
            Foreach | Filter | Foldl => self.fold_loop(operator, ty, operands, occasion.record),
            Dag => Ok(self.fold_new_dag(first, operands[1], operands[2])),
            Con | GetDagOp | GetDagOpName | GetDagArg | GetDagName | SetDagOp | SetDagOpName | SetDagArg
            | SetDagName => self.fold_dag(operator, ty, operands),
        }
    }

    fn equals(&self, left: Term, right: Term) -> Option<bool> {
        match (self.store.head(left), self.store.head(right)) {
            (Head::Def(left), Head::Def(right)) => Some(left == right),
            (Head::String { text: left, .. }, Head::String { text: right, .. }) => Some(left == right),
            _ => Some(self.store.as_int(left)? == self.store.as_int(right)?),
        }
    }

    fn compare(&self, left: Term, right: Term) -> Option<Ordering> {
        match self.store.as_str(left) {
            Some(left) => Some(left.cmp(self.store.as_str(right)?)),
            None => Some(self.store.as_int(left)?.cmp(&self.store.as_int(right)?)),
        }
    }

    fn fold_cond(&mut self, ty: Ty, cases: &[Term]) -> Folded {
        for &[condition, value] in cases.as_chunks().0 {
            if known!(self.store.as_int(condition)) != 0 {
                return Ok(self.store.coerce(value, ty).or(Some(value)));
            }
        }
        fail!("no condition of this `!cond` is true")
    }

    fn repr(&mut self, term: Term) -> Fallible<Term> {
        let mut text = String::new();
        match self.store.as_def(term) {
            Some(def) => {
                check_length(self.store[def].fields.iter().map(|field| self.store.size(field.value)).sum())?;
                self.store.write_record(&mut text, def, |_| {});
            }
            None => self.store.write_term(&mut text, term),
        }
        Ok(self.store.string(&text))
    }
}
