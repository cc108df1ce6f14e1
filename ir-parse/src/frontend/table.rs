//! The macro that turns a table of tokens into an enum.

/// Turns a token table into an enum with its spellings, keyword lookup, punctuation lexing and the
/// names that "expected ..." messages use.
///
/// Markers, identifiers and literals are followed by a description; punctuation, operators and
/// keywords by their spelling. With `enum Kind as opaque;`, the variants and methods are hidden from the
/// documentation, so that a public enum promises no more than to be a [`Lexicon`](crate::frontend::Lexicon).
///
/// ```
/// ir_parse::token_kinds! {
///     /// The tokens of a calculator.
///     enum Kind;
///     markers { End = "the end of the line" }
///     identifiers { Variable = "a variable" }
///     literals { Number = "a number" }
///     punctuation { Equal = "=" }
///     operators { Star = "*", Power = "**" }
///     keywords { Let = "let" }
/// }
///
/// assert_eq!(Kind::punctuation(b"** 2"), Some((Kind::Power, 2)));
/// assert_eq!(Kind::keyword("let"), Some(Kind::Let));
/// assert_eq!(Kind::Equal.description(), "`=`");
/// ```
#[macro_export]
macro_rules! token_kinds {
    ($(#[$doc:meta])* $visibility:vis enum $kind:ident; $($table:tt)*) => {
        $crate::token_kinds! { @group #[cfg(true)] $(#[$doc])* $visibility enum $kind; $($table)* }
    };
    ($(#[$doc:meta])* $visibility:vis enum $kind:ident as opaque; $($table:tt)*) => {
        $crate::token_kinds! { @group #[doc(hidden)] $(#[$doc])* $visibility enum $kind; $($table)* }
    };
    (
        @group #[$member:meta] $(#[$doc:meta])* $visibility:vis enum $kind:ident;
        markers { $($marker:ident = $marker_text:literal),* $(,)? }
        identifiers { $($identifier:ident = $identifier_text:literal),* $(,)? }
        literals { $($literal:ident = $literal_text:literal),* $(,)? }
        punctuation { $($mark:ident = $mark_text:literal),* $(,)? }
        operators { $($operator:ident = $operator_text:literal),* $(,)? }
        keywords { $($keyword:ident = $keyword_text:literal),* $(,)? }
    ) => {
        $crate::token_kinds! {
            @expand #[$member] $(#[$doc])* $visibility enum $kind;
            described { $($marker = $marker_text,)* $($identifier = $identifier_text,)* $($literal = $literal_text,)* }
            symbols { $($mark = $mark_text,)* $($operator = $operator_text,)* }
            keywords { $($keyword = $keyword_text,)* }
        }
    };
    (
        @expand #[$member:meta] $(#[$doc:meta])* $visibility:vis enum $kind:ident;
        described { $($described:ident = $description:literal,)* }
        symbols { $($symbol:ident = $symbol_text:literal,)* }
        keywords { $($keyword:ident = $keyword_text:literal,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        $visibility enum $kind {
            $(#[$member] #[doc = $description] $described,)*
            $(#[$member] #[doc = concat!("`", $symbol_text, "`")] $symbol,)*
            $(#[$member] #[doc = concat!("`", $keyword_text, "`")] $keyword,)*
        }

        #[$member]
        #[allow(dead_code, reason = "a language needs only some of these")]
        impl $kind {
            /// Every kind, in the table's order.
            pub const ALL: &[Self] = &[$(Self::$described,)* $(Self::$symbol,)* $(Self::$keyword,)*];

            /// The text of punctuation, an operator or a keyword.
            pub const fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Self::$symbol => Some($symbol_text),)*
                    $(Self::$keyword => Some($keyword_text),)*
                    _ => None,
                }
            }

            /// What follows "expected" in a message.
            pub const fn description(self) -> &'static str {
                match self {
                    $(Self::$described => $description,)*
                    $(Self::$symbol => concat!("`", $symbol_text, "`"),)*
                    $(Self::$keyword => concat!("`", $keyword_text, "`"),)*
                }
            }

            /// Whether it is a keyword.
            #[inline]
            pub const fn is_keyword(self) -> bool {
                match self {
                    $(Self::$keyword => true,)*
                    _ => false,
                }
            }

            /// The keyword that is spelled `word`.
            #[inline]
            pub fn keyword(word: &str) -> Option<Self> {
                match word {
                    $($keyword_text => Some(Self::$keyword),)*
                    _ => None,
                }
            }

            /// The longest punctuation or operator that `bytes` starts with, and its length.
            #[inline]
            pub fn punctuation(bytes: &[u8]) -> Option<(Self, usize)> {
                // For each first byte: the token that is just that byte, and whether a longer one starts so.
                static BY_FIRST_BYTE: [(Option<$kind>, bool); 256] = {
                    let mut table = [(None, false); 256];
                    $(let entry = &mut table[$symbol_text.as_bytes()[0] as usize];
                    if $symbol_text.len() == 1 { entry.0 = Some($kind::$symbol) } else { entry.1 = true })*
                    table
                };
                let (single, has_longer) = BY_FIRST_BYTE[usize::from(*bytes.first()?)];
                let mut longest = single.map(|kind| (kind, 1));
                if has_longer {
                    $(if $symbol_text.len() > 1
                        && bytes.starts_with($symbol_text.as_bytes())
                        && longest.is_none_or(|(_, length)| length < $symbol_text.len())
                    {
                        longest = Some((Self::$symbol, $symbol_text.len()));
                    })*
                }
                longest
            }
        }
    };
}
