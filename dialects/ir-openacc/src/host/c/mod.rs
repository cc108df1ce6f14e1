//! The directives of C and C++.

mod integers;
mod lexer;
mod macros;
mod needs;
mod outline;
mod text;

use lexer::Scanned;
use outline::Outline;
pub(super) use text::splice;

use super::{Placed, Program, check_at_file_scope};
use crate::Language;
use crate::directive::parse::Line;
use crate::faults::Faults;

pub(super) fn scan(text: &str, faults: &mut Faults) -> Program {
    let Scanned { marks, found, integers } = lexer::lex(text, faults);
    let mut directives = Vec::new();
    for found in found {
        if let (Line::Directive(directive), variants) = found.parse(Language::C, &marks.macros, faults) {
            directives.push(Placed { directive, variants, mark: found.mark, last: found.mark, has_end: false });
        }
    }
    let standalone = directives.iter().filter(|it| !it.directive.rule.has_region()).map(|it| it.mark).collect();
    let outline = Outline::new(&marks, &standalone);
    let global = outline.directives_at_file_scope();
    for Placed { directive, mark, last, .. } in &mut directives {
        integers.check(directive, &marks.macros, faults);
        if !global.contains(mark) || check_at_file_scope(directive, faults) {
            *last = outline.last(*mark);
            outline.check(directive, *mark, faults);
        }
    }
    Program { directives, branches: marks.branches, preprocessed: None }
}
