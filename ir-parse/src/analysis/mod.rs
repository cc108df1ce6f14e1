//! Reading a text for an editor: in spite of errors, and with the place of everything in it.
//!
//! The grammar runs as ever and takes a few notes. `sweep.rs` then goes through the tokens once. It follows the notes
//! where there are any, and the layout where the grammar has skipped text.

mod bindings;
mod layout;
mod spans;
mod sweep;
mod symbols;
#[cfg(test)]
mod tests;

use ir_core::internal::methods::*;
use ir_core::{Context, Diagnostic, Ir, Location, Op, on_large_stack};
pub use spans::{NameKind, NameSpan, Statement, StatementKind};

use crate::frontend::Token;
use crate::source::LineCursor;
use crate::{ParseOptions, Source, TokenKind, grammar};

/// What [`analyze`] has found. All ranges are bytes of [`Source::text`], and all lists are in the order of the text.
pub struct Analysis {
    ir: Ir,
    diagnostics: Vec<Diagnostic>,
    tokens: Vec<Token<TokenKind>>,
    statements: Vec<Statement>,
    names: Vec<NameSpan>,
}

/// Reads as much of a program as it can, and finds every name in it. [`parse`](crate::parse) pays nothing for this.
///
/// Names are found in faulty ops too, and in the text that follows the last error that is reported. There, the layout
/// decides which are definitions.
///
/// ```
/// use ir_parse::{NameKind, ParseOptions, Source, analyze};
///
/// let text = "%a = demo.make\n\
///             %b = demo.broken (%a\n\
///             demo.use %b";
/// let context = ir_core::Context::new().with_unregistered_dialects(true);
/// let analysis = analyze(&context, &Source::new("a.mlir", text), &ParseOptions::default());
/// assert!(!analysis.diagnostics().is_empty());
///
/// let used = analysis.names().last().unwrap();
/// let defined = &analysis.names()[used.definition().unwrap()];
/// assert_eq!(used.kind(), NameKind::Value);
/// assert_eq!(defined.range().start, text.find("%b").unwrap());
/// ```
pub fn analyze(context: &Context, source: &Source<'_>, options: &ParseOptions) -> Analysis {
    if source.text().len() > Source::MAX_LEN {
        let diagnostics = crate::parse(context, source, options).err().map(|error| error.diagnostics().to_vec());
        let nothing = analyze(context, &Source::new(source.name(), ""), options);
        return Analysis { diagnostics: diagnostics.unwrap_or_default(), ..nothing };
    }
    on_large_stack(|| {
        let analysis = Analysis::new(context, source, options);
        if analysis.diagnostics.is_empty() {
            return analysis;
        }
        match context.for_older_dialects(source.text(), options.upgrade) {
            Some(older) => Analysis::new(&older, source, options),
            None => analysis,
        }
    })
}

impl Analysis {
    fn new(context: &Context, source: &Source<'_>, options: &ParseOptions) -> Self {
        let text = source.text();
        let (ir, diagnostics, mut notes) = grammar::parse_with_notes(context, source, options);
        let tokens = layout::tokens(text, &mut notes.bodies);
        let (statements, mut names, mentions) = sweep::run(text, &tokens, &ir, notes);
        symbols::resolve(text, &statements, &mut names, &mentions, diagnostics.is_empty());
        let mut analysis = Self { ir, diagnostics, tokens, statements, names };
        if options.verify && analysis.diagnostics.is_empty() {
            analysis.diagnostics = analysis.verify(source);
            analysis.diagnostics.truncate(options.max_errors);
        }
        analysis
    }

    /// The verifier's errors, at the places of the ops in the text, whatever their `loc(...)` says.
    fn verify(&mut self, source: &Source<'_>) -> Vec<Diagnostic> {
        let Err(error) = self.ir.verify() else { return Vec::new() };
        let mut lines = LineCursor::new(source);
        let mut written: Vec<(Op, Location)> = Vec::new();
        for name in self.names.iter().filter(|name| name.kind() == NameKind::Op) {
            let Some(op) = self.statements[name.statement()].op() else { continue };
            let place = lines.locate(source.text(), name.range().start);
            if op.location(&self.ir) != place {
                written.push((op, op.location(&self.ir)));
                self.ir.set_location(op, place);
            }
        }
        let placed = if written.is_empty() { None } else { self.ir.verify().err() };
        for (op, location) in written {
            self.ir.set_location(op, location);
        }
        placed.unwrap_or(error).diagnostics().to_vec()
    }

    /// The program. If there are diagnostics, it is only fit to be looked at: a faulty op is left out, or if it has
    /// regions, is an unregistered op with nothing else. So values and blocks may be used that nothing defines.
    ///
    /// Two analyses have the same attribute for the same `distinct[N]<...>`.
    pub fn ir(&self) -> &Ir {
        &self.ir
    }

    /// Each independent syntax error, or if there is none, what the verifier finds. An error about an op is at its
    /// place in the text, even if it has a `loc(...)`.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The tokens. Between them there are only blanks and comments. Unlike [`tokenize`](crate::tokenize), this
    /// knows that `//` starts no comment in the body of an unknown type or attribute.
    pub fn tokens(&self) -> &[Token<TokenKind>] {
        &self.tokens
    }

    /// The ops, labels and definitions of aliases, at any depth.
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    /// Every definition and use of a value, block, symbol or alias, and the name of every op.
    pub fn names(&self) -> &[NameSpan] {
        &self.names
    }
}
