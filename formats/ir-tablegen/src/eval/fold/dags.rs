//! Computing the operators on dags.

use super::Folded;
use crate::eval::Evaluator;
use crate::fault::{Fallible, fail};
use crate::operator::Operator;
use crate::store::{RecordId, Term, Terms, Ty};

impl Evaluator {
    /// A string or `?` as the name of a part of a dag.
    fn as_dag_name(&self, term: Term) -> Option<Term> {
        (term == Term::UNSET || self.store.as_name(term).is_some()).then_some(term)
    }

    /// `!dag(operator, values, names)`
    pub(super) fn fold_new_dag(&mut self, operator: Term, values: Term, names: Term) -> Option<Term> {
        let count = self.store.as_list(values).or(self.store.as_list(names))?.len();
        let column = |list: Term| match self.store.as_list(list) {
            Some(elements) => (elements.len() == count).then(|| elements.to_vec()),
            None => (list == Term::UNSET).then(|| vec![Term::UNSET; count]),
        };
        let mut parts = vec![operator, Term::UNSET];
        for (value, name) in column(values)?.into_iter().zip(column(names)?) {
            parts.extend([value, self.as_dag_name(name)?]);
        }
        Some(self.store.dag(&parts))
    }

    /// Where among `parts` the argument is that an index or a name picks.
    fn argument_position(&self, parts: &[Term], key: Term) -> Fallible<Option<usize>> {
        let arguments = parts[2..].as_chunks::<2>().0;
        let index = if let Some(name) = self.store.as_name(key) {
            match arguments.iter().position(|argument| self.store.as_name(argument[1]) == Some(name)) {
                Some(index) => index,
                None => fail!("the dag has no argument `${}`", self.store.text(name)),
            }
        } else {
            match known!(self.store.as_int(key)) {
                index if (0..arguments.len() as i64).contains(&index) => index as usize,
                index => fail!("a dag with {} has no index {index}", ir_core::counted(arguments.len(), "argument")),
            }
        };
        Ok(Some(2 + 2 * index))
    }

    /// An operator whose first operand is a dag, and whose result is of type `ty`.
    pub(super) fn fold_dag(&mut self, operator: Operator, ty: Ty, operands: &[Term]) -> Folded {
        let mut parts = Terms::from_slice(known!(self.store.as_dag(operands[0])));
        self.store.budget.spend(parts.len());
        let picked = || self.argument_position(&parts, operands[1]);
        match operator {
            Operator::GetDagOp => {
                if parts[0] != Term::UNSET && !self.store.is_subtype(self.store.ty(parts[0]), ty) {
                    let wanted = self.store.show_type(ty);
                    fail!("`!getdagop` expects an operator of type `{wanted}`, found {}", self.describe(parts[0]));
                }
                return Ok(Some(parts[0]));
            }
            Operator::GetDagOpName => return Ok(Some(parts[1])),
            Operator::GetDagName => return Ok(picked()?.map(|position| parts[position + 1])),
            Operator::GetDagArg => {
                let argument = parts[known!(picked()?)];
                return Ok(Some(if self.store.is_convertible(self.store.ty(argument), ty) {
                    argument
                } else {
                    Term::UNSET
                }));
            }
            Operator::SetDagOp => {
                known!(self.store.as_def(operands[1]));
                // The name was that of the old operator.
                parts[..2].copy_from_slice(&[operands[1], Term::UNSET]);
            }
            Operator::SetDagOpName => parts[1] = known!(self.as_dag_name(operands[1])),
            Operator::SetDagArg => {
                let position = known!(picked()?);
                parts[position] = operands[2];
            }
            Operator::SetDagName => {
                let position = known!(picked()?);
                parts[position + 1] = known!(self.as_dag_name(operands[2]));
            }
            _ => {
                let more = known!(self.store.as_dag(operands[1]));
                let operators = [parts[0], more[0]];
                if operators.iter().any(|&term| term != Term::UNSET && self.store.as_def(term).is_none()) {
                    return Ok(None);
                }
                if parts[0] != more[0] && !operators.contains(&Term::UNSET) {
                    let [left, right] = operators.map(|term| self.quote(term));
                    fail!("`!con` cannot join dags with the different operators `{left}` and `{right}`");
                }
                for position in [0, 1] {
                    if parts[position] == Term::UNSET {
                        parts[position] = more[position];
                    }
                }
                parts.extend_from_slice(&more[2..]);
            }
        }
        Ok(Some(self.store.dag(&parts)))
    }

    /// `!foreach` over the operator and the arguments of a dag, and over those of the dags among them.
    pub(super) fn map_dag(
        &mut self,
        variable: Term,
        dag: Term,
        body: Term,
        record: Option<RecordId>,
    ) -> Fallible<Term> {
        let mut parts = Terms::from_slice(self.store.children(dag));
        for (position, part) in parts.iter_mut().step_by(2).enumerate() {
            *part = match self.store.as_dag(*part) {
                Some(_) if position > 0 => self.deeper(|this| this.map_dag(variable, *part, body, record))?,
                _ => self.apply(body, &[(variable, *part)], record)?,
            };
        }
        Ok(self.store.dag(&parts))
    }
}
