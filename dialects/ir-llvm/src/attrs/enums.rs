//! The enums and flags of `llvm`. Their numbers are those of the generic form.

use ir_core::constraints::{AttrConstraint, AttrSyntax};
use ir_core::{ApFloat, ApInt, Attr, EnumDef, Next, OpParser, ParseResult, Spelling, Type, Writer};

use super::parameters::unsigned;

/// Each block gives a Rust enum, its `EnumDef`, and the attribute that a property holds for a case.
macro_rules! enums {
    ($(
        $(#[$doc:meta])*
        $name:ident, $def:ident = $qualified:literal, $to_attr:expr; { $($case:ident $text:literal = $value:literal,)* }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $case = $value,)*
        }

        pub(crate) static $def: EnumDef = EnumDef::new($qualified, &[$(($text, $value)),*]);

        impl $name {
            /// The case that a property holds.
            pub fn of(property: Attr) -> Option<Self> {
                match number(property)? {
                    $($value => Some(Self::$case),)*
                    _ => None,
                }
            }
        }

        impl From<$name> for Attr {
            fn from(case: $name) -> Attr {
                $to_attr(&$def, case as u64)
            }
        }
    )*};
}

fn as_integer(_: &EnumDef, value: u64) -> Attr {
    Attr::int(Type::I64, value as i64)
}

/// The number in an enum attribute or in an integer.
pub(crate) fn number(property: Attr) -> Option<u64> {
    property.as_enum().or_else(|| property.as_int()?.to_u64())
}

/// The name of the case that a property holds.
pub(crate) fn case_name(def: &EnumDef, property: Attr) -> &'static str {
    number(property).and_then(|value| def.name_of(value)).unwrap_or_default()
}

enums! {
    /// How a symbol is joined with those of other modules.
    Linkage, LINKAGE = "llvm.linkage", Attr::enumeration; {
        External "external" = 0,
        AvailableExternally "available_externally" = 1,
        LinkOnce "linkonce" = 2,
        LinkOnceOdr "linkonce_odr" = 3,
        Weak "weak" = 4,
        WeakOdr "weak_odr" = 5,
        Appending "appending" = 6,
        Internal "internal" = 7,
        Private "private" = 8,
        ExternWeak "extern_weak" = 9,
        Common "common" = 10,
    }

    /// What `llvm.icmp` asks.
    IntPredicate, INT_PREDICATE = "llvm.icmp_predicate", as_integer; {
        Eq "eq" = 0,
        Ne "ne" = 1,
        Slt "slt" = 2,
        Sle "sle" = 3,
        Sgt "sgt" = 4,
        Sge "sge" = 5,
        Ult "ult" = 6,
        Ule "ule" = 7,
        Ugt "ugt" = 8,
        Uge "uge" = 9,
    }

    /// What `llvm.fcmp` asks.
    FloatPredicate, FLOAT_PREDICATE = "llvm.fcmp_predicate", as_integer; {
        False "_false" = 0,
        Oeq "oeq" = 1,
        Ogt "ogt" = 2,
        Oge "oge" = 3,
        Olt "olt" = 4,
        Ole "ole" = 5,
        One "one" = 6,
        Ord "ord" = 7,
        Ueq "ueq" = 8,
        Ugt "ugt" = 9,
        Uge "uge" = 10,
        Ult "ult" = 11,
        Ule "ule" = 12,
        Une "une" = 13,
        Uno "uno" = 14,
        True "_true" = 15,
    }

    /// How an access is ordered with those of other threads.
    AtomicOrdering, ORDERING = "llvm.atomic_ordering", as_integer; {
        NotAtomic "not_atomic" = 0,
        Unordered "unordered" = 1,
        Monotonic "monotonic" = 2,
        Acquire "acquire" = 4,
        Release "release" = 5,
        AcqRel "acq_rel" = 6,
        SeqCst "seq_cst" = 7,
    }

    /// How `llvm.atomicrmw` combines two values.
    AtomicBinOp, ATOMIC_BIN_OP = "llvm.atomic_bin_op", as_integer; {
        Xchg "xchg" = 0,
        Add "add" = 1,
        Sub "sub" = 2,
        And "_and" = 3,
        Nand "nand" = 4,
        Or "_or" = 5,
        Xor "_xor" = 6,
        Max "max" = 7,
        Min "min" = 8,
        UMax "umax" = 9,
        UMin "umin" = 10,
        FAdd "fadd" = 11,
        FSub "fsub" = 12,
        FMax "fmax" = 13,
        FMin "fmin" = 14,
        UIncWrap "uinc_wrap" = 15,
        UDecWrap "udec_wrap" = 16,
        USubCond "usub_cond" = 17,
        USubSat "usub_sat" = 18,
        FMaximum "fmaximum" = 19,
        FMinimum "fminimum" = 20,
    }
}

/// The bits differ from those of `#arith.fastmath`; the names are the same.
pub(crate) static FAST_MATH: EnumDef = EnumDef::new(
    "llvm.fastmath",
    &[
        ("none", 0),
        ("fast", 127),
        ("nnan", 1),
        ("ninf", 2),
        ("nsz", 4),
        ("arcp", 8),
        ("contract", 16),
        ("afn", 32),
        ("reassoc", 64),
    ],
)
.flags(", ");

/// The property `overflowFlags` is an `i32` with these bits, which are those of `#arith.overflow`.
pub(crate) static OVERFLOW: EnumDef = EnumDef::new("llvm.overflow", &[("none", 0), ("nsw", 1), ("nuw", 2)]).flags(", ");

/// The property `noWrapFlags` is an `i32` with these bits.
pub(crate) static NO_WRAP: EnumDef =
    EnumDef::new("llvm.no_wrap", &[("none", 0), ("inbounds", 3), ("inbounds_flag", 1), ("nusw", 2), ("nuw", 4)])
        .flags("|");

#[rustfmt::skip]
pub(crate) static CONVENTION: EnumDef = EnumDef::new("llvm.cconv", &[
    ("ccc", 0), ("fastcc", 8), ("coldcc", 9), ("cc_10", 10), ("cc_11", 11), ("anyregcc", 13), ("preserve_mostcc", 14),
    ("preserve_allcc", 15), ("swiftcc", 16), ("cxx_fast_tlscc", 17), ("tailcc", 18), ("cfguard_checkcc", 19),
    ("swifttailcc", 20),
    // x86
    ("x86_stdcallcc", 64), ("x86_fastcallcc", 65), ("x86_thiscallcc", 70), ("intel_ocl_bicc", 77),
    ("x86_64_sysvcc", 78), ("win64cc", 79), ("x86_vectorcallcc", 80), ("hhvmcc", 81), ("hhvm_ccc", 82),
    ("x86_intrcc", 83), ("x86_regcallcc", 92),
    // Arm
    ("arm_apcscc", 66), ("arm_aapcscc", 67), ("arm_aapcs_vfpcc", 68), ("aarch64_vectorcallcc", 97),
    ("aarch64_sve_vectorcallcc", 98),
    // GPUs
    ("ptx_kernelcc", 71), ("ptx_devicecc", 72), ("spir_funccc", 75), ("spir_kernelcc", 76), ("amdgpu_vscc", 87),
    ("amdgpu_gscc", 88), ("amdgpu_cscc", 90), ("amdgpu_kernelcc", 91), ("amdgpu_hscc", 93), ("amdgpu_lscc", 95),
    ("amdgpu_escc", 96), ("amdgpu_gfxcc", 100),
    // Others
    ("msp430_intrcc", 69), ("msp430_builtincc", 94), ("avr_intrcc", 84), ("avr_builtincc", 86),
    ("wasm_emscripten_invokecc", 99), ("m68k_intrcc", 101),
]);

pub(crate) static TAIL_CALL: EnumDef =
    EnumDef::new("llvm.tailcallkind", &[("none", 0), ("tail", 1), ("musttail", 2), ("notail", 3)]);
pub(crate) static FRAME_POINTER: EnumDef = EnumDef::new(
    "llvm.framePointerKind",
    &[("none", 0), ("non-leaf", 1), ("all", 2), ("reserved", 3), ("non-leaf-no-reserve", 4)],
);
pub(crate) static UNWIND_TABLE: EnumDef = EnumDef::new("llvm.uwtableKind", &[("none", 0), ("sync", 1), ("async", 2)]);
pub(crate) static COMDAT: EnumDef = EnumDef::new(
    "llvm.comdat",
    &[("any", 0), ("exactmatch", 1), ("largest", 2), ("nodeduplicate", 3), ("samesize", 4)],
)
.unbracketed();
pub(crate) static VISIBILITY: EnumDef = EnumDef::new("llvm.visibility", &[("", 0), ("hidden", 1), ("protected", 2)]);
pub(crate) static UNNAMED_ADDR: EnumDef =
    EnumDef::new("llvm.unnamed_addr", &[("", 0), ("local_unnamed_addr", 1), ("unnamed_addr", 2)]);
pub(crate) static ASM_DIALECT: EnumDef = EnumDef::new("llvm.asm_dialect", &[("att", 0), ("intel", 1)]);
pub(crate) static ROUNDING: EnumDef = EnumDef::new(
    "llvm.rounding",
    &[("towardzero", 0), ("tonearest", 1), ("upward", 2), ("downward", 3), ("tonearestaway", 4), ("dynamic", 7)],
);
pub(crate) static FP_EXCEPTIONS: EnumDef =
    EnumDef::new("llvm.fp_exceptions", &[("ignore", 0), ("maytrap", 1), ("strict", 2)]);

/// A case that is stored as an `i64`.
pub(crate) const fn int_case(summary: &'static str, def: &'static EnumDef) -> AttrConstraint {
    AttrConstraint::new(summary, AttrSyntax::IntEnum(def, Type::I64))
}

/// A case that is stored as an `i64`, and is left out when it is 0.
pub(crate) const fn int_case_or_zero(summary: &'static str, def: &'static EnumDef) -> AttrConstraint {
    int_case(summary, def).with_default(&|| Attr::int(Type::I64, 0))
}

/// Flags that are stored as an `i32`.
pub(crate) const fn int_flags(summary: &'static str, def: &'static EnumDef) -> AttrConstraint {
    AttrConstraint::new(summary, AttrSyntax::IntEnum(def, Type::I32)).with_default(&|| Attr::int(Type::I32, 0))
}

pub(crate) const fn enum_attr(summary: &'static str, def: &'static EnumDef) -> AttrConstraint {
    AttrConstraint::new(summary, AttrSyntax::Enum(def))
}

pub(crate) const FAST_MATH_ATTR: AttrConstraint =
    enum_attr("an `#llvm.fastmath`", &FAST_MATH).with_default(&|| Attr::enumeration(&FAST_MATH, 0));
pub(crate) const OVERFLOW_ATTR: AttrConstraint = int_flags("overflow flags as an `i32`, from 0 to 3", &OVERFLOW);
pub(crate) const NO_WRAP_ATTR: AttrConstraint = int_flags("no-wrap flags as an `i32`, from 0 to 7", &NO_WRAP);
pub(crate) const LINKAGE_ATTR: AttrConstraint = enum_attr("an `#llvm.linkage`", &LINKAGE);
pub(crate) const EXTERNAL_BY_DEFAULT: AttrConstraint = LINKAGE_ATTR.with_default(&|| Linkage::External.into());
pub(crate) const CONVENTION_ATTR: AttrConstraint =
    enum_attr("an `#llvm.cconv`", &CONVENTION).with_default(&|| Attr::enumeration(&CONVENTION, 0));
pub(crate) const TAIL_CALL_ATTR: AttrConstraint =
    enum_attr("an `#llvm.tailcallkind`", &TAIL_CALL).with_default(&|| Attr::enumeration(&TAIL_CALL, 0));
pub(crate) const ORDERING_ATTR: AttrConstraint = int_case("an atomic ordering", &ORDERING);
pub(crate) const NOT_ATOMIC_BY_DEFAULT: AttrConstraint = int_case_or_zero("an atomic ordering", &ORDERING);
pub(crate) const VISIBILITY_ATTR: AttrConstraint = int_case_or_zero("a visibility, from 0 to 2", &VISIBILITY);
pub(crate) const UNNAMED_ADDR_ATTR: AttrConstraint = int_case("a kind of unnamed address, from 0 to 2", &UNNAMED_ADDR);

fn parse_predicate(p: &mut OpParser<'_>, def: &EnumDef) -> ParseResult<Attr> {
    if p.next() != Next::String {
        return Err(p.expected("a predicate in quotes"));
    }
    Ok(as_integer(def, p.enum_value(def)?))
}

fn print_predicate(w: &mut Writer<'_>, def: &EnumDef, predicate: Attr) {
    w.text("\"").text(case_name(def, predicate)).text("\"");
}

fn is_case(def: &EnumDef, attr: Attr) -> bool {
    attr.as_int().is_some() && attr.ty() == Some(Type::I64) && def.is_valid(unsigned(attr))
}

static QUOTED_INT_PREDICATE: Spelling =
    Spelling::new(&|p| p.next() == Next::String, &|p| parse_predicate(p, &INT_PREDICATE), &|w, attr| {
        print_predicate(w, &INT_PREDICATE, attr)
    });
static QUOTED_FLOAT_PREDICATE: Spelling =
    Spelling::new(&|p| p.next() == Next::String, &|p| parse_predicate(p, &FLOAT_PREDICATE), &|w, attr| {
        print_predicate(w, &FLOAT_PREDICATE, attr)
    });

pub(crate) const INT_PREDICATE_ATTR: AttrConstraint =
    AttrConstraint::new("", AttrSyntax::Custom(&QUOTED_INT_PREDICATE))
        .such_that("an integer comparison, from 0 to 9", &|attr| is_case(&INT_PREDICATE, attr));
pub(crate) const FLOAT_PREDICATE_ATTR: AttrConstraint =
    AttrConstraint::new("", AttrSyntax::Custom(&QUOTED_FLOAT_PREDICATE))
        .such_that("a float comparison, from 0 to 15", &|attr| is_case(&FLOAT_PREDICATE, attr));

impl IntPredicate {
    pub(crate) fn holds(self, lhs: &ApInt, rhs: &ApInt) -> bool {
        match self {
            Self::Eq => lhs == rhs,
            Self::Ne => lhs != rhs,
            Self::Slt => lhs.scmp(rhs).is_lt(),
            Self::Sle => lhs.scmp(rhs).is_le(),
            Self::Sgt => lhs.scmp(rhs).is_gt(),
            Self::Sge => lhs.scmp(rhs).is_ge(),
            Self::Ult => lhs.ucmp(rhs).is_lt(),
            Self::Ule => lhs.ucmp(rhs).is_le(),
            Self::Ugt => lhs.ucmp(rhs).is_gt(),
            Self::Uge => lhs.ucmp(rhs).is_ge(),
        }
    }
}

impl FloatPredicate {
    pub(crate) fn holds(self, lhs: ApFloat, rhs: ApFloat) -> bool {
        use FloatPredicate::*;
        let Some(order) = lhs.compare(rhs) else {
            return matches!(self, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True);
        };
        match self {
            False | Uno => false,
            True | Ord => true,
            Oeq | Ueq => order.is_eq(),
            Ogt | Ugt => order.is_gt(),
            Oge | Uge => order.is_ge(),
            Olt | Ult => order.is_lt(),
            Ole | Ule => order.is_le(),
            One | Une => order.is_ne(),
        }
    }
}
