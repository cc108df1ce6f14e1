//! Ranges: of bits, of list indices, and of the values of a loop.

use super::Evaluator;
use super::fold::{Occasion, through};
use crate::fault::{Fallible, OrAt, fail};
use crate::limits::{Limit, MAX_ELEMENTS};
use crate::operator::Operator;
use crate::source_map::Offset;
use crate::store::{Head, Term, Terms, Ty};
use crate::syntax::ast::{Domain, Expr, Range};

impl Evaluator {
    fn bound(&self, term: Term, at: Offset) -> Fallible<i64> {
        match self.store.head(term) {
            Head::Int(value @ 0..) => Ok(value),
            Head::Int(value) => fail!(at => "a range cannot include the negative number {value}"),
            _ => fail!(at => "expected an integer that is known here, found {}", self.describe(term)),
        }
    }

    /// The numbers of `range`, whose first value is `first`.
    fn numbers_from(&mut self, first: Term, range: &Range<'_>) -> Fallible<impl Iterator<Item = i64> + use<>> {
        let first = self.bound(first, range.first.at)?;
        let last = match &range.last {
            Some(last) => self.value(last, None).and_then(|term| self.bound(term, last.at))?,
            None => first,
        };
        through(first, last).or_at(range.first.at)
    }

    fn numbers(&mut self, ranges: &[Range<'_>]) -> Fallible<Vec<i64>> {
        let mut numbers = Vec::new();
        for range in ranges {
            let first = self.value(&range.first, None)?;
            numbers.extend(self.numbers_from(first, range)?);
            if numbers.len() > MAX_ELEMENTS {
                return Err(Limit::Elements).or_at(range.first.at);
            }
        }
        self.store.budget.spend(numbers.len());
        Ok(numbers)
    }

    /// The positions that `ranges` name, starting with the last written, which takes the lowest bit.
    pub(super) fn bit_positions(&mut self, ranges: &[Range<'_>]) -> Fallible<Vec<usize>> {
        Ok(self.numbers(ranges)?.into_iter().rev().map(|number| number.try_into().unwrap_or(usize::MAX)).collect())
    }

    /// `term{ranges}`
    pub(super) fn bit_range(&mut self, term: Term, ranges: &[Range<'_>]) -> Fallible<Term> {
        let positions = self.bit_positions(ranges)?;
        let width = match (self.store.head(term), self.store.width(self.store.ty(term))) {
            (Head::Int(_), _) => 64,
            (_, Some(width)) => width,
            _ => fail!("bits can be picked from `bits` or a known integer, not from {}", self.describe(term)),
        };
        if let Some(position) = positions.iter().find(|&&position| position >= width) {
            fail!("{} has no bit {position}", self.describe(term));
        }
        let bits: Terms = positions.into_iter().map(|position| self.store.bit_of(term, position)).collect();
        Ok(self.store.bits(&bits))
    }

    fn index(&mut self, expr: &Expr<'_>, may_be_list: bool) -> Fallible<Term> {
        let term = self.value(expr, None)?;
        match self.store.ty(term) {
            Ty::INT => Ok(term),
            Ty::INT_LIST if may_be_list => Ok(term),
            _ => fail!(expr.at => "expected an index of type `int`, found {}", self.describe(term)),
        }
    }

    /// `list[ranges]`
    pub(super) fn subscript(
        &mut self,
        list: Term,
        ranges: &[Range<'_>],
        has_comma: bool,
        at: Offset,
    ) -> Fallible<Term> {
        let ty = self.store.ty(list);
        let Some(element) = self.store.element_type(ty) else { fail!("{} is not a list", self.describe(list)) };
        let operate = |this: &mut Self, operator: Operator, ty, operands: [Term; 2]| {
            this.operate(operator.head(Ty::UNSET, Some(at)), ty, &operands, Occasion::reading(None))
        };
        let mut pieces = Terms::new();
        for range in ranges {
            let first = self.index(&range.first, range.last.is_none())?;
            pieces.push(match &range.last {
                Some(last) => {
                    let last = self.index(last, false)?;
                    operate(self, Operator::Through, Ty::INT_LIST, [first, last])?
                }
                None => first,
            });
        }
        if !has_comma && self.store.ty(pieces[0]) == Ty::INT {
            return operate(self, Operator::Element, element, [list, pieces[0]]);
        }
        // Single indices that stand together become one list.
        let runs: Vec<_> =
            pieces.chunk_by(|&left, &right| [left, right].map(|term| self.store.ty(term)) == [Ty::INT; 2]).collect();
        let mut indices = None;
        for run in runs {
            let run = if self.store.ty(run[0]) == Ty::INT { self.store.list(Ty::INT, run) } else { run[0] };
            indices = Some(indices.map_or(Ok(run), |before| self.join(Operator::ListConcat, before, run))?);
        }
        operate(self, Operator::Slice, ty, [list, indices.expect("a subscript has an index")])
    }

    /// The list that a `foreach` runs over, and the type of its elements.
    pub(super) fn domain(&mut self, domain: &Domain<'_>) -> Fallible<(Term, Ty)> {
        let numbers = match domain {
            Domain::Ranges(ranges) => self.numbers(ranges)?,
            Domain::Single(range) => {
                let first = self.value(&range.first, None)?;
                if let (Some(element), None) = (self.store.element_type(self.store.ty(first)), &range.last) {
                    return Ok((first, element));
                }
                self.numbers_from(first, range)?.collect()
            }
        };
        Ok((self.int_list(numbers), Ty::INT))
    }
}
