//! The enums and attributes of `arith`.

use std::cmp::Ordering;
use std::sync::LazyLock;

use ir_core::constraints::{AttrConstraint, AttrSyntax};
use ir_core::{ApFloat, ApInt, Attr, EnumDef, Rounding, Type};

pub(crate) const REASSOCIATE: u64 = 1;
pub(crate) const NO_NANS: u64 = 2;
pub(crate) const NO_SIGNED_ZEROS: u64 = 8;
pub(super) const CONTRACT: u64 = 32;

pub(crate) static FAST_MATH: EnumDef = EnumDef::new(
    "arith.fastmath",
    &[
        ("none", 0),
        ("fast", 127),
        ("reassoc", REASSOCIATE),
        ("nnan", NO_NANS),
        ("ninf", 4),
        ("nsz", NO_SIGNED_ZEROS),
        ("arcp", 16),
        ("contract", CONTRACT),
        ("afn", 64),
    ],
)
.flags(",");

pub(crate) const NO_SIGNED_WRAP: u64 = 1;
pub(crate) const NO_UNSIGNED_WRAP: u64 = 2;

pub(super) static OVERFLOW: EnumDef =
    EnumDef::new("arith.overflow", &[("none", 0), ("nsw", NO_SIGNED_WRAP), ("nuw", NO_UNSIGNED_WRAP)]).flags(", ");

/// The attribute for a set of overflow flags, without a visit to the interner.
pub(crate) fn overflow_flags(flags: u64) -> Attr {
    static ALL: LazyLock<[Attr; 4]> = LazyLock::new(|| [0, 1, 2, 3].map(|flags| Attr::enumeration(&OVERFLOW, flags)));
    ALL[flags as usize]
}

static ROUNDING: EnumDef = EnumDef::new(
    "arith.rounding",
    &[("to_nearest_even", 0), ("downward", 1), ("upward", 2), ("toward_zero", 3), ("to_nearest_away", 4)],
);

/// The rounding that a `roundingmode` property asks for.
pub(super) fn rounding(mode: Option<Attr>) -> Rounding {
    match mode.and_then(Attr::as_i64) {
        Some(1) => Rounding::Down,
        Some(2) => Rounding::Up,
        Some(3) => Rounding::TowardZero,
        Some(4) => Rounding::NearestAway,
        _ => Rounding::NearestEven,
    }
}

/// How an atomic update or a parallel reduction combines two values.
pub(crate) static ATOMIC_KIND: EnumDef = EnumDef::new(
    "arith.atomic_kind",
    &[
        ("addf", 0),
        ("addi", 1),
        ("andi", 2),
        ("assign", 3),
        ("maximumf", 4),
        ("maxnumf", 5),
        ("maxs", 6),
        ("maxu", 7),
        ("minimumf", 8),
        ("minnumf", 9),
        ("mins", 10),
        ("minu", 11),
        ("mulf", 12),
        ("muli", 13),
        ("ori", 14),
        ("xori", 15),
    ],
);

/// Fast-math flags with no default, for an optional property.
pub(crate) const OPTIONAL_FAST_MATH: AttrConstraint =
    AttrConstraint::new("an `#arith.fastmath`", AttrSyntax::Enum(&FAST_MATH));
pub(crate) const FAST_MATH_ATTR: AttrConstraint = OPTIONAL_FAST_MATH.with_default(&|| Attr::enumeration(&FAST_MATH, 0));
pub(crate) const ATOMIC_KIND_ATTR: AttrConstraint =
    AttrConstraint::new("a kind of atomic update, from 0 to 15", AttrSyntax::IntEnum(&ATOMIC_KIND, Type::I64));
pub(super) const OVERFLOW_ATTR: AttrConstraint =
    AttrConstraint::new("an `#arith.overflow`", AttrSyntax::Enum(&OVERFLOW)).with_default(&|| overflow_flags(0));
pub(super) const ROUNDING_ATTR: AttrConstraint =
    AttrConstraint::new("a rounding mode, from 0 to 4", AttrSyntax::IntEnum(&ROUNDING, Type::I32));
pub(super) const INT_PREDICATE_ATTR: AttrConstraint =
    AttrConstraint::new("an integer comparison, from 0 to 9", AttrSyntax::IntEnum(&INT_PREDICATE, Type::I64));
pub(super) const FLOAT_PREDICATE_ATTR: AttrConstraint =
    AttrConstraint::new("a float comparison, from 0 to 15", AttrSyntax::IntEnum(&FLOAT_PREDICATE, Type::I64));

const LESS: Option<Ordering> = Some(Ordering::Less);
const EQUAL: Option<Ordering> = Some(Ordering::Equal);
const GREATER: Option<Ordering> = Some(Ordering::Greater);
const UNORDERED: Option<Ordering> = None;

/// Each row gives the spelling and the outcomes of a comparison for which the predicate holds.
macro_rules! predicates {
    ($(#[$doc:meta])* $name:ident, $def:ident { $($variant:ident $spelling:literal = [$($holds:expr),*],)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $spelling, "`")] $variant,)*
        }

        static $def: EnumDef = EnumDef::new("arith.predicate", $name::CASES);

        impl $name {
            pub(crate) const CASES: &[(&str, u64)] = &[$(($spelling, Self::$variant as u64)),*];
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// The predicate that a verified property holds, as an integer or as an enum attribute.
            pub(crate) fn of(property: Attr) -> Self {
                let number = property.as_enum().or_else(|| property.as_int()?.to_u64());
                Self::ALL[number.expect("a verified predicate is a number") as usize]
            }

            /// Whether it holds for operands in this order; `None` stands for unordered.
            pub(crate) fn holds_for(self, order: Option<Ordering>) -> bool {
                match self {
                    $(Self::$variant => [$($holds),*].contains(&order),)*
                }
            }
        }

        impl From<$name> for Attr {
            fn from(predicate: $name) -> Attr {
                Attr::int(Type::I64, predicate as i64)
            }
        }
    };
}

predicates! {
    /// What `arith.cmpi` asks. `S` reads the operands as signed and `U` as unsigned.
    IntPredicate, INT_PREDICATE {
        Eq "eq" = [EQUAL],
        Ne "ne" = [LESS, GREATER],
        Slt "slt" = [LESS],
        Sle "sle" = [LESS, EQUAL],
        Sgt "sgt" = [GREATER],
        Sge "sge" = [GREATER, EQUAL],
        Ult "ult" = [LESS],
        Ule "ule" = [LESS, EQUAL],
        Ugt "ugt" = [GREATER],
        Uge "uge" = [GREATER, EQUAL],
    }
}

predicates! {
    /// What `arith.cmpf` asks. If an operand is a NaN, `O` predicates fail and `U` predicates hold.
    FloatPredicate, FLOAT_PREDICATE {
        False "false" = [],
        Oeq "oeq" = [EQUAL],
        Ogt "ogt" = [GREATER],
        Oge "oge" = [GREATER, EQUAL],
        Olt "olt" = [LESS],
        Ole "ole" = [LESS, EQUAL],
        One "one" = [LESS, GREATER],
        Ord "ord" = [LESS, EQUAL, GREATER],
        Ueq "ueq" = [EQUAL, UNORDERED],
        Ugt "ugt" = [GREATER, UNORDERED],
        Uge "uge" = [GREATER, EQUAL, UNORDERED],
        Ult "ult" = [LESS, UNORDERED],
        Ule "ule" = [LESS, EQUAL, UNORDERED],
        Une "une" = [LESS, GREATER, UNORDERED],
        Uno "uno" = [UNORDERED],
        True "true" = [LESS, EQUAL, GREATER, UNORDERED],
    }
}

impl IntPredicate {
    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    pub(crate) fn holds(self, lhs: &ApInt, rhs: &ApInt) -> bool {
        self.holds_for(Some(if self.is_signed() { lhs.scmp(rhs) } else { lhs.ucmp(rhs) }))
    }

    /// The predicate that holds exactly when this one does not.
    pub(crate) fn inverted(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that says the same with the operands exchanged.
    pub(super) fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }
}

impl FloatPredicate {
    pub(crate) fn holds(self, lhs: ApFloat, rhs: ApFloat) -> bool {
        self.holds_for(lhs.compare(rhs))
    }
}
