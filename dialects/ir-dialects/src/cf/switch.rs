//! A `cf.switch` as a list of cases.

use std::ops::Range;

use ir_core::{ApInt, Attr, Block, Ir, Location, OpState, Type, Value, Values};

use super::ops::Switch;
use crate::shared::lists::ints;

/// A block to go to, and the values for its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edge {
    pub(crate) target: Block,
    pub(crate) arguments: Values,
}

impl Edge {
    pub(crate) fn new(target: Block, arguments: &[Value]) -> Self {
        Self { target, arguments: arguments.into() }
    }
}

/// A value of the flag, and where it leads.
pub(crate) type Case = (ApInt, Edge);

impl Switch {
    /// A switch on `flag`, which is of type `ty`.
    pub(crate) fn describe(location: Location, flag: Value, ty: Type, default: &Edge, cases: &[Case]) -> OpState {
        let arguments: Values = cases.iter().flat_map(|case| case.1.arguments.iter().copied()).collect();
        let sizes: Vec<i64> = cases.iter().map(|case| case.1.arguments.len() as i64).collect();
        let values = (!cases.is_empty()).then(|| {
            Attr::dense_from_numbers(Type::vector(&[cases.len() as i64], ty), cases.iter().map(|case| case.0.clone()))
        });
        let state = Self::at(location).operand(flag).operands(&default.arguments).operands(&arguments);
        let state = state.with("case_operand_segments", Attr::int_array(Type::I32, &sizes));
        let state = state.with_optional("case_values", values.flatten()).successor(default.target);
        cases.iter().fold(state, |state, case| state.successor(case.1.target))
    }

    pub(super) fn default_edge(self, ir: &Ir) -> Edge {
        Edge::new(self.default_target(ir), self.default_arguments(ir))
    }

    /// The value of each case.
    pub(super) fn values(self, ir: &Ir) -> impl Iterator<Item = ApInt> + use<> {
        let count = self.case_targets(ir).len();
        let dense = self.case_values(ir).and_then(Attr::as_dense);
        // A splat stores its value once.
        let repeats = if dense.is_some_and(|dense| dense.is_splat()) { count } else { 1 };
        let stored = dense.into_iter().flat_map(|dense| dense.numbers());
        stored.flat_map(move |value| std::iter::repeat_n(value, repeats)).take(count)
    }

    /// The value of case number `case`.
    pub(super) fn value_of(self, ir: &Ir, case: usize) -> Option<&'static ApInt> {
        self.case_values(ir)?.as_dense()?.element(case).as_int()
    }

    /// The positions among the operands of each case's arguments.
    pub(super) fn case_ranges(self, ir: &Ir) -> impl Iterator<Item = Range<usize>> + use<> {
        ints(self.case_operand_segments(ir)).iter().scan(self.operand_range(ir, 2).start, |end, &size| {
            let start = std::mem::replace(end, *end + usize::try_from(size).unwrap_or(0));
            Some(start..*end)
        })
    }

    pub(super) fn cases(self, ir: &Ir) -> Vec<Case> {
        let edges = self.case_targets(ir).iter().zip(self.case_ranges(ir));
        self.values(ir).zip(edges.map(|(&target, range)| Edge::new(target, &self.operands(ir)[range]))).collect()
    }

    /// The number of the successor that is taken when the flag is `value`.
    pub(super) fn successor_for(self, ir: &Ir, value: &ApInt) -> usize {
        self.values(ir).position(|case| case == *value).map_or(0, |case| case + 1)
    }
}
