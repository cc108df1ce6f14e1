//! The table of float encodings.

/// Which bit patterns are not ordinary numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Specials {
    /// The top exponent holds the infinities and the NaNs.
    Ieee,
    /// No infinity; all ones in the exponent and the fraction is NaN.
    AllOnesNan,
    /// No infinity; the pattern of negative zero is NaN.
    NegativeZeroNan,
    /// Every pattern is a number.
    FiniteOnly,
}

/// From the highest bit: a sign if any, the exponent, the integer bit if it is stored, the fraction.
pub(super) struct Layout {
    name: &'static str,
    width: u32,
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    pub bias: i32,
    pub specials: Specials,
}

macro_rules! formats {
    ($($variant:ident = $name:literal, $width:literal, $exponent:literal, $fraction:literal, $bias:literal,
       $specials:ident;)*) => {
        /// The encoding of one of MLIR's float types.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum FloatFormat {
            $(#[doc = concat!("`", $name, "`: ", $exponent, " exponent bits, ", $fraction, " fraction bits.")]
            $variant,)*
        }

        impl FloatFormat {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The format that MLIR spells `name`.
            #[inline]
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        const LAYOUTS: &[Layout] = &[$(Layout {
            name: $name,
            width: $width,
            exponent_bits: $exponent,
            fraction_bits: $fraction,
            bias: $bias,
            specials: Specials::$specials,
        }),*];
    };
}

formats! {
    // name, width, exponent bits, fraction bits, bias, special values
    F16 = "f16", 16, 5, 10, 15, Ieee;
    BF16 = "bf16", 16, 8, 7, 127, Ieee;
    F32 = "f32", 32, 8, 23, 127, Ieee;
    F64 = "f64", 64, 11, 52, 1023, Ieee;
    F80 = "f80", 80, 15, 63, 16383, Ieee;
    F128 = "f128", 128, 15, 112, 16383, Ieee;
    TF32 = "tf32", 19, 8, 10, 127, Ieee;
    F8E5M2 = "f8E5M2", 8, 5, 2, 15, Ieee;
    F8E4M3 = "f8E4M3", 8, 4, 3, 7, Ieee;
    F8E4M3FN = "f8E4M3FN", 8, 4, 3, 7, AllOnesNan;
    F8E5M2FNUZ = "f8E5M2FNUZ", 8, 5, 2, 16, NegativeZeroNan;
    F8E4M3FNUZ = "f8E4M3FNUZ", 8, 4, 3, 8, NegativeZeroNan;
    F8E4M3B11FNUZ = "f8E4M3B11FNUZ", 8, 4, 3, 11, NegativeZeroNan;
    F8E3M4 = "f8E3M4", 8, 3, 4, 3, Ieee;
    F8E8M0FNU = "f8E8M0FNU", 8, 8, 0, 127, AllOnesNan;
    F6E2M3FN = "f6E2M3FN", 6, 2, 3, 1, FiniteOnly;
    F6E3M2FN = "f6E3M2FN", 6, 3, 2, 3, FiniteOnly;
    F4E2M1FN = "f4E2M1FN", 4, 2, 1, 1, FiniteOnly;
}

impl FloatFormat {
    #[inline]
    pub(super) const fn layout(self) -> &'static Layout {
        &LAYOUTS[self as usize]
    }

    /// MLIR's spelling of the type.
    #[inline]
    pub const fn name(self) -> &'static str {
        self.layout().name
    }

    /// The number of bits in the encoding.
    #[inline]
    pub const fn width(self) -> u32 {
        self.layout().width
    }

    /// The number of significant bits, the integer bit included.
    #[inline]
    pub const fn precision(self) -> u32 {
        self.layout().fraction_bits + 1
    }

    /// Whether some bit pattern is a NaN.
    pub fn has_nan(self) -> bool {
        self.layout().specials != Specials::FiniteOnly
    }

    /// Whether some bit pattern is an infinity.
    pub fn has_infinity(self) -> bool {
        self.layout().specials == Specials::Ieee
    }

    /// Whether some bit pattern is zero.
    #[inline]
    pub fn has_zero(self) -> bool {
        self.layout().fraction_bits > 0
    }

    /// Whether there are negative values.
    #[inline]
    pub fn has_sign(self) -> bool {
        self.width() > self.layout().exponent_bits + self.layout().fraction_bits
    }

    /// The mask of the sign bit, or zero if there is none.
    #[inline]
    pub(super) fn sign_mask(self) -> u128 {
        u128::from(self.has_sign()) << (self.width() - 1)
    }

    /// The power of two of the least normal value.
    #[inline]
    pub(super) fn min_exponent(self) -> i32 {
        i32::from(self.has_zero()) - self.layout().bias
    }

    /// The exponent and fraction fields, side by side, of the greatest finite value.
    #[inline]
    pub(super) fn max_magnitude(self) -> u128 {
        let layout = self.layout();
        let all_ones = (1 << (layout.exponent_bits + layout.fraction_bits)) - 1;
        match layout.specials {
            Specials::Ieee => all_ones - (1 << layout.fraction_bits),
            Specials::AllOnesNan => all_ones - 1,
            Specials::NegativeZeroNan | Specials::FiniteOnly => all_ones,
        }
    }
}
