//! The enums and attributes of `linalg`.

use ir_core::constraints::{ANY_ATTR, ARRAY_ATTR, AttrConstraint, AttrSyntax};
use ir_core::{Attr, EnumDef, Type};

pub(crate) static ITERATOR: EnumDef = EnumDef::new("linalg.iterator_type", &[("parallel", 0), ("reduction", 1)]);

/// An entry of `iterator_types`, for a loop that is a reduction or else parallel.
pub fn iterator_type(is_reduction: bool) -> Attr {
    Attr::enumeration(&ITERATOR, is_reduction.into())
}

pub(crate) const CAST_UNSIGNED: u64 = 1;
pub(crate) static CAST: EnumDef =
    EnumDef::new("linalg.type_fn", &[("cast_signed", 0), ("cast_unsigned", CAST_UNSIGNED)]);
static WINOGRAD: EnumDef = EnumDef::new("linalg.fmr", &[("F_2_3", 0), ("F_4_3", 1), ("F_2_5", 2)]);

/// For each case of `fmr`, the extent of an output tile and of the filter.
pub(super) const WINOGRAD_SIZES: [(i64, i64); 3] = [(2, 3), (4, 3), (2, 5)];

const ITERATOR_ATTR: AttrConstraint = AttrConstraint::new("an iterator type", AttrSyntax::Enum(&ITERATOR));
pub(super) const ITERATOR_LIST: AttrConstraint = ARRAY_ATTR.such_that("an array of `#linalg.iterator_type`", &|attr| {
    attr.as_array().is_some_and(|items| items.iter().all(|&item| ITERATOR_ATTR.accepts(item)))
});
pub(super) const CAST_ATTR: AttrConstraint = AttrConstraint::new("a `#linalg.type_fn`", AttrSyntax::Enum(&CAST));
pub(super) const ELEMENTWISE_ATTR: AttrConstraint =
    AttrConstraint::new("a `#linalg.elementwise_kind`", AttrSyntax::Enum(&ELEMENTWISE));
pub(super) const WINOGRAD_ATTR: AttrConstraint =
    AttrConstraint::new("a Winograd scheme, from 0 to 2", AttrSyntax::IntEnum(&WINOGRAD, Type::I32));

fn has_steps(attr: Attr, count: i64) -> bool {
    attr.as_dense().is_some_and(|dense| dense.ty().shape() == Some(&[count]) && dense.ty().element() == Some(Type::I64))
}

/// The strides or dilations of a window with one, two or three dimensions.
pub(super) const WINDOW_STEPS: [AttrConstraint; 3] = [
    ANY_ATTR.such_that("dense elements that are one `i64`", &|attr| has_steps(attr, 1)),
    ANY_ATTR.such_that("dense elements that are two `i64`", &|attr| has_steps(attr, 2)),
    ANY_ATTR.such_that("dense elements that are three `i64`", &|attr| has_steps(attr, 3)),
];

/// Declares the functions by their number of arguments: an enum attribute for each number, and one for all.
macro_rules! functions {
    ($($def:ident $name:literal takes $arity:literal { $($variant:ident $spelling:literal)* })*) => {
        /// What an op can apply to elements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Function { $($($variant,)*)* }

        impl Function {
            const ALL: &[Function] = &[$($(Self::$variant,)*)*];

            pub(super) fn arity(self) -> usize {
                match self { $($(Self::$variant)|* => $arity,)* }
            }
        }

        $(pub(crate) static $def: EnumDef = EnumDef::new($name, &[$(($spelling, Function::$variant as u64)),*]);)*
        pub(super) static ELEMENTWISE: EnumDef =
            EnumDef::new("linalg.elementwise_kind", &[$($(($spelling, Function::$variant as u64),)*)*]);
    };
}

functions! {
    UNARY "linalg.unary_fn" takes 1 {
        Exp "exp" Log "log" Abs "abs" Ceil "ceil" Floor "floor" Negate "negf" Reciprocal "reciprocal" Round "round"
        Sqrt "sqrt" Rsqrt "rsqrt" Square "square" Tanh "tanh" Erf "erf"
    }
    BINARY "linalg.binary_fn" takes 2 {
        Add "add" Sub "sub" Mul "mul" Div "div" DivUnsigned "div_unsigned" Max "max_signed" Min "min_signed"
        MaxUnsigned "max_unsigned" MinUnsigned "min_unsigned" Pow "powf"
    }
    TERNARY "linalg.ternary_fn" takes 3 { Select "select" }
}

impl Function {
    /// The function that `attr` names, if it is a case of `functions`.
    pub(crate) fn among(functions: &'static EnumDef, attr: Attr) -> Option<Function> {
        let case = attr.as_enum().filter(|&case| attr == Attr::enumeration(functions, case))?;
        Self::ALL.get(case as usize).copied()
    }

    /// The function that a `#linalg.elementwise_kind` names.
    pub(super) fn of(kind: Attr) -> Option<Function> {
        Self::ALL.get(kind.as_enum().filter(|_| ELEMENTWISE_ATTR.accepts(kind))? as usize).copied()
    }

    pub(super) fn spelling(self) -> &'static str {
        ELEMENTWISE.name_of(self as u64).unwrap_or_default()
    }
}
