//! The table of operators.

use std::ops::RangeInclusive;

use crate::source_map::Offset;
use crate::store::{Head, Ty};

/// Whether a type in angle brackets follows an operator's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypeSuffix {
    Never,
    Optional,
    Required,
}

const MANY: usize = usize::MAX;

macro_rules! operators {
    ($($operator:ident $spelling:literal, $operands:expr, $suffix:ident;)*) => {
        /// A bang operator, or one of the three operations that a subscript is made of.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Operator {
            $($operator,)*
            /// `list[index]`
            Element,
            /// `list[indices]`
            Slice,
            /// `first...last`
            Through,
        }

        impl Operator {
            pub const SPELLINGS: &[&str] = &[$($spelling),*];

            pub fn spelled(word: &str) -> Option<Self> {
                match word {
                    $($spelling => Some(Self::$operator),)*
                    _ => None,
                }
            }

            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$operator => $spelling,)*
                    Self::Element | Self::Slice => "[]",
                    Self::Through => "...",
                }
            }

            /// How many operands may be written, and whether a type is.
            pub fn signature(self) -> (RangeInclusive<usize>, TypeSuffix) {
                match self {
                    $(Self::$operator => ($operands, TypeSuffix::$suffix),)*
                    Self::Element | Self::Slice | Self::Through => (2..=2, TypeSuffix::Never),
                }
            }
        }
    };
}

operators! {
    Add "!add", 2..=MANY, Never;
    And "!and", 2..=MANY, Never;
    Cast "!cast", 1..=1, Required;
    Con "!con", 2..=MANY, Never;
    Cond "!cond", 2..=MANY, Never;
    Dag "!dag", 3..=3, Never;
    Div "!div", 2..=2, Never;
    Empty "!empty", 1..=1, Never;
    Eq "!eq", 2..=2, Never;
    Exists "!exists", 1..=1, Required;
    Filter "!filter", 3..=3, Never;
    Find "!find", 2..=3, Never;
    Foldl "!foldl", 5..=5, Never;
    Foreach "!foreach", 3..=3, Never;
    Ge "!ge", 2..=2, Never;
    GetDagArg "!getdagarg", 2..=2, Required;
    GetDagName "!getdagname", 2..=2, Never;
    GetDagOp "!getdagop", 1..=1, Optional;
    GetDagOpName "!getdagopname", 1..=1, Never;
    Gt "!gt", 2..=2, Never;
    Head "!head", 1..=1, Never;
    If "!if", 3..=3, Never;
    Initialized "!initialized", 1..=1, Never;
    Instances "!instances", 0..=1, Required;
    Interleave "!interleave", 2..=2, Never;
    IsA "!isa", 1..=1, Required;
    Le "!le", 2..=2, Never;
    ListConcat "!listconcat", 2..=MANY, Never;
    ListFlatten "!listflatten", 1..=1, Never;
    ListRemove "!listremove", 2..=2, Never;
    ListSplat "!listsplat", 2..=2, Never;
    LogTwo "!logtwo", 1..=1, Never;
    Lt "!lt", 2..=2, Never;
    Match "!match", 2..=2, Never;
    Mul "!mul", 2..=MANY, Never;
    Ne "!ne", 2..=2, Never;
    Not "!not", 1..=1, Never;
    Or "!or", 2..=MANY, Never;
    Range "!range", 1..=3, Never;
    Repr "!repr", 1..=1, Never;
    SetDagArg "!setdagarg", 3..=3, Never;
    SetDagName "!setdagname", 3..=3, Never;
    SetDagOp "!setdagop", 2..=2, Never;
    SetDagOpName "!setdagopname", 2..=2, Never;
    Shl "!shl", 2..=2, Never;
    Size "!size", 1..=1, Never;
    Sra "!sra", 2..=2, Never;
    Srl "!srl", 2..=2, Never;
    StrConcat "!strconcat", 2..=MANY, Never;
    Sub "!sub", 2..=2, Never;
    Subst "!subst", 3..=3, Never;
    Substr "!substr", 2..=3, Never;
    Tail "!tail", 1..=1, Never;
    ToLower "!tolower", 1..=1, Never;
    ToUpper "!toupper", 1..=1, Never;
    Xor "!xor", 2..=MANY, Never;
}

impl Operator {
    /// The head of a term for it, with the type that is `written` after it and the place to blame.
    pub fn head(self, written: Ty, at: Option<Offset>) -> Head {
        Head::Operation { operator: self, written, at }
    }

    /// Whether it looks up defs, and so gets a last try when its record is complete.
    pub fn is_late(self) -> bool {
        matches!(self, Self::Cast | Self::Exists | Self::Instances)
    }

    /// The positions of the operands that name variables, which are bound in the last operand.
    pub fn bound_operands(self) -> &'static [usize] {
        match self {
            Self::Foreach | Self::Filter => &[0],
            Self::Foldl => &[2, 3],
            _ => &[],
        }
    }
}
