//! MLIR's tokens. A new token is one row of the table.

/// Hands the table to the macro `$consumer`, after `$head`.
macro_rules! mlir_tokens {
    ($consumer:path { $($head:tt)* }) => {
        $consumer! {
            $($head)*
            markers {
                Eof = "the end of the file",
                Error = "text that is no token",
            }
            identifiers {
                BareIdentifier = "a name",
                AtIdentifier = "a symbol such as `@name`",
                HashIdentifier = "an attribute name such as `#name`",
                PercentIdentifier = "a value such as `%name`",
                CaretIdentifier = "a block such as `^name`",
                ExclamationIdentifier = "a type name such as `!name`",
            }
            literals {
                FloatLiteral = "a float",
                Integer = "an integer",
                String = "a string",
                IntType = "an integer type",
            }
            punctuation {
                Arrow = "->",
                At = "@",
                Colon = ":",
                Comma = ",",
                Question = "?",
                LParen = "(",
                RParen = ")",
                LBrace = "{",
                RBrace = "}",
                LSquare = "[",
                RSquare = "]",
                Less = "<",
                Greater = ">",
                Equal = "=",
                Ellipsis = "...",
                VerticalBar = "|",
                FileMetadataBegin = "{-#",
                FileMetadataEnd = "#-}",
            }
            operators {
                Plus = "+",
                Minus = "-",
                Star = "*",
                Slash = "/",
            }
            keywords {
                KwAffineMap = "affine_map",
                KwAffineSet = "affine_set",
                KwArray = "array",
                KwAttributes = "attributes",
                KwBf16 = "bf16",
                KwCeildiv = "ceildiv",
                KwComplex = "complex",
                KwDense = "dense",
                KwDenseResource = "dense_resource",
                KwDistinct = "distinct",
                KwElse = "else",
                KwF4E2M1FN = "f4E2M1FN",
                KwF6E2M3FN = "f6E2M3FN",
                KwF6E3M2FN = "f6E3M2FN",
                KwF8E3M4 = "f8E3M4",
                KwF8E4M3 = "f8E4M3",
                KwF8E4M3B11FNUZ = "f8E4M3B11FNUZ",
                KwF8E4M3FN = "f8E4M3FN",
                KwF8E4M3FNUZ = "f8E4M3FNUZ",
                KwF8E5M2 = "f8E5M2",
                KwF8E5M2FNUZ = "f8E5M2FNUZ",
                KwF8E8M0FNU = "f8E8M0FNU",
                KwF16 = "f16",
                KwF32 = "f32",
                KwF64 = "f64",
                KwF80 = "f80",
                KwF128 = "f128",
                KwFalse = "false",
                KwFloordiv = "floordiv",
                KwFor = "for",
                KwFunc = "func",
                KwIf = "if",
                KwIndex = "index",
                KwLoc = "loc",
                KwMax = "max",
                KwMemref = "memref",
                KwMin = "min",
                KwMod = "mod",
                KwNone = "none",
                KwOffset = "offset",
                KwOpaque = "opaque",
                KwSize = "size",
                KwSparse = "sparse",
                KwSplat = "splat",
                KwStep = "step",
                KwStrided = "strided",
                KwSymbol = "symbol",
                KwTensor = "tensor",
                KwTf32 = "tf32",
                KwTo = "to",
                KwTrue = "true",
                KwTuple = "tuple",
                KwType = "type",
                KwUnit = "unit",
                KwVector = "vector",
            }
        }
    };
}

mlir_tokens!(crate::token_kinds {
    /// The kinds of token in MLIR text.
    pub enum TokenKind;
});

impl TokenKind {
    /// Whether it is a bare word. No keyword is reserved, so each may also serve as a name.
    #[inline]
    pub(crate) fn is_word(self) -> bool {
        matches!(self, Self::BareIdentifier | Self::IntType) || self.is_keyword()
    }
}
