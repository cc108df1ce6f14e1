//! From a program to the ops of its directives.

use ir_core::{Block, Context, Diagnostic, Error, InsertPoint, Ir, Location};
use ir_parse::Source;

use crate::faults::{Faults, Offset};
use crate::{DIALECT, Language, dialect, host, language, nesting};

/// How to import.
#[derive(Clone, Debug)]
pub struct ImportOptions {
    language: Option<Language>,
    max_errors: usize,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { language: None, max_errors: 20 }
    }
}

impl ImportOptions {
    /// The language of the source. With `None`, the default, [its name tells](Language::of_file).
    pub fn with_language(self, language: impl Into<Option<Language>>) -> Self {
        Self { language: language.into(), ..self }
    }

    /// How many errors are reported at most: 20 by default, and all for 0.
    pub fn with_max_errors(self, max_errors: usize) -> Self {
        Self { max_errors: if max_errors == 0 { usize::MAX } else { max_errors }, ..self }
    }
}

/// Finds and checks the directives of a program, and gives a module of them with its warnings. Its context
/// is `context` with the `openacc` dialect.
///
/// # Errors
/// Each fault of a directive or of its place, in the order of the text; or that the language is not known.
pub fn import(context: &Context, source: &Source<'_>, options: &ImportOptions) -> Result<(Ir, Vec<Diagnostic>), Error> {
    if source.text().len() > Source::MAX_LEN {
        return Err(Diagnostic::error("this file is larger than 4 GiB, the most that can be read").into());
    }
    let (by_name, named) = language::by_ending(source.name().as_ref()).unzip();
    let language = options.language.or(by_name).ok_or_else(|| {
        Diagnostic::error(format!("the name `{}` does not tell whether this is C or Fortran", source.name()))
    })?;
    let respelled = source.with_invalid_bytes_as(|_| INVALID_BYTE.into());
    let source = respelled.as_ref().unwrap_or(source);
    if let Some(offset) = host::hidden_directive(source.text()) {
        let error = Diagnostic::error("a terminal's colour code or an invisible character hides this directive");
        return Err(error.with_help("delete it").at(locator(source)(offset)).into());
    }
    let mut faults = Faults::default();
    let program = host::scan(source.text(), language, named.unwrap_or_default(), &mut faults);
    let parents = nesting::parents(&program, &mut faults);
    if respelled.is_some() {
        refuse_invalid_bytes(&program, &mut faults);
    }
    let in_source = locator(source);
    let locate = |offset| in_source(program.origin(offset));
    let has_errors = faults.first_error().is_some();
    let diagnostics = faults.into_diagnostics(options.max_errors, locate);
    if has_errors {
        Error::check(diagnostics.clone())?;
    }

    let mut ir = Ir::new(&context.clone().with_dialect(&DIALECT));
    let module = ir.body();
    let mut bodies: Vec<Option<Block>> = Vec::new();
    for (placed, parent) in program.directives.iter().zip(parents) {
        let block = parent.and_then(|parent| bodies[parent]).unwrap_or(module);
        let mut body = None;
        for directive in placed.variants.iter().chain([&placed.directive]) {
            let has_end = placed.has_end && directive.rule.covers == placed.directive.rule.covers;
            let mut state = dialect::state(directive, has_end, locate(directive.at));
            let region = directive.rule.has_region().then(|| ir.create_region());
            body = region.map(|region| ir.append_block(region));
            state.regions.extend(region);
            ir.insert(InsertPoint::End(block), state);
        }
        bodies.push(body);
    }
    Ok((ir, diagnostics))
}

/// Stands for a byte that is not UTF-8. Unicode keeps this code point out of all texts.
const INVALID_BYTE: char = '\u{FDD0}';

/// Such a byte does no harm in the program around the directives, but in one it would lose its value.
fn refuse_invalid_bytes(program: &host::Program, faults: &mut Faults) {
    let directives = program.directives.iter().flat_map(|placed| placed.variants.iter().chain([&placed.directive]));
    for directive in directives {
        let arguments = directive.arguments.iter().chain(directive.clauses.iter().flat_map(|clause| &clause.arguments));
        for argument in arguments.filter(|argument| argument.contains(INVALID_BYTE)) {
            faults.error(argument.at, "this argument has a byte that is not UTF-8").help("save the file as UTF-8");
        }
    }
}

/// Locates offsets in any order.
fn locator(source: &Source<'_>) -> impl Fn(Offset) -> Location {
    let breaks: Vec<Offset> = memchr::memchr_iter(b'\n', source.text().as_bytes()).collect();
    let file = source.locate(0);
    let first_line = source.first_line();
    move |offset| {
        let before = &breaks[..breaks.partition_point(|&end| end < offset)];
        file.at(first_line + before.len() as u32, (offset + 1 - before.last().map_or(0, |end| end + 1)) as u32)
    }
}
