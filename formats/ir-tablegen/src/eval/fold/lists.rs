//! Computing ranges and the operators on lists.

use super::Folded;
use crate::eval::Evaluator;
use crate::eval::substitute::Substitution;
use crate::fault::{Fallible, fail};
use crate::limits::{Limit, MAX_ELEMENTS};
use crate::operator::Operator;
use crate::store::{Head, RecordId, Term, Terms, Ty};

fn check_count(count: u128) -> Fallible<usize> {
    if count > MAX_ELEMENTS as u128 { Err(Limit::Elements.into()) } else { Ok(count as usize) }
}

/// The numbers from `first` to `last`, upwards or downwards.
pub(in crate::eval) fn through(first: i64, last: i64) -> Fallible<impl Iterator<Item = i64>> {
    let count = check_count(u128::from(first.abs_diff(last)) + 1)? as i64;
    Ok((0..count).map(move |step| if first <= last { first + step } else { first - step }))
}

impl Evaluator {
    pub(in crate::eval) fn int_list(&mut self, numbers: impl IntoIterator<Item = i64>) -> Term {
        let elements: Terms = numbers.into_iter().map(|number| self.store.int(number)).collect();
        self.store.list(Ty::INT, &elements)
    }

    /// `first...last`, or `!range(start, end, step)`.
    pub(super) fn fold_range(&mut self, operands: &[Term]) -> Folded {
        let [start, end] = [known!(self.store.as_int(operands[0])), known!(self.store.as_int(operands[1]))];
        let Some(&step) = operands.get(2) else { return Ok(Some(self.int_list(through(start, end)?))) };
        let step = known!(self.store.as_int(step));
        if step == 0 {
            fail!("the step of `!range` cannot be 0");
        }
        let distance = if (start < end) == (step > 0) { start.abs_diff(end) } else { 0 };
        let count = check_count(distance.div_ceil(step.unsigned_abs()).into())? as i64;
        Ok(Some(self.int_list((0..count).map(|position| start.wrapping_add(position.wrapping_mul(step))))))
    }

    pub(super) fn fold_splat(&mut self, element: Term, count: Term) -> Folded {
        match known!(self.store.as_int(count).filter(|_| element != Term::UNSET)) {
            count @ 0.. => {
                Ok(Some(self.store.list(self.store.ty(element), &vec![element; check_count(count as u128)?])))
            }
            count => fail!("`!listsplat` cannot make {count} copies"),
        }
    }

    pub(super) fn fold_list(&mut self, operator: Operator, operands: &[Term]) -> Folded {
        let store = &self.store;
        let elements = known!(store.as_list(operands[0]));
        let mut element_type = known!(store.element_type(store.ty(operands[0])));
        // An index past the end is no error unless a def needs the result. LLVM's own files rely on that.
        let element = |index: Term| elements.get(usize::try_from(store.as_int(index)?).ok()?).copied();
        let mut result = Terms::new();
        let mut work = 0;
        match operator {
            Operator::Head | Operator::Tail if elements.is_empty() => {
                fail!("an empty list has no `{}`", operator.spelling())
            }
            Operator::Head => return Ok(Some(elements[0])),
            Operator::Tail => result.extend_from_slice(&elements[1..]),
            Operator::Element => return Ok(element(operands[1])),
            Operator::Slice => {
                for &index in known!(store.as_list(operands[1])) {
                    result.push(known!(element(index)));
                }
            }
            Operator::ListConcat => result.extend(elements.iter().chain(known!(store.as_list(operands[1]))).copied()),
            Operator::ListRemove => {
                let unwanted: rustc_hash::FxHashSet<_> =
                    known!(store.as_list(operands[1])).iter().filter_map(|&term| self.identity(term)).collect();
                work = elements.len() + store.children(operands[1]).len();
                let is_wanted = |&term: &Term| self.identity(term).is_none_or(|key| !unwanted.contains(&key));
                result.extend(elements.iter().copied().filter(is_wanted));
            }
            _ => {
                let Some(inner) = store.element_type(element_type) else { return Ok(Some(operands[0])) };
                (element_type, work) = (inner, elements.len());
                for &list in elements {
                    result.extend_from_slice(known!(store.as_list(list)));
                }
            }
        }
        self.store.budget.spend(work);
        Ok(Some(self.store.list(element_type, &result)))
    }

    /// What two terms share exactly if `!eq` holds for them.
    fn identity(&self, term: Term) -> Option<Head> {
        match self.store.head(term) {
            Head::String { text, .. } => Some(Head::String { text, is_code: false }),
            def @ Head::Def(_) => Some(def),
            _ => self.store.as_int(term).map(Head::Int),
        }
    }

    /// `body` with values for the variables that the strings in `bindings` name.
    pub(super) fn apply(&mut self, body: Term, bindings: &[(Term, Term)], record: Option<RecordId>) -> Fallible<Term> {
        let mut with = Substitution::new(record);
        for &(variable, value) in bindings {
            with.bind(self.store.as_name(variable).expect("a bound variable is a string"), value);
        }
        self.store.budget.spend(1);
        self.substitute(body, &mut with)
    }

    pub(super) fn fold_loop(
        &mut self,
        operator: Operator,
        ty: Ty,
        operands: &[Term],
        record: Option<RecordId>,
    ) -> Folded {
        let first = operands[0];
        let domain = operands[1];
        let body = operands[operands.len() - 1];
        if operator == Operator::Foreach && self.store.as_dag(domain).is_some() {
            return self.map_dag(first, domain, body, record).map(Some);
        }
        let elements = Terms::from_slice(known!(self.store.as_list(domain)));
        if operator == Operator::Foldl {
            let step = |sum, element| self.apply(body, &[(operands[2], sum), (operands[3], element)], record);
            return elements.into_iter().try_fold(first, step).map(Some);
        }
        let mut results = Terms::new();
        for element in elements {
            let result = self.apply(body, &[(first, element)], record)?;
            if operator == Operator::Foreach {
                results.push(result);
            } else if known!(self.store.as_int(result)) != 0 {
                results.push(element);
            }
        }
        Ok(Some(self.store.term(Head::List, ty, &results)))
    }
}
