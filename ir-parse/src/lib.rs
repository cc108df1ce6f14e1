//! Reads MLIR text into an [`Ir`], and renders diagnostics with their source lines.
//!
//! ```
//! use ir_core::Context;
//! use ir_parse::{ParseOptions, Source};
//!
//! let source = Source::new("example.mlir", "module @outer { module @inner {} }");
//! let ir = ir_parse::parse(&Context::new(), &source, &ParseOptions::default())?;
//! assert_eq!(ir.root().symbol_name(&ir).unwrap(), "outer");
//! # Ok::<(), ir_core::Error>(())
//! ```

pub mod frontend;
mod grammar;
mod lexer;
mod report;
mod source;
mod tokens;

use ir_core::on_large_stack;
use ir_core::{Attr, Context, Error, Ir, Type};
pub use lexer::tokenize;
pub use report::{Report, ReportFormat};
pub use source::Source;
pub use tokens::TokenKind;

/// How to parse.
#[derive(Clone, Debug)]
pub struct ParseOptions {
    verify: bool,
    implicit_module: bool,
    max_errors: usize,
    keep_names: bool,
    keep_comments: bool,
    upgrade: bool,
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self {
            verify: true,
            implicit_module: true,
            max_errors: 20,
            keep_names: false,
            keep_comments: false,
            upgrade: false,
        }
    }
}

impl ParseOptions {
    /// Whether what was read is verified, as it is by default. Printers and passes rely on it.
    pub fn with_verifier(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Whether the top-level ops are put in a module unless they are one, as they are by default.
    /// Without that, there must be exactly one.
    pub fn with_implicit_module(self, implicit_module: bool) -> Self {
        Self { implicit_module, ..self }
    }

    /// Whether the printer later uses the names that the text gave to values and blocks.
    pub fn with_names_kept(self, keep_names: bool) -> Self {
        Self { keep_names, ..self }
    }

    /// Whether the printer later shows each comment, with the op that it stood above or beside. A
    /// comment goes when a pass erases its op without replacing it.
    pub fn with_comments_kept(self, keep_comments: bool) -> Self {
        Self { keep_comments, ..self }
    }

    /// Whether the text of older MLIR releases is read too, and turned into today's IR. Old ops are
    /// known to contexts that start from `ir_dialects::context()`.
    pub fn with_upgrade(self, upgrade: bool) -> Self {
        Self { upgrade, ..self }
    }

    #[inline]
    fn keeps_anything(&self) -> bool {
        self.keep_names || self.keep_comments
    }

    /// How many errors are reported at most: 20 by default, and all for 0.
    pub fn with_max_errors(self, max_errors: usize) -> Self {
        Self { max_errors: if max_errors == 0 { usize::MAX } else { max_errors }, ..self }
    }
}

/// Reads a program.
///
/// # Errors
/// Each independent syntax error, or if there is none, what the verifier finds.
pub fn parse(context: &Context, source: &Source<'_>, options: &ParseOptions) -> Result<Ir, Error> {
    on_large_stack(|| {
        parse_and_verify(context, source, options).map_err(|error| suggest_upgrade(context, source, options, error))
    })
}

fn parse_and_verify(context: &Context, source: &Source<'_>, options: &ParseOptions) -> Result<Ir, Error> {
    let ir = grammar::parse_file(context, source, options)?;
    if options.verify
        && let Err(error) = ir.verify()
    {
        Error::check(error.diagnostics().iter().take(options.max_errors).cloned().collect())?;
    }
    Ok(ir)
}

/// Adds a hint to the first error if it goes away when old spellings are accepted. Trying it out
/// spares today's grammar any knowledge of them.
#[cold]
fn suggest_upgrade(context: &Context, source: &Source<'_>, options: &ParseOptions, error: Error) -> Error {
    const HINT: &str = "this is how older MLIR was written; pass `--upgrade` to read it";
    let mut errors = error.diagnostics().to_vec();
    let Some(first) = errors.first_mut().filter(|_| !options.upgrade && context.upgrader().is_some()) else {
        return error;
    };
    let again = parse_and_verify(context, source, &options.clone().with_upgrade(true));
    if again.is_err_and(|again| again.diagnostics().iter().any(|other| other.location() == first.location())) {
        return error;
    }
    let help = first.help().map_or(HINT.into(), |help| format!("{HINT}; otherwise, {help}"));
    *first = first.clone().with_help(help);
    Error::check(errors).err().unwrap_or(error)
}

/// Reads one type, such as `tensor<2x?xf32>`.
pub fn parse_type(context: &Context, text: &str) -> Result<Type, Error> {
    on_large_stack(|| grammar::parse_type(context, &Source::new("<type>", text)))
}

/// Reads one attribute, such as `dense<[1, 2]> : vector<2xi8>`.
pub fn parse_attr(context: &Context, text: &str) -> Result<Attr, Error> {
    on_large_stack(|| grammar::parse_attr(context, &Source::new("<attribute>", text)))
}

/// Reads one attribute or type of a file whose aliases and `distinct` numbers are known. It needs the large stack.
#[doc(hidden)]
pub fn parse_in_file(
    context: &Context,
    text: &str,
    aliases: &[(&str, ir_core::Item)],
    distinct: &[(i64, Attr)],
) -> Result<Attr, Error> {
    grammar::parse_in_file(context, text, aliases, distinct)
}
