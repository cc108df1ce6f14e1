//! The program around the directives. It is scanned only to find them, and what each one covers.
//!
//! A scanner turns the text into marks, which are tokens in C and statements in Fortran. What a construct
//! covers is then a range of marks, found in one pass from the back, so that nothing recurses.

mod branches;
mod c;
mod fortran;
mod joined;
mod loops;
mod marks;

use std::collections::HashSet;

pub(crate) use branches::Branches;
use joined::Joined;

use crate::Language;
use crate::directive::Directive;
use crate::directive::parse::{self, Line, Setting};
use crate::directive::table::{Covers, GLOBAL_DATA};
use crate::faults::{Faults, one_of};
use crate::language::Form;

/// How many marks or statements a check looks at. Any number of `#if` branches may lead to the same code, so
/// without a bound the time would be quadratic.
const HORIZON: usize = 256;

/// A directive and its place among the marks.
pub(crate) struct Placed {
    pub directive: Directive,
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
}

/// `form` is what the file's name suggests.
pub(crate) fn scan(text: &str, language: Language, form: Option<Form>, faults: &mut Faults) -> Program {
    // Other line ends and the no-break spaces of pasted text become plain ones. Offsets stay as they are.
    let plain = text
        .contains(['\r', '\u{A0}'])
        .then(|| text.replace("\r\n", " \n").replace('\r', "\n").replace('\u{A0}', "  "));
    let text = plain.as_deref().unwrap_or(text);
    match language {
        Language::C => c::scan(text, faults),
        Language::Fortran => fortran::scan(text, form, faults),
    }
}

/// The text of a directive after its sentinel.
struct Found {
    mark: usize,
    text: Joined,
    /// Whether `#if` chooses among its lines.
    is_conditional: bool,
}

impl Found {
    fn parse(&self, language: Language, macros: &HashSet<String>, faults: &mut Faults) -> Line {
        let (origin, is_macro) = (|offset| self.text.origin(offset), |name: &str| macros.contains(name));
        let setting = Setting { language, origin: &origin, is_macro: &is_macro };
        parse::line(self.text.as_str().trim_ascii_end(), self.is_conditional, &setting, faults)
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
