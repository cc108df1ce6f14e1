//! The methods that an op defines in C++, and that so replace what its traits would do.

use super::cpp::{is_word, tokenize};
use crate::Record;

/// Where an op, or one of its traits, may put members into the op's class.
const MEMBER_FIELDS: [&str; 4] =
    ["extraClassDeclaration", "extraClassDefinition", "extraConcreteClassDeclaration", "extraConcreteClassDefinition"];

pub(super) struct Overrides<'r> {
    /// The tokens of the members.
    code: Vec<&'r str>,
    /// Those that `DeclareOpInterfaceMethods` names.
    declared: Vec<&'r str>,
}

impl<'r> Overrides<'r> {
    pub fn of(op: Record<'r>, traits: &[Record<'r>]) -> Self {
        // The `extraClassDeclaration` of an interface goes into the interface's own class.
        let from_traits = traits.iter().flat_map(|record| MEMBER_FIELDS[2..].iter().map(|field| record.text(field)));
        let texts = MEMBER_FIELDS[..2].iter().map(|field| op.text(field)).chain(from_traits).flatten();
        let declared = traits.iter().flat_map(|record| record.items("alwaysOverriddenMethods"));
        Self { code: texts.flat_map(tokenize).collect(), declared: declared.filter_map(|name| name.as_str()).collect() }
    }

    /// The tokens after the name of each declaration of `method`. A type or a class stands before
    /// that name, which tells it from a call.
    fn declarations(&self, method: &str) -> impl Iterator<Item = &[&'r str]> {
        let is_declaration = move |&at: &usize| match self.code[..at + 2] {
            [.., "$cppClass", "::", name, "("] => name == method,
            [.., before, name, "("] => name == method && (is_word(before) && before != "return" || before == ">"),
            _ => false,
        };
        (0..self.code.len().saturating_sub(1)).filter(is_declaration).map(|at| &self.code[at + 1..])
    }

    pub fn has(&self, method: &str) -> bool {
        self.declared.contains(&method) || self.declarations(method).next().is_some()
    }

    /// The name of the getter whose value `fold` returns, if it does nothing else.
    pub fn getter_of_fold(&self) -> Option<&'r str> {
        self.declarations("fold").find_map(|rest| {
            let body = &rest[rest.iter().position(|&token| token == ")")? + 1..];
            match *body {
                ["{", "return", getter, "(", ")", ";", "}", ..]
                | ["{", "return", "adaptor", ".", getter, "(", ")", ";", "}", ..] => Some(getter),
                _ => None,
            }
        })
    }
}
