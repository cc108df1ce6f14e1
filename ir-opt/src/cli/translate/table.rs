//! The translations. Each row gives a flag of `ir-translate`.

use ir_core::{Context, Diagnostic, Error, Ir};
use ir_parse::Source;

use super::{Args, Console};

pub(super) struct Translation {
    /// Without its dashes.
    pub flag: &'static str,
    pub summary: &'static str,
    /// Gives a context with the dialects that its MLIR may use.
    pub context: fn() -> Context,
    /// What to say if it needs a flag that is not given.
    pub missing_flag: fn(&Args) -> Option<String>,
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
    #[cfg(feature = "llvm")]
    Translation {
        flag: "mlir-to-llvmir",
        summary: "Read the `llvm` dialect and print LLVM IR",
        // With the standard dialects, an op that is not lowered yet gets an error that says so.
        context: crate::context,
        missing_flag: |_| None,
        direction: Direction::Export { write: |ir, _| ir_llvm::export(ir) },
    },
    #[cfg(feature = "ptx")]
    Translation {
        flag: "import-ptx",
        summary: "Read PTX and print the `ptx` dialect",
        context: || Context::new().with_dialect(&ir_ptx::DIALECT),
        missing_flag: |_| None,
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
        context: || Context::new().with_dialect(&ir_ptx::DIALECT),
        missing_flag: |_| None,
        direction: Direction::Export { write: |ir, _| ir_ptx::export(ir) },
    },
    #[cfg(feature = "openacc")]
    Translation {
        flag: "import-openacc",
        summary: "Read the OpenACC directives of C, C++ or Fortran and print the `openacc` dialect",
        context: || Context::new().with_dialect(&ir_openacc::DIALECT),
        missing_flag: |args| {
            args.language.or_else(|| ir_openacc::Language::of_file(&args.files.input)).is_none().then(|| {
                "the input's name does not tell its language; give `--language=c` or `--language=fortran`".into()
            })
        },
        direction: Direction::Import {
            read: |context, source, args| {
                let options = ir_openacc::ImportOptions::default().with_language(args.language);
                ir_openacc::import(context, source, &options.with_max_errors(args.max_errors()))
            },
            console: Console::with_tokens::<ir_openacc::TokenKind>,
        },
    },
    #[cfg(feature = "openacc")]
    Translation {
        flag: "export-openacc",
        summary: "Read the `openacc` dialect and print its directives",
        context: || Context::new().with_dialect(&ir_openacc::DIALECT),
        missing_flag: |_| None,
        direction: Direction::Export { write: |ir, _| ir_openacc::export(ir) },
    },
];

/// The values of `--language`.
#[cfg(feature = "openacc")]
pub(super) fn language_parser() -> impl clap::builder::TypedValueParser<Value = ir_openacc::Language> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    use ir_openacc::Language;
    PossibleValuesParser::new(["c", "c++", "fortran"])
        .map(|name| if name.eq_ignore_ascii_case("fortran") { Language::Fortran } else { Language::C })
}
