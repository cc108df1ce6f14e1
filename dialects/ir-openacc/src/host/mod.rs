//! The program around the directives. It is scanned only to find them, and what each one covers.
//!
//! A scanner turns the text into marks, which are tokens in C and statements in Fortran. What a construct
//! covers is then a range of marks, found in one pass from the back, so that nothing recurses.

mod branches;
mod c;
mod fortran;
mod hidden;
mod joined;
mod loops;
mod marks;

use std::collections::HashSet;

pub(crate) use branches::Branches;
pub(crate) use hidden::hidden_directive;
use joined::Joined;

use crate::Language;
use crate::directive::Directive;
use crate::directive::parse::{self, Line, Setting};
use crate::directive::table::{Covers, GLOBAL_DATA};
use crate::faults::{Faults, Offset, one_of};
use crate::language::Named;

/// How many marks or statements a check looks at. Any number of `#if` branches may lead to the same code, so
/// without a bound the time would be quadratic.
const HORIZON: usize = 256;

/// A directive and its place among the marks.
pub(crate) struct Placed {
    pub directive: Directive,
    /// The other forms that it has where `#if` chooses among its lines. They come before it.
    pub variants: Vec<Directive>,
    pub mark: usize,
    /// The last mark that it covers.
    pub last: usize,
    /// Whether an `end` directive closes it.
    pub has_end: bool,
}

/// The directives of a program, in the order of the text.
pub(crate) struct Program {
    pub directives: Vec<Placed>,
    pub branches: Branches,
    /// The text that the offsets are about, if that is not the source.
    preprocessed: Option<Joined>,
}

impl Program {
    /// Where one of its offsets is in the source.
    pub fn origin(&self, offset: Offset) -> Offset {
        self.preprocessed.as_ref().map_or(offset, |text| text.origin(offset))
    }
}

/// Other line ends and the no-break spaces of pasted text become plain ones. Offsets stay as they are.
fn with_plain_blanks(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut quote = None;
    for character in text.replace("\r\n", " \n").replace('\r', "\n").chars() {
        let ends_line = character == '\n' && !plain.trim_end_matches(' ').ends_with(['&', '\\']);
        match character {
            '\u{A0}' if quote.is_none() => plain.push_str("  "),
            _ => plain.push(character),
        }
        quote = match quote {
            Some(open) if character != open && !ends_line => quote,
            None if matches!(character, '"' | '\'') => Some(character),
            _ => None,
        };
    }
    plain
}

pub(crate) fn scan(text: &str, language: Language, named: Named, faults: &mut Faults) -> Program {
    let plain = text.contains(['\r', '\u{A0}']).then(|| with_plain_blanks(text));
    let text = plain.as_deref().unwrap_or(text);
    match language {
        Language::C => c::scan(text, faults),
        Language::Fortran => fortran::scan(text, named, faults),
    }
}

/// A directive, as the texts after its sentinel. It has several if `#if` chooses among its lines.
struct Found {
    mark: usize,
    variants: Vec<Variant>,
}

struct Variant {
    text: Joined,
    /// Whether it has lines under several `#if`s, which may never be built together.
    is_conditional: bool,
}

impl Variant {
    fn parse(&self, language: Language, macros: &HashSet<String>, faults: &mut Faults) -> Line {
        let setting =
            Setting { language, origin: &|offset| self.text.origin(offset), is_macro: &|name| macros.contains(name) };
        let text = self.text.as_str().trim_ascii_end();
        let has_conflict = self.is_conditional && {
            let mut conflicts = Faults::default();
            parse::line(text, false, &setting, &mut conflicts);
            conflicts.first_error().is_some()
        };
        parse::line(text, has_conflict, &setting, faults)
    }
}

impl Found {
    fn new(mark: usize, text: Joined) -> Self {
        Self { mark, variants: vec![Variant { text, is_conditional: false }] }
    }

    /// Its last variant, and the directives of those before.
    fn parse(&self, language: Language, macros: &HashSet<String>, faults: &mut Faults) -> (Line, Vec<Directive>) {
        let mut last = Line::Unknown;
        let mut earlier = Vec::new();
        for variant in &self.variants {
            if let Line::Directive(directive) = std::mem::replace(&mut last, variant.parse(language, macros, faults)) {
                earlier.push(directive);
            }
        }
        (last, earlier)
    }
}

/// Checks a directive that no function holds, and tells whether it may stand there.
fn check_at_file_scope(directive: &Directive, faults: &mut Faults) -> bool {
    let name = directive.rule.name;
    if directive.rule.covers != Covers::Declaration {
        let function = if directive.language == Language::C { "function" } else { "procedure" };
        let fault = faults.error(directive.at, format!("`{name}` is executable, so it must be inside a {function}"));
        fault.help("only `declare` and `routine` may stand outside one");
        return false;
    }
    let clauses = directive.clauses.iter().filter(|it| name == "declare" && directive.rule.allows.has(it.rule.name()));
    for clause in clauses.filter(|clause| !GLOBAL_DATA.has(clause.rule.name())) {
        let fault = faults.error(clause.at, format!("`{}` cannot declare global data", clause.spelling));
        fault.help(format!("use {}", one_of(GLOBAL_DATA.iter()))).only_warn_in_fortran(directive.language);
    }
    true
}
