//! An op's record on its way to a definition.

use ir_core::OpDefBuilder;
use ir_core::constraints::{AttrConstraint, TypeConstraint};

use super::constraints::Loaded;
use super::fields::keep_str;
use crate::Record;

/// One thing to tell the builder. A definition whose format fails is built again without it.
type Step = Box<dyn Fn(OpDefBuilder) -> OpDefBuilder>;

/// An entry of `arguments` or `results`.
#[derive(Clone, Copy)]
pub(super) struct Entry<'r> {
    pub name: Option<&'r str>,
    pub constraint: Record<'r>,
    /// The `Arg` or `Res` around it, which has its effects.
    pub wrapper: Option<Record<'r>>,
}

impl Entry<'_> {
    /// Its name, or for lack of one its `position`.
    pub fn name_or(self, position: usize) -> &'static str {
        keep_str(&self.name.map_or_else(|| format!("#{position}"), str::to_owned))
    }

    pub fn is_operand(self) -> bool {
        self.constraint.is_a("TypeConstraint")
    }
}

/// The entries of a dag field. A derived attribute is computed, so it is no part of the op.
pub(super) fn entries<'r>(op: Record<'r>, field: &str) -> Vec<Entry<'r>> {
    let entry = |(value, name): (crate::Value<'r>, _)| {
        let record = value.as_record()?;
        let wrapper = Some(record).filter(|record| record.is_a("OpVariable"));
        Some(Entry {
            name,
            constraint: wrapper.and_then(|wrapper| wrapper.link("constraint")).unwrap_or(record),
            wrapper,
        })
    };
    op.entries(field).filter_map(entry).filter(|entry| !entry.constraint.is_a("DerivedAttr")).collect()
}

pub(super) struct Part<'r, C> {
    pub name: &'static str,
    pub entry: Entry<'r>,
    pub loaded: Loaded<C>,
}

pub(super) struct Draft<'r> {
    pub record: Record<'r>,
    pub operands: Vec<Part<'r, TypeConstraint>>,
    pub results: Vec<Part<'r, TypeConstraint>>,
    pub properties: Vec<Part<'r, AttrConstraint>>,
    steps: Vec<Step>,
    pub gaps: Vec<String>,
    /// Why its format cannot be used, even if it compiles.
    pub obstacles: Vec<String>,
    /// Whether it has a rule about the ops around it.
    pub depends_on_place: bool,
    /// Whether its C++ chooses the names of its results and the default dialect of its regions.
    pub has_asm_interface: bool,
}

impl<'r> Draft<'r> {
    pub fn new(record: Record<'r>) -> Self {
        Self {
            record,
            operands: Vec::new(),
            results: Vec::new(),
            properties: Vec::new(),
            steps: Vec::new(),
            gaps: Vec::new(),
            obstacles: Vec::new(),
            depends_on_place: false,
            has_asm_interface: false,
        }
    }

    /// The `x` of a `getDefaultDialect` that does nothing but return `"x"`.
    pub fn default_dialect(&self) -> Option<&'r str> {
        let (_, body) = self.record.text("extraClassDeclaration")?.split_once("getDefaultDialect()")?;
        let literal = body.trim_start().strip_prefix('{')?.trim_start().strip_prefix("return")?.trim_start();
        Some(literal.strip_prefix('"')?.split_once("\";")?.0).filter(|_| self.has_asm_interface)
    }

    pub fn then(&mut self, step: impl Fn(OpDefBuilder) -> OpDefBuilder + 'static) {
        self.steps.push(Box::new(step));
    }

    pub fn describe(&self, mut op: OpDefBuilder) -> OpDefBuilder {
        op = self.operands.iter().fold(op, |op, part| op.operand(part.name, part.loaded.arity, part.loaded.constraint));
        op = self.results.iter().fold(op, |op, part| op.result(part.name, part.loaded.arity, part.loaded.constraint));
        op = self
            .properties
            .iter()
            .fold(op, |op, part| op.property(part.name, part.loaded.arity, part.loaded.constraint));
        self.steps.iter().fold(op, |op, step| step(op))
    }
}
