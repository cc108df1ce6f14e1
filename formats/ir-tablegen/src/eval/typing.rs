//! The types of operators: what their operands may be, and what they give.

use super::Evaluator;
use super::fold::Occasion;
use crate::fault::{Fallible, OrAt, fail};
use crate::operator::Operator;
use crate::source_map::Offset;
use crate::store::{Shape, Store, Term, Terms, Ty};
use crate::syntax::ast::{Expr, ExprKind, Type};

/// What an operand may be: a description for messages, and a test of its type.
#[derive(Clone, Copy)]
struct Want(&'static str, fn(&Store, Ty) -> bool);

fn is_list(store: &Store, ty: Ty) -> bool {
    store.element_type(ty).is_some()
}

fn is_number(store: &Store, ty: Ty) -> bool {
    store.is_convertible(ty, Ty::INT)
}

const ANY: Want = Want("any value", |_, _| true);
const TYPED: Want = Want("a value that has a type", |_, ty| ty != Ty::UNSET);
const NUMBER: Want = Want("a number", is_number);
const INT: Want = Want("an `int`", |_, ty| ty == Ty::INT);
const POSITION: Want = Want("an `int`", |_, ty| matches!(ty, Ty::INT | Ty::UNSET));
const STRING: Want = Want("a string", |_, ty| ty == Ty::STRING);
const DAG: Want = Want("a dag", |_, ty| ty == Ty::DAG);
const LIST: Want = Want("a list", is_list);
const RECORD: Want = Want("a record", |store, ty| store.classes_of(ty).is_some());
const KEY: Want = Want("an index or a name", |store, ty| ty == Ty::STRING || is_number(store, ty));
const NAME: Want = Want("a string or `?`", |_, ty| matches!(ty, Ty::STRING | Ty::UNSET));
const SIZED: Want =
    Want("a list, a string or a dag", |store, ty| is_list(store, ty) || matches!(ty, Ty::STRING | Ty::DAG));
const ORDERED: Want = Want("a number or a string", KEY.1);
const COMPARABLE: Want = Want("a number, a string or a record", |store, ty| KEY.1(store, ty) || RECORD.1(store, ty));
const JOINABLE: Want = Want("a list of strings or numbers", |store, ty| {
    store.element_type(ty).is_some_and(|element| KEY.1(store, element))
});
const VALUES: Want = Want("a list or `?`", |store, ty| ty == Ty::UNSET || is_list(store, ty));
const NAMES: Want =
    Want("a list of strings or `?`", |store, ty| ty == Ty::UNSET || store.element_type(ty) == Some(Ty::STRING));
const COUNTED: Want = Want("an `int` or a list", |store, ty| ty == Ty::INT || is_list(store, ty));
const TRAVERSABLE: Want = Want("a list or a dag", |store, ty| ty == Ty::DAG || is_list(store, ty));

/// What the operands of `operator` may be, the last entry standing for all further ones, and its type
/// unless that depends on them.
fn signature(operator: Operator) -> (&'static [Want], Option<Ty>) {
    use Operator::*;
    match operator {
        Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => (&[NUMBER], Some(Ty::INT)),
        Not | LogTwo | Initialized | IsA => (&[ANY], Some(Ty::INT)),
        Eq | Ne => (&[COMPARABLE], Some(Ty::BIT)),
        Lt | Le | Gt | Ge => (&[ORDERED], Some(Ty::BIT)),
        Size | Empty => (&[SIZED], Some(Ty::INT)),
        Exists => (&[STRING], Some(Ty::INT)),
        Match => (&[STRING], Some(Ty::BIT)),
        Repr | ToLower | ToUpper => (&[ANY], Some(Ty::STRING)),
        StrConcat => (&[STRING], Some(Ty::STRING)),
        Interleave => (&[JOINABLE, STRING], Some(Ty::STRING)),
        Substr => (&[NAME, POSITION], Some(Ty::STRING)),
        Find => (&[NAME, NAME, POSITION], Some(Ty::INT)),
        Range => (&[COUNTED, INT], Some(Ty::INT_LIST)),
        Con => (&[DAG], Some(Ty::DAG)),
        Dag => (&[ANY, VALUES, NAMES], Some(Ty::DAG)),
        GetDagOpName => (&[DAG], Some(Ty::STRING)),
        GetDagName => (&[DAG, NUMBER], Some(Ty::STRING)),
        SetDagOp => (&[DAG, RECORD], Some(Ty::DAG)),
        SetDagOpName => (&[DAG, STRING], Some(Ty::DAG)),
        SetDagArg => (&[DAG, KEY, ANY], Some(Ty::DAG)),
        SetDagName => (&[DAG, KEY, NAME], Some(Ty::DAG)),
        GetDagOp | GetDagArg => (&[DAG, KEY], None),
        Instances => (&[STRING], None),
        Head | Tail | ListFlatten | ListConcat | ListRemove => (&[LIST], None),
        ListSplat => (&[TYPED, INT], None),
        Subst => (&[ANY, ANY, TYPED], None),
        Cast | If | Cond | Foreach | Filter | Foldl | Element | Slice | Through => (&[ANY], None),
    }
}

/// Whether llvm-tblgen holds the result against the type that its place asks for even when a suffix
/// follows, as in `string s = !add(1, 2) # "x"`.
fn checks_its_place(operator: Operator) -> bool {
    use Operator::*;
    matches!(operator, Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl | Eq | Ne | Lt | Le | Gt | Ge)
}

impl Evaluator {
    /// The term for `!operator<written>(exprs)`.
    pub(super) fn operation(
        &mut self,
        operator: Operator,
        written: Option<&Type<'_>>,
        exprs: &[Expr<'_>],
        expected: Option<Ty>,
        at: Offset,
    ) -> Fallible<Term> {
        let written = written.map_or(Ok(Ty::UNSET), |ty| self.ty(ty))?;
        let (mut operands, ty) = match operator {
            Operator::Foreach | Operator::Filter => self.traversal(operator, exprs, expected)?,
            Operator::Foldl => self.reduction(exprs)?,
            _ => self.plain_operands(operator, written, exprs, expected)?,
        };
        if let Some(expected) =
            expected.filter(|&expected| checks_its_place(operator) && !self.store.is_convertible(ty, expected))
        {
            let [expected, ty] = [expected, ty].map(|ty| self.store.show_type(ty));
            fail!("expected a value of type `{expected}`, but `{}` gives one of type `{ty}`", operator.spelling());
        }
        self.add_defaults(operator, &mut operands)?;
        // Equal casts must be one term: as arguments of a class, they give one anonymous record.
        let head = operator.head(written, Some(at).filter(|_| operator != Operator::Cast));
        let occasion = Occasion::reading(self.record);
        if *operator.signature().0.end() != usize::MAX || operator == Operator::Cond {
            return self.operate(head, ty, &operands, occasion);
        }
        let last = operands.pop().expect("the grammar counts operands");
        operands.iter().rev().try_fold(last, |right, &left| self.operate(head, ty, &[left, right], occasion))
    }

    fn operand(&mut self, operator: Operator, expr: &Expr<'_>, want: Want, expected: Option<Ty>) -> Fallible<Term> {
        let term = self.value(expr, expected)?;
        if !want.1(&self.store, self.store.ty(term)) {
            fail!(expr.at => "`{}` expects {} here, found {}", operator.spelling(), want.0, self.describe(term));
        }
        Ok(term)
    }

    /// The operands and the type of an operator that binds no variable.
    fn plain_operands(
        &mut self,
        operator: Operator,
        written: Ty,
        exprs: &[Expr<'_>],
        expected: Option<Ty>,
    ) -> Fallible<(Terms, Ty)> {
        use Operator::*;
        let (wants, fixed) = signature(operator);
        let is_list_operator = matches!(operator, ListConcat | ListRemove);
        // The type of the operands that must agree with each other.
        let mut shared = expected.filter(|_| is_list_operator);
        let mut operands = Terms::new();
        for (position, expr) in exprs.iter().enumerate() {
            let (must_agree, hint) = match operator {
                ListConcat | ListRemove | Eq | Ne | Lt | Le | Gt | Ge => (true, shared),
                If if position > 0 => (true, expected),
                Cond if position % 2 == 1 => (true, expected),
                Subst if position > 0 => (false, expected),
                _ => (false, None),
            };
            let operand = self.operand(operator, expr, wants[position.min(wants.len() - 1)], hint)?;
            if must_agree {
                shared = self.widen(shared, operand).or_at(expr.at)?;
            }
            operands.push(operand);
        }
        if matches!(operator, Exists | Instances | GetDagOp)
            && !matches!(self.store.shape(written), Shape::Record(_) | Shape::Unset)
        {
            fail!("`{}` expects a class, found `{}`", operator.spelling(), self.store.show_type(written));
        }
        if operator == Dag && operands[1..] == [Term::UNSET; 2] {
            fail!("`!dag` needs a list of arguments or a list of names");
        }
        let first = operands.first().map_or(Ty::UNSET, |&operand| self.store.ty(operand));
        let ty = match operator {
            GetDagOp if written == Ty::UNSET => Some(Ty::ANY_RECORD),
            Cast | GetDagOp | GetDagArg => Some(written),
            Instances => Some(self.store.list_type(written)),
            ListSplat => Some(self.store.list_type(first)),
            Head => self.store.element_type(first),
            Tail => Some(first),
            ListFlatten => self.store.element_type(first).filter(|&inner| is_list(&self.store, inner)).or(Some(first)),
            Subst => Some(self.store.ty(operands[2])),
            _ => fixed.or(shared),
        };
        match ty {
            Some(ty) => Ok((operands, ty)),
            None => fail!("every result of this `{}` is `?`, so it has no type", operator.spelling()),
        }
    }

    /// Fills in the operands that may be left out.
    fn add_defaults(&mut self, operator: Operator, operands: &mut Terms) -> Fallible {
        match (operator, operands.len()) {
            (Operator::Instances, 0) => operands.push(self.store.string(".*")),
            (Operator::Substr, 2) => operands.push(self.store.int(i64::MAX)),
            (Operator::Find, 2) => operands.push(self.store.int(0)),
            (Operator::Range, count) => {
                if self.store.ty(operands[0]) != Ty::INT {
                    if count > 1 {
                        fail!("`!range` of a list takes no further operand");
                    }
                    let size = Operator::Size.head(Ty::UNSET, None);
                    operands[0] = self.operate(size, Ty::INT, &operands[..1], Occasion::reading(None))?;
                }
                if count == 1 {
                    operands.insert(0, self.store.int(0));
                }
                if count < 3 {
                    operands.push(self.store.int(1));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Adds the variable that `expr` names to the innermost scope, and gives its name as a string.
    fn bind_variable(&mut self, expr: &Expr<'_>, ty: Ty) -> Fallible<Term> {
        let ExprKind::Word(text) = expr.kind else { fail!(expr.at => "expected the name of a new variable") };
        let name = self.store.name(text);
        self.add_operator_variable(name, ty).or_at(expr.at)?;
        Ok(self.store.literal(name, false))
    }

    /// `!foreach(variable, domain, body)` or `!filter(variable, list, body)`
    fn traversal(&mut self, operator: Operator, exprs: &[Expr<'_>], expected: Option<Ty>) -> Fallible<(Terms, Ty)> {
        let is_filter = operator == Operator::Filter;
        let domain = self.operand(operator, &exprs[1], if is_filter { LIST } else { TRAVERSABLE }, None)?;
        let element = self.store.element_type(self.store.ty(domain));
        if let Some(expected) = expected.filter(|&ty| element.is_some() && !is_list(&self.store, ty)) {
            fail!(
                "expected a value of type `{}`, but `{}` gives a list",
                self.store.show_type(expected),
                operator.spelling()
            );
        }
        let hint = element.and(expected).and_then(|ty| self.store.element_type(ty)).filter(|_| !is_filter);
        self.scoped(|this| {
            let variable = this.bind_variable(&exprs[0], element.unwrap_or(Ty::DAG))?;
            let body = this.operand(operator, &exprs[2], if element.is_some() { TYPED } else { ANY }, hint)?;
            let is_mapping = element.is_some() && !is_filter;
            let ty = if is_mapping { this.store.list_type(this.store.ty(body)) } else { this.store.ty(domain) };
            Ok((Terms::from_slice(&[variable, domain, body]), ty))
        })
    }

    /// `!foldl(start, list, accumulator, variable, body)`
    fn reduction(&mut self, exprs: &[Expr<'_>]) -> Fallible<(Terms, Ty)> {
        let start = self.operand(Operator::Foldl, &exprs[0], TYPED, None)?;
        let list = self.operand(Operator::Foldl, &exprs[1], LIST, None)?;
        let ty = self.store.ty(start);
        let element = self.store.element_type(self.store.ty(list)).unwrap_or(Ty::UNSET);
        self.scoped(|this| {
            let accumulator = this.bind_variable(&exprs[2], ty)?;
            let variable = this.bind_variable(&exprs[3], element)?;
            let body = this.value(&exprs[4], None)?;
            if this.store.ty(body) != ty {
                let wanted = this.store.show_type(ty);
                let found = this.describe(body);
                fail!(exprs[4].at => "`!foldl` starts with a `{wanted}` and each step must give one, found {found}");
            }
            Ok((Terms::from_slice(&[start, list, accumulator, variable, body]), ty))
        })
    }
}
