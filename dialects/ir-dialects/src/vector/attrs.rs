//! The enums and attributes of `vector`.

use ir_core::constraints::{ARRAY_ATTR, AttrConstraint, AttrSyntax};
use ir_core::{Attr, AttrKind, EnumDef, Type};

use crate::arith::build::BinaryOp;
use crate::shared::lists::items;

/// Each row gives a way to combine elements, and the op that does so for integers and for floats.
macro_rules! kinds {
    ($($name:literal $number:literal => $integer:expr, $float:expr;)*) => {
        pub(crate) static KIND: EnumDef = EnumDef::new("vector.kind", &[$(($name, $number)),*]);

        /// The op that combines two values of type `ty` as the `#vector.kind` in `kind` says, if `kind` applies to it.
        pub fn combining_op(kind: Attr, ty: Type) -> Option<BinaryOp> {
            use BinaryOp::*;
            let (integer, float) = match kind.as_enum()? {
                $($number => ($integer, $float),)*
                _ => return None,
            };
            let element = ty.element_or_self();
            if element.is_float() { float } else { integer.filter(|_| element.is_integer_or_index()) }
        }
    };
}

kinds! {
    "add" 0 => Some(AddI), Some(AddF);
    "mul" 1 => Some(MulI), Some(MulF);
    "minui" 2 => Some(MinUI), None;
    "minsi" 3 => Some(MinSI), None;
    "minnumf" 4 => None, Some(MinNumF);
    "maxui" 5 => Some(MaxUI), None;
    "maxsi" 6 => Some(MaxSI), None;
    "maxnumf" 7 => None, Some(MaxNumF);
    "and" 8 => Some(AndI), None;
    "or" 9 => Some(OrI), None;
    "xor" 10 => Some(XOrI), None;
    "minimumf" 11 => None, Some(MinimumF);
    "maximumf" 12 => None, Some(MaximumF);
}

pub(super) fn add_kind() -> Attr {
    Attr::enumeration(&KIND, 0)
}

pub(super) const REDUCTION: u64 = 1;
pub(crate) static ITERATOR: EnumDef =
    EnumDef::new("vector.iterator_type", &[("parallel", 0), ("reduction", REDUCTION)]);

pub(super) const NEWLINE: u64 = 1;
pub(super) static PUNCTUATION: EnumDef = EnumDef::new(
    "vector.punctuation",
    &[("no_punctuation", 0), ("newline", NEWLINE), ("comma", 2), ("open", 3), ("close", 4)],
);

pub(super) const KIND_ATTR: AttrConstraint = AttrConstraint::new("a `#vector.kind`", AttrSyntax::Enum(&KIND));
pub(super) const KIND_OR_ADD: AttrConstraint = KIND_ATTR.with_default(&add_kind);
pub(super) const PUNCTUATION_ATTR: AttrConstraint =
    AttrConstraint::new("a `#vector.punctuation`", AttrSyntax::Enum(&PUNCTUATION))
        .with_default(&|| Attr::enumeration(&PUNCTUATION, NEWLINE));
pub(super) const ITERATOR_LIST: AttrConstraint = ARRAY_ATTR.such_that("an array of `#vector.iterator_type`", &|list| {
    items(list).iter().all(|item| matches!(item.kind(), AttrKind::Enum { def, .. } if **def == ITERATOR))
});
pub(super) const BOOL_LIST: AttrConstraint =
    ARRAY_ATTR.such_that("an array of booleans", &|list| items(list).iter().all(|item| item.as_bool().is_some()));
