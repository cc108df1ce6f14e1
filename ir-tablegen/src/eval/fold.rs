//! Computing operators whose operands are known.

use std::cmp::Ordering;

use super::Evaluator;
use super::substitute::Substitution;
use crate::fault::{Fallible, fail};
use crate::limits::{Limit, MAX_ELEMENTS, MAX_VALUE_SIZE};
use crate::operator::Operator;
use crate::store::{Head, Name, RecordId, Term, Terms, Ty};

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
pub(super) type Folded = Fallible<Option<Term>>;

/// The contents of an option, without which an operator must wait.
macro_rules! known {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}
pub(super) use known;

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

fn check_count(count: u128) -> Fallible<usize> {
    if count > MAX_ELEMENTS as u128 { Err(Limit::Elements.into()) } else { Ok(count as usize) }
}

fn check_length(length: usize) -> Fallible {
    if length > MAX_VALUE_SIZE { Err(Limit::ValueSize.into()) } else { Ok(()) }
}

/// The numbers from `first` to `last`, upwards or downwards.
pub(super) fn through(first: i64, last: i64) -> Fallible<impl Iterator<Item = i64>> {
    let count = check_count(u128::from(first.abs_diff(last)) + 1)? as i64;
    Ok((0..count).map(move |step| if first <= last { first + step } else { first - step }))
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
            Exists => {
                let found = self.find_def(known!(self.store.as_name(first)), occasion);
                let answer = found.map(|def| self.store.def_term(def)).map(|def| self.store.ty(def));
                let answer = answer.map(|ty| self.store.is_subtype(ty, written));
                Ok(answer.or(occasion.is_final.then_some(false)).map(|answer| self.store.int(answer.into())))
            }
            Instances if occasion.record.is_some() && !occasion.is_final => Ok(None),
            Instances => self.fold_instances(first, written),
            Match => self.fold_match(first, operands[1]),
            Repr => self.store.is_concrete(first).then(|| self.repr(first)).transpose(),
            Subst => self.fold_subst(first, operands[1], operands[2]),
            StrConcat | Interleave | Substr | Find | ToLower | ToUpper => self.fold_string(operator, operands),
            Range | Through => self.fold_range(operands),
            ListSplat => match known!(self.store.as_int(operands[1]).filter(|_| first != Term::UNSET)) {
                count @ 0.. => {
                    Ok(Some(self.store.list(self.store.ty(first), &vec![first; check_count(count as u128)?])))
                }
                count => fail!("`!listsplat` cannot make {count} copies"),
            },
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

/// Records.
impl Evaluator {
    /// The def called `name`. A def finds itself only when it is complete, and so has its last class.
    fn find_def(&self, name: Name, occasion: Occasion) -> Option<RecordId> {
        let itself =
            || occasion.record.filter(|&record| occasion.is_final && self.store.known_name(record) == Some(name));
        self.store.defs.get(&name).copied().or_else(itself)
    }

    fn fold_cast(&mut self, term: Term, target: Ty, occasion: Occasion) -> Folded {
        if target == Ty::STRING {
            if let Some(def) = self.store.as_def(term) {
                return Ok(self.store.known_name(def).map(|name| self.store.literal(name, false)));
            }
            if let Some(value) = self.store.as_int(term) {
                return Ok(Some(self.store.string(itoa::Buffer::new().format(value))));
            }
        }
        let Some(name) = self.store.as_name(term).filter(|_| self.store.classes_of(target).is_some()) else {
            return Ok(self.store.convert(term, target));
        };
        let def = match self.find_def(name, occasion) {
            Some(def) => self.store.def_term(def),
            None if occasion.is_final => fail!("there is no def `{}` for `!cast` to find", self.store.text(name)),
            None => return Ok(None),
        };
        if !self.store.is_subtype(self.store.ty(def), target) {
            fail!("cannot cast {} to `{}`", self.describe(def), self.store.show_type(target));
        }
        Ok(Some(def))
    }

    fn is_a(&self, term: Term, wanted: Ty) -> Option<bool> {
        if self.store.is_convertible(self.store.ty(term), wanted) {
            return Some(true);
        }
        // A record that is not known yet may have more classes than its type says.
        let may_be = term == Term::UNSET || (self.store.classes_of(wanted).is_some() && !self.store.is_concrete(term));
        (!may_be).then_some(false)
    }

    /// `record.name`, which is of type `ty`, as part of the record `owner`.
    pub(super) fn field_of(&mut self, record: Term, name: Name, ty: Ty, owner: Option<RecordId>) -> Fallible<Term> {
        if let Some(def) = self.store.as_def(record) {
            if Some(def) == owner {
                fail!("`{}` cannot read its own field `{}` through its name", self.label(def), self.store.text(name));
            }
            if let Some(field) = self.store[def].fields.named(name).filter(|field| self.store.is_concrete(field.value))
            {
                return Ok(field.value);
            }
        }
        Ok(self.store.term(Head::FieldOf(name), ty, &[record]))
    }
}

/// Strings.
impl Evaluator {
    fn fold_subst(&mut self, target: Term, replacement: Term, subject: Term) -> Folded {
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

    fn fold_string(&mut self, operator: Operator, operands: &[Term]) -> Folded {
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
                let (elements, separator) = (known!(store.as_list(operands[0])), known!(text(1)));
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
                let (whole, sought) = (known!(text(0)), known!(text(1)));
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

/// Lists.
impl Evaluator {
    pub(super) fn int_list(&mut self, numbers: impl IntoIterator<Item = i64>) -> Term {
        let elements: Terms = numbers.into_iter().map(|number| self.store.int(number)).collect();
        self.store.list(Ty::INT, &elements)
    }

    /// `first...last`, or `!range(start, end, step)`.
    fn fold_range(&mut self, operands: &[Term]) -> Folded {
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

    fn fold_list(&mut self, operator: Operator, operands: &[Term]) -> Folded {
        let store = &self.store;
        let elements = known!(store.as_list(operands[0]));
        let mut element_type = known!(store.element_type(store.ty(operands[0])));
        // An index past the end is no error unless a def needs the result. LLVM's own files rely on that.
        let element = |index: Term| elements.get(usize::try_from(store.as_int(index)?).ok()?).copied();
        let (mut result, mut work) = (Terms::new(), 0);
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

    fn fold_loop(&mut self, operator: Operator, ty: Ty, operands: &[Term], record: Option<RecordId>) -> Folded {
        let (first, domain, body) = (operands[0], operands[1], operands[operands.len() - 1]);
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
