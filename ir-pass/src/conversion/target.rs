//! Which ops may be left after a conversion.

use ir_core::{Ir, Op, OpName};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Legality {
    Legal,
    Illegal,
    /// The target says nothing about it.
    Unknown,
}

type Test = Box<dyn Fn(&Ir, Op) -> bool + Send + Sync>;

type Decide = Box<dyn Fn(&Ir, Op) -> Option<bool> + Send + Sync>;

/// Which ops are legal. A rule for an op goes before one for its dialect, and that before the rule for all others.
#[derive(Default)]
pub struct ConversionTarget {
    ops: FxHashMap<OpName, Test>,
    dialects: Vec<(String, Test)>,
    others: Option<Decide>,
}

impl ConversionTarget {
    /// Allows these ops.
    pub fn legal_ops(self, names: &[OpName]) -> Self {
        names.iter().fold(self, |target, &name| target.op_legal_if(name, |_, _| true))
    }

    /// Forbids these ops.
    pub fn illegal_ops(self, names: &[OpName]) -> Self {
        names.iter().fold(self, |target, &name| target.op_legal_if(name, |_, _| false))
    }

    /// Allows the ops called `name` that pass `test`, and forbids the others.
    pub fn op_legal_if(mut self, name: OpName, test: impl Fn(&Ir, Op) -> bool + Send + Sync + 'static) -> Self {
        self.ops.insert(name, Box::new(test));
        self
    }

    /// Allows the ops of these dialects.
    pub fn legal_dialects(self, names: &[&str]) -> Self {
        names.iter().fold(self, |target, name| target.dialect_legal_if(name, |_, _| true))
    }

    /// Forbids the ops of these dialects.
    pub fn illegal_dialects(self, names: &[&str]) -> Self {
        names.iter().fold(self, |target, name| target.dialect_legal_if(name, |_, _| false))
    }

    /// Allows the ops of a dialect that pass `test`, and forbids its others.
    pub fn dialect_legal_if(mut self, name: &str, test: impl Fn(&Ir, Op) -> bool + Send + Sync + 'static) -> Self {
        self.dialects.insert(0, (name.into(), Box::new(test)));
        self
    }

    /// Says of each op that no other rule covers whether it is legal, or with `None` says nothing.
    pub fn decide_others(self, test: impl Fn(&Ir, Op) -> Option<bool> + Send + Sync + 'static) -> Self {
        Self { others: Some(Box::new(test)), ..self }
    }

    pub(super) fn legality(&self, ir: &Ir, op: Op) -> Legality {
        let name = op.name(ir);
        let by_dialect = || self.dialects.iter().find(|entry| entry.0 == name.dialect()).map(|entry| &entry.1);
        match self.ops.get(&name).or_else(by_dialect).map(|test| test(ir, op)).or_else(|| self.others.as_ref()?(ir, op))
        {
            Some(true) => Legality::Legal,
            Some(false) => Legality::Illegal,
            None => Legality::Unknown,
        }
    }

    pub(super) fn allows(&self, ir: &Ir, op: Op, is_full: bool) -> bool {
        let legality = self.legality(ir, op);
        legality == Legality::Legal || legality == Legality::Unknown && !is_full
    }
}
