//! Reading the properties that functions, variables and prototypes have in common.

use std::fmt;

use ir_core::{Attr, Definition, Ir, Op, Type, Value};

use super::ops::{CallPrototype, CallTargets, Entry, Func, Reg, Var};
use super::storage::Storage;
use super::term;
use crate::isa::words::Directive;
use crate::names::word_of;

/// A property that is a string.
pub(crate) fn text_of(ir: &Ir, op: Op, property: &str) -> Option<&'static str> {
    word_of(op.property(ir, property)?)
}

/// The types of the parameters and of the return values of a function or a prototype.
pub(crate) fn signature_of(ir: &Ir, op: Op) -> (&'static [Type], &'static [Type]) {
    op.property(ir, "function_type").and_then(Attr::as_type).and_then(Type::as_function).unwrap_or_default()
}

/// A string for each parameter of a function, and then for each return value.
pub(crate) fn parameter_names(ir: &Ir, function: Op) -> &'static [Attr] {
    function.property(ir, "names").and_then(Attr::as_array).unwrap_or_default()
}

/// What the `type` of a variable says.
pub(crate) fn storage_of(ir: &Ir, variable: Op) -> Option<Storage<'static>> {
    Storage::of(variable.property(ir, "type")?.as_type()?)
}

pub(crate) fn is_function(ir: &Ir, op: Op) -> bool {
    op.is::<Entry>(ir) || op.is::<Func>(ir)
}

/// The directives of a function or a variable, with their arguments.
pub(crate) fn directives_of(ir: &Ir, op: Op) -> impl Iterator<Item = (&'static Directive, &'static [Attr])> + use<> {
    term::directives(op.property(ir, "directives"))
}

/// The name of a value in PTX.
#[derive(Clone, Copy)]
pub(crate) struct DeclaredName {
    pub stem: &'static str,
    /// Its number in a range.
    pub member: Option<i64>,
}

impl fmt::Display for DeclaredName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.stem)?;
        self.member.map_or(Ok(()), |member| member.fmt(formatter))
    }
}

/// The name under which `value` is declared, unless it comes from no declaration of this dialect.
#[inline]
pub(crate) fn declared_name(ir: &Ir, value: Value) -> Option<DeclaredName> {
    /// The places of these properties in a declaration. This runs for every operand that is written.
    const NAME: usize = 0;
    const MEMBERS: usize = 1;
    let (name, member) = match value.definition(ir) {
        Definition::Result(op, index) if op.is::<Reg>(ir) || op.is::<Var>(ir) => {
            let members = op.property_at(ir, MEMBERS).and_then(Attr::as_int_array);
            (op.property_at(ir, NAME)?, members.and_then(|members| members.get(index).copied()))
        }
        Definition::Result(op, _) if op.is::<CallPrototype>(ir) || op.is::<CallTargets>(ir) => {
            (op.property_at(ir, NAME)?, None)
        }
        Definition::Argument(block, index) if block.is_entry(ir) => {
            let function = block.parent(ir).filter(|&parent| is_function(ir, parent))?;
            (*parameter_names(ir, function).get(index)?, None)
        }
        _ => return None,
    };
    Some(DeclaredName { stem: word_of(name)?, member })
}
