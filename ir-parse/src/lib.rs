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

mod analysis;
pub mod frontend;
mod grammar;
mod lexer;
mod options;
mod report;
mod source;
#[doc(hidden)]
pub mod stored;
mod tokens;

pub use analysis::{Analysis, NameKind, NameSpan, Statement, StatementKind, analyze};
use ir_core::internal::methods::*;
use ir_core::on_large_stack;
use ir_core::{Attr, Context, Error, Ir, Type};
pub use lexer::tokenize;
pub use options::ParseOptions;
pub use report::{Report, ReportFormat};
pub use source::Source;
pub use tokens::TokenKind;

/// Reads a program.
///
/// # Errors
/// Each independent syntax error, or if there is none, what the verifier finds.
pub fn parse(context: &Context, source: &Source<'_>, options: &ParseOptions) -> Result<Ir, Error> {
    on_large_stack(|| {
        parse_and_verify(context, source, options).or_else(|error| {
            let Some(older) = context.for_older_dialects(source.text(), options.upgrade) else {
                return Err(suggest_upgrade(context, source, options, error));
            };
            parse_and_verify(&older, source, options).map_err(|error| suggest_upgrade(&older, source, options, error))
        })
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

/// Reads one attribute or type of a file whose aliases and `distinct` numbers are known, for formats that store such text.
pub fn parse_in_file(
    context: &Context,
    text: &str,
    aliases: &[(&str, ir_core::Item)],
    distinct: &[(i64, Attr)],
) -> Result<Attr, Error> {
    on_large_stack(|| grammar::parse_in_file(context, text, aliases, distinct))
}
