//! Folding: finding that an op's results are constants or values that already exist.

use std::ops::{Deref, DerefMut};

use smallvec::{SmallVec, smallvec};

use crate::{Attr, Ir, Op, Traits, Value, Values};

/// A constant, or a value that exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FoldResult {
    /// A constant. The op's dialect makes an op for it when one is needed.
    Attr(Attr),
    /// A value.
    Value(Value),
}

impl From<Attr> for FoldResult {
    fn from(attr: Attr) -> Self {
        Self::Attr(attr)
    }
}

impl From<Value> for FoldResult {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

/// What a fold found. A value, an attribute and a slice of values each convert into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Folded {
    /// The op stays, but the fold has changed it.
    InPlace,
    /// What each result equals.
    Results(SmallVec<[FoldResult; 2]>),
}

impl<T: Into<FoldResult>> From<T> for Folded {
    #[inline]
    fn from(only: T) -> Self {
        Self::Results(smallvec![only.into()])
    }
}

impl From<&[Value]> for Folded {
    fn from(values: &[Value]) -> Self {
        values.iter().copied().collect()
    }
}

impl<T: Into<FoldResult>> FromIterator<T> for Folded {
    fn from_iter<I: IntoIterator<Item = T>>(results: I) -> Self {
        Self::Results(results.into_iter().map(Into::into).collect())
    }
}

/// The IR as a fold sees it. The fold may change the operands and properties of its own op, and must
/// then answer [`Folded::InPlace`].
pub struct Folder<'a> {
    ir: &'a mut Ir,
    constants: &'a [Option<Attr>],
}

impl<'a> Folder<'a> {
    /// The constant that operand number `index` is known to be. An analysis may know more here than
    /// [`Value::constant`] does.
    #[inline]
    pub fn constant(&self, index: usize) -> Option<Attr> {
        *self.constants.get(index)?
    }

    /// The same for all operands.
    #[inline]
    pub fn constants(&self) -> &'a [Option<Attr>] {
        self.constants
    }
}

impl Deref for Folder<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl DerefMut for Folder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir
    }
}

impl Ir {
    /// Folds `op` with the constants that define its operands.
    #[inline]
    pub fn fold(&mut self, op: Op) -> Option<Folded> {
        let mut constants = SmallVec::<[_; 4]>::new();
        for operand in op.operands(self) {
            constants.push(operand.constant(self));
        }
        self.fold_with(op, &constants)
    }

    /// Folds `op` as if its operands were `constants`, one entry each.
    pub fn fold_with(&mut self, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
        let def = op.def(self);
        if def.has(Traits::CONSTANT) {
            return op.results(self).first()?.constant(self).map(Folded::from);
        }
        let own = def.hooks().fold.as_ref().and_then(|fold| fold(&mut Folder { ir: self, constants }, op));
        match own.filter(|folded| self.can_replace(op, folded)) {
            Some(Folded::InPlace) => Some(self.fold_by_traits(op, &[]).unwrap_or(Folded::InPlace)),
            Some(results) => Some(results),
            None => self.fold_by_traits(op, constants),
        }
    }

    /// A value of another type would leave users that do not verify, and in a graph region an op may
    /// fold to itself.
    fn can_replace(&self, op: Op, folded: &Folded) -> bool {
        let Folded::Results(found) = folded else { return true };
        found.len() == op.results(self).len()
            && found.iter().zip(op.results(self)).all(|(found, result)| match found {
                FoldResult::Value(value) => value.op(self) != Some(op) && value.ty(self) == result.ty(self),
                FoldResult::Attr(_) => true,
            })
    }

    /// `f(c, x)` becomes `f(x, c)`, `f(x, x)` becomes `x`, `f(f(x))` becomes `f(x)` or `x`, and a cast to its own
    /// type becomes its operand. The traits promise each, for two ops with the same properties.
    fn fold_by_traits(&mut self, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
        let def = op.def(self);
        let operands = op.operands(self);
        // Constants go last, so that patterns need to look in one place only.
        // Operands of different types stay: each has its own constraint, and the first may give the result's type.
        let may_swap = || operands.windows(2).all(|pair| pair[0].ty(self) == pair[1].ty(self));
        if def.has(Traits::COMMUTATIVE) && !constants.is_sorted_by_key(Option::is_some) && may_swap() {
            let pick =
                |constant: bool| operands.iter().zip(constants).filter(move |entry| entry.1.is_some() == constant);
            let sorted: Values = pick(false).chain(pick(true)).map(|entry| *entry.0).collect();
            self.set_operands(op, &sorted);
            return Some(Folded::InPlace);
        }
        let is_alike = |inner: &Op| inner.name(self) == op.name(self) && inner.properties(self).eq(op.properties(self));
        let same_op = |value: Value| value.op(self).filter(is_alike);
        let folded = match *operands {
            [left, right] if def.has(Traits::IDEMPOTENT) && left == right => left.into(),
            [only] if def.has(Traits::IDEMPOTENT) => same_op(only).map(|_| only)?.into(),
            [only] if def.has(Traits::INVOLUTION) => (*same_op(only)?.operands(self).first()?).into(),
            _ if def.has(Traits::CAST) => operands.into(),
            _ => return None,
        };
        self.can_replace(op, &folded).then_some(folded)
    }
}
