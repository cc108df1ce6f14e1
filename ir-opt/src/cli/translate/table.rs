//! The translations. Each row gives a flag of `ir-translate`.

use ir_core::{Context, Diagnostic, Dialect, Error, Ir};
use ir_parse::Source;

use super::{Args, Console};

pub(super) struct Translation {
    /// Without its dashes.
    pub flag: &'static str,
    pub summary: &'static str,
    /// The dialects that its MLIR may use, apart from `builtin`.
    pub dialects: &'static [&'static Dialect],
    pub direction: Direction,
}

/// Gives the IR and its warnings.
type Import = fn(&Context, &Source<'_>, &Args) -> Result<(Ir, Vec<Diagnostic>), Error>;

#[cfg_attr(not(any(feature = "ptx", feature = "openacc")), allow(dead_code, reason = "the table may be empty"))]
pub(super) enum Direction {
    /// From a language to MLIR; `console` makes reports mark that language's tokens.
    Import { read: Import, console: fn(Console) -> Console },
    /// From verified MLIR to a language.
    Export { write: fn(&Ir, &Args) -> Result<String, Error> },
}

pub(super) const TRANSLATIONS: &[Translation] = &[
    #[cfg(feature = "ptx")]
    Translation {
        flag: "import-ptx",
        summary: "Read PTX and print the `ptx` dialect",
        dialects: &[&ir_ptx::DIALECT],
        direction: Direction::Import {
            read: |context, source, args| {
                ir_ptx::import(context, source, &ir_ptx::ImportOptions::default().with_max_errors(args.max_errors()))
            },
            console: Console::with_tokens::<ir_ptx::TokenKind>,
        },
    },
    #[cfg(feature = "ptx")]
    Translation {
        flag: "export-ptx",
        summary: "Read the `ptx` dialect and print PTX",
        dialects: &[&ir_ptx::DIALECT],
        direction: Direction::Export { write: |ir, _| ir_ptx::export(ir) },
    },
    #[cfg(feature = "openacc")]
    Translation {
        flag: "import-openacc",
        summary: "Read the OpenACC directives of C, C++ or Fortran and print the `openacc` dialect",
        dialects: &[&ir_openacc::DIALECT],
        direction: Direction::Import {
            read: |context, source, args| {
                use ir_openacc::{ImportOptions, Language};
                let is_fortran = args.language.as_ref().map(|name| name.eq_ignore_ascii_case("fortran"));
                let language = is_fortran.map(|is_fortran| if is_fortran { Language::Fortran } else { Language::C });
                let options = ImportOptions::default().with_language(language).with_max_errors(args.max_errors());
                ir_openacc::import(context, source, &options)
            },
            console: Console::with_tokens::<ir_openacc::TokenKind>,
        },
    },
    #[cfg(feature = "openacc")]
    Translation {
        flag: "export-openacc",
        summary: "Read the `openacc` dialect and print its directives",
        dialects: &[&ir_openacc::DIALECT],
        direction: Direction::Export { write: |ir, _| ir_openacc::export(ir) },
    },
];
