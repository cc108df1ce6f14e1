//! One parameter of a type or attribute that a dialect defines.

use crate::constraints::AttrConstraint;
use crate::{Arity, Attr, Diagnostic, ParametricDef, Type, Verdict, ensure};

/// A parameter of a type or attribute that has a [`format`](ParametricDef::format).
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) arity: Arity,
    pub(crate) constraint: AttrConstraint,
    pub(crate) is_own_type: bool,
}

impl Parameter {
    /// The parameter `$name`. A variadic one is stored as an array and written with commas. The
    /// text may leave out an optional one, or one whose constraint has a default.
    pub const fn new(name: &'static str, arity: Arity, constraint: AttrConstraint) -> Self {
        Self { name, arity, constraint, is_own_type: false }
    }

    /// The parameter that holds the `: type` after an attribute. The format does not name it.
    pub const fn own_type(name: &'static str) -> Self {
        Self { is_own_type: true, ..Self::new(name, Arity::One, crate::constraints::TYPE_ATTR) }
    }

    /// What is stored for an optional parameter that is left out and has no default.
    pub fn absent() -> Attr {
        static ABSENT: ParametricDef = ParametricDef::new("builtin.absent");
        ABSENT.attr(&[])
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// How many values it holds.
    pub fn arity(&self) -> Arity {
        self.arity
    }

    /// What each of them must be.
    pub fn constraint(&self) -> &AttrConstraint {
        &self.constraint
    }

    /// What it is when the text leaves it out, or `None` if the text must give it.
    pub fn omitted(&self) -> Option<Attr> {
        let own_type = || self.is_own_type.then(|| Type::NONE.into());
        self.constraint.default().or_else(|| (self.arity == Arity::Optional).then(Self::absent)).or_else(own_type)
    }

    /// Checks that it may be `value`.
    pub(crate) fn check(&self, value: Attr) -> Verdict {
        if Some(value) == self.omitted() {
            return Ok(());
        }
        let items = if self.arity == Arity::Variadic { value.as_array() } else { Some(std::slice::from_ref(&value)) };
        let items =
            items.ok_or_else(|| Diagnostic::error(format!("`{}` must be an array, but it is `{value}`", self.name)))?;
        for &item in items {
            ensure!(
                self.constraint.accepts(item),
                "`{}` must be {}, but it is `{item}`",
                self.name,
                self.constraint.summary()
            );
        }
        Ok(())
    }
}
